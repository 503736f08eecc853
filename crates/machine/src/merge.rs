//! Joining the values of two sides of a branch.

use std::rc::Rc;

use casuist_smt::Term;
use smallvec::SmallVec;

use crate::value::{Ruling, Variant};
use crate::{Item, List, TermContext, Value};

impl TermContext {
    /// The value that is `then` where the condition holds, and `otherwise` elsewhere.
    pub fn merge(&mut self, condition: Term, then: &Value, otherwise: &Value) -> Value {
        match (then, otherwise) {
            (Value::Nothing, only) | (only, Value::Nothing) => only.clone(),
            _ if condition == Term::FALSE => otherwise.clone(),
            _ if condition == Term::TRUE || then.is_same(otherwise) => then.clone(),
            (Value::Bool(a), Value::Bool(b)) => Value::Bool(self.terms.choose(condition, *a, *b)),
            (Value::Number(a), Value::Number(b)) => Value::Number(self.choose(condition, a, b)),
            (Value::Duration(a), Value::Duration(b)) => {
                Value::Duration(Rc::new([0, 1, 2].map(|i| self.choose(condition, &a[i], &b[i]))))
            }
            (Value::Record(a), Value::Record(b)) if a.len() == b.len() => {
                Value::Record(self.merge_each(condition, a, b).collect())
            }
            (Value::Variant(a), Value::Variant(b)) => self.merge_variants(condition, a, b),
            (Value::List(a), Value::List(b)) => self.merge_lists(condition, a, b),
            (Value::List(_) | Value::Summary(_), Value::List(_) | Value::Summary(_)) => {
                self.merge_summaries(condition, then, otherwise)
            }
            (Value::Closure(f, Some(a)), Value::Closure(g, Some(b))) if f == g => {
                Value::Closure(*f, Some(Rc::new(self.merge_each(condition, a, b).collect())))
            }
            (Value::Ruling(_) | Value::Empty, Value::Ruling(_) | Value::Empty) => {
                self.merge_rulings(condition, then, otherwise)
            }
            _ => Value::Either(Rc::new((condition, then.clone(), otherwise.clone()))),
        }
    }

    /// The first value whose condition holds; any of them if none does.
    pub(crate) fn first_of<'a>(
        &mut self,
        choices: impl DoubleEndedIterator<Item = (Term, &'a Value)>,
    ) -> Value {
        let possible = choices.filter(|(condition, _)| *condition != Term::FALSE);
        possible
            .rfold(Value::Nothing, |rest, (condition, value)| self.merge(condition, value, &rest))
    }

    /// An optional that holds `value` where `present` does.
    pub(crate) fn optional(&mut self, present: Term, value: Value) -> Value {
        match value {
            Value::Nothing => Value::variant(0, None),
            _ => self.merge(present, &Value::variant(1, Some(value)), &Value::variant(0, None)),
        }
    }

    fn merge_each(
        &mut self,
        condition: Term,
        a: &[Value],
        b: &[Value],
    ) -> impl Iterator<Item = Value> {
        a.iter().zip(b).map(move |(a, b)| self.merge(condition, a, b))
    }

    fn merge_variants(&mut self, condition: Term, a: &Variant, b: &Variant) -> Value {
        let mut payloads = a.payloads.clone();
        for (case, theirs) in &b.payloads {
            match payloads.binary_search_by_key(case, |(case, _)| *case) {
                Ok(at) => payloads[at].1 = self.merge(condition, &payloads[at].1, theirs),
                Err(at) => payloads.insert(at, (*case, theirs.clone())),
            }
        }
        Value::Variant(Rc::new(Variant {
            case: self.choose(condition, &a.case, &b.case),
            payloads,
        }))
    }

    fn merge_lists(&mut self, condition: Term, a: &List, b: &List) -> Value {
        let absent = Item { present: Term::FALSE, value: Value::Nothing };
        let length = self.choose(condition, &a.length, &b.length);
        let item = |at| {
            let [a, b] = [a, b].map(|list| list.items.get(at).unwrap_or(&absent));
            let present = self.terms.choose(condition, a.present, b.present);
            Item { present, value: self.merge(condition, &a.value, &b.value) }
        };
        let items = (0..a.items.len().max(b.items.len())).map(item).collect();
        Value::List(Rc::new(List { items, length, is_dense: a.is_dense && b.is_dense }))
    }

    fn merge_rulings(&mut self, condition: Term, then: &Value, otherwise: &Value) -> Value {
        // The usual case: one ruling if it applies, and otherwise another.
        let is_fallback = condition == then.applies();
        let applies = match is_fallback {
            true => self.terms.or(condition, otherwise.applies()),
            false => self.terms.choose(condition, then.applies(), otherwise.applies()),
        };
        let (mut origins, mut value) = (SmallVec::new(), Value::Nothing);
        let taken = if is_fallback { Term::TRUE } else { condition };
        for (side, taken) in [(otherwise, !condition), (then, taken)] {
            if let Value::Ruling(ruling) = side {
                let within =
                    ruling.origins.iter().map(|&(rule, gave)| (rule, self.terms.and(taken, gave)));
                origins.extend(within.filter(|(_, gave)| *gave != Term::FALSE));
                value = self.merge(condition, &ruling.value, &value);
            }
        }
        match applies {
            Term::FALSE => Value::Empty,
            _ => Value::Ruling(Rc::new(Ruling { applies, origins, value })),
        }
    }
}
