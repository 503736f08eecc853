//! What a running search shares with whoever watches it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use casuist_smt::Refutations;

#[derive(Debug, Default)]
pub struct Monitor {
    interrupted: Arc<AtomicBool>,
    done: AtomicU64,
    total: AtomicU64,
    findings: AtomicU64,
    refutations: OnceLock<Arc<dyn Refutations>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Paths, sites, points or mutants, by the question.
    pub done: u64,
    pub total: Option<u64>,
    pub findings: u64,
}

impl Monitor {
    /// Makes every search that shares this monitor end soon, with what it has found.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Relaxed);
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    pub fn progress(&self) -> Progress {
        Progress {
            done: self.done.load(Relaxed),
            total: Some(self.total.load(Relaxed)).filter(|&total| total > 0),
            findings: self.findings.load(Relaxed),
        }
    }

    /// Starts counting afresh, toward `total` if that is known.
    pub fn begin(&self, total: Option<usize>) {
        self.done.store(0, Relaxed);
        self.findings.store(0, Relaxed);
        self.total.store(total.unwrap_or(0) as u64, Relaxed);
    }

    pub fn advance(&self) {
        self.done.fetch_add(1, Relaxed);
    }

    pub fn count_finding(&self) {
        self.findings.fetch_add(1, Relaxed);
    }

    /// Hands over, from now on, each query that is found unsatisfiable.
    pub fn keep_refutations(&self, refutations: Arc<dyn Refutations>) {
        let _ = self.refutations.set(refutations);
    }

    pub fn refutations(&self) -> Option<Arc<dyn Refutations>> {
        self.refutations.get().cloned()
    }

    pub fn interruption(&self) -> Arc<AtomicBool> {
        self.interrupted.clone()
    }
}
