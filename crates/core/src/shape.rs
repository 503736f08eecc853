//! What the values of an input or output look like.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Bool,
    Integer,
    Decimal,
    /// A whole number of cents.
    Money,
    /// A day, as [`crate::calendar`] counts them.
    Date,
    Duration,
    List(Arc<Shape>),
    /// A variant: case 0 is absent, case 1 carries the value.
    Optional(Arc<Shape>),
    /// A record without names.
    Tuple(Arc<[Shape]>),
    Record(Arc<RecordShape>),
    Variant(Arc<VariantShape>),
    Function(Arc<FunctionShape>),
    /// Values that only external code looks into, with the name of their type.
    Opaque(Arc<str>),
    /// Not known here, as within a polymorphic function.
    Any,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct RecordShape {
    pub name: String,
    /// The module that declares it, if that is not the loaded file.
    pub module: Option<String>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: String,
    pub shape: Shape,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct VariantShape {
    pub name: String,
    /// The module that declares it, if that is not the loaded file.
    pub module: Option<String>,
    pub cases: Vec<Case>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub name: String,
    pub payload: Option<Shape>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct FunctionShape {
    pub parameters: Vec<Shape>,
    pub result: Shape,
}

impl Shape {
    /// The name of an element of this shape. A list within a list needs its own, for its bound.
    pub fn name_as_element_of(&self, list: &str) -> String {
        if self.is_list_or_payload() { format!("{list}[]") } else { list.into() }
    }

    fn is_list_or_payload(&self) -> bool {
        matches!(self, Shape::List(_))
            || self.payloads().iter().flatten().any(|payload| payload.is_list_or_payload())
    }

    /// The fields of a record or tuple; a tuple's are named by position, from 1.
    pub fn fields(&self) -> Vec<Field> {
        match self {
            Shape::Record(record) => record.fields.clone(),
            Shape::Tuple(parts) => (1..)
                .zip(parts.iter())
                .map(|(position, shape)| Field {
                    name: format!("{position}"),
                    shape: shape.clone(),
                })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// What each case of a variant or optional carries.
    pub fn payloads(&self) -> Vec<Option<&Shape>> {
        match self {
            Shape::Variant(variant) => variant.cases.iter().map(|c| c.payload.as_ref()).collect(),
            Shape::Optional(present) => vec![None, Some(present)],
            _ => Vec::new(),
        }
    }

    /// Whether this shape, or any part of it, meets `test`.
    pub fn holds(&self, test: &impl Fn(&Shape) -> bool) -> bool {
        test(self)
            || match self {
                Shape::List(part) | Shape::Optional(part) => part.holds(test),
                Shape::Tuple(parts) => parts.iter().any(|part| part.holds(test)),
                Shape::Record(record) => record.fields.iter().any(|field| field.shape.holds(test)),
                Shape::Variant(_) => self.payloads().iter().flatten().any(|p| p.holds(test)),
                Shape::Function(function) => {
                    function.parameters.iter().chain([&function.result]).any(|p| p.holds(test))
                }
                _ => false,
            }
    }
}
