//! Finds the case that breaks a functional program, or proves that there is none.
//!
//! A [`Query`] names a program, and has a method for each question of the `casuist` command. An
//! [`Answer`] holds the JSON that the command prints, so values, cases and verdicts are as its
//! manual describes them. The library prints nothing, and leaves signals alone.
//!
//! ```
//! # fn main() -> Result<(), casuist::Error> {
//! # std::env::set_current_dir("../..").unwrap();
//! casuist::setup()?;
//! let tax = casuist::Query::new("examples/income_tax.catala_en");
//! let answer = tax.check()?;
//! assert_eq!(answer.outcome(), casuist::Outcome::Found);
//!
//! let finding = &answer.json()["results"][0]["findings"][0];
//! assert_eq!(finding["error"]["kind"], "conflict");
//! assert_eq!(tax.run(&finding["input"])?.json()["error"]["kind"], "conflict");
//! # Ok(())
//! # }
//! ```

#![warn(missing_docs)]

mod cli;
mod commands;
mod config;
mod console;
mod emit;
mod exit;
mod identity;
mod input;
mod interrupt;
mod library;
mod memory;
mod project;
mod render;
mod report;
mod search;
mod shard;
mod solver;
mod subject;
mod survey;
mod watch;
mod wording;

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;

use crate::cli::Cli;
use crate::exit::Exit;
pub use crate::library::{Answer, Cover, Error, Outcome, Query, replay, setup};

/// Front ends recurse over syntax, and generated laws nest deeply. Untouched pages cost nothing.
const STACK_BYTES: usize = 512 << 20;

/// The `casuist` command: the only code that prints or exits.
#[doc(hidden)]
pub fn command_line() -> ExitCode {
    let cli = Cli::parse();
    console::configure(&cli.shared);
    let (working, finished) = std::sync::mpsc::channel();
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let _hang_up_when_done = working;
        execute(&cli)
    });
    if let Err(error) = memory::watch_until(&finished) {
        interrupt::end_process(error.report() as i32);
    }
    let exit = match worker.map(|worker| worker.join()) {
        Ok(Ok(exit)) => exit,
        Ok(Err(_panic)) => {
            exit::Error::new("this is a bug in Casuist, not in your program; please report it")
                .report();
            Exit::Bug
        }
        Err(error) => exit::Error::new(format!("cannot start a thread: {error}")).report(),
    };
    ExitCode::from(exit as u8)
}

fn execute(cli: &Cli) -> Exit {
    let started = Instant::now();
    let ending = match &cli.shared.dump_smt {
        Some(dump) => dump.around(|| commands::dispatch(cli)),
        None => commands::dispatch(cli),
    };
    let exit = ending.unwrap_or_else(exit::Error::report);
    if cli.shared.stats {
        console::tell(&format!("total time: {}", render::seconds(started.elapsed())));
    }
    exit
}
