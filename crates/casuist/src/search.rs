//! From the search flags to the engine's options, with progress and Ctrl-C.

use std::num::NonZeroUsize;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use casuist_core::Datum;
use casuist_core::frontend::{AssertionPolicy, Framing};
use casuist_questions::{Monitor, Options, Strategy};
use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::{self, Assertions, Search, Shared};
use crate::exit::{Error, Result};
use crate::input::json::Argument;
use crate::subject::Subject;
use crate::{console, solver};

pub fn framing(flags: &Search) -> Framing {
    Framing {
        assume: flags.assume.clone(),
        ensure: Vec::new(),
        assertions: match flags.assertions {
            Assertions::Auto => AssertionPolicy::Auto,
            Assertions::Assume => AssertionPolicy::Assume,
            Assertions::Check => AssertionPolicy::Check,
        },
        assume_assertions: flags.assume_assertion.clone(),
        check_assertions: flags.check_assertion.clone(),
    }
}

/// What all the searches of one command share.
pub struct Searcher<'a> {
    flags: &'a Search,
    shared: &'a Shared,
    fixed: Option<Argument>,
    start: Option<Argument>,
    /// Found once the first subject is known to be well formed, since that may mean a download.
    solver: Option<Vec<String>>,
    monitor: Arc<Monitor>,
}

impl<'a> Searcher<'a> {
    pub fn new(flags: &'a Search, shared: &'a Shared) -> Result<Searcher<'a>> {
        let read = |flag, text: &Option<String>| {
            text.as_ref().map(|text| Argument::read(flag, text)).transpose()
        };
        let (fixed, start) = (read("--input", &flags.input)?, read("--start", &flags.start)?);
        Ok(Searcher { flags, shared, fixed, start, solver: None, monitor: Arc::default() })
    }

    pub fn options(&mut self, subject: &Subject) -> Result<Options> {
        let fixed = some_inputs(subject, self.fixed.as_ref())?;
        let start = some_inputs(subject, self.start.as_ref())?;
        let solver = match &self.solver {
            Some(solver) => solver.clone(),
            None => {
                let solver = solver::find_or_install(self.shared)?;
                interrupt_on_signal(self.monitor.clone())?;
                self.solver.insert(solver).clone()
            }
        };
        let jobs = self.flags.jobs.or_else(|| std::thread::available_parallelism().ok());
        Ok(Options {
            solver,
            timeout: self.flags.timeout,
            max_list: self.flags.max_list,
            max_cases: self.flags.max_cases,
            strategy: match self.flags.strategy {
                cli::Strategy::Auto => Strategy::Auto,
                cli::Strategy::Concolic => Strategy::Concolic,
                cli::Strategy::Merge => Strategy::Merge,
            },
            jobs: jobs.map_or(1, NonZeroUsize::get),
            seed: self.flags.seed,
            fixed,
            start,
            monitor: self.monitor.clone(),
        })
    }

    /// Runs `work`, and shows its progress meanwhile if standard error is a terminal.
    pub fn watch<T>(&self, subject: &Subject, work: impl FnOnce() -> T) -> T {
        if !console::shows_progress() {
            return work();
        }
        let (working, finished) = mpsc::channel::<()>();
        let (monitor, name) = (self.monitor.as_ref(), subject.name());
        std::thread::scope(|threads| {
            threads.spawn(move || show_progress(monitor, name, &finished));
            let _hang_up_when_done = working;
            work()
        })
    }
}

fn some_inputs(subject: &Subject, argument: Option<&Argument>) -> Result<Vec<Option<Datum>>> {
    let Some(argument) = argument else { return Ok(Vec::new()) };
    // A whole case, as a suite holds it, stands for its inputs.
    let is_case = argument.json["entry"] == subject.name() && argument.json["input"].is_object();
    let json = if is_case { &argument.json["input"] } else { &argument.json };
    let inputs = subject.unit().read_inputs(subject.signature(), json, true);
    Ok(inputs.map_err(|error| argument.complain(error))?)
}

/// The first signal ends the search with what it has found; a later one ends the process.
fn interrupt_on_signal(monitor: Arc<Monitor>) -> Result<()> {
    // Supervisors such as `timeout` signal both a process and its group, which is one request.
    const SAME_REQUEST: Duration = Duration::from_secs(1);
    let mut first_signal: Option<Instant> = None;
    let handler = move || {
        if first_signal.get_or_insert_with(Instant::now).elapsed() > SAME_REQUEST {
            std::process::exit(130);
        }
        monitor.interrupt();
    };
    ctrlc::set_handler(handler).map_err(|e| Error::new(format!("cannot catch Ctrl-C: {e}")))
}

fn show_progress(monitor: &Monitor, name: &str, finished: &mpsc::Receiver<()>) {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
    let bar = ProgressBar::new_spinner().with_style(style.expect("the template is well formed"));
    while finished.recv_timeout(Duration::from_millis(150)) == Err(mpsc::RecvTimeoutError::Timeout)
    {
        let progress = monitor.progress();
        let mut message = match progress.total {
            Some(total) => format!("{name}: {} of {total} done", progress.done),
            None => format!("{name}: {} explored", progress.done),
        };
        if progress.findings > 0 {
            message += &format!(", {} found", progress.findings);
        }
        if monitor.is_interrupted() {
            message += ", stopping";
        }
        bar.set_message(message);
        bar.tick();
    }
    bar.finish_and_clear();
}
