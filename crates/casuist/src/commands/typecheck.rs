//! `casuist typecheck`.

use serde_json::{Value as Json, json};

use crate::cli::{Format, Shared, Typecheck};
use crate::exit::{Exit, Result};
use crate::subject::Loaded;
use crate::{console, render, wording};

pub fn typecheck(flags: &Typecheck, shared: &Shared) -> Result<Exit> {
    let loaded = Loaded::open(&flags.file, shared)?;
    let (usual, Loaded { file, unit, .. }) = (loaded.usual_entries(), loaded);
    match shared.format {
        Format::Json => {
            let entries = usual.iter().map(|&entry| &unit.entries()[entry]).map(|entry| {
                json!({"name": entry.name, "at": entry.location.to_string(), "test": entry.is_test})
            });
            console::print_json(&json!({
                "version": render::json::VERSION,
                "file": file,
                "entries": entries.collect::<Json>(),
                "warnings": unit.warnings().iter().map(render::json::diagnostic).collect::<Json>(),
            }))?;
        }
        _ => {
            let verdict = render::verdict("well formed", Exit::Good);
            let entries = render::count(usual.len(), wording::entry_noun(&file));
            console::print(&format!("{verdict}: {file} ({entries})"))?;
        }
    }
    Ok(Exit::Good)
}
