//! What a concrete run may use outside the machine.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use casuist_core::Diagnostic;
use casuist_smt::SolverSetup;

#[derive(Clone, Default)]
pub struct Surroundings {
    /// For a program that asks questions of its own.
    pub solver: Option<SolverSetup>,
    /// Whether a warning ends the run, as a failure.
    pub is_strict: bool,
    /// Hears what is printed as the run goes. Without one, it is kept.
    pub listener: Option<Arc<dyn Listener>>,
    /// Takes the place of the limit on steps.
    pub deadline: Option<Instant>,
}

impl Surroundings {
    pub(crate) fn reason_to_stop(&self) -> Option<&'static str> {
        if self.solver.as_ref().is_some_and(|it| it.interrupted.load(Relaxed)) {
            return Some("the run was interrupted");
        }
        self.deadline.is_some_and(|it| Instant::now() >= it).then_some("the time limit was reached")
    }
}

pub trait Listener {
    fn print(&self, text: &str);
    fn warn(&self, warning: &Diagnostic);
}
