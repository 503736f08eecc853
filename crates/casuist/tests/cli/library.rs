//! The library gives what the command does.

use std::time::Duration;

use casuist::{Cover, Outcome, Query};
use serde_json::json;

use crate::laws::{TAX, endless};
use crate::project::Project;

#[test]
fn settings_are_the_flags_and_threads_do_not_mix_their_answers() {
    casuist::setup().unwrap();
    let project = Project::of(TAX);
    let path = project.path("law.catala_en");
    let tax = Query::new(&path).entry("Tax").include_dir(".").jobs(2).jobs(1);
    let questions = [
        (tax.clone(), ""),
        (
            tax.clone().assume("-1 < children").assume("children < 2"),
            "--assume '-1 < children' --assume 'children < 2'",
        ),
        (
            tax.clone().input(&json!({"children": 0})).ensure("due < $5"),
            r#"--input '{"children": 0}' --ensure 'due < $5'"#,
        ),
    ];
    std::thread::scope(|threads| {
        for (query, flags) in &questions {
            let line = format!("check '{}' -I . --jobs 1 --format json {flags}", path.display());
            let ran = project.run(&line);
            threads.spawn(move || {
                let answer = query.check().unwrap();
                assert_eq!(*answer.json(), ran.json());
                assert_eq!(answer.outcome() == Outcome::Found, ran.code == Some(1));
            });
        }
    });
}

#[test]
fn solve_gives_what_the_command_does() {
    casuist::setup().unwrap();
    let project = Project::of(TAX);
    let path = project.path("law.catala_en");
    let flags = "--where 'due > $5' --minimize due --take 2 --jobs 1 --format json";
    let ran = project.run(&format!("solve '{}' {flags}", path.display())).exits(0);
    let answer = Query::new(path).minimize("due").take(2).jobs(1).solve(&["due > $5"]).unwrap();
    assert_eq!((answer.outcome(), answer.json()), (Outcome::Good, &ran.json()));
}

#[test]
fn a_run_ends_at_its_timeout() {
    let project = Project::new().with("endless.jay", "let rec f x = f x in f input");
    let query = Query::new(project.path("endless.jay")).timeout(Duration::from_millis(20));
    let message = query.run(&json!([1])).unwrap_err().to_string();
    assert!(message.contains("the time limit was reached"), "{message}");
}

#[test]
fn bad_input_is_an_error_and_a_limit_is_an_answer() {
    casuist::setup().unwrap();
    let project = Project::of(&endless()).with("torn.catala_en", "```catala\nscope\n```");
    let law = Query::new(project.path("law.catala_en"));
    for (answer, part) in [
        (Query::new(project.path("torn.catala_en")).typecheck(), "torn.catala_en:"),
        (Query::new(project.path("")).check(), "torn.catala_en:"),
        (law.clone().entry("T").check(), "has no scope `T`"),
        (law.clone().jobs(0).check(), "--jobs"),
        (law.run(&json!({})), "x0"),
    ] {
        let message = answer.unwrap_err().to_string();
        assert!(message.contains(part) && !message.contains('\u{1b}'), "{message}");
    }
    let brief = law.timeout(Duration::from_millis(50));
    let answer = brief.tests(Cover::Paths, project.path("suite.jsonl")).unwrap();
    assert_eq!((answer.outcome(), &answer.json()["complete"]), (Outcome::Unknown, &json!(false)));
}
