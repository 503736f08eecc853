//! `solve` for dynamic programs: the paths that succeed, the cheapest first.

use std::collections::{HashMap, HashSet};

use casuist_core::ir::Kinds;
use casuist_core::{Datum, DynamicDatum};
use casuist_search::Evidence;
use casuist_search::narrow::{Explorer, Outcome};

use super::{Found, Solution};
use crate::Runner;
use crate::question::Question;
use crate::replay::Replay;

pub(super) fn solve(question: &mut Question, wanted: usize) -> Found {
    let problem = &question.problem;
    let open = |why: &str| Evidence::open(problem, problem.program.signature.span, why);
    let (mut explorer, mut runner) = (Explorer::new(*problem), Runner::screening(problem.program));
    (explorer.wants_successes, explorer.wants_failures, explorer.lists_values) =
        (true, false, true);
    explorer.keep_order();
    let (mut solutions, mut seen, mut doubts) = (Vec::new(), HashSet::new(), Vec::new());
    while solutions.len() < wanted {
        let ending = match explorer.next(u64::MAX) {
            Outcome::Ended(ending) => ending,
            Outcome::Exhausted => break,
            Outcome::Paused => {
                doubts.push(open(problem.stop_reason()));
                break;
            }
        };
        doubts.extend(ending.is_one_of_many.then(|| Evidence::none(problem)));
        match confirm(&mut runner, &ending.notes) {
            Ok(solution) if seen.insert(solution.case.inputs.clone()) => {
                problem.monitor.count_finding();
                solutions.push(solution);
            }
            Ok(_) => {}
            Err(why) => doubts.push(open(&why)),
        }
    }
    let evidence = if solutions.len() >= wanted {
        Evidence::none(problem)
    } else {
        doubts.into_iter().fold(explorer.evidence(), Evidence::and)
    };
    question.work += explorer.cost();
    Found { solutions, optimum: None, evidence }
}

fn confirm(runner: &mut Runner, notes: &[Datum]) -> Result<Solution, String> {
    let mut doubt = "a solution cannot be written".to_owned();
    for (style, candidate) in runner.candidates(notes).into_iter().enumerate() {
        match runner.replay(candidate) {
            Replay::Ran(case, None) => {
                let blanked = runner.candidates(&with_blanks(notes)).into_iter().nth(style);
                let pattern = blanked.map(|it| it.inputs).filter(|inputs| *inputs != case.inputs);
                return Ok(Solution { case, free_inputs: Vec::new(), pattern });
            }
            other => doubt = other.doubt(),
        }
    }
    Err(doubt)
}

/// Each free part as `_`, or as `_1`, `_2` and so on where it stands in several places.
fn with_blanks(notes: &[Datum]) -> Vec<Datum> {
    let (mut notes, mut names, mut shared) = (notes.to_vec(), HashMap::new(), 0);
    for note in &mut notes {
        let mut ids = Vec::new();
        for_free_parts(note, &mut |id, _| ids.push(id));
        for_free_parts(note, &mut |id, value| {
            let name = names.entry(id).or_insert_with(|| {
                let is_shared = ids.iter().filter(|&&other| other == id).count() > 1;
                shared += usize::from(is_shared);
                if is_shared { format!("_{shared}") } else { "_".to_owned() }
            });
            *value = Datum::text(Kinds::SYMBOL, name);
        });
    }
    notes
}

fn for_free_parts(datum: &mut Datum, visit: &mut impl FnMut(u32, &mut Datum)) {
    match datum {
        Datum::Dynamic(DynamicDatum::Free(id, value)) => visit(*id, value),
        Datum::Dynamic(DynamicDatum::Data(_, parts)) => {
            parts.iter_mut().for_each(|part| for_free_parts(part, visit));
        }
        _ => {}
    }
}
