//! `run`.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use casuist_analysis::{Listener, Runner, SolverSetup, Surroundings};
use casuist_core::{Datum, Diagnostic};
use casuist_report::run::Report;
use casuist_report::{Entry, Error, Result};
use serde_json::Map;

use crate::cancel::limit_commands;
use crate::event::{Event, Observer};
use crate::input::json::{JsonInput, misfit};
use crate::input::values::{read_calls, read_inputs};
use crate::loaded::Loaded;
use crate::options::LONGEST_TIMEOUT;
use crate::sync::lock;
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Run {
    pub entry: Option<String>,
    pub input: Option<JsonInput>,
    pub calls: Option<JsonInput>,
    pub ensure: Vec<String>,
    pub explain: bool,
    pub strict: bool,
    /// Takes the place of the limit on steps.
    pub timeout: Option<Duration>,
    /// Whether what the program prints is an event, rather than part of the report.
    pub streams_output: bool,
}

impl Workspace {
    /// What does this input give?
    pub fn run(&self, loaded: &Loaded, options: &Run) -> Result<Report> {
        let body = loaded
            .file
            .unit
            .body()
            .filter(|_| options.entry.is_none() && options.ensure.is_empty());
        let index = body.map_or_else(|| loaded.choose(options.entry.as_deref()), Ok)?;
        let entry = Arc::new(loaded.lower_to_run(index, &options.ensure)?);
        let inputs = inputs(&entry, options.input.as_ref())?;
        let read =
            |given: &JsonInput| read_calls(&entry, &given.json).map_err(|it| given.complain(it));
        let calls = options.calls.as_ref().map(read).transpose()?.unwrap_or_default();

        let solvers =
            entry.program.kind.is_solver_aided().then(|| self.cx.solvers()).transpose()?;
        let deadline =
            Instant::now() + options.timeout.unwrap_or(LONGEST_TIMEOUT).min(LONGEST_TIMEOUT);
        let output = Arc::new(Output {
            observer: self.cx.observer.clone(),
            printed: (!options.streams_output).then(Mutex::default),
            warnings: Mutex::default(),
        });
        let monitor = self.cx.cancel.monitor();
        limit_commands(&entry.program, options.timeout.unwrap_or(LONGEST_TIMEOUT), &monitor);
        let mut runner = Runner::new(&entry.program);
        runner.surround(Surroundings {
            solver: solvers.map(|solvers| SolverSetup {
                solvers,
                deadline,
                interrupted: monitor.interruption(),
            }),
            is_strict: options.strict,
            listener: Some(output.clone()),
            deadline: options.timeout.map(|_| deadline),
        });
        Ok(Report {
            entry: entry.clone(),
            case: runner.run(&inputs, &calls)?,
            explains: options.explain,
            printed: output
                .printed
                .as_ref()
                .map(|it| std::mem::take(&mut *lock(it)))
                .unwrap_or_default(),
            warnings: lock(&output.warnings).clone(),
        })
    }
}

fn inputs(entry: &Entry, given: Option<&JsonInput>) -> Result<Vec<Datum>> {
    if let Some(given) = given {
        return Ok(read_inputs(entry, &given.json).map_err(|error| given.complain(error))?);
    }
    read_inputs(entry, &Map::new().into()).map_err(|error| {
        let required = entry.signature().inputs.iter().filter(|input| !input.omissible);
        let fields: Vec<_> = required.map(|input| format!("\"{}\": ...", input.name)).collect();
        let example = match entry.program.stage {
            Some(_) => format!("({} ...)", entry.name()),
            None => format!("{{{}}}", fields.join(", ")),
        };
        let message = format!("`{}` needs input: {}", entry.name(), misfit(error).message);
        Error::with_help(message, format!("give it with --input '{example}'"))
    })
}

/// What the program prints and warns of.
struct Output {
    observer: Observer,
    /// `None` if it is streamed.
    printed: Option<Mutex<String>>,
    warnings: Mutex<Vec<Diagnostic>>,
}

impl Listener for Output {
    fn print(&self, text: &str) {
        match &self.printed {
            Some(printed) => *lock(printed) += text,
            None => (self.observer)(Event::Printed(text)),
        }
    }

    fn warn(&self, warning: &Diagnostic) {
        (self.observer)(Event::Warning(warning));
        lock(&self.warnings).push(warning.clone());
    }
}
