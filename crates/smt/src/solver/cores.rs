//! Small sets of constraints that cannot hold together, which refute every query that has them.

use rustc_hash::FxHashMap;

use crate::Term;

/// By the member that came last in its query, and so is shared by the fewest other queries.
#[derive(Default)]
pub(super) struct Cores(FxHashMap<Term, Vec<Vec<Term>>>);

impl Cores {
    pub(super) fn add(&mut self, core: Vec<Term>, query: &[Term]) {
        if let Some(last) = query.iter().rfind(|constraint| core.contains(constraint)) {
            self.0.entry(*last).or_default().push(core);
        }
    }

    pub(super) fn refute(&self, query: &[Term]) -> bool {
        let mut cores = query.iter().filter_map(|constraint| self.0.get(constraint)).flatten();
        cores.any(|core| core.iter().all(|member| query.contains(member)))
    }
}
