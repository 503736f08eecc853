//! The questions that Casuist answers, each from a program to a typed report.
//!
//! Internal to Casuist: nothing here is a stable API.

mod assertions;
mod chances;
mod check;
mod contrast;
mod derivation;
mod diff;
mod error;
mod existing;
mod figures;
mod goals;
mod household;
mod mutate;
mod mutations;
mod optimum;
mod options;
mod outcome;
mod population;
mod prefer;
mod question;
mod queue;
mod reach;
mod replay;
mod rules;
mod schedule;
mod sites;
mod solve;
mod strategy;
mod suite;

pub use assertions::{Compared, FailedAssertion, failed_assertions};
pub use casuist_machine::{Listener, Surroundings};
pub use casuist_search::concolic::{Share, Trail};
pub use casuist_search::merge::When;
pub use casuist_search::{Assumed, Bound, Conditions, Monitor, Open, Progress, Proof};
pub use casuist_smt::{Refutations, SolverSetup, Solvers};
pub use check::accepted::{AcceptedInputs, Judgement};
pub use check::{
    BrokenPrecondition, CheckReport, DeadRule, Finding, OddFact, Oddity, RepeatedRule, Witness,
};
pub use contrast::contrast;
pub use derivation::{Applied, Derivation, Step, derive};
pub use diff::focus::{by_importance, main_input, main_output};
pub use diff::{DiffReport, Difference, Effect, Extreme, Outputs, Shift, diff, diff_joined};
pub use error::{Error, Remedy};
pub use existing::{Test, Unfit};
pub use figures::figure_names;
pub use goals::Goal;
pub use household::{Part, parts_named, with_values};
pub use mutate::{Fate, Mutant, MutateReport};
pub use optimum::Standing;
pub use options::{Cover, Options, Strategy};
pub use outcome::{Outcome, Stats, Verdict};
pub use population::{Ending, RowRunner, Specialised, longest_list};
pub use prefer::Preference;
pub use question::Analysis;
pub use reach::{Arrival, LineOrName, ReachReport, Target, lines_with_code, names_with_code};
pub use replay::{Call, Case, Fault, Run, Runner, function_outputs};
pub use rules::{ExceptionTree, Rank, exception_trees, rules_applied, rules_ruled_out};
pub use schedule::{Axis, Form, Jump, Piece, PieceResult, Schedule, Values};
pub use solve::{Direction, Optimum, Solution, SolveReport, nearest};
pub use strategy::unsuited;
pub use suite::{Bookmark, Existing, PathSink, PathsReport, Status, TestsReport};
