//! A Racket file with those that it requires, and the programs that can be made from them.
//!
//! Expansion is quick and its data cannot cross threads, so each program is expanded afresh.

mod outline;

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use casuist_core::ir::Program;
use casuist_core::{Diagnostic, Source, SourceId, SourceKind, Sources, text};

pub use outline::{ExportInfo, ModuleInfo, Outline, Role, StructureInfo};

use crate::expand::{Expander, Module};
use crate::library::LIBRARY;
use crate::lower::lower;
use crate::syntax::{Fault, Parsed};

/// Enough for the deepest nesting that the expander accepts, even without optimisation.
const STACK_BYTES: usize = 256 << 20;

pub struct Project {
    files: Files,
    pub outline: Outline,
    pub warnings: Vec<Diagnostic>,
}

/// What a program is to do.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The modules to run, by their [`ModuleInfo::path`], each with a prefix for the names that the
    /// client has from it. A later module's names hide an earlier one's.
    pub requires: Vec<(String, String)>,
    /// The body of a module named `client`. If its last form is an expression, that is the
    /// program's main function, and gives the one output, `result`.
    pub client: Option<Code>,
    /// Whether the client's expressions print their values, as a module's do, and give none.
    pub client_prints: bool,
    /// Other bodies for modules, by their [`ModuleInfo::path`].
    pub replacements: Vec<(String, Code)>,
}

#[derive(Clone, Debug)]
pub struct Code {
    pub source: Arc<Source>,
    /// Whether it also sees the library's private names and the primitives.
    pub is_privileged: bool,
}

pub struct Lowered {
    pub program: Program,
    /// As it is in this program, which differs from the project's if modules were replaced.
    pub outline: Outline,
}

/// The library's sources, then the user's, then those of one request.
#[derive(Clone)]
pub struct Files {
    pub sources: Sources,
    pub root: SourceId,
    by_path: HashMap<PathBuf, SourceId>,
    replacements: HashMap<String, (SourceId, bool)>,
}

impl Project {
    pub fn load(path: &Path) -> Result<Project, Diagnostic> {
        Project::from_text(path, text::read(path)?)
    }

    /// `path` names the text, and other files are found from it.
    pub fn from_text(path: &Path, text: String) -> Result<Project, Diagnostic> {
        let mut sources = Sources::default();
        for source in &LIBRARY.sources {
            sources.add(source.clone());
        }
        let root = sources.add(Source::new(path.display().to_string(), text, SourceKind::File));
        let by_path = path.canonicalize().into_iter().map(|path| (path, root)).collect();
        let files = Files { sources, root, by_path, replacements: HashMap::new() };
        expanding(files, |expander| {
            expander.file_module(root)?;
            let describe = |fault| expander.files.describe(fault);
            let warnings = expander.warnings.iter().map(describe).collect();
            Ok(Project { files: expander.files.clone(), outline: Outline::of(expander), warnings })
        })
    }

    pub fn sources(&self) -> &Sources {
        &self.files.sources
    }

    /// What `racket FILE` runs: the file's module, and its `main` submodule if it has one.
    pub fn running(&self) -> Request {
        let is_run = |module: &&ModuleInfo| {
            module.path == self.outline.modules[0].path
                || (module.parent == Some(0) && module.name == "main")
        };
        let modules = self.outline.modules.iter().filter(is_run);
        let requires = modules.map(|module| (module.path.clone(), String::new())).collect();
        Request { requires, ..Request::default() }
    }

    pub fn lower(&self, request: &Request) -> Result<Lowered, Diagnostic> {
        let mut files = self.files.clone();
        for (path, code) in &request.replacements {
            let text = files.sources.add(code.source.clone());
            files.replacements.insert(path.clone(), (text, code.is_privileged));
        }
        expanding(files, |expander| {
            let root = expander.file_module(self.files.root)?;
            let outline = Outline::of(expander);
            let mut requires = Vec::new();
            for (path, prefix) in &request.requires {
                let found = outline.modules.iter().position(|module| module.path == *path);
                let (span, message) = (expander.modules[root].span, format!("there is no module `{path}`"));
                requires.push((found.ok_or(Fault { span, message })?, prefix.clone()));
            }
            let mut client = None;
            if let Some(code) = &request.client {
                let text = expander.files.sources.add(code.source.clone());
                client = Some(expander.client_module(text, &requires, code.is_privileged, request.client_prints)?);
            }
            let modules: Vec<usize> = requires.iter().map(|(module, _)| *module).chain(client).collect();
            let is_searching = request.client.as_ref().is_some_and(|code| code.is_privileged);
            let answering = client.filter(|_| !request.client_prints);
            Ok(Lowered { program: lower(expander, &modules, answering, is_searching)?, outline })
        })
    }
}

fn expanding<T: Send>(files: Files, work: impl FnOnce(&mut Expander) -> Parsed<T> + Send) -> Result<T, Diagnostic> {
    let work = || {
        let mut expander = Expander::new(files);
        work(&mut expander).map_err(|fault| expander.files.describe(&fault))
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|e| Diagnostic::new(format!("cannot start a thread: {e}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

impl Files {
    /// The file that `from` names by a relative path.
    pub fn open(&mut self, from: SourceId, relative: &str) -> Result<SourceId, String> {
        let folder = Path::new(&self.sources.get(from).path).parent().unwrap_or(Path::new(""));
        let path = folder.join(relative);
        let path: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
        let identity = path.canonicalize().ok().filter(|path| path.is_file());
        let identity = identity.ok_or_else(|| format!("there is no file `{}`", path.display()))?;
        if let Some(&known) = self.by_path.get(&identity) {
            return Ok(known);
        }
        let text = text::read(&path).map_err(|problem| problem.message)?;
        let id = self.sources.add(Source::new(path.display().to_string(), text, SourceKind::File));
        self.by_path.insert(identity, id);
        Ok(id)
    }

    /// The text that stands in for a module's body, and whether it is privileged.
    pub fn replacement(&self, modules: &[Module], module: usize) -> Option<(SourceId, bool)> {
        self.replacements.get(&self.path_of(modules, module)).copied()
    }

    fn path_of(&self, modules: &[Module], module: usize) -> String {
        let Module { parent, name, file, .. } = &modules[module];
        match *parent {
            Some(parent) => format!("{}:{name}", self.path_of(modules, parent)),
            None => self.sources.get(*file).path.clone(),
        }
    }

    fn describe(&self, fault: &Fault) -> Diagnostic {
        let (message, help) = match fault.message.split_once("; did you mean") {
            Some((message, name)) => (message, Some(format!("did you mean{name}"))),
            None => (fault.message.as_str(), None),
        };
        Diagnostic { help, ..Diagnostic::new(message).at(self.sources.locate(fault.span), "") }
    }
}
