//! From the search flags to the engine's options.

mod progress;
mod sample;
mod size;

use std::num::NonZeroUsize;
use std::sync::{Arc, Once, OnceLock};
use std::time::Duration;

use casuist_analysis::{Monitor, Options, Strategy, preferred_start};
use casuist_core::Datum;
use casuist_core::frontend::{AssertionPolicy, Framing};

pub use self::progress::with_progress;
pub use self::sample::{Sample, preferred};
use self::size::refuse_oversized_inputs;
use crate::cli::{self, Assertions, Search, Shared};
use crate::exit::Result;
use crate::input::json::Argument;
use crate::subject::{Loaded, Subject};
use crate::{console, interrupt, solver};

const USUAL_TIMEOUT: Duration = Duration::from_secs(60);

/// What all the searches of one command share.
pub struct Searcher<'a> {
    flags: &'a Search,
    shared: &'a Shared,
    /// Read once, since it may come from standard input or a pipe.
    fixed: Option<Argument>,
    start: Option<Argument>,
    /// Found once the first subject is known to be well formed, since that may mean a download.
    solver: OnceLock<Result<Vec<String>>>,
    monitor: Arc<Monitor>,
    strategy_warning: Once,
}

impl<'a> Searcher<'a> {
    pub fn new(flags: &'a Search, shared: &'a Shared) -> Result<Searcher<'a>> {
        let read = |flag, text: &Option<String>| {
            text.as_ref().map(|text| Argument::read(flag, text)).transpose()
        };
        let (fixed, start) = (read("--input", &flags.input)?, read("--start", &flags.start)?);
        let (solver, monitor) = (OnceLock::new(), monitor(shared));
        Ok(Searcher { flags, shared, fixed, start, solver, monitor, strategy_warning: Once::new() })
    }

    /// For a search that runs beside others.
    pub fn new_monitor(&self) -> Arc<Monitor> {
        monitor(self.shared)
    }

    pub fn solver(&self) -> Result<Vec<String>> {
        let find = || {
            let solver = solver::find_or_install(self.shared)?;
            interrupt::listen().map(|()| solver)
        };
        self.solver.get_or_init(find).clone()
    }

    pub fn fixed_json(&self) -> Option<&serde_json::Value> {
        self.fixed.as_ref().map(|fixed| &fixed.json)
    }

    pub fn threads(&self) -> usize {
        let jobs = self.flags.jobs.or_else(|| std::thread::available_parallelism().ok());
        jobs.map_or(1, NonZeroUsize::get)
    }

    /// The conditions of the project file and of the flags add up; otherwise a flag wins.
    pub fn framing(&self, loaded: &Loaded, entry: usize) -> Framing {
        let (flags, settings) = (self.flags, loaded.settings(entry));
        let client = self.fixed_json().and_then(|json| json.get("input").unwrap_or(json).as_str());
        Framing {
            assume: [settings.assume, flags.assume.clone()].concat(),
            ensure: Vec::new(),
            assertions: match flags.assertions.or(settings.assertions) {
                None | Some(Assertions::Auto) => AssertionPolicy::Auto,
                Some(Assertions::Assume) => AssertionPolicy::Assume,
                Some(Assertions::Check) => AssertionPolicy::Check,
            },
            assume_assertions: flags.assume_assertion.clone(),
            check_assertions: flags.check_assertion.clone(),
            opaque: flags.opaque.clone(),
            pure_callbacks: flags.pure_callbacks,
            client: client.map(str::to_owned),
            ..Framing::default()
        }
    }

    pub fn options(&self, subject: &Subject) -> Result<Options> {
        let settings = subject.settings();
        let fixed = some_inputs(subject, self.fixed.as_ref())?;
        let mut start = preferred_start(subject.signature(), &subject.preferences()?);
        for (input, given) in start.iter_mut().zip(some_inputs(subject, self.start.as_ref())?) {
            *input = given.or(input.take());
        }
        let max_list = self.flags.max_list.or(settings.max_list);
        refuse_oversized_inputs(subject.signature(), &fixed, max_list)?;
        let options = Options {
            solver: self.solver()?,
            timeout: self.flags.timeout.or(settings.timeout).unwrap_or(USUAL_TIMEOUT),
            max_list,
            max_cases: self.flags.max_cases,
            strategy: match self.flags.strategy {
                cli::Strategy::Auto => Strategy::Auto,
                cli::Strategy::Concolic => Strategy::Concolic,
                cli::Strategy::Merge => Strategy::Merge,
                cli::Strategy::Narrow => Strategy::Narrow,
                cli::Strategy::Backward => Strategy::Backward,
            },
            jobs: self.threads(),
            seed: self.flags.seed,
            fixed,
            start,
            monitor: self.monitor.clone(),
        };
        if let Some(warning) = casuist_analysis::unsuited(&subject.program, &options) {
            self.strategy_warning.call_once(|| console::warn(&warning));
        }
        Ok(options)
    }

    /// Runs `work`, and shows its progress meanwhile if standard error is a terminal.
    pub fn watch<T>(&self, subject: &Subject, work: impl FnOnce() -> T) -> T {
        with_progress(&self.monitor, subject.name(), work)
    }
}

fn monitor(shared: &Shared) -> Arc<Monitor> {
    let monitor = interrupt::monitor();
    if let Some(dump) = &shared.dump_smt {
        monitor.keep_refutations(dump.clone());
    }
    monitor
}

fn some_inputs(subject: &Subject, argument: Option<&Argument>) -> Result<Vec<Option<Datum>>> {
    let Some(argument) = argument else { return Ok(Vec::new()) };
    // A whole case, as a suite holds it, stands for its inputs.
    let is_case = argument.json["entry"] == subject.name() && argument.json["input"].is_object();
    let json = if is_case { &argument.json["input"] } else { &argument.json };
    let inputs = subject.unit().read_inputs(subject.signature(), json, true);
    Ok(inputs.map_err(|error| argument.complain(error))?)
}
