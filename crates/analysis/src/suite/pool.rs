//! The cases that a suite is chosen from.

use std::sync::Arc;

use casuist_search::Candidate;

use super::Coverage;
use crate::goals::Goals;
use crate::mutations::Footprint;
use crate::prefer::Polisher;
use crate::replay::Replay;
use crate::{Case, Runner};

/// A replayed case.
pub(super) struct Member {
    pub case: Case,
    /// The goals that its run got to, sorted.
    pub reaches: Vec<usize>,
    pub footprint: Footprint,
    /// The index of the existing test that it belongs to.
    pub test: Option<usize>,
}

pub(super) struct Pool {
    /// Each with the goals for which it was seen to notice a change.
    pub members: Vec<(Arc<Member>, Vec<usize>)>,
    /// `None` until something is known.
    pub coverage: Vec<Option<Coverage>>,
    /// A goal that only failing cases cover is still worth a case that succeeds.
    pub has_success: Vec<bool>,
}

impl Member {
    /// `runner` keeps a trace.
    pub(super) fn replay(
        runner: &mut Runner,
        goals: &Goals,
        candidate: Candidate,
    ) -> Result<Member, String> {
        match runner.replay(candidate) {
            Replay::Ran(case, _) => {
                let footprint = Footprint::of(&case, runner.trace());
                Ok(Member {
                    case,
                    reaches: goals.covered_by(runner.trace()),
                    footprint,
                    test: None,
                })
            }
            other => Err(other.doubt()),
        }
    }

    /// With the preferred values, as far as it still gets to the same goals.
    pub(super) fn preferred(
        &self,
        polisher: &mut Option<Polisher>,
        runner: &mut Runner,
        goals: &Goals,
    ) -> Option<Member> {
        let candidate = runner.candidate_of(&polisher.as_mut()?.test(self.case.clone(), goals));
        Member::replay(runner, goals, candidate).ok()
    }

    pub(super) fn reaches(&self, goal: usize) -> bool {
        self.reaches.binary_search(&goal).is_ok()
    }
}

impl Pool {
    pub(super) fn new(goals: usize) -> Pool {
        Pool { members: Vec::new(), coverage: vec![None; goals], has_success: vec![false; goals] }
    }

    pub(super) fn add(&mut self, member: Member) {
        for &goal in &member.reaches {
            self.coverage[goal] = Some(Coverage::Covered);
            self.has_success[goal] |= member.case.fault().is_none();
        }
        self.members.push((member.into(), Vec::new()));
    }
}
