//! Suites for dynamic programs: paths are listed until each side of each written branch is taken,
//! or a proof shows that no run takes it.

use std::collections::{BTreeSet, HashSet};
use std::time::Instant;

use casuist_core::ir::{Op, Program};
use casuist_search::narrow::{AbstractInterpreter, Attempt, Explorer, Outcome, Side};
use casuist_search::{Doubts, Problem};

use super::Sink;
use crate::check::by_narrowing::EXACT_NUMBERS;
use crate::jobs::Account;
use crate::run::{NOT_CONFIRMED, Replay};
use crate::{Cover, Error, Goal, Runner, TestsReport};

const FIRST_TURN: u64 = 20_000;

pub(super) fn tests(
    problem: &Problem,
    cover: Cover,
    max_cases: u64,
    sink: Sink,
) -> Result<TestsReport, Error> {
    let (started, program) = (Instant::now(), problem.program);
    problem.monitor.begin(None);
    let (mut explorer, mut runner) = (Explorer::new(*problem), Runner::tracing(program));
    let lists_paths = cover == Cover::Paths;
    (explorer.covered, explorer.wants_successes) = (Some(Default::default()), true);
    let attempt @ Attempt { is_exact, .. } = Attempt::first(program);
    let mut proof = AbstractInterpreter::new(*problem, attempt);
    proof.taken = Some(Default::default());
    let (mut pending, goals) = (sides(program), sides(program));
    let (mut written, mut unreachable, mut is_faithful) = (HashSet::new(), Vec::new(), true);
    let (mut turn, mut is_proved, mut is_exhausted) = (FIRST_TURN, false, false);
    while (written.len() as u64) < max_cases && !problem.must_stop() {
        if !lists_paths && pending.is_empty() && !written.is_empty() || is_exhausted && is_proved {
            break;
        }
        let ending = match explorer.next(turn) {
            Outcome::Ended(ending) => ending,
            outcome => {
                is_exhausted = matches!(outcome, Outcome::Exhausted);
                if is_exhausted && explorer.doubts.open().is_empty() && is_faithful {
                    break;
                }
                if !is_proved && proof.advance(turn) {
                    is_proved = true;
                    let taken = proof.taken.take().filter(|_| proof.doubts.open().is_empty());
                    let is_dead =
                        |side: &Side| taken.as_ref().is_some_and(|all| !all.contains(side));
                    unreachable.extend(pending.iter().copied().filter(is_dead));
                    pending.retain(|side| !is_dead(side));
                }
                turn += turn / 2;
                continue;
            }
        };
        let expected = ending.failure.as_ref().map(|it| (it.span, it.kind));
        let replayed =
            runner.candidates(&ending.notes).into_iter().find_map(|it| match runner.replay(it) {
                Replay::Ran(case, failure)
                    if failure.as_ref().map(|it| (it.span, it.kind)) == expected =>
                {
                    Some(case)
                }
                _ => None,
            });
        let Some(mut case) = replayed else {
            is_faithful = false;
            continue;
        };
        explorer.covered.iter_mut().for_each(|covered| covered.extend(runner.sides()));
        case.covers = runner
            .sides()
            .iter()
            .filter(|it| pending.remove(it))
            .map(|it| goal(program, it))
            .collect();
        let is_first = match expected {
            Some(failure) => lists_paths || explorer.known.insert(failure),
            None => std::mem::replace(&mut explorer.wants_successes, lists_paths),
        };
        if (is_first || !case.covers.is_empty()) && written.insert(case.inputs.clone()) {
            sink(&case)?;
            problem.monitor.advance();
        }
    }
    let reached_max_cases = written.len() as u64 >= max_cases && !is_exhausted;
    let mut doubts = Doubts::default();
    if !unreachable.is_empty() {
        doubts.absorb(proof.doubts.clone());
        if is_exact {
            doubts.bound_by(EXACT_NUMBERS);
        }
    }
    if is_exhausted && explorer.doubts.open().is_empty() && is_faithful {
        unreachable.extend(std::mem::take(&mut pending));
        doubts.absorb(explorer.doubts.clone());
    } else if lists_paths || !pending.is_empty() {
        doubts.absorb(explorer.doubts.clone());
        if !is_faithful {
            doubts.leave_open(program.signature.span, NOT_CONFIRMED);
        }
        if problem.must_stop() {
            doubts.leave_open(program.signature.span, problem.stop_reason());
        }
    }
    let mut solver = explorer.stats();
    solver += proof.stats();
    let scope = Account { doubts, solver, counts: vec![("paths", explorer.paths)] }
        .into_scope(program, started);
    Ok(TestsReport {
        cases: written.len() as u64,
        complete: !reached_max_cases && scope.open.is_empty(),
        reached_max_cases,
        covered: goals.len() - pending.len() - unreachable.len(),
        unreachable: unreachable.iter().map(|it| goal(program, it)).collect(),
        open: pending.iter().map(|it| goal(program, it)).collect(),
        scope,
    })
}

/// Both sides of each branch that the user wrote.
fn sides(program: &Program) -> BTreeSet<Side> {
    let branches = program.points.iter().filter(|it| it.written && matches!(it.op, Op::If { .. }));
    branches
        .filter(|it| program.is_users(it.span))
        .flat_map(|it| [(it.span, 0), (it.span, 1)])
        .collect()
}

fn goal(program: &Program, (span, side): &Side) -> Goal {
    Goal { at: program.sources.locate(*span), what: format!("the condition is {}", *side == 0) }
}
