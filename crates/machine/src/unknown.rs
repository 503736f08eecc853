//! Unknown values of a given shape.

use std::collections::BTreeMap;
use std::rc::Rc;

use casuist_core::Shape;
use casuist_smt::Domain;

use crate::value::{UnknownFunction, Variant};
use crate::{Item, List, Scalar, TermContext, Value};

/// How long unknown lists may be. A list without a bound has any length, and is summarised.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ListBounds {
    pub usual: Option<u32>,
    /// Without `usual`, these bound only the lists that lie within no other list and no variant.
    pub by_name: BTreeMap<String, u32>,
}

impl ListBounds {
    pub fn at_most(length: u32) -> ListBounds {
        ListBounds { usual: Some(length), by_name: BTreeMap::new() }
    }

    pub fn has_summaries(&self) -> bool {
        self.usual.is_none()
    }
}

/// What an unknown value stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Input,
    /// A part of an arbitrary element of an input list.
    InputMember,
    /// Something computed, which need not lie within the limits on inputs.
    Result,
}

impl TermContext {
    /// Any input of this shape. `name` is its place, with dots between fields.
    pub fn unknown_input(&mut self, shape: &Shape, name: &str) -> Value {
        self.unknown(shape, name, Role::Input)
    }

    /// Any value of this shape that code might compute.
    pub(crate) fn unknown_result(&mut self, shape: &Shape, name: &str) -> Value {
        self.unknown(shape, name, Role::Result)
    }

    /// How long a list of this name may be, noting that it was bounded; `None` for any length.
    pub(crate) fn bound_list(&mut self, name: &str) -> Option<u32> {
        let ListBounds { usual, by_name } = &self.list_bounds;
        let bound = by_name.get(name).copied().or(*usual);
        let bound = bound.filter(|_| self.aggregates.open.is_empty())?;
        if !self.bounded_lists.contains_key(name) {
            self.bounded_lists.insert(name.into(), bound);
        }
        Some(bound)
    }

    fn unknown(&mut self, shape: &Shape, name: &str, role: Role) -> Value {
        match shape {
            Shape::Bool => Value::Bool(self.fresh(Domain::Bool)),
            // An opaque value is only an identity.
            Shape::Integer | Shape::Opaque(_) | Shape::Any => {
                Value::Number(self.fresh_number(Domain::Integer))
            }
            Shape::Decimal => Value::Number(self.fresh_number(Domain::Decimal)),
            Shape::Money => Value::Number(self.fresh_number(Domain::Amount)),
            Shape::Date if role == Role::Result => {
                Value::Number(self.fresh_number(Domain::Integer))
            }
            Shape::Date => Value::Number(self.fresh_number(Domain::Day)),
            Shape::Duration => {
                let domains = [Domain::Offset, Domain::Offset, Domain::Integer];
                Value::Duration(Rc::new(domains.map(|domain| self.fresh_number(domain))))
            }
            Shape::Tuple(_) | Shape::Record(_) => {
                let fields = shape.fields();
                let unknown = |f: &casuist_core::Field| {
                    self.unknown(&f.shape, &format!("{name}.{}", f.name), role)
                };
                Value::Record(fields.iter().map(unknown).collect())
            }
            Shape::Optional(_) | Shape::Variant(_) => {
                let shapes = shape.payloads();
                let case = self.fresh_number(Domain::Cases(shapes.len() as u32));
                let unknown = |(case, shape): (u32, Option<&Shape>)| {
                    Some((case, self.nested_unknown(shape?, name, role)))
                };
                let payloads = (0..).zip(shapes).filter_map(unknown).collect();
                Value::Variant(Rc::new(Variant { case, payloads }))
            }
            Shape::List(element) => self.unknown_list(element, name, role),
            Shape::Function(shape) => Value::UnknownFunction(Rc::new(UnknownFunction {
                name: name.into(),
                shape: shape.clone(),
                is_memoised: role == Role::Input,
            })),
        }
    }

    /// An element or a payload, which has the name of what holds it.
    fn nested_unknown(&mut self, shape: &Shape, name: &str, role: Role) -> Value {
        if !self.list_bounds.has_summaries() {
            return self.unknown(shape, name, role);
        }
        let outer = std::mem::take(&mut self.list_bounds);
        let value = self.unknown(shape, name, role);
        self.list_bounds = outer;
        value
    }

    fn unknown_list(&mut self, element: &Shape, name: &str, role: Role) -> Value {
        let bound = self.bound_list(name);
        let length = self.fresh_number(Domain::Length(bound));
        let list_name = name;
        let name = &element.name_as_element_of(name);
        let Some(bound) = bound else {
            if let Scalar::Term(term) = length {
                let length = self.terms.as_unknown(term);
                self.list_names.extend(length.map(|it| (it.index, list_name.into())));
            }
            let role = if role == Role::Input { Role::InputMember } else { role };
            return self.tabulate(length, |cx, _| cx.nested_unknown(element, name, role));
        };
        let item = |position: u32| Item {
            present: self.less(&Scalar::from(i64::from(position)), &length),
            value: self.nested_unknown(element, name, role),
        };
        let items = (0..bound).map(item).collect();
        Value::List(Rc::new(List { items, length, is_dense: true }))
    }
}
