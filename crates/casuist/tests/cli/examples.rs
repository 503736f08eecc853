//! The laws in `examples/` do what they say.

use crate::project::{Ran, command_in, items, repository};

fn run(line: &str) -> Ran {
    Ran::of(&mut command_in(&repository().join("examples"), line))
}

#[test]
fn each_flawed_law_has_its_one_flaw() {
    for (file, kind, input, value) in [
        ("income_tax.catala_en", "conflict", "income", "20000.00"),
        ("allocation_rentree.catala_fr", "gap", "date_demande", "2024-08-01"),
    ] {
        let result = run(&format!("check {file} --format json")).exits(1).result();
        let [finding] = items(&result["findings"]) else { panic!("{result}") };
        assert_eq!([&finding["error"]["kind"], &finding["input"][input]], [kind, value]);
        assert!(items(&finding["causes"]).is_empty(), "{finding}");
    }
}

#[test]
fn work_always_pays() {
    let report = run("check work_supplement.catala_en --format json").exits(0).json();
    let verdicts: Vec<_> =
        items(&report["results"]).iter().map(|result| &result["verdict"]).collect();
    assert_eq!(verdicts, ["proved"; 2]);
}

#[test]
fn the_amendment_changes_two_articles() {
    let ran = run("diff child_care_credit/2024.catala_en child_care_credit/2025.catala_en");
    ran.exits(1).prints(&[
        "Article 3: Lone parents",
        "Article 4: High incomes",
        "changes in 2 ways",
    ]);
}

#[test]
fn a_journey_of_no_distance_cannot_be_billed() {
    let result = run("check road_toll/road_toll.catala_en --format json").exits(1).result();
    let [finding] = items(&result["findings"]) else { panic!("{result}") };
    assert_eq!(finding["error"]["kind"], "division_by_zero");
    assert_eq!(finding["input"]["entry_gate"], finding["input"]["exit_gate"]);
}
