//! The syntax of Jay and of its predecessor, natodefa.

mod lexer;
mod parser;
mod patterns;

use std::path::Path;

use casuist_core::{Number, Span};

pub(crate) use parser::parse;

/// Deeper code is refused, so that whatever walks it may recurse.
pub(crate) const MAX_NESTING: u32 = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Jay,
    Natodefa,
}

impl Dialect {
    pub(crate) fn of_path(path: &Path) -> Option<Dialect> {
        match path.extension()?.to_str()? {
            "jay" => Some(Dialect::Jay),
            "natodefa" => Some(Dialect::Natodefa),
            _ => None,
        }
    }
}

/// Why a text is no program.
#[derive(Debug)]
pub(crate) struct Problem {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Problem {
        Problem { span, message: message.into(), help: None }
    }

    pub(crate) fn too_deep(span: Span) -> Problem {
        Problem::new(span, format!("this is nested more than {MAX_NESTING} deep"))
    }
}

/// Expressions by index, so that dropping a deep one does not recurse.
#[derive(Debug)]
pub(crate) struct Tree {
    pub expressions: Vec<Expression>,
    pub root: Id,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Id(u32);

impl std::ops::Index<Id> for Tree {
    type Output = Expression;
    fn index(&self, id: Id) -> &Expression {
        &self.expressions[id.0 as usize]
    }
}

#[derive(Debug)]
pub(crate) struct Expression {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Form {
    Integer(Number),
    Bool(bool),
    Input,
    Variable(Name),
    Function(Vec<Name>, Id),
    Call(Id, Vec<Id>),
    Let(Vec<Binding>, Id),
    If(Id, Id, Id),
    Match(Id, Vec<Arm>),
    Binary(Operator, Id, Id),
    Not(Id),
    Assert(Id),
    Assume(Id),
    /// Sorted by label, which is the order of evaluation.
    Record(Vec<(Name, Id)>),
    Field(Id, Name),
    Variant(Name, Id),
    List(Vec<Id>),
}

#[derive(Debug)]
pub(crate) enum Binding {
    Value(Name, Id),
    Function(Definition),
    Recursive(Vec<Definition>),
}

impl Binding {
    pub(crate) fn names(&self) -> Vec<&Name> {
        match self {
            Binding::Value(name, _) | Binding::Function(Definition { name, .. }) => vec![name],
            Binding::Recursive(group) => group.iter().map(|member| &member.name).collect(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Definition {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Id,
}

#[derive(Debug)]
pub(crate) struct Arm {
    pub pattern: Pattern,
    /// Of the pattern.
    pub span: Span,
    pub body: Id,
}

#[derive(Debug)]
pub(crate) enum Pattern {
    /// A name, or `_`.
    Any(Name),
    Integer,
    Bool,
    Function,
    Variant(Name, Name),
    Empty,
    Pair(Name, Name),
    /// Labels with the names that they bind. An open record may have other labels too.
    Record {
        fields: Vec<(Name, Name)>,
        is_open: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Pair,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}
