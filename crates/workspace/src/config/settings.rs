//! What the project file says about an entry: assumptions, bounds and preferred values.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use casuist_analysis::{Preference, figure_names};
use casuist_core::frontend::{AssertionPolicy, SourceLine};
use casuist_core::text::{as_spelt_on_disk, composed};
use casuist_core::{Datum, Diagnostic, Location, Number, Shape, Source};
use casuist_report::Entry;
use toml::{Spanned, Table, Value};

use super::document::{EntryTable, scalar, unknown_key};
use crate::input::locate;

const RANGE_KEYS: [&str; 3] = ["min", "max", "multiple_of"];

#[derive(Clone, Default)]
pub struct Settings {
    pub assume: Vec<String>,
    pub assume_of_types: Vec<(String, String)>,
    pub assume_assertion: Vec<SourceLine>,
    pub ensure: Vec<String>,
    pub assertions: Option<AssertionPolicy>,
    pub timeout: Option<Duration>,
    pub max_list: Option<u32>,
    pub exact_numbers: Option<bool>,
    prefer: Vec<Range>,
}

/// A preference whose values are still text, since their type depends on the entry.
#[derive(Clone)]
struct Range {
    name: String,
    at: Location,
    /// In the order of [`RANGE_KEYS`].
    values: [Option<String>; 3],
}

impl Settings {
    pub(super) fn new(table: EntryTable, source: &Arc<Source>) -> Result<Settings, Diagnostic> {
        let EntryTable { timeout, max_list, exact_numbers, assertions, .. } = table;
        let [assume, ensure] = [table.assume, table.ensure]
            .map(|all| all.into_iter().map(Spanned::into_inner).collect());
        let mut prefer = Vec::new();
        for (name, table) in &table.prefer {
            add_ranges(composed(name.get_ref()), &locate(source, name.span()), table, &mut prefer)?;
        }
        let line = |place: &Spanned<String>| {
            let (path, line) = place.get_ref().rsplit_once(':').unwrap_or_default();
            let path = as_spelt_on_disk(&Path::new(&source.path).with_file_name(path));
            line.parse().map(|line| SourceLine { path, line }).map_err(|_| {
                Diagnostic::new("expected a file and a line, such as \"tax.catala_en:31\"")
                    .at(locate(source, place.span()), "")
            })
        };
        let assume_assertion = table.assume_assertion.iter().map(line).collect::<Result<_, _>>()?;
        Ok(Settings {
            assume,
            assume_of_types: Vec::new(),
            assume_assertion,
            ensure,
            assertions,
            timeout,
            max_list,
            exact_numbers,
            prefer,
        })
    }

    /// Conditions add up; otherwise `closer` wins.
    pub(super) fn refined_by(self, closer: &Settings) -> Settings {
        Settings {
            assume: [self.assume, closer.assume.clone()].concat(),
            assume_of_types: self.assume_of_types,
            assume_assertion: [self.assume_assertion, closer.assume_assertion.clone()].concat(),
            ensure: [self.ensure, closer.ensure.clone()].concat(),
            assertions: closer.assertions.or(self.assertions),
            timeout: closer.timeout.or(self.timeout),
            max_list: closer.max_list.or(self.max_list),
            exact_numbers: closer.exact_numbers.or(self.exact_numbers),
            prefer: [closer.prefer.clone(), self.prefer].concat(),
        }
    }

    pub fn preferences(&self, entry: &Entry) -> Result<Vec<Preference>, Diagnostic> {
        let figures = figure_names(entry.signature());
        self.prefer.iter().map(|range| range.read(entry, &figures)).collect()
    }
}

/// A table within a table is a field, so that `home.rent` needs no quotes.
fn add_ranges(
    name: String,
    at: &Location,
    table: &Table,
    all: &mut Vec<Range>,
) -> Result<(), Diagnostic> {
    let complain = |message: String| Diagnostic::new(message).at(at.clone(), "");
    let mut values = [None, None, None];
    for (key, value) in table {
        match (value, RANGE_KEYS.iter().position(|known| known == key)) {
            (Value::Table(field), _) => {
                add_ranges(format!("{name}.{}", composed(key)), at, field, all)?
            }
            (_, Some(index)) => {
                let expected = || complain(format!("expected a number or a date for `{key}`"));
                values[index] = Some(scalar(value).ok_or_else(expected)?);
            }
            (_, None) => {
                let (message, help) = unknown_key(key, &RANGE_KEYS);
                return Err(complain(message).with_help(help));
            }
        }
    }
    if values.iter().any(Option::is_some) {
        all.push(Range { name, at: at.clone(), values });
    }
    Ok(())
}

impl Range {
    fn read(&self, entry: &Entry, figures: &[(String, Shape)]) -> Result<Preference, Diagnostic> {
        let complain = |message: &str| Diagnostic::new(message).at(self.at.clone(), "");
        let name = self.name.clone();
        let Some((_, shape)) = figures.iter().find(|(known, _)| *known == name) else {
            let entry = &entry.signature().name;
            let message = format!("`{name}` is not a number or date among the inputs of `{entry}`");
            return Err(
                complain(&message).suggesting(&name, figures.iter().map(|it| it.0.as_str()))
            );
        };
        if let (Shape::Date, [.., Some(_)]) = (shape, &self.values) {
            return Err(complain("a date takes only `min` and `max`"));
        }
        let number = |text: &String| match entry.unit().read_value(shape, &text.as_str().into()) {
            Ok(Datum::Number(number)) => Ok(number),
            Ok(_) => Err(complain("expected a number or a date")),
            Err(error) => Err(complain(&error.message)),
        };
        let [min, max, step] = self.values.each_ref().map(|it| it.as_ref().map(number).transpose());
        match (min?, max?, step?) {
            (.., Some(step)) if step <= Number::ZERO => {
                Err(complain("`multiple_of` must be positive"))
            }
            (Some(min), Some(max), _) if min > max => Err(complain("`min` is above `max`")),
            (min, max, multiple_of) => Ok(Preference { name, min, max, multiple_of }),
        }
    }
}
