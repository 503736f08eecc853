//! The rules that never give their variable a value: dead ones, and those that repeat a twin.

use std::collections::BTreeMap;
use std::sync::Mutex;

use casuist_core::ir::{Op, Program, RuleId};
use casuist_core::{Location, Span};
use casuist_machine::Observation;
use casuist_search::merge::{Decision, Encoding, Encodings, ListBound};
use casuist_search::{Evidence, Proof};
use casuist_smt::{Effort, Term};

use crate::chances::GoalChances;
use crate::goals::{Goals, Wanted};
use crate::queue::{Queue, lock};
use crate::{DeadRule, RepeatedRule};

/// Shared by the threads of one check.
pub(super) struct IdleRules<'p> {
    program: &'p Program,
    rules: Goals<'p>,
    unasked: Queue<usize>,
    /// By goal: the proof, and the twins if there are any.
    found: Mutex<BTreeMap<usize, (Proof, Vec<Location>)>>,
}

impl<'p> IdleRules<'p> {
    pub(super) fn new(program: &'p Program) -> IdleRules<'p> {
        let rules = Goals::new(program, Wanted::Rules);
        IdleRules { program, rules, unasked: Queue::default(), found: Mutex::default() }
    }

    pub(super) fn look(&self, encodings: &mut Encodings) {
        self.unasked.seed(|| (0..self.rules.len()).collect());
        let (mut chances, problem) = (GoalChances::new(&self.rules), encodings.subject.problem);
        while let Some(goal) = self.unasked.pop().filter(|_| !problem.must_stop()) {
            let proof = chances.rule_out(encodings, goal);
            let idle =
                proof.and_then(|proof| self.beside_twins(encodings, self.rules.span(goal), proof));
            lock(&self.found).extend(idle.map(|idle| (goal, idle)));
        }
    }

    /// For a rule that is proved never to give the value: the twins beside which it applies, or
    /// else a proof that it does not even do that.
    fn beside_twins(
        &self,
        encodings: &mut Encodings,
        rule: Span,
        proof: Proof,
    ) -> Option<(Proof, Vec<Location>)> {
        let program = self.program;
        let is_repeat =
            |op: &Op| matches!(op, Op::Repeat { rule: it, .. } if program[*it].span == rule);
        let twins = program.points.iter().find_map(|point| match &point.op {
            op @ Op::Repeat { twins, .. } if is_repeat(op) => Some(twins),
            _ => None,
        });
        let Some(twins) = twins else { return Some((proof, Vec::new())) };
        let decide = |encoding: &mut Encoding, beside: Option<RuleId>| {
            let is_twin = |op: &Op| matches!(op, Op::Rule { rule, .. } if Some(*rule) == beside);
            let mut goals = vec![guard_of(encoding, program, is_repeat)];
            goals.extend(beside.map(|_| guard_of(encoding, program, is_twin)));
            encoding.roughly(Effort::Low, |encoding| encoding.decide(&goals, 0))
        };
        let never = |encodings: &mut Encodings, bound| {
            decide(encodings.get(bound).ok()?, None).into_proof()
        };
        if let Some(never) =
            never(encodings, ListBound::Any).or_else(|| never(encodings, ListBound::Full))
        {
            return Some((Evidence::from(proof).and(never.into()).proof()?, Vec::new()));
        }
        let widest = if proof.is_bounded() { ListBound::Full } else { ListBound::Any };
        let encoding = encodings.get(widest).ok()?;
        let may_overlap =
            |&&twin: &&RuleId| !matches!(decide(encoding, Some(twin)), Decision::Refuted(_));
        let mut twins: Vec<Span> =
            twins.iter().filter(may_overlap).map(|&it| program[it].span).collect();
        twins.sort();
        (!twins.is_empty())
            .then(|| (proof, twins.into_iter().map(|it| program.sources.locate(it)).collect()))
    }

    pub(super) fn into_sorted(self) -> (Vec<DeadRule>, Vec<RepeatedRule>) {
        let (mut dead, mut repeated) = (Vec::new(), Vec::new());
        for (goal, (proof, twins)) in std::mem::take(&mut *lock(&self.found)) {
            let at = self.program.sources.locate(self.rules.span(goal));
            if twins.is_empty() {
                dead.push(DeadRule { at, proof });
            } else {
                repeated.push(RepeatedRule { at, twins, proof });
            }
        }
        (dead, repeated)
    }
}

/// Where the first side of some point of this kind is taken.
fn guard_of(encoding: &mut Encoding, program: &Program, is_wanted: impl Fn(&Op) -> bool) -> Term {
    let guards = encoding.formula.trace.iter().filter_map(|observation| match *observation {
        Observation::Took { point, side: 0, guard } if is_wanted(&program[point].op) => Some(guard),
        _ => None,
    });
    encoding.prover.cx.terms.any(&guards.collect::<Vec<_>>())
}
