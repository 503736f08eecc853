//! Chooses the meaning of each operator from the types of its operands.

use casuist_core::ir::{DateRounding, Primitive as P};
use casuist_core::{Datum, Number, Span};

use super::Typer;
use crate::dialect::Builtin;
use crate::model::*;
use crate::problem::{Problem, Result};
use crate::syntax::Scalar::{self, Date, Decimal, Duration, Integer, Money};
use crate::syntax::{self, Form as Written, Operator};

impl Typer<'_> {
    pub(super) fn unary(
        &mut self,
        operator: Operator,
        operand: &syntax::Expr,
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        if operator.primitive == P::Not {
            self.require(expected, &Type::BOOLEAN, span)?;
            return Ok(match self.expression(operand, &Type::BOOLEAN) {
                Expr { form: Form::Primitive(P::Equal), parts, compared, .. } => {
                    Expr { compared, ..Expr::new(Form::Primitive(P::NotEqual), parts, span) }
                }
                other => Expr::new(Form::Primitive(P::Not), [other], span),
            });
        }
        let (value, ty) = self.suffixed(operand, operator.suffix);
        let primitive = match ty {
            Type::Scalar(Integer | Decimal | Money) | Type::Error => P::Negate,
            Type::Scalar(Duration) => P::NegateDuration,
            _ => return Err(self.undefined_for(operator.span, &[ty])),
        };
        self.require(expected, &ty, span)?;
        Ok(Expr::new(Form::Primitive(primitive), [value], span))
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: &syntax::Expr,
        right: &syntax::Expr,
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        let primitive = operator.primitive;
        // A failure belongs to the operator's line.
        let line = |span: Span| self.sources.get(span.source).line_of(span.start);
        let is_logical = matches!(primitive, P::And | P::Or | P::Xor);
        let stays = is_logical || line(span) == line(operator.span);
        let span = if stays { span } else { operator.span.to(span) };
        let (operands, result) = match (primitive, &left.form) {
            (P::And, Written::Test(scrutinee, pattern)) => {
                return self.test(scrutinee, pattern, Some(right), expected, span);
            }
            (P::And | P::Or | P::Xor, _) => {
                require_parentheses(operator, right)?;
                (Type::BOOLEAN, Type::BOOLEAN)
            }
            (P::Append, _) => {
                let list = self.types.fresh().list();
                (list.clone(), list)
            }
            _ if primitive.is_comparison() => {
                (operator.suffix.map_or_else(|| self.types.fresh(), Type::Scalar), Type::BOOLEAN)
            }
            _ => return self.arithmetic(operator, left, right, expected, span),
        };
        self.require(expected, &result, span)?;
        let parts = [left, right].map(|operand| self.expression(operand, &operands));
        self.note_operand(&operands);
        if primitive.is_comparison() {
            self.require_comparable(&operands, operator.span)?;
        }
        let compared = primitive.is_comparison().then(|| self.types.resolved(&operands));
        Ok(Expr { compared, ..Expr::new(Form::Primitive(primitive), parts, span) })
    }

    pub(super) fn require_comparable(&self, ty: &Type, span: Span) -> Result<()> {
        let ty = self.types.resolved(ty);
        match ty.holds(&mut |part| matches!(part, Type::Unknown(_) | Type::Generic(_))) {
            true => Err(Problem::at(span, "cannot compare values whose type is not fully known")),
            false => Ok(()),
        }
    }

    fn suffixed(&mut self, operand: &syntax::Expr, suffix: Option<Scalar>) -> (Expr, Type) {
        match suffix.map(Type::Scalar) {
            Some(ty) => (self.expression(operand, &ty), ty),
            None => self.inferred(operand),
        }
    }

    fn arithmetic(
        &mut self,
        operator: Operator,
        left: &syntax::Expr,
        right: &syntax::Expr,
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        let right_suffix = match (operator.primitive, operator.suffix) {
            (P::Add, Some(Date)) => Some(Duration),
            (P::Multiply, Some(Money)) => Some(Decimal),
            (P::Multiply, Some(Duration)) => Some(Integer),
            (_, suffix) => suffix,
        };
        let (a, left_type) = self.suffixed(left, operator.suffix);
        let (b, right_type) = self.suffixed(right, right_suffix);
        let types = [left_type, right_type].map(|ty| self.types.head(&ty));
        let rounding = self.scope.map_or(DateRounding::Ambiguous, |id| self.world[id].rounding);
        let meaning = match types {
            [Type::Error, _] | [_, Type::Error] => {
                return self.require(expected, &Type::Error, span).map(|()| a);
            }
            [Type::Scalar(x), Type::Scalar(y)] => {
                meaning(operator.primitive, (a, x), (b, y), rounding, span)
            }
            _ => None,
        };
        let (value, result) = meaning.ok_or_else(|| self.undefined_for(operator.span, &types))?;
        self.require(expected, &Type::Scalar(result), span).map(|()| value)
    }

    pub(super) fn conversion(
        &mut self,
        builtin: Builtin,
        operand: &syntax::Expr,
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        if builtin == Builtin::Number {
            self.require(expected, &Type::INTEGER, span)?;
            let list = self.types.fresh().list();
            let operand = self.expression(operand, &list);
            self.note_operand(&list);
            return Ok(Expr::implied(P::Length, [operand], span));
        }
        let (value, ty) = self.inferred(operand);
        let apply = |primitive, value| Expr::implied(primitive, [value], span);
        let scale = |value, by: Number| {
            let factor = Expr::leaf(Form::Constant(Datum::Number(by), Type::DECIMAL), span);
            Expr::implied(P::Multiply, [value, factor], span)
        };
        let units = |cents| scale(cents, Number::fraction(1, 100));
        let cents = |units| scale(units, 100.into());
        let (converted, result) = match (builtin, &ty) {
            (_, Type::Error) => return self.require(expected, &ty, span).map(|()| value),
            (Builtin::Integer, Type::Scalar(Decimal)) => (apply(P::Truncate, value), Integer),
            (Builtin::Integer, Type::Scalar(Money)) => (apply(P::Round, units(value)), Integer),
            (Builtin::Decimal, Type::Scalar(Integer)) => {
                (Expr::new(Form::Cast, [value], span), Decimal)
            }
            (Builtin::Decimal, Type::Scalar(Money)) => (units(value), Decimal),
            (Builtin::Money, Type::Scalar(Integer)) => (cents(value), Money),
            (Builtin::Money, Type::Scalar(Decimal)) => (apply(P::Round, cents(value)), Money),
            (Builtin::Round, Type::Scalar(Decimal)) => (apply(P::Round, value), Decimal),
            (Builtin::Round, Type::Scalar(Money)) => (cents(apply(P::Round, units(value))), Money),
            _ => {
                let name = builtin.spelt(self.world[self.module].dialect);
                return Err(Problem::at(
                    span,
                    format!("`{name}` cannot take `{}`", self.show(&ty)),
                ));
            }
        };
        self.require(expected, &Type::Scalar(result), span).map(|()| converted)
    }

    fn undefined_for(&self, operator: Span, types: &[Type]) -> Problem {
        let sign = self.sources.locate(operator);
        let types: Vec<String> = types.iter().map(|ty| format!("`{}`", self.show(ty))).collect();
        Problem::at(operator, format!("`{}` cannot take {}", sign.text(), types.join(" and ")))
    }
}

/// Where Catala swaps the operands, it also evaluates them in that order.
pub(super) fn is_swapped(operator: P, left: Scalar, right: Scalar) -> bool {
    matches!(
        (operator, left, right),
        (P::Add, Duration, Date)
            | (P::Multiply, Integer | Decimal, Money)
            | (P::Multiply, Integer, Duration)
    )
}

fn meaning(
    operator: P,
    (a, left): (Expr, Scalar),
    (b, right): (Expr, Scalar),
    rounding: DateRounding,
    span: Span,
) -> Option<(Expr, Scalar)> {
    // A division fails at its divisor.
    let at = if operator == P::Divide { b.span() } else { span };
    let apply = |primitive, a, b| Expr::new(Form::Primitive(primitive), [a, b], at);
    let to_cent = |exact| Expr::implied(P::Round, [exact], span);
    let backwards = |duration| Expr::implied(P::NegateDuration, [duration], span);
    Some(match (operator, left, right) {
        _ if is_swapped(operator, left, right) => {
            meaning(operator, (b, right), (a, left), rounding, span)?
        }
        (P::Add | P::Subtract, Integer | Decimal | Money, _)
        | (P::Multiply, Integer | Decimal, _)
            if left == right =>
        {
            (apply(operator, a, b), left)
        }
        (P::Add, Duration, Duration) => (apply(P::AddDurations, a, b), Duration),
        (P::Subtract, Duration, Duration) => (apply(P::AddDurations, a, backwards(b)), Duration),
        (P::Add, Date, Duration) => (apply(P::AddToDate(rounding), a, b), Date),
        (P::Subtract, Date, Duration) => (apply(P::AddToDate(rounding), a, backwards(b)), Date),
        (P::Subtract, Date, Date) => {
            let zero = || Expr::leaf(Form::Constant(Datum::integer(0), Type::INTEGER), span);
            (Expr::implied(P::Duration, [zero(), zero(), apply(operator, a, b)], span), Duration)
        }
        (P::Multiply, Money, Integer) => (apply(operator, a, b), Money),
        (P::Multiply, Duration, Integer) => (apply(P::ScaleDuration, a, b), Duration),
        (P::Multiply, Money, Decimal) | (P::Divide, Money, Integer | Decimal) => {
            (to_cent(apply(operator, a, b)), Money)
        }
        (P::Divide, Integer | Decimal | Money, _) if left == right => {
            (apply(operator, a, b), Decimal)
        }
        (P::Divide, Duration, Duration) => (apply(P::DivideDurations, a, b), Decimal),
        _ => return None,
    })
}

/// Logical operators nest to the right, and may be neither mixed nor, for `xor`, chained.
fn require_parentheses(outer: Operator, mut right: &syntax::Expr) -> Result<()> {
    while let Written::Binary(inner, left, next) = &right.form
        && matches!(inner.primitive, P::And | P::Or | P::Xor)
    {
        if inner.primitive != outer.primitive || inner.primitive == P::Xor {
            let problem =
                Problem::at(outer.span, "add parentheses to say which operator comes first");
            return Err(problem.also(inner.span, "or this one"));
        }
        // The inner operator looks further for itself, unless it becomes a match.
        if !matches!(left.form, Written::Test(..)) {
            break;
        }
        right = next;
    }
    Ok(())
}
