//! Running Rosette. A model is checked by the program, and never compared.

use crate::project::{Project, Ran, install_solver};

fn run(body: &str, flags: &str) -> Ran {
    install_solver();
    let head = "#lang rosette\n(define-symbolic x y integer?) (define-symbolic b boolean?)";
    Project::new().with("m.rkt", format!("{head}\n{body}")).run(&format!("run m.rkt {flags}"))
}

#[track_caller]
fn assert_prints(body: &str, lines: &[&str]) {
    assert_eq!(run(body, "--strict").exits(0).stdout.lines().collect::<Vec<_>>(), lines);
}

#[test]
fn values_and_state_are_merged() {
    assert_prints(
        "(if b 1 2) (if b (list 1 x) (list 1 y)) (union? (if b '(1) '(1 2)))
        (define n 0) (when b (set! n x)) n",
        &["(ite b 1 2)", "(list 1 (ite b x y))", "#t", "(ite b x 0)"],
    );
}

#[test]
fn the_four_queries_are_answered() {
    assert_prints(
        "(evaluate (list x y) (solve (assert (and (= (+ x y) 10) (= (- x y) 4)))))
        (verify (assert (= (+ x y) (+ y x))))
        (evaluate y (synthesize #:forall (list x) #:guarantee (assert (= (* y x) (+ x x x)))))
        (evaluate x (optimize #:maximize (list x) #:guarantee (assert (< (* 2 x) 15))))",
        &["'(7 3)", "(unsat)", "3", "7"],
    );
}

#[test]
fn solutions_are_listed_by_ruling_each_out() {
    assert_prints(
        "(assert (< 0 x y 5))
        (let count ([found 0])
          (define sol (solve #t))
          (cond [(unsat? sol) found]
                [else (assert (not (equal? (list x y) (evaluate (list x y) sol)))) (count (add1 found))]))
        (clear-vc!)
        (sat? (solve (assert (= x 9))))",
        &["6", "#t"],
    );
}

#[test]
fn bitvectors_wrap_and_functions_are_uninterpreted() {
    assert_prints(
        "(define-symbolic v (bitvector 8)) (define-symbolic f (~> integer? integer?))
        (evaluate v (solve (assert (bvult (bvadd1 v) v))))
        (solve (assert (and (= x y) (not (= (f x) (f y))))))",
        &["(bv #xff 8)", "(unsat)"],
    );
}

#[test]
fn a_sketch_is_printed_with_its_holes_filled() {
    let body = "(require rosette/lib/synthax)
        (define (twice n) ((choose + - *) n (??)))
        (print-forms (synthesize #:forall (list x) #:guarantee (assert (= (twice x) (+ x x)))))";
    run(body, "").exits(0).prints(&["m.rkt:4", "(define (twice n) (* n 2))"]);
}

#[test]
fn what_rosette_does_in_silence_is_told() {
    for (body, warning) in [
        ("(hash-ref (hash 0 'a) x 'none)", "not lifted"),
        ("(define h (make-hash)) (when b (hash-set! h 1 2))", "whether or not"),
        ("(if b (car '()) 1)", "symbolic branch"),
        ("(assert (< x 0)) (assert (> x 0)) (verify (assert (= y 1)))", "vacuously"),
    ] {
        run(body, "").exits(0).tells(&["warning", warning, "m.rkt:3"]);
        run(body, "--strict").exits(1).tells(&[warning]);
    }
}

#[test]
fn a_model_reaches_into_opaque_structures() {
    assert_prints(
        "(struct cell (value) #:mutable)
        (cell-value (cell-value (evaluate (cell (cell x)) (solve (assert (= x 4))))))",
        &["4"],
    );
}

#[test]
fn tables_are_compared_within_symbolic_values() {
    assert_prints(
        "(equal? (list x (hash 1 2)) (list y (hash 1 2))) (equal? (set 1) (if b (set 1) (set 2)))",
        &["(= x y)", "b"],
    );
}

#[test]
fn each_expansion_of_a_macro_defines_its_own_constant() {
    assert_prints(
        "(define-syntax-rule (new) (let () (define-symbolic k integer?) k))
        (define (same) (new))
        (equal? (new) (new)) (equal? (same) (same))",
        &["(= k k)", "#t"],
    );
}

#[test]
fn a_branch_assumes_its_guard_and_listed_values_assert_nothing() {
    assert_prints(
        "(when b (println (vc-assumes (vc))))
        (verify (for/all ([k x '(0 1)]) (assert (< x 2))))",
        &["b", "(unsat)"],
    );
}

#[test]
fn functions_on_lists_take_unions_and_symbolic_positions() {
    assert_prints(
        "(define-symbolic v (bitvector 1))
        (map (if b add1 sub1) '(1)) (reverse (if b '(1) (list x y))) (take '(1) x)
        (memq (list x) '((1))) (list-ref-bv '(5 6 7) v)",
        &[
            "(list (ite b 2 0))",
            "(union [b (1)] [(! b) (y x)])",
            "(union [(= 0 x) ()] [(= 1 x) (1)])",
            "(union [(= 1 x) ((1))] [(! (= 1 x)) #f])",
            "(ite (bveq (bv #b0 1) v) 5 6)",
        ],
    );
}

#[test]
fn long_symbolic_lists_are_sorted_and_filtered() {
    assert_prints(
        "(define-symbolic all integer? #:length 30)
        (length (sort all <)) (union? (filter even? all)) (term? (argmax values all))
        (verify (assert (apply <= (sort (take all 4) <))))",
        &["30", "#t", "#t", "(unsat)"],
    );
}

#[test]
fn types_are_not_merged() {
    assert_prints(
        "(zero-extend (bv 1 2) (if b (bitvector 3) (bitvector 4))) (eq? (type-of x 1/2) real?)",
        &["(union [b (bv #b001 3)] [(! b) (bv #x1 4)])", "#t"],
    );
}

#[test]
fn terms_and_unions_are_matched() {
    assert_prints(
        "(match (+ x 1) [(expression (== +) operands ...) operands])
        (match (constant '(k 1) integer?) [(constant id _) id])
        (match (if b 1 'a) [(union members) (length members)])",
        &["(list 1 x)", "'(k 1)", "2"],
    );
}

#[test]
fn a_core_has_only_the_constraints_that_clash() {
    assert_prints(
        "(define solver (z3)) (solver-assert solver (list (< x 0) b (< 0 x)))
        (core (solver-debug solver))",
        &["(list (< x 0) (< 0 x))"],
    );
}

#[test]
fn a_recursive_hole_is_printed_as_deep_as_it_went() {
    let body = "(require rosette/lib/synthax)
        (define-synthax (sum n depth) #:base n #:else (choose n (+ n (sum n (- depth 1)))))
        (define (thrice m) (sum m 2))
        (print-forms (synthesize #:forall (list x) #:guarantee (assert (= (thrice x) (* 3 x)))))";
    run(body, "").exits(0).prints(&["(define (thrice m) (+ m (+ m m)))"]);
}

#[test]
fn an_irrational_model_is_named_as_the_reason_for_no_answer() {
    let ran = run("(define-symbolic z real?) (solve (assert (= (* z z) 2)))", "").exits(0);
    assert_eq!(ran.stdout.trim(), "(unknown)");
    assert!(ran.stderr.contains("the solver's model has an irrational number"), "{}", ran.stderr);
}
