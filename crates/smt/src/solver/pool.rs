//! The one owner of solver processes.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

use super::answers::Answers;
use super::process::Process;
use super::{Refutations, Undecided};

/// Starting a process costs about 10 ms, and an idle one holds about 30 MB.
const MAX_IDLE: usize = 8;

/// Starts solver processes, and keeps those that are handed back for the next search.
pub struct Solvers {
    command: Vec<String>,
    pub(super) refutations: Option<Arc<dyn Refutations>>,
    idle: Mutex<Vec<Process>>,
    pub(super) answers: Answers,
}

impl std::fmt::Debug for Solvers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Solvers").field(&self.command).finish()
    }
}

impl Solvers {
    /// `command` is a program and its arguments, and reads SMT-LIB 2 from standard input.
    /// `refutations` is given each query that is found unsatisfiable.
    pub fn new(command: Vec<String>, refutations: Option<Arc<dyn Refutations>>) -> Solvers {
        Solvers { command, refutations, idle: Mutex::default(), answers: Answers::default() }
    }

    /// A process with nothing declared, which `interrupted` stops.
    pub(super) fn take(&self, interrupted: Arc<AtomicBool>) -> Result<Process, Undecided> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let process = idle.map_or_else(|| Process::start(&self.command), Ok);
        let mut process = process
            .map_err(|error| Undecided::Broke(format!("it could not be started: {error}")))?;
        process.interrupt_on(interrupted);
        Ok(process)
    }

    pub(super) fn hand_back(&self, mut process: Process) {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        if idle.len() < MAX_IDLE && process.send("(reset)\n").is_ok() {
            idle.push(process);
        }
    }
}
