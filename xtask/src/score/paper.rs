//! What `check` reports on the four programs of the CUTECat paper.

use anyhow::Result;
use serde_json::Value as Json;

use super::Scorer;
use crate::binary::{Outcome, items, text};
use crate::corpus::{HOUSING_FILE, RENTAL_SCOPE, site};
use crate::section::{Section, mark};

pub const SCOPES: [(&str, &str); 4] = [
    ("us_tax_code/section_132.catala_en", "QualifiedEmployeeDiscount"),
    ("smic/Smic.catala_fr", "Smic"),
    ("impot_revenu/impot_revenu.catala_fr", "NombreDeParts"),
    (HOUSING_FILE, RENTAL_SCOPE),
];

const NOT_MAYOTTE_IN_2024: &str = "non (résidence = Mayotte et date_courante >= |2024-01-01|)";

pub fn score(scorer: &Scorer) -> Result<Section> {
    let header = ["Scope", "Flags", "Verdict", "Findings", "Open", "Seconds", "Expected", "Met"];
    let mut section = Section::new("The four programs of the CUTECat paper", &header);
    let mut expect =
        |(file, entry), flags: &[&str], expected: &str, holds: &dyn Fn(&Json) -> bool| {
            let outcome = scorer.ask("check", file, entry, flags)?;
            add_row(&mut section, entry, flags, &outcome, expected, holds(outcome.result()));
            anyhow::Ok(())
        };
    let [discount, minimum_wage, family_quotient, rental] = SCOPES;

    expect(discount, &[], "a division by zero, and the gap at line 94", &|result| {
        reports(result, "division_by_zero", &[])
            && reports(result, "gap", &["section_132.catala_en:94"])
    })?;
    expect(minimum_wage, &[], "the conflict between lines 443 and 489", &|result| {
        reports(result, "conflict", &["Smic.catala_fr:443", "Smic.catala_fr:489"])
    })?;
    expect(minimum_wage, &["--assume", NOT_MAYOTTE_IN_2024], "a proof", &|result| {
        result["verdict"] == "proved"
    })?;
    expect(
        family_quotient,
        &[],
        "the assertions at lines 87, 125, 143 and 170, and nothing open",
        &|result| {
            let fails =
                |line| reports(result, "assertion", &[&format!("vérifications.catala_fr:{line}")]);
            [87, 125, 143, 170].into_iter().all(fails) && items(&result["open"]).is_empty()
        },
    )?;
    let unassumed = ["--assertions", "check", "--timeout", "10"];
    expect(
        rental,
        &unassumed,
        "the gap for early dates, and the conflict for a shared room",
        &|result| has_early_gap(result) && has_shared_room_conflict(result),
    )?;
    expect(rental, &[], "neither, and the preconditions listed", &|result| {
        !has_early_gap(result)
            && !has_shared_room_conflict(result)
            && !items(&result["assumed"]).is_empty()
    })?;
    Ok(section)
}

fn add_row(
    section: &mut Section,
    entry: &str,
    flags: &[&str],
    outcome: &Outcome,
    expected: &str,
    met: bool,
) {
    let result = outcome.result();
    let flags = if flags.is_empty() { String::new() } else { format!("`{}`", flags.join(" ")) };
    section.row(&[
        &format!("`{entry}`"),
        &flags,
        &text(&result["verdict"]),
        &items(&result["findings"]).len(),
        &items(&result["open"]).len(),
        &format!("{:.2}", outcome.seconds),
        &expected,
        &mark(met),
    ]);
    if !met {
        let found: Vec<String> =
            items(&result["findings"]).iter().map(|f| site::describe(&f["error"])).collect();
        let how =
            format!("expected {expected}; {} with [{:.600}]", outcome.ending(), found.join("; "));
        section.disagree(format!("`{entry}` {flags}"), how);
    }
}

fn reports(result: &Json, kind: &str, places: &[&str]) -> bool {
    let places: Vec<Json> = places.iter().map(|&place| place.into()).collect();
    site::errors_found(result).any(|error| site::is_at(error, kind, &places))
}

fn has_witness(result: &Json, kind: &str, test: impl Fn(&Json) -> bool) -> bool {
    site::witnesses(result).any(|case| case["error"]["kind"] == kind && test(&case["input"]))
}

fn has_early_gap(result: &Json) -> bool {
    has_witness(result, "gap", |input| text(&input["date_courante"]) < "2021-10-01")
}

fn has_shared_room_conflict(result: &Json) -> bool {
    has_witness(result, "conflict", |input| {
        input["logement_est_chambre"] == true && input["colocation"] == true
    })
}
