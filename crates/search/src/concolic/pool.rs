//! The subtrees that threads hand to each other.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use casuist_smt::Model;

const MAX_PUT_OFF: usize = 500_000;

/// The paths that share their first `depth` decisions with the path of `model`.
#[derive(Clone, Debug)]
pub(super) struct Subtree {
    /// `None` for the whole tree, which starts from the problem's own first case.
    pub model: Option<Arc<Model>>,
    pub depth: u32,
    /// Only those that leave that path at its next decision, which was too hard to settle at once.
    pub turns_off: bool,
}

pub(super) struct Pool {
    shelf: Mutex<Shelf>,
    changed: Condvar,
    is_wanted: AtomicBool,
    is_closed: AtomicBool,
}

struct Shelf {
    subtrees: Vec<Subtree>,
    /// Taken up when nothing else is left, so that no hard or odd corner holds up the rest.
    put_off: Vec<Subtree>,
    /// How many threads hold a subtree.
    busy: usize,
}

impl Default for Pool {
    fn default() -> Pool {
        Pool {
            shelf: Mutex::new(Shelf {
                subtrees: vec![Subtree { model: None, depth: 0, turns_off: false }],
                put_off: Vec::new(),
                busy: 0,
            }),
            changed: Condvar::new(),
            is_wanted: AtomicBool::new(false),
            is_closed: AtomicBool::new(false),
        }
    }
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
    /// Waits for a subtree; `None` once there can be no more.
    pub(super) fn take(&self) -> Option<(Subtree, Busy<'_>)> {
        let mut shelf = self.shelf();
        while !self.is_closed() {
            if let Some(subtree) = shelf.subtrees.pop() {
                shelf.busy += 1;
                return Some((subtree, Busy(self)));
            }
            if shelf.busy == 0 {
                if shelf.put_off.is_empty() {
                    break;
                }
                shelf.subtrees = std::mem::take(&mut shelf.put_off);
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
        shelf.subtrees.extend(subtrees);
        self.is_wanted.store(false, Relaxed);
        self.changed.notify_all();
    }

    /// Says whether there was room.
    pub(super) fn put_off(&self, subtree: Subtree) -> bool {
        let mut shelf = self.shelf();
        let has_room = shelf.put_off.len() < MAX_PUT_OFF;
        shelf.put_off.extend(has_room.then_some(subtree));
        has_room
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
