//! Hash-consed terms, and the stack of stages that decides whether they can hold.
//!
//! Every term is total: it has a value for all values of its unknowns.
//!
//! Internal to Casuist: nothing here is a stable API.

mod columns;
mod domain;
mod enclose;
mod evaluate;
mod model;
mod path;
mod solver;
mod term;

pub use columns::{Batch, Compiled, Compiler, Rows, Slot};
pub use domain::Domain;
pub use enclose::{Encloser, Enclosure, Line, Unclear};
pub use evaluate::Evaluator;
pub use model::Model;
pub use path::{Path, PathMemory};
pub use solver::{
    Answer, Assignment, Effort, ExactSolver, Query, Refutations, Solver, SolverSetup, SolverStats,
    Solvers, Undecided, smt_lib,
};
pub use term::{
    Application, Comparison, FloatOperation, Node, Range, SYMBOL, Sort, Term, Terms, Unknown,
    float_bits, float_from_bits,
};
