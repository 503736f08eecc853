//! `contract-out`: the definitions that put contracts around exports.

use super::bodies::Item;
use super::exports::{Exports, plain};
use super::modules::Export;
use super::{Binding, Expander, ScopeId, StructureView};
use crate::syntax::{Fault, Kind, Parsed, Syntax};
use crate::tree::Home;

/// Racket checks such a variable at each use.
pub(super) const ASSIGNED_EXPORT: &str = "assigning a variable that `with-contract` exports";

/// A value under a contract whose parties are both within one module.
pub(super) fn guarded(contract: &Syntax, value: Syntax, name: &Syntax) -> Syntax {
    let (module, place) = (name.form("%module-name", []), name.form("%place", [contract.clone()]));
    name.form("guard-definition", [contract.clone(), value, name.quoted(), module, place])
}

impl Expander {
    pub(super) fn contracted(
        &mut self,
        module: usize,
        clauses: &[Syntax],
        items: &mut Vec<Item>,
        all: &mut Exports,
    ) -> Parsed<()> {
        let mut clauses = clauses.iter();
        while let Some(clause) = clauses.next() {
            if let Some(option) = clause.keyword() {
                let operand =
                    clauses.next().ok_or_else(|| clause.fault("expected more after this"))?;
                if option != "unprotected-submodule" {
                    for name in operand.list().unwrap_or(std::slice::from_ref(operand)) {
                        let (scope, is_forall) =
                            (self.modules[module].scope, matches!(option, "forall" | "∀"));
                        let maker = if is_forall { "new-∀/c" } else { "new-∃/c" };
                        let value = name.form(maker, [name.quoted()]);
                        self.define(name, value, scope, Home::Module(module), items)?;
                    }
                }
                continue;
            }
            let (old, new, contract) = match (clause.head_symbol(), clause.expect_list()?) {
                (_, [name, contract]) => (name, name, contract),
                (Some("rename"), [_, old, new, contract]) => (old, new, contract),
                (Some("struct"), [_, name, fields, options @ ..]) => {
                    let name = name.head().unwrap_or(name);
                    let mut exports =
                        match self.contracted_structure(module, clause, name, fields, items) {
                            Ok(exports) => exports,
                            Err(fault) => self.unread_exports(module, clause, fault)?,
                        };
                    if options.iter().any(|option| option.keyword() == Some("omit-constructor")) {
                        exports
                            .retain(|(_, export)| !matches!(export.binding, Binding::Structure(_)));
                    }
                    all.extend(exports);
                    continue;
                }
                _ => return Err(clause.fault("expected a name and its contract in brackets")),
            };
            let inner = self.provided_binding(module, old)?;
            let symbol = &new.expect_name()?.symbol;
            all.push((
                symbol.clone(),
                self.protect(module, clause, symbol, inner, contract, items)?,
            ));
        }
        Ok(())
    }

    /// `(%with-contract (export ...) definition ...)`. The definitions see each other with no contracts.
    pub(super) fn contract_region(
        &mut self,
        form: &Syntax,
        outer: ScopeId,
        home: Home,
        items: &mut Vec<Item>,
    ) -> Parsed<()> {
        let [exports, body @ ..] = form.operands()? else { return Err(form.malformed()) };
        if let Some(option) = body.first().filter(|it| it.keyword().is_some()) {
            body.iter().for_each(|definition| self.note_defined(definition, outer));
            return Err(Fault::unsupported(option.span, "`#:freevar`"));
        }
        let (inner, first) = (self.new_scope(Some(outer)), items.len());
        body.iter().try_for_each(|definition| self.scan(definition, inner, home, items))?;
        for Item { value, .. } in &mut items[first..] {
            *value = value.form("%in-scope", [value.make_index(inner.0), value.clone()]);
        }
        let mut unguarded = self.scopes[inner.0].names.clone();
        for export in exports.expect_list()?.iter().filter(|it| it.name().is_none()) {
            let (name, contract) = export.couple()?;
            let binding =
                unguarded.remove(name.expect_name()?).ok_or_else(|| self.unbound(name, inner))?;
            let value = name.form("%unassigned", [self.name_for(name, "guarded", binding)]);
            let export = self.define(name, guarded(contract, value, name), outer, home, items)?;
            if let Binding::Variable(id) = binding {
                self.region_exports.insert(export, id);
            }
        }
        self.scopes[outer.0].is_open |= self.scopes[inner.0].is_open;
        unguarded
            .into_iter()
            .try_for_each(|(name, binding)| self.bind(&form.make(Kind::Name(name)), binding, outer))
    }

    fn protect(
        &mut self,
        module: usize,
        clause: &Syntax,
        symbol: &str,
        inner: Binding,
        contract: &Syntax,
        items: &mut Vec<Item>,
    ) -> Parsed<Export> {
        let name = self.name_for(clause, symbol, Binding::Unsupported);
        let opaque = match inner {
            Binding::Variable(id) => {
                self.overrides.get(&(module, self.variables[id.0].name.clone()))
            }
            _ => None,
        };
        let (party, place) = match opaque {
            Some(value) => (clause.make_bool(false), value.form("%place", [])),
            None => (clause.form("%module-name", []), clause.form("%place", [])),
        };
        let operands =
            [contract.clone(), self.name_for(clause, symbol, inner), name.quoted(), party, place];
        let (scope, value) = (self.modules[module].scope, clause.form("%export", operands));
        let variable = self.define(&name, value, scope, Home::Module(module), items)?;
        let binding = Binding::Contracted(variable);
        Ok(Export { binding, span: clause.span, contract: Some(contract.span), inner })
    }

    fn contracted_structure(
        &mut self,
        module: usize,
        clause: &Syntax,
        name: &Syntax,
        fields: &Syntax,
        items: &mut Vec<Item>,
    ) -> Parsed<Exports> {
        let scope = self.modules[module].scope;
        let inner = self.view_of(name, scope)?;
        let (symbol, fields) = (&name.expect_name()?.symbol, fields.expect_list()?);
        if fields.len() != inner.accessors.len() {
            let count = inner.accessors.len();
            return Err(clause.fault(format!("expected a contract for each of the {count} fields")));
        }
        let mut contracts = Vec::new();
        for field in fields {
            let contract = self.fresh(field);
            self.define(&contract, field.couple()?.1.clone(), scope, Home::Module(module), items)?;
            contracts.push(contract);
        }
        let is_it = self.name_for(clause, "predicate", inner.predicate);
        let own = self.structures[inner.declaration].own.clone();
        // `inner` has contracts already if the structure came through another `contract-out`.
        let bare = self.views[self.own_view(inner.declaration)].clone();
        let (mut view, mut all) = (inner.clone(), Exports::new());
        let making = clause.form("->", contracts.iter().cloned().chain([is_it.clone()]));
        let constructor = inner.constructor.ok_or_else(|| clause.malformed())?;
        let made = self.protect(module, clause, symbol, constructor, &making, items)?;
        // A field's mutator, if it has one, follows its accessor.
        let mut field = 0;
        for (own, binding) in own {
            let own = &own.expect_name()?.symbol;
            let export = if binding == inner.predicate {
                plain(clause, binding)
            } else if Some(binding) == bare.constructor {
                made.clone()
            } else if let Some(index) = bare.accessors.iter().position(|&other| other == binding) {
                field = index;
                let contract = fields[field].form("->", [is_it.clone(), contracts[field].clone()]);
                let accessor = inner.accessors[field];
                let export =
                    self.protect(module, &fields[field], own, accessor, &contract, items)?;
                view.accessors[field] = export.binding;
                export
            } else {
                let parts = [is_it.clone(), contracts[field].clone(), clause.library("void?")];
                let contract = fields[field].form("->", parts);
                let mutator = match self.binding_of(&name.respelt(own), scope)? {
                    Some(imported @ Binding::Contracted(_)) => imported,
                    _ => binding,
                };
                self.protect(module, &fields[field], own, mutator, &contract, items)?
            };
            all.push((own.clone(), export));
        }
        let constructor_by_name = inner.constructor_by_name.map(|_| made.binding);
        self.views.push(StructureView {
            constructor: Some(made.binding),
            constructor_by_name,
            ..view
        });
        let binding = Binding::Structure(self.views.len() - 1);
        let inner = if constructor_by_name.is_some() { made.inner } else { binding };
        all.insert(0, (symbol.clone(), Export { binding, inner, ..made }));
        Ok(all)
    }
}
