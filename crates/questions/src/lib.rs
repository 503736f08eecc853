//! The questions that Casuist answers, each from a program to plain data.
//!
//! Internal to Casuist: nothing here is a stable API.

mod check;
mod diff;
mod goals;
mod jobs;
mod ladder;
mod mutate;
mod options;
mod report;
mod run;
mod sites;
mod suite;

pub use casuist_search::{Monitor, Progress};
pub use check::check;
pub use diff::diff;
pub use mutate::mutate;
pub use options::{Cover, Options, Strategy};
pub use report::*;
pub use run::{Runner, function_outputs};
pub use suite::tests;
