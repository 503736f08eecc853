//! Proofs, suites, differences and mutants of the rental housing scope.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value as Json;

use super::{Scorer, reference};
use crate::binary::{Outcome, count, items, text};
use crate::corpus::{EXAMPLES, EXAMPLES_BEFORE, HOUSING_FILE, PLACES, RENTAL_SCOPE, site};
use crate::section::{Section, Tally};

/// Where the amended rules hold: all but the mainland and Saint-Pierre-et-Miquelon.
const OVERSEAS: &[&str] = PLACES.split_at(8).0.split_at(1).1;
const FIRST_DAY: &str = "2020-10-01";
const LAST_DAY: &str = "2022-12-31";

fn ask(scorer: &Scorer, command: &str, flags: &[&str]) -> Result<Outcome> {
    scorer.ask(command, HOUSING_FILE, RENTAL_SCOPE, flags)
}

fn verdict(outcome: &Outcome, report: &Json) -> String {
    report["verdict"].as_str().map_or_else(|| outcome.ending(), str::to_owned)
}

fn time_under(section: &mut Section, measure: &str, seconds: f64, limit: f64) {
    section.target(
        measure,
        format!("{seconds:.2} s"),
        &format!("under {limit} s"),
        seconds < limit,
    );
}

pub fn check_and_cover(scorer: &Scorer) -> Result<Section> {
    let mut section = Section::of_targets("The rental housing scope");
    let checked = ask(scorer, "check", &[])?;
    let open = items(&checked.result()["open"]).len();
    section.measure("`check`: verdict", verdict(&checked, checked.result()));
    section.target("`check`: open sites", open, "0", checked.answered() && open == 0);
    time_under(&mut section, "`check`: time", checked.seconds, 10.0);

    if let Some(scope) = scorer.scopes.iter().find(|scope| scope.entry == RENTAL_SCOPE) {
        let unassumed = ask(scorer, "check", &["--assertions", "check"])?;
        let (mut pairs, mut seen) = (Tally::default(), BTreeSet::new());
        for (case, error) in reference::failures(scorer, scope)? {
            if error["kind"] == "conflict" && seen.insert(site::describe(&error)) {
                let found =
                    site::errors_found(unassumed.result()).any(|own| site::is_same(own, &error));
                let missed = format!("check misses the {}", site::describe(&error));
                pairs.record(&mut section, &case.origin, found.then_some(()).ok_or(missed));
            }
        }
        section.target(
            "`check --assertions check`: recorded pairs of rules found",
            pairs,
            "all",
            pairs.is_full(),
        );
        section.measure(
            "`check --assertions check`: findings",
            items(&unassumed.result()["findings"]).len(),
        );
        section.measure("`check --assertions check`: time", format!("{:.2} s", unassumed.seconds));
    }

    let suite = ask(scorer, "tests", &["-o", &scorer.corpus.temporary("rental.jsonl")])?;
    let cases = count(&suite.json()["cases"]);
    section.target("`tests`: cases", cases, "at most 600", suite.answered() && cases <= 600);
    section.measure("`tests`: time", format!("{:.2} s", suite.seconds));
    Ok(section)
}

pub fn diff(scorer: &Scorer) -> Result<Section> {
    let mut section = Section::of_targets("Two versions of the rental housing scope");
    let compare = |old: &str, flags: &[&str]| {
        let [old, new] = [old, EXAMPLES].map(|version| format!("{version}/{HOUSING_FILE}"));
        let arguments = [&["diff", &old, &new, "-s", RENTAL_SCOPE], flags].concat();
        scorer.binary.run(&scorer.corpus.folder(""), &arguments)
    };
    let mut expect_verdict = |measure: &str, outcome: &Outcome, expected: &str, limit: f64| {
        let found = verdict(outcome, outcome.json());
        section.target(&format!("{measure}: verdict"), &found, expected, found == expected);
        time_under(&mut section, &format!("{measure}: time"), outcome.seconds, limit);
    };
    let changed = compare(EXAMPLES_BEFORE, &[])?;
    let overseas = format!("résidence = {}", OVERSEAS.join(" ou résidence = "));
    let others = format!(
        "non (({overseas}) et (non colocation) et date_courante >= |{FIRST_DAY}| et date_courante <= |{LAST_DAY}|)"
    );
    expect_verdict("before against after", &changed, "different", 10.0);
    expect_verdict(
        "without the group that it touches",
        &compare(EXAMPLES_BEFORE, &["--assume", &others])?,
        "same",
        10.0,
    );
    expect_verdict("a file against itself", &compare(EXAMPLES, &[])?, "same", 1.0);

    let differences = items(&changed.json()["differences"]);
    let is_in_group = |input: &Json| {
        OVERSEAS.contains(&text(&input["résidence"]))
            && input["colocation"] == false
            && (FIRST_DAY..=LAST_DAY).contains(&text(&input["date_courante"]))
    };
    let in_group =
        differences.iter().filter(|difference| is_in_group(&difference["input"])).count();
    section.target("changed rules that matter", differences.len(), "4", differences.len() == 4);
    let measure = "of those, for overseas tenants who do not share, October 2020 to December 2022";
    section.target(measure, in_group, "all", in_group == differences.len());
    Ok(section)
}

pub fn mutants(scorer: &Scorer) -> Result<Section> {
    let mut section = Section::of_targets("Mutants of the rental housing scope");
    let outcome =
        ask(scorer, "mutate", &["--max-cases", "200", "--seed", "1", "--timeout", "600"])?;
    if !outcome.answered() {
        section.disagree("mutate", outcome.ending());
    }
    let report = outcome.json();
    let (mutants, open) = (count(&report["mutants"]), count(&report["open"]));
    section.target("mutants", mutants, "200", mutants == 200);
    section.measure("killed", count(&report["killed"]));
    section.measure("proved equivalent", count(&report["equivalent"]));
    section.measure(
        "surviving, each with a case that would catch it",
        items(&report["survivors"]).len(),
    );
    section.target("open", open, "0", open == 0);
    time_under(
        &mut section,
        "mean time for each, with the suite's",
        outcome.seconds / mutants.max(1) as f64,
        0.5,
    );
    for slip in items(&report["slips"]).iter().filter(|slip| slip["fate"] == "open") {
        section.disagree(
            format!("`{}`", text(&slip["at"])),
            format!("{}: {}", text(&slip["slip"]), text(&slip["reason"])),
        );
    }
    Ok(section)
}
