//! `mutate`.

use crate::laws::{HOUSEHOLD, sound_tax};
use crate::project::{Project, items};

#[test]
fn the_cases_that_survivors_name_catch_them() {
    let project = Project::of(&sound_tax());
    let mut suite =
        project.run(&format!("run law.catala_en --format json --input '{HOUSEHOLD}'")).stdout;
    project.write("suite.jsonl", &suite);
    let mutate = "mutate law.catala_en --suite suite.jsonl";
    project.run(mutate).exits(1).prints(&["survivor: ", "= add the case: ", "unnoticed: "]);

    let report = project.run(&format!("{mutate} --format json")).exits(1).json();
    let [mutants, killed, equivalent, open] =
        ["mutants", "killed", "equivalent", "open"].map(|key| report[key].as_u64().unwrap());
    let survivors = items(&report["survivors"]);
    assert_eq!((mutants, open), (killed + equivalent + survivors.len() as u64, 0));
    assert!(killed > 0, "{report}");

    suite.extend(survivors.iter().map(|survivor| format!("{}\n", survivor["case"])));
    project.write("suite.jsonl", suite);
    project.run("replay suite.jsonl").exits(0);
    project.run(mutate).exits(0).prints(&["noticed: ", "0 unnoticed"]);
}

#[test]
fn max_cases_samples_the_mutants() {
    let report =
        Project::of(&sound_tax()).run("mutate law.catala_en --max-cases 3 --format json").json();
    assert_eq!([&report["version"], &report["mutants"]], [1, 3]);
}

#[test]
fn a_suite_for_another_scope_refused_with() {
    let case = r#"{"file": "law.catala_en", "entry": "Other", "input": {}, "output": {}}"#;
    let project = Project::of(&sound_tax()).with("suite.jsonl", case);
    project
        .run("mutate law.catala_en --suite suite.jsonl")
        .refused_with(&["holds no case of `Tax`"]);
}
