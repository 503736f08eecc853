//! Racket's reader and syntax objects, which the expander and the Typed Rosette checker share.
//!
//! Internal to Casuist: nothing here is a stable API.

pub mod read;
pub mod syntax;
