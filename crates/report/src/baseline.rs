//! The file of findings that a team has accepted, keyed by what survives edits.

use std::collections::BTreeSet;
use std::path::Path;

use casuist_analysis::Fault;
use casuist_core::text::composed;
use casuist_core::{FailureKind, Location, SourceKind, files};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::case::cause::{causes, owner};
use crate::entry::Entry;
use crate::json::EntryName;
use crate::text::{bold, count, list, on_one_line};

/// Every later release opens every earlier version.
pub const VERSION: u64 = 2;

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(title = "The file of `check --baseline`")]
pub struct Stored {
    #[schemars(range(min = 1, max = VERSION))]
    pub version: u64,
    pub findings: Vec<Accepted>,
}

/// One accepted finding. Two findings that read alike need two of these.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Accepted {
    #[serde(flatten)]
    pub key: Key,
    /// Where it was found, and for which inputs.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub entries: BTreeSet<Inputs>,
    /// The team's own words, which an update keeps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// The inputs of one entry for which a finding is accepted. Version 1 names only the entry.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Inputs {
    #[serde(flatten)]
    pub name: EntryName,
    /// Those of the run that found it, which change what is looked for.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub flags: BTreeSet<String>,
    /// What that run reported, for the reader. It decides nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub when: Vec<String>,
    /// Exactly the inputs that fail, as an S-expression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    /// The preconditions, written likewise.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<String>,
    /// Of the code that the failure depends on, and then of each precondition and fixed input.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub digests: Vec<String>,
}

impl Accepted {
    /// Whether it is accepted for any input, as in version 1.
    pub fn is_for_any_input(&self) -> bool {
        self.entries.is_empty() || self.entries.iter().any(|it| it.digests.is_empty())
    }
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
    pub text: String,
}

/// A quotation's file, and its text [`without_spaces`].
pub type Wording = (Option<String>, String);

pub fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

impl Quotation {
    /// The same for two that read alike.
    pub fn wording(&self) -> Wording {
        (self.file.clone(), without_spaces(&self.text))
    }

    /// Layout and headings aside.
    fn reads_like(&self, other: &Quotation) -> bool {
        let [own, others] = [self, other].map(|it| it.text.chars().filter(|c| !c.is_whitespace()));
        self.file == other.file && own.eq(others)
    }
}

/// How a stored finding differs from one that it stands for, the closest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit {
    None,
    Retitled,
    Rewritten,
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

    pub fn is_assertion(&self) -> bool {
        self.kind == FailureKind::Assertion.name()
    }

    /// `None` if `found` is another finding. `is_gone` says whether a text is no longer in its file.
    pub fn edit_to(&self, found: &Key, is_gone: impl Fn(&Quotation) -> bool) -> Option<Edit> {
        if (&self.kind, &self.variable) != (&found.kind, &found.variable) {
            return None;
        }
        self.places.iter().try_fold(Edit::None, |edit, place| {
            let alike = found.places.iter().filter(|it| it.reads_like(place));
            let kept = alike
                .map(|it| if it.headings == place.headings { Edit::None } else { Edit::Retitled });
            let is_rewritten =
                || found.places.iter().any(|it| it.file == place.file) && is_gone(place);
            Some(edit.max(kept.min().or_else(|| is_rewritten().then_some(Edit::Rewritten))?))
        })
    }

    /// Whether it quotes the same code, though its file or its scope may have another name.
    pub fn quotes_the_same(&self, other: &Key) -> bool {
        let texts =
            |key: &Key| BTreeSet::from_iter(key.places.iter().map(|it| without_spaces(&it.text)));
        self.kind == other.kind && texts(self) == texts(other)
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
    /// Whether it accepts some finding for any input, as version 1 does.
    #[serde(default)]
    #[schemars(skip_serializing_if = "std::ops::Not::not")]
    pub needs_update: bool,
    #[serde(skip)]
    pub update: Option<Update>,
}

#[derive(Clone, Copy)]
pub struct Update {
    pub added: usize,
    pub dropped: usize,
}

impl Summary {
    /// What the baseline did, and what it no longer needs.
    pub fn text(&self) -> String {
        let Summary { file, accepted, update, no_longer_needed, needs_update, .. } = self;
        let mut text =
            format!("{}: {file} accepts {}", bold("baseline"), count(*accepted, "failure"));
        text += &match update {
            Some(Update { added, dropped }) => format!(" ({added} added, {dropped} dropped)"),
            None => list(
                "no longer needed, and dropped by --update-baseline",
                no_longer_needed.iter().map(|item| item.key.describe()),
            ),
        };
        text.extend(needs_update.then(|| format!("\n{}: {file} {NEEDS_UPDATE}", bold("baseline"))));
        text
    }
}

pub(crate) const NEEDS_UPDATE: &str = "needs an update: it accepts findings of format 1 for any \
    input, until --update-baseline finds them again and stores their conditions";
