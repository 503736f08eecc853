//! The queries that were found unsatisfiable, for another solver to check.

use std::fmt::Debug;

use super::refine;
use super::smtlib::{self, Assertion, Writer};
use crate::{Term, Terms};

pub trait Refutations: Debug + Send + Sync {
    /// Takes a script of SMT-LIB 2 that stands alone, and to which the answer was `unsat`.
    fn keep(&self, script: &str);
}

pub(super) const HEADER: &str = "(set-info :status unsat)\n(set-logic ALL)\n";

/// Commands that assert the constraints exactly. The node with the index N is called `tN`.
pub fn smt_lib(terms: &mut Terms, constraints: &[Term]) -> String {
    let assertions = &refine::exact_assertions(terms, constraints);
    let roots: Vec<Term> = assertions.iter().filter_map(Assertion::subject).collect();
    let nodes = terms.cone(&roots, |_| false);
    smtlib::CALENDAR.to_owned() + &Writer::new(terms).script(&nodes, assertions)
}
