//! Building booleans: conjunction and negation are all there is.

use smallvec::SmallVec;

use super::{Node, Term, Terms};

/// A longer conjunction stays one part of the next, or a long chain would be quadratic.
const MAX_FLATTENED_PARTS: usize = 12;

impl Terms {
    #[inline]
    pub fn and(&mut self, a: Term, b: Term) -> Term {
        match (a, b) {
            (Term::TRUE, other) | (other, Term::TRUE) => other,
            (Term::FALSE, _) | (_, Term::FALSE) => Term::FALSE,
            _ if a == b => a,
            _ => self.all(&[a, b]),
        }
    }

    #[inline]
    pub fn or(&mut self, a: Term, b: Term) -> Term {
        !self.and(!a, !b)
    }

    pub fn any(&mut self, parts: &[Term]) -> Term {
        let negated: SmallVec<[Term; 8]> = parts.iter().map(|&part| !part).collect();
        !self.all(&negated)
    }

    pub fn all(&mut self, parts: &[Term]) -> Term {
        let mut flat: SmallVec<[(Term, Term); 16]> = SmallVec::new();
        for &part in parts {
            match self.node(part) {
                Node::True if part == Term::FALSE => return Term::FALSE,
                Node::True => {}
                Node::All(inner) if !part.is_negated() && inner.len() <= MAX_FLATTENED_PARTS => {
                    flat.extend(inner.iter().map(|&literal| (self.subject(literal), literal)));
                }
                _ => flat.push((self.subject(part), part)),
            }
        }
        flat.sort_unstable();
        flat.dedup();
        let mut kept: SmallVec<[Term; 16]> = SmallVec::new();
        for group in flat.chunk_by(|a, b| a.0 == b.0) {
            let literals: SmallVec<[Term; 4]> = group.iter().map(|(_, literal)| *literal).collect();
            match group.len() {
                1 => kept.extend(literals),
                _ => match self.tighten(&literals) {
                    Some(tight) => kept.extend(tight),
                    None => return Term::FALSE,
                },
            }
        }
        kept.sort_unstable();
        self.absorb(kept)
    }

    /// `then` where the condition holds, and `otherwise` elsewhere: two numbers or two booleans.
    pub fn choose(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        if condition.is_negated() {
            return self.choose(!condition, otherwise, then);
        }
        if condition == Term::TRUE || then == otherwise {
            return then;
        }
        if self.node(then).is_boolean() {
            return match (then, otherwise) {
                (Term::TRUE, _) => self.or(condition, otherwise),
                (_, Term::TRUE) => self.or(!condition, then),
                _ => {
                    let sides = [self.and(condition, then), self.and(!condition, otherwise)];
                    self.or(sides[0], sides[1])
                }
            };
        }
        match (self.node(then), self.node(otherwise)) {
            (&Node::Choose(inner, then, _), _) if inner == condition => {
                self.choose(condition, then, otherwise)
            }
            (_, &Node::Choose(inner, _, otherwise)) if inner == condition => {
                self.choose(condition, then, otherwise)
            }
            _ => self.intern(Node::Choose(condition, then, otherwise)),
        }
    }

    /// The parts of a conjunction, however deeply it is nested.
    pub fn conjuncts(&self, term: Term) -> Vec<Term> {
        let (mut pending, mut found) = (vec![term], Vec::new());
        let mut opened = rustc_hash::FxHashSet::default();
        while let Some(term) = pending.pop() {
            match self.node(term) {
                Node::All(parts) if !term.is_negated() => {
                    pending.extend(parts.iter().filter(|&&part| opened.insert(part)));
                }
                _ if term == Term::TRUE => {}
                _ => found.push(term),
            }
        }
        found
    }

    /// Interns sorted parts, less the disjunctions that another part makes true.
    fn absorb(&mut self, parts: SmallVec<[Term; 16]>) -> Term {
        let holds = |literal: Term| parts.binary_search(&literal).is_ok();
        let mut kept = Vec::with_capacity(parts.len());
        for &part in &parts {
            match self.node(part) {
                Node::All(denied) if part.is_negated() && denied.len() <= MAX_FLATTENED_PARTS => {
                    if denied.iter().all(|&literal| holds(literal)) {
                        return Term::FALSE;
                    }
                    if !denied.iter().any(|&literal| holds(!literal)) {
                        kept.push(part);
                    }
                }
                _ => kept.push(part),
            }
        }
        match kept[..] {
            [] => Term::TRUE,
            [only] => only,
            _ => self.intern(Node::All(kept.into())),
        }
    }
}
