//! Standard output for results; standard error for everything else.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use casuist_core::Diagnostic;
use serde_json::Value as Json;

use crate::cli::Shared;
use crate::exit::{self, Error, Result};
use crate::render;

static QUIET: AtomicBool = AtomicBool::new(false);

pub fn configure(shared: &Shared) {
    QUIET.store(shared.quiet, Relaxed);
    let choice = match shared.color {
        clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
        clap::ColorChoice::Always => anstream::ColorChoice::Always,
        clap::ColorChoice::Never => anstream::ColorChoice::Never,
    };
    choice.write_global();
}

/// Prints a result as a line, with its styles where they are wanted.
pub fn print(text: &str) -> Result<()> {
    written(writeln!(anstream::stdout().lock(), "{text}"))
}

pub fn print_json(json: &Json) -> Result<()> {
    print_raw(&format!("{json}\n"))
}

/// Prints exactly this text.
pub fn print_raw(text: &str) -> Result<()> {
    written(io::stdout().lock().write_all(text.as_bytes()))
}

/// A reader that has left is no error, so the exit code still gives the verdict.
fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the result: {}", exit::describe(&error))))
        }
        _ => Ok(()),
    }
}

/// Prints a line to standard error, even under `--quiet`.
pub fn tell(text: &str) {
    // There is nowhere left to report that standard error is closed.
    let _ = writeln!(anstream::stderr().lock(), "{text}");
}

pub fn note(text: &str) {
    if !QUIET.load(Relaxed) {
        tell(text);
    }
}

pub fn warn(warning: &Diagnostic) {
    if !QUIET.load(Relaxed) {
        tell(&render::warning(warning));
    }
}

pub fn shows_progress() -> bool {
    !QUIET.load(Relaxed) && io::stderr().is_terminal()
}
