//! Merging dynamic values: those of one shape become one, and the rest a guarded union.

use std::rc::Rc;

use casuist_core::Number;
use casuist_core::ir::{Program, Tag};
use casuist_smt::{Sort, Term, Terms};
use smallvec::SmallVec;

use crate::{Scalar, Value};

/// Values with guards, of which exactly one holds wherever the value is used.
pub type Members = Vec<(Term, Value)>;

pub(crate) struct Uniter<'a> {
    pub program: &'a Program,
    pub terms: &'a mut Terms,
}

/// A boolean, a real number or a bit vector.
pub(crate) fn term_of(terms: &mut Terms, value: &Value) -> Option<Term> {
    Some(match value {
        Value::Bool(term) | Value::Number(Scalar::Term(term)) | Value::Term(term) => *term,
        Value::Number(Scalar::Known(number)) => terms.number(number.clone()),
        Value::Float(float) => terms.number(Number::from_float(*float)?),
        _ => return None,
    })
}

pub(crate) fn value_of(terms: &Terms, term: Term) -> Value {
    match (terms.as_number(term), terms.sort(term)) {
        (Some(number), _) => Value::Number(number.clone().into()),
        (_, Sort::Bool) => Value::Bool(term),
        (_, Sort::Integer | Sort::Real) => Value::Number(Scalar::Term(term)),
        _ => Value::Term(term),
    }
}

/// The elements of a chain of pairs, and what ends it.
pub(crate) fn spine(mut value: &Value) -> (SmallVec<[&Value; 8]>, &Value) {
    let mut elements = SmallVec::new();
    while let Value::Data(pair) = value
        && pair.tag == Tag::PAIR
    {
        elements.push(&pair.fields[0]);
        value = &pair.fields[1];
    }
    (elements, value)
}

pub(crate) fn is_nil(value: &Value) -> bool {
    matches!(value, Value::Data(data) if data.tag == Tag::NIL)
}

impl Uniter<'_> {
    pub(crate) fn merge(&mut self, condition: Term, then: &Value, otherwise: &Value) -> Value {
        match then.is_same(otherwise) {
            true => then.clone(),
            false => self.gather(vec![(condition, then.clone()), (!condition, otherwise.clone())]),
        }
    }

    /// [`Value::Nothing`] is left out, and is the result if there is nothing else.
    pub(crate) fn gather(&mut self, mut members: Members) -> Value {
        members.retain(|(guard, value)| *guard != Term::FALSE && !matches!(value, Value::Nothing));
        if let [(_, only)] = &members[..] {
            return only.clone();
        }
        let mut groups: Vec<Members> = Vec::new();
        for (outer, value) in members {
            let inner = match &value {
                Value::Union(inner) => inner
                    .iter()
                    .map(|(guard, it)| (self.terms.and(outer, *guard), it.clone()))
                    .collect(),
                _ => vec![(outer, value)],
            };
            for member in inner.into_iter().filter(|(guard, _)| *guard != Term::FALSE) {
                match groups.iter_mut().find(|group| self.are_alike(&group[0].1, &member.1)) {
                    Some(group) => group.push(member),
                    None => groups.push(vec![member]),
                }
            }
        }
        let is_union = groups.len() > 1;
        let fused = |group: Members| {
            let guards: SmallVec<[Term; 4]> =
                group.iter().map(|it| it.0).filter(|_| is_union).collect();
            (self.terms.any(&guards), self.fuse(group))
        };
        let mut members: Members = groups.into_iter().map(fused).collect();
        if is_union {
            Value::Union(Rc::new(members))
        } else {
            members.pop().map_or(Value::Nothing, |it| it.1)
        }
    }

    fn sort(&self, value: &Value) -> Option<Sort> {
        match value {
            Value::Bool(_) => Some(Sort::Bool),
            Value::Number(Scalar::Known(number)) if number.is_integer() => Some(Sort::Integer),
            Value::Float(float) if float.fract() == 0.0 => Some(Sort::Integer),
            Value::Float(float) => float.is_finite().then_some(Sort::Real),
            Value::Number(Scalar::Known(_)) => Some(Sort::Real),
            Value::Number(Scalar::Term(term)) | Value::Term(term) => {
                Some(self.terms.sort(*term)).filter(|it| !matches!(it, Sort::Function(_)))
            }
            _ => None,
        }
    }

    fn are_alike(&self, a: &Value, b: &Value) -> bool {
        match (a, b) {
            _ if a.is_same(b) => true,
            (Value::Text(kind, a), Value::Text(other, b)) => kind == other && a == b,
            (Value::Data(x), Value::Data(y)) if x.tag == Tag::PAIR && y.tag == Tag::PAIR => {
                let ((a, ours), (b, theirs)) = (spine(a), spine(b));
                is_nil(ours) == is_nil(theirs) && (!is_nil(ours) || a.len() == b.len())
            }
            (Value::Data(a), Value::Data(b)) => {
                // A container's store, whose size varies, is part of its shape.
                let fits = |(a, b): (&Value, &Value)| match (a, b) {
                    (Value::Cell(_), _) | (_, Value::Cell(_)) => false,
                    (Value::Data(store), _) if self.program[store.tag].fields.is_none() => {
                        self.are_alike(a, b)
                    }
                    _ => true,
                };
                (a.tag, a.fields.len()) == (b.tag, b.fields.len())
                    && self.program[a.tag].is_transparent
                    && a.fields.iter().zip(&b.fields).all(fits)
            }
            _ => self.sort(a).is_some_and(|sort| self.sort(b) == Some(sort)),
        }
    }

    /// Values that are all alike, as one.
    fn fuse(&mut self, mut group: Members) -> Value {
        let first = group[0].1.clone();
        if group.iter().all(|it| it.1.is_same(&first)) {
            return first;
        }
        let column = |this: &mut Self, part: &dyn Fn(usize) -> Value| {
            this.gather(group.iter().enumerate().map(|(at, it)| (it.0, part(at))).collect())
        };
        match &first {
            Value::Data(data) if data.tag == Tag::PAIR && is_nil(spine(&first).1) => {
                let lists: Vec<_> = group.iter().map(|it| spine(&it.1)).collect();
                let elements: Vec<Value> = (0..lists[0].0.len())
                    .map(|index| column(self, &|at| lists[at].0[index].clone()))
                    .collect();
                Value::chain(elements.into_iter(), lists[0].1.clone(), 0)
            }
            Value::Data(data) => {
                let field = |at: usize, index: usize| match &group[at].1 {
                    Value::Data(data) => data.fields[index].clone(),
                    _ => Value::Nothing,
                };
                Value::data(
                    data.tag,
                    0,
                    (0..data.fields.len())
                        .map(|index| column(self, &|at| field(at, index)))
                        .collect(),
                )
            }
            Value::Bool(_)
                if group.iter().all(|it| matches!(it.1, Value::Bool(Term::TRUE | Term::FALSE))) =>
            {
                // The shorter way to say it is the easier to see through later.
                let (yes, no): (Members, Members) =
                    group.into_iter().partition(|it| matches!(it.1, Value::Bool(Term::TRUE)));
                let is_positive = yes.len() <= no.len();
                let guards: Vec<Term> =
                    (if is_positive { yes } else { no }).iter().map(|it| it.0).collect();
                Value::Bool(self.terms.any(&guards).signed(is_positive))
            }
            _ => {
                let Some(mut rest) = group.pop().and_then(|it| term_of(self.terms, &it.1)) else {
                    return first;
                };
                for (guard, value) in group.iter().rev() {
                    let term = term_of(self.terms, value).unwrap_or(rest);
                    rest = self.terms.operate("ite", &[*guard, term, rest]).unwrap_or(rest);
                }
                value_of(self.terms, rest)
            }
        }
    }
}
