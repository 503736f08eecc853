//! Folds over a range. The accumulator is a function of the index; where each step only adds to
//! it, its last value is a sum, and otherwise candidate invariants say what it can be.

use std::rc::Rc;

use casuist_core::Number;
use casuist_smt::{Comparison, Domain, Node, Term};
use rustc_hash::FxHashMap;

use super::aggregates::Meaning;
use super::{Range, Substitution};
use crate::{TermContext, Value};

const MAX_INVARIANTS: usize = 24;

#[derive(Clone)]
pub(super) struct Fold {
    /// The indices of the loops around it.
    outer: Vec<Term>,
    range: Range,
    parts: Vec<Part>,
}

/// A number or a boolean within the accumulator.
#[derive(Clone, Copy)]
struct Part {
    first: Term,
    /// Before the step at the range's index, and after it.
    before: Term,
    after: Term,
    /// Its last value, if that has a closed form.
    last: Option<Term>,
}

impl TermContext {
    /// The last value of an accumulator, given those around the step at the range's index.
    /// `before` is made of functions of the open indices and that one.
    pub(crate) fn fold(
        &mut self,
        range: Range,
        first: &Value,
        before: &Value,
        after: &Value,
    ) -> Value {
        let mut parts = Vec::new();
        let is_flat = self.collect_parts([first, before, after], &mut parts);
        let unknowns = self.accumulator_unknowns(&parts, before);
        for part in &mut parts {
            part.last = self.closed_form(range, *part, &unknowns);
        }
        let fold = Rc::new(Fold { outer: self.aggregates.open.clone(), range, parts });
        let mut map = Substitution::from_iter([(range.index, range.count)]);
        for part in &fold.parts {
            if let Some(Meaning::Apply { function, .. }) = self.meaning(part.before) {
                self.aggregates.folds.insert(function, fold.clone());
            }
            map.extend(part.last.map(|last| (part.before, last)));
        }
        if is_flat && fold.outer.is_empty() {
            let (key, own) = (self.key_of(&fold), fold.parts.iter().map(|it| it.before));
            let own: Vec<Term> = own.map(|before| self.substitute(before, &mut map)).collect();
            let known = self.aggregates.fold_results.entry(key).or_insert(own);
            map = fold.parts.iter().map(|part| part.before).zip(known.iter().copied()).collect();
        }
        let last = self.substitute_value(before, &mut map);
        if is_flat {
            return last;
        }
        let is_empty = self.terms.compare(Comparison::AtMost, range.count, &Number::ZERO);
        self.merge(is_empty, first, &last)
    }

    pub(super) fn meaning(&self, unknown: Term) -> Option<Meaning> {
        self.aggregates.entries.get(&unknown).map(|entry| entry.meaning.clone())
    }

    /// Says whether the parts are all of the value.
    fn collect_parts(&mut self, values: [&Value; 3], parts: &mut Vec<Part>) -> bool {
        let [first, before, after] = match values {
            [Value::Bool(a), Value::Bool(b), Value::Bool(c)] => [*a, *b, *c],
            [Value::Number(a), Value::Number(b), Value::Number(c)] => {
                [a, b, c].map(|it| self.term(it))
            }
            [Value::Duration(a), Value::Duration(b), Value::Duration(c)] => {
                let numbers = |at: usize| [a, b, c].map(|it| Value::Number(it[at].clone()));
                let missed =
                    (0..3).filter(|&at| !self.collect_parts(numbers(at).each_ref(), parts));
                return missed.count() == 0;
            }
            [Value::Record(a), Value::Record(b), Value::Record(c)] => {
                let missed =
                    (0..a.len()).filter(|&at| !self.collect_parts([&a[at], &b[at], &c[at]], parts));
                return missed.count() == 0;
            }
            _ => return false,
        };
        parts.push(Part { first, before, after, last: None });
        true
    }

    /// The unknowns through which a step can read the accumulator. A list is read through its length.
    fn accumulator_unknowns(&mut self, parts: &[Part], before: &Value) -> Vec<Term> {
        let mut unknowns: Vec<Term> = parts.iter().map(|part| part.before).collect();
        let mut pending = vec![before.clone()];
        while let Some(value) = pending.pop() {
            match value {
                Value::Bool(term) => unknowns.push(term),
                Value::Number(scalar) => unknowns.push(self.term(&scalar)),
                Value::Duration(parts) => pending.extend(parts.iter().cloned().map(Value::Number)),
                Value::Record(fields) => pending.extend(fields.iter().cloned()),
                Value::Variant(variant) => {
                    pending.push(Value::Number(variant.case.clone()));
                    pending.extend(variant.payloads.iter().map(|(_, payload)| payload.clone()));
                }
                list => pending.extend(
                    matches!(list, Value::Summary(_)).then(|| Value::Number(list.length())),
                ),
            }
        }
        unknowns
    }

    /// The last value of a part that each step only adds to, or only sets or clears.
    fn closed_form(&mut self, range: Range, part: Part, accumulator: &[Term]) -> Option<Term> {
        if !self.terms.node(part.before).is_boolean() {
            let summand =
                self.increment(part.after, part.before, accumulator, &mut FxHashMap::default())?;
            let sum = self.sum_of(range, summand);
            return Some(self.terms.add(part.first, sum));
        }
        let [if_true, if_false] = [Term::TRUE, Term::FALSE].map(|it| {
            self.substitute(part.after, &mut Substitution::from_iter([(part.before, it)]))
        });
        let (is_set, changes) = match (if_true, if_false) {
            (Term::TRUE, sets) => (true, sets),
            (keeps, Term::FALSE) => (false, !keeps),
            _ => return None,
        };
        if accumulator.iter().any(|&it| self.mentions(changes, it)) {
            return None;
        }
        let count = self.count_of(range, changes);
        let never = self.terms.compare(Comparison::AtMost, count, &Number::ZERO);
        Some(self.terms.or(part.first.signed(is_set), !never).signed(is_set))
    }

    /// `after - before`, if that names no part of the accumulator.
    fn increment(
        &mut self,
        after: Term,
        before: Term,
        accumulator: &[Term],
        known: &mut FxHashMap<Term, Option<Term>>,
    ) -> Option<Term> {
        if let Some(known) = known.get(&after) {
            return *known;
        }
        let is_free = |cx: &mut Self, term| !accumulator.iter().any(|&it| cx.mentions(term, it));
        let difference = self.terms.subtract(after, before);
        let increment = match self.terms.node(after).clone() {
            _ if is_free(self, difference) => Some(difference),
            Node::Choose(condition, a, b) if is_free(self, condition) => {
                let [a, b] = [a, b].map(|side| self.increment(side, before, accumulator, known));
                a.zip(b).map(|(a, b)| self.terms.choose(condition, a, b))
            }
            Node::Sum(parts, _) => {
                let carrier = parts
                    .iter()
                    .find(|(factor, part)| *factor == Number::ONE && !is_free(self, *part));
                carrier.and_then(|&(_, carrier)| {
                    let rest = Some(self.terms.subtract(after, carrier))
                        .filter(|&rest| is_free(self, rest))?;
                    let inner = self.increment(carrier, before, accumulator, known)?;
                    Some(self.terms.add(inner, rest))
                })
            }
            _ => None,
        };
        *known.entry(after).or_insert(increment)
    }

    /// The same for two folds that do the same.
    fn key_of(&mut self, fold: &Fold) -> Vec<Term> {
        let mut map = Substitution::default();
        for (position, own) in
            fold.parts.iter().map(|it| it.before).chain([fold.range.index]).enumerate()
        {
            let domain = self.terms.as_unknown(own).map_or(Domain::Integer, |it| it.domain);
            let known = self.aggregates.placeholders.get(&(position, domain)).copied();
            let placeholder = known.unwrap_or_else(|| self.plain_unknown(domain));
            self.aggregates.placeholders.insert((position, domain), placeholder);
            map.insert(own, placeholder);
        }
        let parts = fold.parts.iter().flat_map(|part| [part.first, part.after]);
        parts.map(|term| self.substitute(term, &mut map)).chain([fold.range.count]).collect()
    }

    /// What holds of a fold's accumulator at the last of these indices. `comparisons` are those of
    /// the query, which suggest invariants.
    pub(super) fn facts_of_fold(
        &mut self,
        fold: &Fold,
        indices: &[Term],
        comparisons: &[Term],
        facts: &mut Vec<Term>,
    ) {
        let Some((&at, outer)) = indices.split_last() else { return };
        // The query may name the loop's own index, so the templates take another.
        let index = self.plain_unknown(Domain::Length(None));
        let mut map: Substitution = fold.outer.iter().copied().zip(outer.iter().copied()).collect();
        map.insert(fold.range.index, index);
        let range = Range { index, count: self.substitute(fold.range.count, &mut map) };
        let part = |it: &Part| {
            let [first, before, after] =
                [it.first, it.before, it.after].map(|term| self.substitute(term, &mut map));
            Part { first, before, after, last: it.last.map(|term| self.substitute(term, &mut map)) }
        };
        let parts: Vec<Part> = fold.parts.iter().map(part).collect();

        let [zero, one] = [Number::ZERO, Number::ONE].map(|it| self.terms.number(it));
        let with = |value: fn(&Part) -> Term, then: Term| -> Substitution {
            parts.iter().map(|part| (part.before, value(part))).chain([(index, then)]).collect()
        };
        let (mut at_first, mut at_next) =
            (with(|it| it.first, zero), with(|it| it.after, self.terms.add(index, one)));
        let mut here = Substitution::from_iter([(index, at)]);
        let mut just_before = Substitution::from_iter([(index, self.terms.subtract(at, one))]);
        let is_first = self.terms.equal(at, zero);
        for part in &parts {
            let value = self.substitute(part.before, &mut here);
            let is_unchanged = self.terms.equal(value, part.first);
            facts.push(self.terms.or(!is_first, is_unchanged));
            if at == range.count {
                let after = self.substitute(part.after, &mut just_before);
                let is_stepped = self.terms.equal(value, after);
                facts.push(self.terms.or(is_first, is_stepped));
                facts.extend(part.last.map(|last| self.terms.equal(value, last)));
            }
        }
        let is_reached = [self.terms.at_most(zero, at), self.terms.at_most(at, range.count)];
        for invariant in self.invariants(range, &parts, comparisons) {
            // By induction: it holds at first, and no step breaks it.
            let is_kept = self.substitute(invariant, &mut at_next);
            let is_broken = self.terms.and(invariant, !is_kept);
            let breaks = self.count_of(range, is_broken);
            self.aggregates.derived.insert(breaks);
            let premises =
                [self.substitute(invariant, &mut at_first), self.terms.equal(breaks, zero)];
            let is_inductive = self.terms.all(&[premises, is_reached].concat());
            let holds = self.substitute(invariant, &mut here);
            facts.push(self.terms.or(!is_inductive, holds));
        }
    }

    /// Guesses, over the accumulator before the step at the range's index.
    fn invariants(&mut self, range: Range, parts: &[Part], comparisons: &[Term]) -> Vec<Term> {
        let mut at_end = Substitution::from_iter([(range.index, range.count)]);
        let lasts: Vec<(Term, Term)> =
            parts.iter().map(|it| (self.substitute(it.before, &mut at_end), it.before)).collect();
        let mut guesses = Vec::new();
        // What the query asks of the result, asked of every step.
        let is_counted = self.terms.as_unknown(range.count).is_some();
        for &comparison in comparisons {
            let support = self.terms.support(comparison);
            if lasts.iter().any(|(last, _)| support.contains(last)) {
                let so_far =
                    lasts.iter().copied().chain(is_counted.then_some((range.count, range.index)));
                let guess = self.terms.substitute(comparison, &mut so_far.collect());
                guesses.extend([guess, !guess]);
            }
        }
        let zero = self.terms.number(Number::ZERO);
        let numbers: Vec<&Part> =
            parts.iter().filter(|it| !self.terms.node(it.before).is_boolean()).collect();
        for (position, part) in numbers.iter().enumerate() {
            let others = numbers[..position].iter().map(|other| other.before);
            for bound in [zero, part.first].into_iter().chain(others) {
                guesses.extend([
                    self.terms.at_most(bound, part.before),
                    self.terms.at_most(part.before, bound),
                ]);
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        guesses.retain(|guess| guess.as_bool().is_none() && seen.insert(*guess));
        guesses.truncate(MAX_INVARIANTS);
        guesses
    }
}
