//! Between the machine's values and concrete data.

use std::rc::Rc;

use casuist_core::{Datum, DynamicDatum, FunctionTable, Number, Shape};
use casuist_smt::{Domain, Evaluator, Term, Terms};

use crate::value::{Table, UnknownFunction};
use crate::{Application, Scalar, Value};

impl From<&Datum> for Value {
    fn from(datum: &Datum) -> Value {
        let each = |data: &[Datum]| data.iter().map(Value::from).collect::<Vec<_>>();
        match datum {
            Datum::Bool(holds) => Value::Bool((*holds).into()),
            Datum::Number(number) => Value::Number(number.clone().into()),
            Datum::Duration(parts) => Value::Duration(Rc::new(parts.clone().map(Scalar::from))),
            Datum::Record(fields) => Value::Record(fields.iter().map(Value::from).collect()),
            Datum::Variant(case, payload) => {
                Value::variant(*case, payload.as_deref().map(Value::from))
            }
            Datum::List(elements) => Value::list(elements.iter().map(Value::from)),
            Datum::Table(table) => Value::Table(Rc::new(Table {
                rows: table.rows.iter().map(|(key, result)| (each(key), result.into())).collect(),
                default: (&table.default).into(),
            })),
            Datum::Opaque(json) => Value::Opaque(Rc::new(json.clone())),
            Datum::Dynamic(DynamicDatum::Float(bits)) => Value::Float(f64::from_bits(*bits)),
            Datum::Dynamic(DynamicDatum::Complex(parts)) => {
                Value::Complex(Rc::new(parts.each_ref().map(Value::from)))
            }
            Datum::Dynamic(DynamicDatum::Text(kind, text)) => Value::Text(*kind, (**text).into()),
            Datum::Dynamic(DynamicDatum::Data(tag, fields)) => {
                Value::data(*tag, 0, each(fields).into())
            }
            Datum::Dynamic(DynamicDatum::Free(_, value)) => (&**value).into(),
            Datum::Function | Datum::Dynamic(DynamicDatum::Reference(_)) => {
                Value::Opaque(Rc::new("\"<function>\"".into()))
            }
        }
    }
}

impl Value {
    /// Of a value of a typed program that holds no unknown. A ruling becomes an optional.
    pub fn to_datum(&self) -> Datum {
        let (terms, evaluator) = (&Terms::default(), &mut Evaluator::default());
        Decoder { terms, evaluator, applications: &[] }.datum(self)
    }
}

/// Reads values under a model.
pub struct Decoder<'a> {
    pub terms: &'a Terms,
    pub evaluator: &'a mut Evaluator,
    /// What unknown functions have answered.
    pub applications: &'a [Application],
}

impl Decoder<'_> {
    pub fn datum(&mut self, value: &Value) -> Datum {
        match value {
            Value::Bool(term) => Datum::Bool(self.holds(*term)),
            Value::Number(scalar) => Datum::Number(self.number(scalar)),
            Value::Duration(parts) => {
                Datum::Duration(Box::new([0, 1, 2].map(|i| self.number(&parts[i]))))
            }
            Value::Record(fields) => Datum::Record(self.data(fields)),
            Value::Variant(variant) => {
                let case = self.number(&variant.case).to_i64().unwrap_or(0) as u32;
                Datum::Variant(
                    case,
                    variant.payload(case).map(|payload| Box::new(self.datum(payload))),
                )
            }
            Value::List(list) => {
                let present =
                    |item: &crate::Item| self.holds(item.present).then(|| self.datum(&item.value));
                Datum::List(list.items.iter().filter_map(present).collect())
            }
            Value::Either(either) if self.holds(either.0) => self.datum(&either.1),
            Value::Either(either) => self.datum(&either.2),
            Value::UnknownFunction(function) => self.table(function),
            Value::Opaque(json) => Datum::Opaque(json.to_string()),
            Value::Closure(..) | Value::Table(_) => Datum::Function,
            Value::Float(float) => Datum::float(*float),
            Value::FloatTerm(term) => Datum::float(casuist_smt::float_from_bits(
                &self.evaluator.number(self.terms, *term),
            )),
            Value::Complex(parts) => Datum::Dynamic(DynamicDatum::Complex(Box::new(
                parts.each_ref().map(|it| self.datum(it)),
            ))),
            Value::Text(kind, text) => Datum::text(*kind, text),
            Value::Data(data) => Datum::data(data.tag, self.data(&data.fields)),
            // These have a meaning only beside a heap: see [`crate::Reifier`].
            Value::Cell(_)
            | Value::Map(_)
            | Value::Unknown(_)
            | Value::Place(_)
            | Value::Fault(_)
            | Value::Term(_)
            | Value::Union(_) => Datum::Dynamic(DynamicDatum::Reference(0)),
            Value::Empty => Datum::ABSENT,
            Value::Ruling(ruling) => Datum::present(self.datum(&ruling.value)),
            Value::Summary(_) | Value::Nothing => Datum::List(Vec::new()),
        }
    }

    pub fn data(&mut self, values: &[Value]) -> Vec<Datum> {
        values.iter().map(|value| self.datum(value)).collect()
    }

    fn holds(&mut self, term: Term) -> bool {
        term.as_bool().unwrap_or_else(|| self.evaluator.holds(self.terms, term))
    }

    fn number(&mut self, scalar: &Scalar) -> Number {
        match scalar {
            Scalar::Known(number) => number.clone(),
            Scalar::Term(term) => self.evaluator.number(self.terms, *term),
        }
    }

    /// The calls that were made, with the first one's result as the default.
    fn table(&mut self, function: &Rc<UnknownFunction>) -> Datum {
        let mut rows: Vec<(Vec<Datum>, Datum)> = Vec::new();
        for call in self.applications.iter().filter(|call| Rc::ptr_eq(&call.function, function)) {
            let arguments = self.data(&call.arguments);
            if self.holds(call.guard) && rows.iter().all(|(known, _)| *known != arguments) {
                rows.push((arguments, self.datum(&call.result)));
            }
        }
        let first = rows.first().map(|(_, result)| result.clone());
        let default = first.unwrap_or_else(|| usual(&function.shape.result));
        rows.retain(|(_, result)| *result != default);
        Datum::Table(Box::new(FunctionTable { rows, default }))
    }
}

fn usual(shape: &Shape) -> Datum {
    match shape {
        Shape::Bool => Datum::Bool(false),
        Shape::Money => Datum::Number(Domain::Amount.usual()),
        Shape::Date => Datum::Number(Domain::Day.usual()),
        Shape::Integer | Shape::Decimal | Shape::Opaque(_) | Shape::Any => Datum::integer(1),
        Shape::Duration => Datum::Duration(Box::new([0, 0, 1].map(Number::from))),
        Shape::List(_) => Datum::List(Vec::new()),
        Shape::Tuple(_) | Shape::Record(_) => {
            Datum::Record(shape.fields().iter().map(|f| usual(&f.shape)).collect())
        }
        Shape::Optional(_) | Shape::Variant(_) => {
            let payload = shape.payloads().first().copied().flatten();
            Datum::Variant(0, payload.map(|payload| Box::new(usual(payload))))
        }
        Shape::Function(function) => Datum::Table(Box::new(FunctionTable {
            rows: Vec::new(),
            default: usual(&function.result),
        })),
    }
}
