//! The stack that a query goes down: a cache, nearby models, and only then the solver's process.

mod answers;
mod connection;
mod cores;
mod exact;
mod floats;
mod line_search;
mod local_search;
mod months;
mod order;
mod polish;
mod pool;
mod process;
mod refine;
mod refutation;
mod repair;
mod session;
mod smtlib;
mod split;

use std::fmt;
use std::time::Duration;

use casuist_core::Number;
use rustc_hash::FxHashMap;

use crate::{Evaluator, Model, Term, Terms, Unknown};
pub use connection::SolverSetup;
use cores::Cores;
pub use exact::{Assignment, ExactSolver, Query};
pub use pool::Solvers;
pub use refutation::{Refutations, smt_lib};
use repair::Repairer;
use session::{Allowance, Session};

/// Nodes to compute in looking for a model near the last one.
const REPAIR_BUDGET: u64 = 3000;
const LOCAL_SEARCH_BUDGET: u64 = 1_000_000;

#[derive(Clone, Debug)]
pub enum Answer {
    /// The constraints were evaluated under this model, and hold.
    Possible(Model),
    Impossible,
    Undecided(Undecided),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Undecided {
    OutOfTime,
    GaveUp,
    Hung,
    /// The model has a number that is no fraction, and so no value of the program's.
    Irrational,
    Broke(String),
}

impl fmt::Display for Undecided {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Undecided::OutOfTime => f.write_str("the time limit was reached"),
            Undecided::GaveUp => f.write_str("the solver answered `unknown`"),
            Undecided::Hung => f.write_str("the solver did not answer in time"),
            Undecided::Irrational => f.write_str("the solver's model has an irrational number"),
            Undecided::Broke(why) => write!(f, "the solver failed: {why}"),
        }
    }
}

/// How hard to try before giving up on a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// Tries the cache and local search only; never starts the solver.
    Local,
    /// For a query that can be asked again later. Gives no less plausible model than the one at hand.
    Minimal,
    /// For one of the many queries that shorten a condition, where only a refutation is of use.
    Brief,
    /// For a query that no verdict depends on.
    Low,
    Normal,
    /// For the queries that are still open when all others are answered.
    Maximal,
}

impl Effort {
    /// How many times the solver's model is corrected before it is told the exact terms.
    fn refinements(self) -> usize {
        [1, 1, 4, 12, 12, 12][self as usize]
    }

    /// How many evaluations of a query to spend on a walk once the solver has given up.
    fn last_walk(self) -> u64 {
        [0, 0, 0, 1000, 10_000, 50_000][self as usize]
    }

    /// How many lines to search then.
    fn lines(self) -> u64 {
        [0, 0, 0, 12, 120, 600][self as usize]
    }

    fn allowance(self) -> Allowance {
        let (steps, seconds) = match self {
            Effort::Local | Effort::Minimal => (5000, 1),
            Effort::Brief => (50_000, 1),
            Effort::Low => (300_000, 1),
            Effort::Normal => (5_000_000, 5),
            Effort::Maximal => (100_000_000, 30),
        };
        Allowance { steps, wait: Duration::from_secs(seconds) }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SolverStats {
    pub queries: u64,
    pub cached: u64,
    /// Answered by moving a model that was at hand.
    pub repaired: u64,
    pub process_calls: u64,
    /// Those of them that were about floats, and so cost far more.
    pub float_calls: u64,
    pub process_time: Duration,
}

impl std::ops::AddAssign for SolverStats {
    fn add_assign(&mut self, other: SolverStats) {
        self.queries += other.queries;
        self.cached += other.cached;
        self.repaired += other.repaired;
        self.process_calls += other.process_calls;
        self.float_calls += other.float_calls;
        self.process_time += other.process_time;
    }
}

/// Values for the unknowns of a query; `None` if there are none that meet it.
type Solution = Option<Box<[(Unknown, Number)]>>;

/// Answers queries over one term store. The process starts when a query first needs it.
pub struct Solver {
    /// For queries of a merged formula, which share little with the one before.
    pub splits_queries: bool,
    session: Session,
    evaluator: Evaluator,
    cache: FxHashMap<Box<[Term]>, Solution>,
    /// The most effort that each query has been given up at.
    given_up: FxHashMap<Box<[Term]>, Effort>,
    cores: Cores,
    stats: SolverStats,
}

impl Solver {
    pub fn new(setup: SolverSetup) -> Solver {
        Solver {
            splits_queries: false,
            session: Session::new(setup),
            evaluator: Evaluator::default(),
            cache: FxHashMap::default(),
            given_up: FxHashMap::default(),
            cores: Cores::default(),
            stats: SolverStats::default(),
        }
    }

    pub fn stats(&self) -> SolverStats {
        SolverStats {
            process_calls: self.session.calls,
            process_time: self.session.connection.time,
            ..self.stats
        }
    }

    /// Hands back the process, and starts the counts again. The answers are kept.
    pub fn suspend(&mut self) {
        self.session = Session::new(self.session.connection.setup.clone());
        self.stats = SolverStats::default();
        self.given_up.clear();
    }

    /// Goes on under another time limit.
    pub fn resume(&mut self, setup: SolverSetup) {
        self.session = Session::new(setup);
    }

    /// How many answers are remembered.
    pub fn size(&self) -> usize {
        self.cache.len() + self.given_up.len()
    }

    /// Looks for a round, plausible model of the constraints that is like `near`, and equal to it
    /// on the unknowns that they do not name. Put first the constraints that queries share.
    pub fn solve(
        &mut self,
        terms: &mut Terms,
        constraints: &[Term],
        near: &Model,
        effort: Effort,
    ) -> Answer {
        self.stats.queries += 1;
        let mut key: Box<[Term]> = constraints.into();
        key.sort_unstable();
        let solution = match self.cache.get(&key) {
            Some(solution) => {
                self.stats.cached += 1;
                solution
            }
            None if self.given_up.get(&key).is_some_and(|&spent| spent >= effort) => {
                return Answer::Undecided(Undecided::GaveUp);
            }
            None => match self.find_polished(terms, constraints, near, effort) {
                Ok(solution) => self.cache.entry(key).or_insert(solution),
                Err(why) => {
                    self.given_up.extend(
                        matches!(why, Undecided::GaveUp | Undecided::Hung).then_some((key, effort)),
                    );
                    return Answer::Undecided(why);
                }
            },
        };
        solution.as_ref().map_or(Answer::Impossible, |values| {
            let mut model = near.clone();
            values.iter().for_each(|(unknown, value)| model.set(*unknown, value.clone()));
            Answer::Possible(model)
        })
    }

    /// As [`Solver::solve`], where the model will not be shown and so need not read well.
    pub fn solve_roughly(
        &mut self,
        terms: &mut Terms,
        constraints: &[Term],
        near: &Model,
        effort: Effort,
    ) -> Answer {
        self.stats.queries += 1;
        match self.find(terms, constraints, near, effort) {
            Ok(true) => Answer::Possible(self.evaluator.model().clone()),
            Ok(false) => Answer::Impossible,
            Err(why) => Answer::Undecided(why),
        }
    }

    /// Looks for a model only by moving `near` a little, which proves nothing if it fails.
    pub fn repair_model(
        &mut self,
        terms: &mut Terms,
        constraints: &[Term],
        near: &Model,
    ) -> Option<Model> {
        self.evaluator.set_model(near.clone());
        let parts: Vec<Term> =
            constraints.iter().flat_map(|&constraint| terms.conjuncts(constraint)).collect();
        let mut repairer = Repairer { terms, evaluator: &mut self.evaluator, constraints: &parts };
        repairer.repair(&[], usize::MAX, REPAIR_BUDGET).then(|| self.evaluator.model().clone())
    }

    /// As [`Solver::repair_model`], going much further.
    pub fn local_search(
        &mut self,
        terms: &mut Terms,
        constraints: &[Term],
        near: &Model,
    ) -> Option<Model> {
        if self.session.is_out_of_time() {
            return None;
        }
        self.evaluator.set_model(near.clone());
        let mut repairer = Repairer { terms, evaluator: &mut self.evaluator, constraints };
        repairer.walk(LOCAL_SEARCH_BUDGET).then(|| self.evaluator.model().clone())
    }

    fn find(
        &mut self,
        terms: &mut Terms,
        constraints: &[Term],
        near: &Model,
        effort: Effort,
    ) -> Result<bool, Undecided> {
        let answer = self.find_or_refute(terms, constraints, near, effort);
        if let (Ok(false), Some(refutations)) =
            (&answer, &self.session.connection.setup.solvers.refutations)
        {
            refutations.keep(&format!(
                "{}{}(check-sat)\n",
                refutation::HEADER,
                smt_lib(terms, constraints)
            ));
        }
        answer
    }

    fn find_or_refute(
        &mut self,
        terms: &mut Terms,
        constraints: &[Term],
        near: &Model,
        effort: Effort,
    ) -> Result<bool, Undecided> {
        if self.cores.refute(constraints) || terms.all(constraints) == Term::FALSE {
            return Ok(false);
        }
        if self.session.is_out_of_time() {
            return Err(Undecided::OutOfTime);
        }
        if floats::has_floats(terms, constraints) {
            self.evaluator.set_model(near.clone());
            return self.decide_floats(terms, constraints, effort);
        }
        if self.repair_model(terms, constraints, near).is_some() {
            self.stats.repaired += 1;
            return Ok(true);
        }
        self.evaluator.set_model(near.clone());
        self.decide(terms, constraints, effort)
    }

    fn find_polished(
        &mut self,
        terms: &mut Terms,
        constraints: &[Term],
        near: &Model,
        effort: Effort,
    ) -> Result<Solution, Undecided> {
        if !self.find(terms, constraints, near, effort)? {
            return Ok(None);
        }
        let mut unknowns: Vec<Term> = Vec::new();
        constraints
            .iter()
            .for_each(|&constraint| unknowns.extend(terms.support(constraint).iter()));
        unknowns.sort_unstable();
        unknowns.dedup();
        if !floats::has_floats(terms, constraints) {
            self.polish(terms, constraints, &unknowns, effort);
        }
        let unknowns = unknowns.iter().filter_map(|&term| terms.as_unknown(term));
        let values: Box<[_]> = unknowns.map(|it| (it, self.evaluator.model().get(it))).collect();
        let is_odder = |(unknown, value): &(Unknown, Number)| {
            unknown.domain.is_odder(value, &near.get(*unknown))
        };
        match effort <= Effort::Minimal && values.iter().any(is_odder) {
            true => Err(Undecided::GaveUp),
            false => Ok(Some(values)),
        }
    }
}
