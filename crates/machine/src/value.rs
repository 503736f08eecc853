//! Values: concrete in structure, with terms only at their leaves.

use std::rc::Rc;
use std::sync::Arc;

use casuist_core::ir::{FunctionId, Kinds, RuleId};
use casuist_core::{FunctionShape, Span};
use casuist_smt::Term;
use smallvec::{SmallVec, smallvec};

use crate::{Fault, Instance, Scalar, Summary};

#[derive(Clone, Debug, Default)]
pub enum Value {
    /// What code gives that did not run or did not return. Merging with it changes nothing.
    #[default]
    Nothing,
    Bool(Term),
    Number(Scalar),
    /// Years, months and days.
    Duration(Rc<[Scalar; 3]>),
    Record(Rc<[Value]>),
    Variant(Rc<Variant>),
    List(Rc<List>),
    Summary(Rc<Summary>),
    Closure(FunctionId, Option<Rc<Vec<Value>>>),
    Table(Rc<Table>),
    UnknownFunction(Rc<UnknownFunction>),
    /// As JSON text.
    Opaque(Rc<String>),
    /// The first where the term holds and otherwise the second: where no structure is common.
    Either(Rc<(Term, Value, Value)>),
    /// The empty ruling.
    Empty,
    Ruling(Rc<Ruling>),

    Float(f64),
    /// In a search for witnesses: a float that is not constant.
    FloatTerm(Term),
    /// Both parts exact, or both floats.
    Complex(Rc<[Value; 2]>),
    Text(Kinds, Rc<str>),
    Data(Rc<Instance>),
    Map(Rc<crate::map::Map>),
    /// An index into the heap's cells.
    Cell(u32),
    /// An index into the heap's unknowns.
    Unknown(u32),
    Place(Span),
    Fault(Rc<Fault>),
    /// In a solver-aided run: a bit vector or an unknown function.
    Term(Term),
    /// In a solver-aided run: values of no common shape. None of them is a union.
    Union(Rc<crate::union::Members>),
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub case: Scalar,
    /// For each case that is possible and has one. Sorted by case.
    pub payloads: SmallVec<[(u32, Value); 1]>,
}

/// The items that are present, in order.
#[derive(Clone, Debug)]
pub struct List {
    pub items: Vec<Item>,
    pub length: Scalar,
    /// Whether no absent item comes before a present one.
    pub is_dense: bool,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub present: Term,
    pub value: Value,
}

#[derive(Debug)]
pub struct Table {
    pub rows: Vec<(Vec<Value>, Value)>,
    pub default: Value,
}

/// A pure function of which nothing is known but what it has answered so far.
#[derive(Debug)]
pub struct UnknownFunction {
    pub name: String,
    pub shape: Arc<FunctionShape>,
    /// False for one within a summary's member, which stands for a different function each time.
    pub is_memoised: bool,
}

#[derive(Clone, Debug)]
pub struct Ruling {
    pub applies: Term,
    /// The written rules that may have given the value, each with when it did.
    pub origins: SmallVec<[(RuleId, Term); 1]>,
    pub value: Value,
}

impl Value {
    pub fn variant(case: u32, payload: Option<Value>) -> Value {
        let payloads = payload.map(|payload| (case, payload)).into_iter().collect();
        Value::Variant(Rc::new(Variant { case: i64::from(case).into(), payloads }))
    }

    pub fn list(elements: impl IntoIterator<Item = Value>) -> Value {
        let present = |value| Item { present: Term::TRUE, value };
        let items: Vec<Item> = elements.into_iter().map(present).collect();
        let length = (items.len() as i64).into();
        Value::List(Rc::new(List { items, length, is_dense: true }))
    }

    pub(crate) fn ruling(rule: Option<RuleId>, value: Value) -> Value {
        let origins = rule.map_or_else(SmallVec::new, |rule| smallvec![(rule, Term::TRUE)]);
        Value::Ruling(Rc::new(Ruling { applies: Term::TRUE, origins, value }))
    }

    /// Whether it holds no unknown, short of looking into functions.
    pub(crate) fn is_concrete(&self) -> bool {
        match self {
            Value::Bool(term) => term.as_bool().is_some(),
            Value::Number(scalar) => scalar.known().is_some(),
            Value::Duration(parts) => parts.iter().all(|part| part.known().is_some()),
            Value::Record(fields) => fields.iter().all(Value::is_concrete),
            Value::Variant(variant) => {
                variant.case.known().is_some()
                    && variant.payloads.iter().all(|(_, p)| p.is_concrete())
            }
            Value::List(list) => {
                list.items.iter().all(|item| item.present == Term::TRUE && item.value.is_concrete())
            }
            Value::Closure(..) | Value::Table(_) | Value::Opaque(_) => true,
            _ => false,
        }
    }

    /// A known integer that fits in a word.
    #[inline(always)]
    pub(crate) fn small(&self) -> Option<i64> {
        if let Value::Number(Scalar::Known(number)) = self { number.to_i64() } else { None }
    }

    /// Whether dropping it would do nothing.
    #[inline(always)]
    pub(crate) fn owns_nothing(&self) -> bool {
        matches!(self, Value::Nothing | Value::Bool(_) | Value::Cell(_)) || self.small().is_some()
    }

    /// When a ruling is not empty.
    pub(crate) fn applies(&self) -> Term {
        match self {
            Value::Ruling(ruling) => ruling.applies,
            _ => Term::FALSE,
        }
    }

    /// Whether the two are certainly the same, judged without looking inside them.
    pub(crate) fn is_same(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Bool(a), Value::Bool(b))
            | (Value::Term(a), Value::Term(b))
            | (Value::FloatTerm(a), Value::FloatTerm(b)) => a == b,
            (Value::Union(a), Value::Union(b)) => Rc::ptr_eq(a, b),
            (Value::Number(a), Value::Number(b)) => a == b,
            (Value::Record(a), Value::Record(b)) => Rc::ptr_eq(a, b),
            (Value::Variant(a), Value::Variant(b)) => Rc::ptr_eq(a, b),
            (Value::List(a), Value::List(b)) => Rc::ptr_eq(a, b),
            (Value::Summary(a), Value::Summary(b)) => Rc::ptr_eq(a, b),
            (Value::Table(a), Value::Table(b)) => Rc::ptr_eq(a, b),
            (Value::UnknownFunction(a), Value::UnknownFunction(b)) => Rc::ptr_eq(a, b),
            (Value::Either(a), Value::Either(b)) => Rc::ptr_eq(a, b),
            (Value::Opaque(a), Value::Opaque(b)) => a == b,
            (Value::Closure(f, a), Value::Closure(g, b)) => {
                f == g && a.as_ref().map(Rc::as_ptr) == b.as_ref().map(Rc::as_ptr)
            }
            (Value::Empty, Value::Empty) => true,
            (Value::Data(a), Value::Data(b)) => Rc::ptr_eq(a, b),
            (Value::Map(a), Value::Map(b)) => Rc::ptr_eq(a, b),
            (Value::Fault(a), Value::Fault(b)) => Rc::ptr_eq(a, b),
            (Value::Cell(a), Value::Cell(b)) | (Value::Unknown(a), Value::Unknown(b)) => a == b,
            (Value::Place(a), Value::Place(b)) => a == b,
            _ => false,
        }
    }
}

impl Variant {
    pub fn payload(&self, case: u32) -> Option<&Value> {
        self.payloads.iter().find(|(other, _)| *other == case).map(|(_, payload)| payload)
    }
}
