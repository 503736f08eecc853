//! How each output of a run came about, for `run --explain`.

use casuist_analysis::{Case, Derivation, Step, derive};
use casuist_core::Location;
use serde_json::{Value as Json, json};

use super::{bold, json::rule, place};
use crate::subject::Subject;

/// Each output with the rules behind it, nearest first. After a failure, all that ran, in order.
pub fn text(subject: &Subject, case: &Case) -> String {
    let derivation = derive(&subject.program, case);
    let mut is_shown = vec![false; derivation.steps.len()];
    let mut parts = Vec::new();
    for (result, roots) in super::case::results(subject, case).iter().zip(&derivation.outputs) {
        let mut lines = vec![bold(result)];
        let mut pending: Vec<usize> = roots.clone();
        let earlier = roots.iter().filter(|&&root| is_shown[root]);
        lines.extend(
            earlier.map(|&root| format!("  {}: see above", derivation.steps[root].variable)),
        );
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_shown[index], true) {
                lines.extend(step(&derivation, &derivation.steps[index]));
                pending.extend(derivation.steps[index].uses.iter().rev());
            }
        }
        if roots.is_empty() {
            lines.push("  no rule was needed: it comes from the input".into());
        }
        parts.push(lines.join("\n"));
    }
    let rest = derivation.steps.iter().zip(is_shown).filter(|(_, is_shown)| !is_shown);
    let rest: Vec<String> = rest.flat_map(|(other, _)| step(&derivation, other)).collect();
    if !rest.is_empty() {
        let title = if case.outcome.is_ok() { "also computed" } else { "up to the failure" };
        parts.push(format!("{}\n{}", bold(title), rest.join("\n")));
    }
    parts.join("\n\n")
}

fn step(derivation: &Derivation, step: &Step) -> Vec<String> {
    let line = |label: &str, text: &str| format!("    {label:<14}  {text}");
    let at = |label: &str, rule: &Location| line(label, &place(rule));
    let mut lines = vec![format!("  {}", step.variable)];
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

fn names<'a>(derivation: &'a Derivation, steps: &[usize]) -> Vec<&'a str> {
    steps.iter().map(|&index| derivation.steps[index].variable.as_str()).collect()
}

pub fn json(subject: &Subject, case: &Case) -> Json {
    let derivation = derive(&subject.program, case);
    let rules = |all: &[Location]| all.iter().map(rule).collect::<Json>();
    let steps = derivation.steps.iter().map(|step| {
        let applied = step.applied.iter().map(|applied| {
            let mut json = rule(&applied.rule);
            json["overrides"] = rules(&applied.overrides);
            json
        });
        json!({
            "variable": step.variable,
            "applied": applied.collect::<Json>(),
            "not_applicable": rules(&step.not_applicable),
            "uses": names(&derivation, &step.uses),
        })
    });
    let outputs = subject.signature().outputs.iter().zip(&derivation.outputs);
    let outputs = outputs.map(|(output, roots)| (&output.name, names(&derivation, roots)));
    json!({"outputs": outputs.collect::<Json>(), "variables": steps.collect::<Json>()})
}
