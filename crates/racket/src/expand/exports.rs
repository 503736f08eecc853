//! `provide`.

use std::rc::Rc;

use super::bodies::Item;
use super::imports::Provider;
use super::modules::Export;
use super::{Binding, Expander};
use crate::library::LIBRARY;
use crate::syntax::{Alias, Name, Parsed, Syntax};

pub type Exports = Vec<(Rc<str>, Export)>;

pub fn plain(site: &Syntax, binding: Binding) -> Export {
    Export { binding, span: site.span, contract: None, inner: binding }
}

impl Expander {
    /// Adds to `items` the definitions that attach contracts.
    pub(super) fn provide_all(&mut self, module: usize, items: &mut Vec<Item>) -> Parsed<()> {
        for specification in std::mem::take(&mut self.modules[module].provides) {
            for (name, export) in self.exports(module, &specification, items)? {
                let binding = export.binding;
                let earlier = self.modules[module].exports.insert(name.clone(), export);
                if let Some(earlier) = earlier.filter(|earlier| earlier.binding != binding)
                    && self.force(earlier.binding)? != self.force(binding)?
                {
                    let message = format!("`{name}` is provided twice, with different meanings");
                    return Err(specification.fault(message));
                }
            }
        }
        Ok(())
    }

    fn exports(
        &mut self,
        module: usize,
        specification: &Syntax,
        items: &mut Vec<Item>,
    ) -> Parsed<Exports> {
        let scope = self.modules[module].scope;
        if let Some(name) = specification.name() {
            let binding = self.provided_binding(module, specification)?;
            return Ok(vec![(name.symbol.clone(), plain(specification, binding))]);
        }
        let mut all = Exports::new();
        match (specification.head_symbol().unwrap_or_default(), specification.operands()?) {
            ("for-syntax" | "for-label" | "for-template", _) => {}
            ("combine-out" | "protect-out", parts) => {
                for part in parts {
                    all.extend(self.exports(module, part, items)?);
                }
            }
            ("rename-out", clauses) => {
                for clause in clauses {
                    let (old, new) = clause.couple()?;
                    let export = plain(clause, self.provided_binding(module, old)?);
                    all.push((new.expect_name()?.symbol.clone(), export));
                }
            }
            ("prefix-out", [prefix, inner]) => {
                let prefix = &prefix.expect_name()?.symbol;
                all = self.exports(module, inner, items)?;
                all.iter_mut().for_each(|(name, _)| *name = format!("{prefix}{name}").into());
            }
            ("except-out", [inner, unwanted @ ..]) => {
                all = self.exports(module, inner, items)?;
                for part in unwanted {
                    let unwanted = self.exports(module, part, items)?;
                    all.retain(|(name, _)| unwanted.iter().all(|(other, _)| other != name));
                }
            }
            ("all-defined-out", []) => {
                let alias = specification.head().and_then(Syntax::name).map(|name| name.alias);
                let is_visible =
                    |name: &Name| name.alias == Alias::NONE || Some(name.alias) == alias;
                for (name, &binding) in
                    self.scopes[scope.0].names.iter().filter(|e| is_visible(e.0))
                {
                    let span = self.definition_span(binding).unwrap_or(specification.span);
                    all.push((
                        name.symbol.clone(),
                        Export { span, ..plain(specification, binding) },
                    ));
                }
                all.sort_by_key(|(name, export)| (export.span, name.clone()));
                self.modules[module].is_open |= self.scopes[scope.0].is_open;
            }
            ("all-from-out", paths) => {
                for path in paths {
                    all.extend(self.passed_on(module, path)?);
                }
            }
            ("struct-out", [name]) => {
                all.push((
                    name.expect_name()?.symbol.clone(),
                    plain(name, self.provided_binding(module, name)?),
                ));
                let declaration = self.view_of(name, scope)?.declaration;
                for (own, binding) in self.structures[declaration].own.clone() {
                    let own = &own.expect_name()?.symbol;
                    let seen = self.binding_of(&name.respelt(own), scope)?;
                    all.push((own.clone(), plain(specification, seen.unwrap_or(binding))));
                }
            }
            ("contract-out", clauses) => {
                if !specification
                    .head()
                    .and_then(Syntax::name)
                    .is_some_and(|n| n.alias == Alias::LIBRARY)
                {
                    self.provided_binding(module, &specification.spine().0[0])?;
                }
                self.contracted(module, clauses, items, &mut all)?;
            }
            _ => match self.expand_head(specification, scope)?.1 {
                Some(Binding::Unsupported | Binding::ProceduralMacro) => {
                    self.warnings.push(specification.fault("this way to provide is not supported"));
                    self.modules[module].is_open = true;
                }
                _ => return Err(specification.malformed()),
            },
        }
        Ok(all)
    }

    fn definition_span(&self, binding: Binding) -> Option<casuist_core::Span> {
        match binding {
            Binding::Variable(variable) => Some(self.variables[variable.0].span),
            Binding::Structure(view) => Some(self.structure_of(self.views[view].tag)?.span),
            _ => None,
        }
    }

    pub(super) fn provided_binding(&mut self, module: usize, name: &Syntax) -> Parsed<Binding> {
        let scope = self.modules[module].scope;
        match self.resolve(name.expect_name()?, scope)? {
            Some(binding) => Ok(binding),
            None if self.is_open(scope) => Ok(Binding::Unsupported),
            None => Err(self.unbound(name, scope)),
        }
    }

    /// What `all-from-out` gives: those names of the provider that were imported and not hidden.
    fn passed_on(&mut self, module: usize, path: &Syntax) -> Parsed<Exports> {
        let provider = self.provider(module, path)?;
        self.modules[module].is_open |= match provider {
            Provider::Module(other) => self.modules[other].is_open,
            other => matches!(other, Provider::Unknown),
        };
        let scopes: Vec<_> = self.enclosing(self.modules[module].scope).collect();
        let mut all = Exports::new();
        for (symbol, binding) in self.provided(provider) {
            let name = Name::plain(symbol.clone());
            let is_visible = match scopes.iter().find_map(|scope| scope.names.get(&name)) {
                Some(&seen) => seen == binding,
                None => {
                    scopes.iter().any(|scope| LIBRARY.lookup(scope.built_in, &symbol).is_some())
                }
            };
            all.extend(is_visible.then(|| (symbol, plain(path, binding))));
        }
        Ok(all)
    }
}
