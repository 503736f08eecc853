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
