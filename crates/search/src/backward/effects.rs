//! What a point may do besides giving its value: read input, fail, or never end.

use casuist_core::ir::{FunctionId, Kinds, PointId, Requirement};
use casuist_core::{FailureKind, Number};
use casuist_smt::Range;

use super::abstract_value::AbstractValue;
use super::flow::Flow;
use super::layout::{Holder, Instruction, Layout, Name};
use super::value::operand_kinds;

/// A variable, with the values that it must be among.
pub(super) type Demand = (Name, AbstractValue);

/// By point, with all that it holds or calls.
pub(super) struct Effects {
    reads_input: Vec<bool>,
    may_stop: Vec<bool>,
}

impl Effects {
    pub(super) fn new(layout: &Layout, flow: &Flow) -> Effects {
        let reads = |&point: &PointId| matches!(layout.step(point), Instruction::Input);
        let recursive = recursive_calls(layout, flow);
        let stops = |&point: &PointId| {
            matches!(layout.step(point), Instruction::Abandon)
                || !failures(layout, flow, point).is_empty()
        };
        Effects {
            reads_input: spread(layout, flow, live(layout, flow).filter(reads).collect()),
            may_stop: spread(
                layout,
                flow,
                live(layout, flow).filter(stops).chain(recursive).collect(),
            ),
        }
    }

    pub(super) fn reads_input(&self, point: PointId) -> bool {
        self.reads_input[point.0 as usize]
    }

    /// Whether a run that starts the point may not get past it.
    pub(super) fn may_stop(&self, point: PointId) -> bool {
        self.may_stop[point.0 as usize]
    }
}

pub(super) fn live(layout: &Layout, flow: &Flow) -> impl Iterator<Item = PointId> {
    (0..layout.program.points.len() as u32).map(PointId).filter(|&point| flow.can_start(point))
}

/// Each way in which a point may itself fail, with what that needs of an operand, if it is known.
pub(super) fn failures(
    layout: &Layout,
    flow: &Flow,
    point: PointId,
) -> Vec<(FailureKind, Option<Demand>)> {
    let other_than =
        |name, kinds: Kinds| (FailureKind::Primitive, Some((name, AbstractValue::from(!kinds))));
    let unless = |condition| Some((condition, AbstractValue::side(false)));
    let mut ways = match *layout.step(point) {
        Instruction::Fail(kind) => vec![(kind, None)],
        Instruction::Assert(condition) => vec![(FailureKind::Assertion, unless(condition))],
        Instruction::Part { fits, is_guarded: false, .. } => {
            vec![(FailureKind::Primitive, unless(fits))]
        }
        Instruction::Scalar(primitive, ref operands) => {
            let by_zero = primitive.requirements().iter().filter_map(|&requirement| {
                let Requirement::NotZero(at) = requirement else { return None };
                let zero = AbstractValue::integers(Range::point(&Number::ZERO));
                Some((requirement.failure().0, Some((operands[at], zero))))
            });
            // Front ends test the operands of `not`, `and` and `or` themselves.
            let checked = operands.iter().filter(|_| operand_kinds(primitive) == Kinds::INTEGER);
            checked.map(|&operand| other_than(operand, Kinds::INTEGER)).chain(by_zero).collect()
        }
        Instruction::Call { callee, ref arguments } => {
            let is_misfit = |function| layout.header(function).parameters.len() != arguments.len();
            let misfit =
                flow.functions(callee).any(is_misfit).then(|| other_than(callee, !Kinds::FUNCTION));
            misfit.into_iter().chain([other_than(callee, Kinds::FUNCTION)]).collect()
        }
        _ => Vec::new(),
    };
    ways.retain(|(_, way)| {
        way.as_ref().is_none_or(|(name, wanted)| flow.abstract_value_of(*name).intersects(wanted))
    });
    ways
}

/// The calls from which a chain of calls may go on for ever.
fn recursive_calls(layout: &Layout, flow: &Flow) -> Vec<PointId> {
    let functions = || (0..layout.program.functions.len() as u32).map(FunctionId);
    let mut open_calls = vec![0; layout.program.functions.len()];
    for site in functions().flat_map(|function| flow.callers(function)) {
        open_calls[layout.function_of(site).0 as usize] += 1;
    }
    let mut ending: Vec<_> = functions().filter(|it| open_calls[it.0 as usize] == 0).collect();
    while let Some(function) = ending.pop() {
        for caller in flow.callers(function).map(|site| layout.function_of(site)) {
            open_calls[caller.0 as usize] -= 1;
            ending.extend((open_calls[caller.0 as usize] == 0).then_some(caller));
        }
    }
    let endless = functions().filter(|function| open_calls[function.0 as usize] > 0);
    endless.flat_map(|function| flow.callers(function)).collect()
}

/// These points, and all that hold or call one.
fn spread(layout: &Layout, flow: &Flow, mut pending: Vec<PointId>) -> Vec<bool> {
    let mut is_marked = vec![false; layout.program.points.len()];
    let mut has_marked_callers = vec![false; layout.program.functions.len()];
    while let Some(point) = pending.pop() {
        if std::mem::replace(&mut is_marked[point.0 as usize], true) {
            continue;
        }
        let function = layout.function_of(point);
        match layout.holder_of(point) {
            Holder::Point(holder) => pending.push(holder),
            Holder::Function
                if std::mem::replace(&mut has_marked_callers[function.0 as usize], true) => {}
            Holder::Function => pending.extend(flow.callers(function)),
        }
    }
    is_marked
}
