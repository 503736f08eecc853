//! What the variables of the user's modules refer to, and which of them an entry can be affected by.

use casuist_core::ir::{Dynamic, Tag};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expand::Expander;
use crate::loading::is_boundary;
use crate::tree::{Expr, Home, Node, Variable, VariableId};

/// What some code can get to.
#[derive(Default)]
pub struct Closure {
    pub variables: FxHashSet<VariableId>,
    /// The structures that it makes, tests for or reads, each as its outermost ancestor of the user's.
    pub families: FxHashSet<Tag>,
    /// Those of them of which it can make or change an instance.
    pub written: FxHashSet<Tag>,
    pub is_partly_unread: bool,
    pub defines_properties: bool,
    pub makes_prefabs: bool,
}

/// What one definition names itself.
#[derive(Default)]
struct Direct {
    variables: Vec<VariableId>,
    /// Those that it names where it is not read.
    unread: Vec<VariableId>,
    is_shelved: bool,
    /// Whether all that it could change is left out with it.
    is_accounted_for: bool,
    /// Each with whether it can make or change an instance.
    families: Vec<(Tag, bool)>,
    is_partly_unread: bool,
    defines_properties: bool,
    makes_prefabs: bool,
}

pub struct Dependencies(FxHashMap<VariableId, Direct>);

/// The outermost of the user's structures that a structure descends from.
pub fn family(expander: &Expander, tag: Tag) -> Option<Tag> {
    let lineage = std::iter::successors(Some(tag), |&it| expander.structure_of(it)?.parent);
    let is_users = |&it: &Tag| expander.structure_of(it).is_some_and(|it| it.home != Home::Library);
    lineage.take_while(is_users).last()
}

impl Direct {
    fn add(&mut self, expr: &Expr, expander: &Expander) {
        match &expr.node {
            Node::Variable(reference) | Node::Assign(reference, _) => {
                let variable = &expander.variables[reference.variable.0];
                match variable.home {
                    Home::Module(_) => self.variables.push(reference.variable),
                    Home::Library => {
                        self.defines_properties |=
                            matches!(&*variable.name, "new-property" | "make-struct-type-property");
                        self.makes_prefabs |=
                            matches!(&*variable.name, "make-prefab-struct" | "prefab-literal");
                    }
                    Home::Local => {}
                }
            }
            Node::Unsupported(_, named) => {
                self.is_partly_unread = true;
                self.unread.extend(named);
            }
            Node::Primitive(Dynamic::Construct(tag) | Dynamic::ConstructFrom(tag), _) => {
                self.touch(*tag, true, expander);
            }
            Node::Primitive(Dynamic::IsData(tag), _) => self.touch(*tag, false, expander),
            Node::Primitive(Dynamic::Part(tag, at), _) => {
                let field = expander.structure_of(*tag).and_then(|it| it.fields.get(*at as usize));
                self.touch(*tag, field.is_some_and(|it| it.is_mutable), expander);
            }
            _ => {}
        }
        expr.for_each_part(|part| self.add(part, expander));
    }

    fn touch(&mut self, tag: Tag, writes: bool, expander: &Expander) {
        self.families.extend(family(expander, tag).map(|family| (family, writes)));
        let properties = expander.structure_of(tag).and_then(|it| it.properties);
        self.variables.extend(
            properties.filter(|it| writes && expander.variables[it.0].home != Home::Library),
        );
    }
}

impl Dependencies {
    pub fn of(expander: &Expander, modules: &[usize]) -> Dependencies {
        let mut all = FxHashMap::default();
        for module in modules.iter().map(|&it| &expander.modules[it]) {
            for &id in module.variables.iter().chain(module.imports.values()) {
                let Variable { shelved, is_skipped, .. } = &expander.variables[id.0];
                let is_accounted_for = *is_skipped && !is_boundary(expander, id);
                let mut direct =
                    Direct { is_shelved: shelved.is_some(), is_accounted_for, ..Direct::default() };
                expander.variables[id.0].definition.iter().for_each(|it| direct.add(it, expander));
                // A module that is not read may use any export of the files that it names.
                for other in &expander.modules {
                    if module.named_files.iter().any(|it| expander.files.is_at(other.file, it)) {
                        let exports = other.exports.values();
                        direct
                            .unread
                            .extend(exports.flat_map(|it| expander.variables_of(it.binding)));
                    }
                }
                all.insert(id, direct);
            }
        }
        Dependencies(all)
    }

    pub fn defines_property(&self, id: VariableId) -> bool {
        self.0.get(&id).is_some_and(|it| it.defines_properties)
    }

    /// Adds what Racket could get to from these.
    pub fn extend_fully(&self, closure: &mut Closure, roots: impl IntoIterator<Item = VariableId>) {
        self.follow(closure, roots, true);
    }

    /// Adds what a run can get to before it is stuck.
    pub fn extend(&self, closure: &mut Closure, roots: impl IntoIterator<Item = VariableId>) {
        self.follow(closure, roots, false);
    }

    fn follow(
        &self,
        closure: &mut Closure,
        roots: impl IntoIterator<Item = VariableId>,
        is_full: bool,
    ) {
        let mut waiting: Vec<VariableId> = roots.into_iter().collect();
        while let Some(id) = waiting.pop() {
            let Some(direct) = self.0.get(&id).filter(|_| closure.variables.insert(id)) else {
                continue;
            };
            if direct.is_shelved && !is_full {
                closure.is_partly_unread = true;
                continue;
            }
            waiting.extend(direct.variables.iter().chain(direct.unread.iter().filter(|_| is_full)));
            closure.families.extend(direct.families.iter().map(|it| it.0));
            closure.written.extend(direct.families.iter().filter(|it| it.1).map(|it| it.0));
            closure.is_partly_unread |= direct.is_partly_unread;
            closure.defines_properties |= direct.defines_properties;
            closure.makes_prefabs |= direct.makes_prefabs;
        }
    }

    /// The variables from which one can get to one of these variables, or to one of these families.
    pub fn leading_to(
        &self,
        variables: impl IntoIterator<Item = VariableId>,
        families: &FxHashSet<Tag>,
    ) -> FxHashSet<VariableId> {
        let mut users: FxHashMap<VariableId, Vec<VariableId>> = FxHashMap::default();
        let mut waiting: Vec<VariableId> = variables.into_iter().collect();
        for (&id, direct) in self.0.iter().filter(|it| !it.1.is_accounted_for) {
            direct
                .variables
                .iter()
                .chain(&direct.unread)
                .for_each(|&used| users.entry(used).or_default().push(id));
            waiting.extend(direct.families.iter().any(|it| families.contains(&it.0)).then_some(id));
        }
        let mut found = FxHashSet::default();
        while let Some(id) = waiting.pop() {
            if found.insert(id) {
                waiting.extend(users.get(&id).into_iter().flatten());
            }
        }
        found
    }
}
