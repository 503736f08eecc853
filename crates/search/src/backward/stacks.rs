//! Call stacks, relative to the call in which the target lies.

use casuist_core::ir::{FunctionId, PointId};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::layout::Name;

/// One call of a function, named by the way there from the target: out of some calls, which is the
/// paper's co-stack, and then into others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct StackId(u32);

/// A variable in one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key(pub StackId, pub Name);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Way {
    /// To the caller of `inner`, which is `depth` calls out from the target.
    Out {
        inner: Option<StackId>,
        site: PointId,
        depth: u32,
    },
    In {
        caller: StackId,
        site: PointId,
    },
}

#[derive(Default)]
pub(super) struct Stacks(IndexSet<(Way, FunctionId), FxBuildHasher>);

/// The calls that are under way at the target, as far out as they have been chosen: each with the
/// point that it has got to. The target's own is the first.
#[derive(Clone, Default)]
pub(super) struct Context(pub Vec<(StackId, PointId)>);

impl Stacks {
    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    /// Forgets the frames that were made since there were so many.
    pub(super) fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }

    pub(super) fn function(&self, frame: StackId) -> FunctionId {
        self.0[frame.0 as usize].1
    }

    pub(super) fn push(&mut self, caller: StackId, site: PointId, callee: FunctionId) -> StackId {
        StackId(self.0.insert_full((Way::In { caller, site }, callee)).0 as u32)
    }

    /// The context with one more call: that of `function`, which has got to `site`.
    pub(super) fn pop(
        &mut self,
        context: &Context,
        site: PointId,
        function: FunctionId,
    ) -> Context {
        let (inner, depth) = (context.0.last().map(|(frame, _)| *frame), context.0.len() as u32);
        let frame =
            StackId(self.0.insert_full((Way::Out { inner, site, depth }, function)).0 as u32);
        Context([&context.0[..], &[(frame, site)]].concat())
    }

    /// The call that made a frame, unless it has not been chosen.
    pub(super) fn caller(&self, frame: StackId, context: &Context) -> Option<(StackId, PointId)> {
        match self.0[frame.0 as usize].0 {
            Way::In { caller, site } => Some((caller, site)),
            Way::Out { depth, .. } => context.0.get(depth as usize + 1).copied(),
        }
    }

    /// A frame and its callers, as long as they have returned before the target.
    pub(super) fn entered(&self, frame: StackId) -> impl Iterator<Item = StackId> {
        let caller = |frame: &StackId| match self.0[frame.0 as usize].0 {
            Way::In { caller, .. } => Some(caller),
            Way::Out { .. } => None,
        };
        std::iter::successors(Some(frame), caller).filter(move |frame| caller(frame).is_some())
    }
}
