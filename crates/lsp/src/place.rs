//! From offsets in a loaded source to positions in the editor's text.
//!
//! A source has its accents composed and no byte-order mark. The editor counts UTF-16 code units
//! of the text as it is, and ends a line at `\n`, `\r\n` or `\r`.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use casuist_core::files::{FileSystem, canonical};
use casuist_core::text::{composed, decode};
use casuist_core::{Location, Source, SourceKind};
use casuist_workspace::Files;
use lsp_types::{Position, Range};

const BYTE_ORDER_MARK: char = '\u{FEFF}';

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// Canonical.
    pub path: PathBuf,
    pub range: Range,
}

impl Place {
    pub fn start_of(path: &Path) -> Place {
        Place { path: path.to_owned(), range: Range::default() }
    }

    pub fn holds(&self, path: &Path, position: Position) -> bool {
        self.path == path && (self.range.start..=self.range.end).contains(&position)
    }

    pub fn shares_a_line_with(&self, range: Range) -> bool {
        self.range.start.line <= range.end.line && range.start.line <= self.range.end.line
    }
}

/// Reads each file once.
pub struct Places<'a> {
    files: &'a Files,
    /// By [`Source::path`].
    texts: HashMap<String, Text>,
}

struct Text {
    path: PathBuf,
    /// The editor's.
    text: String,
    line_starts: Vec<usize>,
    line_starts_in_source: Vec<usize>,
}

impl<'a> Places<'a> {
    pub fn new(files: &'a Files) -> Places<'a> {
        Places { files, texts: HashMap::new() }
    }

    /// `None` in a library, or in an expression from the settings.
    pub fn of(&mut self, at: &Location) -> Option<Place> {
        let text = self.text(&at.source)?;
        let [start, end] = [at.start, at.end].map(|it| text.position(&at.source, it as usize));
        Some(Place { path: text.path.clone(), range: Range { start, end } })
    }

    pub fn of_first_line(&mut self, at: &Location) -> Option<Place> {
        let length = at.text().find(['\r', '\n']).unwrap_or(at.text().len());
        self.of(&Location { end: at.start + length as u32, ..at.clone() })
    }

    /// Where to add `lines` after all of a file, and how that file would write them.
    pub fn appending(&mut self, source: &Source, lines: &str) -> Option<(Place, String)> {
        let Text { path, text, .. } = self.text(source)?;
        let end = position_after(text);
        let lines = format!("{}{lines}", if end.character == 0 { "" } else { "\n" });
        let lines = if text.contains("\r\n") { lines.replace('\n', "\r\n") } else { lines };
        Some((Place { path: path.clone(), range: Range::new(end, end) }, lines))
    }

    fn text(&mut self, source: &Source) -> Option<&Text> {
        if source.kind != SourceKind::File {
            return None;
        }
        if !self.texts.contains_key(&source.path) {
            let path = canonical(source.path.as_ref());
            let text = as_in_editor(self.files, &path).unwrap_or_else(|| source.text.clone());
            let [line_starts, line_starts_in_source] = [&text, &source.text].map(|it| starts(it));
            let text = Text { path, text, line_starts, line_starts_in_source };
            self.texts.insert(source.path.clone(), text);
        }
        self.texts.get(&source.path)
    }
}

impl Text {
    fn position(&self, source: &Source, offset: usize) -> Position {
        let line = self.line_starts_in_source.partition_point(|&start| start <= offset) - 1;
        let before = source.text.get(self.line_starts_in_source[line]..offset).unwrap_or_default();
        let rest = self.line_starts.get(line).map_or("", |&start| &self.text[start..]);
        let own = rest.split(['\r', '\n']).next().unwrap_or_default();
        Position::new(line as u32, units(same_start(own, before)))
    }
}

/// The start of the editor's line that became `before` in the source.
fn same_start<'a>(line: &'a str, before: &str) -> &'a str {
    if line.starts_with(before) && composed(line) == line {
        return &line[..before.len()];
    }
    let wanted = before.chars().count();
    let ends: Vec<usize> = line.char_indices().map(|(at, c)| at + c.len_utf8()).collect();
    let fits = |&end: &usize| {
        composed(line[..end].trim_start_matches(BYTE_ORDER_MARK)).chars().count() <= wanted
    };
    &line[..ends[..ends.partition_point(fits)].last().map_or(0, |&end| end)]
}

/// Unsaved text as it was sent, or a saved file as an editor would decode it.
pub fn as_in_editor(files: &Files, path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    files.open(path).ok()?.read_to_end(&mut bytes).ok()?;
    if files.is_overlaid(path) { String::from_utf8(bytes).ok() } else { decode(bytes, "").ok() }
}

fn starts(text: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    let ends_line =
        |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
    std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect()
}

fn units(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}

pub fn position_after(text: &str) -> Position {
    let starts = starts(text);
    Position::new(starts.len() as u32 - 1, units(&text[starts[starts.len() - 1]..]))
}

/// A position past the end of its line stands for that end.
pub fn offset_of(text: &str, position: Position) -> usize {
    let Some(&start) = starts(text).get(position.line as usize) else { return text.len() };
    let (mut offset, mut seen) = (start, 0);
    for c in text[start..].chars().take_while(|c| !matches!(c, '\r' | '\n')) {
        if seen >= position.character {
            break;
        }
        seen += c.len_utf16() as u32;
        offset += c.len_utf8();
    }
    offset
}
