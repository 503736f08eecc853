//! Writes a suite as `#[test]` scopes, in the form that Catala's test editor opens.

use std::path::Path;

use casuist_core::frontend::TestCase;
use casuist_core::{Datum, Diagnostic, Shape};

use super::Printer;
use crate::dialect::{Dialect, Keyword as K};
use crate::model::{Scope, ScopeId, World};
use crate::project::folder_of;
use crate::syntax::Supply;

/// The name of the sub-scope under test.
const SUBJECT: &str = "subject";

pub fn test_file(
    world: &World,
    id: ScopeId,
    tests: &[TestCase],
    destination: Option<&Path>,
) -> Result<String, Diagnostic> {
    let scope = &world[id];
    let (module, mut printer) = (&world[scope.module], Printer::new(world, scope.module));
    printer.dialect = destination.and_then(Dialect::of_path).unwrap_or(module.dialect);
    printer.through = module.name.as_deref();
    printer.declarations = Some(Default::default());
    let words = printer.dialect.directives();
    let header = match printer.through {
        Some(_) if !world[scope.output].is_public => {
            return Err(Diagnostic::new(format!("no other file can call `{}`", scope.name))
                .at(world.sources.locate(scope.name.span), "private to its module")
                .with_help("declare it in a `catala-metadata` block, or use --emit jsonl"));
        }
        Some(name) => format!("> {} {name}\n", words.using),
        None => format!("> {}: {}\n", words.include, path_to(&world.root_path, destination)),
    };
    let cases: String = (1..).zip(tests).map(|(n, test)| case(&printer, scope, n, test)).collect();
    let tables = printer.declarations.unwrap_or_default().into_inner().join("\n");
    let tables = if tables.is_empty() { tables } else { format!("\n```catala\n{tables}```\n") };
    Ok(header + &tables + &cases)
}

fn path_to(law: &Path, from_file: Option<&Path>) -> String {
    let folder = Path::new(".").join(from_file.map_or(Path::new(""), folder_of));
    let relative = || pathdiff::diff_paths(law.canonicalize().ok()?, folder.canonicalize().ok()?);
    relative().as_deref().unwrap_or(law).display().to_string()
}

fn case(printer: &Printer, scope: &Scope, number: usize, test: &TestCase) -> String {
    let [declare, scope_word, output] =
        [K::Declaration, K::Scope, K::Output].map(|k| printer.word(k));
    let (name, title) =
        (format!("{}_case_{number}", scope.name), format!("{} {number}", scope.name));
    let mut prose: String = test.purpose.iter().map(|purpose| format!("- {purpose}\n")).collect();
    let marks = match &test.expected {
        Ok(_) => format!("#[test]\n#[testcase.testui]\n#[testcase.test_title = \"{title}\"]\n"),
        Err(failure) => {
            prose += &format!("- Not marked as a test, because it fails: {failure}\n");
            String::new()
        }
    };
    let body =
        [definitions(printer, scope, &test.inputs), assertions(printer, scope, test)].concat();
    let body = match body.is_empty() {
        true => String::new(),
        false => format!("\n```catala\n{scope_word} {name}:\n  {}\n```\n", body.join("\n  ")),
    };
    let subject = printer.type_name(scope.output);
    format!(
        "\n## {title}\n\n{prose}\n```catala-metadata\n{marks}{declare} {scope_word} {name}:\n  \
         {output} {SUBJECT} {scope_word} {subject}\n```\n{body}"
    )
}

fn definitions(printer: &Printer, scope: &Scope, values: &[Datum]) -> Vec<String> {
    let [define, of, equals] = [K::Definition, K::Of, K::Equals].map(|k| printer.word(k));
    let lines = scope.inputs().zip(values).filter_map(|(input, value)| {
        let value = match (input.supply, value) {
            (Supply::Context, Datum::Variant(_, given)) => given.as_deref()?,
            _ => value,
        };
        let names: Vec<&str> = input.parameters.iter().map(|name| &*name.text).collect();
        let applied =
            if names.is_empty() { String::new() } else { format!(" {of} {}", names.join(", ")) };
        let value = printer.value(&printer.world.shape(&input.ty), value);
        Some(format!("{define} {SUBJECT}.{}{applied} {equals} {value}{applied}", input.name))
    });
    lines.collect()
}

fn assertions(printer: &Printer, scope: &Scope, test: &TestCase) -> Vec<String> {
    let mut lines = Vec::new();
    let outputs = printer.world[scope.output].shape.fields();
    for (output, value) in outputs.iter().zip(test.expected.iter().flatten()) {
        assert_value(
            printer,
            &format!("{SUBJECT}.{}", output.name),
            &output.shape,
            value,
            &mut lines,
        );
    }
    lines
}

/// What has no literal is left out, and the fields beside it are asserted one by one.
fn assert_value(
    printer: &Printer,
    place: &str,
    shape: &Shape,
    value: &Datum,
    lines: &mut Vec<String>,
) {
    let has_no_literal = |part: &Shape| match part {
        Shape::Record(record) => record.fields.is_empty(),
        _ => matches!(part, Shape::Function(_) | Shape::Opaque(_)),
    };
    if !shape.holds(&has_no_literal) {
        let literal = printer.operand(shape, value);
        lines.push(format!("{} ({place} = {literal})", printer.word(K::Assertion)));
    } else if let (Shape::Record(record), Datum::Record(values)) = (shape, value) {
        for (field, value) in record.fields.iter().zip(values) {
            assert_value(printer, &format!("{place}.{}", field.name), &field.shape, value, lines);
        }
    }
}
