//! The narrow strategy, for dynamic programs: an unknown takes shape only as it is looked at.
//!
//! An [`Explorer`] lists real paths, fairly and small ones first. An [`AbstractInterpreter`] covers every run with
//! finitely many paths, by summarising recursion and mutable state.

mod abstract_interpreter;
mod abstraction;
mod classes;
mod explorer;
mod frontier;
mod instantiation;
mod spelling;
mod walker;

pub use abstract_interpreter::{AbstractInterpreter, Attempt};
pub use explorer::{Ending, Explorer, Outcome, Side};
