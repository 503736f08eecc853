//! Scores and benchmarks the `casuist` binary on public and generated programs. See `docs/conformance.md`.

mod bench;
mod binary;
mod corpus;
mod differential;
mod score;
mod section;
mod usage;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::binary::Binary;
use crate::corpus::Corpus;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
struct Cli {
    #[command(subcommand)]
    task: Task,
    /// Use this `casuist` instead of building the release one
    #[arg(long, global = true, value_name = "PATH")]
    binary: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Task {
    /// Print tables of conformance and search results, and name each disagreement
    Score {
        /// The folder that holds catala, cutecat, catala-examples and catala-examples-before
        corpus: PathBuf,
        /// Recorded cases over catala-examples: .jsonl files, or folders of them
        cases: Vec<PathBuf>,
        /// The sections to run [default: all]
        #[arg(long, value_enum, value_delimiter = ',')]
        only: Vec<score::Part>,
        /// In sections that go through many files or scopes, take those whose name holds this
        #[arg(long, value_name = "TEXT", default_value = "")]
        matching: String,
        /// Chooses the sample of installed Racket modules
        #[arg(long, value_name = "N", default_value_t = 2)]
        seed: u64,
    },
    /// Measure speed and memory, beside Racket where that is installed
    Bench {
        /// The folder that holds catala-examples
        corpus: PathBuf,
        /// The size of each suite
        #[arg(long, value_name = "N", default_value_t = 186_390)]
        cases: u64,
        /// The sections to run [default: all]
        #[arg(long, value_enum, value_delimiter = ',')]
        only: Vec<bench::Part>,
    },
    /// Compare with brute force, Catala, Racket and Z3, on generated programs; needs `racket`
    Differential {
        /// About how many programs to generate in all
        #[arg(long, value_name = "N", default_value_t = 1000)]
        programs: u64,
        /// The first seed of each kind
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
        /// The kinds to run [default: all]
        #[arg(long, value_enum, value_delimiter = ',')]
        only: Vec<differential::Kind>,
    },
}

fn main() -> Result<ExitCode> {
    let cli = Cli::parse();
    let all_is_well = match &cli.task {
        Task::Score { corpus, cases, only, matching, seed } => {
            let corpus = Corpus::stage(corpus)?;
            score::score(&Binary::find(cli.binary)?, &corpus, cases, only, matching, *seed)?
        }
        Task::Bench { corpus, cases, only } => {
            let corpus = Corpus::stage(corpus)?;
            bench::bench(&Binary::find(cli.binary)?, &corpus, *cases, only)?
        }
        Task::Differential { programs, seed, only } => {
            differential::run(&Binary::find(cli.binary)?, *programs, *seed, only)?
        }
    };
    Ok(if all_is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
