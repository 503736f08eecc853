//! `casuist solve`.

use casuist_analysis::{Direction, Solution, SolveReport, SolveVerdict, Standing};
use casuist_core::Shape;
use casuist_core::frontend::Framing;
use casuist_core::ir::Input;
use serde_json::{Value as Json, json};

use crate::cli::{Format, Shared, Solve};
use crate::exit::{Exit, Result};
use crate::render::case;
use crate::search::Searcher;
use crate::subject::{Loaded, Subject};
use crate::{console, render};

struct Objective<'a> {
    text: &'a str,
    direction: Direction,
    shape: Shape,
}

pub fn solve(flags: &Solve, shared: &Shared) -> Result<Exit> {
    let loaded = Loaded::open(&flags.file, shared)?;
    let entry = loaded.choose(flags.entry.name.as_deref())?;
    let aim = flags.minimize.as_deref().map(|text| (text, Direction::Least));
    let aim = aim.or(flags.maximize.as_deref().map(|text| (text, Direction::Greatest)));
    let searcher = Searcher::new(&flags.search, shared)?;
    let framing = Framing {
        ensure: flags.conditions.clone(),
        objective: aim.map(|(text, _)| text.to_owned()),
        is_inverted: true,
        ..searcher.framing(&loaded, entry)
    };
    let mut subject = loaded.lower(entry, &framing)?;
    let options = searcher.options(&subject)?;
    let wanted = usize::try_from(flags.take).unwrap_or(usize::MAX);
    let report = searcher.watch(&subject, || {
        casuist_analysis::solve(&subject.program, wanted, aim.map(|it| it.1), &options)
    })?;
    // The front end gives the objective as one more output, which no case should show.
    let objective = aim.and_then(|(text, direction)| {
        Some(Objective { text, direction, shape: subject.program.signature.outputs.pop()?.shape })
    });
    match shared.format {
        Format::Json => console::print_json(&json(&subject, &report, objective, shared.stats))?,
        _ => console::print(&text(&subject, &report, objective, shared.stats))?,
    }
    Ok(verdict_of(&report).1)
}

fn verdict_of(report: &SolveReport) -> (&'static str, Exit) {
    let is_unproved = report.optimum.as_ref().is_some_and(|it| it.standing == Standing::Unproved);
    match report.verdict {
        SolveVerdict::Solved if !is_unproved => ("solved", Exit::Good),
        SolveVerdict::None => ("none", Exit::Found),
        SolveVerdict::Bounded => ("bounded", Exit::Found),
        SolveVerdict::Solved | SolveVerdict::Unknown => ("unknown", Exit::Unknown),
    }
}

fn text(
    subject: &Subject,
    report: &SolveReport,
    aim: Option<Objective>,
    with_stats: bool,
) -> String {
    let (name, count) = (subject.name(), render::count(report.solutions.len(), "solution"));
    let within = if report.scope.bounds.is_empty() { "" } else { "within the bounds, " };
    let summary = match (report.verdict, report.optimum.as_ref().zip(aim)) {
        (_, Some((optimum, Objective { text, direction, shape }))) => {
            let best = if direction == Direction::Least { "least" } else { "greatest" };
            let value = subject.unit().show_value(&shape, &optimum.value);
            match optimum.standing {
                Standing::Proved => format!("{within}the {best} `{text}` is {value}"),
                Standing::Unbounded => {
                    format!("`{text}` is unbounded: solutions go more than 10^30 beyond {value}")
                }
                Standing::Unproved => format!("the {best} `{text}` that was found is {value}"),
            }
        }
        (SolveVerdict::Solved, _) if report.is_complete => {
            format!("{within}{name} has {count}, and no other")
        }
        (SolveVerdict::Solved, _) => format!("{name} has {count}, and perhaps more"),
        (SolveVerdict::Unknown, _) => format!("no solution for {name} was found"),
        _ => format!("{within}no input of {name} is a solution"),
    };
    let solutions = report.solutions.iter().map(|it| solution_text(subject, it) + "\n");
    let (word, exit) = verdict_of(report);
    format!(
        "{}{}: {summary}{}",
        solutions.collect::<String>(),
        render::verdict(word, exit),
        render::scope::text(&report.scope, with_stats)
    )
}

fn pattern_lines(subject: &Subject, solution: &Solution) -> Vec<String> {
    let mut shown = solution.case.clone();
    shown.inputs = solution.pattern.clone().unwrap_or(shown.inputs);
    let line = |(index, input): (usize, &Input)| {
        if solution.free_inputs.contains(&index) {
            format!("{} = _", input.name)
        } else {
            case::input(subject, &shown, index)
        }
    };
    subject.signature().inputs.iter().enumerate().map(line).collect()
}

/// The results of a pattern would show what was filled in for its blanks.
fn solution_text(subject: &Subject, solution: &Solution) -> String {
    let inputs = pattern_lines(subject, solution).join("\n");
    if subject.program.kind.is_dynamic() {
        return inputs;
    }
    let results = case::results(subject, &solution.case).into_iter();
    format!("{inputs}\n{}", results.map(|line| format!("  gives {line}\n")).collect::<String>())
}

fn json(subject: &Subject, report: &SolveReport, aim: Option<Objective>, with_stats: bool) -> Json {
    let solution_json = |solution: &Solution| {
        let mut json = render::json::case(subject, &solution.case);
        json["pattern"] = pattern_lines(subject, solution).into();
        json["reproduce"] = case::command(subject, &solution.case).into();
        json
    };
    let mut json = json!({
        "version": render::json::VERSION,
        "file": subject.loaded.file,
        "entry": subject.name(),
        "verdict": verdict_of(report).0,
        "cases": report.solutions.iter().map(solution_json).collect::<Json>(),
        "complete": report.is_complete,
    });
    if let Some((optimum, objective)) = report.optimum.as_ref().zip(aim) {
        json["optimum"] = json!({
            "value": subject.unit().write_value(&objective.shape, &optimum.value),
            "standing": match optimum.standing {
                Standing::Proved => "proved",
                Standing::Unbounded => "unbounded",
                Standing::Unproved => "unproved",
            },
        });
    }
    render::scope::add_json(&mut json, subject, &report.scope, "open", with_stats);
    json
}
