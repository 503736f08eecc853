//! Which input gets here?

pub(crate) mod assumptions;
mod by_merging;
mod by_paths;
mod dynamic;
mod marking;
mod target;

use std::hash::{Hash, Hasher};

use casuist_core::ir::Program;
use casuist_machine::Observation;
use casuist_search::Evidence;
use rustc_hash::FxHasher;

use crate::question::{Cache, Question};
use crate::{Case, Error, Options, Outcome, Strategy, Verdict, Witness};
pub use target::{LineOrName, Target, lines_with_code, names_with_code};

#[derive(Clone, Debug)]
pub struct ReachReport {
    /// It is complete if no other path gets there.
    pub outcome: Outcome,
    /// Each on a path of its own.
    pub arrivals: Vec<Arrival>,
}

/// An input whose replay got to the target.
#[derive(Clone, Debug)]
pub struct Arrival {
    pub witness: Witness,
    /// Why the run has no end to show, if so. The case then has no outputs.
    pub unfinished: Option<String>,
}

impl Arrival {
    fn new((case, unfinished): (Case, Option<String>)) -> Arrival {
        Arrival { witness: Witness::unexplained(case), unfinished }
    }
}

pub(crate) fn reach(
    program: &Program,
    target: &Target,
    wanted: usize,
    options: &Options,
) -> Result<ReachReport, Error> {
    let report = search(program, target, wanted, options)?;
    if let Verdict::Proved(_) = report.outcome.verdict() {
        assumptions::refuse_vacuous(program, options)?;
    }
    assumptions::refuse_unmet(program, &report.arrivals)?;
    Ok(report)
}

fn search(
    program: &Program,
    target: &Target,
    wanted: usize,
    options: &Options,
) -> Result<ReachReport, Error> {
    let marked = marking::mark(program, target);
    Question::ask(&marked, options, &mut Cache::default(), true, |question| {
        question.problem.monitor.begin(None);
        let (arrivals, mut evidence) = match options.strategy {
            _ if program.kind.is_dynamic() => {
                dynamic::reach(question, program, target.span, wanted)
            }
            // No path tells the inputs for which a rule applies beside its twin from the others.
            Strategy::Concolic if !marking::has_twin(&marked, target.span) => {
                by_paths::reach(question, target.span, wanted)?
            }
            _ => by_merging::reach(question, target.span, wanted)?,
        };
        if arrivals.len() >= wanted {
            evidence = Evidence::none(&question.problem);
        }
        Ok(ReachReport { outcome: question.outcome(!arrivals.is_empty(), evidence), arrivals })
    })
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
