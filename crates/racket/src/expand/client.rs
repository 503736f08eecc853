//! The module that is added to use the user's: an unknown client, or a given expression.

use std::rc::Rc;

use casuist_core::ir::Tag;
use casuist_core::{SourceId, Span};

use super::bodies::uncurried;
use super::modules::Export;
use super::{Binding, Expander};
use crate::lower::instantiate;
use crate::outline::{Outline, Role, role};
use crate::read::Reader;
use crate::syntax::{Kind, Name, Parsed, Syntax};
use crate::tree::Home;

/// Stands for an unknown value in a given expression.
pub const HOLE: &str = "•";

#[derive(Clone, Debug)]
pub struct Client {
    /// An index into [`Outline::exports`]; with none, the entry is the file's module.
    pub entry: Option<usize>,
    /// What to run after the file's module, in place of `main` or `test`.
    pub submodule: Option<usize>,
    pub action: Action,
    pub assume: Vec<SourceId>,
    pub ensure: Vec<SourceId>,
    /// The file and the name of an export to compare the entry with.
    pub rival: Option<(SourceId, String)>,
    /// Whether the entry is called just once, and what it computes is put off until it is needed.
    pub is_inverted: bool,
}

#[derive(Clone, Debug)]
pub enum Action {
    Search {
        /// An expression with holes, in place of any client at all.
        given: Option<SourceId>,
        /// Indices into [`Outline::exports`].
        opaque: Vec<usize>,
        pure_callbacks: bool,
        /// Whether the user's functions are translated even if nothing names them.
        keeps_unused: bool,
    },
    /// With definitions for the opaque exports of each of some modules.
    Run { expression: SourceId, opaque: Vec<(usize, SourceId)> },
}

impl Expander {
    pub fn all_exports(&self) -> impl Iterator<Item = (usize, &Rc<str>, &Export)> {
        let modules = self.modules.iter().enumerate();
        modules.flat_map(|(at, it)| it.exports.iter().map(move |(name, export)| (at, name, export)))
    }

    /// Expands the project, and then the client, whose index it gives.
    pub fn client(&mut self, client: &Client, outline: &Outline) -> Parsed<usize> {
        let span = Span { source: SourceId(0), start: 0, end: 0 };
        let site = Syntax::new(Kind::Name(Name::plain("racket")), span, false);
        self.override_opaque(&site, &client.action, outline)?;
        self.is_lazy = client.is_inverted && matches!(client.action, Action::Search { .. });
        self.file_module(self.files.root)?;
        let home = client.entry.map_or(0, |entry| outline.exports[entry].module);
        let module = self.begin_module("client", span, self.files.root, None);
        self.modules[module].is_client = true;
        self.take_language(module, &site)?;
        let given = match client.action {
            Action::Search { given: text, .. } => text,
            Action::Run { expression, .. } => Some(expression),
        };
        let forms = given.map(|text| self.read(text)).transpose()?.unwrap_or_default();
        self.modules[module].requires.push(home);
        if client.entry.is_none() && forms.is_empty() {
            let usual = || self.child(home, "main").or_else(|| self.child(home, "test"));
            let started = client.submodule.or_else(usual);
            self.modules[module].requires.extend(started);
        }
        let is_framed = client.assume.len() + client.ensure.len() > 0 || client.rival.is_some();
        if let Some(entry) = client.entry.filter(|_| is_framed) {
            self.frame(&site, module, (home, &outline.exports[entry].name), client)?;
        }
        self.require_module(module, home);
        let main = match &client.action {
            Action::Run { .. } if forms.is_empty() => site.form("finish-module", []),
            Action::Run { .. } => {
                site.form("show-results", [site.form("%results", [site.block(&forms)])])
            }
            Action::Search { opaque, pure_callbacks, .. } => {
                let act = match client.entry {
                    _ if !forms.is_empty() => with_holes(&site, &site.block(&forms)),
                    Some(entry) => site.form(
                        if client.is_inverted { "%call-once" } else { "attack" },
                        [self.export_name(&site, entry), site.make_index(entry)],
                    ),
                    None => site.form("%void", []),
                };
                let hidden: Vec<usize> =
                    opaque.iter().map(|&it| outline.exports[it].module).collect();
                let world = self.world(&site, module, &hidden, outline.exports.len());
                let purity =
                    pure_callbacks.then(|| site.form("uses", [site.library("pure-callbacks")]));
                let start = site.form("%client", [world, thunk(&site, act)]);
                site.form("begin", purity.into_iter().chain([start]))
            }
        };
        self.module_body(module, &[site.block(&[main])], false)?;
        Ok(module)
    }

    pub(super) fn read(&self, text: SourceId) -> Parsed<Vec<Syntax>> {
        Reader::new(self.files.sources.get(text), text, 0).all()
    }

    fn override_opaque(&mut self, site: &Syntax, action: &Action, outline: &Outline) -> Parsed<()> {
        match action {
            Action::Search { opaque, .. } => {
                for (&index, export) in opaque.iter().map(|index| (index, &outline.exports[*index]))
                {
                    let mask = export
                        .arity
                        .map_or(site.make_bool(false), |it| site.make_integer(1 << it.min(62)));
                    let name = export.hideable.as_deref().unwrap_or_default();
                    self.overrides.insert(
                        (export.module, name.into()),
                        site.form("%opaque", [site.make_index(index), mask]),
                    );
                }
            }
            Action::Run { opaque, .. } => {
                for &(module, text) in opaque {
                    for form in self.read(text)? {
                        if form.head_symbol() != Some("define") {
                            return Err(form.fault("expected the definition of an export"));
                        }
                        let (name, value) = uncurried(&form)?;
                        let symbol = name.expect_name()?.symbol.clone();
                        if !outline.modules[module].own_names.contains(&*symbol) {
                            return Err(name.fault("the module does not define this"));
                        }
                        self.overrides.insert((module, symbol), value);
                    }
                }
            }
        }
        Ok(())
    }

    fn export_name(&mut self, site: &Syntax, index: usize) -> Syntax {
        let (_, name, export) = self.all_exports().nth(index).expect("an export of the outline");
        let (name, binding) = (name.clone(), export.binding);
        self.name_for(site, &name, binding)
    }

    /// What the client can name: the exports of each module that is instantiated.
    fn world(&mut self, site: &Syntax, client: usize, opaque: &[usize], count: usize) -> Syntax {
        let mut modules = Vec::new();
        instantiate(self, client, &mut modules);
        let mut visible: Vec<(usize, Export, Role)> = Vec::new();
        for (index, (module, _, export)) in self.all_exports().take(count).enumerate() {
            if modules.contains(&module) && visible.iter().all(|it| it.1.binding != export.binding)
            {
                visible.push((index, export.clone(), role(self, export.inner)));
            }
        }
        let (mut exports, mut accessors) = (Vec::new(), Vec::new());
        for (index, export, role) in &visible {
            let (number, name) = (site.make_index(*index), self.export_name(site, *index));
            match role {
                Role::Accessor(tag, _) if matches!(export.binding, Binding::Variable(_)) => {
                    let predicate =
                        self.name_for(site, "predicate", self.views[self.own_view(*tag)].predicate);
                    accessors.push(site.form("list", [number, predicate, name]));
                }
                Role::Constant | Role::BuiltIn | Role::Predicate(_) | Role::Syntax => {}
                _ => exports.push(site.form("%cons", [number, thunk(site, name)])),
            }
        }
        if modules.iter().any(|&module| self.modules[module].is_open) {
            let others = site
                .form("%unsupported", [site.make_string("a way in which a module provides names")]);
            exports.push(site.form("%cons", [site.make_integer(-1), thunk(site, others)]));
        }
        let users: Vec<usize> = (0..self.structures.len())
            .filter(|&it| self.structures[it].home != Home::Library)
            .collect();
        let recipes: Vec<Syntax> =
            users.into_iter().map(|it| self.recipe(site, it, &visible, opaque)).collect();
        let (exports, none) = (site.form("list", exports), site.make_list([]).quoted());
        let if_pooling = site.form("%if-used", [site.library("pooling"), exports.clone(), none]);
        let exports = site.form("%if-used", [site.library("state"), exports, if_pooling]);
        site.form(
            "world",
            [exports, site.make_list(recipes).quoted(), site.form("list", accessors)],
        )
    }

    /// Decides how an unknown value comes to be an instance of one of the user's structures.
    fn recipe(
        &mut self,
        site: &Syntax,
        index: usize,
        visible: &[(usize, Export, Role)],
        opaque: &[usize],
    ) -> Syntax {
        let structure = &self.structures[index];
        let (tag, view) = (structure.tag, self.own_view(structure.tag));
        let own = self.views[view].constructor;
        let constructors = || visible.iter().filter(|it| it.2 == Role::Constructor(tag));
        let is_bare = |it: &&(usize, Export, Role)| {
            it.1.binding == Binding::Structure(view) || Some(it.1.binding) == own
        };
        let constructor = constructors().find(is_bare).or(constructors().next()).map(|it| it.0);
        let is_mutable = structure.fields.iter().any(|field| field.is_mutable);
        let is_open = constructors().any(|it| is_bare(&it));
        // An export that puts a contract around the constructor is one use of it.
        let own_uses = usize::from(constructor.is_some() && !is_open);
        let is_made_within =
            matches!(own, Some(Binding::Variable(id)) if self.variables[id.0].uses > own_uses);
        let is_readable = |field| {
            let mut plain =
                visible.iter().filter(|it| matches!(it.1.binding, Binding::Variable(_)));
            structure.is_transparent || plain.any(|it| it.2 == Role::Accessor(tag, field))
        };
        // What the module puts in a field that the client cannot read may come out some other way.
        let is_free = is_open
            && !is_mutable
            && structure.guards.is_empty()
            && structure.properties.is_none()
            && (!is_made_within || (0..structure.fields.len()).all(is_readable));
        let is_pooled = !is_free && (is_mutable || is_made_within);
        let is_opaque = matches!(structure.home, Home::Module(module) if opaque.contains(&module));
        let unknown = site.form("%any", [site.library("any")]);
        let part = |at: u32| match structure.fields.get(at as usize) {
            Some(field) if field.is_mutable => site.form("make-cell", [unknown.clone()]),
            _ => unknown.clone(),
        };
        let parts: Vec<Syntax> = (0..structure.parts.unwrap_or(0)).map(part).collect();
        let count = site.make_index(structure.fields.len());
        let number = constructor.map_or(site.make_bool(false), |it| site.make_index(it));
        self.constructors.push((tag, constructor, structure.fields.len()));
        self.structures[index].is_free = is_free;
        if !is_free {
            let (this, parameter) =
                (self.name_for(site, "structure", Binding::Structure(view)), self.fresh(site));
            let blank = thunk(site, site.form("%construct", [this].into_iter().chain(parts)));
            let body = site.form("make-instance", [parameter.clone(), count, blank]);
            let maker = self.new_variable("maker".into(), site.span, Home::Library);
            self.pending.insert(maker, site.form("lambda", [site.make_list([parameter]), body]));
            self.structures[index].maker = Some(maker);
        }
        site.make_list([
            site.make_integer(tag.0.into()),
            number,
            site.make_bool(is_pooled),
            site.make_bool(is_opaque),
        ])
    }
}

fn thunk(site: &Syntax, body: Syntax) -> Syntax {
    site.form("lambda", [site.make_list([]), body])
}

/// Each hole is known by its offset. What fails in the client's own code is placed at the entry.
fn with_holes(site: &Syntax, syntax: &Syntax) -> Syntax {
    match &syntax.kind {
        Kind::Name(name) if &*name.symbol == HOLE => {
            site.form("%hole", [site.make_integer(syntax.span.start.into())])
        }
        Kind::List(items) => site.make_list(items.iter().map(|item| with_holes(site, item))),
        other => site.make(other.clone()),
    }
}
