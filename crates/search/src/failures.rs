//! Looking for the failures of a dynamic program: forward, backward and by abstract
//! interpretation, in turns. Any one of the three can show that no other failure is left.

use std::collections::BTreeMap;

use casuist_core::ir::Dynamic;
use casuist_core::{Datum, FailureKind, Span};
use casuist_smt::SolverStats;

use crate::backward::{self, StaticFacts};
use crate::narrow::{AbstractInterpreter, Attempt, Explorer, Outcome};
use crate::scheduler::{Need, Search, take_turns};
use crate::{Evidence, Problem, Work};

/// After so many candidates that do not replay, a site is left open.
const MAX_FALSE_CANDIDATES: u32 = 40;

/// Where and how a run fails.
pub type FailureKey = (Span, FailureKind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replayed {
    Hit,
    Missed,
    TooLong,
}

/// Replays candidates, and keeps those that are witnesses.
pub trait Judge {
    /// Whether this stream of inputs fails so, within so many steps.
    fn replay(&self, stream: Datum, failure: FailureKey, max_steps: u64) -> Replayed;

    /// Whether the input that these notes describe fails so, or else why not.
    fn confirm(&self, notes: &[Datum], failure: FailureKey) -> Result<(), String>;

    /// Whether nothing, or nothing more, is wanted of a failure.
    fn is_settled(&self, failure: FailureKey) -> bool;

    fn need(&self) -> Need;
}

#[derive(Clone, Copy)]
pub struct Plan {
    /// Backward search takes part only where it can. If it cannot, forward search always does.
    pub backward: bool,
    pub forward: bool,
    /// Whether the judge wants one failure alone, which marks a place in the program.
    pub is_aimed: bool,
    /// Whether the judge wants that failure on more than one path.
    pub wants_every_path: bool,
}

/// Gives the evidence that no failure is left but those that the judge has settled.
pub fn search(problem: &Problem, judge: &dyn Judge, plan: Plan) -> (Evidence, Work) {
    let is_free = problem.program.stage.is_none() && problem.fixed.iter().all(Option::is_none);
    let facts = (plan.backward && is_free).then(|| StaticFacts::new(*problem).ok()).flatten();
    let mut backward = facts.as_ref().map(|facts| backward::Search::new(facts, judge));
    backward.iter_mut().for_each(|search| search.wants_every_path = plan.wants_every_path);
    let mut forward = (plan.forward || backward.is_none())
        .then(|| (Abstraction::new(problem, judge, plan.is_aimed), Forward::new(problem, judge)));

    let mut searches: Vec<&mut dyn Search> = Vec::new();
    if let Some((abstraction, forward)) = &mut forward {
        searches.extend([abstraction as &mut dyn Search, forward]);
    }
    if let Some(backward) = &mut backward {
        // One place is what backward search is best at.
        searches.insert(if plan.is_aimed { 0 } else { searches.len() }, backward);
    }
    let proof = take_turns(problem, &mut searches, || judge.need());

    let (mut work, mut partial) = (Work::default(), Vec::new());
    if let Some(backward) = &backward {
        work += backward.work();
        partial.push(backward.evidence());
    }
    if let Some((abstraction, forward)) = &forward {
        work.solver += abstraction.stats();
        work += forward.explorer.cost();
        let why = match (problem.must_stop(), forward.has_ended()) {
            (true, _) => problem.stop_reason(),
            (false, true) => "the search could not try every value",
            (false, false) => "the search ended a while after the first failure",
        };
        partial.push(forward.evidence().and(abstraction.doubts(why)));
    }
    // Each search accounts for every failure, so the one that leaves least open speaks for all.
    let nearest = partial.into_iter().min_by_key(|it| it.conditions().open.len());
    (proof.map(Evidence::from).or(nearest).unwrap_or_else(|| Evidence::none(problem)), work)
}

/// Lists real paths, and has the judge replay those that fail.
struct Forward<'a> {
    problem: &'a Problem<'a>,
    judge: &'a dyn Judge,
    explorer: Explorer<'a>,
    /// For each failure, how many candidates did not replay, and why the last did not.
    misses: BTreeMap<FailureKey, (u32, String)>,
}

impl<'a> Forward<'a> {
    fn new(problem: &'a Problem<'a>, judge: &'a dyn Judge) -> Forward<'a> {
        Forward { problem, judge, explorer: Explorer::new(*problem), misses: BTreeMap::new() }
    }
}

impl Search for Forward<'_> {
    fn advance(&mut self, until: u64) -> bool {
        while let Outcome::Ended(ending) = self.explorer.next(until) {
            let Some(failure) = ending.failure.map(|it| (it.span, it.kind)) else { continue };
            self.problem.monitor.advance();
            let mut is_news = false;
            if !self.judge.is_settled(failure) {
                match self.judge.confirm(&ending.notes, failure) {
                    Ok(()) => is_news = true,
                    Err(why) => {
                        let (count, reason) = self.misses.entry(failure).or_default();
                        (*count, *reason) = (*count + 1, why);
                    }
                }
            }
            let is_futile =
                self.misses.get(&failure).is_some_and(|it| it.0 >= MAX_FALSE_CANDIDATES);
            if is_futile || self.judge.is_settled(failure) {
                self.explorer.known.insert(failure);
            }
            if is_news {
                return true;
            }
        }
        false
    }

    fn has_ended(&self) -> bool {
        self.explorer.is_exhausted()
    }

    fn evidence(&self) -> Evidence {
        let unconfirmed =
            self.misses.iter().filter(|(failure, _)| !self.judge.is_settled(**failure));
        unconfirmed.fold(self.explorer.evidence(), |evidence, ((span, _), (_, why))| {
            evidence.leaving_open(self.problem.program.sources.locate(*span), why)
        })
    }
}

/// A series of abstract interpretations: with floats once exact numbers are accounted for, and by
/// induction where summaries fall short.
struct Abstraction<'a> {
    problem: &'a Problem<'a>,
    judge: &'a dyn Judge,
    is_aimed: bool,
    running: Option<AbstractInterpreter<'a>>,
    ended: Vec<AbstractInterpreter<'a>>,
}

impl<'a> Abstraction<'a> {
    fn new(problem: &'a Problem<'a>, judge: &'a dyn Judge, is_aimed: bool) -> Abstraction<'a> {
        Abstraction { problem, judge, is_aimed, running: None, ended: Vec::new() }
    }

    fn unsettled<'s>(&self, run: &'s AbstractInterpreter) -> impl Iterator<Item = &'s FailureKey> {
        run.suspects.iter().filter(|&&failure| !self.judge.is_settled(failure))
    }

    /// The widest run whose suspects all have witnesses.
    fn best(&self) -> Option<&AbstractInterpreter<'a>> {
        let is_whole = |run: &&AbstractInterpreter| {
            self.unsettled(run).next().is_none() && (run.evidence().is_proof() || run.is_vacuous())
        };
        self.ended.iter().filter(is_whole).min_by_key(|run| run.attempt.is_exact)
    }

    fn next_attempt(&self) -> Option<Attempt> {
        let program = self.problem.program;
        // Induction says nothing of a recursive call that breaks its contract, which may get there.
        let may_induct = || !self.is_aimed && program.uses(|it| it == Dynamic::Specify);
        let next = match (self.best(), &self.ended[..]) {
            (_, []) => Attempt::first(program),
            (Some(run), _) => Attempt { is_exact: false, ..run.attempt },
            (None, [run]) if run.has_summaries() && may_induct() => {
                Attempt { by_induction: true, ..run.attempt }
            }
            _ => return None,
        };
        self.ended.iter().all(|run| run.attempt != next).then_some(next)
    }

    /// What keeps the nearest run from being a proof.
    fn doubts(&self, why: &str) -> Evidence {
        let nearest = self.best().or(self.ended.iter().min_by_key(|run| run.suspects.len()));
        let nearest = nearest.filter(|run| !(self.is_aimed && self.unsettled(run).count() > 0));
        let Some(run) = nearest else {
            return Evidence::open(self.problem, self.problem.program.signature.span, why);
        };
        self.unsettled(run).fold(run.open_places(), |evidence, (span, kind)| {
            let kind = kind.name().replace('_', " ");
            let reason = format!("a failure ({kind}) is neither found nor ruled out: {why}");
            evidence.leaving_open(self.problem.program.sources.locate(*span), reason)
        })
    }

    fn stats(&self) -> SolverStats {
        let mut stats = SolverStats::default();
        self.ended.iter().chain(&self.running).for_each(|run| stats += run.stats());
        stats
    }
}

impl Search for Abstraction<'_> {
    fn advance(&mut self, until: u64) -> bool {
        loop {
            let start = |attempt| AbstractInterpreter::new(*self.problem, attempt);
            let Some(mut run) = self.running.take().or_else(|| self.next_attempt().map(start))
            else {
                return false;
            };
            // With one failure to rule out, a run that meets it can show nothing.
            let is_useless = self.is_aimed && self.unsettled(&run).next().is_some();
            if !is_useless && !run.advance(until) {
                self.running = Some(run);
                return false;
            }
            self.ended.push(run);
        }
    }

    fn has_ended(&self) -> bool {
        self.running.is_none() && self.next_attempt().is_none()
    }

    fn evidence(&self) -> Evidence {
        self.best().map_or_else(|| Evidence::none(self.problem), AbstractInterpreter::evidence)
    }
}
