//! Type errors, and how they are worded.

use casuist_core::{Diagnostic, Sources, Span};

use crate::subtype::is_subtype;
use crate::types::{Cause, Member, Origin, Shape, Type};
use crate::{Checker, Typed};
use casuist_racket_syntax::syntax::{Fault, Syntax};

/// The longest source text that a message quotes.
const MAX_QUOTED: usize = 40;

pub struct Error {
    pub span: Span,
    pub message: String,
    label: String,
    notes: Vec<(Span, String)>,
    help: Option<String>,
}

pub enum Failure {
    Error(Box<Error>),
    /// It uses a definition whose own error has been noted.
    Consequence,
}

pub type Checked<T> = Result<T, Failure>;

impl Error {
    pub fn new(site: &Syntax, message: impl Into<String>) -> Error {
        Error::from(site.fault(message))
    }

    pub fn labelled(self, label: impl Into<String>) -> Error {
        Error { label: label.into(), ..self }
    }

    pub fn noting(mut self, span: Span, note: impl Into<String>) -> Error {
        self.notes.push((span, note.into()));
        self
    }

    pub fn with_help(self, help: impl Into<String>) -> Error {
        Error { help: Some(help.into()), ..self }
    }

    /// Says where a value became symbolic.
    pub fn tracing(self, origin: Option<Origin>) -> Error {
        let Some(Origin { span, cause }) = origin else { return self };
        let note = match cause {
            Cause::Constant => "it comes from this symbolic constant",
            Cause::Merge => "it becomes symbolic here, where the branches of this test are merged",
            Cause::Annotation => "this type lets it be symbolic",
            Cause::Call => "it becomes symbolic here",
        };
        self.noting(span, note)
    }

    pub fn describe(&self, sources: &Sources) -> Diagnostic {
        let main = Diagnostic::new(&self.message).at(sources.locate(self.span), &self.label);
        let all =
            self.notes.iter().fold(main, |all, (span, note)| all.at(sources.locate(*span), note));
        Diagnostic { help: self.help.clone(), ..all }
    }
}

impl From<Fault> for Error {
    fn from(Fault { span, message, .. }: Fault) -> Error {
        Error { span, message, label: String::new(), notes: Vec::new(), help: None }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Error(Box::new(error))
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        Error::from(fault).into()
    }
}

fn wholly_concrete(ty: &Type) -> Type {
    let members = ty.members.iter().map(|member| match &member.shape {
        Shape::Container(kind, contents) => {
            Shape::Container(*kind, contents.iter().map(wholly_concrete).collect())
        }
        Shape::Any => Shape::Deep,
        other => other.clone(),
    });
    Type::new(members.map(Member::concrete), false)
}

impl Checker<'_> {
    /// Its text in quotes if that is short, or else `otherwise`.
    pub(super) fn quote(&self, syntax: &Syntax, otherwise: &str) -> String {
        if let Some(symbol) = syntax.symbol().filter(|_| syntax.written) {
            return format!("`{symbol}`");
        }
        let location = self.host.sources().locate(syntax.span);
        match location.text() {
            text if text.len() <= MAX_QUOTED && !text.contains('\n') => format!("`{text}`"),
            _ => otherwise.into(),
        }
    }

    /// `user` is what wants the value, such as a function's name in quotes.
    pub(super) fn mismatch(
        &self,
        user: &str,
        value: &Syntax,
        given: &Type,
        wanted: &Type,
    ) -> Error {
        let text = self.quote(value, "this");
        let origin = given.find_origin();
        if origin.is_none() || !is_subtype(&wholly_concrete(given), wanted) {
            let error =
                Error::new(value, format!("{user} expects {wanted}, but {text} has type {given}"));
            let may_fit =
                given.members.iter().any(|m| is_subtype(&given.with_members([m.clone()]), wanted));
            return match given.is_union && may_fit {
                true => {
                    error.with_help("rule out the other cases with a test, or with `assert-type`")
                }
                false => error,
            };
        }
        let how = if given.is_concrete() { "may hold a symbolic value" } else { "may be symbolic" };
        Error::new(value, format!("{text} {how}, but {user} needs a concrete value"))
            .labelled(format!("expected {wanted}, given {given}"))
            .tracing(origin)
    }

    /// Blames one branch of the expression, if one is wrong by itself.
    pub(super) fn expect_of(
        &self,
        user: &str,
        value: &Syntax,
        typed: &Typed,
        wanted: &Type,
    ) -> Checked<()> {
        self.expect(user, value, &typed.ty, wanted).or_else(|whole| {
            typed.results.iter().try_for_each(|(part, ty)| self.expect(user, part, ty, wanted))?;
            Err(whole)
        })
    }

    pub(super) fn expect(
        &self,
        user: &str,
        value: &Syntax,
        given: &Type,
        wanted: &Type,
    ) -> Checked<()> {
        match is_subtype(given, wanted) {
            true => Ok(()),
            false => Err(self.mismatch(user, value, given, wanted).into()),
        }
    }
}
