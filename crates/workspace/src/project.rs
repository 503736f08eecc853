//! Every entry below a folder, each once.

mod mains;

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use casuist_core::Diagnostic;
use casuist_core::files::{FileSystem, Listings, canonical};
use casuist_core::frontend::Framing;
use casuist_core::ir::Program;
use casuist_core::text::composed;
use casuist_report::check::Problem;
use casuist_report::{Error, Result};

use self::mains::Mains;
use crate::boundary::OUTSIDE;
use crate::config::{Config, Fact, Settings};
use crate::context::Context;
use crate::loaded::Loaded;

/// One entry to check, through the main file that gives it all its rules.
#[derive(Clone)]
pub struct Job {
    pub loaded: Loaded,
    pub index: usize,
}

impl Job {
    pub fn file(&self) -> &str {
        &self.loaded.file.path
    }

    pub fn name(&self) -> &str {
        &self.loaded.entries()[self.index].name
    }
}

pub struct Project {
    /// The main files that loaded, by path.
    pub files: Vec<Loaded>,
    /// By file, then by name.
    pub jobs: Vec<Job>,
    pub problems: Vec<Problem>,
}

impl Project {
    pub fn open(cx: &Context, folder: &Path) -> Result<Project> {
        cx.boundary.admit_project(folder);
        let config = Config::around(folder, cx.options.loading.config.as_deref(), &cx.reader())?;
        let Mains { paths, own, unread } = mains::main_files(cx, folder, &config)?;
        let problem =
            |path: &Path, error| Problem { file: path.display().to_string(), entry: None, error };
        let mut problems: Vec<Problem> = unread.iter().map(|it| problem(it, outside(it))).collect();
        let (mut files, listings) = (Vec::new(), Listings::default());
        for path in paths {
            match cx.load_among(&path, &listings) {
                Ok(_) if cx.reader().read(&path).is_ok_and(|text| text.trim().is_empty()) => {
                    let help = "restore it, delete it, or name it under `exclude` in casuist.toml";
                    let error = Error::with_help(format!("`{}` is empty", path.display()), help);
                    problems.push(problem(&path, error));
                }
                Ok(loaded) => files.push(loaded),
                Err(rejection) => problems.push(problem(&path, rejection.into())),
            }
        }
        files.sort_by(|a, b| a.file.path.cmp(&b.file.path));
        if problems.is_empty() && config.lies_within(folder) {
            let entries = files.iter().flat_map(|loaded| {
                loaded.entries().iter().map(|entry| (loaded.file.path.as_str(), entry))
            });
            config.refuse_unknown_entries(&entries.collect::<Vec<_>>(), &cx.reader())?;
        }
        refuse_unused_facts(cx, &config, &files)?;
        Ok(Project { jobs: distinct_jobs(&files, &own, &canonical(folder)), files, problems })
    }

    /// Keeps only the entries of this name.
    pub fn narrow_to(&mut self, name: &str) -> Result<()> {
        let name = composed(name);
        if self.problems.is_empty() && self.jobs.iter().all(|job| job.name() != name) {
            let names = self.jobs.iter().map(|job| job.name());
            let message = format!("the project has no entry `{name}`");
            return Err(Diagnostic::new(message).suggesting(&name, names).into());
        }
        self.jobs.retain(|job| job.name() == name);
        Ok(())
    }

    /// The files that have no entry, and that no other file uses.
    pub fn unused(&self, cx: &Context) -> Vec<Diagnostic> {
        let idle = self.files.iter().filter(|it| it.entries().is_empty());
        let read = LazyCell::new(|| cx.read_by_others());
        let unused =
            idle.map(|it| &it.file.path).filter(|it| !read.contains(&canonical(it.as_ref())));
        unused.map(|path| Diagnostic::new(format!("`{path}` declares nothing to check"))).collect()
    }

    /// Those of every file, each once.
    pub fn warnings(&self) -> Vec<&Diagnostic> {
        let mut seen = BTreeSet::new();
        let all = self.files.iter().flat_map(|loaded| loaded.file.unit.warnings());
        all.filter(|warning| seen.insert(warning.to_string())).collect()
    }
}

/// A shared assumption that fits no entry is misspelt. Other files are loaded only if none of these has one.
pub fn refuse_unused_facts(cx: &Context, config: &Config, known: &[Loaded]) -> Result<()> {
    let mut unused: Vec<&Fact> = config.facts.iter().collect();
    unused.retain(|fact| !known.iter().any(|loaded| loaded.has_entry_for(fact)));
    let Some(folder) = config.folder().filter(|_| !unused.is_empty()) else { return Ok(()) };
    let (listings, loading) = (Listings::default(), &cx.options.loading);
    for path in mains::main_files(cx, &folder, config)?.paths {
        // One that does not load may have the entry, and is reported where it is checked.
        let Ok(loaded) = Loaded::read(&path, loading, Arc::new(cx.reader()), listings.clone())
        else {
            return Ok(());
        };
        unused.retain(|fact| !loaded.has_entry_for(fact));
        if unused.is_empty() {
            return Ok(());
        }
    }
    Err(Error::Rejected(unused.into_iter().map(Fact::unused).collect()))
}

pub fn outside(link: &Path) -> Error {
    let help = "to leave it out, name it under `exclude` in casuist.toml";
    Error::with_help(format!("cannot read `{}`: {OUTSIDE}", link.display()), help)
}

/// Several main files may include one declaration. It is one job, unless they define it differently.
pub fn distinct_jobs(files: &[Loaded], own: &BTreeSet<PathBuf>, folder: &Path) -> Vec<Job> {
    let mut by_declaration: HashMap<(PathBuf, u32), Vec<(&Loaded, usize)>> = HashMap::new();
    for loaded in files.iter() {
        let is_inside = own.contains(&canonical(Path::new(&loaded.file.path)));
        for index in loaded.file.default_entries() {
            let entry = &loaded.entries()[index];
            let declared = canonical(Path::new(&entry.location.source.path));
            if is_inside || declared.starts_with(folder) {
                let key = (declared, entry.location.start);
                by_declaration.entry(key).or_default().push((loaded, index));
            }
        }
    }
    let mut jobs = Vec::new();
    for copies in by_declaration.into_values() {
        let mut versions: Vec<(Program, Settings)> = Vec::new();
        for &(loaded, index) in &copies {
            if copies.len() > 1
                && let Ok(program) = loaded.file.unit.lower(index, &Framing::default())
            {
                let settings = loaded.settings(index);
                let is_repeated = |(known, its): &(Program, Settings)| {
                    known.is_same_code(&program)
                        && (&its.assume, &its.assume_of_types, &its.ensure)
                            == (&settings.assume, &settings.assume_of_types, &settings.ensure)
                        && its.assume_assertion.is_empty()
                        && settings.assume_assertion.is_empty()
                };
                if versions.iter().any(is_repeated) {
                    continue;
                }
                versions.push((program, settings));
            }
            jobs.push(Job { loaded: loaded.clone(), index });
        }
    }
    jobs.sort_by(|a, b| (a.file(), a.name()).cmp(&(b.file(), b.name())));
    jobs
}
