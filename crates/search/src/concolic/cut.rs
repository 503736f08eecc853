//! Choosing the depth at which the tree of paths is dealt out.
//!
//! Depth here counts every decision, even those that the path has settled. Runs at one depth are
//! then at about the same place in the program, and have about as much before them.
//!
//! A sample of runs goes down the tree level by level, and is thinned whenever it grows. How often
//! it was thinned tells how wide the tree is. Branches are turned only by moving a model, which
//! reads no clock and asks no solver, so every machine comes to the same depth.

use casuist_machine::{Event, ListBounds, Machine, State, TermContext};
use casuist_smt::{Answer, Effort, Evaluator, Model, Path, PathMemory, Solver, Term};

use super::{Aim, Share};
use crate::{Problem, Unknowns};

/// Subtrees differ greatly in size, so a share needs many to come near the mean.
const SUBTREES_PER_SHARE: u64 = 64;
const MAX_SAMPLE: usize = 256;

#[derive(Clone)]
struct Scout {
    state: State,
    path: Path,
    model: Model,
}

struct Probe<'a> {
    problem: &'a Problem<'a>,
    machine: Machine<'a>,
    solver: Solver,
    memory: PathMemory,
    evaluator: Evaluator,
}

/// `None` if the search had to stop first.
pub fn cut_depth(problem: &Problem, bounds: &ListBounds, shares: u32) -> Option<u32> {
    if shares == 1 {
        return Some(0);
    }
    let mut cx = TermContext::new(bounds.clone());
    let unknowns = Unknowns::new(&mut cx, problem, false);
    let model = unknowns.starting_model(problem, &cx.terms);
    let mut machine = Machine::new(problem.program, Aim::Paths.mode(), cx);
    let state = machine.start(unknowns.inputs, unknowns.calls);
    let mut sample = vec![Scout { state, path: Path::default(), model }];
    let (solver, memory, evaluator) =
        (problem.new_solver(), Default::default(), Default::default());
    let mut probe = Probe { problem, machine, solver, memory, evaluator };

    let wanted = SUBTREES_PER_SHARE * u64::from(shares);
    let (mut depth, mut stands_for) = (0, 1);
    while stands_for * (sample.len() as u64) < wanted {
        if sample.is_empty() {
            // The tree is small, or most of it lies behind decisions that take a solver.
            return Some(2 * (depth + wanted.ilog2()));
        }
        if sample.len() > MAX_SAMPLE {
            let kept = sample.into_iter().enumerate();
            let kept = kept.filter(|(at, _)| Share { index: 0, count: 2 }.holds(*at));
            (sample, stands_for) = (kept.map(|(_, scout)| scout).collect(), stands_for * 2);
        }
        sample = sample.into_iter().flat_map(|scout| probe.children(scout)).collect();
        if problem.must_stop() {
            return None;
        }
        depth += 1;
    }
    Some(depth)
}

impl Probe<'_> {
    /// The runs that go on from the next decision.
    fn children(&mut self, mut scout: Scout) -> Vec<Scout> {
        let children = loop {
            match self.machine.run(&mut scout.state) {
                Event::Branch { condition, .. } => {
                    break [(scout.clone(), false), (scout, true)].map(|(mut side, holds)| {
                        side.state.take(holds);
                        self.assume(side, condition.signed(holds), false)
                    });
                }
                Event::Hazard { condition, .. } => {
                    break [self.assume(scout, !condition, false), None];
                }
                Event::Assume { excluded, .. } => {
                    break [self.assume(scout, !excluded, true), None];
                }
                Event::Pause if !self.problem.must_stop() => {}
                _ => break [None, None],
            }
        };
        children.into_iter().flatten().collect()
    }

    /// The whole tree lies behind a precondition, so that alone is worth the solver.
    fn assume(&mut self, mut scout: Scout, condition: Term, may_ask: bool) -> Option<Scout> {
        let terms = &mut self.machine.cx.terms;
        let condition = scout.path.reduce(terms, &mut self.memory, condition);
        if let Some(holds) = condition.as_bool() {
            return holds.then_some(scout);
        }
        self.evaluator.set_model(scout.model.clone());
        if !self.evaluator.holds(terms, condition) {
            let query = scout.path.query(terms, &[condition]);
            scout.model = match may_ask {
                false => self.solver.repair_model(terms, &query, &scout.model)?,
                true => match self.solver.solve(terms, &query, &scout.model, Effort::Normal) {
                    Answer::Possible(model) => model,
                    _ => return None,
                },
            };
        }
        scout.path.assume(terms, &mut self.memory, condition);
        Some(scout)
    }
}
