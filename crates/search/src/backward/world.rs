//! What all the lookups of one search share.

use casuist_core::ir::{FunctionId, Kinds, PointId, Tag};
use casuist_machine::Algebra;
use casuist_smt::{Domain, Evaluator, PathMemory, Solver, Term};
use rustc_hash::FxHashMap;

use super::effects::{Demand, Effects};
use super::flow::Flow;
use super::layout::Layout;
use super::outline::Outline;
use super::stacks::{Context, Frame, Key, Stacks};
use crate::Problem;

/// What is known of the program before any search.
pub(super) struct Survey<'p> {
    pub layout: Layout<'p>,
    pub flow: Flow,
    pub effects: Effects,
}

/// A point to get to, where an operand is perhaps to have certain values.
#[derive(Clone)]
pub(super) struct Target {
    pub point: PointId,
    pub demand: Option<Demand>,
}

/// Something that every run with a certain context meets.
#[derive(Clone)]
pub(super) enum Condition {
    Among(Key, Outline),
    Calls(Key, FunctionId),
}

impl Survey<'_> {
    /// What it takes for a context's calls to be made and its target reached, from the outside in.
    pub(super) fn conditions(&self, target: &Target, context: &Context) -> Vec<Condition> {
        let among = |frame, (name, wanted)| Condition::Among(Key(frame, name), wanted);
        let mut conditions: Vec<_> =
            target.demand.iter().map(|demand| among(context.0[0].0, demand.clone())).collect();
        let mut inner = None;
        for &(frame, point) in &context.0 {
            if let Some(function) = inner.replace(self.layout.function_of(point)) {
                let callee = self.layout.callee(point);
                let is_certain = self.flow.outline(callee).kinds == Kinds::FUNCTION
                    && self.flow.functions(callee).all(|other| other == function);
                conditions.extend((!is_certain).then_some(Condition::Calls(Key(frame, callee), function)));
            }
            let guards = self.layout.guards(point);
            conditions.extend(guards.map(|(name, holds)| among(frame, (name, Outline::side(holds)))));
        }
        conditions.reverse();
        conditions
    }

    /// The points that have run to their end when the target is reached, in order.
    pub(super) fn before(&self, context: &Context) -> Vec<(Frame, PointId)> {
        let within = |&(frame, at): &(Frame, PointId)| {
            self.layout.before(at).into_iter().map(move |point| (frame, point))
        };
        context.0.iter().rev().flat_map(within).collect()
    }
}

/// What an unknown says of a variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Aspect {
    /// What `input` yields there. No other unknown is part of a witness.
    Input,
    /// Its value, if it is an integer.
    Number,
    Truth,
    Is(Kinds),
    IsData(Tag),
}

/// The only domain of inputs.
pub(super) const INPUT: Domain = Domain::Offset;

pub(super) struct World {
    pub algebra: Algebra,
    pub solver: Solver,
    pub evaluator: Evaluator,
    pub paths: PathMemory,
    pub stacks: Stacks,
    pub unknowns: FxHashMap<(Key, Aspect), Term>,
    pub steps: u64,
}

impl World {
    pub(super) fn new(problem: &Problem) -> World {
        World {
            algebra: Algebra::default(),
            solver: problem.new_solver(),
            evaluator: Evaluator::default(),
            paths: PathMemory::default(),
            stacks: Stacks::default(),
            unknowns: FxHashMap::default(),
            steps: 0,
        }
    }

    pub(super) fn unknown(&mut self, key: Key, aspect: Aspect) -> Term {
        *self.unknowns.entry((key, aspect)).or_insert_with(|| {
            self.algebra.fresh(match aspect {
                Aspect::Input => INPUT,
                Aspect::Number => Domain::Integer,
                _ => Domain::Bool,
            })
        })
    }

    /// The effort so far, in steps of lookup. It stands in for time, which would not be repeatable.
    pub(super) fn work(&self) -> u64 {
        let stats = self.solver.stats();
        self.steps + 200 * stats.queries + 4000 * stats.process_calls
    }
}
