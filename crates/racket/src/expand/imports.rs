//! `require`.

use std::rc::Rc;

use super::{Binding, Expander, ScopeId};
use crate::library::{LIBRARY, Modules};
use crate::syntax::{Kind, Name, Parsed, Syntax};

/// What a module path names.
#[derive(Clone, Copy)]
pub enum Provider {
    Module(usize),
    BuiltIn(Modules),
    /// A library that is not built in.
    Unknown,
}

#[derive(Default)]
struct Imports {
    names: Vec<(Name, Binding)>,
    is_open: bool,
    is_built_in: bool,
}

impl Imports {
    fn take(&mut self, name: &Syntax) -> Parsed<Binding> {
        let symbol = &name.expect_name()?.symbol;
        match self.names.iter().find(|(known, _)| known.symbol == *symbol) {
            Some(&(_, binding)) => Ok(binding),
            None if self.is_open || self.is_built_in => Ok(Binding::Unsupported),
            None => Err(name.fault(format!("the module does not provide `{symbol}`"))),
        }
    }

    fn remove(&mut self, name: &Syntax) {
        self.names.retain(|(known, _)| Some(&*known.symbol) != name.symbol());
    }
}

impl Expander {
    pub(super) fn require_language(
        &mut self,
        module: usize,
        path: &Syntax,
        scope: ScopeId,
    ) -> Parsed<()> {
        if matches!(self.provider(module, path)?, Provider::Unknown) {
            let name = path.symbol().unwrap_or("that");
            return Err(path.fault(format!("the language `{name}` is not supported")));
        }
        self.require_into(module, path, scope)
    }

    pub(super) fn require(&mut self, module: usize, specification: &Syntax) -> Parsed<()> {
        self.require_into(module, specification, self.modules[module].outer)
    }

    pub(super) fn require_module(&mut self, module: usize, required: usize) {
        self.modules[module].requires.push(required);
        let exports = self.modules[required].exports.iter();
        let names = exports.map(|(name, e)| (Name::plain(name.clone()), e.binding));
        self.scopes[self.modules[module].outer.0].names.extend(names);
    }

    pub(super) fn require_into(
        &mut self,
        module: usize,
        specification: &Syntax,
        scope: ScopeId,
    ) -> Parsed<()> {
        if let Some(built_in) = specification.symbol().and_then(|path| LIBRARY.module(path)) {
            self.scopes[scope.0].built_in.add(built_in);
            return Ok(());
        }
        let imports = self.imports(module, specification)?;
        self.scopes[scope.0].is_open |= imports.is_open;
        for (name, binding) in imports.names {
            // Each built-in module has more names here than in Racket, so its names give way.
            let earlier = self.scopes[scope.0].names.entry(name.clone()).or_insert(binding);
            if matches!(earlier, Binding::Library(_)) {
                *earlier = binding;
            } else if *earlier != binding && !matches!(binding, Binding::Library(_)) {
                let message =
                    format!("`{}` is required twice, with different meanings", name.symbol);
                return Err(specification.fault(message));
            }
        }
        Ok(())
    }

    fn imports(&mut self, module: usize, specification: &Syntax) -> Parsed<Imports> {
        let operands = specification.operands().unwrap_or_default();
        let mut imports = Imports::default();
        match (specification.head_symbol().unwrap_or_default(), operands) {
            ("for-syntax" | "for-label" | "for-template", _) => {}
            ("combine-in", parts) => {
                for part in parts {
                    let more = self.imports(module, part)?;
                    imports.names.extend(more.names);
                    imports.is_open |= more.is_open;
                }
            }
            ("prefix-in", [prefix, inner]) => {
                let prefix = &prefix.expect_name()?.symbol;
                imports = self.imports(module, inner)?;
                for (name, _) in &mut imports.names {
                    name.symbol = format!("{prefix}{}", name.symbol).into();
                }
            }
            ("except-in", [inner, names @ ..]) => {
                imports = self.imports(module, inner)?;
                for name in names {
                    imports.take(name)?;
                    imports.remove(name);
                }
            }
            (form @ ("only-in" | "rename-in"), [inner, clauses @ ..]) => {
                let mut all = self.imports(module, inner)?;
                let mut taken = Vec::new();
                for clause in clauses {
                    let (old, new) =
                        if clause.name().is_some() { (clause, clause) } else { clause.couple()? };
                    imports.names.push((new.expect_name()?.clone(), all.take(old)?));
                    taken.push(old);
                }
                if form == "rename-in" {
                    taken.iter().for_each(|old| all.remove(old));
                    imports.names.extend(all.names);
                    imports.is_open = all.is_open;
                }
            }
            _ => return self.everything(module, specification),
        }
        Ok(imports)
    }

    fn everything(&mut self, module: usize, path: &Syntax) -> Parsed<Imports> {
        let provider = self.provider(module, path)?;
        let is_open = match provider {
            Provider::Module(required) => {
                self.modules[module].requires.push(required);
                self.modules[required].is_open
            }
            Provider::BuiltIn(_) => false,
            Provider::Unknown => {
                let message = "this library is not built in, so the names from it are unsupported";
                self.warnings.push(path.fault(message));
                true
            }
        };
        let names = self.provided(provider).into_iter();
        Ok(Imports {
            names: names.map(|(name, binding)| (Name::plain(name), binding)).collect(),
            is_open,
            is_built_in: matches!(provider, Provider::BuiltIn(_)),
        })
    }

    pub(super) fn provided(&self, provider: Provider) -> Vec<(Rc<str>, Binding)> {
        match provider {
            Provider::Module(module) => {
                let exports = self.modules[module].exports.iter();
                exports.map(|(name, export)| (name.clone(), export.binding)).collect()
            }
            Provider::BuiltIn(modules) => {
                let own =
                    |name| Some((Rc::from(name), Binding::Library(LIBRARY.lookup(modules, name)?)));
                LIBRARY.names(modules).filter_map(own).collect()
            }
            Provider::Unknown => Vec::new(),
        }
    }

    pub(super) fn provider(&mut self, module: usize, path: &Syntax) -> Parsed<Provider> {
        let provider = self.locate(module, path)?;
        match provider {
            Provider::Module(required) if !self.modules[required].is_finished => {
                Err(path.fault("modules require each other in a cycle"))
            }
            _ => Ok(provider),
        }
    }

    fn locate(&mut self, module: usize, path: &Syntax) -> Parsed<Provider> {
        let missing = |name: &Syntax| name.fault("no such submodule is declared before this");
        let operands = path.operands().unwrap_or_default();
        let found = match (&path.kind, path.head_symbol(), operands) {
            (Kind::Name(name), ..) => {
                return Ok(LIBRARY
                    .module(&name.symbol)
                    .map_or(Provider::Unknown, Provider::BuiltIn));
            }
            (Kind::String(file), ..) => {
                let file = self.files.open(
                    self.modules[module].file,
                    file,
                    self.modules[module].is_client,
                );
                self.file_module(file.map_err(|why| path.fault(why))?)?
            }
            (_, Some("file"), [file]) if file.string().is_some() => {
                return self.locate(module, file);
            }
            (_, Some("lib" | "planet"), _) => return Ok(Provider::Unknown),
            (_, Some("quote"), [name]) => {
                let symbol = &name.expect_name()?.symbol;
                if symbol.starts_with("#%") {
                    return Ok(Provider::Unknown);
                }
                self.child(module, symbol).ok_or_else(|| missing(name))?
            }
            (_, Some("submod"), all @ [root, rest @ ..]) => {
                let (mut found, steps) = match root.string() {
                    Some(".") => (module, rest),
                    Some("..") => (module, all),
                    _ => match self.locate(module, root)? {
                        Provider::Module(root) => (root, rest),
                        _ => return Ok(Provider::Unknown),
                    },
                };
                for step in steps {
                    let next = match step.string() {
                        Some("..") => self.modules[found].parent,
                        _ => self.child(found, &step.expect_name()?.symbol),
                    };
                    found = next.ok_or_else(|| missing(step))?;
                }
                found
            }
            _ => return Err(path.fault("expected a module path")),
        };
        Ok(Provider::Module(found))
    }
}
