//! Located messages about bad input.

use std::fmt;
use std::sync::Arc;

use crate::Source;

/// A span that carries its source along. Displays as `path:line`.
#[derive(Clone)]
pub struct Location {
    pub source: Arc<Source>,
    pub start: u32,
    pub end: u32,
}

impl Location {
    pub fn line(&self) -> u32 {
        self.source.line_of(self.start)
    }

    pub fn last_line(&self) -> u32 {
        self.source.line_of(self.end.saturating_sub(1).max(self.start))
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> u32 {
        self.source.column_of(self.start)
    }

    /// The column after the last character, on [`Location::last_line`].
    pub fn end_column(&self) -> u32 {
        match self.text().chars().next_back() {
            Some(last) => self.source.column_of(self.end - last.len_utf8() as u32) + 1,
            None => self.column(),
        }
    }

    pub fn text(&self) -> &str {
        self.source.text.get(self.start as usize..self.end as usize).unwrap_or_default()
    }

    /// The headings above this place, outermost first.
    pub fn headings(&self) -> &[Arc<str>] {
        self.source.headings_at(self.start)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.path, self.line())
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// An error or warning: short, lower case, with no full stop.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub message: String,
    /// The first is the main place. A label may be empty.
    pub labels: Vec<(Location, String)>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Diagnostic {
        Diagnostic { message: message.into(), labels: Vec::new(), help: None }
    }

    pub fn at(mut self, location: Location, label: impl Into<String>) -> Diagnostic {
        self.labels.push((location, label.into()));
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help = Some(help.into());
        self
    }

    /// Suggests the candidate nearest to a misspelt name, if any is near.
    pub fn suggesting<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest_name(name, candidates) {
            Some(nearest) => self.with_help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((location, _)) = self.labels.first() {
            write!(f, "{location}: ")?;
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, " ({help})"))
    }
}

/// The candidate most like `name`, unless none is alike at all.
pub fn nearest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = name.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| {
            (strsim::normalized_damerau_levenshtein(&name, &candidate.to_lowercase()), candidate)
        })
        .filter(|(likeness, _)| *likeness >= 0.4)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, candidate)| candidate)
}
