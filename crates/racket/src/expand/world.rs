//! What an unknown client can name, and how it comes by instances of the user's structures.

use super::modules::Export;
use super::{Binding, Expander};
use crate::lower::instantiate;
use crate::outline::{Role, role};
use crate::syntax::Syntax;
use crate::tree::Home;

impl Expander {
    /// What the client can name: the exports of each module that is instantiated.
    pub(super) fn world(
        &mut self,
        site: &Syntax,
        client: usize,
        opaque: &[usize],
        count: usize,
    ) -> Syntax {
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
                Role::Constant | Role::BuiltIn | Role::Predicate | Role::Syntax => {}
                _ => exports.push(site.form("%cons", [number, site.thunk(name)])),
            }
        }
        if modules.iter().any(|&module| self.modules[module].is_open) {
            let others = site
                .form("%unsupported", [site.make_string("a way in which a module provides names")]);
            exports.push(site.form("%cons", [site.make_integer(-1), site.thunk(others)]));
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
            let blank = site.thunk(site.form("%construct", [this].into_iter().chain(parts)));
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
