//! Taking turns, so that no endless line of search starves another.

use std::collections::BTreeMap;

/// The least key first, and among equals the oldest.
pub(super) struct Queue<T> {
    items: BTreeMap<(u64, u64), T>,
    added: u64,
}

impl<T> Default for Queue<T> {
    fn default() -> Queue<T> {
        Queue { items: BTreeMap::new(), added: 0 }
    }
}

impl<T> Queue<T> {
    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        self.items.values()
    }

    pub(super) fn push(&mut self, key: u64, item: T) {
        self.added += 1;
        self.items.insert((key, self.added), item);
    }

    pub(super) fn pop(&mut self) -> Option<(u64, T)> {
        self.items.pop_first().map(|((key, _), item)| (key, item))
    }

    /// The newest item with the greatest key up to `limit`.
    pub(super) fn pop_last_up_to(&mut self, limit: u64) -> Option<(u64, T)> {
        let last = *self.items.range(..=(limit, u64::MAX)).next_back()?.0;
        self.items.remove(&last).map(|item| (last.0, item))
    }
}

/// Mostly breadth first, which is fair. A share of the work goes depth first, under a limit that
/// rises slowly, for targets that lie behind many branches of which any side will do.
pub(super) struct TwoEnded<T> {
    pub queue: Queue<T>,
    /// The work done breadth first, and depth first.
    work: [u64; 2],
    is_deep: bool,
}

impl<T> Default for TwoEnded<T> {
    fn default() -> TwoEnded<T> {
        TwoEnded { queue: Queue::default(), work: [0, 0], is_deep: false }
    }
}

impl<T> TwoEnded<T> {
    pub(super) fn pop(&mut self) -> Option<(u64, T)> {
        let [broad, deep] = self.work;
        self.is_deep = 2 * deep < broad;
        let deepest = self.is_deep.then(|| self.queue.pop_last_up_to(64 + broad.isqrt() / 8));
        deepest.flatten().or_else(|| self.queue.pop())
    }

    /// Counts the work done on the item that was last taken.
    pub(super) fn charge(&mut self, work: u64) {
        self.work[usize::from(self.is_deep)] += work;
    }
}
