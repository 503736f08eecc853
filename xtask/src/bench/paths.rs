//! The speed, memory and inputs of a large suite of paths.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value as Json;

use crate::binary::{Binary, count, text};
use crate::corpus::{Corpus, EXAMPLES, HOUSING_FILE, RENTAL_SCOPE};
use crate::section::{Section, percent};
use crate::usage;

/// The inputs of the rental scope that are money.
const AMOUNTS: [&str; 3] =
    ["loyer_principal#base", "ressources_ménage_arrondies", "réduction_loyer_solidarité"];

pub fn bench(binary: &Binary, corpus: &Corpus, cases: u64) -> Result<Vec<Section>> {
    let bench = Bench { binary, corpus, cases, suite: corpus.temporary("paths.jsonl") };
    Ok(vec![bench.speed()?, bench.amounts()?])
}

struct Bench<'a> {
    binary: &'a Binary,
    corpus: &'a Corpus,
    cases: u64,
    suite: String,
}

struct Measured {
    cases: u64,
    /// Cases that differ only in the arguments of an output function count once.
    distinct: usize,
    seconds: f64,
    cpu_seconds: f64,
    /// Sampled at even intervals.
    megabytes: Vec<f64>,
}

impl Bench<'_> {
    fn list_paths(&self, flags: &[&str]) -> Result<Measured> {
        let cases = self.cases.to_string();
        let command =
            ["tests", HOUSING_FILE, "-s", RENTAL_SCOPE, "--cover", "paths", "-o", &self.suite];
        let arguments =
            [&command[..], &["--max-cases", &cases, "--timeout", "600"], flags].concat();
        let mut megabytes = Vec::new();
        let before = usage::cpu_seconds_of_children()?;
        let running = self.binary.start(&self.corpus.folder(EXAMPLES), &arguments)?;
        let outcome = running.wait(Duration::from_millis(100), |id| {
            megabytes.push(usage::megabytes_with_children(id))
        })?;
        ensure!(outcome.answered(), "tests: {}", outcome.ending());
        let cpu_seconds = usage::cpu_seconds_of_children()? - before;
        let (hasher, mut distinct) = (RandomState::new(), HashSet::new());
        self.each_case(|case| _ = distinct.insert(hasher.hash_one(&case["input"])))?;
        Ok(Measured {
            distinct: distinct.len(),
            cases: count(&outcome.json()["cases"]),
            seconds: outcome.seconds,
            cpu_seconds,
            megabytes,
        })
    }

    fn each_case(&self, mut visit: impl FnMut(&Json)) -> Result<()> {
        for line in BufReader::new(File::open(&self.suite)?).lines() {
            visit(&line?.parse::<Json>()?);
        }
        Ok(())
    }

    fn speed(&self) -> Result<Section> {
        let mut section = Section::of_targets("Paths of the rental housing scope");
        let [one, two] = [self.list_paths(&["--jobs", "1"])?, self.list_paths(&["--jobs", "2"])?];
        for (threads, run) in [("one thread", &one), ("two threads", &two)] {
            let Measured { cases, distinct, seconds, cpu_seconds, megabytes } = run;
            let rate = *distinct as f64 / cpu_seconds;
            let peak = |samples: &[f64]| samples.iter().copied().fold(0.0, f64::max);
            let (highest, early) =
                (peak(megabytes), peak(&megabytes[..megabytes.len().div_ceil(2)]));
            let growth = 100.0 * (highest / early.max(1.0) - 1.0);
            let name = |measure: &str| format!("{threads}: {measure}");
            section.measure(
                &name("cases, distinct inputs, wall time, CPU time"),
                format!("{cases}, {distinct}, {seconds:.1} s, {cpu_seconds:.1} s"),
            );
            section.target(
                &name("distinct inputs per CPU second, solver included"),
                format!("{rate:.0}"),
                "5000 or more",
                rate >= 5000.0,
            );
            section.target(
                &name("peak memory, solver included"),
                format!("{highest:.0} MB"),
                "under 500 MB",
                highest < 500.0,
            );
            section.target(
                &name("growth of that peak in the second half"),
                format!("{growth:.0}%"),
                "under 20%",
                growth < 20.0,
            );
        }
        let gain = (two.cases as f64 / two.seconds) / (one.cases as f64 / one.seconds);
        section.target(
            "two threads against one",
            format!("{gain:.2} times"),
            "1.7 or more",
            gain >= 1.7,
        );

        let replayed =
            self.binary.measure(&self.corpus.folder(EXAMPLES), &["replay", &self.suite])?;
        let passed = count(&replayed.outcome.json()["passed"]);
        section.target("cases that `replay` confirms", passed, "all", passed == two.cases);
        let rate = passed as f64 / replayed.cpu_seconds;
        section.target(
            "`replay`: cases per CPU second",
            format!("{rate:.0}"),
            "30000 or more",
            rate >= 30_000.0,
        );
        section.measure("`replay`: peak memory", format!("{:.0} MB", replayed.megabytes));
        Ok(section)
    }

    fn amounts(&self) -> Result<Section> {
        let mut section = Section::of_targets("Amounts in the paths for mainland France");
        let cases = self.list_paths(&["--assume", "résidence = Métropole"])?.cases;
        let (mut round, mut negative, mut zero) = (0, [0; 3], [0; 3]);
        self.each_case(|case| {
            let amounts = AMOUNTS.map(|name| text(&case["input"][name]));
            round += u64::from(
                amounts.iter().all(|&amount| amount == "0.00" || amount.ends_with("00.00")),
            );
            for (index, amount) in amounts.into_iter().enumerate() {
                negative[index] += u64::from(amount.starts_with('-'));
                zero[index] += u64::from(amount == "0.00");
            }
        })?;
        let share = percent(round, cases);
        section.measure("cases", cases);
        section.target(
            "cases whose amounts are all multiples of 100",
            format!("{share:.1}%"),
            "80% or more",
            share >= 80.0,
        );
        for (index, name) in AMOUNTS.into_iter().enumerate() {
            section.measure(
                &format!("`{name}`: negative, zero"),
                format!("{}, {}", negative[index], zero[index]),
            );
        }
        Ok(section)
    }
}
