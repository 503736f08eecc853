//! Fully expanded code: no macros, and every name resolved to its variable.

use std::rc::Rc;
use std::sync::Arc;

use casuist_core::ir::{Dynamic, Tag};
use casuist_core::{Datum, Span};

use crate::syntax::Syntax;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(pub usize);

#[derive(Debug)]
pub struct Variable {
    pub name: Rc<str>,
    pub span: Span,
    pub home: Home,
    pub is_assigned: bool,
    /// While expanding: whether code at this point runs only after the variable has its value.
    pub is_ready: bool,
    /// Whether some use may come before it has its value.
    pub is_early: bool,
    /// How often it is named.
    pub uses: usize,
    /// The parameters of the function that it is defined as.
    pub formals: Option<Syntax>,
    /// A function whose body stands in for each direct call.
    pub is_inline: bool,
    /// Of a variable that is not local. One of the library is expanded when it is reached.
    pub definition: Option<Rc<Expr>>,
    /// Why the definition is left out, so that only the code that uses it is unsupported.
    pub shelved: Option<(Arc<str>, Span)>,
    /// Whether it is left out although evaluating it may have an effect.
    pub is_skipped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Local,
    /// By its index.
    Module(usize),
    Library,
}

#[derive(Debug)]
pub struct Expr {
    pub node: Node,
    pub span: Span,
    /// Whether it stands for a choice of the user's.
    pub written: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub variable: VariableId,
    /// Whether this use may come before the variable has its value.
    pub is_early: bool,
}

#[derive(Debug)]
pub enum Node {
    Constant(Datum),
    Variable(Reference),
    Assign(Reference, Box<Expr>),
    If(Box<[Expr; 3]>),
    Lambda(Box<Lambda>),
    Call(Box<Expr>, Vec<Expr>),
    /// A function and the list of its arguments.
    Apply(Box<[Expr; 2]>),
    Primitive(Dynamic, Vec<Expr>),
    Body(Vec<Statement>, Box<Expr>),
    /// The expression's value, or its several values packed in one.
    Results(Box<Expr>),
    /// A body, and a handler that finds the fault in the variable.
    Catch(VariableId, Box<[Expr; 2]>),
    /// The first if the whole program can come by an instance of the structure, else the second.
    IfUsed(Tag, Box<[Expr; 2]>),
    /// The association list of the properties of a value's structure type.
    Properties(Box<Expr>),
    /// With the variables of modules that its text names.
    Unsupported(Arc<str>, Vec<VariableId>),
}

#[derive(Debug)]
pub struct Lambda {
    pub name: Option<Rc<str>>,
    pub parameters: Vec<VariableId>,
    /// As [`casuist_core::ir::Function::variadic`].
    pub variadic: Option<i64>,
    pub body: Expr,
}

#[derive(Debug)]
pub enum Statement {
    Run(Expr),
    Define(VariableId, Expr),
    /// Lambdas that may call each other.
    Functions(Vec<(VariableId, Expr)>),
}

/// Expanded code at the place of a piece of syntax.
pub trait MakeExpr {
    fn expr(&self, node: Node) -> Expr;

    fn unsupported(&self, what: &str) -> Expr {
        self.expr(Node::Unsupported(format!("{what} is not supported").into(), Vec::new()))
    }

    fn void(&self) -> Expr {
        self.expr(Node::Constant(Datum::data(Tag::VOID, Vec::new())))
    }

    fn local(&self, variable: VariableId) -> Expr {
        self.expr(Node::Variable(Reference { variable, is_early: false }))
    }
}

impl MakeExpr for Syntax {
    fn expr(&self, node: Node) -> Expr {
        Expr { node, span: self.span, written: self.written }
    }
}

impl Expr {
    pub fn lambda(&self) -> Option<&Lambda> {
        if let Node::Lambda(lambda) = &self.node { Some(lambda) } else { None }
    }

    /// Visits the expressions directly within, on both sides of an [`Node::IfUsed`].
    pub fn for_each_part<'e>(&'e self, mut visit: impl FnMut(&'e Expr)) {
        match &self.node {
            Node::Constant(_) | Node::Variable(_) | Node::Unsupported(..) => {}
            Node::Assign(_, part) | Node::Results(part) | Node::Properties(part) => visit(part),
            Node::If(parts) => parts.iter().for_each(visit),
            Node::Apply(parts) | Node::Catch(_, parts) | Node::IfUsed(_, parts) => {
                parts.iter().for_each(visit);
            }
            Node::Lambda(lambda) => visit(&lambda.body),
            Node::Call(callee, arguments) => {
                [&**callee].into_iter().chain(arguments).for_each(visit)
            }
            Node::Primitive(_, operands) => operands.iter().for_each(visit),
            Node::Body(statements, last) => {
                for statement in statements {
                    match statement {
                        Statement::Run(part) | Statement::Define(_, part) => visit(part),
                        Statement::Functions(all) => all.iter().for_each(|(_, part)| visit(part)),
                    }
                }
                visit(last);
            }
        }
    }

    /// Gives a function that has no name that of its variable.
    pub fn named(mut self, name: &Rc<str>) -> Expr {
        if let Node::Lambda(lambda) = &mut self.node {
            lambda.name.get_or_insert_with(|| name.clone());
        }
        self
    }

    pub fn after(self, statements: Vec<Statement>) -> Expr {
        if statements.is_empty() {
            return self;
        }
        Expr { span: self.span, written: false, node: Node::Body(statements, Box::new(self)) }
    }
}
