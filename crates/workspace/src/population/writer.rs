//! Each row with its result, as CSV or as a line of JSON.

use casuist_core::Shape;
use casuist_report::json;
use casuist_report::suite::table::{Column, copied, output_columns, push_cell, record};
use csv::{ByteRecord, StringRecord};
use serde_json::{Map, Value as Json};

use super::{Chunk, Columns, RowResult, Table};

pub struct RowWriter<'a> {
    columns: &'a Columns<'a>,
    is_csv: bool,
    is_from_json: bool,
    /// The columns that are copied, each with its place in a row of CSV. Earlier results are not.
    titles: Vec<(usize, String)>,
    outputs: Vec<Column>,
}

impl<'a> RowWriter<'a> {
    pub fn new(columns: &'a Columns<'a>, table: &Table, is_csv: bool) -> RowWriter<'a> {
        let signature = columns.entry.signature();
        let mut outputs = output_columns(signature);
        outputs.retain(|it| !matches!(it.shape, Shape::Function(_)));
        let mut titles: Vec<String> =
            table.header.iter().flat_map(Chunk::cells).map(Into::into).collect();
        if table.header.is_none() {
            titles = table.first_keys();
            let inputs = signature.inputs.iter().filter(|it| {
                !titles.iter().any(|own| own.split('#').next() == it.name.split('#').next())
            });
            titles.extend(inputs.map(|it| it.name.clone()).collect::<Vec<_>>());
        }
        let is_result = |title: &str| {
            !columns.is_input(title)
                && (["error", "output"].contains(&title)
                    || outputs.iter().any(|it| it.title == title))
        };
        // A column of the user's own may happen to be named `error`.
        let has_results = titles
            .iter()
            .any(|it| it.starts_with("output.") || (it == "output" && table.header.is_none()));
        let titles =
            titles.into_iter().enumerate().filter(|(_, it)| !has_results || !is_result(it));
        // A key of JSON stands once.
        let mut taken = vec!["error".to_owned(), "output".to_owned()];
        let rename = |(at, title): (usize, String)| {
            let is_taken = taken.contains(&title) && (!is_csv || title == "error");
            taken.push(if is_taken { format!("{title} (column {})", at + 1) } else { title });
            (at, taken[taken.len() - 1].clone())
        };
        RowWriter {
            columns,
            is_csv,
            is_from_json: table.header.is_none(),
            titles: titles.map(rename).collect(),
            outputs,
        }
    }

    pub fn header(&self) -> Vec<u8> {
        let titles =
            self.titles.iter().map(|(_, it)| it).chain(self.outputs.iter().map(|it| &it.title));
        let titles = titles.map(|it| copied(it).into_owned()).chain(["error".into()]);
        if self.is_csv { record(titles) } else { Vec::new() }
    }

    pub fn write<'r>(
        &self,
        rows: impl Iterator<Item = (&'r StringRecord, &'r RowResult)>,
        bytes: &mut Vec<u8>,
    ) {
        if !self.is_csv {
            return rows.for_each(|(row, result)| {
                bytes.extend(json::line(&self.line(row, result)).bytes())
            });
        }
        let mut writer = csv::WriterBuilder::new()
            .terminator(csv::Terminator::CRLF)
            .buffer_capacity(1 << 16)
            .from_writer(bytes);
        let (mut cells, mut cell, unit) =
            (ByteRecord::new(), String::new(), self.columns.entry.unit());
        for (row, result) in rows {
            cells.clear();
            if self.is_from_json {
                let object = Chunk::fields(row);
                for (_, title) in &self.titles {
                    let value = object.iter().find(|(key, it)| {
                        key.split('#').next() == title.split('#').next() && !it.is_null()
                    });
                    let text =
                        value.map(|(_, it)| it.as_str().map_or_else(|| it.to_string(), Into::into));
                    cells.push_field(copied(&text.unwrap_or_default()).as_bytes());
                }
            } else {
                self.titles
                    .iter()
                    .for_each(|(at, _)| cells.push_field(copied(cell_at(row, *at)).as_bytes()));
            }
            for column in &self.outputs {
                cell.clear();
                if let Some(value) = result.as_ref().ok().and_then(|outputs| column.value(outputs))
                {
                    push_cell(&mut cell, unit, &column.shape, value);
                }
                cells.push_field(cell.as_bytes());
            }
            cells.push_field(copied(result.as_ref().err().map_or("", |it| &it.message)).as_bytes());
            writer.write_byte_record(&cells).expect("memory takes every write");
        }
    }

    fn line(&self, row: &StringRecord, result: &RowResult) -> Map<String, Json> {
        let mut line = match self.is_from_json {
            true => Chunk::object(row)
                .unwrap_or_else(|_| Map::from_iter([("line".into(), row.as_slice().into())])),
            false => self
                .titles
                .iter()
                .map(|(at, title)| (title.clone(), cell_at(row, *at).into()))
                .collect(),
        };
        line.retain(|key, _| key != "output" && key != "error");
        let (unit, outputs) = (self.columns.entry.unit(), &self.columns.entry.signature().outputs);
        match result {
            Ok(values) => {
                let values = outputs
                    .iter()
                    .zip(values)
                    .map(|(it, value)| (&it.name, unit.write_value(&it.shape, value)));
                line.insert("output".into(), values.collect())
            }
            Err(error) => {
                let error = error
                    .failure
                    .as_ref()
                    .map_or_else(|| serde_json::to_value(error), serde_json::to_value);
                line.insert("error".into(), error.unwrap_or_default())
            }
        };
        line
    }
}

fn cell_at(row: &StringRecord, at: usize) -> &str {
    let cell = row.get(at).unwrap_or_default();
    cell.strip_suffix('\r').unwrap_or(cell)
}
