//! The backward strategy, after "Higher-Order Demand-Driven Symbolic Evaluation" by Palmer, Park,
//! Smith and Weng: start at a place where the program may fail, the *target*, and look up only the
//! values that failing there depends on.
//!
//! A *context* is the stack of calls under way at the target. It grows outward by one caller at a
//! time, from a conservative call graph, and is dropped as soon as a necessary [`precondition`] of it
//! cannot hold. Once it reaches the entry, [`lookup`] decides those conditions exactly. Code whose
//! value is not needed is skipped, until a candidate fails to get past it.
//!
//! Every run that reaches the target agrees with some context and some thread of lookups in it. So
//! a search that runs out of both, and has left nothing open, is a proof.

mod abstract_value;
mod concrete;
mod effects;
mod flow;
mod layout;
mod lookup;
mod precondition;
mod schedule;
mod scope;
mod search;
mod stacks;
mod thread;
mod value;
mod world;

pub use scope::unhandled;
pub(crate) use search::Search;
pub(crate) use world::StaticFacts;
