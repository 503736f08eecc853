//! `casuist sources`.

use std::path::Path;

use serde_json::json;

use crate::cli::{Folder, Format, Shared};
use crate::exit::{Exit, Result};
use crate::project::files;
use crate::{console, input, render};

pub fn sources(flags: &Folder, shared: &Shared) -> Result<Exit> {
    let folder = input::as_spelt_on_disk(flags.folder.as_deref().unwrap_or(Path::new(".")));
    let paths = files::sources_and_settings(&folder)?;
    let paths: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    match shared.format {
        Format::Json => {
            console::print_json(&json!({"version": render::json::VERSION, "files": paths}))?
        }
        _ => paths.iter().try_for_each(|path| console::print(path))?,
    }
    Ok(Exit::Good)
}
