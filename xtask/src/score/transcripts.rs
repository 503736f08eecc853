//! Agreement with the transcripts and `#[test]` scopes that Catala files carry.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::Value as Json;

use super::Scorer;
use crate::binary::Outcome;
use crate::corpus::printed::{self, Digits};
use crate::corpus::transcript::{Block, Expected, blocks, test_scopes};
use crate::corpus::{EXAMPLES, catala_files};
use crate::section::{Section, Tally};

const TEST_SCOPES: &str = "`#[test]` scopes";

pub fn score(scorer: &Scorer, title: &str, name: &str, under: &str) -> Result<Section> {
    let root = scorer.corpus.folder(name);
    let files = catala_files(&root, under)?;
    let has_stand_ins = name == EXAMPLES;
    let missing = if has_stand_ins { BTreeSet::new() } else { external_modules(&root, &files)? };
    let flags: &[&str] = if has_stand_ins { &["--config", &scorer.corpus.stand_ins] } else { &[] };
    let casuist = |arguments: &[&str]| scorer.binary.run(&root, &[arguments, flags].concat());

    let mut section = Section::new(title, &["Kind", "Agree", "Left out"]);
    let mut kinds: BTreeMap<String, (Tally, usize)> = BTreeMap::new();
    let mut left_out = BTreeSet::new();
    for file in files.iter().filter(|file| file.contains(scorer.matching)) {
        let text = fs::read_to_string(root.join(file))?;
        let can_run = imports(&text).all(|module| !missing.contains(module));
        for block in blocks(&text) {
            let (tally, skipped) = kinds.entry(kind_of(&block)).or_default();
            if block.evaluates() && !can_run {
                *skipped += 1;
                left_out.insert(format!("`{file}`"));
                continue;
            }
            fs::write(root.join(file), block.above)?;
            tally.record(
                &mut section,
                format!("`{file}:{}`", block.line),
                judge(&block, file, &casuist)?,
            );
        }
        fs::write(root.join(file), &text)?;
        for scope in test_scopes(&text) {
            let (tally, skipped) = kinds.entry(TEST_SCOPES.to_owned()).or_default();
            if can_run {
                let outcome = casuist(&["run", file, "-s", scope])?;
                tally.record(
                    &mut section,
                    format!("`{scope}` in `{file}`"),
                    ends_with(&outcome, 0, "a result"),
                );
            } else {
                *skipped += 1;
                left_out.insert(format!("`{file}`"));
            }
        }
    }
    for (kind, (tally, skipped)) in kinds {
        section.row(&[&kind, &tally, &skipped]);
    }
    if !left_out.is_empty() {
        let files = Vec::from_iter(left_out).join(", ");
        section.note(format!("Left out, because they run external modules that only the compiler's tests have: {files}."));
    }
    Ok(section)
}

fn kind_of(block: &Block) -> String {
    match block.command().as_str() {
        command @ ("test-scope" | "interpret" | "typecheck") => format!("`{command}` blocks"),
        _ => "other blocks (accepted or rejected)".to_owned(),
    }
}

fn external_modules(root: &Path, files: &[String]) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for file in files {
        let text = fs::read_to_string(root.join(file))?;
        let declared = text
            .lines()
            .filter_map(|line| line.strip_prefix("> Module ")?.strip_suffix(" external"));
        names.extend(declared.map(str::to_owned));
    }
    Ok(names)
}

fn imports(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.strip_prefix("> Using ")?.split(' ').next())
}

type Agreement = std::result::Result<(), String>;

fn judge(
    block: &Block,
    file: &str,
    casuist: &impl Fn(&[&str]) -> Result<Outcome>,
) -> Result<Agreement> {
    let mut run = vec!["run", file];
    run.extend(block.scope().into_iter().flat_map(|scope| ["-s", scope]));
    run.extend(block.option("--input").into_iter().flat_map(|input| ["--input", input]));
    let typecheck = || casuist(&["typecheck", file]);
    Ok(match block.expected() {
        Expected::Accepted => ends_with(&typecheck()?, 0, "a well-formed program"),
        Expected::Rejected => ends_with(&typecheck()?, 2, "a rejected program"),
        Expected::InputRefused => ends_with(&typecheck()?, 0, "a well-formed program")
            .and(ends_with(&casuist(&run)?, 2, "refused input")),
        Expected::Failure(kind) => fails_with(&casuist(&run)?, kind),
        Expected::Json(recorded) => {
            let outcome = casuist(&run)?;
            let output = &outcome.json()["output"];
            let same = recorded.parse::<Json>()? == *output;
            ends_with(&outcome, 0, "a result")
                .and(same.then_some(()).ok_or(format!("expected {recorded}, found {output}")))
        }
        Expected::Results(boxes) => {
            let outcome = casuist(&run)?;
            let digits = if file.contains(".catala_fr") { Digits::French } else { Digits::English };
            ends_with(&outcome, 0, "a result").and_then(|()| {
                if boxes.len() != outcome.printed.len() {
                    return Err(format!(
                        "expected {} results, found {}",
                        boxes.len(),
                        outcome.printed.len()
                    ));
                }
                let mut pairs = boxes.iter().zip(&outcome.printed);
                pairs.try_for_each(|(recorded, case)| {
                    printed::compare(recorded, &case["output"], digits)
                })
            })
        }
    })
}

pub fn ends_with(outcome: &Outcome, code: i32, what: &str) -> Agreement {
    if outcome.code == Some(code) {
        Ok(())
    } else {
        Err(format!("expected {what}, found {}", outcome.ending()))
    }
}

pub fn fails_with(outcome: &Outcome, kind: &str) -> Agreement {
    if outcome.code == Some(1) && outcome.json()["error"]["kind"] == kind {
        return Ok(());
    }
    Err(format!("expected a failure of kind {kind}, found {}", outcome.ending()))
}
