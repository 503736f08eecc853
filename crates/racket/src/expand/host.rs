//! The expander as the host of the Typed Rosette checker.

use casuist_core::Sources;
use casuist_typed_rosette::{self as typed, NOT_RUN, RUNTIME, Typing};

use super::imports::Provider;
use super::{Binding, Expander, Meaning, ScopeId};
use crate::library::LIBRARY;
use crate::syntax::{Alias, Kind, Name, Parsed, Syntax};

struct Host<'e> {
    expander: &'e mut Expander,
    module: usize,
    /// Has the names of the untyped language, and none of the program's.
    runtime: ScopeId,
}

impl Expander {
    /// The language and body that a typed module runs as. Its errors go to [`Expander::typing`].
    pub(super) fn erase_types(
        &mut self,
        module: usize,
        language: &Syntax,
        body: &[Syntax],
    ) -> (Syntax, Vec<Syntax>) {
        let runtime = self.new_scope(None);
        self.scopes[runtime.0]
            .names
            .extend(NOT_RUN.map(|name| (Name::plain(name), Binding::Unsupported)));
        for modules in RUNTIME.iter().filter_map(|name| LIBRARY.module(name)) {
            self.scopes[runtime.0].built_in.add(modules);
        }
        let untyped = language.make(Kind::Name(Name::plain(RUNTIME[0])));
        (
            untyped,
            typed::check_module(&mut Host { expander: self, module, runtime }, language, body),
        )
    }
}

impl typed::Host for Host<'_> {
    fn module(&self) -> usize {
        self.module
    }

    fn typing(&mut self) -> &mut Typing {
        &mut self.expander.typing
    }

    fn sources(&self) -> &Sources {
        &self.expander.files.sources
    }

    fn spend(&mut self, site: &Syntax) -> Parsed<()> {
        self.expander.spend(site)
    }

    fn fresh(&mut self, symbol: &str) -> Name {
        self.expander.alias(Name::plain(symbol), self.runtime)
    }

    fn global(&mut self, name: &Name) -> Name {
        self.expander.alias(name.clone(), self.expander.modules[self.module].scope)
    }

    fn define_macro(&mut self, transformer: &Syntax) -> Parsed<Option<usize>> {
        Ok(match self.expander.transformer(transformer, self.runtime)? {
            Binding::Macro(index) => Some(index),
            _ => None,
        })
    }

    fn use_macro(&mut self, index: usize, site: &Syntax) -> Parsed<(Syntax, Vec<(Alias, Name)>)> {
        let first = self.expander.aliases.len();
        let result = self.expander.apply_macro(index, site, self.runtime)?;
        let made = self.expander.aliases.iter().enumerate().skip(first);
        let renamed = made.filter_map(|(alias, meaning)| match meaning {
            Meaning::Renamed(original, _) => Some((Alias(alias as u32), original.clone())),
            Meaning::Bound(_) => None,
        });
        Ok((result, renamed.collect()))
    }

    fn load(&mut self, path: &Syntax) -> Parsed<Option<usize>> {
        Ok(match self.expander.provider(self.module, path)? {
            Provider::Module(module) => Some(module),
            _ => None,
        })
    }
}
