//! Ctrl-C: the first signal ends every search with what it has found; a later one ends the process.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use casuist_analysis::Monitor;

use crate::exit::{Error, Result};

/// Supervisors such as `timeout` signal both a process and its group, which is one request.
const SAME_REQUEST: Duration = Duration::from_secs(1);

struct State {
    is_listening: bool,
    first_signal: Option<Instant>,
    monitors: Vec<Weak<Monitor>>,
}

impl State {
    fn interrupt_all(&self) {
        for monitor in self.monitors.iter().filter_map(Weak::upgrade) {
            monitor.interrupt();
        }
    }
}

fn state() -> MutexGuard<'static, State> {
    static STATE: Mutex<State> =
        Mutex::new(State { is_listening: false, first_signal: None, monitors: Vec::new() });
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn listen() -> Result<()> {
    // A program that calls the library keeps its own signals.
    if crate::console::is_captured() || std::mem::replace(&mut state().is_listening, true) {
        return Ok(());
    }
    let handler = || {
        let mut state = state();
        if state.first_signal.get_or_insert_with(Instant::now).elapsed() > SAME_REQUEST {
            std::process::exit(130);
        }
        state.interrupt_all();
    };
    ctrlc::set_handler(handler).map_err(|e| Error::new(format!("cannot catch Ctrl-C: {e}")))
}

/// For work that has nothing to report when it is cut short. The pause lets solvers be stopped.
pub fn end_process_soon_after() -> Result<()> {
    listen()?;
    if state().is_listening {
        std::thread::spawn(|| {
            while !was_requested() {
                std::thread::sleep(SAME_REQUEST);
            }
            std::thread::sleep(SAME_REQUEST);
            std::process::exit(130);
        });
    }
    Ok(())
}

/// The pause lets solvers be stopped.
pub fn end_process(code: i32) -> ! {
    state().interrupt_all();
    std::thread::sleep(Duration::from_millis(30));
    std::process::exit(code)
}

pub fn was_requested() -> bool {
    state().first_signal.is_some()
}

/// A monitor that a signal interrupts, even one that has already come.
pub fn monitor() -> Arc<Monitor> {
    let (monitor, mut state) = (Arc::<Monitor>::default(), state());
    if state.first_signal.is_some() {
        monitor.interrupt();
    }
    state.monitors.retain(|known| known.strong_count() > 0);
    state.monitors.push(Arc::downgrade(&monitor));
    monitor
}
