//! Choosing few cases that cover all that many do.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Case;

/// Cases from which none can be dropped, each with the goals that it is the first to cover.
/// One that fails is kept only for goals that no succeeding case covers.
pub(super) fn choose(cases: Vec<(Case, Vec<usize>)>, goals: usize) -> Vec<(Case, Vec<usize>)> {
    let mut counts = vec![0u32; goals];
    let mut chosen: Vec<(Case, Vec<usize>)> = Vec::new();
    let merit = |(index, (case, covers)): (usize, &(Case, Vec<usize>))| {
        (case.fault().is_none(), covers.len(), Reverse(index))
    };
    // A gain only falls, so one that is still as it was queued is the greatest.
    let mut queue: BinaryHeap<_> = cases.iter().enumerate().map(merit).collect();
    while let Some((succeeds, queued, Reverse(index))) = queue.pop() {
        let gain = cases[index].1.iter().filter(|&&goal| counts[goal] == 0).count();
        if gain < queued {
            queue.push((succeeds, gain, Reverse(index)));
        } else if gain > 0 || chosen.is_empty() {
            cases[index].1.iter().for_each(|&goal| counts[goal] += 1);
            chosen.push(cases[index].clone());
        }
    }
    let mut successes = vec![0u32; goals];
    let succeeding = chosen.iter().filter(|(case, _)| case.fault().is_none());
    succeeding.flat_map(|(_, covers)| covers).for_each(|&goal| successes[goal] += 1);
    for index in (0..chosen.len()).rev() {
        let (succeeds, covers) = (chosen[index].0.fault().is_none(), &chosen[index].1);
        let others = if succeeds { &successes } else { &counts };
        if chosen.len() > 1 && covers.iter().all(|&goal| others[goal] > 1) {
            for goal in chosen.remove(index).1 {
                counts[goal] -= 1;
                successes[goal] -= u32::from(succeeds);
            }
        }
    }
    let mut is_claimed = vec![false; goals];
    for (_, covers) in &mut chosen {
        covers.retain(|&goal| !std::mem::replace(&mut is_claimed[goal], true));
    }
    chosen
}
