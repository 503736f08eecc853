//! Why a question has no report.

use casuist_core::Diagnostic;
use casuist_core::ir::Program;
use casuist_search::merge::BadPreconditions;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Bad input, such as preconditions that nothing meets.
    #[error("{0}")]
    Rejected(Diagnostic),
    /// Bad input that another option would mend. The caller knows what that option is called.
    #[error("{0}")]
    Misused(Diagnostic, Remedy),
    /// A concrete run met a limit or an unknown function, and has no result.
    #[error("{0}")]
    Undecided(Diagnostic),
    /// The receiver of the cases could not take one.
    #[error(transparent)]
    Sink(#[from] std::io::Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Raise the bound on lists.
    LongerLists,
    /// Guard what can fail in an assumption with an `if`, or with an earlier assumption.
    GuardAssumption,
    /// State an assumption, where an input was fixed.
    AssumeInstead,
}

impl Error {
    pub(crate) fn of_preconditions(program: &Program, fault: BadPreconditions) -> Error {
        match fault {
            BadPreconditions::Failing(assumption) => {
                let error = Diagnostic::new("this assumption can itself fail")
                    .at(program.sources.locate(program[assumption].span), "");
                Error::Misused(error, Remedy::GuardAssumption)
            }
            BadPreconditions::Vacuous { may_need_longer_lists } => {
                let name = &program.signature.name;
                let mut error =
                    Diagnostic::new(format!("no input meets the preconditions of `{name}`"));
                for assumption in &program.assumptions {
                    error = error.at(program.sources.locate(assumption.span), "assumed");
                }
                if may_need_longer_lists {
                    Error::Misused(error, Remedy::LongerLists)
                } else {
                    Error::Rejected(error)
                }
            }
        }
    }
}
