//! Listing the real paths of a dynamic program, fairly: one that never ends starves no other.

use std::collections::BTreeSet;
use std::rc::Rc;

use casuist_core::ir::PointId;
use casuist_core::{Datum, Failure, Span};
use casuist_machine::{
    Alternative, Decoder, Event, Hazard, Observation, Purpose, Reifier, Request, Value,
};
use casuist_smt::Term;
use rustc_hash::FxHashSet;

use super::frontier::{Frontier, Ticket};
use super::spelling::spell;
use super::walker::{Move, Run, Walker};
use crate::{Doubts, Evidence, Problem, Work};

/// A path that is followed waits again after so many decisions.
const MAX_DIVE: u32 = 40;
/// What a decision counts for beside a step of the machine, for the copy that it takes.
const DECISION_WORK: u64 = 30;

/// A written branch, and the index of one of its sides.
pub type Side = (Span, u32);

pub enum Outcome {
    Ended(Ending),
    /// The work that was allowed is done, or the time is up.
    Paused,
    Exhausted,
}

/// The end of a path. Nothing is known of it until it has been replayed.
pub struct Ending {
    pub notes: Vec<Datum>,
    pub failure: Option<Failure>,
    /// With [`Explorer::lists_values`]: whether the path has other inputs, which will not be listed.
    pub is_one_of_many: bool,
}

#[derive(Clone)]
struct Trip {
    run: Run,
    /// The sides taken that were not yet covered.
    novel: Vec<Side>,
    /// Set once the run is over, while its notes are completed.
    end: Option<Option<Failure>>,
}

/// The user's place, the point and the index of a move.
type Branch = (Span, PointId, usize);

pub struct Explorer<'p> {
    doubts: Doubts,
    is_exhausted: bool,
    has_met_failure: bool,
    /// The failures, by place and kind, whose paths are no longer wanted.
    pub known: FxHashSet<(Span, casuist_core::FailureKind)>,
    /// If set, a path that takes a side which is not here is wanted, and no other that succeeds.
    pub covered: Option<FxHashSet<Side>>,
    pub wants_successes: bool,
    pub wants_failures: bool,
    /// Whether a path ends again for each further value of its numbers.
    pub lists_values: bool,
    paths: u64,
    walker: Walker<'p>,
    frontier: Frontier<Branch, (Rc<Trip>, Move)>,
    /// The other moves of the last decision that are as cheap as the one made.
    peers: Vec<Ticket>,
    decisions: u64,
}

impl<'p> Explorer<'p> {
    pub fn new(problem: Problem<'p>) -> Explorer<'p> {
        let mut walker = Walker::new(problem, Purpose::Witness);
        let mut frontier = Frontier::default();
        let trip = Trip { run: walker.start(), novel: Vec::new(), end: None };
        frontier.push(
            0,
            (walker.span(), PointId(0), 0),
            (Rc::new(trip), Move::Proceed(Term::TRUE)),
        );
        Explorer {
            doubts: Doubts::default(),
            is_exhausted: false,
            has_met_failure: false,
            known: FxHashSet::default(),
            covered: None,
            wants_successes: false,
            wants_failures: true,
            lists_values: false,
            paths: 0,
            walker,
            frontier,
            peers: Vec::new(),
            decisions: 0,
        }
    }

    /// From now on, paths come in the order of their cost alone.
    pub fn keep_order(&mut self) {
        self.frontier.is_strict = true;
    }

    pub fn work(&self) -> u64 {
        self.walker.work() + self.decisions * DECISION_WORK
    }

    pub fn cost(&self) -> Work {
        Work { solver: self.walker.solver.stats(), counts: vec![("paths", self.paths)] }
    }

    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted
    }

    /// That every path that is wanted has been listed.
    pub fn evidence(&self) -> Evidence {
        if !self.is_exhausted {
            return Evidence::partial(&self.walker.problem, &self.doubts);
        }
        let evidence = Evidence::exhausted(&self.walker.problem, &self.doubts);
        if self.has_met_failure || !evidence.is_proof() {
            return evidence;
        }
        self.walker.unless_vacuous(evidence, "no input")
    }

    /// That no path but those listed takes one of these sides.
    pub fn rules_out(&self, sides: &BTreeSet<Side>) -> Evidence {
        if sides.is_empty() {
            return Evidence::exhausted(&self.walker.problem, &Doubts::default());
        }
        self.evidence()
    }

    /// Searches until a path that is wanted ends, or [`Explorer::work`] reaches `until`.
    pub fn next(&mut self, until: u64) -> Outcome {
        self.walker.machine.trace = self.covered.is_some().then(Vec::new);
        while self.work() < until && !self.walker.problem.must_stop() {
            // A path that was turned away at once has cost its peers nothing.
            let peer = self.peers.pop().and_then(|ticket| self.frontier.take(ticket));
            let peer = peer.map(|(cost, next)| (cost - 1, next));
            let Some((cost, (trip, next))) = peer.or_else(|| self.frontier.pop()) else {
                if self.frontier.has_dropped {
                    self.doubts.leave_open(self.walker.span(), "there are too many paths to keep");
                }
                let guesses = self.walker.machine.cx.guesses;
                if guesses.identity || guesses.constancy && !self.lists_values {
                    let reason = "which of the client's values are one and the same was guessed";
                    self.doubts.leave_open(self.walker.span(), reason);
                }
                self.is_exhausted = true;
                return Outcome::Exhausted;
            };
            if let Some(ending) = self.follow(Rc::unwrap_or_clone(trip), next, cost) {
                return Outcome::Ended(ending);
            }
        }
        Outcome::Paused
    }

    fn follow(&mut self, mut trip: Trip, mut next: Move, cost: u32) -> Option<Ending> {
        for dive in 0.. {
            match self.walker.make(&mut trip.run, next) {
                Ok(true) => {}
                Ok(false) => return None,
                Err(why) => {
                    self.doubts.leave_open(self.walker.span(), why);
                    return None;
                }
            }
            let (mut moves, point) = match self.advance(&mut trip, cost) {
                Ok(decision) => decision,
                Err(ending) => return ending,
            };
            self.walker.prune(&trip.run, &mut moves);
            if moves.len() == 1 && moves[0].cost() == 0 && dive < MAX_DIVE * 100 {
                next = moves.swap_remove(0);
            } else {
                (trip, next) = self.decide(trip, moves, point, cost, dive < MAX_DIVE)?;
            }
        }
        None
    }

    /// Queues all moves but the one to make now, which is free and if possible fits the model.
    fn decide(
        &mut self,
        trip: Trip,
        moves: Vec<Move>,
        point: PointId,
        cost: u32,
        may_dive: bool,
    ) -> Option<(Trip, Move)> {
        self.decisions += 1;
        self.peers.clear();
        let span = self.walker.machine.place(&trip.run.state, point);
        let is_free = |next: &Move| may_dive && next.cost() == 0;
        let fitting =
            moves.iter().position(|it| is_free(it) && self.walker.holds(&trip.run, it.condition()));
        let chosen = fitting.or_else(|| moves.iter().position(is_free));
        let (trip, mut now) = (Rc::new(trip), None);
        for (index, next) in moves.into_iter().enumerate().rev() {
            if Some(index) == chosen {
                self.frontier.visit((span, point, index));
                now = Some(next);
            } else {
                let is_peer = is_free(&next);
                let ticket = self.frontier.push(
                    cost + 1 + next.cost(),
                    (span, point, index),
                    (trip.clone(), next),
                );
                self.peers.extend(is_peer.then_some(ticket));
            }
        }
        now.map(|next| (Rc::unwrap_or_clone(trip), next))
    }

    /// Runs to the next decision, or else to the end of the path.
    fn advance(
        &mut self,
        trip: &mut Trip,
        cost: u32,
    ) -> Result<(Vec<Move>, PointId), Option<Ending>> {
        loop {
            let event = self.walker.machine.run(&mut trip.run.state);
            self.note_sides(trip);
            match event {
                Event::Branch { condition, point } => return Ok((Move::sides(condition), point)),
                Event::Request(Request::Choice { alternatives, is_sample, point }) => {
                    if is_sample {
                        let span = self.walker.machine.place(&trip.run.state, point);
                        self.doubts
                            .leave_open(span, "only some texts or complex floats were tried");
                    }
                    return Ok((alternatives.into_iter().map(Move::from).collect(), point));
                }
                Event::Request(Request::Pin { term, point }) => {
                    return Ok((self.pins(&trip.run, term), point));
                }
                Event::Request(Request::Doubt(it)) => self.doubts.leave_open(it.span, it.reason),
                Event::Request(_) => return Err(None),
                Event::Pause => {
                    let place = (self.walker.span(), PointId(0), 0);
                    self.frontier.push(
                        cost + 2,
                        place,
                        (Rc::new(trip.clone()), Move::Proceed(Term::TRUE)),
                    );
                    break;
                }
                Event::Hazard { condition, hazard } => {
                    if condition != Term::TRUE {
                        let place = (hazard.span(), PointId(0), 0);
                        self.frontier.push(
                            cost,
                            place,
                            (Rc::new(trip.clone()), Move::Proceed(!condition)),
                        );
                    }
                    match (self.walker.assume(&mut trip.run, condition), hazard) {
                        (Ok(false), _) => break,
                        (Err(why), hazard) => self.doubts.leave_open(hazard.span(), why),
                        (_, Hazard::Fails(site)) if trip.end.is_none() => {
                            if self.conclude(trip, Some(site.failure(|_| true))) {
                                continue;
                            }
                        }
                        // The check of a delayed argument fails, as it does on another path at once.
                        (_, Hazard::Fails(_)) => {}
                        (
                            _,
                            Hazard::Unknown(limit)
                            | Hazard::MayFail(limit)
                            | Hazard::TooLong(limit),
                        ) => {
                            self.doubts.leave_open(limit.span, limit.reason);
                        }
                    }
                    break;
                }
                Event::Finished if trip.end.is_some() => {
                    self.peers.clear();
                    return Err(self.ending(trip, cost));
                }
                Event::Finished if !self.conclude(trip, None) => break,
                Event::Finished | Event::Assume { .. } | Event::Unlifted { .. } => {}
            }
        }
        self.peers.clear();
        Err(None)
    }

    /// The model's value, or any other.
    fn pins(&mut self, run: &Run, term: Term) -> Vec<Move> {
        self.walker.use_model(run);
        let terms = &mut self.walker.machine.cx.terms;
        let value = self.walker.evaluator.number(terms, term);
        let is_it = terms.has_value(term, &value);
        [Alternative::pinning(term, value, is_it, 0), Alternative::new(1).provided(!is_it)]
            .map(Move::from)
            .into()
    }

    fn note_sides(&mut self, trip: &mut Trip) {
        let (Some(trace), Some(covered)) = (&mut self.walker.machine.trace, &self.covered) else {
            return;
        };
        for observation in trace.drain(..) {
            if let Observation::Took { point, side, .. } = observation {
                let side = (self.walker.problem.program[point].span, side);
                if self.walker.problem.program.is_users(side.0)
                    && !covered.contains(&side)
                    && !trip.novel.contains(&side)
                {
                    trip.novel.push(side);
                }
            }
        }
    }

    fn is_wanted(&self, trip: &Trip, failure: &Option<Failure>) -> bool {
        let is_novel =
            |covered: &FxHashSet<Side>| trip.novel.iter().any(|side| !covered.contains(side));
        self.covered.as_ref().is_some_and(is_novel)
            || match failure {
                Some(failure) => {
                    self.wants_failures && !self.known.contains(&(failure.span, failure.kind))
                }
                None => self.wants_successes,
            }
    }

    /// Ends the run, and says whether to go on and complete its notes.
    fn conclude(&mut self, trip: &mut Trip, failure: Option<Failure>) -> bool {
        self.paths += 1;
        self.has_met_failure |= failure.is_some();
        let is_wanted = self.is_wanted(trip, &failure);
        trip.end = Some(failure);
        trip.run.state.conclude();
        is_wanted
    }

    fn ending(&mut self, trip: &mut Trip, cost: u32) -> Option<Ending> {
        let failure = trip.end.clone().filter(|failure| self.is_wanted(trip, failure))?;
        self.walker.use_model(&trip.run);
        let Walker { machine, evaluator, problem, .. } = &mut self.walker;
        let (state, terms) = (&trip.run.state, &machine.cx.terms);
        let mut measures = Vec::new();
        let spelling = spell(&state.notes, &state.heap, |term| {
            let value = evaluator.number(terms, term);
            measures.push((term, value.clone()));
            value.to_i64()?.try_into().ok()
        });
        let decoder = Decoder { terms, evaluator, applications: &[] };
        let mut reifier = Reifier::new(
            problem.program,
            spelling.heap.as_ref().unwrap_or(&state.heap),
            decoder,
            true,
        );
        let notes = reifier.data(&spelling.other_notes);
        let is_one_of_many = reifier.has_chosen || spelling.heap.is_some();
        let scalars = std::mem::take(&mut reifier.scalars);
        if self.lists_values && !scalars.is_empty() {
            let values: Vec<Value> = reifier.data(&scalars).iter().map(Value::from).collect();
            let others = Move::Proceed(!machine.cx.all_identical(&scalars, &values));
            let place = (problem.program.signature.span, PointId(0), 0);
            self.frontier.push(cost + 1, place, (Rc::new(trip.clone()), others));
        }
        if spelling.has_clash {
            let terms = &mut machine.cx.terms;
            let same = measures.iter().fold(Term::TRUE, |all, (term, value)| {
                let is_it = terms.has_value(*term, value);
                terms.and(all, is_it)
            });
            let place = (problem.program.signature.span, PointId(0), 0);
            self.frontier.push(cost + 1, place, (Rc::new(trip.clone()), Move::Proceed(!same)));
        }
        Some(Ending { notes, failure, is_one_of_many })
    }
}
