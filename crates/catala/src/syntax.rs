//! Catala as it is written.

mod cursor;
mod expressions;
mod items;
mod lexer;
mod list_expressions;
pub mod literate;
mod near_misses;

use std::fmt;
use std::sync::Arc;

use casuist_core::ir::{DateRounding, Primitive};
use casuist_core::{Datum, Heading, SourceId, Span};

use crate::dialect::{Builtin, Dialect};
use crate::problem::Problem;
use cursor::Parser;
use literate::Piece;

/// Gives the name by which a word of the source is known.
pub type Renaming = fn(&str) -> &str;

pub struct File {
    pub parts: Vec<Part>,
    pub headings: Vec<Heading>,
    /// Each `#[error.message]`, with the token that follows it.
    pub messages: Vec<(Span, String)>,
}

pub fn parse_file(
    text: &str,
    source: SourceId,
    dialect: Dialect,
    rename: Renaming,
    problems: &mut Vec<Problem>,
) -> File {
    let (pieces, headings) = literate::read(text, source, dialect, problems);
    let (mut parts, mut messages) = (Vec::new(), Vec::new());
    for piece in pieces {
        match piece {
            Piece::Directive(directive) => parts.push(Part::Directive(directive)),
            Piece::Code { span, is_public } => {
                let mut parser = Parser::new(text, span, dialect, rename, problems);
                let items = parser.items();
                messages.append(&mut parser.messages);
                parts.extend(items.into_iter().map(|item| Part::Item { item, is_public }));
            }
        }
    }
    File { parts, headings, messages }
}

/// Reads all of `text` as one expression.
pub fn parse_expression(text: &str, source: SourceId, dialect: Dialect) -> Result<Expr, Problem> {
    let span = Span { source, start: 0, end: text.len() as u32 };
    let mut problems = Vec::new();
    let expression = Parser::new(text, span, dialect, |name| name, &mut problems).only_expression();
    problems.into_iter().next().map_or(expression, Err)
}

pub enum Part {
    Directive(Directive),
    Item { item: Item, is_public: bool },
}

pub enum Directive {
    Include(Name),
    Module { name: Name, is_external: bool },
    Using { module: Name, alias: Name },
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Arc<str>,
    pub span: Span,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A name after the modules, and perhaps the type, that it is found in.
pub struct Qualified {
    pub path: Vec<Name>,
    pub name: Name,
}

pub enum Item {
    Structure { name: Name, fields: Vec<Declared> },
    Enumeration { name: Name, cases: Vec<(Name, Option<Type>)> },
    ExternalType(Name),
    Scope { name: Name, is_test: bool, members: Vec<Member> },
    Global { declared: Declared, body: Option<Expr> },
    ScopeBody { scope: Name, condition: Option<Expr>, statements: Vec<Statement> },
}

/// A field, variable or top-level name with its type.
pub struct Declared {
    pub name: Name,
    /// None for a condition.
    pub content: Option<Type>,
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    pub name: Name,
    pub content: Type,
    /// Callers leave it out, and it receives the place of the call.
    pub is_implicit: bool,
}

pub struct Type {
    pub form: TypeForm,
    pub span: Span,
}

pub enum TypeForm {
    Builtin(Builtin),
    Date,
    Named(Qualified),
    Anything(Option<Name>),
    List(Box<Type>),
    Optional(Box<Type>),
    Tuple(Vec<Type>),
}

pub enum Member {
    Variable { declared: Declared, supply: Supply, is_output: bool, states: Vec<Name> },
    SubScope { name: Name, scope: Qualified, is_output: bool },
}

/// Who gives a variable its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Supply {
    Input,
    /// The caller, or else the scope.
    Context,
    Internal,
}

pub enum Statement {
    Definition(Box<Definition>),
    Assertion(Expr, Span),
    Rounding(DateRounding, Span),
}

pub struct Definition {
    pub label: Option<Name>,
    /// For an exception, the label that it names, if any.
    pub exception: Option<Option<Name>>,
    /// A variable, or a sub-scope and its input.
    pub target: Vec<Name>,
    pub parameters: Vec<Name>,
    pub state: Option<Name>,
    pub condition: Option<Expr>,
    pub consequence: Expr,
    pub span: Span,
}

pub struct Expr {
    pub form: Form,
    pub span: Span,
}

type Sub = Box<Expr>;

pub enum Form {
    Literal(Datum, Scalar),
    /// A value of the named type, given as JSON text.
    Json(Qualified, String),
    Name {
        name: Qualified,
        state: Option<Name>,
    },
    Builtin(Builtin),
    Parenthesised(Sub),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Structure(Qualified, Vec<(Name, Expr)>),
    Replace(Sub, Vec<(Name, Expr)>),
    Constructor(Qualified, Option<Sub>),
    Field(Sub, Qualified),
    /// Counted from 1.
    Component(Sub, usize),
    Call(Sub, Vec<Expr>),
    CallScope(Qualified, Vec<(Name, Expr)>),
    Unary(Operator, Sub),
    Binary(Operator, Sub, Sub),
    If(Sub, Sub, Sub),
    Let(Vec<Name>, Sub, Sub),
    Match(Sub, Vec<Arm>),
    Test(Sub, Pattern),
    /// The span is that of the keyword and the condition.
    Assert(Sub, Span, Sub),
    Contains(Sub, Sub),
    Sum(Type, Sub),
    Traverse(Box<Traversal>),
}

/// The types that have literals, and that an operator's suffix can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Boolean,
    Integer,
    Decimal,
    Money,
    Date,
    Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator {
    /// What it means on plain numbers, booleans or lists.
    pub primitive: Primitive,
    pub suffix: Option<Scalar>,
    pub span: Span,
}

pub struct Arm {
    /// None for the wildcard.
    pub pattern: Option<Pattern>,
    pub body: Expr,
    pub span: Span,
}

pub struct Pattern {
    pub constructor: Qualified,
    pub binders: Vec<Name>,
}

/// An operation that visits the elements of a list.
pub struct Traversal {
    /// Several take a tuple apart.
    pub binders: Vec<Name>,
    pub list: Expr,
    pub goal: Goal,
}

/// Where there is no key, the elements themselves are compared.
pub enum Goal {
    Map { filter: Option<Expr>, result: Expr },
    Filter(Expr),
    Exists(Expr),
    ForAll(Expr),
    Find(Expr),
    Fold { accumulator: Vec<Name>, initial: Expr, step: Expr },
    Extremum { is_maximum: bool, key: Option<Expr>, fallback: Option<Expr> },
    Sort { descending: bool, keys: Vec<Expr> },
}
