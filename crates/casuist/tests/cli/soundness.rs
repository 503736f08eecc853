//! Programs that some client does break, however hard that is to see. None may be proved.

use serde_json::Value as Json;

use crate::laws::scope;
use crate::project::{Project, items};
use crate::racket::module;

/// Each must have a witness, or a reason that the proof itself gave: that time ran out is none.
#[track_caller]
pub fn assert_none_is_proved(bodies: &[&str]) {
    for body in bodies {
        let result = module(body).run("check m.rkt -e f --timeout 5 --format json").result();
        let is_from_proof = |open: &Json| {
            let reason = open["reason"].as_str().unwrap();
            reason.contains("nor ruled out") || reason.contains("not supported")
        };
        let is_suspected = items(&result["open"]).iter().any(is_from_proof);
        assert!(
            result["verdict"] == "broken" || result["verdict"] == "unknown" && is_suspected,
            "{body}\n{result:#}"
        );
    }
}

#[test]
fn a_client_may_give_one_value_twice_or_an_equal_copy() {
    assert_none_is_proved(&[
        "(provide f) (define (f a b) (when (and (pair? a) (eq? a b)) (error 'same)))",
        "(provide f) (define (f a b) (when (and (equal? a b) (not (eq? a b))) (error 'copy)))",
        "(provide (contract-out [f (-> string? string? any)]))
         (define (f a b) (when (and (equal? a b) (not (eq? a b))) (error 'copy)))",
        "(provide (contract-out [f (-> (-> any) (-> any) any)]))
         (define (f a b) (when (equal? a b) (error 'same)))",
        "(provide f g) (define (g) 1)
         (define (f x) (when (and (procedure? x) (procedure-arity-includes? x 0) (eq? x g)) (error 'own)))",
        "(provide (contract-out [f (-> any/c any/c (-> any/c) any)]))
         (define (f a b g) (when (equal? a b) (g) (unless (equal? a b) (error 'changed))))",
        "(provide f) (struct unit () #:transparent) (define (f) (unless (eq? (unit) (unit)) (error 'two)))",
    ]);
}

#[test]
fn a_client_gets_at_all_that_it_is_handed() {
    assert_none_is_proved(&[
        "(provide wrapped make f) (struct wrapped (inside))
         (define (make) (wrapped (λ () (car 0))))
         (define (f w) (and (wrapped? w) (wrapped-inside w)))",
        "(provide (contract-out [f (-> (-> (-> any) any/c) any)]))
         (define (f keep) (with-handlers ([void void]) (keep (λ () (car 0)))))",
        "(provide f) (struct p () #:property prop:custom-write (λ (v port mode) (car 0)))
         (define (f) (p))",
    ]);
}

#[test]
fn a_call_may_give_several_values_or_raise_any_exception() {
    assert_none_is_proved(&[
        "(provide (contract-out [f (-> natural? any)]))
         (define (f n) (if (= n 0) (values 1 2) (list (f (- n 1)))))",
        "(provide f) (define (f) (for ([entry (hash 1 2)]) 0))",
        "(provide (contract-out [f (-> (-> any/c) any)]))
         (define (f g) (with-handlers ([exn:misc:match? (λ (e) (car 0))] [void void]) (g)))",
    ]);
}

fn verdict(project: &Project, line: &str) -> Json {
    project.run(&format!("{line} --format json")).json()["verdict"].clone()
}

#[test]
fn versions_are_compared_on_all_their_values_and_keywords() {
    let compare = |old: &str, new: &str| {
        let [old, new] = [old, new].map(|it| format!("#lang racket\n(provide f) (define {it})"));
        let project = Project::new().with("old.rkt", old).with("new.rkt", new);
        project.run("diff old.rkt new.rkt --format json").json()
    };
    assert_eq!(compare("(f x) (values x 1)", "(f x) (values x 2)")["verdict"], "different");
    let with_keywords = compare("(f #:k [k 0]) k", "(f #:k [k 0]) 0");
    assert_eq!(with_keywords["verdict"], "different");
    assert!(with_keywords["differences"].to_string().contains("#:k"), "{with_keywords:#}");
}

#[test]
fn a_rule_past_an_unknown_power_is_not_dead() {
    let law = scope(
        "  input digits content integer\n  output y content integer",
        "  definition y equals 0\n  exception definition y under condition digits = 13 and \
         (Decimal.round_to_decimal of 0.25, digits) = 0.25 consequence equals 1",
    );
    let line = law.lines().position(|line| line.contains("exception")).unwrap() + 1;
    let report = Project::of(&law).run(&format!("reach law.catala_en:{line} --format json")).json();
    assert_ne!(report["verdict"], "unreachable");
    assert!(!report.to_string().contains("time limit"), "{report:#}");
}

#[test]
fn a_remainder_by_zero_on_one_side_leaves_the_other_alive() {
    let text = "let rec f n = if n <= 0 then input % 0 else f (n - 1) in let a = input in
        let r = if a == 1 then f input + 1 else input in if r + a == 5 then let here = 0 in 0 else 0";
    let project = Project::new().with("p.jay", text);
    assert_eq!(verdict(&project, "reach p.jay:here --strategy backward"), "reached");
}
