//! What operations on values need: a term store, and a supply of unknowns.

use std::collections::BTreeMap;
use std::rc::Rc;

use casuist_core::ir::External;
use casuist_smt::{Domain, Term, Terms, Unknown};
use rustc_hash::FxHashMap;

use crate::summary::Aggregates;
use crate::value::UnknownFunction;
use crate::{Limit, ListBounds, Scalar};

#[derive(Default)]
pub struct TermContext {
    pub terms: Terms,
    /// How long unknown lists may be.
    pub list_bounds: ListBounds,
    /// The lists that were given a bound, by name.
    pub bounded_lists: BTreeMap<String, u32>,
    /// For the index of each unknown that is the length of a summarised list, the list's name.
    pub list_names: FxHashMap<u32, String>,
    /// Whether a long range is summarised even if its ends are known, as no concrete run may do.
    pub(crate) summarises_ranges: bool,
    /// The first loop that was summarised because it was too large to spell out.
    pub summarised_loop: Option<Limit>,
    /// The index of the next unknown.
    pub next_unknown: u32,
    pub guesses: Guesses,
    pub(crate) aggregates: Aggregates,
    pub(crate) text_indexes: crate::text_index::TextIndexes,
    /// The external functions met so far, which are the same in every program.
    externals: Vec<Rc<UnknownFunction>>,
}

/// What a search for witnesses has taken for granted, so that its paths may not be all.
#[derive(Clone, Copy, Default)]
pub struct Guesses {
    /// Whether two values are the very same.
    pub identity: bool,
    /// That unknown values which were compared hold nothing that changes later.
    pub constancy: bool,
}

impl TermContext {
    pub fn new(list_bounds: ListBounds) -> TermContext {
        let summarises_ranges = list_bounds.has_summaries();
        TermContext { list_bounds, summarises_ranges, ..TermContext::default() }
    }

    pub(crate) fn external(&mut self, external: &External) -> Rc<UnknownFunction> {
        let is_it = |known: &&Rc<UnknownFunction>| {
            known.name == external.name && known.shape == external.shape
        };
        self.externals.iter().find(is_it).cloned().unwrap_or_else(|| {
            let (name, shape) = (external.name.clone(), external.shape.clone());
            let function = Rc::new(UnknownFunction { name, shape, is_memoised: true });
            self.externals.push(function.clone());
            function
        })
    }

    /// Within a loop over a summary, it may have another value at each index.
    pub fn fresh(&mut self, domain: Domain) -> Term {
        if self.aggregates.open.is_empty() {
            return self.plain_unknown(domain);
        }
        self.fresh_function(domain, self.aggregates.open.clone())
    }

    pub(crate) fn plain_unknown(&mut self, domain: Domain) -> Term {
        self.next_unknown += 1;
        self.terms.unknown(Unknown { index: self.next_unknown - 1, domain })
    }

    pub fn fresh_number(&mut self, domain: Domain) -> Scalar {
        let term = self.fresh(domain);
        self.scalar(term)
    }
}
