//! Agreement with the concolic transcripts of CUTECat's tests.

use std::fs;

use anyhow::Result;

use super::Scorer;
use super::transcripts::{ends_with, fails_with};
use crate::binary::Outcome;
use crate::corpus::concolic::{self, Run};
use crate::corpus::printed::{self, Digits};
use crate::corpus::transcript::blocks;
use crate::corpus::{catala_files, site};
use crate::section::{Section, Tally};

/// Runs a command, with more flags, on the scope of one block.
type Casuist<'a> = dyn Fn(&str, &[&str]) -> Result<Outcome> + 'a;

fn each_block(
    scorer: &Scorer,
    mut visit: impl FnMut(&str, &[Run], &Casuist) -> Result<()>,
) -> Result<()> {
    let root = scorer.corpus.folder("cutecat");
    let files = catala_files(&root, "tests/concolic")?;
    for file in files.iter().filter(|file| file.contains(scorer.matching)) {
        let text = fs::read_to_string(root.join(file))?;
        for block in blocks(&text).iter().filter(|block| block.command() == "concolic") {
            fs::write(root.join(file), block.above)?;
            let scope = block.scope().unwrap_or_default();
            let casuist = |command: &str, flags: &[&str]| {
                scorer.binary.run(&root, &[&[command, file, "-s", scope], flags].concat())
            };
            visit(&format!("`{file}:{}`", block.line), &concolic::runs(block.printed), &casuist)?;
        }
        fs::write(root.join(file), &text)?;
    }
    Ok(())
}

pub fn runs(scorer: &Scorer) -> Result<Section> {
    let mut section = Section::new("The runs that CUTECat's tests record", &["Kind", "Agree"]);
    let (mut results, mut failures) = (Tally::default(), Tally::default());
    each_block(scorer, |block, runs, casuist| {
        for run in runs {
            let input = run.input().map_err(anyhow::Error::msg)?.to_string();
            let outcome = casuist("run", &["--input", &input])?;
            let subject = format!("{block} on `{input}`");
            match run.failure {
                Some(kind) => failures.record(&mut section, subject, fails_with(&outcome, kind)),
                None => {
                    let same =
                        printed::compare(&run.outputs, &outcome.json()["output"], Digits::English);
                    results.record(
                        &mut section,
                        subject,
                        ends_with(&outcome, 0, "a result").and(same),
                    );
                }
            }
        }
        Ok(())
    })?;
    section.row(&[&"runs with a result", &results]);
    section.row(&[&"runs that fail", &failures]);
    Ok(section)
}

pub fn failures(scorer: &Scorer) -> Result<Section> {
    let mut section = Section::new("The failures that CUTECat's tests record", &["Kind", "Found"]);
    let mut found = Tally::default();
    each_block(scorer, |block, runs, casuist| {
        let checked = casuist("check", &["--assertions", "check"])?;
        if !checked.answered() {
            section.disagree(block, format!("check ended with {}", checked.ending()));
        }
        for run in runs.iter().filter(|run| run.failure.is_some()) {
            let input = run.input().map_err(anyhow::Error::msg)?.to_string();
            let replayed = casuist("run", &["--input", &input])?;
            let error = &replayed.json()["error"];
            let is_found =
                site::errors_found(checked.result()).any(|own| site::is_same(own, error));
            let result =
                is_found.then_some(()).ok_or(format!("check misses the {}", site::describe(error)));
            found.record(&mut section, format!("{block} on `{input}`"), result);
        }
        Ok(())
    })?;
    section.row(&[&"failing runs whose site `check --assertions check` reports", &found]);
    Ok(section)
}
