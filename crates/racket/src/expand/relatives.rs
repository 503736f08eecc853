//! The other modules of the entry's file, whose exports the client may use too.

use rustc_hash::FxHashSet;

use super::Expander;
use crate::dependencies::{Closure, Dependencies};
use crate::loading::{Loading, is_boundary};
use crate::lower::{instantiate, is_computed};
use crate::tree::VariableId;

/// One that the client does not require.
struct Relative {
    module: usize,
    exported: Vec<VariableId>,
    /// Those that requiring it would add, itself among them.
    added: Vec<usize>,
}

impl Expander {
    /// Requires those that compute nothing, and so make no difference until they are used.
    pub(super) fn require_relatives(&mut self, client: usize) {
        for Relative { module, added, .. } in self.relatives(client) {
            let mut variables = added.iter().flat_map(|&it| &self.modules[it].variables);
            if variables.all(|&id| !is_computed(self, id) || is_boundary(self, id)) {
                self.modules[client].requires.push(module);
            }
        }
    }

    /// One of the others, through which a client could change what the entry can get to.
    pub(super) fn sharer_left_out(
        &self,
        client: usize,
        reach: &Closure,
        loading: &Loading,
    ) -> Option<usize> {
        let shares = |relative: &Relative| {
            let mut modules = Vec::new();
            instantiate(self, client, &mut modules);
            modules.extend(&relative.added);
            let (dependencies, mut own) = (Dependencies::of(self, &modules), Closure::default());
            let added = relative.added.iter().flat_map(|&it| &self.modules[it].variables);
            dependencies.extend_fully(&mut own, added.chain(&relative.exported).copied());
            let shared: FxHashSet<_> = &own.variables & &reach.variables;
            shared.iter().any(|&id| loading.has_state(self, id))
                || !own.families.is_disjoint(&reach.families)
        };
        self.relatives(client).iter().find(|it| shares(it)).map(|it| it.module)
    }

    fn relatives(&self, client: usize) -> Vec<Relative> {
        let mut required = Vec::new();
        instantiate(self, client, &mut required);
        let of_file = self.modules.iter().enumerate().filter(|it| it.1.file == self.files.root);
        let all = of_file.filter(|it| !required.contains(&it.0)).map(|(index, module)| {
            let exports = module.exports.values();
            let exported = exports.flat_map(|it| self.variables_of(it.binding)).collect();
            let mut order = required.clone();
            instantiate(self, index, &mut order);
            Relative { module: index, exported, added: order.split_off(required.len()) }
        });
        // These two are run, and not required.
        let is_run = |it: &Relative| matches!(&*self.modules[it.module].name, "main" | "test");
        all.filter(|it| !it.exported.is_empty() || !is_run(it)).collect()
    }
}
