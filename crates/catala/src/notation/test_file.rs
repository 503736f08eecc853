//! Writes a suite as `#[test]` scopes, in the form that Catala's test editor opens.

use std::path::Path;

use casuist_core::frontend::{LoadOptions, TestCase};
use casuist_core::{Datum, Diagnostic, FunctionShape, FunctionTable, Shape, with_stack};

use super::{Printer, TABLE, given};
use crate::dialect::{Dialect, Keyword as K};
use crate::load;
use crate::model::{Scope, ScopeId, Variable, World};
use crate::project::folder_of;
use crate::syntax::Supply;

/// The name of the sub-scope under test.
const SUBJECT: &str = "subject";

pub fn test_file(
    world: &World,
    id: ScopeId,
    tests: &[TestCase],
    destination: Option<&Path>,
    options: &LoadOptions,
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
    let tables = printer.declarations.take().unwrap_or_default().into_inner().join("\n");
    let tables = if tables.is_empty() { tables } else { format!("\n```catala\n{tables}```\n") };
    let body = tables + &cases;
    if printer.dialect != module.dialect {
        require_readable(world, &printer, &body, options)?;
    }
    Ok(header + &body)
}

/// For a file of the scope's own module. It asserts nothing, so it passes once the scope does not fail.
pub fn inline_test(
    world: &World,
    id: ScopeId,
    inputs: &[Datum],
    purpose: &str,
    file: &Path,
) -> Option<String> {
    let (scope, mut printer) = (&world[id], Printer::new(world, world[id].module));
    printer.dialect = Dialect::of_path(file).unwrap_or(printer.dialect);
    if given_inputs(&printer, scope, inputs)
        .any(|(_, shape, value)| obstacle(&shape, value, true).is_some())
    {
        return None;
    }
    let last = |names: &mut dyn Iterator<Item = &str>, start: &str| {
        let numbers = names.filter_map(|name| name.strip_prefix(start)?.parse::<u16>().ok());
        usize::from(numbers.max().unwrap_or(0))
    };
    let number = 1 + last(
        &mut world.scopes.iter().map(|it| &*it.name.text),
        &format!("{}_case_", scope.name),
    );
    // New functions are numbered after those of earlier tests.
    let taken = last(&mut world.globals.iter().map(|it| &*it.name.text), TABLE);
    printer.declarations = Some(vec![String::new(); taken].into());
    let test = TestCase {
        inputs: inputs.to_vec(),
        expected: Ok(Vec::new()),
        purpose: vec![purpose.into()],
    };
    let case = case(&printer, scope, number, &test);
    let tables = printer.declarations.take()?.into_inner()[taken..].join("\n");
    Some(if tables.is_empty() { case } else { format!("{case}\n```catala\n{tables}```\n") })
}

/// In another dialect, a name may be a keyword, and an included law loses its standard library.
fn require_readable(
    world: &World,
    printer: &Printer,
    body: &str,
    options: &LoadOptions,
) -> Result<(), Diagnostic> {
    let (law, words) = (&world.root_path, printer.dialect.directives());
    let header = match printer.through {
        Some(name) => format!("> {} {name}\n", words.using),
        None => format!("> {}: {}\n", words.include, law.file_name().unwrap_or_default().display()),
    };
    let beside = law.with_file_name(format!("<suite>.{}", printer.dialect.extension()));
    let errors =
        with_stack(crate::STACK_BYTES, || load::load_text(&beside, Some(header + body), options));
    let Some(error) = errors.err().and_then(|it| it.errors.into_iter().next()) else {
        return Ok(());
    };
    let own = Dialect::of_path(law).unwrap_or(printer.dialect).extension();
    let message = format!(
        "a `.{}` file cannot test this law: {}",
        printer.dialect.extension(),
        error.message
    );
    Err(Diagnostic::new(message).with_help(format!("write the tests to a `.{own}` file")))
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
    let mut inputs = given_inputs(printer, scope, &test.inputs);
    if let Some(what) = inputs.find_map(|(_, shape, value)| obstacle(&shape, value, true)) {
        return format!("\n## {title}\n\n{prose}- Left out, because Catala cannot write {what}.\n");
    }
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
    let lines = given_inputs(printer, scope, values).filter_map(|(input, shape, value)| {
        let start = format!("{define} {SUBJECT}.{}", input.name);
        let (Shape::Function(function), Datum::Table(table)) = (&shape, value) else {
            return Some(format!("{start} {equals} {}", printer.value(&shape, value)));
        };
        let names: Vec<String> = input.parameters.iter().map(ToString::to_string).collect();
        let (condition, table) = overriding(printer, function, table, &names)?;
        let body = printer.table(function, &table, &names);
        Some(format!("{start} {of} {}{condition} {equals} {body}", names.join(", ")))
    });
    lines.collect()
}

/// Those that the case does not leave out.
fn given_inputs<'a>(
    printer: &'a Printer,
    scope: &'a Scope,
    values: &'a [Datum],
) -> impl Iterator<Item = (&'a Variable, Shape, &'a Datum)> {
    scope.inputs().zip(values).filter_map(|(input, value)| match (input.supply, value) {
        (Supply::Context, Datum::Variant(_, given)) => {
            let shape = printer.world.context_shape(&input.ty).payloads()[1]?.clone();
            Some((input, shape, given.as_deref()?))
        }
        _ => Some((input, printer.world.shape(&input.ty), value)),
    })
}

/// The clause that says where a table gives a result, and a table that gives one everywhere. None if
/// it gives none anywhere.
fn overriding(
    printer: &Printer,
    function: &FunctionShape,
    table: &FunctionTable,
    names: &[String],
) -> Option<(String, FunctionTable)> {
    let is_given = |result| given(function, result).is_some();
    let (mut rows, left): (Vec<_>, Vec<_>) = table.rows.iter().partition(|row| is_given(&row.1));
    let tests = |rows: &[&(Vec<Datum>, Datum)]| {
        let test = |row: &&(Vec<Datum>, _)| printer.are_arguments(function, &row.0, names);
        let tests: Vec<String> = rows.iter().map(|row| format!("({})", test(row))).collect();
        tests.join(&format!(" {} ", printer.word(K::Or)))
    };
    let (condition, default) = match is_given(&table.default) {
        true if left.is_empty() => return Some((String::new(), table.clone())),
        true => (format!("{} ({})", printer.word(K::Not), tests(&left)), &table.default),
        false => (tests(&rows), &rows.pop()?.1),
    };
    let [under, consequence] = [K::UnderCondition, K::Consequence].map(|k| printer.word(k));
    let table =
        FunctionTable { rows: rows.into_iter().cloned().collect(), default: default.clone() };
    Some((format!(" {under} {condition} {consequence}"), table))
}

/// Why Catala has no expression for this value, if it has none.
fn obstacle(shape: &Shape, value: &Datum, is_input: bool) -> Option<&'static str> {
    let within = |shape: &Shape, value| obstacle(shape, value, false);
    match (shape, value) {
        (Shape::Function(function), Datum::Table(table)) => {
            // Comparing two durations may fail, and takes 12 months for a year.
            let is_unsafe = |it: &Shape| matches!(it, Shape::Duration | Shape::Function(_));
            if !table.rows.is_empty() && function.parameters.iter().any(|it| it.holds(&is_unsafe)) {
                return Some("a function that tells durations or functions apart");
            }
            if !is_input && matches!(function.parameters[..], [Shape::Tuple(_)]) {
                return Some("a field that is a function of one tuple");
            }
            let keys = table.rows.iter().flat_map(|row| function.parameters.iter().zip(&row.0));
            let results = table.rows.iter().map(|row| &row.1).chain([&table.default]);
            let results = results.map(|result| (&function.result, result));
            keys.chain(results).find_map(|(shape, value)| within(shape, value))
        }
        (Shape::Opaque(name), _) if **name == *World::LOCATION => Some("a place in the source"),
        (Shape::Record(_), Datum::Record(values)) if values.is_empty() => {
            Some("a structure with no field")
        }
        (_, Datum::Record(values)) => {
            shape.fields().iter().zip(values).find_map(|(field, value)| within(&field.shape, value))
        }
        (Shape::List(element), Datum::List(values)) => {
            values.iter().find_map(|value| within(element, value))
        }
        (_, Datum::Variant(case, Some(payload))) => {
            within((*shape.payloads().get(*case as usize)?)?, payload)
        }
        _ => None,
    }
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
