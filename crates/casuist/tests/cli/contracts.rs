//! `check` and `tests` on Racket modules.

use serde_json::Value as Json;

use crate::formats::validate;
use crate::project::items;
use crate::racket::module;

pub fn check(body: &str, flags: &str) -> Json {
    module(body).run(&format!("check m.rkt --format json {flags}")).result()
}

/// The witness of that kind of failure, which its own command must reproduce.
#[track_caller]
pub fn witness(body: &str, flags: &str, kind: &str) -> String {
    let result = check(body, flags);
    let finding = items(&result["findings"]).iter().find(|it| it["error"]["kind"] == kind);
    let finding = finding.unwrap_or_else(|| panic!("no {kind} in {result:#}"));
    let case = module(body).reproduce(&finding["reproduce"]).exits(1).json();
    assert_eq!(case["error"]["kind"], kind);
    validate("case", &case).unwrap();
    finding["input"].as_str().unwrap().to_owned()
}

#[test]
fn a_function_is_made_to_answer_one_hundred() {
    let body = "(provide (contract-out [f (-> (-> integer? integer?) integer? number?)]))
        (define (f g n) (/ 1 (- 100 (g n))))";
    assert!(witness(body, "", "division_by_zero").contains("(λ (x) 100)"));
}

#[test]
fn argmin_cannot_compare_complex_numbers() {
    let body = "(provide (contract-out [least (-> (-> any/c number?) (and/c pair? list?) any/c)]))
        (define (least f xs) (from f (car xs) (f (car xs)) (cdr xs)))
        (define (from f best score xs)
          (cond [(null? xs) best]
                [(< score (f (car xs))) (from f best score (cdr xs))]
                [else (from f (car xs) (f (car xs)) (cdr xs))]))";
    assert!(witness(body, "", "primitive").contains("+1i"));
}

#[test]
fn an_object_has_a_coordinate_that_is_not_real() {
    let body = "(define position/c (-> (one-of/c 'x 'y) number?))
        (provide (contract-out [first-quadrant? (-> position/c boolean?)]))
        (define (first-quadrant? p) (and (>= (p 'x) 0) (>= (p 'y) 0)))";
    assert!(witness(body, "", "primitive").contains("+1i"));
    assert_eq!(check(&body.replace("number?", "real?"), "")["verdict"], "proved");
}

#[test]
fn one_plus_a_square_is_zero_only_for_an_imaginary_number() {
    let body =
        "(provide (contract-out [f (-> number? number?)])) (define (f n) (/ 1 (+ 1 (* n n))))";
    assert!(witness(body, "", "division_by_zero").contains("1i"));
    assert_eq!(check(&body.replace("-> number?", "-> exact-integer?"), "")["verdict"], "proved");
}

#[test]
fn state_is_broken_by_a_sequence_of_calls() {
    let body = "(provide (contract-out [next! (-> (</c 3))]))
        (define count 0)
        (define (next!) (set! count (add1 count)) count)";
    assert_eq!(witness(body, "", "contract").matches("(next!)").count(), 3);
}

#[test]
fn two_boxes_may_be_one() {
    let body = "(provide (contract-out [f (-> (box/c exact-integer?) (box/c exact-integer?) any)]))
        (define (f a b) (set-box! a 1) (set-box! b 0) (/ 1 (unbox a)))";
    assert_eq!(witness(body, "", "division_by_zero").matches("(box ").count(), 1);
}

#[test]
fn a_callback_may_change_its_answer_unless_it_is_pure() {
    let body =
        "(provide (contract-out [f (-> (-> exact-integer?) zero?)])) (define (f g) (- (g) (g)))";
    assert!(witness(body, "", "contract").contains("set!"));
    let result = check(body, "--pure-callbacks");
    assert_eq!(
        (&result["verdict"], result["assumed"].to_string().contains("same twice")),
        (&"proved".into(), true)
    );
}

#[test]
fn recursion_is_proved_for_every_size() {
    let body = "(provide (contract-out [size (-> (listof any/c) natural?)]))
        (define (size l) (if (null? l) 0 (+ 1 (size (cdr l)))))";
    assert_eq!(check(body, "")["verdict"], "proved");
    witness(&body.replace("natural?", "(</c 7)"), "", "contract");
}

#[test]
fn a_range_is_not_assumed_of_a_call_outside_the_domain() {
    let body = "(provide (contract-out [f (-> natural? natural?)]))
        (define (f n) (cond [(< n 0) -1] [(= n 50) (f -1)] [else n]))";
    assert_eq!(witness(body, "", "contract"), "(f 50)");
}

#[test]
fn an_opaque_module_is_anything_that_meets_its_contracts() {
    let body = "(module rates racket
          (provide (contract-out [rate (-> natural? natural?)]))
          (define (rate n) 1))
        (require 'rates)
        (provide (contract-out [f (-> natural? rational?)]))
        (define (f n) (/ n (rate n)))";
    assert_eq!(check(body, "-e f")["verdict"], "proved");
    witness(body, "-e f --opaque rates", "division_by_zero");
}

#[test]
fn an_unsupported_form_opens_only_the_exports_that_reach_it() {
    let body = "(provide (contract-out [near (-> natural? natural?)] [far (-> natural? any)]))
        (define (near n) n)
        (define (far n) (thread n))";
    assert_eq!(check(body, "-e near")["verdict"], "proved");
    let far = check(body, "-e far");
    assert_eq!([&far["verdict"], &far["open"][0]["at"]], ["unknown", "m.rkt:4"]);
}

#[test]
fn conditions_name_the_parameters_and_are_never_vacuous() {
    let body = "(provide (contract-out [f (-> exact-integer? any)])) (define (f n) (/ 12 n))";
    assert_eq!(check(body, "--assume '(> n 0)'")["verdict"], "proved");
    assert_eq!(
        witness(body, "--assume '(> n 0)' --ensure '(not (= result 4))'", "assertion"),
        "(f 3)"
    );
    module(body).run("check m.rkt --assume '(< n n)'").refused_with(&["no input meets"]);
    module(body).run("check m.rkt --assume '(car n)'").refused_with(&["can itself fail"]);
}

#[test]
fn an_emitted_suite_covers_each_branch_and_passes() {
    let project = module(
        "(provide (contract-out [sign (-> exact-integer? symbol?)]))
        (define (sign n) (cond [(< n 0) 'below] [(= n 77) 'lucky] [else 'other]))",
    );
    project.run("tests m.rkt --emit rackunit -o suite.rkt").exits(0);
    let suite = project.read("suite.rkt");
    assert!(
        ["'below", "(sign 77) 'lucky", "'other"].iter().all(|it| suite.contains(it)),
        "{suite}"
    );
    project.run("run suite.rkt").exits(0);
    project.write("m.rkt", project.read("m.rkt").replace("77", "78"));
    project.run("run suite.rkt").exits(1);
}
