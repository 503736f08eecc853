//! Suites for dynamic programs: paths are listed until each side of each written branch is taken,
//! or a proof shows that no run takes it.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};

use casuist_core::Datum;
use casuist_core::ir::{Op, Program};
use casuist_search::narrow::{AbstractInterpreter, Attempt, Ending, Explorer, Outcome, Side};
use casuist_search::scheduler::{Need, Search, take_turns};
use casuist_search::{Evidence, Problem};

use super::Sink;
use crate::question::Question;
use crate::replay::{NOT_CONFIRMED, Replay};
use crate::{Cover, Error, Goal, Runner, TestsReport};

/// What both searches work on.
#[derive(Default)]
struct Progress {
    /// The sides that are neither covered nor ruled out.
    pending: BTreeSet<Side>,
    unreachable: BTreeSet<Side>,
    written: HashSet<Vec<Datum>>,
    sink_error: Option<std::io::Error>,
}

/// Lists paths, and writes a case for each that covers something new.
struct Lister<'a> {
    problem: Problem<'a>,
    progress: &'a RefCell<Progress>,
    sink: Sink<'a>,
    explorer: Explorer<'a>,
    runner: Runner<'a>,
    lists_paths: bool,
    /// Whether some path's input did not replay.
    has_missed: bool,
}

/// Rules out the sides that no abstract run takes.
struct Pruner<'a> {
    problem: Problem<'a>,
    progress: &'a RefCell<Progress>,
    interpreter: AbstractInterpreter<'a>,
    has_ended: bool,
}

pub(super) fn tests(
    question: &mut Question,
    cover: Cover,
    max_cases: u64,
    sink: Sink,
) -> Result<TestsReport, Error> {
    let (problem, program) = (question.problem, question.problem.program);
    problem.monitor.begin(None);
    let progress = &RefCell::new(Progress { pending: sides(program), ..Progress::default() });
    let (mut explorer, runner) = (Explorer::new(problem), Runner::tracing(program));
    (explorer.covered, explorer.wants_successes) = (Some(Default::default()), true);
    let lists_paths = cover == Cover::Paths;
    let mut lister =
        Lister { problem, progress, sink, explorer, runner, lists_paths, has_missed: false };
    let mut interpreter = AbstractInterpreter::new(problem, Attempt::first(program));
    interpreter.taken = Some(Default::default());
    let mut pruner = Pruner { problem, progress, interpreter, has_ended: false };
    let is_full = || progress.borrow().written.len() as u64 >= max_cases;
    let need = || {
        if is_full() || progress.borrow().sink_error.is_some() { Need::Nothing } else { Need::More }
    };
    take_turns(&problem, &mut [&mut lister, &mut pruner], need);

    question.work += lister.explorer.cost();
    question.work.solver += pruner.interpreter.stats();
    let mut rest = lister.evidence();
    let reached_max_cases = is_full() && !rest.is_proof();
    let Progress { mut pending, mut unreachable, written, sink_error } = progress.take();
    sink_error.map_or(Ok(()), Err)?;
    let mut claims: Vec<Evidence> =
        unreachable.first().map(|_| pruner.interpreter.evidence()).into_iter().collect();
    if rest.is_proof() {
        unreachable.append(&mut pending);
    } else if !reached_max_cases && (problem.must_stop() || rest.conditions().open.is_empty()) {
        rest = rest
            .leaving_open(program.sources.locate(program.signature.span), problem.stop_reason());
    }
    claims.push(rest);
    Ok(TestsReport {
        existing: None,
        outcome: question.outcome_of_parts(claims),
        cases: written.len() as u64,
        reached_max_cases,
        covered: sides(program).len() - pending.len() - unreachable.len(),
        unreachable: unreachable.iter().map(|it| goal(program, it)).collect(),
        open: pending.iter().map(|it| goal(program, it)).collect(),
    })
}

impl Lister<'_> {
    /// Says whether the path gave a case.
    fn write(&mut self, ending: Ending) -> bool {
        let expected = ending.failure.as_ref().map(|it| (it.span, it.kind));
        let runner = &mut self.runner;
        let replayed =
            runner.candidates(&ending.notes).into_iter().find_map(|it| match runner.replay(it) {
                Replay::Ran(case, failure)
                    if failure.as_ref().map(|it| (it.span, it.kind)) == expected =>
                {
                    Some(case)
                }
                _ => None,
            });
        let Some(case) = replayed else {
            self.has_missed = true;
            return false;
        };
        self.explorer.covered.iter_mut().for_each(|covered| covered.extend(runner.sides()));
        let progress = &mut *self.progress.borrow_mut();
        let news = runner.sides().iter().filter(|side| progress.pending.remove(side));
        let case = case.covering(news.map(|side| goal(self.problem.program, side)).collect());
        let is_first = match expected {
            Some(failure) => self.lists_paths || self.explorer.known.insert(failure),
            None => std::mem::replace(&mut self.explorer.wants_successes, self.lists_paths),
        };
        let is_written =
            (is_first || !case.covers.is_empty()) && progress.written.insert(case.inputs.clone());
        if is_written {
            progress.sink_error = (self.sink)(&case).err();
            self.problem.monitor.advance();
        }
        is_written
    }
}

impl Search for Lister<'_> {
    fn advance(&mut self, until: u64) -> bool {
        while let Outcome::Ended(ending) = self.explorer.next(until) {
            if self.write(ending) {
                return true;
            }
        }
        false
    }

    fn has_ended(&self) -> bool {
        self.explorer.is_exhausted()
    }

    fn evidence(&self) -> Evidence {
        let Progress { pending, written, .. } = &*self.progress.borrow();
        if !self.lists_paths && !written.is_empty() && pending.is_empty() {
            return self.explorer.rules_out(pending);
        }
        let entry = self.problem.program.sources.locate(self.problem.program.signature.span);
        let evidence = self.explorer.evidence();
        if self.has_missed { evidence.leaving_open(entry, NOT_CONFIRMED) } else { evidence }
    }
}

impl Search for Pruner<'_> {
    fn advance(&mut self, until: u64) -> bool {
        self.has_ended = self.interpreter.advance(until);
        if let Some(taken) =
            self.interpreter.taken.as_ref().filter(|_| self.interpreter.evidence().is_proof())
        {
            let Progress { pending, unreachable, .. } = &mut *self.progress.borrow_mut();
            (*pending, *unreachable) = pending.iter().partition(|side| taken.contains(side));
        }
        false
    }

    fn has_ended(&self) -> bool {
        self.has_ended
    }

    fn evidence(&self) -> Evidence {
        Evidence::none(&self.problem)
    }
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
