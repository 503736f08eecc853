//! A copy of a program, instrumented to show when a run gets to a target.
//!
//! A dynamic program fails there, in a way that no handler catches: what it would do afterwards
//! may never end, and every search can look for a failure. A typed one takes a side of a branch
//! that does nothing, and runs on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use casuist_core::ir::{
    Atom, Block, BlockId, Constant, ConstantId, Op, Point, PointId, Program, Slot, Stage,
};
use casuist_core::{Datum, Diagnostic, FailureKind, Shape, Span};
use casuist_machine::Observation;
use casuist_smt::Term;

use super::Target;

/// How a marked dynamic program fails at the target. No such program does so of itself.
pub(super) const ARRIVAL: FailureKind = FailureKind::Impossible;

/// For each block, the operations to add, in order, each with how many old points come before it.
type Insertions = BTreeMap<BlockId, Vec<(u32, Op)>>;

pub(super) fn mark(program: &Program, target: &Target) -> Program {
    let (mut marked, mut insertions) = (program.clone(), Insertions::new());
    let marker = if program.kind.is_dynamic() {
        Op::Fail(ARRIVAL)
    } else {
        let (condition, nothing) = truth(&mut marked);
        Op::If { condition, then: nothing, otherwise: nothing }
    };
    let spots = target.spots(program);
    for point in &mut marked.points {
        if matches!(point.op, Op::Repeat { rule, .. } if spots.iter().any(|it| it.rule == Some(rule)))
        {
            point.span = marker_span(target.span);
        }
    }
    let spots: BTreeSet<_> = spots.iter().map(|it| (it.block, it.position)).collect();
    for (block, position) in spots {
        insertions.entry(block).or_default().push((position, marker.clone()));
    }
    insert(&mut marked, &insertions, marker_span(target.span));
    marked.stage = program
        .stage
        .clone()
        .map(|inner| Arc::new(MarkedStage { inner, target: target.clone() }) as Arc<dyn Stage>);
    marked
}

/// Whether the target is a rule that may apply where a twin has already given the value.
pub(super) fn has_twin(marked: &Program, target: Span) -> bool {
    marked
        .points
        .iter()
        .any(|it| matches!(it.op, Op::Repeat { .. }) && it.span == marker_span(target))
}

/// Empty, which the span of no written branch is.
pub(super) fn marker_span(target: Span) -> Span {
    Span { end: target.start, ..target }
}

/// If it is that of a typed program passing a marker, when that happens.
pub(super) fn passage(marked: &Program, target: Span, observation: &Observation) -> Option<Term> {
    match *observation {
        Observation::Took { point, guard, .. } if marked[point].span == marker_span(target) => {
            Some(guard)
        }
        _ => None,
    }
}

/// The constant true, and a block that only gives it.
fn truth(program: &mut Program) -> (Atom, BlockId) {
    let result = Atom::Constant(ConstantId(program.constants.len() as u32));
    program.constants.push(Constant { value: Datum::Bool(true), shape: Shape::Bool });
    program.blocks.push(Block { first: PointId(0), end: PointId(0), result });
    (result, BlockId(program.blocks.len() as u32 - 1))
}

/// Each function that gains a point gains one slot, which nothing reads.
fn insert(program: &mut Program, insertions: &Insertions, span: Span) {
    let mut slots = BTreeMap::new();
    for index in 0..program.functions.len() {
        let blocks = program.blocks_within(program.functions[index].body);
        if blocks.iter().any(|block| insertions.contains_key(block)) {
            let function = &mut program.functions[index];
            slots.extend(blocks.into_iter().map(|block| (block, Slot(function.slots))));
            function.slots += 1;
        }
    }
    let old = std::mem::take(&mut program.points);
    for (id, block) in (0..).map(BlockId).zip(&mut program.blocks) {
        let mut points = old[block.first.0 as usize..block.end.0 as usize].to_vec();
        for (position, op) in insertions.get(&id).into_iter().flatten().rev() {
            let point = Point { slot: slots[&id], op: op.clone(), span, written: true };
            points.insert(*position as usize, point);
        }
        block.first = PointId(program.points.len() as u32);
        program.points.extend(points);
        block.end = PointId(program.points.len() as u32);
    }
    program.landmarks.clear();
}

/// Marks the program of each witness too.
#[derive(Debug)]
struct MarkedStage {
    inner: Arc<dyn Stage>,
    target: Target,
}

impl Stage for MarkedStage {
    fn inputs(&self, program: &Program, notes: &[Datum]) -> Vec<Vec<Datum>> {
        self.inner.inputs(program, notes)
    }

    fn program(&self, inputs: &[Datum]) -> Result<Program, Diagnostic> {
        self.inner.program(inputs).map(|program| mark(&program, &self.target))
    }
}
