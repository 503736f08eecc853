//! Checked expressions. Two are equal if they are the same tree, wherever they are written.

use casuist_core::ir::Primitive;
use casuist_core::{Datum, Span};

use super::{GlobalId, ScopeId, Type};

#[derive(Debug, PartialEq)]
pub struct Expr {
    pub form: Form,
    /// In the order of evaluation.
    pub parts: Vec<Expr>,
    pub at: Placed,
    /// Whether it is a number, date or duration as it stands in the source.
    pub is_literal: bool,
    /// For a comparison, the type of its operands.
    pub compared: Option<Type>,
}

/// A span that comparisons ignore.
#[derive(Clone, Copy, Debug)]
pub struct Placed(pub Span);

impl PartialEq for Placed {
    fn eq(&self, _: &Placed) -> bool {
        true
    }
}

#[derive(Debug, PartialEq)]
pub enum Form {
    Constant(Datum, Type),
    /// Of the function being defined.
    Parameter(usize),
    /// Counted from the outermost binding in force, so that its name does not matter.
    Local(usize),
    /// Of the enclosing scope.
    Variable(usize),
    Global(GlobalId),

    Primitive(Primitive),
    /// A primitive that the user did not write.
    Implied(Primitive),
    /// The same number under another type.
    Cast,
    If {
        is_written: bool,
    },
    /// Binds the first part in the second.
    Let,
    /// The scrutinee, then the body of each arm.
    Match(Vec<Arm>),
    /// The list, then a body in which the element is bound.
    Visit(Visit),
    /// The initial value, the list, then a body that binds the accumulator and then the element.
    Fold(Type),
    /// The callee, then the arguments, or one tuple of `spread` of them. `implicit` adds more, by
    /// their final position.
    Call {
        spread: Option<usize>,
        implicit: Vec<(usize, Datum)>,
    },
    /// A part for each of the scope's inputs that is given.
    CallScope {
        scope: ScopeId,
        given: Vec<bool>,
    },
    /// The condition, then the value.
    Assert,
    Impossible,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    Map,
    Filter,
    Any,
    Find,
}

#[derive(Debug, PartialEq)]
pub struct Arm {
    pub cases: Vec<u32>,
    /// Whether the payload is bound in the body.
    pub binds: bool,
    pub at: Placed,
    pub twins: Twins,
}

/// The arms with an equal body that were folded into another. Comparisons ignore them.
#[derive(Debug, Default)]
pub struct Twins(pub Vec<(Arm, Expr)>);

impl PartialEq for Twins {
    fn eq(&self, _: &Twins) -> bool {
        true
    }
}

impl Arm {
    pub fn new(cases: Vec<u32>, binds: bool, span: Span) -> Arm {
        Arm { cases, binds, at: Placed(span), twins: Twins::default() }
    }
}

impl Expr {
    pub fn new(form: Form, parts: impl Into<Vec<Expr>>, span: Span) -> Expr {
        Expr { form, parts: parts.into(), at: Placed(span), is_literal: false, compared: None }
    }

    pub fn leaf(form: Form, span: Span) -> Expr {
        Expr::new(form, [], span)
    }

    pub fn implied(primitive: Primitive, parts: impl Into<Vec<Expr>>, span: Span) -> Expr {
        Expr::new(Form::Implied(primitive), parts, span)
    }

    pub fn part_of_local(level: usize, index: u32, span: Span) -> Expr {
        Expr::implied(Primitive::Field(index), [Expr::leaf(Form::Local(level), span)], span)
    }

    pub fn span(&self) -> Span {
        self.at.0
    }

    /// Itself and everything within it.
    pub fn all(&self) -> impl Iterator<Item = &Expr> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let next = waiting.pop()?;
            waiting.extend(&next.parts);
            Some(next)
        })
    }

    /// Each read of a scope variable.
    pub fn reads(&self) -> impl Iterator<Item = (usize, Span)> {
        self.all().filter_map(|expr| match expr.form {
            Form::Variable(index) => Some((index, expr.span())),
            _ => None,
        })
    }
}
