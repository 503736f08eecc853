//! The Racket front end: a reader, a hygienic expander, and a library written in Racket.
//!
//! Internal to Casuist: nothing here is a stable API.

mod collections;
mod dependencies;
mod expand;
mod library;
mod loading;
mod lower;
mod outline;
mod project;
mod rackunit;
mod stage;
mod tree;
mod unit;
mod witness;

use std::path::Path;

use casuist_core::frontend::{Language, LoadOptions, Rejection, Unit};
use casuist_racket_syntax::{read, syntax};

pub struct Racket;

impl Language for Racket {
    fn claims(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rkt"))
    }

    fn load(&self, path: &Path, options: &LoadOptions) -> Result<Box<dyn Unit>, Rejection> {
        let project = project::Project::load(path, options)?;
        Ok(Box::new(unit::RacketUnit::new(project)))
    }
}
