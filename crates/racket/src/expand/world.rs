//! What an unknown client can name, and how it comes by instances of the user's structures.

use casuist_core::ir::Tag;
use rustc_hash::FxHashSet;

use super::modules::Export;
use super::{Binding, Expander};
use crate::dependencies::{Closure, family};
use crate::loading::Loading;
use crate::lower::{instantiate, is_computed};
use crate::outline::{Role, Roles};
use crate::syntax::{Parsed, Syntax};
use crate::tree::Home;

/// How a witness writes an instance of one of the user's structures.
#[derive(Debug)]
pub struct Making {
    pub tag: Tag,
    /// The export that is its constructor.
    pub export: Option<usize>,
    pub fields: usize,
    pub is_prefab: bool,
}

/// An export that the client can name, after its index.
pub(super) type Visible = (usize, Export, Role);

impl Expander {
    /// What the client can name: those exports of the instantiated modules that can affect the entry.
    /// Also gives all that can.
    pub(super) fn world(
        &mut self,
        site: &Syntax,
        client: usize,
        entry: Option<usize>,
        opaque: &[usize],
        count: usize,
        loading: &Loading,
    ) -> Parsed<(Syntax, Closure)> {
        let mut modules = Vec::new();
        instantiate(self, client, &mut modules);
        let (roles, mut seen) = (Roles::of(self), FxHashSet::default());
        let mut visible: Vec<Visible> = Vec::new();
        for (index, (module, _, export)) in self.all_exports().take(count).enumerate() {
            let is_users = !self.variables_of(export.binding).is_empty();
            if is_users && modules.contains(&module) && seen.insert(export.binding) {
                visible.push((index, export.clone(), roles.get(self, export.inner)));
            }
        }
        let users: Vec<usize> = (0..self.structures.len())
            .filter(|&it| self.structures[it].home != Home::Library && self.is_original(it))
            .collect();
        let mut pooled = FxHashSet::default();
        let mut recipes: Vec<(Tag, Syntax)> = Vec::new();
        for index in users {
            let (tag, (recipe, is_pooled)) =
                (self.structures[index].tag, self.recipe(site, index, &visible, opaque));
            pooled.extend(family(self, tag).filter(|_| is_pooled));
            recipes.push((tag, recipe));
        }
        let reach = self.relevant_to(entry, &modules, &visible, &pooled, loading);
        visible.retain(|it| {
            self.variables_of(it.1.binding).iter().any(|id| reach.variables.contains(id))
        });
        recipes.retain(|it| family(self, it.0).is_some_and(|it| reach.families.contains(&it)));
        let recipes = recipes.into_iter().map(|it| it.1);
        // To code that never names it, an instance is like one of a type of the client's own.
        for index in 0..self.structures.len() {
            if family(self, self.structures[index].tag)
                .is_some_and(|it| !reach.families.contains(&it))
            {
                (self.structures[index].maker, self.structures[index].is_free) = (None, false);
            }
        }
        let (mut exports, mut constants, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
        for (index, export, role) in &visible {
            let (number, name) = (site.make_index(*index), self.export_name(site, *index));
            match export.binding {
                Binding::Variable(id) if *role == Role::Value && is_computed(self, id) => {
                    constants.push(site.form("%cons", [number.clone(), site.thunk(name.clone())]));
                }
                Binding::Structure(view) => {
                    accessors.extend(self.fields_by_pattern(site, view, &visible));
                }
                _ => {}
            }
            match role {
                Role::Accessor(tag, _) if matches!(export.binding, Binding::Variable(_)) => {
                    let view = self.views.iter().find(|view| view.tag == *tag);
                    let predicate = view.expect("each structure has a view").predicate;
                    let predicate = self.name_for(site, "predicate", predicate);
                    accessors.push(site.form("list", [number, predicate, name]));
                }
                Role::Constant | Role::BuiltIn | Role::Predicate | Role::Syntax => {}
                _ => exports.push(site.form("%cons", [number, site.thunk(name)])),
            }
        }
        let (exports, none) = (site.form("list", exports), site.make_list([]).quoted());
        let if_pooling = site.form("%if-used", [site.library("pooling"), exports.clone(), none]);
        let exports = site.form("%if-used", [site.library("state"), exports, if_pooling]);
        let mut sought = self.clients_types(site, client, &visible)?;
        sought.extend(self.types_with_properties(site, &reach));
        let (constants, accessors) = (site.form("list", constants), site.form("list", accessors));
        let world =
            site.form("world", [exports, constants, site.make_list(recipes).quoted(), accessors]);
        Ok((site.form("begin", sought.into_iter().chain([world])), reach))
    }

    /// The test for a property finds instances of types that no code names. Each expression does
    /// nothing, but counts as looking for such an instance.
    fn types_with_properties(&mut self, site: &Syntax, reach: &Closure) -> Vec<Syntax> {
        let has_properties = |&it: &usize| {
            let structure = &self.structures[it];
            structure.properties.is_some()
                && family(self, structure.tag).is_some_and(|it| reach.families.contains(&it))
                && !structure.is_clients
        };
        let all: Vec<usize> = (0..self.structures.len()).filter(has_properties).collect();
        let seek = |declaration: usize| {
            let view = Binding::Structure(self.own_view(declaration));
            let none = site.make_bool(false);
            let test = site.form("%is-data", [self.name_for(site, "type", view), none.clone()]);
            site.form("%if-used", [site.library("defines-properties"), test, none])
        };
        all.into_iter().map(seek).collect()
    }

    /// With a structure's name, `match` reads even the fields whose accessors are not exported.
    fn fields_by_pattern(
        &mut self,
        site: &Syntax,
        view: usize,
        visible: &[Visible],
    ) -> Vec<Syntax> {
        let view = self.views[view].clone();
        let is_hidden = |accessor: &&Binding| {
            matches!(accessor, Binding::Variable(_))
                && visible.iter().all(|it| it.1.binding != **accessor)
        };
        let entry = |&accessor| {
            let operations = [view.predicate, accessor].map(|it| self.name_for(site, "field", it));
            site.form("list", [site.make_integer(-1)].into_iter().chain(operations))
        };
        view.accessors.iter().filter(is_hidden).map(entry).collect()
    }

    /// Decides how an unknown value comes to be an instance of one of the user's structures, and says
    /// whether any export may be the source of one.
    fn recipe(
        &mut self,
        site: &Syntax,
        index: usize,
        visible: &[Visible],
        opaque: &[usize],
    ) -> (Syntax, bool) {
        let structure = &self.structures[index];
        let (tag, view) = (structure.tag, self.own_view(index));
        let own = self.views[view].constructor;
        let constructors = || visible.iter().filter(|it| it.2 == Role::Constructor(tag));
        let is_bare =
            |it: &&Visible| it.1.binding == Binding::Structure(view) || Some(it.1.binding) == own;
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
        let is_prefab = structure.is_prefab;
        let is_free = (is_open || is_prefab)
            && !is_mutable
            && structure.guards.is_empty()
            && !structure.has_contracts
            && structure.properties.is_none()
            && (!is_made_within || (0..structure.fields.len()).all(is_readable));
        let is_pooled = !is_free && (is_mutable || is_made_within);
        let is_opaque = matches!(structure.home, Home::Module(module) if opaque.contains(&module));
        let has_escaped = structure.has_escaped;
        let unknown = site.form("%any", [site.library("any")]);
        let part = |at: u32| match structure.fields.get(at as usize) {
            Some(field) if field.is_mutable => site.form("make-cell", [unknown.clone()]),
            _ => unknown.clone(),
        };
        let parts: Vec<Syntax> = (0..structure.parts.unwrap_or(0)).map(part).collect();
        let count = site.make_index(structure.fields.len());
        let number = constructor.map_or(site.make_bool(false), |it| site.make_index(it));
        let export = constructor.filter(|_| is_open || !is_prefab);
        self.constructors.push(Making { tag, export, fields: structure.fields.len(), is_prefab });
        self.structures[index].is_free = is_free;
        if !is_free {
            let (this, parameter) =
                (self.name_for(site, "structure", Binding::Structure(view)), self.fresh(site));
            let blank = site.thunk(site.form("%construct", [this].into_iter().chain(parts)));
            let body = site.form("make-instance", [parameter.clone(), count, blank]);
            let maker = self.new_variable("maker".into(), site.span, Home::Library);
            self.pending.insert(maker, site.form("lambda", [site.make_list([parameter]), body]));
            self.structures[index].maker = Some(maker);
        }
        let recipe = site.make_list([
            site.make_integer(tag.0.into()),
            number,
            site.make_bool(is_pooled),
            site.make_bool(is_opaque || is_prefab),
            site.make_bool(has_escaped),
        ]);
        (recipe, is_pooled)
    }
}
