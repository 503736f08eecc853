//! The inputs and results of a case, as tables.

use std::collections::HashSet;
use std::sync::Arc;

use casuist_analysis::Case;
use casuist_core::pairing::RUNS;
use casuist_core::{Datum, Shape, calendar};
use minijinja::{Value, context};
use serde::Serialize;

use super::Page;
use super::words::{plain, plain_input};
use crate::case;
use crate::entry::{Entry, Pair};

/// One line of a table. A structure is a line with no value, and its fields follow, deeper.
#[derive(Clone, Serialize)]
pub struct Fact {
    depth: usize,
    label: String,
    /// With the labels above it.
    pub path: String,
    pub value: String,
}

/// A value on one line, in words where the language's own notation is not plain.
pub fn show(page: &Page, entry: &Entry, shape: &Shape, value: &Datum) -> String {
    match (shape, value) {
        (Shape::Bool, Datum::Bool(truth)) => page.words.word(if *truth { "yes" } else { "no" }),
        (Shape::Date, Datum::Number(day)) => calendar::show_day(day),
        (Shape::Optional(_), Datum::Variant(_, None)) => page.words.word("not_given"),
        (Shape::Optional(shape), Datum::Variant(_, Some(value))) => show(page, entry, shape, value),
        (Shape::Variant(variant), Datum::Variant(case, None)) => {
            variant.cases[*case as usize].name.clone()
        }
        (Shape::Money, _) => entry.unit().show_value(shape, value).replace(' ', "\u{a0}"),
        _ => entry.unit().show_value(shape, value),
    }
}

struct Facts<'a> {
    page: &'a Page<'a>,
    entry: &'a Entry,
    all: Vec<Fact>,
}

impl Facts<'_> {
    fn add(&mut self, above: &[String], label: String, shape: &Shape, value: &Datum) {
        let labels = [above, std::slice::from_ref(&label)].concat();
        let mut line = |value: String| {
            let path = labels.join(" › ");
            self.all.push(Fact { depth: above.len(), label: label.clone(), path, value });
        };
        match (shape, value) {
            (Shape::Optional(shape), Datum::Variant(_, Some(value))) => {
                self.add(above, label, shape, value)
            }
            (Shape::Record(_) | Shape::Tuple(_), Datum::Record(_)) => {
                line(String::new());
                self.add_fields(&labels, shape, value);
            }
            (Shape::List(item), Datum::List(items)) => {
                line(self.page.words.say("items", &[items.len().to_string()]));
                for (number, value) in (1..).zip(items) {
                    self.add(
                        &labels,
                        self.page.words.say("item", &[format!("{number}")]),
                        item,
                        value,
                    );
                }
            }
            (Shape::Variant(variant), Datum::Variant(case, Some(payload))) => {
                let case = &variant.cases[*case as usize];
                line(case.name.clone());
                match &case.payload {
                    Some(shape @ Shape::Record(_)) => self.add_fields(&labels, shape, payload),
                    Some(shape) => self.add(&labels, case.name.clone(), shape, payload),
                    None => {}
                }
            }
            _ => line(show(self.page, self.entry, shape, value)),
        }
    }

    fn add_fields(&mut self, above: &[String], shape: &Shape, value: &Datum) {
        let Datum::Record(values) = value else { return };
        for (field, value) in shape.fields().iter().zip(values) {
            self.add(above, plain(&field.name), &field.shape, value);
        }
    }
}

pub fn inputs(
    page: &Page,
    entry: &Entry,
    given: &[Datum],
    is_wanted: impl Fn(usize) -> bool,
) -> Vec<Fact> {
    let mut facts = Facts { page, entry, all: Vec::new() };
    let all = entry.signature().inputs.iter().zip(given).enumerate();
    for (_, (input, value)) in all.filter(|(index, _)| is_wanted(*index)) {
        facts.add(&[], input_name(page, entry, &input.name), &input.shape, value);
    }
    facts.all
}

pub fn outputs(page: &Page, entry: &Entry, case: &Case) -> Vec<Fact> {
    let mut facts = Facts { page, entry, all: Vec::new() };
    for (output, value) in entry.signature().outputs.iter().zip(case.outcome.iter().flatten()) {
        facts.add(&[], plain(&output.name), &output.shape, value);
    }
    for call in &case.calls {
        if let Ok(value) = &call.result {
            facts.add(&[], case::application(entry, call), &call.shape.result, value);
        }
    }
    let function = entry.unit().show_value(&Shape::Any, &Datum::Function);
    facts.all.retain(|fact| !fact.value.is_empty() && fact.value != function);
    facts.all
}

/// The inputs at these indices, and apart from them the others.
pub fn household(page: &Page, entry: &Entry, case: &Case, matter: &[usize]) -> Value {
    context! {
        matter => inputs(page, entry, &case.inputs, |index| matter.contains(&index)),
        others => inputs(page, entry, &case.inputs, |index| !matter.contains(&index)),
    }
}

/// The facts of two households side by side: those that differ, and apart from them the others.
pub fn households(page: &Page, entries: &[Entry; 2], cases: &[Case; 2]) -> Value {
    let sides = [0, 1].map(|side| inputs(page, &entries[side], &cases[side].inputs, |_| true));
    let mut seen = HashSet::new();
    let facts = sides.iter().flatten().filter(|it| !it.value.is_empty() && seen.insert(&it.path));
    let row = |fact: &Fact| {
        let value = |side: &Vec<Fact>| {
            side.iter().find(|it| it.path == fact.path).map_or("—".into(), |it| it.value.clone())
        };
        [fact.path.clone(), value(&sides[0]), value(&sides[1])]
    };
    let (same, different): (Vec<_>, Vec<_>) = facts.map(row).partition(|it| it[1] == it[2]);
    context! { same, different }
}

/// For each result that changes: its name, both values, and the size of the change.
pub fn changes(page: &Page, old: (&Entry, &Case), new: (&Entry, &Case)) -> Vec<[String; 4]> {
    let changes = case::change::changes(old, new);
    let cells = changes.iter().map(|it| it.cells(|shape, value| show(page, new.0, shape, value)));
    cells
        .map(|[name, old, new, by]| [plain(&name), old, new, by.replacen(' ', "\u{a0}", 1)])
        .collect()
}

/// An input of an entry that makes two runs says which of them it belongs to.
pub fn input_name(page: &Page, entry: &Entry, name: &str) -> String {
    let of_run = name.split_once('.').filter(|_| entry.pair.is_some()).and_then(|(run, rest)| {
        let side = RUNS.iter().position(|it| *it == run)?;
        Some(format!("{} ({})", plain_input(rest), runs(page, entry)[side].to_lowercase()))
    });
    of_run.unwrap_or_else(|| plain_input(name))
}

/// What to call each of two runs: they are of two versions, or of two households.
pub fn runs(page: &Page, entry: &Entry) -> [String; 2] {
    let is_varied = |it: &Arc<Pair>| Arc::ptr_eq(&it.runs[0].program, &it.runs[1].program);
    let keys = if entry.pair.as_ref().is_some_and(is_varied) {
        ["first", "second"]
    } else {
        ["old", "new"]
    };
    keys.map(|key| page.words.word(key))
}
