//! `struct-copy`.

use crate::expand::{Expander, ScopeId};
use crate::syntax::{Parsed, Syntax};
use crate::tree::Expr;

impl Expander {
    pub(in crate::expand) fn structure_copy(
        &mut self,
        syntax: &Syntax,
        scope: ScopeId,
    ) -> Parsed<Expr> {
        let [name, original, changes @ ..] = syntax.operands()? else {
            return Err(syntax.malformed());
        };
        let view = self.view_of(name, scope)?;
        let old = self.fresh(syntax);
        let predicate = self.name_for(syntax, "predicate", view.predicate);
        let checked = syntax.form("copied", [predicate, original.clone()]);
        let mut clauses = vec![syntax.make_list([old.clone(), checked])];
        let mut fields: Vec<Option<Syntax>> = vec![None; view.accessors.len()];
        for change in changes {
            let (field, owner, value) = match change.list() {
                Some([field, value]) => (field, view.tag, value),
                Some([field, option, parent, value]) if option.keyword() == Some("parent") => {
                    (field, self.tag_of(parent, scope)?, value)
                }
                _ => return Err(change.fault("expected a field and its value in brackets")),
            };
            let mut own = self.fields_of(owner).iter().enumerate().skip(self.inherited(owner));
            let index = own.find(|(_, known)| field.symbol() == Some(&known.name));
            let slot =
                index.and_then(|(index, _)| fields.get_mut(index)).filter(|slot| slot.is_none());
            let slot = slot.ok_or_else(|| field.fault("the structure has no such field to set"))?;
            clauses
                .push(syntax.make_list([slot.insert(self.fresh(syntax)).clone(), value.clone()]));
        }
        let constructor = view.constructor.ok_or_else(|| syntax.malformed())?;
        let mut call = vec![self.name_for(syntax, "constructor", constructor)];
        for (field, &accessor) in fields.into_iter().zip(&view.accessors) {
            let accessor = self.name_for(syntax, "accessor", accessor);
            call.push(field.unwrap_or_else(|| syntax.make_list([accessor, old.clone()])));
        }
        self.expression(
            &syntax.form("let", [syntax.make_list(clauses), syntax.make_list(call)]),
            scope,
        )
    }
}
