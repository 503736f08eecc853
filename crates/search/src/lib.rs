//! The searches over a program's inputs, and the evidence that they give.
//!
//! Internal to Casuist: nothing here is a stable API.

pub mod backward;
pub mod concolic;
mod doubts;
mod evidence;
pub mod failures;
pub mod merge;
mod monitor;
pub mod narrow;
mod problem;
pub mod scheduler;
mod threads;

pub use doubts::Doubts;
pub use evidence::{Assumed, Bound, Conditions, Evidence, Open, Proof};
pub use monitor::{Monitor, Progress, Work};
pub use problem::{Candidate, FunctionOutput, Problem, Unknowns, function_outputs};
pub use threads::{beside_threads, on_threads};
