//! Checks the operations on lists, and reduces them to a few loops.

use casuist_core::ir::Primitive as P;
use casuist_core::{Datum, Number, Span};

use super::{Typer, declarations};
use crate::model::*;
use crate::problem::{Problem, Result};
use crate::syntax::{self, Form as Written, Goal, Name, Scalar, Traversal};

/// A list about to be visited.
struct Walk<'a> {
    binders: &'a [Name],
    element: Type,
    span: Span,
}

fn visit(kind: Visit, list: Expr, body: Expr, span: Span) -> Expr {
    Expr::new(Form::Visit(kind), [list, body], span)
}

impl Typer<'_> {
    pub(super) fn traverse(
        &mut self,
        traversal: &Traversal,
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        let Traversal { binders, list, goal } = traversal;
        let walk = Walk { binders, element: self.types.fresh(), span };
        let mapped = self.types.fresh();
        let result = match goal {
            Goal::Map { .. } => mapped.list(),
            Goal::Filter(_) | Goal::Sort { .. } => walk.element.list(),
            Goal::Exists(_) | Goal::ForAll(_) => Type::BOOLEAN,
            Goal::Find(_) => walk.element.optional(),
            Goal::Fold { .. } | Goal::Extremum { .. } => expected.clone(),
        };
        self.require(expected, &result, span)?;
        let list = match goal {
            Goal::Find(_) | Goal::Extremum { key: None, .. } => {
                self.expression(list, &walk.element.list())
            }
            _ => self.zipped(list, &walk.element)?,
        };
        let not = |truth| Expr::implied(P::Not, [truth], span);
        let checked = match goal {
            Goal::Map { filter, result } => {
                let kept = match filter {
                    Some(test) => visit(Visit::Filter, list, self.passes(&walk, test), span),
                    None => list,
                };
                visit(Visit::Map, kept, self.each(&walk, result, &mapped), span)
            }
            Goal::Filter(test) => visit(Visit::Filter, list, self.passes(&walk, test), span),
            Goal::Exists(test) => visit(Visit::Any, list, self.passes(&walk, test), span),
            Goal::ForAll(test) => not(visit(Visit::Any, list, not(self.passes(&walk, test)), span)),
            Goal::Find(test) => visit(Visit::Find, list, self.passes(&walk, test), span),
            Goal::Fold { accumulator, initial, step } => {
                let initial = self.expression(initial, expected);
                // The element's name hides the accumulator's.
                let step =
                    self.binding(accumulator, expected, |t, _| t.each(&walk, step, expected));
                Expr::new(Form::Fold(expected.clone()), [initial, list, step], span)
            }
            Goal::Sort { descending, keys } => {
                let (keyed, key_type) = self.keyed(&walk, list, keys);
                self.note_operand(&key_type);
                Expr::implied(P::Sort { descending: *descending }, [keyed], span)
            }
            Goal::Extremum { is_maximum, key, fallback } => {
                let primitive = if *is_maximum { P::Maximum } else { P::Minimum };
                self.extremum(&walk, list, primitive, key.as_slice(), fallback.as_ref(), expected)?
            }
        };
        self.note_operand(&walk.element);
        self.note_operand(&result);
        Ok(checked)
    }

    /// A tuple of lists, written as such, is a list of tuples.
    fn zipped(&mut self, written: &syntax::Expr, element: &Type) -> Result<Expr> {
        let Written::Tuple(lists) = &written.form else {
            return Ok(self.expression(written, &element.list()));
        };
        let parts: Vec<Type> = lists.iter().map(|_| self.types.fresh()).collect();
        self.require(element, &Type::Tuple(parts[..].into()), written.span)?;
        let lists = lists.iter().zip(&parts).map(|(list, part)| self.zipped(list, part));
        Ok(Expr::implied(P::Zip, lists.collect::<Result<Vec<_>>>()?, written.span))
    }

    fn each(&mut self, walk: &Walk, body: &syntax::Expr, ty: &Type) -> Expr {
        self.binding(walk.binders, &walk.element, |typer, _| typer.expression(body, ty))
    }

    fn passes(&mut self, walk: &Walk, test: &syntax::Expr) -> Expr {
        self.each(walk, test, &Type::BOOLEAN)
    }

    /// The list of each element after its key, and the type of the keys.
    fn keyed(&mut self, walk: &Walk, list: Expr, keys: &[syntax::Expr]) -> (Expr, Type) {
        self.binding(walk.binders, &walk.element, |typer, level| {
            let element = || Expr::leaf(Form::Local(level), walk.span);
            let (mut keys, types): (Vec<_>, Vec<_>) =
                keys.iter().map(|k| typer.inferred(k)).unzip();
            let (key, ty) = match &types[..] {
                [] => (element(), walk.element.clone()),
                [only] => (keys.remove(0), only.clone()),
                _ => (Expr::implied(P::Record, keys, walk.span), Type::Tuple(types.into())),
            };
            let pair = Expr::implied(P::Record, [key, element()], walk.span);
            (visit(Visit::Map, list, pair, walk.span), ty)
        })
    }

    fn extremum(
        &mut self,
        walk: &Walk,
        list: Expr,
        primitive: P,
        key: &[syntax::Expr],
        fallback: Option<&syntax::Expr>,
        expected: &Type,
    ) -> Result<Expr> {
        let span = walk.span;
        let (keyed, key_type) = self.keyed(walk, list, key);
        // As in Catala, neither the result nor the fallback helps to tell what is compared.
        self.require_comparable(&key_type, span)?;
        self.require(expected, &walk.element, span)?;
        Ok(match fallback {
            None => Expr::implied(primitive, [keyed], span),
            Some(fallback) => self.binding(&[], &Type::Error, |typer, level| {
                let pairs = || [Expr::leaf(Form::Local(level), span)];
                let zero = Expr::leaf(Form::Constant(Datum::integer(0), Type::INTEGER), span);
                let parts = [
                    Expr::implied(P::Equal, [Expr::implied(P::Length, pairs(), span), zero], span),
                    typer.expression(fallback, &walk.element),
                    Expr::implied(primitive, pairs(), span),
                ];
                let choice = Expr::new(Form::If { is_written: false }, parts, span);
                Expr::new(Form::Let, [keyed, choice], span)
            }),
        })
    }

    /// The sought value is evaluated anew for each element, so never for an empty list.
    pub(super) fn contains(
        &mut self,
        list: &syntax::Expr,
        sought: &syntax::Expr,
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        self.require(expected, &Type::BOOLEAN, span)?;
        let element = self.types.fresh();
        let list = self.expression(list, &element.list());
        let test = self.binding(&[], &element, |typer, level| {
            let parts = [typer.expression(sought, &element), Expr::leaf(Form::Local(level), span)];
            Expr::implied(P::Equal, parts, span)
        });
        self.require_comparable(&element, span)?;
        Ok(visit(Visit::Any, list, test, span))
    }

    pub(super) fn sum(
        &mut self,
        element: &syntax::Type,
        list: &syntax::Expr,
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        let ty = declarations::resolve(self.world, self.module, element, &mut None)?;
        let (zero, add) = match ty {
            Type::Scalar(Scalar::Integer | Scalar::Decimal | Scalar::Money) => {
                (Datum::integer(0), P::Add)
            }
            Type::Scalar(Scalar::Duration) => (
                Datum::Duration([Number::ZERO, Number::ZERO, Number::ZERO].into()),
                P::AddDurations,
            ),
            _ => {
                return Err(Problem::at(
                    element.span,
                    format!("cannot add up `{}`", self.show(&ty)),
                ));
            }
        };
        self.require(expected, &ty, span)?;
        let operands =
            [self.depth, self.depth + 1].map(|level| Expr::leaf(Form::Local(level), span));
        let parts = [
            Expr::leaf(Form::Constant(zero, ty.clone()), span),
            self.expression(list, &ty.list()),
            Expr::implied(add, operands, span),
        ];
        Ok(Expr::new(Form::Fold(ty), parts, span))
    }
}
