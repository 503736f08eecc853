//! Racket that people have written, with every witness and every output compared with Racket's.

mod installed;
mod programs;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value as Json;

pub use installed::installed;
pub use programs::{exercism_solutions, exercism_suites, gtp};

use super::contracts::confirm;
use crate::binary::{Binary, items, text};
use crate::section::{Section, Tally};

/// Each has three comments at its top: a command, its exit code, and a part of its JSON.
const SAMPLES: &str = "../crates/casuist/tests/cli/real_racket";
const SECONDS_FOR_A_SAMPLE: f64 = 1.0;

fn has_contracts(source: &str) -> bool {
    ["contract-out", "provide/contract", "define/contract"].iter().any(|it| source.contains(it))
}

fn findings(results: &[Json]) -> Vec<&Json> {
    results.iter().flat_map(|result| items(&result["findings"])).collect()
}

/// Adds the row of the witnesses, whose files have absolute paths.
fn confirm_all(section: &mut Section, results: &[Json]) -> Result<()> {
    let (all, scratch) = (findings(results), tempfile::tempdir()?);
    let (mut wrong, mut unloadable) = (0, 0);
    for (finding, verdict) in all.iter().zip(confirm::verdicts(scratch.path(), &all)?) {
        match verdict {
            Ok(()) => {}
            Err(how) if how.contains("Gtk init") || how.contains("racket/gui/base") => {
                unloadable += 1
            }
            Err(how) => {
                section.disagree(text(&finding["file"]), how);
                wrong += 1;
            }
        }
    }
    if unloadable > 0 {
        section.measure("Witnesses that Racket cannot run without a display", unloadable);
    }
    let result = format!("{wrong} of {}", all.len() - unloadable);
    section.target("Witnesses that Racket does not confirm", result, "0", wrong == 0);
    Ok(())
}

pub fn samples(binary: &Binary) -> Result<Section> {
    let mut section = Section::of_targets("Samples of real Racket");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(SAMPLES).canonicalize()?;
    let mut files: Vec<_> = folder.read_dir()?.flatten().map(|it| it.path()).collect();
    files.sort();
    let (mut tally, mut slowest, mut results) = (Tally::default(), 0.0_f64, Vec::new());
    for file in files {
        let (source, path) = (fs::read_to_string(&file)?, file.display().to_string());
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let header = |key| source.lines().find_map(|it| it.strip_prefix(key)).context("no header");
        let words = shlex::split(header(";; casuist ")?).context("a malformed command")?;
        let words: Vec<String> = words.iter().map(|word| word.replace(&*name, &path)).collect();
        let outcome = binary.run(&folder, &words.iter().map(String::as_str).collect::<Vec<_>>())?;
        let is_right = outcome.code == Some(header(";; exits ")?.parse()?)
            && outcome.json().to_string().contains(header(";; gives ")?);
        let result = match (is_right, outcome.seconds < SECONDS_FOR_A_SAMPLE) {
            (false, _) => Err(outcome.ending()),
            (true, false) => Err(format!("{:.2} s", outcome.seconds)),
            (true, true) => Ok(()),
        };
        tally.record(&mut section, &name, result);
        slowest = slowest.max(outcome.seconds);
        results.extend_from_slice(items(&outcome.json()["results"]));
    }
    let result = format!("{tally}; the slowest takes {slowest:.2} s");
    section.target("Right in under a second", result, "all", tally.is_full());
    confirm_all(&mut section, &results)?;
    Ok(section)
}
