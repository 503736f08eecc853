//! The values that a failed assertion compared.

use annotate_snippets::Message;
use casuist_analysis::{self as analysis, Case, FailedAssertion, failed_assertions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::entry::Entry;
use crate::json::Place;
use crate::text::{self, on_one_line, shortened};

/// Of a comparison's text, and of each value. JSON has them whole.
const MOST_TEXT: usize = 100;
const MOST_VALUE: usize = 2000;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Compared {
    at: Place,
    text: String,
    left: Json,
    right: Json,
}

impl Compared {
    pub fn all(entry: &Entry, failed: &FailedAssertion) -> Vec<Compared> {
        let compared = |it: &analysis::Compared| {
            let [left, right] =
                it.operands.each_ref().map(|value| entry.unit().write_value(&it.shape, value));
            Compared { at: (&it.at).into(), text: on_one_line(it.at.text()), left, right }
        };
        failed.compared.iter().map(compared).collect()
    }
}

/// `$120.00 with $125.00`, after the comparison's text if there are several.
pub fn lines(entry: &Entry, failed: &FailedAssertion) -> Vec<String> {
    let line = |it: &analysis::Compared| {
        let show = |value| shortened(&entry.unit().show_value(&it.shape, value), MOST_VALUE);
        let values = it.operands.each_ref().map(show).join(" with ");
        let text = on_one_line(it.at.text());
        let is_all =
            failed.compared.len() == 1 && on_one_line(failed.fault.at[0].text()).ends_with(&text);
        if is_all { values } else { format!("{values}, in `{}`", shortened(&text, MOST_TEXT)) }
    };
    failed.compared.iter().map(line).collect()
}

/// For the case's own failure.
pub fn lines_of(entry: &Entry, case: &Case) -> Vec<String> {
    failed_assertions(&entry.program, case).first().map(|it| lines(entry, it)).unwrap_or_default()
}

pub fn field(lines: Vec<String>) -> Option<Message<'static>> {
    text::lines("compared", lines)
}
