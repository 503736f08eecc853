//! Values as Jay writes them, and as JSON.

use casuist_core::frontend::JsonError;
use casuist_core::ir::Tag;
use casuist_core::{Datum, DynamicDatum, Number};
use serde_json::{Map, Value as Json};

use crate::constructors::{Constructors, Layout};

const FUNCTION: &str = "<function>";
/// Stands for what lies too deep in a result to be written.
const CUT_OFF: &str = "<cut off>";

/// What a value is, for whoever writes it.
enum View<'v> {
    Integer(&'v Number),
    Bool(bool),
    Function,
    CutOff,
    List(Vec<&'v Datum>),
    Record(Vec<(&'v str, &'v Datum)>),
    Variant(&'v str, &'v Datum),
}

impl Constructors {
    fn view<'v>(&'v self, value: &'v Datum) -> View<'v> {
        match value {
            Datum::Number(number) => View::Integer(number),
            Datum::Bool(holds) => View::Bool(*holds),
            Datum::List(elements) => View::List(elements.iter().collect()),
            Datum::Dynamic(DynamicDatum::Free(_, value)) => self.view(value),
            Datum::Dynamic(DynamicDatum::Data(tag, fields)) => {
                match (elements(value), self.layout(*tag)) {
                    (Some(elements), _) => View::List(elements),
                    (_, Some(Layout::Variant(label))) => View::Variant(label, &fields[0]),
                    (_, layout) => {
                        let labels = layout.map(Layout::labels).unwrap_or_default();
                        View::Record(labels.into_iter().zip(fields).collect())
                    }
                }
            }
            Datum::Dynamic(DynamicDatum::Reference(_)) => View::CutOff,
            _ => View::Function,
        }
    }

    pub(crate) fn show(&self, value: &Datum) -> String {
        match self.view(value) {
            View::Integer(number) => number.to_string(),
            View::Bool(holds) => holds.to_string(),
            View::Function => FUNCTION.into(),
            View::CutOff => CUT_OFF.into(),
            View::List(elements) => {
                let elements: Vec<String> = elements.into_iter().map(|it| self.show(it)).collect();
                format!("[{}]", elements.join(", "))
            }
            View::Record(fields) => {
                let field = |(label, value)| format!("{label} = {}", self.show(value));
                format!("{{{}}}", fields.into_iter().map(field).collect::<Vec<_>>().join(", "))
            }
            View::Variant(label, payload) => format!("`{label} {}", self.show(payload)),
        }
    }

    pub(crate) fn write(&self, value: &Datum) -> Json {
        match self.view(value) {
            View::Integer(number) => number.to_string().parse().unwrap_or_default(),
            View::Bool(holds) => holds.into(),
            View::Function => FUNCTION.into(),
            View::CutOff => CUT_OFF.into(),
            View::List(elements) => elements.into_iter().map(|it| self.write(it)).collect(),
            View::Record(fields) => {
                fields.into_iter().map(|(label, value)| (label, self.write(value))).collect()
            }
            View::Variant(label, payload) => {
                [(format!("`{label}"), self.write(payload))].into_iter().collect()
            }
        }
    }

    pub(crate) fn read(&self, json: &Json) -> Result<Datum, JsonError> {
        match json {
            Json::Bool(holds) => Ok(Datum::Bool(*holds)),
            Json::String(text) if text == FUNCTION => Ok(Datum::Function),
            Json::Array(elements) => {
                let prepend = |rest, (index, first)| {
                    Ok(Datum::data(Tag::PAIR, vec![self.read(first).map_err(within(index))?, rest]))
                };
                elements.iter().enumerate().rev().try_fold(Datum::data(Tag::NIL, vec![]), prepend)
            }
            Json::Object(fields) => self.read_object(fields),
            _ => integer(json),
        }
    }

    fn read_object(&self, fields: &Map<String, Json>) -> Result<Datum, JsonError> {
        let mut labels: Vec<&str> = fields.keys().map(String::as_str).collect();
        labels.sort_unstable();
        let layout = match labels[..] {
            [label] if label.starts_with('`') => Layout::Variant(label[1..].into()),
            _ => Layout::record(labels.iter().copied()),
        };
        let tag = self.tag(&layout).ok_or_else(|| error("the program makes no such value"))?;
        let values = labels.iter().map(|&label| self.read(&fields[label]).map_err(within(label)));
        Ok(Datum::data(tag, values.collect::<Result<_, _>>()?))
    }
}

/// `None` unless the value is a list that ends in `[]`, or is cut off.
fn elements(mut value: &Datum) -> Option<Vec<&Datum>> {
    let mut elements = Vec::new();
    loop {
        match value {
            Datum::Dynamic(DynamicDatum::Data(Tag::NIL, _)) => return Some(elements),
            Datum::Dynamic(DynamicDatum::Data(Tag::PAIR, fields)) => {
                elements.push(fields.first()?);
                value = fields.get(1)?;
            }
            Datum::Dynamic(DynamicDatum::Reference(_)) => {
                elements.push(value);
                return Some(elements);
            }
            _ => return None,
        }
    }
}

/// The integers that `input` yields. An empty object, which is no input at all, is none of them.
pub(crate) fn read_stream(json: &Json) -> Result<Datum, JsonError> {
    match json {
        Json::Array(items) => {
            let read = |(index, item)| integer(item).map_err(within(index));
            items.iter().enumerate().map(read).collect::<Result<_, _>>().map(Datum::List)
        }
        Json::Object(fields) if fields.is_empty() => Ok(Datum::List(Vec::new())),
        _ => Err(JsonError {
            help: Some("such as [3, -1]".into()),
            ..error("expected the list of the integers that `input` yields")
        }),
    }
}

fn integer(json: &Json) -> Result<Datum, JsonError> {
    let number = match json {
        Json::Number(number) => Number::parse(number.as_str()),
        Json::String(text) => Number::parse(text),
        _ => None,
    };
    number.filter(Number::is_integer).map(Datum::Number).ok_or_else(|| error("expected an integer"))
}

fn error(message: &str) -> JsonError {
    JsonError { path: Vec::new(), message: message.into(), help: None }
}

fn within(step: impl ToString) -> impl FnOnce(JsonError) -> JsonError {
    move |mut error| {
        error.path.insert(0, step.to_string());
        error
    }
}
