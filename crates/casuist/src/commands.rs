//! One module for each command.

mod check;
mod combine;
mod diff;
mod init;
mod manual;
mod mutate;
mod reach;
mod replay;
mod run;
mod setup;
mod solve;
mod sources;
mod tests;
mod typecheck;

use casuist_core::Diagnostic;
use clap::ValueEnum;

use crate::cli::{Cli, Command, Format};
use crate::exit::{Exit, Result};
pub use reach::{Destination, destination};

pub fn dispatch(Cli { command, shared }: &Cli) -> Result<Exit> {
    refuse_format_not_offered(command, shared.format)?;
    match command {
        Command::Run(flags) => run::run(flags, shared),
        Command::Typecheck(flags) => typecheck::typecheck(flags, shared),
        Command::Check(flags) => check::check(flags, shared),
        Command::Tests(flags) => tests::tests(flags, shared),
        Command::Replay(flags) => replay::replay(flags, shared),
        Command::Reach(flags) => reach::reach(flags, shared),
        Command::Solve(flags) => solve::solve(flags, shared),
        Command::Diff(flags) => diff::diff(flags, shared),
        Command::Mutate(flags) => mutate::mutate(flags, shared),
        Command::Combine(flags) => combine::combine(flags, shared),
        Command::Init(flags) => init::init(flags, shared),
        Command::Sources(flags) => sources::sources(flags, shared),
        Command::Completions(flags) => manual::completions(flags),
        Command::Man => manual::man(),
        Command::Setup => setup::setup(shared),
    }
}

fn refuse_format_not_offered(command: &Command, format: Format) -> Result<()> {
    let help = match (format, command) {
        (Format::Text | Format::Json, _) | (_, Command::Check(_)) => return Ok(()),
        (Format::Html, Command::Tests(_) | Command::Diff(_)) => return Ok(()),
        (Format::Html, _) => "it is for `check`, `tests` and `diff`",
        _ => "it is for `check`",
    };
    let name = format.to_possible_value().expect("no format is hidden");
    let message = format!("this command has no --format {}", name.get_name());
    Err(Diagnostic::new(message).with_help(help).into())
}
