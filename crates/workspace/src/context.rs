//! The part of a workspace that its worker threads share.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use casuist_analysis::{Monitor, Solvers};
use casuist_core::Diagnostic;
use casuist_core::files::{Listings, canonical};
use casuist_core::frontend::Rejection;
use casuist_core::text::as_spelt_on_disk;
use casuist_report::{Loading, Result};

use crate::boundary::Boundary;
use crate::cancel::Cancel;
use crate::event::{Event, Observer};
use crate::files::{Files, Recorder, Versions};
use crate::loaded::Loaded;
use crate::options::Options;
use crate::output::Writable;
use crate::solver::dump::Dump;
use crate::sync::lock;
use crate::{input, origin, solver};

pub struct Context {
    pub options: Options,
    pub files: Arc<Files>,
    pub boundary: Arc<Boundary>,
    pub observer: Observer,
    pub cancel: Cancel,
    pub dump: Option<Arc<Dump>>,
    /// By path as given, since reports repeat that spelling.
    loads: Mutex<HashMap<PathBuf, Load>>,
    /// Found once a program is known to be well formed, since that may mean a download.
    solvers: OnceLock<Result<Arc<Solvers>>>,
}

struct Load {
    read: Arc<Recorder>,
    /// `None` if it is not to be used again.
    loaded: Option<Loaded>,
}

impl Context {
    pub fn new(options: Options, files: Arc<Files>, observer: Observer) -> Result<Context> {
        let dump = options.dump_smt.as_deref().map(|folder| Dump::create(folder, &options));
        let (dump, boundary) = (dump.transpose()?.map(Arc::new), Arc::new(Boundary::default()));
        let Loading { include_dirs, config, .. } = &options.loading;
        include_dirs.iter().for_each(|folder| boundary.admit(&as_spelt_on_disk(folder)));
        crate::boundary::racket_collections().iter().for_each(|folder| boundary.admit(folder));
        config.iter().for_each(|file| boundary.admit_project(&canonical(file).with_file_name("")));
        let (cancel, loads, solvers) = Default::default();
        Ok(Context { options, files, boundary, observer, cancel, dump, loads, solvers })
    }

    /// For the files that a project names.
    pub fn reader(&self) -> Recorder {
        Recorder::new(self.files.clone(), self.boundary.clone())
    }

    /// Fails, before any time is spent, if the file must not or cannot be replaced.
    pub fn writable(&self, path: &Path) -> Result<Writable> {
        let read = self.versions_read().into_keys();
        Writable::new(path, &self.options, &Vec::from_iter(read))
    }

    /// Reads the file again only if something that it was read from has changed.
    pub fn load(&self, path: &Path) -> Result<Loaded, Rejection> {
        self.load_among(path, &Listings::default())
    }

    /// As [`Context::load`], for one of many files that share their listings of folders.
    pub fn load_among(&self, path: &Path, listings: &Listings) -> Result<Loaded, Rejection> {
        let path = match self.files.overlay(path) {
            Some(_) => path.to_owned(),
            None => input::existing_file(path)?,
        };
        if let Some(Load { read, loaded: Some(loaded) }) = lock(&self.loads).get(&path)
            && read.is_current()
        {
            return Ok(loaded.clone());
        }
        origin::of(&path).iter().for_each(|program| self.boundary.admit_file(program));
        let (read, loading) = (Arc::new(self.reader()), &self.options.loading);
        let result = Loaded::read(&path, loading, read.clone(), listings.clone());
        // An external module's command stays running, and its script may have changed.
        let loaded = result.as_ref().ok().filter(|_| !loading.allow_commands).cloned();
        lock(&self.loads).insert(path, Load { read, loaded });
        result
    }

    pub fn forget_loads(&self) {
        lock(&self.loads).clear();
    }

    /// The canonical paths of the files that the load of some other file has read.
    pub fn read_by_others(&self) -> HashSet<PathBuf> {
        let others = |(main, load): (&PathBuf, &Load)| {
            let own = canonical(main);
            load.read.versions().into_keys().filter(move |path| *path != own)
        };
        lock(&self.loads).iter().flat_map(others).collect()
    }

    /// Every file that a load read, as it was then.
    pub fn versions_read(&self) -> Versions {
        lock(&self.loads).values().flat_map(|load| load.read.versions()).collect()
    }

    /// The one owner of this workspace's solver processes.
    pub fn solvers(&self) -> Result<Arc<Solvers>> {
        let find = || {
            let command = solver::find_or_install(&self.options, &self.observer)?;
            self.tell(Event::SolverFound);
            Ok(Arc::new(Solvers::new(command, self.dump.clone().map(|dump| dump as _))))
        };
        self.solvers.get_or_init(find).clone()
    }

    /// A solver that could not be found is not looked for again.
    pub fn end_solvers(&mut self) {
        if let Some(Ok(_)) = self.solvers.get() {
            self.solvers.take();
        }
    }

    pub fn tell(&self, event: Event) {
        (self.observer)(event);
    }

    pub fn warn(&self, warning: &Diagnostic) {
        self.tell(Event::Warning(warning));
    }

    pub fn note(&self, text: &str) {
        self.tell(Event::Note(text));
    }

    /// Runs a search, between the events that announce it.
    pub fn searching<T>(
        &self,
        name: &str,
        monitor: &Arc<Monitor>,
        search: impl FnOnce() -> T,
    ) -> T {
        self.tell(Event::Started(name, monitor));
        let result = search();
        self.tell(Event::Finished);
        result
    }
}
