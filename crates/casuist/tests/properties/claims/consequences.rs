//! A consequence occurs only where the precondition that it is folded under is broken.

use casuist_analysis::Strategy;
use casuist_core::frontend::{Framing, SourceLine};
use casuist_machine::{Interpreter, Stop};

use super::laws::Law;
use super::oracle::Oracle;
use crate::brute_force::sites;
use crate::harness::{analysis, for_each_seed};

/// A caller with failures of its own, and a callee whose failures lie on both sides of its preconditions.
fn draft(seed: u64) -> Law {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut test = |names: &[&str]| {
        let sign = rng.choice([">", ">", ">=", "!="]).unwrap();
        format!("{} {sign} {}", rng.choice(names).unwrap(), rng.i8(-2..=2))
    };
    let [first, second, low, high] = [(); 4].map(|()| test(&["a", "a", "b"]));
    let [early, late, calls] = [(); 3].map(|()| test(&["n", "m"]));
    let again =
        "Integer.sum of (map each x among ages to (output of Inner with { -- a: x -- b: m }).due)";
    let again = if seed.is_multiple_of(3) { again } else { "0" };
    let b = if seed.is_multiple_of(2) { "m" } else { "number of ages" };
    let text = format!(
        "```catala
declaration scope Inner:
  input a content integer
  input b content integer
  output low content integer
  output due content integer
scope Inner:
  assertion {first}
  assertion {second}
  definition low under condition {low} consequence equals 1
  definition due under condition {high} and {first} consequence equals low
declaration scope Main:
  input n content integer
  input m content integer
  input ages content list of integer
  output early content integer
  output due content integer
  output late content integer
scope Main:
  definition early under condition {early} or n > 0 consequence equals n
  definition due equals
    {again} + (if {calls} then (output of Inner with {{ -- a: early -- b: {b} }}).due else 0)
  definition late under condition {late} consequence equals due
```"
    );
    Law { text, assume: Vec::new(), fixed: None, numbers: Vec::new(), hides_a_function: false }
}

#[test]
fn assuming_a_precondition_rules_out_its_consequences() {
    let tally = for_each_seed(
        60,
        |seed| draft(seed).to_string(),
        |seed, _, tally| {
            let oracle = Oracle::of(seed, draft(seed));
            let (options, mut analysis) =
                (oracle.options(Strategy::Merge), analysis(&oracle.program));
            let mut report = analysis.check(&options).unwrap();
            let [guarded, _] =
                oracle.framed(Framing { assumes_callees: true, ..Framing::default() });
            analysis.attribute(&mut report, &guarded, &options).unwrap();
            for finding in &report.findings {
                let Some(broken) = &finding.broken_precondition else { continue };
                let Some(proof) = &broken.proof else { continue };
                tally.note("consequence");
                let lines = broken
                    .at
                    .iter()
                    .map(|at| SourceLine { path: "law.catala_en".into(), line: at.line() });
                let [assumed, _] = oracle
                    .framed(Framing { assume_assertions: lines.collect(), ..Framing::default() });
                let site = sites(finding.witnesses[0].case.fault().unwrap());
                for run in
                    oracle.runs_within(proof.conditions()).filter(|it| it.sites.is_superset(&site))
                {
                    let ending = Interpreter::with_assumptions(&assumed).run(&run.inputs);
                    assert!(matches!(ending, Err(Stop::Excluded)), "{:?} has {site:?}", run.inputs);
                }
            }
        },
    );
    tally.expect("consequence", 30);
}
