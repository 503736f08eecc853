//! Running a case again, perhaps with other inputs.

use casuist_core::Datum;

use crate::run::Replay;
use crate::{Case, Runner};

impl Runner<'_> {
    /// Makes the calls of `case` too. None if the inputs are excluded or give no result.
    pub(crate) fn rerun(&mut self, case: &Case, inputs: &[Datum]) -> Option<Case> {
        let calls = case.calls.iter().map(|call| (call.function.clone(), call.arguments.clone()));
        let candidate = self.candidate(inputs, &calls.collect::<Vec<_>>()).ok()?;
        match self.replay(candidate) {
            Replay::Ran(case, _) => Some(case),
            Replay::Excluded | Replay::Stuck(_) => None,
        }
    }
}
