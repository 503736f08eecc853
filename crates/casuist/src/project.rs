//! Every entry below a folder, each once.

pub mod files;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use casuist_core::Diagnostic;
use casuist_core::frontend::Framing;
use casuist_core::ir::Program;

use crate::cli::Shared;
use crate::config::{Config, Settings};
use crate::exit::{Error, Result};
use crate::subject::Loaded;

/// One entry to check, through the main file that gives it all its rules.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Job {
    pub file: String,
    pub entry: String,
}

/// A file or an entry that has no verdict.
pub struct Problem {
    pub file: String,
    pub entry: Option<String>,
    pub error: Error,
}

pub struct Project {
    /// The main files that loaded, by [`Job::file`].
    pub files: BTreeMap<String, Loaded>,
    /// Sorted.
    pub jobs: Vec<Job>,
    pub problems: Vec<Problem>,
}

impl Project {
    pub fn open(folder: &Path, shared: &Shared) -> Result<Project> {
        let config = Config::around(folder, shared.config.as_deref())?;
        let (mut files, mut problems) = (BTreeMap::new(), Vec::new());
        for path in files::main_files(folder, &config)? {
            match Loaded::open_quietly(&path, shared) {
                Ok(loaded) => {
                    files.insert(loaded.file.clone(), loaded);
                }
                Err(error) => {
                    problems.push(Problem { file: path.display().to_string(), entry: None, error })
                }
            }
        }
        let jobs = distinct_jobs(&files, &files::real(folder));
        let project = Project { files, jobs, problems };
        if project.problems.is_empty() && config.lies_within(folder) {
            project.refuse_unknown_entries(&config)?;
        }
        Ok(project)
    }

    /// Keeps only the entries of this name.
    pub fn narrow_to(&mut self, name: &str) -> Result<()> {
        let name = crate::input::composed(name);
        if self.problems.is_empty() && self.jobs.iter().all(|job| job.entry != name) {
            let names = self.jobs.iter().map(|job| job.entry.as_str());
            let message = format!("the project has no entry `{name}`");
            return Err(Diagnostic::new(message).suggesting(&name, names).into());
        }
        self.jobs.retain(|job| job.entry == name);
        Ok(())
    }

    /// Those of every file, each once.
    pub fn warnings(&self) -> Vec<&Diagnostic> {
        let mut seen = BTreeSet::new();
        let all = self.files.values().flat_map(|loaded| loaded.unit.warnings());
        all.filter(|warning| seen.insert(warning.to_string())).collect()
    }

    fn refuse_unknown_entries(&self, config: &Config) -> Result<()> {
        let all = self.files.values().flat_map(|loaded| {
            loaded.unit.entries().iter().map(move |entry| (loaded.file.as_str(), entry))
        });
        config.refuse_unknown_entries(&all.collect::<Vec<_>>())
    }
}

/// Several main files may include one declaration. It is one job, unless they define it differently.
fn distinct_jobs(files: &BTreeMap<String, Loaded>, folder: &Path) -> Vec<Job> {
    let mut by_declaration: HashMap<(PathBuf, u32), Vec<(&Loaded, usize)>> = HashMap::new();
    for loaded in files.values() {
        let is_inside = files::real(Path::new(&loaded.file)).starts_with(folder);
        for index in loaded.usual_entries() {
            let entry = &loaded.unit.entries()[index];
            let declared = files::real(Path::new(&entry.location.source.path));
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
                && let Ok(program) = loaded.unit.lower(index, &Framing::default())
            {
                let settings = loaded.settings(index);
                let is_repeated = |(known, its): &(Program, Settings)| {
                    known.is_same_code(&program)
                        && (&its.assume, &its.ensure) == (&settings.assume, &settings.ensure)
                };
                if versions.iter().any(is_repeated) {
                    continue;
                }
                versions.push((program, settings));
            }
            let entry = loaded.unit.entries()[index].name.clone();
            jobs.push(Job { file: loaded.file.clone(), entry });
        }
    }
    jobs.sort();
    jobs
}
