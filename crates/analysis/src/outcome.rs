//! How a question ended. [`Outcome::verdict`] is the one place where verdicts are made.

use std::time::Duration;

use casuist_search::{Conditions, Evidence, Proof};

/// Each command has its own words for these.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// What was looked for exists: a failure, a difference, an arrival or a solution.
    Found,
    /// It does not, at any size.
    Proved(Proof),
    /// It does not, within the proof's bounds.
    Bounded(Proof),
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    is_found: bool,
    is_complete: bool,
    /// That nothing exists but what was found.
    evidence: Evidence,
    pub stats: Stats,
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub elapsed: Duration,
    /// Named counts, such as "paths" or "solver calls", in the order in which to show them.
    pub counts: Vec<(&'static str, u64)>,
}

impl Outcome {
    pub(crate) fn new(is_found: bool, evidence: Evidence, stats: Stats) -> Outcome {
        Outcome { is_found, is_complete: evidence.is_proof(), evidence, stats }
    }

    /// Of a question with many parts, each of which has a case or else one of these claims.
    /// `nothing` is [`Evidence::none`].
    pub(crate) fn of_parts(nothing: Evidence, claims: Vec<Evidence>, stats: Stats) -> Outcome {
        let is_complete = claims.iter().all(Evidence::is_proof);
        let evidence = claims.into_iter().fold(nothing, Evidence::and);
        Outcome { is_found: true, is_complete, evidence, stats }
    }

    pub fn verdict(&self) -> Verdict {
        match self.evidence.proof() {
            _ if self.is_found => Verdict::Found,
            Some(proof) if proof.is_bounded() => Verdict::Bounded(proof),
            Some(proof) => Verdict::Proved(proof),
            None => Verdict::Unknown,
        }
    }

    /// Whether nothing exists but what was found, within the bounds.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    pub fn conditions(&self) -> &Conditions {
        self.evidence.conditions()
    }

    pub(crate) fn into_evidence(self) -> Evidence {
        self.evidence
    }
}
