//! The subtrees that threads hand to each other.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use casuist_smt::Model;

use crate::Doubts;

const MAX_PUT_OFF: usize = 500_000;

/// The paths that share their first `depth` decisions with the path of `model`.
#[derive(Clone, Debug)]
pub struct Subtree {
    /// `None` for the whole tree, which starts from the problem's own first case.
    pub model: Option<Arc<Model>>,
    pub depth: u32,
    /// Only those that leave that path at its next decision, which was too hard to settle at once.
    pub turns_off: bool,
}

/// What a search has yet to explore, and its doubts about what it has.
#[derive(Clone, Debug, Default)]
pub struct Frontier {
    pub subtrees: Vec<Subtree>,
    /// Taken up when nothing else is left, so that no hard or odd corner holds up the rest.
    pub put_off: Vec<Subtree>,
    pub doubts: Doubts,
}

impl Frontier {
    pub fn root() -> Frontier {
        let root = Subtree { model: None, depth: 0, turns_off: false };
        Frontier { subtrees: vec![root], ..Frontier::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.subtrees.is_empty() && self.put_off.is_empty()
    }
}

pub(super) struct Pool {
    shelf: Mutex<Shelf>,
    changed: Condvar,
    is_wanted: AtomicBool,
    is_closed: AtomicBool,
}

#[derive(Default)]
struct Shelf {
    frontier: Frontier,
    /// How many threads hold a subtree.
    busy: usize,
    /// For each busy thread that has paused, what it holds.
    paused: Vec<Vec<Subtree>>,
    pauses_ended: u64,
}

/// Held while a thread works on a subtree, so that the others wait for what it may hand over.
pub(super) struct Busy<'a>(&'a Pool);

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.0.shelf().busy -= 1;
        self.0.changed.notify_all();
    }
}

impl Pool {
    pub(super) fn new(frontier: Frontier) -> Pool {
        Pool {
            shelf: Mutex::new(Shelf { frontier, ..Shelf::default() }),
            changed: Condvar::new(),
            is_wanted: AtomicBool::new(false),
            is_closed: AtomicBool::new(false),
        }
    }

    pub(super) fn into_frontier(self) -> Frontier {
        self.shelf.into_inner().unwrap_or_else(PoisonError::into_inner).frontier
    }

    /// Waits for a subtree; `None` once there can be no more.
    pub(super) fn take(&self) -> Option<(Subtree, Busy<'_>)> {
        let mut shelf = self.shelf();
        while !self.is_closed() {
            if let Some(subtree) = shelf.frontier.subtrees.pop() {
                shelf.busy += 1;
                return Some((subtree, Busy(self)));
            }
            if shelf.busy == 0 {
                if shelf.frontier.is_empty() {
                    break;
                }
                shelf.frontier.subtrees = std::mem::take(&mut shelf.frontier.put_off);
                self.changed.notify_all();
                continue;
            }
            self.is_wanted.store(true, Relaxed);
            shelf = self.changed.wait(shelf).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    pub(super) fn give(&self, subtrees: impl IntoIterator<Item = Subtree>) {
        let mut shelf = self.shelf();
        shelf.frontier.subtrees.extend(subtrees);
        self.is_wanted.store(false, Relaxed);
        self.changed.notify_all();
    }

    /// Says whether there was room.
    pub(super) fn put_off(&self, subtree: Subtree) -> bool {
        let put_off = &mut self.shelf().frontier.put_off;
        let has_room = put_off.len() < MAX_PUT_OFF;
        put_off.extend(has_room.then_some(subtree));
        has_room
    }

    pub(super) fn absorb(&self, doubts: Doubts) {
        self.shelf().frontier.doubts.absorb(doubts);
    }

    /// Waits, between two paths, until every busy thread does. The last of them shows `look` the
    /// whole frontier. No thread gives anything up, so the search goes on as if it had not paused.
    pub(super) fn pause(&self, held: Vec<Subtree>, look: impl FnOnce(&Frontier)) {
        let mut shelf = self.shelf();
        let pauses_ended = shelf.pauses_ended;
        shelf.paused.push(held);
        while shelf.pauses_ended == pauses_ended && !self.is_closed() {
            if shelf.paused.len() == shelf.busy {
                let Shelf { frontier, paused, pauses_ended, .. } = &mut *shelf;
                let shelved = frontier.subtrees.len();
                frontier.subtrees.extend(paused.drain(..).flatten());
                look(frontier);
                frontier.subtrees.truncate(shelved);
                *pauses_ended += 1;
                return self.changed.notify_all();
            }
            shelf = self.changed.wait(shelf).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Whether a thread is waiting for work.
    pub(super) fn is_wanted(&self) -> bool {
        self.is_wanted.load(Relaxed)
    }

    pub(super) fn close(&self) {
        self.is_closed.store(true, Relaxed);
    }

    pub(super) fn is_closed(&self) -> bool {
        self.is_closed.load(Relaxed)
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.shelf.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
