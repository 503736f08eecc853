//! How a command ends.

use std::path::Path;
use std::{fmt, io};

use casuist_core::Diagnostic;

use crate::{console, render};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// A result, a proof, a complete suite.
    Good = 0,
    /// A failure, a difference, a surviving mutant.
    Found = 1,
    BadInput = 2,
    /// A limit was reached before an answer.
    Unknown = 3,
    Bug = 101,
}

impl Exit {
    /// The exit of a command that has two parts.
    pub fn worst(self, other: Exit) -> Exit {
        let order = [Exit::Good, Exit::Unknown, Exit::Found, Exit::BadInput, Exit::Bug];
        std::cmp::max_by_key(self, other, |exit| order.iter().position(|known| known == exit))
    }
}

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub enum Error {
    Rejected(Vec<Diagnostic>),
    /// A concrete run has no result.
    Undecided(Diagnostic),
}

impl Error {
    pub fn new(message: impl Into<String>) -> Error {
        Diagnostic::new(message).into()
    }

    /// `action` completes "cannot ...", before the path.
    pub fn io(action: &str, path: &Path, error: &io::Error) -> Error {
        Error::new(format!("cannot {action} `{}`: {}", path.display(), describe(error)))
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            Error::Rejected(diagnostics) => diagnostics,
            Error::Undecided(diagnostic) => std::slice::from_ref(diagnostic),
        }
    }

    pub fn report(self) -> Exit {
        for diagnostic in self.diagnostics() {
            console::tell(&render::error(diagnostic));
        }
        self.exit()
    }

    pub fn exit(&self) -> Exit {
        match self {
            Error::Rejected(_) => Exit::BadInput,
            Error::Undecided(_) => Exit::Unknown,
        }
    }
}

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

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Error {
        Error::Rejected(diagnostics)
    }
}

impl From<casuist_analysis::Error> for Error {
    fn from(error: casuist_analysis::Error) -> Error {
        match error {
            casuist_analysis::Error::Rejected(diagnostic) => diagnostic.into(),
            casuist_analysis::Error::Undecided(diagnostic) => Error::Undecided(diagnostic),
            casuist_analysis::Error::Sink(error) => {
                Error::new(format!("cannot write the suite: {}", describe(&error)))
            }
        }
    }
}
