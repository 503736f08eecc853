//! `casuist combine`.

mod mutants;
mod project;
mod read;
mod scope;
mod suite;

use casuist_core::Diagnostic;
use serde_json::Value as Json;

use crate::cli::{Combine, Format, Shared};
use crate::exit::{Error, Exit, Result};
use crate::project::files;
use crate::{console, report};

/// The result that the command would have given without shards.
struct Whole {
    json: Json,
    text: String,
    exit: Exit,
}

pub fn combine(flags: &Combine, shared: &Shared) -> Result<Exit> {
    let output = flags.output.as_deref().filter(|path| path.as_os_str() != "-");
    let shards = read::all_shards(&flags.shards)?;
    let is_output = |path| output.is_some_and(|output| files::real(output) == files::real(path));
    if let Some(shard) = shards.iter().find(|shard| is_output(&shard.path)) {
        let message = format!("`{}` is one of the shards", shard.path.display());
        return Err(Diagnostic::new(message).with_help("write to another file").into());
    }
    let command = shards[0].stamp.run.command();
    let whole = match command {
        "tests" => suite::join(&shards, output)?,
        "mutate" => mutants::join(&shards)?,
        "check" => project::join(&shards)?,
        _ => return Err(Error::new(format!("cannot join the shards of `{command}`"))),
    };
    if let Some(path) = output.filter(|_| command != "tests") {
        report::save(path, &format!("{}\n", whole.json))?;
    }
    match shared.format {
        // Standard output holds the cases.
        _ if command == "tests" && output.is_none() => console::note(&whole.text),
        Format::Json => console::print_json(&whole.json)?,
        _ => console::print(&whole.text)?,
    }
    Ok(whole.exit)
}

/// The items of what should be an array.
fn items(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// The text of what should be a string.
fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_default()
}
