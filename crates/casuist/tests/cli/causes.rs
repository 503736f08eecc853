//! One cause is one failure, and a fact about all inputs is stated once.

use crate::project::{Project, items, place_of};

const LAW: &str = "```catala
declaration scope Rates:
  input since content integer
  input size content integer
  output low content money
  output high content money
  output each content money
scope Rates:
  assertion since >= 2020
  definition low under condition since >= 2018 consequence equals $1
  definition high under condition since >= 2019 consequence equals $2
  definition each equals $9 / size
declaration scope Claim:
  input since content integer
  input size content integer
  rates scope Rates
  output total content money
scope Claim:
  definition rates.since equals since
  definition rates.size equals size
  definition total equals rates.low + rates.high + rates.each
```";

fn kinds(failures: &serde_json::Value) -> Vec<&str> {
    items(failures).iter().map(|it| it["error"]["kind"].as_str().unwrap()).collect()
}

#[test]
fn what_follows_from_a_broken_precondition_is_folded_under_it() {
    let (project, place) = (Project::of(LAW), place_of(LAW, "assertion"));
    let report = project.run("check law.catala_en -s Claim --format json").exits(1).json();
    assert_eq!(items(&report["results"][0]["findings"]).len(), 4);
    assert_eq!(kinds(&report["failures"]), ["assertion", "division_by_zero"]);
    assert_eq!(kinds(&report["failures"][0]["consequences"]), ["gap", "gap"]);

    let flag = format!("--assume-assertion {place}");
    let shown = ["consequences: 2 failures", &flag, "Claim fails in 2 ways"];
    project.run("check law.catala_en -s Claim").prints(&shown);
    project.run("check").prints(&["2 failures in 2 entries"]);
    let rest = project.run(&format!("check law.catala_en -s Claim --format json {flag}")).json();
    assert_eq!(kinds(&rest["failures"]), ["division_by_zero"]);
    project.write("casuist.toml", format!("[entry.Claim]\nassume_assertion = [\"{place}\"]"));
    assert_eq!(kinds(&project.run("check --format json").json()["failures"]), ["division_by_zero"]);
}

#[test]
fn a_failure_that_also_occurs_otherwise_is_not_folded() {
    // Its first case may well break the precondition.
    let also = LAW.replace("since >= 2018", "since >= 2018 and since != 7000");
    // This one comes before the call, and assuming the precondition would not rule it out.
    let before = LAW.replace(
        "rates.since equals since",
        "rates.since under condition since > 1900 consequence equals since",
    );
    for (law, variable) in [(also, "Rates.low"), (before, "Claim.rates.since")] {
        let report = Project::of(&law).run("check law.catala_en -s Claim --format json").json();
        let is_it = |it: &serde_json::Value| it["error"]["variable"]["name"] == variable;
        assert!(items(&report["failures"]).iter().any(is_it), "{}", report["failures"]);
    }
}

#[test]
fn shards_and_baselines_keep_the_consequences() {
    let project = Project::of(LAW);
    for shard in 1..=2 {
        let ran = project.run(&format!("check --shard {shard}/2 --format json"));
        project.write(&format!("{shard}.json"), ran.stdout);
    }
    let joined = project.run("combine 1.json 2.json --format json").json();
    assert_eq!(joined["failures"], project.run("check --format json").json()["failures"]);

    project.run("check --baseline known.json --update-baseline");
    project.run("check --baseline known.json").exits(0);
    project.write("law.catala_en", LAW.replace("since >= 2018", "since >= 2019"));
    project.run("check --baseline known.json").exits(1).prints(&["Rates.low"]);
}

const HOUSEHOLD: &str = "```catala
declaration structure Child:
  data age content integer
  data gift content optional of money
declaration scope Grant:
  input children content list of Child
  context extra content money
  output grant content money
scope Grant:
  definition extra equals $0
  definition grant equals extra + Money.sum of (map each child among children to
    (match child.gift with pattern -- Present content gift: gift -- Absent: $0) + $5 * child.age)
  assertion grant >= $0
declaration scope Share:
  input people content integer
  output share content money
scope Share:
  definition share equals $100 / people
```";

#[test]
fn shared_assumptions_hold_wherever_they_fit() {
    let tables = [
        "[defaults]\nmax_list = 3\nassume = ['people > 0']\n",
        "[type.money]\nassume = ['value >= $0']\n",
        "[type.Child]\nassume = ['age >= 0']\n",
    ];
    let project = Project::of(HOUSEHOLD).with("casuist.toml", tables.concat());
    let ran = project.run("check law.catala_en").exits(0);
    ran.prints(&["people > 0", "for every money: value >= $0", "for every Child: age >= 0"]);
    for table in tables {
        project.write("casuist.toml", tables.concat().replace(table, ""));
        project.run("check law.catala_en").exits(1);
    }
}

#[test]
fn a_shared_assumption_that_fits_no_entry_is_an_error() {
    let other = "```catala\ndeclaration scope Other:\n  input output x content integer\n```";
    let project = Project::of(HOUSEHOLD).with("other.catala_en", other);
    for (settings, message) in [
        ("[defaults]\nassume = ['peple > 0']", "fits no entry"),
        ("[defaults]\nassume = ['share > $0']", "fits no entry"),
        ("[type.Chld]\nassume = ['age > 0']", "no entry has an input of type `Chld`"),
        ("[type.Child]\nassume = ['aeg > 0']", "did you mean `age`?"),
    ] {
        project.write("casuist.toml", settings);
        project.run("check law.catala_en -s Grant").refused_with(&[message]);
        project.run("check").exits(2).tells(&[message]);
    }
    project.write("casuist.toml", "[defaults]\nassume = ['people > 0']");
    project.run("check other.catala_en").exits(0);
}

#[test]
fn a_preference_reaches_a_field_within_a_list() {
    let settings = "[entry.Grant]\nprefer.children.age = { min = 7, max = 9 }";
    let law = HOUSEHOLD.replace("grant >= $0", "number of children != 2 or grant != grant");
    let project = Project::of(&law).with("casuist.toml", settings);
    let result = project.run("check law.catala_en -s Grant --format json").exits(1).result();
    let children = items(&result["findings"][0]["input"]["children"]);
    assert_eq!(children.iter().map(|it| &it["age"]).collect::<Vec<_>>(), ["7", "7"]);
}

#[test]
fn a_finding_has_an_ordinary_case_and_an_exact_condition() {
    let finding = |law| {
        let result = Project::of(law).run("check law.catala_en --format json").exits(1).result();
        assert_eq!(result["findings"][0]["when_exact"], true);
        result["findings"][0].clone()
    };
    let sum = finding(include_str!("../laws/findings/negative_witness.catala_en"));
    assert!(sum["input"].as_object().unwrap().values().all(|it| it == "0.00"), "{sum}");
    let band = finding(include_str!("../laws/findings/when_per_person.catala_en"));
    let when = band["when"].as_str().unwrap();
    assert!(when.contains("income > $7,000.00") && when.contains("income <= $12,000.00"), "{when}");
}
