//! Which column gives each input, and reading a row by them.

use casuist_core::frontend::{Conventions, TextError};
use casuist_core::ir::Input;
use casuist_core::text::composed;
use casuist_core::{Datum, Diagnostic, Shape, nearest_name};
use casuist_report::population::RowError;
use casuist_report::text::shortened;
use casuist_report::{Entry, Error, Result};
use csv::StringRecord;
use serde_json::Value as Json;

use super::{Chunk, RowResult, Table};
use crate::input::json::misfit;

pub struct Columns<'a> {
    pub entry: &'a Entry,
    /// Empty for JSON lines.
    titles: Vec<String>,
    /// For each input.
    sources: Vec<Source>,
    conventions: Conventions,
    delimiter: char,
}

#[derive(PartialEq)]
enum Source {
    Column(usize, Shape),
    Fields(Vec<Source>),
    /// Absent where all of its columns are empty.
    Optional(Box<Source>),
    Fixed(Datum),
    /// A key of a line of JSON.
    Key,
}

struct Binder<'a> {
    titles: &'a [String],
    missing: Vec<String>,
    /// The names of what no column gives, and need not.
    left_out: Vec<String>,
}

/// A title or a name, without what people write in several ways.
fn plain(title: &str) -> String {
    let title = composed(title.trim().trim_start_matches('\''))
        .to_lowercase()
        .replace([' ', '\u{A0}', '-'], "_");
    let steps = title.strip_prefix("input.").unwrap_or(&title).split('.');
    steps.map(|step| step.split('#').next().unwrap_or(step)).collect::<Vec<_>>().join(".")
}

fn is_named(input: &Input, key: &str) -> bool {
    input.name.split('#').next() == key.split('#').next()
}

impl<'a> Columns<'a> {
    /// Whether a title names an input, or a part of one.
    pub fn is_known(entry: &Entry, title: &str) -> bool {
        let title = plain(title);
        entry.signature().inputs.iter().any(|it| Some(&*plain(&it.name)) == title.split('.').next())
    }

    /// `fixed` has the inputs that are the same in every row. Also gives warnings.
    pub fn new(
        entry: &'a Entry,
        table: &Table,
        fixed: Vec<Option<Datum>>,
        conventions: Conventions,
    ) -> Result<(Columns<'a>, Vec<Diagnostic>)> {
        let titles: Vec<String> =
            table.header.iter().flat_map(Chunk::cells).map(|it| it.trim().to_owned()).collect();
        let mut binder = Binder { titles: &titles, missing: Vec::new(), left_out: Vec::new() };
        let mut sources = Vec::new();
        for (index, input) in entry.signature().inputs.iter().enumerate() {
            sources.push(match fixed.get(index).cloned().flatten() {
                Some(_)
                    if binder.has_parts_of(&input.name)
                        || binder.column(&input.name)?.is_some() =>
                {
                    return Err(Error::new(format!(
                        "`{}` is both a column of `{}` and fixed by --input",
                        input.name,
                        table.name()
                    )));
                }
                Some(value) => Source::Fixed(value),
                None if table.header.is_none() => {
                    binder.left_out.extend(
                        matches!(input.shape, Shape::Optional(_)).then(|| input.name.clone()),
                    );
                    Source::Key
                }
                None => binder.source(&input.name, &input.shape)?,
            });
        }
        let is_unused = |at: &usize| !sources.iter().any(|it| it.reads(&|column| column == *at));
        let mut keys = table.first_keys();
        keys.retain(|key| entry.signature().inputs.iter().all(|it| !is_named(it, key)));
        let unused: Vec<&String> =
            (0..titles.len()).filter(is_unused).map(|at| &titles[at]).chain(&keys).collect();
        let misspelt = |name: &String| {
            unused.iter().find(|it| nearest_name(&plain(it), [&*plain(name)]).is_some())
        };
        if !binder.missing.is_empty() {
            let names: Vec<_> = binder.missing.iter().map(|it| format!("`{it}`")).collect();
            let help = match binder.missing.iter().find_map(|name| misspelt(name).zip(Some(name))) {
                Some((title, name)) => format!("is the column `{title}` meant to be `{name}`?"),
                None => "add it, or give every row the same value with --input".into(),
            };
            return Err(Error::with_help(
                format!("`{}` has no column for {}", table.name(), names.join(", ")),
                help,
            ));
        }
        let warning = |name| {
            Some(Diagnostic::new(format!(
                "`{}` is not read; is it meant to be `{name}`?",
                misspelt(name)?
            )))
        };
        let warnings = binder.left_out.iter().filter_map(warning).collect();
        let conventions = Conventions { has_semicolons: table.delimiter == b';', ..conventions };
        Ok((
            Columns { entry, titles, sources, conventions, delimiter: table.delimiter.into() },
            warnings,
        ))
    }

    /// Whether both read the same values from every row.
    pub fn are_like(&self, other: &Columns) -> bool {
        let is_alike = |(a, b): (&Input, &Input)| (&a.name, &a.shape) == (&b.name, &b.shape);
        let extensions = [self, other]
            .map(|it| std::path::Path::new(it.entry.file.path.trim_end_matches(".md")).extension());
        self.sources == other.sources
            && extensions[0] == extensions[1]
            && self
                .entry
                .signature()
                .inputs
                .iter()
                .zip(&other.entry.signature().inputs)
                .all(is_alike)
    }

    /// A reader of one more column, or key, of decimals.
    pub fn decimals(
        &self,
        title: &str,
    ) -> Result<impl Fn(&StringRecord) -> Result<Datum, RowError> + Sync> {
        let column = Binder { titles: &self.titles, missing: Vec::new(), left_out: Vec::new() }
            .column(title)?;
        if column.is_none() && !self.titles.is_empty() {
            let error = Diagnostic::new(format!("the table has no column `{title}`"));
            return Err(error.suggesting(title, self.titles.iter().map(String::as_str)).into());
        }
        Ok(move |row: &StringRecord| match column {
            Some(at) => {
                self.cell(&self.titles[at], &Shape::Decimal, row.get(at).unwrap_or_default())
            }
            None => {
                let object = Chunk::object(row)?;
                let value = object.get(title).or_else(|| object.get("input")?.get(title));
                self.cell(
                    title,
                    &Shape::Decimal,
                    value.map(Json::to_string).unwrap_or_default().trim_matches('"'),
                )
            }
        })
    }

    pub fn read(&self, row: &StringRecord) -> RowResult {
        if self.titles.is_empty() {
            return self.read_json(row);
        }
        if let Some(why) = self.misalignment(row) {
            return Err(RowError::unreadable(None, why));
        }
        let mut inputs = Vec::with_capacity(self.sources.len());
        for source in &self.sources {
            inputs.push(self.value(source, row)?);
        }
        Ok(inputs)
    }

    fn misalignment(&self, row: &StringRecord) -> Option<String> {
        let count = self.titles.len();
        // An empty cell at the end may hide a number that its comma has split.
        let is_split = |(a, b): (&str, &str)| {
            a.ends_with(|it: char| it.is_ascii_digit())
                && b.starts_with(|it: char| it.is_ascii_digit())
        };
        let may_be_split =
            || self.delimiter == ',' && row.iter().zip(row.iter().skip(1)).any(is_split);
        if row.len() > count
            && (row.iter().skip(count).any(|it| !it.trim().is_empty()) || may_be_split())
        {
            let surplus =
                Chunk::cells(row).skip(count).collect::<Vec<_>>().join(&self.delimiter.to_string());
            return Some(format!(
                "it has {} cells under {count} titles, and ends in `{surplus}`; put quotes around a cell that holds `{}`",
                row.len(),
                self.delimiter
            ));
        }
        let has_a_rows_cells =
            |text: &str| count > 1 && text.matches(self.delimiter).count() + 1 >= count;
        let is_open = |cell: &str| {
            cell.contains('\n')
                && (cell.lines().skip(1).any(has_a_rows_cells)
                    || (cell.contains('"') && has_a_rows_cells(cell)))
        };
        let is_json = |cell: &&str| {
            cell.trim_start().starts_with(['[', '{']) && serde_json::from_str::<Json>(cell).is_ok()
        };
        let holds_a_row =
            row.as_slice().contains('\n') && row.iter().filter(|it| !is_json(it)).any(is_open);
        holds_a_row.then(|| "a cell holds the rows that follow it, so a quote is not closed".into())
    }

    fn value(&self, source: &Source, row: &StringRecord) -> Result<Datum, RowError> {
        let text = |at: usize| row.get(at).unwrap_or_default();
        Ok(match source {
            Source::Column(at, shape) => self.cell(&self.titles[*at], shape, text(*at))?,
            Source::Fields(fields) => Datum::Record(
                fields.iter().map(|it| self.value(it, row)).collect::<Result<_, _>>()?,
            ),
            Source::Optional(present) if present.reads(&|at| !text(at).trim().is_empty()) => {
                Datum::present(self.value(present, row)?)
            }
            Source::Optional(_) | Source::Key => Datum::ABSENT,
            Source::Fixed(value) => value.clone(),
        })
    }

    #[inline]
    fn cell(&self, title: &str, shape: &Shape, text: &str) -> Result<Datum, RowError> {
        self.entry.unit().read_text(shape, text, self.conventions).map_err(|error| {
            let text = shortened(text.trim(), 60);
            match error {
                TextError::Ambiguous { readings, remedy } => {
                    RowError::ambiguous(title, &text, &readings, remedy)
                }
                TextError::Unreadable(why) if text.is_empty() => {
                    RowError::unreadable(Some(title), why)
                }
                TextError::Unreadable(why) => {
                    RowError::unreadable(Some(title), format!("cannot read `{text}`: {why}"))
                }
            }
        })
    }

    pub(super) fn is_input(&self, key: &str) -> bool {
        self.entry.signature().inputs.iter().any(|it| is_named(it, key))
    }

    /// A line holds the inputs among other keys, or is a case.
    fn read_json(&self, row: &StringRecord) -> RowResult {
        let (mut object, signature) = (Chunk::object(row)?, self.entry.signature());
        if let Some(Json::Object(inner)) =
            object.get_mut("input").filter(|_| !self.is_input("input"))
        {
            object = std::mem::take(inner);
        }
        object.retain(|key, _| self.is_input(key));
        let given =
            self.entry.unit().read_inputs(signature, &object.into(), true).map_err(|error| {
                let kind =
                    if error.message.contains(" is ambiguous: ") { "ambiguous" } else { "input" };
                RowError {
                    kind,
                    column: error.path.first().cloned(),
                    ..RowError::unreadable(None, misfit(error).message)
                }
            })?;
        let value = |((given, source), input): ((Option<Datum>, &Source), &Input)| match (
            given,
            source,
            &input.shape,
        ) {
            (Some(_), Source::Fixed(_), _) => {
                Err(RowError::unreadable(Some(&input.name), "it is also fixed by --input".into()))
            }
            (Some(value), ..) => Ok(value),
            (None, Source::Fixed(value), _) => Ok(value.clone()),
            (None, _, Shape::Optional(_)) => Ok(Datum::ABSENT),
            (None, ..) => Err(RowError::unreadable(None, format!("`{}` is missing", input.name))),
        };
        given.into_iter().zip(&self.sources).zip(&signature.inputs).map(value).collect()
    }
}

impl Source {
    fn reads(&self, is_it: &dyn Fn(usize) -> bool) -> bool {
        match self {
            Source::Column(at, _) => is_it(*at),
            Source::Fields(fields) => fields.iter().any(|it| it.reads(is_it)),
            Source::Optional(present) => present.reads(is_it),
            Source::Fixed(_) | Source::Key => false,
        }
    }
}

impl Binder<'_> {
    fn source(&mut self, name: &str, shape: &Shape) -> Result<Source> {
        let (fields, has_parts) = (shape.fields(), self.has_parts_of(name));
        Ok(match (self.column(name)?, shape) {
            (Some(_), _) if has_parts && !fields.is_empty() => {
                return Err(Error::new(format!("`{name}` has a column, and so have its fields")));
            }
            (Some(at), _) => Source::Column(at, shape.clone()),
            (None, Shape::Optional(present)) if has_parts => {
                Source::Optional(self.source(name, present)?.into())
            }
            (None, Shape::Optional(_)) => {
                self.left_out.push(name.into());
                Source::Fixed(Datum::ABSENT)
            }
            (None, Shape::Record(_) | Shape::Tuple(_)) if has_parts || fields.is_empty() => {
                let field = |it: &casuist_core::Field| {
                    self.source(&format!("{name}.{}", it.name), &it.shape)
                };
                Source::Fields(fields.iter().map(field).collect::<Result<_>>()?)
            }
            (None, _) => {
                self.missing.push(name.into());
                Source::Key
            }
        })
    }

    fn column(&self, name: &str) -> Result<Option<usize>> {
        let (wanted, mut found) = (plain(name), Vec::from_iter(0..self.titles.len()));
        found.retain(|&at| plain(&self.titles[at]) == wanted);
        match found[..] {
            [a, b, ..] => {
                Err(Error::new(format!("columns {} and {} both give `{name}`", a + 1, b + 1)))
            }
            _ => Ok(found.pop()),
        }
    }

    fn has_parts_of(&self, name: &str) -> bool {
        let start = plain(name) + ".";
        self.titles.iter().any(|title| plain(title).starts_with(&start))
    }
}
