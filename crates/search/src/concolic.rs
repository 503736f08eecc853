//! The concolic strategy: every path, each with an input that takes it.
//!
//! A run follows a model, so one side of each decision is free. The other costs a query, and is
//! continued later from a snapshot.

mod pool;
mod worker;

use std::ops::ControlFlow;

use casuist_core::Failure;
use casuist_core::ir::AssumptionId;
use casuist_machine::{ListBounds, Mode};
use casuist_smt::SolverStats;

use crate::{Candidate, Doubts, Problem, on_threads};
use pool::Pool;

/// Receives the paths that one thread finds.
pub trait Visitor {
    /// `failure` is how the path ends, if it fails. Breaking stops the whole search.
    fn visit(
        &mut self,
        candidate: Candidate,
        failure: Option<Failure>,
        doubts: &mut Doubts,
    ) -> ControlFlow<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// Every failure, and early: nothing is pruned, and distant paths are tried in turns.
    Failures,
    /// Many paths, fast: neighbours come together, and a conflict ends at its second rule.
    Paths,
}

impl Aim {
    fn mode(self) -> Mode {
        match self {
            Aim::Failures => Mode::Fork,
            Aim::Paths => Mode::ForkPruned,
        }
    }
}

#[derive(Default)]
pub struct Exploration {
    pub paths: u64,
    /// Whether a visitor ended the search while paths may have been left.
    pub was_stopped: bool,
    /// An assumption that must not fail, and can.
    pub failing_assumption: Option<AssumptionId>,
    pub doubts: Doubts,
    pub stats: SolverStats,
}

pub fn explore<V: Visitor>(
    problem: &Problem,
    bounds: &ListBounds,
    aim: Aim,
    new_visitor: impl Fn() -> V + Sync,
) -> Exploration {
    let pool = Pool::default();
    let parts =
        on_threads(problem.jobs, || worker::work(problem, bounds, aim, &pool, new_visitor()));
    let mut whole = Exploration::default();
    for part in parts {
        whole.paths += part.paths;
        whole.was_stopped |= part.was_stopped;
        whole.failing_assumption = whole.failing_assumption.or(part.failing_assumption);
        whole.doubts.absorb(part.doubts);
        whole.stats += part.stats;
    }
    whole
}
