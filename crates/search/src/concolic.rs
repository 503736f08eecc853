//! The concolic strategy: every path, each with an input that takes it.
//!
//! A run follows a model, so one side of each decision is free. The other costs a query, and is
//! continued later from a snapshot.

mod cut;
mod pool;
mod share;
mod worker;

use std::ops::ControlFlow;

use casuist_core::Failure;
use casuist_core::ir::AssumptionId;
use casuist_machine::{ListBounds, Mode};
use casuist_smt::SolverStats;

use crate::{Candidate, Doubts, Evidence, Problem, on_threads};
pub use cut::cut_depth;
use pool::Pool;
pub use pool::{Frontier, Subtree};
pub use share::{Share, Trail};

/// Receives the paths that one thread finds.
pub trait Visitor {
    /// `failure` is how the path ends, if it fails. Breaking stops the whole search, and
    /// leaves this path among those not yet visited.
    fn visit(
        &mut self,
        trail: Trail,
        candidate: Candidate,
        failure: Option<Failure>,
        doubts: &mut Doubts,
    ) -> ControlFlow<()>;

    /// Asked between paths. Once true, it must stay so for every thread until one is shown.
    fn wants_frontier(&self) -> bool {
        false
    }

    /// Shows one visitor all that is left, while no path is being visited.
    fn see_frontier(&self, _frontier: &Frontier) {}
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

pub struct Exploration {
    pub tally: Tally,
    /// That the visitors have been given every path.
    pub evidence: Evidence,
}

#[derive(Default)]
pub struct Tally {
    pub paths: u64,
    /// Whether a visitor ended the search while paths may have been left.
    pub was_stopped: bool,
    /// An assumption that must not fail, and can.
    pub failing_assumption: Option<AssumptionId>,
    pub stats: SolverStats,
}

/// The paths of one share, or all of them.
#[derive(Clone, Copy)]
pub struct Part {
    pub share: Share,
    /// From [`cut_depth`].
    pub cut: u32,
}

pub fn explore<V: Visitor>(
    problem: &Problem,
    bounds: &ListBounds,
    aim: Aim,
    new_visitor: impl Fn() -> V + Sync,
) -> Exploration {
    let whole = Part { share: Share::WHOLE, cut: 0 };
    explore_from(Frontier::root(), problem, bounds, aim, whole, new_visitor).0
}

/// Also gives what is left, from which another search finds exactly the paths not yet visited.
pub fn explore_from<V: Visitor>(
    frontier: Frontier,
    problem: &Problem,
    bounds: &ListBounds,
    aim: Aim,
    part: Part,
    new_visitor: impl Fn() -> V + Sync,
) -> (Exploration, Frontier) {
    let pool = Pool::new(frontier);
    let search = Search { problem, bounds, aim, part, pool: &pool };
    let mut whole = Tally::default();
    for own in on_threads(problem.jobs, || worker::work(search, new_visitor())) {
        whole.paths += own.paths;
        whole.was_stopped |= own.was_stopped;
        whole.failing_assumption = whole.failing_assumption.or(own.failing_assumption);
        whole.stats += own.stats;
    }
    let left = pool.into_frontier();
    let outputs = &problem.program.signature.outputs;
    let evidence = if whole.was_stopped {
        Evidence::partial(problem, &left.doubts)
    } else if left.is_empty() {
        Evidence::exhausted(problem, &left.doubts).but_for_functions_within(problem, outputs)
    } else {
        let reason = format!("{} with paths left to explore", problem.stop_reason());
        let open = Evidence::open(problem, problem.program.signature.span, reason);
        Evidence::partial(problem, &left.doubts).and(open)
    };
    (Exploration { tally: whole, evidence }, left)
}

/// What the threads of one search have in common.
#[derive(Clone, Copy)]
struct Search<'a> {
    problem: &'a Problem<'a>,
    bounds: &'a ListBounds,
    aim: Aim,
    part: Part,
    pool: &'a Pool,
}
