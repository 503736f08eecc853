//! For whom a rule applies.

use casuist_report::conditions::Conditions;
use casuist_report::reach::{Report, Verdict};
use casuist_report::{View, case, text};
use lsp_types::{HoverContents, MarkupContent, MarkupKind, Range};

use crate::outline::Outline;

/// Each part is a sentence of Casuist's, and then text that holds the user's.
#[derive(Default)]
pub struct Explanation(Vec<(String, String)>);

impl Explanation {
    pub fn add(&mut self, sentence: impl Into<String>, quoted: impl Into<String>) {
        self.0.push((sentence.into(), quoted.into()));
    }

    /// `is_alone` is false if the search could not tell the rule from another on its line.
    pub fn add_rule(&mut self, report: &Report, is_alone: bool, outline: &Outline) {
        let (entry, conditions) = (&report.entry, report.conditions(View::default()));
        let rule = if is_alone { "This rule" } else { "Some rule on this line" };
        match report.arrivals().first().map(|arrival| &arrival.witness) {
            Some(witness) => {
                if let Some(when) = &witness.when {
                    let extent = if when.is_exact() { "exactly" } else { "at least" };
                    match when.condition().is_empty() {
                        true => self.add(format!("{rule} always applies."), ""),
                        false => self.add(
                            format!("{rule} applies {extent} when:"),
                            case::condition(entry, when),
                        ),
                    }
                }
                let inputs =
                    case::lines_of_inputs(entry, &witness.case, &witness.inputs_that_matter);
                match (&witness.when, inputs.is_empty()) {
                    (Some(_), true) => {}
                    (Some(_), false) => self.add("For example:", inputs.join("\n")),
                    (None, _) => {
                        self.add(format!("{rule} applies, for example to:"), inputs.join("\n"))
                    }
                }
                let failure = witness.case.fault().map(|fault| &fault.message);
                failure.iter().for_each(|message| self.add("That example then fails:", *message));
            }
            None => {
                let rule = if is_alone { "this rule" } else { "a rule on this line" };
                let sentence = match report.verdict() {
                    Verdict::Unreachable => {
                        format!("No {} makes {rule} apply.", conditions.input())
                    }
                    Verdict::Bounded => {
                        format!("Within the bounds, no {} makes {rule} apply.", conditions.input())
                    }
                    _ => format!("No input was found that makes {rule} apply."),
                };
                self.add(sentence, "");
            }
        }
        self.add_conditions(&conditions, outline);
    }

    fn add_conditions(&mut self, conditions: &Conditions, outline: &Outline) {
        let text = outline.shortening_paths(&text::without_styles(&conditions.text()));
        let lines = text.lines().filter_map(|line| line.strip_prefix("  "));
        if !text.is_empty() {
            self.add("Under these conditions:", lines.collect::<Vec<_>>().join("\n"));
        }
    }

    pub fn hover(&self, range: Range, is_markdown: bool) -> lsp_types::Hover {
        let quote = |text: &str| {
            let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            match is_markdown && !text.is_empty() {
                true => format!("{fence}text\n{text}\n{fence}"),
                false => text.to_owned(),
            }
        };
        let parts = self.0.iter().flat_map(|(sentence, quoted)| [sentence.clone(), quote(quoted)]);
        let value = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
        let kind = if is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
        let contents = HoverContents::Markup(MarkupContent { kind, value });
        lsp_types::Hover { contents, range: Some(range) }
    }
}
