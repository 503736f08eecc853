//! A loaded file: its entries, and its notation for inputs and results.

use std::path::Path;
use std::sync::Arc;

use casuist_core::condition::Condition;
use casuist_core::frontend::{EntryInfo, Framing, JsonError, TestCase, Unit};
use casuist_core::ir::{Kinds, Program, Signature};
use casuist_core::{Datum, Diagnostic, Shape};
use serde_json::{Map, Value as Json};

use crate::outline::{ExportInfo, Role};
use crate::project::Project;
use crate::stage::{Input, Staging, text_of};

/// The name of the entry that runs the file itself. No export can have it.
const BODY: &str = "module";

pub struct RacketUnit {
    project: Arc<Project>,
    entries: Vec<EntryInfo>,
    /// For each entry before the body, its index among the exports.
    exports: Vec<usize>,
    /// For each entry after the body, its index among the modules.
    submodules: Vec<usize>,
}

/// A structure's own operations cannot fail but by the client's fault, unless they have contracts.
fn can_fail(export: &ExportInfo) -> bool {
    match export.role {
        Role::Syntax => false,
        Role::Value | Role::Unsupported => true,
        _ => export.is_contracted,
    }
}

impl RacketUnit {
    pub fn new(project: Project) -> RacketUnit {
        let (outline, sources) = (&project.outline, &project.files.sources);
        let is_entry = |&index: &usize| {
            let export = &outline.exports[index];
            outline.modules[export.module].file == project.files.root
                && export.first == index
                && can_fail(export)
        };
        let exports: Vec<usize> = (0..outline.exports.len()).filter(is_entry).collect();
        let entry = |name, span| EntryInfo { name, location: sources.locate(span), is_test: false };
        let describe = |&index: &usize| {
            let ExportInfo { module, name, span, .. } = &outline.exports[index];
            let is_shared =
                exports.iter().any(|&it| it != index && outline.exports[it].name == *name);
            let steps = outline.modules[*module].steps.iter().filter(|_| is_shared);
            entry(steps.chain([name]).cloned().collect::<Vec<_>>().join(":"), *span)
        };
        let mut entries: Vec<EntryInfo> = exports
            .iter()
            .map(describe)
            .chain([entry(BODY.into(), outline.modules[0].span)])
            .collect();
        let mut submodules = Vec::new();
        for (index, module) in outline.modules.iter().enumerate().skip(1) {
            let name = module.steps.join(":");
            if module.file == project.files.root && entries.iter().all(|it| it.name != name) {
                entries.push(entry(name, module.span));
                submodules.push(index);
            }
        }
        RacketUnit { project: Arc::new(project), entries, exports, submodules }
    }
}

fn expected(what: &str) -> JsonError {
    JsonError { path: Vec::new(), message: format!("expected {what}"), help: None }
}

impl Unit for RacketUnit {
    fn warnings(&self) -> &[Diagnostic] {
        &self.project.warnings
    }

    fn entries(&self) -> &[EntryInfo] {
        &self.entries
    }

    fn body(&self) -> Option<usize> {
        Some(self.exports.len())
    }

    fn lower(&self, entry: usize, framing: &Framing) -> Result<Program, Vec<Diagnostic>> {
        let export = self.exports.get(entry).copied();
        let submodule = entry.checked_sub(self.exports.len() + 1).map(|at| self.submodules[at]);
        Staging::search(&self.project, export, submodule, &self.entries[entry].name, framing)
            .map_err(|it| vec![it])
    }

    fn read_inputs(
        &self,
        signature: &Signature,
        json: &Json,
        partial: bool,
    ) -> Result<Vec<Option<Datum>>, JsonError> {
        let is_body = self.entries[self.exports.len()..].iter().any(|it| it.name == signature.name);
        let expression = match json.get("input").unwrap_or(json) {
            Json::String(expression) => expression.clone(),
            Json::Object(fields) if fields.is_empty() && (partial || is_body) => String::new(),
            _ => {
                return Err(expected(&format!(
                    "an expression in a string, such as \"({} 1)\"",
                    signature.name
                )));
            }
        };
        let texts = json.get("opaque").map(|opaque| {
            let each = |(module, text): (&String, &Json)| {
                Some((module.clone(), text.as_str()?.to_owned()))
            };
            let all = opaque.as_object().and_then(|all| all.iter().map(each).collect());
            all.ok_or_else(|| expected("`opaque` to give a string for each module"))
        });
        let input = Input { expression, opaque: texts.transpose()?.unwrap_or_default() };
        // A search takes its client from the framing.
        Ok(vec![(!partial).then(|| input.datum())])
    }

    fn write_inputs(&self, _: &Signature, inputs: &[Datum]) -> Json {
        Input::of(inputs).expression.into()
    }

    fn write_setting(&self, inputs: &[Datum]) -> Map<String, Json> {
        let opaque = Input::of(inputs).opaque;
        let field =
            (!opaque.is_empty()).then(|| ("opaque".to_owned(), opaque.into_iter().collect()));
        field.into_iter().collect()
    }

    fn adopt_inputs(&self, entry: usize, written_for: &str, inputs: &[Datum]) -> Vec<Datum> {
        let (mut input, own) = (Input::of(inputs), &self.entries[entry].name);
        let operands = input.expression.strip_prefix(&format!("({written_for} "));
        input.expression = match operands.filter(|operands| !operands.contains(written_for)) {
            Some(operands) => format!("({own} {operands}"),
            None if own == written_for => input.expression,
            None => format!("(let ([{written_for} {own}]) {})", input.expression),
        };
        vec![input.datum()]
    }

    fn read_value(&self, _: &Shape, json: &Json) -> Result<Datum, JsonError> {
        let text = json.as_str().ok_or_else(|| expected("a string of what Racket prints"))?;
        Ok(Datum::text(Kinds::STRING, text))
    }

    fn write_value(&self, _: &Shape, value: &Datum) -> Json {
        text_of(value).into()
    }

    fn show_value(&self, _: &Shape, value: &Datum) -> String {
        if !matches!(value, Datum::Record(_)) {
            return text_of(value).into();
        }
        let Input { expression, opaque } = Input::of(std::slice::from_ref(value));
        let modules = opaque
            .iter()
            .map(|(module, text)| format!("\nwith `{module}` as {}", text.replace('\n', " ")));
        expression + &modules.collect::<String>()
    }

    fn show_condition(&self, _: &Signature, _: &Condition) -> String {
        "#t".into()
    }

    fn write_tests(
        &self,
        entry: usize,
        tests: &[TestCase],
        destination: Option<&Path>,
    ) -> Result<String, Diagnostic> {
        Ok(crate::rackunit::write(&self.project, &self.entries[entry].name, tests, destination))
    }
}
