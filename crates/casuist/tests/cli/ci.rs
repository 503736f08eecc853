//! What fails a job, and how its reports show that.

use serde_json::{Value as Json, json};

use crate::laws::{LOYER, TAX, scope};
use crate::project::{Project, Ran, command_in, items};

/// It holds for lists of any length, but only short ones can be shown to.
fn bounded() -> String {
    scope(
        "  input ages content list of integer\n  output total content integer",
        "  definition total equals Integer.sum of ages\n  \
         assertion total = Integer.sum of (List.reverse of ages)",
    )
}

fn results(sarif: &Json) -> &[Json] {
    items(&sarif["runs"][0]["results"])
}

#[test]
fn a_bound_passes_only_if_it_was_stated() {
    let reversed = bounded()
        .replace("equals Integer.sum of ages", "equals Integer.sum of (List.reverse of ages)");
    let project = Project::of(&bounded()).with("new.catala_en", reversed);
    let lines = ["check law.catala_en", "check", "diff law.catala_en new.catala_en"];
    for line in lines {
        project.run(line).exits(3).prints(&["bounded", "pass --max-list 5", "`max_list = 5`"]);
        project.run(&format!("{line} --max-list 5")).exits(0);
    }
    project.run("check --shard 1/1 --report 1.json").exits(3);
    project.run("combine 1.json").exits(3).prints(&["pass --max-list 5"]);
    project.write("casuist.toml", "[defaults]\nmax_list = 3");
    for line in lines {
        project.run(line).exits(0).prints(&["bounded"]);
    }
}

#[test]
fn whatever_fails_the_job_is_in_its_reports() {
    let hard = scope(
        "  input x content integer\n  input y content integer\n  output z content integer",
        "  definition z equals if x * x = 2 * y * y and y > 0 then impossible else 0",
    );
    for (law, flags, rule) in [(bounded(), "", "bounded"), (hard, "--solver false", "open")] {
        let project = Project::of(&law);
        project.run(&format!("check {flags} --report r.xml --report r.sarif")).exits(3);
        let (xml, sarif) = (project.read("r.xml"), project.read("r.sarif").parse().unwrap());
        assert!(xml.contains(r#"errors="1""#) && !xml.contains("<skipped"), "{xml}");
        assert_eq!([&results(&sarif)[0]["ruleId"], &results(&sarif)[0]["level"]], [rule, "error"]);
        assert_eq!(sarif["runs"][0]["invocations"][0]["executionSuccessful"], false);
    }
}

#[test]
fn reports_are_as_code_hosts_read_them() {
    let third = "## Article 4\n```catala\nscope Tax:\n  exception standard definition rate\n    \
                 under condition income = $5 consequence equals 1%\n```\n";
    let project =
        Project::new().with(".git/HEAD", "").with("acts/law.catala_en", [TAX, third].concat());
    let run = |line| Ran::of(&mut command_in(&project.path("acts"), line)).exits(1);
    assert!(run("check --format junit").stdout.contains(r#"file="acts/law.catala_en""#));
    let sarif = run("check --format sarif").json();
    let rule = &sarif["runs"][0]["tool"]["driver"]["rules"][0];
    assert!(rule["fullDescription"]["text"].is_string() && rule["help"]["text"].is_string());
    let [first, second] = results(&sarif) else { panic!("{sarif}") };
    let place = &first["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "acts/law.catala_en");
    assert_eq!(*place, second["locations"][0]["physicalLocation"]);
    let hash = |it: &Json| it["partialFingerprints"]["primaryLocationLineHash"].clone();
    assert_ne!(hash(first), hash(second));
    let message = first["message"]["text"].as_str().unwrap();
    assert!(
        message.contains("[law.catala_en:27 (Article 3)](1)") && message.contains("'{{\""),
        "{message}"
    );
    assert_eq!(first["relatedLocations"][0]["id"], 1);
}

#[test]
fn text_shows_fifty_failures_and_counts_the_rest() {
    let outputs: String = (0..53).map(|n| format!("\n  output y{n} content integer")).collect();
    let rule = |n| format!("  definition y{n} under condition x != {n} consequence equals 1\n");
    let rules: String = (0..53).map(rule).collect();
    let project = Project::of(&scope(&format!("  input x content integer{outputs}"), &rules));
    for line in ["check law.catala_en", "check"] {
        let text = project.run(line).exits(1).prints(&["and 3 more failures"]).stdout;
        assert_eq!(text.matches("error[gap]").count(), 50);
    }
    assert_eq!(items(&project.run("check --format json").json()["failures"]).len(), 53);
}

#[test]
fn an_ambiguous_amount_or_date_is_refused_with_its_readings() {
    let project = Project::new().with("loi.catala_fr", LOYER);
    let run = |amount: &str, date: &str| {
        let household = json!({"région": "Îles", "âges": [3]});
        let input = json!({"ménage": household, "plafond": amount, "date_d'effet": date});
        project.run_with_stdin("run loi.catala_fr --input -", &input.to_string())
    };
    run("30.000", "2024-03-04").refused_with(&["ambiguous", "30000 or 30"]);
    run("1,500", "2024-03-04").refused_with(&["ambiguous", "1500 or 1.5"]);
    run("30", "15-03-04").refused_with(&["ambiguous", "2015-03-04, 2004-03-15 or 0015-03-04"]);
    run("30.00", "0015-03-04").exits(0);
    run("30000.000", "2024-03-04").exits(0);
}

#[test]
fn a_page_counts_the_failures_that_it_leaves_out_and_a_baseline_holds_them_all() {
    let rule = |n| format!("  definition y under condition x > 0 consequence equals {n}\n");
    let rules = (0..21).map(rule).collect::<String>() + "  assertion x > 0";
    let project =
        Project::of(&scope("  input x content integer\n  output y content integer", &rules));
    project.run("check --report r.html").exits(1).prints(&["210 failures"]);
    assert!(project.read("r.html").contains("10 more findings are not shown"));
    project.run("check --baseline known.json --update-baseline").prints(&["210 added"]);
    project.run("check --baseline known.json").exits(0).prints(&["accepts 210 failures"]);
}
