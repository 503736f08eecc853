//! `diff` for typed programs: a difference for each changed rule, or a proof that there is none.

use casuist_core::ir::RuleId;
use casuist_machine::{Hazard, TermContext, Value};
use casuist_search::merge::{
    Chance, Decision, Encoding, Encodings, Event, Example, Formula, ListBound, Matching,
};
use casuist_search::{Candidate, Evidence, Problem};
use casuist_smt::{Model, Term};

use super::changes::Changes;
use super::{Difference, agree};
use crate::question::undecided;
use crate::replay::{NOT_CONFIRMED, Replay};
use crate::{Case, Runner};

/// For each side, the changed rules with where each applies.
type Applying = [Vec<(RuleId, Term)>; 2];

struct Differ<'a> {
    /// The old and the new version.
    problems: [Problem<'a>; 2],
    matching: &'a Matching,
    changes: Changes,
    differences: Vec<Difference>,
    /// For each side, the changed rules that a difference already shows.
    shown: [Vec<RuleId>; 2],
}

/// The evidence is that no changed rule makes a difference but those that are shown.
pub(super) fn differences(
    encodings: &mut Encodings,
    old: Problem,
    matching: &Matching,
) -> (Vec<Difference>, Evidence) {
    let subject = encodings.subject;
    if let Some(evidence) = subject.is_same_code() {
        return (Vec::new(), evidence);
    }
    let changes = Changes::new(old.program, subject.problem.program);
    let (differences, shown) = Default::default();
    let mut differ =
        Differ { problems: [old, subject.problem], matching, changes, differences, shown };
    if !encodings.is_exact() {
        let _ = differ.search(encodings, ListBound::Short);
        let summarised = differ.differences.is_empty().then(|| encodings.get(ListBound::Any).ok());
        let decision = summarised.flatten().map(|it| it.decide_difference(&subject, Term::TRUE));
        if let Some(proof) = decision.and_then(Decision::into_proof) {
            return (Vec::new(), proof.into());
        }
    }
    let (evidence, mut tried) = (differ.search(encodings, ListBound::Full), ListBound::Full);
    let ask = |encoding: &mut Encoding, goals: &[Term]| {
        let goal = encoding.prover.cx.terms.all(goals);
        encoding.decide_difference(&subject, goal)
    };
    while differ.differences.is_empty()
        && evidence.proof().is_some_and(|proof| proof.is_bounded())
        && let Some(longer) = encodings.lengthen(tried, &ask)
        && differ.search(encodings, longer).is_proof()
    {
        tried = longer;
    }
    (differ.differences, evidence)
}

impl Differ<'_> {
    fn open(&self, why: impl ToString) -> Evidence {
        Evidence::open(&self.problems[1], self.problems[1].program.signature.span, why)
    }

    /// Finds a difference for each changed rule that makes one, and one that none of them explains.
    fn search(&mut self, encodings: &mut Encodings, bound: ListBound) -> Evidence {
        let subject = encodings.subject;
        let encoding = match encodings.get(bound) {
            Ok(encoding) => encoding,
            Err(why) => return self.open(why),
        };
        if let Decision::Refuted(evidence) = encoding.decide_difference(&subject, Term::TRUE) {
            return evidence;
        }
        let applying =
            [0, 1].map(|side| self.changes.applying(encoding, self.problems[side].program, side));
        let terms = &mut encoding.prover.cx.terms;
        // Each rule is best shown where it is the only changed one of its side that applies.
        let mut rules = Vec::new();
        for side in [1, 0] {
            for &(rule, applies) in &applying[side] {
                let others = applying[side].iter().filter(|(other, _)| *other != rule);
                let others = terms.any(&others.map(|(_, applies)| *applies).collect::<Vec<_>>());
                rules.push((side, rule, [terms.and(applies, !others), applies]));
            }
        }
        let any_rule = terms.any(&applying.iter().flatten().map(|(_, it)| *it).collect::<Vec<_>>());

        // Every input is of one of these kinds, so each kind needs a case or evidence of its own.
        let mut claims = Vec::new();
        for (side, rule, [alone, applies]) in rules {
            if self.shown[side].contains(&rule) {
                continue;
            }
            if subject.problem.must_stop() {
                claims.push(self.open(subject.problem.stop_reason()));
                break;
            }
            let mut record = |goal| self.record(encodings, bound, goal, applies, &applying);
            match record(alone).or_else(|_| record(applies)) {
                Ok(()) => self.shown[side].push(rule),
                Err(evidence) => claims.push(evidence),
            }
        }
        let is_explained = |it: &Difference| it.rules.iter().any(|rules| !rules.is_empty());
        if self.differences.iter().all(is_explained) {
            claims.extend(self.record(encodings, bound, !any_rule, !any_rule, &applying).err());
        }
        claims
            .into_iter()
            .reduce(Evidence::and)
            .unwrap_or_else(|| Evidence::none(&self.problems[1]))
    }

    /// Records a difference where the goal holds, with a condition that implies `focus`. Otherwise
    /// gives the evidence that there is none.
    fn record(
        &mut self,
        encodings: &mut Encodings,
        bound: ListBound,
        goal: Term,
        focus: Term,
        applying: &Applying,
    ) -> Result<(), Evidence> {
        let subject = encodings.subject;
        let encoding = encodings.get(bound).map_err(|why| self.open(why))?;
        let model = match encoding.decide_difference(&subject, goal) {
            Decision::Found(model) => model,
            Decision::Refuted(evidence) => return Err(evidence),
            Decision::Undecided(why) => return Err(self.open(undecided(&subject.problem, why))),
        };
        let candidate = encoding.candidate(&self.problems[1], None);
        let old_candidate = encoding.old_candidate(&self.problems[0]).expect("two versions");
        let (old, was_accepted) = self.replay(0, old_candidate).map_err(|why| self.open(why))?;
        let (new, is_accepted) = self.replay(1, candidate.clone()).map_err(|why| self.open(why))?;
        let accepted = [was_accepted, is_accepted];
        if accepted == [false; 2] || (accepted == [true; 2] && agree(self.matching, &old, &new)) {
            return Err(self.open(NOT_CONFIRMED));
        }
        let rules = [0, 1].map(|side| {
            let program = self.problems[side].program;
            let applied =
                applying[side].iter().filter(|(_, applies)| encoding.prover.holds(*applies));
            let rules: Vec<RuleId> = applied.map(|(rule, _)| *rule).collect();
            self.shown[0].extend(rules.iter().filter(|_| side == 0));
            rules.into_iter().map(|rule| program.sources.locate(program[rule].span)).collect()
        });
        let inputs_that_matter = Vec::new();
        let mut difference =
            Difference { old, new, accepted, rules, when: None, inputs_that_matter };
        self.explain(encodings, &mut difference, (bound, &model, &candidate), focus);
        self.differences.push(difference);
        Ok(())
    }

    fn explain(
        &self,
        encodings: &mut Encodings,
        difference: &mut Difference,
        (bound, model, candidate): (ListBound, &Model, &Candidate),
        focus: Term,
    ) {
        let Difference { old, new, accepted, .. } = &*difference;
        let example = Example { bound, model, candidate, old_inputs: &old.inputs };
        let chances = |it: &mut Encoding| {
            vec![Chance { guard: it.differs(self.matching), hazards_before: 0 }]
        };
        let explanation =
            encodings.explain(Event { chances: &chances, or_fails_first: false }, example, focus);

        let changed = match (&old.outcome, &new.outcome) {
            (Ok(old), Ok(new)) => Some(self.matching.changed_outputs([old, new])),
            _ => None,
        };
        let stays = |encoding: &mut Encoding| {
            let Encoding { prover, formula, old: old_version, .. } = encoding;
            let formulas = old_version.iter().map(|it| &it.formula).chain([&*formula]);
            let mut parts = Vec::new();
            for (side, (formula, case)) in formulas.zip([old, new]).enumerate() {
                let is_shown = |output| {
                    changed.as_ref().is_none_or(|all| all.iter().any(|it| it[side] == output))
                };
                parts.push(ends_as(&mut prover.cx, formula, case, is_shown));
                if accepted != &[true; 2] {
                    parts.push(prover.cx.terms.all(&formula.accepted).signed(accepted[side]));
                }
            }
            prover.cx.terms.all(&parts)
        };
        let inputs_that_matter =
            encodings.inputs_that_matter(example, explanation.named_inputs, &stays);
        (difference.when, difference.inputs_that_matter) = (explanation.when, inputs_that_matter);
    }

    /// One side's case, and whether its preconditions accept it.
    fn replay(&self, side: usize, candidate: Candidate) -> Result<(Case, bool), String> {
        let program = self.problems[side].program;
        match Runner::screening(program).replay(candidate.clone()) {
            Replay::Ran(case, _) => Ok((case, true)),
            Replay::Excluded => match Runner::new(program).replay(candidate) {
                Replay::Ran(case, _) => Ok((case, false)),
                other => Err(other.doubt()),
            },
            stuck => Err(stuck.doubt()),
        }
    }
}

/// Where a run fails in the way that the case does, or else gives the outputs that it shows.
fn ends_as(
    cx: &mut TermContext,
    formula: &Formula,
    case: &Case,
    is_shown: impl Fn(usize) -> bool,
) -> Term {
    let kind = case.fault().map(|fault| fault.kind);
    let mut parts = vec![formula.hazards.iter().rfold(kind.is_none().into(), |rest, guarded| {
        let is_it = matches!(&guarded.hazard, Hazard::Fails(site) if Some(site.kind) == kind);
        cx.terms.choose(guarded.condition, is_it.into(), rest)
    })];
    if let (Ok(expected), [Value::Record(outputs), results @ ..]) =
        (&case.outcome, &formula.results[..])
    {
        for (_, (output, expected)) in
            outputs.iter().zip(expected).enumerate().filter(|(at, _)| is_shown(*at))
        {
            parts.push(cx.identical(output, &expected.into()));
        }
        for expected in case.calls.iter().flat_map(|call| &call.result) {
            let made = formula.calls.iter().zip(results);
            let same = made.map(|(&guard, result)| {
                let is_same = cx.identical(result, &expected.into());
                cx.terms.or(!guard, is_same)
            });
            parts.extend(same.collect::<Vec<_>>());
        }
    }
    cx.terms.all(&parts)
}
