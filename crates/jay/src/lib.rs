//! The front end for Jay and natodefa, the small untyped MLs of Palmer, Park, Smith and Weng's
//! "Higher-Order Demand-Driven Symbolic Evaluation" and of the tools that followed it.
//!
//! Internal to Casuist: nothing here is a stable API.

mod constructors;
mod lower;
mod notation;
mod syntax;

use std::path::Path;
use std::sync::Arc;

use casuist_core::condition::Condition;
use casuist_core::files::FileSystem;
use casuist_core::frontend::*;
use casuist_core::ir::{Program, Signature};
use casuist_core::{Datum, Diagnostic, Shape, Source, SourceKind, Sources, with_stack};
use serde_json::Value as Json;

use constructors::Constructors;
use lower::Parts;
use syntax::{Dialect, Problem, Tree};

/// Enough for the deepest nesting that the parser accepts, even without optimisation.
const STACK_BYTES: usize = 64 << 20;

type Checked<T> = Result<T, Vec<Diagnostic>>;

pub struct Jay;

impl Language for Jay {
    fn claims(&self, path: &Path) -> bool {
        Dialect::of_path(path).is_some()
    }

    fn load(&self, path: &Path, options: &LoadOptions) -> Result<Box<dyn Unit>, Rejection> {
        let dialect = Dialect::of_path(path).unwrap_or(Dialect::Jay);
        let (mut sources, files) = (Sources::default(), options.files.clone());
        let tree = with_stack(STACK_BYTES, || read(path, &*files, &mut sources))?;
        let mut constructors = Constructors::default();
        constructors.add_those_of(&tree);
        let location = sources.locate(tree[tree.root].span);
        let entry = EntryInfo { name: lower::ENTRY.into(), location, is_test: false };
        let script = Script { dialect, files, sources, tree, constructors, entries: [entry] };
        // Only lowering finds names that are not defined.
        match script.lower(0, &Framing::default()) {
            Ok(_) => Ok(Box::new(script)),
            Err(errors) => Err(Rejection { errors, entries: script.entries.into() }),
        }
    }
}

fn read(path: &Path, files: &dyn FileSystem, sources: &mut Sources) -> Checked<Tree> {
    let text = files.read(path).map_err(|error| vec![error])?;
    let source = Source::new(path.display().to_string(), text, SourceKind::File);
    parse(source, Dialect::of_path(path).unwrap_or(Dialect::Jay), sources)
}

fn parse(source: Source, dialect: Dialect, sources: &mut Sources) -> Checked<Tree> {
    let id = sources.add(source);
    syntax::parse(&sources.get(id).text, id, dialect).map_err(|problem| placed(problem, sources))
}

fn placed(Problem { span, message, help }: Problem, sources: &Sources) -> Vec<Diagnostic> {
    vec![Diagnostic { help, ..Diagnostic::new(message).at(sources.locate(span), "") }]
}

struct Script {
    dialect: Dialect,
    files: Arc<dyn FileSystem>,
    sources: Sources,
    tree: Tree,
    constructors: Constructors,
    entries: [EntryInfo; 1],
}

impl Unit for Script {
    fn warnings(&self) -> &[Diagnostic] {
        &[]
    }

    fn entries(&self) -> &[EntryInfo] {
        &self.entries
    }

    fn lower(&self, _: usize, framing: &Framing) -> Checked<Program> {
        with_stack(STACK_BYTES, || {
            let mut sources = self.sources.clone();
            let mut added = |flag: &str, texts: &[String]| -> Checked<Vec<Tree>> {
                let source =
                    |text: &String| Source::new(flag.into(), text.clone(), SourceKind::Argument);
                texts.iter().map(|text| parse(source(text), self.dialect, &mut sources)).collect()
            };
            let assume = added("--assume", &framing.assume)?;
            let ensure = added(framing.ensure_source, &framing.ensure)?;
            let rival = framing
                .rival
                .as_ref()
                .map(|it| read(&it.path, &*self.files, &mut sources))
                .transpose()?;
            let parts = Parts {
                program: &self.tree,
                assume: &assume,
                ensure: &ensure,
                rival: rival.as_ref(),
            };
            lower::program(&parts, &sources, &self.constructors)
                .map_err(|problem| placed(problem, &sources))
        })
    }

    fn read_inputs(
        &self,
        _: &Signature,
        json: &Json,
        _: bool,
    ) -> Result<Vec<Option<Datum>>, JsonError> {
        Ok(vec![Some(notation::read_stream(json)?)])
    }

    fn write_inputs(&self, _: &Signature, inputs: &[Datum]) -> Json {
        inputs.first().map_or_else(|| Json::Array(Vec::new()), |it| self.constructors.write(it))
    }

    fn read_value(&self, shape: &Shape, json: &Json) -> Result<Datum, JsonError> {
        match shape {
            Shape::List(_) => notation::read_stream(json),
            _ => self.constructors.read(json),
        }
    }

    fn write_value(&self, _: &Shape, value: &Datum) -> Json {
        self.constructors.write(value)
    }

    fn show_value(&self, _: &Shape, value: &Datum) -> String {
        self.constructors.show(value)
    }

    /// No expression names the elements of the stream.
    fn show_condition(&self, _: &Signature, _: &Condition) -> String {
        String::new()
    }

    fn write_tests(
        &self,
        _: usize,
        _: &[TestCase],
        _: Option<&Path>,
    ) -> Result<String, Diagnostic> {
        Err(Diagnostic::new("Jay has no test files").with_help("use `--emit jsonl`"))
    }
}
