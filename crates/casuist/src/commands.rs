//! One module for each command.

mod check;
mod diff;
mod mutate;
mod replay;
mod run;
mod setup;
mod tests;
mod typecheck;

use crate::cli::{Cli, Command};
use crate::exit::{Exit, Result};

pub fn dispatch(Cli { command, shared }: &Cli) -> Result<Exit> {
    match command {
        Command::Run(flags) => run::run(flags, shared),
        Command::Typecheck(flags) => typecheck::typecheck(flags, shared),
        Command::Check(flags) => check::check(flags, shared),
        Command::Tests(flags) => tests::tests(flags, shared),
        Command::Replay(flags) => replay::replay(flags, shared),
        Command::Diff(flags) => diff::diff(flags, shared),
        Command::Mutate(flags) => mutate::mutate(flags, shared),
        Command::Setup => setup::setup(shared),
    }
}
