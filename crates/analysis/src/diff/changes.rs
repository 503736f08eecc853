//! The rules that one version has and the other has not. They name differences, and decide nothing.

use std::collections::{BTreeMap, BTreeSet};

use casuist_core::ir::{Op, Program, RuleId};
use casuist_machine::Observation;
use casuist_search::merge::Encoding;
use casuist_smt::Term;

/// For each side.
pub(super) struct Changes([BTreeSet<RuleId>; 2]);

impl Changes {
    pub(super) fn new(old: &Program, new: &Program) -> Changes {
        let texts = [old, new].map(wordings);
        Changes([0, 1].map(|side| {
            let theirs: BTreeSet<&String> = texts[1 - side].values().collect();
            texts[side]
                .iter()
                .filter(|(_, text)| !theirs.contains(text))
                .map(|(rule, _)| *rule)
                .collect()
        }))
    }

    /// The changed rules of one side that may apply, each with when it does.
    pub(super) fn applying(
        &self,
        encoding: &mut Encoding,
        program: &Program,
        side: usize,
    ) -> Vec<(RuleId, Term)> {
        let mut guards: BTreeMap<RuleId, Vec<Term>> = BTreeMap::new();
        let old = encoding.old.as_ref().filter(|_| side == 0);
        for observation in &old.map_or(&encoding.formula, |old| &old.formula).trace {
            if let Observation::Took { point, side: 0, guard } = observation
                && let Op::Rule { rule, .. } = program[*point].op
                && self.0[side].contains(&rule)
            {
                guards.entry(rule).or_default().push(*guard);
            }
        }
        guards
            .into_iter()
            .map(|(rule, guards)| (rule, encoding.prover.cx.terms.any(&guards)))
            .collect()
    }
}

/// Each rule's variable and text, with the conditions that are written outside it.
fn wordings(program: &Program) -> BTreeMap<RuleId, String> {
    let mut wordings = BTreeMap::new();
    for block in program.reachable_blocks() {
        let mut before = Vec::new();
        for point in program.points_of(block).map(|point| &program[point]) {
            let Op::Rule { rule, .. } = point.op else {
                let is_copy = matches!(point.op, Op::Repeat { .. });
                before.extend((point.written && !is_copy).then_some(point.span));
                continue;
            };
            let span = program[rule].span;
            let mut text = program[program[rule].variable].name.clone();
            for part in before.drain(..).filter(|&part| !span.contains(part)).chain([span]) {
                text.extend(program.sources.locate(part).text().split_whitespace());
            }
            wordings.insert(rule, text);
        }
    }
    wordings
}
