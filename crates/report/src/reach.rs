//! The result of `reach`.

use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level};
use casuist_analysis::{self as analysis, Arrival, Open, ReachReport};
use casuist_core::Location;
use schemars::JsonSchema;
use serde::Serialize;

use crate::case::{self, data::Witness};
use crate::conditions::Conditions;
use crate::entry::Entry;
use crate::exit::{Exit, verdicts};
use crate::json::{EntryName, Place, VERSION, Version};
use crate::render::{Render, View};
use crate::text::{self, count, field};

pub struct Report {
    pub entry: Arc<Entry>,
    pub target: Location,
    pub is_rule: bool,
    /// Unsupported forms that may use the target unseen.
    pub hidden_uses: Vec<Open>,
    /// How many inputs were asked for.
    pub wanted: usize,
    /// Whether the target is code of other entries only.
    pub is_absent: bool,
    pub result: ReachReport,
}

#[derive(Serialize, JsonSchema)]
#[schemars(title = "The result of `reach`")]
pub struct Data {
    version: Version,
    #[serde(flatten)]
    name: EntryName,
    target: Place,
    verdict: Verdict,
    cases: Vec<Witness>,
    /// Whether it is known that no other path gets there, within the bounds.
    complete: bool,
    #[serde(flatten)]
    conditions: Conditions,
}

verdicts!(Verdict {
    Reached("reached") => Good,
    Unreachable("unreachable") => Found,
    Bounded("bounded") => Found,
    Unknown("unknown") => Unknown,
});

impl Report {
    pub fn verdict(&self) -> Verdict {
        match self.result.outcome.verdict() {
            analysis::Verdict::Found => Verdict::Reached,
            _ if !self.hidden_uses.is_empty() => Verdict::Unknown,
            analysis::Verdict::Proved(_) => Verdict::Unreachable,
            analysis::Verdict::Bounded(_) => Verdict::Bounded,
            analysis::Verdict::Unknown => Verdict::Unknown,
        }
    }

    pub fn arrivals(&self) -> &[Arrival] {
        &self.result.arrivals
    }

    fn is_complete(&self) -> bool {
        self.verdict() != Verdict::Unknown && self.result.outcome.is_complete()
    }

    pub fn conditions(&self, view: View) -> Conditions {
        let mut conditions = Conditions::new(&self.entry, &self.result.outcome, view);
        if self.arrivals().is_empty() {
            conditions.open.extend(self.hidden_uses.iter().map(Into::into));
        }
        conditions
    }

    /// Only the first shows the source.
    fn arrival_text(&self, (index, Arrival { witness, unfinished }): (usize, &Arrival)) -> String {
        let (entry, at) = (&self.entry, (index == 0).then_some(&self.target));
        let title = if index == 0 { "an input gets here" } else { "so does this, on another path" };
        let afterwards =
            match unfinished.clone().or(witness.case.fault().map(case::fault_in_a_line)) {
                Some(ending) => Some(field("afterwards", ending)),
                None => text::lines("output", case::results(entry, &witness.case)),
            };
        let group = Group::with_title(Level::NOTE.with_name("case").primary_title(title))
            .elements(at.map(|at| text::excerpt(at, at, AnnotationKind::Primary, "")))
            .elements(case::when(entry, witness.when.as_ref(), "when"))
            .elements(case::inputs_that_matter(entry, &witness.case, &witness.inputs_that_matter))
            .elements(afterwards)
            .element(field("reproduce", case::command(entry, &witness.case)));
        text::draw(group) + "\n\n"
    }
}

impl Render for Report {
    type Data = Data;

    fn exit(&self) -> Exit {
        self.verdict().exit()
    }

    fn text(&self, view: View) -> String {
        let (entry, conditions) = (&self.entry, self.conditions(view));
        let limits = conditions.limits();
        let (name, input, place) = (entry.name(), conditions.input(), Place::from(&self.target));
        let gets_there = match self.is_rule {
            true => format!("makes the rule at {place} apply"),
            false => format!("gets to {place}"),
        };
        let paths = count(self.arrivals().len(), "path");
        let summary = match self.verdict() {
            Verdict::Reached if self.wanted == 1 => format!("this input {gets_there}"),
            Verdict::Reached if self.is_complete() => {
                format!("{limits}{name} {gets_there} on {paths}, and no other")
            }
            Verdict::Reached => format!("{name} {gets_there} on {paths}, and perhaps more"),
            Verdict::Unreachable if self.is_absent => {
                format!("{name} does not use the code at {place}")
            }
            Verdict::Unreachable | Verdict::Bounded => format!("{limits}no {input} {gets_there}"),
            Verdict::Unknown => format!("no input was found that {gets_there}"),
        };
        let arrivals: String =
            self.arrivals().iter().enumerate().map(|it| self.arrival_text(it)).collect();
        format!("{arrivals}{}: {summary}{}", self.verdict(), conditions.text())
    }

    fn data(&self, view: View) -> Data {
        let case = |Arrival { witness, unfinished }: &Arrival| {
            let mut data = Witness::new(&self.entry, witness);
            data.case.output.take_if(|_| unfinished.is_some());
            data.case.unfinished = unfinished.clone();
            data
        };
        Data {
            version: VERSION,
            name: self.entry.as_ref().into(),
            target: (&self.target).into(),
            verdict: self.verdict(),
            cases: self.arrivals().iter().map(case).collect(),
            complete: self.is_complete(),
            conditions: self.conditions(view),
        }
    }
}
