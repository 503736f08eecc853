//! For whom does the result change?

mod by_narrowing;
mod changes;
pub(crate) mod compare;
pub(crate) mod divergence;
pub(crate) mod pair;

use std::time::Instant;

use casuist_core::ir::{Program, RuleId};
use casuist_machine::ListBounds;
use casuist_search::{Problem, explain, list_bounds};
use casuist_smt::{Answer, Effort, Term};

use crate::check::doubt_hidden_functions;
use crate::ladder::{Ladder, Rung};
use crate::run::Replay;
use crate::{Case, DiffReport, DiffVerdict, Difference, Error, Options, Runner};
pub use by_narrowing::diff_joined;
use changes::Changes;
use compare::Matching;
use pair::Pair;

/// The old and the new version.
pub(crate) struct Versions<'a> {
    problems: [Problem<'a>; 2],
    matching: Matching,
}

struct Differ<'a> {
    versions: &'a Versions<'a>,
    changes: Changes,
    differences: Vec<Difference>,
    /// For each side, the changed rules that a difference already shows.
    shown: [Vec<RuleId>; 2],
}

pub fn diff(old: &Program, new: &Program, options: &Options) -> Result<DiffReport, Error> {
    let (started, problem) = (Instant::now(), options.problem(new));
    let matching = Matching::new(&old.signature, &new.signature);
    let fixed = matching.fixed_for_old(&options.fixed)?;
    let problems = [Problem { program: old, fixed: &fixed, start: &[], ..problem }, problem];
    let bounds = widest(problems.map(|problem| list_bounds(&problem, options.max_list)));
    let versions = Versions { problems, matching };
    let mut ladder = Ladder::<Pair>::new(&versions, &problem, &bounds)?;
    let mut differ = Differ {
        versions: &versions,
        changes: Changes::new(old, new),
        differences: Vec::new(),
        shown: Default::default(),
    };
    if !old.is_same_code(new) || old.constructors != new.constructors {
        differ.search(&mut ladder);
        doubt_hidden_functions(new, &mut ladder.doubts);
    }
    let scope = ladder.take_account().into_scope(new, started);
    let verdict = match () {
        _ if !differ.differences.is_empty() => DiffVerdict::Different,
        _ if !scope.open.is_empty() => DiffVerdict::Unknown,
        _ if !scope.bounds.is_empty() => DiffVerdict::Bounded,
        _ => DiffVerdict::Same,
    };
    Ok(DiffReport {
        verdict,
        differences: differ.differences,
        notes: versions.matching.notes.clone(),
        scope,
    })
}

fn widest([mut ours, theirs]: [ListBounds; 2]) -> ListBounds {
    if let (ListBounds::AtMost { by_name: ours, .. }, ListBounds::AtMost { by_name: theirs, .. }) =
        (&mut ours, theirs)
    {
        for (name, bound) in theirs {
            ours.entry(name).and_modify(|known| *known = bound.max(*known)).or_insert(bound);
        }
    }
    ours
}

impl Differ<'_> {
    fn search(&mut self, ladder: &mut Ladder<Pair>) {
        let entry = self.versions.problems[1].program.signature.span;
        if !ladder.is_exact() {
            let _ = ladder.rung(Rung::Short).map(|pair| self.search_rung(pair));
            let is_same = |pair: &mut Pair| {
                pair.doubt().is_none()
                    && matches!(pair.find(self.versions, Term::TRUE), Answer::Impossible)
            };
            if self.differences.is_empty() && ladder.rung(Rung::AnyLength).is_ok_and(is_same) {
                return;
            }
        }
        let result = ladder
            .rung(Rung::Full)
            .map_err(|missing| missing.reason())
            .and_then(|pair| self.search_rung(pair));
        match result {
            Ok(()) => ladder.note_bounds(),
            Err(why) => ladder.doubts.leave_open(entry, why),
        }
    }

    /// Finds a difference for each changed rule that makes one, and one that none of them explains.
    fn search_rung(&mut self, pair: &mut Pair) -> Result<(), String> {
        let programs = self.versions.problems.map(|problem| problem.program);
        let applying = [0, 1].map(|side| self.changes.applying(pair, programs[side], side));
        let mut doubt = pair.doubt();
        if matches!(pair.find(self.versions, Term::TRUE), Answer::Impossible) {
            return doubt.map_or(Ok(()), Err);
        }
        for side in [1, 0] {
            for &(rule, applies) in &applying[side] {
                if self.shown[side].contains(&rule) {
                    continue;
                }
                let variable =
                    |side: usize, rule: RuleId| &programs[side][programs[side][rule].variable].name;
                let twins = applying[1 - side]
                    .iter()
                    .filter(|(other, _)| variable(1 - side, *other) == variable(side, rule));
                let is_replaced = pair
                    .prover
                    .cx
                    .terms
                    .any(&twins.map(|(_, applies)| *applies).collect::<Vec<_>>());
                let others: Vec<Term> = applying[side]
                    .iter()
                    .filter(|(other, _)| *other != rule)
                    .map(|(_, a)| *a)
                    .collect();
                let others = pair.prover.cx.terms.any(&others);
                let alone = pair.prover.cx.terms.and(applies, !others);
                let found = [alone, applies]
                    .into_iter()
                    .map(|goal| self.record(pair, goal, Some((applies, is_replaced)), &applying))
                    .find(|r| *r != Ok(false));
                doubt = doubt.or(found.clone().and_then(Result::err));
                self.shown[side].extend((found == Some(Ok(true))).then_some(rule));
            }
        }
        let is_explained =
            |difference: &Difference| difference.rules.iter().any(|rules| !rules.is_empty());
        if self.differences.iter().all(is_explained) {
            let any: Vec<Term> = applying.iter().flatten().map(|(_, applies)| *applies).collect();
            let any = pair.prover.cx.terms.any(&any);
            doubt = doubt.or(self.record(pair, !any, None, &applying).err());
        }
        doubt.map_or(Ok(()), Err)
    }

    /// Looks for a difference where the goal holds, and says whether there is one. `rule` is
    /// where the changed rule that it is to show applies, and where a counterpart of that rule does.
    fn record(
        &mut self,
        pair: &mut Pair,
        goal: Term,
        rule: Option<(Term, Term)>,
        applying: &[Vec<(RuleId, Term)>; 2],
    ) -> Result<bool, String> {
        let model = match pair.find(self.versions, goal) {
            Answer::Possible(model) => model,
            Answer::Impossible => return Ok(false),
            Answer::Undecided(why) => return Err(why.to_string()),
        };
        let (old, new) = (self.replay(pair, 0)?, self.replay(pair, 1)?);
        let accepted = [old.1, new.1];
        if accepted == [false; 2]
            || (accepted == [true; 2] && self.versions.matching.agree(&old.0, &new.0))
        {
            return Err(crate::run::NOT_CONFIRMED.into());
        }
        let rules = [0, 1].map(|side| {
            let program = self.versions.problems[side].program;
            let rules: Vec<RuleId> = applying[side]
                .iter()
                .filter(|(_, applies)| pair.prover.holds(*applies))
                .map(|(rule, _)| *rule)
                .collect();
            self.shown[0].extend(rules.iter().filter(|_| side == 0));
            rules.into_iter().map(|rule| program.sources.locate(program[rule].span)).collect()
        });
        let inputs = &self.versions.problems[1].program.signature.inputs;
        let values = pair.unknowns[1].inputs.clone();
        let target = match rule {
            None => pair.differs(self.versions, goal).condition,
            Some((applies, is_replaced)) if pair.prover.holds(is_replaced) => applies,
            Some((applies, is_replaced)) => pair.prover.cx.terms.and(applies, !is_replaced),
        };
        let explanation = pair
            .prover
            .roughly(Effort::Low, |prover| explain(prover, inputs, &values, &model, target));
        let (when, inputs_that_matter) = (explanation.condition, explanation.inputs);
        self.differences.push(Difference {
            old: old.0,
            new: new.0,
            accepted,
            rules,
            when,
            inputs_that_matter,
        });
        Ok(true)
    }

    /// One side's case for the last model, and whether its preconditions accept it.
    fn replay(&self, pair: &mut Pair, side: usize) -> Result<(Case, bool), String> {
        let problem = &self.versions.problems[side];
        let candidate = pair.candidate(problem, side);
        match Runner::screening(problem.program).replay(candidate.clone()) {
            Replay::Ran(case, _) => Ok((case, true)),
            _ => match Runner::new(problem.program).replay(candidate) {
                Replay::Ran(case, _) => Ok((case, false)),
                other => Err(other.doubt()),
            },
        }
    }
}
