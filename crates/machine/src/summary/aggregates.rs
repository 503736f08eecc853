//! Unknowns that stand for a function of indices, or for an aggregate over an index.
//!
//! They are hash-consed by what they stand for, so the same loop gives the same term. An aggregate
//! binds the index that is kept for its height, which no aggregate within it can also bind.

use std::rc::Rc;

use casuist_core::Number;
use casuist_smt::{Domain, Node, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Substitution;
use super::folds::Fold;
use crate::TermContext;

/// The indices from zero up to `count`, which is not negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Range {
    pub index: Term,
    pub count: Term,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Meaning {
    /// An uninterpreted function. The innermost index comes last.
    Apply {
        function: usize,
        indices: Vec<Term>,
    },
    Sum {
        range: Range,
        summand: Term,
    },
    /// The last index with the greatest key among those that are eligible, if any is.
    Pick {
        range: Range,
        is_eligible: Term,
        key: Term,
    },
}

pub(super) struct Entry {
    pub meaning: Meaning,
    /// The unknowns that it depends on at any depth, bound indices aside. Sorted.
    pub mentions: Rc<[Term]>,
    /// How deeply aggregates nest within it.
    height: usize,
}

#[derive(Default)]
pub(crate) struct Aggregates {
    pub(super) entries: FxHashMap<Term, Entry>,
    known: FxHashMap<Meaning, Term>,
    /// The domain of each function's results.
    functions: Vec<Domain>,
    /// For the functions that give a fold's accumulator: the fold.
    pub(super) folds: FxHashMap<usize, Rc<Fold>>,
    /// For each fold outside every loop, by its length, start and step: its results.
    pub(super) fold_results: FxHashMap<Vec<Term>, Vec<Term>>,
    pub(super) placeholders: FxHashMap<(usize, Domain), Term>,
    /// By height.
    binders: Vec<Term>,
    /// The count of each index that has been opened.
    counts: FxHashMap<Term, Term>,
    /// The indices of the loops under way, outermost first. A fresh unknown is a function of them.
    pub open: Vec<Term>,
    /// The unknowns that the last query named.
    pub(super) read_indices: FxHashSet<Term>,
    /// The sums that only facts have made.
    pub(super) derived: FxHashSet<Term>,
}

impl TermContext {
    /// Whether any list has been summarised.
    pub fn has_aggregates(&self) -> bool {
        !self.aggregates.entries.is_empty()
    }

    pub(crate) fn open_range(&mut self, count: Term) -> Range {
        let index = self.plain_unknown(Domain::Length(None));
        self.aggregates.open.push(index);
        self.aggregates.counts.insert(index, count);
        Range { index, count }
    }

    pub(crate) fn close_range(&mut self) {
        self.aggregates.open.pop();
    }

    /// For a run that may have been given up midway.
    pub fn leave_loops(&mut self) {
        self.aggregates.open.clear();
    }

    pub(crate) fn is_within(&mut self, range: Range, index: Term) -> Term {
        let zero = self.terms.number(Number::ZERO);
        let ends = [self.terms.at_most(zero, index), self.terms.less(index, range.count)];
        self.terms.all(&ends)
    }

    /// A new function, at these indices.
    pub(crate) fn fresh_function(&mut self, domain: Domain, indices: Vec<Term>) -> Term {
        self.aggregates.functions.push(domain);
        let function = self.aggregates.functions.len() - 1;
        self.intern(Meaning::Apply { function, indices }, domain)
    }

    /// A key under which any index may be the best.
    pub(super) fn arbitrary_key(&mut self, range: Range) -> Term {
        self.fresh_function(Domain::Integer, [&self.aggregates.open[..], &[range.index]].concat())
    }

    pub(crate) fn count_of(&mut self, range: Range, condition: Term) -> Term {
        let [one, zero] = [Number::ONE, Number::ZERO].map(|it| self.terms.number(it));
        let summand = self.terms.choose(condition, one, zero);
        self.sum_of(range, summand)
    }

    pub(crate) fn sum_of(&mut self, range: Range, summand: Term) -> Term {
        // So much for each that meets a condition is a multiple of their count.
        if let Some((each, condition)) = self.as_conditional_amount(summand)
            && each != Number::ONE
        {
            let count = self.count_of(range, condition);
            return self.terms.scale(count, &each);
        }
        let (bound, [summand]) = self.bind(range, [summand]);
        if !self.mentions(summand, bound.index) {
            return self.terms.multiply(summand, range.count);
        }
        let is_whole = self.terms.grain(summand).is_some_and(Number::is_integer);
        let domain = match (is_whole, self.terms.range(summand).is_non_negative()) {
            (true, true) => Domain::Length(None),
            (true, false) => Domain::Offset,
            (false, _) => Domain::Decimal,
        };
        self.intern(Meaning::Sum { range: bound, summand }, domain)
    }

    /// For a term that is one constant or else zero: the constant, and where the term is that.
    fn as_conditional_amount(&mut self, term: Term) -> Option<(Number, Term)> {
        let Node::Choose(condition, a, b) = *self.terms.node(term) else { return None };
        let is_zero = |it| self.terms.as_number(it).is_some_and(Number::is_zero);
        let (condition, amount) = match (is_zero(a), is_zero(b)) {
            (false, true) => (condition, a),
            (true, false) => (condition.signed(false), b),
            _ => return None,
        };
        if let Some(each) = self.terms.as_number(amount) {
            return Some((each.clone(), condition));
        }
        let (each, inner) = self.as_conditional_amount(amount)?;
        Some((each, self.terms.and(condition, inner)))
    }

    pub(super) fn pick(&mut self, range: Range, is_eligible: Term, key: Term) -> Term {
        let (range, [is_eligible, key]) = self.bind(range, [is_eligible, key]);
        self.intern(Meaning::Pick { range, is_eligible, key }, Domain::Length(None))
    }

    /// Where the condition holds at some index of each loop whose index it names.
    pub fn at_some_index(&mut self, mut condition: Term) -> Term {
        let zero = self.terms.number(Number::ZERO);
        // An inner loop's index was made after the outer one's.
        while let Some(index) = self
            .mentioned(&[condition])
            .into_iter()
            .rfind(|it| self.aggregates.counts.contains_key(it))
        {
            let count =
                self.count_of(Range { index, count: self.aggregates.counts[&index] }, condition);
            condition = self.terms.less(zero, count);
        }
        condition
    }

    /// The indices of loops over so many elements, among those that the query names.
    pub(super) fn indices_of_loops(&self, count: Term) -> Vec<Term> {
        let mut indices: Vec<Term> =
            self.aggregates.counts.iter().filter(|it| *it.1 == count).map(|it| *it.0).collect();
        indices.retain(|index| self.aggregates.read_indices.contains(index));
        indices
    }

    /// If the unknown counts some of the indices of a range, how many that has in all.
    pub fn range_counted_by(&self, unknown: Term) -> Option<Term> {
        let Meaning::Sum { range, summand } = self.aggregates.entries.get(&unknown)?.meaning else {
            return None;
        };
        let ends = self.terms.range(summand);
        (ends.is_non_negative() && ends.high == Some(Number::ONE)).then_some(range.count)
    }

    /// The unknowns that the terms depend on at any depth, sorted.
    pub fn mentioned(&mut self, terms: &[Term]) -> Vec<Term> {
        let mut all = Vec::new();
        for &term in terms {
            for &unknown in self.terms.support(term).iter() {
                all.push(unknown);
                all.extend(
                    self.aggregates
                        .entries
                        .get(&unknown)
                        .into_iter()
                        .flat_map(|it| it.mentions.iter()),
                );
            }
        }
        all.sort_unstable();
        all.dedup();
        all
    }

    pub(super) fn mentions(&mut self, term: Term, unknown: Term) -> bool {
        let entries = &self.aggregates.entries;
        let names_it = |it: &Term| {
            entries.get(it).is_some_and(|it| it.mentions.binary_search(&unknown).is_ok())
        };
        self.terms.support(term).iter().any(|it| *it == unknown || names_it(it))
    }

    /// Replaces unknowns, within functions and aggregates too. The map gains what was rebuilt.
    pub(crate) fn substitute(&mut self, term: Term, map: &mut Substitution) -> Term {
        for &unknown in self.terms.support(term).iter() {
            let is_changed = |it: &Term| map.get(it).is_some_and(|new| new != it);
            let Some(entry) = self.aggregates.entries.get(&unknown) else { continue };
            if map.contains_key(&unknown) || !entry.mentions.iter().any(is_changed) {
                continue;
            }
            let new = match entry.meaning.clone() {
                Meaning::Apply { function, indices } => {
                    let indices = indices.into_iter().map(|it| self.substitute(it, map)).collect();
                    self.intern(
                        Meaning::Apply { function, indices },
                        self.aggregates.functions[function],
                    )
                }
                Meaning::Sum { range, summand } => {
                    let (range, [summand]) = self.substitute_within(range, [summand], map);
                    self.sum_of(range, summand)
                }
                Meaning::Pick { range, is_eligible, key } => {
                    let (range, [is_eligible, key]) =
                        self.substitute_within(range, [is_eligible, key], map);
                    self.pick(range, is_eligible, key)
                }
            };
            let name = self.terms.as_unknown(unknown).and_then(|it| self.list_names.get(&it.index));
            if let Some((name, new)) = name.cloned().zip(self.terms.as_unknown(new)) {
                self.list_names.insert(new.index, name);
            }
            map.insert(unknown, new);
        }
        self.terms.substitute(term, map)
    }

    /// Substitutes in an aggregate's body, under a fresh index that nothing can capture.
    fn substitute_within<const N: usize>(
        &mut self,
        range: Range,
        body: [Term; N],
        outer: &mut Substitution,
    ) -> (Range, [Term; N]) {
        let fresh = Range {
            index: self.plain_unknown(Domain::Length(None)),
            count: self.substitute(range.count, outer),
        };
        // What was rebuilt outside may name the same binder, for another aggregate.
        let mut map = Substitution::from_iter([(range.index, fresh.index)]);
        for unknown in self.mentioned(&body) {
            if !self.mentions(unknown, range.index) {
                map.extend(outer.get(&unknown).map(|&new| (unknown, new)));
            }
        }
        (fresh, body.map(|term| self.substitute(term, &mut map)))
    }

    /// The body over the binder of its height, and without the test that the index is in range.
    fn bind<const N: usize>(&mut self, range: Range, body: [Term; N]) -> (Range, [Term; N]) {
        let is_below = self.terms.less(range.index, range.count);
        let mut in_range = Substitution::default();
        if is_below.as_bool().is_none() {
            in_range.insert(is_below.positive(), Term::TRUE.signed(!is_below.is_negated()));
        }
        let body = body.map(|term| self.terms.substitute(term, &mut in_range));
        let height = self.height(&body);
        while self.aggregates.binders.len() <= height {
            let binder = self.plain_unknown(Domain::Length(None));
            self.aggregates.binders.push(binder);
        }
        let index = self.aggregates.binders[height];
        let mut map = Substitution::from_iter([(range.index, index)]);
        (Range { index, ..range }, body.map(|term| self.substitute(term, &mut map)))
    }

    fn height(&mut self, terms: &[Term]) -> usize {
        let supports: Vec<_> = terms.iter().map(|&term| self.terms.support(term)).collect();
        let entries = supports
            .iter()
            .flat_map(|it| it.iter())
            .filter_map(|it| self.aggregates.entries.get(it));
        entries.map(|entry| entry.height).max().unwrap_or(0)
    }

    fn intern(&mut self, meaning: Meaning, domain: Domain) -> Term {
        if let Some(&known) = self.aggregates.known.get(&meaning) {
            return known;
        }
        let (binder, parts) = match &meaning {
            Meaning::Apply { indices, .. } => (None, indices.clone()),
            Meaning::Sum { range, summand } => (Some(range.index), vec![range.count, *summand]),
            Meaning::Pick { range, is_eligible, key } => {
                (Some(range.index), vec![range.count, *is_eligible, *key])
            }
        };
        let mut mentions = self.mentioned(&parts);
        mentions.retain(|&it| Some(it) != binder);
        let own_height =
            binder.and_then(|it| self.aggregates.binders.iter().position(|&other| other == it));
        let height = self.height(&parts).max(own_height.map_or(0, |height| height + 1));
        let unknown = self.plain_unknown(domain);
        self.aggregates.known.insert(meaning.clone(), unknown);
        if self.terms.as_unknown(unknown).is_some() {
            self.aggregates
                .entries
                .insert(unknown, Entry { meaning, mentions: mentions.into(), height });
        }
        unknown
    }
}
