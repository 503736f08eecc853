//! The backward strategy, after "Higher-Order Demand-Driven Symbolic Evaluation" by Palmer, Park,
//! Smith and Weng: start at a target, and look up only the values that getting there depends on.
//!
//! A *context* is the stack of calls under way at the target. It grows outward by one caller at a
//! time, from a conservative call graph, and is dropped as soon as a [`sketch`] of its conditions
//! cannot hold. Once it reaches the entry, [`lookup`] decides those conditions exactly. Code whose
//! value is not needed is skipped, until a candidate fails to get past it.
//!
//! Every run that reaches the target agrees with some context and some thread of lookups in it. So
//! a search that runs out of both, and has left nothing open, is a proof.

mod concrete;
mod effects;
mod flow;
mod layout;
mod lookup;
mod outline;
mod schedule;
mod scope;
mod search;
mod sketch;
mod stacks;
mod thread;
mod value;
mod world;

use casuist_core::Datum;
use casuist_core::ir::{PointId, Program};
use casuist_machine::Limit;
use casuist_smt::SolverStats;

use crate::{Doubts, Problem};
use effects::Effects;
use flow::Flow;
use layout::Layout;
use search::Search;
use world::{Survey, Target};

#[derive(Clone, Copy)]
pub enum Aim<'a> {
    /// Any of these points.
    Points(&'a [PointId]),
    /// Each path to any of these points.
    Paths(&'a [PointId]),
    /// Each point at which the program may fail, failing.
    Failures,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replayed {
    Hit,
    Missed,
    TooLong,
}

/// Runs candidates on the machine, and keeps those that are witnesses.
pub trait Judge {
    /// Whether this stream of inputs does what is wanted at `point`, within so many steps.
    fn replay(&mut self, stream: Datum, point: PointId, max_steps: u64) -> Replayed;

    /// Whether nothing more is wanted of a point.
    fn is_settled(&mut self, point: PointId) -> bool;
}

/// With no doubts, no input does what is wanted at any point that is not settled.
#[derive(Default)]
#[must_use]
pub struct Outcome {
    pub doubts: Doubts,
    pub solver: SolverStats,
    pub counts: Vec<(&'static str, u64)>,
}

/// What in the program is left to forward search, if anything.
pub fn unhandled(program: &Program) -> Option<Limit> {
    scope::unhandled(program)
}

/// The entry's input is taken to be unknown, even if the problem fixes it.
pub fn search(problem: &Problem, aim: Aim, judge: &mut impl Judge) -> Outcome {
    let (program, mut outcome) = (problem.program, Outcome::default());
    let survey = match survey(problem) {
        Ok(survey) => survey,
        Err(Limit { span, reason }) => {
            outcome.doubts.leave_open(span, reason);
            return outcome;
        }
    };
    let every_path = if let Aim::Paths(points) = aim { Some(points) } else { None };
    let mut search = Search::new(&survey, problem, judge, every_path);
    targets(&survey, aim).into_iter().for_each(|target| search.aim_at(target));
    search.run();
    for (point, reason) in &search.open {
        outcome.doubts.leave_open(program[*point].span, reason);
    }
    outcome.solver = search.world.solver.stats();
    outcome.counts = vec![
        ("call stacks", search.contexts),
        ("steps of lookup", search.world.steps),
        ("candidates", search.candidates),
    ];
    outcome
}

fn survey<'a>(problem: &Problem<'a>) -> Result<Survey<'a>, Limit> {
    let layout = Layout::new(problem.program)?;
    let stopped = || Limit { span: problem.program.signature.span, reason: problem.stop_reason().into() };
    let flow = Flow::new(&layout, problem).ok_or_else(stopped)?;
    Ok(Survey { effects: Effects::new(&layout, &flow), layout, flow })
}

fn targets(Survey { layout, flow, .. }: &Survey, aim: Aim) -> Vec<Target> {
    match aim {
        Aim::Points(points) | Aim::Paths(points) => {
            let follows = |point: PointId, other: PointId| {
                let is_past = |at: PointId| layout.block_of(at) == layout.block_of(other) && at >= other;
                point != other && layout.around(point).any(is_past)
            };
            let live: Vec<_> = points.iter().copied().filter(|&it| flow.can_start(it)).collect();
            let first = live.iter().filter(|&&it| !live.iter().any(|&other| follows(it, other)));
            first.map(|&point| Target { point, demand: None }).collect()
        }
        Aim::Failures => {
            let ways = |point| {
                effects::failures(layout, flow, point).into_iter().map(move |demand| Target { point, demand })
            };
            effects::live(layout, flow).flat_map(ways).collect()
        }
    }
}
