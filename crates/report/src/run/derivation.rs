//! How each output of a run came about, for `run --explain`.

use casuist_analysis::{Case, Derivation, Step, derive};
use casuist_core::Location;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value as Json};

use crate::entry::Entry;
use crate::json::{Place, Rule, each};
use crate::text::bold;

/// Each output with the rules behind it, nearest first. After a failure, all that ran, in order.
pub fn text(entry: &Entry, case: &Case) -> String {
    let derivation = derive(&entry.program, case);
    let mut is_shown = vec![false; derivation.steps.len()];
    let mut parts = Vec::new();
    for (result, roots) in crate::case::results(entry, case).iter().zip(&derivation.outputs) {
        let mut lines = vec![bold(result)];
        let mut pending: Vec<usize> = roots.clone();
        let earlier = roots.iter().filter(|&&root| is_shown[root]);
        lines.extend(
            earlier.map(|&root| format!("  {}: see above", derivation.steps[root].variable)),
        );
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_shown[index], true) {
                lines.extend(step(entry, &derivation, &derivation.steps[index]));
                pending.extend(derivation.steps[index].uses.iter().rev());
            }
        }
        if roots.is_empty() {
            lines.push("  no rule was needed: it comes from the input".into());
        }
        parts.push(lines.join("\n"));
    }
    let rest = derivation.steps.iter().zip(is_shown).filter(|(_, is_shown)| !is_shown);
    let rest: Vec<String> = rest.flat_map(|(other, _)| step(entry, &derivation, other)).collect();
    if !rest.is_empty() {
        let title = if case.outcome.is_ok() { "also computed" } else { "up to the failure" };
        parts.push(format!("{}\n{}", bold(title), rest.join("\n")));
    }
    parts.join("\n\n")
}

fn step(entry: &Entry, derivation: &Derivation, step: &Step) -> Vec<String> {
    let line = |label: &str, text: &str| format!("    {label:<14}  {text}");
    let at = |label: &str, rule: &Location| line(label, &Place::from(rule).to_string());
    let values: Vec<String> =
        step.values.iter().map(|it| entry.unit().show_value(&step.shape, it)).collect();
    let values =
        if values.is_empty() { String::new() } else { format!(" = {}", values.join(", ")) };
    let mut lines = vec![format!("  {}{values}", step.variable)];
    for applied in &step.applied {
        lines.push(at("applies", &applied.rule));
        lines.extend(applied.overrides.iter().map(|rule| at("overrides", rule)));
    }
    lines.extend(step.not_applicable.iter().map(|rule| at("does not apply", rule)));
    let uses = names(derivation, &step.uses);
    if !uses.is_empty() {
        lines.push(line("uses", &uses.join(", ")));
    }
    lines
}

fn names(derivation: &Derivation, steps: &[usize]) -> Vec<String> {
    steps.iter().map(|&index| derivation.steps[index].variable.clone()).collect()
}

#[derive(Serialize, JsonSchema)]
pub struct Explanation {
    /// For each output, the names of the variables that give it.
    outputs: Map<String, Json>,
    variables: Vec<Evaluation>,
}

#[derive(Serialize, JsonSchema)]
struct Evaluation {
    variable: String,
    /// More than one if it was computed several times. For a function, its results.
    values: Vec<Json>,
    applied: Vec<Applied>,
    not_applicable: Vec<Rule>,
    uses: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Applied {
    #[serde(flatten)]
    rule: Rule,
    overrides: Vec<Rule>,
}

impl Explanation {
    pub fn new(entry: &Entry, case: &Case) -> Explanation {
        let derivation = derive(&entry.program, case);
        let variables = derivation.steps.iter().map(|step| Evaluation {
            variable: step.variable.clone(),
            values: step
                .values
                .iter()
                .map(|it| entry.unit().write_value(&step.shape, it))
                .collect(),
            applied: (step.applied.iter())
                .map(|it| Applied { rule: (&it.rule).into(), overrides: each(&it.overrides) })
                .collect(),
            not_applicable: each(&step.not_applicable),
            uses: names(&derivation, &step.uses),
        });
        let outputs = entry.signature().outputs.iter().zip(&derivation.outputs);
        let outputs =
            outputs.map(|(it, roots)| (it.name.clone(), names(&derivation, roots).into()));
        Explanation { outputs: outputs.collect(), variables: variables.collect() }
    }
}
