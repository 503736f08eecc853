//! Racket's library is exact, or refuses by name; and what Racket leaves open stays open.
//! What is expected here is what Racket 8.7 gives.

use crate::contracts::{check, witness};
use crate::racket::{assert_values, module, run};
use crate::soundness::assert_none_is_proved;

#[test]
fn regular_expressions_follow_rackets_two_syntaxes() {
    assert_values(&[
        (r#"(regexp-match #px"^b" "ab" 1)"#, r#"'("b")"#),
        (r#"(regexp-match #rx"(?m:a.b)" "a\nb")"#, "#f"),
        (r#"(regexp-match #rx"\\<" "a<b")"#, r#"'("<")"#),
        (r#"(regexp-match #px"a\\>" "a a>")"#, r#"'("a>")"#),
        (r#"(regexp-match #rx"[\\d]+" "a\\d1")"#, r#"'("\\d")"#),
        (r#"(regexp-match #rx"[[:alpha:]]+" "abc:]")"#, r#"'(":]")"#),
        (r#"(regexp-match #px"(?<=a)(b)\\1(?!c)" "abbc abb" 1)"#, r#"'("bb" "b")"#),
        (r#"(regexp-match* #px"|a" "aa")"#, r#"'("" "a" "" "a" "")"#),
        (r#"(regexp-split #px"a*" "baab")"#, r#"'("" "b" "" "b" "")"#),
        (r#"(regexp-replace #rx"(a)" "cat" "\\1\\$0")"#, r#""ca0t""#),
        (r#"(regexp "(" (λ (m) #f))"#, "#f"),
        (r#"(pregexp "(a*)*" (λ (m) 'empty))"#, "'empty"),
    ]);
}

#[test]
fn texts_and_lists_are_as_in_racket() {
    assert_values(&[
        (r#"(string-ci=? "Straße" "STRASSE")"#, "#t"),
        ("(combinations '(1 2 3 4) 2)", "'((1 2) (1 3) (1 4) (2 3) (2 4) (3 4))"),
        (r#"(format "~x~ \n  ~.a" 255 'a)"#, r#""ffa""#),
        (r#"(string->number "-ff" 16)"#, "-255"),
        (r#"(~a "abcdef" #:max-width 5 #:limit-marker "..")"#, r#""abc..""#),
        (r#"(string-split " a b " #:trim? #f)"#, r#"'("" "a" "b" "")"#),
        (r#"(string-trim "\u00A0a ")"#, "\"\u{A0}a\""),
        ("(list (quotient -1 2.0) (lcm -1/2 3) (max -0.0 0.0))", "'(-0.0 -3 0.0)"),
        ("(list (immutable? #()) (immutable? (vector)))", "'(#t #f)"),
        ("(let ([same (λ () #(1))]) (eq? (same) (same)))", "#t"),
        ("(let () (struct p (x) #:prefab) (list (p 1) (p-x #s(p 2))))", "'(#s(p 1) 2)"),
        ("(procedure-arity (contract (-> any/c any) + 'a 'b))", "(arity-at-least 0)"),
    ]);
}

#[test]
fn what_is_not_modelled_is_refused_at_its_line() {
    for (call, name) in [
        (r"(immutable? (string #\a))", "`immutable?`"),
        (r#"(regexp-match #rx"a" #"a")"#, "no string"),
        (r#"(regexp-match #px"\\p{Ll}" "é")"#, "past ASCII"),
        (r#"(regexp-split #rx"^-|x*" "éb")"#, "not ASCII"),
        (r#"(string-upcase "ǅ")"#, "case"),
        ("(with-handlers ([exn:fail? exn-message]) (car 1))", "message"),
        (
            "(let ([k (box 1)] [h (make-hash)]) (hash-set! h k 1) (set-box! k 2) (hash-ref h k))",
            "key",
        ),
    ] {
        run(call).exits(3).tells(&["not supported", name, "m.rkt:2"]);
    }
}

#[test]
fn a_seed_gives_the_draws_of_rackets_generator() {
    run("(random-seed 7480) (list (random) (random 10) (random 1000000))")
        .prints(&["'(0.9839246535339226 9 161283)"]);
}

#[test]
fn what_does_not_fit_on_a_line_is_laid_out() {
    let row = "(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19)";
    run("(pretty-display (list 'rows (vector (range 20) (range 20))))")
        .prints(&[&format!("(rows\n #({row}\n   {row}))\n")]);
}

#[test]
fn a_run_counts_the_days_as_racket_does() {
    let program =
        "(require racket/date) (seconds->date (+ 86400 (find-seconds 0 0 0 28 2 2000 #f)) #f)";
    run(program).prints(&["(date* 0 0 0 29 2 2000 2 59 #f 0 0 \"UTC\")"]);
}

#[test]
fn a_declaration_within_a_function_makes_a_new_type_each_time() {
    let maker = "(define (make) (struct a (x) #:transparent) (cons (a 1) a?))";
    let program = format!(
        "{maker} (define one (make)) (list (car one) ((cdr one) (car one)) ((cdr (make)) (car one)))"
    );
    run(&program).exits(0).prints(&["(list (a 1) #t #f)"]);
    let mixed =
        format!("{maker} (provide f) (define (f) (unless ((cdr (make)) (car (make))) (car 0)))");
    assert_eq!(witness(&mixed, "", "primitive"), "(f)");
    let within = "(provide (contract-out [f (-> natural? natural?)]))
        (define (f n) (struct a (x)) (a-x (a n)))";
    assert_eq!(check(within, "")["verdict"], "proved");
}

#[test]
fn a_message_of_the_programs_own_is_read() {
    assert_values(&[(
        r#"(with-handlers ([exn:fail? exn-message]) (error 'f "~a" 1))"#,
        r#""f: 1""#,
    )]);
}

#[test]
fn the_library_fails_where_rackets_does() {
    for (contract, definition) in [
        ("(-> real? string?)", r#"(f n) (format "~x" n)"#),
        ("(-> string? string?)", "(f template) (format template)"),
        ("(-> natural? void?)", "(f n) (random-seed n)"),
        ("(-> string? string? boolean?)", "(f source line) (regexp-match? (regexp source) line)"),
        ("(-> exact-integer? string? boolean?)", "(f n line) (regexp-match? n line)"),
    ] {
        let body = format!("(provide (contract-out [f {contract}])) (define {definition})");
        witness(&body, "", "primitive");
    }
}

#[test]
fn an_optional_argument_is_no_failure() {
    let body =
        r#"(provide (contract-out [f (-> not)])) (define (f) (regexp-match #rx"b" "abc" 0 1))"#;
    assert_eq!(check(body, "")["verdict"], "proved");
}

#[test]
fn a_match_on_any_string_is_proved_from_its_groups() {
    let body = r#"(provide (contract-out [f (-> string? string?)]))
        (define (f s) (match (regexp-match #px"(a+)(b)?" s) [(list _ a b) a] [#f ""]))"#;
    assert_eq!(check(body, "")["verdict"], "proved");
    witness(&body.replace("b) a]", "b) b]"), "", "contract");
}

/// Each is safe in one run of Racket, and broken in another that its manual allows.
#[test]
fn neither_a_proof_nor_a_witness_rests_on_what_is_left_open() {
    for definition in [
        r#"(f n) (car (hash-values (hash 2 "two" 1 0)))"#,
        r#"(f n) (car (hash-values (hash 2 0 1 "one")))"#,
        "(f n) (set-first (set 0 'a))",
        "(f n) (let ([s (number->string n)]) (and (eq? s (string-copy s)) 0))",
        "(f n) (and (assq (/ n 7) (list (cons (/ n 7) 1))) 0)",
        "(f n) (and (not (eq? (+ n 0.5) (+ n 0.5))) 0)",
        "(f n) (and (= (random 2) 0) 0)",
        r#"(f n) (with-handlers ([exn:fail? (λ (e) (and (regexp-match? #rx"pair" (exn-message e)) 0))]) (car 1))"#,
        "(f n) (let ([h (make-hash)] [k (vector 1)]) (hash-set! h k 5) (vector-set! k 0 2) (hash-ref h k))",
    ] {
        let body =
            format!("(provide (contract-out [f (-> 1 exact-integer?)])) (define {definition})");
        let result = check(&body, "");
        assert_eq!(result["verdict"], "unknown", "{definition}");
        assert!(!result["open"].to_string().contains("time limit"), "{result:#}");
    }
}

#[test]
fn what_holds_in_every_order_is_proved_or_refuted() {
    let body = "(provide (contract-out [f (-> natural? natural? positive?)]))
        (define (f a b) (apply + (hash-values (hash 'a a 'b b 'c 1))))";
    assert_eq!(check(body, "")["verdict"], "proved");
    assert_eq!(witness(&body.replace("'c 1", "'c 0"), "", "contract"), "(f 0 0)");
}

#[test]
fn the_order_of_a_larger_table_is_open_too() {
    let body = "(provide (contract-out [f (-> natural?)]))
        (define (f) (car (hash-values (hash 'a 1 'b 2 'c 3 'd 4 'e 5 'f 6))))";
    assert_eq!(check(body, "")["verdict"], "proved");
    assert_none_is_proved(&[&body.replace("'f 6", "'f -6")]);
}

#[test]
fn no_test_expects_one_order_of_a_table() {
    let project = module(
        "(provide (contract-out [f (-> boolean? list?)]))
        (define (f both) (hash-keys (if both (hash 'b 1 'a 2) (hash 'c 3))))",
    );
    let suite = project.run("tests m.rkt --emit rackunit").stdout;
    assert!(suite.contains("'(c)") && !suite.contains("(f #t)"), "{suite}");
}

#[test]
fn a_float_is_searched_for() {
    let body = r#"(provide (contract-out [f (-> flonum? any)]))
        (define (f x) (when (= (* x 1.8) 180.0) (error "boom")))"#;
    witness(body, "", "error");
}

#[test]
fn a_domain_that_nothing_meets_proves_nothing() {
    let body =
        "(provide (contract-out [f (-> (and/c string? symbol?) any)])) (define (f x) (car x))";
    assert_eq!(check(body, "")["verdict"], "unknown");
}

#[test]
fn any_power_of_an_exact_one_is_exact() {
    let body = "(provide (contract-out
          [f (-> exact-positive-integer? (and/c flonum? integer?) flonum?)]))
        (define (f x y) (expt x y))";
    assert_eq!(check(body, "")["verdict"], "broken");
}
