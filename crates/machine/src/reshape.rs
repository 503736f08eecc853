//! Values of one version of a type, seen as values of another. Parts are matched by name.

use std::rc::Rc;
use std::sync::Arc;

use casuist_core::{Case, Field, RecordShape, Shape, VariantShape};

use crate::{Item, List, Scalar, Summary, TermContext, Value, Variant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// What can be reshaped into either version: every field, and the cases of both.
    Source,
    /// What either version can be reshaped into: the fields of both, and every case.
    Target,
}

/// `None` if the two are of different kinds. `unshared` is told each part that only one side has,
/// with whether it is a case, and whether that side is the second.
pub fn common_shape(
    a: &Shape,
    b: &Shape,
    overlap: Overlap,
    unshared: &mut dyn FnMut(String, bool, bool),
) -> Option<Shape> {
    Some(match (a, b) {
        _ if a == b => a.clone(),
        (Shape::List(a), Shape::List(b)) => {
            Shape::List(common_shape(a, b, overlap, unshared)?.into())
        }
        (Shape::Optional(a), Shape::Optional(b)) => {
            Shape::Optional(common_shape(a, b, overlap, unshared)?.into())
        }
        (Shape::Tuple(a), Shape::Tuple(b)) if a.len() == b.len() => {
            let parts = a.iter().zip(b.iter()).map(|(a, b)| common_shape(a, b, overlap, unshared));
            Shape::Tuple(parts.collect::<Option<_>>()?)
        }
        (Shape::Record(a), Shape::Record(b)) => {
            let mut fields = Vec::new();
            for (ours, theirs, is_second) in paired(&a.fields, &b.fields, |field| &field.name) {
                match theirs {
                    Some(theirs) => fields.push(Field {
                        name: ours.name.clone(),
                        shape: common_shape(&ours.shape, &theirs.shape, overlap, unshared)?,
                    }),
                    None => {
                        unshared(
                            format!("the field `{}` of `{}`", ours.name, b.name),
                            false,
                            is_second,
                        );
                        fields.extend((overlap == Overlap::Source).then(|| ours.clone()));
                    }
                }
            }
            Shape::Record(Arc::new(RecordShape { name: b.name.clone(), module: None, fields }))
        }
        (Shape::Variant(a), Shape::Variant(b)) => {
            let mut cases = Vec::new();
            for (ours, theirs, is_second) in paired(&a.cases, &b.cases, |case| &case.name) {
                match (&ours.payload, theirs.map(|theirs| &theirs.payload)) {
                    (None, Some(None)) => cases.push(ours.clone()),
                    (Some(a), Some(Some(b))) => cases.push(Case {
                        name: ours.name.clone(),
                        payload: Some(common_shape(a, b, overlap, unshared)?),
                    }),
                    (_, Some(_)) => return None,
                    (_, None) => {
                        unshared(
                            format!("the case `{}` of `{}`", ours.name, b.name),
                            true,
                            is_second,
                        );
                        cases.extend((overlap == Overlap::Target).then(|| ours.clone()));
                    }
                }
            }
            cases.first()?;
            Shape::Variant(Arc::new(VariantShape { name: b.name.clone(), module: None, cases }))
        }
        (Shape::Function(_), Shape::Function(_)) if have_one_layout(a, b) => b.clone(),
        _ => return None,
    })
}

/// Whether values of one are values of the other as they stand, whatever the types are called.
fn have_one_layout(a: &Shape, b: &Shape) -> bool {
    let all = |a: &[Shape], b: &[Shape]| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| have_one_layout(a, b))
    };
    match (a, b) {
        (Shape::List(a), Shape::List(b)) | (Shape::Optional(a), Shape::Optional(b)) => {
            have_one_layout(a, b)
        }
        (Shape::Tuple(a), Shape::Tuple(b)) => all(a, b),
        (Shape::Function(a), Shape::Function(b)) => {
            all(&a.parameters, &b.parameters) && have_one_layout(&a.result, &b.result)
        }
        (Shape::Record(a), Shape::Record(b)) => {
            let is_alike =
                |(a, b): (&Field, &Field)| a.name == b.name && have_one_layout(&a.shape, &b.shape);
            a.fields.len() == b.fields.len() && a.fields.iter().zip(&b.fields).all(is_alike)
        }
        (Shape::Variant(a), Shape::Variant(b)) => {
            let is_alike = |(a, b): (&Case, &Case)| {
                a.name == b.name && all(a.payload.as_slice(), b.payload.as_slice())
            };
            a.cases.len() == b.cases.len() && a.cases.iter().zip(&b.cases).all(is_alike)
        }
        _ => a == b,
    }
}

/// Each part of the first with its namesake, if any; then the parts that only the second has.
fn paired<'a, T>(
    a: &'a [T],
    b: &'a [T],
    name: fn(&T) -> &String,
) -> impl Iterator<Item = (&'a T, Option<&'a T>, bool)> {
    let namesake =
        move |part: &T, among: &'a [T]| among.iter().find(|other| name(other) == name(part));
    let added = b.iter().filter(move |part| namesake(part, a).is_none());
    a.iter()
        .map(move |part| (part, namesake(part, b), false))
        .chain(added.map(|part| (part, None, true)))
}

impl TermContext {
    /// `from` has every field of `to`, and `to` has every case of `from`.
    pub fn reshape(&mut self, value: &Value, from: &Shape, to: &Shape) -> Value {
        match (value, from, to) {
            _ if from == to => value.clone(),
            (Value::Record(values), ..) => {
                let ours = from.fields();
                let field = |wanted: &Field| match ours
                    .iter()
                    .position(|field| field.name == wanted.name)
                {
                    Some(at) => self.reshape(&values[at], &ours[at].shape, &wanted.shape),
                    None => Value::Nothing,
                };
                Value::Record(to.fields().iter().map(field).collect())
            }
            (Value::Variant(variant), ..) => self.reshape_variant(variant, from, to),
            (Value::List(list), Shape::List(from), Shape::List(to)) => {
                let item =
                    |item: &Item| Item { value: self.reshape(&item.value, from, to), ..*item };
                let items = list.items.iter().map(item).collect();
                Value::List(Rc::new(List {
                    items,
                    length: list.length.clone(),
                    is_dense: list.is_dense,
                }))
            }
            (Value::Summary(summary), Shape::List(from), Shape::List(to)) => {
                let mut segments = summary.segments.clone();
                segments
                    .iter_mut()
                    .for_each(|it| it.item.value = self.reshape(&it.item.value, from, to));
                Value::Summary(Rc::new(Summary { length: summary.length.clone(), segments }))
            }
            _ => value.clone(),
        }
    }

    fn reshape_variant(&mut self, variant: &Variant, from: &Shape, to: &Shape) -> Value {
        let new_index = |case: u32| match (from, to) {
            (Shape::Variant(from), Shape::Variant(to)) => {
                let name = &from.cases[case as usize].name;
                to.cases.iter().position(|other| other.name == *name).unwrap_or(0) as u32
            }
            _ => case,
        };
        let (ours, theirs) = (from.payloads(), to.payloads());
        let mut case = variant.case.clone();
        for old in (0..ours.len() as u32).filter(|&old| new_index(old) != old) {
            let is_it = self.among(&variant.case, &[old]);
            case = self.choose(is_it, &Scalar::from(i64::from(new_index(old))), &case);
        }
        let mut payloads = variant.payloads.clone();
        for (index, payload) in &mut payloads {
            let new = new_index(*index);
            if let (Some(from), Some(to)) = (ours[*index as usize], theirs[new as usize]) {
                *payload = self.reshape(payload, from, to);
            }
            *index = new;
        }
        payloads.sort_by_key(|(index, _)| *index);
        Value::Variant(Rc::new(Variant { case, payloads }))
    }
}
