//! Lists whose items may be absent, and summaries.

use std::borrow::Cow;
use std::rc::Rc;

use casuist_core::{FailureKind, Number};
use casuist_smt::Term;

use super::{Operation, Trouble};
use crate::{Item, List, Scalar, TermContext, Value};

/// The name under which a range of unknown length is bounded. A longer one is a hazard.
pub const COMPUTED_SEQUENCE: &str = "a sequence of integers";

const MAX_RANGE: i64 = 10_000_000;

/// Where lists are summarised, so is a longer range, since loops over it may nest.
const LONGEST_SPELT_OUT: i64 = 64;

fn position(index: usize) -> Scalar {
    (index as i64).into()
}

/// The key and the value of a tuple.
fn split(pair: &Value) -> (&Value, &Value) {
    match pair {
        Value::Record(parts) if parts.len() == 2 => (&parts[0], &parts[1]),
        other => (other, other),
    }
}

impl TermContext {
    pub(crate) fn list_of(&mut self, mut items: Vec<Item>) -> Value {
        items.retain(|item| item.present != Term::FALSE);
        let is_dense = items.iter().rev().skip(1).all(|item| item.present == Term::TRUE);
        let length = self.count(items.iter().map(|item| item.present));
        Value::List(Rc::new(List { items, length, is_dense }))
    }

    /// The items, moved up so that none is absent before one that is present.
    pub(super) fn packed<'a>(&mut self, list: &'a List) -> Cow<'a, [Item]> {
        if list.is_dense {
            return Cow::Borrowed(&list.items);
        }
        let mut before = Scalar::ZERO;
        let rank = |item: &Item| {
            let step = self.indicator(item.present);
            let after = self.add(&before, &step);
            std::mem::replace(&mut before, after)
        };
        let ranks: Vec<Scalar> = list.items.iter().map(rank).collect();
        Cow::Owned(self.by_rank(list, &ranks))
    }

    /// The present items, each at the index that its rank says.
    fn by_rank(&mut self, list: &List, ranks: &[Scalar]) -> Vec<Item> {
        let item = |index| {
            let is_here = |(item, rank): (&Item, &Scalar)| {
                let is_ranked_here = self.equal(rank, &position(index));
                self.terms.and(item.present, is_ranked_here)
            };
            let here: Vec<Term> = list.items.iter().zip(ranks).map(is_here).collect();
            let value =
                self.first_of(here.into_iter().zip(list.items.iter().map(|item| &item.value)));
            Item { present: self.less(&position(index), &list.length), value }
        };
        (0..list.items.len()).map(item).collect()
    }

    fn count(&mut self, conditions: impl Iterator<Item = Term>) -> Scalar {
        conditions.fold(Scalar::ZERO, |count, condition| {
            let step = self.indicator(condition);
            self.add(&count, &step)
        })
    }
}

fn dense(items: Vec<Item>, length: Scalar) -> Value {
    Value::List(Rc::new(List { items, length, is_dense: true }))
}

impl Operation<'_> {
    pub(super) fn range(&mut self, first: &Scalar, end: &Scalar) -> Value {
        let cx = &mut *self.cx;
        let (size, is_empty) = (cx.subtract(end, first), cx.at_most(end, first));
        let length = cx.choose(is_empty, &Scalar::ZERO, &size);
        let largest = match &length {
            Scalar::Known(length) => Some(length.clone()),
            Scalar::Term(size) => {
                cx.terms.range(*size).high.clone().filter(|high| *high <= 32.into())
            }
        };
        let is_summarised = cx.summarises_ranges;
        let largest =
            largest.filter(|largest| !is_summarised || *largest <= LONGEST_SPELT_OUT.into());
        let most = match largest.map(|largest| largest.to_i64().filter(|&n| n <= MAX_RANGE)) {
            Some(Some(most)) => most,
            Some(None) => {
                self.trouble_if(
                    Term::TRUE,
                    Trouble::Unknown("a list grows past ten million elements"),
                );
                return Value::Nothing;
            }
            None => match cx.bound_list(COMPUTED_SEQUENCE) {
                Some(bound) => bound.into(),
                None => {
                    return cx.tabulate(length, |cx, index| {
                        Value::Number(cx.add(first, &cx.scalar(index)))
                    });
                }
            },
        };
        let item = |offset: i64| Item {
            present: cx.less(&offset.into(), &size),
            value: Value::Number(cx.add(first, &offset.into())),
        };
        let items = (0..most).map(item).collect();
        let is_too_long = cx.less(&most.into(), &length);
        self.trouble_if(is_too_long, Trouble::TooLong(COMPUTED_SEQUENCE));
        dense(items, length)
    }

    pub(super) fn append(&mut self, a: &Value, b: &Value) -> Value {
        let length = self.cx.add(&a.length(), &b.length());
        let (Value::List(a), Value::List(b)) = (a, b) else {
            return self.cx.summary(length, [a.segments(), b.segments()].concat());
        };
        if a.items.len() + b.items.len() > MAX_RANGE as usize {
            self.trouble_if(Term::TRUE, Trouble::Unknown("a list grows past ten million elements"));
            return Value::Nothing;
        }
        let is_full = a.items.iter().all(|item| item.present == Term::TRUE);
        let is_dense = (is_full && b.is_dense) || (a.is_dense && b.items.is_empty());
        Value::List(Rc::new(List {
            items: [&a.items[..], &b.items[..]].concat(),
            length,
            is_dense,
        }))
    }

    pub(super) fn zip(&mut self, lists: &[Value]) -> Value {
        let length = lists[0].length();
        let alike: Vec<Term> =
            lists.iter().map(|list| self.cx.equal(&list.length(), &length)).collect();
        let alike = self.cx.terms.all(&alike);
        self.fail_if(!alike, FailureKind::ListLengths, "lists of different lengths are combined");
        let cx = &mut *self.cx;
        let packed = lists.iter().map(|list| match list {
            Value::List(list) => Some(cx.packed(list)),
            _ => None,
        });
        let Some(columns) = packed.collect::<Option<Vec<_>>>() else {
            return cx.tabulate(length, |cx, index| {
                Value::Record(lists.iter().map(|list| cx.element_at(list, index)).collect())
            });
        };
        let row = |index: usize| Item {
            present: columns[0][index].present,
            value: Value::Record(
                columns.iter().map(|column| column[index].value.clone()).collect(),
            ),
        };
        let rows = columns.iter().map(|column| column.len()).min().unwrap_or(0);
        dense((0..rows).map(row).collect(), length)
    }

    pub(super) fn reverse(&mut self, list: &Value) -> Value {
        let Value::List(list) = list else {
            let (cx, mut segments) = (&mut *self.cx, list.segments());
            segments.reverse();
            for segment in &mut segments {
                let Some(range) = segment.range else { continue };
                let parts = [(Number::ONE, range.count), ((-1).into(), range.index)];
                let mirrored = cx.terms.sum(&parts, (-1).into());
                segment.item = cx.item_at(segment, mirrored);
            }
            return cx.summary(list.length(), segments);
        };
        let is_dense = list.items.iter().all(|item| item.present == Term::TRUE);
        let items = list.items.iter().rev().cloned().collect();
        Value::List(Rc::new(List { items, length: list.length.clone(), is_dense }))
    }

    pub(super) fn nth(&mut self, list: &Value, wanted: &Scalar) -> Value {
        let cx = &mut *self.cx;
        let is_inside = cx.between(&Scalar::ONE, wanted, &list.length());
        let element = match (list, wanted.known().map(Number::to_i64)) {
            (Value::List(list), Some(wanted)) => {
                let index = wanted.and_then(|wanted| usize::try_from(wanted).ok()?.checked_sub(1));
                let items = cx.packed(list);
                index
                    .and_then(|index| items.get(index))
                    .map(|item| item.value.clone())
                    .unwrap_or_default()
            }
            (Value::List(list), None) => {
                let items = cx.packed(list);
                let is_wanted: Vec<Term> =
                    (1..=items.len()).map(|i| cx.equal(wanted, &position(i))).collect();
                cx.first_of(is_wanted.into_iter().zip(items.iter().map(|item| &item.value)))
            }
            _ => {
                let index = cx.subtract(wanted, &Scalar::ONE);
                let index = cx.term(&index);
                cx.element_at(list, index)
            }
        };
        cx.optional(is_inside, element)
    }

    pub(super) fn remove_nth(&mut self, list: &Value, removed: &Scalar) -> Value {
        let cx = &mut *self.cx;
        let Value::List(list) = list else {
            let is_inside = cx.between(&Scalar::ONE, removed, &list.length());
            let fewer = cx.indicator(is_inside);
            let length = cx.subtract(&list.length(), &fewer);
            let before = cx.subtract(removed, &Scalar::ONE);
            return cx.tabulate(length, |cx, index| {
                let is_after = [is_inside, cx.at_most(&before, &cx.scalar(index))];
                let is_after = cx.terms.all(&is_after);
                let shift = cx.indicator(is_after);
                let from = cx.add(&cx.scalar(index), &shift);
                let from = cx.term(&from);
                cx.element_at(list, from)
            });
        };
        let mut items = cx.packed(list).into_owned();
        for (index, item) in items.iter_mut().enumerate() {
            let is_removed = cx.equal(removed, &position(index + 1));
            item.present = cx.terms.and(item.present, !is_removed);
        }
        cx.list_of(items)
    }

    pub(super) fn extremum(&mut self, pairs: &Value, is_largest: bool) -> Value {
        let is_empty = self.cx.is_zero(&pairs.length());
        self.fail_if(is_empty, FailureKind::EmptyList, "an empty list has no maximum or minimum");
        if let Value::Summary(_) = pairs {
            self.compare_any_two(pairs);
        }
        let mut best = Item { present: Term::FALSE, value: Value::Nothing };
        for segment in pairs.segments() {
            let key = match split(&segment.item.value).0 {
                Value::Number(key) if segment.range.is_some() => {
                    let key = if is_largest { key.clone() } else { self.cx.negate(key) };
                    Some(self.cx.term(&key))
                }
                _ => None,
            };
            let item = &self.cx.best_of(&segment, key);
            let (old, new) = (split(&best.value).0, split(&item.value).0);
            let both = self.cx.terms.and(best.present, item.present);
            let is_worse =
                if is_largest { self.less(new, old, both) } else { self.less(old, new, both) };
            let is_beaten = self.cx.terms.and(best.present, is_worse);
            let replaces = self.cx.terms.and(item.present, !is_beaten);
            best.value = self.cx.merge(replaces, &item.value, &best.value);
            best.present = self.cx.terms.or(best.present, item.present);
        }
        split(&best.value).1.clone()
    }

    /// Fails if any two keys cannot be compared.
    pub(super) fn sort(&mut self, pairs: &Value, descending: bool) -> Value {
        let Value::List(list) = pairs else {
            self.compare_any_two(pairs);
            return self
                .cx
                .tabulate(pairs.length(), |cx, _| split(&cx.any_element(pairs)).1.clone());
        };
        let keys: Vec<&Value> = list.items.iter().map(|item| split(&item.value).0).collect();
        let values =
            list.items.iter().map(|item| Item { value: split(&item.value).1.clone(), ..*item });
        let values = List { items: values.collect(), length: list.length.clone(), is_dense: false };
        let precedes = |operation: &mut Self, a: usize, b: usize, made: Term| match descending {
            true => operation.less(keys[b], keys[a], made),
            false => operation.less(keys[a], keys[b], made),
        };
        let is_known = list.items.iter().all(|item| item.present == Term::TRUE)
            && keys.iter().all(|key| key.is_concrete());
        if is_known {
            let mut order: Vec<usize> = Vec::with_capacity(keys.len());
            for index in 0..keys.len() {
                let at = order.partition_point(|&other| {
                    precedes(self, index, other, Term::TRUE) != Term::TRUE
                });
                order.insert(at, index);
            }
            return Value::list(order.into_iter().map(|index| values.items[index].value.clone()));
        }
        let mut before = vec![Vec::new(); keys.len()];
        for later in 0..keys.len() {
            for earlier in 0..later {
                let [first, second] = [earlier, later].map(|index| list.items[index].present);
                let both = self.cx.terms.and(first, second);
                let overtakes = precedes(self, later, earlier, both);
                before[earlier].push(self.cx.terms.and(second, overtakes));
                before[later].push(self.cx.terms.and(first, !overtakes));
            }
        }
        let ranks: Vec<Scalar> =
            before.into_iter().map(|others| self.cx.count(others.into_iter())).collect();
        dense(self.cx.by_rank(&values, &ranks), list.length.clone())
    }

    fn compare_any_two(&mut self, pairs: &Value) {
        let is_number =
            |it: &crate::summary::Segment| matches!(split(&it.item.value).0, Value::Number(_));
        if pairs.segments().iter().all(is_number) {
            return;
        }
        let [a, b] = [(); 2].map(|()| self.cx.any_element(pairs));
        let made = [self.cx.less(&Scalar::ONE, &pairs.length()), self.any_truth()];
        let made = self.cx.terms.all(&made);
        self.less(split(&a).0, split(&b).0, made);
    }
}
