//! The conditions under which a finding occurs.

use casuist_search::{Guarded, explain};
use casuist_smt::{Answer, Model, Term};

use super::Checker;
use crate::Witness;
use crate::jobs::lock;
use crate::ladder::Stage;
use crate::run::Replay;
use crate::sites::{FindingKey, condition_for};

const MAX_CAUSES: usize = 3;

impl Checker<'_> {
    /// Gives the finding its condition, and further witnesses that this condition does not cover.
    pub(super) fn explain(&mut self, stage: &mut Stage, key: FindingKey, model: &Model) {
        let instances = self.instances(stage, &key.site(self.problem.program));
        let condition = |&index: &usize| {
            let Guarded { condition, hazard, .. } = &stage.formula.hazards[index];
            condition_for(&mut stage.prover.cx.terms, *condition, hazard, |other| other == key)
        };
        let conditions: Vec<Term> = instances.iter().map(condition).collect();
        let target = stage.prover.cx.terms.any(&conditions);
        stage.prover.evaluator.set_model(model.clone());
        if !stage.prover.holds(target) {
            return;
        }
        let first = lock(&self.findings.by_key)[&key].witnesses[0].clone();
        let (mut next, mut goals, mut witnesses) =
            (Some((first, model.clone())), vec![Term::TRUE], Vec::new());
        while let Some((witness, model)) = next.take() {
            let inputs = &self.problem.program.signature.inputs;
            let explanation =
                explain(&mut stage.prover, inputs, &stage.unknowns.inputs, &model, target);
            let is_stated = explanation.condition.is_some();
            // Other values of the same inputs are one more example of a cause, not another cause.
            let names_the_same = |known: &Witness| known.inputs_that_matter == explanation.inputs;
            if explanation.is_by_example && witnesses.iter().any(names_the_same) {
                break;
            }
            if is_stated || witnesses.is_empty() {
                witnesses.push(Witness {
                    when: explanation.condition,
                    inputs_that_matter: explanation.inputs,
                    ..witness
                });
            }
            if is_stated && witnesses.len() < MAX_CAUSES {
                goals.push(!explanation.term);
                next = instances.iter().zip(&conditions).find_map(|(&index, &condition)| {
                    goals[0] = condition;
                    self.another_witness(stage, key, &goals, index)
                });
            }
        }
        lock(&self.findings.by_key).entry(key).and_modify(|finding| finding.witnesses = witnesses);
    }

    fn another_witness(
        &mut self,
        stage: &mut Stage,
        key: FindingKey,
        goals: &[Term],
        index: usize,
    ) -> Option<(Witness, Model)> {
        let Answer::Possible(model) =
            stage.prover.find_avoiding(goals, &stage.formula.hazards[..index])
        else {
            return None;
        };
        let Replay::Ran(case, Some(failure)) = self.runner.replay(stage.candidate(self.problem))
        else {
            return None;
        };
        FindingKey::all_of(&failure)
            .contains(&key)
            .then(|| (self.findings.witness(key, &case, &failure), model))
    }
}
