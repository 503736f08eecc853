//! `--strategy backward`, on what it skips, brings back and proves.

use serde_json::{Value as Json, json};

use crate::project::{Project, items};

fn reach(text: &str, flags: &str) -> Json {
    let line = format!("reach p.jay:here --strategy backward --format json {flags}");
    Project::new().with("p.jay", text).run(&line).json()
}

#[track_caller]
fn witness(text: &str) -> Json {
    let report = reach(text, "");
    assert_eq!(report["verdict"], "reached", "{report}");
    report["cases"][0]["input"].clone()
}

const HERE: &str = "let here = 0 in 0";

#[test]
fn a_captured_variable_is_that_of_the_call_that_made_the_closure() {
    let text = format!(
        "let adder n = fun x -> x + n in let one = adder input in let two = adder input in
         if one 1 == 5 and two 1 == 9 then {HERE} else 1"
    );
    assert_eq!(witness(&text), json!([4, 8]));
}

#[test]
fn skipped_code_still_takes_its_inputs() {
    let text = format!(
        "let rec skip n = if n == 0 then 0 else input + skip (n - 1) in let unused = skip 3 in
         if input == 9 then {HERE} else 1"
    );
    assert_eq!(witness(&text), json!([0, 0, 0, 9]));
}

#[test]
fn skipped_code_that_fails_or_never_ends_is_brought_back() {
    for obstacle in ["assert (x == 41)", "assume (x == 41)", "1 / (x / 41)", "spin x"] {
        let text = format!(
            "let rec spin n = if n == 41 then 0 else spin n in let x = input in
             let unused = {obstacle} in if 0 <= x and x < 42 then {HERE} else 1"
        );
        assert_eq!(witness(&text), json!([41]), "{obstacle}");
    }
}

#[test]
fn a_target_is_proved_dead_past_any_recursion_that_cannot_affect_it() {
    let text = format!(
        "let rec collatz n = if n == 1 then 0 else collatz (if n % 2 == 0 then n / 2 else 3 * n + 1) in
         let x = input in let unused = collatz x in
         let test y = if y * 2 == 7 then {HERE} else 1 in test x"
    );
    assert_eq!(reach(&text, "")["verdict"], "unreachable");
}

#[test]
fn a_match_that_covers_all_that_is_built_is_proved_to_fit() {
    let text = "let rec read _ = if input == 0 then [] else `Some input :: `None 0 :: read 0 in
        let value x = match x with | `Some n -> n | `None _ -> 0 end in
        let rec sum items = match items with | [] -> 0 | x :: rest -> value x + sum rest end in
        sum (read 0)";
    let check =
        |text: &str| Project::new().with("p.jay", text).run("check p.jay --strategy backward");
    check(text).exits(0).prints(&["proved"]);
    check(&text.replace("| `None _ -> 0", "")).exits(1).prints(&["no pattern fits"]);
}

#[test]
fn an_endless_search_is_unknown_and_no_proof() {
    let text = format!(
        "let rec double n = if n <= 0 then 0 else 2 + double (n - 1) in
         if double input % 2 == 1 then {HERE} else 1"
    );
    let report = reach(&text, "--timeout 0.5");
    assert_eq!(
        [&report["verdict"], &report["open"][0]["reason"]],
        ["unknown", "the time limit was reached"]
    );
}

#[test]
fn paths_through_skipped_code_count_as_distinct() {
    let text =
        format!("let unused = if input < 0 then 1 else 2 in if input == 3 then {HERE} else 1");
    let report = reach(&text, "--take 5");
    assert_eq!((items(&report["cases"]).len(), &report["complete"]), (2, &json!(true)));
}

#[test]
fn one_path_among_billions_opens_the_lock() {
    let line = "reach examples/combination_lock.jay:opened --strategy backward --format json";
    let report = Project::with_examples().run(line).exits(0).json();
    let dials = items(&report["cases"][0]["input"]).iter().map(|dial| dial.as_i64().unwrap());
    assert_eq!(dials.fold(0, |code, dial| 2 * code + i64::from(dial > 50)), 3_141_592_653);
}

#[test]
fn mutable_cells_are_left_to_forward_search() {
    let module = "#lang racket
(provide (contract-out [bump (-> integer? symbol?)]))
(define total 0)
(define (bump n)
  (set! total (+ total n))
  (if (= total 12)
      'dozen
      'other))";
    let ran = Project::new().with("m.rkt", module).run("reach m.rkt:7 --strategy backward");
    ran.exits(0).tells(&["leaves mutable cells to forward search"]).prints(&["(bump 12)"]);
}
