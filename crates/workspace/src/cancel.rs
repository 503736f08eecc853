//! Stopping searches from another thread.

use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use casuist_analysis::Monitor;
use casuist_core::ir::Program;

use crate::options::LONGEST_TIMEOUT;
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

/// Makes the program wait for its external commands no longer than a search that starts now.
pub(crate) fn limit_commands(program: &Program, timeout: Duration, monitor: &Arc<Monitor>) {
    let (deadline, monitor) = (Instant::now() + timeout.min(LONGEST_TIMEOUT), monitor.clone());
    let must_stop = Arc::new(move || monitor.is_interrupted() || Instant::now() >= deadline);
    for answerer in program.externals.iter().flat_map(|it| &it.answerer) {
        answerer.stop_when(must_stop.clone());
    }
}
