//! The jobs of a backward search: choosing callers, looking up, and trying candidates.

use std::rc::Rc;

use casuist_smt::{Answer, Effort, Model, Term};

use super::concrete::{Concrete, Obstacle};
use super::lookup::{Halt, Lookup};
use super::precondition::{Findings, Precondition};
use super::schedule::{Queue, TwoEnded};
use super::stacks::Context;
use super::thread::{Running, Task, Thread};
use super::world::{StaticFacts, Target, World};
use crate::failures::{FailureKey, Judge, Replayed};
use crate::{Doubts, Evidence, scheduler};

const STEPS_IN_A_TURN: u64 = 10_000;
const FORKS_IN_A_TURN: usize = 8;
/// What a call costs a context, and what it costs if the same site is on the stack already.
const CALL_COST: u64 = 1;
const REPEAT_COST: u64 = 4;

/// Of the machine, for a candidate's first replay and for its last.
const FIRST_REPLAY_STEPS: u64 = 1 << 17;
const LAST_REPLAY_STEPS: u64 = 1 << 26;
const MAX_RETRIES: usize = 4;
/// Lookup remembers every value, so it cannot run for as long as the machine.
const MAX_CONCRETE_STEPS: u64 = 1 << 23;

/// About two gigabytes in all.
const MAX_FRAMES: usize = 1_000_000;
const MAX_VALUES: usize = 6_000_000;
const MAX_WAITING: usize = 300_000;
const MAX_TERMS: usize = 4_000_000;
const TOO_LARGE: &str = "backward search grew too large";

struct Job {
    target: Rc<Target>,
    /// It gets one part in so many of the work.
    weight: u64,
    work: Work,
}

enum Work {
    /// Contexts that are yet to be sketched, each with a model of the one that it extends.
    Callers(TwoEnded<(Context, Model)>),
    Lookups(Box<Lookups>),
    /// A candidate that may only need more steps. Nothing is lost if it is dropped.
    Retry {
        context: Context,
        model: Model,
        steps: u64,
    },
}

struct Lookups {
    context: Context,
    findings: Findings,
    threads: TwoEnded<Thread>,
}

/// The entry's input is taken to be unknown, even if the problem fixes it.
pub struct Search<'a> {
    /// Whether each path to a site is wanted, and not only those that differ in what it depends on.
    pub wants_every_path: bool,
    has_ended: bool,
    facts: &'a StaticFacts<'a>,
    judge: &'a dyn Judge,
    world: World,
    /// By when each is next due.
    jobs: Queue<Job>,
    now: u64,
    open_contexts: usize,
    retries: usize,
    /// How many threads and contexts are waiting, and how many values are cached.
    held: [usize; 2],
    open: Vec<(FailureKey, String)>,
    contexts: u64,
    candidates: u64,
}

impl<'a> Search<'a> {
    pub fn new(facts: &'a StaticFacts<'a>, judge: &'a dyn Judge) -> Search<'a> {
        let mut search = Search {
            wants_every_path: false,
            has_ended: false,
            facts,
            judge,
            world: World::new(&facts.problem),
            jobs: Queue::default(),
            now: 0,
            open_contexts: 0,
            retries: 0,
            held: [0, 0],
            open: Vec::new(),
            contexts: 0,
            candidates: 0,
        };
        facts.targets().filter(|it| !judge.is_settled(it.site)).for_each(|it| search.aim_at(it));
        search
    }

    /// With none, no input fails at any site that is not settled.
    fn doubts(&self) -> Doubts {
        let why = match self.facts.problem.must_stop() {
            true => self.facts.problem.stop_reason(),
            false => "the search ended a while after the first failure",
        };
        let unfinished = self.jobs.iter().filter(|job| !matches!(job.work, Work::Retry { .. }));
        let open = self.open.iter().map(|(site, reason)| (*site, reason.as_str()));
        let mut doubts = Doubts::default();
        for (site, reason) in open.chain(unfinished.map(|job| (job.target.site, why))) {
            if !self.judge.is_settled(site) {
                doubts.leave_open(site.0, reason);
            }
        }
        doubts
    }

    pub fn work(&self) -> crate::Work {
        let counts = vec![
            ("call stacks", self.contexts),
            ("steps of lookup", self.world.steps),
            ("candidates", self.candidates),
        ];
        crate::Work { solver: self.world.solver.stats(), counts }
    }

    fn aim_at(&mut self, target: Target) {
        let function = self.facts.layout.function_of(target.point);
        let context = self.world.stacks.pop(&Context::default(), target.point, function);
        let mut contexts = TwoEnded::default();
        contexts.queue.push(0, (context, Model::default()));
        self.schedule(Job { target: Rc::new(target), weight: 1, work: Work::Callers(contexts) }, 0);
    }

    /// Searches until the work done reaches `until`, and says whether nothing is left to do.
    fn work_until(&mut self, until: u64) -> bool {
        while self.jobs.len() > self.retries || !self.open.is_empty() {
            if self.world.work() >= until || self.facts.problem.must_stop() {
                return false;
            }
            let Some((now, mut job)) = self.jobs.pop() else { break };
            self.now = now;
            let before = self.world.work();
            self.account(&job.work, |total, part| *total -= part);
            if !self.judge.is_settled(job.target.site) && self.take_turn(&job.target, &mut job.work)
            {
                let work = self.world.work() - before + 1;
                match &mut job.work {
                    Work::Callers(contexts) => contexts.charge(work),
                    Work::Lookups(lookups) => lookups.threads.charge(work),
                    Work::Retry { .. } => {}
                }
                let delay = work * job.weight;
                self.schedule(job, delay);
            }
        }
        true
    }

    fn schedule(&mut self, job: Job, delay: u64) {
        self.account(&job.work, |total, part| *total += part);
        self.jobs.push(self.now + delay, job);
    }

    fn account(&mut self, work: &Work, change: fn(&mut usize, usize)) {
        match work {
            Work::Callers(contexts) => change(&mut self.held[0], contexts.queue.len()),
            Work::Lookups(lookups) => {
                change(&mut self.open_contexts, 1);
                change(&mut self.held[0], lookups.threads.queue.len());
                change(&mut self.held[1], lookups.findings.values.len());
            }
            Work::Retry { .. } => change(&mut self.retries, 1),
        }
    }

    fn leave_open(&mut self, target: &Target, reason: impl Into<String>) {
        let doubt = (target.site, reason.into());
        if !self.open.contains(&doubt) {
            self.open.push(doubt);
        }
    }

    /// Says whether there is more to do.
    fn take_turn(&mut self, target: &Rc<Target>, work: &mut Work) -> bool {
        let (waiting, values) = match work {
            Work::Callers(contexts) => (contexts.queue.len(), 0),
            Work::Lookups(lookups) => (lookups.threads.queue.len(), lookups.findings.values.len()),
            Work::Retry { context, model, steps } => {
                *steps *= 4;
                return self.replay(target, context, model, *steps) == Replayed::TooLong
                    && *steps < LAST_REPLAY_STEPS;
            }
        };
        if self.world.stacks.count() > MAX_FRAMES
            || self.world.cx.terms.size() + self.world.paths.size() / 4 > MAX_TERMS
            || self.held[0] + waiting > MAX_WAITING
            || self.held[1] + values > MAX_VALUES
        {
            self.leave_open(target, TOO_LARGE);
            return false;
        }
        match work {
            Work::Callers(contexts) => {
                self.choose_caller(target, contexts);
                !contexts.queue.is_empty()
            }
            Work::Lookups(lookups) => {
                self.look_up(target, lookups);
                !lookups.threads.queue.is_empty()
            }
            Work::Retry { .. } => false,
        }
    }

    /// Sketches one context. If it may be, either its lookups begin or each caller is tried.
    fn choose_caller(&mut self, target: &Rc<Target>, contexts: &mut TwoEnded<(Context, Model)>) {
        let Some((cost, (context, near))) = contexts.pop() else { return };
        let StaticFacts { layout, flow, .. } = self.facts;
        self.contexts += 1;
        self.facts.problem.monitor.advance();
        self.world.steps += 10 * context.0.len() as u64;
        let sketch = Precondition::new(self.facts, &mut self.world, target, &context);
        let terms = &mut self.world.cx.terms;
        let model =
            match self.world.solver.solve_roughly(terms, &sketch.constraints, &near, Effort::Low) {
                Answer::Impossible => return,
                Answer::Possible(model) => model,
                Answer::Undecided(_) => near,
            };
        let function = layout.function_of(context.0[context.0.len() - 1].1);
        if function == layout.program.main {
            return self.begin_lookups(target, context, sketch, model);
        }
        for site in flow.callers(function) {
            let is_repeat = context.0.iter().any(|(_, at)| *at == site);
            let longer = self.world.stacks.pop(&context, site, layout.function_of(site));
            contexts.queue.push(
                cost + if is_repeat { REPEAT_COST } else { CALL_COST },
                (longer, model.clone()),
            );
        }
    }

    fn begin_lookups(
        &mut self,
        target: &Rc<Target>,
        context: Context,
        sketch: Precondition,
        model: Model,
    ) {
        let findings = sketch.into_findings(&mut self.world);
        let mut thread = Thread::new(model, Running::Risks);
        let conditions = self.facts.conditions(target, &context);
        conditions.into_iter().rev().for_each(|condition| thread.add_condition(condition));
        thread.add(Task::Assume(self.world.cx.terms.all(&findings.certain)));
        let mut lookups = Lookups { context, findings, threads: TwoEnded::default() };
        lookups.threads.queue.push(0, thread);
        // Its first turn comes at once, and is paid for by whoever began it.
        self.world.steps += STEPS_IN_A_TURN / 4;
        let (weight, work) = (self.open_contexts as u64 + 1, Work::Lookups(Box::new(lookups)));
        self.schedule(Job { target: target.clone(), weight, work }, 0);
    }

    fn look_up(
        &mut self,
        target: &Rc<Target>,
        Lookups { context, findings, threads }: &mut Lookups,
    ) {
        let Some((_, thread)) = threads.pop() else { return };
        let mut lookup = Lookup {
            facts: self.facts,
            world: &mut self.world,
            context,
            findings,
            fixed: None,
            thread,
            forked: Vec::new(),
        };
        let went = lookup.advance(STEPS_IN_A_TURN, FORKS_IN_A_TURN);
        let Lookup { thread, forked, .. } = lookup;
        let going_on = match went {
            Ok(()) => self.try_candidate(target, context, thread),
            Err(Halt::Dead) => None,
            Err(Halt::Paused) if thread.known.size() < MAX_VALUES / 2 => Some(thread),
            Err(Halt::Paused) => {
                self.leave_open(target, TOO_LARGE);
                None
            }
            Err(Halt::Undecided(why)) => {
                self.leave_open(target, why);
                None
            }
        };
        for thread in forked.into_iter().chain(going_on) {
            threads.queue.push(thread.cost(), thread);
        }
    }

    /// Replays a thread that has met all its conditions. Gives it back if it has more to do.
    fn try_candidate(
        &mut self,
        target: &Rc<Target>,
        context: &Context,
        mut thread: Thread,
    ) -> Option<Thread> {
        self.candidates += 1;
        let constraints: Vec<Term> = thread.path.constraints().collect();
        let terms = &mut self.world.cx.terms;
        if let Answer::Possible(model) =
            self.world.solver.solve(terms, &constraints, &Model::default(), Effort::Minimal)
        {
            thread.model = model;
        }
        let steps = FIRST_REPLAY_STEPS + 8 * thread.steps;
        let replayed = self.replay(target, context, &thread.model, steps);
        let mut skipped = self.facts.before(context);
        skipped.retain(|at| {
            thread.running != Running::Everything && thread.brought_back.iter().all(|it| it != at)
        });
        if replayed == Replayed::Hit {
            if !self.wants_every_path || thread.running == Running::Everything {
                return None;
            }
            thread.running = Running::Everything;
            self.facts.before(context).into_iter().rev().for_each(|at| thread.add_run(at));
            return Some(thread);
        }
        if replayed == Replayed::TooLong && self.retries < MAX_RETRIES {
            let work = Work::Retry { context: context.clone(), model: thread.model.clone(), steps };
            self.schedule(Job { target: target.clone(), weight: 1, work }, 0);
        }
        let concrete = Concrete {
            facts: self.facts,
            context,
            model: &thread.model,
            max_steps: (steps / 4).min(MAX_CONCRETE_STEPS),
        };
        let Some(Obstacle { at, .. }) = concrete.obstacle(&mut self.world, skipped) else {
            self.leave_open(
                target,
                match replayed {
                    Replayed::TooLong => "a candidate input takes too many steps to run",
                    _ => "a candidate input did not get there when it was run",
                },
            );
            return None;
        };
        thread.brought_back.push_mut(at);
        thread.add_run(at);
        Some(thread)
    }

    fn replay(
        &mut self,
        target: &Target,
        context: &Context,
        model: &Model,
        steps: u64,
    ) -> Replayed {
        let max_steps = (steps / 4).min(MAX_CONCRETE_STEPS);
        let replayed = match (Concrete { facts: self.facts, context, model, max_steps })
            .stream(&mut self.world)
        {
            Ok(stream) => self.judge.replay(stream, target.site, steps),
            Err(Obstacle { is_slow: true, .. }) => Replayed::TooLong,
            Err(_) => Replayed::Missed,
        };
        self.world.steps += if replayed == Replayed::TooLong { steps / 8 } else { 100 };
        replayed
    }
}

impl scheduler::Search for Search<'_> {
    fn advance(&mut self, until: u64) -> bool {
        self.has_ended = self.work_until(until);
        false
    }

    fn has_ended(&self) -> bool {
        self.has_ended
    }

    fn evidence(&self) -> Evidence {
        let of = if self.has_ended { Evidence::exhausted } else { Evidence::partial };
        of(&self.facts.problem, &self.doubts())
    }

    /// The failures that only this search finds lie deep.
    fn patience(&self) -> u64 {
        3_000_000
    }
}
