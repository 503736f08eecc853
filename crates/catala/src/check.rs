//! Resolves names, checks types and orders definitions, one module at a time.

mod calls;
mod consequences;
mod declarations;
mod definitions;
mod exceptions;
mod graph;
mod lists;
mod matching;
mod names;
mod operators;
mod structures;
mod typer;
mod unify;
mod unused;

use casuist_core::Span;

use crate::model::*;
use crate::problem::{Problem, Result};
use crate::syntax::{self, Item};
pub use typer::Typer;
pub use unused::unused;

/// Gives the body of a top-level name that an external module only declares.
pub type Supplier<'a> = &'a dyn Fn(&World, &Global) -> Body;

/// Adds to `world` a module whose imports are already there.
pub fn add_module(
    world: &mut World,
    module: Module,
    items: &[(Item, bool)],
    external: Option<Supplier>,
    problems: &mut Vec<Problem>,
) -> ModuleId {
    let id = ModuleId(world.modules.len());
    let (first_global, first_scope) = (world.globals.len(), world.scopes.len());
    world.modules.push(module);
    let mut checker = Checker { world, module: id, external, problems };
    checker.declare(items);
    checker.define_globals(items, first_global);
    checker.define_scopes(items, first_scope);
    id
}

struct Checker<'a> {
    world: &'a mut World,
    module: ModuleId,
    external: Option<Supplier<'a>>,
    problems: &'a mut Vec<Problem>,
}

impl Checker<'_> {
    fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }

    fn define_globals(&mut self, items: &[(Item, bool)], first: usize) {
        for (item, _) in items {
            if let Item::Global { declared, body: Some(body) } = item {
                let defined = self.define_global(declared, body);
                self.report(defined);
            }
        }
        let ids: Vec<GlobalId> = (first..self.world.globals.len()).map(GlobalId).collect();
        for &id in &ids {
            match (&self.world[id], self.external) {
                (global @ Global { body: Body::Missing, .. }, Some(supply)) => {
                    self.world[id].body = supply(self.world, global);
                }
                (Global { body: Body::Missing, name, .. }, None) => {
                    let message = format!("`{name}` is declared but never defined");
                    self.problems.push(Problem::at(name.span, message));
                }
                _ => {}
            }
        }
        self.order_constants(&ids, first);
    }

    fn define_global(&mut self, declared: &syntax::Declared, body: &syntax::Expr) -> Result<()> {
        let name = &declared.name;
        let id = self.world[self.module].globals[&name.text];
        let ty = &self.world[id].ty;
        let names: Vec<_> = declared.parameters.iter().map(|p| p.name.clone()).collect();
        let typer = Typer::new(self.world, self.module, self.problems);
        let checked = typer.with_parameters(&names, ty.parameters()).check(body, ty.result());
        let takes_one_tuple = matches!(ty.parameters(), [Type::Tuple(_)]);
        let earlier = std::mem::replace(&mut self.world[id].body, Body::Written(checked));
        let refuse = |why: &str| Err(Problem::at(name.span, format!("`{name}` {why}")));
        match earlier {
            Body::Written(_) => refuse("is defined twice"),
            _ if self.external.is_some() => refuse("cannot have a body in an external module"),
            _ if takes_one_tuple => refuse("must take the parts of its tuple one by one"),
            _ => Ok(()),
        }
    }

    fn order_constants(&mut self, ids: &[GlobalId], first: usize) {
        let world = &*self.world;
        let needs = |id: &GlobalId| -> Vec<(usize, Span)> {
            let Body::Written(body) = &world[*id].body else { return Vec::new() };
            let uses = body.all().filter_map(|expr| match expr.form {
                Form::Global(used) => Some((used.0.checked_sub(first)?, expr.span())),
                _ => None,
            });
            uses.collect()
        };
        let name = |index: usize| world[ids[index]].name.to_string();
        let order = graph::sorted(&ids.iter().map(needs).collect::<Vec<_>>(), |index| index, name);
        let ordered = self.report(order).into_iter().flatten().map(|index| ids[index]);
        let is_constant = |id: &GlobalId| {
            let global = &self.world[*id];
            matches!(global.body, Body::Written(_)) && global.ty.parameters().is_empty()
        };
        let constants: Vec<GlobalId> = ordered.filter(is_constant).collect();
        self.world.constants.extend(constants);
    }
}
