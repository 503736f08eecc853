//! Replaying the cases that were recorded from Catala's interpreter.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value as Json;

use super::{Scorer, paper};
use crate::binary::{Outcome, count, items, text};
use crate::corpus::recorded::{Case, Scope};
use crate::corpus::{EXAMPLES, site};
use crate::section::{Section, Tally};

pub fn score(scorer: &Scorer) -> Result<Section> {
    let header = ["Folder", "Scopes", "Cases that replay", "Failures at the recorded place"];
    let mut section = Section::new("Recorded cases of catala-examples", &header);
    let mut groups: BTreeMap<(u8, String), (usize, Tally, Tally)> = BTreeMap::new();
    for scope in &scorer.scopes {
        let (cases, places) = judge(scope, &replay(scorer, scope)?, &mut section);
        let folder = format!("`{}`", scope.file.split('/').next().unwrap_or_default());
        let of_paper = paper::SCOPES.iter().any(|(_, entry)| *entry == scope.entry);
        let of_paper = of_paper.then(|| (2, "the four scopes of the CUTECat paper".to_owned()));
        for group in [(0, folder), (1, "**all**".to_owned())].into_iter().chain(of_paper) {
            let (scopes, all_cases, all_places) = groups.entry(group).or_default();
            *scopes += 1;
            *all_cases += cases;
            *all_places += places;
        }
    }
    for ((_, name), (scopes, cases, places)) in groups {
        section.row(&[&name, &scopes, &cases, &places]);
    }
    section
        .note("The place of a failure that an external module raises is not compared.".to_owned());
    Ok(section)
}

fn replay(scorer: &Scorer, scope: &Scope) -> Result<Outcome> {
    let suite = scorer.corpus.temporary("recorded.jsonl");
    let lines: Vec<String> = scope.cases.iter().map(|case| case.json.to_string()).collect();
    std::fs::write(&suite, lines.join("\n"))?;
    let arguments = ["replay", &suite, "--config", &scorer.corpus.stand_ins];
    scorer.binary.run(&scorer.corpus.folder(EXAMPLES), &arguments)
}

fn case_of<'a>(scope: &'a Scope, item: &Json) -> &'a Case {
    &scope.cases[count(&item["line"]) as usize - 1]
}

/// The cases that fail as recorded, outside external modules, each with Casuist's own error.
fn failures_in<'a>(scope: &'a Scope, replayed: &Outcome) -> Vec<(&'a Case, Json)> {
    let failures = items(&replayed.json()["expected_failures"]).iter();
    failures
        .map(|item| (case_of(scope, item), item["error"].clone()))
        .filter(|(case, _)| !case.fails_in_external_module())
        .collect()
}

pub fn failures<'a>(scorer: &Scorer, scope: &'a Scope) -> Result<Vec<(&'a Case, Json)>> {
    Ok(failures_in(scope, &replay(scorer, scope)?))
}

fn judge(scope: &Scope, replayed: &Outcome, section: &mut Section) -> (Tally, Tally) {
    let report = replayed.json();
    if !replayed.answered() {
        section.disagree(scope, replayed.ending());
    }
    for (list, why) in [("mismatches", "reasons"), ("undecided", "reason")] {
        for item in items(&report[list]) {
            let subject = format!("`{}` ({scope})", case_of(scope, item).origin);
            section.disagree(subject, format!("{:.400}", item[why].to_string()));
        }
    }
    let mut places = Tally::default();
    for (case, error) in failures_in(scope, replayed) {
        let recorded = &case.json["error"];
        let result = site::is_at(&error, text(&recorded["kind"]), items(&recorded["at"]))
            .then_some(())
            .ok_or(format!(
                "expected {}, found {}",
                site::describe(recorded),
                site::describe(&error)
            ));
        places.record(section, format!("`{}` ({scope})", case.origin), result);
    }
    (Tally { agreed: count(&report["passed"]) as usize, total: scope.cases.len() }, places)
}
