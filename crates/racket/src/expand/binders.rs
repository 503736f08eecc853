//! `let` and its relatives.

use super::{Expander, ScopeId};
use crate::syntax::{Parsed, Syntax};
use crate::tree::{Expr, Home, MakeExpr, Node, Statement};

impl Expander {
    /// `let`, `let*`, `let-values` or `let*-values`.
    pub(super) fn binder(&mut self, form: &str, syntax: &Syntax, outer: ScopeId) -> Parsed<Expr> {
        let [clauses, body @ ..] = syntax.operands()? else { return Err(syntax.malformed()) };
        if form == "let" && clauses.name().is_some() {
            return self.named_let(syntax, outer);
        }
        let is_sequential = form.contains('*');
        let mut inner = self.new_scope(Some(outer));
        let mut statements = Vec::new();
        for clause in clauses.expect_list()? {
            let (target, value) = clause.couple()?;
            let visible = if is_sequential { inner } else { outer };
            if is_sequential {
                inner = self.new_scope(Some(inner));
            }
            let definitions = match form.ends_with("values") {
                true => self.unpack(clause, target.expect_list()?, value),
                false => vec![(target.clone(), value.clone())],
            };
            for (index, (name, value)) in definitions.iter().enumerate() {
                let variable = self.declare(name, inner, Home::Local)?;
                let scope = if index == 0 { visible } else { inner };
                let value = self.named_expression(value, variable, scope)?;
                statements.push(Statement::Define(variable, value));
            }
        }
        Ok(self.body(syntax, body, inner)?.after(statements))
    }

    /// Definitions of one name each that bind `names` to the results of `value`. Only the first
    /// holds code of the user's.
    pub(super) fn unpack(
        &mut self,
        site: &Syntax,
        names: &[Syntax],
        value: &Syntax,
    ) -> Vec<(Syntax, Syntax)> {
        if let [name] = names {
            return vec![(name.clone(), value.clone())];
        }
        let packed = self.fresh(site);
        let results = site.form("%results", [value.clone()]);
        let checked = site.form("receive", [site.make_index(names.len()), results]);
        let part = |(index, name): (usize, &Syntax)| {
            (name.clone(), site.form("%part-at", [packed.clone(), site.make_index(index)]))
        };
        let first = (packed.clone(), site.form("%results", [checked]));
        [first].into_iter().chain(names.iter().enumerate().map(part)).collect()
    }

    fn named_let(&mut self, syntax: &Syntax, outer: ScopeId) -> Parsed<Expr> {
        let [name, clauses, body @ ..] = syntax.operands()? else { return Err(syntax.malformed()) };
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for clause in clauses.expect_list()? {
            let (parameter, value) = clause.couple()?;
            parameter.expect_name()?;
            parameters.push(parameter.clone());
            arguments.push(self.expression(value, outer)?);
        }
        let inner = self.new_scope(Some(outer));
        let variable = self.declare(name, inner, Home::Local)?;
        let parts = [clauses.make_list(parameters)].into_iter().chain(body.iter().cloned());
        let function = self.named_expression(&syntax.form("lambda", parts), variable, inner)?;
        let call = syntax.expr(Node::Call(Box::new(name.local(variable)), arguments));
        Ok(call.after(vec![Statement::Functions(vec![(variable, function)])]))
    }

    pub(super) fn letrec(&mut self, syntax: &Syntax, scope: ScopeId) -> Parsed<Expr> {
        let [clauses, body @ ..] = syntax.operands()? else { return Err(syntax.malformed()) };
        let mut forms = Vec::new();
        for clause in clauses.expect_list()? {
            let (name, value) = clause.couple()?;
            name.expect_name()?;
            forms.push(clause.form("define", [name.clone(), value.clone()]));
        }
        forms.push(syntax.block(body));
        self.body(syntax, &forms, scope)
    }

    /// `begin` in an expression.
    pub(super) fn sequence(&mut self, forms: &[Syntax], scope: ScopeId) -> Parsed<Expr> {
        let mut all = self.expressions(forms, scope)?;
        let last = all.pop().expect("at least one form");
        Ok(last.after(all.into_iter().map(Statement::Run).collect()))
    }
}
