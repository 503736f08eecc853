//! What a name means in a module.

use crate::model::*;
use crate::problem::{Problem, Result};
use crate::syntax::{Name, Qualified};

fn look_up<T: Copy>(names: &Names<T>, what: &str, name: &Name) -> Result<T> {
    let unknown = || Problem::unknown(what, name, names.keys().map(|known| &**known));
    names.get(&name.text).copied().ok_or_else(unknown)
}

impl World {
    fn module_at(&self, from: ModuleId, path: &[Name]) -> Result<ModuleId> {
        path.iter().try_fold(from, |module, name| look_up(&self[module].imports, "module", name))
    }

    pub fn find_global(&self, from: ModuleId, name: &Qualified) -> Result<GlobalId> {
        let module = self.module_at(from, &name.path)?;
        let id = look_up(&self[module].globals, "name", &name.name)?;
        exported(self[id].is_public || module == from, &name.name, &self[id].name).map(|()| id)
    }

    pub fn find_type(&self, from: ModuleId, path: &[Name], name: &Name) -> Result<TypeId> {
        let module = self.module_at(from, path)?;
        let id = self.type_named(module, &name.text);
        let id = id.map_or_else(|| look_up(&self[module].types, "type or scope", name), Ok)?;
        let ty = &self[id];
        exported(ty.is_public || ty.module == from, name, &ty.name).map(|()| id)
    }

    /// A module's own type, or the one that an import exports under the import's own name.
    pub fn type_named(&self, module: ModuleId, name: &str) -> Option<TypeId> {
        self[module].types.get(name).copied().or_else(|| {
            let import = &self[*self[module].imports.get(name)?];
            let is_unaliased = import.role == Role::Library || import.name.as_deref() == Some(name);
            import.types.get(name).copied().filter(|_| is_unaliased)
        })
    }

    pub fn find_scope(&self, from: ModuleId, name: &Qualified) -> Result<ScopeId> {
        let scope = self[self.find_type(from, &name.path, &name.name)?].scope;
        scope.ok_or_else(|| Problem::at(name.name.span, format!("`{}` is not a scope", name.name)))
    }

    pub fn find_structure(&self, from: ModuleId, path: &[Name], name: &Name) -> Result<TypeId> {
        let id = self.find_type(from, path, name)?;
        match self[id].parts {
            Parts::Fields(_) => Ok(id),
            _ => Err(Problem::at(name.span, format!("`{name}` is not a structure"))),
        }
    }

    /// What a bare constructor may mean: the module's own hide those of its imports.
    pub fn constructors_named(&self, module: ModuleId, name: &str) -> Vec<(TypeId, u32)> {
        if let Some(own) = self[module].constructors.get(name) {
            return own.clone();
        }
        let imports = self[module].imports.values();
        let mut found: Vec<_> =
            imports.filter_map(|&id| self[id].constructors.get(name)).flatten().copied().collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    pub fn find_constructor(&self, from: ModuleId, name: &Qualified) -> Result<(TypeId, u32)> {
        let case = &name.name;
        if let Some((enumeration, path)) = name.path.split_last() {
            let id = self.find_type(from, path, enumeration)?;
            let names = || self[id].cases().iter().map(|(name, _)| &*name.text);
            let index = names().position(|known| *known == *case.text);
            let unknown = || Problem::unknown(&format!("case of `{enumeration}`:"), case, names());
            return Ok((id, index.ok_or_else(unknown)? as u32));
        }
        match self.constructors_named(from, &case.text)[..] {
            [only] => Ok(only),
            [] => {
                let modules = self[from].imports.values().chain([&from]);
                let known = modules.flat_map(|&id| self[id].constructors.keys());
                Err(Problem::unknown("constructor", case, known.map(|name| &**name)))
            }
            [(first, _), (second, _), ..] => {
                let [first, second] = [first, second].map(|id| &self[id].name);
                Err(Problem::at(case.span, format!("`{case}` may be a `{first}` or a `{second}`"))
                    .with_help(format!("say which, as in `{first}.{case}`")))
            }
        }
    }

    /// The structures in sight that have a field of this name.
    pub fn structures_with(&self, module: ModuleId, field: &str) -> Vec<TypeId> {
        let modules = self[module].imports.values().chain([&module]);
        let types = modules.flat_map(|&id| self[id].types.values().copied());
        types.filter(|&id| self[id].fields().iter().any(|(name, _)| *name.text == *field)).collect()
    }
}

fn exported(is_visible: bool, used: &Name, declared: &Name) -> Result<()> {
    if is_visible {
        return Ok(());
    }
    Err(Problem::at(used.span, format!("`{used}` is private to its module"))
        .also(declared.span, "declared outside a `catala-metadata` block"))
}

/// Reports each name that repeats an earlier one.
pub fn require_distinct<'a>(names: impl Iterator<Item = &'a Name>, problems: &mut Vec<Problem>) {
    let mut seen = rustc_hash::FxHashMap::default();
    for name in names {
        if let Some(first) = seen.insert(&*name.text, name.span) {
            let problem = Problem::at(name.span, format!("`{name}` appears twice"));
            problems.push(problem.also(first, "first here"));
        }
    }
}
