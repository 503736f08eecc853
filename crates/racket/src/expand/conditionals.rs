//! `and`, `or`, `when`, `unless`, `cond` and `case`.

use casuist_core::Datum;

use super::{Expander, ScopeId};
use crate::syntax::{Kind, Parsed, Syntax};
use crate::tree::{Expr, Home, MakeExpr, Node, Statement};

fn branch(test: &Syntax, parts: [Expr; 3]) -> Expr {
    test.expr(Node::If(Box::new(parts)))
}

impl Expander {
    pub(super) fn junction(
        &mut self,
        site: &Syntax,
        operands: &[Syntax],
        is_and: bool,
        scope: ScopeId,
    ) -> Parsed<Expr> {
        let constant = |value| site.expr(Node::Constant(Datum::Bool(value)));
        let [first, rest @ ..] = operands else { return Ok(constant(is_and)) };
        let test = self.expression(first, scope)?;
        if rest.is_empty() {
            return Ok(test);
        }
        let rest = self.nested(first, |this| this.junction(site, rest, is_and, scope))?;
        Ok(match is_and {
            true => branch(first, [test, rest, constant(false)]),
            false => self.keeping(first, test, |value| value, rest),
        })
    }

    /// A branch whose first arm is made from the value of the test.
    fn keeping(
        &mut self,
        site: &Syntax,
        test: Expr,
        then: impl FnOnce(Expr) -> Expr,
        otherwise: Expr,
    ) -> Expr {
        let value = self.new_variable("test".into(), site.span, Home::Local);
        let parts = [site.local(value), then(site.local(value)), otherwise];
        branch(site, parts).after(vec![Statement::Define(value, test)])
    }

    pub(super) fn one_armed(
        &mut self,
        syntax: &Syntax,
        is_when: bool,
        scope: ScopeId,
    ) -> Parsed<Expr> {
        let [test, body @ ..] = syntax.operands()? else { return Err(syntax.malformed()) };
        let (value, body) = (self.expression(test, scope)?, self.body(syntax, body, scope)?);
        let void = syntax.void();
        Ok(branch(test, if is_when { [value, body, void] } else { [value, void, body] }))
    }

    pub(super) fn cond(
        &mut self,
        site: &Syntax,
        clauses: &[Syntax],
        scope: ScopeId,
    ) -> Parsed<Expr> {
        let [clause, rest @ ..] = clauses else { return Ok(site.void()) };
        let Some([test, body @ ..]) = clause.list() else {
            return Err(clause.fault("expected a test and a result in brackets"));
        };
        if self.is_form(test, "else", scope)? {
            return match rest {
                [] => self.body(clause, body, scope),
                _ => Err(clause.fault("`else` must come last")),
            };
        }
        let value = self.expression(test, scope)?;
        let others = |this: &mut Self| this.nested(clause, |this| this.cond(site, rest, scope));
        Ok(match body {
            [] => {
                let otherwise = others(self)?;
                self.keeping(test, value, |value| value, otherwise)
            }
            [arrow, receiver] if arrow.symbol() == Some("=>") => {
                let (receiver, otherwise) = (self.expression(receiver, scope)?, others(self)?);
                let then = |value| clause.expr(Node::Call(Box::new(receiver), vec![value]));
                self.keeping(test, value, then, otherwise)
            }
            _ => branch(test, [value, self.body(clause, body, scope)?, others(self)?]),
        })
    }

    pub(super) fn case(&mut self, syntax: &Syntax, scope: ScopeId) -> Parsed<Expr> {
        let [subject, clauses @ ..] = syntax.operands()? else { return Err(syntax.malformed()) };
        let key = self.fresh(syntax);
        let mut rewritten = Vec::new();
        for clause in clauses {
            let Some([data, body @ ..]) = clause.list().filter(|items| items.len() > 1) else {
                return Err(clause.fault("expected a list of values and a result in brackets"));
            };
            if self.is_form(data, "else", scope)? {
                rewritten.push(clause.clone());
                continue;
            }
            let tests = data
                .expect_list()?
                .iter()
                .map(|datum| Syntax { written: datum.written, ..is_literal(&key, datum) });
            let test = Syntax { written: data.written, ..data.form("or", tests) };
            rewritten.push(clause.make_list([test].into_iter().chain(body.iter().cloned())));
        }
        self.expression(&syntax.bind(&key, subject.clone(), syntax.form("cond", rewritten)), scope)
    }
}

/// The test that `subject` is `equal?` to a quoted datum.
pub fn is_literal(subject: &Syntax, datum: &Syntax) -> Syntax {
    match &datum.kind {
        Kind::List(items) if items.is_empty() => datum.form("%null?", [subject.clone()]),
        Kind::String(_) => datum.form("equal?", [subject.clone(), datum.quoted()]),
        _ if datum.height == 0 => datum.form("%equal", [subject.clone(), datum.quoted()]),
        _ => datum.form("equal?", [subject.clone(), datum.quoted()]),
    }
}
