//! The cases of a suite in each of its formats, encoded from any number of threads.

mod table;

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use casuist_analysis::{Case, Trail};
use casuist_core::frontend::TestCase;

use self::table::Table;
use crate::entry::Entry;
use crate::error::{Error, Result};
use crate::{case, wording};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Jsonl,
    Csv,
    Catala,
    Rackunit,
    /// For a person at a terminal.
    Text,
}

impl Format {
    pub fn by_extension(path: &Path) -> Format {
        match wording::extension(&path.to_string_lossy()).as_str() {
            "csv" => Format::Csv,
            "rkt" => Format::Rackunit,
            other if other.starts_with("catala_") => Format::Catala,
            _ => Format::Jsonl,
        }
    }
}

pub struct Encoder<'a> {
    entry: &'a Entry,
    form: Form,
    cases: AtomicU64,
}

enum Form {
    Jsonl,
    Csv(Table),
    /// A source file is written whole, at the end.
    Source(Mutex<Vec<TestCase>>),
    Text,
}

impl<'a> Encoder<'a> {
    pub fn new(entry: &'a Entry, format: Format, cases_before: u64) -> Result<Encoder<'a>> {
        let form = match format {
            Format::Jsonl => Form::Jsonl,
            Format::Csv => Form::Csv(Table::new(entry.signature())),
            Format::Text => Form::Text,
            _ if format == Format::by_extension(entry.file.path.as_ref()) => {
                Form::Source(Mutex::default())
            }
            _ => return Err(Error::new("tests can be emitted only in the program's own language")),
        };
        Ok(Encoder { entry, form, cases: cases_before.into() })
    }

    pub fn header(&self) -> Vec<u8> {
        if let Form::Csv(table) = &self.form { table.header() } else { Vec::new() }
    }

    pub fn case(&self, case: &Case, trail: Option<Trail>) -> Vec<u8> {
        let number = self.cases.fetch_add(1, Relaxed) + 1;
        match &self.form {
            Form::Jsonl => {
                let mut data = case::data::Case::new(self.entry, case);
                data.path = trail.map(|Trail(hash)| format!("{hash:016x}"));
                let mut line = serde_json::to_vec(&data).expect("a case is plain data");
                line.push(b'\n');
                line
            }
            Form::Csv(table) => table.row(self.entry, case, number),
            Form::Source(tests) => {
                let test = TestCase {
                    inputs: case.inputs.clone(),
                    expected: case.outcome.as_ref().cloned().map_err(case::fault_in_a_line),
                    purpose: case::purposes(case),
                };
                tests.lock().expect("pushing does not panic").push(test);
                Vec::new()
            }
            Form::Text => text(self.entry, case, number).into_bytes(),
        }
    }

    /// What follows the last case, in a file that is saved at `path`.
    pub fn finish(self, path: Option<&Path>) -> Result<String> {
        let Form::Source(tests) = self.form else { return Ok(String::new()) };
        let tests = tests.into_inner().expect("pushing does not panic");
        Ok(self.entry.unit().write_tests(self.entry.index, &tests, path)?)
    }
}

fn text(entry: &Entry, case: &Case, number: u64) -> String {
    let parts: [(&str, Vec<String>); 4] = [
        ("given", case::inputs(entry, case)),
        ("gives", case::results(entry, case)),
        ("fails", case.fault().map(case::fault_in_a_line).into_iter().collect()),
        ("for", case::purposes(case)),
    ];
    let mut text = format!("case {number}\n");
    for (title, lines) in parts.iter().filter(|(_, lines)| !lines.is_empty()) {
        text += &format!("  {title:<5}  {}\n", lines.join("\n         "));
    }
    text + "\n"
}
