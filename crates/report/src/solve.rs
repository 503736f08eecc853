//! The result of `solve`.

use std::sync::Arc;

use casuist_analysis::{self as analysis, Direction, SolveReport};
use casuist_core::{Datum, Shape};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

use crate::case::change::{self, Change};
use crate::case::runs::{self, Runs};
use crate::case::{self, data::Case};
use crate::conditions::Conditions;
use crate::entry::Entry;
use crate::exit::{Exit, verdicts};
use crate::json::{EntryName, VERSION, Version};
use crate::render::{Render, View};
use crate::text::count;

pub struct Report {
    entry: Entry,
    /// With the shape of its values.
    objective: Option<(Objective, Shape)>,
    /// For the nearest solution, the input that it is near to.
    household: Option<Vec<Datum>>,
    pub result: SolveReport,
}

#[derive(Clone, Debug)]
pub struct Objective {
    pub expression: String,
    pub direction: Direction,
}

#[derive(Serialize, JsonSchema)]
#[schemars(title = "The result of `solve`")]
pub struct Data {
    version: Version,
    #[serde(flatten)]
    name: EntryName,
    verdict: Verdict,
    cases: Vec<Solution>,
    /// Whether it is known that there is no other solution, within the bounds.
    complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    optimum: Option<Optimum>,
    #[serde(flatten)]
    conditions: Conditions,
}

#[derive(Serialize, JsonSchema)]
struct Solution {
    #[serde(flatten)]
    case: Case,
    /// A line for each input, with `_` where the value does not matter.
    pattern: Vec<String>,
    reproduce: String,
    /// With `--vary`, each run.
    #[serde(skip_serializing_if = "Option::is_none")]
    old: Option<Box<runs::Run>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new: Option<Box<runs::Run>>,
    /// With `--nearest`, the parts of the input that changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Vec<change::Data>>,
}

#[derive(Serialize, JsonSchema)]
struct Optimum {
    value: Json,
    standing: Standing,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Standing {
    Proved,
    Unbounded,
    Unproved,
}

impl From<&analysis::Standing> for Standing {
    fn from(standing: &analysis::Standing) -> Standing {
        match standing {
            analysis::Standing::Proved(_) => Standing::Proved,
            analysis::Standing::Unbounded => Standing::Unbounded,
            analysis::Standing::Unproved => Standing::Unproved,
        }
    }
}

verdicts!(Verdict {
    Solved("solved") => Good,
    None("none") => Found,
    Bounded("bounded") => Found,
    Unknown("unknown") => Unknown,
});

impl Report {
    pub fn new(entry: &Entry, objective: Option<Objective>, result: SolveReport) -> Report {
        let mut entry = entry.clone();
        // The front end gives the objective as one more output, which no case should show.
        let objective = objective.and_then(|objective| {
            Some((objective, Arc::make_mut(&mut entry.program).signature.outputs.pop()?.shape))
        });
        Report { entry, objective, household: None, result }
    }

    /// `shape` is that of the distance from the household.
    pub fn nearest(
        entry: &Entry,
        household: Vec<Datum>,
        (result, shape): (SolveReport, Shape),
    ) -> Report {
        let objective = Objective { expression: String::new(), direction: Direction::Least };
        Report {
            entry: entry.clone(),
            objective: Some((objective, shape)),
            household: Some(household),
            result,
        }
    }

    fn changes<'a>(&'a self, solution: &'a analysis::Solution) -> Option<Vec<Change<'a>>> {
        Some(change::of_inputs(&self.entry, [self.household.as_ref()?, &solution.case.inputs]))
    }

    pub fn verdict(&self) -> Verdict {
        let standing = self.result.optimum.as_ref().map(|it| &it.standing);
        match (self.result.outcome.verdict(), standing) {
            (analysis::Verdict::Unknown, _) | (_, Some(analysis::Standing::Unproved)) => {
                Verdict::Unknown
            }
            (analysis::Verdict::Found, _) => Verdict::Solved,
            (analysis::Verdict::Proved(_), _) => Verdict::None,
            (analysis::Verdict::Bounded(_), _) => Verdict::Bounded,
        }
    }

    fn pattern(&self, solution: &analysis::Solution) -> Vec<String> {
        let values = solution.pattern.as_ref().unwrap_or(&solution.case.inputs);
        let inputs = self.entry.signature().inputs.iter().enumerate();
        let lines = inputs.map(|(index, input)| match solution.free_inputs.contains(&index) {
            true => format!("{} = _", input.name),
            false => case::input(&self.entry, values, index),
        });
        lines.collect()
    }

    /// The results of a pattern would show what was filled in for its blanks.
    fn solution_text(&self, solution: &analysis::Solution) -> String {
        let mut lines = self.pattern(solution);
        if let Some(changes) = self.changes(solution) {
            lines = changes.iter().map(Change::text).collect();
            lines.extend(changes.is_empty().then(|| "nothing needs to change".into()));
        }
        let mut text = lines.join("\n") + "\n";
        if !self.entry.program.kind.is_dynamic() {
            for &index in &solution.free_inputs {
                let example = case::input(&self.entry, &solution.case.inputs, index);
                text += &format!("  for example, {example}\n");
            }
            let results = case::results(&self.entry, &solution.case);
            text.extend(results.iter().map(|line| format!("  gives {line}\n")));
            let rules = Runs::of(&self.entry, &solution.case).map(|it| it.differing_rules());
            text.extend(rules.iter().flatten().map(|rule| format!("  differs by {rule}\n")));
            text += "\n";
        }
        text
    }

    fn summary(&self, within: &str) -> String {
        let Report { entry, objective, result, .. } = self;
        let (name, count) = (entry.name(), count(result.solutions.len(), "solution"));
        if let (Some(optimum), Some((objective, shape))) = (&result.optimum, objective) {
            let best = if objective.direction == Direction::Least { "least" } else { "greatest" };
            let value = entry.unit().show_value(shape, &optimum.value);
            let text = if self.household.is_some() {
                "change".into()
            } else {
                format!("`{}`", objective.expression)
            };
            return match optimum.standing {
                analysis::Standing::Proved(_) => format!("{within}the {best} {text} is {value}"),
                analysis::Standing::Unbounded => {
                    format!("{text} is unbounded: solutions go more than 10^30 beyond {value}")
                }
                analysis::Standing::Unproved => {
                    format!("the {best} {text} that was found is {value}")
                }
            };
        }
        match self.verdict() {
            Verdict::Solved if result.outcome.is_complete() => {
                format!("{within}{name} has {count}, and no other")
            }
            Verdict::Solved => format!("{name} has {count}, and perhaps more"),
            Verdict::Unknown => format!("no solution for {name} was found"),
            Verdict::None | Verdict::Bounded => format!("{within}no input of {name} is a solution"),
        }
    }
}

impl Render for Report {
    type Data = Data;

    fn exit(&self) -> Exit {
        self.verdict().exit()
    }

    fn text(&self, view: View) -> String {
        let solutions: String =
            self.result.solutions.iter().map(|it| self.solution_text(it)).collect();
        let conditions = Conditions::new(&self.entry, &self.result.outcome, view);
        format!(
            "{solutions}{}: {}{}",
            self.verdict(),
            self.summary(conditions.limits()),
            conditions.text()
        )
    }

    fn data(&self, view: View) -> Data {
        let Report { entry, objective, result, .. } = self;
        let cases = result.solutions.iter().map(|solution| {
            let [old, new] = runs::data(entry, &solution.case);
            Solution {
                case: Case::new(entry, &solution.case),
                pattern: self.pattern(solution),
                reproduce: case::command(entry, &solution.case),
                old,
                new,
                changes: self.changes(solution).map(|all| all.iter().map(Change::data).collect()),
            }
        });
        let optimum =
            result.optimum.as_ref().zip(objective.as_ref()).map(|(it, (_, shape))| Optimum {
                value: entry.unit().write_value(shape, &it.value),
                standing: (&it.standing).into(),
            });
        Data {
            version: VERSION,
            name: entry.into(),
            verdict: self.verdict(),
            cases: cases.collect(),
            complete: result.outcome.is_complete(),
            optimum,
            conditions: Conditions::new(entry, &result.outcome, view),
        }
    }
}
