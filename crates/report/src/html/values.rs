//! Inputs and results as tables: of one case, and of a suite.

use std::collections::{BTreeMap, HashSet};

use casuist_analysis::Case;
use casuist_core::{Datum, Shape, calendar};
use minijinja::{Value, context};
use serde::Serialize;

use super::words::plain;
use super::{Page, findings};
use crate::case;
use crate::entry::Entry;
use crate::tests::Sample;

/// A suite with more facts than this lists them within a cell.
const MOST_COLUMNS: usize = 7;

/// One line of a table. A structure is a line with no value, and its fields follow, deeper.
#[derive(Clone, Serialize)]
struct Fact {
    depth: usize,
    label: String,
    /// With the labels above it.
    path: String,
    value: String,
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

fn inputs(page: &Page, entry: &Entry, case: &Case, is_wanted: impl Fn(usize) -> bool) -> Vec<Fact> {
    let mut facts = Facts { page, entry, all: Vec::new() };
    let all = entry.signature().inputs.iter().zip(&case.inputs).enumerate();
    for (_, (input, value)) in all.filter(|(index, _)| is_wanted(*index)) {
        facts.add(&[], plain(&input.name), &input.shape, value);
    }
    facts.all
}

fn outputs(page: &Page, entry: &Entry, case: &Case) -> Vec<Fact> {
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
        matter => inputs(page, entry, case, |index| matter.contains(&index)),
        others => inputs(page, entry, case, |index| !matter.contains(&index)),
    }
}

/// A column for each fact if they are few. Otherwise, each case lists how it departs from the usual.
pub fn suite(
    page: &Page,
    entry: &Entry,
    Sample { cases, result: report }: &Sample,
) -> Option<Value> {
    if entry.signature().inputs.is_empty() || cases.is_empty() {
        return None;
    }
    let given = cases.iter().map(|case| inputs(page, entry, case, |_| true));
    let given: Vec<Vec<Fact>> =
        given.map(|facts| facts.into_iter().filter(|it| !it.value.is_empty()).collect()).collect();
    let mut seen = HashSet::new();
    let paths: Vec<&str> = given
        .iter()
        .flatten()
        .map(|fact| fact.path.as_str())
        .filter(|it| seen.insert(*it))
        .collect();
    let columns = if paths.len() <= MOST_COLUMNS { &paths[..] } else { &[] };
    let usual = if columns.is_empty() { usual_facts(&given) } else { Vec::new() };
    let is_usual: HashSet<(&str, &str)> = usual.iter().map(|it| (&*it.path, &*it.value)).collect();

    let row = |(case, facts): (&Case, &Vec<Fact>)| {
        let cell =
            |path: &&str| facts.iter().find(|it| it.path == *path).map_or("", |it| &it.value);
        let unusual = facts.iter().filter(|it| !is_usual.contains(&(&*it.path, &*it.value)));
        let mut articles = HashSet::new();
        let covers = case.covers.iter().filter(|goal| {
            articles.insert((&goal.at.source.path, goal.at.headings().last().ok_or(goal.at.line())))
        });
        context! {
            cells => columns.iter().map(cell).collect::<Value>(),
            facts => unusual.filter(|_| columns.is_empty()).collect::<Vec<_>>(),
            results => outputs(page, entry, case),
            failure => case.fault().map(|fault| findings::title(page, fault)),
            covers => covers.filter_map(|goal| page.marks.link(&goal.at)).collect::<Value>(),
        }
    };
    Some(context! {
        name => entry.name(),
        total => report.cases,
        has_purposes => cases.iter().any(|case| !case.covers.is_empty()),
        rows => cases.iter().zip(&given).map(row).collect::<Value>(),
        columns,
        usual,
    })
}

/// The values that most of the cases which have a fact give it, if several do.
fn usual_facts(cases: &[Vec<Fact>]) -> Vec<Fact> {
    let mut counts: BTreeMap<&str, BTreeMap<&str, usize>> = BTreeMap::new();
    for fact in cases.iter().flatten() {
        *counts.entry(&fact.path).or_default().entry(&fact.value).or_default() += 1;
    }
    let mut seen = HashSet::new();
    let usual = cases.iter().flatten().filter(|fact| {
        let values = &counts[fact.path.as_str()];
        let count = values[fact.value.as_str()];
        count > 1 && 2 * count > values.values().sum() && seen.insert(&fact.path)
    });
    usual.cloned().collect()
}
