//! What can affect an entry, so that a search pays for nothing else.
//!
//! Other code matters only if it shares a variable that holds something mutable or a property, or if the client may
//! need it to come by an instance of a structure. Whatever that code shares then matters too.

use std::rc::Rc;

use casuist_core::ir::Tag;
use rustc_hash::FxHashSet;

use super::world::Visible;
use super::{Binding, Expander};
use crate::dependencies::{Closure, Dependencies, family};
use crate::loading::{Loading, is_boundary};
use crate::lower::{instantiate, is_computed};
use crate::outline::Role;
use crate::tree::{Home, Node, VariableId};

impl Expander {
    /// With no entry, everything. `pooled` are the families whose instances may come from any export.
    pub(super) fn relevant_to(
        &self,
        entry: Option<usize>,
        modules: &[usize],
        visible: &[Visible],
        pooled: &FxHashSet<Tag>,
        loading: &Loading,
    ) -> Closure {
        let (dependencies, mut closure) = (Dependencies::of(self, modules), Closure::default());
        let all = || modules.iter().flat_map(|&it| &self.modules[it].variables).copied();
        let Some((.., export)) = entry.and_then(|index| self.all_exports().nth(index)) else {
            dependencies.extend(&mut closure, all());
            return closure;
        };
        dependencies.extend(&mut closure, self.variables_of(export.binding));
        let users = || self.structures.iter().filter(|it| it.home != Home::Library);
        loop {
            // The library finds some instances by no name of their own.
            let found = users().filter(|it| {
                it.is_prefab && closure.makes_prefabs
                    || it.properties.is_some() && closure.defines_properties
            });
            closure
                .families
                .extend(found.filter_map(|it| family(self, it.tag)).collect::<Vec<_>>());
            let size = closure.variables.len();
            // With a property, the client can declare types that pass its test.
            let is_shared =
                |&id: &VariableId| loading.has_state(self, id) || dependencies.defines_property(id);
            let shared = closure.variables.iter().copied().filter(is_shared);
            let mut roots: Vec<VariableId> = Vec::new();
            let sharers = dependencies.leading_to(shared, &FxHashSet::default());
            roots.extend(all().filter(|&id| sharers.contains(&id) && is_computed(self, id)));
            let sources = dependencies.leading_to([], &(pooled & &closure.families));
            let is_touched =
                |tag| family(self, tag).is_some_and(|it| closure.families.contains(&it));
            for (_, export, role) in visible {
                let variables = self.variables_of(export.binding);
                let is_needed = matches!(role, Role::Constructor(tag) | Role::Accessor(tag, _) if is_touched(*tag))
                    || matches!(export.binding, Binding::Structure(view) if is_touched(self.views[view].tag));
                if is_needed
                    || variables.iter().any(|id| sharers.contains(id) || sources.contains(id))
                {
                    roots.extend(variables);
                }
            }
            roots.extend(users().filter(|it| is_touched(it.tag)).filter_map(|it| it.properties));
            dependencies.extend(&mut closure, roots);
            if closure.variables.len() == size {
                return closure;
            }
        }
    }

    /// Whether a module has a variable through which one call may leave something for another.
    pub(super) fn has_globals(&self, reach: &Closure) -> bool {
        reach.variables.iter().any(|&id| is_computed(self, id) && !is_boundary(self, id))
    }

    /// Leaves all else uncomputed. With `keeps_loading`, that is only the code of the other exports.
    pub(super) fn keep_only(&mut self, client: usize, reach: Closure, keeps_loading: bool) {
        if !keeps_loading {
            self.relevant = Some(reach.variables);
            return;
        }
        let mut modules = Vec::new();
        instantiate(self, client, &mut modules);
        let imported: FxHashSet<VariableId> =
            modules.iter().flat_map(|&it| self.modules[it].imports.keys()).copied().collect();
        for id in
            modules.iter().flat_map(|&it| self.modules[it].variables.clone()).collect::<Vec<_>>()
        {
            if is_boundary(self, id)
                && !reach.variables.contains(&id)
                && !imported.contains(&id)
                && let Some(definition) =
                    self.variables[id.0].definition.as_mut().and_then(Rc::get_mut)
                && let Node::Call(_, operands) = &mut definition.node
            {
                // What is left is the expression of its contract.
                *definition = operands.swap_remove(0);
            }
        }
    }
}
