//! Cases over `catala-examples`, recorded from Catala's own interpreter.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value as Json;
use walkdir::WalkDir;

use crate::binary::{items, text};

/// The file of the one external module that raises failures of its own.
const EXTERNAL_FILE: &str = "oracles.catala_fr";

pub struct Scope {
    pub file: String,
    pub entry: String,
    pub cases: Vec<Case>,
}

pub struct Case {
    /// The file and line that it was read from.
    pub origin: String,
    pub json: Json,
}

pub fn read(paths: &[PathBuf]) -> Result<Vec<Scope>> {
    let mut scopes: BTreeMap<(String, String), Vec<Case>> = BTreeMap::new();
    for entry in paths.iter().flat_map(|path| WalkDir::new(path).sort_by_file_name()) {
        let entry = entry?;
        let is_suite = entry.depth() == 0 || entry.path().extension().is_some_and(|e| e == "jsonl");
        if !is_suite || entry.path().is_dir() {
            continue;
        }
        let suite = std::fs::read_to_string(entry.path())?;
        for (line, case) in (1..).zip(suite.lines()).filter(|(_, case)| !case.trim().is_empty()) {
            let origin = format!("{}:{line}", entry.file_name().display());
            let json: Json = case.parse().with_context(|| origin.clone())?;
            let key = (text(&json["file"]).to_owned(), text(&json["entry"]).to_owned());
            scopes.entry(key).or_default().push(Case { origin, json });
        }
    }
    Ok(scopes.into_iter().map(|((file, entry), cases)| Scope { file, entry, cases }).collect())
}

impl Case {
    pub fn fails_in_external_module(&self) -> bool {
        items(&self.json["error"]["at"]).iter().any(|at| text(at).starts_with(EXTERNAL_FILE))
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` in `{}`", self.entry, self.file.rsplit('/').next().unwrap_or_default())
    }
}
