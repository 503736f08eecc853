//! What ends the process early: signals, and the limit on memory.

use std::time::{Duration, Instant};
use std::{process, thread};

use casuist_core::Diagnostic;
use casuist_report::Error;
use casuist_workspace::{Cancel, STACK_BYTES};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::console;

/// Supervisors such as `timeout` signal both a process and its group, which is one request.
const SAME_REQUEST: Duration = Duration::from_secs(1);
const INTERRUPTED: i32 = 130;
const MEMORY_INTERVAL: Duration = Duration::from_millis(10);
/// The stack, with room for the executable and the first allocations.
const LEAST_ADDRESS_SPACE: u64 = STACK_BYTES as u64 + (128 << 20);

/// What the first Ctrl-C does. A later one always ends the process.
#[derive(Clone, Copy, PartialEq)]
pub enum OnInterrupt {
    /// Searches end with what they have found.
    Report,
    /// There is nothing to report, so the process ends once its solvers have had time to stop.
    Exit,
}

/// Until this is called, a signal ends the process at once. Later calls do nothing.
pub fn catch_signals(cancel: &Cancel, action: OnInterrupt) {
    let (cancel, mut first) = (cancel.clone(), None);
    let _ = ctrlc::set_handler(move || {
        if first.get_or_insert_with(Instant::now).elapsed() > SAME_REQUEST {
            process::exit(INTERRUPTED);
        }
        cancel.cancel();
        if action == OnInterrupt::Exit {
            thread::sleep(SAME_REQUEST);
            process::exit(INTERRUPTED);
        }
    });
}

/// Ends the process with a message before the system would kill it.
pub fn limit_memory(cancel: Cancel) -> Result<(), Error> {
    if address_space() < LEAST_ADDRESS_SPACE {
        let message = "there is too little address space for the stack";
        return Err(Error::with_help(message, "allow a gigabyte or more with `ulimit -v`"));
    }
    let _ = thread::Builder::new().spawn(move || {
        let Some(used) = wait_for_memory_limit() else { return };
        let message = format!("out of memory, with {} MB in use", used >> 20);
        let help = "narrow the question, with --assume or --max-list, or allow more memory";
        let exit = console::fail(&Error::Undecided(Diagnostic::new(message).with_help(help)));
        cancel.cancel();
        // Lets solvers be stopped.
        thread::sleep(3 * MEMORY_INTERVAL);
        process::exit(exit.code().into());
    });
    Ok(())
}

fn address_space() -> u64 {
    #[cfg(target_os = "linux")]
    return rlimit::Resource::AS.get_soft().unwrap_or(u64::MAX);
    #[cfg(not(target_os = "linux"))]
    u64::MAX
}

/// Gives the bytes that are in use by then.
fn wait_for_memory_limit() -> Option<u64> {
    thread::sleep(MEMORY_INTERVAL);
    let (mut system, id) = (System::new(), sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let resident = system.cgroup_limits().map_or(system.total_memory(), |it| it.total_memory);
    let address_space = address_space();
    loop {
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory);
        let (used, mapped) = system.process(id).map(|it| (it.memory(), it.virtual_memory()))?;
        // An array that doubles needs room all at once.
        if used > resident / 4 * 3 || mapped + used / 2 > address_space {
            return Some(used);
        }
        thread::sleep(MEMORY_INTERVAL);
    }
}
