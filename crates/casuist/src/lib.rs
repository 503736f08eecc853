//! Finds the case that breaks a functional program, or proves that there is none.

mod cli;
mod commands;
mod config;
mod console;
mod emit;
mod exit;
mod input;
mod interrupt;
mod project;
mod render;
mod report;
mod search;
mod solver;
mod subject;
mod survey;
mod watch;
mod wording;

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;

use crate::cli::Cli;
use crate::exit::{Error, Exit};

/// Front ends recurse over syntax, and generated laws nest deeply. Untouched pages cost nothing.
const STACK_BYTES: usize = 512 << 20;

/// The `casuist` command: the only code that prints or exits.
#[doc(hidden)]
pub fn command_line() -> ExitCode {
    let cli = Cli::parse();
    console::configure(&cli.shared);
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || execute(&cli));
    let exit = match worker.map(|worker| worker.join()) {
        Ok(Ok(exit)) => exit,
        Ok(Err(_panic)) => {
            Error::new("this is a bug in Casuist, not in your program; please report it").report();
            Exit::Bug
        }
        Err(error) => Error::new(format!("cannot start a thread: {error}")).report(),
    };
    ExitCode::from(exit as u8)
}

fn execute(cli: &Cli) -> Exit {
    let started = Instant::now();
    let exit = commands::dispatch(cli).unwrap_or_else(Error::report);
    if cli.shared.stats {
        console::tell(&format!("total time: {}", render::seconds(started.elapsed())));
    }
    exit
}
