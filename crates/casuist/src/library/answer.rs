//! Running a command for the library, and what comes of it.

use std::ffi::OsString;
use std::fmt;

use clap::Parser;
use serde_json::Value as Json;

use crate::cli::Cli;
use crate::console::{self, Captured};
use crate::exit::{self, Exit};
use crate::{commands, render, solver};

/// The answer to a question.
#[derive(Clone, Debug)]
pub struct Answer {
    outcome: Outcome,
    json: Json,
}

/// An answer in one word, as the command's exit code gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Exit 0: a result, a proof, a complete suite. The JSON lists any `bounds` that it rests on.
    Good,
    /// Exit 1: a failure, a difference, a surviving mutant, a goal that no input meets.
    Found,
    /// Exit 3: a limit was reached before an answer.
    Unknown,
}

/// Why there is no answer: bad input, no solver, or a run that could not finish.
///
/// It displays as the command would print it, with the lines of source that are at fault.
///
/// ```
/// let error = casuist::Query::new("nowhere.catala_en").typecheck().unwrap_err();
/// assert_eq!(error.to_string(), "error: there is no file `nowhere.catala_en`");
/// ```
#[derive(Clone, Debug)]
pub struct Error(String);

impl Answer {
    /// The answer in one word.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// What the command prints with `--format json`. Later releases may add fields.
    pub fn json(&self) -> &Json {
        &self.json
    }
}

impl Error {
    fn new(text: &str) -> Error {
        Error(render::without_styles(text).trim().to_owned())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

pub(super) fn ask(command: &str, flags: &[OsString], files: &[OsString]) -> Result<Answer, Error> {
    let start = ["casuist", command, "--format=json", "--offline"].map(OsString::from);
    let cli = parse(&[&start, flags, &["--".into()], files].concat())?;
    let (exit, Captured { result, errors }) = captured(|| commands::dispatch(&cli))?;
    let outcome = match exit {
        Exit::Good => Outcome::Good,
        Exit::Found => Outcome::Found,
        Exit::Unknown => Outcome::Unknown,
        Exit::BadInput | Exit::Bug => return Err(Error::new(&errors)),
    };
    match result.parse() {
        Ok(json) => Ok(Answer { outcome, json }),
        Err(_) if result.is_empty() => Err(Error::new(&errors)),
        Err(error) => Err(Error(format!("error: cannot read the answer: {error}"))),
    }
}

pub(super) fn find_or_install_solver() -> Result<(), Error> {
    let cli = parse(&["casuist".into(), "setup".into()])?;
    match captured(|| solver::find_or_install(&cli.shared).map(|_| Exit::Good))? {
        (Exit::Good, _) => Ok(()),
        (_, Captured { errors, .. }) => Err(Error::new(&errors)),
    }
}

/// What follows the first line of an error is about the command line.
fn parse(words: &[OsString]) -> Result<Cli, Error> {
    Cli::try_parse_from(words)
        .map_err(|it| Error::new(it.to_string().lines().next().unwrap_or_default()))
}

/// On a thread of its own, since the caller's stack may be small.
fn captured(work: impl FnOnce() -> exit::Result<Exit> + Send) -> Result<(Exit, Captured), Error> {
    std::thread::scope(|scope| {
        let work = || console::capture(|| work().unwrap_or_else(exit::Error::report));
        let thread =
            std::thread::Builder::new().stack_size(crate::STACK_BYTES).spawn_scoped(scope, work);
        let thread =
            thread.map_err(|error| Error(format!("error: cannot start a thread: {error}")))?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
