//! What a concrete run may use outside the machine.

use std::sync::Arc;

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
}

pub trait Listener {
    fn print(&self, text: &str);
    fn warn(&self, warning: &Diagnostic);
}
