//! The queries behind Casuist's proofs, put to cvc5.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::Scorer;
use super::contracts::with_real_contracts;
use crate::section::Section;

const MILLISECONDS_ALLOWED: &str = "--tlimit=2000";

/// Folders whose every file is asked about, each with its command and the end of the names to take.
const OTHER_LANGUAGES: [(&str, &str, &str); 5] = [
    ("check", "soft-contract/soft-contract/test/programs/safe/octy", ".rkt"),
    ("check", "soft-contract/soft-contract/test/programs/safe/softy", ".rkt"),
    ("check", "jaylang/test/dbmc", ".jay"),
    ("run", "rosette/test/query", "verify.rkt"),
    ("run", "rosette/test/query", "synthesize.rkt"),
];

pub fn score(scorer: &Scorer) -> Result<Section> {
    let mut section = Section::of_targets("The queries behind proofs, put to cvc5");
    let (folder, copy) = (scorer.corpus.temporary("queries"), scorer.corpus.temporary("copy.rkt"));
    let flags = ["--dump-smt", &folder, "--timeout", "10"];
    for scope in &scorer.scopes {
        scorer.ask("check", &scope.file, &scope.entry, &flags)?;
    }
    for (command, part, ending) in OTHER_LANGUAGES {
        for entry in WalkDir::new(scorer.corpus.original.join(part)) {
            let mut file = entry?.path().display().to_string();
            if !file.ends_with(ending) {
                continue;
            }
            if part.starts_with("soft-contract") {
                std::fs::write(&copy, with_real_contracts(file.as_ref())?)?;
                file = copy.clone();
            }
            scorer.binary.run(Path::new("."), &[&[command, &file], &flags[..]].concat())?;
        }
    }
    let mut answers: BTreeMap<&str, usize> = BTreeMap::new();
    for entry in std::fs::read_dir(&folder)? {
        let path = entry?.path();
        let output = Command::new("cvc5").arg(MILLISECONDS_ALLOWED).arg(&path).output();
        let output = output.context("cannot run `cvc5`")?;
        let printed =
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let answer = match printed.lines().next().unwrap_or_default() {
            "unsat" => "confirmed",
            // It may stop at the status that the file states, before it prints its own.
            _ if printed.starts_with("sat") || printed.contains("but got sat") => "contradicted",
            _ if printed.starts_with("(error") => "refused",
            _ => "undecided",
        };
        if matches!(answer, "contradicted" | "refused") {
            section
                .disagree(answer, format!("{printed}\n{:.2000}", std::fs::read_to_string(path)?));
        }
        *answers.entry(answer).or_default() += 1;
    }
    let count = |answer| answers.get(answer).copied().unwrap_or(0);
    section.measure("Distinct queries", answers.values().sum::<usize>());
    section.measure("Confirmed", count("confirmed"));
    section.measure("Undecided in 2 s", count("undecided"));
    section.target("Contradicted", count("contradicted"), "0", count("contradicted") == 0);
    Ok(section)
}
