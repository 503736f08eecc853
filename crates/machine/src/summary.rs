//! Lists of any length, each known by one arbitrary member.
//!
//! A summary allows more than the real list does, so it can prove but never witness.

use std::rc::Rc;

use casuist_smt::{Domain, Term, Unknown};
use rustc_hash::FxHashMap;

use crate::value::{Bound, Ruling, Summary, Variant};
use crate::{Item, List, Scalar, TermContext, Value};

impl Value {
    /// The length of a list or a summary.
    pub fn length(&self) -> Scalar {
        match self {
            Value::List(list) => list.length.clone(),
            Value::Summary(summary) => summary.length.clone(),
            _ => Scalar::ZERO,
        }
    }
}

impl TermContext {
    /// Marks where the building of a member begins.
    pub(crate) fn begin_member(&self) -> Bound {
        Bound { indices: self.next_unknown..self.next_unknown, first_term: self.terms.size() }
    }

    /// The summary of a member built since `bound` began. `length` must not name its unknowns.
    pub(crate) fn end_member(&mut self, mut bound: Bound, length: Scalar, member: Item) -> Value {
        bound.indices.end = self.next_unknown;
        let is_empty = self.at_most(&length, &Scalar::ZERO);
        let member = Item { present: self.terms.and(member.present, !is_empty), ..member };
        Value::Summary(Rc::new(Summary { length, member, bound }))
    }

    /// A list of this length whose elements come from the lists whose conditions hold.
    pub(crate) fn summarise(&mut self, length: Scalar, lists: &[(Term, &Value)]) -> Value {
        let bound = self.begin_member();
        let mut members = Vec::new();
        for &(condition, list) in lists {
            let member = self.arbitrary_member(list);
            members.push(Item { present: self.terms.and(condition, member.present), ..member });
        }
        let member = self.any_item(&members);
        self.end_member(bound, length, member)
    }

    /// Any element of a list or summary, independent of every other that was asked for.
    pub(crate) fn arbitrary_member(&mut self, list: &Value) -> Item {
        match list {
            Value::List(list) => self.any_item(&list.items),
            Value::Summary(summary) => {
                let mut renaming = Renaming::new(self, &summary.bound);
                renaming.item(&summary.member)
            }
            _ => self.any_item(&[]),
        }
    }

    fn any_item(&mut self, items: &[Item]) -> Item {
        let mut chosen = Item { present: Term::FALSE, value: Value::Nothing };
        for item in items.iter().filter(|item| item.present != Term::FALSE) {
            let is_first = chosen.present == Term::FALSE;
            let this_one = if is_first { Term::TRUE } else { self.fresh(Domain::Bool) };
            chosen.present = self.terms.choose(this_one, item.present, chosen.present);
            chosen.value = self.merge(this_one, &item.value, &chosen.value);
        }
        chosen
    }
}

/// Moves the bound unknowns of a member to indices that nothing else uses.
struct Renaming<'a> {
    cx: &'a mut TermContext,
    from: &'a Bound,
    shift: u32,
    first_term: usize,
    renamed: FxHashMap<Term, Term>,
}

impl<'a> Renaming<'a> {
    fn new(cx: &'a mut TermContext, from: &'a Bound) -> Renaming<'a> {
        let shift = cx.next_unknown - from.indices.start;
        cx.next_unknown += from.indices.len() as u32;
        let first_term = cx.terms.size();
        Renaming { cx, from, shift, first_term, renamed: FxHashMap::default() }
    }

    fn term(&mut self, term: Term) -> Term {
        let TermContext { terms, list_names, .. } = &mut *self.cx;
        let is_old = |term: Term| term.index() < self.from.first_term;
        if is_old(term) {
            return term;
        }
        for part in terms.cone(&[term], |part| is_old(part) || self.renamed.contains_key(&part)) {
            let old_operands =
                terms.node(part).operands().into_iter().filter(|&operand| is_old(operand));
            self.renamed
                .extend(old_operands.map(|operand| (operand.positive(), operand.positive())));
            if let Some(old) =
                terms.as_unknown(part).filter(|u| self.from.indices.contains(&u.index))
            {
                let new = Unknown { index: old.index + self.shift, ..old };
                self.renamed.insert(part, terms.unknown(new));
                if let Some(name) = list_names.get(&old.index).cloned() {
                    list_names.insert(new.index, name);
                }
            }
        }
        terms.substitute(term, &mut self.renamed)
    }

    fn scalar(&mut self, scalar: &Scalar) -> Scalar {
        let Scalar::Term(term) = scalar else { return scalar.clone() };
        let term = self.term(*term);
        self.cx.scalar(term)
    }

    fn item(&mut self, item: &Item) -> Item {
        Item { present: self.term(item.present), value: self.value(&item.value) }
    }

    fn value(&mut self, value: &Value) -> Value {
        match value {
            Value::Bool(term) => Value::Bool(self.term(*term)),
            Value::Number(scalar) => Value::Number(self.scalar(scalar)),
            Value::Duration(parts) => {
                Value::Duration(Rc::new([0, 1, 2].map(|i| self.scalar(&parts[i]))))
            }
            Value::Record(fields) => Value::Record(fields.iter().map(|f| self.value(f)).collect()),
            Value::Variant(variant) => Value::Variant(Rc::new(Variant {
                case: self.scalar(&variant.case),
                payloads: variant.payloads.iter().map(|(case, p)| (*case, self.value(p))).collect(),
            })),
            Value::List(list) => Value::List(Rc::new(List {
                items: list.items.iter().map(|item| self.item(item)).collect(),
                length: self.scalar(&list.length),
                is_dense: list.is_dense,
            })),
            Value::Summary(inner) => Value::Summary(Rc::new(Summary {
                length: self.scalar(&inner.length),
                member: self.item(&inner.member),
                bound: self.bound(&inner.bound),
            })),
            Value::Closure(function, Some(captures)) => Value::Closure(
                *function,
                Some(Rc::new(captures.iter().map(|c| self.value(c)).collect())),
            ),
            Value::Either(either) => Value::Either(Rc::new((
                self.term(either.0),
                self.value(&either.1),
                self.value(&either.2),
            ))),
            Value::Ruling(ruling) => Value::Ruling(Rc::new(Ruling {
                applies: self.term(ruling.applies),
                origins: ruling
                    .origins
                    .iter()
                    .map(|&(rule, gave)| (rule, self.term(gave)))
                    .collect(),
                value: self.value(&ruling.value),
            })),
            // Holds no term, or belongs to a dynamic program, which has no summaries.
            _ => value.clone(),
        }
    }

    /// A nested summary's own unknowns move too, if they were made within this member.
    fn bound(&self, inner: &Bound) -> Bound {
        if !self.from.indices.contains(&inner.indices.start) {
            return inner.clone();
        }
        let indices = inner.indices.start + self.shift..inner.indices.end + self.shift;
        Bound { indices, first_term: self.first_term }
    }
}
