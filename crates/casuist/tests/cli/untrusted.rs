//! A project from a stranger reads and writes nothing outside itself, and is whole or says why not.

use std::os::unix::fs::symlink;

use crate::laws::{TAX, sound_tax};
use crate::project::{Project, Ran, command_in};

const SECRET: &str = "TOKEN=not-real\n";

/// The project is the folder `p`.
fn beside_a_secret() -> Project {
    Project::new().with("p/law.catala_en", sound_tax()).with("home/secret.env", SECRET)
}

fn run_inside(project: &Project, line: &str) -> Ran {
    Ran::of(&mut command_in(&project.path("p"), line))
}

#[test]
fn no_link_is_followed_to_write() {
    let project = beside_a_secret();
    for name in [".s.jsonl.partial", ".s.jsonl.resume", "check.html", "t.jsonl"] {
        symlink("../home/secret.env", project.path(&format!("p/{name}"))).unwrap();
    }
    symlink("../home", project.path("p/out")).unwrap();
    symlink("../home/new.json", project.path("p/known.json")).unwrap();
    run_inside(&project, "tests law.catala_en --cover paths -o s.jsonl").exits(0);
    for line in [
        "check law.catala_en --report check.html",
        "check law.catala_en --report out/check.html",
        "check law.catala_en --dump-smt out",
        "check law.catala_en --baseline known.json --update-baseline",
        "tests law.catala_en -o t.jsonl",
    ] {
        run_inside(&project, line).refused_with(&["is a symbolic link"]);
    }
    run_inside(&project, "check law.catala_en --report check.html --force").exits(0);
    assert!(!project.path("p/check.html").is_symlink());
    assert_eq!(project.read("home/secret.env"), SECRET);
    assert_eq!(project.path("home").read_dir().unwrap().count(), 1);
}

#[test]
fn nothing_outside_is_read_unless_it_is_allowed() {
    let project = beside_a_secret().with(".git/config", SECRET);
    symlink("../home/secret.env", project.path("p/part.txt")).unwrap();
    let absolute = project.path("home/secret.env").display().to_string();
    for included in ["part.txt", "../home/secret.env", &absolute, "../.git/config"] {
        project.write("p/law.catala_en", format!("{}\n> Include: {included}\n", sound_tax()));
        for line in ["check --report r.html", "check law.catala_en --report r.html"] {
            let ran = run_inside(&project, line).exits(2).tells(&["outside the project", "-I"]);
            assert!(!(ran.stdout + &ran.stderr + &project.read("p/r.html")).contains("TOKEN"));
        }
    }
    project.write("p/law.catala_en", sound_tax() + "\n> Include: part.txt\n");
    run_inside(&project, "check -I ../home").exits(0);
}

#[test]
fn modules_and_settings_stay_within_the_project_too() {
    let project = beside_a_secret()
        .with("home/rates.catala_en", "> Module Rates\n")
        .with("p/m.rkt", "#lang racket\n(require \"../home/secret.env\")");
    run_inside(&project, "run m.rkt").refused_with(&["outside the project"]);
    project.write("p/clerk.toml", "[project]\ninclude_dirs = ['../home']");
    project.write("p/law.catala_en", format!("> Using Rates\n{}", sound_tax()));
    run_inside(&project, "check law.catala_en").refused_with(&["outside the project"]);
    run_inside(&project, "check law.catala_en -I ../home").exits(0);
    symlink("../home/secret.env", project.path("p/casuist.toml")).unwrap();
    run_inside(&project, "check law.catala_en").refused_with(&["outside the project"]);
}

#[test]
fn tests_that_the_user_generated_may_read_their_law() {
    let project = beside_a_secret().with("real/tax.catala_en", sound_tax());
    run_inside(&project, "tests ../real/tax.catala_en -o t.catala_en").exits(0);
    run_inside(&project, "run t.catala_en").exits(0);
    project.write("p/copy.catala_en", project.read("p/t.catala_en"));
    run_inside(&project, "run copy.catala_en").refused_with(&["outside the project"]);
}

#[test]
fn a_linked_folder_is_read_or_named() {
    let project = beside_a_secret().with("real/tax.catala_en", TAX);
    symlink("../real", project.path("p/tax")).unwrap();
    project.run("check p").exits(2).tells(&["`p/tax`", "outside the project"]);
    project.run("check p -I real").exits(1).prints(&["p/tax/tax.catala_en"]);
    project.write("p/casuist.toml", "exclude = ['tax']");
    project.run("check p").exits(0);
}

#[test]
fn a_law_that_cannot_be_checked_is_named() {
    for (name, text, why) in [
        ("NEW.CATALA_EN", TAX, "in lower case"),
        ("new.catala", TAX, "cannot tell the language"),
        ("new.catala_en", "\n", "is empty"),
    ] {
        Project::of(&sound_tax()).with(name, text).run("check").exits(2).tells(&[name, why]);
    }
    for name in ["link.catala_en", "laws"] {
        let project = Project::of(&sound_tax());
        symlink("gone", project.path(name)).unwrap();
        project.run("check").exits(2).tells(&[name]);
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let codes = "\x1b]0;TITLE\x07 \x1b[2J \x1b[8m \u{9b}2J \r.";
    let law = TAX.replace("Article 3", &format!("Article 3 {codes}"));
    let project = Project::of(&law.replace("equals 15%", "equals 15% # \x1b[2J"))
        .with("\x1b[2J.catala_en", "```catala\n\x1b[2J\n```");
    for line in [
        "check",
        "check --baseline known.json --update-baseline",
        "reach law.catala_en:27",
        "mutate law.catala_en",
        "sources",
    ] {
        let ran = project.run(&format!("{line} --color always"));
        let text = ran.stdout + &ran.stderr;
        assert!(text.contains('␛'), "{line}: {text}");
        for code in ["\x1b]", "\x07", "\x1b[2J", "\x1b[8m", "\u{9b}", "\r"] {
            assert!(!text.contains(code), "{line}: {text:?}");
        }
    }
}
