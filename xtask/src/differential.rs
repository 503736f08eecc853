//! `cargo xtask differential`: generated programs, each judged by something other than the search.

mod catala;

use std::ops::Range;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde_json::Value as Json;

use crate::binary::{Binary, items, text};
use crate::section::Section;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Kind {
    /// Catala laws: both strategies of `check` against a run of every input
    Laws,
    /// Catala laws: every kind of claim of every command against runs of sampled inputs
    Claims,
    /// Catala laws: acceptance, values and failures against the `catala` on PATH, if there is one
    Catala,
    /// Racket modules with contracts: `check` against Racket
    Modules,
    /// Racket's library: arities, and calls through `run` and `check`, against Racket
    Calls,
    /// Terms: the simplifier against Z3
    Terms,
}

impl Kind {
    /// Its weight among the kinds that are run. The dearer kinds get fewer.
    fn share(self) -> u64 {
        match self {
            Kind::Laws => 10,
            Kind::Claims => 10,
            Kind::Catala => 10,
            Kind::Modules => 4,
            Kind::Calls => 70,
            Kind::Terms => 16,
        }
    }
}

/// What happened how often, and each wrong answer.
type Outcome = (String, Vec<String>);

pub fn run(binary: &Binary, programs: u64, seed: u64, only: &[Kind]) -> Result<bool> {
    binary.install_solver()?;
    let mut section = Section::new("Generated programs", &["Kind", "Seeds", "Outcomes", "Wrong"]);
    let kinds = if only.is_empty() { Kind::value_variants() } else { only };
    let whole: u64 = kinds.iter().map(|kind| kind.share()).sum();
    for &kind in kinds {
        let seeds = seed..seed + programs * kind.share() / whole;
        let outcome = match kind {
            Kind::Laws => property("both_strategies_find_the_failures", &seeds),
            Kind::Claims => property("every_claim_holds_of_every_input", &seeds),
            Kind::Catala => catala::compare(binary, &seeds),
            Kind::Terms => property("simplifying_keeps_the_meaning", &seeds),
            Kind::Modules => in_racket("modules.rkt", binary, None, &seeds),
            Kind::Calls => in_racket("calls.rkt", binary, Some("../crates/racket/library"), &seeds),
        };
        // Another kind may have taken many minutes.
        let (outcomes, wrong) =
            outcome.unwrap_or_else(|why| (String::new(), vec![format!("{why:#}")]));
        let name = kind.to_possible_value().context("no kind is hidden")?;
        section.row(&[&name.get_name(), &(seeds.end - seeds.start), &outcomes, &wrong.len()]);
        for how in wrong {
            section.disagree(name.get_name(), how);
        }
    }
    Ok(section.print())
}

fn here() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Runs one of the project's property tests on these seeds.
fn property(name: &str, seeds: &Range<u64>) -> Result<Outcome> {
    let output = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
        .args([
            "test",
            "--release",
            "--package",
            "casuist",
            "--test",
            "properties",
            "--",
            "--nocapture",
            name,
        ])
        .env("CASUIST_SEEDS", format!("{}..{}", seeds.start, seeds.end))
        .current_dir(here())
        .output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    let counts = messages.split_once("counts: {").and_then(|(_, rest)| rest.split_once('}'));
    let (counts, _) = counts.with_context(|| format!("the test did not run:\n{messages}"))?;
    let failed = messages.lines().filter(|line| line.starts_with("seed ")).map(str::to_owned);
    Ok((counts.replace('"', ""), failed.collect()))
}

fn in_racket(
    driver: &str,
    binary: &Binary,
    folder: Option<&str>,
    seeds: &Range<u64>,
) -> Result<Outcome> {
    let output = Command::new("racket")
        .args([&here().join("racket").join(driver), binary.path()])
        .args(folder.map(|folder| here().join(folder)))
        .args([seeds.start, seeds.end].map(|seed| seed.to_string()))
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run `racket`")?;
    let report: Json =
        serde_json::from_slice(&output.stdout).context(format!("{driver} failed"))?;
    let counts = report["counts"].as_object().into_iter().flatten();
    let counts: Vec<String> = counts.map(|(what, count)| format!("{what}: {count}")).collect();
    let wrong = items(&report["disagreements"]).iter().map(|how| text(how).to_owned());
    Ok((counts.join(", "), wrong.collect()))
}
