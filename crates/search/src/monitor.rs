//! What a running search shares with whoever watches it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use casuist_smt::SolverStats;

#[derive(Debug, Default)]
pub struct Monitor {
    interrupted: Arc<AtomicBool>,
    done: AtomicU64,
    total: AtomicU64,
    findings: AtomicU64,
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

    pub fn advance_by(&self, count: u64) {
        self.done.fetch_add(count, Relaxed);
    }

    pub fn count_finding(&self) {
        self.findings.fetch_add(1, Relaxed);
    }

    pub fn interruption(&self) -> Arc<AtomicBool> {
        self.interrupted.clone()
    }
}

/// What a search cost.
#[derive(Clone, Debug, Default)]
pub struct Work {
    pub solver: SolverStats,
    /// Such as "paths", in the order in which to show them.
    pub counts: Vec<(&'static str, u64)>,
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, other: Work) {
        self.solver += other.solver;
        self.counts.extend(other.counts);
    }
}
