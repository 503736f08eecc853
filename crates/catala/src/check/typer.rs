//! Checks an expression against the type that its place expects.

use std::sync::Arc;

use casuist_core::ir::Primitive;
use casuist_core::{Datum, Shape, Sources, Span};
use rustc_hash::FxHashMap;

use super::consequences::{Tree, Trees};
use super::unify::{MAX_INFERRED_PARTS, Unifier};
use crate::dialect::Builtin;
use crate::model::*;
use crate::notation::JsonReader;
use crate::problem::{Problem, Result};
use crate::syntax::{self, Form as Written, Name, Qualified};

pub struct Typer<'a> {
    pub(super) world: &'a World,
    pub(super) sources: &'a Sources,
    pub(super) module: ModuleId,
    pub(super) scope: Option<ScopeId>,
    pub(super) types: Unifier,
    pub(super) problems: &'a mut Vec<Problem>,
    /// How many locals are bound.
    pub(super) depth: usize,
    defining: Option<usize>,
    reads_inputs_as_given: bool,
    bindings: Vec<Binding>,
    /// Within a consequence, the type of each expression, by its address.
    checked: Option<FxHashMap<*const syntax::Expr, Type>>,
    /// The types of operands that were partly unknown once their operation was checked.
    pub(super) vague_operands: Vec<Type>,
    /// Whether Catala leaves the type of some operand partly unknown.
    has_open_operand: bool,
}

struct Binding {
    name: Arc<str>,
    ty: Type,
    holder: Holder,
}

enum Holder {
    Parameter(usize),
    /// The whole local, or one component of it.
    Local(usize, Option<u32>),
}

impl<'a> Typer<'a> {
    pub fn new(world: &'a World, module: ModuleId, problems: &'a mut Vec<Problem>) -> Typer<'a> {
        Typer {
            world,
            sources: &world.sources,
            module,
            scope: None,
            types: Unifier::default(),
            problems,
            depth: 0,
            defining: None,
            reads_inputs_as_given: false,
            bindings: Vec::new(),
            checked: None,
            vague_operands: Vec::new(),
            has_open_operand: false,
        }
    }

    pub fn within(self, scope: ScopeId) -> Self {
        Typer { scope: Some(scope), ..self }
    }

    pub fn defining(self, variable: usize) -> Self {
        Typer { defining: Some(variable), ..self }
    }

    /// For an expression that is in `sources` alone, where an input with states means its first.
    pub fn for_command_line(self, sources: &'a Sources) -> Self {
        Typer { sources, reads_inputs_as_given: true, ..self }
    }

    pub fn with_parameters(mut self, names: &[Name], types: &[Type]) -> Self {
        for (index, (name, ty)) in names.iter().zip(types).enumerate() {
            self.bind(name, ty, Holder::Parameter(index));
        }
        self
    }

    /// With its tree, unless it is the same as no other consequence. Catala keeps the types of
    /// operands in the trees that it compares, and no two unknown types are the same.
    pub(super) fn check_consequence(
        mut self,
        written: &syntax::Expr,
        expected: &Type,
        trees: &mut Trees,
    ) -> (Expr, Option<Tree>) {
        self.checked = Some(FxHashMap::default());
        let checked = self.check(written, expected);
        self.settle_operands(0);
        let is_comparable = self.problems.is_empty() && !self.has_open_operand;
        (checked, is_comparable.then(|| trees.of(&self, written)))
    }

    /// Of an expression within the consequence that was checked, known at least at its top.
    pub(super) fn type_of(&self, written: &syntax::Expr) -> Type {
        let ty =
            self.checked.as_ref().and_then(|checked| checked.get(&std::ptr::from_ref(written)));
        ty.map_or(Type::Error, |ty| self.types.head(ty))
    }

    /// To be called once the operation that takes an operand of this type is checked.
    pub(super) fn note_operand(&mut self, ty: &Type) {
        if self.checked.is_some() && !self.types.unknowns(ty).is_empty() {
            self.vague_operands.push(ty.clone());
        }
    }

    /// From here on, Catala learns nothing more of these operands, except through bound names.
    pub(super) fn settle_operands(&mut self, first: usize) {
        let is_bound =
            |unknown| self.bindings.iter().any(|it| self.types.unknowns(&it.ty).contains(&unknown));
        let mut unknowns =
            self.vague_operands[first..].iter().flat_map(|ty| self.types.unknowns(ty));
        self.has_open_operand |= !unknowns.all(is_bound);
    }

    pub fn check(&mut self, written: &syntax::Expr, expected: &Type) -> Expr {
        let mut checked = self.expression(written, expected);
        if std::mem::take(&mut self.types.met_oversized) {
            let message = format!("a type in this expression has over {MAX_INFERRED_PARTS} parts");
            self.problems.push(Problem::at(written.span, message));
        }
        let mut waiting = vec![&mut checked];
        while let Some(expr) = waiting.pop() {
            if let Form::Fold(accumulator) = &mut expr.form {
                *accumulator = self.types.resolved(accumulator);
            }
            if let Form::Match(arms) = &mut expr.form {
                waiting
                    .extend(arms.iter_mut().flat_map(|arm| &mut arm.twins.0).map(|it| &mut it.1));
            }
            waiting.extend(&mut expr.parts);
        }
        checked
    }

    pub(super) fn expression(&mut self, written: &syntax::Expr, expected: &Type) -> Expr {
        if let Some(checked) = &mut self.checked {
            checked.insert(written, expected.clone());
        }
        self.attempt(written, expected).unwrap_or_else(|problem| {
            self.problems.push(problem);
            self.types.unify(expected, &Type::Error);
            Expr::leaf(Form::Impossible, written.span)
        })
    }

    /// With its type, known at least at its top.
    pub(super) fn inferred(&mut self, written: &syntax::Expr) -> (Expr, Type) {
        let ty = self.types.fresh();
        (self.expression(written, &ty), self.types.head(&ty))
    }

    pub(super) fn require(&mut self, expected: &Type, found: &Type, span: Span) -> Result<()> {
        if self.types.unify(expected, found) {
            return Ok(());
        }
        let (expected, found) = (self.show(expected), self.show(found));
        Err(Problem::at(span, format!("expected `{expected}`, found `{found}`")))
    }

    pub(super) fn show(&self, ty: &Type) -> String {
        let named = |shape: &Shape| {
            let (module, name) = match shape {
                Shape::Record(record) => (&record.module, &*record.name),
                Shape::Variant(variant) => (&variant.module, &*variant.name),
                Shape::Opaque(name) => (&None, &**name),
                _ => (&None, "_"),
            };
            module.as_ref().map_or(name.into(), |module| format!("{module}.{name}"))
        };
        let shape = self.world.shape(&self.types.resolved(ty));
        self.world.show_shape(&shape, self.world[self.module].dialect, &named)
    }

    fn bind(&mut self, name: &Name, ty: &Type, holder: Holder) {
        self.bindings.push(Binding { name: name.text.clone(), ty: ty.clone(), holder });
    }

    /// Runs `body` with one more local, whose number it gets. Several names take the local apart.
    pub(super) fn binding<T>(
        &mut self,
        names: &[Name],
        ty: &Type,
        body: impl FnOnce(&mut Self, usize) -> T,
    ) -> T {
        let (level, outer) = (self.depth, self.bindings.len());
        if let [first, .., last] = names {
            let parts: Arc<[Type]> = names.iter().map(|_| self.types.fresh()).collect();
            let tuple = Type::Tuple(parts.clone());
            if let Err(problem) = self.require(ty, &tuple, first.span.to(last.span)) {
                self.problems.push(problem);
                self.types.unify(&tuple, &Type::Error);
            }
            for (index, (name, ty)) in (0..).zip(names.iter().zip(parts.iter())) {
                self.bind(name, ty, Holder::Local(level, Some(index)));
            }
        } else if let [name] = names {
            self.bind(name, ty, Holder::Local(level, None));
        }
        self.depth += 1;
        let result = body(self, level);
        self.depth = level;
        self.bindings.truncate(outer);
        result
    }

    fn attempt(&mut self, written: &syntax::Expr, expected: &Type) -> Result<Expr> {
        let span = written.span;
        match &written.form {
            Written::Literal(value, scalar) => {
                self.require(expected, &Type::Scalar(*scalar), span)?;
                let constant =
                    Expr::leaf(Form::Constant(value.clone(), Type::Scalar(*scalar)), span);
                Ok(Expr { is_literal: *scalar != syntax::Scalar::Boolean, ..constant })
            }
            Written::Json(name, text) => self.json_literal(name, text, expected, span),
            Written::Name { name, state } => {
                let (value, ty) = self.resolve_name(name, state.as_ref(), span)?;
                // The `anything` of a function's own parameter is not open to choice.
                let is_declared = matches!(value.form, Form::Variable(_) | Form::Global(_));
                let ty = if is_declared { self.types.instance(&ty) } else { ty };
                self.require(expected, &ty, span).map(|()| value)
            }
            Written::Builtin(Builtin::Impossible) => Ok(Expr::leaf(Form::Impossible, span)),
            Written::Builtin(_) => Err(Problem::at(span, "this needs exactly one operand")),
            Written::Parenthesised(inner) => Ok(self.expression(inner, expected)),
            Written::Tuple(parts) => {
                let types: Arc<[Type]> = parts.iter().map(|_| self.types.fresh()).collect();
                self.require(expected, &Type::Tuple(types.clone()), span)?;
                let parts = parts.iter().zip(types.iter()).map(|(e, ty)| self.expression(e, ty));
                Ok(Expr::implied(Primitive::Record, parts.collect::<Vec<_>>(), span))
            }
            Written::List(elements) => {
                let element = self.types.fresh();
                self.require(expected, &element.list(), span)?;
                let elements = elements.iter().map(|written| self.expression(written, &element));
                Ok(Expr::implied(Primitive::List, elements.collect::<Vec<_>>(), span))
            }
            Written::Structure(name, fields) => {
                let id = self.world.find_structure(self.module, &name.path, &name.name)?;
                self.require(expected, &Type::Named(id), span)?;
                self.structure(id, fields, None, span)
            }
            Written::Replace(original, fields) => self.replace(original, fields, expected, span),
            Written::Constructor(name, payload) => {
                self.constructor(name, payload.as_deref(), expected, span)
            }
            Written::Field(whole, field) => match self.name_of_a_run(whole, field, span) {
                Some(name) => {
                    let (value, ty) = self.resolve_name(&name, None, span)?;
                    self.require(expected, &ty, span).map(|()| value)
                }
                None => self.field(whole, field, expected, span),
            },
            Written::Component(whole, position) => self.component(whole, *position, expected, span),
            Written::Call(callee, arguments) => self.call(callee, arguments, expected, span),
            Written::CallScope(name, inputs) => self.call_scope(name, inputs, expected, span),
            Written::Unary(operator, operand) => self.unary(*operator, operand, expected, span),
            Written::Binary(operator, left, right) => {
                self.binary(*operator, left, right, expected, span)
            }
            Written::If(condition, then, otherwise) => {
                // As in Catala, the condition may rely on types that the branches settle.
                let [then, otherwise] = [then, otherwise].map(|it| self.expression(it, expected));
                let parts = [self.expression(condition, &Type::BOOLEAN), then, otherwise];
                Ok(Expr::new(Form::If { is_written: true }, parts, span))
            }
            Written::Let(names, value, body) => {
                let (value, ty) = self.inferred(value);
                let body = self.binding(names, &ty, |typer, _| typer.expression(body, expected));
                self.note_operand(&ty);
                Ok(Expr::new(Form::Let, [value, body], span))
            }
            Written::Match(scrutinee, arms) => self.matching(scrutinee, arms, expected, span),
            Written::Test(scrutinee, pattern) => {
                self.test(scrutinee, pattern, None, expected, span)
            }
            Written::Assert(condition, at, value) => {
                let condition = self.expression(condition, &Type::BOOLEAN);
                Ok(Expr::new(Form::Assert, [condition, self.expression(value, expected)], *at))
            }
            Written::Contains(list, sought) => self.contains(list, sought, expected, span),
            Written::Sum(element, list) => self.sum(element, list, expected, span),
            Written::Traverse(traversal) => self.traverse(traversal, expected, span),
        }
    }

    /// In a condition over two runs, `old.NAME` and `new.NAME` are names of their own.
    fn name_of_a_run(
        &self,
        whole: &syntax::Expr,
        field: &Qualified,
        span: Span,
    ) -> Option<Qualified> {
        let Written::Name { name: Qualified { path, name: run }, state: None } = &whole.form else {
            return None;
        };
        let is_of_it =
            |it: &Binding| it.name.split_once('.').is_some_and(|(own, _)| *own == *run.text);
        (path.is_empty() && self.reads_inputs_as_given && self.bindings.iter().any(is_of_it)).then(
            || Qualified {
                path: Vec::new(),
                name: Name { text: format!("{run}.{}", field.name).into(), span },
            },
        )
    }

    /// With the type that it is declared with.
    pub(super) fn resolve_name(
        &self,
        name: &Qualified,
        state: Option<&Name>,
        span: Span,
    ) -> Result<(Expr, Type)> {
        let (world, is_bare, text) = (self.world, name.path.is_empty(), &name.name.text);
        let binding = self.bindings.iter().rfind(|binding| is_bare && binding.name == *text);
        let scope = self.scope.map(|id| &world[id]);
        let (form, declared) =
            match (binding, scope.filter(|s| is_bare && s.states.contains_key(text))) {
                (None, Some(scope)) => {
                    let index = self.state_read(scope, &name.name, state)?;
                    (Form::Variable(index), &scope.variables[index].ty)
                }
                _ if state.is_some() => {
                    return Err(Problem::at(span, "only a scope's variables have states"));
                }
                (Some(binding), _) => return Ok((binding.holder.value(span), binding.ty.clone())),
                (None, None) if is_bare && !world[self.module].globals.contains_key(text) => {
                    let locals = self.bindings.iter().map(|binding| &binding.name);
                    let variables = scope.into_iter().flat_map(|scope| scope.states.keys());
                    let known = locals.chain(variables).chain(world[self.module].globals.keys());
                    return Err(Problem::unknown("name", &name.name, known.map(|name| &**name)));
                }
                (None, None) => {
                    let id = world.find_global(self.module, name)?;
                    (Form::Global(id), &world[id].ty)
                }
            };
        Ok((Expr::leaf(form, span), declared.clone()))
    }

    /// The bare name is the state before in the variable's own definitions, and elsewhere the last.
    fn state_read(&self, scope: &Scope, name: &Name, state: Option<&Name>) -> Result<usize> {
        let states = scope.states_of(name)?;
        let is_given = scope.variables[states.start].supply != syntax::Supply::Internal;
        match (state, self.defining.filter(|index| states.contains(index))) {
            (Some(state), None) => scope.state_named(states, state),
            (Some(state), Some(_)) => {
                Err(Problem::at(state.span, "a variable's own definitions cannot name its states"))
            }
            (None, Some(defined)) => Ok(defined.saturating_sub(1).max(states.start)),
            (None, None) if is_given && self.reads_inputs_as_given => Ok(states.start),
            (None, None) => Ok(states.end - 1),
        }
    }

    fn json_literal(
        &mut self,
        name: &Qualified,
        text: &str,
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        let id = self.world.find_type(self.module, &name.path, &name.name)?;
        self.require(expected, &Type::Named(id), span)?;
        let json = text.parse().map_err(|error| Problem::at(span, format!("bad JSON: {error}")))?;
        let value: Datum = (JsonReader::INPUT.value(&self.world[id].shape, &json))
            .map_err(|error| Problem::at(span, error.message))?;
        Ok(Expr::leaf(Form::Constant(value, Type::Named(id)), span))
    }
}

impl Holder {
    fn value(&self, span: Span) -> Expr {
        match *self {
            Holder::Parameter(index) => Expr::leaf(Form::Parameter(index), span),
            Holder::Local(level, None) => Expr::leaf(Form::Local(level), span),
            Holder::Local(level, Some(index)) => Expr::part_of_local(level, index, span),
        }
    }
}
