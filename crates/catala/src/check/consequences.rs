//! Decides which rules have the same consequence, and therefore do not conflict.
//!
//! Catala compares the trees that it gets by desugaring, up to the names of bound variables. This
//! builds trees that are equal exactly when those are. They are never evaluated, so a desugaring that
//! no user could write out is one node.

use std::sync::Arc;

use casuist_core::Datum;
use casuist_core::ir::Primitive as P;
use indexmap::IndexSet;

use super::Typer;
use crate::dialect::Builtin;
use crate::model::*;
use crate::syntax::{self, Form as Written, Goal, Name, Pattern, Scalar, Traversal};

/// Equal for two consequences of one scope if Catala takes them for the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tree(usize);

/// Each distinct tree, once.
#[derive(Default)]
pub struct Trees(IndexSet<(Node, Vec<Tree>), rustc_hash::FxBuildHasher>);

#[derive(PartialEq, Eq, Hash)]
enum Node {
    Literal(Datum, Scalar),
    Json(Option<TypeId>, String),
    /// The implicit argument of a call.
    Location(Datum),
    Parameter(usize),
    /// Counted from the outermost binding.
    Bound(usize),
    Variable(usize),
    Global(GlobalId),
    Tuple,
    Component(usize),
    List,
    Structure(Option<TypeId>),
    Field(Arc<str>),
    /// Of an enumeration, or else of an optional.
    Case(Option<TypeId>, u32),
    /// The scrutinee, then a body for each case.
    Match(Option<TypeId>),
    If,
    /// The values, then the body.
    Let,
    Call,
    CallScope(Option<TypeId>, Vec<Arc<str>>),
    Operator(P),
    Builtin(Builtin),
    Assert,
    Sum(Option<Scalar>),
    Loop(Loop),
}

#[derive(PartialEq, Eq, Hash)]
enum Loop {
    Map,
    Filter,
    Exists,
    ForAll,
    Find,
    Fold,
    Sort { descending: bool },
    Extremum { is_maximum: bool, has_key: bool },
}

impl Trees {
    /// For an expression that `typer` has checked without error.
    pub(super) fn of(&mut self, typer: &Typer, written: &syntax::Expr) -> Tree {
        Desugarer { typer, trees: self, bound: Vec::new(), depth: 0 }.tree(written)
    }
}

struct Desugarer<'a> {
    typer: &'a Typer<'a>,
    trees: &'a mut Trees,
    bound: Vec<(Arc<str>, Binding)>,
    depth: usize,
}

#[derive(Clone, Copy)]
struct Binding {
    tree: Tree,
    /// A name in `(a, b) among …` stands for a component of an unnamed variable.
    is_variable: bool,
}

impl Desugarer<'_> {
    fn node(&mut self, node: Node, parts: impl Into<Vec<Tree>>) -> Tree {
        Tree(self.trees.0.insert_full((node, parts.into())).0)
    }

    fn over<'e>(&mut self, node: Node, parts: impl IntoIterator<Item = &'e syntax::Expr>) -> Tree {
        let parts: Vec<Tree> = parts.into_iter().map(|part| self.tree(part)).collect();
        self.node(node, parts)
    }

    fn truth(&mut self, truth: bool) -> Tree {
        self.node(Node::Literal(Datum::Bool(truth), Scalar::Boolean), [])
    }

    fn named_type(&self, written: &syntax::Expr) -> Option<TypeId> {
        if let Type::Named(id) = self.typer.type_of(written) { Some(id) } else { None }
    }

    fn scalar(&self, written: &syntax::Expr) -> Option<Scalar> {
        if let Type::Scalar(scalar) = self.typer.type_of(written) { Some(scalar) } else { None }
    }

    fn tree(&mut self, written: &syntax::Expr) -> Tree {
        match &written.form {
            Written::Literal(value, scalar) => self.node(Node::Literal(value.clone(), *scalar), []),
            Written::Json(_, text) => {
                self.node(Node::Json(self.named_type(written), text.clone()), [])
            }
            Written::Name { name, state } => {
                if let Some(binding) = self.binding_of(written) {
                    return binding.tree;
                }
                let node = match self.typer.resolve_name(name, state.as_ref(), written.span) {
                    Ok((Expr { form: Form::Parameter(index), .. }, _)) => Node::Parameter(index),
                    Ok((Expr { form: Form::Variable(index), .. }, _)) => Node::Variable(index),
                    Ok((Expr { form: Form::Global(id), .. }, _)) => Node::Global(id),
                    _ => unreachable!("a checked name that is not bound is one of these"),
                };
                self.node(node, [])
            }
            Written::Builtin(builtin) => self.node(Node::Builtin(*builtin), []),
            Written::Parenthesised(inner) => self.tree(inner),
            Written::Tuple(parts) => self.over(Node::Tuple, parts),
            Written::List(elements) => self.over(Node::List, elements),
            Written::Structure(_, fields) => self.structure(written, fields, None),
            Written::Replace(original, fields) => {
                let original = self.tree(original);
                let changed =
                    self.function(&[], |it, old| it.structure(written, fields, Some(old)));
                self.node(Node::Let, [original, changed])
            }
            Written::Constructor(name, payload) => {
                let (enumeration, case) = self.case(name);
                self.over(Node::Case(enumeration, case), payload.as_deref())
            }
            Written::Field(whole, field) => {
                self.over(Node::Field(field.name.text.clone()), [&**whole])
            }
            Written::Component(whole, position) => {
                self.over(Node::Component(position - 1), [&**whole])
            }
            Written::Call(callee, arguments) => self.call(callee, arguments),
            Written::CallScope(_, inputs) => {
                let mut inputs: Vec<_> = inputs.iter().collect();
                inputs.sort_by_key(|(name, _)| &name.text);
                let names = inputs.iter().map(|(name, _)| name.text.clone()).collect();
                let node = Node::CallScope(self.named_type(written), names);
                self.over(node, inputs.iter().map(|(_, value)| value))
            }
            Written::Unary(operator, operand) => {
                self.over(Node::Operator(operator.primitive), [&**operand])
            }
            Written::Binary(operator, left, right) => self.binary(operator.primitive, left, right),
            Written::If(condition, then, otherwise) => {
                self.over(Node::If, [&**condition, then, otherwise])
            }
            Written::Let(names, value, body) => self.binding(names, value, body),
            Written::Match(scrutinee, arms) => {
                let arms = arms.iter().map(|arm| match &arm.pattern {
                    Some(pattern) => (Some(pattern), self.body(&pattern.binders, &arm.body)),
                    None => (None, self.body(&[], &arm.body)),
                });
                let arms: Vec<_> = arms.collect();
                self.matching(scrutinee, &arms)
            }
            Written::Test(scrutinee, pattern) => {
                let arms = [(Some(pattern), self.truth(true)), (None, self.truth(false))];
                self.matching(scrutinee, &arms)
            }
            Written::Assert(condition, _, value) => {
                let parts = [self.tree(condition), self.body(&[], value)];
                self.node(Node::Assert, parts)
            }
            Written::Contains(list, sought) => {
                let test = self.function(&[], |it, element| {
                    let parts = [it.tree(sought), element];
                    it.node(Node::Operator(P::Equal), parts)
                });
                let list = self.tree(list);
                self.node(Node::Loop(Loop::Exists), [list, test])
            }
            Written::Sum(_, list) => self.over(Node::Sum(self.scalar(written)), [&**list]),
            Written::Traverse(traversal) => self.traversal(traversal),
        }
    }

    fn binding_of(&self, written: &syntax::Expr) -> Option<Binding> {
        match &written.form {
            Written::Parenthesised(inner) => self.binding_of(inner),
            Written::Name { name, .. } if name.path.is_empty() => {
                self.bound.iter().rfind(|(known, _)| *known == name.name.text).map(|it| it.1)
            }
            _ => None,
        }
    }

    /// The body of a function of one argument, which several names take apart.
    fn function(&mut self, names: &[Name], body: impl FnOnce(&mut Self, Tree) -> Tree) -> Tree {
        let (argument, outer) = (self.node(Node::Bound(self.depth), []), self.bound.len());
        for (index, name) in names.iter().enumerate() {
            let is_variable = names.len() == 1;
            let tree =
                if is_variable { argument } else { self.node(Node::Component(index), [argument]) };
            self.bound.push((name.text.clone(), Binding { tree, is_variable }));
        }
        self.depth += 1;
        let tree = body(self, argument);
        self.depth -= 1;
        self.bound.truncate(outer);
        tree
    }

    fn body(&mut self, names: &[Name], body: &syntax::Expr) -> Tree {
        self.function(names, |it, _| it.tree(body))
    }

    fn is_variable(&self, tree: Tree) -> bool {
        matches!(self.trees.0[tree.0].0, Node::Bound(_) | Node::Parameter(_))
    }

    /// Gives `user` the `count` components of a tuple, which is named first unless it is written
    /// out or is a variable.
    fn spread(
        &mut self,
        tuple: Tree,
        count: usize,
        is_variable: bool,
        user: impl FnOnce(&mut Self, Vec<Tree>) -> Tree,
    ) -> Tree {
        if let (Node::Tuple, parts) = &self.trees.0[tuple.0] {
            return user(self, parts.clone());
        }
        let apart = |it: &mut Self, whole| {
            let parts = (0..count).map(|index| it.node(Node::Component(index), [whole])).collect();
            user(it, parts)
        };
        if is_variable {
            return apart(self, tuple);
        }
        let body = self.function(&[], apart);
        self.node(Node::Let, [tuple, body])
    }

    fn binding(&mut self, names: &[Name], value: &syntax::Expr, body: &syntax::Expr) -> Tree {
        let bind = |it: &mut Self, mut parts: Vec<Tree>| {
            let (depth, outer) = (it.depth, it.bound.len());
            for name in names {
                let tree = it.node(Node::Bound(it.depth), []);
                it.bound.push((name.text.clone(), Binding { tree, is_variable: true }));
                it.depth += 1;
            }
            parts.push(it.tree(body));
            it.depth = depth;
            it.bound.truncate(outer);
            it.node(Node::Let, parts)
        };
        let tree = self.tree(value);
        if names.len() == 1 {
            return bind(self, vec![tree]);
        }
        // Catala desugars a `let` before it replaces the names of components, and a call after.
        let is_component = self.binding_of(value).is_some_and(|binding| !binding.is_variable);
        self.spread(tree, names.len(), is_component || self.is_variable(tree), bind)
    }

    fn call(&mut self, callee: &syntax::Expr, arguments: &[syntax::Expr]) -> Tree {
        if let Written::Builtin(builtin) = callee.form {
            return self.over(Node::Builtin(builtin), arguments);
        }
        let Type::Function(signature) = self.typer.type_of(callee) else {
            unreachable!("a checked call is of a function")
        };
        let apply = |it: &mut Self, mut parts: Vec<Tree>| {
            parts.push(it.tree(callee));
            if !signature.implicit.is_empty() {
                parts.push(it.node(Node::Location(it.typer.location(callee.span)), []));
            }
            it.node(Node::Call, parts)
        };
        let arguments: Vec<Tree> = arguments.iter().map(|argument| self.tree(argument)).collect();
        match (&arguments[..], signature.parameters.len() - signature.implicit.len()) {
            (&[tuple], count @ 2..) => self.spread(tuple, count, self.is_variable(tuple), apply),
            _ => apply(self, arguments),
        }
    }

    fn binary(&mut self, operator: P, left: &syntax::Expr, right: &syntax::Expr) -> Tree {
        if let (P::And, Written::Test(scrutinee, pattern)) = (operator, &left.form) {
            let arms =
                [(Some(pattern), self.body(&pattern.binders, right)), (None, self.truth(false))];
            return self.matching(scrutinee, &arms);
        }
        if operator == P::NotEqual {
            let equal = self.binary(P::Equal, left, right);
            return self.node(Node::Operator(P::Not), [equal]);
        }
        let types = self.scalar(left).zip(self.scalar(right));
        let is_swapped = types.is_some_and(|(a, b)| super::operators::is_swapped(operator, a, b));
        self.over(Node::Operator(operator), if is_swapped { [right, left] } else { [left, right] })
    }

    /// The fields that are not written come from `original`.
    fn structure(
        &mut self,
        whole: &syntax::Expr,
        written: &[(Name, syntax::Expr)],
        original: Option<Tree>,
    ) -> Tree {
        let (id, world) = (self.named_type(whole), self.typer.world);
        let fields = id.iter().flat_map(|&id| world[id].fields()).map(|(name, _)| {
            match written.iter().find(|(field, _)| field.text == name.text) {
                Some((_, value)) => self.tree(value),
                None => self.node(Node::Field(name.text.clone()), original.as_slice()),
            }
        });
        let fields: Vec<Tree> = fields.collect();
        self.node(Node::Structure(id), fields)
    }

    fn case(&self, name: &syntax::Qualified) -> (Option<TypeId>, u32) {
        self.typer.resolve_case(name).expect("a checked constructor has a case")
    }

    /// An arm with no pattern stands for each case that has none.
    fn matching(&mut self, scrutinee: &syntax::Expr, arms: &[(Option<&Pattern>, Tree)]) -> Tree {
        let enumeration = self.named_type(scrutinee);
        let count = enumeration.map_or(2, |id| self.typer.world[id].cases().len());
        let mut parts = vec![arms[arms.len() - 1].1; count];
        for (pattern, body) in arms {
            if let Some(pattern) = pattern {
                parts[self.case(&pattern.constructor).1 as usize] = *body;
            }
        }
        parts.push(self.tree(scrutinee));
        self.node(Node::Match(enumeration), parts)
    }

    fn zipped(&mut self, list: &syntax::Expr) -> Tree {
        let Written::Tuple(lists) = &list.form else { return self.tree(list) };
        let lists: Vec<Tree> = lists.iter().map(|list| self.zipped(list)).collect();
        self.node(Node::Operator(P::Zip), lists)
    }

    fn traversal(&mut self, Traversal { binders, list, goal }: &Traversal) -> Tree {
        let mut parts = vec![self.zipped(list)];
        let (kind, body) = match goal {
            Goal::Map { filter, result } => {
                if let Some(test) = filter {
                    parts.push(self.body(binders, test));
                    parts = vec![self.node(Node::Loop(Loop::Filter), parts)];
                }
                (Loop::Map, self.body(binders, result))
            }
            Goal::Filter(test) => (Loop::Filter, self.body(binders, test)),
            Goal::Exists(test) => (Loop::Exists, self.body(binders, test)),
            Goal::ForAll(test) => (Loop::ForAll, self.body(binders, test)),
            Goal::Find(test) => (Loop::Find, self.body(binders, test)),
            Goal::Fold { accumulator, initial, step } => {
                parts.push(self.tree(initial));
                (Loop::Fold, self.function(accumulator, |it, _| it.body(binders, step)))
            }
            Goal::Sort { descending, keys } => {
                let key = self.function(binders, |it, element| match &keys[..] {
                    [] => element,
                    [only] => it.tree(only),
                    _ => it.over(Node::Tuple, keys),
                });
                (Loop::Sort { descending: *descending }, key)
            }
            Goal::Extremum { is_maximum, key, fallback } => {
                parts.extend(fallback.as_ref().map(|fallback| self.body(&[], fallback)));
                let kind = Loop::Extremum { is_maximum: *is_maximum, has_key: key.is_some() };
                (kind, self.function(binders, |it, own| key.as_ref().map_or(own, |k| it.tree(k))))
            }
        };
        parts.push(body);
        self.node(Node::Loop(kind), parts)
    }
}
