//! The typed result of each question, and the formats that it is rendered in. Nothing here prints.
//!
//! A question's module has a `Report`, which holds the engine's result with the entry that it is
//! about, and a `Data`, which is its JSON. [`schema`] derives `schemas/` from the latter.
//!
//! Internal to Casuist: nothing here is a stable API.

pub mod baseline;
pub mod case;
pub mod check;
pub mod combine;
pub mod conditions;
pub mod diff;
mod digest;
mod entry;
pub mod error;
mod exit;
pub mod html;
pub mod json;
pub mod junit;
pub mod mutate;
pub mod population;
pub mod project;
pub mod reach;
mod render;
pub mod replay;
pub mod run;
pub mod sarif;
pub mod schedule;
pub mod schema;
pub mod shard;
pub mod solve;
pub mod suite;
pub mod tests;
pub mod text;
pub mod wording;

pub use digest::digest;
pub use entry::{Entry, File, Loading, Pair};
pub use error::{Error, Result};
pub use exit::Exit;
pub use render::{Render, View};
