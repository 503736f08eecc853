//! `casuist lsp`: the language server, on standard input and output.

use std::io::{self, BufReader};

use casuist_lsp::{Ending, Settings, Setup};
use casuist_report::{Exit, Result};
use casuist_workspace::Options;

use crate::cli;
use crate::process::Memory;

pub fn serve(flags: &cli::Lsp, options: Options) -> Result<Exit> {
    let mut memory = Memory::new();
    let is_short_of_memory = Box::new(move || memory.as_mut().and_then(Memory::excess).is_some());
    let settings = Settings { baseline: flags.baseline.clone(), timeout: flags.timeout };
    let setup = Setup { options, settings, is_short_of_memory };
    let (input, output) = (BufReader::new(io::stdin()), io::stdout());
    let ending = casuist_lsp::over_streams(input, output, |it| casuist_lsp::serve(it, setup))?;
    // The protocol asks for exit code 1 in that case.
    Ok(if ending == Ending::Abrupt { Exit::Found } else { Exit::Good })
}
