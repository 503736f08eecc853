//! A seeded sample of the modules with contracts that come with Racket.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value as Json;
use walkdir::WalkDir;

use super::{confirm_all, has_contracts};
use crate::binary::{Binary, items, text};
use crate::score::contracts::list;
use crate::section::Section;

const SAMPLE: usize = 200;
const LANGUAGES: [&str; 5] = ["racket", "racket/base", "scheme", "scheme/base", "mzscheme"];
/// The entries of a module share so many seconds, within these limits for each.
const SECONDS_FOR_A_MODULE: f64 = 3.0;
const SECONDS_FOR_AN_ENTRY: (f64, f64) = (0.1, 1.0);
const REASONS_LISTED: usize = 12;

/// That of the main collections, and that of the packages.
fn folders() -> Result<Vec<String>> {
    let program = "(displayln (find-collects-dir)) (displayln (find-pkgs-dir))";
    let output = Command::new("racket")
        .args(["-l", "racket/base", "-l", "setup/dirs", "-e", program])
        .output();
    let output = output.context("cannot run `racket`")?;
    Ok(String::from_utf8(output.stdout)?.lines().map(str::to_owned).collect())
}

fn language(source: &str) -> Option<&str> {
    source.lines().map(str::trim_start).find_map(|line| match line.strip_prefix("#lang ") {
        Some(rest) => rest.split_whitespace().next(),
        None => line.strip_prefix("(module ")?.split_whitespace().nth(1),
    })
}

fn population(folders: &[String]) -> Vec<String> {
    let files = folders.iter().flat_map(|it| WalkDir::new(it).sort_by_file_name()).flatten();
    let is_wanted = |path: &Path| {
        path.extension().is_some_and(|it| it == "rkt")
            && fs::read_to_string(path).is_ok_and(|source| {
                has_contracts(&source)
                    && language(&source).is_some_and(|it| LANGUAGES.contains(&it))
            })
    };
    files.filter(|it| is_wanted(it.path())).map(|it| it.path().display().to_string()).collect()
}

pub fn installed(binary: &Binary, seed: u64, matching: &str) -> Result<Section> {
    let mut section = Section::of_targets("Installed modules with contracts");
    let folders = folders()?;
    let mut files = population(&folders);
    let population = files.len();
    fastrand::Rng::with_seed(seed).shuffle(&mut files);
    files.truncate(SAMPLE);
    files.retain(|file| file.contains(matching));
    let ask = |arguments: &[&str]| {
        let includes = folders.iter().flat_map(|folder| ["-I", folder]);
        binary.run(Path::new("."), &arguments.iter().copied().chain(includes).collect::<Vec<_>>())
    };
    let (mut refused, mut decided, mut all) = (0, 0, Vec::new());
    let mut reasons: BTreeMap<String, usize> = BTreeMap::new();
    for file in &files {
        let entries = items(&ask(&["typecheck", file])?.json()["entries"]).len().max(1);
        let (least, most) = SECONDS_FOR_AN_ENTRY;
        let limit = (SECONDS_FOR_A_MODULE / entries as f64).clamp(least, most).to_string();
        let outcome = ask(&["check", file, "--timeout", &limit, "--jobs", "1"])?;
        if !outcome.answered() {
            section.disagree(file, outcome.ending());
            refused += 1;
        }
        let results = items(&outcome.json()["results"]);
        let is_function = |result: &&Json| {
            let entry = text(&result["entry"]);
            let question =
                format!("(procedure? {})", entry.rsplit_once(':').map_or(entry, |it| it.1));
            let questions = [format!("(procedure? {entry})"), question];
            let answers =
                questions.iter().flat_map(|it| ask(&["run", file, "-e", entry, "--input", it]));
            answers.into_iter().any(|it| it.json()["output"]["result"] == "#t")
        };
        if results
            .iter()
            .filter(|it| it["verdict"] != "unknown" && it["entry"] != "module")
            .any(|it| is_function(&it))
        {
            decided += 1;
        } else {
            let first = results.iter().flat_map(|it| items(&it["open"])).next();
            let reason =
                first.map_or("it exports no function that is read", |it| text(&it["reason"]));
            *reasons.entry(reason.to_owned()).or_default() += 1;
        }
        all.extend_from_slice(results);
    }
    section.measure("Modules", format!("{} of {population}, by seed {seed}", files.len()));
    section.target("Modules that get no report", refused, "0", refused == 0);
    let is_half = 2 * decided >= files.len();
    section.target("Modules in which a function is decided", decided, "half", is_half);
    let count = |verdict| all.iter().filter(|it| it["verdict"] == verdict).count();
    let verdicts =
        ["proved", "bounded", "broken", "unknown"].map(|it| format!("{} {it}", count(it)));
    section.measure("Entries", verdicts.join(", "));
    confirm_all(&mut section, &all)?;
    let mut reasons: Vec<_> = reasons.into_iter().collect();
    reasons.sort_by_key(|it| std::cmp::Reverse(it.1));
    let lines =
        reasons.iter().take(REASONS_LISTED).map(|(reason, count)| format!("{count}: {reason}"));
    list(&mut section, "What most often stops the other modules first", lines);
    Ok(section)
}
