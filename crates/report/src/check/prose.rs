//! The results of `check` as text.

use std::collections::BTreeMap;

use super::consequences::Folded;
use super::data::{Data, EntryResult, Standing, Verdict};
use super::{Checked, Failure, Report};
use crate::case;
use crate::conditions::{Conditions, accepting_line};
use crate::exit::Exit;
use crate::render::View;
use crate::text::{self, MOST_FAILURES, bold, count};

/// The entries that a shared failure names.
const MOST_NAMES: usize = 8;

impl Checked {
    /// So many of its new findings, its verdict, and what that rests on.
    pub fn text(&self, most_findings: usize, view: View) -> String {
        let causes = self.causes(false);
        let show = |it: &Folded| self.finding_text(it.shown, None) + &it.failure.folded_text();
        let shown = causes.iter().take(most_findings).map(show);
        let rest = text::more(causes.len(), most_findings, "more failure");
        format!(
            "{}{}: {}{}{}",
            shown.chain(rest).map(|text| text + "\n").collect::<String>(),
            text::styled(self.standing().word(), self.exit().style()),
            self.sentence(),
            Conditions::new(&self.entry, &self.result.outcome, view).text(),
            self.accepting_line().map_or_else(String::new, |line| format!("\n  {line}")),
        )
    }

    /// Unless the entry is broken anyway.
    pub fn accepting_line(&self) -> Option<String> {
        accepting_line(&self.accept_with()).filter(|_| self.exit() != Exit::Found)
    }

    fn finding_text(&self, index: usize, breaks: Option<String>) -> String {
        let baseline = case::baseline_note(self.judgements[index]);
        let breaks = breaks.map(|names| ("breaks", names));
        let notes = breaks.into_iter().chain(baseline.map(|it| ("baseline", it.to_owned())));
        case::finding(&self.entry, &self.result.findings[index], notes.collect())
    }

    pub fn sentence(&self) -> String {
        let Checked { entry, result, .. } = self;
        let conditions = Conditions::new(entry, &result.outcome, View::default());
        let (name, input) = (entry.name(), conditions.input());
        let new = self.causes(false).len();
        let mut sentence = match (Verdict::of(&result.outcome), new, self.causes(true).len()) {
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
}

impl Report {
    /// An entry of a file, whose entries share the limit on failures.
    pub fn entry_text(&self, index: usize, view: View) -> String {
        let before: usize = self.checked[..index].iter().map(|it| it.causes(false).len()).sum();
        self.checked[index].text(MOST_FAILURES.saturating_sub(before), view)
    }

    /// Without the entries that it breaks, of which a shard knows only some.
    pub fn failure_text_alone(&self, failure: &Failure) -> String {
        let (entry, finding) = self.best_found(failure);
        self.checked[entry].finding_text(finding, None)
    }

    pub(super) fn failure_text(&self, Folded { shown, failure, .. }: &Folded) -> String {
        let (entry, finding) = self.best_found(&self.failures[*shown]);
        let names =
            text::first_of(failure.entries.iter().map(|it| it.entry.clone()).collect(), MOST_NAMES);
        self.checked[entry].finding_text(finding, Some(names)) + &failure.folded_text()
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
            Some(Standing::Accepted) if self.errors.is_empty() && self.exit() != Exit::Good => {
                "bounded"
            }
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
    let counts = [(result.causes(false), "failure"), (result.causes(true), "accepted failure")];
    let counts = counts.into_iter().filter(|(number, _)| *number > 0);
    let counts: Vec<String> = counts.map(|(number, noun)| count(number, noun)).collect();
    let counts = if counts.is_empty() { String::new() } else { format!(": {}", counts.join(", ")) };
    let (name, conditions) = (&result.name.entry, result.conditions.brief());
    let word = text::styled(&format!("{:<8}", result.standing().word()), result.exit().style());
    let accepting = accepting_line(&result.accept_with).filter(|_| result.exit() != Exit::Found);
    let accepting = accepting.map_or_else(String::new, |line| format!("\n{:12}{line}", ""));
    format!("\n  {word}  {name}{counts}{conditions}{accepting}")
}
