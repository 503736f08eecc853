//! Lookup with every input fixed, which puts the inputs in order and finds where a candidate stops.

use casuist_core::Datum;
use casuist_core::ir::PointId;
use casuist_smt::Model;

use super::lookup::{FixedInputs, Halt, Lookup};
use super::precondition::Findings;
use super::stacks::{Context, StackId};
use super::thread::{Running, Thread};
use super::world::{StaticFacts, World};

/// The point that a run did not get past.
pub(super) struct Obstacle {
    pub at: (StackId, PointId),
    /// Whether more steps might do.
    pub is_slow: bool,
}

pub(super) struct Concrete<'a> {
    pub facts: &'a StaticFacts<'a>,
    pub context: &'a Context,
    /// Says what each call's `input` yields.
    pub model: &'a Model,
    pub max_steps: u64,
}

impl Concrete<'_> {
    /// What `input` yields on the way to the target, in order (section 3.2 of the paper).
    pub(super) fn stream(&self, world: &mut World) -> Result<Datum, Obstacle> {
        self.run(world, Running::Inputs, self.facts.before(self.context))
    }

    /// The first of these points that fails or takes too long.
    pub(super) fn obstacle(
        &self,
        world: &mut World,
        points: Vec<(StackId, PointId)>,
    ) -> Option<Obstacle> {
        self.run(world, Running::Risks, points).err()
    }

    fn run(
        &self,
        world: &mut World,
        running: Running,
        points: Vec<(StackId, PointId)>,
    ) -> Result<Datum, Obstacle> {
        let frames = world.stacks.count();
        let mut lookup = Lookup {
            facts: self.facts,
            world,
            context: self.context,
            findings: &mut Findings::default(),
            fixed: Some(FixedInputs { model: self.model, stream: Vec::new() }),
            thread: Thread::new(Model::default(), running),
            forked: Vec::new(),
        };
        let went = points.into_iter().try_for_each(|at| {
            lookup.thread.add_run(at);
            let steps = self.max_steps.saturating_sub(lookup.thread.steps).max(MIN_STEPS);
            lookup
                .advance(steps, 1)
                .map_err(|halt| Obstacle { at, is_slow: matches!(halt, Halt::Paused) })
        });
        let stream = lookup.fixed.map(|fixed| fixed.stream).unwrap_or_default();
        world.stacks.truncate(frames);
        went.map(|()| Datum::List(stream.into_iter().map(Datum::Number).collect()))
    }
}

/// For each point, however many came before it.
const MIN_STEPS: u64 = 64;
