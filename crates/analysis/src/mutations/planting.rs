//! Putting a mutation into a program, and taking it out again. That is far cheaper than a copy.

use casuist_core::ir::{Atom, Block, BlockId, Constant, ConstantId, Function, FunctionId};
use casuist_core::ir::{Op, Point, PointId, Primitive, Program, RuleId, Slot};
use casuist_core::{Datum, Number, Shape, Span};

use super::{Kind, Mutation, changed, rounded_otherwise, shifted, step, threshold, unit};

/// A program that holds a mutation until this is dropped.
pub(crate) struct Planted<'a> {
    program: &'a mut Program,
    /// Of the points, blocks, constants, rules and functions.
    lengths: [usize; 5],
    ops: Vec<(PointId, Op)>,
    values: Vec<(ConstantId, Datum)>,
}

impl Mutation {
    pub(crate) fn plant<'a>(&self, program: &'a mut Program) -> Planted<'a> {
        let Program { points, blocks, constants, rules, functions, .. } = &*program;
        let lengths = [points.len(), blocks.len(), constants.len(), rules.len(), functions.len()];
        let mut planted = Planted { program, lengths, ops: Vec::new(), values: Vec::new() };
        for &id in &self.constants {
            let constant = &mut planted.program.constants[id.0 as usize];
            let value = changed(constant).0;
            planted.values.push((id, std::mem::replace(&mut constant.value, value)));
        }
        for &id in &self.points {
            let point = planted.program[id].clone();
            planted.program.points[id.0 as usize].op = planted.mutated(self.kind, &point);
            planted.ops.push((id, point.op));
        }
        planted
    }
}

impl Planted<'_> {
    fn mutated(&mut self, kind: Kind, point: &Point) -> Op {
        let (mut op, own) = (point.op.clone(), Atom::Local(point.slot));
        match (kind, &mut op) {
            (Kind::DropException, _) => op = Op::Empty,
            (Kind::DuplicateException, Op::Rule { rule, .. }) => {
                let copy = self.program[*rule].clone();
                self.program.rules.push(copy);
                *rule = RuleId(self.program.rules.len() as u32 - 1);
                op = Op::Compete([point.op.clone(), op].map(|op| self.nested(point, [op])).into());
            }
            (Kind::NegateCondition, Op::Rule { condition, .. }) => {
                let always = self.constant(Datum::Bool(true), Shape::Bool);
                let condition = std::mem::replace(condition, always);
                let [then, otherwise] = [Op::Empty, op].map(|op| self.nested(point, [op]));
                op = Op::If { condition, then, otherwise };
            }
            (Kind::NegateCondition, Op::If { then, otherwise, .. }) => {
                std::mem::swap(then, otherwise)
            }
            (Kind::RaiseThreshold | Kind::LowerThreshold, Op::Primitive(_, operands)) => {
                if let Some((index, number, shape)) = threshold(self.program, operands) {
                    let step = step(shape).0;
                    let moved =
                        if kind == Kind::RaiseThreshold { number + &step } else { number - &step };
                    operands[index] = self.constant(Datum::Number(moved), shape.clone());
                }
            }
            (Kind::ShiftComparison, Op::Primitive(it, _)) => {
                *it = shifted(*it).map_or(*it, |it| it.0)
            }
            (Kind::RoundOtherWay, Op::Primitive(it, _)) => {
                *it = rounded_otherwise(*it).map_or(*it, |it| it.0)
            }
            (Kind::RoundToEven, Op::Primitive(_, operands)) => {
                let callee = Atom::Function(self.rounding_to_even(point.span));
                op = Op::Call { callee, arguments: operands.clone() };
            }
            (Kind::NegateComparison, _) => {
                op = Op::Block(
                    self.nested(point, [op, Op::Primitive(Primitive::Not, [own].into())]),
                );
            }
            (Kind::ChangeConsequence, Op::Rule { rule, consequence, .. }) => {
                let change = match self.program[self.program[*rule].variable].shape.clone() {
                    Shape::Bool => Op::Primitive(Primitive::Not, [own].into()),
                    shape @ (Shape::Integer | Shape::Decimal | Shape::Money | Shape::Date) => {
                        let by = self.constant(Datum::Number(unit(&shape).0), shape);
                        Op::Primitive(Primitive::Add, [own, by].into())
                    }
                    _ => return Op::Empty,
                };
                *consequence = self.nested(point, [Op::Block(*consequence), change]);
            }
            _ => {}
        }
        op
    }

    /// `x` rounds to `2 * round(x / 2)` where `x + 1/2` is whole, and elsewhere as ever.
    fn rounding_to_even(&mut self, span: Span) -> FunctionId {
        let [half, two] = [Number::fraction(1, 2), 2.into()]
            .map(|it| self.constant(Datum::Number(it), Shape::Decimal));
        let [x, a, b] = [0, 1, 2].map(|slot| Atom::Local(Slot(slot)));
        let point = |slot, op| Point { slot: Slot(slot), op, span, written: false };
        let apply = |slot, primitive, operands: &[Atom]| {
            point(slot, Op::Primitive(primitive, operands.into()))
        };
        let then = self.block([
            apply(2, Primitive::Multiply, &[x, half]),
            apply(2, Primitive::Round, &[b]),
            apply(2, Primitive::Multiply, &[b, two]),
        ]);
        let otherwise = self.block([apply(2, Primitive::Round, &[x])]);
        let body = self.block([
            apply(1, Primitive::Add, &[x, half]),
            apply(2, Primitive::Floor, &[a]),
            apply(1, Primitive::Equal, &[a, b]),
            point(2, Op::If { condition: a, then, otherwise }),
        ]);
        self.program.functions.push(Function {
            arity: 1,
            slots: 3,
            body,
            variadic: None,
            name: None,
        });
        FunctionId(self.program.functions.len() as u32 - 1)
    }

    /// A block that binds each operation in the slot of the point that it will be nested in.
    fn nested<const N: usize>(&mut self, outer: &Point, ops: [Op; N]) -> BlockId {
        self.block(ops.map(|op| Point { op, ..*outer }))
    }

    /// Its result is that of its last point.
    fn block<const N: usize>(&mut self, points: [Point; N]) -> BlockId {
        let (first, result) = (self.program.points.len() as u32, Atom::Local(points[N - 1].slot));
        self.program.points.extend(points);
        self.program.blocks.push(Block {
            first: PointId(first),
            end: PointId(first + N as u32),
            result,
        });
        BlockId(self.program.blocks.len() as u32 - 1)
    }

    fn constant(&mut self, value: Datum, shape: Shape) -> Atom {
        self.program.constants.push(Constant { value, shape });
        Atom::Constant(ConstantId(self.program.constants.len() as u32 - 1))
    }
}

impl std::ops::Deref for Planted<'_> {
    type Target = Program;

    fn deref(&self) -> &Program {
        self.program
    }
}

impl Drop for Planted<'_> {
    fn drop(&mut self) {
        let (program, [points, blocks, constants, rules, functions]) =
            (&mut *self.program, self.lengths);
        self.ops.drain(..).for_each(|(id, op)| program.points[id.0 as usize].op = op);
        self.values
            .drain(..)
            .for_each(|(id, value)| program.constants[id.0 as usize].value = value);
        program.points.truncate(points);
        program.blocks.truncate(blocks);
        program.constants.truncate(constants);
        program.rules.truncate(rules);
        program.functions.truncate(functions);
    }
}
