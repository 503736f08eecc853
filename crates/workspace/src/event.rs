//! What a workspace tells its caller while it works.

use std::sync::Arc;

use casuist_analysis::Monitor;
use casuist_core::Diagnostic;
use casuist_report::check;

/// It may be called from any thread.
pub type Observer = Arc<dyn Fn(Event) + Send + Sync>;

pub enum Event<'a> {
    Warning(&'a Diagnostic),
    Note(&'a str),
    /// No solver was found, for this reason, and the pinned one is about to be downloaded.
    Installing(&'a str),
    /// From now on there may be searches, which cancelling ends with what they have found.
    SolverFound,
    /// A search of this name begins. Its monitor gives its progress.
    Started(&'a str, &'a Arc<Monitor>),
    Finished,
    /// `check` gives up on a file or an entry, for a reason that it has not told before.
    NotChecked(&'a check::Problem),
    /// `check` on a file has the final result of the entry at this index.
    Checked(&'a check::Report, usize),
    /// The program under `run` prints this.
    Printed(&'a str),
    /// `replay` found a case that no longer holds, described here.
    Mismatch(&'a str),
}
