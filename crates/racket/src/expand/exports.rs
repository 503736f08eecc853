//! `provide`.

use std::rc::Rc;

use super::bodies::Item;
use super::imports::Provider;
use super::modules::Export;
use super::{Binding, Expander};
use crate::library::LIBRARY;
use crate::syntax::{Alias, Fault, Name, Parsed, Syntax};

pub type Exports = Vec<(Rc<str>, Export)>;

pub fn plain(site: &Syntax, binding: Binding) -> Export {
    Export { binding, span: site.span, contract: None, inner: binding }
}

/// The same specification as Racket writes it.
fn from_mzscheme(site: &Syntax, head: &str, operands: &[Syntax]) -> Option<Syntax> {
    let all_defined = || site.make_list([site.head().unwrap_or(site).respelt("all-defined-out")]);
    let except =
        |all, names: &[Syntax]| site.form("except-out", [all].into_iter().chain(names.to_vec()));
    Some(match (head, operands) {
        ("rename", [_, _]) => site.form("rename-out", [site.make_list(operands.to_vec())]),
        ("struct", [name, _]) => site.form("struct-out", [name.clone()]),
        ("all-from", [path]) => site.form("all-from-out", [path.clone()]),
        ("all-from-except", [path, names @ ..]) => {
            except(site.form("all-from-out", [path.clone()]), names)
        }
        ("all-defined", []) => all_defined(),
        ("all-defined-except", names) => except(all_defined(), names),
        ("prefix-all-defined", [prefix]) => {
            site.form("prefix-out", [prefix.clone(), all_defined()])
        }
        _ => return None,
    })
}

impl Expander {
    /// Adds to `items` the definitions that attach contracts.
    pub(super) fn provide_all(&mut self, module: usize, items: &mut Vec<Item>) -> Parsed<()> {
        for specification in std::mem::take(&mut self.modules[module].provides) {
            let exports = match self.exports(module, &specification, items) {
                Ok(exports) => exports,
                Err(fault) => self.unread_exports(module, &specification, fault)?,
            };
            for (name, export) in exports {
                let binding = export.binding;
                let earlier = self.modules[module].exports.insert(name.clone(), export);
                if let Some(earlier) = earlier.filter(|earlier| earlier.binding != binding)
                    && self.force(earlier.binding)? != self.force(binding)?
                {
                    let message = format!("`{name}` is provided twice, with different meanings");
                    self.excuse(specification.fault(message), self.modules[module].scope)?;
                    self.modules[module].exports[&name] =
                        plain(&specification, Binding::Unsupported);
                }
            }
        }
        Ok(())
    }

    /// A way to provide that is not read may hand out anything that it names, under any contract.
    pub(super) fn unread_exports(
        &mut self,
        module: usize,
        form: &Syntax,
        fault: Fault,
    ) -> Parsed<Exports> {
        let reason = self.excuse(fault, self.modules[module].scope)?;
        let head = form.head_symbol().unwrap_or_default();
        self.modules[module].is_open = true;
        let value = form.form("%opaque-form", [form.make_string(&reason), form.clone()]);
        self.modules[module].unread_provides.push(value);
        let operands = form.operands().unwrap_or_default();
        let name = operands.first().filter(|_| head.starts_with("struct"));
        let name = name.and_then(|it| it.head().unwrap_or(it).name());
        if name.is_none() {
            self.warnings.push(form.fault("this way to provide is not supported"));
        }
        Ok(name
            .map(|it| (it.symbol.clone(), plain(form, Binding::Unsupported)))
            .into_iter()
            .collect())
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
            ("for-meta", [phase, parts @ ..]) if phase.index() == Some(0) => {
                all = self.exports(
                    module,
                    &specification.form("combine-out", parts.to_vec()),
                    items,
                )?;
            }
            ("for-syntax" | "for-label" | "for-template" | "for-meta" | "for-space", _) => {}
            ("combine-out" | "protect-out" | "protect", parts) => {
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
            (head, operands) => {
                if let Some(modern) = from_mzscheme(specification, head, operands) {
                    return self.exports(module, &modern, items);
                }
                return Err(match self.expand_head(specification, scope)?.1 {
                    Some(Binding::Unsupported | Binding::ProceduralMacro(_)) => {
                        Fault::unsupported(specification.span, &format!("providing by `{head}`"))
                    }
                    _ => specification.malformed(),
                });
            }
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
        if let Some(parameter @ Binding::Parameter(_)) = self.look_up(name.expect_name()?, scope) {
            return Ok(parameter);
        }
        match self.resolve(name.expect_name()?, scope)? {
            Some(binding) => Ok(binding),
            None if self.may_be_hidden(name, scope) => Ok(Binding::Unsupported),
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
