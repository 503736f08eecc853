//! Gives an external module its stand-in or its command.

use std::sync::Arc;

use casuist_core::Shape;
use casuist_core::frontend::{ExternalModule, Implementation, Totality};

use super::{Loader, Purpose};
use crate::check;
use crate::command::{Command, Function};
use crate::model::*;
use crate::problem::Problem;
use crate::project::tidy;
use crate::syntax::{Item, Name};

impl Loader<'_> {
    pub(super) fn external_module(
        &mut self,
        module: Module,
        name: &Name,
        items: &[(Item, bool)],
    ) -> Option<ModuleId> {
        let unset = ExternalModule::default();
        let settings = self.options.externals.get(&*name.text).unwrap_or(&unset);
        let command = match &settings.implementation {
            Some(Implementation::Command { words, directory }) if self.options.allow_commands => {
                Some(Arc::new(Command::new(name.to_string(), words.clone(), directory.clone())))
            }
            Some(Implementation::Command { .. }) => {
                let warning =
                    Problem::at(name.span, format!("the command for `{name}` is not run"));
                self.warnings.push(warning.with_help("pass --allow-commands if you trust it"));
                None
            }
            _ => None,
        };
        let supply = |world: &World, global: &Global| Body::External {
            total: match &settings.total {
                Totality::None => false,
                Totality::All => true,
                Totality::Functions(names) => names.iter().any(|name| **name == *global.name.text),
            },
            answerer: command.clone().map(|command| {
                let (name, shape) = (global.name.to_string(), world.function_shape(&global.ty));
                Function { command, name, shape }
            }),
        };
        let is_root = module.role == Role::Root;
        let id =
            check::add_module(&mut self.world, module, items, Some(&supply), &mut self.problems);
        match &settings.implementation {
            Some(Implementation::StandIn(path)) if !is_root => {
                let stand_in = self.module(&tidy(path), Purpose::StandIn(name))?;
                let departures = departures(&self.world, id, stand_in);
                // The law is not to blame for what its stand-in lacks.
                let used = if departures.is_empty() { stand_in } else { id };
                self.problems.extend(departures);
                self.world.stand_ins.push((stand_in, name.clone()));
                Some(used)
            }
            _ => Some(id),
        }
    }
}

/// Where a stand-in does not offer what its external module declares.
fn departures(world: &World, external: ModuleId, stand_in: ModuleId) -> Vec<Problem> {
    let declared = world[external].globals.values().map(|&id| &world[id]).filter(|g| g.is_public);
    let departure = |global: &Global| {
        let (name, shape) = (&global.name, world.shape(&global.ty));
        let Some(offered) = world[stand_in].globals.get(&name.text).map(|&id| &world[id]) else {
            return Some(Problem::at(name.span, format!("the stand-in does not define `{name}`")));
        };
        // A stand-in is free to choose what an external type is made of.
        let is_free = shape.holds(&|part| matches!(part, Shape::Opaque(_)));
        (!is_free && shape != world.shape(&offered.ty)).then(|| {
            Problem::at(offered.name.span, format!("the stand-in gives `{name}` another type"))
                .also(name.span, "as declared")
        })
    };
    declared.filter_map(departure).collect()
}
