//! What stands between a search that found nothing and a proof.

use std::collections::{BTreeMap, BTreeSet};

use casuist_core::Span;
use casuist_machine::Limit;

/// Can only grow. Every negative answer is worded from one of these.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Doubts {
    open: BTreeSet<Limit>,
    bounded_lists: BTreeMap<String, u32>,
    other_bounds: BTreeSet<String>,
}

impl Doubts {
    pub fn leave_open(&mut self, span: Span, reason: impl ToString) {
        self.open.insert(Limit { span, reason: reason.to_string() });
    }

    /// Notes that something was decided only for lists up to these lengths.
    pub fn bound(&mut self, lists: &BTreeMap<String, u32>) {
        self.bounded_lists.extend(lists.iter().map(|(name, bound)| (name.clone(), *bound)));
    }

    /// Notes that something was decided only within a bound, given in a few words.
    pub fn bound_by(&mut self, bound: impl Into<String>) {
        self.other_bounds.insert(bound.into());
    }

    pub fn other_bounds(&self) -> &BTreeSet<String> {
        &self.other_bounds
    }

    pub fn absorb(&mut self, other: Doubts) {
        self.other_bounds.extend(other.other_bounds);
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
