//! The Catala front end: source text in, core programs out, and values back to text.
//!
//! Internal to Casuist: nothing here is a stable API.

mod check;
mod command;
mod dialect;
mod library;
mod load;
mod lower;
mod model;
mod notation;
mod problem;
mod project;
mod syntax;

use std::path::{Path, PathBuf};

use casuist_core::condition::Condition;
use casuist_core::files::FileSystem;
use casuist_core::frontend::*;
use casuist_core::ir::{Program, Signature};
use casuist_core::{Datum, Diagnostic, Location, Shape, with_stack};
use serde_json::Value as Json;

use dialect::Dialect;
use model::{ModuleId, ScopeId, World};
use notation::{JsonReader, JsonWriter, Printer, ScalarReader};

/// Enough for the deepest nesting that the parser accepts, even without optimisation.
const STACK_BYTES: usize = 64 << 20;

/// Reading a number takes more than linear time.
const MAX_DIGITS: usize = 100_000;

pub struct Catala;

impl Language for Catala {
    fn claims(&self, path: &Path) -> bool {
        Dialect::of_path(path).is_some()
    }

    fn load(&self, path: &Path, options: &LoadOptions) -> Result<Box<dyn Unit>, Rejection> {
        let (world, root, warnings) = with_stack(STACK_BYTES, || load::load(path, options))?;
        let all = (0..world.scopes.len()).map(ScopeId);
        let scopes: Vec<ScopeId> = all.filter(|&id| world[id].module == root).collect();
        let entries = scopes.iter().map(|&id| EntryInfo {
            name: world[id].name.to_string(),
            location: world.sources.locate(world[id].name.span),
            is_test: world[id].is_test,
        });
        // What is loaded later sees the folders as they are then.
        let options = LoadOptions { listings: Default::default(), ..options.clone() };
        let entries = entries.collect();
        Ok(Box::new(Law { entries, world, root, scopes, warnings, options }))
    }

    fn includes(&self, path: &Path, files: &dyn FileSystem) -> Vec<PathBuf> {
        load::includes(path, files)
    }
}

struct Law {
    world: World,
    root: ModuleId,
    entries: Vec<EntryInfo>,
    /// One for each entry.
    scopes: Vec<ScopeId>,
    warnings: Vec<Diagnostic>,
    options: LoadOptions,
}

impl Law {
    fn scalars(&self, conventions: Conventions) -> ScalarReader {
        ScalarReader { dialect: self.world[self.root].dialect, conventions }
    }

    fn printer(&self) -> Printer<'_> {
        Printer::new(&self.world, self.root)
    }
}

impl Unit for Law {
    fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    fn entries(&self) -> &[EntryInfo] {
        &self.entries
    }

    fn blocks(&self, entry: usize) -> Vec<Location> {
        let blocks = self.world[self.scopes[entry]].blocks.iter();
        blocks.map(|&name| self.world.sources.locate(name)).collect()
    }

    fn lower(&self, entry: usize, framing: &Framing) -> Result<Program, Vec<Diagnostic>> {
        with_stack(STACK_BYTES, || lower::entry(&self.world, self.scopes[entry], framing))
    }

    fn fits(&self, entry: usize, condition: &str) -> bool {
        with_stack(STACK_BYTES, || lower::fits(&self.world, self.scopes[entry], condition))
    }

    fn takes_type(&self, entry: usize, name: &str) -> bool {
        lower::takes_type(&self.world, self.scopes[entry], name)
    }

    fn lower_pair(
        &self,
        entry: usize,
        inputs: &Program,
        runs: [&Program; 2],
        framing: &Framing,
    ) -> Result<Program, Vec<Diagnostic>> {
        with_stack(STACK_BYTES, || {
            lower::pair(&self.world, self.scopes[entry], inputs, runs, framing)
        })
    }

    fn read_inputs(
        &self,
        signature: &Signature,
        json: &Json,
        partial: bool,
    ) -> Result<Vec<Option<Datum>>, JsonError> {
        JsonReader::of_inputs(self.scalars(Conventions::default())).inputs(signature, json, partial)
    }

    fn write_inputs(&self, signature: &Signature, inputs: &[Datum]) -> Json {
        JsonWriter::Input.inputs(signature, inputs)
    }

    fn read_value(&self, shape: &Shape, json: &Json) -> Result<Datum, JsonError> {
        JsonReader::OUTPUT.value(shape, json)
    }

    fn read_text(
        &self,
        shape: &Shape,
        text: &str,
        conventions: Conventions,
    ) -> Result<Datum, TextError> {
        self.scalars(conventions).cell(shape, text)
    }

    fn write_value(&self, shape: &Shape, value: &Datum) -> Json {
        JsonWriter::Output(self.world[self.root].dialect).value(shape, value)
    }

    fn show_value(&self, shape: &Shape, value: &Datum) -> String {
        self.printer().value(shape, value)
    }

    fn show_condition(&self, signature: &Signature, condition: &Condition) -> String {
        notation::show_condition(&self.printer(), signature, condition)
    }

    fn write_tests(
        &self,
        entry: usize,
        tests: &[TestCase],
        destination: Option<&Path>,
    ) -> Result<String, Diagnostic> {
        notation::test_file(&self.world, self.scopes[entry], tests, destination, &self.options)
    }

    fn write_inline_test(
        &self,
        entry: usize,
        inputs: &[Datum],
        purpose: &str,
        file: &Path,
    ) -> Option<String> {
        notation::inline_test(&self.world, self.scopes[entry], inputs, purpose, file)
    }
}
