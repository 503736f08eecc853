//! `cargo xtask score`.

mod contracts;
mod cutecat;
mod growth;
mod ml;
mod paper;
mod real_racket;
mod reference;
mod rental;
mod rosette;
mod scopes;
mod second_solver;
mod shards;
mod transcripts;
mod typed;

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use crate::bench;
use crate::binary::{Binary, Outcome};
use crate::corpus::{Corpus, EXAMPLES, recorded};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// The blocks and test scopes of Catala's own tests
    Catala,
    /// The blocks and test scopes of catala-examples
    Examples,
    /// Replay the recorded cases, and compare the places of their failures
    Reference,
    /// Replay the runs that CUTECat's tests record
    CutecatRuns,
    /// The time to load the housing benefits
    Load,
    /// Find the failures that CUTECat's tests record
    CutecatCheck,
    /// The findings on the four programs of the CUTECat paper
    Paper,
    /// Check and cover the rental scope
    Rental,
    /// Compare two versions of the rental scope
    Diff,
    /// Decide 200 mutants of the rental scope
    Mutants,
    /// Check every recorded scope, and look for its recorded failures
    Verdicts,
    /// Cover the rules of every recorded scope
    Rules,
    /// Check and list the paths of every recorded scope, with stand-ins
    Robustness,
    /// Divide, kill and resume a suite of every path
    Shards,
    /// The suite of the counterexample paper; needs `racket`
    Counterexamples,
    /// The later suite of soft-contract; needs `racket`
    Contracts,
    /// The small programs of the tests that stand for real Racket, with their times; needs `racket`
    RacketSamples,
    /// A seeded sample of the installed Racket's modules with contracts; needs `racket`
    Installed,
    /// Run the test suites of exercism's Racket track; needs `racket`
    ExercismSuites,
    /// Check the example solutions of that track that have contracts; needs `racket`
    ExercismSolutions,
    /// Run the untyped gtp-benchmarks; needs `racket`
    Gtp,
    /// Run swizzle-inventor's first examples and Rosette's `sdsl/websynth`
    Synthesizers,
    /// Load and merge generated laws of two sizes
    Growth,
    /// Reach 50 seeded rules of the rental scope
    ReachRules,
    /// Reach the targets of the DDSE paper's tables
    Ddse,
    /// Reach the targets of the ICFP 2020 and smbc programs
    JayBenchmarks,
    /// Reach the targets of DDSE's and Jay's own tests
    JayTests,
    /// Compare backward and forward search
    Strategies,
    /// The type assertions of Typed Rosette's tests
    Typed,
    /// Rosette's own tests, and two of its languages
    Rosette,
    /// The synthesizer tutorial and the puzzles in Rosette
    Puzzles,
    /// The times of `solve`
    Inverse,
    /// Have cvc5 check the queries behind proofs; needs `cvc5`
    SecondSolver,
    /// Check all of catala-examples as one project, and a small file
    Project,
}

impl Part {
    fn searches(self) -> bool {
        use Part::*;
        !matches!(self, Catala | Examples | Reference | CutecatRuns | Load)
    }

    fn needs_cases(self) -> bool {
        use Part::*;
        matches!(self, Reference | Verdicts | Rules | Robustness | SecondSolver)
    }
}

/// What every section works with.
pub struct Scorer<'a> {
    binary: &'a Binary,
    corpus: &'a Corpus,
    scopes: Vec<recorded::Scope>,
    matching: &'a str,
}

impl Scorer<'_> {
    /// Runs a command on a scope of `catala-examples`.
    fn ask(&self, command: &str, file: &str, entry: &str, flags: &[&str]) -> Result<Outcome> {
        let arguments = [&[command, file, "-s", entry], flags].concat();
        self.binary.run(&self.corpus.folder(EXAMPLES), &arguments)
    }
}

/// Prints each section as it ends, and says whether nothing fell short.
pub fn score(
    binary: &Binary,
    corpus: &Corpus,
    cases: &[PathBuf],
    only: &[Part],
    matching: &str,
    seed: u64,
) -> Result<bool> {
    let mut scopes = recorded::read(cases)?;
    scopes.retain(|scope| scope.file.contains(matching) || scope.entry.contains(matching));
    let scorer = Scorer { binary, corpus, scopes, matching };
    let mut parts = if only.is_empty() { Part::value_variants() } else { only }.to_vec();
    if scorer.scopes.is_empty() && parts.iter().any(|part| part.needs_cases()) {
        eprintln!("there are no recorded cases, so the sections that need them are left out");
        parts.retain(|part| !part.needs_cases());
    }
    if parts.iter().any(|part| part.searches()) {
        binary.install_solver()?;
    }
    let mut all_is_well = true;
    for part in parts {
        let section = match part {
            Part::Catala => transcripts::score(&scorer, "Catala's own tests", "catala", "tests"),
            Part::Examples => {
                transcripts::score(&scorer, "The tests of catala-examples", EXAMPLES, "")
            }
            Part::Reference => reference::score(&scorer),
            Part::CutecatRuns => cutecat::runs(&scorer),
            Part::Load => bench::load_time(binary, corpus),
            Part::CutecatCheck => cutecat::failures(&scorer),
            Part::Paper => paper::score(&scorer),
            Part::Rental => rental::check_and_cover(&scorer),
            Part::Diff => rental::diff(&scorer),
            Part::Mutants => rental::mutants(&scorer),
            Part::Verdicts => scopes::verdicts(&scorer),
            Part::Rules => scopes::rules(&scorer),
            Part::Growth => growth::score(&scorer),
            Part::Shards => shards::score(&scorer),
            Part::Robustness => scopes::robustness(&scorer),
            Part::Counterexamples => contracts::of_2015(binary, &corpus.original, matching),
            Part::Typed => typed::score(binary, &corpus.original, matching),
            Part::Rosette => rosette::tests(binary, &corpus.original),
            Part::Inverse => bench::inverse::times(binary, corpus),
            Part::SecondSolver => second_solver::score(&scorer),
            Part::Project => scopes::project(&scorer),
            Part::Puzzles => rosette::puzzles(binary, &corpus.original),
            Part::Contracts => contracts::later(binary, &corpus.original, matching),
            Part::RacketSamples => real_racket::samples(binary),
            Part::Installed => real_racket::installed(binary, seed, matching),
            Part::ExercismSuites => {
                real_racket::exercism_suites(binary, &corpus.original, matching)
            }
            Part::ExercismSolutions => {
                real_racket::exercism_solutions(binary, &corpus.original, matching)
            }
            Part::Gtp => real_racket::gtp(binary, &corpus.original, matching),
            Part::Synthesizers => rosette::synthesizers(binary, &corpus.original, matching),
            Part::ReachRules => ml::rental_rules(&scorer),
            Part::Ddse => ml::paper(&scorer),
            Part::JayBenchmarks => ml::benchmarks(&scorer),
            Part::JayTests => ml::expectations(&scorer),
            Part::Strategies => ml::strategies(&scorer),
        };
        all_is_well &= section?.print();
    }
    Ok(all_is_well)
}
