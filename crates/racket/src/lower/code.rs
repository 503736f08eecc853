//! Trees to the core language: expressions.

use std::sync::Arc;

use casuist_core::ir::{BlockId, Dynamic, Kinds, Op, Primitive, Tag, Var};
use casuist_core::{Datum, Shape, Span};

use super::{Lowerer, is_computed};
use crate::tree::{Expr, Home, Lambda, Node, Reference, Statement, Variable, VariableId};

/// How many values are expected of an expression.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    One,
    Any,
}

impl<'e> Lowerer<'e> {
    pub(super) fn expr(&mut self, expr: &'e Expr, context: Context) -> Var {
        let (span, written) = self.site.unwrap_or((expr.span, expr.written));
        if expr.written && self.site.is_none() {
            self.builder.landmark(span, None);
        }
        match &expr.node {
            Node::Constant(value) => self.constant(value.clone()),
            Node::Variable(reference) => self.read(*reference, span),
            Node::Assign(reference, value) => {
                let value = self.expr(value, Context::One);
                if reference.is_early {
                    self.read(*reference, span);
                }
                let cell = self.holder(reference.variable, span);
                self.plumbing(Dynamic::WriteCell, &[cell, value], span);
                self.void()
            }
            Node::If(parts) => {
                let [test, then, otherwise] = &**parts;
                if let Node::Constant(value) = &test.node {
                    return self.expr(
                        if *value == Datum::Bool(false) { otherwise } else { then },
                        context,
                    );
                }
                let test = self.expr(test, Context::One);
                let then = self.block(|this| this.expr(then, context));
                let otherwise = self.block(|this| this.expr(otherwise, context));
                let op = Op::If { condition: self.builder.atom(test), then, otherwise };
                self.emit(op, span, written && self.site.is_none())
            }
            Node::Lambda(lambda) => {
                let id = self.builder.declare_function();
                let parameters = self.builder.begin_function(id, lambda.parameters.len());
                let result = self.function_body(lambda, &parameters);
                self.builder.end_function(result, span)
            }
            Node::Call(callee, arguments) => self.call(callee, arguments, (span, written), context),
            Node::Apply(parts) => {
                let parts = self.operands(&parts[..]);
                let (callee, list) = (self.builder.atom(parts[0]), self.builder.atom(parts[1]));
                let result = self.emit(Op::Apply { callee, list }, span, written);
                self.counted(result, context, span)
            }
            Node::Primitive(primitive, operands) => {
                let operands = self.operands(operands);
                let op =
                    Op::Primitive(Primitive::Dynamic(*primitive), self.builder.atoms(&operands));
                let result = self.emit(op, span, written);
                match primitive {
                    Dynamic::Construct(tag) if *tag == self.hooks.multiple => {
                        self.counted(result, context, span)
                    }
                    _ => result,
                }
            }
            Node::Body(statements, last) => {
                self.statements(statements, span);
                self.expr(last, context)
            }
            Node::Results(inner) => self.expr(inner, Context::Any),
            Node::Catch(variable, parts) => {
                let body = self.block(|this| this.expr(&parts[0], context));
                self.builder.begin_block();
                let (fault, value) = self.builder.binder();
                self.bind(*variable, value, span);
                let result = self.expr(&parts[1], context);
                let handler = self.builder.end_block(result);
                self.builder.emit_plumbing(Op::Catch { body, fault, handler }, span)
            }
            Node::IfUsed(tag, parts) => {
                self.expr(&parts[usize::from(!self.reach.made.contains(tag))], context)
            }
            Node::Properties(value) => {
                let value = self.expr(value, Context::One);
                let made =
                    self.expander.structures.iter().filter(|s| self.reach.made.contains(&s.tag));
                let lists: Vec<_> = made.filter_map(|s| Some((s.tag, s.properties?))).collect();
                self.properties(value, &lists, span)
            }
            Node::Unsupported(reason, _) => {
                self.builder.emit_plumbing(Op::Unsupported(reason.clone()), span)
            }
        }
    }

    pub(super) fn function_body(&mut self, lambda: &'e Lambda, parameters: &[Var]) -> Var {
        self.builder.describe_function(lambda.name.as_deref().map(Arc::from), lambda.variadic);
        for (&variable, &value) in lambda.parameters.iter().zip(parameters) {
            self.bind(variable, value, lambda.body.span);
        }
        self.expr(&lambda.body, Context::Any)
    }

    fn operands(&mut self, all: &'e [Expr]) -> Vec<Var> {
        all.iter().map(|operand| self.expr(operand, Context::One)).collect()
    }

    fn call(
        &mut self,
        callee: &'e Expr,
        arguments: &'e [Expr],
        site: (Span, bool),
        context: Context,
    ) -> Var {
        let (span, written) = site;
        if let Node::Variable(reference) = callee.node
            && let Some(lambda) = self.inlined(reference.variable, arguments.len())
        {
            if reference.is_early {
                self.read(reference, span);
            }
            let arguments = self.operands(arguments);
            for (&parameter, argument) in lambda.parameters.iter().zip(arguments) {
                self.bind(parameter, argument, span);
            }
            let outer = self.site.replace(site);
            let result = self.expr(&lambda.body, context);
            self.site = outer;
            return result;
        }
        let is_single = self.gives_one(callee);
        let (callee, arguments) = (self.expr(callee, Context::One), self.operands(arguments));
        let op = Op::Call {
            callee: self.builder.atom(callee),
            arguments: self.builder.atoms(&arguments),
        };
        let result = self.emit(op, span, written);
        if is_single { result } else { self.counted(result, context, span) }
    }

    fn inlined(&self, id: VariableId, count: usize) -> Option<&'e Lambda> {
        let variable = self.variable(id);
        let is_fixed = !variable.is_assigned && variable.shelved.is_none();
        let definition = variable.definition.as_ref().filter(|_| is_fixed)?;
        match &definition.node {
            Node::Variable(other) if variable.home == Home::Library => {
                self.inlined(other.variable, count)
            }
            Node::Lambda(lambda) if variable.is_inline && lambda.variadic.is_none() => {
                Some(&**lambda).filter(|lambda| lambda.parameters.len() == count)
            }
            _ => None,
        }
    }

    /// Whether a call of this surely gives one value.
    fn gives_one(&mut self, callee: &'e Expr) -> bool {
        let Node::Variable(Reference { variable, .. }) = callee.node else { return false };
        self.reach.made.contains(&self.hooks.multiple)
            && self.function_gives_one(variable, &mut Vec::new())
    }

    fn function_gives_one(&self, id: VariableId, seen: &mut Vec<VariableId>) -> bool {
        const MOST_FOLLOWED: usize = 30;
        if seen.contains(&id) {
            return true;
        }
        seen.push(id);
        let variable = self.variable(id);
        let lambda = variable.definition.as_ref().and_then(|definition| definition.lambda());
        !variable.is_assigned
            && seen.len() <= MOST_FOLLOWED
            && lambda.is_some_and(|lambda| self.ends_in_one(&lambda.body, seen))
    }

    fn ends_in_one(&self, expr: &Expr, seen: &mut Vec<VariableId>) -> bool {
        match &expr.node {
            Node::Constant(_) | Node::Assign(..) | Node::Lambda(_) => true,
            // The library keeps packed values in variables and lists.
            Node::Variable(_) => expr.written,
            Node::Primitive(
                Dynamic::Construct(tag) | Dynamic::ConstructFrom(tag) | Dynamic::NewCells(tag),
                _,
            ) => *tag != self.hooks.multiple,
            Node::Primitive(..) => true,
            Node::If(parts) => parts[1..].iter().all(|part| self.ends_in_one(part, seen)),
            Node::Body(_, last) => self.ends_in_one(last, seen),
            Node::Call(callee, _) => {
                matches!(callee.node, Node::Variable(f) if self.function_gives_one(f.variable, seen))
            }
            _ => false,
        }
    }

    /// Fails on several values where one is expected.
    fn counted(&mut self, result: Var, context: Context, span: Span) -> Var {
        if context == Context::One && self.reach.made.contains(&self.hooks.multiple) {
            self.refuse(result, self.hooks.multiple, self.hooks.fail_multiple, result, span);
        }
        result
    }

    /// Calls `failure` with `detail` if `value` is an instance of `tag`.
    fn refuse(&mut self, value: Var, tag: Tag, failure: VariableId, detail: Var, span: Span) {
        let test = self.plumbing(Dynamic::IsData(tag), &[value], span);
        let then = self.block(|this| {
            let callee = this.function_id(failure).into();
            let op = Op::Call {
                callee: this.builder.atom(callee),
                arguments: this.builder.atoms(&[detail]),
            };
            this.builder.emit_plumbing(op, span)
        });
        let otherwise = self.block(Self::void);
        let condition = self.builder.atom(test);
        self.builder.emit_plumbing(Op::If { condition, then, otherwise }, span);
    }

    /// Descendants come after their ancestors in `lists`, and are tried first.
    fn properties(&mut self, value: Var, lists: &[(Tag, VariableId)], span: Span) -> Var {
        let [rest @ .., (tag, list)] = lists else {
            return self.constant(Datum::data(Tag::NIL, Vec::new()));
        };
        let test = self.plumbing(Dynamic::IsData(*tag), &[value], span);
        let then =
            self.block(|this| this.read(Reference { variable: *list, is_early: true }, span));
        let otherwise = self.block(|this| this.properties(value, rest, span));
        let condition = self.builder.atom(test);
        self.builder.emit_plumbing(Op::If { condition, then, otherwise }, span)
    }

    fn statements(&mut self, statements: &'e [Statement], span: Span) {
        for statement in statements {
            match statement {
                Statement::Run(_) => {}
                Statement::Define(id, _) => self.prepare(*id, self.variable(*id).is_early, span),
                Statement::Functions(all) => {
                    all.iter().for_each(|(id, _)| self.prepare(*id, self.has_cell(*id), span));
                }
            }
        }
        for statement in statements {
            match statement {
                Statement::Run(expr) => drop(self.expr(expr, Context::Any)),
                Statement::Define(id, value) => {
                    let value = self.expr(value, Context::One);
                    match self.variable(*id).is_early {
                        true => self.fill(*id, value, span),
                        false => self.bind(*id, value, span),
                    }
                    self.mark_bound(*id);
                }
                Statement::Functions(all) => self.group(all, span),
            }
        }
    }

    /// A function's name, and the line that it is on, are reached when the function is called.
    pub(super) fn mark_called(&mut self, id: VariableId) {
        if self.mark_bound(id) {
            self.builder.landmark(self.variable(id).span, None);
        }
    }

    /// Says whether the user wrote the name.
    pub(super) fn mark_bound(&mut self, id: VariableId) -> bool {
        let Variable { name, span, .. } = self.variable(id);
        let at = self.expander.files.sources.locate(*span);
        let is_written = at.source.kind == casuist_core::SourceKind::File && at.text() == &**name;
        if is_written || &**name == crate::expand::ASSUMPTION_MET {
            self.builder.landmark(*span, Some(Arc::from(&**name)));
        }
        is_written
    }

    /// Makes the cell of a variable that is named before it has its value.
    fn prepare(&mut self, id: VariableId, is_needed: bool, span: Span) {
        if is_needed {
            let undefined = self.constant(Datum::data(self.hooks.undefined, Vec::new()));
            self.locals[id.0] = Some(self.plumbing(Dynamic::NewCell, &[undefined], span));
        }
    }

    fn fill(&mut self, id: VariableId, value: Var, span: Span) {
        let cell = self.holder(id, span);
        self.plumbing(Dynamic::WriteCell, &[cell, value], span);
    }

    fn group(&mut self, all: &'e [(VariableId, Expr)], span: Span) {
        let (in_cells, members): (Vec<_>, Vec<_>) =
            all.iter().partition(|(id, _)| self.has_cell(*id));
        let ids: Vec<_> = members.iter().map(|_| self.builder.declare_function()).collect();
        for ((variable, _), inner) in members.iter().zip(self.builder.begin_group(&ids)) {
            self.locals[variable.0] = Some(inner);
        }
        for ((variable, value), &id) in members.iter().zip(&ids) {
            let lambda = value.lambda().expect("a function");
            let parameters = self.builder.begin_member(id, lambda.parameters.len());
            self.mark_called(*variable);
            let result = self.function_body(lambda, &parameters);
            self.builder.end_member(result);
        }
        for ((variable, _), outer) in members.iter().zip(self.builder.end_group(&ids, span)) {
            self.locals[variable.0] = Some(outer);
        }
        for (id, value) in in_cells {
            let value = self.expr(value, Context::One);
            self.fill(*id, value, span);
        }
    }

    fn variable(&self, id: VariableId) -> &'e Variable {
        &self.expander.variables[id.0]
    }

    fn has_cell(&self, id: VariableId) -> bool {
        let variable = self.variable(id);
        variable.is_assigned || (variable.is_early && variable.home == Home::Local)
    }

    fn bind(&mut self, id: VariableId, mut value: Var, span: Span) {
        if self.has_cell(id) {
            value = self.plumbing(Dynamic::NewCell, &[value], span);
        }
        self.locals[id.0] = Some(value);
    }

    /// A variable's value, or its cell.
    fn holder(&mut self, id: VariableId, span: Span) -> Var {
        let variable = self.variable(id);
        if let Some((reason, place)) = &variable.shelved {
            return self.builder.emit_plumbing(Op::Unsupported(reason.clone()), *place);
        }
        match variable.definition.as_ref().map(|definition| &definition.node) {
            None => self.locals[id.0].expect("a variable in scope"),
            Some(_) if is_computed(self.expander, id) => match self.globals.get(&id) {
                Some(&(_, global)) => global,
                // `reach` also translates the functions of submodules that nothing requires.
                None => {
                    let reason = "this variable belongs to a module that is not run";
                    self.builder.emit_plumbing(Op::Unsupported(reason.into()), span)
                }
            },
            Some(Node::Constant(value)) => self.constant(value.clone()),
            Some(Node::Variable(other)) => self.read(*other, span),
            Some(_) => self.function_id(id).into(),
        }
    }

    fn read(&mut self, Reference { variable: id, is_early }: Reference, span: Span) -> Var {
        if let Some(&(index, _)) = self.globals.get(&id).filter(|_| is_early) {
            self.plumbing(Dynamic::Global(index), &[], span);
        }
        let mut value = self.holder(id, span);
        if self.has_cell(id) {
            value = self.plumbing(Dynamic::ReadCell, &[value], span);
        }
        if is_early && self.variable(id).home == Home::Local {
            let name = self.constant(Datum::text(Kinds::STRING, &self.variable(id).name));
            self.refuse(value, self.hooks.undefined, self.hooks.fail_undefined, name, span);
        }
        value
    }

    fn block(&mut self, build: impl FnOnce(&mut Self) -> Var) -> BlockId {
        self.builder.begin_block();
        let result = build(self);
        self.builder.end_block(result)
    }

    fn constant(&mut self, value: Datum) -> Var {
        self.builder.constant(value, Shape::Any)
    }

    pub(super) fn void(&mut self) -> Var {
        self.constant(Datum::data(Tag::VOID, Vec::new()))
    }

    fn emit(&mut self, op: Op, span: Span, written: bool) -> Var {
        if written { self.builder.emit(op, span) } else { self.builder.emit_plumbing(op, span) }
    }

    pub(super) fn plumbing(&mut self, primitive: Dynamic, operands: &[Var], span: Span) -> Var {
        let operands = self.builder.atoms(operands);
        self.builder.emit_plumbing(Op::Primitive(Primitive::Dynamic(primitive), operands), span)
    }
}
