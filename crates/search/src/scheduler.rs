//! Gives searches turns, each longer than the last, so that none that never ends starves another.
//!
//! Work is counted in steps of the machine, not by the clock, so the order of events is repeatable.

use crate::{Evidence, Problem, Proof};

/// About a millisecond.
const FIRST_TURN: u64 = 10_000;

pub trait Search {
    /// Works until its own count of work reaches `until`. Returns true early if it has a new
    /// witness, and is then called again for the rest of the turn.
    fn advance(&mut self, until: u64) -> bool;

    /// Whether it has nothing to do, as things stand.
    fn has_ended(&self) -> bool;

    /// That nothing is left to find, as far as this search alone shows.
    fn evidence(&self) -> Evidence;

    /// How much work it is worth, beyond twice the work so far, once there is an answer to give.
    fn patience(&self) -> u64 {
        300_000
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Go on until the time limit.
    More,
    /// There is an answer, though a fuller one would be welcome.
    Little,
    Nothing,
}

/// Ends when nothing more is needed or can be done. Gives the strongest proof, if there is one.
pub fn take_turns(
    problem: &Problem,
    searches: &mut [&mut dyn Search],
    need: impl Fn() -> Need,
) -> Option<Proof> {
    let strongest = |searches: &[&mut dyn Search]| {
        searches.iter().filter_map(|it| it.evidence().proof()).min_by_key(Proof::is_bounded)
    };
    let (mut turn, mut answered_at) = (FIRST_TURN, None);
    loop {
        let mut has_worked = false;
        for index in 0..searches.len() {
            let search = &searches[index];
            let is_worth_it = answered_at.is_none_or(|at| turn < search.patience() + 2 * at);
            let mut goes_on = is_worth_it && !search.has_ended();
            while goes_on {
                has_worked = true;
                goes_on = searches[index].advance(turn);
                let proof = strongest(searches);
                let is_settled = proof.as_ref().is_some_and(|proof| !proof.is_bounded());
                if is_settled || need() == Need::Nothing || problem.must_stop() {
                    return proof;
                }
                if proof.is_some() || need() == Need::Little {
                    answered_at.get_or_insert(turn);
                }
            }
        }
        if !has_worked {
            return strongest(searches);
        }
        turn += turn / 2;
    }
}
