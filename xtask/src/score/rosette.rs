//! Programs in Rosette. Their own checks judge each model, so none is compared with Rosette's.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::binary::{Binary, Outcome, text};
use crate::section::Section;

const PUBLIC_TESTS: &str = "query/solve query/verify query/synthesize query/optimize query/solve+ \
    query/synthax query/grammar base/distinct base/vector base/generics base/push-pop \
    base/optimize-order";
const TEST_LIMIT: Duration = Duration::from_secs(120);
/// Rosette was given as long, and finished twelve.
const PUZZLE_LIMIT: Duration = Duration::from_secs(10);
const PUZZLES_FINISHED_BY_ROSETTE: usize = 12;
/// The tutorial's 0.7 s, and the least that twelve times from 0.6 to 3.1 s can add up to.
const ROSETTES_LEAST_TOTAL: f64 = 10.4;

fn run(binary: &Binary, file: &Path, flags: &[&str], limit: Duration) -> Result<Outcome> {
    let (file, limit) = (file.to_string_lossy(), limit.as_secs().to_string());
    binary.run(Path::new("."), &[&["run", &file, "--timeout", &limit], flags].concat())
}

fn printed(outcome: &Outcome) -> &str {
    text(&outcome.json()["printed"])
}

/// From rackunit's line for each suite.
fn successes(outcome: &Outcome) -> u64 {
    let counts = printed(outcome).lines().filter_map(|line| line.split_once(" success(es)"));
    counts.filter_map(|(count, _)| count.parse::<u64>().ok()).sum()
}

pub fn tests(binary: &Binary, corpus: &Path) -> Result<Section> {
    let mut section = Section::of_targets("Rosette's own tests and languages");
    let (mut passed, mut seconds) = (0, 0.0);
    for name in PUBLIC_TESTS.split_whitespace() {
        let outcome =
            run(binary, &corpus.join(format!("rosette/test/{name}.rkt")), &[], TEST_LIMIT)?;
        (passed, seconds) = (passed + successes(&outcome), seconds + outcome.seconds);
        if outcome.code != Some(0) {
            section.note(format!("{name}: {}", text(&outcome.json()["error"]["message"])));
        }
    }
    let result = format!("{passed} pass, in {seconds:.1} s");
    section.target("Tests of the public interface", result, "430 of 452", passed >= 430);

    // It refutes an automaton with its one wrong word, and then completes a sketch.
    let demo = run(binary, &corpus.join("rosette/sdsl/fsm/demo.rkt"), &[], TEST_LIMIT)?;
    let is_right = demo.code == Some(0)
        && printed(&demo).starts_with("#t\n#t\n#t\n'(c r)\n")
        && printed(&demo).contains("(define M");
    section.target("`sdsl/fsm`", format!("{:.1} s", demo.seconds), "Rosette's answers", is_right);

    let flow = run(binary, &corpus.join("rosette/sdsl/ifc/test.rkt"), &["-e", "fast"], TEST_LIMIT)?;
    let result = format!("{} of 8, in {:.1} s", successes(&flow), flow.seconds);
    section.target("The fast cases of `sdsl/ifc`", result, "8", successes(&flow) == 8);
    Ok(section)
}

pub fn puzzles(binary: &Binary, corpus: &Path) -> Result<Section> {
    let mut section = Section::of_targets("The synthesizer tutorial and the puzzles");
    let post = corpus.join("rosette-tutorial/files/building-synthesizer/post.rkt");
    let tutorial = run(binary, &post, &[], PUZZLE_LIMIT)?;
    section.target(
        "The tutorial",
        format!("{:.2} s", tutorial.seconds),
        "runs",
        tutorial.code == Some(0),
    );
    let mut files = Vec::new();
    for entry in corpus.join("rosette-puzzles/racket").read_dir()? {
        let path = entry?.path();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        if let Some(name) = name.strip_prefix("rosette_").filter(|&name| name != "utils") {
            files.push((name.to_owned(), path.clone()));
        }
    }
    files.sort();
    let (mut times, mut lines) = (Vec::new(), Vec::new());
    for (name, path) in &files {
        let outcome = run(binary, path, &[], PUZZLE_LIMIT)?;
        lines.push(match outcome.code {
            Some(0) => {
                times.push(outcome.seconds);
                format!("{name} {:.2} s", outcome.seconds)
            }
            _ if outcome.seconds >= PUZZLE_LIMIT.as_secs_f64() => format!("{name} over 10 s"),
            _ => format!("{name} ({})", outcome.ending()),
        });
    }
    let finished = format!("{} of {}", times.len(), files.len());
    section.target("Puzzles finished", finished, "12", times.len() >= PUZZLES_FINISHED_BY_ROSETTE);
    times.sort_by(f64::total_cmp);
    let total = tutorial.seconds + times.iter().take(PUZZLES_FINISHED_BY_ROSETTE).sum::<f64>();
    let (result, half) = (format!("{total:.1} s"), ROSETTES_LEAST_TOTAL / 2.0);
    section.target(
        "The tutorial and the twelve fastest",
        result,
        &format!("{half} s"),
        total <= half,
    );
    section.note(lines.join(", ") + ".");
    Ok(section)
}

/// Each with what its output holds if the program's own check of its answer succeeds.
const SYNTHESIZERS: [(&str, &str); 4] = [
    ("swizzle-inventor/ex1-transpose.rkt", "(O*"),
    ("swizzle-inventor/ex2-conv1d.rkt", "(define (conv1d-sketch"),
    ("swizzle-inventor/ex2-stencil.rkt", "-sketch"),
    ("rosette/sdsl/websynth/test/alanon_arkansas_2.rkt", "0 failure(s) 0 error(s)"),
];

pub fn synthesizers(binary: &Binary, corpus: &Path, matching: &str) -> Result<Section> {
    let mut section = Section::new("Synthesizers in Rosette", &["Program", "Seconds", "Result"]);
    for (file, answer) in SYNTHESIZERS.iter().filter(|it| it.0.contains(matching)) {
        let folder = corpus.join(file.split('/').next().unwrap_or_default());
        let outcome =
            run(binary, &corpus.join(file), &["-I", &folder.to_string_lossy()], TEST_LIMIT)?;
        let stop =
            outcome.stderr.split_once("error: ").map(|it| it.1.lines().take(2).collect::<String>());
        let result = match (outcome.code, stop) {
            (Some(0), _) if printed(&outcome).contains(answer) => "answers".to_owned(),
            (Some(3), Some(stop)) => format!("stops: {stop}"),
            _ => {
                section.disagree(file, outcome.ending());
                "**wrong**".to_owned()
            }
        };
        section.row(&[file, &format!("{:.1}", outcome.seconds), &result]);
    }
    Ok(section)
}
