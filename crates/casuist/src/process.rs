//! What ends the process early: signals, and the limit on memory.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Once};
use std::time::Duration;
use std::{fs, process, thread};

use casuist_core::Diagnostic;
use casuist_report::Error;
use casuist_workspace::{Cancel, STACK_BYTES};
use signal_hook::consts::{SIGINT, SIGTERM};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::console;

/// Supervisors such as `timeout` signal both a process and its group, which is one request.
const SAME_REQUEST: Duration = Duration::from_secs(1);
const INTERRUPTED: i32 = 130;
const INTERVAL: Duration = Duration::from_millis(10);
/// The time that solvers are given to stop before the process ends.
const SOLVERS_STOP: Duration = Duration::from_millis(100);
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

/// Until this is called, a signal ends the process at once. Later calls do nothing. A hangup is left
/// alone, so that `nohup` works.
pub fn catch_signals(cancel: &Cancel, action: OnInterrupt) {
    static CATCHING: Once = Once::new();
    let (cancel, signalled) = (cancel.clone(), Arc::new(AtomicBool::new(false)));
    let flag = signalled.clone();
    let watch = move || {
        let wait = || {
            while !signalled.load(Relaxed) {
                thread::sleep(INTERVAL);
            }
        };
        wait();
        cancel.cancel();
        if action == OnInterrupt::Report {
            thread::sleep(SAME_REQUEST);
            signalled.store(false, Relaxed);
            wait();
        } else {
            thread::sleep(SOLVERS_STOP);
        }
        process::exit(INTERRUPTED);
    };
    CATCHING.call_once(|| {
        for signal in thread::Builder::new().spawn(watch).iter().flat_map(|_| [SIGINT, SIGTERM]) {
            let _ = signal_hook::flag::register(signal, flag.clone());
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
        thread::sleep(SOLVERS_STOP);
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
    thread::sleep(INTERVAL);
    let mut memory = Memory::new()?;
    loop {
        match memory.excess() {
            None => thread::sleep(INTERVAL),
            used => return used,
        }
    }
}

/// The process's memory, and the limits on it.
pub struct Memory {
    system: System,
    id: Pid,
    resident: u64,
    address_space: u64,
}

impl Memory {
    pub fn new() -> Option<Memory> {
        let (mut system, id) = (System::new(), sysinfo::get_current_pid().ok()?);
        system.refresh_memory();
        let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        let resident = group_limit(&groups, Path::new("/sys/fs/cgroup")).min(system.total_memory());
        Some(Memory { system, id, resident, address_space: address_space() })
    }

    /// The bytes in use, if they are too near a limit.
    pub fn excess(&mut self) -> Option<u64> {
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&[self.id]), false, memory);
        let process = self.system.process(self.id)?;
        let (used, mapped) = (process.memory(), process.virtual_memory());
        // An array that doubles needs room all at once.
        (used > self.resident / 4 * 3 || mapped + used / 2 > self.address_space).then_some(used)
    }
}

/// The least limit of the process's control group and those above it, in either version. A job of
/// Slurm or systemd has its own, and `sysinfo` reads only the root's.
fn group_limit(groups: &str, mount: &Path) -> u64 {
    let places =
        groups.lines().filter_map(|line| match line.split_once(':')?.1.split_once(':')? {
            ("", group) => Some((mount.to_owned(), group, "memory.max")),
            ("memory", group) => Some((mount.join("memory"), group, "memory.limit_in_bytes")),
            _ => None,
        });
    let files = places.flat_map(|(root, group, name)| {
        Path::new(group.trim_start_matches('/')).ancestors().map(move |it| root.join(it).join(name))
    });
    let limits = files.filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok());
    limits.min().unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_the_least_of_a_job_and_its_parents() {
        let mount = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("slurm/memory.max", "9000\n"),
            ("slurm/job/memory.max", "500\n"),
            ("slurm/job/step/memory.max", "max\n"),
            ("memory/job/memory.limit_in_bytes", "700\n"),
        ] {
            let path = mount.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, limit).unwrap();
        }
        let groups = ["0::/slurm/job/step\n", "5:cpu:/other\n4:memory:/job\n0::/\n", "0::/\n"];
        assert_eq!(groups.map(|it| group_limit(it, mount.path())), [500, 700, u64::MAX]);
    }
}
