//! Writes values as JSON, in the forms that Catala reads and prints.

use casuist_core::ir::Signature;
use casuist_core::{Datum, FunctionShape, FunctionTable, Number, Shape, calendar};
use serde_json::{Value as Json, json};

use super::printer::fixed_point;
use super::{DURATION_KEYS, FUNCTION, given};
use crate::dialect::{Builtin, Dialect};

#[derive(Clone, Copy)]
pub enum JsonWriter {
    /// A field that is an optional is left out, or given bare.
    Input,
    Output(Dialect),
}

impl JsonWriter {
    pub fn inputs(self, signature: &Signature, values: &[Datum]) -> Json {
        self.object(signature.inputs.iter().map(|input| (&input.name, &input.shape)), values)
    }

    pub fn value(self, shape: &Shape, value: &Datum) -> Json {
        match (shape, value) {
            (_, Datum::Bool(truth)) => Json::Bool(*truth),
            (Shape::Money, Datum::Number(cents)) => fixed_point(cents, 2).into(),
            (Shape::Date, Datum::Number(day)) => calendar::show_day(day).into(),
            (_, Datum::Number(number)) => number.to_string().into(),
            (_, Datum::Duration(parts)) => {
                let exact = |part: &Number| part.to_string().parse::<Json>().unwrap_or_default();
                DURATION_KEYS.into_iter().zip(parts.iter().map(exact)).collect()
            }
            (Shape::Record(record), Datum::Record(values)) => {
                self.object(record.fields.iter().map(|field| (&field.name, &field.shape)), values)
            }
            (Shape::Tuple(shapes), Datum::Record(values)) => self.array(shapes.iter(), values),
            (Shape::List(element), Datum::List(values)) => {
                self.array(std::iter::repeat(&**element), values)
            }
            (_, Datum::Record(values) | Datum::List(values)) => {
                self.array(std::iter::repeat(&Shape::Any), values)
            }
            (_, Datum::Variant(case, payload)) => {
                self.variant(shape, *case as usize, payload.as_deref())
            }
            (Shape::Function(function), Datum::Table(table))
                if matches!(self, JsonWriter::Input) =>
            {
                self.table(function, table)
            }
            (_, Datum::Table(_) | Datum::Function) => FUNCTION.into(),
            (_, Datum::Opaque(text)) => text.parse().unwrap_or_default(),
            (_, Datum::Dynamic(_)) => Json::Null,
        }
    }

    /// An override has no result where it leaves the call to the scope.
    fn table(self, function: &FunctionShape, table: &FunctionTable) -> Json {
        let result = |value| given(function, value).map(|(shape, value)| self.value(shape, value));
        let keys = JsonWriter::Output(Dialect::English);
        let rows = table.rows.iter().map(|(arguments, value)| {
            let arguments = keys.array(function.parameters.iter(), arguments);
            [arguments].into_iter().chain(result(value)).collect::<Json>()
        });
        let default = result(&table.default).map(|default| ("default", default));
        [("table", rows.collect::<Json>())].into_iter().chain(default).collect()
    }

    fn array<'s>(self, shapes: impl Iterator<Item = &'s Shape>, values: &[Datum]) -> Json {
        shapes.zip(values).map(|(shape, value)| self.value(shape, value)).collect()
    }

    fn object<'s>(
        self,
        fields: impl Iterator<Item = (&'s String, &'s Shape)>,
        values: &[Datum],
    ) -> Json {
        let members = fields.zip(values).filter_map(|((name, shape), value)| {
            Some(match (self, shape, value) {
                (JsonWriter::Input, Shape::Optional(present), Datum::Variant(_, payload)) => {
                    (name, self.value(present, payload.as_deref()?))
                }
                _ => (name, self.value(shape, value)),
            })
        });
        members.collect()
    }

    fn variant(self, shape: &Shape, case: usize, payload: Option<&Datum>) -> Json {
        let dialect =
            if let JsonWriter::Output(dialect) = self { dialect } else { Dialect::English };
        let (name, content) = match (shape, payload) {
            (Shape::Variant(variant), _) => {
                (&*variant.cases[case].name, variant.cases[case].payload.as_ref())
            }
            (Shape::Optional(present), Some(_)) => {
                (Builtin::Present.spelt(dialect), Some(&**present))
            }
            (_, Some(_)) => (Builtin::Present.spelt(dialect), None),
            (_, None) => (Builtin::Absent.spelt(dialect), None),
        };
        match payload {
            Some(payload) => json!({name: self.value(content.unwrap_or(&Shape::Any), payload)}),
            None => name.into(),
        }
    }
}
