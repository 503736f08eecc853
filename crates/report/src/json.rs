//! The small parts that the JSON of several reports shares.

use std::fmt;

use casuist_analysis::Goal;
use casuist_core::{Diagnostic, Location};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::entry::Entry;

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[schemars(inline, extend("const" = 1))]
pub struct Version(pub u64);

/// That of every report. Fields may be added without changing it.
pub const VERSION: Version = Version(1);

/// `path:line`, or the name of a flag.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Place {
    path_and_line: String,
    #[serde(skip)]
    heading: Option<String>,
}

impl Place {
    /// For what a flag gave, and no source holds.
    pub fn flag(name: &str) -> Place {
        Place { path_and_line: name.to_owned(), heading: None }
    }

    pub fn as_str(&self) -> &str {
        &self.path_and_line
    }
}

impl From<&Location> for Place {
    fn from(at: &Location) -> Place {
        let heading = at.headings().last().map(ToString::to_string);
        Place { path_and_line: at.to_string(), heading }
    }
}

/// `path:line (Article 3)`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path_and_line)?;
        self.heading.iter().try_for_each(|heading| write!(f, " ({heading})"))
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct EntryName {
    pub file: String,
    pub entry: String,
}

impl From<&Entry> for EntryName {
    fn from(entry: &Entry) -> EntryName {
        EntryName { file: entry.file.path.clone(), entry: entry.name().to_owned() }
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Rule {
    at: Place,
    last_line: u32,
    /// Outermost first.
    headings: Vec<String>,
}

impl From<&Location> for Rule {
    fn from(at: &Location) -> Rule {
        let headings = at.headings().iter().map(ToString::to_string).collect();
        Rule { at: at.into(), last_line: at.last_line(), headings }
    }
}

/// Something that a suite can cover.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Point {
    at: Place,
    what: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    heading: Option<String>,
}

impl From<&Goal> for Point {
    fn from(goal: &Goal) -> Point {
        let mut at = Place::from(&goal.at);
        Point { heading: at.heading.take(), at, what: goal.what.clone() }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", Place { heading: self.heading.clone(), ..self.at.clone() }, self.what)
    }
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Warning {
    message: String,
    at: Vec<Place>,
    help: Option<String>,
}

impl From<&Diagnostic> for Warning {
    fn from(Diagnostic { message, labels, help }: &Diagnostic) -> Warning {
        let at = labels.iter().map(|(at, _)| at.into()).collect();
        Warning { message: message.clone(), at, help: help.clone() }
    }
}

/// Converts each item.
pub fn each<'a, T: 'a, U: From<&'a T>>(items: impl IntoIterator<Item = &'a T>) -> Vec<U> {
    items.into_iter().map(U::from).collect()
}

pub fn line(data: &impl Serialize) -> String {
    serde_json::to_string(data).expect("a report is plain data") + "\n"
}
