//! Incremental queries: the solver keeps the assertions that one query shares with the last.

use std::fmt::Write;
use std::time::Duration;

use casuist_core::Number;

use super::connection::Connection;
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
    pub connection: Connection,
    told: Told,
    pub calls: u64,
}

/// What the process holds.
#[derive(Default)]
struct Told {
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
        Session { connection: Connection::new(setup), told: Told::default(), calls: 0 }
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        self.connection.is_out_of_time()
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
        let mut script = String::new();
        if !self.connection.is_open() || self.told.calls >= CALLS_BETWEEN_RESETS {
            let reset = if self.connection.is_open() { "(reset)\n" } else { "" };
            script = [reset, smtlib::OPTIONS, smtlib::CALENDAR].concat();
            self.told = Told::default();
        }
        let told = &mut self.told;
        let kept = told.levels.iter().zip(levels).take_while(|(old, new)| old == new).count();
        if kept < told.levels.len() {
            let _ = writeln!(script, "(pop {})", told.levels.len() - kept);
            told.levels.truncate(kept);
        }
        levels[kept..].iter().for_each(|level| told.push(&mut script, terms, level));
        if std::mem::replace(&mut told.steps, allowance.steps) != allowance.steps {
            script += &smtlib::step_limit(allowance.steps);
        }
        told.calls += 1;
        self.calls += 1;
        self.connection.check(&(script + "(check-sat)\n"), Some(allowance.wait))
    }

    /// As [`Session::check`], for a script that stands alone. Without a stack to keep, Z3 turns
    /// floats into bits at once, which was measured to be 13 times faster.
    pub(super) fn check_afresh(
        &mut self,
        script: &str,
        allowance: Allowance,
    ) -> Result<bool, Undecided> {
        self.told.calls = CALLS_BETWEEN_RESETS;
        self.calls += 1;
        let script = smtlib::fresh_start(allowance.steps, Some("ALL")) + script + "(check-sat)\n";
        self.connection.check(&script, Some(allowance.wait))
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
        let question = smtlib::get_values(wanted);
        let reply = self.connection.ask(&question, Some(allowance.wait))?;
        let Some(counts) = smtlib::read_values(&reply).filter(|read| read.len() == wanted.len())
        else {
            return Err(Undecided::Irrational);
        };
        let value =
            |(count, &term)| terms.grain(term).map_or_else(|| Number::clone(count), |g| count * g);
        Ok(counts.iter().zip(wanted).map(value).collect())
    }

    /// Some of the constraints of the last call, which cannot hold together either.
    pub(super) fn core(&mut self, allowance: Allowance) -> Option<Vec<Term>> {
        let reply = self.connection.ask("(get-unsat-core)\n", Some(allowance.wait)).ok()?;
        let labels = reply.trim().strip_prefix('(')?.strip_suffix(')')?.split_whitespace();
        let labelled = &self.told.labelled;
        labels
            .map(|label| labelled.get(label.strip_prefix('c')?.parse::<usize>().ok()?).copied())
            .collect()
    }

    pub(super) fn lose(&mut self, why: String) -> Undecided {
        self.connection.lose(why)
    }
}

impl Told {
    fn push(&mut self, script: &mut String, terms: &mut Terms, level: &[Assertion]) {
        let roots: Vec<Term> = level.iter().filter_map(Assertion::subject).collect();
        self.is_defined.resize(terms.size(), false);
        let nodes = terms.cone(&roots, |term| self.is_defined[term.index()]);
        nodes.iter().for_each(|node| self.is_defined[node.index()] = true);
        *script += &Writer::new(terms).script(&nodes, &[]);
        script.push_str("(push 1)\n");
        for assertion in level {
            let mut formula = Writer::new(terms).formula(assertion);
            if let Assertion::Constraint(term) = assertion {
                formula = format!("(! {formula} :named c{})", self.labelled.len());
                self.labelled.push(*term);
            }
            let _ = writeln!(script, "(assert {formula})");
        }
        self.levels.push(level.to_vec());
    }
}
