//! What all the lookups of one search share.

use casuist_core::ir::{FunctionId, Kinds, PointId, Tag};
use casuist_machine::{Limit, TermContext};
use casuist_smt::{Domain, Evaluator, PathMemory, Solver, Term};
use rustc_hash::FxHashMap;

use super::abstract_value::AbstractValue;
use super::effects::{self, Demand, Effects};
use super::flow::Flow;
use super::layout::Layout;
use super::stacks::{Context, Key, StackId, Stacks};
use crate::Problem;
use crate::failures::FailureKey;

/// What is known of the program before any search.
pub struct StaticFacts<'p> {
    pub(super) problem: Problem<'p>,
    pub(super) layout: Layout<'p>,
    pub(super) flow: Flow,
    pub(super) effects: Effects,
}

/// A point to get to, where an operand is perhaps to have certain values.
#[derive(Clone)]
pub(super) struct Target {
    pub point: PointId,
    pub site: FailureKey,
    pub demand: Option<Demand>,
}

/// Something that every run with a certain context meets.
#[derive(Clone)]
pub(super) enum Condition {
    Among(Key, AbstractValue),
    Calls(Key, FunctionId),
}

impl<'p> StaticFacts<'p> {
    /// Fails with what is left to forward search, or if the time is up first.
    pub fn new(problem: Problem<'p>) -> Result<StaticFacts<'p>, Limit> {
        let (layout, span) = (Layout::new(problem.program)?, problem.program.signature.span);
        let stopped = || Limit { span, reason: problem.stop_reason().into() };
        let flow = Flow::new(&layout, &problem).ok_or_else(stopped)?;
        Ok(StaticFacts { problem, effects: Effects::new(&layout, &flow), layout, flow })
    }

    /// Each way to fail that the flow analysis does not rule out.
    pub(super) fn targets(&self) -> impl Iterator<Item = Target> {
        let StaticFacts { layout, flow, .. } = self;
        effects::live(layout, flow).flat_map(move |point| {
            let span = layout.program[point].span;
            let target = move |(kind, demand)| Target { point, site: (span, kind), demand };
            effects::failures(layout, flow, point).into_iter().map(target)
        })
    }

    /// What it takes for a context's calls to be made and its target reached, from the outside in.
    pub(super) fn conditions(&self, target: &Target, context: &Context) -> Vec<Condition> {
        let among = |frame, (name, wanted)| Condition::Among(Key(frame, name), wanted);
        let mut conditions: Vec<_> =
            target.demand.iter().map(|demand| among(context.0[0].0, demand.clone())).collect();
        let mut inner = None;
        for &(frame, point) in &context.0 {
            if let Some(function) = inner.replace(self.layout.function_of(point)) {
                let callee = self.layout.callee(point);
                let is_certain = self.flow.abstract_value_of(callee).kinds == Kinds::FUNCTION
                    && self.flow.functions(callee).all(|other| other == function);
                conditions.extend(
                    (!is_certain).then_some(Condition::Calls(Key(frame, callee), function)),
                );
            }
            let guards = self.layout.guards(point);
            conditions.extend(
                guards.map(|(name, holds)| among(frame, (name, AbstractValue::side(holds)))),
            );
        }
        conditions.reverse();
        conditions
    }

    /// The points that have run to their end when the target is reached, in order.
    pub(super) fn before(&self, context: &Context) -> Vec<(StackId, PointId)> {
        let within = |&(frame, at): &(StackId, PointId)| {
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
    pub cx: TermContext,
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
            cx: TermContext::default(),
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
            self.cx.fresh(match aspect {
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
