//! One thread of a concolic search, with a term store and a solver of its own.

use std::collections::VecDeque;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

use casuist_core::Span;
use casuist_core::ir::PointId;
use casuist_machine::{
    Algebra, Decoder, Event, Hazard, Limit, ListBounds, Machine, Site, State, Value,
};
use casuist_smt::{
    Answer, Effort, Evaluator, Model, Path, PathMemory, Solver, Term, Undecided, independent_slice,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pool::{Pool, Subtree};
use super::{Aim, Exploration, Visitor};
use crate::{Problem, Unknowns};

/// A thread forgets its terms and answers when it has this many, which keeps memory flat.
const MAX_REMEMBERED: usize = 300_000;
/// In looking for failures, one path in so many starts from the oldest snapshot.
const TURNS_BETWEEN_JUMPS: u64 = 16;
const MAX_SNAPSHOTS_FOR_JUMPS: usize = 2000;
const MAX_WASTE: i32 = 8;

/// A side of a branch, and whether a competing rule already applied there.
type Situation = (PointId, bool, bool);

/// A run in progress, on a path that some model takes.
#[derive(Clone)]
struct Run {
    state: State,
    path: Path,
    /// How many decisions the path condition did not settle by itself. It is the same in every
    /// term store, so a model and a depth name a subtree.
    depth: u32,
}

struct Worker<'a, V> {
    problem: &'a Problem<'a>,
    aim: Aim,
    pool: &'a Pool,
    visitor: &'a mut V,
    result: &'a mut Exploration,
    met: &'a mut FxHashSet<Situation>,
    machine: Machine<'a>,
    unknowns: Unknowns,
    solver: Solver,
    memory: PathMemory,
    /// Holds the model of the run in progress.
    evaluator: Evaluator,
    /// Snapshots of sides that no path has taken yet, which go first.
    novel: VecDeque<(Run, Model)>,
    waiting: VecDeque<(Run, Model)>,
    /// Decisions up to this depth belong to whoever handed over the subtree.
    given_depth: u32,
    /// The model of the last decision that was put off, which the next on its path shares.
    shared_model: Arc<Model>,
    /// For each place, by how many the solver's wasted calls outnumber its useful ones.
    waste: FxHashMap<Span, i32>,
    /// Whether the run in progress only leads to a decision that was put off.
    is_returning: bool,
}

pub(super) fn work(
    problem: &Problem,
    bounds: &ListBounds,
    aim: Aim,
    pool: &Pool,
    mut visitor: impl Visitor,
) -> Exploration {
    let (mut result, mut met) = (Exploration::default(), FxHashSet::default());
    let mut has_more = true;
    while has_more {
        let mut algebra = Algebra::new(bounds.clone());
        let unknowns = Unknowns::new(&mut algebra, problem);
        let mut worker = Worker {
            problem,
            aim,
            pool,
            visitor: &mut visitor,
            result: &mut result,
            met: &mut met,
            machine: Machine::new(problem.program, aim.mode(), algebra),
            unknowns,
            solver: problem.new_solver(),
            memory: PathMemory::default(),
            evaluator: Evaluator::default(),
            novel: VecDeque::new(),
            waiting: VecDeque::new(),
            given_depth: 0,
            shared_model: Arc::default(),
            waste: FxHashMap::default(),
            is_returning: false,
        };
        has_more = worker.work_until_full();
        worker.result.stats += worker.solver.stats();
        worker.result.doubts.bound(&worker.machine.algebra.bounded_lists);
    }
    result
}

fn subtree((run, model): (Run, Model)) -> Subtree {
    Subtree { model: Some(model.into()), depth: run.depth, turns_off: false }
}

impl<V: Visitor> Worker<'_, V> {
    /// Says whether it stopped only to forget what it has built.
    fn work_until_full(&mut self) -> bool {
        let start = self.machine.start(self.unknowns.inputs.clone(), self.unknowns.calls.clone());
        let first_model = self.unknowns.starting_model(self.problem, &self.machine.algebra.terms);
        let full_at = MAX_REMEMBERED + 2 * self.remembered();
        while let Some((Subtree { model, depth, turns_off }, _busy)) = self.pool.take() {
            let run = Run { state: start.clone(), path: Path::default(), depth: 0 };
            let mut next = Some((run, model.as_deref().unwrap_or(&first_model).clone()));
            (self.given_depth, self.is_returning) = (depth, turns_off);
            while let Some((run, model)) = next {
                self.evaluator.set_model(model);
                let (waited, calls) = (self.waiting.len(), self.solver.stats().process_calls);
                let _ = self.follow(run);
                if self.solver.stats().process_calls > calls && !self.is_returning {
                    self.put_off_neighbours(waited);
                }
                self.is_returning = false;
                if self.pool.is_closed() {
                    return false;
                }
                if self.remembered() > full_at {
                    self.pool.give(self.waiting.drain(..).chain(self.novel.drain(..)).map(subtree));
                    return true;
                }
                next = self.next_snapshot();
                if self.pool.is_wanted() {
                    let spare = self.waiting.pop_front().or_else(|| self.novel.pop_back());
                    spare.into_iter().for_each(|spare| self.pool.give([subtree(spare)]));
                }
            }
        }
        false
    }

    /// The paths that branch off one that needed the solver are likely to need it too.
    fn put_off_neighbours(&mut self, kept: usize) {
        while let Some((run, model)) = self.waiting.back().filter(|_| self.waiting.len() > kept) {
            if !self.pool.put_off(Subtree {
                model: Some(model.clone().into()),
                depth: run.depth,
                turns_off: false,
            }) {
                break;
            }
            self.waiting.pop_back();
        }
    }

    fn remembered(&self) -> usize {
        self.machine.algebra.terms.size() + self.memory.size() + self.solver.size()
    }

    fn next_snapshot(&mut self) -> Option<(Run, Model)> {
        let jumps = self.aim == Aim::Failures
            && self.result.paths.is_multiple_of(TURNS_BETWEEN_JUMPS)
            && self.waiting.len() < MAX_SNAPSHOTS_FOR_JUMPS;
        self.novel
            .pop_front()
            .or_else(|| if jumps { self.waiting.pop_front() } else { self.waiting.pop_back() })
    }

    /// Runs to the end of one path; breaks if it ends early.
    fn follow(&mut self, mut run: Run) -> ControlFlow<()> {
        self.check_time()?;
        loop {
            match self.machine.run(&mut run.state) {
                Event::Branch { condition, point } => self.branch(&mut run, condition, point)?,
                Event::Hazard { condition, hazard } => {
                    self.pass_hazard(&mut run, condition, &hazard)?
                }
                Event::Assume { assumption, excluded, failure } => {
                    let span = self.problem.program[assumption].span;
                    if self.problem.program[assumption].must_not_fail {
                        let failure = self.reduce(&run, failure);
                        if failure != Term::FALSE && self.model_of(&run, failure, span).is_some() {
                            self.result.failing_assumption = Some(assumption);
                            return self.stop();
                        }
                    }
                    let accepted = self.reduce(&run, !excluded);
                    self.insist(&mut run, accepted, span)?;
                }
                Event::Unlifted { arguments, limit } => {
                    self.concretise(&mut run, &arguments, limit)
                }
                Event::Pause => self.check_time()?,
                Event::Request(_) => {
                    self.result.doubts.leave_open(
                        self.problem.program.signature.span,
                        "concolic search cannot follow an untyped program",
                    );
                    return Break(());
                }
                Event::Finished => return self.report(&run, None),
            }
        }
    }

    fn branch(&mut self, run: &mut Run, condition: Term, point: PointId) -> ControlFlow<()> {
        let condition = self.reduce(run, condition);
        if let Some(holds) = condition.as_bool() {
            run.state.take(holds);
            return Continue(());
        }
        let holds = self.evaluator.holds(&self.machine.algebra.terms, condition);
        let has_rival = run.state.has_rival();
        self.met.insert((point, holds, has_rival));
        let span = self.problem.program.span_of(point);
        let is_novel = !self.met.contains(&(point, !holds, has_rival));
        if let Some(model) = self.turn_off(run, condition.signed(!holds), span) {
            self.met.insert((point, !holds, has_rival));
            let mut other = run.clone();
            other.state.take(!holds);
            self.assume(&mut other, condition.signed(!holds));
            if is_novel { &mut self.novel } else { &mut self.waiting }.push_back((other, model));
        }
        self.end_if_returned(run)?;
        run.state.take(holds);
        self.assume(run, condition.signed(holds));
        Continue(())
    }

    /// The rest of a path that leads to a decision that was put off has been explored before.
    fn end_if_returned(&self, run: &Run) -> ControlFlow<()> {
        if self.is_returning && run.depth >= self.given_depth { Break(()) } else { Continue(()) }
    }

    /// A model that leaves the path here, unless finding one is for another thread or for later.
    fn turn_off(&mut self, run: &Run, condition: Term, span: Span) -> Option<Model> {
        if run.depth < self.given_depth {
            return None;
        }
        if !self.is_returning {
            match self.ask_briefly(run, condition, span) {
                Answer::Undecided(Undecided::GaveUp | Undecided::Hung) => {
                    if *self.shared_model != *self.evaluator.model() {
                        self.shared_model = self.evaluator.model().clone().into();
                    }
                    let model = Some(self.shared_model.clone());
                    if self.pool.put_off(Subtree { model, depth: run.depth, turns_off: true }) {
                        return None;
                    }
                }
                answer => return self.accept(answer, span),
            }
        }
        self.model_of(run, condition, span)
    }

    /// Reports the path that ends at the hazard, and goes on along the one that does not.
    fn pass_hazard(&mut self, run: &mut Run, condition: Term, hazard: &Hazard) -> ControlFlow<()> {
        let condition = self.reduce(run, condition);
        if condition == Term::FALSE {
            return Continue(());
        }
        let span = hazard.span();
        if let Some(model) = self.turn_off(run, condition, span) {
            match hazard {
                Hazard::Fails(site) => {
                    let own = self.evaluator.model().clone();
                    self.evaluator.set_model(model);
                    self.report(run, Some(site))?;
                    self.evaluator.set_model(own);
                }
                Hazard::Unknown(limit) => self.result.doubts.leave_open(span, &limit.reason),
                Hazard::TooLong(_) => {}
            }
        }
        self.end_if_returned(run)?;
        self.insist(run, !condition, span)
    }

    /// Goes on only where a reduced condition holds, changing the model if it must.
    fn insist(&mut self, run: &mut Run, condition: Term, span: Span) -> ControlFlow<()> {
        if condition == Term::TRUE {
            return Continue(());
        }
        if !self.evaluator.holds(&self.machine.algebra.terms, condition) {
            let Some(model) = self.model_of(run, condition, span) else { return Break(()) };
            self.evaluator.set_model(model);
        }
        self.assume(run, condition);
        Continue(())
    }

    fn concretise(&mut self, run: &mut Run, arguments: &[Value], limit: Limit) {
        self.result.doubts.leave_open(limit.span, limit.reason);
        let terms = &self.machine.algebra.terms;
        let applications = run.state.applications();
        let data = Decoder { terms, evaluator: &mut self.evaluator, applications }.data(arguments);
        let values: Vec<Value> = data.iter().map(Value::from).collect();
        let pinned = self.machine.algebra.all_identical(arguments, &values);
        let pinned = self.reduce(run, pinned);
        self.assume(run, pinned);
        run.state.concretise(&data);
    }

    /// A model of the path on which a reduced condition holds too.
    fn model_of(&mut self, run: &Run, condition: Term, span: Span) -> Option<Model> {
        let answer = self.ask(run, condition, Effort::Normal);
        self.accept(answer, span)
    }

    /// Leaves the solver out of it at a place where that has seldom helped.
    fn ask_briefly(&mut self, run: &Run, condition: Term, span: Span) -> Answer {
        let is_futile = self.waste.get(&span).is_some_and(|&waste| waste > MAX_WASTE);
        let calls = self.solver.stats().process_calls;
        let answer =
            self.ask(run, condition, if is_futile { Effort::Local } else { Effort::Blink });
        if self.solver.stats().process_calls > calls {
            *self.waste.entry(span).or_default() +=
                if let Answer::Undecided(_) = answer { 1 } else { -1 };
        }
        answer
    }

    fn ask(&mut self, run: &Run, condition: Term, effort: Effort) -> Answer {
        let terms = &mut self.machine.algebra.terms;
        if self.evaluator.holds(terms, condition) {
            return Answer::Possible(self.evaluator.model().clone());
        }
        let mut constraints = independent_slice(terms, run.path.constraints(), &[condition]);
        constraints.push(condition);
        self.solver.solve(terms, &constraints, self.evaluator.model(), effort)
    }

    fn accept(&mut self, answer: Answer, span: Span) -> Option<Model> {
        match answer {
            Answer::Possible(model) => return Some(model),
            Answer::Impossible => {}
            Answer::Undecided(Undecided::OutOfTime) => self.leave_the_rest(),
            Answer::Undecided(why) => self.result.doubts.leave_open(span, why),
        }
        None
    }

    fn reduce(&mut self, run: &Run, condition: Term) -> Term {
        run.path.reduce(&mut self.machine.algebra.terms, &mut self.memory, condition)
    }

    fn assume(&mut self, run: &mut Run, condition: Term) {
        run.depth += 1;
        run.path.assume(&mut self.machine.algebra.terms, &mut self.memory, condition);
    }

    fn report(&mut self, run: &Run, site: Option<&Site>) -> ControlFlow<()> {
        let terms = &self.machine.algebra.terms;
        let failure = site.map(|site| site.failure(|term| self.evaluator.holds(terms, term)));
        let candidate = self.unknowns.candidate(
            self.problem,
            terms,
            &mut self.evaluator,
            run.state.applications(),
        );
        self.result.paths += 1;
        self.problem.monitor.advance();
        match self.visitor.visit(candidate, failure, &mut self.result.doubts) {
            Continue(()) => Continue(()),
            Break(()) => self.stop(),
        }
    }

    fn stop(&mut self) -> ControlFlow<()> {
        self.result.was_stopped = true;
        self.pool.close();
        Break(())
    }

    fn check_time(&mut self) -> ControlFlow<()> {
        if !self.problem.must_stop() {
            return Continue(());
        }
        self.leave_the_rest();
        Break(())
    }

    fn leave_the_rest(&mut self) {
        let reason = format!("{} with paths left to explore", self.problem.stop_reason());
        self.result.doubts.leave_open(self.problem.program.signature.span, reason);
        self.pool.close();
    }
}
