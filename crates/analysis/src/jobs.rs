//! Work that threads share, and the account of it that a report ends with.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use casuist_core::ir::Program;
use casuist_search::Doubts;
use casuist_smt::SolverStats;

use crate::{Open, Scope, Stats};

pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// First in, first out, so that every job's cheap attempt comes before any job's dear one.
pub(crate) struct Queue<T>(Mutex<Option<VecDeque<T>>>);

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Queue(Mutex::new(None))
    }
}

impl<T> Queue<T> {
    /// Every thread can work out the first jobs; only the first to offer them is heard.
    pub(crate) fn seed(&self, jobs: impl FnOnce() -> Vec<T>) {
        lock(&self.0).get_or_insert_with(|| jobs().into());
    }

    pub(crate) fn push(&self, job: T) {
        lock(&self.0).get_or_insert_default().push_back(job);
    }

    pub(crate) fn pop(&self) -> Option<T> {
        lock(&self.0).as_mut()?.pop_front()
    }
}

/// What a search could not settle, and what it cost.
#[derive(Default)]
pub(crate) struct Account {
    pub doubts: Doubts,
    pub solver: SolverStats,
    pub counts: Vec<(&'static str, u64)>,
}

impl Account {
    pub(crate) fn absorb(&mut self, other: Account) {
        self.doubts.absorb(other.doubts);
        self.solver += other.solver;
        self.counts.extend(other.counts);
    }

    pub(crate) fn total<E>(parts: Vec<Result<Account, E>>) -> Result<Account, E> {
        parts.into_iter().try_fold(Account::default(), |mut whole, part| {
            whole.absorb(part?);
            Ok(whole)
        })
    }

    pub(crate) fn into_scope(mut self, program: &Program, started: Instant) -> Scope {
        let mut assumed: Vec<_> =
            program.assumptions.iter().map(|assumption| assumption.span).collect();
        assumed.sort();
        assumed.dedup();
        let bound = |(name, bound): (&String, &u32)| match name.contains(' ') {
            true => format!("{name} has at most {bound} elements"),
            false => format!("`{name}` has at most {bound} elements"),
        };
        let open = |limit: &casuist_machine::Limit| Open {
            at: program.sources.locate(limit.span),
            reason: limit.reason.clone(),
        };
        self.counts.extend([
            ("queries", self.solver.queries),
            ("answered from the cache", self.solver.cached),
            ("answered by moving a model", self.solver.repaired),
            ("solver calls", self.solver.process_calls),
            ("milliseconds in the solver", self.solver.process_time.as_millis() as u64),
        ]);
        Scope {
            assumed: assumed.into_iter().map(|span| program.sources.locate(span)).collect(),
            bounds: self
                .doubts
                .bounded_lists()
                .iter()
                .map(bound)
                .chain(self.doubts.other_bounds().iter().cloned())
                .collect(),
            open: self.doubts.open().iter().map(open).collect(),
            stats: Stats { elapsed: started.elapsed(), counts: self.counts },
        }
    }
}
