//! What an answer amounts to, as an exit code.

use anstyle::{AnsiColor, Style};

/// In order of precedence: the exit of a command with several parts is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// A result, a proof, a complete suite.
    Good,
    /// A limit was reached before an answer.
    Unknown,
    /// A failure, a difference, a surviving mutant.
    Found,
    BadInput,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Exit::Good => 0,
            Exit::Found => 1,
            Exit::BadInput => 2,
            Exit::Unknown => 3,
        }
    }

    pub fn style(self) -> Style {
        let colour = match self {
            Exit::Good => AnsiColor::BrightGreen,
            Exit::Unknown => AnsiColor::Yellow,
            Exit::Found | Exit::BadInput => AnsiColor::BrightRed,
        };
        colour.on_default().bold()
    }
}

/// Declares an enum of verdicts, each with its word in text and JSON, and its exit.
macro_rules! verdicts {
    ($(#[$doc:meta])* $name:ident { $($variant:ident($word:literal) => $exit:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[schemars(inline)]
        pub enum $name {
            $(#[serde(rename = $word)] $variant),*
        }

        impl $name {
            pub fn word(self) -> &'static str {
                match self { $($name::$variant => $word),* }
            }

            pub fn exit(self) -> $crate::exit::Exit {
                match self { $($name::$variant => $crate::exit::Exit::$exit),* }
            }
        }

        /// The word, in the colour of its exit.
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let style = self.exit().style();
                write!(f, "{style}")?;
                f.pad(self.word())?;
                write!(f, "{style:#}")
            }
        }
    };
}
pub(crate) use verdicts;
