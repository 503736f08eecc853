//! Structural comparison, which stops at the first difference.

use casuist_core::FailureKind;
use casuist_smt::{Domain, Term};

use super::Operation;
use crate::summary::Segment;
use crate::{Item, List, Scalar, TermContext, Value, Variant};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    Order,
    /// Lists compare lengths first, and identical durations never fail.
    Equality,
    /// Durations are the same only part for part, and functions are passed over.
    Identity,
}

#[derive(Clone, Copy)]
struct Outcome {
    /// Only for [`Question::Order`].
    less: Term,
    equal: Term,
    meets_mixed_durations: Term,
    meets_function: Term,
}

const EQUAL: Outcome = Outcome {
    less: Term::FALSE,
    equal: Term::TRUE,
    meets_mixed_durations: Term::FALSE,
    meets_function: Term::FALSE,
};

impl Operation<'_> {
    pub(super) fn equal(&mut self, a: &Value, b: &Value) -> Term {
        if let (Value::Number(a), Value::Number(b)) = (a, b) {
            return self.cx.equal(a, b);
        }
        self.checked(Question::Equality, a, b, Term::TRUE).equal
    }

    /// The comparison can fail only where it is `made`.
    pub(super) fn less(&mut self, a: &Value, b: &Value, made: Term) -> Term {
        if let (Value::Number(a), Value::Number(b)) = (a, b) {
            return self.cx.less(a, b);
        }
        self.checked(Question::Order, a, b, made).less
    }

    fn checked(&mut self, question: Question, a: &Value, b: &Value, made: Term) -> Outcome {
        let outcome = self.cx.compare(question, a, b);
        let mixed = self.cx.terms.and(made, outcome.meets_mixed_durations);
        self.fail_if(mixed, FailureKind::Date, "durations in different units cannot be compared");
        let function = self.cx.terms.and(made, outcome.meets_function);
        self.fail_if(function, FailureKind::Uncomparable, "functions cannot be compared");
        outcome
    }
}

impl TermContext {
    /// Whether two values are the same data, whatever functions they hold.
    pub fn identical(&mut self, a: &Value, b: &Value) -> Term {
        if a.is_same(b) { Term::TRUE } else { self.compare(Question::Identity, a, b).equal }
    }

    pub fn all_identical(&mut self, a: &[Value], b: &[Value]) -> Term {
        let each: Vec<Term> = a.iter().zip(b).map(|(a, b)| self.identical(a, b)).collect();
        self.terms.all(&each)
    }

    fn compare(&mut self, question: Question, a: &Value, b: &Value) -> Outcome {
        match (a, b) {
            _ if question == Question::Identity && a.is_same(b) => EQUAL,
            (Value::Nothing, _) | (_, Value::Nothing) => EQUAL,
            (Value::Bool(a), Value::Bool(b)) => {
                Outcome { less: self.terms.and(!*a, *b), equal: self.terms.equal(*a, *b), ..EQUAL }
            }
            (Value::Number(a), Value::Number(b)) => self.compare_numbers(question, a, b),
            (Value::Duration(a), Value::Duration(b)) => self.compare_durations(question, a, b),
            (Value::Record(a), Value::Record(b)) => {
                self.in_turn(a.len().min(b.len()), |cx, i| cx.compare(question, &a[i], &b[i]))
            }
            (Value::Variant(a), Value::Variant(b)) => self.compare_variants(question, a, b),
            (Value::List(a), Value::List(b)) => self.compare_lists(question, a, b),
            (Value::List(_) | Value::Summary(_), Value::List(_) | Value::Summary(_)) => {
                self.compare_summaries(question, a, b)
            }
            (Value::Either(either), other) => {
                let sides = [&either.1, &either.2].map(|side| self.compare(question, side, other));
                self.choose_outcome(either.0, sides[0], sides[1])
            }
            (other, Value::Either(either)) => {
                let sides = [&either.1, &either.2].map(|side| self.compare(question, other, side));
                self.choose_outcome(either.0, sides[0], sides[1])
            }
            (Value::Opaque(a), Value::Opaque(b)) => {
                Outcome { less: (a < b).into(), equal: (a == b).into(), ..EQUAL }
            }
            // The other is the identity of an unknown opaque value, which may or may not be this one.
            (Value::Opaque(_), _) | (_, Value::Opaque(_)) => {
                Outcome { less: self.fresh(Domain::Bool), equal: self.fresh(Domain::Bool), ..EQUAL }
            }
            _ => Outcome { meets_function: (question != Question::Identity).into(), ..EQUAL },
        }
    }

    fn compare_numbers(&mut self, question: Question, a: &Scalar, b: &Scalar) -> Outcome {
        let less = if question == Question::Order { self.less(a, b) } else { Term::FALSE };
        Outcome { less, equal: self.equal(a, b), ..EQUAL }
    }

    fn compare_durations(
        &mut self,
        question: Question,
        a: &[Scalar; 3],
        b: &[Scalar; 3],
    ) -> Outcome {
        let identical =
            self.in_turn(3, |cx, i| cx.compare_numbers(Question::Equality, &a[i], &b[i]));
        if question == Question::Identity {
            return identical;
        }
        let no_days = [a, b].map(|duration| self.is_zero(&duration[2]));
        let only_days = [a, b].map(|duration| self.is_in_days(duration));
        let [no_days, only_days] = [no_days, only_days].map(|both| self.terms.all(&both));
        let months = [a, b].map(|duration| self.months(&duration[0], &duration[1]));
        let by_months = self.compare_numbers(question, &months[0], &months[1]);
        let by_days = self.compare_numbers(question, &a[2], &b[2]);
        // Where they can be compared at all, only one of the two can differ.
        let mut outcome = self.in_turn(2, |_, i| [by_months, by_days][i]);
        let is_excused = if question == Question::Equality { identical.equal } else { Term::FALSE };
        outcome.meets_mixed_durations = !self.terms.any(&[no_days, only_days, is_excused]);
        outcome
    }

    fn compare_variants(&mut self, question: Question, a: &Variant, b: &Variant) -> Outcome {
        self.in_turn(1 + a.payloads.len(), |cx, i| {
            let Some((case, ours)) = i.checked_sub(1).map(|i| &a.payloads[i]) else {
                return cx.compare_numbers(question, &a.case, &b.case);
            };
            let Some(theirs) = b.payload(*case) else { return EQUAL };
            let (is_it, payloads) =
                (cx.among(&a.case, &[*case]), cx.compare(question, ours, theirs));
            cx.choose_outcome(is_it, payloads, EQUAL)
        })
    }

    fn compare_lists(&mut self, question: Question, a: &List, b: &List) -> Outcome {
        let (ours, theirs) = (self.packed(a), self.packed(b));
        let lengths = self.compare_numbers(question, &a.length, &b.length);
        let pairs: Vec<(&Item, &Item)> = ours.iter().zip(theirs.iter()).collect();
        self.in_turn(pairs.len() + 2, |cx, i| match i.checked_sub(1).map(|i| pairs.get(i)) {
            None if question == Question::Order => EQUAL,
            None | Some(None) => lengths,
            Some(Some((a, b))) => {
                let both = cx.terms.and(a.present, b.present);
                let elements = cx.compare(question, &a.value, &b.value);
                cx.choose_outcome(both, elements, EQUAL)
            }
        })
    }

    fn compare_summaries(&mut self, question: Question, a: &Value, b: &Value) -> Outcome {
        let (same_length, count) = (self.equal(&a.length(), &b.length()), self.term(&a.length()));
        let range = self.open_range(count);
        let [ours, theirs] = [a, b].map(|list| self.element_at(list, range.index));
        let of_elements = self.compare(question, &ours, &theirs);
        self.close_range();
        let unequal = self.count_of(range, !of_elements.equal);
        let all_equal = self.is_zero(&self.scalar(unequal));
        let mut equal = self.terms.and(same_length, all_equal);
        let can_fail = self.terms.or(of_elements.meets_function, of_elements.meets_mixed_durations);
        if can_fail == Term::FALSE {
            let is_alike = self.have_equal_segments(question, a, b);
            equal = self.terms.or(equal, is_alike);
        }
        // The comparison may stop before it gets to that index.
        let is_made = [self.is_within(range, range.index), self.fresh(Domain::Bool)];
        let is_made = self.terms.all(&is_made);
        Outcome {
            less: self.fresh(Domain::Bool),
            equal,
            ..self.choose_outcome(is_made, of_elements, EQUAL)
        }
    }

    /// A reason for two lists to be equal that needs no position of an element in either.
    fn have_equal_segments(&mut self, question: Question, a: &Value, b: &Value) -> Term {
        let (ours, theirs) = (a.segments(), b.segments());
        let counts = |segments: &[Segment]| {
            segments.iter().map(|it| it.range.map(|it| it.count)).collect::<Vec<_>>()
        };
        if counts(&ours) != counts(&theirs) {
            return Term::FALSE;
        }
        let mut differences = Vec::new();
        for (ours, theirs) in ours.iter().zip(&theirs) {
            let mut opened = self.open_segment(ours);
            let other =
                opened.range.map_or(theirs.item.clone(), |range| self.item_at(theirs, range.index));
            let is_equal = self.compare(question, &opened.item.value, &other.value).equal;
            self.close_segment(&opened);
            let is_matched = self.terms.and(other.present, is_equal);
            opened.item.present =
                self.terms.choose(opened.item.present, !is_matched, other.present);
            differences.push(self.has_elements(&opened));
        }
        !self.terms.any(&differences)
    }

    /// Compares parts in order, each only while those before it are equal.
    fn in_turn(
        &mut self,
        count: usize,
        mut part: impl FnMut(&mut TermContext, usize) -> Outcome,
    ) -> Outcome {
        let mut whole = EQUAL;
        for index in 0..count {
            if whole.equal == Term::FALSE {
                break;
            }
            let next = part(self, index);
            let mut or_then = |before: Term, now: Term| {
                let reached = self.terms.and(whole.equal, now);
                self.terms.or(before, reached)
            };
            whole = Outcome {
                less: or_then(whole.less, next.less),
                meets_mixed_durations: or_then(
                    whole.meets_mixed_durations,
                    next.meets_mixed_durations,
                ),
                meets_function: or_then(whole.meets_function, next.meets_function),
                equal: self.terms.all(&[
                    whole.equal,
                    next.equal,
                    !next.meets_mixed_durations,
                    !next.meets_function,
                ]),
            };
        }
        whole
    }

    fn choose_outcome(&mut self, condition: Term, a: Outcome, b: Outcome) -> Outcome {
        let mut choose = |part: fn(Outcome) -> Term| self.terms.choose(condition, part(a), part(b));
        Outcome {
            less: choose(|outcome| outcome.less),
            equal: choose(|outcome| outcome.equal),
            meets_mixed_durations: choose(|outcome| outcome.meets_mixed_durations),
            meets_function: choose(|outcome| outcome.meets_function),
        }
    }
}
