//! Reads a file with all that it includes and imports.

mod externals;

use std::path::{Path, PathBuf};

use casuist_core::files::FileSystem;
use casuist_core::frontend::{EntryInfo, LoadOptions, Rejection};
use casuist_core::{Diagnostic, Source, SourceId, SourceKind, Span, text};
use rustc_hash::FxHashMap;

use crate::check;
use crate::dialect::Dialect;
use crate::library::Library;
use crate::model::*;
use crate::problem::{self, Problem};
use crate::project::{Project, folder_of, module_key, tidy};
use crate::syntax::literate::{self, Piece};
use crate::syntax::{self, Directive, Item, Name, Part};

const MAX_OPEN_FILES: usize = 100;
const MAX_FILES: usize = 10_000;
/// A file counts each time that it is included.
const MAX_TOTAL_BYTES: usize = 128 << 20;

/// The world, the module of `path`, and warnings.
pub fn load(
    path: &Path,
    options: &LoadOptions,
) -> Result<(World, ModuleId, Vec<Diagnostic>), Rejection> {
    load_text(path, None, options)
}

/// As [`load`], with `text`, if there is one, in place of what the file holds.
pub fn load_text(
    path: &Path,
    text: Option<String>,
    options: &LoadOptions,
) -> Result<(World, ModuleId, Vec<Diagnostic>), Rejection> {
    let mut loader = Loader {
        options,
        root_text: text,
        project: Project::around(path, options).map_err(|error| vec![error])?,
        world: World { root_path: path.to_owned(), ..World::default() },
        library: Library::default(),
        modules: FxHashMap::default(),
        open: Vec::new(),
        bytes_read: 0,
        entries: Vec::new(),
        problems: Vec::new(),
        unreadable: Vec::new(),
        warnings: Vec::new(),
    };
    let root = loader.module(&tidy(path), Purpose::Root);
    let Loader { world, entries, problems, mut unreadable, warnings, .. } = loader;
    unreadable.extend(problem::diagnose(problems, &world.sources));
    let warnings = problem::diagnose(warnings, &world.sources);
    match root {
        Some(root) if unreadable.is_empty() => Ok((world, root, warnings)),
        _ => Err(Rejection { errors: unreadable, entries }),
    }
}

/// The files that `path` includes directly. What is wrong with it is left for [`load`] to report.
pub fn includes(path: &Path, files: &dyn FileSystem) -> Vec<PathBuf> {
    let included = directives(path, files).into_iter().filter_map(|directive| match directive {
        Directive::Include(name) => Some(folder_of(path).join(&*name.text)),
        _ => None,
    });
    included.map(|path| text::as_spelt_on_disk(&path)).collect()
}

fn declares_module(path: &Path, files: &dyn FileSystem) -> bool {
    directives(path, files).iter().any(|directive| matches!(directive, Directive::Module { .. }))
}

fn directives(path: &Path, files: &dyn FileSystem) -> Vec<Directive> {
    let (Ok(text), Some(dialect)) = (files.read(path), Dialect::of_path(path)) else {
        return Vec::new();
    };
    let (pieces, _) = literate::read(&text, SourceId(0), dialect, &mut Vec::new());
    let directives = pieces.into_iter().filter_map(|piece| match piece {
        Piece::Directive(directive) => Some(directive),
        Piece::Code { .. } => None,
    });
    directives.collect()
}

struct Loader<'a> {
    options: &'a LoadOptions,
    /// Until the first file is read.
    root_text: Option<String>,
    project: Project,
    world: World,
    library: Library,
    /// By real path. None for a module that could not be read.
    modules: FxHashMap<PathBuf, Option<ModuleId>>,
    /// The real paths of the files that are being read, each for the one before.
    open: Vec<PathBuf>,
    bytes_read: usize,
    /// The root's scopes, as parsed.
    entries: Vec<EntryInfo>,
    problems: Vec<Problem>,
    unreadable: Vec<Diagnostic>,
    warnings: Vec<Problem>,
}

#[derive(Clone, Copy)]
enum Purpose<'a> {
    Root,
    Import(&'a Name),
    /// In place of the external module that is declared here.
    StandIn(&'a Name),
}

/// A file and those that it includes.
#[derive(Default)]
struct Contents {
    name: Option<Name>,
    is_external: bool,
    /// The module, its alias, and the file that asks for it.
    imports: Vec<(Name, Name, PathBuf)>,
    items: Vec<(Item, bool)>,
}

impl Loader<'_> {
    fn complaints(&self) -> usize {
        self.problems.len() + self.unreadable.len()
    }

    fn module(&mut self, path: &Path, purpose: Purpose) -> Option<ModuleId> {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some(known) = self.modules.get(&real) {
            return *known;
        }
        let asked = match purpose {
            Purpose::Root => None,
            Purpose::Import(name) | Purpose::StandIn(name) => Some(name.span),
        };
        let id = self.within(path, asked, |loader| loader.new_module(path, purpose, asked))?;
        *self.modules.entry(real).or_insert(id)
    }

    /// Runs `work` with a file marked as open, unless it already is.
    fn within<T>(
        &mut self,
        path: &Path,
        asked: Option<Span>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let refusal = if self.open.contains(&real) {
            format!("`{}` ends up including or using itself", path.display())
        } else if self.open.len() >= MAX_OPEN_FILES {
            format!("files include or use each other over {MAX_OPEN_FILES} deep")
        } else if self.world.sources.next_id().0 as usize >= MAX_FILES {
            format!("the program has over {MAX_FILES} files")
        } else if self.bytes_read >= MAX_TOTAL_BYTES {
            format!("the program's files add up to over {} MB", MAX_TOTAL_BYTES >> 20)
        } else {
            self.open.push(real);
            let result = work(self);
            self.open.pop();
            return Some(result);
        };
        self.problems.extend(asked.map(|span| Problem::at(span, refusal)));
        None
    }

    fn new_module(
        &mut self,
        path: &Path,
        purpose: Purpose,
        asked: Option<Span>,
    ) -> Option<ModuleId> {
        let (before, mut contents) = (self.complaints(), Contents::default());
        let dialect = self.read(path, asked, None, &mut contents)?;
        for (item, _) in &contents.items {
            if let (Purpose::Root, Item::Scope { name, is_test, .. }) = (purpose, item) {
                let location = self.world.sources.locate(name.span);
                self.entries.push(EntryInfo {
                    name: name.to_string(),
                    location,
                    is_test: *is_test,
                });
            }
        }
        self.check_name(path, purpose, contents.name.as_ref());
        let is_readable = self.complaints() == before;
        let imports = self.imports(&contents, dialect).filter(|_| is_readable)?;
        let name = contents.name.as_ref().map(|name| name.text.clone());
        let role = if let Purpose::Root = purpose { Role::Root } else { Role::Imported };
        let module = Module::new(name, dialect, role, imports);
        match contents.name.filter(|_| contents.is_external) {
            Some(name) => self.external_module(module, &name, &contents.items),
            None => {
                let (world, problems) = (&mut self.world, &mut self.problems);
                let id = check::add_module(world, module, &contents.items, None, problems);
                if role == Role::Root && problems.is_empty() {
                    self.warnings.extend(check::unused(world, id, &contents.items));
                }
                Some(id)
            }
        }
    }

    fn check_name(&mut self, path: &Path, purpose: Purpose, declared: Option<&Name>) {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = Dialect::split_file_name(&file).map_or("", |(stem, _)| stem);
        self.problems.push(match (purpose, declared) {
            (Purpose::Import(asked), None) => {
                Problem::at(asked.span, format!("`{}` declares no module", path.display()))
                    .with_help(format!("start it with `> Module {asked}`"))
            }
            (Purpose::Root | Purpose::Import(_), Some(name))
                if module_key(&name.text) != module_key(stem) =>
            {
                Problem::at(name.span, format!("the module `{name}` is in a file named `{file}`"))
                    .with_help("give the file the name of its module")
            }
            _ => return,
        });
    }

    fn read(
        &mut self,
        path: &Path,
        asked: Option<Span>,
        includer: Option<Dialect>,
        contents: &mut Contents,
    ) -> Option<Dialect> {
        let not_catala = || Diagnostic::new(format!("`{}` is not a Catala file", path.display()));
        // An included file of any other name is in the dialect of its module.
        let dialect = Dialect::of_path(path).or(includer);
        let read = self.root_text.take().map_or_else(|| self.options.files.read(path), Ok);
        let read = read.and_then(|text| Ok((text, dialect.ok_or_else(not_catala)?)));
        let (text, dialect) = match read {
            Ok(read) => read,
            Err(mut error) => {
                if let Some(span) = asked {
                    error = error.at(self.world.sources.locate(span), "");
                }
                self.unreadable.push(error);
                return None;
            }
        };
        if let Some(span) = asked.filter(|_| includer.is_some() && text.trim().is_empty()) {
            self.warnings.push(Problem::at(span, format!("`{}` is empty", path.display())));
        }
        self.bytes_read += text.len();
        let id = self.world.sources.next_id();
        let file = syntax::parse_file(&text, id, dialect, |name| name, &mut self.problems);
        let mut source = Source::new(path.display().to_string(), text, SourceKind::File);
        source.headings = file.headings;
        self.world.sources.add(source);
        let messages = file.messages.into_iter();
        self.world.messages.extend(messages.map(|(span, text)| ((id, span.start), text)));
        for part in file.parts {
            match part {
                Part::Item { item, is_public } => contents.items.push((item, is_public)),
                Part::Directive(Directive::Using { module, alias }) => {
                    contents.imports.push((module, alias, path.to_owned()));
                }
                Part::Directive(Directive::Include(Name { text, span })) => {
                    let included = tidy(&text::as_spelt_on_disk(&folder_of(path).join(&*text)));
                    let module = includer.or(Some(dialect));
                    let read =
                        |loader: &mut Self| loader.read(&included, Some(span), module, contents);
                    self.within(&included, Some(span), read);
                }
                Part::Directive(Directive::Module { name, .. }) if includer.is_some() => {
                    let message = format!("`{name}` is a module, so it is used and not included");
                    self.problems.push(Problem::at(asked.unwrap_or(name.span), message));
                }
                Part::Directive(Directive::Module { name, is_external }) => {
                    let again = Problem::at(name.span, "a file declares at most one module");
                    if contents.name.replace(name).is_some() {
                        self.problems.push(again);
                    }
                    contents.is_external = is_external;
                }
            }
        }
        Some(dialect)
    }

    fn imports(&mut self, contents: &Contents, dialect: Dialect) -> Option<Names<ModuleId>> {
        let mut imports = self.library.modules(&mut self.world, dialect).clone();
        let mut is_whole = true;
        for (name, alias, user) in &contents.imports {
            match self.import(name, user) {
                Some(id) => {
                    imports.insert(alias.text.clone(), id);
                }
                None => is_whole = false,
            }
        }
        is_whole.then_some(imports)
    }

    fn is_module(&self, path: &Path) -> bool {
        let is_loaded =
            || Some(self.world[(*self.modules.get(&path.canonicalize().ok()?)?)?].name.is_some());
        is_loaded().unwrap_or_else(|| declares_module(path, &*self.options.files))
    }

    fn import(&mut self, name: &Name, user: &Path) -> Option<ModuleId> {
        // A test may have the name of its module. Failing a module, any such file is the one meant.
        let mut found = self.project.find(&name.text, user, |path| self.is_module(path));
        if found.is_empty() {
            found = self.project.find(&name.text, user, |path| path != user);
        }
        let problem = match &found[..] {
            [path] => return self.module(path, Purpose::Import(name)),
            [] => match self.library.module_named(&mut self.world, &name.text) {
                Some(id) => return Some(id),
                None => Problem::at(name.span, format!("cannot find the module `{name}`"))
                    .with_help(
                        "add its folder to `include_dirs` in clerk.toml, or give it with -I",
                    ),
            },
            [first, second, ..] => {
                let (first, second) = (first.display(), second.display());
                Problem::at(name.span, format!("`{name}` may be `{first}` or `{second}`"))
            }
        };
        self.problems.push(problem);
        None
    }
}
