//! Checking one entry, and the entries of a project side by side.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use casuist_analysis::{Options, Polisher, Witness};
use casuist_core::frontend::Framing;

use super::Checked;
use crate::cli::Check;
use crate::exit::Result;
use crate::project::{Job, Project};
use crate::search::{Sample, Searcher};
use crate::subject::{Loaded, Subject};

/// An entry that is ready to be checked.
pub struct Task {
    pub subject: Subject,
    pub options: Options,
    framing: Framing,
}

impl Task {
    pub fn new(loaded: &Loaded, entry: usize, flags: &Check, searcher: &Searcher) -> Result<Task> {
        let ensure = [loaded.settings(entry).ensure, flags.ensure.clone()].concat();
        let framing = Framing { ensure, ..searcher.framing(loaded, entry) };
        let subject = loaded.lower(entry, &framing)?;
        Ok(Task { options: searcher.options(&subject)?, subject, framing })
    }

    /// `with_sample` also finds a suite, for coverage.
    pub fn run(self, with_sample: bool) -> Result<Checked> {
        let mut report = casuist_analysis::check(&self.subject.program, &self.options)?;
        for witness in report.findings.iter_mut().flat_map(|finding| &mut finding.witnesses) {
            self.polish(witness)?;
        }
        let sample = with_sample.then(|| Sample::of(&self.subject, &self.options)).transpose()?;
        Ok(Checked { subject: self.subject, report, sample })
    }

    /// Moves the witness toward the preferred values, within its own condition.
    fn polish(&self, witness: &mut Witness) -> Result<()> {
        let (subject, preferences) = (&self.subject, self.subject.preferences()?);
        if preferences.is_empty() {
            return Ok(());
        }
        let mut framing = self.framing.clone();
        let when = witness.when.iter().filter(|when| !when.is_empty());
        framing
            .assume
            .extend(when.map(|it| subject.unit().show_condition(subject.signature(), it)));
        if let Ok(program) = subject.unit().lower(subject.entry, &framing) {
            let mut polisher = Polisher::new(&program, &preferences, &self.options.fixed);
            witness.case = polisher.witness(&witness.case);
        }
        Ok(())
    }
}

/// A result for each of the project's jobs, in their order. `on_done` is called as each ends.
pub fn check_all(
    project: &Project,
    flags: &Check,
    searcher: &Searcher,
    with_samples: bool,
    on_done: &(dyn Fn() + Sync),
) -> Vec<Result<Checked>> {
    let (jobs, threads) = (&project.jobs, searcher.threads());
    let check = |job: &Job| {
        let loaded = &project.files[&job.file];
        let mut task = Task::new(loaded, loaded.choose(Some(&job.entry))?, flags, searcher)?;
        task.options.jobs = (threads / jobs.len()).max(1);
        task.options.monitor = searcher.new_monitor();
        task.run(with_samples)
    };
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let work = || {
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(job) = jobs.get(index) else { break };
            let result = check(job);
            results.lock().expect("pushing does not panic").push((index, result));
            on_done();
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..threads.min(jobs.len()) {
            // With fewer threads than asked for, the work is only slower.
            let _ = std::thread::Builder::new()
                .stack_size(crate::STACK_BYTES)
                .spawn_scoped(scope, work);
        }
        work();
    });
    let mut results = results.into_inner().expect("pushing does not panic");
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
