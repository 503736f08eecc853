//! Writing a suite, case by case, from any number of threads.

mod checkpoint;
mod destination;
mod table;

use std::io;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use casuist_analysis::{Case, Trail};
use casuist_core::frontend::TestCase;

pub use self::checkpoint::Checkpoint;
pub use self::destination::Destination;
use self::table::Table;
use crate::cli::Emit;
use crate::exit::Result;
use crate::render;
use crate::subject::Subject;

pub struct Emitter<'a> {
    subject: &'a Subject,
    path: Option<&'a Path>,
    form: Form,
    destination: Destination,
}

enum Form {
    Jsonl,
    Csv(Table),
    /// A source file is written whole, at the end.
    Source(Mutex<Vec<TestCase>>),
    /// For a person at a terminal, with the number of cases so far.
    Text(AtomicU64),
}

impl<'a> Emitter<'a> {
    /// With no `emit`, the cases are text for a terminal. `cases_before` is given if the
    /// destination already holds the start of the suite.
    pub fn new(
        subject: &'a Subject,
        emit: Option<Emit>,
        path: Option<&'a Path>,
        destination: Destination,
        cases_before: Option<u64>,
    ) -> Result<Self> {
        let form = match emit {
            Some(Emit::Jsonl) => Form::Jsonl,
            Some(Emit::Csv) => {
                Form::Csv(Table::new(subject.signature(), cases_before.unwrap_or(0)))
            }
            Some(emit @ (Emit::Catala | Emit::Rackunit)) => {
                if Emit::of_language(Path::new(&subject.loaded.file)) != Some(emit) {
                    let message = "tests can be emitted only in the program's own language";
                    return Err(crate::exit::Error::new(message));
                }
                Form::Source(Mutex::default())
            }
            None => Form::Text(AtomicU64::new(0)),
        };
        if let (Form::Csv(table), None) = (&form, cases_before) {
            destination.write_final(&table.header())?;
        }
        Ok(Emitter { subject, path, form, destination })
    }

    pub fn destination(&self) -> &Destination {
        &self.destination
    }

    /// Serialises on the caller's thread, and takes a lock only to append.
    pub fn take(&self, case: &Case, trail: Option<Trail>) -> io::Result<()> {
        match &self.form {
            Form::Jsonl => {
                let mut line = Vec::with_capacity(1024);
                let mut json = render::json::case(self.subject, case);
                if let Some(Trail(hash)) = trail {
                    json["path"] = format!("{hash:016x}").into();
                }
                serde_json::to_writer(&mut line, &json)?;
                line.push(b'\n');
                self.destination.write(&line)
            }
            Form::Csv(table) => self.destination.write(&table.row(self.subject, case)),
            Form::Source(tests) => {
                let test = TestCase {
                    inputs: case.inputs.clone(),
                    expected: case.outcome.as_ref().cloned().map_err(render::case::fault_in_a_line),
                    purpose: case.covers.iter().map(render::goal).collect(),
                };
                tests.lock().expect("pushing does not panic").push(test);
                Ok(())
            }
            Form::Text(count) => {
                let number = count.fetch_add(1, Relaxed) + 1;
                self.destination.write(text(self.subject, case, number).as_bytes())
            }
        }
    }

    /// Only now does the file appear, or replace the old one.
    pub fn finish(self) -> Result<()> {
        if let Form::Source(tests) = self.form {
            let tests = tests.into_inner().expect("pushing does not panic");
            let source = self.subject.unit().write_tests(self.subject.entry, &tests, self.path)?;
            self.destination.write_final(source.as_bytes())?;
        }
        self.destination.commit()
    }
}

impl Emit {
    /// The form of a suite that is written in the language of this file.
    pub fn of_language(path: &Path) -> Option<Emit> {
        match crate::wording::extension(&path.to_string_lossy()).as_str() {
            "rkt" => Some(Emit::Rackunit),
            other => other.starts_with("catala_").then_some(Emit::Catala),
        }
    }
}

fn text(subject: &Subject, case: &Case, number: u64) -> String {
    let inputs = (0..case.inputs.len()).map(|index| render::case::input(subject, case, index));
    let parts: [(&str, Vec<String>); 4] = [
        ("given", inputs.collect()),
        ("gives", render::case::results(subject, case)),
        ("fails", case.fault().map(render::case::fault_in_a_line).into_iter().collect()),
        ("for", case.covers.iter().map(render::goal).collect()),
    ];
    let mut text = format!("case {number}\n");
    for (title, lines) in parts.iter().filter(|(_, lines)| !lines.is_empty()) {
        text += &format!("  {title:<5}  {}\n", lines.join("\n         "));
    }
    text + "\n"
}
