//! `casuist.toml`, external modules and module folders.

use crate::project::{Project, items};

const DECLARATION: &str =
    "```catala-metadata\ndeclaration rate content integer depends on zone content integer";

const LAW: &str = "> Using Rates
```catala
declaration scope Fee:
  input zone content integer
  output fee content integer
scope Fee:
  definition fee equals 2 * (Rates.rate of zone)
```
";

const RUN: &str = r#"run laws/law.catala_en --input '{"zone": 4}'"#;

fn stand_in(body: &str) -> String {
    format!("> Module Rates\n{DECLARATION} equals {body}\n```\n")
}

fn project() -> Project {
    Project::new()
        .with("laws/law.catala_en", LAW)
        .with("laws/rates.catala_en", format!("> Module Rates external\n{DECLARATION}\n```\n"))
        .with("models/rates.catala_en", stand_in("zone + 1"))
}

#[test]
fn the_nearest_file_above_applies_unless_another_is_named() {
    let project = project()
        .with("casuist.toml", "[external.Rates]\nstand_in = 'models/rates.catala_en'")
        .with("other/casuist.toml", "[external.Rates]\nstand_in = 'rates.catala_en'")
        .with("other/rates.catala_en", stand_in("integer of (100 / zone)"));
    project.run(RUN).exits(0).prints(&["fee = 10"]);
    project.run(&format!("{RUN} --config other/casuist.toml")).exits(0).prints(&["fee = 50"]);
    project.run("check laws/law.catala_en").exits(0).prints(&["proved"]);
    let result = project
        .run("check laws/law.catala_en --config other/casuist.toml --format json")
        .exits(1)
        .result();
    project.reproduce(&result["findings"][0]["reproduce"]).exits(1);
    project
        .run(&format!("{RUN} --config nowhere.toml"))
        .refused_with(&["there is no file `nowhere.toml`"]);
}

#[test]
fn an_unknown_function_leaves_its_call_open_unless_it_is_total() {
    let project = project();
    project.run(RUN).exits(3).tells(&["Rates.rate"]);
    let case = r#"{"file": "laws/law.catala_en", "entry": "Fee", "input": {"zone": 4}, "output": {"fee": 10}}"#;
    project.run_with_stdin("replay -", case).exits(3).prints(&["1 gave no result"]);
    project.run("check laws/law.catala_en").exits(3).prints(&["unknown", "open:", "Rates.rate"]);
    let result = project.run("check laws/law.catala_en --format json").result();
    assert_eq!(items(&result["open"])[0]["at"], "laws/law.catala_en:7");
    for (total, code) in [("true", 0), ("['rate']", 0), ("false", 3)] {
        project.write("casuist.toml", format!("[external.Rates]\ntotal = {total}"));
        project.run("check laws/law.catala_en").exits(code);
    }
}

#[cfg(unix)]
#[test]
fn a_command_runs_only_when_allowed() {
    let project =
        project().with("laws/casuist.toml", "[external.Rates]\ncommand = ['sh', 'rates.sh']").with(
            "laws/rates.sh",
            r#"touch ran; while read -r call; do echo '{"result": "21"}'; done"#,
        );
    project.run(RUN).exits(3).tells(&["--allow-commands"]);
    assert!(!project.path("laws/ran").exists());
    project.run(&format!("{RUN} --allow-commands")).exits(0).prints(&["fee = 42"]);
    assert!(project.path("laws/ran").exists());
}

#[test]
fn mistakes_are_located() {
    for (text, line, message) in [
        ("[externals.Rates]", 1, "did you mean `external`?"),
        ("[external.Rates]\nstandin = 'x'", 2, "did you mean `stand_in`?"),
        ("[external.Rates]\nxyz = 1", 2, "expected `stand_in`, `command`, `total`"),
        ("[external.Rates]\nstand_in = 'x'", 2, "there is no stand-in at `x`"),
        ("[external.Rates]\nstand_in = 1", 2, "expected a string"),
        ("[external.Rates]\ncommand = 'sh x'", 2, "a program and its arguments"),
        ("[external.Rates]\ncommand = []", 2, "a program and its arguments"),
        ("[external.Rates]\ntotal = 'yes'", 2, "a list of function names"),
        ("[external.Rates]\ncommand = ['x']\nstand_in = 'models/rates.catala_en'", 3, "not both"),
        ("[defaults]\ntimeout = 0", 2, "a positive number of seconds"),
        ("[defaults]\n\nensure = ['zone > 0']", 3, "it goes under [entry.NAME]"),
        ("[defaults]\n\nassume = ['zne > 0']", 3, "fits no entry"),
        ("[entry.Fee]\nassertions = 'all'", 2, r#"expected "auto""#),
        ("[entry.Fee]\nprefer.zone.mn = 1", 2, "did you mean `min`?"),
        ("[external]\nRates = 'x'", 2, "expected a table"),
        ("\n[external.Rates", 2, "table"),
    ] {
        let ran = project().with("casuist.toml", text).run("typecheck laws/law.catala_en");
        ran.refused_with(&[&format!("casuist.toml:{line}:"), message]);
    }
}

#[test]
fn modules_are_found_in_the_named_folders() {
    let project = Project::new()
        .with("laws/law.catala_en", LAW)
        .with("models/rates.catala_en", stand_in("3"));
    project.run(RUN).refused_with(&["Rates"]);
    project.run(&format!("{RUN} -I models")).exits(0).prints(&["fee = 6"]);
}

#[test]
fn emitted_tests_name_the_types_of_a_module_that_has_a_stand_in() {
    let types = "```catala-metadata\ndeclaration enumeration Zone:\n  -- Near\n  -- Far\n```\n";
    let declaration = DECLARATION.replace("zone content integer", "zone content Zone");
    let law = LAW.replace("zone content integer", "zone content Rates.Zone");
    let project = Project::new()
        .with(
            "law.catala_en",
            format!("> Module Law\n{}", law.replacen("catala", "catala-metadata", 1)),
        )
        .with("rates.catala_en", format!("> Module Rates external\n{types}{declaration}\n```\n"))
        .with(
            "models/rates.catala_en",
            format!(
                "> Module Rates\n{types}{declaration} equals if zone = Near then 1 else 2\n```\n"
            ),
        )
        .with("casuist.toml", "[external.Rates]\nstand_in = 'models/rates.catala_en'");
    project.run("tests law.catala_en -o law_test.catala_en").exits(0);
    assert!(project.read("law_test.catala_en").contains("Rates.Zone"));
    project.run("run law_test.catala_en").exits(0).prints(&["passed"]);
}
