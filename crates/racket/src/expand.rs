//! The expander: syntax to trees, with hygienic macros and modules.
//!
//! Each use of a macro renames the names that it introduces to aliases. An alias that nothing
//! binds means what its original means where the macro was defined.

mod binders;
mod bodies;
mod client;
mod conditionals;
mod conditions;
mod contracts;
mod exports;
mod expressions;
mod functions;
mod host;
mod imports;
mod loops;
mod macros;
mod modules;
mod names;
mod opaque;
mod patterns;
mod primitives;
mod quotes;
mod reflection;
mod relatives;
mod relevance;
mod structures;
mod subtypes;
mod unread;
mod world;

use std::rc::Rc;

use casuist_core::ir::Tag;
use casuist_core::{SourceId, Span};
use rustc_hash::{FxHashMap, FxHashSet};

pub use client::{Action, Client, HOLE};
pub use conditions::ASSUMPTION_MET;
pub use modules::Module;
pub use structures::{Structure, StructureView, structure_names};
pub use world::Making;

use crate::library::{LIBRARY, Modules};
use crate::project::Files;
use crate::read::Reader;
use crate::syntax::{Alias, Fault, Kind, Name, Parsed, Syntax};
use crate::tree::{Expr, Home, Variable, VariableId};

/// How many pieces of syntax may be made and expanded for each file.
const FUEL: usize = 5_000_000;
const MAX_DEPTH: u32 = 4_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScopeId(usize);

const LIBRARY_SCOPE: ScopeId = ScopeId(0);

#[derive(Default)]
struct Scope {
    parent: Option<ScopeId>,
    names: FxHashMap<Name, Binding>,
    /// Those whose names are visible here.
    built_in: Modules,
    /// Whether something that is not supported may have bound further names here.
    is_open: bool,
    /// Those that it most likely has.
    perhaps_defined: FxHashSet<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    Variable(VariableId),
    /// An export with a contract: the variable holds what `%export` gave.
    Contracted(VariableId),
    /// An index into [`Expander::views`].
    Structure(usize),
    Macro(usize),
    /// What it is in a pattern and, if anything, in an expression: both macros.
    MatchExpander(usize, Option<usize>),
    /// A form that the expander itself knows.
    Form(&'static str),
    /// Whatever the library says when it is asked. Never the result of [`Expander::resolve`].
    Library(&'static str),
    /// Bound in Racket, but not here.
    Unsupported,
    /// An index into [`Expander::procedurals`].
    ProceduralMacro(usize),
    /// A syntax parameter, by its number. Never the result of [`Expander::resolve`].
    Parameter(usize),
}

enum Meaning {
    Renamed(Name, ScopeId),
    Bound(Binding),
}

pub struct Expander {
    pub files: Files,
    pub variables: Vec<Variable>,
    pub structures: Vec<Structure>,
    pub views: Vec<StructureView>,
    pub modules: Vec<Module>,
    pub warnings: Vec<Fault>,
    pub typing: casuist_typed_rosette::Typing,
    /// Whether calls within operands are put off until their values are needed.
    is_lazy: bool,
    /// For each of the user's structures in a search.
    pub constructors: Vec<Making>,
    /// Set while the other version of a comparison is expanded.
    rivalry: Option<conditions::Rivalry>,
    /// Other values for the definitions of opaque exports, by module and name.
    pub overrides: FxHashMap<(usize, Rc<str>), Syntax>,
    scopes: Vec<Scope>,
    aliases: Vec<Meaning>,
    macros: Vec<Rc<macros::Macro>>,
    procedurals: Vec<opaque::Procedural>,
    /// How many of them are being walked, and those that the outermost walk has met.
    open_procedurals: usize,
    partly_walked: Vec<usize>,
    /// What each syntax parameter means where nothing has adjusted it.
    parameters: Vec<Binding>,
    /// In a search that leaves out what cannot affect its entry, the variables that are kept.
    pub relevant: Option<FxHashSet<VariableId>>,
    /// For each export of a `with-contract`, the variable within the region.
    region_exports: FxHashMap<VariableId, VariableId>,
    /// Set once there is an error that nothing excuses.
    has_failed: bool,
    /// Library forms that were read, and the definitions among them that are not yet expanded.
    loaded: FxHashSet<(SourceId, usize)>,
    pending: FxHashMap<VariableId, Syntax>,
    /// Functions of the library that are only named so far. Most are never reached.
    unread: FxHashSet<VariableId>,
    /// The module whose code is being expanded.
    current: Option<usize>,
    fuel: usize,
    depth: u32,
}

impl Expander {
    pub fn new(files: Files) -> Expander {
        Expander {
            files,
            variables: Vec::new(),
            structures: Vec::new(),
            views: Vec::new(),
            modules: Vec::new(),
            warnings: Vec::new(),
            typing: Default::default(),
            is_lazy: false,
            overrides: FxHashMap::default(),
            constructors: Vec::new(),
            rivalry: None,
            scopes: vec![Scope { built_in: Modules::PRIVILEGED, ..Scope::default() }],
            aliases: Vec::new(),
            macros: Vec::new(),
            procedurals: Vec::new(),
            open_procedurals: 0,
            partly_walked: Vec::new(),
            parameters: Vec::new(),
            relevant: None,
            region_exports: FxHashMap::default(),
            has_failed: false,
            loaded: FxHashSet::default(),
            pending: FxHashMap::default(),
            unread: FxHashSet::default(),
            current: None,
            fuel: FUEL,
            depth: 0,
        }
    }

    /// What a variable that is not local is defined as.
    pub fn definition(&mut self, id: VariableId) -> Parsed<Rc<Expr>> {
        if self.unread.remove(&id) {
            let Span { source, start, .. } = self.variables[id.0].span;
            let (_, function) = bodies::uncurried(&library_form(source, start as usize)?)?;
            self.pending.insert(id, function);
        }
        if let Some(syntax) = self.pending.remove(&id) {
            let value = self.named_expression(&syntax, id, LIBRARY_SCOPE)?;
            self.variables[id.0].definition = Some(Rc::new(value));
        }
        Ok(self.variables[id.0].definition.clone().expect("an expanded module"))
    }

    pub fn library_binding(&mut self, symbol: &str) -> Parsed<Option<Binding>> {
        if let Some(form) = expressions::form_named(symbol) {
            return Ok(Some(Binding::Form(form)));
        }
        let Some((source, offset)) = LIBRARY.definition(symbol) else { return Ok(None) };
        if self.loaded.insert((source, offset)) {
            self.load(symbol, source, offset)?;
        }
        Ok(self.scopes[LIBRARY_SCOPE.0].names.get(&Name::plain(symbol)).copied())
    }

    fn load(&mut self, symbol: &str, source: SourceId, offset: usize) -> Parsed<()> {
        let text = &LIBRARY.sources[source.0 as usize].text[offset..];
        let is_inline = text.starts_with("(define-inline (");
        if is_inline || text.starts_with("(define (") {
            let span = Span { source, start: offset as u32, end: offset as u32 + 1 };
            let name = Syntax::new(Kind::Name(Name::plain(symbol)), span, false);
            let id = self.declare(&name, LIBRARY_SCOPE, Home::Library)?;
            self.variables[id.0].is_inline = is_inline;
            self.unread.insert(id);
        } else {
            let mut items = Vec::new();
            self.scan(&library_form(source, offset)?, LIBRARY_SCOPE, Home::Library, &mut items)?;
            self.pending.extend(items.into_iter().filter_map(|i| Some((i.variable?, i.value))));
        }
        Ok(())
    }

    pub fn library_variable(&mut self, symbol: &str) -> Parsed<Option<VariableId>> {
        Ok(match self.library_binding(symbol)? {
            Some(Binding::Variable(variable)) => Some(variable),
            _ => None,
        })
    }

    pub fn library_tag(&mut self, symbol: &str) -> Parsed<Tag> {
        match self.library_binding(symbol)? {
            Some(Binding::Structure(view)) => Ok(self.views[view].tag),
            _ => unreachable!("the library defines the structure `{symbol}`"),
        }
    }

    fn is_in_rosette(&self, scope: ScopeId) -> bool {
        self.enclosing(scope).any(|scope| {
            scope.built_in != Modules::PRIVILEGED
                && LIBRARY.lookup(scope.built_in, "define-symbolic").is_some()
        })
    }

    fn enclosing(&self, scope: ScopeId) -> impl Iterator<Item = &Scope> {
        let parent = |scope: &&Scope| scope.parent.map(|parent| &self.scopes[parent.0]);
        std::iter::successors(Some(&self.scopes[scope.0]), parent)
    }

    fn new_scope(&mut self, parent: Option<ScopeId>) -> ScopeId {
        self.scopes.push(Scope { parent, ..Scope::default() });
        ScopeId(self.scopes.len() - 1)
    }

    fn alias(&mut self, original: Name, home: ScopeId) -> Name {
        let symbol = original.symbol.clone();
        self.aliases.push(Meaning::Renamed(original, home));
        Name { symbol, alias: Alias(self.aliases.len() as u32 - 1) }
    }

    /// A name that means this binding, unless it is bound again.
    fn name_for(&mut self, site: &Syntax, symbol: &str, binding: Binding) -> Syntax {
        self.aliases.push(Meaning::Bound(binding));
        let alias = Alias(self.aliases.len() as u32 - 1);
        site.make(Kind::Name(Name { symbol: symbol.into(), alias }))
    }

    /// A name that no other code has.
    fn fresh(&mut self, site: &Syntax) -> Syntax {
        self.name_for(site, "temporary", Binding::Unsupported)
    }

    fn bind(&mut self, name: &Syntax, binding: Binding, scope: ScopeId) -> Parsed<()> {
        let key = name.expect_name()?;
        if self.scopes[scope.0].names.insert(key.clone(), binding).is_some() {
            self.excuse(name.fault(format!("`{}` is defined twice", key.symbol)), scope)?;
            self.scopes[scope.0].names.insert(key.clone(), Binding::Unsupported);
        }
        Ok(())
    }

    fn new_variable(&mut self, name: Rc<str>, span: Span, home: Home) -> VariableId {
        self.variables.push(Variable {
            name,
            span,
            home,
            is_assigned: false,
            is_ready: true,
            is_early: false,
            uses: 0,
            formals: None,
            is_inline: false,
            definition: None,
            shelved: None,
            is_skipped: false,
        });
        VariableId(self.variables.len() - 1)
    }

    fn declare(&mut self, name: &Syntax, scope: ScopeId, home: Home) -> Parsed<VariableId> {
        let variable = self.new_variable(name.expect_name()?.symbol.clone(), name.span, home);
        self.bind(name, Binding::Variable(variable), scope)?;
        Ok(variable)
    }

    /// Rewrites a form until its head is no macro, and says what the head then means.
    fn expand_head(
        &mut self,
        syntax: &Syntax,
        scope: ScopeId,
    ) -> Parsed<(Syntax, Option<Binding>)> {
        let mut syntax = syntax.clone();
        loop {
            let binding = self.binding_of(syntax.head().unwrap_or(&syntax), scope)?;
            match binding {
                Some(Binding::Macro(index) | Binding::MatchExpander(_, Some(index))) => {
                    syntax = self.apply_macro(index, &syntax, scope)?;
                }
                Some(Binding::Form(form)) if reflection::FORMS.contains(&form) => {
                    syntax = self.reflect(form, &syntax, scope)?;
                }
                _ => return Ok((syntax, binding)),
            }
        }
    }

    fn nested<T>(&mut self, site: &Syntax, work: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.spend(site)?;
        if self.depth == MAX_DEPTH {
            self.has_failed = true;
            return Err(site.fault(format!("once expanded, this is nested over {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn spend(&mut self, site: &Syntax) -> Parsed<()> {
        let left = self.fuel.checked_sub(1);
        self.has_failed |= left.is_none();
        self.fuel = left.ok_or_else(|| site.fault("expanding this takes too many steps"))?;
        Ok(())
    }
}

fn library_form(source: SourceId, offset: usize) -> Parsed<Syntax> {
    Reader::new(&LIBRARY.sources[source.0 as usize], source, offset).datum()
}
