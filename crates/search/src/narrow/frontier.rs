//! The paths that wait, and which is next: in turns the cheapest, and one to a place seldom seen.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Past this many, the dearer half is dropped.
const MAX_WAITING: usize = 150_000;

pub(super) type Ticket = u64;

pub(super) struct Frontier<K, T> {
    waiting: FxHashMap<Ticket, (u32, K, T)>,
    by_cost: BinaryHeap<Reverse<(u32, Ticket)>>,
    /// By the visits to its place when it was last looked at, and then by cost.
    by_rarity: BinaryHeap<Reverse<(u32, u32, Ticket)>>,
    visits: FxHashMap<K, u32>,
    issued: Ticket,
    turns: u64,
    /// Whether to keep to the order of cost.
    pub is_strict: bool,
    pub has_dropped: bool,
}

impl<K, T> Default for Frontier<K, T> {
    fn default() -> Self {
        let (waiting, by_cost, by_rarity, visits) = Default::default();
        Frontier {
            waiting,
            by_cost,
            by_rarity,
            visits,
            issued: 0,
            turns: 0,
            is_strict: false,
            has_dropped: false,
        }
    }
}

impl<K: Copy + Eq + Hash, T> Frontier<K, T> {
    pub(super) fn push(&mut self, cost: u32, place: K, item: T) -> Ticket {
        if self.waiting.len() >= MAX_WAITING {
            self.drop_dearer_half();
        }
        self.issued += 1;
        self.waiting.insert(self.issued, (cost, place, item));
        self.by_cost.push(Reverse((cost, self.issued)));
        if !self.is_strict {
            self.by_rarity.push(Reverse((self.rarity(place), cost, self.issued)));
        }
        self.issued
    }

    pub(super) fn visit(&mut self, place: K) {
        *self.visits.entry(place).or_default() += 1;
    }

    /// Coarse, so that an item is seldom queued again.
    fn rarity(&self, place: K) -> u32 {
        self.visits.get(&place).map_or(0, |visits| 1 + visits.ilog2())
    }

    pub(super) fn take(&mut self, ticket: Ticket) -> Option<(u32, T)> {
        let (cost, place, item) = self.waiting.remove(&ticket)?;
        self.visit(place);
        Some((cost, item))
    }

    pub(super) fn pop(&mut self) -> Option<(u32, T)> {
        self.turns += 1;
        while self.turns.is_multiple_of(2)
            && let Some(Reverse((rarity, cost, ticket))) = self.by_rarity.pop()
        {
            match self.waiting.get(&ticket).map(|(_, place, _)| self.rarity(*place)) {
                Some(now) if now > rarity => self.by_rarity.push(Reverse((now, cost, ticket))),
                Some(_) => return self.take(ticket),
                None => {}
            }
        }
        loop {
            let Reverse((_, ticket)) = self.by_cost.pop()?;
            if let Some(next) = self.take(ticket) {
                return Some(next);
            }
        }
    }

    fn drop_dearer_half(&mut self) {
        let mut order: Vec<_> =
            self.waiting.iter().map(|(ticket, (cost, ..))| (*cost, *ticket)).collect();
        order.sort_unstable();
        for (_, ticket) in &order[order.len() / 2..] {
            self.waiting.remove(ticket);
        }
        self.by_cost.retain(|Reverse((_, ticket))| self.waiting.contains_key(ticket));
        self.by_rarity.retain(|Reverse((.., ticket))| self.waiting.contains_key(ticket));
        self.has_dropped = true;
    }
}
