//! `casuist lsp`: the language server, on standard input and output.

use casuist_lsp::{Connection, Ending, Settings, Setup};
use casuist_report::{Error, Exit, Result};
use casuist_workspace::Options;

use crate::cli;
use crate::process::Memory;

pub fn serve(flags: &cli::Lsp, options: Options) -> Result<Exit> {
    let (connection, threads) = Connection::stdio();
    let mut memory = Memory::new();
    let is_short_of_memory = Box::new(move || memory.as_mut().and_then(Memory::excess).is_some());
    let settings = Settings { baseline: flags.baseline.clone(), timeout: flags.timeout };
    let ending = casuist_lsp::serve(&connection, Setup { options, settings, is_short_of_memory })?;
    drop(connection);
    // This writes the last response.
    threads
        .join()
        .map_err(|error| Error::new(format!("the client broke the protocol: {error}")))?;
    // The protocol asks for exit code 1 in that case.
    Ok(if ending == Ending::Abrupt { Exit::Found } else { Exit::Good })
}
