//! Reads values from JSON, in either of the forms that Catala uses.

use casuist_core::frontend::{Ambiguity, JsonError, TextError};
use casuist_core::ir::Signature;
use casuist_core::*;
use serde_json::{Map, Value as Json};

use super::{DURATION_KEYS, FUNCTION, ScalarReader, stateless};
use crate::MAX_DIGITS;
use crate::dialect::{Builtin, Dialect};
use crate::model::overridden;

type Read<T> = Result<T, JsonError>;

/// The forms differ only where a field that is an optional could be read both ways.
#[derive(Clone, Copy)]
pub struct JsonReader {
    is_input: bool,
    /// For inputs that people may have typed.
    typed: Option<ScalarReader>,
}

impl JsonReader {
    pub const INPUT: JsonReader = JsonReader { is_input: true, typed: None };
    pub const OUTPUT: JsonReader = JsonReader { is_input: false, typed: None };

    pub fn of_inputs(scalars: ScalarReader) -> JsonReader {
        JsonReader { is_input: true, typed: Some(scalars) }
    }

    pub fn inputs(
        self,
        signature: &Signature,
        json: &Json,
        partial: bool,
    ) -> Read<Vec<Option<Datum>>> {
        let inputs = &signature.inputs;
        let names = inputs.iter().flat_map(|input| [input.name.as_str(), stateless(&input.name)]);
        let object = object(json, "input", &names.collect::<Vec<_>>())?;
        let read = |input: &ir::Input| {
            let given = object.get(&input.name).or_else(|| object.get(stateless(&input.name)));
            match (given, &input.shape) {
                (None, _) if partial => Ok(None),
                (Some(json), Shape::Optional(shape)) if input.omissible && !json.is_null() => {
                    let value = self.value(shape, json).map_err(within(&input.name))?;
                    Ok(Some(Datum::present(value)))
                }
                (given, shape) => self.field(&input.name, shape, given).map(Some),
            }
        };
        inputs.iter().map(read).collect()
    }

    pub fn value(self, shape: &Shape, json: &Json) -> Read<Datum> {
        let typed = self.typed.zip(numeral(json)).and_then(|(reader, text)| match shape {
            Shape::Variant(_) if !text.starts_with(['[', '{', '"']) => {
                Some(reader.cell(shape, text))
            }
            _ => reader.scalar(shape, text.trim()),
        });
        match typed {
            Some(Ok(value)) => return Ok(value),
            Some(Err(TextError::Ambiguous { readings, remedy })) => {
                let help = match remedy {
                    Ambiguity::DecimalMark => {
                        "write it with no separator of thousands, and at most two decimals"
                    }
                    Ambiguity::DateOrder | Ambiguity::Century => {
                        "write the year first, with four digits"
                    }
                };
                let message = format!("{json} is ambiguous: it may be {readings}");
                return Err(JsonError { help: Some(help.into()), ..complaint(message) });
            }
            _ => {}
        }
        Ok(match shape {
            Shape::Bool => {
                Datum::Bool(json.as_bool().ok_or_else(|| expected("true or false", json))?)
            }
            Shape::Integer => Datum::Number(integer(json)?),
            Shape::Decimal => {
                Datum::Number(number(json).ok_or_else(|| expected("a number", json))?)
            }
            Shape::Money => {
                let cents =
                    number(json).map(|units| &units * &100.into()).filter(Number::is_integer);
                let what = r#"an amount in whole cents, such as "1234.50""#;
                Datum::Number(cents.ok_or_else(|| expected(what, json))?)
            }
            Shape::Date => Datum::Number(self.date(json)?),
            Shape::Duration => {
                let parts = object(json, "part", &DURATION_KEYS)?;
                let part =
                    |key| parts.get(key).map_or(Ok(Number::ZERO), integer).map_err(within(key));
                let [years, months, days] = DURATION_KEYS.map(part);
                Datum::Duration([years?, months?, days?].into())
            }
            Shape::List(element) => {
                let items = json.as_array().ok_or_else(|| expected("a list", json))?;
                Datum::List(self.values(std::iter::repeat(&**element), items)?)
            }
            Shape::Tuple(parts) => Datum::Record(self.tuple(parts, json)?),
            Shape::Optional(present) => self
                .tagged(present, json)
                .unwrap_or_else(|| self.value(present, json).map(Datum::present))?,
            Shape::Record(record) => {
                let names: Vec<&str> = record.fields.iter().map(|field| &*field.name).collect();
                let given = object(json, "field", &names)?;
                let read =
                    |field: &Field| self.field(&field.name, &field.shape, given.get(&field.name));
                Datum::Record(record.fields.iter().map(read).collect::<Read<_>>()?)
            }
            Shape::Variant(variant) => self.variant(variant, json)?,
            Shape::Function(_) if !self.is_input && json == FUNCTION => Datum::Function,
            Shape::Function(function) => Datum::Table(self.table(function, json)?.into()),
            Shape::Opaque(_) | Shape::Any => Datum::Opaque(json.to_string()),
        })
    }

    fn values<'s>(
        self,
        shapes: impl Iterator<Item = &'s Shape>,
        items: &[Json],
    ) -> Read<Vec<Datum>> {
        let read = |(at, (shape, item))| self.value(shape, item).map_err(within(at));
        shapes.zip(items).enumerate().map(read).collect()
    }

    fn tuple(self, parts: &[Shape], json: &Json) -> Read<Vec<Datum>> {
        let items = json.as_array().filter(|items| items.len() == parts.len());
        let wrong = || expected(&format!("a list of {} values", parts.len()), json);
        self.values(parts.iter(), items.ok_or_else(wrong)?)
    }

    fn field(self, name: &str, shape: &Shape, given: Option<&Json>) -> Read<Datum> {
        let value = match (given, shape) {
            (None | Some(Json::Null), Shape::Optional(_)) => Ok(Datum::ABSENT),
            (None, _) => return Err(complaint(format!("`{name}` is missing"))),
            // Catala 1.2.1 writes an optional field bare, and a zero duration as `{}`.
            (Some(json), Shape::Optional(present)) if self.is_input || is_empty_object(json) => {
                let bare = self.value(present, json).map(Datum::present);
                bare.or_else(|error| self.tagged(present, json).unwrap_or(Err(error)))
            }
            (Some(json), _) => self.value(shape, json),
        };
        value.map_err(within(name))
    }

    /// An optional, if it is written like an enumeration.
    fn tagged(self, present: &Shape, json: &Json) -> Option<Read<Datum>> {
        let is = |case: Builtin, name: &str| Dialect::ALL.iter().any(|&d| case.spelt(d) == name);
        match constructor(json) {
            None => (json.is_null() || is_empty_object(json)).then_some(Ok(Datum::ABSENT)),
            Some((name, None)) => is(Builtin::Absent, name).then_some(Ok(Datum::ABSENT)),
            Some((name, Some(value))) => is(Builtin::Present, name)
                .then(|| self.value(present, value).map(Datum::present).map_err(within(name))),
        }
    }

    fn variant(self, variant: &VariantShape, json: &Json) -> Read<Datum> {
        let wrong = || expected(&format!("a case of `{}`", variant.name), json);
        let (name, given) = constructor(json).ok_or_else(wrong)?;
        let names = || variant.cases.iter().map(|case| &*case.name);
        let case = names()
            .position(|known| known == name)
            .ok_or_else(|| unknown("case", name, names()))?;
        let payload = match (&variant.cases[case].payload, given) {
            (None, None) => None,
            (Some(shape), Some(json)) => {
                Some(self.value(shape, json).map_err(within(name))?.into())
            }
            (Some(_), None) => {
                return Err(expected(&format!(r#"{{"{name}": its content}}"#), json));
            }
            (None, Some(_)) => return Err(expected(&format!(r#""{name}" alone"#), json)),
        };
        Ok(Datum::Variant(case as u32, payload))
    }

    fn date(self, json: &Json) -> Read<Number> {
        let day = match json {
            Json::Object(_) => {
                let parts = object(json, "part", &["year", "month", "day"])?;
                let part = |key| number(parts.get(key)?)?.to_i64();
                (|| calendar::day_from_parts(part("year")?, part("month")?, part("day")?))()
            }
            _ => json.as_str().and_then(calendar::parse_day),
        };
        let day =
            day.ok_or_else(|| expected(r#"a date that exists, such as "2024-01-31""#, json))?;
        match self.is_input && (day.is_negative() || day > calendar::LAST_INPUT_DAY.into()) {
            true => Err(expected("a date in the years 0 to 9999", json)),
            false => Ok(day),
        }
    }

    fn table(self, function: &FunctionShape, json: &Json) -> Read<FunctionTable> {
        let form = r#"{"table": [[arguments, result], ...], "default": value}"#;
        let given = overridden(&function.result);
        let has_default = given.is_some() || json.get("default").is_some();
        let rows = json["table"].as_array().filter(|_| has_default);
        let rows = rows.ok_or_else(|| expected(form, json))?;
        // With no result, an override leaves the call to the scope.
        let result = |json: Option<&Json>| match (json, given) {
            (None, _) => Ok(Datum::ABSENT),
            (Some(json), Some(shape)) => self.value(shape, json).map(Datum::present),
            (Some(json), None) => self.value(&function.result, json),
        };
        object(json, "key", &["table", "default"])?;
        // The program may compute arguments that could not be given as inputs.
        let keys = JsonReader::OUTPUT;
        let row = |row: &Json| {
            let (arguments, value) = match row.as_array().map_or(&[][..], Vec::as_slice) {
                [arguments, value] => (arguments, Some(value)),
                [arguments] if given.is_some() => (arguments, None),
                _ => return Err(expected("[arguments, result]", row)),
            };
            let arguments =
                match (keys.tuple(&function.parameters, arguments), &function.parameters[..]) {
                    (Err(_), [only]) => keys.value(only, arguments).map(|argument| vec![argument]),
                    (read, _) => read,
                };
            Ok((arguments.map_err(within(0))?, result(value).map_err(within(1))?))
        };
        let rows = rows.iter().enumerate().map(|(at, json)| row(json).map_err(within(at)));
        Ok(FunctionTable {
            rows: rows.collect::<Read<_>>().map_err(within("table"))?,
            default: result(json.get("default")).map_err(within("default"))?,
        })
    }
}

fn is_empty_object(json: &Json) -> bool {
    json.as_object().is_some_and(Map::is_empty)
}

fn number(json: &Json) -> Option<Number> {
    numeral(json).filter(|text| text.len() <= MAX_DIGITS).and_then(Number::parse)
}

fn numeral(json: &Json) -> Option<&str> {
    json.as_number().map(serde_json::Number::as_str).or(json.as_str())
}

fn integer(json: &Json) -> Read<Number> {
    number(json).filter(Number::is_integer).ok_or_else(|| expected("a whole number", json))
}

/// A name, or an object with one key.
fn constructor(json: &Json) -> Option<(&str, Option<&Json>)> {
    match json {
        Json::Object(only) if only.len() == 1 => only.iter().next().map(|(k, v)| (&**k, Some(v))),
        _ => Some((json.as_str()?, None)),
    }
}

fn object<'j>(
    json: &'j Json,
    what: &str,
    known: &[impl AsRef<str>],
) -> Read<&'j Map<String, Json>> {
    let object = json.as_object().ok_or_else(|| expected("an object", json))?;
    let known = || known.iter().map(AsRef::as_ref);
    match object.keys().find(|key| !known().any(|name| name == *key)) {
        Some(key) => Err(within(key)(unknown(what, key, known()))),
        None => Ok(object),
    }
}

fn complaint(message: String) -> JsonError {
    JsonError { path: Vec::new(), message, help: None }
}

fn expected(what: &str, found: &Json) -> JsonError {
    let found = match found {
        Json::Array(_) => "a list".to_owned(),
        Json::Object(_) => "an object".to_owned(),
        _ if numeral(found).is_some_and(|text| text.len() > MAX_DIGITS) => {
            format!("over {MAX_DIGITS} characters")
        }
        short => short.to_string().chars().take(60).collect(),
    };
    complaint(format!("expected {what}, found {found}"))
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> JsonError {
    let help = nearest_name(name, known).map(|nearest| format!("did you mean `{nearest}`?"));
    JsonError { help, ..complaint(format!("unknown {what} `{name}`")) }
}

fn within(step: impl ToString) -> impl FnOnce(JsonError) -> JsonError {
    move |mut error| {
        error.path.insert(0, step.to_string());
        error
    }
}
