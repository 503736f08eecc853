//! The one checker. It describes what a program does in a line or a few, and compares that text.
//!
//! | Outcome | Description |
//! |---|---|
//! | Outputs | Their values, with `, ` between them |
//! | A failure | `KIND at SOURCE TEXT`, or `conflict`, or `gap in VARIABLE` |
//! | An unknown function or a limit | `stuck: REASON` |
//! | A rejection | `FILE:LINE: MESSAGE`, once for each error |
//!
//! In what is expected, `…` stands for any text.

use std::path::PathBuf;

use casuist_catala::Catala;
use casuist_core::frontend::{Framing, Language, LoadOptions};
use casuist_core::{Cause, Datum, Diagnostic};
use casuist_machine::{Interpreter, Stop};
use tempfile::TempDir;

/// A folder of files. The last scope of the first file is run.
pub struct Project {
    folder: TempDir,
    main: String,
    pub options: LoadOptions,
    pub input: &'static str,
}

impl Project {
    pub fn new(main: &str, text: impl AsRef<[u8]>) -> Project {
        let folder = tempfile::tempdir().unwrap();
        Project { folder, main: main.into(), options: LoadOptions::default(), input: "{}" }
            .with(main, text)
    }

    pub fn with(self, name: &str, text: impl AsRef<[u8]>) -> Project {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    #[track_caller]
    pub fn gives(&self, expected: &str) {
        let actual = self.outcome().unwrap_or_else(|errors| lines(&errors));
        let actual = actual.replace(self.path("").to_str().unwrap(), "");
        let text = std::fs::read(self.path(&self.main)).unwrap();
        let text = String::from_utf8_lossy(&text[..text.len().min(2000)]);
        assert!(fits(&actual, expected), "expected: {expected}\n   found: {actual}\n{text}");
    }

    #[track_caller]
    pub fn warns(&self, expected: &str) {
        let actual = lines(
            Catala
                .load(
                    &self.path(&self.main),
                    &LoadOptions { listings: Default::default(), ..self.options.clone() },
                )
                .unwrap()
                .warnings(),
        );
        assert!(fits(&actual, expected), "expected: {expected}\n   found: {actual}");
    }

    fn outcome(&self) -> Result<String, Vec<Diagnostic>> {
        let unit = Catala
            .load(
                &self.path(&self.main),
                &LoadOptions { listings: Default::default(), ..self.options.clone() },
            )
            .map_err(|it| it.errors)?;
        let Some(entry) = unit.entries().len().checked_sub(1) else { return Ok("no scope".into()) };
        let program = unit.lower(entry, &Framing::default())?;
        let inputs = match unit.read_inputs(&program.signature, &self.input.parse().unwrap(), false)
        {
            Ok(inputs) => inputs.into_iter().map(|input| input.unwrap_or(Datum::ABSENT)),
            Err(error) => {
                return Ok(format!("bad input at {}: {}", error.path.join("."), error.message));
            }
        };
        Ok(match Interpreter::new(&program).run(&inputs.collect::<Vec<_>>()) {
            Ok(Datum::Record(values)) => {
                let outputs = program.signature.outputs.iter().zip(&values);
                outputs
                    .map(|(output, value)| unit.show_value(&output.shape, value))
                    .collect::<Vec<_>>()
                    .join(", ")
            }
            Err(Stop::Failed(failure)) => match failure.cause {
                Cause::Rules(_) => "conflict".into(),
                Cause::Variable(variable) => format!("gap in {}", program[variable].name),
                Cause::External(message) => format!("{}: {message}", failure.kind.name()),
                _ => format!(
                    "{} at {}",
                    failure.kind.name(),
                    program.sources.locate(failure.span).text()
                ),
            },
            Err(Stop::Stuck(limit)) => format!("stuck: {}", limit.reason),
            other => panic!("a plain run gave {other:?}"),
        })
    }
}

fn lines(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n")
}

fn fits(actual: &str, expected: &str) -> bool {
    let Some((start, rest)) = expected.split_once('…') else { return actual == expected };
    let Some(actual) = actual.strip_prefix(start) else { return false };
    (0..=actual.len()).filter_map(|at| actual.get(at..)).any(|tail| fits(tail, rest))
}

/// The code starts on line 2.
pub fn fenced(code: &str) -> String {
    format!("```catala\n{code}\n```\n")
}

#[track_caller]
pub fn code(code: &str, expected: &str) {
    Project::new("law.catala_en", fenced(code)).gives(expected);
}

/// The scope `S`, declared on line 2 and defined on line 3.
pub fn scope_text(variables: &str, body: &str) -> String {
    format!("declaration scope S: {variables}\nscope S: {body}")
}

#[track_caller]
pub fn scope(variables: &str, body: &str, expected: &str) {
    code(&scope_text(variables, body), expected);
}

/// The rules of one integer output, `x`.
#[track_caller]
pub fn rules(body: &str, expected: &str) {
    scope("output x content integer", body, expected);
}

/// An expression on line 3, which may use the declarations that follow it.
#[track_caller]
pub fn value(ty: &str, expression: &str, expected: &str) {
    const DECLARATIONS: &str = "
        declaration enumeration Kind: -- Zero -- Some content integer -- Last
        declaration structure Pair: data z content integer data a content integer
        declaration double content integer depends on n content integer equals 2 * n
        declaration minus content integer depends on a content integer, b content integer equals a - b
        declaration is_odd content boolean depends on n content integer equals n = 1";
    scope(
        &format!("output x content {ty}"),
        &format!("definition x equals {expression}{DECLARATIONS}"),
        expected,
    );
}

#[track_caller]
pub fn french(ty: &str, expression: &str, expected: &str) {
    let code = format!(
        "déclaration champ d'application S: résultat x contenu {ty}\n\
         champ d'application S: définition x égal à {expression}"
    );
    Project::new("loi.catala_fr", fenced(&code)).gives(expected);
}

/// A file that gives one integer, after some directives.
pub fn giving(directives: &str, expression: &str) -> String {
    let scope =
        scope_text("output x content integer", &format!("definition x equals {expression}"));
    format!("{directives}\n{}", fenced(&scope))
}

/// A module that exports one integer, `n`.
pub fn module(name: &str, n: i32) -> String {
    format!("> Module {name}\n```catala-metadata\ndeclaration n content integer equals {n}\n```\n")
}
