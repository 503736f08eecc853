//! Effects, schedules and cliffs of the French benefits.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};
use casuist_core::Number;
use fastrand::Rng;
use serde_json::Value as Json;

use super::households::{self, FAMILY_FILE, FAMILY_SCOPE};
use crate::binary::{Binary, Outcome, items, text};
use crate::corpus::{Corpus, EXAMPLES, EXAMPLES_BEFORE, HOUSING_FILE, RENTAL_SCOPE};
use crate::section::Section;

const INCOME: &str = "ressources_ménage_arrondies";
const AID: &str = "aide_finale_après_traitement";
const HIGHEST_INCOME: i64 = 40_000;
const TENANTS: u64 = 20;

pub fn bench(binary: &Binary, corpus: &Corpus) -> Result<Section> {
    let mut section = Section::of_targets("Policy questions");
    let mut timed =
        |name: &str, outcome: &Outcome, (answer, is_wanted): (String, bool), limit: f64| {
            let result = format!("{answer}, in {:.1} s", outcome.seconds);
            section.target(
                name,
                result,
                &format!("under {limit} s"),
                is_wanted && outcome.seconds < limit,
            );
        };
    let [old, new] = [EXAMPLES_BEFORE, EXAMPLES].map(|version| format!("{version}/{HOUSING_FILE}"));
    let ranges = format!(
        "loyer_principal >= 0 € et loyer_principal <= 2000 € et {INCOME} >= 0 € et {INCOME} <= 60000 €"
    );
    let diff = binary.run(
        &corpus.folder(""),
        &["diff", &old, &new, "-s", RENTAL_SCOPE, "--only", AID, "--assume", &ranges],
    )?;
    let effect = &diff.json()["effects"][0];
    let answer = format!(
        "a gain of {} €, {}; a loss: {}",
        text(&effect["gain"]["by"]),
        text(&effect["gain"]["standing"]),
        effect["loss"]
    );
    timed(
        "The amendment's effects on the rental aid",
        &diff,
        (answer, effect["gain"]["standing"] == "proved" && effect["loss"].is_null()),
        10.0,
    );

    let solve = |[file, scope, input]: [&str; 3], step: &str, condition: &str| {
        let step = format!("new.{input} {}", step.replace("OLD", &format!("old.{input}")));
        let outcome = binary.run(
            &corpus.folder(EXAMPLES),
            &["solve", file, "-s", scope, "--vary", input, "--assume", &step, "--where", condition],
        )?;
        let verdict = text(&outcome.json()["verdict"]).to_owned();
        anyhow::Ok((outcome, (verdict.clone(), verdict == "solved")))
    };
    let (rental, family) =
        ([HOUSING_FILE, RENTAL_SCOPE, INCOME], [FAMILY_FILE, FAMILY_SCOPE, "ressources_ménage"]);
    for (name, scope, step, condition, limit) in [
        (
            "One euro more costs a tenant over five",
            rental,
            "= OLD + 1 €",
            format!("new.{AID} < old.{AID} - 5 €"),
            5.0,
        ),
        (
            "One euro more brings a family over five",
            family,
            "= OLD + 1 €",
            "new.montant_versé > old.montant_versé + 5 €".into(),
            5.0,
        ),
        (
            "The rental aid rises with income",
            rental,
            "> OLD",
            format!("new.{AID} > old.{AID}"),
            30.0,
        ),
    ] {
        let (outcome, answer) = solve(scope, step, &condition)?;
        timed(name, &outcome, answer, limit);
    }

    let (mut longest, mut runs, mut wrong) = (0.0_f64, 0, 0);
    for seed in 0..TENANTS {
        let (seconds, agreements) = schedule(binary, corpus, seed)?;
        longest = longest.max(seconds);
        runs += agreements.len();
        wrong += agreements.iter().filter(|agrees| !**agrees).count();
    }
    section.target(
        &format!("The longest of {TENANTS} schedules along income"),
        format!("{longest:.2} s"),
        "under 1 s",
        longest < 1.0,
    );
    section.target(
        &format!("Of {runs} runs, those that disagree with them"),
        wrong,
        "0",
        wrong == 0,
    );
    Ok(section)
}

/// Its time, and whether it agrees with the run at each euro, and at each cent around each jump.
fn schedule(binary: &Binary, corpus: &Corpus, seed: u64) -> Result<(f64, Vec<bool>)> {
    let mut tenant = households::tenant(&mut Rng::with_seed(seed));
    tenant.retain(|(name, _)| *name != INCOME);
    let (input, folder) =
        (tenant.into_iter().collect::<Json>().to_string(), corpus.folder(EXAMPLES));
    let ask = |command, flags: &[&str]| {
        binary.run(
            &folder,
            &[&[command, HOUSING_FILE, "-s", RENTAL_SCOPE, "--input", &input], flags].concat(),
        )
    };
    let schedule =
        ask("schedule", &["--of", AID, "--by", INCOME, "--to", &HIGHEST_INCOME.to_string()])?;
    let number = |json: &Json| Number::parse(text(json));
    let mut cents: BTreeSet<i64> = (0..=HIGHEST_INCOME).map(|euros| euros * 100).collect();
    for jump in items(&schedule.json()["jumps"]) {
        let at = number(&jump["at"])
            .and_then(|it| (&it * &100.into()).to_i64())
            .context("a jump is at an amount")?;
        cents.extend((at - 100).max(0)..=(at + 100).min(HIGHEST_INCOME * 100));
    }
    let [table, results] = ["incomes.csv", "aids.csv"].map(|it| corpus.temporary(it));
    households::save(
        &table,
        cents.iter().map(|it| vec![(INCOME, format!("{}.{:02}", it / 100, it % 100))]),
    )?;
    ask("run", &["--inputs", &table, "-o", &results])?;

    let results = fs::read_to_string(results)?;
    let mut rows = results.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let column = rows
        .next()
        .and_then(|titles| titles.iter().position(|it| it.ends_with(AID)))
        .context("the aid has a column")?;
    let agrees = |row: Vec<&str>| {
        let (income, aid) = (Number::parse(row[0])?, Number::parse(row[column])?);
        let piece = items(&schedule.json()["pieces"])
            .iter()
            .find(|it| number(&it["to"]).is_some_and(|to| income <= to))?;
        let line = &number(&piece["start"])?
            + &(&number(&piece["slope"])? * &(&income - &number(&piece["from"])?));
        Some((&aid - &line).abs() <= number(&piece["error"])?)
    };
    Ok((schedule.seconds, rows.map(|row| agrees(row) == Some(true)).collect()))
}
