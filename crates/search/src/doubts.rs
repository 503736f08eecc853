//! What a search path by path has skipped so far.

use std::collections::{BTreeMap, BTreeSet};

use casuist_core::Span;
use casuist_machine::Limit;

/// Can only grow. Having none is no proof: the search must also run out of paths.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Doubts {
    open: BTreeSet<Limit>,
    bounded_lists: BTreeMap<String, u32>,
}

impl Doubts {
    pub fn leave_open(&mut self, span: Span, reason: impl ToString) {
        self.open.insert(Limit { span, reason: reason.to_string() });
    }

    /// Notes that something was decided only for lists up to these lengths.
    pub fn bound(&mut self, lists: &BTreeMap<String, u32>) {
        self.bounded_lists.extend(lists.iter().map(|(name, bound)| (name.clone(), *bound)));
    }

    pub fn absorb(&mut self, other: Doubts) {
        self.open.extend(other.open);
        self.bound(&other.bounded_lists);
    }

    pub fn open(&self) -> &BTreeSet<Limit> {
        &self.open
    }

    pub fn bounded_lists(&self) -> &BTreeMap<String, u32> {
        &self.bounded_lists
    }
}
