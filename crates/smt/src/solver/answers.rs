//! Answers that every search of a run shares, by a digest of the query that names no term store.
//!
//! Entries that call the same scope ask many of the same queries, and so do two checks under a watch.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use casuist_core::Number;
use rustc_hash::FxHashMap;

use super::Effort;
use crate::{Node, Term, Terms};

/// About 20 MB.
const MAX_ANSWERS: usize = 40_000;

#[derive(Clone)]
pub(super) enum Known {
    /// The values of the query's unknowns, in their order.
    Model(Box<[Number]>),
    Impossible,
    GivenUp(Effort),
}

/// Of 128 bits, so that no two queries are ever mistaken for each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Digest([u64; 2]);

#[derive(Default)]
pub(super) struct Answers(Mutex<FxHashMap<Digest, Known>>);

impl Answers {
    pub(super) fn get(&self, digest: Digest) -> Option<Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&digest).cloned()
    }

    pub(super) fn insert(&self, digest: Digest, answer: Known) {
        let mut answers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if answers.len() >= MAX_ANSWERS {
            answers.clear();
        }
        answers.insert(digest, answer);
    }
}

impl Digest {
    /// `cone` holds every node under the constraints, sorted.
    pub(super) fn of(terms: &Terms, constraints: &[Term], cone: &[Term]) -> Digest {
        let place = |term: Term| (cone.binary_search(&term.positive()).ok(), term.is_negated());
        Digest([0u8, 1].map(|half| {
            let hasher = &mut DefaultHasher::new();
            (half, cone.len()).hash(hasher);
            for &term in cone {
                let node = terms.node(term);
                let operands = node.operands();
                (std::mem::discriminant(node), operands.len()).hash(hasher);
                operands.into_iter().for_each(|operand| place(operand).hash(hasher));
                match node {
                    Node::Unknown(unknown) => unknown.domain.hash(hasher),
                    Node::Compare(comparison, _, bound) => (comparison, bound).hash(hasher),
                    Node::Among(_, bits) => bits.hash(hasher),
                    Node::Sum(parts, constant) => {
                        parts.iter().for_each(|(factor, _)| factor.hash(hasher));
                        constant.hash(hasher);
                    }
                    Node::Number(_)
                    | Node::FloatConstant(_)
                    | Node::Float(..)
                    | Node::Theory(_) => node.hash(hasher),
                    Node::True
                    | Node::All(_)
                    | Node::Choose(..)
                    | Node::Product(..)
                    | Node::Quotient(..)
                    | Node::Floor(_)
                    | Node::Round(_)
                    | Node::MonthStart(_)
                    | Node::MonthLength(_)
                    | Node::MonthOf(_) => {}
                }
            }
            constraints.iter().for_each(|&constraint| place(constraint).hash(hasher));
            hasher.finish()
        }))
    }
}
