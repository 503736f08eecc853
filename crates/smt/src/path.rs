//! A path condition that settles what it can without a solver.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{Comparison, Node, Term, Terms};

/// Conditions nested deeper than this are left to the solver.
const MAX_DEPTH: u32 = 6;
/// A merged guard meets the same parts again and again below here.
const SHARED_FROM_DEPTH: u32 = 2;

/// A conjunction, kept in a reduced form so that equal situations make equal queries.
#[derive(Clone, Debug, Default)]
pub struct Path {
    /// Subjects with their literals, sorted. A disjunction is its own subject.
    literals: Vec<(Term, Term)>,
    /// Which set of unknowns is fixed to which values, in the [`PathMemory`].
    pins: usize,
}

/// The substitutions that the paths over one term store share.
pub struct PathMemory {
    ids: FxHashMap<Vec<(Term, Term)>, usize>,
    substitutions: Vec<FxHashMap<Term, Term>>,
}

impl Default for PathMemory {
    fn default() -> PathMemory {
        let ids = std::iter::once((Vec::new(), 0)).collect();
        PathMemory { ids, substitutions: vec![FxHashMap::default()] }
    }
}

/// What each part of a condition became, at each depth.
type Propagated = FxHashMap<(Term, u32), Term>;

impl PathMemory {
    pub fn size(&self) -> usize {
        self.substitutions.iter().map(FxHashMap::len).sum()
    }
}

impl Path {
    pub fn constraints(&self) -> impl Iterator<Item = Term> {
        self.literals.iter().map(|(_, literal)| *literal)
    }

    /// A condition that is equivalent on this path: a constant, if the path settles it.
    pub fn reduce(&self, terms: &mut Terms, memory: &mut PathMemory, condition: Term) -> Term {
        let condition = self.unpin(terms, memory, condition);
        if self.literals.is_empty() {
            return condition;
        }
        self.propagate(terms, condition, 0, &mut Propagated::default())
    }

    /// The constraints that bear on the goals, and then the goals.
    pub fn query(&self, terms: &mut Terms, goals: &[Term]) -> Vec<Term> {
        let mut query = independent_slice(terms, self.constraints(), goals);
        query.extend(goals);
        query
    }

    /// Adds a condition that [`Path::reduce`] gave, and that can hold on this path.
    pub fn assume(&mut self, terms: &mut Terms, memory: &mut PathMemory, condition: Term) {
        let mut pending = vec![condition];
        while let Some(condition) = pending.pop() {
            let mut is_pinned = false;
            for literal in terms.conjuncts(condition) {
                is_pinned |= self.insert(terms, literal);
            }
            if is_pinned {
                self.repin(terms, memory);
            }
            // What is now known may shorten the other constraints.
            let mut at = 0;
            while let Some(&(subject, literal)) = self.literals.get(at) {
                let mut reduced = literal;
                if is_pinned && terms.as_unknown(subject).is_none() {
                    reduced = self.unpin(terms, memory, reduced);
                }
                if reduced == literal {
                    reduced = self.propagate_within(terms, literal, 0, &mut Propagated::default());
                }
                if reduced == literal {
                    at += 1;
                } else {
                    self.literals.remove(at);
                    pending.push(reduced);
                }
            }
        }
    }

    fn unpin(&self, terms: &mut Terms, memory: &mut PathMemory, term: Term) -> Term {
        match self.pins {
            0 => term,
            pins => terms.substitute(term, &mut memory.substitutions[pins]),
        }
    }

    fn on(&self, subject: Term) -> std::ops::Range<usize> {
        let start = self.literals.partition_point(|(other, _)| *other < subject);
        let count =
            self.literals[start..].iter().take_while(|(other, _)| *other == subject).count();
        start..start + count
    }

    fn known_of(&self, subject: Term) -> SmallVec<[Term; 4]> {
        self.literals[self.on(subject)].iter().map(|(_, literal)| *literal).collect()
    }

    /// Says whether the literal's subject is now an unknown with a single value.
    fn insert(&mut self, terms: &mut Terms, literal: Term) -> bool {
        let subject = terms.subject(literal);
        let mut literals = self.known_of(subject);
        literals.push(literal);
        // A clash is kept as it is, for the solver to find.
        let tight = terms.tighten(&literals).unwrap_or(literals);
        self.literals.splice(self.on(subject), tight.iter().map(|&literal| (subject, literal)));
        tight.iter().any(|&literal| pin(terms, literal).is_some())
    }

    fn repin(&mut self, terms: &mut Terms, memory: &mut PathMemory) {
        let pins: Vec<_> = self.constraints().filter_map(|literal| pin(terms, literal)).collect();
        self.pins = *memory.ids.entry(pins).or_insert_with_key(|pins| {
            memory.substitutions.push(pins.iter().copied().collect());
            memory.substitutions.len() - 1
        });
    }

    fn propagate(
        &self,
        terms: &mut Terms,
        condition: Term,
        depth: u32,
        done: &mut Propagated,
    ) -> Term {
        let known = self.known_of(terms.subject(condition));
        match (!known.is_empty()).then(|| terms.settle(&known, condition)).flatten() {
            Some(holds) => holds.into(),
            None if depth < SHARED_FROM_DEPTH || !matches!(terms.node(condition), Node::All(_)) => {
                self.propagate_within(terms, condition, depth, done)
            }
            None => done.get(&(condition, depth)).copied().unwrap_or_else(|| {
                let reduced = self.propagate_within(terms, condition, depth, done);
                done.insert((condition, depth), reduced);
                reduced
            }),
        }
    }

    fn propagate_within(
        &self,
        terms: &mut Terms,
        condition: Term,
        depth: u32,
        done: &mut Propagated,
    ) -> Term {
        let old: SmallVec<[Term; 8]> = match terms.node(condition) {
            Node::All(parts) if depth < MAX_DEPTH => parts.iter().copied().collect(),
            _ => return condition,
        };
        let mut new = old.clone();
        for part in &mut new {
            *part = self.propagate(terms, *part, depth + 1, done);
            if *part == Term::FALSE {
                return condition.is_negated().into();
            }
        }
        if new == old { condition } else { terms.all(&new).signed(!condition.is_negated()) }
    }
}

/// The unknown and the number, for a literal that equates the two.
fn pin(terms: &mut Terms, literal: Term) -> Option<(Term, Term)> {
    match terms.node(literal).clone() {
        Node::Compare(Comparison::Equal, subject, value) if !literal.is_negated() => {
            terms.as_unknown(subject).map(|_| (subject, terms.number(value)))
        }
        _ => None,
    }
}

/// The `constraints` that share an unknown with a goal, directly or through each other.
fn independent_slice(
    terms: &mut Terms,
    constraints: impl Iterator<Item = Term>,
    goals: &[Term],
) -> Vec<Term> {
    let mut reached: FxHashSet<Term> = FxHashSet::default();
    goals.iter().for_each(|&goal| reached.extend(terms.support(goal).iter()));
    let mut candidates: Vec<_> = constraints.map(|c| (c, terms.support(c), false)).collect();
    let mut grew = true;
    while std::mem::take(&mut grew) {
        for (_, support, is_in) in candidates.iter_mut().filter(|(.., is_in)| !is_in) {
            if support.is_empty() || support.iter().any(|unknown| reached.contains(unknown)) {
                let before = reached.len();
                reached.extend(support.iter());
                *is_in = true;
                grew |= reached.len() > before;
            }
        }
    }
    candidates
        .into_iter()
        .filter_map(|(constraint, _, is_in)| is_in.then_some(constraint))
        .collect()
}
