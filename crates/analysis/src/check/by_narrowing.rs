//! `check` for dynamic programs: a search for witnesses and a series of proofs, in turns.

use std::collections::{BTreeSet, HashMap};

use casuist_core::ir::Dynamic;
use casuist_core::{FailureKind, Span};
use casuist_search::narrow::{AbstractInterpreter, Attempt, Ending, Explorer, Outcome};
use casuist_search::{Doubts, Problem};
use casuist_smt::SolverStats;

use super::Findings;
use crate::Runner;
use crate::jobs::Account;
use crate::run::{NOT_CONFIRMED, Replay};

/// Work is counted in steps of the machine, of which there are some ten million a second.
const FIRST_TURN: u64 = 10_000;
/// How long to go on for further failures once one is known, beyond a multiple of the work so far.
const FURTHER_WORK: u64 = 300_000;
/// Likewise for a failure on floats, once exact numbers are proved safe.
const FLOAT_WORK: u64 = 150_000;
const MAX_FALSE_CANDIDATES: u32 = 40;

pub(crate) const EXACT_NUMBERS: &str = "the client's numbers are exact";

type Site = (Span, FailureKind);

pub(super) fn check(problem: &Problem, findings: &Findings) -> Account {
    let mut search = Search::new(problem, findings);
    while !search.take_turn() {}
    search.into_account()
}

pub(super) struct Search<'a> {
    problem: &'a Problem<'a>,
    findings: &'a Findings<'a>,
    runner: Runner<'a>,
    explorer: Explorer<'a>,
    is_exhausted: bool,
    found: BTreeSet<Site>,
    false_candidates: HashMap<Site, u32>,
    /// The work at which the search gives up, once there is an answer.
    patience: u64,
    turn: u64,
    running: Option<(Attempt, AbstractInterpreter<'a>)>,
    finished: Vec<(Attempt, AbstractInterpreter<'a>)>,
}

impl<'a> Search<'a> {
    pub(super) fn new(problem: &'a Problem<'a>, findings: &'a Findings<'a>) -> Search<'a> {
        problem.monitor.begin(None);
        let attempt = Attempt::first(problem.program);
        Search {
            problem,
            findings,
            runner: Runner::screening(problem.program),
            explorer: Explorer::new(*problem),
            is_exhausted: false,
            found: BTreeSet::new(),
            false_candidates: HashMap::new(),
            patience: u64::MAX,
            turn: FIRST_TURN,
            running: Some((attempt, AbstractInterpreter::new(*problem, attempt))),
            finished: Vec::new(),
        }
    }

    /// Gives each side a while longer than last time, and says whether that is the end.
    pub(super) fn take_turn(&mut self) -> bool {
        self.prove();
        self.seek();
        let is_out_of_patience = self.turn >= self.patience;
        self.turn += self.turn / 2;
        self.is_settled()
            || is_out_of_patience
            || self.is_exhausted && self.running.is_none()
            || self.problem.must_stop()
    }

    fn is_settled(&self) -> bool {
        let is_complete =
            self.explorer.doubts.open().is_empty() && self.unconfirmed().next().is_none();
        self.is_exhausted && is_complete || self.best_proof().is_some_and(|(it, _)| !it.is_exact)
    }

    /// Whether every failure that a proof cannot rule out has a witness.
    fn accounts_for_all(&self, proof: &AbstractInterpreter) -> bool {
        proof.doubts.open().is_empty() && proof.suspects.is_subset(&self.found)
    }

    fn best_proof(&self) -> Option<&(Attempt, AbstractInterpreter<'a>)> {
        self.finished
            .iter()
            .filter(|(_, it)| self.accounts_for_all(it))
            .min_by_key(|(it, _)| it.is_exact)
    }

    fn prove(&mut self) {
        loop {
            if self.running.is_none() {
                self.running =
                    self.next_attempt().map(|it| (it, AbstractInterpreter::new(*self.problem, it)));
            }
            let Some((_, proof)) = &mut self.running else { return };
            if !proof.advance(self.turn) {
                return;
            }
            self.finished.extend(self.running.take());
        }
    }

    /// With floats once exact numbers are accounted for; by induction where summaries fall short.
    fn next_attempt(&mut self) -> Option<Attempt> {
        let next = match (self.best_proof(), &self.finished[..]) {
            (Some((attempt, proof)), _) => {
                let next = Attempt { is_exact: false, ..*attempt };
                self.patience = self.patience.min(FLOAT_WORK + 2 * proof.work().max(self.turn));
                next
            }
            (None, [(attempt, proof)])
                if proof.has_summaries()
                    && self.problem.program.uses(|it| it == Dynamic::Specify) =>
            {
                Attempt { by_induction: true, ..*attempt }
            }
            _ => return None,
        };
        self.finished.iter().all(|(tried, _)| *tried != next).then_some(next)
    }

    fn seek(&mut self) {
        while !self.is_exhausted && !self.is_settled() {
            match self.explorer.next(self.turn) {
                Outcome::Ended(ending) => self.confirm(ending),
                Outcome::Exhausted => self.is_exhausted = true,
                Outcome::Paused => return,
            }
        }
        if self.running.is_none() && !self.is_settled() {
            self.running =
                self.next_attempt().map(|it| (it, AbstractInterpreter::new(*self.problem, it)));
        }
    }

    fn confirm(&mut self, ending: Ending) {
        let Some(expected) = ending.failure.as_ref().map(|it| (it.span, it.kind)) else { return };
        self.problem.monitor.advance();
        for candidate in self.runner.candidates(&ending.notes) {
            // What fails in the client's own text is placed at the entry, and may be a slip of its own.
            if let Replay::Ran(case, Some(failure)) = self.runner.replay(candidate)
                && (failure.span != self.problem.program.signature.span
                    || failure.kind == FailureKind::Contract
                    || (failure.span, failure.kind) == expected)
            {
                self.findings.record(&case, &failure);
                self.note_found((failure.span, failure.kind));
            }
            if self.found.contains(&expected) {
                return;
            }
        }
        let count = self.false_candidates.entry(expected).or_default();
        *count += 1;
        if *count >= MAX_FALSE_CANDIDATES {
            self.explorer.known.insert(expected);
        }
    }

    /// For a witness that has been replayed, whichever search gave it.
    pub(super) fn note_found(&mut self, (span, kind): Site) {
        if self.found.is_empty() {
            self.patience = FURTHER_WORK + 2 * self.turn;
        }
        self.found.insert((span, kind));
        self.explorer.known.insert((span, kind));
    }

    fn unconfirmed(&self) -> impl Iterator<Item = &Site> {
        self.false_candidates.keys().filter(|site| !self.found.contains(site))
    }

    pub(super) fn into_account(self) -> Account {
        let mut solver: SolverStats = self.explorer.stats();
        self.finished.iter().chain(&self.running).for_each(|(_, proof)| solver += proof.stats());
        Account { doubts: self.doubts(), solver, counts: vec![("paths", self.explorer.paths)] }
    }

    fn doubts(&self) -> Doubts {
        let best = self.best_proof();
        match best {
            Some((Attempt { is_exact: false, .. }, proof)) => return proof.doubts.clone(),
            _ if self.is_settled() => return self.explorer.doubts.clone(),
            Some((_, proof)) => {
                let mut doubts = proof.doubts.clone();
                doubts.bound_by(EXACT_NUMBERS);
                return doubts;
            }
            None => {}
        }
        let why = match () {
            _ if self.problem.must_stop() => self.problem.stop_reason(),
            _ if self.is_exhausted => "the search could not try every value",
            _ => "the search ended a while after the first failure",
        };
        let mut doubts = Doubts::default();
        self.unconfirmed().for_each(|(span, _)| doubts.leave_open(*span, NOT_CONFIRMED));
        let nearest =
            self.finished.iter().map(|(_, proof)| proof).min_by_key(|it| it.suspects.len());
        match nearest {
            Some(proof) => {
                doubts.absorb(proof.doubts.clone());
                for (span, kind) in proof.suspects.difference(&self.found) {
                    let kind = kind.name().replace('_', " ");
                    doubts.leave_open(
                        *span,
                        format!("a failure ({kind}) is neither found nor ruled out: {why}"),
                    );
                }
            }
            None => doubts.leave_open(self.problem.program.signature.span, why),
        }
        doubts
    }
}
