//! The primitives of strings, symbols and characters. Of an unknown one, only the length is a term.

use std::rc::Rc;

use casuist_core::Number;
use casuist_core::ir::Kinds;
use casuist_smt::{Domain, Term};

use super::Inspection;
use super::reals::Real;
use crate::choice::{Halt, refuse};
use crate::{Alternative, Knowledge, Open, Scalar, Value};

const SAMPLES: [&str; 9] = ["a", "", "b", "1", "ab", "A", " ", "abc", "aaaa"];
const MAX_BYTES: usize = 64 << 20;
const LAST_CODE_POINT: u32 = char::MAX as u32;

/// A byte offset, in characters.
fn position(text: &str, offset: usize) -> Value {
    Value::Number((text[..offset].chars().count() as i64).into())
}

impl Inspection<'_> {
    /// The characters; or the unknown, which is then of one kind.
    fn text(&mut self, value: &Value) -> Result<Result<Rc<str>, (u32, Open)>, Halt> {
        if let Value::Text(_, text) = value {
            return Ok(Ok(text.clone()));
        }
        for kind in [Kinds::TEXT, Kinds::STRING, Kinds::SYMBOL, Kinds::CHARACTER] {
            if self.is(value, kind)? != Term::TRUE && kind == Kinds::TEXT {
                return refuse("a string is needed here");
            }
        }
        match self.look(value)? {
            Value::Text(_, text) => Ok(Ok(text.clone())),
            unknown => self.open(unknown).map(Err).ok_or(Halt::Stuck("a text is of no kind")),
        }
    }

    /// The characters, for an unlifted operation. A proof has none.
    fn characters(&mut self, value: &Value) -> Result<Option<Rc<str>>, Halt> {
        let (id, open) = match self.text(value)? {
            Ok(text) => return Ok(Some(text)),
            Err(_) if self.purpose.is_proof() => return Ok(None),
            Err(unknown) => unknown,
        };
        let mut alternatives = Vec::new();
        for sample in SAMPLES.iter().filter(|it| open.kinds != Kinds::CHARACTER || it.len() == 1) {
            let unifier =
                self.unify(&Value::Unknown(id), &Value::Text(open.kinds, (*sample).into()), true)?;
            let alternative = Alternative::new(u32::from(!alternatives.is_empty()));
            alternatives.push(
                Alternative { learnt: unifier.learnt, ..alternative }.provided(unifier.condition),
            );
        }
        Err(Halt::Sample(alternatives))
    }

    fn measure(&mut self, id: u32, mut open: Open) -> Scalar {
        let bound = (open.kinds == Kinds::CHARACTER).then_some(LAST_CODE_POINT);
        let measure = *open.measure.get_or_insert_with(|| self.cx.fresh(Domain::Length(bound)));
        *self.heap.unknowns.get_mut(id) = Knowledge::Open(open);
        self.cx.scalar(measure)
    }

    fn any_text(&mut self, kind: Kinds, measure: &Scalar) -> Value {
        let measure = Some(self.cx.term(measure));
        self.heap.unknown(Knowledge::Open(Open { measure, ..Open::of(kind) }))
    }

    pub(super) fn text_length(&mut self, value: &Value) -> Result<Scalar, Halt> {
        Ok(match self.text(value)? {
            Ok(text) => (self.cx.text_indexes.length(&text) as i64).into(),
            Err((_, Open { kinds: Kinds::CHARACTER, .. })) => Scalar::ONE,
            Err((id, open)) => self.measure(id, open),
        })
    }

    pub(super) fn text_append(&mut self, a: &Value, b: &Value) -> Result<Value, Halt> {
        if let (Ok(a), Ok(b)) = (self.text(a)?, self.text(b)?) {
            return match a.len() + b.len() > MAX_BYTES {
                true => Err(Halt::Stuck("a string grows past 64 MB")),
                false => Ok(Value::string(&[a, b].concat())),
            };
        }
        let (a, b) = (self.text_length(a)?, self.text_length(b)?);
        let length = self.cx.add(&a, &b);
        Ok(self.any_text(Kinds::STRING, &length))
    }

    pub(super) fn text_join(&mut self, list: &Value) -> Result<Value, Halt> {
        let mut joined = String::new();
        for part in self.elements(list)? {
            match part {
                Value::Text(Kinds::STRING, part) if joined.len() + part.len() <= MAX_BYTES => {
                    joined += &part
                }
                Value::Text(Kinds::STRING, _) => {
                    return Err(Halt::Stuck("a string grows past 64 MB"));
                }
                _ => return refuse("a string is needed here"),
            }
        }
        Ok(Value::string(&joined))
    }

    pub(super) fn text_split(&self, text: &str, separator: &Value) -> Value {
        let parts: Vec<&str> = match separator {
            Value::Text(_, separator) => text.split(&**separator).collect(),
            _ => text.split_ascii_whitespace().collect(),
        };
        self.list(parts.into_iter().map(Value::string))
    }

    pub(super) fn text_slice(
        &mut self,
        text: &Value,
        start: &Value,
        end: &Value,
    ) -> Result<Value, Halt> {
        let (start, end) = (self.exact_integer(start)?, self.exact_integer(end)?);
        let length = self.text_length(text)?;
        let (starts_well, ends_well) =
            (self.cx.between(&Scalar::ZERO, &start, &end), self.cx.at_most(&end, &length));
        let is_within = self.cx.terms.and(starts_well, ends_well);
        if !self.decide(is_within)? {
            return refuse("the index is out of range");
        }
        let count = self.cx.subtract(&end, &start);
        let small = |scalar: &Scalar| scalar.known().and_then(Number::to_i64).map(|it| it as usize);
        Ok(match (self.text(text)?, small(&start), small(&count)) {
            (Ok(text), Some(start), Some(count)) => {
                let [start, end] =
                    [start, start + count].map(|at| self.cx.text_indexes.offset(&text, at));
                Value::string(&text[start..end])
            }
            _ => self.any_text(Kinds::STRING, &count),
        })
    }

    pub(super) fn text_points(&mut self, value: &Value) -> Result<Value, Halt> {
        const MOST_UNKNOWN_POINTS: i64 = 16;
        let mut points = Vec::new();
        match self.text(value)? {
            Err((id, open)) if open.kinds == Kinds::CHARACTER => {
                points.push(self.measure(id, open))
            }
            _ => match self.characters(value)? {
                Some(text) => points.extend(text.chars().map(|it| i64::from(u32::from(it)).into())),
                None => {
                    let length = self.text_length(value)?.known().and_then(Number::to_i64);
                    let Some(length) = length.filter(|&it| it <= MOST_UNKNOWN_POINTS) else {
                        return Err(Halt::Stuck(
                            "all the characters of an unknown string are needed",
                        ));
                    };
                    let any = Domain::Length(Some(LAST_CODE_POINT));
                    points.extend((0..length).map(|_| self.cx.fresh_number(any)));
                }
            },
        }
        Ok(self.list(points.into_iter().map(Value::Number)))
    }

    pub(super) fn text_from_points(&mut self, kind: Kinds, list: &Value) -> Result<Value, Halt> {
        let (mut text, mut points, elements) =
            (Some(String::new()), Vec::new(), self.elements(list)?);
        let known = elements.iter().map(|it| char::from_u32(it.small()?.try_into().ok()?));
        if let Some(text) = known.collect::<Option<String>>() {
            return Ok(Value::Text(kind, text.into()));
        }
        for point in elements {
            points.push(self.exact_integer(&point)?);
        }
        for point in &points {
            let is_in_range =
                self.cx.between(&Scalar::ZERO, point, &i64::from(LAST_CODE_POINT).into());
            let is_surrogate = self.cx.between(&0xD800.into(), point, &0xDFFF.into());
            let is_valid = self.cx.terms.and(is_in_range, !is_surrogate);
            if !self.decide(is_valid)? {
                return refuse("a code point is needed here");
            }
            let character =
                point.known().and_then(Number::to_i64).and_then(|it| char::from_u32(it as u32));
            text = text.zip(character).map(|(mut text, character)| {
                text.push(character);
                text
            });
        }
        Ok(match (text, &points[..]) {
            (Some(text), _) => Value::Text(kind, text.into()),
            (None, [point]) if kind == Kinds::CHARACTER => self.any_text(kind, point),
            (None, _) => self.any_text(kind, &(points.len() as i64).into()),
        })
    }

    pub(super) fn text_as(&mut self, kind: Kinds, value: &Value) -> Result<Value, Halt> {
        Ok(match self.characters(value)? {
            Some(text) => Value::Text(kind, text),
            None if kind == Kinds::CHARACTER => self.heap.any(kind),
            None => {
                let length = self.text_length(value)?;
                self.any_text(kind, &length)
            }
        })
    }

    pub(super) fn text_case(&mut self, is_upper: bool, value: &Value) -> Result<Value, Halt> {
        Ok(match self.characters(value)? {
            Some(text) if is_upper => Value::string(&text.to_uppercase()),
            Some(text) => Value::string(&text.to_lowercase()),
            None => {
                let (length, growth) = (self.text_length(value)?, self.any_integer_from(0));
                let length = self.cx.add(&length, &growth);
                self.any_text(Kinds::STRING, &length)
            }
        })
    }

    pub(super) fn text_less(&mut self, a: &Value, b: &Value) -> Result<Term, Halt> {
        Ok(match self.characters(a)?.zip(self.characters(b)?) {
            Some((a, b)) => (a < b).into(),
            None => self.cx.fresh(Domain::Bool),
        })
    }

    pub(super) fn text_find(&mut self, text: &Value, part: &Value) -> Result<Value, Halt> {
        let (text, part) = (self.known_characters(text)?, self.known_characters(part)?);
        Ok(text.find(&*part).map_or(Value::Bool(Term::FALSE), |at| position(&text, at)))
    }

    fn known_characters(&mut self, value: &Value) -> Result<Rc<str>, Halt> {
        self.characters(value)?.ok_or(Halt::Stuck("an unknown string is searched"))
    }

    pub(super) fn number_to_text(&mut self, value: &Value) -> Result<Value, Halt> {
        let real = self.real(value, Kinds::REAL)?;
        Ok(match self.pinned_float(real)? {
            Real::Exact(Scalar::Known(number)) => Value::string(&number.to_string()),
            Real::Float(float) => Value::string(&casuist_core::float_to_text(float)),
            _ => {
                let length = self.any_integer_from(1);
                self.any_text(Kinds::STRING, &length)
            }
        })
    }

    pub(super) fn text_to_number(&mut self, value: &Value) -> Result<Value, Halt> {
        let Some(text) = self.characters(value)? else {
            return Ok(self.heap.any(Kinds::REAL | Kinds::FALSE));
        };
        let is_exact = !text.contains(['.', 'e', 'E']);
        let is_decimal = text.chars().all(|it| it.is_ascii_digit() || "+-./eE".contains(it));
        let number = match &*text {
            "+inf.0" => Some(Value::Float(f64::INFINITY)),
            "-inf.0" => Some(Value::Float(f64::NEG_INFINITY)),
            "+nan.0" | "-nan.0" => Some(Value::Float(f64::NAN)),
            _ if !is_decimal || text.contains("/-") || text.contains("/+") => None,
            _ if is_exact => Number::parse(text.strip_prefix('+').unwrap_or(&text))
                .map(|it| Value::Number(it.into())),
            _ => text.parse().ok().map(Value::Float),
        };
        Ok(number.unwrap_or(Value::Bool(Term::FALSE)))
    }
}
