//! Whether the code at hand runs on a concrete path, or may run under a symbolic condition.

use casuist_core::Span;

use crate::Checker;
use crate::errors::Error;
use crate::types::Origin;
use casuist_racket_syntax::syntax::Syntax;

/// Something that encloses the code at hand.
#[derive(Clone, Copy)]
pub enum Enclosure {
    /// A branch on a value that may be symbolic.
    Branch(Span, Option<Origin>),
    /// A function that may be called on any path.
    Function(Span),
    /// A function that is called on concrete paths only.
    Concrete,
    /// A function without a declared type. It becomes `Concrete` if its body needs that.
    Inferred,
}

impl Checker<'_> {
    pub(super) fn is_on_concrete_path(&self) -> bool {
        matches!(self.frames.last(), None | Some(Enclosure::Concrete))
    }

    /// Requires that no symbolic condition lies between the code at hand and the first `level`
    /// frames. A place that was made within those conditions is never merged, and may be changed.
    pub(super) fn require_concrete_path(
        &mut self,
        level: usize,
        site: &Syntax,
        problem: &str,
    ) -> Result<(), Error> {
        let error = || Error::new(site, format!("{problem} on a symbolic path"));
        match self.frames.get_mut(level..).and_then(<[_]>::last_mut) {
            None | Some(Enclosure::Concrete) => Ok(()),
            Some(frame @ Enclosure::Inferred) => {
                *frame = Enclosure::Concrete;
                Ok(())
            }
            Some(Enclosure::Branch(span, origin)) => Err(error()
                .noting(*span, "the path depends on this, which may be symbolic")
                .tracing(*origin)),
            Some(Enclosure::Function(span)) => Err(error()
                .noting(*span, "this function may be called on a symbolic path")
                .with_help(
                    "`define/conc` and the type `C→/conc` allow calls on concrete paths only",
                )),
        }
    }
}
