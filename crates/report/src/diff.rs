//! The result of `diff`.

pub(crate) mod effects;

use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level};
use casuist_analysis::{self as analysis, DiffReport};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

use crate::case::change::{self, changes};
use crate::case::{self, data::Case, data::When};
use crate::conditions::{Conditions, StatedBounds, accepting_line, exit_of_bounds};
use crate::entry::Entry;
use crate::exit::{Exit, verdicts};
use crate::json::{Place, Rule, VERSION, Version, each};
use crate::render::{Render, View};
use crate::tests::Sample;
use crate::text::{self, MOST_FAILURES, count, field, list};
use crate::{population, schedule};

/// The rules of one side that a difference shows in full.
pub(crate) const MOST_RULES: usize = 3;

pub struct Report {
    pub old: Arc<Entry>,
    pub new: Arc<Entry>,
    pub result: DiffReport,
    pub stated: StatedBounds,
    /// A suite of the new version, where a page is to show coverage.
    pub sample: Option<Sample>,
    pub population: Option<population::Comparison>,
    /// Where a page is to show them: for each of the first differences, its household's schedule.
    pub schedules: Vec<Option<schedule::Report>>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(title = "The result of `diff`")]
pub struct Data {
    version: Version,
    entry: String,
    verdict: Verdict,
    effects: Vec<effects::Effect>,
    eligibility: Vec<effects::Eligibility>,
    /// With `--inputs`.
    #[serde(skip_serializing_if = "Option::is_none")]
    population: Option<population::ComparisonData>,
    differences: Vec<Difference>,
    /// The inputs and outputs that only one side has.
    notes: Vec<String>,
    /// The notes that make the versions differ whatever they compute.
    changed_interface: Vec<String>,
    #[serde(flatten)]
    conditions: Conditions,
    /// The flags that would accept the bounds which Casuist chose. Without them it does not pass.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accept_with: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Difference {
    input: Json,
    #[serde(flatten)]
    condition: When,
    inputs_that_matter: Vec<String>,
    changes: Vec<change::Data>,
    old: Side,
    new: Side,
}

#[derive(Serialize, JsonSchema)]
struct Side {
    #[serde(flatten)]
    case: Case,
    /// Whether this side's preconditions accept the input.
    accepted: bool,
    /// The changed rules that apply to it.
    rules: Vec<Rule>,
}

verdicts!(Verdict {
    Different("different") => Found,
    Same("same") => Good,
    Bounded("bounded") => Good,
    Unknown("unknown") => Unknown,
});

impl Report {
    pub fn verdict(&self) -> Verdict {
        match self.result.outcome.verdict() {
            analysis::Verdict::Found => Verdict::Different,
            analysis::Verdict::Proved(_) => Verdict::Same,
            analysis::Verdict::Bounded(_) => Verdict::Bounded,
            analysis::Verdict::Unknown => Verdict::Unknown,
        }
    }

    fn accept_with(&self) -> Vec<String> {
        self.stated.accept_with(self.result.outcome.conditions())
    }

    fn difference_text(&self, difference: &analysis::Difference) -> String {
        let Report { old, new, .. } = self;
        let title = match (difference.accepted, difference.old.fault(), difference.new.fault()) {
            ([true, false], ..) => {
                "the new preconditions exclude an input that the old ones accept"
            }
            ([false, true], ..) => {
                "the new preconditions accept an input that the old ones exclude"
            }
            (_, None, Some(_)) => "the new version fails where the old one gives a result",
            (_, Some(_), None) => "the new version gives a result where the old one fails",
            (_, Some(_), Some(_)) => "the two versions fail in different ways",
            (_, None, None) => "the result changes",
        };
        let mut group =
            Group::with_title(Level::WARNING.with_name("difference").primary_title(title));
        for (label, rules) in ["the old rule", "the new rule"].iter().zip(&difference.rules) {
            let shown = rules.iter().take(MOST_RULES);
            group = group
                .elements(shown.map(|at| text::excerpt(at, at, AnnotationKind::Primary, label)));
        }
        let more = difference.rules.iter().flat_map(|rules| rules.iter().skip(MOST_RULES));
        let changed = changes((old, &difference.old), (new, &difference.new));
        group = group
            .elements(text::lines("more changed rules", more.map(Place::from)))
            .elements(case::when(new, difference.when.as_ref(), "when"))
            .elements(case::inputs_that_matter(
                new,
                &difference.new,
                &difference.inputs_that_matter,
            ))
            .elements(text::lines("change", changed.iter().map(|change| change.text())));
        if changed.is_empty() || difference.old.fault().or(difference.new.fault()).is_some() {
            group = group
                .element(field("old", outcome(old, &difference.old)))
                .element(field("new", outcome(new, &difference.new)));
        }
        let commands = [case::command(old, &difference.old), case::command(new, &difference.new)];
        text::draw(group.elements(text::lines("reproduce", commands)))
    }

    fn difference(&self, difference: &analysis::Difference) -> Difference {
        let Report { old, new, .. } = self;
        let side = |index: usize, entry, case| Side {
            case: Case::new(entry, case),
            accepted: difference.accepted[index],
            rules: each(&difference.rules[index]),
        };
        let changed = changes((old, &difference.old), (new, &difference.new));
        Difference {
            input: new.unit().write_inputs(new.signature(), &difference.new.inputs),
            condition: When::new(new, difference.when.as_ref()),
            inputs_that_matter: case::data::input_names(new, &difference.inputs_that_matter),
            changes: changed.iter().map(|change| change.data()).collect(),
            old: side(0, old, &difference.old),
            new: side(1, new, &difference.new),
        }
    }
}

fn outcome(entry: &Entry, case: &analysis::Case) -> String {
    case.fault().map_or_else(|| case::results(entry, case).join("\n"), case::fault_in_a_line)
}

impl Render for Report {
    type Data = Data;

    fn exit(&self) -> Exit {
        let of_rows = self.population.iter().map(|it| {
            it.counts.exit().max(if it.has_changes() { Exit::Found } else { Exit::Good })
        });
        of_rows.fold(self.verdict().exit().max(exit_of_bounds(&self.accept_with())), Exit::max)
    }

    fn text(&self, view: View) -> String {
        let Report { new, result, .. } = self;
        let conditions = Conditions::new(new, &result.outcome, view);
        let (name, input) = (new.name(), conditions.input());
        let summary = match self.verdict() {
            Verdict::Different if result.differences.is_empty() => {
                format!("{name} changes in its interface")
            }
            Verdict::Different => {
                format!("{name} changes in {}", count(result.differences.len(), "way"))
            }
            Verdict::Same | Verdict::Bounded => {
                format!("{}{name} gives the same result for every {input}", conditions.limits())
            }
            Verdict::Unknown => format!("no change in {name} was found, but some places are open"),
        };
        let shown = result.differences.iter().take(MOST_FAILURES);
        let shown = shown.map(|it| self.difference_text(it) + "\n");
        let rest = text::more(result.differences.len(), MOST_FAILURES, "more difference");
        let accepting = accepting_line(&self.accept_with()).filter(|_| self.exit() != Exit::Found);
        format!(
            "{}{}{}{}: {summary}{}{}{}",
            self.population.as_ref().map_or_else(String::new, |it| it.text(new)),
            if result.differences.is_empty() {
                String::new()
            } else {
                effects::text(new, &result.effects)
            },
            shown.chain(rest).map(|text| text + "\n").collect::<String>(),
            text::styled(self.verdict().word(), self.exit().style()),
            list("on one side only", &result.notes),
            conditions.text(),
            accepting.map_or_else(String::new, |line| format!("\n  {line}")),
        )
    }

    fn data(&self, view: View) -> Data {
        let (effects, eligibility) = effects::data(&self.new, &self.result.effects);
        Data {
            version: VERSION,
            effects,
            eligibility,
            population: self.population.as_ref().map(|it| it.data(&self.new)),
            entry: self.new.name().to_owned(),
            verdict: self.verdict(),
            differences: self.result.differences.iter().map(|it| self.difference(it)).collect(),
            notes: self.result.notes.clone(),
            changed_interface: self.result.changed_interface.clone(),
            conditions: Conditions::new(&self.new, &self.result.outcome, view),
            accept_with: self.accept_with(),
        }
    }
}
