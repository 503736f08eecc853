//! Files, loaded programs, settings and the solver, with one typed method for each question.
//!
//! Options go in and a report of `casuist_report` comes out. What happens meanwhile is told to an
//! [`Observer`]; nothing here prints or exits.
//!
//! Internal to Casuist: nothing here is a stable API.

mod baseline;
mod boundary;
mod cancel;
mod config;
mod context;
mod event;
mod existing;
mod files;
mod index;
mod input;
mod languages;
mod loaded;
mod opened;
mod options;
mod origin;
mod output;
mod pair;
mod population;
mod project;
mod questions;
mod search;
mod solver;
mod stamp;
mod sync;
mod walk;
mod watch;
mod workspace;

pub use cancel::Cancel;
pub use event::{Event, Observer};
pub use files::Files;
pub use index::{Home, Index};
pub use input::TextInput;
pub use input::json::JsonInput;
pub use languages::is_source;
pub use loaded::Loaded;
pub use opened::Opened;
pub use options::{Options, Search, seconds};
pub use population::Population;
pub use project::Job;
pub use questions::check::{Check, Kept};
pub use questions::diff::Diff;
pub use questions::mutate::Mutate;
pub use questions::reach::{Reach, rule::ReachedRule, target::Target};
pub use questions::replay::{Replay, ReplayMode};
pub use questions::run::Run;
pub use questions::schedule::Schedule;
pub use questions::solve::{Nearest, Solve};
pub use questions::tests::{SuiteOutput, Tests};
pub use stamp::Stamp;
pub use watch::Watcher;
pub use workspace::{STACK_BYTES, Workspace};
