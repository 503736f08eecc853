//! Standard output for results; standard error for everything else.

use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use casuist_core::Diagnostic;
use serde_json::Value as Json;

use crate::cli::Shared;
use crate::exit::{self, Error, Result};
use crate::render;

static QUIET: AtomicBool = AtomicBool::new(false);

thread_local! {
    static CAPTURED: RefCell<Option<Captured>> = const { RefCell::new(None) };
}

/// What a command would have printed, without its warnings and notes.
#[derive(Default)]
pub struct Captured {
    pub result: String,
    pub errors: String,
}

/// Keeps the console out of a command that the library runs on this thread.
pub fn capture<T>(work: impl FnOnce() -> T) -> (T, Captured) {
    CAPTURED.set(Some(Captured::default()));
    (work(), CAPTURED.take().unwrap_or_default())
}

pub fn is_captured() -> bool {
    CAPTURED.with_borrow(Option::is_some)
}

/// Says whether the text was kept, which it is only during a capture.
fn keep(part: fn(&mut Captured) -> &mut String, text: &[&str]) -> bool {
    CAPTURED.with_borrow_mut(|captured| {
        let Some(captured) = captured else { return false };
        part(captured).extend(text.iter().copied());
        true
    })
}

fn is_quiet() -> bool {
    QUIET.load(Relaxed) || is_captured()
}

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
    if keep(|it| &mut it.result, &[text, "\n"]) {
        return Ok(());
    }
    written(writeln!(anstream::stdout().lock(), "{text}"))
}

pub fn print_json(json: &Json) -> Result<()> {
    print_raw(&format!("{json}\n"))
}

/// Prints exactly this text.
pub fn print_raw(text: &str) -> Result<()> {
    if keep(|it| &mut it.result, &[text]) {
        return Ok(());
    }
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
    if !keep(|it| &mut it.errors, &[text, "\n"]) {
        // There is nowhere left to report that standard error is closed.
        let _ = writeln!(anstream::stderr().lock(), "{text}");
    }
}

pub fn note(text: &str) {
    if !is_quiet() {
        tell(text);
    }
}

pub fn warn(warning: &Diagnostic) {
    if !is_quiet() {
        tell(&render::warning(warning));
    }
}

pub fn shows_progress() -> bool {
    !is_quiet() && io::stderr().is_terminal()
}
