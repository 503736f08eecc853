//! The limit on memory: the command ends with a message before the system would kill it.

use std::fs;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use casuist_core::Diagnostic;

use crate::exit::Error;

const INTERVAL: Duration = Duration::from_millis(10);

/// Watches the process until the sender hangs up. Only Linux says what it needs to know.
pub fn watch_until(finished: &Receiver<()>) -> Result<(), Error> {
    let mut limits = None;
    while finished.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
        let limits: &Limits = limits.get_or_insert_with(Limits::read);
        let status = read("/proc/self/status");
        let [mapped, used] = ["VmSize:", "VmRSS:"].map(|it| number_after(it, &status).map(kilo));
        let (Some(mapped), Some(used)) = (mapped, used) else { break };
        // An array that doubles needs room all at once.
        if used > limits.resident / 4 * 3 || mapped + used / 2 > limits.address_space {
            let message = format!("out of memory, with {} MB in use", used >> 20);
            let help = "narrow the question, with --assume or --max-list, or allow more memory";
            return Err(Error::Undecided(Diagnostic::new(message).with_help(help)));
        }
    }
    Ok(())
}

/// In bytes.
struct Limits {
    resident: u64,
    address_space: u64,
}

impl Limits {
    fn read() -> Limits {
        let machine = number_after("MemTotal:", &read("/proc/meminfo")).map(kilo);
        let container = number_after("", &read("/sys/fs/cgroup/memory.max"));
        let address_space = number_after("Max address space", &read("/proc/self/limits"));
        Limits {
            resident: machine.into_iter().chain(container).min().unwrap_or(u64::MAX),
            address_space: address_space.unwrap_or(u64::MAX),
        }
    }
}

fn read(path: &str) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

fn kilo(count: u64) -> u64 {
    count << 10
}

fn number_after(label: &str, text: &str) -> Option<u64> {
    text.split_once(label)?.1.split_whitespace().next()?.parse().ok()
}
