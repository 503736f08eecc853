//! The workspace itself. Its questions are in [`crate::questions`].

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use casuist_analysis::Analysis;
use casuist_core::frontend::Rejection;
use casuist_core::text::as_spelt_on_disk;
use casuist_report::Result;
use casuist_report::json::VERSION;
use casuist_report::project::Setup;

use crate::cancel::Cancel;
use crate::context::Context;
use crate::event::Observer;
use crate::files::Files;
use crate::loaded::Loaded;
use crate::options::Options;
use crate::output::{self, Destination};
use crate::search::Plan;
use crate::{project, solver};

/// The stack on which to ask a question and render its report: both recurse over values.
pub const STACK_BYTES: usize = 512 << 20;

/// An encoding of a large law takes hundreds of megabytes.
const MOST_ANALYSES: usize = 2;

/// It stays on the thread that asks. Others reach it through its [`Files`] and its [`Cancel`].
pub struct Workspace {
    pub(crate) cx: Context,
    /// Those of the entries that were last asked about, oldest first.
    analyses: RefCell<Vec<Analysis>>,
}

impl Workspace {
    pub fn new(options: Options, files: Arc<Files>, observer: Observer) -> Result<Workspace> {
        Ok(Workspace { cx: Context::new(options, files, observer)?, analyses: RefCell::default() })
    }

    /// Later questions stop when this is cancelled.
    pub fn set_cancel(&mut self, cancel: Cancel) {
        self.cx.cancel = cancel;
    }

    /// A file with all that it includes or imports, or else what could be read of it. The result
    /// is kept until one of those files changes.
    pub fn load(&self, path: &Path) -> Result<Loaded, Rejection> {
        self.cx.boundary.admit_file(&as_spelt_on_disk(path));
        self.cx.load(path)
    }

    /// Loads a file to ask about, and tells its warnings.
    pub fn open(&self, path: &Path) -> Result<Loaded> {
        let loaded = self.load(path)?;
        loaded.file.unit.warnings().iter().for_each(|warning| self.cx.warn(warning));
        loaded.config.refuse_misspelt_entries(loaded.entries(), &self.cx.reader())?;
        project::refuse_unused_facts(&self.cx, &loaded.config, std::slice::from_ref(&loaded))?;
        Ok(loaded)
    }

    /// Searches an entry, with its encodings from an earlier question if they are still here.
    pub(crate) fn analyse<T>(&self, plan: &Plan, question: impl FnOnce(&mut Analysis) -> T) -> T {
        let (program, mut kept) = (&plan.entry.program, self.analyses.take());
        let mut analysis = match kept.iter().position(|it| Arc::ptr_eq(it.program(), program)) {
            Some(index) => kept.remove(index),
            None => Analysis::new(program.clone()),
        };
        kept.drain(..kept.len().saturating_sub(MOST_ANALYSES - 1));
        plan.limit_commands(&plan.entry);
        let answer =
            self.cx.searching(plan.entry.name(), &plan.options.monitor, || question(&mut analysis));
        kept.push(analysis);
        self.analyses.replace(kept);
        answer
    }

    /// Fails now, before any time is spent, if [`Workspace::save`] would fail later.
    pub fn refuse_unwritable(&self, path: &Path) -> Result<()> {
        Destination::open(&self.cx.writable(path)?).map(drop)
    }

    /// The file appears whole or not at all.
    pub fn save(&self, path: &Path, text: &str) -> Result<()> {
        output::save(&self.cx.writable(path)?, text)
    }

    /// Call when a file has been created or deleted, which may change what a module's name means.
    pub fn forget_loads(&self) {
        self.cx.forget_loads();
    }

    /// An idle solver keeps the memory of its largest query. The next search starts new ones.
    pub fn end_solvers(&mut self) {
        self.cx.end_solvers();
    }

    /// Installs the pinned solver, unless there is a usable one.
    pub fn find_solver(&self) -> Result<()> {
        self.cx.solvers().map(drop)
    }

    /// Installs the pinned solver, even if another would be used.
    pub fn setup(&self) -> Result<Setup> {
        let installed_at = solver::ensure_pinned(&self.cx.observer)?.display().to_string();
        let solver = solver::find_or_install(&self.cx.options, &self.cx.observer)?;
        if solver[0] != installed_at {
            self.cx.note(&format!("`{}` comes first, and is used instead", solver[0]));
        }
        Ok(Setup { version: VERSION, solver, installed_at })
    }

    /// Fails if a query could not be written to [`Options::dump_smt`].
    pub fn finish(&self) -> Result<()> {
        self.cx.dump.as_ref().map_or(Ok(()), |dump| dump.finish())
    }
}
