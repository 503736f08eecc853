//! What operations on values need: a term store, and a supply of unknowns.

use std::collections::BTreeMap;

use casuist_smt::{Domain, Term, Terms, Unknown};
use rustc_hash::FxHashMap;

use crate::{ListBounds, Scalar};

#[derive(Default)]
pub struct Algebra {
    pub terms: Terms,
    /// How long unknown lists may be.
    pub list_bounds: ListBounds,
    /// The lists that were given a bound, by name.
    pub bounded_lists: BTreeMap<String, u32>,
    /// For the index of each unknown that is the length of a summarised list, the list's name.
    pub list_names: FxHashMap<u32, String>,
    /// The index of the next unknown.
    pub next_unknown: u32,
}

impl Algebra {
    pub fn fresh(&mut self, domain: Domain) -> Term {
        self.next_unknown += 1;
        self.terms.unknown(Unknown { index: self.next_unknown - 1, domain })
    }

    pub(crate) fn fresh_number(&mut self, domain: Domain) -> Scalar {
        let term = self.fresh(domain);
        self.scalar(term)
    }
}
