//! Work that threads share.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// First in, first out, so that every job's cheap attempt comes before any job's dear one.
pub(crate) struct Queue<T>(Mutex<Option<VecDeque<T>>>);

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Queue(Mutex::new(None))
    }
}

impl<T> Queue<T> {
    /// Every thread can work out the first jobs; only the first to offer them is heard.
    pub(crate) fn seed(&self, jobs: impl FnOnce() -> Vec<T>) {
        lock(&self.0).get_or_insert_with(|| jobs().into());
    }

    pub(crate) fn push(&self, job: T) {
        lock(&self.0).get_or_insert_default().push_back(job);
    }

    pub(crate) fn pop(&self) -> Option<T> {
        lock(&self.0).as_mut()?.pop_front()
    }
}
