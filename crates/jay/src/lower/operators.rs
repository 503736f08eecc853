//! Infix operators, and the checks that a condition is a boolean.

use casuist_core::Span;
use casuist_core::ir::{Dynamic, Kinds, Primitive, Tag, Var};

use super::{Lowered, Lowerer, Value};
use crate::syntax::{Id, Operator};

impl Lowerer<'_> {
    /// Both operands are evaluated, those of `and` and `or` too.
    pub(super) fn binary(&mut self, operator: Operator, operands: [Id; 2], span: Span) -> Lowered {
        let values = [self.expression(operands[0])?, self.expression(operands[1])?];
        let spans = operands.map(|operand| self.tree[operand].span);
        let [left, right] = values.map(|value| value.var);
        let mut arithmetic = |primitive: Dynamic| {
            Ok(Value { var: self.written(primitive, &[left, right], span), kinds: Kinds::INTEGER })
        };
        let var = match operator {
            Operator::Add => return arithmetic(Dynamic::Add),
            Operator::Subtract => return arithmetic(Dynamic::Subtract),
            Operator::Multiply => return arithmetic(Dynamic::Multiply),
            Operator::Divide => return arithmetic(Dynamic::Quotient),
            Operator::Remainder => return arithmetic(Dynamic::Remainder),
            Operator::Pair => return Ok(self.construct(Tag::PAIR, &[left, right], span)),
            Operator::Less => self.written(Dynamic::Less, &[left, right], span),
            Operator::AtMost => self.written(Dynamic::AtMost, &[left, right], span),
            Operator::Greater => self.written(Dynamic::Less, &[right, left], span),
            Operator::AtLeast => self.written(Dynamic::AtMost, &[right, left], span),
            Operator::And => self.on_booleans(Primitive::And, values, spans, span)?,
            Operator::Or => self.on_booleans(Primitive::Or, values, spans, span)?,
            Operator::Equal => self.equal(values, spans, span)?,
            Operator::Unequal => {
                let equal = self.equal(values, spans, span)?;
                self.plumbing(Primitive::Not, &[equal], span)
            }
        };
        Ok(Value { var, kinds: Kinds::BOOLEAN })
    }

    /// Of two integers or two booleans.
    fn equal(&mut self, values: [Value; 2], spans: [Span; 2], span: Span) -> Lowered<Var> {
        let of_integers = |lowerer: &mut Self| {
            lowerer.written(Dynamic::NumberEqual, &values.map(|value| value.var), span)
        };
        let of_booleans = |lowerer: &mut Self| {
            let differ = lowerer.on_booleans(Primitive::Xor, values, spans, span)?;
            Ok(lowerer.plumbing(Primitive::Not, &[differ], span))
        };
        let is_one = |kinds| values.iter().any(|value| value.kinds.is_within(kinds));
        if is_one(Kinds::INTEGER) {
            return Ok(of_integers(self));
        } else if is_one(Kinds::BOOLEAN) {
            return of_booleans(self);
        }
        let is_boolean = self.plumbing(Dynamic::Is(Kinds::BOOLEAN), &[values[0].var], span);
        let then = self.block(|lowerer| Ok(of_booleans(lowerer)?.into()))?;
        let otherwise = self.block(|lowerer| Ok(of_integers(lowerer).into()))?;
        Ok(self.branch(is_boolean, [then, otherwise], span, false).var)
    }

    fn on_booleans(
        &mut self,
        primitive: Primitive,
        [left, right]: [Value; 2],
        spans: [Span; 2],
        span: Span,
    ) -> Lowered<Var> {
        let operands = [self.as_boolean(left, spans[0])?, self.as_boolean(right, spans[1])?];
        Ok(self.written(primitive, &operands, span))
    }

    pub(super) fn condition(&mut self, id: Id) -> Lowered<Var> {
        let value = self.expression(id)?;
        self.as_boolean(value, self.tree[id].span)
    }

    fn as_boolean(&mut self, value: Value, span: Span) -> Lowered<Var> {
        if !value.kinds.is_within(Kinds::BOOLEAN) {
            let is_boolean = self.plumbing(Dynamic::Is(Kinds::BOOLEAN), &[value.var], span);
            let then = self.block(|_| Ok(is_boolean.into()))?;
            let otherwise = self.block(|it| Ok(it.refuse("this is not a boolean", span)))?;
            self.branch(is_boolean, [then, otherwise], span, false);
        }
        Ok(value.var)
    }
}
