//! Reads the cell of a table: a value as Catala writes it, or as JSON.

use casuist_core::frontend::{Ambiguity, TextError};
use casuist_core::text::composed;
use casuist_core::{Datum, Number, Shape, VariantShape, nearest_name};

use super::{JsonReader, ScalarReader};
use crate::dialect::{Builtin, Dialect, Keyword as K};

type Read<T> = Result<T, TextError>;

struct Cursor<'t> {
    scalars: ScalarReader,
    rest: &'t str,
}

fn unreadable<T>(message: impl Into<String>) -> Read<T> {
    Err(TextError::Unreadable(message.into()))
}

impl ScalarReader {
    /// What is absent, and a list of nothing, may be empty.
    pub fn cell(self, shape: &Shape, text: &str) -> Read<Datum> {
        // An apostrophe tells a spreadsheet that a cell is text.
        let text = text.trim().trim_start_matches('\'');
        match shape {
            Shape::Optional(_) if text.is_empty() => return Ok(Datum::ABSENT),
            Shape::List(_) if text.is_empty() => return Ok(Datum::List(Vec::new())),
            _ if text.is_empty() => return unreadable("the cell is empty"),
            Shape::Variant(variant) => {
                let is_it = |it: &casuist_core::Case| it.name == text && it.payload.is_none();
                if let Some(case) = variant.cases.iter().position(is_it) {
                    return Ok(Datum::Variant(case as u32, None));
                }
            }
            _ => {}
        }
        if let Some(read) = self.scalar(shape, text) {
            return read;
        }
        let as_catala = || {
            let mut cursor = Cursor { scalars: self, rest: text };
            let value = cursor.value(shape)?;
            cursor.skip();
            if cursor.rest.is_empty() { Ok(value) } else { cursor.expected("nothing more") }
        };
        let json = text.starts_with(['[', '{', '"']).then(|| serde_json::from_str(text));
        match (json, shape) {
            (Some(Ok(json)), _) => {
                let read = JsonReader::of_inputs(self).value(shape, &json);
                let is_french_list = self.dialect == Dialect::French
                    && matches!(shape, Shape::List(it) if **it == Shape::Decimal);
                match read {
                    Ok(ours)
                        if is_french_list && as_catala().is_ok_and(|theirs| theirs != ours) =>
                    {
                        Err(TextError::Ambiguous {
                            readings: "one number or two".into(),
                            remedy: Ambiguity::DecimalMark,
                        })
                    }
                    Ok(value) => Ok(value),
                    Err(error) if error.path.is_empty() => unreadable(error.message),
                    Err(error) => {
                        unreadable(format!("at `{}`: {}", error.path.join("."), error.message))
                    }
                }
            }
            (Some(Err(error)), _) if text.contains('"') => {
                unreadable(format!("ill-formed JSON: {error}"))
            }
            (_, Shape::Optional(present)) => self
                .cell(present, text)
                .map(Datum::present)
                .or_else(|error| as_catala().or(Err(error))),
            _ => as_catala(),
        }
    }
}

impl<'t> Cursor<'t> {
    fn value(&mut self, shape: &Shape) -> Read<Datum> {
        if !matches!(shape, Shape::Tuple(_)) && self.take("(") {
            let value = self.nested(shape)?;
            return self.require(")").map(|()| value);
        }
        Ok(match shape {
            Shape::List(element) => {
                self.require("[")?;
                let mut items = Vec::new();
                while !self.take("]") {
                    if !items.is_empty() && !self.take(",") {
                        self.require(";")?;
                    }
                    items.push(self.value(element)?);
                }
                Datum::List(items)
            }
            Shape::Tuple(parts) => {
                let part = |(at, shape)| {
                    self.require(if at == 0 { "(" } else { "," }).and_then(|()| self.value(shape))
                };
                let parts = parts.iter().enumerate().map(part).collect::<Read<_>>()?;
                self.require(")").map(|()| Datum::Record(parts))?
            }
            Shape::Record(record) => {
                self.name();
                self.require("{")?;
                let mut values = vec![None; record.fields.len()];
                while self.take("--") {
                    let at = find("field", self.name(), record.fields.iter().map(|it| &*it.name))?;
                    self.require(":")?;
                    if values[at].replace(self.value(&record.fields[at].shape)?).is_some() {
                        return unreadable(format!("`{}` is given twice", record.fields[at].name));
                    }
                }
                self.require("}")?;
                let value = |(value, field): (Option<Datum>, &casuist_core::Field)| match (
                    value,
                    &field.shape,
                ) {
                    (Some(value), _) => Ok(value),
                    (None, Shape::Optional(_)) => Ok(Datum::ABSENT),
                    (None, _) => unreadable(format!("`{}` is missing", field.name)),
                };
                Datum::Record(
                    values.into_iter().zip(&record.fields).map(value).collect::<Read<_>>()?,
                )
            }
            Shape::Variant(variant) => self.variant(variant)?,
            Shape::Optional(present) => {
                let name = self.name();
                match [Builtin::Absent, Builtin::Present]
                    .map(|it| Dialect::ALL.iter().any(|&dialect| it.spelt(dialect) == name))
                {
                    [true, _] => Datum::ABSENT,
                    [_, true] => Datum::present(self.payload(present)?),
                    _ => {
                        return unreadable(format!(
                            "expected `{}`",
                            Builtin::Present.spelt(self.scalars.dialect)
                        ));
                    }
                }
            }
            Shape::Duration => self.duration()?,
            _ => {
                let text = self.scalar_text();
                let read =
                    self.scalars.scalar(shape, text).unwrap_or_else(|| unreadable("expected JSON"));
                read.map_err(|error| match error {
                    TextError::Unreadable(why) => {
                        TextError::Unreadable(format!("{why} at `{text}`"))
                    }
                    ambiguous => ambiguous,
                })?
            }
        })
    }

    /// Within one pair of brackets, so that the depth is bounded by the shape's.
    fn nested(&mut self, shape: &Shape) -> Read<Datum> {
        self.skip();
        if self.rest.starts_with('(') { self.expected("a value") } else { self.value(shape) }
    }

    fn variant(&mut self, variant: &VariantShape) -> Read<Datum> {
        let case = find("case", self.name(), variant.cases.iter().map(|it| &*it.name))?;
        let payload =
            variant.cases[case].payload.as_ref().map(|shape| self.payload(shape).map(Box::new));
        Ok(Datum::Variant(case as u32, payload.transpose()?))
    }

    fn payload(&mut self, shape: &Shape) -> Read<Datum> {
        match Dialect::ALL.iter().any(|&dialect| self.take(K::Content.spelt(dialect))) {
            true => self.value(shape),
            false => {
                self.expected(&format!("`{}` and a value", K::Content.spelt(self.scalars.dialect)))
            }
        }
    }

    fn duration(&mut self) -> Read<Datum> {
        let mut parts = [Number::ZERO; 3];
        for term in self.scalar_text().split('+') {
            let read = term.trim().split_once(' ').and_then(|(count, unit)| {
                let is_it = |word: &K| {
                    Dialect::ALL.iter().any(|&it| {
                        word.spelt(it).trim_end_matches('s') == unit.trim_end_matches('s')
                    })
                };
                Some((
                    count.parse::<i64>().ok()?,
                    [K::Year, K::Month, K::Day].iter().position(is_it)?,
                ))
            });
            let Some((count, at)) = read else {
                return unreadable(format!(
                    "expected a duration, such as `3 {}`",
                    K::Month.spelt(self.scalars.dialect)
                ));
            };
            parts[at] = &parts[at] + &count.into();
        }
        Ok(Datum::Duration(parts.into()))
    }

    fn scalar_text(&mut self) -> &'t str {
        self.skip();
        let bytes = self.rest.as_bytes();
        let is_end = |&at: &usize| {
            matches!(
                &bytes[at..],
                [b';' | b']' | b'}' | b')', ..] | [b'-', b'-', ..] | [b',', b' ', ..]
            )
        };
        let text;
        (text, self.rest) =
            self.rest.split_at((0..bytes.len()).find(is_end).unwrap_or(bytes.len()));
        text.trim_end()
    }

    /// Without the modules and type before it.
    fn name(&mut self) -> &'t str {
        self.skip();
        let is_end = |&byte: &u8| {
            byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_.'".contains(&byte)
        };
        let name;
        (name, self.rest) = self
            .rest
            .split_at(self.rest.as_bytes().iter().position(is_end).unwrap_or(self.rest.len()));
        name.rsplit('.').next().unwrap_or(name)
    }

    fn skip(&mut self) {
        self.rest = self.rest.trim_start_matches(|it: char| it.is_whitespace() || it == '\'');
    }

    fn take(&mut self, token: &str) -> bool {
        self.skip();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, token: &str) -> Read<()> {
        if self.take(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    fn expected<T>(&self, what: &str) -> Read<T> {
        match self.rest.chars().take(20).collect::<String>() {
            next if next.is_empty() => unreadable(format!("expected {what} at the end")),
            next => unreadable(format!("expected {what} at `{next}`")),
        }
    }
}

/// As it is spelt, or else the only one that differs just in case.
fn find<'a>(
    what: &str,
    name: &str,
    mut known: impl Iterator<Item = &'a str> + Clone,
) -> Read<usize> {
    if let Some(at) = known.clone().position(|it| it == name) {
        return Ok(at);
    }
    let folded = composed(name).to_lowercase();
    let alike: Vec<_> =
        known.clone().enumerate().filter(|(_, it)| it.to_lowercase() == folded).collect();
    match (&alike[..], nearest_name(name, &mut known)) {
        ([(at, _)], _) => Ok(*at),
        (_, Some(nearest)) => {
            unreadable(format!("unknown {what} `{name}`; did you mean `{nearest}`?"))
        }
        _ => unreadable(format!("unknown {what} `{name}`")),
    }
}
