//! Assertions about types: `check-type` and its like. What they say of values is left to the run.

use crate::errors::{Checked, Error, Failure};
use crate::scope::Scope;
use crate::subtype::is_subtype;
use crate::types::{Base, Type};
use crate::{Checker, Typed, is_arrow, is_colon, renamed};
use casuist_racket_syntax::syntax::Syntax;

impl Checker<'_> {
    /// One that does not hold is noted, and checking goes on.
    pub(super) fn assertion(
        &mut self,
        which: &str,
        form: &Syntax,
        scope: &Scope,
    ) -> Checked<Typed> {
        let result = match self.nested(form, |this| this.judge(which, form, scope)) {
            Err(Failure::Consequence) => Err(form
                .fault("this cannot be checked: it uses a definition that has an error")
                .into()),
            result => result,
        };
        let erased =
            self.recover(result).flatten().unwrap_or_else(|| self.erased(form, "void", []));
        Ok(Typed::new(Type::base(Base::Unit), erased))
    }

    /// Gives the check that is made at run time, if there is one.
    fn judge(&mut self, which: &str, form: &Syntax, scope: &Scope) -> Checked<Option<Syntax>> {
        let user = format!("`{which}`");
        let thunk = |this: &Self, body| this.erased(form, "lambda", [form.make_list([]), body]);
        Ok(Some(match (which, form.operands()?) {
            ("typecheck-fail", [subject, ..]) => {
                return self.rejection(subject, form, scope).map(|()| None);
            }
            ("check-not-type", [subject, colon, ty]) if is_colon(colon) => {
                let (given, ty) =
                    (self.expression(subject, None, scope)?.ty, self.read_type(ty, scope)?);
                if is_subtype(&given, &ty) {
                    let message = format!(
                        "{} should not have type {ty}, but it does",
                        self.quote(subject, "this")
                    );
                    return Err(Error::new(subject, message)
                        .labelled(format!("its type is {given}"))
                        .into());
                }
                return Ok(None);
            }
            ("check-type" | "check-type+asserts", [subject, colon, ty, rest @ ..])
                if is_colon(colon) =>
            {
                let ty = self.read_type(ty, scope)?;
                let actual = self.against(&user, subject, &ty, scope)?.erased;
                match (which, rest) {
                    ("check-type", []) => return Ok(None),
                    ("check-type", [arrow, value]) if is_arrow(arrow) => {
                        let value = self.expression(value, None, scope)?.erased;
                        self.erased(form, "check-equal?", [actual, value])
                    }
                    ("check-type+asserts", [arrow, value, asserted]) if is_arrow(arrow) => {
                        let expected = [
                            self.expression(value, None, scope)?.erased,
                            self.expression(asserted, None, scope)?.erased,
                        ];
                        self.check_with_assertions(form, actual, expected)
                    }
                    _ => return Err(form.malformed().into()),
                }
            }
            ("check-type+output", [subject, arrow, text]) if is_arrow(arrow) => {
                let subject = self.expression(subject, None, scope)?.erased;
                let text = self.against(&user, text, &Type::base(Base::String), scope)?.erased;
                let output = self.erased(form, "with-output-to-string", [thunk(self, subject)]);
                self.erased(form, "check", [self.untyped(form, "string-contains?"), output, text])
            }
            ("check-runtime-exn", [subject, ..]) => {
                let subject = self.expression(subject, None, scope)?.erased;
                self.erased(
                    form,
                    "check-exn",
                    [self.untyped(form, "exn:fail?"), thunk(self, subject)],
                )
            }
            _ => return Err(form.malformed().into()),
        }))
    }

    /// The subject may be a definition. The wording that `#:with-msg` asks for is not compared.
    fn rejection(&mut self, subject: &Syntax, form: &Syntax, scope: &Scope) -> Checked<()> {
        let (widened, errors) = (self.lessons.widened.clone(), self.errors.len());
        let (inner, mut items) = (scope.child(), Vec::new());
        let result = self
            .scan(subject, &inner, false, &mut items)
            .and_then(|()| self.items(&items, None, &inner, false));
        // What is not run must not change the types of what is.
        self.lessons.widened = widened;
        let has_failed = self.errors.drain(errors..).count() > 0;
        match result {
            Err(Failure::Consequence) => Err(Failure::Consequence),
            Ok(_) if !has_failed => Err(form
                .fault(format!(
                    "{} should be rejected, but it is well typed",
                    self.quote(subject, "this")
                ))
                .into()),
            _ => Ok(()),
        }
    }

    fn check_with_assertions(
        &mut self,
        form: &Syntax,
        actual: Syntax,
        expected: [Syntax; 2],
    ) -> Syntax {
        let names = ["value", "asserted"].map(|name| renamed(form, &self.host.fresh(name)));
        let clause = form.make_list([
            form.make_list(names.clone()),
            self.erased(form, "with-asserts", [actual]),
        ]);
        let check = self.erased(
            form,
            "check-equal?",
            [self.erased(form, "list", names), self.erased(form, "list", expected)],
        );
        self.erased(form, "let-values", [form.make_list([clause]), check])
    }
}
