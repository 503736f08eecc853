//! Reasoning about the literals that speak of one subject.

use casuist_core::Number;
use smallvec::{SmallVec, smallvec};

use super::Comparison::{AtMost, Below, Equal};
use super::{Node, Term, Terms};

/// Of the numbers that conditions test most often, so many are tried as the one to sort by.
const MAX_SORTED_SUBJECTS: usize = 4;

/// One end of an interval, and whether it is left out.
type End = Option<(Number, bool)>;

/// The values of a number that some literals allow.
struct Allowed {
    low: End,
    high: End,
    excluded: SmallVec<[Number; 4]>,
}

impl Allowed {
    fn is_empty(&self) -> bool {
        match (&self.low, &self.high) {
            (Some(low), Some(high)) => low.0 > high.0 || (low.0 == high.0 && (low.1 || high.1)),
            _ => false,
        }
    }

    fn spans(&self, value: &Number) -> bool {
        self.low.as_ref().is_none_or(|(low, open)| low < value || (low == value && !open))
            && self
                .high
                .as_ref()
                .is_none_or(|(high, open)| value < high || (high == value && !open))
    }

    fn only_value(&self) -> Option<&Number> {
        self.low.as_ref().filter(|_| self.low == self.high).map(|(value, _)| value)
    }

    fn raise(&mut self, to: &Number, open: bool) {
        if self.low.as_ref().is_none_or(|low| (to, open) > (&low.0, low.1)) {
            self.low = Some((to.clone(), open));
        }
    }

    fn lower(&mut self, to: &Number, open: bool) {
        if self.high.as_ref().is_none_or(|high| (to, !open) < (&high.0, !high.1)) {
            self.high = Some((to.clone(), open));
        }
    }

    /// Moves each end past the values that are left out.
    fn shrink(&mut self, grain: Option<&Number>) {
        for (end, inward) in [(&mut self.low, 1), (&mut self.high, -1)] {
            let Some((value, open)) = end else { continue };
            *open |= self.excluded.contains(value);
            while let Some(grain) = grain.filter(|_| *open) {
                *value = &*value + &(grain * &inward.into());
                *open = self.excluded.contains(value);
            }
        }
    }
}

fn overlaps(intervals: &[Allowed], most: usize) -> Option<Vec<[usize; 2]>> {
    let mut order: Vec<usize> = (0..intervals.len()).collect();
    order.sort_by_key(|&index| &intervals[index].low);
    let (mut pairs, mut open) = (Vec::new(), Vec::<usize>::new());
    for index in order {
        open.retain(|&other| {
            let (low, high) = (intervals[index].low.clone(), intervals[other].high.clone());
            !Allowed { low, high, excluded: smallvec![] }.is_empty()
        });
        pairs.extend(open.iter().map(|&other| [other.min(index), other.max(index)]));
        if pairs.len() > most {
            return None;
        }
        open.push(index);
    }
    pairs.sort_unstable();
    Some(pairs)
}

impl Terms {
    /// What a literal speaks of: the subject of a comparison, or else the boolean itself.
    pub fn subject(&self, literal: Term) -> Term {
        match self.node(literal) {
            Node::Compare(_, subject, _) | Node::Among(subject, _) => *subject,
            _ => literal.positive(),
        }
    }

    /// The cases that a literal on an unknown allows, as bits.
    pub fn allowed_cases(&self, literal: Term) -> Option<u128> {
        let Node::Among(unknown, bits) = *self.node(literal) else { return None };
        Some(if literal.is_negated() { !bits & self.all_cases(unknown) } else { bits })
    }

    /// The fewest literals that say the same as these on one subject; `None` if they clash.
    pub(crate) fn tighten(&mut self, literals: &[Term]) -> Option<SmallVec<[Term; 4]>> {
        let subject = self.subject(literals[0]);
        let mut tight: SmallVec<[Term; 4]> = match self.node(literals[0]) {
            Node::Among(..) => smallvec![self.among_bits(subject, self.common_cases(literals))],
            Node::Compare(..) => {
                let allowed = self.allowed(subject, literals);
                if allowed.is_empty() {
                    return None;
                }
                self.describe(subject, &allowed)
            }
            _ if literals.iter().all(|&literal| literal == literals[0]) => smallvec![literals[0]],
            _ => return None,
        };
        tight.retain(|literal| *literal != Term::TRUE);
        (!tight.contains(&Term::FALSE)).then_some(tight)
    }

    /// The truth of `literal`, if the `known` literals on its subject settle it.
    pub(crate) fn settle(&self, known: &[Term], literal: Term) -> Option<bool> {
        let holds = match self.node(literal) {
            Node::Among(_, bits) => {
                let possible = self.common_cases(known);
                (possible & bits == 0 || possible & !bits == 0).then_some(possible & bits != 0)?
            }
            Node::Compare(comparison, subject, bound) => {
                let mut allowed = self.allowed(*subject, known);
                if let Some(value) = allowed.only_value() {
                    comparison.holds(value, bound)
                } else if *comparison == Equal {
                    (!allowed.spans(bound) || allowed.excluded.contains(bound)).then_some(false)?
                } else {
                    let high = allowed.high.clone();
                    allowed.lower(bound, *comparison == Below);
                    (allowed.high == high || allowed.is_empty()).then_some(allowed.high == high)?
                }
            }
            _ => !known.first()?.is_negated(),
        };
        Some(holds != literal.is_negated())
    }

    /// The pairs of conditions that the bounds on one number do not keep apart, found by sorting.
    /// `None` if there are more than `most`.
    pub fn overlapping(&self, conditions: &[Term], most: usize) -> Option<Vec<[usize; 2]>> {
        let is_bound = |literal: &Term| matches!(self.node(*literal), Node::Compare(..));
        let bounds = |&condition: &Term| self.conjuncts(condition).into_iter().filter(is_bound);
        let bounds: Vec<Vec<Term>> = conditions.iter().map(|it| bounds(it).collect()).collect();
        let mut subjects: Vec<Term> = bounds.iter().flatten().map(|&it| self.subject(it)).collect();
        subjects.sort_unstable();
        let mut groups: Vec<&[Term]> = subjects.chunk_by(|a, b| a == b).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        groups.iter().take(MAX_SORTED_SUBJECTS).find_map(|group| {
            let interval = |literals: &Vec<Term>| {
                let own = literals.iter().copied().filter(|&it| self.subject(it) == group[0]);
                self.allowed(group[0], &own.collect::<Vec<_>>())
            };
            overlaps(&bounds.iter().map(interval).collect::<Vec<_>>(), most)
        })
    }

    fn common_cases(&self, literals: &[Term]) -> u128 {
        literals.iter().filter_map(|&l| self.allowed_cases(l)).fold(u128::MAX, |a, b| a & b)
    }

    fn allowed(&self, subject: Term, literals: &[Term]) -> Allowed {
        let closed = |end: &Option<Number>| end.clone().map(|end| (end, false));
        let range = self.range(subject);
        let mut allowed =
            Allowed { low: closed(&range.low), high: closed(&range.high), excluded: smallvec![] };
        for &literal in literals {
            let Node::Compare(comparison, _, bound) = self.node(literal) else { continue };
            match (comparison, literal.is_negated()) {
                (Equal, true) => allowed.excluded.push(bound.clone()),
                (Equal, false) => {
                    allowed.raise(bound, false);
                    allowed.lower(bound, false);
                }
                (_, true) => allowed.raise(bound, *comparison == AtMost),
                (_, false) => allowed.lower(bound, *comparison == Below),
            }
        }
        allowed.shrink(self.grain(subject));
        allowed
    }

    fn describe(&mut self, subject: Term, allowed: &Allowed) -> SmallVec<[Term; 4]> {
        if let Some(value) = allowed.only_value() {
            return smallvec![self.bound(Equal, subject, value.clone())];
        }
        let mut literals = SmallVec::new();
        if let Some((low, open)) = allowed.low.clone() {
            literals.push(!self.bound(if open { AtMost } else { Below }, subject, low));
        }
        if let Some((high, open)) = allowed.high.clone() {
            literals.push(self.bound(if open { Below } else { AtMost }, subject, high));
        }
        for value in allowed.excluded.iter().filter(|value| allowed.spans(value)) {
            literals.push(!self.bound(Equal, subject, value.clone()));
        }
        literals.sort_unstable();
        literals.dedup();
        literals
    }
}
