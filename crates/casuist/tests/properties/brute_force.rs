//! The oracle: a concrete run of every input.

use std::collections::BTreeSet;

use casuist_analysis::{Fault, Runner};
use casuist_core::ir::{Op, Program};
use casuist_core::{Datum, FailureKind, Location};
use casuist_machine::{Interpreter, Observation, Stop};
use casuist_smt::Term;

use crate::values::{all_values, product};

/// A side of a rule, `if` or `match`: where it starts and ends, and what a suite calls it.
pub type Side = (u32, u32, String);

pub struct Run {
    pub inputs: Vec<Datum>,
    pub outcome: Result<Vec<Datum>, FailureKind>,
    /// Empty for a run that succeeds.
    pub sites: BTreeSet<String>,
    pub path: Vec<Side>,
}

/// Of the inputs that meet the preconditions.
pub fn all_runs(program: &Program, longest: usize) -> Vec<Run> {
    let domains = program.signature.inputs.iter().map(|input| all_values(&input.shape, longest));
    product(domains.collect()).iter().filter_map(|inputs| run(program, inputs)).collect()
}

/// `None` if the preconditions exclude the input.
pub fn run(program: &Program, inputs: &[Datum]) -> Option<Run> {
    let mut interpreter = Interpreter::with_assumptions(program);
    interpreter.keep_trace();
    if let Err(Stop::Excluded) = interpreter.run(inputs) {
        return None;
    }
    let case = Runner::new(program).run(inputs, &[]).unwrap();
    Some(Run {
        sites: case.fault().map(sites).unwrap_or_default(),
        outcome: case.outcome.clone().map_err(|fault| fault.kind),
        path: interpreter.trace().iter().filter_map(|seen| side_taken(program, seen)).collect(),
        inputs: case.inputs.clone(),
    })
}

/// What `check` reports once: each pair of rules in a conflict, a variable's gap, or an operation.
pub fn sites(fault: &Fault) -> BTreeSet<String> {
    let place = |at: &Location| format!("{}:{}", at.line(), at.text());
    match (fault.kind, &fault.variable) {
        (FailureKind::Conflict, _) => {
            let pairs =
                fault.at.iter().flat_map(|a| fault.at.iter().map(move |b| (a.line(), b.line())));
            pairs.filter(|(a, b)| a < b).map(|lines| format!("conflict {lines:?}")).collect()
        }
        (FailureKind::Gap, Some((name, _))) => [format!("gap {name}")].into(),
        (kind, _) => {
            [format!("{} {} at {}", kind.name(), place(&fault.at[0]), fault.at[0].start)].into()
        }
    }
}

pub fn side_taken(program: &Program, seen: &Observation) -> Option<Side> {
    let &Observation::Took { point, side, guard: Term::TRUE } = seen else { return None };
    let point = &program[point];
    let (span, what) = match (&point.op, side) {
        (Op::Rule { rule, .. }, 0) => (program[*rule].span, "the rule applies"),
        (Op::Repeat { .. }, _) => return None,
        (Op::Rule { rule, .. }, _) => (program[*rule].span, "the rule's condition is false"),
        (Op::Match { arms, .. }, _) => (arms[side as usize].span, "the arm is taken"),
        (_, 0) => (point.span, "the condition is true"),
        _ => (point.span, "the condition is false"),
    };
    program.is_users(span).then(|| (span.start, span.end, what.into()))
}
