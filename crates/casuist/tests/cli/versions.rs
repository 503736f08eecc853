//! `diff` on Racket and Jay.

use serde_json::Value as Json;

use crate::formats::validate;
use crate::project::Project;

fn diff(extension: &str, old: &str, new: &str) -> Json {
    let [first, second] = ["old", "new"].map(|side| format!("{side}.{extension}"));
    let project = Project::new().with(&first, old).with(&second, new);
    let report = project.run(&format!("diff {first} {second} --format json")).json();
    validate("diff", &report).unwrap();
    report
}

fn racket(old: &str, new: &str) -> Json {
    let head = "#lang racket\n(provide (contract-out [f (-> exact-integer? any)]))";
    let [old, new] = [old, new].map(|body| format!("{head} (define (f n) {body})"));
    diff("rkt", &old, &new)
}

#[test]
fn a_moved_threshold_is_found_in_racket() {
    let report = racket("(if (< n 500) 'low 'high)", "(if (<= n 500) 'low 'high)");
    assert_eq!(report["differences"][0]["input"], "(f 500)");
    assert_eq!(racket("(+ n n)", "(* 2 n)")["verdict"], "same");
}

#[test]
fn a_failure_on_one_side_is_a_difference() {
    let report = racket("1", "(/ (- n 9) (- n 9))");
    assert_eq!(report["differences"][0]["new"]["error"]["kind"], "division_by_zero");
    assert_eq!(racket("(/ 1 n)", "(if (zero? n) (error 'f) (/ 1 n))")["verdict"], "same");
}

#[test]
fn functions_are_never_called_the_same() {
    assert_eq!(racket("(λ () 1)", "(λ () 2)")["verdict"], "unknown");
}

#[test]
fn two_interpreters_in_one_file_are_told_apart() {
    let file = "examples/racket/scoping.rkt";
    let line = format!("diff {file} {file} -e evaluate --new-entry in-callers-scope");
    Project::with_examples().run(&line).exits(1).prints(&["(in-callers-scope '"]);
}

#[test]
fn two_scripts_read_the_same_inputs() {
    let script = |result: &str| format!("let a = input in let b = input in {result}");
    let compare = |old, new| diff("jay", &script(old), &script(new));
    assert_eq!(compare("{sum = a + b}", "{sum = b + a}")["verdict"], "same");
    let report = compare("a", "if a - b == 321 then 0 - 1 else a");
    assert_eq!(report["verdict"], "different");
    assert_eq!(compare("a", "let ok = assert (b <> 5) in a")["verdict"], "different");
}
