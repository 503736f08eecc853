//! The file of findings that a team has accepted, keyed by what survives edits.

use std::collections::BTreeSet;
use std::path::Path;

use casuist_analysis::Fault;
use casuist_core::text::composed;
use casuist_core::{Location, SourceKind, files};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::case::cause::{causes, owner};
use crate::entry::Entry;
use crate::json::{EntryName, Version};
use crate::text::on_one_line;

/// Every later release opens every earlier version.
pub const VERSION: Version = Version(1);

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(title = "The file of `check --baseline`")]
pub struct Stored {
    pub version: Version,
    pub findings: Vec<Accepted>,
}

/// One accepted finding. Two findings that read alike need two of these.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Accepted {
    #[serde(flatten)]
    pub key: Key,
    /// Where it was found, and so which searches can show that it is gone.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub entries: BTreeSet<EntryName>,
    /// The team's own words, which an update keeps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Key {
    kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    variable: Option<String>,
    pub places: Vec<Quotation>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Quotation {
    /// Relative to the baseline. Null for a property from a flag or the project file.
    pub file: Option<String>,
    headings: Vec<String>,
    text: String,
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

impl Quotation {
    /// Layout aside.
    pub fn occurs_in(&self, text: &str) -> bool {
        composed(&without_spaces(text)).contains(&without_spaces(&self.text))
    }
}

impl Key {
    /// With files relative to `folder`.
    pub fn of(entry: &Entry, fault: &Fault, folder: &Path) -> Key {
        let quote = |at: &Location| Quotation {
            file: (at.source.kind == SourceKind::File)
                .then(|| files::relative(at.source.path.as_ref(), folder)),
            headings: at.headings().iter().map(|title| on_one_line(title)).collect(),
            text: on_one_line(at.text()),
        };
        let mut places: Vec<Quotation> = causes(fault).into_iter().map(quote).collect();
        places.sort();
        Key { kind: fault.kind.name().to_owned(), variable: owner(entry, fault), places }
    }

    /// The same for two keys that differ only in layout.
    pub fn fingerprint(&self) -> String {
        let place = |Quotation { file, headings, text }: &Quotation| {
            let file = file.as_deref().unwrap_or("");
            format!("{file}>{}>{}", headings.join(">"), without_spaces(text))
        };
        let mut places: Vec<String> = self.places.iter().map(place).collect();
        places.sort();
        let variable = self.variable.as_deref().unwrap_or("");
        composed(&format!("{}\n{variable}\n{}", self.kind, places.join("\n")))
    }

    /// `conflict in Tax.rate: tax.catala_en (Article 2), tax.catala_en (Article 3)`.
    pub fn describe(&self) -> String {
        let place = |place: &Quotation| match (&place.file, place.headings.last()) {
            (Some(file), Some(heading)) => format!("{file} ({heading})"),
            (file, _) => file.as_ref().unwrap_or(&place.text).clone(),
        };
        let places: Vec<String> = self.places.iter().map(place).collect();
        let variable = self.variable.as_ref().map(|name| format!(" in `{name}`"));
        format!("{}{}: {}", self.kind, variable.unwrap_or_default(), places.join(", "))
    }
}

/// What a baseline did in one check.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    pub file: String,
    /// How many failures it does not accept.
    pub new: usize,
    pub accepted: usize,
    /// Findings that are known to be gone.
    pub no_longer_needed: Vec<Accepted>,
    /// Findings that this run did not look for, or could not decide.
    pub unconfirmed: Vec<Accepted>,
    #[serde(skip)]
    pub update: Option<Update>,
}

#[derive(Clone, Copy)]
pub struct Update {
    pub added: usize,
    pub dropped: usize,
}
