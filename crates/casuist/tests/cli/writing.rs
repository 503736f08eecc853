//! No command replaces what a user would miss, unless it is forced to.

use crate::laws::{TAX, endless, scope, sound_tax};
use crate::project::Project;

const MODULE: &str = "#lang racket
(provide (contract-out [twice (-> exact-integer? exact-integer?)]))
(define (twice n) (+ n n))";

#[test]
fn sources_settings_and_baselines_are_left_alone() {
    let project = Project::of(TAX)
        .with("2025.catala_en", sound_tax())
        .with("OLD.CATALA_EN", TAX)
        .with("m.rkt", MODULE)
        .with("lists.rkt", "#lang racket")
        .with("casuist.toml", "# Ours.")
        .with("article.md", "# Article 9")
        .with("Makefile", "all:")
        .with("input.json", r#"{"children": 2}"#);
    project.run("check law.catala_en --baseline known.json --update-baseline").exits(0);
    for k in 1..=2 {
        project.run(&format!("tests law.catala_en --cover paths --shard {k}/2 -o {k}.jsonl"));
    }
    let contents = || Vec::from_iter(project.files().iter().map(|name| project.read(name)));
    let before = contents();
    for (line, why) in [
        ("tests law.catala_en -o 2025.catala_en", "a source that Casuist did not generate"),
        ("tests law.catala_en -o OLD.CATALA_EN", "a source that Casuist did not generate"),
        ("tests law.catala_en -o ./law.catala_en", "a file that this command reads"),
        ("tests m.rkt -o lists.rkt", "a source that Casuist did not generate"),
        ("tests law.catala_en --emit jsonl -o casuist.toml", "a file that this command reads"),
        ("tests law.catala_en --emit jsonl -o known.json", "is a baseline"),
        ("check law.catala_en --baseline known.json --report known.json", "this command reads"),
        ("check law.catala_en --report known.json", "is a baseline"),
        ("check law.catala_en --input @input.json --report input.json", "this command reads"),
        ("check --baseline new.json --update-baseline --report new.json", "this command reads"),
        ("check --baseline input.json --update-baseline", "is not a baseline"),
        ("combine 1.jsonl 2.jsonl -o law.catala_en", "a source that Casuist did not generate"),
        ("combine 1.jsonl 2.jsonl -o 2.jsonl", "a file that this command reads"),
        ("combine 1.jsonl 2.jsonl -o all.csv", "end it in .jsonl"),
        ("tests law.catala_en -o suite.xlsx", "cannot tell the format"),
        ("tests law.catala_en --emit csv -o suite.jsonl", "that of another format"),
        ("tests law.catala_en --emit catala -o article.md", "a file that Casuist did not generate"),
        ("tests law.catala_en -o Makefile", "a file that Casuist did not generate"),
        ("init", "holds settings"),
    ] {
        project.run(line).refused_with(&[why]);
        assert_eq!(contents(), before, "{line}");
    }
    project.run("tests law.catala_en -o 2025.catala_en --force").exits(0);
    assert!(project.read("2025.catala_en").contains("#[test]"));
}

#[test]
fn generated_tests_are_replaced_until_they_are_edited() {
    let project = Project::of(&sound_tax()).with("m.rkt", MODULE);
    for (source, name) in [("law.catala_en", "t.catala_en"), ("m.rkt", "t.rkt")] {
        let line = format!("tests {source} -o {name}");
        project.run(&line).exits(0);
        project.write(name, project.read(name).replace('\n', "\r\n"));
        project.run(&line).exits(0);
        project.run(&format!("run {name}")).exits(0);
        let written = project.read(name);
        for edited in [format!("{written}Mine.\n"), format!("Mine.\n{written}")] {
            project.write(name, &edited);
            project.run(&line).refused_with(&["has been edited"]);
            assert_eq!(project.read(name), edited);
        }
    }
}

#[test]
fn a_suite_of_any_name_is_replaced() {
    let project = Project::of(TAX).with("made-empty", "");
    for emit in ["jsonl", "csv", "catala", "jsonl"] {
        for name in ["made-empty", "suite.txt"] {
            project.run(&format!("tests law.catala_en --emit {emit} -o {name}")).exits(0);
        }
    }
    project.run("replay suite.txt").exits(0);
}

#[test]
fn shards_that_cannot_be_joined_leave_no_passing_report() {
    let project = Project::of(&sound_tax());
    for k in 1..=2 {
        project.run(&format!("check --shard {k}/2 --report {k}.json")).exits(0);
    }
    project.run("combine 1.json 2.json -o all.json").exits(0);
    project.run("combine 1.json -o all.json").exits(2);
    assert!(project.read("all.json").contains("shard 2/2 is missing"));
    project.run("combine 1.json -o 2.json").exits(2);
    project.run("combine 1.json 2.json -o all.json").exits(0);
}

#[test]
fn a_write_protected_file_is_left_alone() {
    let project = Project::of(TAX).with("suite.jsonl", "old").with("report.xml", "old");
    project.run("check --baseline known.json --update-baseline").exits(0);
    for (name, line) in [
        ("suite.jsonl", "tests law.catala_en -o suite.jsonl"),
        ("report.xml", "check --report report.xml"),
        ("known.json", "check --ensure 'due < $5' --baseline known.json --update-baseline"),
    ] {
        let old = project.read(name);
        let mut permissions = project.path(name).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(project.path(name), permissions).unwrap();
        project.run(line).refused_with(&["is write-protected", "--force"]);
        assert_eq!(project.read(name), old);
        project.run(&format!("{line} --force"));
        assert_ne!(project.read(name), old);
    }
}

#[test]
fn a_suite_that_is_cut_short_goes_beside_the_complete_one() {
    let project = Project::of(&scope(
        "  input a content integer\n  input b content integer\n  output y content integer",
        "  definition y equals if 37 * a + 91 * b = 123457 and a > 999 and b > 499 then 1 else 0",
    ));
    for (cover, name, beside) in [
        ("rules", "s.jsonl", "s.incomplete.jsonl"),
        ("paths", "p.jsonl", "p.incomplete.jsonl"),
        ("rules", "t.catala_en", "t.incomplete.catala_en"),
    ] {
        let line = format!("tests law.catala_en --cover {cover} -o {name}");
        project.run(&line).exits(0);
        let complete = project.read(name);
        for flag in ["--timeout 0.000001", "--solver false"] {
            project.run(&format!("{line} {flag}")).exits(3).prints(&[beside]);
            assert_eq!(project.read(name), complete);
        }
    }
}

#[test]
fn shards_that_were_cut_short_are_joined_beside_the_complete_suite() {
    let project = Project::of(&endless()).with("all.jsonl", "old");
    project.run("tests law.catala_en --cover paths --shard 1/1 --timeout 0.01 -o 1.jsonl").exits(3);
    project.run("combine 1.jsonl -o all.jsonl").exits(3).prints(&["all.incomplete.jsonl"]);
    assert_eq!(project.read("all.jsonl"), "old");
}

#[test]
fn resuming_a_finished_run_does_nothing() {
    let project = Project::of(TAX);
    let line = "tests law.catala_en --cover paths -o suite.jsonl --resume";
    project.run(line).exits(0);
    let suite = project.read("suite.jsonl");
    project.run(&format!("{line} --timeout 0.000001")).exits(0).tells(&["has finished"]);
    assert_eq!(project.read("suite.jsonl"), suite);
    assert_eq!(project.files(), ["law.catala_en", "suite.jsonl"]);
    project.write("law.catala_en", TAX.replace("20%", "21%"));
    project.run(line).exits(0);
    project.run("replay suite.jsonl").exits(0);
}

#[test]
fn a_suite_with_no_case_does_not_pass() {
    let project = Project::of(TAX).with("empty.jsonl", "\n");
    project.run("replay empty.jsonl").refused_with(&["holds no case"]);
    project.run("mutate law.catala_en --suite empty.jsonl").refused_with(&["holds no case"]);
    project.run("tests law.catala_en -o suite.csv").exits(0);
    project.run("replay suite.csv").refused_with(&["is not a suite of JSON lines"]);
}

#[test]
fn a_run_that_does_not_load_leaves_no_passing_report() {
    let project = Project::of(&sound_tax());
    let line =
        "check law.catala_en --report r.xml --report r.sarif --report r.json --report r.html";
    project.run(line).exits(0);
    project.write("law.catala_en", sound_tax() + "```catala\nfoo\n```\n");
    project.run(line).exits(2);
    for (name, part) in [
        ("r.xml", r#"errors="1""#),
        ("r.sarif", r#""executionSuccessful": false"#),
        ("r.json", r#""results":[],"errors":[{"#),
        ("r.html", "foo"),
    ] {
        assert!(project.read(name).contains(part), "{}", project.read(name));
    }
}
