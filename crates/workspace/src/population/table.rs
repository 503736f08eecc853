//! The rows of a CSV file, or the lines of a `jsonl` one, a chunk at a time.

use std::io::{Cursor, Read};
use std::ops::Range;

use casuist_report::population::RowError;
use casuist_report::{Error, Result};
use csv::{Reader, ReaderBuilder, StringRecord};
use serde_json::{Map, Value as Json};

use super::Population;
use crate::input::json::{DistinctKeys, compose_names, syntax_message};

const CHUNK_ROWS: usize = 1024;
/// The header is looked for among so many rows, within so many bytes.
const FIRST_ROWS: usize = 50;
const FIRST_BYTES: u64 = 1 << 20;
/// The first wins where no other gives more columns. With one column, a comma is a decimal mark.
const DELIMITERS: [u8; 4] = *b"\t,;|";

pub struct Table {
    /// `None` for JSON lines, each of which is read as one cell.
    pub header: Option<StringRecord>,
    pub delimiter: u8,
    name: String,
    reader: Reader<Box<dyn Read + Send>>,
    /// The offsets at which the rows of this shard start.
    share: Range<u64>,
    first: Option<Chunk>,
}

/// Its records are used again, so that a row allocates nothing.
#[derive(Default)]
pub struct Chunk {
    records: Vec<StringRecord>,
    length: usize,
}

impl Chunk {
    pub fn rows(&self) -> &[StringRecord] {
        &self.records[..self.length]
    }

    /// The line of the file on which a row starts.
    pub fn line(row: &StringRecord) -> u64 {
        row.position().map_or(0, |it| it.line())
    }

    /// Of a line of JSON.
    pub fn object(row: &StringRecord) -> Result<Map<String, Json>, RowError> {
        let text = row.as_slice().trim_start_matches('\u{FEFF}');
        match serde_json::from_str::<DistinctKeys>(text)
            .and_then(|_| serde_json::from_str(text))
            .map(compose_names)
        {
            Ok(Json::Object(object)) => Ok(object),
            Ok(_) => {
                Err(RowError::unreadable(None, "expected one JSON object on each line".into()))
            }
            Err(error) => Err(RowError::unreadable(None, syntax_message(&error))),
        }
    }

    /// Likewise, with the inputs of a case in place of `input`. Empty if the line is ill formed.
    pub fn fields(row: &StringRecord) -> Vec<(String, Json)> {
        let parts = |(key, value): (String, Json)| match value {
            Json::Object(inputs) if key == "input" => inputs.into_iter().collect(),
            value => vec![(key, value)],
        };
        Chunk::object(row).into_iter().flatten().flat_map(parts).collect()
    }

    pub fn cells(row: &StringRecord) -> impl Iterator<Item = &str> {
        row.iter().map(|cell| cell.strip_suffix('\r').unwrap_or(cell))
    }
}

fn reader<R: Read>(delimiter: u8, line_end: u8, source: R) -> Reader<R> {
    let mut builder = ReaderBuilder::new();
    // JSON holds no null byte.
    builder.has_headers(false).flexible(true).delimiter(delimiter).quoting(delimiter != 0);
    // Where lines end in CR LF, the CR is left in the last cell, and each line is counted as it ends.
    builder.terminator(csv::Terminator::Any(line_end));
    builder.buffer_capacity(1 << 16).from_reader(source)
}

impl Table {
    /// The header is the first of the rows with the most titles that `is_known` accepts.
    pub fn open(options: &Population, is_known: impl Fn(&str) -> bool) -> Result<Table> {
        let name = options.table.to_string();
        let unreadable = |error| Error::io("read", name.as_ref(), &error);
        let (mut source, size) = options.table.stream()?;
        let share = match (options.shard, size) {
            (None, _) => 0..u64::MAX,
            (Some(_), None) => {
                return Err(Error::new(
                    "--shard needs a file, since it divides the table by its size",
                ));
            }
            (Some(shard), Some(size)) => {
                let offset = |index: u32| {
                    (u128::from(size) * u128::from(index) / u128::from(shard.count)) as u64
                };
                offset(shard.index - 1)..if shard.index == shard.count {
                    u64::MAX
                } else {
                    offset(shard.index)
                }
            }
        };
        let mut start = Vec::new();
        (&mut source).take(FIRST_BYTES).read_to_end(&mut start).map_err(unreadable)?;
        let line_end = if start.contains(&b'\n') { b'\n' } else { b'\r' };
        let (delimiter, rows_before) = match start.trim_ascii_start() {
            [] => return Err(Error::new(format!("`{name}` is empty"))),
            [b'{', ..] => (0, None),
            [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, ..] => {
                return Err(Error::with_help(
                    format!("`{name}` is a workbook"),
                    "save its sheet as CSV UTF-8",
                ));
            }
            _ => find_header(&start, line_end, is_known),
        };
        let source: Box<dyn Read + Send> =
            Box::new(Cursor::new(start).chain(source).chain(Cursor::new([line_end])));
        let mut table = Table {
            header: None,
            delimiter,
            reader: reader(delimiter, line_end, source),
            name,
            share,
            first: None,
        };
        for _ in rows_before.iter().flat_map(|&count| 0..=count) {
            let mut header = StringRecord::new();
            table.next(&mut header)?;
            table.header = Some(header);
        }
        let mut first = Chunk::default();
        table.read(&mut first)?;
        Ok(Table { first: Some(first), ..table })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn first_rows(&self) -> &[StringRecord] {
        self.first.as_ref().map_or(&[], Chunk::rows)
    }

    /// Those of the first lines of JSON, each once.
    pub fn first_keys(&self) -> Vec<String> {
        let (rows, mut keys) =
            (self.first_rows().iter().filter(|_| self.header.is_none()), Vec::new());
        for (key, _) in rows.flat_map(Chunk::fields) {
            keys.extend((!keys.contains(&key)).then_some(key));
        }
        keys
    }

    /// At the end, the chunk is left with no row.
    pub(super) fn read(&mut self, chunk: &mut Chunk) -> Result<()> {
        if let Some(first) = self.first.take() {
            *chunk = first;
            return Ok(());
        }
        chunk.length = 0;
        chunk.records.resize_with(CHUNK_ROWS, StringRecord::new);
        while let Some(row) = chunk.records.get_mut(chunk.length) {
            let offset = self.reader.position().byte();
            if offset >= self.share.end || !self.next(row)? {
                break;
            }
            // Files that were joined together keep their headers.
            let is_header = self.header.as_ref().is_some_and(|header| {
                row[0].trim_start_matches('\u{FEFF}') == &header[0]
                    && row.iter().skip(1).eq(header.iter().skip(1))
            });
            let is_row =
                offset >= self.share.start && !is_header && !row.as_slice().trim_start().is_empty();
            chunk.length += usize::from(is_row);
        }
        Ok(())
    }

    fn next(&mut self, row: &mut StringRecord) -> Result<bool> {
        let earliest = self.reader.position().line();
        let is_read = self.reader.read_record(row).map_err(|error| match error.kind() {
            csv::ErrorKind::Utf8 { .. } => Error::with_help(
                format!(
                    "`{}` is not UTF-8, at line {}",
                    self.name,
                    self.reader.position().line().saturating_sub(1).max(1)
                ),
                "save it as CSV UTF-8",
            ),
            _ => Error::new(format!("cannot read `{}`: {error}", self.name)),
        })?;
        // The reader's own position is where it began to look, before any blank lines.
        let (mut start, after) = (csv::Position::new(), self.reader.position());
        let end = after.line().max(after.record() + 1);
        let within =
            if row.as_slice().contains('\n') { row.as_slice().matches('\n').count() } else { 0 };
        start.set_line(end.saturating_sub(1 + within as u64).max(earliest));
        row.set_position(Some(start));
        Ok(is_read)
    }
}

/// The delimiter, and how many rows come before the header.
fn find_header(start: &[u8], line_end: u8, is_known: impl Fn(&str) -> bool) -> (u8, Option<usize>) {
    let mut best = ((0, 0), (b',', 0));
    for delimiter in DELIMITERS {
        for (index, row) in
            reader(delimiter, line_end, start).byte_records().take(FIRST_ROWS).flatten().enumerate()
        {
            let known = row.iter().filter(|cell| is_known(&String::from_utf8_lossy(cell))).count();
            let score = (known, if known > 0 || index == 0 { row.len() } else { 0 });
            if score > best.0 {
                best = (score, (delimiter, index));
            }
        }
    }
    (best.1.0, Some(best.1.1))
}
