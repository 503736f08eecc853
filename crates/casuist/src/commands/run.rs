//! `casuist run`.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use casuist_analysis::{Case, Listener, Runner, SolverSetup, Surroundings};
use casuist_core::Diagnostic;
use serde_json::{Value as Json, json};

use crate::cli::{Format, Run, Shared};
use crate::exit::{Error, Exit, Result};
use crate::input::json::{Argument, misfit};
use crate::subject::{Loaded, Subject};
use crate::{console, interrupt, render, solver};

pub fn run(flags: &Run, shared: &Shared) -> Result<Exit> {
    let loaded = Loaded::open(&flags.file, shared)?;
    let entries = loaded.unit.entries();
    let tests: Vec<usize> = (0..entries.len()).filter(|&entry| entries[entry].is_test).collect();
    let is_about_one = flags.entry.name.is_some() || flags.input.is_some() || flags.calls.is_some();
    if !is_about_one && !tests.is_empty() {
        return run_tests(&loaded, &tests, flags, shared);
    }
    let body = loaded.unit.body().filter(|_| flags.entry.name.is_none() && flags.ensure.is_empty());
    let entry = body.map_or_else(|| loaded.choose(flags.entry.name.as_deref()), Ok)?;
    let is_body = loaded.unit.body().is_some_and(|first| entry >= first);
    let subject = loaded.lower_to_run(entry, &flags.ensure)?;
    let mut runner = Runner::new(&subject.program);
    let onlooker =
        Arc::new(Onlooker { is_live: shared.format == Format::Text, heard: Mutex::default() });
    let deadline = flags.timeout.map(|timeout| Instant::now() + timeout);
    let solver =
        subject.program.kind.is_solver_aided().then(|| own_solver(shared, deadline)).transpose()?;
    runner.surround(Surroundings {
        solver,
        is_strict: flags.strict,
        listener: Some(onlooker.clone()),
        deadline,
    });
    let case = evaluate(&subject, &mut runner, flags)?;
    let Heard { printed, warnings } = std::mem::take(&mut *onlooker.heard());
    match shared.format {
        Format::Json => {
            let mut json = json(&subject, &case, flags);
            if !printed.is_empty() {
                json["printed"] = printed.into();
            }
            if !warnings.is_empty() {
                json["warnings"] = warnings.into();
            }
            console::print_json(&json)?;
        }
        // A module's body has printed all that it gives.
        _ if is_body && flags.input.is_none() => {
            if let Some(fault) = case.fault() {
                console::tell(&render::draw(render::case::fault(fault)));
            }
        }
        _ => {
            let results = results(&subject, &case, flags);
            results.iter().try_for_each(|line| console::print(line))?;
            if results.is_empty() && case.fault().is_none() {
                console::print(&format!("{} ran without failure", subject.name()))?;
            }
            print_fault(&case)?;
        }
    }
    Ok(exit_of(&case))
}

/// Shows what a program prints as it runs, or keeps it for the JSON of its case.
struct Onlooker {
    is_live: bool,
    heard: Mutex<Heard>,
}

#[derive(Default)]
struct Heard {
    printed: String,
    warnings: Vec<Json>,
}

impl Onlooker {
    fn heard(&self) -> MutexGuard<'_, Heard> {
        self.heard.lock().expect("hearing does not panic")
    }
}

impl Listener for Onlooker {
    fn print(&self, text: &str) {
        match self.is_live {
            true => _ = console::print_raw(text),
            false => self.heard().printed += text,
        }
    }

    fn warn(&self, warning: &Diagnostic) {
        console::warn(warning);
        self.heard().warnings.push(render::json::diagnostic(warning));
    }
}

/// For a program that asks its own questions. With no deadline they take as long as they take.
fn own_solver(shared: &Shared, deadline: Option<Instant>) -> Result<SolverSetup> {
    let command = solver::find_or_install(shared)?;
    interrupt::end_process_soon_after()?;
    let deadline = deadline.unwrap_or(Instant::now() + Duration::from_secs(10 * 365 * 86_400));
    let interrupted = interrupt::monitor().interruption();
    let refutations = shared.dump_smt.clone().map(|dump| dump as _);
    Ok(SolverSetup { command, deadline, interrupted, refutations })
}

fn run_tests(loaded: &Loaded, tests: &[usize], flags: &Run, shared: &Shared) -> Result<Exit> {
    let run_one = |entry: usize| {
        let subject = loaded.lower_to_run(entry, &flags.ensure)?;
        let mut runner = Runner::new(&subject.program);
        let deadline = flags.timeout.map(|timeout| Instant::now() + timeout);
        runner.surround(Surroundings { deadline, ..Surroundings::default() });
        let case = evaluate(&subject, &mut runner, flags)?;
        let exit = exit_of(&case);
        match shared.format {
            Format::Json => console::print_json(&json(&subject, &case, flags))?,
            _ => {
                let verdict =
                    render::verdict(if exit == Exit::Good { "passed" } else { "failed" }, exit);
                console::print(&format!("{verdict} {}", subject.name()))?;
                let results = results(&subject, &case, flags);
                results.iter().try_for_each(|line| console::print(&format!("  {line}")))?;
                print_fault(&case)?;
            }
        }
        Ok(exit)
    };
    let exits: Vec<Exit> =
        tests.iter().map(|&entry| run_one(entry).unwrap_or_else(Error::report)).collect();
    if shared.format == Format::Text {
        let passed = exits.iter().filter(|&&exit| exit == Exit::Good).count();
        console::print(&format!("\n{passed} of {} passed", render::count(exits.len(), "test")))?;
    }
    Ok(exits.into_iter().fold(Exit::Good, Exit::worst))
}

fn evaluate(subject: &Subject, runner: &mut Runner, flags: &Run) -> Result<Case> {
    let inputs = match &flags.input {
        Some(text) => {
            let argument = Argument::read("--input", text)?;
            subject.read_inputs(&argument.json).map_err(|error| argument.complain(error))?
        }
        None => subject.read_inputs(&json!({})).map_err(|error| {
            let required = subject.signature().inputs.iter().filter(|input| !input.omissible);
            let fields: Vec<_> = required.map(|input| format!("\"{}\": ...", input.name)).collect();
            let example = match subject.program.stage {
                Some(_) => format!("({} ...)", subject.name()),
                None => format!("{{{}}}", fields.join(", ")),
            };
            Diagnostic::new(format!("`{}` needs input: {}", subject.name(), misfit(error).message))
                .with_help(format!("give it with --input '{example}'"))
        })?,
    };
    let calls = match &flags.calls {
        Some(text) => {
            let argument = Argument::read("--calls", text)?;
            subject.read_calls(&argument.json).map_err(|error| argument.complain(error))?
        }
        None => Vec::new(),
    };
    Ok(runner.run(&inputs, &calls)?)
}

fn results(subject: &Subject, case: &Case, flags: &Run) -> Vec<String> {
    match flags.explain {
        true => render::derivation::text(subject, case).lines().map(str::to_owned).collect(),
        false => render::case::results(subject, case),
    }
}

fn json(subject: &Subject, case: &Case, flags: &Run) -> Json {
    let mut json = render::json::case(subject, case);
    if flags.explain {
        json["explanation"] = render::derivation::json(subject, case);
    }
    json
}

fn print_fault(case: &Case) -> Result<()> {
    case.fault().map_or(Ok(()), |fault| console::print(&render::draw(render::case::fault(fault))))
}

fn exit_of(case: &Case) -> Exit {
    if case.fault().is_some() { Exit::Found } else { Exit::Good }
}
