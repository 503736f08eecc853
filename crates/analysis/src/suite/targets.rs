//! The changes to a program that its suite has to notice.

use casuist_core::ir::Program;
use rustc_hash::FxHashMap;

use super::Coverage;
use crate::Goal;
use crate::goals::{Goals, Wanted};
use crate::mutations::{Kind, Mutation};

pub(super) struct Target<'a> {
    pub mutation: &'a Mutation,
    /// The goal that only a case which notices the change counts for. Otherwise it is a goal itself.
    pub goal: Option<usize>,
    /// A case that notices it gets to one of these goals. `None` if that is not known.
    pub within: Option<Vec<usize>>,
}

/// Constants come first, since their cases are the most particular, and notice much else.
/// Roundings come last, since they are the hardest for the solver.
pub(super) fn targets<'a>(
    goals: &Goals,
    mutations: &'a [Mutation],
    coverage: &[Option<Coverage>],
) -> Vec<Target<'a>> {
    let slip = |mutation: &'a Mutation| Target {
        mutation,
        goal: None,
        within: Target::sides(goals, mutation),
    };
    let slips =
        mutations.iter().filter(|it| it.kind.is_slip() && goals.wanted == Wanted::Boundaries);
    let (constants, mut others): (Vec<_>, Vec<_>) =
        slips.partition(|it| it.kind == Kind::ChangeConstant);
    others.sort_by_key(|it| it.kind.is_of_rounding());
    let by_place: FxHashMap<_, _> = mutations.iter().map(|it| ((it.span, it.kind), it)).collect();
    let probe = |goal: usize| {
        matches!(coverage[goal], Some(Coverage::Covered)).then_some(())?;
        let mutation = *by_place.get(&(goals.span(goal), goals.probe(goal)?))?;
        Some(Target { mutation, goal: Some(goal), within: Some(vec![goal]) })
    };
    let probes = (0..goals.len()).filter_map(probe);
    constants.into_iter().map(slip).chain(probes).chain(others.into_iter().map(slip)).collect()
}

impl Target<'_> {
    /// The goals of the sides that a mutation lies within, if each has one.
    pub(super) fn sides(goals: &Goals, mutation: &Mutation) -> Option<Vec<usize>> {
        mutation.within.iter().map(|side| goals.of_side((*side)?)).collect()
    }

    pub(super) fn describe(&self, program: &Program) -> Goal {
        let what = format!("a slip is noticed: {}", self.mutation.describe(program));
        Goal { at: program.sources.locate(self.mutation.span), what }
    }

    /// Whether the goals of conditions and thresholds stand for it, unless it is left open.
    pub(super) fn is_implied(&self) -> bool {
        self.goal.is_none() && !self.mutation.kind.is_of_value()
    }
}
