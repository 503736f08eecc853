//! `run`, `typecheck`, and what all commands share.

use serde_json::json;

use crate::laws::{CLASHING_HOUSEHOLD, HOUSEHOLD, SHARES, TAX, scope};
use crate::project::{Project, Ran, cases, place_of};

const TESTS: &str = "```catala
#[test]
declaration scope Holds:
  output x content integer
#[test]
declaration scope Breaks:
  output x content integer
scope Holds:
  definition x equals 1
scope Breaks:
  definition x equals 1
  assertion x = 2
```
";

#[test]
fn prints_outputs_in_the_language_of_the_law() {
    let ran = Project::of(TAX).run(&format!("run law.catala_en --input '{HOUSEHOLD}'")).exits(0);
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("due = $4,000.00\n", ""));
}

#[test]
fn input_comes_inline_from_a_file_or_from_stdin() {
    let project = Project::of(TAX).with("household.json", HOUSEHOLD);
    let case = json!({
        "file": "law.catala_en",
        "entry": "Tax",
        "input": {"income": "20000.00", "children": "1", "resident": true},
        "output": {"due": "4000.00"},
    });
    for ran in [
        project.run(&format!("run law.catala_en -s Tax --format json --input '{HOUSEHOLD}'")),
        project.run("run law.catala_en --entry Tax --format json --input @household.json"),
        project.run_with_stdin("run law.catala_en --scope Tax --format json --input -", HOUSEHOLD),
    ] {
        assert_eq!(ran.exits(0).json(), case);
    }
}

#[test]
fn a_failure_exits_1_with_its_places() {
    let project = Project::of(TAX).with("in.json", CLASHING_HOUSEHOLD);
    project.run("run law.catala_en --input @in.json").exits(1).prints(&[
        "error[conflict]",
        "Article 2",
        "Article 3",
    ]);
    let case = project.run("run law.catala_en --input @in.json --format json").exits(1).json();
    let mut places: Vec<String> = serde_json::from_value(case["error"]["at"].clone()).unwrap();
    places.sort();
    assert_eq!(places, [place_of(TAX, "10%"), place_of(TAX, "15%")]);
    assert_eq!((&case["error"]["kind"], case.get("output")), (&json!("conflict"), None));
}

#[test]
fn a_precondition_is_still_asserted() {
    let input = r#"{"income": "-1", "children": 0, "resident": true}"#;
    Project::of(TAX)
        .run(&format!("run law.catala_en --input '{input}'"))
        .exits(1)
        .prints(&["error[assertion]"]);
}

#[test]
fn function_outputs_can_be_applied() {
    let project = Project::of(SHARES);
    let run = |calls: &str| {
        project.run(&format!(r#"run law.catala_en --input '{{"estate": 90}}' --calls '{calls}'"#))
    };
    run(r#"[{"function": "share", "arguments": [3]}]"#).exits(0).prints(&["share(3) = $30.00"]);
    run(r#"[{"function": "share", "arguments": [0]}]"#).exits(1).prints(&["division_by_zero"]);
    run(r#"[{"function": "shares", "arguments": [3]}]"#).refused_with(&["did you mean `share`?"]);
    run(r#"[{"function": "share", "arguments": []}]"#)
        .refused_with(&["at `[0].arguments`: expected 1 argument"]);
}

#[test]
fn without_a_scope_every_test_runs() {
    let project = Project::of(TESTS);
    project.run("run law.catala_en").exits(1).prints(&[
        "passed Holds",
        "failed Breaks",
        "1 of 2 tests passed",
    ]);
    let cases = cases(&project.run("run law.catala_en --format json").exits(1).stdout);
    assert_eq!([&cases[0]["output"]["x"], &cases[1]["error"]["kind"]], ["1", "assertion"]);
    project.run("run law.catala_en -s Holds").exits(0);
}

#[test]
fn a_scope_must_be_chosen_and_must_exist() {
    let project = Project::of(&TESTS.replace("#[test]\n", "")).with("empty.catala_en", "No code.");
    project.run("run law.catala_en").refused_with(&["has 2 scopes", "Holds, Breaks"]);
    project
        .run("run law.catala_en -s Hold")
        .refused_with(&["no scope `Hold`", "did you mean `Holds`?"]);
    project.run("run law.catala_en -s Zzz").refused_with(&["Holds, Breaks"]);
    project.run("check empty.catala_en").refused_with(&["declares no scope"]);
}

#[test]
fn bad_input_is_located() {
    let project = Project::of(TAX).with("in.json", "{\n  \"income\": 1,\n  children: 2\n}");
    let run = |input: &str| project.run(&format!("run law.catala_en --input '{input}'"));
    run("@in.json").refused_with(&["ill-formed JSON", "in.json:3:3"]);
    run(r#"{"income": "#).refused_with(&["the text ends within", "--input:1:"]);
    run("").refused_with(&["ill-formed JSON"]);
    run("in.json").refused_with(&["write `--input @in.json`"]);
    run("@inn.json").refused_with(&["there is no file `inn.json`", "did you mean `in.json`?"]);
    run(&HOUSEHOLD.replace("true", "3")).refused_with(&["--input: at `resident`"]);
    run(&HOUSEHOLD.replace("children", "childs")).refused_with(&["child"]);
    run(&HOUSEHOLD.replace("resident", "income")).refused_with(&["`income` is given twice"]);
    project.run("run law.catala_en").refused_with(&["`Tax` needs input", "\"resident\": ..."]);
}

#[test]
fn typecheck_lists_the_entries() {
    let project = Project::of(TESTS);
    project.run("typecheck law.catala_en").exits(0).prints(&["well formed", "2 scopes"]);
    let report = project.run("typecheck law.catala_en --format json").exits(0).json();
    assert_eq!(report["version"], 1);
    assert_eq!(
        report["entries"][1],
        json!({"name": "Breaks", "at": place_of(TESTS, "Breaks"), "test": true})
    );
}

#[test]
fn a_bad_program_is_located() {
    let typecheck = |law: &str| Project::of(law).run("typecheck law.catala_en");
    let output = "  output x content integer";
    typecheck(&scope(output, "  definition x equals 1 + + 2")).refused_with(&["law.catala_en:5:"]);
    typecheck(&scope(output, "  definition x equals $1"))
        .refused_with(&["law.catala_en:5:", "money"]);
    typecheck("> Using Nowhere\n").refused_with(&["law.catala_en:1:", "Nowhere"]);
}

#[test]
fn a_bad_file_is_named() {
    let project = Project::of(TAX).with("notes.txt", "").with("folder/x", "");
    project.run("typecheck lwa.catala_en").refused_with(&["did you mean `law.catala_en`?"]);
    project.run("typecheck notes.txt").refused_with(&["cannot tell the language of `notes.txt`"]);
    project.run("typecheck folder").refused_with(&["is a folder"]);
    project
        .run("typecheck law.catala_en -I nowhere")
        .refused_with(&["there is no folder `nowhere`"]);
}

#[test]
fn bad_usage_exits_2() {
    let project = Project::of(TAX);
    project.run("").refused_with(&["Usage"]);
    for (flags, message) in [
        ("--timeout 0", "positive number of seconds"),
        ("--timeout NaN", "positive number of seconds"),
        ("--jobs 0", "--jobs"),
        ("--max-cases 0", "--max-cases"),
        ("--assume-assertion law.catala_en", "a file and a line"),
        ("--format yaml", "text, json"),
    ] {
        project.run(&format!("check law.catala_en {flags}")).refused_with(&[message]);
    }
}

#[test]
fn colour_follows_the_flag_and_the_environment() {
    let project = Project::of(TAX);
    let is_coloured = |flags: &str, variables: &[&str]| {
        let mut command = project.command(&format!("typecheck law.catala_en {flags}"));
        Ran::of(command.envs(variables.iter().map(|name| (name, "1")))).stdout.contains('\x1b')
    };
    assert!(!is_coloured("", &[]));
    assert!(is_coloured("--color always", &["NO_COLOR"]));
    assert!(is_coloured("", &["CLICOLOR_FORCE"]));
    assert!(!is_coloured("", &["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let run = |terms: usize| {
        let sum = vec!["1"; terms].join(" + ");
        let law = scope("  output x content integer", &format!("  definition x equals {sum}"));
        Project::of(&law).run("run law.catala_en --format json")
    };
    assert_eq!(run(1990).exits(0).json()["output"]["x"], "1990");
    for terms in [2010, 20_000] {
        run(terms).refused_with(&["nests over 2000 deep", "law.catala_en:5"]);
    }
}
