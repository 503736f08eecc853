//! Running witnesses in real Racket.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};

use super::dialect::defined_name;
use crate::binary::text;
use crate::corpus::sexp::{Sexp, joined, read};

/// For each finding, whether Racket fails in the same way.
pub fn verdicts(folder: &Path, findings: &[&Json]) -> Result<Vec<Result<(), String>>> {
    let judge = |(finding, outcome): (&&Json, String)| {
        let (ours, theirs) =
            (text(&finding["error"]["kind"]), outcome.split(' ').next().unwrap_or_default());
        // Racket has one exception for a primitive's refusal and for `raise-argument-error`, and
        // some of its own functions refuse by a contract.
        let is_alike = ours == theirs
            || matches!(
                (ours, theirs),
                ("error", "primitive" | "syntax-error") | ("primitive", "variable" | "contract")
            );
        let input = text(&finding["input"]);
        is_alike
            .then_some(())
            .ok_or(format!("`{input}` gives {ours} here, and in Racket {outcome}"))
    };
    Ok(findings.iter().zip(outcomes(folder, findings)?).map(judge).collect())
}

/// What Racket did with each finding, as a kind of failure or else in a word. The findings'
/// files are in `folder`.
fn outcomes(folder: &Path, findings: &[&Json]) -> Result<Vec<String>> {
    let mut jobs = Vec::new();
    for (index, finding) in findings.iter().enumerate() {
        let (mut file, mut input) =
            (text(&finding["file"]).to_owned(), text(&finding["input"]).to_owned());
        let opaque = finding["opaque"].as_object().cloned().unwrap_or_default();
        if !opaque.is_empty() {
            let copy = format!("opaque-{index}.rkt");
            fs::write(
                folder.join(&copy),
                with_definitions(&fs::read_to_string(folder.join(&file))?, &opaque),
            )?;
            input = input.replace(&file, &copy);
            file = copy;
        }
        let names = opaque.values().flat_map(|source| read(text(source)));
        let names: Vec<String> =
            names.filter_map(|it| defined_name(&it).map(str::to_owned)).collect();
        jobs.push(json!({"file": file, "input": input, "modules": opaque.keys().collect::<Vec<_>>(), "names": names}));
    }
    fs::write(folder.join("jobs.json"), Json::from(jobs).to_string())?;
    fs::write(folder.join("confirm.rkt"), include_str!("../../../racket/confirm.rkt"))?;
    let output = Command::new("racket").arg("confirm.rkt").current_dir(folder).output();
    let output = output.context("cannot run `racket`, which confirms the witnesses")?;
    let lines: Vec<String> =
        String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect();
    ensure!(lines.len() == findings.len(), "racket: {}", String::from_utf8_lossy(&output.stderr));
    Ok(lines)
}

/// A rewritten file, with these definitions in place of its own.
fn with_definitions(source: &str, opaque: &serde_json::Map<String, Json>) -> String {
    let module = |top: &Sexp| {
        let source = top
            .operands()
            .first()
            .and_then(|name| opaque.get(name.name()))
            .filter(|_| top.head() == "module");
        let Some(definitions) = source.map(|source| read(text(source))) else { return top.clone() };
        let replaced = |form: &Sexp| {
            let other = definitions.iter().find(|it| defined_name(it) == defined_name(form));
            other.unwrap_or(form).clone()
        };
        Sexp::List(top.items().iter().map(replaced).collect())
    };
    let forms: Vec<Sexp> =
        read(source.trim_start_matches("#lang racket")).iter().map(module).collect();
    format!("#lang racket\n{}\n", joined(&forms, "\n"))
}
