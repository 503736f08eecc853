//! Functions and calls.

use casuist_core::Span;
use casuist_core::ir::{FunctionId, Op, Var};

use super::{Lowered, Lowerer, Meaning};
use crate::syntax::{Definition, Form, Id, Name};

impl<'t> Lowerer<'t> {
    pub(super) fn named(
        &mut self,
        name: &'t Name,
        parameters: &'t [Name],
        body: Id,
    ) -> Lowered<()> {
        let id = self.builder.declare_function();
        let values = self.builder.begin_function(id, parameters.len());
        let result = self.body(name, parameters, values, body)?;
        let function = self.builder.end_function(result, name.span.to(self.tree[body].span));
        self.bind(&name.text, Meaning::Function(function, parameters.len()));
        Ok(())
    }

    pub(super) fn group(&mut self, group: &'t [Definition]) -> Lowered<()> {
        let ids: Vec<FunctionId> = group.iter().map(|_| self.builder.declare_function()).collect();
        let within = self.builder.begin_group(&ids);
        self.scoped(|lowerer| {
            lowerer.bind_group(group, within);
            for (member, &id) in group.iter().zip(&ids) {
                let values = lowerer.builder.begin_member(id, member.parameters.len());
                let result = lowerer.body(&member.name, &member.parameters, values, member.body)?;
                lowerer.builder.end_member(result);
            }
            Ok(())
        })?;
        let first = &group[0];
        let outside = self.builder.end_group(&ids, first.name.span.to(self.tree[first.body].span));
        self.bind_group(group, outside);
        Ok(())
    }

    fn bind_group(&mut self, group: &'t [Definition], functions: Vec<Var>) {
        for (member, function) in group.iter().zip(functions) {
            self.bind(&member.name.text, Meaning::Function(function, member.parameters.len()));
        }
    }

    /// A function's name, and the line that it is on, are reached when the function is called.
    fn body(
        &mut self,
        name: &Name,
        parameters: &'t [Name],
        values: Vec<Var>,
        body: Id,
    ) -> Lowered<Var> {
        self.builder.describe_function(Some(name.text.as_str().into()), None);
        self.scoped(|lowerer| {
            lowerer.builder.landmark(name.span, None);
            lowerer.builder.landmark(name.span, Some(name.text.as_str().into()));
            for (parameter, value) in parameters.iter().zip(values) {
                lowerer.bind(&parameter.text, Meaning::Value(value.into()));
            }
            Ok(lowerer.expression(body)?.var)
        })
    }

    pub(super) fn anonymous(
        &mut self,
        parameters: &'t [Name],
        body: Id,
        span: Span,
    ) -> Lowered<Var> {
        let Some((first, rest)) = parameters.split_first() else {
            return Ok(self.expression(body)?.var);
        };
        let id = self.builder.declare_function();
        let value = self.builder.begin_function(id, 1)[0];
        let result = self.scoped(|lowerer| {
            lowerer.bind(&first.text, Meaning::Value(value.into()));
            lowerer.nested(span, |lowerer| lowerer.anonymous(rest, body, span))
        })?;
        Ok(self.builder.end_function(result, span))
    }

    /// Arguments are evaluated and applied one by one, from the left.
    pub(super) fn call(&mut self, callee: Id, arguments: &[Id], span: Span) -> Lowered<Var> {
        let meaning = match &self.tree[callee].form {
            Form::Variable(name) => self.meaning(name)?,
            _ => Meaning::Value(self.expression(callee)?),
        };
        let (mut result, rest) = match meaning {
            Meaning::Value(value) => (value.var, arguments),
            Meaning::Function(function, arity) => {
                let (given, rest) = arguments.split_at(arity.min(arguments.len()));
                let given = self.all(given.iter().copied())?;
                (self.curried(function, arity, given, span), rest)
            }
        };
        for &argument in rest {
            let argument = self.expression(argument)?.var;
            result = self.apply(result, &[argument], span);
        }
        Ok(result)
    }

    /// The call if all its arguments are given, and otherwise a function that takes the next.
    pub(super) fn curried(
        &mut self,
        function: Var,
        arity: usize,
        mut given: Vec<Var>,
        span: Span,
    ) -> Var {
        let missing = arity - given.len();
        if arity == 1 && missing == 1 {
            return function;
        }
        for _ in 0..missing {
            let id = self.builder.declare_function();
            given.extend(self.builder.begin_function(id, 1));
        }
        let result = self.apply(function, &given, span);
        (0..missing).fold(result, |inner, _| self.builder.end_function(inner, span))
    }

    fn apply(&mut self, callee: Var, arguments: &[Var], span: Span) -> Var {
        let (callee, arguments) = (self.builder.atom(callee), self.builder.atoms(arguments));
        self.builder.emit_plumbing(Op::Call { callee, arguments }, span)
    }

    pub(super) fn all(&mut self, expressions: impl Iterator<Item = Id>) -> Lowered<Vec<Var>> {
        expressions.map(|id| Ok(self.expression(id)?.var)).collect()
    }
}
