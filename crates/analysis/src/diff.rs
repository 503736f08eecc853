//! For whom does the result change?

mod by_merging;
mod changes;
mod dynamic;
mod effects;
pub(crate) mod focus;

use std::time::{Duration, Instant};

use casuist_core::ir::Program;
use casuist_core::{Diagnostic, Location};
use casuist_machine::ListBounds;
use casuist_search::Problem;
use casuist_search::merge::{Matching, Subject, When, list_bounds};

use crate::question::{Cache, Question};
use crate::{Case, Error, Options, Outcome, Remedy};
pub use dynamic::diff_joined;
pub use effects::{Effect, Extreme, Shift};

#[derive(Clone, Copy)]
pub struct Outputs<'a> {
    /// The outputs to compare. If none is named, all are.
    pub only: &'a [String],
    /// The most that is spent on them, within the time limit, once the differences are found.
    pub time_for_effects: Duration,
}

#[derive(Clone, Debug)]
pub struct DiffReport {
    pub outcome: Outcome,
    pub differences: Vec<Difference>,
    pub effects: Vec<Effect>,
    /// Inputs and outputs that only one side has, each as a sentence.
    pub notes: Vec<String>,
    /// The notes that make the versions differ whatever they compute.
    pub changed_interface: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Difference {
    /// Each side's case, over its own signature.
    pub old: Case,
    pub new: Case,
    /// Whether the old, and the new, preconditions accept the input.
    pub accepted: [bool; 2],
    /// The changed rules that apply to this input, in the old and the new version.
    pub rules: [Vec<Location>; 2],
    /// Over the new signature. The versions differ for every input that meets it.
    pub when: Option<When>,
    /// The indices of the inputs, but for those of which every value is proved to give this change.
    pub inputs_that_matter: Vec<usize>,
}

/// Compares two typed programs. If `only` names any outputs, the others are not compared.
pub fn diff(
    old: &Program,
    new: &Program,
    Outputs { only, time_for_effects }: Outputs,
    options: &Options,
) -> Result<DiffReport, Error> {
    let outputs =
        || old.signature.outputs.iter().chain(&new.signature.outputs).map(|it| it.name.as_str());
    if let Some(name) = only.iter().find(|name| outputs().all(|output| output != *name)) {
        let error = Diagnostic::new(format!("neither version has an output `{name}`"));
        return Err(Error::Rejected(error.suggesting(name, outputs())));
    }
    let matching = Matching::new(&old.signature, &new.signature, only);
    let fixed = matching.fixed_for_old(&options.fixed).map_err(|name| {
        let error =
            format!("the input `{name}` cannot be fixed, as its type differs between the versions");
        Error::Misused(Diagnostic::new(error), Remedy::AssumeInstead)
    })?;
    Question::ask(new, options, &mut Cache::default(), true, |question| {
        let old_problem = Problem { program: old, fixed: &fixed, start: &[], ..question.problem };
        let bounds = widest(question.bounds(), list_bounds(&old_problem, options.max_list));
        let subject = Subject { problem: question.problem, old: Some((old_problem, &matching)) };
        let (differences, evidence, effects) =
            question.with_encodings_of(subject, &bounds, |encodings| {
                let (differences, evidence) =
                    by_merging::differences(encodings, old_problem, &matching);
                let soon = Instant::now().checked_add(time_for_effects);
                encodings.set_deadline(soon.into_iter().fold(subject.problem.deadline, Ord::min));
                let same = evidence.proof().filter(|_| differences.is_empty());
                (differences, evidence, effects::effects(encodings, old_problem, only, same))
            })?;
        let is_different = !differences.is_empty() || !matching.changed_interface.is_empty();
        Ok(DiffReport {
            outcome: question.outcome(is_different, evidence),
            differences,
            effects,
            notes: matching.notes.clone(),
            changed_interface: matching.changed_interface.clone(),
        })
    })
}

/// Whether two cases have the same results. Failures are the same if their kinds are.
pub(crate) fn agree(matching: &Matching, old: &Case, new: &Case) -> bool {
    match (&old.outcome, &new.outcome) {
        (Ok(ours), Ok(theirs)) => {
            let results = |case: &Case| -> Vec<_> {
                case.calls
                    .iter()
                    .map(|call| call.result.clone().map_err(|fault| fault.kind))
                    .collect()
            };
            matching.changed_outputs([ours, theirs]).is_empty() && results(old) == results(new)
        }
        (Err(ours), Err(theirs)) => ours.kind == theirs.kind,
        _ => false,
    }
}

fn widest(mut ours: ListBounds, theirs: ListBounds) -> ListBounds {
    for (name, bound) in theirs.by_name {
        ours.by_name.entry(name).and_modify(|known| *known = bound.max(*known)).or_insert(bound);
    }
    ours
}
