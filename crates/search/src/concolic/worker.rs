//! One thread of a concolic search, with a term store and a solver of its own.

mod decisions;

use std::collections::VecDeque;
use std::ops::ControlFlow::Break;
use std::sync::Arc;

use casuist_core::Span;
use casuist_core::ir::PointId;
use casuist_machine::{Machine, State, TermContext};
use casuist_smt::{Evaluator, Model, Path, PathMemory, Solver};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pool::{Pool, Subtree};
use super::{Aim, Part, Search, Tally, Trail, Visitor};
use crate::{Doubts, Problem, Unknowns};
use decisions::End;

/// A thread forgets its terms and answers when it has this many, which keeps memory flat.
const MAX_REMEMBERED: usize = 300_000;
/// In looking for failures, one path in so many starts from the oldest snapshot.
const TURNS_BETWEEN_JUMPS: u64 = 16;
const MAX_SNAPSHOTS_FOR_JUMPS: usize = 2000;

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
    trail: Trail,
    /// How many decisions there have been, settled or not.
    progress: u32,
}

struct Worker<'a, V> {
    problem: &'a Problem<'a>,
    aim: Aim,
    part: Part,
    pool: &'a Pool,
    visitor: &'a mut V,
    result: &'a mut Tally,
    met: &'a mut FxHashSet<Situation>,
    /// Those that the pool has not heard of yet.
    doubts: Doubts,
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

pub(super) fn work(search: Search, mut visitor: impl Visitor) -> Tally {
    let Search { problem, bounds, aim, part, pool } = search;
    let (mut result, mut met) = (Tally::default(), FxHashSet::default());
    let mut has_more = true;
    while has_more {
        let mut cx = TermContext::new(bounds.clone());
        let unknowns = Unknowns::new(&mut cx, problem, false);
        let mut worker = Worker {
            problem,
            aim,
            part,
            pool,
            doubts: Doubts::default(),
            visitor: &mut visitor,
            result: &mut result,
            met: &mut met,
            machine: Machine::new(problem.program, aim.mode(), cx),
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
        worker.hand_in_doubts();
    }
    result
}

fn subtree((run, model): &(Run, Model)) -> Subtree {
    Subtree { model: Some(model.clone().into()), depth: run.depth, turns_off: false }
}

impl<V: Visitor> Worker<'_, V> {
    /// Says whether it stopped only to forget what it has built.
    fn work_until_full(&mut self) -> bool {
        let start = self.machine.start(self.unknowns.inputs.clone(), self.unknowns.calls.clone());
        let first_model = self.unknowns.starting_model(self.problem, &self.machine.cx.terms);
        let full_at = MAX_REMEMBERED + 2 * self.remembered();
        while let Some((Subtree { model, depth, turns_off }, _busy)) = self.pool.take() {
            let run = Run {
                state: start.clone(),
                path: Path::default(),
                depth: 0,
                trail: Trail::default(),
                progress: 0,
            };
            let mut next = Some((run, model.as_deref().unwrap_or(&first_model).clone()));
            (self.given_depth, self.is_returning) = (depth, turns_off);
            while let Some((run, model)) = next {
                self.evaluator.set_model(model);
                if self.visitor.wants_frontier() {
                    self.pause(run.depth);
                }
                let (waited, calls) = (self.waiting.len(), self.solver.stats().process_calls);
                if let Break(End::LeftAt(depth)) = self.follow(run) {
                    self.pool.close();
                    self.pool.give([self.rest_of_run(depth)]);
                }
                if self.solver.stats().process_calls > calls && !self.is_returning {
                    self.put_off_neighbours(waited);
                }
                self.is_returning = false;
                if self.pool.is_closed() || self.remembered() > full_at {
                    self.hand_in_doubts();
                    self.pool.give(self.snapshots());
                    return !self.pool.is_closed();
                }
                next = self.next_snapshot();
                if self.pool.is_wanted() {
                    let spare = self.waiting.pop_front().or_else(|| self.novel.pop_back());
                    spare.iter().for_each(|spare| self.pool.give([subtree(spare)]));
                }
            }
            self.hand_in_doubts();
        }
        false
    }

    fn snapshots(&self) -> impl Iterator<Item = Subtree> {
        self.waiting.iter().chain(&self.novel).map(subtree)
    }

    /// What the run in progress has yet to do, once it has made so many decisions.
    fn rest_of_run(&self, depth: u32) -> Subtree {
        let model = Some(self.evaluator.model().clone().into());
        Subtree { model, depth: depth.max(self.given_depth), turns_off: self.is_returning }
    }

    fn pause(&mut self, depth: u32) {
        self.hand_in_doubts();
        let held = self.snapshots().chain([self.rest_of_run(depth)]).collect();
        self.pool.pause(held, |frontier| self.visitor.see_frontier(frontier));
    }

    fn hand_in_doubts(&mut self) {
        self.doubts.bound(&self.machine.cx.bounded_lists);
        self.pool.absorb(std::mem::take(&mut self.doubts));
    }

    /// The paths that branch off one that needed the solver are likely to need it too.
    fn put_off_neighbours(&mut self, kept: usize) {
        while self.waiting.len() > kept
            && self.waiting.back().is_some_and(|last| self.pool.put_off(subtree(last)))
        {
            self.waiting.pop_back();
        }
    }

    fn remembered(&self) -> usize {
        self.machine.cx.terms.size() + self.memory.size() + self.solver.size()
    }

    fn next_snapshot(&mut self) -> Option<(Run, Model)> {
        let jumps = self.aim == Aim::Failures
            && self.result.paths.is_multiple_of(TURNS_BETWEEN_JUMPS)
            && self.waiting.len() < MAX_SNAPSHOTS_FOR_JUMPS;
        self.novel
            .pop_front()
            .or_else(|| if jumps { self.waiting.pop_front() } else { self.waiting.pop_back() })
    }
}
