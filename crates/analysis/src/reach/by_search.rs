//! `reach` in a dynamic program: backward search, forward search and a proof take turns, until
//! one of them has enough witnesses or has ruled out any more.

use std::cell::RefCell;
use std::collections::HashSet;

use casuist_core::ir::Program;
use casuist_core::{Datum, Span};
use casuist_search::backward::{self, Judge, Replayed, Site, StaticFacts};
use casuist_search::narrow::{AbstractInterpreter, Attempt, Explorer, Outcome};
use casuist_search::{Candidate, Doubts, Problem};

use super::marking::{ARRIVAL, marker_span};
use super::{Arrival, path_of};
use crate::check::by_narrowing::EXACT_NUMBERS;
use crate::jobs::Account;
use crate::run::{MAX_CANDIDATE_STEPS, NOT_CONFIRMED, Replay};
use crate::{Runner, Strategy};

/// Work is counted in steps, of which there are some ten million a second.
const FIRST_TURN: u64 = 20_000;
/// How long to look for a witness among floats once exact numbers are ruled out.
const FLOAT_WORK: u64 = 300_000;
/// The limits that a candidate is tried under, of which the first that suffices is kept.
const REPLAY_STEPS: [u64; 3] = [1 << 18, 1 << 21, MAX_CANDIDATE_STEPS];
/// How long a run may go on past the target to show how it ends.
const STEPS_AFTERWARDS: u64 = 1 << 20;

pub(super) fn reach(
    problem: &Problem,
    unmarked: &Program,
    target: Span,
    wanted: usize,
    strategy: Strategy,
) -> (Vec<Arrival>, Account) {
    let site = (marker_span(target), ARRIVAL);
    let witnesses = Witnesses::new(problem, site, wanted);
    let survey = crate::strategy::survey(problem, strategy);
    let mut backward = survey.as_ref().map(|survey| Backward::new(survey, &witnesses));
    let is_alone = backward.is_some() && strategy == Strategy::Backward;
    let mut forward = (!is_alone).then(|| Forward::new(problem, &witnesses));
    let mut turn = FIRST_TURN;
    let doubts = loop {
        let answers = [
            backward.as_mut().and_then(|it| it.take_turn(turn)),
            forward.as_mut().filter(|_| !witnesses.are_enough()).and_then(|it| it.take_turn(turn)),
        ];
        let ended = answers.iter().flatten();
        if let Some(proof) = ended.clone().find(|doubts| doubts.open().is_empty()) {
            break proof.clone();
        }
        let searches = usize::from(backward.is_some()) + usize::from(forward.is_some());
        if witnesses.are_enough() || problem.must_stop() || ended.count() == searches {
            let mut doubts = Doubts::default();
            answers.into_iter().flatten().for_each(|own| doubts.absorb(own));
            if problem.must_stop() {
                doubts.leave_open(site.0, problem.stop_reason());
            }
            break doubts;
        }
        turn += turn / 4;
    };
    let mut account = Account { doubts, ..Account::default() };
    if let Some(Backward(search)) = backward {
        account.absorb(Account {
            solver: search.stats(),
            counts: search.counts(),
            ..Account::default()
        });
    }
    forward.iter().for_each(|forward| account.absorb(forward.account()));
    let arrivals = witnesses.found.take().into_iter().map(|inputs| run_on(unmarked, inputs));
    (arrivals.collect(), account)
}

/// The whole run of an input that is known to get to the target.
fn run_on(unmarked: &Program, (inputs, steps): (Vec<Datum>, u64)) -> Arrival {
    let mut runner = Runner::screening(unmarked);
    runner.limit_steps(steps + STEPS_AFTERWARDS);
    match runner.replay(Candidate { inputs: inputs.clone(), calls: Vec::new() }) {
        Replay::Ran(case, _) => Arrival::new(case, None),
        Replay::Excluded => Arrival::cut_short(inputs, "an assumption does not hold".into()),
        Replay::Stuck(limit) => Arrival::cut_short(inputs, limit.reason),
    }
}

/// The inputs whose replay got to the target, from any search.
struct Witnesses<'a> {
    problem: &'a Problem<'a>,
    site: Site,
    wanted: usize,
    runner: RefCell<Runner<'a>>,
    /// Each with a number of steps that is enough to get there.
    found: RefCell<Vec<(Vec<Datum>, u64)>>,
    paths: RefCell<HashSet<u64>>,
}

impl<'a> Witnesses<'a> {
    fn new(problem: &'a Problem<'a>, site: Site, wanted: usize) -> Witnesses<'a> {
        let runner = if wanted > 1 { Runner::tracing } else { Runner::screening };
        let (runner, (found, paths)) = (runner(problem.program).into(), Default::default());
        Witnesses { problem, site, wanted, runner, found, paths }
    }

    fn are_enough(&self) -> bool {
        self.found.borrow().len() >= self.wanted
    }

    fn offer(&self, candidate: Candidate, max_steps: u64) -> Replayed {
        let mut runner = self.runner.borrow_mut();
        runner.limit_steps(max_steps);
        let case = match runner.replay(candidate) {
            Replay::Ran(case, Some(failure)) if (failure.span, failure.kind) == self.site => case,
            Replay::Stuck(_) => return Replayed::TooLong,
            _ => return Replayed::Missed,
        };
        let mut found = self.found.borrow_mut();
        // A staged run leaves no trace here, but only one search finds those, each path once.
        let is_new = match self.problem.program.stage {
            Some(_) => found.iter().all(|(inputs, _)| *inputs != case.inputs),
            None => self.paths.borrow_mut().insert(path_of(runner.trace())),
        };
        if is_new && found.len() < self.wanted {
            found.push((case.inputs, max_steps));
            self.problem.monitor.count_finding();
        }
        Replayed::Hit
    }
}

impl Judge for Witnesses<'_> {
    fn replay(&self, stream: Datum, _: Site, max_steps: u64) -> Replayed {
        self.offer(Candidate { inputs: vec![stream], calls: Vec::new() }, max_steps)
    }

    fn is_settled(&self, site: Site) -> bool {
        site != self.site || self.are_enough()
    }
}

struct Backward<'a>(backward::Search<'a>);

impl<'a> Backward<'a> {
    fn new(survey: &'a StaticFacts<'a>, witnesses: &'a Witnesses<'a>) -> Backward<'a> {
        let mut search = backward::Search::new(survey, witnesses);
        search.wants_every_path = witnesses.wanted > 1;
        Backward(search)
    }

    /// Gives its doubts once it has ended.
    fn take_turn(&mut self, until: u64) -> Option<Doubts> {
        self.0.advance(until).then(|| self.0.doubts())
    }
}

struct Forward<'a> {
    witnesses: &'a Witnesses<'a>,
    explorer: Explorer<'a>,
    is_exhausted: bool,
    /// The proof under way, and whether it leaves floats out.
    proof: Option<(AbstractInterpreter<'a>, bool)>,
    /// Once exact numbers are ruled out: what that rests on, and when to settle for it.
    exact: Option<(Doubts, u64)>,
    finished: Account,
}

impl<'a> Forward<'a> {
    fn new(problem: &'a Problem<'a>, witnesses: &'a Witnesses<'a>) -> Forward<'a> {
        let is_exact = Attempt::first(problem.program).is_exact;
        let mut forward = Forward {
            witnesses,
            explorer: Explorer::new(*problem),
            is_exhausted: false,
            proof: None,
            exact: None,
            finished: Account::default(),
        };
        forward.begin_proof(is_exact);
        forward
    }

    /// Never by induction, which says nothing of a recursive call that breaks its contract.
    fn begin_proof(&mut self, is_exact: bool) {
        let attempt = Attempt { is_exact, by_induction: false };
        self.proof = Some((AbstractInterpreter::new(*self.witnesses.problem, attempt), is_exact));
    }

    /// Gives its doubts once it has ended.
    fn take_turn(&mut self, until: u64) -> Option<Doubts> {
        self.seek(until);
        if self.is_exhausted && self.explorer.doubts.open().is_empty() {
            return Some(self.explorer.doubts.clone());
        }
        if !self.witnesses.found.borrow().is_empty() {
            (self.proof, self.exact) = (None, None);
        }
        let has_ended = |this: &Self| this.is_exhausted && this.proof.is_none();
        self.prove(until).or_else(|| match &self.exact {
            Some((doubts, last)) if until >= *last || has_ended(self) => Some(doubts.clone()),
            _ => has_ended(self).then(|| self.explorer.doubts.clone()),
        })
    }

    fn seek(&mut self, until: u64) {
        while !self.is_exhausted && !self.witnesses.are_enough() {
            let ending = match self.explorer.next(until) {
                Outcome::Ended(ending) => ending,
                Outcome::Exhausted => return self.is_exhausted = true,
                Outcome::Paused => return,
            };
            let Some(failure) = ending.failure else { continue };
            self.witnesses.problem.monitor.advance();
            if (failure.span, failure.kind) != self.witnesses.site {
                self.explorer.known.insert((failure.span, failure.kind));
                continue;
            }
            let candidates = self.witnesses.runner.borrow().candidates(&ending.notes);
            let hits = |it: Candidate| {
                let mut replays =
                    REPLAY_STEPS.into_iter().map(|steps| self.witnesses.offer(it.clone(), steps));
                replays.find(|&it| it != Replayed::TooLong) == Some(Replayed::Hit)
            };
            if !candidates.into_iter().any(hits) {
                self.explorer.doubts.leave_open(failure.span, NOT_CONFIRMED);
            }
        }
    }

    /// Gives what a proof for all values rests on, if there is one now.
    fn prove(&mut self, until: u64) -> Option<Doubts> {
        let (proof, is_exact) = self.proof.take_if(|(proof, _)| {
            proof.suspects.contains(&self.witnesses.site) || proof.advance(until)
        })?;
        self.finished.solver += proof.stats();
        if proof.suspects.contains(&self.witnesses.site) || !proof.doubts.open().is_empty() {
            return None;
        } else if !is_exact {
            return Some(proof.doubts);
        }
        let mut doubts = proof.doubts;
        doubts.bound_by(EXACT_NUMBERS);
        self.exact = Some((doubts, FLOAT_WORK + 2 * until));
        self.begin_proof(false);
        None
    }

    fn account(&self) -> Account {
        let mut solver = self.explorer.stats();
        solver += self.finished.solver;
        self.proof.iter().for_each(|(proof, _)| solver += proof.stats());
        Account { solver, counts: vec![("paths", self.explorer.paths)], ..Account::default() }
    }
}
