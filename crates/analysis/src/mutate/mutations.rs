//! The mutations that can be planted in a program.

use std::collections::BTreeMap;

use casuist_core::ir::{
    Atom, Block, BlockId, Constant, ConstantId, Op, Point, PointId, Primitive, Program, RuleId,
};
use casuist_core::{Datum, Number, Shape, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    DropException,
    DuplicateException,
    NegateCondition,
    ShiftThreshold,
    ShiftComparison,
}

pub(super) struct Mutation {
    pub span: Span,
    kind: Kind,
    /// Every copy of the code that was written there.
    points: Vec<PointId>,
}

/// In the order of the source.
pub(super) fn mutations(program: &Program) -> Vec<Mutation> {
    let mut found: BTreeMap<(Span, Kind), Vec<PointId>> = BTreeMap::new();
    for id in program.reachable_blocks().into_iter().flat_map(|block| program.points_of(block)) {
        let point = &program[id];
        let mut add = |span, kind| found.entry((span, kind)).or_default().push(id);
        match &point.op {
            _ if !point.written || !program.is_users(point.span) => {}
            Op::Rule { rule, condition, .. } => {
                let rule = &program[*rule];
                if rule.is_exception {
                    add(rule.span, Kind::DropException);
                    add(rule.span, Kind::DuplicateException);
                }
                if !matches!(condition, Atom::Constant(_)) {
                    add(rule.span, Kind::NegateCondition);
                }
            }
            Op::If { .. } => add(point.span, Kind::NegateCondition),
            Op::Primitive(primitive, operands) if primitive.is_comparison() => {
                if threshold(program, operands).is_some() {
                    add(point.span, Kind::ShiftThreshold);
                }
                if shifted(*primitive).is_some() {
                    add(point.span, Kind::ShiftComparison);
                }
            }
            _ => {}
        }
    }
    found.into_iter().map(|((span, kind), points)| Mutation { span, kind, points }).collect()
}

/// The operand that is a constant number, with its value.
fn threshold<'p>(
    program: &'p Program,
    operands: &[Atom],
) -> Option<(usize, &'p Number, &'p Shape)> {
    operands.iter().enumerate().find_map(|(index, atom)| {
        let Atom::Constant(id) = atom else { return None };
        let Constant { value: Datum::Number(number), shape } = &program[*id] else { return None };
        Some((index, number, shape))
    })
}

fn shifted(comparison: Primitive) -> Option<(Primitive, &'static str)> {
    Some(match comparison {
        Primitive::Less => (Primitive::LessOrEqual, "write `<=` for `<`"),
        Primitive::LessOrEqual => (Primitive::Less, "write `<` for `<=`"),
        Primitive::Greater => (Primitive::GreaterOrEqual, "write `>=` for `>`"),
        Primitive::GreaterOrEqual => (Primitive::Greater, "write `>` for `>=`"),
        _ => return None,
    })
}

fn step(shape: &Shape) -> (Number, &'static str) {
    match shape {
        Shape::Decimal => (Number::fraction(1, 100), "raise the threshold by 0.01"),
        Shape::Money => (Number::ONE, "raise the threshold by a cent"),
        Shape::Date => (Number::ONE, "move the date a day later"),
        _ => (Number::ONE, "raise the threshold by one"),
    }
}

impl Mutation {
    pub(super) fn describe(&self, program: &Program) -> &'static str {
        match (self.kind, &program[self.points[0]].op) {
            (Kind::DropException, _) => "drop the exception",
            (Kind::DuplicateException, _) => "repeat the exception under another label",
            (Kind::ShiftThreshold, Op::Primitive(_, operands)) => {
                threshold(program, operands).map_or("", |(.., shape)| step(shape).1)
            }
            (Kind::ShiftComparison, Op::Primitive(comparison, _)) => {
                shifted(*comparison).map_or("", |(_, words)| words)
            }
            _ => "negate the condition",
        }
    }

    /// The program with this mutation in it.
    pub(super) fn plant(&self, original: &Program) -> Program {
        let mut program = original.clone();
        for &id in &self.points {
            let point = &original[id];
            let mut op = point.op.clone();
            match (self.kind, &mut op) {
                (Kind::DropException, _) => op = Op::Empty,
                (Kind::DuplicateException, Op::Rule { rule, .. }) => {
                    program.rules.push(original[*rule].clone());
                    *rule = RuleId(program.rules.len() as u32 - 1);
                    op = Op::Compete(
                        [point.op.clone(), op].map(|op| block_of(&mut program, point, op)).into(),
                    );
                }
                (Kind::NegateCondition, Op::Rule { condition, .. }) => {
                    let always = constant(&mut program, Datum::Bool(true), Shape::Bool);
                    let condition = std::mem::replace(condition, always);
                    let [then, otherwise] =
                        [Op::Empty, op].map(|op| block_of(&mut program, point, op));
                    op = Op::If { condition, then, otherwise };
                }
                (Kind::NegateCondition, Op::If { then, otherwise, .. }) => {
                    std::mem::swap(then, otherwise)
                }
                (Kind::ShiftThreshold, Op::Primitive(_, operands)) => {
                    if let Some((index, number, shape)) = threshold(original, operands) {
                        operands[index] = constant(
                            &mut program,
                            Datum::Number(number + &step(shape).0),
                            shape.clone(),
                        );
                    }
                }
                (Kind::ShiftComparison, Op::Primitive(comparison, _)) => {
                    *comparison = shifted(*comparison).map_or(*comparison, |(shifted, _)| shifted);
                }
                _ => {}
            }
            program.points[id.0 as usize].op = op;
        }
        program
    }
}

/// A block that binds one operation in the slot of the point that it will be nested in.
fn block_of(program: &mut Program, outer: &Point, op: Op) -> BlockId {
    let first = PointId(program.points.len() as u32);
    program.points.push(Point { op, ..outer.clone() });
    program.blocks.push(Block {
        first,
        end: PointId(first.0 + 1),
        result: Atom::Local(outer.slot),
    });
    BlockId(program.blocks.len() as u32 - 1)
}

fn constant(program: &mut Program, value: Datum, shape: Shape) -> Atom {
    program.constants.push(Constant { value, shape });
    Atom::Constant(ConstantId(program.constants.len() as u32 - 1))
}
