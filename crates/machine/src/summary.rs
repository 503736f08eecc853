//! Lists of any length, as functions of an index.
//!
//! An element of an input list is an uninterpreted function of its index, and a derived list is a
//! few segments, each a term in an index. A loop runs its body once, at an arbitrary index, and its
//! result is an aggregate over that index ([`aggregates`]). The solver sees functions and
//! aggregates as unknowns, and learns [`facts`] about them on demand. Every real run is one of the
//! formula's models, but not the other way round: a summary can prove, and never witness.

mod aggregates;
mod facts;
mod folds;

use std::rc::Rc;

use casuist_smt::{Domain, Term};
use rustc_hash::FxHashMap;

use crate::value::{Ruling, Variant};
use crate::{Item, List, Scalar, TermContext, Value};
pub(crate) use aggregates::{Aggregates, Range};

/// A loop runs its body once for each segment, so a list of more is made one.
const MAX_SEGMENTS: usize = 16;

#[derive(Clone, Debug)]
pub struct Summary {
    pub length: Scalar,
    /// In order.
    pub(crate) segments: Vec<Segment>,
}

/// One item; or with a range, one for each index in it. The index is bound here.
#[derive(Clone, Debug)]
pub(crate) struct Segment {
    pub range: Option<Range>,
    pub item: Item,
}

pub(crate) type Substitution = FxHashMap<Term, Term>;

impl Value {
    /// The length of a list or a summary.
    pub fn length(&self) -> Scalar {
        match self {
            Value::List(list) => list.length.clone(),
            Value::Summary(summary) => summary.length.clone(),
            _ => Scalar::ZERO,
        }
    }

    pub(crate) fn segments(&self) -> Vec<Segment> {
        match self {
            Value::List(list) => {
                let items = list.items.iter().filter(|item| item.present != Term::FALSE);
                items.map(|item| Segment { range: None, item: item.clone() }).collect()
            }
            Value::Summary(summary) => summary.segments.clone(),
            _ => Vec::new(),
        }
    }
}

impl TermContext {
    /// The list of what `element` gives at each index below the length.
    pub(crate) fn tabulate(
        &mut self,
        length: Scalar,
        element: impl FnOnce(&mut Self, Term) -> Value,
    ) -> Value {
        let count = self.term(&length);
        let range = self.open_range(count);
        let item = Item { present: Term::TRUE, value: element(self, range.index) };
        self.close_range();
        Value::Summary(Rc::new(Summary {
            length,
            segments: vec![Segment { range: Some(range), item }],
        }))
    }

    pub(crate) fn summary(&mut self, length: Scalar, mut segments: Vec<Segment>) -> Value {
        segments.retain(|it| {
            it.item.present != Term::FALSE && !matches!(it.item.value, Value::Nothing)
        });
        let is_long = segments.len() > MAX_SEGMENTS;
        let summary = Value::Summary(Rc::new(Summary { length, segments }));
        if is_long { self.shuffled(&summary) } else { summary }
    }

    /// A list as long as this one, of which it is known only that its elements are this one's.
    pub(crate) fn shuffled(&mut self, list: &Value) -> Value {
        self.tabulate(list.length(), |cx, _| cx.any_element(list))
    }

    /// The segment at an index of its own, which stays open until [`TermContext::close_segment`].
    pub(crate) fn open_segment(&mut self, segment: &Segment) -> Segment {
        let Some(range) = segment.range else { return segment.clone() };
        let opened = self.open_range(range.count);
        Segment { range: Some(opened), item: self.item_at(segment, opened.index) }
    }

    pub(crate) fn close_segment(&mut self, opened: &Segment) {
        opened.range.iter().for_each(|_| self.close_range());
    }

    /// Where the item of an open segment is an element of the list.
    pub(crate) fn is_element(&mut self, opened: &Segment) -> Term {
        let is_within = opened.range.map_or(Term::TRUE, |range| self.is_within(range, range.index));
        self.terms.and(is_within, opened.item.present)
    }

    /// How many elements a closed segment has.
    pub(crate) fn size_of(&mut self, segment: &Segment) -> Scalar {
        match segment.range {
            Some(range) => {
                let count = self.count_of(range, segment.item.present);
                self.scalar(count)
            }
            None => self.indicator(segment.item.present),
        }
    }

    pub(crate) fn has_elements(&mut self, segment: &Segment) -> Term {
        let size = self.size_of(segment);
        self.less(&Scalar::ZERO, &size)
    }

    /// Whether some element of a list or summary passes the test.
    pub(crate) fn exists(
        &mut self,
        list: &Value,
        mut test: impl FnMut(&mut Self, &Value) -> Term,
    ) -> Term {
        let mut found = Vec::new();
        for segment in list.segments() {
            let mut opened = self.open_segment(&segment);
            let holds = test(self, &opened.item.value);
            self.close_segment(&opened);
            opened.item.present = self.terms.and(opened.item.present, holds);
            found.push(self.has_elements(&opened));
        }
        self.terms.any(&found)
    }

    /// The last of a segment's elements for which `key` is greatest, if it has any. The key is a
    /// term in the segment's index; with none, this is any one element.
    pub(crate) fn best_of(&mut self, segment: &Segment, key: Option<Term>) -> Item {
        let Some(range) = segment.range else { return segment.item.clone() };
        let key = key.unwrap_or_else(|| self.arbitrary_key(range));
        let index = self.pick(range, segment.item.present, key);
        Item { present: self.has_elements(segment), value: self.item_at(segment, index).value }
    }

    /// Any element of a list or summary that has one, independent of every other that was asked for.
    pub(crate) fn any_element(&mut self, list: &Value) -> Value {
        let mut chosen = Item { present: Term::FALSE, value: Value::Nothing };
        for segment in list.segments() {
            let item = self.best_of(&segment, None);
            let is_preferred =
                if chosen.present == Term::FALSE { Term::TRUE } else { self.fresh(Domain::Bool) };
            let is_needed = self.terms.or(is_preferred, !chosen.present);
            let this_one = self.terms.and(item.present, is_needed);
            chosen.value = self.merge(this_one, &item.value, &chosen.value);
            chosen.present = self.terms.or(chosen.present, item.present);
        }
        chosen.value
    }

    /// The element at an index from zero, if that is below the length.
    pub(crate) fn element_at(&mut self, list: &Value, index: Term) -> Value {
        match &list.segments()[..] {
            [only] if only.range.is_some() && only.item.present == Term::TRUE => {
                self.item_at(only, index).value
            }
            _ => self.any_element(list),
        }
    }

    pub(crate) fn merge_summaries(
        &mut self,
        condition: Term,
        then: &Value,
        otherwise: &Value,
    ) -> Value {
        let length = self.choose(condition, &then.length(), &otherwise.length());
        let (mut ours, mut theirs) = (then.segments(), otherwise.segments());
        if let ([a], [b]) = (&ours[..], &theirs[..])
            && let Some(range) =
                a.range.filter(|it| b.range.is_some_and(|other| other.count == it.count))
        {
            let b = self.item_at(b, range.index);
            let present = self.terms.choose(condition, a.item.present, b.present);
            let item = Item { present, value: self.merge(condition, &a.item.value, &b.value) };
            return self.summary(length, vec![Segment { range: Some(range), item }]);
        }
        for (segments, is_taken) in [(&mut ours, condition), (&mut theirs, !condition)] {
            for segment in segments {
                segment.item.present = self.terms.and(segment.item.present, is_taken);
            }
        }
        self.summary(length, [ours, theirs].concat())
    }

    pub(crate) fn item_at(&mut self, segment: &Segment, index: Term) -> Item {
        let Some(range) = segment.range.filter(|range| range.index != index) else {
            return segment.item.clone();
        };
        self.substitute_item(&segment.item, &mut Substitution::from_iter([(range.index, index)]))
    }

    fn substitute_item(&mut self, item: &Item, map: &mut Substitution) -> Item {
        Item {
            present: self.substitute(item.present, map),
            value: self.substitute_value(&item.value, map),
        }
    }

    fn substitute_scalar(&mut self, scalar: &Scalar, map: &mut Substitution) -> Scalar {
        let Scalar::Term(term) = scalar else { return scalar.clone() };
        let term = self.substitute(*term, map);
        self.scalar(term)
    }

    pub(crate) fn substitute_value(&mut self, value: &Value, map: &mut Substitution) -> Value {
        match value {
            Value::Bool(term) => Value::Bool(self.substitute(*term, map)),
            Value::Number(scalar) => Value::Number(self.substitute_scalar(scalar, map)),
            Value::Duration(parts) => {
                Value::Duration(Rc::new(parts.each_ref().map(|it| self.substitute_scalar(it, map))))
            }
            Value::Record(fields) => {
                Value::Record(fields.iter().map(|it| self.substitute_value(it, map)).collect())
            }
            Value::Variant(variant) => Value::Variant(Rc::new(Variant {
                case: self.substitute_scalar(&variant.case, map),
                payloads: variant
                    .payloads
                    .iter()
                    .map(|(case, it)| (*case, self.substitute_value(it, map)))
                    .collect(),
            })),
            Value::List(list) => Value::List(Rc::new(List {
                items: list.items.iter().map(|item| self.substitute_item(item, map)).collect(),
                length: self.substitute_scalar(&list.length, map),
                is_dense: list.is_dense,
            })),
            Value::Summary(summary) => {
                let length = self.substitute_scalar(&summary.length, map);
                let segment = |it: &Segment| Segment {
                    range: it
                        .range
                        .map(|range| Range { count: self.substitute(range.count, map), ..range }),
                    item: self.substitute_item(&it.item, map),
                };
                Value::Summary(Rc::new(Summary {
                    length,
                    segments: summary.segments.iter().map(segment).collect(),
                }))
            }
            Value::Closure(function, Some(captures)) => {
                let captures = captures.iter().map(|it| self.substitute_value(it, map));
                Value::Closure(*function, Some(Rc::new(captures.collect())))
            }
            Value::Either(either) => Value::Either(Rc::new((
                self.substitute(either.0, map),
                self.substitute_value(&either.1, map),
                self.substitute_value(&either.2, map),
            ))),
            Value::Ruling(ruling) => Value::Ruling(Rc::new(Ruling {
                applies: self.substitute(ruling.applies, map),
                origins: ruling
                    .origins
                    .iter()
                    .map(|&(rule, gave)| (rule, self.substitute(gave, map)))
                    .collect(),
                value: self.substitute_value(&ruling.value, map),
            })),
            // Holds no term, or belongs to a dynamic program, which has no summaries.
            _ => value.clone(),
        }
    }
}
