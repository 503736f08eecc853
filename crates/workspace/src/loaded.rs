//! A loaded file with its settings, and lowering its entries.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use casuist_core::files::{FileSystem, Listings};
use casuist_core::frontend::{
    AssertionPolicy, EntryInfo, Framing, Language, LoadOptions, Rejection,
};
use casuist_core::ir::Program;
use casuist_core::text::{as_spelt_on_disk, composed};
use casuist_core::{Diagnostic, nearest_name};
use casuist_report::{Entry, Error, File, Loading, Result, text, wording};

use crate::config::{Config, Fact, Settings};
use crate::languages::{EXTENSIONS, language_of};
use crate::sync::lock;

#[derive(Clone)]
pub struct Loaded {
    pub file: Arc<File>,
    pub(crate) config: Arc<Config>,
    /// The programs that are still in use, by entry and framing.
    programs: Arc<Mutex<HashMap<String, Weak<Program>>>>,
}

impl Loaded {
    pub(crate) fn read(
        path: &Path,
        loading: &Loading,
        files: Arc<dyn FileSystem>,
        listings: Listings,
    ) -> Result<Loaded, Rejection> {
        let language = language_of(path).ok_or_else(|| {
            let message = format!("cannot tell the language of `{}`", path.display());
            Diagnostic::new(message).with_help(EXTENSIONS)
        })?;
        let mut include_dirs: Vec<_> =
            loading.include_dirs.iter().map(|it| as_spelt_on_disk(it)).collect();
        if let Some(missing) = include_dirs.iter().find(|folder| !folder.is_dir()) {
            Err(Diagnostic::new(format!("-I: there is no folder `{}`", missing.display())))?;
        }
        if casuist_racket::Racket.claims(path) {
            include_dirs.extend(crate::boundary::racket_collections());
        }
        let config = Config::around(path, loading.config.as_deref(), &*files)?;
        let (externals, allow_commands) = (config.externals.clone(), loading.allow_commands);
        let options = LoadOptions { files, include_dirs, externals, allow_commands, listings };
        let unit = language.load(path, &options)?;
        let file = File { path: path.display().to_string(), unit, loading: loading.clone() };
        Ok(Loaded { file: file.into(), config: config.into(), programs: Arc::default() })
    }

    pub fn entries(&self) -> &[EntryInfo] {
        self.file.unit.entries()
    }

    /// What the project file says about an entry.
    pub(crate) fn settings(&self, entry: usize) -> Settings {
        let mut settings = self.config.settings(&self.file.path, &self.entries()[entry]);
        let facts = self.config.facts.iter().filter(|fact| fact.fits(&*self.file.unit, entry));
        facts.for_each(|fact| fact.add_to(&mut settings));
        settings
    }

    pub(crate) fn has_entry_for(&self, fact: &Fact) -> bool {
        self.file.default_entries().any(|entry| fact.fits(&*self.file.unit, entry))
    }

    /// The index of the entry of that name or, with no name, of the only one.
    pub(crate) fn choose(&self, name: Option<&str>) -> Result<usize> {
        let names: Vec<&str> = self.entries().iter().map(|entry| entry.name.as_str()).collect();
        let (file, defaults) = (&self.file.path, &names[self.file.default_entries()]);
        let noun = wording::entry_noun(file);
        let choices = || format!("choose with --{noun}: {}", defaults.join(", "));
        match (name.map(composed), defaults.len()) {
            (_, 0) => Err(Error::new(format!("`{file}` declares no {noun}"))),
            (None, 1) => Ok(0),
            (None, count) => Err(Error::with_help(
                format!("`{file}` has {}", text::count(count, noun)),
                choices(),
            )),
            (Some(name), _) => names.iter().position(|known| *known == name).ok_or_else(|| {
                let nearest = nearest_name(&name, names.iter().copied());
                let help = nearest.map_or_else(choices, |it| format!("did you mean `{it}`?"));
                Error::with_help(format!("`{file}` has no {noun} `{name}`"), help)
            }),
        }
    }

    pub(crate) fn lower(&self, index: usize, framing: &Framing) -> Result<Entry> {
        let key = format!("{index} {framing:?}");
        let known = lock(&self.programs).get(&key).and_then(Weak::upgrade);
        let program =
            known.map_or_else(|| self.file.unit.lower(index, framing).map(Arc::new), Ok)?;
        lock(&self.programs).insert(key, Arc::downgrade(&program));
        Ok(Entry {
            file: self.file.clone(),
            index,
            program,
            ensure: framing.ensure.clone(),
            pair: None,
        })
    }

    /// For concrete runs, in which no assertion is a precondition.
    pub(crate) fn lower_to_run(&self, index: usize, ensure: &[String]) -> Result<Entry> {
        let (ensure, assertions) = (ensure.to_vec(), AssertionPolicy::Check);
        self.lower(
            index,
            &Framing { ensure, ensure_source: "--ensure", assertions, ..Framing::default() },
        )
    }
}
