//! Which input gets here?

pub(crate) mod assumptions;
mod by_merging;
mod by_paths;
mod by_search;
mod marking;
mod target;

use std::hash::{Hash, Hasher};
use std::time::Instant;

use casuist_core::Datum;
use casuist_core::ir::Program;
use casuist_machine::Observation;
use casuist_search::list_bounds;
use rustc_hash::FxHasher;

use crate::{Case, Error, Options, Preference, Scope, Strategy, Witness};
pub use target::{Place, Target, lines_with_code, names_with_code};

#[derive(Clone, Debug)]
pub struct ReachReport {
    pub verdict: ReachVerdict,
    /// Each on a path of its own.
    pub arrivals: Vec<Arrival>,
    /// Whether it is known that no other path gets there, within `scope.bounds`.
    pub is_complete: bool,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReachVerdict {
    Reached,
    Unreachable,
    /// Unreachable within `scope.bounds`.
    Bounded,
    Unknown,
}

/// An input whose replay got to the target.
#[derive(Clone, Debug)]
pub struct Arrival {
    pub witness: Witness,
    /// Why the run has no end to show, if so. The case then has no outputs.
    pub unfinished: Option<String>,
}

impl Arrival {
    fn new(case: Case, unfinished: Option<String>) -> Arrival {
        let inputs_that_matter = (0..case.inputs.len()).collect();
        Arrival { witness: Witness { case, when: None, inputs_that_matter }, unfinished }
    }

    fn cut_short(inputs: Vec<Datum>, why: String) -> Arrival {
        let case = Case { inputs, outcome: Ok(Vec::new()), calls: Vec::new(), covers: Vec::new() };
        Arrival::new(case, Some(why))
    }
}

/// Looks for so many inputs that get to the target, each by another path.
pub fn reach(
    program: &Program,
    target: &Target,
    wanted: usize,
    preferences: &[Preference],
    options: &Options,
) -> Result<ReachReport, Error> {
    let report = search(program, target, wanted, preferences, options)?;
    if report.verdict == ReachVerdict::Unreachable {
        assumptions::refuse_vacuous(program, options)?;
    }
    assumptions::refuse_unmet(program, &report.arrivals)?;
    Ok(report)
}

fn search(
    program: &Program,
    target: &Target,
    wanted: usize,
    preferences: &[Preference],
    options: &Options,
) -> Result<ReachReport, Error> {
    let started = Instant::now();
    let marked = marking::mark(program, target);
    let problem = options.problem(&marked);
    problem.monitor.begin(None);
    let (arrivals, mut account) = if program.kind.is_dynamic() {
        by_search::reach(&problem, program, target.span, wanted, options.strategy)
    } else {
        let bounds = list_bounds(&problem, options.max_list);
        match options.strategy {
            Strategy::Concolic => by_paths::reach(&problem, &bounds, target.span, wanted)?,
            _ => by_merging::reach(&problem, &bounds, target.span, wanted, preferences)?,
        }
    };
    let has_enough = arrivals.len() >= wanted;
    if has_enough {
        account.doubts = Default::default();
    } else {
        crate::check::doubt_hidden_functions(program, &mut account.doubts);
    }
    let scope = account.into_scope(program, started);
    let verdict = match () {
        _ if !arrivals.is_empty() => ReachVerdict::Reached,
        _ if !scope.open.is_empty() => ReachVerdict::Unknown,
        _ if !scope.bounds.is_empty() => ReachVerdict::Bounded,
        _ => ReachVerdict::Unreachable,
    };
    Ok(ReachReport { verdict, arrivals, is_complete: !has_enough && scope.open.is_empty(), scope })
}

/// A digest of the sides that a concrete run took.
fn path_of(trace: &[Observation]) -> u64 {
    let mut hasher = FxHasher::default();
    for observation in trace {
        if let Observation::Took { point, side, .. } = observation {
            (point, side).hash(&mut hasher);
        }
    }
    hasher.finish()
}
