//! `require`.

use std::rc::Rc;

use super::{Binding, Expander, Module, ScopeId};
use crate::library::{LIBRARY, Modules};
use crate::project::Unopened;
use crate::syntax::{Fault, Kind, Name, Parsed, Syntax};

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
        // A language that is installed has a reader, or a way with a module's body, of its own.
        let is_read = match path.symbol() {
            Some(name) => LIBRARY.module(name).is_some(),
            None => match self.provider(module, path)? {
                Provider::Module(it) => !self.modules[it].is_open && !self.modules[it].is_installed,
                other => !matches!(other, Provider::Unknown),
            },
        };
        if !is_read {
            let name = self.files.sources.locate(path.span).text().to_owned();
            return Err(Fault::unsupported(path.span, &format!("the language `{name}`")));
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
        let is_path = specification.name().is_some() || specification.head_symbol() == Some("lib");
        if is_path && let Provider::BuiltIn(mut built_in) = self.provider(module, specification)? {
            self.enclosing(scope).for_each(|it| built_in.add(LIBRARY.kept_of(it.built_in)));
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
                let is_unread = |it| matches!(it, Binding::Unsupported);
                if !is_unread(std::mem::replace(earlier, Binding::Unsupported))
                    && !is_unread(binding)
                {
                    self.excuse(specification.fault(message), scope)?;
                }
            }
        }
        Ok(())
    }

    fn imports(&mut self, module: usize, specification: &Syntax) -> Parsed<Imports> {
        let operands = specification.operands().unwrap_or_default();
        let mut imports = Imports::default();
        match (specification.head_symbol().unwrap_or_default(), operands) {
            ("for-meta" | "only-meta-in", [phase, parts @ ..]) if phase.index() == Some(0) => {
                return self.imports(module, &specification.form("combine-in", parts.to_vec()));
            }
            ("for-syntax" | "for-label" | "for-template" | "for-meta" | "only-meta-in", _) => {}
            ("rename", [path, new, old]) => {
                let clause = specification.make_list([old.clone(), new.clone()]);
                return self
                    .imports(module, &specification.form("only-in", [path.clone(), clause]));
            }
            ("combine-in", parts) => {
                for part in parts {
                    let more = self.imports(module, part)?;
                    imports.names.extend(more.names);
                    imports.is_open |= more.is_open;
                }
            }
            ("prefix-in" | "prefix", [prefix, inner]) => {
                let prefix = &prefix.expect_name()?.symbol;
                imports = self.imports(module, inner)?;
                for (name, _) in &mut imports.names {
                    name.symbol = format!("{prefix}{}", name.symbol).into();
                }
            }
            ("except-in" | "all-except", [inner, names @ ..]) => {
                imports = self.imports(module, inner)?;
                for name in names {
                    imports.take(name)?;
                    imports.remove(name);
                }
            }
            (form @ ("only-in" | "only" | "rename-in"), [inner, clauses @ ..]) => {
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
                self.modules[module].unread_libraries.push(path.span);
                let message = "this library is not built in, so the names from it are unsupported";
                if !self.modules[module].is_installed
                    && self.warnings.iter().all(|it| it.span != path.span)
                {
                    self.warnings.push(path.fault(message));
                }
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
            (Kind::Name(name), ..) => return self.in_collection(module, &name.symbol, path),
            (Kind::String(name), ..) => {
                let Module { file, is_client, is_installed, .. } = self.modules[module];
                match self.files.open(file, name, is_client) {
                    Ok(file) => self.file_module(file, is_installed)?,
                    Err(_) if is_installed => return Ok(Provider::Unknown),
                    Err(Unopened::Unreadable(why)) if name.ends_with(".rkt") => {
                        self.warnings.push(path.fault(why));
                        return Ok(Provider::Unknown);
                    }
                    Err(why) => return Err(path.fault(why.message())),
                }
            }
            (_, Some("file"), [file]) if file.string().is_some() => {
                return self.locate(module, file);
            }
            (_, Some("lib"), [file, folders @ ..]) => {
                let file = file.string().ok_or_else(|| path.malformed())?;
                let stem = file.trim_end_matches(".rkt").trim_end_matches(".ss");
                let mut parts: Vec<&str> = folders.iter().filter_map(Syntax::string).collect();
                parts.extend(
                    (parts.is_empty() && stem != file && !file.contains('/')).then_some("mzlib"),
                );
                parts.push(stem);
                return self.in_collection(module, &parts.join("/"), path);
            }
            (_, Some("quote"), [name]) => {
                let symbol = &name.expect_name()?.symbol;
                if symbol.starts_with("#%") {
                    return Ok(Provider::Unknown);
                }
                match self.child(module, symbol) {
                    Some(child) => child,
                    None if self.is_open(self.modules[module].scope) => {
                        return Ok(Provider::Unknown);
                    }
                    None => return Err(missing(name)),
                }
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
                    if next.is_none() && self.is_open(self.modules[found].scope) {
                        return Ok(Provider::Unknown);
                    }
                    found = next.ok_or_else(|| missing(step))?;
                }
                found
            }
            (_, Some(head), _)
                if head == "planet"
                    || head.ends_with("-in")
                    || self.may_be_syntax(path, module) =>
            {
                return Ok(Provider::Unknown);
            }
            _ => return Err(path.fault("expected a module path")),
        };
        Ok(Provider::Module(found))
    }

    /// Whether a form may be a use of a macro that gives what to require.
    fn may_be_syntax(&self, form: &Syntax, module: usize) -> bool {
        let scope = self.modules[module].scope;
        let head = form.head().and_then(Syntax::name).and_then(|name| self.look_up(name, scope));
        self.is_open(scope)
            || matches!(head, Some(Binding::ProceduralMacro(_) | Binding::Unsupported))
    }

    fn in_collection(&mut self, module: usize, name: &str, site: &Syntax) -> Parsed<Provider> {
        if let Some(built_in) = LIBRARY.module(name) {
            return Ok(Provider::BuiltIn(built_in));
        }
        let Some(path) = self.files.in_collection(self.modules[module].file, name) else {
            return Ok(Provider::Unknown);
        };
        match self.files.open_path(&path) {
            Ok(file) => self.file_module(file, true).map(Provider::Module),
            Err(why) => {
                self.warnings.push(site.fault(why.message()));
                Ok(Provider::Unknown)
            }
        }
    }
}
