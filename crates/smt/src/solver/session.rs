//! An incremental conversation with one solver process, restarted whenever it is lost.

use std::fmt::Write;
use std::io::ErrorKind;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use casuist_core::Number;

use super::process::Process;
use super::smtlib::{self, Assertion, Writer};
use super::{SolverSetup, Undecided};
use crate::{Term, Terms};

/// How much one call may spend. Steps are the solver's own count, which keeps answers repeatable;
/// the wait only catches a solver that ignores them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Allowance {
    pub steps: u64,
    pub wait: Duration,
}

/// The solver never forgets a definition by itself.
const CALLS_BETWEEN_RESETS: u32 = 300;

pub(super) struct Session {
    pub setup: SolverSetup,
    live: Option<Live>,
    pub calls: u64,
    pub time: Duration,
}

struct Live {
    process: Process,
    /// Commands that go out with the next question.
    unsent: String,
    /// By node.
    is_defined: Vec<bool>,
    /// One level of the solver's stack each.
    levels: Vec<Vec<Assertion>>,
    steps: u64,
    /// Each constraint that was asserted, by the number in its label.
    labelled: Vec<Term>,
    calls: u32,
}

impl Session {
    pub(super) fn new(setup: SolverSetup) -> Session {
        Session { setup, live: None, calls: 0, time: Duration::ZERO }
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        self.setup.interrupted.load(Relaxed) || Instant::now() >= self.setup.deadline
    }

    /// Whether all the assertions can hold. Levels that the last call began with too are kept.
    pub(super) fn check(
        &mut self,
        terms: &mut Terms,
        levels: &[Vec<Assertion>],
        allowance: Allowance,
    ) -> Result<bool, Undecided> {
        if self.is_out_of_time() {
            return Err(Undecided::OutOfTime);
        }
        let live = self.live()?;
        live.calls += 1;
        if live.calls > CALLS_BETWEEN_RESETS {
            live.forget();
        }
        let kept = live.levels.iter().zip(levels).take_while(|(old, new)| old == new).count();
        if kept < live.levels.len() {
            let _ = writeln!(live.unsent, "(pop {})", live.levels.len() - kept);
            live.levels.truncate(kept);
        }
        levels[kept..].iter().for_each(|level| live.push(terms, level));
        if std::mem::replace(&mut live.steps, allowance.steps) != allowance.steps {
            let _ = writeln!(live.unsent, "(set-option :rlimit {})", allowance.steps);
        }
        self.calls += 1;
        match self.ask("(check-sat)\n", allowance.wait)?.trim() {
            "sat" => Ok(true),
            "unsat" => Ok(false),
            "unknown" => Err(Undecided::GaveUp),
            other => {
                Err(self.lose(format!("it answered `{}`", other.lines().next().unwrap_or(""))))
            }
        }
    }

    /// The values of named nodes in the model that the last call found.
    pub(super) fn values(
        &mut self,
        terms: &Terms,
        wanted: &[Term],
        allowance: Allowance,
    ) -> Result<Vec<Number>, Undecided> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let names: Vec<String> = wanted.iter().map(|&term| Writer(terms).name(term)).collect();
        let reply = self.ask(&format!("(get-value ({}))\n", names.join(" ")), allowance.wait)?;
        let Some(counts) = smtlib::read_values(&reply).filter(|read| read.len() == wanted.len())
        else {
            return Err(self.lose("its model is not one of exact fractions".into()));
        };
        let value =
            |(count, &term)| terms.grain(term).map_or_else(|| Number::clone(count), |g| count * g);
        Ok(counts.iter().zip(wanted).map(value).collect())
    }

    /// Some of the constraints of the last call, which cannot hold together either.
    pub(super) fn core(&mut self, allowance: Allowance) -> Option<Vec<Term>> {
        let reply = self.ask("(get-unsat-core)\n", allowance.wait).ok()?;
        let labels = reply.trim().strip_prefix('(')?.strip_suffix(')')?.split_whitespace();
        let labelled = &self.live.as_ref()?.labelled;
        labels
            .map(|label| labelled.get(label.strip_prefix('c')?.parse::<usize>().ok()?).copied())
            .collect()
    }

    /// Ends the process, so that the next call starts a new one.
    pub(super) fn lose(&mut self, why: String) -> Undecided {
        self.live = None;
        Undecided::Broke(why)
    }

    fn live(&mut self) -> Result<&mut Live, Undecided> {
        let live = match self.live.take() {
            Some(live) => live,
            None => Live {
                process: Process::start(&self.setup.command, self.setup.interrupted.clone())
                    .map_err(|error| {
                        Undecided::Broke(format!("it could not be started: {error}"))
                    })?,
                unsent: [smtlib::OPTIONS, smtlib::CALENDAR].concat(),
                is_defined: Vec::new(),
                levels: Vec::new(),
                steps: 0,
                labelled: Vec::new(),
                calls: 0,
            },
        };
        Ok(self.live.insert(live))
    }

    fn ask(&mut self, question: &str, wait: Duration) -> Result<String, Undecided> {
        let started = Instant::now();
        let deadline = self.setup.deadline.min(started + wait);
        let live = self.live()?;
        live.unsent.push_str(question);
        let reply = live.process.ask(&live.unsent, deadline);
        live.unsent.clear();
        self.time += started.elapsed();
        reply.map_err(|error| {
            self.live = None;
            match error.kind() {
                ErrorKind::TimedOut if self.is_out_of_time() => Undecided::OutOfTime,
                ErrorKind::TimedOut => Undecided::Hung,
                _ => Undecided::Broke("it crashed".into()),
            }
        })
    }
}

impl Live {
    fn forget(&mut self) {
        self.unsent = ["(reset)\n", smtlib::OPTIONS, smtlib::CALENDAR].concat();
        (self.steps, self.calls) = (0, 0);
        self.is_defined.clear();
        self.levels.clear();
        self.labelled.clear();
    }

    fn push(&mut self, terms: &mut Terms, level: &[Assertion]) {
        let roots: Vec<Term> = level.iter().filter_map(Assertion::subject).collect();
        self.is_defined.resize(terms.size(), false);
        for term in terms.cone(&roots, |term| self.is_defined[term.index()]) {
            self.is_defined[term.index()] = true;
            self.unsent.extend(Writer(terms).definition(term));
        }
        self.unsent.push_str("(push 1)\n");
        for assertion in level {
            let mut formula = Writer(terms).formula(assertion);
            if let Assertion::Constraint(term) = assertion {
                formula = format!("(! {formula} :named c{})", self.labelled.len());
                self.labelled.push(*term);
            }
            let _ = writeln!(self.unsent, "(assert {formula})");
        }
        self.levels.push(level.to_vec());
    }
}
