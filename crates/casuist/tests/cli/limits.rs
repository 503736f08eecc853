//! Past a limit there is a message and no crash, even with little memory.

use std::process::Command;

use crate::laws::scope;
use crate::project::{BINARY, Project, Ran, install_solver};

fn with_two_gigabytes(project: &Project, line: &str) -> Ran {
    let script = format!("ulimit -v 2000000; exec \"$0\" {line}");
    Ran::of(Command::new("sh").args(["-c", &script, BINARY]).current_dir(project.path("")))
}

fn counting(list: &str) -> Project {
    let variables = format!("  input x content {list}\n  output y content integer");
    Project::of(&scope(&variables, "  definition y equals number of x"))
}

#[test]
fn json_and_suites_are_limited_in_size_and_depth() {
    let many = format!(r#"{{"x": [{}0]}}"#, "0,".repeat(9 << 20));
    let project = counting("list of integer")
        .with("many.json", &many)
        .with("many.jsonl", format!("\n{many}"))
        .with("deep.json", "[".repeat(100_000))
        .with("long.json", format!(r#"{{"x": [{}]}}"#, "9".repeat(100_001)))
        .with("huge.json", r#"{"x": [1e999999999]}"#);
    std::fs::File::create(project.path("vast.jsonl")).unwrap().set_len(5 << 30).unwrap();
    for (line, message) in [
        ("run law.catala_en --input @many.json", "`many.json`: it is larger than 16 MB"),
        ("run law.catala_en --input - < /dev/zero", "it is larger than 16 MB"),
        ("run law.catala_en --input @deep.json", "deep.json:1:128"),
        ("run law.catala_en --input @long.json", "found over 100000 characters"),
        ("run law.catala_en --input @huge.json", "expected a whole number"),
        ("replay many.jsonl", "many.jsonl:2: this case is larger than 16 MB"),
        ("replay deep.json", "recursion limit"),
        ("replay vast.jsonl", "vast.jsonl:1: this case is larger than 16 MB"),
        ("replay vast.jsonl --update", "it is larger than 4000 MB"),
    ] {
        with_two_gigabytes(&project, line).refused_with(&[message]);
    }
}

#[test]
fn inputs_too_large_to_search_are_refused() {
    install_solver();
    let nested = counting(&format!("{}integer", "list of ".repeat(30)));
    with_two_gigabytes(&nested, "check law.catala_en").refused_with(&["over 250000 parts", "`x`"]);
    with_two_gigabytes(&nested, "check law.catala_en --max-list 1 --jobs 1").exits(0);
    let line = "tests law.catala_en --max-list 4000000000";
    with_two_gigabytes(&counting("list of integer"), line).refused_with(&["lower --max-list"]);
}

#[test]
fn only_the_first_thousand_errors_are_shown() {
    let wrong = |n| format!("declaration x{n} content integer equals true\n");
    let project =
        Project::of(&format!("```catala\n{}```", (0..1500).map(wrong).collect::<String>()));
    with_two_gigabytes(&project, "typecheck law.catala_en").refused_with(&["and 500 more"]);
}

#[test]
fn a_run_that_never_ends_is_stopped_by_time_or_memory() {
    let project = crate::racket::module("(let again () (again))").with(
        "grow.rkt",
        "#lang racket\n(define s (make-string 99 #\\a))
         (let again ([all '()]) (again (cons (string-append s s s s s s s s) all)))",
    );
    project.run("run m.rkt --timeout 0.1").exits(3).tells(&["the time limit was reached"]);
    if cfg!(target_os = "linux") {
        with_two_gigabytes(&project, "run grow.rkt").exits(3).tells(&["out of memory"]);
    }
}

#[test]
fn too_little_address_space_is_named() {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -v 300000; exec \"$0\" man", BINARY]);
    Ran::of(&mut shell).refused_with(&["ulimit -v"]);
}

#[test]
fn a_decimal_of_thousands_of_digits_is_read() {
    let variables = "  input x content decimal\n  output y content boolean";
    let input = format!(r#"{{"x": "1.{}{}3"}}"#, "7".repeat(700), "0".repeat(1200));
    let project =
        Project::of(&scope(variables, "  definition y equals x > 1.7")).with("x.json", input);
    project.run("run law.catala_en --input @x.json").exits(0).prints(&["true"]);
}
