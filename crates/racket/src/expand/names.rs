//! What a name means in a scope.

use super::{Binding, Expander, Meaning, ScopeId};
use crate::library::{LIBRARY, Modules};
use crate::syntax::{Alias, Name, Parsed, Syntax};

enum Lookup {
    Bound(Binding),
    /// Whatever the library itself means by the name.
    Private,
    Unbound,
}

impl Expander {
    pub(super) fn resolve(&mut self, name: &Name, scope: ScopeId) -> Parsed<Option<Binding>> {
        match self.meaning(name, scope) {
            Lookup::Bound(Binding::Parameter(index)) => {
                self.force(self.adjusted(index, scope)).map(Some)
            }
            Lookup::Bound(binding) => self.force(binding).map(Some),
            Lookup::Private => self.library_binding(&name.symbol),
            Lookup::Unbound => Ok(None),
        }
    }

    /// As [`Expander::resolve`], but reads nothing of the library.
    pub(super) fn look_up(&self, name: &Name, scope: ScopeId) -> Option<Binding> {
        match self.meaning(name, scope) {
            Lookup::Bound(binding) => Some(binding),
            Lookup::Private => Some(Binding::Library("")),
            Lookup::Unbound => None,
        }
    }

    fn meaning(&self, name: &Name, scope: ScopeId) -> Lookup {
        if name.alias == Alias::LIBRARY {
            return Lookup::Private;
        }
        let is_plain = name.alias == Alias::NONE;
        for scope in self.enclosing(scope) {
            if let Some(&binding) = scope.names.get(name) {
                return Lookup::Bound(binding);
            } else if scope.is_open && scope.perhaps_defined.contains(name) {
                return Lookup::Bound(Binding::Unsupported);
            } else if is_plain && scope.built_in == Modules::PRIVILEGED {
                return Lookup::Private;
            } else if is_plain && let Some(own) = LIBRARY.lookup(scope.built_in, &name.symbol) {
                return Lookup::Bound(Binding::Library(own));
            }
        }
        match self.aliases.get(name.alias.0 as usize) {
            // A name may be made from an alias, as an accessor is from its structure's.
            Some(Meaning::Renamed(original, home)) => {
                self.meaning(&Name { symbol: name.symbol.clone(), alias: original.alias }, *home)
            }
            Some(Meaning::Bound(binding)) => Lookup::Bound(*binding),
            None if LIBRARY.may_be_rackets(&name.symbol) => Lookup::Bound(Binding::Unsupported),
            None => Lookup::Unbound,
        }
    }

    pub(super) fn force(&mut self, binding: Binding) -> Parsed<Binding> {
        let Binding::Library(symbol) = binding else { return Ok(binding) };
        Ok(self.library_binding(symbol)?.unwrap_or(Binding::Unsupported))
    }

    /// `None` also for what is no name.
    pub(super) fn binding_of(
        &mut self,
        syntax: &Syntax,
        scope: ScopeId,
    ) -> Parsed<Option<Binding>> {
        syntax.name().map_or(Ok(None), |name| self.resolve(name, scope))
    }

    pub(super) fn is_form(
        &mut self,
        syntax: &Syntax,
        form: &'static str,
        scope: ScopeId,
    ) -> Parsed<bool> {
        Ok(self.binding_of(syntax, scope)? == Some(Binding::Form(form)))
    }
}
