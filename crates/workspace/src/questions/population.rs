//! `run --inputs`, and the rows of `diff --inputs`.

use std::sync::Arc;

use casuist_analysis::{Monitor, RowRunner};
use casuist_core::{Datum, Number};
use casuist_report::population::{Comparison, Counts, Report, RowError};
use casuist_report::suite::Format;
use casuist_report::{Entry, Error, Result};

use super::diff::Diff;
use super::run::Run;
use super::tests::SuiteOutput;
use crate::cancel::limit_commands;
use crate::input::json::JsonInput;
use crate::loaded::Loaded;
use crate::options::LONGEST_TIMEOUT;
use crate::population::{self, Chunk, Columns, Population, Prepared, RowResult, RowWriter, Table};
use crate::workspace::Workspace;

impl Workspace {
    /// What does each row give? The rows are JSON if `prefers_json`, unless the output's name says otherwise.
    pub fn run_table(
        &self,
        loaded: &Loaded,
        (run, options): (&Run, &Population),
        output: SuiteOutput,
        prefers_json: bool,
    ) -> Result<Report> {
        let entry = typed(loaded.lower_to_run(loaded.choose(run.entry.as_deref())?, &run.ensure)?)?;
        let (monitor, path) = (self.cx.cancel.monitor(), output.path());
        let table = Table::open(options, |title| Columns::is_known(&entry, title))?;
        let is_csv = match path
            .as_deref()
            .filter(|it| it.extension().is_some())
            .map(|it| (it, Format::by_extension(it)))
        {
            None => table.header.is_some() && (!prefers_json || path.is_some()),
            Some((_, Some(format @ (Format::Csv | Format::Jsonl)))) => format == Format::Csv,
            Some((path, _)) => {
                return Err(Error::with_help(
                    format!("cannot tell the format of `{}`", path.display()),
                    "end its name in .csv or .jsonl",
                ));
            }
        };
        let law =
            self.prepare_table(&entry, &table, (run.input.as_ref(), None), options, &monitor)?;
        let (writer, destination) =
            (RowWriter::new(&law.columns, &table, is_csv), output.open(&self.cx)?);
        // Without its header, a later shard can be joined to the first as it is.
        if options.shard.is_none_or(|it| it.index == 1) {
            let mark = if is_csv && path.is_some() { "\u{FEFF}" } else { "" };
            destination.write_final(&[mark.as_bytes(), &writer.header()].concat())?;
        }
        let mut report = Report { counts: Counts::default(), compiled: 0 };
        let worker = || {
            let (law, writer, mut runner) = (&law, &writer, law.runner());
            move |chunk: &Chunk| {
                let (mut counts, mut bytes) = (Counts::of(chunk.rows().len()), Vec::new());
                let before = runner.compiled_rows;
                for rows in chunk.rows().chunks(RowRunner::GROUP) {
                    let inputs: Vec<RowResult> =
                        rows.iter().map(|row| law.columns.read(row)).collect();
                    let results = population::run(&mut runner, &inputs);
                    for (row, result) in rows.iter().zip(&results) {
                        result.as_ref().err().inspect(|error| counts.fail(Chunk::line(row), error));
                    }
                    writer.write(rows.iter().zip(&results), &mut bytes);
                }
                (counts, runner.compiled_rows - before, bytes)
            }
        };
        let take = |(counts, compiled, bytes): (Counts, u64, Vec<u8>)| {
            report.counts.add(counts);
            report.compiled += compiled;
            destination.write(&bytes).map_err(|error| match error.kind() {
                std::io::ErrorKind::BrokenPipe => Error::BrokenPipe,
                _ => Error::io(
                    "write",
                    path.as_deref().unwrap_or("standard output".as_ref()),
                    &error,
                ),
            })
        };
        self.cx.searching(entry.name(), &monitor, || {
            population::stream(table, (options, &monitor), worker, take)
        })?;
        refuse_empty(&report.counts, options)?;
        destination.commit()?;
        Ok(report)
    }

    /// Who gains and who loses among the rows?
    pub(super) fn compare_table(
        &self,
        files: [&Loaded; 2],
        indices: [usize; 2],
        diff: &Diff,
        options: &Population,
    ) -> Result<Comparison> {
        let [old, new] =
            [0, 1].map(|side| files[side].lower_to_run(indices[side], &[]).and_then(typed));
        let (old, new, monitor) = (old?, new?, self.cx.cancel.monitor());
        let table = Table::open(options, |title| {
            [&old, &new].iter().any(|it| Columns::is_known(it, title))
        })?;
        let fixed = diff.search.input.as_ref();
        let laws = [
            self.prepare_table(&old, &table, (fixed, Some(&new)), options, &monitor)?,
            self.prepare_table(&new, &table, (fixed, Some(&old)), options, &monitor)?,
        ];
        let weigh =
            diff.weight.as_deref().map(|title| laws[1].columns.decimals(title)).transpose()?;
        let comparison = Comparison::new([old.signature(), new.signature()], &diff.only);
        let (mut counts, mut totals) = (Counts::default(), comparison.totals.clone());
        let worker = || {
            let (laws, weigh, comparison, mut runners) =
                (&laws, &weigh, &comparison, laws.each_ref().map(Prepared::runner));
            let are_alike = laws[0].columns.are_like(&laws[1].columns);
            move |chunk: &Chunk| {
                let (mut counts, mut totals) =
                    (Counts::of(chunk.rows().len()), comparison.totals.clone());
                for rows in chunk.rows().chunks(RowRunner::GROUP) {
                    let read = |side: usize| {
                        rows.iter().map(|row| laws[side].columns.read(row)).collect::<Vec<_>>()
                    };
                    let (inputs, own) = (read(1), (!are_alike).then(|| read(0)));
                    let before = population::run(&mut runners[0], own.as_ref().unwrap_or(&inputs));
                    for ((row, before), after) in
                        rows.iter().zip(before).zip(population::run(&mut runners[1], &inputs))
                    {
                        let weight = weigh
                            .as_ref()
                            .map_or(Ok(Datum::Number(Number::ONE)), |weigh| weigh(row));
                        match (before, after, weight) {
                            (.., Ok(Datum::Number(weight))) if weight.is_negative() => counts.fail(
                                Chunk::line(row),
                                &RowError::unreadable(
                                    diff.weight.as_deref(),
                                    "a weight cannot be negative".into(),
                                ),
                            ),
                            (Ok(before), Ok(after), Ok(Datum::Number(weight))) => {
                                comparison.count(&mut totals, [&before, &after], &weight)
                            }
                            (Err(error), Ok(_), _) => {
                                counts.fail(Chunk::line(row), &of_version("old", error))
                            }
                            (Ok(_), Err(error), _) => {
                                counts.fail(Chunk::line(row), &of_version("new", error))
                            }
                            (_, Err(error), _) | (.., Err(error)) => {
                                counts.fail(Chunk::line(row), &error)
                            }
                            (.., Ok(_)) => unreachable!("a weight is a decimal"),
                        }
                    }
                }
                (counts, totals)
            }
        };
        let take = |(more, changes)| {
            counts.add(more);
            totals.add(changes);
            Ok(())
        };
        self.cx.searching(new.name(), &monitor, || {
            population::stream(table, (options, &monitor), worker, take)
        })?;
        refuse_empty(&counts, options)?;
        let mut comparison = comparison;
        (comparison.counts, comparison.totals) = (counts, totals);
        Ok(comparison)
    }

    /// Of the fixed inputs, it leaves out those that only the `other` version has.
    fn prepare_table<'a>(
        &self,
        entry: &'a Entry,
        table: &Table,
        (fixed, other): (Option<&JsonInput>, Option<&Entry>),
        options: &Population,
        monitor: &Arc<Monitor>,
    ) -> Result<Prepared<'a>> {
        let read = |given: &JsonInput| {
            let mut json = given.json.clone();
            if let Some((fields, other)) = json.as_object_mut().zip(other) {
                fields.retain(|key, _| {
                    Columns::is_known(entry, key) || !Columns::is_known(other, key)
                });
            }
            entry
                .unit()
                .read_inputs(entry.signature(), &json, true)
                .map_err(|it| given.complain(it))
        };
        let (columns, warnings) = Columns::new(
            entry,
            table,
            fixed.map(read).transpose()?.unwrap_or_default(),
            options.conventions,
        )?;
        warnings.iter().for_each(|warning| self.cx.warn(warning));
        limit_commands(&entry.program, LONGEST_TIMEOUT, monitor);
        Ok(Prepared::new(columns, table, options, monitor))
    }
}

fn typed(entry: Entry) -> Result<Entry> {
    if entry.program.kind.is_dynamic() {
        Err(Error::new("--inputs needs a typed program"))
    } else {
        Ok(entry)
    }
}

fn of_version(name: &str, error: RowError) -> RowError {
    RowError { message: format!("only in the {name} version: {}", error.message), ..error }
}

fn refuse_empty(counts: &Counts, options: &Population) -> Result<()> {
    match counts.rows == 0 && options.shard.is_none() {
        true => Err(Error::new(format!("`{}` has no row below its header", options.table))),
        false => Ok(()),
    }
}
