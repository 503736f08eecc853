//! `casuist setup`.

use serde_json::json;

use crate::cli::{Format, Shared};
use crate::exit::{Exit, Result};
use crate::{console, render, solver};

pub fn setup(shared: &Shared) -> Result<Exit> {
    let pinned = solver::ensure_pinned()?.display().to_string();
    let in_use = solver::find_or_install(shared)?;
    match shared.format {
        Format::Json => {
            console::print_json(&json!({"version": render::json::VERSION, "solver": in_use}))?
        }
        _ => console::print(&format!("the solver is installed at {pinned}"))?,
    }
    if in_use[0] != pinned {
        console::note(&format!("`{}` comes first, and is used instead", in_use[0]));
    }
    Ok(Exit::Good)
}
