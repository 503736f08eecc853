//! The module that is added to use the user's: an unknown client, or a given expression.

use std::rc::Rc;

use casuist_core::{SourceId, Span};

use super::Expander;
use super::bodies::uncurried;
use super::modules::Export;
use crate::loading::{Loading, may_change_strings};
use crate::outline::Outline;
use crate::project::Files;
use crate::read::Reader;
use crate::syntax::{Kind, Name, Parsed, Syntax};
use crate::tree::VariableId;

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
        /// Whether all that the modules evaluate is kept, even if it cannot affect the entry.
        keeps_loading: bool,
    },
    /// Only requires the entry's module.
    Load,
    /// With definitions for the opaque exports of each of some modules.
    Run { expression: SourceId, opaque: Vec<(usize, SourceId)> },
}

impl Client {
    /// Whether it runs a module for its own sake, so that none of its forms may be left out.
    pub fn runs_module(&self, files: &Files) -> bool {
        let is_blank = |text| files.sources.get(text).text.trim().is_empty();
        self.entry.is_none() && self.text().is_none_or(is_blank)
    }

    fn text(&self) -> Option<SourceId> {
        match self.action {
            Action::Search { given, .. } => given,
            Action::Run { expression, .. } => Some(expression),
            Action::Load => None,
        }
    }
}

impl Expander {
    pub fn all_exports(&self) -> impl Iterator<Item = (usize, &Rc<str>, &Export)> {
        let modules = self.modules.iter().enumerate();
        modules.flat_map(|(at, it)| it.exports.iter().map(move |(name, export)| (at, name, export)))
    }

    /// Expands the project, and then the client, whose index it gives.
    pub fn client(
        &mut self,
        client: &Client,
        outline: &Outline,
        loading: Option<&Loading>,
    ) -> Parsed<usize> {
        let span = Span { source: SourceId(0), start: 0, end: 0 };
        let site = Syntax::new(Kind::Name(Name::plain("racket")), span, false);
        self.override_opaque(&site, &client.action, outline)?;
        self.is_lazy = client.is_inverted && matches!(client.action, Action::Search { .. });
        self.file_module(self.files.root, false)?;
        let home = client.entry.map_or(0, |entry| outline.exports[entry].module);
        let module = self.begin_module("client", span, self.files.root, None);
        self.modules[module].is_client = true;
        self.take_language(module, &site)?;
        let forms = client.text().map(|text| self.read(text)).transpose()?.unwrap_or_default();
        self.modules[module].requires.push(home);
        if client.entry.is_none() && forms.is_empty() && !matches!(client.action, Action::Load) {
            let usual = || self.child(home, "main").or_else(|| self.child(home, "test"));
            let started = client.submodule.or_else(usual);
            self.modules[module].requires.extend(started);
        }
        let is_framed = client.assume.len() + client.ensure.len() > 0 || client.rival.is_some();
        if let Some(entry) = client.entry.filter(|_| is_framed) {
            self.frame(&site, module, (home, &outline.exports[entry].name), client)?;
        }
        self.require_module(module, home);
        if client.entry.is_some() && matches!(client.action, Action::Search { .. }) {
            self.require_relatives(module);
        }
        let is_as_loaded = self.overrides.is_empty() && client.rival.is_none();
        let doubted = loading.map(Loading::doubted).unwrap_or_default();
        let observed = loading.filter(|_| is_as_loaded).unwrap_or(&doubted);
        if loading.is_some() {
            observed.apply(self, module);
        }
        let main = match &client.action {
            Action::Load => site.form("finish-module", []),
            Action::Run { .. } if forms.is_empty() => {
                let marker = site.form("uses", [site.library("whole-run")]);
                site.form("begin", [marker, site.form("finish-module", [])])
            }
            Action::Run { .. } => {
                site.form("show-results", [site.form("%results", [site.block(&forms)])])
            }
            Action::Search { opaque, pure_callbacks, keeps_loading, .. } => {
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
                let entry = client.entry.filter(|_| forms.is_empty());
                let (world, reach) =
                    self.world(&site, module, entry, &hidden, outline.exports.len(), observed)?;
                let has_globals = site.make_bool(self.has_globals(&reach));
                // Only another export may assign a variable, or only what is not read.
                let may_change = |&id: &VariableId| {
                    (self.variables[id.0].is_assigned || reach.is_partly_unread)
                        && observed.has_state(self, id)
                };
                let has_state = reach.variables.iter().any(may_change)
                    || reach.is_partly_unread && may_change_strings(self);
                let state = has_state.then(|| site.form("uses", [site.library("state")]));
                let bystander = entry.and_then(|_| self.sharer_left_out(module, &reach, observed));
                let doubt = bystander.map(|it| {
                    let name = &self.modules[it].name;
                    let reason = format!("the client was not made to require `{name}` too");
                    site.form("%doubt", [site.make_string(&reason)])
                });
                if observed.succeeds && entry.is_some() {
                    self.keep_only(module, reach, *keeps_loading);
                }
                let purity =
                    pure_callbacks.then(|| site.form("uses", [site.library("pure-callbacks")]));
                let start = site.form("%client", [world, has_globals, site.thunk(act)]);
                site.form("begin", purity.into_iter().chain(state).chain(doubt).chain([start]))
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
            Action::Load => {}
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

    pub(super) fn export_name(&mut self, site: &Syntax, index: usize) -> Syntax {
        let (_, name, export) = self.all_exports().nth(index).expect("an export of the outline");
        let (name, binding) = (name.clone(), export.binding);
        self.name_for(site, &name, binding)
    }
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
