//! What a project's modules export, as plain data.

use std::collections::HashSet;

use casuist_core::ir::Tag;
use casuist_core::{SourceId, Span};
use rustc_hash::FxHashMap;

use crate::expand::{Binding, Expander};
use crate::syntax::Syntax;
use crate::tree::{Home, Node, Variable};

#[derive(Debug)]
pub struct Outline {
    /// With submodules and required files. The first is the loaded file's.
    pub modules: Vec<ModuleInfo>,
    /// Those of every module, in the order of the modules.
    pub exports: Vec<ExportInfo>,
}

#[derive(Debug)]
pub struct ModuleInfo {
    /// A submodule's own, or a file's without its extension.
    pub name: String,
    pub file: SourceId,
    /// The names of the submodules that lead to it from its file.
    pub steps: Vec<String>,
    pub span: Span,
    /// The names that do not mean there what they do in Racket.
    pub own_names: HashSet<String>,
}

#[derive(Debug)]
pub struct ExportInfo {
    /// An index into [`Outline::modules`].
    pub module: usize,
    pub name: String,
    /// The clause that provides it.
    pub span: Span,
    /// The first export that is the very same thing.
    pub first: usize,
    /// True also where another module attached the contract.
    pub is_contracted: bool,
    /// If its own module defines it and gives it a contract that says something, its name there.
    pub hideable: Option<String>,
    /// How many parameters it has, if it is defined as a function of plain ones.
    pub arity: Option<usize>,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Any other value that a module defines.
    Value,
    /// A literal.
    Constant,
    /// One of Racket's own, passed on.
    BuiltIn,
    Constructor(Tag),
    Predicate,
    /// With the index of the field, counting inherited ones.
    Accessor(Tag, usize),
    Mutator,
    /// A macro, or a structure's name that is no constructor.
    Syntax,
    Unsupported,
}

impl Outline {
    pub fn of(expander: &Expander) -> Outline {
        let modules = expander.modules.iter().enumerate().map(|(index, module)| {
            let lineage =
                std::iter::successors(Some(module), |it| Some(&expander.modules[it.parent?]));
            let mut steps: Vec<String> = lineage.map(|it| it.name.clone()).collect();
            steps.pop();
            steps.reverse();
            let own_names = expander.own_names(index).map(str::to_owned).collect();
            ModuleInfo {
                name: module.name.clone(),
                file: module.file,
                steps,
                span: module.span,
                own_names,
            }
        });
        let (roles, mut firsts) = (Roles::of(expander), FxHashMap::default());
        let exports = expander.all_exports().enumerate().map(|(index, (module, name, export))| {
            let variable = match export.inner {
                Binding::Variable(id) => Some(&expander.variables[id.0]),
                _ => None,
            };
            let role = roles.get(expander, export.inner);
            let says_something = |span| expander.files.sources.locate(span).text() != "any/c";
            let is_hideable = |it: &&Variable| {
                it.home == Home::Module(module)
                    && matches!(role, Role::Value | Role::Constant)
                    && export.contract.is_some_and(says_something)
            };
            let formals = variable.and_then(|it| it.formals.as_ref()?.list());
            ExportInfo {
                module,
                name: name.to_string(),
                span: export.span,
                first: match export.binding {
                    Binding::Unsupported => index,
                    binding => *firsts.entry(binding).or_insert(index),
                },
                is_contracted: export.contract.is_some() || is_contracted(expander, export.binding),
                hideable: variable.filter(is_hideable).map(|it| it.name.to_string()),
                arity: formals
                    .filter(|all| all.iter().all(|it| it.name().is_some()))
                    .map(<[Syntax]>::len),
                role,
            }
        });
        Outline { modules: modules.collect(), exports: exports.collect() }
    }
}

fn is_contracted(expander: &Expander, binding: Binding) -> bool {
    match binding {
        Binding::Structure(view) => {
            matches!(expander.views[view].constructor, Some(Binding::Contracted(_)))
        }
        other => matches!(other, Binding::Contracted(_)),
    }
}

/// Tells the role of each binding.
pub struct Roles {
    operations: FxHashMap<Binding, Role>,
    /// What is under the contract of each export that has one.
    inner: FxHashMap<Binding, Binding>,
}

impl Roles {
    pub fn of(expander: &Expander) -> Roles {
        let mut operations = FxHashMap::default();
        // A structure's own view comes before those of its descendants, and those with contracts.
        for view in &expander.views {
            let mut add = |binding, role| _ = operations.entry(binding).or_insert(role);
            view.constructor.into_iter().for_each(|it| add(it, Role::Constructor(view.tag)));
            add(view.predicate, Role::Predicate);
            for (index, &accessor) in view.accessors.iter().enumerate() {
                add(accessor, Role::Accessor(view.tag, index));
            }
            // A field's mutator follows its accessor.
            for pair in expander.structures[view.declaration].own.windows(2) {
                let is_mutator =
                    view.accessors.contains(&pair[0].1) && !view.accessors.contains(&pair[1].1);
                is_mutator.then(|| add(pair[1].1, Role::Mutator));
            }
        }
        let contracted = expander.all_exports().filter(|it| it.2.contract.is_some());
        Roles { operations, inner: contracted.map(|it| (it.2.binding, it.2.inner)).collect() }
    }

    pub fn get(&self, expander: &Expander, binding: Binding) -> Role {
        match binding {
            Binding::Variable(id) if expander.variables[id.0].home == Home::Library => {
                Role::BuiltIn
            }
            Binding::Variable(id) if is_constant(&expander.variables[id.0]) => Role::Constant,
            Binding::Variable(_) => self.operations.get(&binding).copied().unwrap_or(Role::Value),
            Binding::Contracted(_) => {
                self.inner.get(&binding).map_or(Role::Value, |&inner| self.get(expander, inner))
            }
            Binding::Structure(view) => match &expander.views[view] {
                view if view.constructor_by_name.is_some() => Role::Constructor(view.tag),
                _ => Role::Syntax,
            },
            Binding::Library(_) => Role::BuiltIn,
            Binding::Macro(_)
            | Binding::MatchExpander(..)
            | Binding::Form(_)
            | Binding::Parameter(_) => Role::Syntax,
            Binding::Unsupported | Binding::ProceduralMacro(_) => Role::Unsupported,
        }
    }
}

fn is_constant(variable: &Variable) -> bool {
    !variable.is_assigned
        && variable.definition.as_ref().is_some_and(|it| matches!(it.node, Node::Constant(_)))
}
