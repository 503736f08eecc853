//! Which mutations a run may notice, so that it is not made again for the others.

use casuist_core::Number;
use casuist_core::ir::PointId;
use casuist_machine::{Observation, Scalar, Value};
use rustc_hash::FxHashSet;

use super::{Mutation, Side};
use crate::Case;

#[derive(Default)]
pub(crate) struct Footprint {
    /// A call that fails ends its run, and the calls after it leave a trace of their own.
    is_partial: bool,
    sides: FxHashSet<Side>,
    /// The comparisons, but for those whose operands were always numbers far apart.
    close: FxHashSet<PointId>,
}

impl Footprint {
    pub(crate) fn of(case: &Case, trace: &[Observation]) -> Footprint {
        let is_partial = case.calls.len() > 1 && case.fault().is_some();
        let mut footprint = Footprint { is_partial, ..Footprint::default() };
        for observation in trace {
            match observation {
                Observation::Took { point, side, .. } => {
                    _ = footprint.sides.insert((*point, *side))
                }
                Observation::Operands {
                    left: Value::Number(Scalar::Known(left)),
                    right: Value::Number(Scalar::Known(right)),
                    ..
                } if (left - right).abs() > Number::ONE => {}
                Observation::Operands { point, .. } => _ = footprint.close.insert(*point),
                _ => {}
            }
        }
        footprint
    }

    pub(crate) fn may_notice(&self, mutation: &Mutation) -> bool {
        match mutation.kind.is_at_threshold() {
            _ if self.is_partial => true,
            true => mutation.points.iter().any(|point| self.close.contains(point)),
            false => {
                mutation.within.iter().any(|side| side.is_none_or(|it| self.sides.contains(&it)))
            }
        }
    }
}
