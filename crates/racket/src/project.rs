//! A Racket file with those that it requires, and the programs that can be made from them.
//!
//! Expansion is quick and its data cannot cross threads, so each program is expanded afresh. The
//! modules and their exports get the same indices each time.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use casuist_core::frontend::LoadOptions;
use casuist_core::ir::{Program, Signature};
use casuist_core::{Diagnostic, Source, SourceId, SourceKind, Sources, with_stack};

use crate::collections::Collections;
use crate::expand::{Action, Client, Expander, Making};
use crate::library::LIBRARY;
use crate::loading::Loading;
use crate::lower::lower;
use crate::outline::Outline;
use crate::syntax::{Fault, Parsed};

/// Enough for the deepest nesting that the expander accepts, even without optimisation.
const STACK_BYTES: usize = 256 << 20;

#[derive(Debug)]
pub struct Project {
    pub files: Files,
    pub outline: Outline,
    pub warnings: Vec<Diagnostic>,
    /// For each module whose exports have been used.
    loadings: Mutex<HashMap<usize, Arc<Loading>>>,
}

pub struct Lowered {
    pub program: Program,
    /// As [`Expander::constructors`].
    pub constructors: Vec<Making>,
}

/// The library's sources, then the user's, then those of one program.
#[derive(Clone, Debug)]
pub struct Files {
    pub sources: Sources,
    pub root: SourceId,
    by_path: HashMap<PathBuf, SourceId>,
    options: LoadOptions,
    collections: Arc<Collections>,
}

/// Why a required file gave no text.
pub enum Unopened {
    Missing(String),
    Unreadable(String),
}

impl Unopened {
    pub fn message(self) -> String {
        let (Unopened::Missing(message) | Unopened::Unreadable(message)) = self;
        message
    }
}

impl Project {
    pub fn load(path: &Path, options: &LoadOptions) -> Result<Project, Vec<Diagnostic>> {
        let mut sources = Sources::default();
        for source in &LIBRARY.sources {
            sources.add(source.clone());
        }
        let root = sources.add(Source::new(
            path.display().to_string(),
            options.files.read(path).map_err(|problem| vec![problem])?,
            SourceKind::File,
        ));
        let by_path = path.canonicalize().into_iter().map(|path| (path, root)).collect();
        let (options, collections) = (options.clone(), Arc::default());
        expanding(Files { sources, root, by_path, options, collections }, |expander| {
            let expanded = expander.file_module(root, false);
            // A module with type errors is left empty, which may be why another is refused.
            if !expander.typing.errors.is_empty() {
                return Ok(Err(std::mem::take(&mut expander.typing.errors)));
            }
            expanded?;
            let describe = |fault| expander.files.describe(fault);
            let warnings = expander.warnings.iter().map(describe).collect();
            Ok(Ok(Project {
                files: expander.files.clone(),
                outline: Outline::of(expander),
                warnings,
                loadings: Mutex::default(),
            }))
        })
        .unwrap_or_else(|problem| Err(vec![problem]))
    }

    /// `files` are the project's, with the texts that the client names.
    pub fn lower(
        &self,
        files: Files,
        client: &Client,
        signature: Signature,
    ) -> Result<Lowered, Diagnostic> {
        let loading = match client.runs_module(&files) {
            true => None,
            false => Some(self.loading(client, &signature)?),
        };
        expanding(files, |expander| {
            let module = expander.client(client, &self.outline, loading.as_deref())?;
            let (program, _) = lower(expander, module, signature, &client.action)?;
            Ok(Lowered { program, constructors: std::mem::take(&mut expander.constructors) })
        })
    }

    fn loading(&self, client: &Client, signature: &Signature) -> Result<Arc<Loading>, Diagnostic> {
        let home = client.entry.map_or(0, |entry| self.outline.exports[entry].module);
        let mut known = self.loadings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(loading) = known.get(&home) {
            return Ok(loading.clone());
        }
        let (action, submodule, rival, assume, ensure) =
            (Action::Load, None, None, Vec::new(), Vec::new());
        let client = Client {
            entry: client.entry,
            submodule,
            action,
            assume,
            ensure,
            rival,
            is_inverted: false,
        };
        let signature = Signature { inputs: Vec::new(), ..signature.clone() };
        let loading = expanding(self.files.clone(), |expander| {
            let module = expander.client(&client, &self.outline, None)?;
            Loading::observe(expander, module, &signature)
        })?;
        Ok(known.entry(home).or_insert(loading.into()).clone())
    }
}

fn expanding<T>(
    files: Files,
    work: impl FnOnce(&mut Expander) -> Parsed<T>,
) -> Result<T, Diagnostic> {
    with_stack(STACK_BYTES, || {
        let mut expander = Expander::new(files);
        work(&mut expander).map_err(|fault| expander.files.describe(&fault))
    })
}

impl Files {
    /// Adds a text that stands for the value of a flag.
    pub fn add_argument(&mut self, flag: &str, text: &str) -> SourceId {
        self.sources.add(Source::new(flag.into(), text.into(), SourceKind::Argument))
    }

    /// The file that `from` names by a relative path. A client names one that is loaded already, by
    /// the end of its path, so that a suite can be replayed from any folder.
    pub fn open(
        &mut self,
        from: SourceId,
        relative: &str,
        is_client: bool,
    ) -> Result<SourceId, Unopened> {
        let ends_so = |id: &&SourceId| Path::new(&self.sources.get(**id).path).ends_with(relative);
        if let Some(&loaded) = self.by_path.values().filter(ends_so).min().filter(|_| is_client) {
            return Ok(loaded);
        }
        self.open_path(&self.beside(from, relative))
    }

    /// Racket takes `.ss` for `.rkt`, and the other way round where only that exists.
    pub fn beside(&self, from: SourceId, relative: &str) -> PathBuf {
        let path = self.folder_of(from).join(relative);
        let path: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
        let is_module = path.extension().is_some_and(|it| it == "ss" || it == "rkt");
        let spellings = ["rkt", "ss"].map(|extension| path.with_extension(extension));
        spellings.into_iter().find(|it| is_module && it.is_file()).unwrap_or(path)
    }

    fn folder_of(&self, file: SourceId) -> &Path {
        Path::new(&self.sources.get(file).path).parent().unwrap_or(Path::new(""))
    }

    pub fn in_collection(&self, from: SourceId, path: &str) -> Option<PathBuf> {
        self.collections.find(path, self.folder_of(from), &self.options)
    }

    pub fn is_file(&self, source: SourceId) -> bool {
        self.sources.get(source).kind == SourceKind::File
    }

    /// Whether the text of a file has one of these words, whatever it means there.
    pub fn mention(&self, words: &[&str]) -> bool {
        let mut texts = self.by_path.values().map(|&id| &self.sources.get(id).text);
        texts.any(|text| words.iter().any(|word| text.contains(word)))
    }

    /// Whether a source is the file with this canonical path.
    pub fn is_at(&self, source: SourceId, path: &Path) -> bool {
        self.by_path.get(path) == Some(&source)
    }

    pub fn open_path(&mut self, path: &Path) -> Result<SourceId, Unopened> {
        let identity = path.canonicalize().ok().filter(|path| path.is_file());
        let identity = identity
            .ok_or_else(|| Unopened::Missing(format!("there is no file `{}`", path.display())))?;
        if let Some(&known) = self.by_path.get(&identity) {
            return Ok(known);
        }
        let text = self
            .options
            .files
            .read(path)
            .map_err(|problem| Unopened::Unreadable(problem.message))?;
        let id = self.sources.add(Source::new(path.display().to_string(), text, SourceKind::File));
        self.by_path.insert(identity, id);
        Ok(id)
    }

    fn describe(&self, fault: &Fault) -> Diagnostic {
        let (message, help) = match fault.message.split_once("; did you mean") {
            Some((message, name)) => (message, Some(format!("did you mean{name}"))),
            None => (fault.message.as_str(), None),
        };
        Diagnostic { help, ..Diagnostic::new(message).at(self.sources.locate(fault.span), "") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_definition_of_the_library_expands_to_what_is_supported() {
        let mut sources = Sources::default();
        LIBRARY.sources.iter().for_each(|source| _ = sources.add(source.clone()));
        let files = Files {
            sources,
            root: SourceId(0),
            by_path: HashMap::new(),
            options: LoadOptions::default(),
            collections: Arc::default(),
        };
        let faults = expanding(files, |expander| {
            let mut faults = Vec::new();
            for name in LIBRARY.defined_names() {
                let variable = expander.library_variable(name);
                let definition =
                    variable.and_then(|it| it.map(|it| expander.definition(it)).transpose());
                faults.extend(definition.err().map(|it| expander.files.describe(&it).to_string()));
            }
            Ok(faults)
        });
        assert_eq!(faults.unwrap(), Vec::<String>::new());
    }
}
