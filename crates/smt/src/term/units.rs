//! Simplifying a conjunction by what its own parts say.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Comparison, Node, Term, Terms};

/// Later rounds seldom find more.
const MAX_ROUNDS: usize = 4;

impl Terms {
    /// An equivalent conjunction, in which no part holds a literal that another part settles.
    pub(crate) fn propagate_units(&mut self, constraints: &[Term]) -> Vec<Term> {
        let mut parts = self.tight_conjuncts(constraints);
        for _ in 0..MAX_ROUNDS {
            let rewritten = self.rewrite_under_each_other(&parts);
            let rewritten = self.tight_conjuncts(&rewritten);
            if std::mem::replace(&mut parts, rewritten) == parts {
                break;
            }
        }
        parts
    }

    fn tight_conjuncts(&mut self, constraints: &[Term]) -> Vec<Term> {
        let flat: Vec<Term> = constraints.iter().flat_map(|&it| self.conjuncts(it)).collect();
        let together = self.all(&flat);
        let mut parts = self.conjuncts(together);
        parts.sort_unstable();
        parts
    }

    /// Only what lies strictly within a part is replaced, so no two parts justify each other.
    fn rewrite_under_each_other(&mut self, parts: &[Term]) -> Vec<Term> {
        let mut known: FxHashMap<Term, SmallVec<[Term; 2]>> = FxHashMap::default();
        let mut values = FxHashMap::default();
        for &part in parts {
            known.entry(self.subject(part)).or_default().push(part);
            if let Node::Compare(Comparison::Equal, subject, value) = self.node(part).clone()
                && !part.is_negated()
            {
                values.insert(subject, self.number(value));
            }
        }
        let mut replaced: FxHashMap<Term, Term> = FxHashMap::default();
        let mut own: FxHashMap<Term, Term> = FxHashMap::default();
        for old in self.cone(parts, |_| false) {
            let new = self.rebuild(old, &|it| replaced[&it.positive()].signed(!it.is_negated()));
            let settled = |term: Term| {
                let literals = known.get(&self.subject(term))?;
                self.node(term).is_boolean().then(|| self.settle(literals, term)).flatten()
            };
            let value = settled(old).map(Term::from).or_else(|| values.get(&old).copied());
            replaced.insert(old, value.unwrap_or(new));
            own.insert(old, new);
        }
        let rewritten = |&part: &Term| match *self.node(part) {
            // Its subject's value was put in on the strength of this very part.
            Node::Compare(comparison, subject, ref bound) if values.contains_key(&subject) => {
                let bound = bound.clone();
                self.compare(comparison, own[&subject], &bound).signed(!part.is_negated())
            }
            _ => own[&part.positive()].signed(!part.is_negated()),
        };
        parts.iter().map(rewritten).collect()
    }

    /// Consequences of `guard` and the goals together, each of at most so many nodes. The parts of
    /// the guard are taken out of a goal that holds where they do not.
    pub fn small_consequences(&mut self, guard: Term, goals: &[Term], most: usize) -> Vec<Term> {
        let mut parts = self.conjuncts(guard);
        let known: FxHashSet<Term> = parts.iter().copied().collect();
        for &goal in goals {
            let mut rest = self.conjuncts(!goal);
            rest.retain(|part| !known.contains(part));
            if rest.iter().all(|&part| self.is_small(part, most)) {
                parts.push(!self.all(&rest));
            }
        }
        parts.retain(|&part| self.is_small(part, most));
        parts
    }

    fn is_small(&self, term: Term, most: usize) -> bool {
        let (mut pending, mut seen) = (vec![term], FxHashSet::default());
        while let Some(term) = pending.pop().map(Term::positive).filter(|_| seen.len() <= most) {
            if seen.insert(term) {
                pending.extend(self.node(term).operands());
            }
        }
        seen.len() <= most
    }

    /// The constraints in groups that share no unknown.
    pub(crate) fn independent_groups(&mut self, constraints: &[Term]) -> Vec<Vec<Term>> {
        let mut groups: Vec<(FxHashSet<Term>, Vec<Term>)> = Vec::new();
        for &constraint in constraints {
            let support = self.support(constraint);
            let mut joined = (support.iter().copied().collect::<FxHashSet<_>>(), vec![constraint]);
            let shares =
                |group: &mut (FxHashSet<Term>, _)| support.iter().any(|it| group.0.contains(it));
            for mut group in groups.extract_if(.., shares) {
                if group.0.len() > joined.0.len() {
                    std::mem::swap(&mut group, &mut joined);
                }
                joined.0.extend(group.0);
                joined.1.extend(group.1);
            }
            groups.push(joined);
        }
        let sorted = |(_, mut group): (_, Vec<Term>)| {
            group.sort_unstable();
            group
        };
        groups.sort_by_key(|(unknowns, _)| unknowns.len());
        groups.into_iter().map(sorted).collect()
    }
}
