//! Every file that an earlier release stored opens whole. `released/VERSION` is a project, with
//! what that release wrote for it under `stored`.

use serde_json::Value as Json;

use crate::formats::validate;
use crate::project::{Project, cases, items, repository};

fn released() -> Project {
    Project::new().with_copy(&repository().join("crates/casuist/tests/cli/released/0.1.0"), "")
}

fn stored(project: &Project, name: &str) -> Json {
    cases(&project.read(&format!("stored/{name}"))).pop().unwrap()
}

/// Later releases may add fields.
fn holds(whole: &Json, part: &Json) -> bool {
    match (whole, part) {
        (Json::Object(_), Json::Object(part)) => {
            part.iter().all(|(key, it)| whole.get(key).is_some_and(|own| holds(own, it)))
        }
        (Json::Array(whole), Json::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(own, it)| holds(own, it))
        }
        _ => whole == part,
    }
}

#[test]
fn every_case_of_a_suite_replays() {
    let project = released();
    for name in ["rules", "french", "racket", "jay", "paths-1", "paths-2"] {
        let mut lines = cases(&project.read(&format!("stored/{name}.jsonl")));
        lines.retain(|line| line.get("shard").is_none());
        lines.iter().for_each(|case| validate("case", case).unwrap());
        let report = project.run(&format!("replay stored/{name}.jsonl --format json")).exits(0);
        assert_eq!(report.json()["passed"], lines.len(), "{name}");
    }
}

#[test]
fn shards_are_joined_with_nothing_lost() {
    let project = released();
    for (name, key, code) in
        [("check", "results", 1), ("check", "failures", 1), ("mutants", "slips", 1)]
    {
        let line = format!("combine stored/{name}-1.json stored/{name}-2.json --format json");
        let joined = project.run(&line).exits(code).json();
        let shards = [1, 2].map(|index| stored(&project, &format!("{name}-{index}.json")));
        shards.iter().for_each(|shard| validate("shard", shard).unwrap());
        let parts: Vec<&Json> = shards.iter().flat_map(|shard| items(&shard[key])).collect();
        assert_eq!(items(&joined[key]).len(), parts.len());
        for part in parts {
            assert!(items(&joined[key]).iter().any(|whole| holds(whole, part)), "{part}");
        }
    }
    project.run("combine stored/paths-1.jsonl stored/paths-2.jsonl -o all.jsonl").exits(0);
    let mut lines =
        cases(&(project.read("stored/paths-1.jsonl") + &project.read("stored/paths-2.jsonl")));
    lines.retain(|line| line.get("shard").is_none());
    assert_eq!(cases(&project.read("all.jsonl")), lines);
}

#[test]
fn a_baseline_accepts_its_findings_under_its_project_file() {
    let project = released();
    let text = project.read("stored/baseline.json");
    validate("baseline", &text.parse().unwrap()).unwrap();
    let report = project.run("check --baseline stored/baseline.json --format json").json();
    let findings = items(&text.parse::<Json>().unwrap()["findings"]).len();
    assert_eq!([&report["baseline"]["accepted"], &report["baseline"]["new"]], [findings, 0]);
    let tax = items(&report["results"]).iter().find(|it| it["entry"] == "IncomeTax").unwrap();
    assert!(items(&tax["assumed"]).iter().any(|it| it["text"] == "children <= 12"), "{tax}");
}
