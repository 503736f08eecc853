//! Running Racket. What is expected here is what Racket 8.7 gives.

use crate::project::{Project, Ran};

pub fn module(body: &str) -> Project {
    Project::new().with("m.rkt", format!("#lang racket\n{body}"))
}

pub fn run(body: &str) -> Ran {
    module(body).run("run m.rkt")
}

#[track_caller]
pub fn assert_values(rows: &[(&str, &str)]) {
    let (expressions, values): (Vec<&str>, Vec<&str>) = rows.iter().copied().unzip();
    let printed = run(&expressions.join("\n")).exits(0).stdout;
    assert_eq!(printed.lines().collect::<Vec<_>>(), values);
}

#[test]
fn numbers_follow_the_tower() {
    assert_values(&[
        ("(/ 6 4)", "3/2"),
        ("(expt 2 100)", "1267650600228229401496703205376"),
        ("(+ 1/2 0.25)", "0.75"),
        ("(sqrt -4)", "0+2i"),
        ("(* 0+1i 0+1i)", "-1"),
        ("(list (quotient -7 2) (remainder -7 2) (modulo -7 2))", "'(-3 -1 1)"),
        ("(list (round 2.5) (integer? 2.0) (equal? 2 2.0) (= 2 2.0))", "'(2.0 #t #f #t)"),
        ("(/ 1 0.0)", "+inf.0"),
    ]);
}

#[test]
fn the_forms_of_the_language_work() {
    assert_values(&[
        ("(for*/list ([i 3] [j i] #:when (odd? (+ i j))) (cons i j))", "'((1 . 0) (2 . 1))"),
        ("(let-values ([(q r) (quotient/remainder 7 2)]) (list q r))", "'(3 1)"),
        ("((λ (a [b 2] #:c [c 3] . d) (list a b c d)) 1 #:c 5)", "'(1 2 5 ())"),
        ("(match '(1 (2 3) 4) [`(,a (,b ...) ,(? even? c)) (list a b c)])", "'(1 (2 3) 4)"),
        ("(let ([p (make-parameter 1)]) (+ (p) (parameterize ([p 10]) (p))))", "11"),
        ("(with-handlers ([exn:fail:contract:divide-by-zero? (λ (e) 'no)]) (/ 1 0))", "'no"),
        ("(let/ec out (for ([i 10]) (when (= i 4) (out i))))", "4"),
        ("(let ([h (make-hash)]) (hash-update! h \"k\" add1 0) (hash-ref h \"k\"))", "1"),
        ("(let ([v (vector 1 2)]) (vector-set! v 0 'a) v)", "'#(a 2)"),
        ("(string-join (map string-upcase (string-split \"a b\")) \"-\")", "\"A-B\""),
        ("(let () (struct p (x y) #:transparent) (struct-copy p (p 1 2) [y 5]))", "(p 1 5)"),
    ]);
}

#[test]
fn macros_are_hygienic() {
    let program = "(define-syntax-rule (either a b) (let ([t a]) (if t t b)))
        (let ([t 5] [if list]) (either #f t))";
    assert_eq!(run(program).exits(0).stdout.trim(), "5");
}

#[test]
fn a_module_requires_its_neighbour_and_runs_its_main() {
    module("(require (prefix-in n: \"sub/n.rkt\")) (module+ main (n:twice 21))")
        .with("sub/n.rkt", "#lang racket/base\n(provide twice) (define (twice x) (* 2 x))")
        .run("run m.rkt")
        .exits(0)
        .prints(&["42"]);
}

#[test]
fn a_failure_names_the_users_line() {
    let case =
        module("(define (f l)\n  (first l))\n(f '())").run("run m.rkt --format json").exits(1);
    assert_eq!(case.json()["error"]["at"][0], "m.rkt:3");
}

#[test]
fn malformed_and_endless_source_is_refused_with_its_place() {
    run("(define (f x)\n  (+ x 1)").refused_with(&["m.rkt:2"]);
    run("(define (f x) (lenght x))").refused_with(&["`lenght` is not defined", "length"]);
    run("(define-syntax-rule (more x) (more (list x))) (more 1)").refused_with(&["m.rkt:2"]);
    run(&"(".repeat(100_000)).refused_with(&["m.rkt:2"]);
}

#[test]
fn a_program_reaches_no_file_or_process() {
    for form in
        ["(open-output-file \"made\")", "(system \"touch made\")", "(delete-file \"m.rkt\")"]
    {
        let project = module(form);
        project.run("run m.rkt").exits(3).tells(&["not supported", "m.rkt:2"]);
        assert_eq!(project.files(), ["m.rkt"]);
    }
}

#[test]
fn the_library_refuses_and_prints_as_racket_does() {
    let fails = |call| format!("(with-handlers ([exn:fail:contract? (λ (e) 'fails)]) {call})");
    for call in
        ["(takef '() 0)", "(exn:fail 1 2)", "(set-union (set) (seteq))", "(hash-map (hash) 0)"]
    {
        assert_values(&[(&fails(call), "'fails")]);
    }
    assert_values(&[
        ("(list (struct? '(1)) (range 0 +nan.0) (tanh 1e300))", "'(#f () 1.0)"),
        ("(list 1e13 1e14 0.0001 0.00001)", "'(10000000000000.0 1e+14 0.0001 1e-5)"),
        ("(list ''a (mutable-seteq))", "(list ''a (mutable-seteq))"),
        ("(dict->list '((a . 1) (b . 2)))", "'((a . 1) (b . 2))"),
        ("(~r 2.5 #:precision '(= 2) #:min-width 5)", "\" 2.50\""),
        ("(string-split \"a1b\" #rx\"[0-9]\")", "'(\"a\" \"b\")"),
    ]);
}

#[test]
fn contracts_take_several_results_and_repeated_domains() {
    let program = "(define/contract (f a . more) (-> string? integer? ... (values string? list?))
          (values a more))
        (f \"a\" 1 2)
        (f \"a\" 'b)";
    run(program).exits(1).prints(&["'(1 2)"]).tells(&["error[contract]"]);
}

#[test]
fn patterns_look_into_tables_and_strings() {
    assert_values(&[
        ("(match (hash 'a 1) [(hash-table ('b v)) 0] [(hash-table ('a v)) v])", "1"),
        ("(match \"x=12\" [(pregexp \"=(\\\\d+)\" (list _ n)) n])", "\"12\""),
        ("(let () (define/match ((f a) #:k [k 2]) [(1 k) k]) ((f 1)))", "2"),
        ("(let () (define-syntax (m s) (syntax-case s () [(_ a) #'(+ a 1)])) (m 1))", "2"),
    ]);
}

#[test]
fn a_submodule_is_run_by_its_name() {
    let project = module("(module+ fast 'quick) (module+ main 'usual)");
    assert_eq!(project.run("run m.rkt -e fast").exits(0).stdout.trim(), "'quick");
    assert_eq!(project.run("run m.rkt").exits(0).stdout.trim(), "'usual");
}

#[test]
fn a_structure_passes_through_two_contracts() {
    let export = "(provide (contract-out (struct s ([x integer?] [y string?]))))";
    let program = format!(
        "(module a racket (struct s (x [y #:mutable])) {export})
         (module b racket (require (submod \"..\" a)) {export})
         (require 'b) (define v (s 1 \"old\")) (set-s-y! v \"new\") (s-y v)"
    );
    run(&program).exits(0).prints(&["\"new\""]);
}

#[test]
fn a_line_of_a_submodule_that_never_runs_is_unreachable() {
    let project = module("(module a racket (define x (list 1))\n(define (f) x))\n(+ 1 2)");
    project.run("reach m.rkt:3").exits(1).prints(&["unreachable"]);
}
