//! Racket of which a part is not read, collections, and what an entry shares with the others.

use std::fs;

use serde_json::Value as Json;

use crate::contracts::{check, witness};
use crate::project::{Project, Ran, items, repository};
use crate::racket::module;

/// Each sample names a command, its exit code and a part of its JSON.
#[test]
fn each_sample_of_real_racket_gives_its_result() {
    let folder = repository().join("crates/casuist/tests/cli/real_racket");
    let samples: Vec<_> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    assert!(samples.len() > 10);
    for path in samples {
        let source = fs::read_to_string(&path).unwrap();
        let header = |key| source.lines().find_map(|line| line.strip_prefix(key)).unwrap();
        Project::new()
            .with(&path.file_name().unwrap().to_string_lossy(), &source)
            .run(&format!("{} --format json", header(";; casuist ")))
            .exits(header(";; exits ").parse().unwrap())
            .prints(&[header(";; gives ")]);
    }
}

#[track_caller]
pub fn assert_verdict(body: &str, expected: &str) {
    // With state, the search for a witness goes on until its time is up.
    let seconds = if expected == "unknown" { 4 } else { 20 };
    let result = check(body, &format!("-e f --timeout {seconds}"));
    assert_eq!(result["verdict"], expected, "{body}\n{result:#}");
    let has_cause = |open: &Json| !open["reason"].to_string().contains("time limit");
    assert!(
        expected != "unknown" || items(&result["open"]).iter().any(has_cause),
        "{body}\n{result:#}"
    );
}

const F: &str = "(require somewhere/else) (provide (contract-out [f (-> exact-integer?)]))";

#[test]
fn an_entry_that_reaches_nothing_unread_is_decided() {
    for unread in [
        "(define unused (mystery 1))",
        "(mystery)",
        "(define-thing thing (whatever . goes))",
        "(define-syntax (m s) (datum->syntax s 1)) (m)",
        "(define (helper n) (if (zero? n) (mystery) (helper (- n 1)))) (define slow (helper 9))",
        "(struct child mystery-parent (a)) (provide (struct-out child))",
        "(define (g x) (let ([x]) (mystery))) (provide (contract-out [g (-> mystery? any)]))",
        "(define pattern (regexp \"(?(1)a|b)(c)\"))",
    ] {
        assert_verdict(&format!("{F} {unread} (define (f) 1)"), "proved");
    }
    let result = check(&format!("{F} (define unused (mystery 1)) (define (f) 1)"), "");
    let assumed: Vec<_> =
        items(&result["assumed"]).iter().map(|it| it["text"].to_string()).collect();
    assert!(
        assumed.iter().any(|it| it.contains("(`somewhere/else`, `mystery`) loads")),
        "{assumed:?}"
    );
    let failing = format!("{F} (define unused (mystery 1)) (define (f) 'one)");
    assert_eq!(witness(&failing, "", "contract"), "(f)");
}

#[test]
fn what_is_not_read_may_do_anything_to_what_it_names() {
    for body in [
        "(define (f) (mystery) 1)",
        "(define n (mystery)) (define (f) n 1)",
        // As the module loads.
        "(define b (box 1)) (mystery b) (define (f) (unbox b))",
        "(define b (box 1)) (define all (list b)) (mystery all) (define (f) (unbox b))",
        "(define b (box 1)) (define all (list b)) (mystery b) (define (f) (unbox (car all)))",
        "(define n 1) (mystery (λ () (set! n 'a))) (define (f) n)",
        "(define n 1) (define (spoil) (set! n 'a)) (define x (mystery spoil)) (define (f) n)",
        "(define n 1) (mystery n) (define (f) n)",
        "(define (one) 1) (memoize! one) (define (f) (one))",
        "(define n 1) (define-syntax-rule (spoil) (set! n 'a)) (mystery (spoil)) (define (f) n)",
        "(define n 1) (define-syntax (spoil s) (values #'(set! n 'a))) (spoil) (define (f) n)",
        "(define n 1) (define-for-syntax (code) #'(set! n 'a)) (define-syntax (spoil s) (code)) (spoil) (define (f) n)",
        "(define-thing first) (define (f) (first '(1)))",
        "(define b (box 1)) (provide (mystery-out b)) (define (f) (unbox b))",
        "(define a (box (box 1))) (define b (box 1)) (set-box! a b) (mystery b) (define (f) (unbox (unbox a)))",
        "(define (one) 1) (define-syntax (swap s) (syntax-case s () [(_ n) (values #'(set! n list))])) (swap one) (define (f) (one))",
        "(define (one) 1) (define-syntax-rule (swap n) (set! n list)) (mystery (swap one)) (define (f) (one))",
        "(define (one) 1) (mystery set! one list) (define (f) (one))",
        "(define b (box 1)) (provide (mystery-out (all-defined-out))) (define (f) (unbox b))",
        "(define s (string #\\1)) (string-set! s 0 #\\a) (define (f) (string->number s))",
        // Through another export.
        "(define s (string #\\1)) (provide g) (define (g) (string-fill! s #\\a)) (define (f) (string->number s))",
        "(define b (box 1)) (provide g) (define (g) (mystery b)) (define (f) (unbox b))",
        "(define n 1) (provide g) (define (g) (mystery n)) (define (f) n)",
        "(define n 1) (provide c%) (define c% (class object% (set! n 'a))) (define (f) n)",
        "(define-values (g get) (let ([n 1]) (values (λ () (mystery n)) (λ () n)))) (provide g) (define (f) (get))",
    ] {
        assert_verdict(&format!("{F} {body}"), "unknown");
    }
}

#[test]
fn what_is_not_read_may_make_any_instance_of_a_structure_that_it_names() {
    let start = "(require somewhere/else) (struct t (x)) (define (f v) (+ 1 (t-x v)))
        (provide (contract-out [f (-> t? any)] [good (-> t?)])) (define (good) (t 1))";
    assert_verdict(start, "proved");
    assert_verdict(&format!("{start} (mystery t)"), "unknown");
    assert_verdict(&format!("{start} (provide g) (define (g) (mystery (t 'a)))"), "unknown");
    let unknown_property = "(require somewhere/else) (struct t () #:property prop:mystery 0)
        (provide (contract-out [f (-> #f)])) (define (f) (procedure? (t)))";
    assert_verdict(unknown_property, "unknown");
}

#[test]
fn a_module_in_another_language_may_change_what_it_requires() {
    let project = module(
        "(require \"state.rkt\" \"typed.rkt\")
         (provide (contract-out [f (-> exact-integer?)] [g (-> any)] [h (-> any)]))
         (define (f) (unbox b)) (define (g) 1) (define (h) (spoil))",
    )
    .with("state.rkt", "#lang racket\n(provide b) (define b (box 1))")
    .with(
        "typed.rkt",
        "#lang typed/racket\n(require/typed \"state.rkt\" [b (Boxof Any)]) (provide spoil)",
    );
    for (entry, code) in [("f", 3), ("g", 0), ("h", 3)] {
        project.run(&format!("check m.rkt -e {entry}")).exits(code);
    }
    project.run("run typed.rkt").exits(3).tells(&["the language `typed/racket` is not supported"]);
}

#[test]
fn a_run_of_the_module_itself_leaves_nothing_out() {
    module("(require somewhere/else) (define x (mystery)) (displayln 1)").run("run m.rkt").exits(3);
}

#[test]
fn an_entry_is_still_broken_by_what_it_shares() {
    for body in [
        "(define n 1) (define (g) (set! n 'a)) (provide g) (define (f) n)",
        "(define b (box 1)) (set-box! b 'a) (define (f) (unbox b))",
        "(define b (box 1)) (provide b) (define (f) (unbox b))",
        "(define a 1) (define n 1) (define (g) (set! a 'a)) (define (h) (set! n a)) (provide g h) (define (f) n)",
        "(define unused (car '())) (define (f) 1)",
        "(define n 1) (define (g) (set! n 'a)) (module+ private (provide g)) (define (f) n)",
    ] {
        assert_verdict(
            &format!("(provide (contract-out [f (-> exact-integer?)])) {body}"),
            "broken",
        );
    }
    let by_property = "(define-values (prop:p p? p-ref) (make-struct-type-property 'p))
        (provide prop:p (contract-out [f (-> any/c #f)])) (define (f v) (p? v))";
    assert_verdict(by_property, "broken");
    let by_chance = "(provide f) (define unused (/ 1 (- (random 3) 2))) (define (f) 1)";
    assert_verdict(by_chance, "unknown");
    let wrapped = "(struct t (x)) (struct u (t)) (define (f v) (+ 1 (t-x v)))
        (define (make) (u (t 'a))) (define (open v) (u-t v))
        (provide (contract-out [f (-> t? any)] [make (-> u?)] [open (-> u? t?)]))";
    assert_eq!(witness(wrapped, "-e f", "primitive"), "(f (open (make)))");
}

#[test]
fn no_proof_leaves_out_a_module_of_the_file_that_shares_state() {
    let inner = "(module inner racket (provide b (contract-out [f (-> exact-integer?)]))
        (define b (box 1)) (define (f) (unbox b)))";
    assert_verdict(inner, "broken");
    let hidden = "(provide (contract-out [f (-> exact-integer?)])) (define b (box 1))
        (define (f) (unbox b)) (module+ more (provide g) (define all (list VALUE)) (define (g) all))";
    assert_verdict(&hidden.replace("VALUE", "b"), "unknown");
    assert_verdict(&hidden.replace("VALUE", "1"), "proved");
    let on_loading =
        "(provide f) (define b (box 1)) (define (f) (/ 1 (unbox b))) (module+ NAME (set-box! b 0))";
    assert_verdict(&on_loading.replace("NAME", "reset"), "unknown");
    assert_verdict(&on_loading.replace("NAME", "test"), "proved");
}

#[test]
fn a_proof_names_the_ways_past_a_contract_that_the_module_offers() {
    let body = "(require racket/serialize) (serializable-struct t ()) (define (f) 1)
        (provide (contract-out #:unprotected-submodule raw [f (-> any)]))";
    let assumed = check(body, "-e f")["assumed"].to_string();
    assert!(assumed.contains("deserialized instances, unprotected submodules"), "{assumed}");
}

#[test]
fn collections_are_found_by_flag_by_package_and_by_environment() {
    let user = "#lang racket\n(require shapes/area) (displayln (area 3))";
    let library = "#lang racket\n(provide area) (define (area side) (* side side))";
    let project = Project::new()
        .with("app/m.rkt", user)
        .with("collects/shapes/area.rkt", library)
        .with("pkgs/shapes-lib/info.rkt", "#lang info\n(define collection \"shapes\")")
        .with("pkgs/shapes-lib/area.rkt", library)
        .with("pkgs/shapes-lib/private/m.rkt", user)
        .with("multi/info.rkt", "#lang info\n(define collection 'multi)")
        .with("multi/shapes/area.rkt", library)
        .with("multi/tests/m.rkt", user);
    project.run("run app/m.rkt").exits(3);
    for line in [
        "app/m.rkt -I collects",
        "app/m.rkt -I pkgs",
        "app/m.rkt -I pkgs/shapes-lib",
        "pkgs/shapes-lib/private/m.rkt",
        "multi/tests/m.rkt",
    ] {
        project.run(&format!("run {line}")).exits(0).prints(&["9"]);
    }
    let mut command = project.command("run app/m.rkt");
    Ran::of(command.env("PLTCOLLECTS", project.path("collects"))).exits(0).prints(&["9"]);
    project
        .with("first/shapes/area.rkt", library.replace('*', "+"))
        .run("run multi/tests/m.rkt -I first")
        .prints(&["6"]);
}

#[test]
fn the_older_languages_load() {
    let older = "(module m mzscheme
        (require (lib \"contract.ss\") (only (lib \"list.ss\") first))
        (define-struct point (x))
        (define (f p) (if (first '(#t)) (set-point-x! p 0)) (/ 1 (point-x p)))
        (provide/contract [f (-> point? any)])
        (provide (struct point (x))))";
    Project::new()
        .with("m.rkt", older)
        .run("check m.rkt -e f")
        .exits(1)
        .prints(&["(f (make-point 0))"]);
    Project::new()
        .with("m.rkt", "#lang scheme/base\n(require scheme/list) (last '(1 2))")
        .run("run m.rkt")
        .prints(&["2"]);
}

#[test]
fn the_client_passes_bytes_paths_and_syntax() {
    for (domain, body, input) in [
        ("bytes?", "(bytes-ref v 0)", "(f (bytes))"),
        ("path-string?", "(string-length v)", "(f (string->path \"a\"))"),
        ("syntax?", "(symbol->string (syntax-e v))", "(f (datum->syntax #f 0))"),
    ] {
        let body = format!("(provide (contract-out [f (-> {domain} any)])) (define (f v) {body})");
        assert_eq!(witness(&body, "", "primitive"), input);
    }
    let byte = "(provide (contract-out [f (-> bytes? byte?)]))
        (define (f b) (if (zero? (bytes-length b)) 0 (bytes-ref b 0)))";
    assert_verdict(byte, "proved");
}

#[test]
fn a_witness_is_spelt_from_its_parts() {
    let body = "(provide (contract-out [f (-> string? any)]))
        (define (f s) (when (and (string-prefix? s \"GET \") (string-suffix? s \".txt\")) (error 'found)))";
    let input = witness(body, "", "error");
    assert!(input.starts_with("(f \"GET ") && input.ends_with(".txt\")"), "{input}");
}

#[test]
fn a_syntax_parameter_means_what_it_does_where_it_is_used() {
    let body = "(require racket/stxparam)
        (define-syntax-parameter it (λ (s) (raise-syntax-error #f \"outside\" s)))
        (define-syntax-rule (with-it v body) (let ([t v]) (syntax-parameterize ([it (make-rename-transformer #'t)]) body)))
        (define-syntax-rule (twice) (* 2 it))
        (with-it 1 (+ it (with-it 10 (twice))))";
    module(body).run("run m.rkt").exits(0).prints(&["21"]);
}

#[test]
fn diff_matches_the_recursive_calls_of_two_versions() {
    let version = |step: &str| {
        format!(
            "#lang racket\n(provide (contract-out [f (-> natural? natural?)]))
            (define (f n) (if (zero? n) 1 {step}))"
        )
    };
    let diff = |step: &str, flags: &str| {
        Project::new()
            .with("old.rkt", version("(* n (f (- n 1)))"))
            .with("new.rkt", version(step))
            .run(&format!("diff old.rkt new.rkt {flags}"))
    };
    diff("(* n (f (- n 1)))", "").exits(0);
    diff("(let ([rest (f (sub1 n))]) (* rest n))", "").exits(0);
    diff("(* (if (= n 7) 8 n) (f (- n 1)))", "").exits(1).prints(&["(f 7)"]);
    // The two differ below what is assumed, and so above it too.
    diff("(* (if (= n 2) 3 n) (f (- n 1)))", "--assume '(> n 4)'").exits(1);
}

#[test]
fn solve_and_diff_take_keyword_arguments() {
    let version = |factor: &str| {
        format!("#lang racket\n(provide (contract-out [f (->* (exact-integer?) (#:by exact-integer?) any/c)]))
            (define (f n #:by [by 1]) (+ n {factor}))")
    };
    let project = Project::new().with("m.rkt", version("by")).with("new.rkt", version("(abs by)"));
    project
        .run("solve m.rkt --where '(and (= n 2) (= result 9))'")
        .exits(0)
        .prints(&["(f 2 #:by 7)"]);
    project.run("diff m.rkt new.rkt").exits(1).prints(&["#:by -1"]);
    project.run("diff m.rkt m.rkt").exits(0);
}
