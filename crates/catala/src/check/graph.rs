//! Orders things after what they need. Catala has no recursion of any kind.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use casuist_core::Span;

use crate::problem::{Problem, Result};

/// For each node, the nodes that it needs and where it names them.
pub type Needs = [Vec<(usize, Span)>];

/// Among the nodes that are ready, the one of least `rank` comes first.
pub fn sorted<R: Ord>(
    needs: &Needs,
    rank: impl Fn(usize) -> R,
    name: impl Fn(usize) -> String,
) -> Result<Vec<usize>> {
    let mut waiting: Vec<usize> = needs.iter().map(Vec::len).collect();
    let mut users = vec![Vec::new(); needs.len()];
    for (user, needs) in needs.iter().enumerate() {
        for &(needed, _) in needs {
            users[needed].push(user);
        }
    }
    let ranked = |node| Reverse((rank(node), node));
    let mut ready: BinaryHeap<_> =
        (0..needs.len()).filter(|&node| waiting[node] == 0).map(ranked).collect();
    let mut order = Vec::new();
    while let Some(Reverse((_, node))) = ready.pop() {
        order.push(node);
        for &user in &users[node] {
            waiting[user] -= 1;
            if waiting[user] == 0 {
                ready.push(ranked(user));
            }
        }
    }
    match waiting.iter().position(|&count| count > 0) {
        None => Ok(order),
        Some(stuck) => Err(cycle(stuck, needs, &waiting, name)),
    }
}

fn cycle(
    start: usize,
    needs: &Needs,
    waiting: &[usize],
    name: impl Fn(usize) -> String,
) -> Problem {
    let step = |node: usize| {
        *needs[node].iter().find(|(needed, _)| waiting[*needed] > 0).expect("it waits for one")
    };
    // After as many steps as there are nodes, the walk is on a cycle.
    let first = (0..needs.len()).fold(start, |node, _| step(node).0);
    let (mut node, span) = step(first);
    let mut problem = Problem::at(span, format!("`{}` is defined in terms of itself", name(first)));
    while node != first {
        let (next, span) = step(node);
        problem = problem.also(span, format!("`{}` needs `{}`", name(node), name(next)));
        node = next;
    }
    problem.with_help("Catala has no recursion")
}
