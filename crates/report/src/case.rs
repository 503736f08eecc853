//! Cases and failures as text.

pub mod cause;
pub(crate) mod change;
pub mod compared;
pub mod data;
pub mod runs;

use annotate_snippets::{AnnotationKind, Group, Level, Message};
use casuist_analysis::{Call, Case, Fault, Finding, Judgement, OddFact, Oddity, When, Witness};
use casuist_core::{Datum, FailureKind, Shape};

use self::runs::Runs;
use crate::entry::{Entry, Loading};
use crate::json::Point;
use crate::text::{count, draw, excerpt, field, lines};

/// What a compiler would print about a failure: what went wrong, and the source that did it.
pub fn fault(fault: &Fault) -> Group<'_> {
    let title = Level::ERROR.primary_title(&fault.message).id(fault.kind.name());
    let mut group = Group::with_title(title);
    for (index, at) in fault.at.iter().enumerate() {
        let label = match (fault.kind, index) {
            (FailureKind::Conflict, 0) => "this rule applies",
            (FailureKind::Conflict, _) => "and so does this one",
            (FailureKind::Gap, _) => "no rule gives this a value",
            (FailureKind::Assertion, _) => "this does not hold",
            _ => "",
        };
        let context = fault.rules.get(index).unwrap_or(at);
        group = group.element(excerpt(at, context, AnnotationKind::Primary, label));
    }
    match &fault.variable {
        Some((_, declared))
            if fault.kind == FailureKind::Gap
                && fault.at.iter().all(|at| at.to_string() != declared.to_string()) =>
        {
            group.element(excerpt(declared, declared, AnnotationKind::Context, "declared here"))
        }
        _ => group,
    }
}

/// Each note is a name and a text.
pub fn finding(entry: &Entry, finding: &Finding, notes: Vec<(&'static str, String)>) -> String {
    let notes = notes.into_iter().map(|(name, text)| field(name, text));
    let mut group = fault(cause::fault_of(finding)).elements(notes);
    for (index, witness) in finding.witnesses.iter().enumerate() {
        let failed_call = witness.case.calls.iter().find(|call| call.result.is_err());
        let name = if index == 0 { "when" } else { "also when" };
        group = group
            .elements(when(entry, witness.when.as_ref(), name))
            .elements(inputs_that_matter(entry, &witness.case, &witness.inputs_that_matter))
            .elements(Runs::of(entry, &witness.case).map(|it| it.fields()).unwrap_or_default())
            .elements(implausible(finding, witness))
            .elements(compared::field(compared::lines_of(entry, &witness.case)))
            .elements(failed_call.map(|call| field("call", application(entry, call))))
            .element(field("reproduce", command(entry, &witness.case)));
    }
    draw(group) + "\n"
}

/// Why a baseline that knows a finding does not accept it.
pub fn baseline_note(judgement: Judgement) -> Option<&'static str> {
    match judgement {
        Judgement::Wider => Some("it accepts this failure, but not for this input"),
        Judgement::Changed => Some("the code has changed since it accepted this failure"),
        Judgement::New | Judgement::Accepted => None,
    }
}

fn implausible(finding: &Finding, witness: &Witness) -> Option<Message<'static>> {
    let facts: Vec<String> = witness.implausible.iter().map(odd_fact).collect();
    let standing = match &finding.needs_odd_fact {
        Some(proof) if proof.is_bounded() => "no ordinary input with short lists fails here",
        Some(_) => "no ordinary input fails here",
        None => "no ordinary input was found that fails here",
    };
    (!facts.is_empty()).then(|| field("implausible", format!("{}; {standing}", facts.join(", "))))
}

pub fn odd_fact(OddFact { name, kind }: &OddFact) -> String {
    match kind {
        Oddity::Negative => format!("`{name}` is negative"),
        Oddity::LongAgo => format!("`{name}` is more than a lifetime before the law"),
        Oddity::FarAhead => format!("`{name}` is decades ahead"),
        Oddity::BirthAfterToday => format!("`{name}` is after today"),
        Oddity::BirthAfter(present) => format!("`{name}` is after `{present}`"),
    }
}

pub fn when<'a>(entry: &Entry, when: Option<&When>, name: &'a str) -> Option<Message<'a>> {
    Some(field(name, condition(entry, when?)))
}

pub fn condition(entry: &Entry, when: &When) -> String {
    match when.condition() {
        always if always.is_empty() => "always".to_owned(),
        condition => entry.show_condition(condition),
    }
}

pub fn inputs_that_matter(
    entry: &Entry,
    case: &Case,
    matter: &[usize],
) -> Option<Message<'static>> {
    lines("input", lines_of_inputs(entry, case, matter))
}

/// The inputs at these indices, with a count of the others.
pub fn lines_of_inputs(entry: &Entry, case: &Case, matter: &[usize]) -> Vec<String> {
    let mut lines: Vec<String> =
        matter.iter().map(|&index| input(entry, &case.inputs, index)).collect();
    match (case.inputs.len(), case.inputs.len().saturating_sub(matter.len())) {
        (_, 0) => {}
        (all, others) if others == all => lines.push("any".to_owned()),
        (_, others) => lines.push(format!("({} not shown)", count(others, "other input"))),
    }
    lines
}

pub fn inputs(entry: &Entry, case: &Case) -> Vec<String> {
    (0..case.inputs.len()).map(|index| input(entry, &case.inputs, index)).collect()
}

/// The points that a suite holds the case for.
pub fn purposes(case: &Case) -> Vec<String> {
    case.covers.iter().map(|goal| Point::from(goal).to_string()).collect()
}

/// `name = value`.
pub fn input(entry: &Entry, values: &[Datum], index: usize) -> String {
    let input = &entry.signature().inputs[index];
    let (shape, value) = match (&input.shape, &values[index]) {
        (Shape::Optional(given), Datum::Variant(_, payload)) if input.omissible => match payload {
            Some(value) => (given.as_ref(), value.as_ref()),
            None => return format!("{} is left out", input.name),
        },
        other => other,
    };
    let shown = entry.unit().show_value(shape, value);
    if input.name.is_empty() { shown } else { format!("{} = {shown}", input.name) }
}

/// A line for each output and for each call that gave a result.
pub fn results(entry: &Entry, case: &Case) -> Vec<String> {
    let show = |shape, value| entry.unit().show_value(shape, value);
    let outputs = entry.signature().outputs.iter().zip(case.outcome.iter().flatten());
    let outputs =
        outputs.map(|(output, value)| format!("{} = {}", output.name, show(&output.shape, value)));
    let calls = case.calls.iter().filter_map(|call| {
        let result = show(&call.shape.result, call.result.as_ref().ok()?);
        Some(format!("{} = {result}", application(entry, call)))
    });
    outputs.chain(calls).collect()
}

/// `conflict at a:1, a:2: two rules ...`.
pub fn fault_in_a_line(fault: &Fault) -> String {
    let places: Vec<String> = fault.at.iter().map(ToString::to_string).collect();
    format!("{} at {}: {}", fault.kind.name(), places.join(", "), fault.message)
}

/// `function(argument, argument)`.
pub fn application(entry: &Entry, call: &Call) -> String {
    let arguments = call.shape.parameters.iter().zip(&call.arguments);
    let shown: Vec<_> =
        arguments.map(|(shape, value)| entry.unit().show_value(shape, value)).collect();
    format!("{}({})", call.function, shown.join(", "))
}

/// A shell command that runs the case again.
pub fn command(entry: &Entry, case: &Case) -> String {
    if let Some(runs) = Runs::of(entry, case) {
        return runs.commands().join("; ");
    }
    let flag = if crate::wording::is_literate(&entry.file.path) { "-s" } else { "-e" };
    let mut words: Vec<String> =
        ["casuist", "run", &entry.file.path, flag, entry.name()].map(str::to_owned).into();
    let Loading { include_dirs, config, allow_commands } = &entry.file.loading;
    let folders = include_dirs.iter().map(|folder| ("-I", folder));
    for (flag, path) in folders.chain(config.iter().map(|path| ("--config", path))) {
        words.extend([flag.to_owned(), path.display().to_string()]);
    }
    words.extend(allow_commands.then(|| "--allow-commands".to_owned()));
    if !case.inputs.is_empty() {
        let inputs = entry.unit().write_inputs(entry.signature(), &case.inputs);
        let mut setting = entry.unit().write_setting(&case.inputs);
        let text = match inputs.as_str() {
            _ if !setting.is_empty() => {
                setting.insert("input".into(), inputs);
                serde_json::Value::Object(setting).to_string()
            }
            Some(expression) if expression.starts_with('(') => expression.to_owned(),
            _ => inputs.to_string(),
        };
        words.extend(["--input".to_owned(), text]);
    }
    if !case.calls.is_empty() {
        let calls: Vec<_> =
            case.calls.iter().map(|it| data::Call::without_result(entry, it)).collect();
        words.extend(["--calls".to_owned(), serde_json::to_string(&calls).unwrap_or_default()]);
    }
    for property in &entry.ensure {
        words.extend(["--ensure".to_owned(), property.clone()]);
    }
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

/// Single quotes throughout keep JSON legible, where a general quoter would switch between kinds.
pub(crate) fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
