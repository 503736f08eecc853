//! The four strategies: concolic, merge, narrow and backward.
//!
//! Internal to Casuist: nothing here is a stable API.

pub mod backward;
mod bounds;
pub mod concolic;
mod doubts;
mod explain;
mod formula;
mod monitor;
pub mod narrow;
mod problem;
mod prover;
mod threads;

pub use bounds::list_bounds;
pub use doubts::Doubts;
pub use explain::{Explanation, explain};
pub use formula::{Formula, Guarded};
pub use monitor::{Monitor, Progress};
pub use problem::{Candidate, FunctionOutput, Problem, Unknowns, function_outputs};
pub use prover::Prover;
pub use threads::on_threads;
