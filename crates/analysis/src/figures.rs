//! The numbers and dates within inputs and outputs, each by its name.

use casuist_core::ir::Signature;
use casuist_core::{Datum, Number, Shape};
use casuist_machine::{Scalar, TermContext, Value};
use casuist_smt::Term;

/// A number or date within some values.
#[derive(Clone, Debug)]
pub(crate) struct Figure {
    /// With dots for fields and cases. The elements of a list share its name.
    pub name: String,
    pub shape: Shape,
    pub value: Number,
    /// The index of a value, then of a part at each level within it.
    pub path: Vec<usize>,
}

/// A number or date within the values of a run, which may be a term.
pub(crate) struct Unknown {
    /// As that of a [`Figure`].
    pub name: String,
    pub shape: Shape,
    pub value: Scalar,
    /// The index of the input that holds it.
    pub input: usize,
    /// Whether it lies within a list or a case.
    pub is_nested: bool,
}

pub(crate) fn unknowns(signature: &Signature, inputs: &[Value]) -> Vec<Unknown> {
    let mut found = Vec::new();
    for (input, (declared, value)) in signature.inputs.iter().zip(inputs).enumerate() {
        let mut pending = vec![(declared.name.clone(), declared.shape.clone(), value, false)];
        while let Some((name, shape, value, is_nested)) = pending.pop() {
            match (&shape, value) {
                (_, Value::Number(value)) if is_figure(&shape) => {
                    found.push(Unknown { name, shape, value: value.clone(), input, is_nested });
                }
                (Shape::List(element), Value::List(list)) => {
                    let items = list.items.iter().rev();
                    pending.extend(
                        items.map(|it| (name.clone(), (**element).clone(), &it.value, true)),
                    );
                }
                (_, Value::Variant(variant)) => {
                    for (case, payload) in &variant.payloads {
                        let name = match &shape {
                            Shape::Variant(it) => {
                                format!("{name}.{}", it.cases[*case as usize].name)
                            }
                            _ => name.clone(),
                        };
                        let own = shape.payloads().get(*case as usize).copied().flatten().cloned();
                        pending.extend(own.map(|own| (name, own, payload, true)));
                    }
                }
                (_, Value::Record(values)) => {
                    let fields = shape.fields().into_iter().zip(values.iter()).rev();
                    pending.extend(fields.map(|(it, value)| {
                        (format!("{name}.{}", it.name), it.shape, value, is_nested)
                    }));
                }
                _ => {}
            }
        }
    }
    found
}

fn is_figure(shape: &Shape) -> bool {
    matches!(shape, Shape::Integer | Shape::Decimal | Shape::Money | Shape::Date)
}

/// The name and shape of every number or date that an input can hold.
pub fn figure_names(signature: &Signature) -> Vec<(String, Shape)> {
    fn within(name: String, shape: &Shape) -> Vec<(String, Shape)> {
        let part = |part: &str, shape| within(format!("{name}.{part}"), shape);
        match shape {
            _ if is_figure(shape) => vec![(name, shape.clone())],
            Shape::List(item) | Shape::Optional(item) => within(name, item),
            Shape::Variant(variant) => {
                let cases = variant.cases.iter();
                cases.filter_map(|c| Some(part(&c.name, c.payload.as_ref()?))).flatten().collect()
            }
            _ => {
                let fields = shape.fields();
                fields.iter().flat_map(|f| within(format!("{name}.{}", f.name), &f.shape)).collect()
            }
        }
    }
    signature.inputs.iter().flat_map(|input| within(input.name.clone(), &input.shape)).collect()
}

pub(crate) fn of_inputs(signature: &Signature, inputs: &[Datum]) -> Vec<Figure> {
    let all = signature.inputs.iter().zip(inputs).enumerate();
    all.flat_map(|(at, (input, value))| within(&input.name, &input.shape, value, vec![at]))
        .filter(|figure| figure.shape != Shape::Bool)
        .collect()
}

/// Truth values count too, as 0 and 1.
pub(crate) fn of_outputs(signature: &Signature, outputs: &[Datum]) -> Vec<Figure> {
    let all = signature.outputs.iter().zip(outputs).enumerate();
    all.flat_map(|(at, (field, value))| within(&field.name, &field.shape, value, vec![at]))
        .collect()
}

fn within(name: &str, shape: &Shape, value: &Datum, path: Vec<usize>) -> Vec<Figure> {
    let part = |name: &str, shape: &Shape, value: &Datum, at: usize| {
        within(name, shape, value, [path.as_slice(), &[at]].concat())
    };
    let figure = |value: Number| {
        vec![Figure { name: name.to_owned(), shape: shape.clone(), value, path: path.clone() }]
    };
    match (shape, value) {
        (_, Datum::Number(number)) if is_figure(shape) => figure(number.clone()),
        (Shape::Bool, Datum::Bool(truth)) => figure(i64::from(*truth).into()),
        (Shape::Optional(shape), Datum::Variant(_, Some(value))) => part(name, shape, value, 0),
        (Shape::Variant(variant), Datum::Variant(case, Some(value))) => {
            let case = &variant.cases[*case as usize];
            let name = format!("{name}.{}", case.name);
            case.payload.iter().flat_map(|shape| part(&name, shape, value, 0)).collect()
        }
        (Shape::List(shape), Datum::List(items)) => {
            items.iter().enumerate().flat_map(|(at, item)| part(name, shape, item, at)).collect()
        }
        (_, Datum::Record(values)) => {
            let fields = shape.fields().into_iter().zip(values).enumerate();
            fields
                .flat_map(|(at, (f, value))| {
                    part(&format!("{name}.{}", f.name), &f.shape, value, at)
                })
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Puts `number` in place of the figure at `path`.
pub(crate) fn set(values: &mut [Datum], path: &[usize], number: Number) {
    let Some((&first, rest)) = path.split_first() else { return };
    match &mut values[first] {
        Datum::Record(parts) | Datum::List(parts) => set(parts, rest, number),
        Datum::Variant(_, Some(payload)) => set(std::slice::from_mut(payload), rest, number),
        figure => *figure = Datum::Number(number),
    }
}

/// The number within nested records, with truth as 0 or 1.
pub(crate) fn number_at(values: &[Datum], path: &[usize]) -> Option<Number> {
    match (values.get(*path.first()?)?, &path[1..]) {
        (Datum::Record(fields), rest) => number_at(fields, rest),
        (Datum::Number(number), []) => Some(number.clone()),
        (Datum::Bool(holds), []) => Some(i64::from(*holds).into()),
        _ => None,
    }
}

/// As [`number_at`], in the result of a merge. It is zero if no run gives that result.
pub(crate) fn term_at(cx: &mut TermContext, value: Option<&Value>, path: &[usize]) -> Term {
    let [zero, one] = [Number::ZERO, Number::ONE].map(|it| cx.terms.number(it));
    match (value, path) {
        (Some(Value::Record(fields)), [index, rest @ ..]) => term_at(cx, fields.get(*index), rest),
        (Some(Value::Number(number)), []) => cx.term(number),
        (Some(Value::Bool(holds)), []) => cx.terms.choose(*holds, one, zero),
        _ => zero,
    }
}
