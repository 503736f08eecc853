//! Generated laws, run by Casuist and by Catala's own interpreter.

mod expressions;
mod laws;

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use super::Outcome;
use crate::binary::{Binary, text};
use crate::corpus::printed::{self, Digits};
use crate::corpus::transcript;
use laws::Law;

/// Laws share a file, because starting Catala costs more than running a law.
const LAWS_IN_A_FILE: usize = 25;

const ASSERTION: &str = "Assertion failed";

const FILE: &str = "laws.catala_en";

pub fn compare(binary: &Binary, seeds: &Range<u64>) -> Result<Outcome> {
    match Command::new("catala").arg("--version").output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Ok(("skipped: no `catala` on PATH".into(), Vec::new()));
        }
        other => other.context("cannot run `catala`")?,
    };
    let folder = tempfile::tempdir()?;
    let mut trial =
        Trial { binary, folder: folder.path(), counts: BTreeMap::new(), wrong: Vec::new() };
    let (damaged, whole): (Vec<Law>, Vec<Law>) =
        seeds.clone().map(Law::new).partition(|law| law.is_damaged);
    for laws in whole.chunks(LAWS_IN_A_FILE).chain(damaged.chunks(1)) {
        trial.judge(laws)?;
    }
    let counts: Vec<String> = trial.counts.iter().map(|(what, n)| format!("{what}: {n}")).collect();
    Ok((counts.join(", "), trial.wrong))
}

struct Trial<'a> {
    binary: &'a Binary,
    folder: &'a Path,
    counts: BTreeMap<&'static str, u64>,
    wrong: Vec<String>,
}

impl Trial<'_> {
    fn judge(&mut self, laws: &[Law]) -> Result<()> {
        fs::write(self.folder.join(FILE), laws::file(laws))?;
        let ours = self.binary.run(self.folder, &["run", FILE])?;
        let printed = self.interpret(laws)?;
        let sections = sections(&printed);
        let cases: Vec<&Json> =
            ours.printed.iter().filter(|case| !text(&case["entry"]).starts_with("End")).collect();
        let (is_ours_run, is_theirs_run) =
            (cases.len() == laws.len(), sections.len() == laws.len());
        if is_ours_run && is_theirs_run {
            for ((law, section), case) in laws.iter().zip(sections).zip(cases) {
                self.record(law, agreement(section, case));
            }
        } else if let [law] = laws {
            let is_rejected = ours.code == Some(2);
            let verdict = match (is_theirs_run, is_rejected) {
                (false, _) if has_crashed(&printed) => Ok("Catala crashed"),
                (false, true) => Ok("rejected"),
                (false, false) => Err(format!("Catala rejects it: {}", first_error(&printed))),
                (true, _) => Err(format!("Catala runs it, and Casuist gave {}", ours.ending())),
            };
            self.record(law, verdict);
        } else {
            let (first, second) = laws.split_at(laws.len() / 2);
            self.judge(first)?;
            self.judge(second)?;
        }
        Ok(())
    }

    /// Results and errors, in the order in which they were printed.
    fn interpret(&self, laws: &[Law]) -> Result<String> {
        let path = self.folder.join("printed");
        let printed = fs::File::create(&path)?;
        let status = Command::new("catala")
            .args(["interpret", FILE, "--color=never", "--disable-warnings"])
            .args(
                laws.iter().flat_map(|law| ["Law", "End"].map(|it| format!("-s{it}{}", law.seed))),
            )
            .current_dir(self.folder)
            .stdout(printed.try_clone()?)
            .stderr(printed)
            .status()?;
        let printed = fs::read_to_string(path)?;
        ensure!(status.code() != Some(124), "`catala` refused its arguments:\n{printed}");
        Ok(printed)
    }

    fn record(&mut self, law: &Law, verdict: Result<&'static str, String>) {
        match verdict {
            Ok(outcome) => *self.counts.entry(outcome).or_default() += 1,
            Err(how) => {
                eprintln!("seed {}:\n{}", law.seed, laws::file(std::slice::from_ref(law)));
                self.wrong.push(format!("seed {}: {how}", law.seed));
            }
        }
    }
}

/// What was printed for each law. An error names no scope, so a scope that cannot fail follows each.
fn sections(printed: &str) -> Vec<&str> {
    let mut sections: Vec<&str> = printed.split("┌─[RESULT]─ End").collect();
    sections.pop();
    // An assertion that fails before another error is printed late, and in place of that scope.
    if sections.is_empty() && transcript::failure(printed).is_some() && printed.contains(ASSERTION)
    {
        sections.push(printed);
    }
    sections
}

fn has_crashed(printed: &str) -> bool {
    ["INTERNAL ERROR", "Unexpected error"].iter().any(|words| printed.contains(words))
}

fn first_error(printed: &str) -> String {
    let error = printed.split_once("[ERROR]").map_or(printed, |(_, error)| error);
    let words: Vec<&str> = error.split_whitespace().filter(|word| *word != "│").take(40).collect();
    words.join(" ")
}

/// The outcome on which both agree.
fn agreement(printed: &str, case: &Json) -> Result<&'static str, String> {
    let ours = || case.get("error").unwrap_or(&case["output"]).to_string();
    if let Some(lines) = transcript::result_boxes(printed).first() {
        let compared =
            printed::compare(&transcript::pairs(lines, ""), &case["output"], Digits::English);
        return compared.map(|()| "values").map_err(|how| format!("{how} in {:.200}", ours()));
    }
    match printed.contains(ASSERTION).then_some("assertion").or(transcript::failure(printed)) {
        Some(kind) if case["error"]["kind"] == kind => Ok(kind),
        _ => Err(format!("Catala gave {}, and Casuist {:.200}", first_error(printed), ours())),
    }
}
