//! Source texts and places within them.

use std::sync::Arc;

use crate::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(pub u32);

/// A range of bytes in one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub source: SourceId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of `self` to the end of `last`, which lies in the same source.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.source == inner.source && self.start <= inner.start && inner.end <= self.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    /// A file of the user's.
    File,
    /// Built into the executable. Failures in it are placed at the user's call, and it is not covered.
    Library,
    /// An expression from the command line.
    Argument,
}

/// The chain of headings in force from `offset` until the next `Heading`.
#[derive(Clone, Debug)]
pub struct Heading {
    pub offset: u32,
    /// Outermost first.
    pub titles: Vec<Arc<str>>,
}

#[derive(Debug)]
pub struct Source {
    /// As the user would type it: relative if the path they gave was.
    pub path: String,
    pub text: String,
    pub kind: SourceKind,
    /// Sorted by offset.
    pub headings: Vec<Heading>,
    /// If the text is a later part of its file, how many lines come before it.
    pub lines_before: u32,
    line_starts: Vec<u32>,
}

impl Source {
    pub fn new(path: String, text: String, kind: SourceKind) -> Source {
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Source { path, text, kind, headings: Vec::new(), lines_before: 0, line_starts }
    }

    /// The line of a byte offset, counted from 1.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.lines_before + self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The column of a byte offset, in characters, counted from 1.
    pub fn column_of(&self, offset: u32) -> u32 {
        let before = self.text.get(self.line_start(self.line_of(offset))..offset as usize);
        before.map_or(0, |text| text.chars().count() as u32) + 1
    }

    pub fn line_start(&self, line: u32) -> usize {
        let start = self.line_starts.get(line.saturating_sub(self.lines_before + 1) as usize);
        start.map_or(self.text.len(), |&start| start as usize)
    }

    pub fn headings_at(&self, offset: u32) -> &[Arc<str>] {
        let before = self.headings.partition_point(|heading| heading.offset <= offset);
        before.checked_sub(1).map_or(&[], |last| &self.headings[last].titles)
    }
}

/// Every text that a program was read from. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Arc<Source>>);

impl Sources {
    /// The id that the next added source gets.
    pub fn next_id(&self) -> SourceId {
        SourceId(self.0.len() as u32)
    }

    pub fn add(&mut self, source: impl Into<Arc<Source>>) -> SourceId {
        let id = self.next_id();
        self.0.push(source.into());
        id
    }

    pub fn get(&self, id: SourceId) -> &Arc<Source> {
        &self.0[id.0 as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.0.iter()
    }

    pub fn locate(&self, span: Span) -> Location {
        Location { source: self.get(span.source).clone(), start: span.start, end: span.end }
    }
}
