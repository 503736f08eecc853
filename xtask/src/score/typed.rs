//! The type assertions of Typed Rosette's own tests.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::binary::Binary;
use crate::section::{Section, Tally};

const KINDS: [&str; 4] = ["check-type", "check-not-type", "typecheck-fail", "check-type+asserts"];
const REJECTION: usize = 2;

/// A form that begins in the first column.
struct Form {
    line: usize,
    /// An index into [`KINDS`].
    kind: Option<usize>,
    /// Whether it also says what the value is.
    has_value: bool,
}

fn forms(text: &str) -> Vec<Form> {
    let (mut forms, mut is_comment) = (Vec::<Form>::new(), false);
    for (line, text) in (1..).zip(text.lines()) {
        is_comment = text.starts_with("#;") || (is_comment && !text.starts_with('('));
        let mut words = text.split(';').next().unwrap_or_default().split_whitespace();
        if text.starts_with('(') {
            let head = words
                .next()
                .unwrap_or_default()
                .trim_start_matches('(')
                .trim_end_matches("/toplvl");
            forms.push(Form {
                line,
                kind: KINDS.iter().position(|kind| *kind == head),
                has_value: false,
            });
        }
        if let Some(form) =
            forms.last_mut().filter(|form| !is_comment && matches!(form.kind, Some(0 | 3)))
        {
            form.has_value |= words.any(|word| word == "->");
        }
    }
    forms
}

/// Runs the file without the forms that were refused, and counts the values that are as it says.
/// `None` if the run does not reach the end.
fn right_values(
    binary: &Binary,
    text: &str,
    forms: &[Form],
    refused: &[usize],
) -> Result<Option<usize>> {
    let folder = tempfile::tempdir()?;
    let lines = (1..)
        .zip(text.lines())
        .map(|(line, text)| format!("{}{text}\n", if refused.contains(&line) { "#;" } else { "" }));
    fs::write(folder.path().join("test.rkt"), lines.collect::<String>())?;
    let outcome = binary.run(folder.path(), &["run", "test.rkt", "--timeout", "10"])?;
    let printed = outcome.json()["printed"].as_str().unwrap_or_default();
    let has_failed = |line| {
        printed
            .lines()
            .any(|it| it.starts_with("location:") && it.ends_with(&format!(".rkt:{line}")))
    };
    let is_right =
        |form: &&Form| form.has_value && !refused.contains(&form.line) && !has_failed(form.line);
    let has_ended = outcome.code == Some(0) || outcome.ending().contains("of the tests failed");
    Ok(has_ended.then(|| forms.iter().filter(is_right).count()))
}

/// The line and the message of each error.
fn errors(stderr: &str) -> Vec<(usize, &str)> {
    let lines: Vec<&str> = stderr.lines().collect();
    let error =
        |pair: &[&str]| pair[1].trim().strip_prefix("--> ")?.rsplit(':').nth(1)?.parse().ok();
    let starts = lines.windows(2).filter(|pair| pair[0].starts_with("error"));
    starts.map(|pair| (error(pair).unwrap_or(0), pair[0])).collect()
}

pub fn score(binary: &Binary, corpus: &Path, matching: &str) -> Result<Section> {
    let mut section = Section::of_targets("The type assertions of Typed Rosette");
    let (mut tallies, mut slowest, mut files) = ([Tally::default(); KINDS.len()], 0.0, 0);
    let mut values = Tally::default();
    let folder = corpus.join("typed-rosette/test");
    for entry in WalkDir::new(&folder).sort_by_file_name() {
        let path = entry.with_context(|| format!("cannot read {}", folder.display()))?.into_path();
        let name = path.strip_prefix(&folder)?.display().to_string();
        let text = fs::read_to_string(&path).unwrap_or_default();
        if text.lines().next() != Some("#lang typed/rosette") || !name.contains(matching) {
            continue;
        }
        let (outcome, forms) = (binary.run(&folder, &["typecheck", &name])?, forms(&text));
        (slowest, files) = (outcome.seconds.max(slowest), files + 1);
        let errors = errors(&outcome.stderr);
        let form_at = |line: usize| forms.iter().rfind(|form| form.line <= line);
        // After any other ending, there is no telling which assertions were looked at.
        let is_complete = outcome.code == Some(if errors.is_empty() { 0 } else { 2 })
            && errors.iter().all(|(line, _)| form_at(*line).is_some_and(|it| it.kind.is_some()));
        if !is_complete {
            section.disagree(&name, outcome.ending());
        }
        let refused: Vec<_> =
            errors.iter().filter_map(|(line, _)| Some(form_at(*line)?.line)).collect();
        values.total += forms.iter().filter(|form| form.has_value).count();
        match right_values(binary, &text, &forms, &refused)? {
            Some(count) => values.agreed += count,
            None => section
                .note(format!("`{name}` does not run to its end, so none of its values counts.")),
        }
        for (form, kind) in forms.iter().filter_map(|form| Some((form, form.kind?))) {
            let error = errors
                .iter()
                .find(|(line, _)| form_at(*line).is_some_and(|it| it.line == form.line));
            tallies[kind].total += 1;
            tallies[kind].agreed += usize::from(is_complete && error.is_none());
            if let Some((_, message)) = error {
                section.note(format!("`{name}:{}`: {message}", form.line));
            }
        }
    }
    let mut all = Tally::default();
    section.measure("Files", files);
    for (kind, tally) in KINDS.iter().zip(tallies) {
        section.measure(&format!("`{kind}`"), tally);
        all += tally;
    }
    section.target("Assertions that hold", all, "950", all.agreed >= 950 || !matching.is_empty());
    section.target("Rejections", tallies[REJECTION], "all", tallies[REJECTION].is_full());
    section.target(
        "Seconds for the slowest file",
        format!("{slowest:.3}"),
        "under 0.2",
        slowest < 0.2,
    );
    section.measure("Values that are as stated, when run", values);
    Ok(section)
}
