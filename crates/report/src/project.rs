//! The results of the commands that run nothing: `typecheck`, `init`, `sources` and `setup`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::entry::File;
use crate::exit::Exit;
use crate::json::{Place, VERSION, Version, Warning, each};
use crate::render::{Render, View};
use crate::text::{count, styled};
use crate::wording;

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(title = "The result of `typecheck`")]
pub struct Typecheck {
    version: Version,
    file: String,
    entries: Vec<Declaration>,
    warnings: Vec<Warning>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Declaration {
    name: String,
    at: Place,
    test: bool,
}

impl Typecheck {
    pub fn new(file: &File) -> Typecheck {
        let entries = file.unit.entries().iter().take(file.default_entries().len()).map(|entry| {
            Declaration {
                name: entry.name.clone(),
                at: (&entry.location).into(),
                test: entry.is_test,
            }
        });
        let (entries, warnings) = (entries.collect(), each(file.unit.warnings()));
        Typecheck { version: VERSION, file: file.path.clone(), entries, warnings }
    }
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(title = "The result of `init`")]
pub struct Init {
    pub version: Version,
    pub file: String,
    pub entries: usize,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(title = "The result of `sources`")]
pub struct Sources {
    pub version: Version,
    pub files: Vec<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(title = "The result of `setup`")]
pub struct Setup {
    pub version: Version,
    /// The words of the command that searches will run.
    pub solver: Vec<String>,
    #[serde(skip)]
    pub installed_at: String,
}

/// For a report that always succeeds, and is its own JSON.
macro_rules! render {
    ($name:ident, |$report:ident| $text:expr) => {
        impl Render for $name {
            type Data = $name;

            fn exit(&self) -> Exit {
                Exit::Good
            }

            fn text(&self, _: View) -> String {
                let $report = self;
                $text
            }

            fn data(&self, _: View) -> $name {
                self.clone()
            }
        }
    };
}

render!(Typecheck, |report| {
    let entries = count(report.entries.len(), wording::entry_noun(&report.file));
    format!("{}: {} ({entries})", styled("well formed", Exit::Good.style()), report.file)
});
render!(Init, |report| format!("wrote {}, for {}", report.file, count(report.entries, "entry")));
render!(Sources, |report| report.files.join("\n"));
render!(Setup, |report| format!("the solver is installed at {}", report.installed_at));
