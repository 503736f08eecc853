//! What every layer of Casuist shares: the core language, exact numbers, dates and source places.
//!
//! Internal to Casuist: nothing here is a stable API.

pub mod calendar;
pub mod condition;
mod datum;
mod diagnostic;
mod failure;
pub mod files;
pub mod frontend;
pub mod ir;
mod number;
pub mod pairing;
mod shape;
mod source;
pub mod text;

pub use datum::{Datum, DynamicDatum, FunctionTable};
pub use diagnostic::{Diagnostic, Location, nearest_name};
pub use failure::{Cause, Failure, FailureKind};
pub use number::{Number, float_to_text};
pub use shape::{Case, Field, FunctionShape, RecordShape, Shape, VariantShape};
pub use source::{Heading, Source, SourceId, SourceKind, Sources, Span};

/// Runs deeply recursive work with at least this much stack. Untouched pages cost nothing.
pub fn with_stack<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(bytes, bytes, work)
}
