//! `--shard` and `combine`.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::formats::validate;
use crate::laws::{TAX, endless, lopsided, paths_of_lopsided, scope, sound_tax};
use crate::project::{Project, cases, items};

const PATHS: &str = "tests law.catala_en --cover paths --timeout 600";

/// Gives the names of the files, for a command line.
fn list_shards(project: &Project, flags: &str, count: u32) -> String {
    let list = |index| {
        project.run(&format!("{PATHS} {flags} --shard {index}/{count} -o {index}.jsonl")).exits(0);
        format!("{index}.jsonl ")
    };
    (1..=count).map(list).collect()
}

fn report_shards(project: &Project, line: &str, count: u32) -> String {
    let report = |index| {
        let ran = project.run(&format!("{line} --shard {index}/{count} --format json"));
        validate("shard", &ran.json()).unwrap();
        project.write(&format!("{index}.json"), ran.stdout);
        format!("{index}.json ")
    };
    (1..=count).map(report).collect()
}

/// Each path's name with its total, which tells it from every other without trusting the name.
pub fn paths_in(suite: &str) -> Vec<(String, String)> {
    let path = |case: &Json| (case["output"]["total"].to_string(), case["path"].to_string());
    let mut paths: Vec<_> = cases(suite).iter().map(path).collect();
    paths.sort();
    paths
}

#[test]
fn eight_shards_hold_the_paths_of_the_whole_and_sixty_four_are_even() {
    let (project, count) = (Project::of(&lopsided(9)), paths_of_lopsided(9));
    let whole = project.run(&format!("{PATHS} -o whole.jsonl --format json")).exits(0).json();
    let expected = paths_in(&project.read("whole.jsonl"));
    let totals: BTreeSet<_> = expected.iter().map(|(total, _)| total).collect();
    assert!(count > 20_000 && expected.len() == count && totals.len() == count);

    let names = list_shards(&project, "", 8);
    let joined = project.run(&format!("combine {names} -o joined.jsonl --format json")).exits(0);
    assert_eq!(joined.json(), whole);
    assert!(paths_in(&project.read("joined.jsonl")) == expected);

    let sizes: Vec<usize> = (list_shards(&project, "", 64).split_whitespace())
        .map(|name| project.read(name).lines().count() - 1)
        .collect();
    assert_eq!(sizes.iter().sum::<usize>(), count);
    assert!(sizes.iter().all(|size| size * 64 <= 3 * count), "{sizes:?}");
}

#[test]
fn shards_of_a_small_law_give_its_summary_and_replay() {
    let dead = "```catala\nscope Tax:\n  exception standard definition rate under condition income < $0 consequence equals 0%\n```\n";
    let project = Project::of(&format!("{TAX}{dead}"));
    let whole = project.run(&format!("{PATHS} -o whole.jsonl --format json")).exits(0).json();
    assert_ne!(whole["points"]["unreachable"], 0);
    let names = list_shards(&project, "", 9);
    let joined = project.run(&format!("combine {names} -o joined.jsonl --format json")).json();
    assert_eq!(joined, whole);
    let printed =
        project.run(&format!("combine {names}")).exits(0).tells(&["complete: ", "unreachable:"]);
    assert_eq!(printed.stdout, project.read("joined.jsonl"));

    let with_stamps: String = names.split_whitespace().map(|name| project.read(name)).collect();
    validate("shard", cases(&with_stamps).last().unwrap()).unwrap();
    let replayed = project.run_with_stdin("replay - --format json", &with_stamps).exits(0);
    assert_eq!(replayed.json()["passed"], whole["cases"]);
}

#[test]
fn combine_names_what_is_missing_repeated_or_mismatched() {
    let project = Project::of(&lopsided(4)).with("old.jsonl", "old");
    list_shards(&project, "", 4);
    let refused = |names: &str, parts: &[&str]| {
        project.run(&format!("combine {names} -o old.jsonl")).refused_with(parts);
        assert_eq!(project.read("old.jsonl"), "old");
    };
    refused("1.jsonl 3.jsonl", &["shards 2/4, 4/4 are missing"]);
    project.write("copy.jsonl", project.read("3.jsonl"));
    refused(
        "1.jsonl 2.jsonl 3.jsonl copy.jsonl",
        &["shard 3/4 is given twice: `3.jsonl` and `copy.jsonl`", "shard 4/4 is missing"],
    );
    let with_odd = "odd.jsonl 2.jsonl 3.jsonl 4.jsonl";
    for (flags, difference) in [
        ("--shard 1/5", "the number of shards (5, not 4)"),
        ("--shard 1/4 --assume 'age > 3'", r#"`--assume` (["age > 3"], not [])"#),
        (r#"--shard 1/4 --input '{"x0": 1}'"#, "`--input`"),
    ] {
        project.run(&format!("{PATHS} {flags} -o odd.jsonl")).exits(0);
        refused(with_odd, &["(`odd.jsonl`) differs from shard 2/4 (`2.jsonl`) in", difference]);
    }
    project.write("law.catala_en", lopsided(4).replace("65", "66"));
    project.run(&format!("{PATHS} --shard 1/4 -o odd.jsonl")).exits(0);
    refused(with_odd, &["`odd.jsonl`", "`sources`"]);

    let first = project.read("1.jsonl");
    for (damaged, how) in [
        (first[..first.len() / 2].to_owned(), "`odd.jsonl` is not the whole result of a shard"),
        (first.split_once('\n').unwrap().1.to_owned(), "(`odd.jsonl`) is damaged: it holds"),
        (first.replacen('{', "", 1), "(`odd.jsonl`) is damaged: case 1 is not JSON"),
        (first.replace(r#""format":1"#, r#""format":2"#), "needs a later Casuist"),
        (first.replace(r#""index":1"#, r#""index":0"#), "there is no such shard"),
        (first.replace(r#""cut":"#, r#""cut":1"#), "how it divided the paths"),
        (String::new(), "is not the whole result of a shard"),
    ] {
        project.write("odd.jsonl", damaged);
        refused(with_odd, &[how]);
    }
    project
        .run("combine 1.jsonl 2.jsonl 3.jsonl 4.jsonl -o 2.jsonl")
        .refused_with(&["a file that this command reads"]);
}

#[test]
fn what_cannot_be_divided_is_refused() {
    let project = Project::of(TAX);
    for shard in ["0/4", "5/4", "3", "1/0", "a/b"] {
        project.run(&format!("{PATHS} --shard {shard}")).refused_with(&["K from 1 to N"]);
    }
    project.run("tests law.catala_en --shard 1/2").refused_with(&["--cover paths"]);
    project.run(&format!("{PATHS} --shard 1/2 -o a.csv")).refused_with(&["written as jsonl"]);
    project.run("check law.catala_en --shard 1/2").refused_with(&["project's folder"]);
    project.run("check --shard 1/2 --baseline b.json --update-baseline").exits(2);
    project
        .run(&format!("{PATHS} --shard 1/1 --assume 'income < $0'"))
        .refused_with(&["no input meets the preconditions"]);
}

#[test]
fn a_shard_that_was_cut_short_leaves_the_whole_incomplete() {
    let project = Project::of(&endless());
    let line = "tests law.catala_en --cover paths";
    project.run(&format!("{line} --shard 1/2 --max-cases 5 -o 1.jsonl")).exits(0);
    project.run(&format!("{line} --shard 2/2 --timeout 0.000001 -o 2.jsonl")).exits(3);
    let joined = project.run("combine 1.jsonl 2.jsonl -o all.jsonl").exits(3);
    joined.prints(&["incomplete: 5 cases", "shard 2/2 (`2.jsonl`)", "the time limit was reached"]);
}

#[test]
fn shards_of_mutate_give_the_fates_of_the_whole() {
    let project = Project::of(&sound_tax());
    let line = "mutate law.catala_en";
    let ran = project.run(&format!("{line} --format json"));
    let names = report_shards(&project, line, 3);
    let joined =
        project.run(&format!("combine {names} --format json")).exits(ran.code.unwrap()).json();
    validate("mutate", &joined).unwrap();
    let fates = |report: &Json| -> Json {
        let slips =
            items(&report["slips"]).iter().map(|it| json!([it["at"], it["slip"], it["fate"]]));
        json!([
            slips.collect::<Json>(),
            report["mutants"],
            report["killed"],
            items(&report["survivors"]).len()
        ])
    };
    assert_eq!(fates(&joined), fates(&ran.json()));
    let verdict =
        |text: &str| text.lines().find(|line| line.contains("slips of")).unwrap().to_owned();
    let text = project.run(&format!("combine {names}")).prints(&["add the case"]).stdout;
    assert_eq!(verdict(&text), verdict(&project.run(line).stdout));

    // As PowerShell's `>` saves it, after a tool has laid it out.
    let first: Json = project.read("1.json").parse().unwrap();
    let wide = format!("\u{FEFF}{first:#}\r\n");
    project.write("1.json", wide.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(project.run(&format!("combine {names} --format json")).json(), joined);
    report_shards(&project, &format!("{line} --max-cases 3"), 1);
    project
        .run(&format!("combine {names}"))
        .refused_with(&["`1.json`", "`--max-cases` (3, not null)"]);
}

#[test]
fn a_joined_report_tells_a_fixed_input_from_a_precondition() {
    let (project, line) = (Project::of(&sound_tax()), r#"check --input '{"children": 0}'"#);
    let joined = project.run(&format!("combine {}", report_shards(&project, line, 2)));
    let joined = joined.prints(&["(1 precondition; 1 assumption)"]);
    assert_eq!(joined.stdout, project.run(line).stdout);
}

#[test]
fn shards_of_a_project_give_each_entry_and_each_failure_once() {
    let caller = |name: &str| {
        format!(
            "```catala\ndeclaration scope {name}:\n  input pay content money\n  output due content money\nscope {name}:\n  assertion pay >= $0\n  definition due equals (output of Tax with {{ -- income: pay -- children: 2 -- resident: true }}).due\n```\n"
        )
    };
    let project = Project::of(&format!("{TAX}{}{}", caller("A"), caller("B")))
        .with("sound.catala_en", sound_tax())
        .with(
            "split.catala_en",
            scope(
                "  input n content decimal\n  output part content decimal",
                "  definition part equals 1.0 / n",
            ),
        );
    let outline = |report: &Json| {
        let results = items(&report["results"])
            .iter()
            .map(|it| json!([it["file"], it["entry"], it["verdict"]]));
        let failures = items(&report["failures"])
            .iter()
            .map(|it| json!([it["error"]["at"], it["accepted"], it["entries"]]));
        json!([
            results.collect::<Json>(),
            failures.collect::<Json>(),
            report["errors"],
            report["baseline"]
        ])
    };
    let agree = |line: &str, code: i32| {
        let whole = project.run(&format!("{line} --format json")).exits(code).json();
        let names = report_shards(&project, line, 4);
        let joined = project.run(&format!("combine {names} --format json")).exits(code).json();
        validate("check", &joined).unwrap();
        assert_eq!(outline(&joined), outline(&whole), "{line}");
        project.run(&format!("combine {names}")).exits(code)
    };
    let text = agree("check", 1).prints(&["broken: 2 failures in 5 entries (4 broken, 1 proved)"]);
    assert_eq!(text.stdout.matches("error[conflict]").count(), 1);

    project.run("check --baseline known.json --update-baseline").exits(0);
    agree("check --baseline known.json", 0).prints(&["accepted: 0 new failures"]);
    project.write(
        "split.catala_en",
        project.read("split.catala_en").replace("1.0 / n", "1.0 / (n + 1.0)"),
    );
    agree("check --baseline known.json", 1).prints(&["1 new failure", "division_by_zero"]);
    project.write("torn.catala_en", "```catala\nscope\n```");
    agree("check", 2).prints(&["not checked:", "torn.catala_en"]);
}
