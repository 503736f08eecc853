//! One search's use of a solver process, which is replaced whenever it is lost.

use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::process::Process;
use super::{Solvers, Undecided};

#[derive(Clone, Debug)]
pub struct SolverSetup {
    pub solvers: Arc<Solvers>,
    /// No call is made or awaited past this.
    pub deadline: Instant,
    pub interrupted: Arc<AtomicBool>,
}

/// The process is taken when it is first needed.
pub(super) struct Connection {
    pub setup: SolverSetup,
    process: Option<Process>,
    pub time: Duration,
}

impl Connection {
    pub(super) fn new(setup: SolverSetup) -> Connection {
        Connection { setup, process: None, time: Duration::ZERO }
    }

    /// Whether a process still holds what it was told.
    pub(super) fn is_open(&self) -> bool {
        self.process.is_some()
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        self.setup.interrupted.load(Relaxed) || Instant::now() >= self.setup.deadline
    }

    /// Sends commands of which only the last answers.
    pub(super) fn ask(
        &mut self,
        commands: &str,
        wait: Option<Duration>,
    ) -> Result<String, Undecided> {
        let started = Instant::now();
        let SolverSetup { solvers, deadline, interrupted } = &self.setup;
        let mut process =
            self.process.take().map_or_else(|| solvers.take(interrupted.clone()), Ok)?;
        let reply =
            process.ask(commands, wait.map_or(*deadline, |wait| (started + wait).min(*deadline)));
        self.time += started.elapsed();
        self.process = reply.is_ok().then_some(process);
        reply.map_err(|error| match error.kind() {
            ErrorKind::TimedOut if self.is_out_of_time() => Undecided::OutOfTime,
            ErrorKind::TimedOut => Undecided::Hung,
            _ => Undecided::Broke("it crashed".into()),
        })
    }

    /// As [`Connection::ask`], for commands that end in `check-sat`.
    pub(super) fn check(
        &mut self,
        commands: &str,
        wait: Option<Duration>,
    ) -> Result<bool, Undecided> {
        match self.ask(commands, wait)?.trim() {
            "sat" => Ok(true),
            "unsat" => Ok(false),
            "unknown" => Err(Undecided::GaveUp),
            other => {
                Err(self.lose(format!("it answered `{}`", other.lines().next().unwrap_or(""))))
            }
        }
    }

    /// Ends a process that cannot be trusted.
    pub(super) fn lose(&mut self, why: String) -> Undecided {
        self.process = None;
        Undecided::Broke(why)
    }

    /// Lets another search have the process.
    pub(super) fn release(&mut self) {
        self.process.take().into_iter().for_each(|process| self.setup.solvers.hand_back(process));
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.release();
    }
}
