//! `casuist diff`.

use annotate_snippets::{AnnotationKind, Group, Level};
use casuist_analysis::{Case, DiffReport, DiffVerdict, Difference};
use casuist_core::frontend::{Framing, Rival, SourceLine};
use casuist_core::ir::Program;
use serde_json::{Value as Json, json};

use crate::cli::{Diff, Format, Shared};
use crate::exit::{Error, Exit, Result};
use crate::render::change::changes;
use crate::render::{case, field};
use crate::report::{Outlets, html};
use crate::search::{Sample, Searcher};
use crate::subject::{Loaded, Subject};
use crate::{console, render};

const SIDES: [&str; 2] = ["old", "new"];

/// The rules of one side that a difference shows in full.
const MOST_RULES: usize = 3;

pub fn diff(flags: &Diff, shared: &Shared) -> Result<Exit> {
    let outlets = Outlets::new(shared.format, &flags.reports.files, &[Format::Html, Format::Json])?;
    let files = [Loaded::open(&flags.old, shared)?, Loaded::open(&flags.new, shared)?];
    let searcher = Searcher::new(&flags.search, shared)?;
    let sides = lower_both(&files, flags, &searcher)?;
    let [old, new] = &sides;
    let options = searcher.options(new)?;
    let report = match joined(&sides, &searcher)? {
        Some(joined) => searcher.watch(new, || {
            let for_new = |inputs: &[_]| new.unit().adopt_inputs(new.entry, old.name(), inputs);
            casuist_analysis::diff_joined(&joined, [&old.program, &new.program], for_new, &options)
        })?,
        None => {
            searcher.watch(new, || casuist_analysis::diff(&old.program, &new.program, &options))?
        }
    };
    if shared.format == Format::Text {
        console::print(&text(&sides, &report, shared.stats))?;
    }
    // The page does without a suite where the new version alone has none.
    let sample = outlets.wants(Format::Html).then(|| Sample::of(new, &options).ok()).flatten();
    outlets.send(|format| match format {
        Format::Html => html::diff(&sides, &report, sample.as_ref()),
        _ => format!("{}\n", json(&sides, &report, shared.stats)),
    })?;
    Ok(verdict_of(&report).1)
}

/// For untyped versions, one program that runs both.
fn joined([old, new]: &[Subject; 2], searcher: &Searcher) -> Result<Option<Program>> {
    let kind = |side: &Subject| (side.program.kind.is_dynamic(), side.program.stage.is_some());
    if kind(old) != kind(new) {
        return Err(Error::new("the two versions are in different languages"));
    } else if !old.program.kind.is_dynamic() {
        return Ok(None);
    }
    let rival = Some(Rival { path: new.loaded.file.clone().into(), entry: new.name().into() });
    let framing = searcher.framing(&new.loaded, new.entry);
    let framing = Framing { rival, pure_callbacks: true, ..framing };
    Ok(Some(old.loaded.lower(old.entry, &framing)?.program))
}

/// An assertion that is named by its line concerns only the version that holds that file.
fn lower_both(files: &[Loaded; 2], flags: &Diff, searcher: &Searcher) -> Result<[Subject; 2]> {
    let name = flags.entry.name.as_deref();
    let entries = [files[0].choose(name)?, files[1].choose(flags.new_entry.as_deref().or(name))?];
    let lower = |side: usize, framing: &Framing| files[side].lower(entries[side], framing);
    // The new version's project file speaks for both.
    let framing = searcher.framing(&files[1], entries[1]);
    let common = Framing { assume_assertions: vec![], check_assertions: vec![], ..framing.clone() };
    // An untyped program's conditions go into the joined one, where they name the old parameters.
    let bare = Framing { opaque: common.opaque.clone(), ..Framing::default() };
    let is_untyped = !crate::wording::is_literate(&files[0].file);
    let first = if is_untyped { &bare } else { &common };
    let plain = [lower(0, first)?, lower(1, first)?];
    if framing.assume_assertions.is_empty() && framing.check_assertions.is_empty() {
        return Ok(plain);
    }
    let with_own_lines = |side: usize| {
        let own = |lines: &[SourceLine]| {
            let is_own = |line: &&SourceLine| {
                plain[side].is_read_from(&line.path) || !plain[1 - side].is_read_from(&line.path)
            };
            lines.iter().filter(is_own).cloned().collect()
        };
        let assume_assertions = own(&framing.assume_assertions);
        let check_assertions = own(&framing.check_assertions);
        lower(side, &Framing { assume_assertions, check_assertions, ..common.clone() })
    };
    Ok([with_own_lines(0)?, with_own_lines(1)?])
}

fn verdict_of(report: &DiffReport) -> (&'static str, Exit) {
    match report.verdict {
        DiffVerdict::Different => ("different", Exit::Found),
        DiffVerdict::Same => ("same", Exit::Good),
        DiffVerdict::Bounded => ("bounded", Exit::Good),
        DiffVerdict::Unknown => ("unknown", Exit::Unknown),
    }
}

fn text(sides: &[Subject; 2], report: &DiffReport, with_stats: bool) -> String {
    let name = sides[1].name();
    let inputs = if report.scope.assumed.is_empty() {
        "every input"
    } else {
        "every input that meets the preconditions"
    };
    let summary = match report.verdict {
        DiffVerdict::Different => {
            format!("{name} changes in {}", render::count(report.differences.len(), "way"))
        }
        DiffVerdict::Same => format!("{name} gives the same result for {inputs}"),
        DiffVerdict::Bounded => {
            format!("within the bounds, {name} gives the same result for {inputs}")
        }
        DiffVerdict::Unknown => format!("no change in {name} was found, but some places are open"),
    };
    let differences = report.differences.iter().map(|found| difference_text(sides, found) + "\n\n");
    let (word, exit) = verdict_of(report);
    format!(
        "{}{}: {summary}{}{}",
        differences.collect::<String>(),
        render::verdict(word, exit),
        render::scope::list("on one side only", report.notes.iter().cloned()),
        render::scope::text(&report.scope, with_stats)
    )
}

fn difference_text([old, new]: &[Subject; 2], difference: &Difference) -> String {
    let title = match (difference.accepted, difference.old.fault(), difference.new.fault()) {
        ([true, false], ..) => "the new preconditions exclude an input that the old ones accept",
        ([false, true], ..) => "the new preconditions accept an input that the old ones exclude",
        (_, None, Some(_)) => "the new version fails where the old one gives a result",
        (_, Some(_), None) => "the new version gives a result where the old one fails",
        (_, Some(_), Some(_)) => "the two versions fail in different ways",
        (_, None, None) => "the result changes",
    };
    let mut group = Group::with_title(Level::WARNING.with_name("difference").primary_title(title));
    for (side, rules) in SIDES.iter().zip(&difference.rules) {
        let label = format!("the {side} rule");
        let shown = rules.iter().take(MOST_RULES);
        group = group
            .elements(shown.map(|at| render::excerpt(at, at, AnnotationKind::Primary, &label)));
    }
    let more: Vec<String> = difference
        .rules
        .iter()
        .flat_map(|rules| rules.iter().skip(MOST_RULES))
        .map(render::place)
        .collect();
    group = group
        .elements((!more.is_empty()).then(|| field("more changed rules", more.join("\n"))))
        .elements(case::when(new, difference.when.as_ref(), "when"))
        .elements(case::inputs_that_matter(new, &difference.new, &difference.inputs_that_matter));
    let changed = changes((old, &difference.old), (new, &difference.new));
    if !changed.is_empty() {
        let lines: Vec<String> = changed.iter().map(|change| change.text()).collect();
        group = group.element(field("change", lines.join("\n")));
    }
    if changed.is_empty() || difference.old.fault().or(difference.new.fault()).is_some() {
        group = group
            .element(field("old", outcome(old, &difference.old)))
            .element(field("new", outcome(new, &difference.new)));
    }
    let commands = [case::command(old, &difference.old), case::command(new, &difference.new)];
    render::draw(group.element(field("reproduce", commands.join("\n"))))
}

fn outcome(subject: &Subject, case: &Case) -> String {
    case.fault().map_or_else(|| case::results(subject, case).join("\n"), case::fault_in_a_line)
}

fn json(sides: &[Subject; 2], report: &DiffReport, with_stats: bool) -> Json {
    let mut json = json!({
        "version": render::json::VERSION,
        "entry": sides[1].name(),
        "verdict": verdict_of(report).0,
        "differences": report.differences.iter().map(|d| difference_json(sides, d)).collect::<Json>(),
        "notes": report.notes,
    });
    render::scope::add_json(&mut json, &sides[1], &report.scope, "open", with_stats);
    json
}

fn difference_json(sides: &[Subject; 2], difference: &Difference) -> Json {
    let [old, new] = sides;
    let changed = changes((old, &difference.old), (new, &difference.new));
    let mut json = json!({
        "input": new.unit().write_inputs(new.signature(), &difference.new.inputs),
        "when": render::json::when(new, difference.when.as_ref()),
        "inputs_that_matter": render::json::input_names(new, &difference.inputs_that_matter),
        "changes": changed.iter().map(|change| change.json()).collect::<Json>(),
    });
    for (side, case) in [&difference.old, &difference.new].into_iter().enumerate() {
        let mut case = render::json::case(&sides[side], case);
        case["accepted"] = difference.accepted[side].into();
        case["rules"] = difference.rules[side].iter().map(render::json::rule).collect();
        json[SIDES[side]] = case;
    }
    json
}
