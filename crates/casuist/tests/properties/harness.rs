//! Seeds, loading and options, as every property needs them.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use casuist_analysis::{Analysis, Options, Outcome, Solvers, Strategy, Verdict};
use casuist_catala::Catala;
use casuist_core::frontend::{Framing, Language, LoadOptions, Unit};
use casuist_core::ir::Program;

use crate::laws::Law;

/// The bound on input lists, in every search.
pub const LONGEST: usize = 2;

pub static SOLVER: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut setup = Command::new(env!("CARGO_BIN_EXE_casuist"));
    let output = setup.args(["setup", "--format", "json"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    serde_json::from_value(report["solver"].clone()).unwrap()
});

pub static SOLVERS: LazyLock<Arc<Solvers>> =
    LazyLock::new(|| Solvers::new(SOLVER.clone(), None).into());

/// What happened how often, so that a property cannot pass by never applying.
#[derive(Debug, Default)]
pub struct Tally {
    counts: BTreeMap<String, u64>,
    seeds: u64,
    /// Too few seeds say nothing about proportions.
    is_telling: bool,
}

impl Tally {
    pub fn note(&mut self, what: &str) {
        *self.counts.entry(what.into()).or_default() += 1;
    }

    #[track_caller]
    pub fn expect(&self, what: &str, per_hundred_seeds: u64) {
        let count = self.counts.get(what).copied().unwrap_or(0);
        let is_enough = count > 0 && count * 100 >= per_hundred_seeds * self.seeds;
        assert!(is_enough || !self.is_telling, "too little of `{what}`: {self:?}");
    }
}

/// Tests a property of each seed's law, and shows the laws for which it fails.
pub fn for_each_law(
    usual_count: u64,
    draft: impl Fn(u64) -> Law,
    property: impl Fn(u64, &Loaded, &mut Tally),
) -> Tally {
    let shown = |seed| {
        let law = draft(seed);
        format!("assuming {:?}:\n{}", law.assume, law.text)
    };
    for_each_seed(usual_count, shown, |seed, _, tally| {
        property(seed, &Loaded::new(&draft(seed)), tally)
    })
}

/// Tests a property of each seed's text, and shows the texts for which it fails.
pub fn for_each_seed(
    usual_count: u64,
    draft: impl Fn(u64) -> String,
    property: impl Fn(u64, &str, &mut Tally),
) -> Tally {
    let seeds = std::env::var("CASUIST_SEEDS").map_or(0..usual_count, |range| {
        let (first, end) = range.split_once("..").expect("CASUIST_SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let count = seeds.end - seeds.start;
    let mut tally = Tally { seeds: count, is_telling: count >= usual_count, ..Tally::default() };
    let mut failed = Vec::new();
    for seed in seeds {
        let text = draft(seed);
        if catch_unwind(AssertUnwindSafe(|| property(seed, &text, &mut tally))).is_err() {
            eprintln!("seed {seed}, {text}");
            failed.push(seed);
        }
    }
    eprintln!("{tally:?}");
    assert!(failed.is_empty(), "the property fails for the seeds {failed:?}");
    tally
}

pub struct Loaded {
    pub program: Program,
}

impl Loaded {
    pub fn new(law: &Law) -> Loaded {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("law.catala_en");
        std::fs::write(&path, &law.text).unwrap();
        let unit = Catala.load(&path, &LoadOptions::default()).expect("the law is well typed");
        Loaded { program: lower(&*unit, law.assume.clone()) }
    }
}

fn lower(unit: &dyn Unit, assume: Vec<String>) -> Program {
    let framing = Framing { assume, ..Framing::default() };
    unit.lower(unit.entries().len() - 1, &framing).expect("the assumptions are well typed")
}

pub fn options(strategy: Strategy, jobs: usize) -> Options {
    Options {
        solvers: SOLVERS.clone(),
        timeout: Duration::from_secs(20),
        max_list: Some(LONGEST as u32),
        max_cases: None,
        strategy,
        jobs,
        seed: 0,
        fixed: Vec::new(),
        start: Vec::new(),
        preferences: Vec::new(),
        monitor: Default::default(),
    }
}

pub fn analysis(program: &Program) -> Analysis {
    Analysis::new(program.clone().into())
}

pub fn word(outcome: &Outcome) -> &'static str {
    match outcome.verdict() {
        Verdict::Found => "found",
        Verdict::Proved(_) => "proved",
        Verdict::Bounded(_) => "bounded",
        Verdict::Unknown => "unknown",
    }
}
