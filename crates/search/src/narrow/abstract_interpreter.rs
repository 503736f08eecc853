//! Covering every run of a dynamic program with finitely many paths.
//!
//! A recursive call is not unfolded. Its arguments join classes, its body is run once on those, and
//! its results join another. A path that looks at a value of a class waits there, and goes on with
//! each member that the class has or later gains. When nothing is left to do, the classes hold every
//! value of every real run, so a failure that no path met cannot happen.

use std::collections::BTreeSet;
use std::rc::Rc;

use casuist_core::ir::{Dynamic, Program};
use casuist_core::{FailureKind, Span};
use casuist_machine::{Event, Hazard, Knowledge, Observation, Purpose, Request, Value};
use casuist_smt::{SolverStats, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Side;
use super::abstraction::{Abstraction, Ancestry, Grammar};
use super::classes::{ClassId, Member, Skeleton};
use super::instantiation::Instantiation;
use super::walker::{Move, Run, Walker};
use crate::{Bound, Doubts, Evidence, Problem};

const MAX_WAITING: usize = 300_000;
const MAX_LISTED_ARGUMENTS: u32 = 24;
const DECISION_WORK: u64 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attempt {
    /// Whether to leave floats out of the inputs.
    pub is_exact: bool,
    /// Whether a recursive call of the entry is taken to meet its own specification.
    pub by_induction: bool,
}

impl Attempt {
    /// Floats are left out at first, if the program's inputs can be floats at all.
    pub fn first(program: &Program) -> Attempt {
        Attempt { is_exact: program.uses(|it| matches!(it, Dynamic::Any(_))), by_induction: false }
    }
}

/// The state that the bodies of summarised calls start from.
struct Base {
    id: u32,
    ancestry: Ancestry,
    run: Run,
}

#[derive(PartialEq, Eq, Hash)]
struct Call {
    base: u32,
    /// The callee, then the arguments.
    values: Vec<Skeleton>,
    /// For a library's function, where its failures are placed.
    place: Option<Span>,
    is_caught: bool,
}

#[derive(Clone)]
struct Summary {
    holes: Rc<[ClassId]>,
    returns: ClassId,
    /// The faults that leave it, where a caller has a handler.
    throws: Option<ClassId>,
}

#[derive(Clone)]
struct Task {
    run: Run,
    base: Option<Rc<Base>>,
    /// What this path is a part of, unless it is the entry.
    summary: Option<Summary>,
}

enum Wait {
    /// To learn what this unknown is.
    Value(u32),
    /// For a call to return anything at all.
    Return,
    Fault,
}

struct Listener {
    task: Rc<Task>,
    wait: Wait,
    /// How many members it has gone on with.
    seen: usize,
}

pub struct AbstractInterpreter<'p> {
    /// The failures that some path meets. They may not be real.
    pub suspects: BTreeSet<(Span, FailureKind)>,
    /// What was not followed.
    doubts: Doubts,
    is_exhausted: bool,
    /// If set, gains the sides that some path takes.
    pub taken: Option<FxHashSet<Side>>,
    pub attempt: Attempt,
    walker: Walker<'p>,
    grammar: Grammar,
    ready: Vec<(Rc<Task>, Move)>,
    listeners: FxHashMap<ClassId, Vec<Listener>>,
    summaries: FxHashMap<Call, Summary>,
    bases: u32,
    waiting: usize,
    decisions: u64,
}

impl<'p> AbstractInterpreter<'p> {
    pub fn new(problem: Problem<'p>, attempt: Attempt) -> AbstractInterpreter<'p> {
        let mut walker = Walker::new(problem, Purpose::Proof { is_exact: attempt.is_exact });
        walker.machine.uses_stand_ins = attempt.by_induction;
        let task = Task { run: walker.start(), base: None, summary: None };
        AbstractInterpreter {
            suspects: BTreeSet::new(),
            doubts: Doubts::default(),
            is_exhausted: false,
            taken: None,
            attempt,
            walker,
            grammar: Grammar::default(),
            ready: vec![(Rc::new(task), Move::Proceed(Term::TRUE))],
            listeners: FxHashMap::default(),
            summaries: FxHashMap::default(),
            bases: 0,
            waiting: 0,
            decisions: 0,
        }
    }

    pub fn work(&self) -> u64 {
        self.walker.work() + self.decisions * DECISION_WORK + self.grammar.classes.additions
    }

    pub fn stats(&self) -> SolverStats {
        self.walker.solver.stats()
    }

    /// That every run fails only at the suspects, and takes only the sides that were taken.
    pub fn evidence(&self) -> Evidence {
        if !self.is_exhausted || self.is_vacuous() {
            return self.open_places();
        }
        let evidence = Evidence::exhausted(&self.walker.problem, &self.doubts);
        if self.attempt.is_exact { evidence.within(Bound::ExactNumbers) } else { evidence }
    }

    pub(crate) fn open_places(&self) -> Evidence {
        let evidence = Evidence::partial(&self.walker.problem, &self.doubts);
        match (self.is_vacuous(), self.attempt.is_exact) {
            (false, _) => evidence,
            (true, true) => self.walker.unless_vacuous(evidence, "no exact number"),
            (true, false) => self.walker.unless_vacuous(evidence, "no input"),
        }
    }

    /// Whether all that keeps it from a proof is that the entry accepts none of its inputs.
    pub(crate) fn is_vacuous(&self) -> bool {
        let is_clean = self.suspects.is_empty() && self.doubts.open().is_empty();
        self.is_exhausted && is_clean && self.walker.is_vacuous()
    }

    /// Whether any call was summarised, so that another [`Attempt`] might see more.
    pub fn has_summaries(&self) -> bool {
        !self.summaries.is_empty()
    }

    /// Works until [`AbstractInterpreter::work`] reaches `until`, and says whether nothing is left to do.
    pub fn advance(&mut self, until: u64) -> bool {
        self.walker.machine.trace = self.taken.is_some().then(Vec::new);
        while self.work() < until && !self.walker.problem.must_stop() {
            if self.waiting > MAX_WAITING {
                self.doubts.leave_open(self.walker.span(), "a proof would take too much memory");
                return true;
            }
            if let Some((task, next)) = self.ready.pop() {
                self.follow(Rc::unwrap_or_clone(task), next);
            } else if self.grammar.classes.grown.is_empty() {
                // What is assumed of exact inputs says nothing of a call that is given a float.
                if self.attempt.by_induction
                    && self.attempt.is_exact
                    && self.walker.machine.has_met_floats()
                {
                    self.doubts.leave_open(self.walker.span(), "the recursion may be over floats");
                }
                self.is_exhausted = true;
                return true;
            } else {
                self.wake();
            }
        }
        false
    }

    fn follow(&mut self, mut task: Task, next: Move) {
        if self.walker.make(&mut task.run, next) == Ok(false) {
            return;
        }
        loop {
            let event = self.walker.machine.run(&mut task.run.state);
            self.note_sides();
            let request = match event {
                Event::Request(request) => request,
                Event::Branch { condition, .. } => return self.fork(task, Move::sides(condition)),
                Event::Pause => return self.ready.push((Rc::new(task), Move::Proceed(Term::TRUE))),
                Event::Hazard { condition, hazard } => {
                    if self.walker.may_hold(&task.run, condition) {
                        self.meet(&mut task, hazard);
                    }
                    return self.fork(task, vec![Move::Proceed(!condition)]);
                }
                Event::Finished => {
                    let result = task.run.state.results().first().cloned();
                    if let Some((summary, result)) = task.summary.clone().zip(result) {
                        self.abstraction(&mut task).add(summary.returns, result);
                    }
                    return;
                }
                Event::Assume { .. } | Event::Unlifted { .. } => continue,
            };
            match request {
                Request::Choice { alternatives, .. } => {
                    return self.fork(task, alternatives.into_iter().map(Move::from).collect());
                }
                Request::Abandon => return,
                Request::Pin { .. } | Request::Solve(_) => {
                    unreachable!("a proof makes nothing concrete")
                }
                Request::Doubt(limit) => self.doubts.leave_open(limit.span, limit.reason),
                Request::Expand { unknown, class } => {
                    return self.listen(class, Rc::new(task), Wait::Value(unknown));
                }
                Request::Share { class, value } => self.abstraction(&mut task).add(class, value),
                Request::Forget(values) => self.abstraction(&mut task).share_within(values),
                Request::Recursion { callee, arguments, place } => {
                    return self.summarise(task, callee, &arguments, place);
                }
            }
        }
    }

    fn fork(&mut self, mut task: Task, mut moves: Vec<Move>) {
        self.decisions += 1;
        self.walker.prune(&task.run, &mut moves);
        task.run.state.decisions += u32::from(moves.len() > 1);
        let task = Rc::new(task);
        self.ready.extend(moves.into_iter().rev().map(|next| (task.clone(), next)));
    }

    fn meet(&mut self, task: &mut Task, hazard: Hazard) {
        let throws = task.summary.as_ref().and_then(|summary| summary.throws);
        match (hazard, throws.zip(task.run.state.fault.take())) {
            (Hazard::Fails(_), Some((throws, fault))) => {
                self.abstraction(task).add(throws, Value::Fault(fault))
            }
            (Hazard::Fails(site), None) => drop(self.suspects.insert((site.span, site.kind))),
            (Hazard::Unknown(limit) | Hazard::MayFail(limit) | Hazard::TooLong(limit), _) => {
                self.doubts.leave_open(limit.span, limit.reason)
            }
        }
    }

    fn note_sides(&mut self) {
        let (Some(trace), Some(taken)) = (&mut self.walker.machine.trace, &mut self.taken) else {
            return;
        };
        taken.extend(trace.drain(..).filter_map(|observation| match observation {
            Observation::Took { point, side, .. } => {
                Some((self.walker.problem.program[point].span, side))
            }
            _ => None,
        }));
    }

    fn abstraction<'a>(&'a mut self, task: &'a mut Task) -> Abstraction<'a, 'p> {
        let ancestry = self.base(task).ancestry;
        let (walker, grammar) = (&mut self.walker, &mut self.grammar);
        Abstraction { walker, grammar, run: &mut task.run, ancestry, pending: Vec::new() }
    }

    /// The task's base, which is taken anew while its globals are still being computed.
    fn base(&mut self, task: &mut Task) -> Rc<Base> {
        let globals = |run: &Run| run.state.globals().len();
        if let Some(base) =
            task.base.as_ref().filter(|base| globals(&base.run) == globals(&task.run))
        {
            return base.clone();
        }
        self.bases += 1;
        let cells = task.run.state.heap.cells.count();
        let ancestry =
            task.base.as_ref().map_or(Ancestry { id: self.bases, cells }, |base| base.ancestry);
        task.run.state.heap.epoch = 1;
        let (walker, grammar) = (&mut self.walker, &mut self.grammar);
        let mut abstraction =
            Abstraction { walker, grammar, run: &mut task.run, ancestry, pending: Vec::new() };
        for cell in 0..cells {
            abstraction.share_cell(cell);
        }
        abstraction.finish();
        let mut run = task.run.clone();
        run.state.clear_stack();
        task.base.insert(Rc::new(Base { id: self.bases, ancestry, run })).clone()
    }

    fn summarise(&mut self, mut task: Task, callee: Value, arguments: &[Value], place: Span) {
        let (program, base) = (self.walker.problem.program, self.base(&mut task));
        let Value::Closure(function, _) = callee else { unreachable!("only a closure recurses") };
        let place = self.walker.machine.is_library(function).then_some(place);
        let passes_caught_faults = task.summary.as_ref().is_some_and(|it| it.throws.is_some());
        let is_caught = task.run.state.has_handler() || passes_caught_faults;
        let (mut abstraction, mut holes) = (self.abstraction(&mut task), Vec::new());
        let mut values = vec![abstraction.of_argument(&callee, &mut holes)];
        for (at, argument) in arguments.iter().enumerate() {
            let takes_list =
                program[function].variadic.is_some() || program.call_other == Some(function);
            values.push(match takes_list && at + 1 == arguments.len() {
                true => abstraction.of_arguments(argument, &mut holes, MAX_LISTED_ARGUMENTS),
                false => abstraction.of_argument(argument, &mut holes),
            });
        }
        abstraction.finish();
        let call = Call { base: base.id, values, place, is_caught };
        let summary = self
            .summaries
            .get(&call)
            .cloned()
            .unwrap_or_else(|| self.begin_summary(call, base, holes.len()));
        let mut abstraction = self.abstraction(&mut task);
        abstraction.pending.extend(summary.holes.iter().copied().zip(holes));
        abstraction.finish();
        task.run.state.decisions += 1;
        let task = Rc::new(task);
        summary
            .throws
            .into_iter()
            .for_each(|throws| self.listen(throws, task.clone(), Wait::Fault));
        self.listen(summary.returns, task, Wait::Return);
    }

    fn begin_summary(&mut self, call: Call, base: Rc<Base>, holes: usize) -> Summary {
        let classes = &mut self.grammar.classes;
        let summary = Summary {
            holes: (0..holes).map(|_| classes.fresh()).collect(),
            returns: classes.fresh(),
            throws: call.is_caught.then(|| classes.fresh()),
        };
        let (mut run, mut holes) = (base.run.clone(), summary.holes.iter());
        let mut values: Vec<Value> = self.instantiate(&mut run, |it| {
            call.values.iter().map(|top| it.value(top, &mut holes)).collect()
        });
        run.state.outer_place = call.place;
        let callee = values.remove(0);
        self.walker.machine.begin_summary(&mut run.state, callee, values);
        let task = Task { run, base: Some(base), summary: Some(summary.clone()) };
        self.ready.push((Rc::new(task), Move::Proceed(Term::TRUE)));
        self.summaries.insert(call, summary.clone());
        summary
    }

    fn instantiate<T>(&mut self, run: &mut Run, make: impl FnOnce(&mut Instantiation) -> T) -> T {
        let cx = &mut self.walker.machine.cx;
        cx.next_unknown = run.state.next_unknown;
        let made = make(&mut Instantiation { cx, heap: &mut run.state.heap });
        run.state.next_unknown = cx.next_unknown;
        made
    }

    fn listen(&mut self, class: ClassId, task: Rc<Task>, wait: Wait) {
        self.waiting += 1;
        self.listeners.entry(class).or_default().push(Listener { task, wait, seen: 0 });
        self.grammar.classes.grown.push(class);
    }

    /// Lets paths go on with what classes have gained. Doing so late makes for fewer, wider paths.
    fn wake(&mut self) {
        let mut grown = std::mem::take(&mut self.grammar.classes.grown);
        grown.sort_unstable();
        grown.dedup();
        for class in grown {
            let members = self.grammar.classes.members(class).to_vec();
            let mut listeners = self.listeners.remove(&class).unwrap_or_default();
            for listener in listeners.iter_mut().filter(|it| it.seen < members.len()) {
                self.resume(listener, class, &members[listener.seen..]);
                listener.seen = members.len();
            }
            let before = listeners.len();
            listeners.retain(|it| it.seen == 0 || !matches!(it.wait, Wait::Return));
            self.waiting -= before - listeners.len();
            self.listeners.insert(class, listeners);
        }
    }

    fn resume(&mut self, listener: &Listener, class: ClassId, members: &[Member]) {
        let mut task = Task::clone(&listener.task);
        // Later members are other ways on from here.
        task.run.state.decisions += 1;
        match listener.wait {
            Wait::Value(unknown) => {
                let alternatives =
                    self.instantiate(&mut task.run, |it| it.alternatives(unknown, members));
                self.fork(task, alternatives.into_iter().map(Move::from).collect());
            }
            Wait::Return => {
                let result = task.run.state.heap.unknown(Knowledge::Abstract(class));
                task.run.state.give(result);
                self.fork(task, vec![Move::Proceed(Term::TRUE)]);
            }
            Wait::Fault => {
                for member in members {
                    let mut task = task.clone();
                    let fault = self.instantiate(&mut task.run, |it| {
                        it.value(&member.skeleton, &mut member.holes.iter())
                    });
                    if let Value::Fault(fault) = fault {
                        self.walker.machine.throw(&mut task.run.state, fault);
                        self.fork(task, vec![Move::Proceed(Term::TRUE)]);
                    }
                }
            }
        }
    }
}
