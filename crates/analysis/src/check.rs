//! Can any input make the program fail?

mod both_ways;
mod by_merging;
pub(crate) mod by_narrowing;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Instant;

use casuist_core::ir::Program;
use casuist_core::{Failure, Shape};
use casuist_machine::ListBounds;
use casuist_search::concolic::{self, Aim, Exploration, Trail, Visitor};
use casuist_search::{Candidate, Doubts, Problem, list_bounds};

use crate::jobs::{Account, lock};
use crate::reach::assumptions;
use crate::run::Replay;
use crate::sites::{self, FindingKey};
use crate::{
    Case, CheckReport, Error, Finding, Options, Runner, Strategy, Verdict, Witness, ladder,
};

pub fn check(program: &Program, options: &Options) -> Result<CheckReport, Error> {
    let (started, problem) = (Instant::now(), options.problem(program));
    let bounds = list_bounds(&problem, options.max_list);
    let findings = Findings::new(&problem);
    let (mut account, dead_rules) = match options.strategy {
        strategy if program.kind.is_dynamic() => {
            (both_ways::check(&problem, &findings, strategy), Vec::new())
        }
        Strategy::Concolic => {
            (by_paths(&problem, &bounds, &findings, options.max_cases)?, Vec::new())
        }
        _ => by_merging::check(&problem, &bounds, &findings, true)?,
    };
    doubt_hidden_functions(program, &mut account.doubts);
    let findings = findings.into_sorted();
    assumptions::refuse_failing(program, &findings)?;
    if findings.is_empty() {
        assumptions::refuse_vacuous(program, options)?;
    }
    let scope = account.into_scope(program, started);
    let verdict = match () {
        _ if !findings.is_empty() => Verdict::Broken,
        _ if !scope.open.is_empty() => Verdict::Unknown,
        _ if !scope.bounds.is_empty() => Verdict::Bounded,
        _ => Verdict::Proved,
    };
    Ok(CheckReport { verdict, findings, dead_rules, scope })
}

/// The findings that `check` gives, without their explanations.
pub(crate) fn known_findings(
    problem: &Problem,
    bounds: &ListBounds,
) -> Result<Vec<FindingKey>, Error> {
    let findings = Findings::new(problem);
    let _ = by_merging::check(problem, bounds, &findings, false)?;
    Ok(lock(&findings.by_key).keys().copied().collect())
}

/// Only functions that are outputs, or fields of outputs, are applied.
pub(crate) fn doubt_hidden_functions(program: &Program, doubts: &mut Doubts) {
    fn hides_one(shape: &Shape) -> bool {
        let is_function = |part: &Shape| matches!(part, Shape::Function(_));
        match shape {
            Shape::Function(function) => function.result.holds(&is_function),
            Shape::Record(_) | Shape::Tuple(_) => {
                shape.fields().iter().any(|field| hides_one(&field.shape))
            }
            _ => shape.holds(&is_function),
        }
    }
    for output in program.signature.outputs.iter().filter(|output| hides_one(&output.shape)) {
        let reason = format!("the functions within the output `{}` are not applied", output.name);
        doubts.leave_open(program.signature.span, reason);
    }
}

/// The replayed failures so far, one for each cause.
struct Findings<'a> {
    problem: &'a Problem<'a>,
    by_key: Mutex<BTreeMap<FindingKey, Finding>>,
}

impl<'a> Findings<'a> {
    fn new(problem: &'a Problem<'a>) -> Findings<'a> {
        Findings { problem, by_key: Mutex::default() }
    }

    /// Gives the keys that are new.
    fn record(&self, case: &Case, failure: &Failure) -> Vec<FindingKey> {
        let mut by_key = lock(&self.by_key);
        let mut keys = FindingKey::all_of(failure);
        keys.retain(|key| !by_key.contains_key(key));
        for &key in &keys {
            by_key.insert(key, Finding { witnesses: vec![self.witness(key, case, failure)] });
            self.problem.monitor.count_finding();
        }
        keys
    }

    fn witness(&self, key: FindingKey, case: &Case, failure: &Failure) -> Witness {
        let (mut case, fault) =
            (case.clone(), sites::fault(self.problem.program, &key.narrow(failure)));
        match case.calls.last_mut() {
            Some(call) => call.result = Err(fault),
            None => case.outcome = Err(fault),
        }
        Witness { inputs_that_matter: (0..case.inputs.len()).collect(), case, when: None }
    }

    /// In the order of the source.
    fn into_sorted(self) -> Vec<Finding> {
        let mut findings: Vec<Finding> =
            std::mem::take(&mut *lock(&self.by_key)).into_values().collect();
        findings.sort_by_cached_key(|finding| {
            let places = finding.witnesses[0].case.fault().into_iter().flat_map(|fault| &fault.at);
            places.map(|at| (at.source.path.clone(), at.start)).collect::<Vec<_>>()
        });
        findings
    }
}

struct FailureVisitor<'a> {
    findings: &'a Findings<'a>,
    runner: Runner<'a>,
    max_paths: u64,
}

impl Visitor for FailureVisitor<'_> {
    fn visit(
        &mut self,
        _: Trail,
        candidate: Candidate,
        failure: Option<Failure>,
        doubts: &mut Doubts,
    ) -> ControlFlow<()> {
        let problem = self.findings.problem;
        if problem.monitor.progress().done > self.max_paths {
            doubts.leave_open(
                problem.program.signature.span,
                "`--max-cases` was reached with paths left to explore",
            );
            return ControlFlow::Break(());
        }
        let is_new = |key: &FindingKey| !lock(&self.findings.by_key).contains_key(key);
        if let Some(expected) =
            failure.filter(|failure| FindingKey::all_of(failure).iter().any(is_new))
        {
            let replay = self.runner.replay(candidate);
            if let Replay::Ran(case, Some(failure)) = &replay {
                self.findings.record(case, failure);
            }
            if FindingKey::all_of(&expected).iter().any(is_new) {
                doubts.leave_open(expected.span, replay.doubt());
            }
        }
        ControlFlow::Continue(())
    }
}

fn by_paths(
    problem: &Problem,
    bounds: &ListBounds,
    findings: &Findings,
    max_paths: Option<u64>,
) -> Result<Account, Error> {
    problem.monitor.begin(None);
    let max_paths = max_paths.unwrap_or(u64::MAX);
    let visitor =
        || FailureVisitor { findings, runner: Runner::screening(problem.program), max_paths };
    account_of(problem.program, concolic::explore(problem, bounds, Aim::Failures, visitor))
}

/// Fails if the preconditions are at fault.
pub(crate) fn account_of(program: &Program, exploration: Exploration) -> Result<Account, Error> {
    let Exploration { paths, failing_assumption, doubts, stats, .. } = exploration;
    if let Some(assumption) = failing_assumption {
        return Err(ladder::failing_assumption(program, assumption));
    }
    if paths == 0 && doubts.open().is_empty() {
        return Err(ladder::vacuous(program, !doubts.bounded_lists().is_empty()));
    }
    Ok(Account { doubts, solver: stats, counts: vec![("paths", paths)] })
}
