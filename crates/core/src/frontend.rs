//! What a language gives the engine: its programs in the core language, and its notation for values.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value as Json;

use crate::condition::Condition;
use crate::files::{Disk, FileSystem, Listings};
use crate::ir::{Program, Signature};
use crate::{Datum, Diagnostic, Location, Shape};

pub trait Language: Sync {
    /// Whether the file's name says that it is in this language.
    fn claims(&self, path: &Path) -> bool;

    /// Reads and checks a file with all that it includes or imports.
    fn load(&self, path: &Path, options: &LoadOptions) -> Result<Box<dyn Unit>, Rejection>;

    /// The files whose text is part of this one, and which are therefore not loaded alone.
    fn includes(&self, _path: &Path, _files: &dyn FileSystem) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// The errors of a file that does not load, with what could be read in spite of them.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub errors: Vec<Diagnostic>,
    /// The entries whose declarations parsed. None of them can be lowered.
    pub entries: Vec<EntryInfo>,
}

impl From<Vec<Diagnostic>> for Rejection {
    fn from(errors: Vec<Diagnostic>) -> Rejection {
        Rejection { errors, entries: Vec::new() }
    }
}

impl From<Diagnostic> for Rejection {
    fn from(error: Diagnostic) -> Rejection {
        vec![error].into()
    }
}

#[derive(Clone, Debug)]
pub struct LoadOptions {
    pub files: Arc<dyn FileSystem>,
    /// Further folders in which to look for modules.
    pub include_dirs: Vec<PathBuf>,
    /// By module name. An external module that is not here is an unknown function.
    pub externals: BTreeMap<String, ExternalModule>,
    /// Without this, a module's command is not run: its functions are unknown, with a warning.
    pub allow_commands: bool,
    pub listings: Listings,
}

impl Default for LoadOptions {
    fn default() -> LoadOptions {
        LoadOptions {
            files: Arc::new(Disk),
            include_dirs: Vec::new(),
            externals: BTreeMap::new(),
            allow_commands: false,
            listings: Listings::default(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ExternalModule {
    pub implementation: Option<Implementation>,
    /// Which functions are declared never to fail.
    pub total: Totality,
}

#[derive(Clone, Debug)]
pub enum Implementation {
    /// A module in the program's own language, analysed in place of the external one.
    StandIn(PathBuf),
    /// A program and its arguments, run in `directory`, that answers calls as JSON lines.
    Command { words: Vec<String>, directory: PathBuf },
}

#[derive(Clone, Debug, Default)]
pub enum Totality {
    #[default]
    None,
    All,
    Functions(Vec<String>),
}

/// A loaded, well-formed file.
pub trait Unit: Send + Sync {
    fn warnings(&self) -> &[Diagnostic];

    /// The entries of the file and of the files that it includes, in source order.
    fn entries(&self) -> &[EntryInfo];

    /// The entry that stands for running the file itself. `check` takes it only if it is the first.
    /// Any that follow it run a part of the file, and are taken only by name.
    fn body(&self) -> Option<usize> {
        None
    }

    /// Where an entry is defined in blocks apart from its declaration: its name at the head of each.
    fn blocks(&self, _entry: usize) -> Vec<Location> {
        Vec::new()
    }

    /// Translates one of [`Unit::entries`], with all that it reaches.
    fn lower(&self, entry: usize, framing: &Framing) -> Result<Program, Vec<Diagnostic>>;

    /// Whether this is a condition on the inputs of the entry, which has every name that it uses.
    fn fits(&self, entry: usize, condition: &str) -> bool {
        let framing = Framing { assume: vec![condition.to_owned()], ..Framing::default() };
        self.lower(entry, &framing).is_ok()
    }

    /// Whether an input of the entry may hold a value of the named type, at any depth.
    fn takes_type(&self, _entry: usize, _name: &str) -> bool {
        false
    }

    /// One program that makes both runs. `inputs` is a program of [`crate::pairing`], and the
    /// framing's expressions are over `old.NAME`, `new.NAME` and the shared inputs.
    fn lower_pair(
        &self,
        _entry: usize,
        _inputs: &Program,
        _runs: [&Program; 2],
        _framing: &Framing,
    ) -> Result<Program, Vec<Diagnostic>> {
        let error = Diagnostic::new("a condition over two runs needs a typed program");
        Err(vec![error.with_help("write a function that makes both calls, and check that")])
    }

    /// Reads an object of inputs, in the signature's order. Unknown fields are refused. A missing
    /// field is `None`, and is refused if it is required and `partial` is false.
    fn read_inputs(
        &self,
        signature: &Signature,
        json: &Json,
        partial: bool,
    ) -> Result<Vec<Option<Datum>>, JsonError>;

    /// The object that [`Unit::read_inputs`] reads back.
    fn write_inputs(&self, signature: &Signature, inputs: &[Datum]) -> Json;

    /// The fields of a case, beside `input`, that say more of its inputs. [`Unit::read_inputs`]
    /// takes them in one object with `input`.
    fn write_setting(&self, _inputs: &[Datum]) -> serde_json::Map<String, Json> {
        Default::default()
    }

    /// Inputs that were written for an entry of another name, as inputs of this one.
    fn adopt_inputs(&self, _entry: usize, _written_for: &str, inputs: &[Datum]) -> Vec<Datum> {
        inputs.to_vec()
    }

    /// Reads a value in either its input or its output form.
    fn read_value(&self, shape: &Shape, json: &Json) -> Result<Datum, JsonError>;

    /// Reads a value as people write it in a table.
    fn read_text(&self, _shape: &Shape, _text: &str, _: Conventions) -> Result<Datum, TextError> {
        Err(TextError::Unreadable("a table needs a typed program".into()))
    }

    /// A value in its output form.
    fn write_value(&self, shape: &Shape, value: &Datum) -> Json;

    /// A value as the language writes it, on one line.
    fn show_value(&self, shape: &Shape, value: &Datum) -> String;

    /// An expression that [`Framing::assume`] accepts for the same entry.
    fn show_condition(&self, signature: &Signature, condition: &Condition) -> String;

    /// A test file in the language, to be saved at `destination` if that is known.
    fn write_tests(
        &self,
        entry: usize,
        tests: &[TestCase],
        destination: Option<&Path>,
    ) -> Result<String, Diagnostic>;

    /// Lines to add to `file`, one of the unit's own, that run the entry on these inputs as a test.
    /// `None` if the language cannot write that.
    fn write_inline_test(
        &self,
        _entry: usize,
        _inputs: &[Datum],
        _purpose: &str,
        _file: &Path,
    ) -> Option<String> {
        None
    }
}

#[derive(Clone, Debug)]
pub struct EntryInfo {
    pub name: String,
    pub location: Location,
    /// Marked in the source as a test.
    pub is_test: bool,
}

/// What the user adds to an entry without editing it.
#[derive(Clone, Debug, Default)]
pub struct Framing {
    /// Conditions on the inputs.
    pub assume: Vec<String>,
    /// The name of a type, and a condition on each value of that type within the inputs.
    pub assume_of_types: Vec<(String, String)>,
    /// Whether the assertions of called scopes that speak of their inputs alone are preconditions.
    pub assumes_callees: bool,
    /// The declaration of an entry whose calls a run is to show: see [`crate::ir::Variable::WATCHED`].
    pub watched: Option<Location>,
    /// Properties of the inputs and outputs, asserted after the entry has run.
    pub ensure: Vec<String>,
    /// The name by which messages cite the text of `ensure`.
    pub ensure_source: &'static str,
    pub assertions: AssertionPolicy,
    /// Assertions, in any scope, that are preconditions whatever the policy.
    pub assume_assertions: Vec<SourceLine>,
    /// Assertions that are checked whatever the policy.
    pub check_assertions: Vec<SourceLine>,
    /// Modules, or `module:name`, that stand for anything that meets their contracts.
    pub opaque: Vec<String>,
    /// Whether unknown functions give equal results for equal arguments.
    pub pure_callbacks: bool,
    /// For an entry that makes up its own client: the one to take instead.
    pub client: Option<String>,
    /// Whether equal code on two lines must stay two pieces of code, each with its landmarks.
    pub keeps_lines_apart: bool,
    /// Whether the runs that are wanted are those that meet `ensure`: each of one call of the entry.
    pub is_inverted: bool,
    /// A number to compute from the inputs and outputs, as a last output. Typed programs only.
    pub objective: Option<String>,
    /// In a dynamic language: a second entry to run on the same input, and assert agreement with.
    pub rival: Option<Rival>,
}

#[derive(Clone, Debug)]
pub struct Rival {
    pub path: PathBuf,
    pub entry: String,
}

/// Which assertions of the entry are preconditions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AssertionPolicy {
    /// Those that speak of inputs alone.
    #[default]
    Auto,
    /// All.
    Assume,
    /// None.
    Check,
}

#[derive(Clone, Debug)]
pub struct SourceLine {
    pub path: PathBuf,
    pub line: u32,
}

/// JSON that is well formed but does not fit the shape.
#[derive(Clone, Debug)]
pub struct JsonError {
    /// Keys and array indices, from the root to the offending value.
    pub path: Vec<String>,
    pub message: String,
    pub help: Option<String>,
}

/// One case of a suite, for [`Unit::write_tests`].
#[derive(Clone, Debug)]
pub struct TestCase {
    pub inputs: Vec<Datum>,
    /// The outputs in the signature's order, or a description of the failure.
    pub expected: Result<Vec<Datum>, String>,
    /// What the case is there for.
    pub purpose: Vec<String>,
}

/// What is known of how a table writes its numbers and dates.
#[derive(Clone, Copy, Default)]
pub struct Conventions {
    /// The decimal mark, if the user has stated it.
    pub decimal_mark: Option<char>,
    /// Likewise whether the day comes before the month.
    pub day_first: Option<bool>,
    /// Whether its cells are divided by semicolons, as they are where decimals have a comma.
    pub has_semicolons: bool,
}

#[derive(Clone, Debug)]
pub enum TextError {
    Unreadable(String),
    Ambiguous { readings: String, remedy: Ambiguity },
}

/// What would settle a text's meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ambiguity {
    DecimalMark,
    DateOrder,
    Century,
}
