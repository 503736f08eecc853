//! The points that a suite can cover, and when a trace covers them.

use casuist_core::ir::{Atom, BlockId, Op, PointId, Primitive, Program};
use casuist_core::{Location, Number, Shape, Span};
use casuist_machine::{Observation, Scalar, TermContext, Value};
use casuist_smt::Term;
use rustc_hash::FxHashMap;

use crate::mutations::{Kind, Side};

/// Something that a suite can cover.
#[derive(Clone, Debug)]
pub struct Goal {
    pub at: Location,
    /// Such as "the rule applies" or "the condition is false".
    pub what: String,
}

/// Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Wanted {
    /// Each rule giving its variable a value.
    Rules,
    /// Each side of each condition and match.
    Sides,
    /// Each operand of `and` and `or` deciding.
    Operands,
    /// Each side of each threshold.
    Boundaries,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Aspect {
    Applies,
    DoesNotApply,
    Is(bool),
    ArmTaken,
    Decides {
        is_right: bool,
    },
    /// The left operand is just below, at, or just above the right one.
    Near(i8),
}

/// Code that is emitted more than once has one goal for all its copies.
type Key = (Span, Aspect);

#[derive(Clone, Debug, Default)]
struct AtPoint {
    /// By side, operand or nearness.
    keys: Vec<Option<Key>>,
    /// For `and` and `or`: the operands that are themselves one.
    children: [Option<PointId>; 2],
    is_child: bool,
    /// For a comparison, how near is near.
    step: Option<Number>,
}

pub(crate) struct Goals<'p> {
    program: &'p Program,
    pub wanted: Wanted,
    /// Sorted.
    keys: Vec<Key>,
    points: FxHashMap<PointId, (AtPoint, Vec<Option<usize>>)>,
}

impl<'p> Goals<'p> {
    pub(crate) fn new(program: &'p Program, wanted: Wanted) -> Goals<'p> {
        let mut points = FxHashMap::default();
        for block in program.reachable_blocks() {
            collect(program, block, wanted, &mut points);
        }
        let mut keys: Vec<Key> =
            points.values().flat_map(|at: &AtPoint| at.keys.iter().flatten().copied()).collect();
        keys.sort_unstable();
        keys.dedup();
        let with_indices = |(point, at): (PointId, AtPoint)| {
            let indices =
                at.keys.iter().map(|key| keys.binary_search(key.as_ref()?).ok()).collect();
            (point, (at, indices))
        };
        let points = points.into_iter().map(with_indices).collect();
        Goals { program, wanted, keys, points }
    }

    /// The thresholds of comparisons that the trace shows to be of other things than numbers.
    pub(crate) fn thresholds_without_numbers(&self, trace: &[Observation]) -> Vec<usize> {
        let goals = trace.iter().filter_map(|observation| match observation {
            Observation::Operands { left: Value::Number(_), .. } => None,
            Observation::Operands { point, .. } => {
                self.points.get(point).filter(|(at, _)| at.step.is_some())
            }
            _ => None,
        });
        goals.flat_map(|(_, goals)| goals.iter().flatten().copied()).collect()
    }

    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    pub(crate) fn span(&self, goal: usize) -> Span {
        self.keys[goal].0
    }

    /// The change at its span that a case must notice if it is to count for the goal.
    pub(crate) fn probe(&self, goal: usize) -> Option<Kind> {
        match self.keys[goal].1 {
            Aspect::Applies => Some(Kind::ChangeConsequence),
            Aspect::Near(_) => Some(Kind::NegateComparison),
            _ => None,
        }
    }

    /// The goal that a run covers by taking this side.
    pub(crate) fn of_side(&self, (point, side): Side) -> Option<usize> {
        *self.points.get(&point)?.1.get(side as usize)?
    }

    pub(crate) fn describe(&self, program: &Program, goal: usize) -> Goal {
        let what = match self.keys[goal].1 {
            Aspect::Applies => "the rule applies",
            Aspect::DoesNotApply => "the rule's condition is false",
            Aspect::Is(true) => "the condition is true",
            Aspect::Is(false) => "the condition is false",
            Aspect::ArmTaken => "the arm is taken",
            Aspect::Decides { is_right: false } => "the left operand decides",
            Aspect::Decides { is_right: true } => "the right operand decides",
            Aspect::Near(0) => "the value is at the threshold",
            Aspect::Near(1..) => "the value is just above the threshold",
            Aspect::Near(_) => "the value is just below the threshold",
        };
        Goal { at: program.sources.locate(self.span(goal)), what: what.into() }
    }

    /// Tells `reached` each goal that the trace may cover, when, and at which observation.
    pub(crate) fn scan(
        &self,
        cx: &mut TermContext,
        trace: &[Observation],
        mut reached: impl FnMut(usize, Term, usize),
    ) {
        // What the operands of an inner `and` or `or` need to decide it, until the outer one is seen.
        let mut pending: FxHashMap<PointId, Vec<(usize, Term)>> = FxHashMap::default();
        for (index, observation) in trace.iter().enumerate() {
            let (Observation::Took { point, guard, .. }
            | Observation::Operands { point, guard, .. }) = observation
            else {
                continue;
            };
            let Some((at, goals)) = self.points.get(point) else { continue };
            let found = match observation {
                Observation::Took { side, .. } => {
                    goals
                        .get(*side as usize)
                        .into_iter()
                        .flatten()
                        .for_each(|&goal| reached(goal, *guard, index));
                    continue;
                }
                Observation::Operands {
                    left: Value::Number(left),
                    right: Value::Number(right),
                    ..
                } => {
                    at.step.iter().flat_map(|step| nearness(cx, left, right, step, goals)).collect()
                }
                Observation::Operands {
                    left: Value::Bool(left),
                    right: Value::Bool(right),
                    ..
                } if at.step.is_none() => {
                    let neutral =
                        matches!(self.program[*point].op, Op::Primitive(Primitive::And, _));
                    let operands = [*left, *right];
                    let mut found = Vec::new();
                    for side in 0..2 {
                        let own = goals[side].map(|goal| (goal, operands[side].signed(!neutral)));
                        let inner = at.children[side].and_then(|child| pending.remove(&child));
                        let matters = operands[1 - side].signed(neutral);
                        let deciding = own.into_iter().chain(inner.into_iter().flatten());
                        found.extend(
                            deciding.map(|(goal, decides)| (goal, cx.terms.and(decides, matters))),
                        );
                    }
                    found
                }
                _ => continue,
            };
            if at.is_child {
                pending.insert(*point, found);
                continue;
            }
            for (goal, condition) in found {
                match cx.terms.and(*guard, condition) {
                    Term::FALSE => {}
                    condition => reached(goal, condition, index),
                }
            }
        }
    }

    /// The goals that a concrete run covered, sorted.
    pub(crate) fn covered_by(&self, trace: &[Observation]) -> Vec<usize> {
        let mut covered = Vec::new();
        self.scan(&mut TermContext::default(), trace, |goal, _, _| covered.push(goal));
        covered.sort_unstable();
        covered.dedup();
        covered
    }
}

/// When the left operand is just below, at and just above the right one.
fn nearness(
    cx: &mut TermContext,
    left: &Scalar,
    right: &Scalar,
    step: &Number,
    goals: &[Option<usize>],
) -> Vec<(usize, Term)> {
    let step = Scalar::Known(step.clone());
    let mut just_below = |a: &Scalar, b: &Scalar| {
        let gap = cx.subtract(b, a);
        let (is_below, is_near) = (cx.less(a, b), cx.at_most(&gap, &step));
        cx.terms.and(is_below, is_near)
    };
    let (below, above) = (just_below(left, right), just_below(right, left));
    let conditions = [below, cx.equal(left, right), above];
    goals
        .iter()
        .zip(conditions)
        .filter_map(|(goal, condition)| Some(((*goal)?, condition)))
        .collect()
}

fn collect(
    program: &Program,
    block: BlockId,
    wanted: Wanted,
    points: &mut FxHashMap<PointId, AtPoint>,
) {
    let mut by_slot: FxHashMap<Atom, PointId> = FxHashMap::default();
    for id in program.points_of(block) {
        let point = &program[id];
        let mut at = AtPoint::default();
        let key = |aspect| Some((point.span, aspect));
        match &point.op {
            _ if !point.written || !program.is_users(point.span) => {}
            Op::Rule { rule, condition, .. } => {
                let has_condition =
                    wanted >= Wanted::Sides && !matches!(condition, Atom::Constant(_));
                let span = program[*rule].span;
                at.keys = vec![
                    Some((span, Aspect::Applies)),
                    has_condition.then_some((span, Aspect::DoesNotApply)),
                ];
            }
            Op::Repeat { rule, .. } if wanted > Wanted::Rules => {
                at.keys = vec![Some((program[*rule].span, Aspect::Applies))];
            }
            Op::If { .. } if wanted >= Wanted::Sides => {
                at.keys = vec![key(Aspect::Is(true)), key(Aspect::Is(false))]
            }
            Op::Match { arms, .. } if wanted >= Wanted::Sides => {
                at.keys = arms.iter().map(|arm| Some((arm.span, Aspect::ArmTaken))).collect();
            }
            Op::Primitive(Primitive::And | Primitive::Or, operands)
                if wanted >= Wanted::Operands =>
            {
                for (side, operand) in operands.iter().enumerate() {
                    let child = inner_connective(program, &by_slot, *operand)
                        .filter(|&c| point.span.contains(program[c].span));
                    at.children[side] = child;
                    at.keys.push(
                        key(Aspect::Decides { is_right: side == 1 }).filter(|_| child.is_none()),
                    );
                    child
                        .into_iter()
                        .for_each(|child| points.entry(child).or_default().is_child = true);
                }
            }
            Op::Primitive(primitive, operands)
                if primitive.is_comparison() && wanted >= Wanted::Boundaries =>
            {
                let is_decimal = |atom: &Atom| matches!(atom, Atom::Constant(id) if program[*id].shape == Shape::Decimal);
                at.step = Some(if operands.iter().any(is_decimal) {
                    Number::fraction(1, 100)
                } else {
                    Number::ONE
                });
                let below = !matches!(primitive, Primitive::LessOrEqual | Primitive::Greater);
                let above = !matches!(primitive, Primitive::Less | Primitive::GreaterOrEqual);
                at.keys = [(below, -1), (true, 0), (above, 1)]
                    .map(|(is, side)| key(Aspect::Near(side)).filter(|_| is))
                    .into();
            }
            _ => {}
        }
        by_slot.insert(Atom::Local(point.slot), id);
        if !at.keys.is_empty() {
            points.insert(id, at);
        }
    }
}

/// The written `and` or `or` that gives an atom its value, through any `not`.
fn inner_connective(
    program: &Program,
    by_slot: &FxHashMap<Atom, PointId>,
    mut atom: Atom,
) -> Option<PointId> {
    loop {
        let id = *by_slot.get(&atom)?;
        match &program[id].op {
            Op::Primitive(Primitive::Not, operand) => atom = operand[0],
            Op::Primitive(Primitive::And | Primitive::Or, _) if program[id].written => {
                return Some(id);
            }
            _ => return None,
        }
    }
}
