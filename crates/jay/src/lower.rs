//! From a tree to the core language.

mod data;
mod functions;
mod operators;
mod rivals;

use std::sync::Arc;

use casuist_core::ir::{
    Assumption, BlockId, Builder, Dynamic, Input, Kinds, Op, Primitive, Program, ProgramKind,
    Signature, Tag, Var,
};
use casuist_core::{Datum, FailureKind, Field, Shape, Sources, Span, nearest_name};
use rustc_hash::FxHashMap;

use crate::constructors::Constructors;
use crate::syntax::{Binding, Form, Id, MAX_NESTING, Name, Problem, Tree};

pub(crate) const ENTRY: &str = "main";
const RESULT: &str = "result";

type Lowered<T = Value> = Result<T, Problem>;

/// What an expression gives, with what is plain from its form.
#[derive(Clone, Copy)]
struct Value {
    var: Var,
    kinds: Kinds,
}

impl From<Var> for Value {
    fn from(var: Var) -> Value {
        Value { var, kinds: Kinds::ANY }
    }
}

#[derive(Clone, Copy)]
enum Meaning {
    Value(Value),
    /// A named function takes all its parameters at once, and is curried where it is given fewer.
    Function(Var, usize),
}

/// A program, with the expressions that the command line adds to it.
pub(crate) struct Parts<'t> {
    pub program: &'t Tree,
    pub assume: &'t [Tree],
    pub ensure: &'t [Tree],
    pub rival: Option<&'t Tree>,
}

pub(crate) fn program(parts: &Parts, sources: &Sources, known: &Constructors) -> Lowered<Program> {
    let mut constructors = known.clone();
    for tree in parts.assume.iter().chain(parts.ensure).chain(parts.rival) {
        constructors.add_those_of(tree);
    }
    let mut builder = Builder::dynamic();
    for constructor in constructors.own() {
        builder.constructor(constructor);
    }
    let mut lowerer = Lowerer {
        builder,
        tree: parts.program,
        constructors,
        meanings: FxHashMap::default(),
        bound: Vec::new(),
        depth: 0,
    };
    let (main, span) = (lowerer.builder.declare_function(), parts.program[parts.program.root].span);
    lowerer.builder.begin_function(main, 1);
    let result = match parts.rival {
        Some(rival) => lowerer.compared(parts, rival, span)?,
        None => lowerer.entry(parts)?,
    };
    let outputs = lowerer.plumbing(Primitive::Record, &[result.var], span);
    lowerer.builder.end_function(outputs, span);
    let stream = Shape::List(Arc::new(Shape::Integer));
    let signature = Signature {
        name: ENTRY.into(),
        span: Span { end: span.start, ..span },
        inputs: vec![Input { name: String::new(), shape: stream, omissible: false }],
        outputs: vec![Field { name: RESULT.into(), shape: Shape::Any }],
    };
    Ok(lowerer.builder.finish(ProgramKind::Dynamic, sources.clone(), signature, main))
}

struct Lowerer<'t> {
    builder: Builder,
    tree: &'t Tree,
    constructors: Constructors,
    /// The innermost meaning of a name is the last.
    meanings: FxHashMap<&'t str, Vec<Meaning>>,
    /// The names in scope, in the order in which they were bound.
    bound: Vec<&'t str>,
    depth: u32,
}

impl<'t> Lowerer<'t> {
    /// Added expressions may name the program's outermost bindings. An assumption stands just
    /// after the last binding that it names.
    fn entry(&mut self, parts: &Parts<'t>) -> Lowered {
        let root = parts.program.root;
        let (bindings, body) = match &parts.program[root].form {
            Form::Let(bindings, body) => (&bindings[..], *body),
            _ => (&[][..], root),
        };
        let names = |tree: &Tree, name: &Name| {
            let mut forms = tree.expressions.iter().map(|expression| &expression.form);
            forms.any(|form| matches!(form, Form::Variable(used) if used.text == name.text))
        };
        let place = |tree| {
            let is_named = |binding: &Binding| binding.names().iter().any(|it| names(tree, it));
            bindings.iter().rposition(is_named).map_or(0, |last| last + 1)
        };
        let places: Vec<usize> = parts.assume.iter().map(place).collect();
        for done in 0..=bindings.len() {
            for (tree, _) in parts.assume.iter().zip(&places).filter(|(_, at)| **at == done) {
                let (condition, span) = self.added_condition(tree)?;
                self.builder.assumption(Assumption { span, text: None, must_not_fail: true });
                self.assume(condition, span)?;
                self.builder.landmark(span, Some("met".into()));
            }
            if let Some(binding) = bindings.get(done) {
                self.binding(binding)?;
            }
        }
        let result = self.expression(body)?;
        self.bind(RESULT, Meaning::Value(result));
        for tree in parts.ensure {
            let (condition, span) = self.added_condition(tree)?;
            self.assert(condition, span);
        }
        Ok(result)
    }

    fn added_condition(&mut self, tree: &'t Tree) -> Lowered<(Var, Span)> {
        let outer = std::mem::replace(&mut self.tree, tree);
        let condition = self.condition(tree.root)?;
        self.tree = outer;
        Ok((condition, tree[tree.root].span))
    }

    fn expression(&mut self, id: Id) -> Lowered {
        let (form, span) = (&self.tree[id].form, self.tree[id].span);
        if !matches!(form, Form::Let(..)) {
            self.builder.landmark(span, None);
        }
        self.nested(span, |lowerer| lowerer.form(form, span))
    }

    fn form(&mut self, form: &'t Form, span: Span) -> Lowered {
        Ok(match form {
            Form::Integer(number) => Value {
                var: self.builder.constant(Datum::Number(number.clone()), Shape::Integer),
                kinds: Kinds::INTEGER,
            },
            Form::Bool(holds) => Value { var: self.boolean(*holds), kinds: Kinds::BOOLEAN },
            Form::Input => {
                Value { var: self.written(Dynamic::Input, &[], span), kinds: Kinds::INTEGER }
            }
            Form::Variable(name) => match self.meaning(name)? {
                Meaning::Value(value) => value,
                Meaning::Function(function, arity) => {
                    self.curried(function, arity, Vec::new(), span).into()
                }
            },
            Form::Function(parameters, body) => self.anonymous(parameters, *body, span)?.into(),
            Form::Call(callee, arguments) => self.call(*callee, arguments, span)?.into(),
            Form::Let(bindings, body) => self.scoped(|lowerer| {
                bindings.iter().try_for_each(|binding| lowerer.binding(binding))?;
                lowerer.expression(*body)
            })?,
            Form::If(condition, then, otherwise) => {
                let holds = self.condition(*condition)?;
                let then = self.block(|lowerer| lowerer.expression(*then))?;
                let otherwise = self.block(|lowerer| lowerer.expression(*otherwise))?;
                self.branch(holds, [then, otherwise], self.tree[*condition].span, true)
            }
            Form::Match(scrutinee, arms) => {
                let value = self.expression(*scrutinee)?;
                self.arms(value, arms, Span { end: self.tree[*scrutinee].span.end, ..span })?
            }
            Form::Binary(operator, left, right) => self.binary(*operator, [*left, *right], span)?,
            Form::Not(operand) => {
                let operand = self.condition(*operand)?;
                Value { var: self.written(Primitive::Not, &[operand], span), kinds: Kinds::BOOLEAN }
            }
            Form::Assert(condition) => {
                let condition = self.condition(*condition)?;
                self.assert(condition, span);
                self.construct(Tag::VOID, &[], span)
            }
            Form::Assume(condition) => {
                let condition = self.condition(*condition)?;
                self.assume(condition, span)?
            }
            Form::Record(fields) => self.record(fields, span)?,
            Form::Field(record, label) => self.field(*record, label, span)?,
            Form::Variant(label, payload) => self.variant(label, *payload, span)?,
            Form::List(elements) => self.list(elements, span)?,
        })
    }

    fn binding(&mut self, binding: &'t Binding) -> Lowered<()> {
        match binding {
            Binding::Value(name, value) => match &self.tree[*value].form {
                Form::Function(parameters, body) => self.named(name, parameters, *body)?,
                _ => {
                    self.builder.landmark(name.span, None);
                    let value = self.expression(*value)?;
                    self.builder.landmark(name.span, Some(name.text.as_str().into()));
                    self.bind(&name.text, Meaning::Value(value));
                }
            },
            Binding::Function(it) => self.named(&it.name, &it.parameters, it.body)?,
            Binding::Recursive(group) => self.group(group)?,
        }
        Ok(())
    }

    fn assert(&mut self, condition: Var, span: Span) {
        let condition = self.builder.atom(condition);
        self.builder.emit(Op::Assert(condition), span);
    }

    fn assume(&mut self, condition: Var, span: Span) -> Lowered {
        let holds = Value { var: self.boolean(true), kinds: Kinds::BOOLEAN };
        let then = self.block(|_| Ok(holds))?;
        let otherwise = self.block(|it| Ok(it.plumbing(Dynamic::Abandon, &[], span).into()))?;
        self.branch(condition, [then, otherwise], span, false);
        Ok(holds)
    }

    fn meaning(&self, name: &Name) -> Lowered<Meaning> {
        let meaning = self.meanings.get(name.text.as_str()).and_then(|all| all.last());
        meaning.copied().ok_or_else(|| Problem {
            span: name.span,
            message: format!("`{}` is not defined here", name.text),
            help: nearest_name(&name.text, self.bound.iter().copied())
                .map(|nearest| format!("did you mean `{nearest}`?")),
        })
    }

    fn bind(&mut self, name: &'t str, meaning: Meaning) {
        self.meanings.entry(name).or_default().push(meaning);
        self.bound.push(name);
    }

    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let outer = self.bound.len();
        let lowered = lower(self)?;
        for name in self.bound.split_off(outer) {
            self.meanings.entry(name).or_default().pop();
        }
        Ok(lowered)
    }

    fn nested<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        if self.depth == MAX_NESTING {
            return Err(Problem::too_deep(span));
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    fn block(&mut self, lower: impl FnOnce(&mut Self) -> Lowered) -> Lowered<(BlockId, Kinds)> {
        self.builder.begin_block();
        let result = self.scoped(lower)?;
        Ok((self.builder.end_block(result.var), result.kinds))
    }

    fn branch(
        &mut self,
        condition: Var,
        [then, otherwise]: [(BlockId, Kinds); 2],
        span: Span,
        is_written: bool,
    ) -> Value {
        let condition = self.builder.atom(condition);
        let op = Op::If { condition, then: then.0, otherwise: otherwise.0 };
        let var = match is_written {
            true => self.builder.emit(op, span),
            false => self.builder.emit_plumbing(op, span),
        };
        Value { var, kinds: then.1 | otherwise.1 }
    }

    /// Fails as an operation does that is given the wrong kind of value.
    fn refuse(&mut self, message: &str, span: Span) -> Value {
        let message = self.builder.constant(Datum::text(Kinds::STRING, message), Shape::Any);
        let here = self.boolean(false);
        let throw = Dynamic::Throw(FailureKind::Primitive);
        Value { var: self.plumbing(throw, &[message, message, here], span), kinds: Kinds::NONE }
    }

    fn boolean(&mut self, holds: bool) -> Var {
        self.builder.constant(Datum::Bool(holds), Shape::Bool)
    }

    fn operation(&mut self, primitive: impl IntoPrimitive, operands: &[Var]) -> Op {
        Op::Primitive(primitive.into_primitive(), self.builder.atoms(operands))
    }

    fn written(&mut self, primitive: impl IntoPrimitive, operands: &[Var], span: Span) -> Var {
        let op = self.operation(primitive, operands);
        self.builder.emit(op, span)
    }

    fn plumbing(&mut self, primitive: impl IntoPrimitive, operands: &[Var], span: Span) -> Var {
        let op = self.operation(primitive, operands);
        self.builder.emit_plumbing(op, span)
    }
}

trait IntoPrimitive {
    fn into_primitive(self) -> Primitive;
}

impl IntoPrimitive for Primitive {
    fn into_primitive(self) -> Primitive {
        self
    }
}

impl IntoPrimitive for Dynamic {
    fn into_primitive(self) -> Primitive {
        Primitive::Dynamic(self)
    }
}
