//! Stopping searches from another thread.

use std::sync::{Arc, Mutex, MutexGuard, Weak};

use casuist_analysis::Monitor;

use crate::sync::lock;

/// Once cancelled, every search under it ends soon with what it has found, as at a time limit.
#[derive(Clone, Default)]
pub struct Cancel(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    is_cancelled: bool,
    monitors: Vec<Weak<Monitor>>,
}

impl Cancel {
    pub fn cancel(&self) {
        let mut state = self.state();
        state.is_cancelled = true;
        state.monitors.iter().filter_map(Weak::upgrade).for_each(|monitor| monitor.interrupt());
    }

    pub fn is_cancelled(&self) -> bool {
        self.state().is_cancelled
    }

    /// For one search.
    pub(crate) fn monitor(&self) -> Arc<Monitor> {
        let (monitor, mut state) = (Arc::<Monitor>::default(), self.state());
        if state.is_cancelled {
            monitor.interrupt();
        }
        state.monitors.retain(|known| known.strong_count() > 0);
        state.monitors.push(Arc::downgrade(&monitor));
        monitor
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }
}
