//! Checks calls of functions and of scopes.

use casuist_core::{Datum, Span};
use serde_json::json;

use super::Typer;
use super::names::require_distinct;
use crate::dialect::Builtin;
use crate::model::*;
use crate::problem::{Problem, Result};
use crate::syntax::{self, Form as Written, Name, Qualified, Supply};

impl Typer<'_> {
    pub(super) fn call(
        &mut self,
        callee: &syntax::Expr,
        arguments: &[syntax::Expr],
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        if let (Written::Builtin(builtin), [operand]) = (&callee.form, arguments)
            && *builtin != Builtin::Impossible
        {
            return self.conversion(*builtin, operand, expected, span);
        }
        let (function, ty) = self.inferred(callee);
        let signature = match ty {
            Type::Function(signature) => signature,
            Type::Error => return self.require(expected, &ty, span).map(|()| function),
            _ => {
                let message = format!("expected a function, found `{}`", self.show(&ty));
                return Err(Problem::at(callee.span, message));
            }
        };
        let all = signature.parameters.iter().enumerate();
        let explicit = all.filter(|(at, _)| !signature.implicit.contains(at));
        let explicit: Vec<Type> = explicit.map(|(_, ty)| ty.clone()).collect();
        let miscounted = || {
            let (wanted, given) = (explicit.len(), arguments.len());
            let message = format!("this function takes {wanted} arguments, and is given {given}");
            Err(Problem::at(span, message))
        };
        let (mut parts, mut is_spread) = (vec![function], false);
        if let ([only], [_, _, ..]) = (arguments, &explicit[..]) {
            let (tuple, ty) = self.argument(only);
            if !matches!(ty, Type::Tuple(_) | Type::Error) {
                return miscounted();
            }
            self.require(&Type::Tuple(explicit[..].into()), &ty, only.span)?;
            is_spread = tuple.form != Form::Implied(casuist_core::ir::Primitive::Record);
            if is_spread { parts.push(tuple) } else { parts.extend(tuple.parts) }
        } else if arguments.len() == explicit.len() {
            for (written, wanted) in arguments.iter().zip(&explicit) {
                let (argument, ty) = self.argument(written);
                if let Err(problem) = self.require(wanted, &ty, written.span) {
                    self.problems.push(problem);
                }
                parts.push(argument);
            }
        } else {
            return miscounted();
        }
        let first = self.vague_operands.len();
        explicit.iter().for_each(|ty| self.note_operand(ty));
        self.settle_operands(first);
        self.require(expected, &signature.result, span)?;
        let implicit = signature.implicit.iter().map(|&at| (at, self.location(callee.span)));
        let spread = is_spread.then(|| signature.parameters.len() - signature.implicit.len());
        Ok(Expr::new(Form::Call { spread, implicit: implicit.collect() }, parts, span))
    }

    /// As in Catala, the function says nothing of its type.
    fn argument(&mut self, written: &syntax::Expr) -> (Expr, Type) {
        let first = self.vague_operands.len();
        let checked = self.inferred(written);
        self.settle_operands(first);
        checked
    }

    /// The value of type `code_location` for a span.
    pub(super) fn location(&self, span: Span) -> Datum {
        let source = self.sources.get(span.source);
        let point = |offset: u32| {
            let line = source.line_of(offset);
            let before = &source.text[source.line_start(line)..offset as usize];
            json!({"line": line, "character": before.chars().count() + 1})
        };
        let place =
            json!({"file": source.path, "start": point(span.start), "end": point(span.end)});
        Datum::Opaque(place.to_string())
    }

    pub(super) fn call_scope(
        &mut self,
        name: &Qualified,
        written: &[(Name, syntax::Expr)],
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        if self.scope.is_none() {
            return Err(Problem::at(span, "only a scope can call a scope"));
        }
        let id = self.world.find_scope(self.module, name)?;
        let callee = &self.world[id];
        self.require(expected, &Type::Named(callee.output), span)?;
        require_distinct(written.iter().map(|(name, _)| name), self.problems);
        for (name, _) in written {
            callee.input_named(name)?;
        }
        let (mut parts, mut given) = (Vec::new(), Vec::new());
        for input in callee.inputs() {
            let value = written.iter().find(|(name, _)| name.text == input.name.text);
            if value.is_none() && input.supply == Supply::Input {
                return Err(Problem::at(span, format!("the input `{}` is missing", input.name)));
            }
            given.push(value.is_some());
            parts.extend(value.map(|(_, value)| self.expression(value, &input.ty)));
        }
        Ok(Expr::new(Form::CallScope { scope: id, given }, parts, span))
    }
}
