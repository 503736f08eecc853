//! The questions that Casuist answers, each from a program to plain data.
//!
//! Internal to Casuist: nothing here is a stable API.

mod check;
mod derivation;
mod diff;
mod figures;
mod goals;
mod jobs;
mod ladder;
mod mutate;
mod options;
mod prefer;
mod reach;
mod report;
mod rerun;
mod rules;
mod run;
mod sites;
mod solve;
mod strategy;
mod suite;
mod sweep;

pub use casuist_machine::{Listener, Surroundings};
pub use casuist_search::concolic::{Share, Trail};
pub use casuist_search::{Monitor, Progress};
pub use casuist_smt::{Refutations, SolverSetup};
pub use check::check;
pub use derivation::{Applied, Derivation, Step, derive};
pub use diff::{diff, diff_joined};
pub use figures::figure_names;
pub use mutate::{mutate, mutate_share};
pub use options::{Cover, Options, Strategy};
pub use prefer::{Polisher, Preference, preferred_start};
pub use reach::{
    Arrival, Place, ReachReport, ReachVerdict, Target, lines_with_code, names_with_code, reach,
};
pub use report::*;
pub use rules::{ExceptionTree, Rank, exception_trees, rules_applied, rules_ruled_out};
pub use run::{Runner, function_outputs};
pub use solve::{Direction, Optimum, Solution, SolveReport, SolveVerdict, Standing, solve};
pub use strategy::unsuited;
pub use suite::{Bookmark, PathSink, PathsReport, Status, paths, tests};
pub use sweep::{Sweep, sweep};
