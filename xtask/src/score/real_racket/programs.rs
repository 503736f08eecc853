//! Exercism's Racket track, and the untyped gtp-benchmarks.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use super::{confirm_all, has_contracts};
use crate::binary::{Binary, items, text};
use crate::score::contracts::list;
use crate::section::{Section, percent};

const EXERCISES: &str = "exercism/exercises/practice";
const SUITES_WANTED: usize = 78;
const SECONDS_FOR_A_SUITE: &str = "60";
const SECONDS_FOR_AN_ENTRY: &str = "3";
const SECONDS_FOR_A_BENCHMARK: &str = "300";
/// What marks a use of a class, a file or a typed module.
const OUTSIDE_THE_SUBSET: [&str; 6] =
    ["(class", "racket/class", "#lang typed", "file->", "-input-file", "-from-file"];

/// The folders within one, with their names.
fn folders(parent: &Path, matching: &str) -> Result<Vec<(String, PathBuf)>> {
    let all = parent.read_dir().with_context(|| format!("cannot read {}", parent.display()))?;
    let mut all: Vec<_> = all
        .flatten()
        .map(|it| (it.file_name().to_string_lossy().into_owned(), it.path()))
        .collect();
    all.retain(|(name, path)| name.contains(matching) && path.is_dir());
    all.sort();
    Ok(all)
}

/// What each file prints in Racket.
fn rackets_outputs(scratch: &Path, files: &[&Path]) -> Result<Vec<Json>> {
    let driver = Path::new(env!("CARGO_MANIFEST_DIR")).join("racket/outputs.rkt");
    let output = Command::new("racket").arg(driver).arg(scratch).args(files).output();
    let output = output.context("cannot run `racket`")?;
    let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Json>();
    let lines: Vec<Json> = lines.flatten().collect();
    ensure!(lines.len() == files.len(), "racket: {}", String::from_utf8_lossy(&output.stderr));
    Ok(lines)
}

fn without_times(printed: &str) -> Vec<&str> {
    printed
        .lines()
        .map(|line| if line.starts_with("cpu time: ") { "cpu time" } else { line })
        .collect()
}

/// Runs each file, with `scratch` as a folder of collections, and says how many print what Racket does.
fn compare(
    binary: &Binary,
    section: &mut Section,
    scratch: &Path,
    files: &[(String, PathBuf)],
    seconds: &str,
) -> Result<usize> {
    let (mut finished, mut stopped) = (Vec::new(), Vec::new());
    for (name, file) in files {
        let (path, folder) = (file.to_string_lossy(), scratch.to_string_lossy());
        // A benchmark requires files from the folder beside its own.
        let above = file.ancestors().nth(2).unwrap_or(scratch).to_string_lossy();
        let flags = ["--timeout", seconds, "-I", &folder, "-I", &above];
        let outcome = binary.run(scratch, &[&["run", &path], &flags[..]].concat())?;
        match outcome.code {
            Some(0 | 1) => finished.push((name, file.as_path(), outcome)),
            Some(3) => stopped.push(format!("{name}: {:.150}", outcome.ending())),
            _ => section.disagree(name, outcome.ending()),
        }
    }
    let expected = rackets_outputs(scratch, &finished.iter().map(|it| it.1).collect::<Vec<_>>())?;
    let mut differing = 0;
    for ((name, _, outcome), theirs) in finished.iter().zip(&expected) {
        let ours = text(&outcome.json()["printed"]);
        if theirs.is_null()
            || outcome.code != Some(0)
            || without_times(ours) != without_times(text(theirs))
        {
            section.disagree(
                name,
                format!("prints {ours:.200?}, and in Racket {:.200}", theirs.to_string()),
            );
            differing += 1;
        }
    }
    section.target("Programs that print anything else", differing, "0", differing == 0);
    list(section, "Not run to their end", stopped.into_iter());
    let slow = finished.iter().filter(|it| it.2.seconds > 1.0);
    list(
        section,
        "Slower than a second",
        slow.map(|it| format!("{}: {:.1} s", it.0, it.2.seconds)),
    );
    Ok(finished.len() - differing)
}

pub fn exercism_suites(binary: &Binary, corpus: &Path, matching: &str) -> Result<Section> {
    let mut section = Section::of_targets("Exercism's suites");
    let (scratch, mut suites) = (tempfile::tempdir()?, Vec::new());
    for (name, folder) in folders(&corpus.join(EXERCISES), matching)? {
        let copy = scratch.path().join("exercises").join(&name);
        fs::create_dir_all(&copy)?;
        for file in folder.read_dir()?.flatten().filter(|it| it.path().is_file()) {
            fs::write(copy.join(file.file_name()), fs::read(file.path())?)?;
        }
        fs::write(copy.join(format!("{name}.rkt")), fs::read(folder.join(".meta/example.rkt"))?)?;
        suites.push((name.clone(), copy.join(format!("{name}-test.rkt"))));
    }
    let alike = compare(binary, &mut section, scratch.path(), &suites, SECONDS_FOR_A_SUITE)?;
    let (result, target) = (format!("{alike} of {}", suites.len()), SUITES_WANTED.to_string());
    section.target("Suites that print what Racket prints", result, &target, alike >= SUITES_WANTED);
    Ok(section)
}

pub fn exercism_solutions(binary: &Binary, corpus: &Path, matching: &str) -> Result<Section> {
    let mut section = Section::of_targets("Exercism's solutions with contracts");
    let (mut results, mut open, mut solutions) = (Vec::new(), Vec::new(), 0);
    for (name, folder) in folders(&corpus.join(EXERCISES), matching)? {
        let file = folder.join(".meta/example.rkt");
        if !has_contracts(&fs::read_to_string(&file)?) {
            continue;
        }
        solutions += 1;
        let path = file.to_string_lossy();
        let outcome = binary
            .run(&folder, &["check", &path, "--timeout", SECONDS_FOR_AN_ENTRY, "--jobs", "1"])?;
        if !outcome.answered() {
            section.disagree(&name, outcome.ending());
        }
        for result in items(&outcome.json()["results"]) {
            let (entry, reason) = (text(&result["entry"]), text(&result["open"][0]["reason"]));
            open.extend(
                (result["verdict"] == "unknown").then(|| format!("{name}, `{entry}`: {reason}")),
            );
            results.push(result.clone());
        }
    }
    let (total, decided) = (results.len(), results.len() - open.len());
    let share = percent(decided as u64, total as u64);
    let result = format!("{decided} of {total} ({share:.0}%), in {solutions} solutions");
    section.target("Entries that are decided in 3 s", result, "90%", share >= 90.0);
    confirm_all(&mut section, &results)?;
    list(&mut section, "Not decided", open.into_iter());
    Ok(section)
}

/// Whether a file, and each that it names, keeps to what Casuist is meant to run.
fn keeps_to_subset(file: &Path, seen: &mut BTreeSet<PathBuf>) -> bool {
    let Some(file) = file.canonicalize().ok().filter(|it| seen.insert(it.clone())) else {
        return true;
    };
    let source = fs::read_to_string(&file).unwrap_or_default();
    let code: String =
        source.lines().flat_map(|line| line.split(';').next()).collect::<Vec<_>>().join("\n");
    let mut named = code.split('"').filter(|it| it.ends_with(".rkt"));
    !OUTSIDE_THE_SUBSET.iter().any(|mark| code.contains(mark))
        && named.all(|it| keeps_to_subset(&file.with_file_name(it), seen))
}

pub fn gtp(binary: &Binary, corpus: &Path, matching: &str) -> Result<Section> {
    let mut section = Section::of_targets("The untyped gtp-benchmarks");
    // They require this package, and use nothing of it.
    let scratch = tempfile::tempdir()?;
    fs::create_dir(scratch.path().join("require-typed-check"))?;
    fs::write(scratch.path().join("require-typed-check/main.rkt"), "#lang racket/base\n")?;
    let mut programs = folders(&corpus.join("gtp-benchmarks/benchmarks"), matching)?;
    programs.iter_mut().for_each(|(_, path)| path.push("untyped/main.rkt"));
    programs.retain(|(_, main)| keeps_to_subset(main, &mut BTreeSet::new()));
    let alike = compare(binary, &mut section, scratch.path(), &programs, SECONDS_FOR_A_BENCHMARK)?;
    let (measure, total) =
        ("With no class, file or typed module, and Racket's output", programs.len());
    section.target(measure, format!("{alike} of {total}"), "all", alike == total);
    Ok(section)
}
