//! How the results of two versions differ on one input.

use casuist_analysis::Case;
use casuist_core::frontend::Unit;
use casuist_core::{Datum, Field, Number, Shape};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

use crate::case::application;
use crate::entry::Entry;

/// One output, or one part of it, that changed.
pub struct Change<'a> {
    name: String,
    old: Part<'a>,
    new: Part<'a>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Change")]
pub struct Data {
    name: String,
    old: Json,
    new: Json,
    /// For numbers and dates, new less old.
    by: Option<Json>,
}

#[derive(Clone)]
struct Part<'a> {
    unit: &'a dyn Unit,
    shape: Shape,
    value: &'a Datum,
}

/// The changes among the outputs and calls that both sides have, matched by name.
pub fn changes<'a>(old: (&'a Entry, &'a Case), new: (&'a Entry, &'a Case)) -> Vec<Change<'a>> {
    let mut found = Vec::new();
    compare_named("", results(old), results(new), &mut found);
    found
}

/// The parts in which two inputs of one entry differ.
pub fn of_inputs<'a>(entry: &'a Entry, inputs: [&'a [Datum]; 2]) -> Vec<Change<'a>> {
    let field =
        |it: &casuist_core::ir::Input| Field { name: it.name.clone(), shape: it.shape.clone() };
    let [old, new] = inputs
        .map(|it| named(entry.unit(), entry.signature().inputs.iter().map(field).collect(), it));
    let mut found = Vec::new();
    compare_named("", old, new, &mut found);
    found
}

fn results<'a>((entry, case): (&'a Entry, &'a Case)) -> Vec<(String, Part<'a>)> {
    let unit = entry.unit();
    let outputs = named(unit, entry.signature().outputs.clone(), case.outcome.iter().flatten());
    let calls = case.calls.iter().filter_map(|call| {
        let (shape, value) = (call.shape.result.clone(), call.result.as_ref().ok()?);
        Some((application(entry, call), Part { unit, shape, value }))
    });
    outputs.into_iter().chain(calls).collect()
}

fn named<'a>(
    unit: &'a dyn Unit,
    fields: Vec<Field>,
    values: impl IntoIterator<Item = &'a Datum>,
) -> Vec<(String, Part<'a>)> {
    let part = |(field, value): (Field, _)| (field.name, Part { unit, shape: field.shape, value });
    fields.into_iter().zip(values).map(part).collect()
}

fn compare_named<'a>(
    prefix: &str,
    old: Vec<(String, Part<'a>)>,
    new: Vec<(String, Part<'a>)>,
    found: &mut Vec<Change<'a>>,
) {
    for (name, new) in new {
        if let Some((_, old)) = old.iter().find(|(known, _)| *known == name) {
            compare(format!("{prefix}{name}"), old.clone(), new, found);
        }
    }
}

fn compare<'a>(name: String, old: Part<'a>, new: Part<'a>, found: &mut Vec<Change<'a>>) {
    match (&old.shape, old.value, &new.shape, new.value) {
        (_, Datum::Record(before), _, Datum::Record(after)) => {
            let before = named(old.unit, old.shape.fields(), before);
            let after = named(new.unit, new.shape.fields(), after);
            compare_named(&format!("{name}."), before, after, found);
        }
        (Shape::List(old_item), Datum::List(before), Shape::List(new_item), Datum::List(after))
            if before.len() == after.len() =>
        {
            for (index, (before, after)) in before.iter().zip(after).enumerate() {
                let old = Part { unit: old.unit, shape: Shape::clone(old_item), value: before };
                let new = Part { unit: new.unit, shape: Shape::clone(new_item), value: after };
                compare(format!("{name}[{index}]"), old, new, found);
            }
        }
        (_, Datum::Variant(case, Some(before)), _, Datum::Variant(other, Some(after)))
            if case == other && old.shape == new.shape =>
        {
            let shape = old.shape.payloads()[*case as usize].cloned().unwrap_or(Shape::Any);
            let name = match &old.shape {
                Shape::Variant(variant) => format!("{name}.{}", variant.cases[*case as usize].name),
                _ => name,
            };
            let before = Part { unit: old.unit, shape: shape.clone(), value: before };
            compare(name, before, Part { unit: new.unit, shape, value: after }, found);
        }
        _ if old.json() != new.json() => found.push(Change { name, old, new }),
        _ => {}
    }
}

impl Part<'_> {
    fn json(&self) -> Json {
        self.unit.write_value(&self.shape, self.value)
    }

    fn text(&self) -> String {
        self.unit.show_value(&self.shape, self.value)
    }
}

impl Change<'_> {
    /// The name, the old and the new value, and for numbers the size of the change, with its sign.
    pub fn cells(&self, show: impl Fn(&Shape, &Datum) -> String) -> [String; 4] {
        let by = self.size().map(|size| {
            let (shape, value) = self.measure(size.abs());
            format!("{} {}", if size.is_negative() { "−" } else { "+" }, show(&shape, &value))
        });
        let [old, new] = [&self.old, &self.new].map(|part| show(&part.shape, part.value));
        [self.name.clone(), old, new, by.unwrap_or_default()]
    }

    /// `due: $10.00 -> $12.00 (up by $2.00)`.
    pub fn text(&self) -> String {
        let mut text = format!("{}: {} -> {}", self.name, self.old.text(), self.new.text());
        if let Some(size) = self.size() {
            let direction = if size.is_negative() { "down" } else { "up" };
            let (shape, value) = self.measure(size.abs());
            text += &format!(" ({direction} by {})", self.new.unit.show_value(&shape, &value));
        }
        text
    }

    pub fn data(&self) -> Data {
        let by = self.size().map(|size| self.measure(size));
        let by = by.map(|(shape, value)| self.new.unit.write_value(&shape, &value));
        Data { name: self.name.clone(), old: self.old.json(), new: self.new.json(), by }
    }

    fn size(&self) -> Option<Number> {
        match (self.old.value, self.new.value) {
            (Datum::Number(old), Datum::Number(new)) if self.old.shape == self.new.shape => {
                Some(new - old)
            }
            _ => None,
        }
    }

    /// A difference as a value: that of two dates is a duration.
    fn measure(&self, size: Number) -> (Shape, Datum) {
        match self.new.shape {
            Shape::Date => (Shape::Duration, Datum::Duration(Box::new([0.into(), 0.into(), size]))),
            _ => (self.new.shape.clone(), Datum::Number(size)),
        }
    }
}
