//! The less common contracts, options of structures, and checks of rackunit.

use crate::contracts::witness;
use crate::project::Project;
use crate::racket::{assert_values, run};
use crate::unread::assert_verdict;

#[test]
fn the_rest_of_the_contracts_are_checked() {
    let parametric =
        "(provide (contract-out [f (parametric->/c [a] (-> a a a))])) (define (f x y) RESULT)";
    assert_verdict(&parametric.replace("RESULT", "y"), "proved");
    assert_verdict(&parametric.replace("RESULT", "(if (eqv? x 0) 0 1)"), "broken");
    let parameter =
        "(provide (contract-out [f (parameter/c string?)])) (define f (make-parameter \"\" GUARD))";
    assert_verdict(&parameter.replace("GUARD", "string-upcase"), "proved");
    assert_verdict(&parameter.replace("GUARD", "string-length"), "broken");
    let structure = "(struct/contract point ([x exact-integer?])) (provide (struct-out point) f)";
    assert_verdict(
        &format!("{structure} (define (f p) (and (point? p) (+ 1 (point-x p))))"),
        "proved",
    );
    assert_verdict(&format!("{structure} (define (f x) (point x))"), "broken");
    let sealed = "(provide (contract-out #:∀ a [f (-> a a)])) (define (f x) RESULT)";
    assert_verdict(&sealed.replace("RESULT", "x"), "proved");
    assert_verdict(&sealed.replace("RESULT", "0"), "broken");
}

#[test]
fn a_mutable_table_breaks_its_contract_only_when_it_is_read() {
    let body = "(provide (contract-out [f (-> (hash/c symbol? boolean?))]))
        (define (f) (make-hash '((0 . #f))))";
    assert_eq!(witness(body, "", "contract"), "(hash->list (f) #t)");
}

#[test]
fn a_mutable_table_checks_only_the_entry_that_is_used() {
    let table = "(contract (hash/c symbol? integer?) (make-hash '((a . x) (b . 3))) 'p 'n)";
    for (call, value) in
        [("hash-count h", "2"), ("hash-ref h 'b", "3"), ("hash-ref-key h 'a", "'a")]
    {
        run(&format!("(define h {table}) ({call})")).exits(0).prints(&[value]);
    }
    for call in ["hash-ref h 'a", "hash-ref h 1 0", "hash-remove! h 1", "hash-set! h 'c 'x"] {
        run(&format!("(define h {table}) ({call})")).exits(1).tells(&["breaks the contract"]);
    }
    run(&format!("(for/list ([i 0] [(key value) {table}]) key)")).exits(3);
    let lookup = "(provide (contract-out [f (-> (hash/c symbol? integer?) any)]))
        (define (f h) (hash-ref h KEY 0))";
    assert_verdict(&lookup.replace("KEY", "'a"), "proved");
    assert_verdict(&lookup.replace("KEY", "1"), "broken");
}

#[test]
fn a_weak_table_may_lose_any_key() {
    let start =
        "(provide (contract-out [f (-> any/c exact-integer?)])) (define h (make-weak-hasheq))";
    assert_verdict(
        &format!("{start} (define (f key) (hash-ref h 'a (λ () (hash-set! h 'a 1) 1)))"),
        "proved",
    );
    for read in ["(hash-ref h 'a)", "(/ 1 (hash-count h))", "(car (hash-values h))"] {
        let body = format!("{start} (hash-set! h 'a 1) (define (f key) {read})");
        assert_verdict(&body, "unknown");
    }
}

#[test]
fn a_function_refuses_a_count_of_arguments_before_its_contract_does() {
    let call = |function: &str| run(&format!("((contract (-> any/c any) {function} 'p 'n) 1 2)"));
    call("add1").exits(1).tells(&["error[primitive]"]);
    call("+").exits(1).tells(&["error[contract]"]);
}

#[test]
fn a_contract_does_not_hide_what_it_wraps() {
    let same = |contract: &str, value: &str| {
        format!("(let ([v {value}]) (equal? v (contract {contract} v 'p 'n)))")
    };
    assert_values(&[
        (&same("(-> any/c any/c)", "add1"), "#t"),
        (&same("(hash/c symbol? integer?)", "(make-hash)"), "#t"),
        (&format!("(struct s (a) #:mutable) {}", same("(struct/c s integer?)", "(s 1)")), "#t"),
        (&same("(promise/c integer?)", "(delay 1)"), "#t"),
        (&same("(parameter/c integer?)", "(make-parameter 1)"), "#t"),
        (&same("(unconstrained-domain-> integer?)", "add1"), "#t"),
        (
            "(let ([p (delay 1)]) (force p) (promise-forced? (contract (promise/c integer?) p 'p 'n)))",
            "#t",
        ),
    ]);
}

#[test]
fn a_region_whose_export_is_assigned_is_not_read() {
    let provide = "(provide g (contract-out [f (-> exact-integer?)])) (define (f) n)";
    for region in [
        "(with-contract r ([n any/c] g) (define n 1) (define (g) (set! n 'a)))",
        "(with-contract r ([n any/c]) (define n 1)) (define (g) (set! n 'a))",
        "(define m 1) (define (g) m) (with-contract r ([n any/c]) #:freevar m integer? (define n m))",
    ] {
        assert_verdict(&format!("{region} {provide}"), "unknown");
    }
}

#[test]
fn a_structure_that_racket_refuses_fails_to_load() {
    for declarations in [
        "(struct a (x) #:guard (λ (x) x))",
        "(struct a () #:sealed) (struct b a ())",
        "(struct a () #:authentic) (struct b a ())",
        "(struct a ()) (struct b a () #:prefab)",
        "(struct a ([x #:mutable]) #:property prop:procedure 0)",
        "(struct a (x) #:property prop:procedure 1)",
        "(struct a (x y) #:property prop:procedure 0 #:property prop:procedure 1)",
    ] {
        run(declarations).exits(1);
    }
    let named = "(struct a (x) #:reflection-name 'b #:guard (λ (x name) name)) (a-x (a 1))";
    run(named).exits(0).prints(&["'b"]);
    run("(define none #f) (struct a (x) #:guard none) (a-x (a 7))").exits(0).prints(&["7"]);
}

#[test]
fn no_proof_rests_on_what_a_wrapper_or_a_subtype_hides() {
    for body in [
        "(struct s (a) #:property prop:procedure 0) (define (make) (s add1))
         (provide make (contract-out [f (-> (-> any/c any) any)])) (define (f g) (when (s? g) (error 'is)))",
        "(struct s (a) #:guard (λ (a name) (if (eq? name 's) 1 0)))
         (provide (struct-out s) (contract-out [f (-> s? any)])) (define (f v) (/ 1 (s-a v)))",
        "(struct s (a) #:mutable #:authentic) (define (f) (s 1))
         (provide (contract-out [f (-> (struct/c s integer?))]))",
    ] {
        assert_verdict(body, "unknown");
    }
    let by_identity =
        "(provide (contract-out [f (-> (hash/c (-> any) any/c))])) (define (f) (hasheq))";
    assert_verdict(by_identity, "broken");
}

#[test]
fn mzscheme_has_its_own_keywords_and_tables() {
    for (form, code) in
        [("(list #:a 1)", 3), ("(hash-table? 1 'weak)", 3), ("(make-hash-table 'equal 'equal)", 1)]
    {
        Project::new()
            .with("m.rkt", format!("(module m mzscheme {form})"))
            .run("run m.rkt")
            .exits(code);
    }
}

#[test]
fn rackunit_judges_as_rackets_does() {
    let with_rackunit = |form: &str| run(&format!("(require rackunit) {form}"));
    with_rackunit("(test-case \"five\" 5)").exits(0).prints(&["5"]);
    with_rackunit("(check-within (vector 1.0) (vector 1.01) 0.1)").exits(0);
    with_rackunit("(check-exn exn? 5)").exits(1);
    with_rackunit("(check-exn exn? (λ () (check-true #f)))").exits(3);
}
