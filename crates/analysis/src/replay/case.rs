//! What a concrete run gave. Only a replay can make a [`Case`], and nothing can alter its run.

use std::ops::Deref;
use std::sync::Arc;

use casuist_core::ir::Program;
use casuist_core::{Datum, Failure, FailureKind, FunctionShape, Location};

use crate::Goal;
use crate::sites::{self, FindingKey};

/// An input with what a run of it gave.
///
/// ```compile_fail
/// fn forge(run: casuist_analysis::Run) -> casuist_analysis::Case {
///     casuist_analysis::Case(run)
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Case(pub(super) Run);

/// The contents of a [`Case`].
#[derive(Clone, Debug)]
pub struct Run {
    /// In the signature's order.
    pub inputs: Vec<Datum>,
    /// The outputs, in the signature's order.
    pub outcome: Result<Vec<Datum>, Fault>,
    /// Applications of the outputs that are functions. Each fails or succeeds by itself.
    pub calls: Vec<Call>,
    /// The points that a suite holds this case for.
    pub covers: Vec<Goal>,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// The output's name; with dots, a field within it.
    pub function: String,
    pub shape: Arc<FunctionShape>,
    pub arguments: Vec<Datum>,
    pub result: Result<Datum, Fault>,
}

/// A failure, placed in the source.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FailureKind,
    /// One sentence, lower case, with no full stop.
    pub message: String,
    /// For a conflict, the consequence of each rule; otherwise one place.
    pub at: Vec<Location>,
    /// For a conflict, the whole of each rule, in the order of `at`.
    pub rules: Vec<Location>,
    /// For a conflict or a gap, the variable's name and declaration.
    pub variable: Option<(String, Location)>,
}

impl Deref for Case {
    type Target = Run;

    fn deref(&self) -> &Run {
        &self.0
    }
}

impl Case {
    /// The failure of the entry, or else of the first call that fails.
    pub fn fault(&self) -> Option<&Fault> {
        let of_calls = || self.calls.iter().find_map(|call| call.result.as_ref().err());
        self.outcome.as_ref().err().or_else(of_calls)
    }

    pub(crate) fn covering(mut self, goals: Vec<Goal>) -> Case {
        self.0.covers = goals;
        self
    }

    /// Of several rules that conflict, names only the finding's two. `failure` is this case's.
    pub(crate) fn narrowed(
        mut self,
        program: &Program,
        key: FindingKey,
        failure: &Failure,
    ) -> Case {
        let Run { outcome, calls, .. } = &mut self.0;
        let of_calls = calls.iter_mut().find_map(|call| call.result.as_mut().err());
        if let Some(fault) = outcome.as_mut().err().or(of_calls) {
            *fault = sites::fault(program, &key.narrow(failure));
        }
        self
    }

    /// Takes out the last output, which a front end added as an objective.
    pub(crate) fn take_objective(&mut self) -> Option<Datum> {
        self.0.outcome.as_mut().ok()?.pop()
    }
}
