//! The narrow strategy, for untyped programs: an unknown takes shape only as it is looked at.
//!
//! A [`Seeker`] lists real paths, fairly and small ones first. A [`Proof`] covers every run with
//! finitely many paths, by summarising recursion and mutable state.

mod abstraction;
mod classes;
mod frontier;
mod instantiation;
mod proof;
mod seeker;
mod walker;

pub use proof::{Attempt, Proof};
pub use seeker::{Ending, Outcome, Seeker, Side};
