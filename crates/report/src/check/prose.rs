//! The results of `check` as text.

use std::collections::BTreeMap;

use super::data::{Data, EntryResult, Standing, Verdict};
use super::{Checked, Failure, Report};
use crate::baseline::{Summary, Update};
use crate::case;
use crate::conditions::Conditions;
use crate::render::View;
use crate::text::{self, bold, count, list};

/// The entries that a shared failure names.
const MOST_NAMES: usize = 8;

impl Report {
    /// One entry in full: its new findings, its verdict, and what that rests on.
    pub fn entry_text(&self, index: usize, view: View) -> String {
        let Checked { entry, result, .. } = &self.checked[index];
        let findings = self.new_findings(index).into_iter();
        format!(
            "{}{}: {}{}",
            findings.map(|found| case::finding(entry, found, None) + "\n").collect::<String>(),
            self.standing(index),
            self.sentence(index),
            Conditions::new(entry, &result.outcome, view).text()
        )
    }

    pub fn sentence(&self, index: usize) -> String {
        let Checked { entry, result, .. } = &self.checked[index];
        let conditions = Conditions::new(entry, &result.outcome, View::default());
        let (name, input) = (entry.name(), conditions.input());
        let new = self.new_findings(index).len();
        let mut sentence = match (Verdict::of(&result.outcome), new, result.findings.len() - new) {
            (Verdict::Broken, _, 0) => format!("{name} fails in {}", count(new, "way")),
            (Verdict::Broken, 0, known) => {
                format!("{name} fails in {} that the baseline accepts", count(known, "way"))
            }
            (Verdict::Broken, _, known) => {
                let new = count(new, "new way");
                format!("{name} fails in {new}, and {known} that the baseline accepts")
            }
            (Verdict::Proved | Verdict::Bounded, ..) => {
                format!("{}no {input} makes {name} fail", conditions.limits())
            }
            (Verdict::Unknown, ..) => format!("no failure of {name} was found"),
        };
        if !conditions.open.is_empty() {
            sentence += &format!(", with {} left open", count(conditions.open.len(), "place"));
        }
        sentence
    }

    pub(super) fn failure_text(&self, failure: &Failure) -> String {
        let (entry, finding) = self.example(failure);
        let names = self.broken_by(failure).into_iter().map(|it| it.name().to_owned());
        case::finding(entry, finding, Some(text::first_of(names.collect(), MOST_NAMES)))
    }

    /// What the baseline did, and what it no longer needs.
    pub fn baseline_text(&self) -> Option<String> {
        let Summary { file, accepted, update, .. } = self.baseline.as_ref()?;
        let rest = match update {
            Some(Update { added, dropped }) => format!(" ({added} added, {dropped} dropped)"),
            None => list(
                "no longer needed, and dropped by --update-baseline",
                self.no_longer_needed().map(|item| item.key.describe()),
            ),
        };
        Some(format!("{}: {file} accepts {}{rest}", bold("baseline"), count(*accepted, "failure")))
    }
}

impl Data {
    /// A line for each entry of a project, and one summary.
    pub fn overview(&self) -> String {
        let mut text = String::new();
        for results in self.results.chunk_by(|a, b| a.name.file == b.name.file) {
            text += &bold(&results[0].name.file);
            let (tests, others): (Vec<_>, Vec<_>) = results.iter().partition(|it| {
                it.is_test && it.verdict == Verdict::Proved && it.conditions.assumed.is_empty()
            });
            text.extend(others.into_iter().map(line));
            if !tests.is_empty() {
                text += &format!("\n  {:<8}  {}", Standing::Proved, count(tests.len(), "test"));
            }
            text += "\n";
        }
        text + "\n" + &self.summary()
    }

    fn summary(&self) -> String {
        let mut standings = BTreeMap::new();
        for result in &self.results {
            *standings.entry(result.standing()).or_insert(0) += 1;
        }
        let word = match standings.keys().next() {
            Some(&worst) if self.errors.is_empty() || worst == Standing::Broken => worst.word(),
            _ => "incomplete",
        };
        let mut parts: Vec<_> =
            standings.iter().map(|(it, n)| format!("{n} {}", it.word())).collect();
        let files = self.errors.iter().filter(|error| error.entry.is_none()).count();
        let entries = self.errors.len() - files;
        if entries > 0 {
            parts.push(format!("{entries} not checked"));
        }
        let noun = if self.baseline.is_some() { "new failure" } else { "failure" };
        let mut text = format!(
            "{}: {} in {}",
            text::styled(word, self.exit().style()),
            count(self.failures.iter().filter(|failure| !failure.accepted).count(), noun),
            count(self.results.len() + entries, "entry"),
        );
        if !parts.is_empty() {
            text += &format!(" ({})", parts.join(", "));
        }
        if files > 0 {
            text += &format!("; {} did not load", count(files, "file"));
        }
        text
    }
}

fn line(result: &EntryResult) -> String {
    let new = result.new_findings();
    let counts = [(new, "failure"), (result.findings.len() - new, "accepted failure")];
    let counts = counts.into_iter().filter(|(number, _)| *number > 0);
    let counts: Vec<String> = counts.map(|(number, noun)| count(number, noun)).collect();
    let counts = if counts.is_empty() { String::new() } else { format!(": {}", counts.join(", ")) };
    let (name, conditions) = (&result.name.entry, result.conditions.brief());
    format!("\n  {:<8}  {name}{counts}{conditions}", result.standing())
}
