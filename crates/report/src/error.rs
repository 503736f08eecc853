//! Why a question has no answer.

use std::path::Path;
use std::{fmt, io};

use casuist_analysis::{self as analysis, Remedy};
use casuist_core::Diagnostic;
use casuist_core::frontend::Rejection;

use crate::exit::Exit;
use crate::text;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub enum Error {
    Rejected(Vec<Diagnostic>),
    /// A concrete run met a limit or an unknown function.
    Undecided(Diagnostic),
    /// The reader of a streamed suite has all that it wants.
    BrokenPipe,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Error {
        Diagnostic::new(message).into()
    }

    pub fn with_help(message: impl Into<String>, help: impl Into<String>) -> Error {
        Diagnostic::new(message).with_help(help).into()
    }

    /// `action` completes "cannot ...", before the path.
    pub fn io(action: &str, path: &Path, error: &io::Error) -> Error {
        Error::new(format!("cannot {action} `{}`: {}", path.display(), describe(error)))
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            Error::Rejected(diagnostics) => diagnostics,
            Error::Undecided(diagnostic) => std::slice::from_ref(diagnostic),
            Error::BrokenPipe => &[],
        }
    }

    /// With the lines of source at fault, and terminal styles.
    pub fn text(&self) -> String {
        self.diagnostics().iter().map(text::error).collect::<Vec<_>>().join("\n")
    }

    pub fn exit(&self) -> Exit {
        match self {
            Error::Rejected(_) => Exit::BadInput,
            Error::Undecided(_) => Exit::Unknown,
            Error::BrokenPipe => Exit::Good,
        }
    }
}

/// A line for each diagnostic.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.diagnostics().iter().map(ToString::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

/// The system's words for an error, without its number.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    let words = text.split(" (os error").next().unwrap_or_default();
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error::Rejected(vec![diagnostic])
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Error {
        Error::Rejected(rejection.errors)
    }
}

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Error {
        Error::Rejected(diagnostics)
    }
}

impl From<analysis::Error> for Error {
    fn from(error: analysis::Error) -> Error {
        match error {
            analysis::Error::Rejected(diagnostic) => diagnostic.into(),
            analysis::Error::Misused(diagnostic, remedy) => {
                let help = match remedy {
                    Remedy::LongerLists => "if they need longer lists, raise `--max-list`",
                    Remedy::GuardAssumption => {
                        "guard what can fail with an `if`, or with an earlier `--assume`"
                    }
                    Remedy::AssumeInstead => "use `--assume`",
                };
                diagnostic.with_help(help).into()
            }
            analysis::Error::Undecided(diagnostic) => Error::Undecided(diagnostic),
            analysis::Error::Sink(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                Error::BrokenPipe
            }
            analysis::Error::Sink(error) => {
                Error::new(format!("cannot write the suite: {}", describe(&error)))
            }
        }
    }
}
