//! `cargo xtask bench`.

pub mod editor;
mod households;
pub mod inverse;
mod machine;
mod paths;
mod policy;
mod population;
mod watch;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::binary::Binary;
use crate::corpus::{Corpus, EXAMPLES, HOUSING_FILE};
use crate::section::{Section, median};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    Loading,
    Inverse,
    Editor,
    Watch,
    Policy,
    Machine,
    Population,
    Paths,
}

pub fn bench(binary: &Binary, corpus: &Corpus, cases: u64, only: &[Part]) -> Result<bool> {
    binary.install_solver()?;
    let mut is_fast = true;
    for part in if only.is_empty() { Part::value_variants() } else { only } {
        let sections = match part {
            Part::Loading => vec![load_time(binary, corpus)?],
            Part::Inverse => vec![inverse::times(binary, corpus)?],
            Part::Editor => vec![editor::bench(binary, corpus)?],
            Part::Watch => vec![watch::bench(binary, corpus)?],
            Part::Policy => vec![policy::bench(binary, corpus)?],
            Part::Machine => vec![machine::bench(binary, corpus)?],
            Part::Population => vec![population::bench(binary, corpus)?],
            Part::Paths => paths::bench(binary, corpus, cases)?,
        };
        sections.iter().for_each(|section| is_fast &= section.print());
    }
    Ok(is_fast)
}

pub fn load_time(binary: &Binary, corpus: &Corpus) -> Result<Section> {
    let mut section = Section::of_targets("Loading the housing benefits");
    let mut times = Vec::new();
    for _ in 0..11 {
        let outcome = binary.run(&corpus.folder(EXAMPLES), &["typecheck", HOUSING_FILE])?;
        ensure!(outcome.code == Some(0), "typecheck: {}", outcome.ending());
        times.push(outcome.seconds);
    }
    let median = median(times);
    section.target(
        "`typecheck`, median wall time of 11 runs",
        format!("{median:.3} s"),
        "under 0.1 s",
        median < 0.1,
    );
    Ok(section)
}
