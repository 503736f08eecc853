//! How a witness names exports and Racket's own functions, and what it must require for that.

use super::literals::{string_literal, symbol};
use crate::outline::Outline;
use crate::stage::Staging;

pub struct Names<'a> {
    staging: &'a Staging,
    /// The opaque module that the text is for, if it is not for the client.
    within: Option<usize>,
    /// Each module's path, a name there, and the name here.
    imports: Vec<(String, String, String)>,
}

impl<'a> Names<'a> {
    pub fn new(staging: &'a Staging, within: Option<usize>) -> Names<'a> {
        Names { staging, within, imports: Vec::new() }
    }

    fn outline(&self) -> &'a Outline {
        &self.staging.project.outline
    }

    /// Whether a name means something of the user's where the text is read.
    fn is_bound(&self, name: &str) -> bool {
        let outline = self.outline();
        let home = self.staging.client.entry.map_or(0, |entry| outline.exports[entry].module);
        match self.within {
            Some(module) => outline.modules[module].own_names.contains(name),
            None => {
                outline.exports.iter().any(|it| [0, home].contains(&it.module) && it.name == name)
            }
        }
    }

    /// A name for a variable, which hides no export.
    pub fn variable(&self, wanted: &str) -> String {
        let is_taken = |name: &str| {
            self.is_bound(name) || self.outline().exports.iter().any(|it| it.name == name)
        };
        let mut name = wanted.to_owned();
        while is_taken(&name) {
            name.push('*');
        }
        name
    }

    pub fn racket(&mut self, name: &str) -> String {
        let is_hidden = self.is_bound(name)
            || self.outline().exports.iter().any(|it| it.name == name && self.within.is_none());
        if is_hidden {
            self.import("racket".into(), name, format!("racket:{name}"))
        } else {
            name.into()
        }
    }

    /// In an opaque module, a constructor is taken to have its own name.
    pub fn export(&mut self, index: usize) -> Option<String> {
        let outline = self.outline();
        let export = &outline.exports[outline.exports.get(index)?.first];
        let module = &outline.modules[export.module];
        if export.module == 0 || self.within.is_some() {
            return Some(symbol(&export.name));
        }
        let file =
            format!("(file {})", string_literal(&self.staging.files.sources.get(module.file).path));
        let steps: Vec<String> = module.steps.iter().map(|step| symbol(step)).collect();
        let path =
            if steps.is_empty() { file } else { format!("(submod {file} {})", steps.join(" ")) };
        let is_shared =
            outline.exports.iter().any(|it| it.name == export.name && it.first != export.first);
        let local = if is_shared {
            format!("{}:{}", module.name, export.name)
        } else {
            export.name.clone()
        };
        Some(self.import(path, &export.name, local))
    }

    fn import(&mut self, path: String, name: &str, local: String) -> String {
        let import = (path, symbol(name), symbol(&local));
        if !self.imports.contains(&import) {
            self.imports.push(import.clone());
        }
        import.2
    }

    pub fn requirements(&self) -> Option<String> {
        let mut imports = self.imports.clone();
        imports.sort();
        let one_module = |group: &[(String, String, String)]| {
            let clause = |(_, name, local): &(_, String, String)| {
                if name == local { name.clone() } else { format!("[{name} {local}]") }
            };
            format!(
                "(only-in {} {})",
                group[0].0,
                group.iter().map(clause).collect::<Vec<_>>().join(" ")
            )
        };
        let modules: Vec<String> = imports.chunk_by(|a, b| a.0 == b.0).map(one_module).collect();
        (!modules.is_empty()).then(|| format!("(local-require {})", modules.join(" ")))
    }
}
