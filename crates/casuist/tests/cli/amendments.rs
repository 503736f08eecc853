//! A baseline accepts the inputs that failed, and no other that an amendment makes fail.

use serde_json::Value as Json;

use crate::laws::{TAX, scope};
use crate::project::{Project, items};

const CHECK: &str = "check law.catala_en --baseline known.json";
const UPDATE: &str = "check law.catala_en --baseline known.json --update-baseline";

fn ages(rules: &[&str]) -> String {
    let rule = |it| format!("  definition amount under condition {it} consequence equals $100\n");
    scope(
        "  input age content integer\n  output amount content money",
        &rules.iter().map(rule).collect::<String>(),
    )
}

fn accepting(law: &str, flags: &str) -> Project {
    let project = Project::of(law);
    project.run(&format!("{UPDATE} {flags}")).prints(&["1 added"]);
    project
}

fn findings(project: &Project) -> Vec<Json> {
    items(&project.read("known.json").parse::<Json>().unwrap()["findings"]).to_vec()
}

#[test]
fn a_gap_that_grows_is_new_and_its_witness_was_not_accepted() {
    let project = accepting(&ages(&["age < 18", "age > 19"]), "");
    project.write("law.catala_en", ages(&["age < 18", "age > 20"]));
    let result = project.run(&format!("{CHECK} --format json")).exits(1).result();
    assert_eq!(result["findings"][0]["input"]["age"], "20");
    project.run(CHECK).prints(&["accepts this failure, but not for this input"]);
    for narrower in [&["age < 19", "age > 19"][..], &["age <= 17 or age >= 20"]] {
        project.write("law.catala_en", ages(narrower));
        project.run(CHECK).exits(0).prints(&["accepted"]);
    }
}

#[test]
fn no_rate_before_2022_does_not_accept_a_forgotten_month() {
    let law = |resumed: &str| {
        let rule =
            |it: &str| format!("  definition rate under condition {it} consequence equals 1%\n");
        let rules = rule("claimed >= |2022-01-01| and claimed < |2025-01-01|") + &rule(resumed);
        scope("  input claimed content date\n  output rate content decimal", &rules)
    };
    let project = accepting(&law("claimed >= |2025-01-01|"), "");
    project.write("law.catala_en", law("claimed >= |2025-02-01|"));
    let result = project.run(&format!("{CHECK} --format json")).exits(1).result();
    assert!(result["findings"][0]["input"]["claimed"].as_str().unwrap().starts_with("2025-01"));
}

#[test]
fn a_new_case_and_a_lifted_precondition_bring_new_inputs() {
    let law = |cases: &str, precondition: &str| {
        let rules = format!(
            "  assertion {precondition}\n  \
             definition y under condition kind = Owner and x >= 5 consequence equals 1"
        );
        let variables = "  input kind content Kind\n  input x content integer\n  \
                         output y content integer";
        format!("```catala\ndeclaration enumeration Kind: {cases}\n```\n")
            + &scope(variables, &rules)
    };
    let project = accepting(&law("-- Owner -- Tenant", "x >= 0"), "");
    for (cases, precondition, code) in [
        ("-- Tenant -- Owner", "x >= 1", 0),
        ("-- Owner -- Lodger -- Tenant", "x >= 0", 1),
        ("-- Owner -- Tenant", "x >= -1", 1),
    ] {
        project.write("law.catala_en", law(cases, precondition));
        project.run(CHECK).exits(code);
    }
}

#[test]
fn a_precondition_is_not_dropped_with_one_of_its_inputs() {
    let law = |more: &str, precondition: &str| {
        let variables = format!("  input x content integer\n{more}  output y content integer");
        let rule = "  definition y under condition x > 9 consequence equals 1";
        scope(&variables, &format!("{precondition}\n{rule}"))
    };
    let project = accepting(&law("  input z content integer\n", "  assertion x > z and z > 0"), "");
    project.write("law.catala_en", law("", ""));
    project.run(CHECK).exits(1);
}

#[test]
fn what_a_narrowed_run_accepts_is_only_what_it_looked_at() {
    for flag in ["--assume 'age >= 0'", r#"--input '{"age": 3}'"#] {
        let project = accepting(&ages(&["age > 18"]), flag);
        project.run(&format!("{CHECK} {flag}")).exits(0);
        project.run(CHECK).exits(1);
    }
}

#[test]
fn with_no_condition_a_change_to_what_the_site_depends_on_is_judged_again() {
    let law = |limit: u32, other: u32| {
        scope(
            "  input f content integer depends on z content integer\n  \
             output y content integer\n  output other content integer",
            &format!(
                "  definition y under condition (f of 1) > {limit} consequence equals 1\n  \
                 definition other equals {other}"
            ),
        )
    };
    let project = accepting(&law(5, 0), "");
    assert!(findings(&project)[0]["entries"][0]["condition"].is_null());
    project.write("law.catala_en", format!("A preamble.\n\n{}", law(5, 1)));
    project.run(CHECK).exits(0);
    project.write("law.catala_en", law(6, 0));
    project.run(CHECK).exits(1).prints(&["the code has changed"]);
}

#[test]
fn the_arguments_of_an_output_are_inputs_too() {
    let law = |first: &str, second: &str| {
        let output =
            |name| format!("\n  output {name} content decimal depends on z content integer");
        scope(
            &format!("  input x content integer{}{}", output("f"), output("g")),
            &format!(
                "  definition f of z equals share of {first}\n  definition g of z equals {second}"
            ),
        ) + "```catala\ndeclaration share content decimal depends on n content integer \
             equals 1 / n\n```\n"
    };
    let project = accepting(&law("(z - x)", "1.0"), "");
    for (first, second, code) in
        [("(x - z)", "2.0", 0), ("(z - x - 1)", "1.0", 1), ("(z - x)", "share of (z - x)", 1)]
    {
        project.write("law.catala_en", law(first, second));
        let text = project.run(CHECK).exits(code).stdout;
        assert_eq!(text.contains("not for this input"), code == 1, "{text}");
    }
}

#[test]
fn a_note_follows_its_law_to_another_name() {
    let project = accepting(TAX, "");
    let noted = project.read("known.json").replace(r#""kind""#, r#""note": "Agreed.", "kind""#);
    project.write("known.json", noted);
    std::fs::remove_file(project.path("law.catala_en")).unwrap();
    project.write("levy.catala_en", TAX.replace("Tax", "Levy"));
    project.run("check --baseline known.json --update-baseline").prints(&["1 added, 1 dropped"]);
    assert_eq!(findings(&project)[0]["note"], "Agreed.");
}

#[cfg(unix)]
#[test]
fn another_answer_of_a_command_is_an_amendment() {
    let law = scope(
        "  input x content integer\n  output y content integer",
        "  definition y under condition x > Rates.limit of 2025 consequence equals 1",
    );
    let module = "> Module Rates external\n```catala-metadata\n\
                  declaration limit content integer depends on x content integer\n```\n";
    let answering =
        |limit: u32| format!(r#"while read line; do echo '{{"result": {limit}}}'; done"#);
    let project = Project::of(&format!("> Using Rates\n{law}"))
        .with("rates.catala_en", module)
        .with("casuist.toml", "[external.Rates]\ncommand = ['sh', 'rates.sh']")
        .with("rates.sh", answering(5));
    project.run(&format!("{UPDATE} --allow-commands")).exits(0);
    for (limit, code) in [(5, 0), (4, 0), (6, 1)] {
        project.write("rates.sh", answering(limit));
        project.run(&format!("{CHECK} --allow-commands")).exits(code);
    }
}

#[test]
fn a_racket_failure_is_judged_again_when_its_module_changes() {
    let module = |divisor: &str| {
        format!(
            "#lang racket\n(provide (contract-out [f (-> exact-integer? number?)]))\n\
             (define (g n) {divisor})\n(define (f n) (/ 1 (g n)))"
        )
    };
    let project = Project::new().with("m.rkt", module("n"));
    project.run("check --baseline known.json --update-baseline").prints(&["1 added"]);
    project.write("m.rkt", module("n").replace("\n", "\n; A comment.\n"));
    project.run("check --baseline known.json").exits(0);
    project.write("m.rkt", module("(max n 0)"));
    project.run("check --baseline known.json").exits(1);
}

#[test]
fn an_amendment_that_the_solver_cannot_judge_does_not_pass() {
    let law = |condition: &str| {
        scope(
            "  input x content integer\n  input y content integer\n  output z content integer",
            &format!("  definition z under condition {condition} consequence equals 1"),
        )
    };
    let project = accepting(&law("y > 0"), "");
    project.write("law.catala_en", law("y > 0 and x * x != 2 * y * y"));
    project.run(&format!("{CHECK} --solver false")).exits(3).prints(&["is not known"]);
}

#[test]
fn a_place_that_takes_all_the_time_hides_no_other() {
    let law = |least: u32| {
        scope(
            "  input x content integer\n  input y content integer\n  \
             output a content integer\n  output z content integer",
            &format!(
                "  definition a under condition y > {least} consequence equals 1\n  \
                 definition z equals if x * x = 2 * y * y then impossible else a"
            ),
        )
    };
    let project = Project::of(&law(0));
    let flags = "--solver 'sleep 100' --timeout 2 --jobs 1";
    project.run(&format!("{UPDATE} {flags}")).exits(3).prints(&["1 added"]);
    project.write("law.catala_en", law(1));
    project.run(&format!("{CHECK} {flags}")).exits(1);
}

#[test]
fn an_update_keeps_what_other_flags_found_and_notes_through_a_new_title() {
    let project = accepting(TAX, "");
    let noted = project.read("known.json").replace(r#""kind""#, r#""note": "Agreed.", "kind""#);
    project.write("known.json", noted);
    let others = ["--ensure 'due <= $5'", "--assertions check"];
    for flags in others.iter().chain(&[r#"--input '{"children": 0}'"#, ""]) {
        project.run(&format!("{UPDATE} {flags}")).exits(0).prints(&["0 dropped"]);
    }
    project.write("law.catala_en", TAX.replace("Tax Act", "Tax Act (2025)"));
    project.run(UPDATE).exits(0).prints(&["0 added, 0 dropped"]);
    let noted = findings(&project).into_iter().find(|it| it["note"] == "Agreed.").unwrap();
    assert_eq!(noted["places"][0]["headings"][0], "Tax Act (2025)");
    for flags in others {
        project.run(&format!("{CHECK} {flags}")).exits(0);
    }
}

#[test]
fn updates_at_once_lose_nothing() {
    let (project, names) = (Project::new(), (0..6).map(|n| format!("law{n}.catala_en")));
    names.clone().for_each(|name| project.write(&name, TAX));
    let start = |name| project.command(&UPDATE.replace("law.catala_en", name)).spawn().unwrap();
    for child in Vec::from_iter(Vec::from_iter(names).iter().map(|it| start(it))) {
        assert!(child.wait_with_output().unwrap().status.success());
    }
    assert_eq!(findings(&project).len(), 6);
}

#[test]
fn format_1_asks_for_an_update_and_gains_conditions() {
    let project = accepting(&ages(&["age < 18", "age > 18"]), "");
    let mut finding = findings(&project).remove(0);
    let entry = finding["entries"][0].as_object_mut().unwrap();
    entry.retain(|key, _| ["file", "entry"].contains(&key.as_str()));
    finding["note"] = "Agreed.".into();
    project.write("known.json", format!(r#"{{"version": 1, "findings": [{finding}]}}"#));
    project.run(CHECK).exits(0).prints(&["needs an update"]);
    assert!(!project.run(UPDATE).exits(0).stdout.contains("needs an update"));
    assert_eq!(findings(&project)[0]["note"], "Agreed.");
    project.write("law.catala_en", ages(&["age < 18"]));
    project.run(CHECK).exits(1);
}

#[test]
fn joined_shards_show_a_failure_that_has_grown() {
    let project = accepting(&ages(&["age < 18", "age > 18"]), "");
    project.write("law.catala_en", ages(&["age < 18"]));
    for k in 1..=2 {
        project.run(&format!("check --baseline known.json --shard {k}/2 --report {k}.json"));
    }
    project.run("combine 1.json 2.json").exits(1).prints(&["not for this input"]);
}
