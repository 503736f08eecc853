//! The `casuist` command: the only code that prints or exits.

mod cli;
mod commands;
mod console;
mod lsp;
mod manual;
mod process;
mod reports;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::time::Instant;

use casuist_report::{Error, text};
use casuist_workspace::{Cancel, STACK_BYTES};
use clap::Parser;

const BUG: u8 = 101;

fn main() -> ExitCode {
    let (cli, started, cancel) = (cli::Cli::parse(), Instant::now(), Cancel::default());
    console::set_colour(cli.shared.color);
    let execute = || {
        // A server stops the search that takes too much, and goes on.
        if !matches!(cli.command, cli::Command::Lsp(_)) {
            process::limit_memory(cancel.clone())?;
        }
        casuist_core::with_stack(STACK_BYTES, || commands::execute(&cli, cancel))
    };
    let Ok(result) = catch_unwind(AssertUnwindSafe(execute)) else {
        console::fail(&Error::new(
            "this is a bug in Casuist, not in your program; please report it",
        ));
        return BUG.into();
    };
    let exit = result.unwrap_or_else(|error| console::fail(&error));
    if cli.shared.stats {
        console::tell(&format!("total time: {}", text::seconds(started.elapsed())));
    }
    exit.code().into()
}
