//! The examples of "Symbolic Types for Lenient Symbolic Execution", sections 2, 3, 5 and 6.3.
//!
//! The paper's `Int` is `CInt` here, and its `Int` with a hat is `Int`.

use super::{accepts, module, rejects};
use crate::project::{Ran, install_solver};

#[track_caller]
fn run(language: &str, body: &str) -> Ran {
    install_solver();
    module(language, body).run("run main.rkt").exits(0)
}

/// With `b` a symbolic boolean and `i` a symbolic integer.
#[track_caller]
fn prints(language: &str, body: &str, lines: &[&str]) {
    let ran = run(
        language,
        &format!("(define-symbolic b boolean?) (define-symbolic i integer?)\n{body}"),
    );
    assert_eq!(ran.stdout.lines().collect::<Vec<_>>(), lines);
}

/// Whether the entries at any two indices below the size are in order.
fn sortedness(size: &str, entry: &str) -> String {
    format!(
        "(define-symbolic i j integer?) (define max (sub1 ({size} v)))
         (implies (and (<= 0 i max) (<= 0 j max) (< i j)) (<= ({entry} v i) ({entry} v j)))"
    )
}

#[test]
fn section_2_symbolic_values() {
    prints("rosette/safe", "(+ i 1) (if b 1 (+ i 2))", &["(+ 1 i)", "(ite b 1 (+ 2 i))"]);
}

#[test]
fn section_2_solve() {
    prints("rosette/safe", "(evaluate i (solve (assert (= i 3))))", &["3"]);
}

#[test]
fn section_2_vectors() {
    let sorted = format!("(define (sorted? v) {})", sortedness("vector-length", "vector-ref"));
    run("rosette/safe", &format!("{sorted} (verify (assert (sorted? (vector 3 5 4))))"))
        .prints(&["[i 1]", "[j 2]"]);
    let query = "(define-symbolic x y z integer?)
        (verify #:assume (assert (and (< x y) (< y z))) #:guarantee (assert (sorted? (vector x y z))))";
    prints("rosette/safe", &format!("{sorted} {query}"), &["(unsat)"]);
}

#[test]
fn section_2_hash_tables() {
    let body = sortedness("hash-count", "hash-ref");
    let query = "(define-symbolic x y z integer?)
        (sat? (verify #:assume (assert (and (< x y) (< y z)))
                      #:guarantee (assert (sorted? (hash 0 x 1 y 2 z)))))";
    run("rosette", &format!("(define (sorted? v) {body}) {query}"))
        .prints(&["#t"])
        .tells(&["hash-ref"]);
    rejects(
        &format!("(define (sorted? [v : (CHashTable CInt Int)]) -> Bool {body}) {query}"),
        "`i` may be symbolic, but `hash-ref` needs a concrete value",
    );
}

#[test]
fn section_3_1_occurrence_typing() {
    let f = |test| {
        format!(
            "(define (id [x : CAny]) x)
             (define (f [x : (CU CInt CString)]) -> CInt (if {test} (add1 x) (string-length x)))
             (f 1) (f \"abc\")"
        )
    };
    prints("typed/rosette", &f("(integer? x)"), &["2", "3"]);
    prints("typed/rosette", &f("(integer? (id x))"), &["2", "3"]);
    rejects(&f("(boolean? x)"), "`string-length` expects CString");
}

#[test]
fn section_3_2_symbolic_tests() {
    accepts(
        "(check-type (if b b i) : (U Bool Int)) (check-not-type (if b b i) : Bool)
         (check-type (if (if b b i) 1 2) : Int) (check-not-type (if (if b b i) 1 2) : CInt)
         (check-type (if i 1 2) : CInt) (check-not-type (if b 1 1) : CInt)
         (check-type 1 : Int) (check-type i : Any) (check-not-type i : CAny)",
    );
}

#[test]
fn section_3_3_concreteness_polymorphism() {
    accepts(
        "(check-type add1 : (Ccase-> (C→ CInt CInt) (C→ Int Int))) (number->string (add1 1))
         (check-type not : (Ccase-> (C→ CAny CBool) (C→ Any Bool)))
         (check-type (λ (x) (add1 x)) : (Ccase-> (C→ CInt CInt) (C→ Int Int)))
         (check-type (conc? 1) : CTrue)",
    );
    for unlifted in
        ["(number->string (add1 i))", "(string? i)", "(string-length (if b \"a\" \"b\"))"]
    {
        rejects(unlifted, "needs a concrete value");
    }
}

/// Figure 19 has this as true, which is a slip.
#[test]
fn a_symbolic_integer_is_not_false() {
    prints("typed/rosette", "(not i) (conc? i) (boolean? b)", &["#f", "#f", "#t"]);
}

#[test]
fn section_3_4_assignment_on_a_symbolic_path() {
    let assignment = "(if b (set! x 10) (set! x 11)) x";
    prints("rosette", &format!("(define x 0) {assignment}"), &["(ite b 10 11)"]);
    rejects(
        &format!("(define x 0) {assignment}"),
        "`x` has the concrete type CInt, and cannot be assigned on a symbolic path",
    );
    prints("typed/rosette", &format!("(define x : Int 0) {assignment}"), &["(ite b 10 11)"]);
}

#[test]
fn section_3_4_calls_on_a_symbolic_path() {
    let safe = "(define x 0) (define (f [y : CInt]) (set! x y)) (f 1) (ann x : CInt)";
    prints("typed/rosette", safe, &["1"]);
    rejects(
        &format!("{safe} (if b (f 2) (f 3))"),
        "`f` may change concrete state, and cannot be called on a symbolic path",
    );
    prints(
        "rosette",
        "(define x 0) (define (f y) (set! x y)) (if b (f 2) (f 3)) x",
        &["(ite b 2 3)"],
    );
}

#[test]
fn section_3_5_a_function_for_any_path_serves_on_a_concrete_one() {
    accepts("(check-type add1 : (C→/conc CInt CInt)) (check-not-type (λ/conc () 1) : (C→ CInt))");
}

const ADD: &str =
    "(: add : (case-> (-> CInt CInt CInt) (-> Int CInt Int))) (define (add x y) (+ x y))";

#[test]
fn section_5_3_signatures() {
    let optional = "(: add/opt : (case-> (->* [CInt] [CInt] CInt) (->* [Int] [CInt] Int)))
                    (define (add/opt x [y 0]) (+ x y))";
    accepts(&format!(
        "{ADD} (check-type (add 1 2) : CInt) (check-type (add i 2) : Int) (check-not-type (add i 2) : CInt)
         {optional} (check-type (add/opt 1) : CInt) (check-type (add/opt 1 2) : CInt)
         (check-type (add/opt i 2) : Int) (check-not-type (add/opt i) : CInt)"
    ));
    rejects(&format!("{ADD} (add 1 i)"), "`add` needs a concrete value");
    rejects(&format!("{optional} (add/opt 1 i)"), "`add/opt` needs a concrete value");
}

#[test]
fn section_5_4_equal_branches() {
    rejects(
        &format!("{ADD} (define-symbolic c : Bool) (add 1 (if c 2 2))"),
        "expected CInt, given (Term CPosInt)",
    );
    let tested = "(let ([x (if b 2 2)]) (if (conc? x) (add 1 x) (error \"not concrete\")))";
    prints("typed/rosette", &format!("{ADD} {tested}"), &["3"]);
}

#[test]
fn section_5_4_infeasible_paths() {
    prints("rosette", "(+ 1 (if b 2 \"bad\"))", &["3"]);
    rejects("(+ 1 (if b 2 \"bad\"))", "`+` expects Num");
    prints(
        "typed/rosette",
        "(+ 1 (assert-type (if b 2 \"bad\") : Int)) (unsat? (solve (assert (not b))))",
        &["3", "#t"],
    );
}

#[test]
fn section_6_3_a_vector_that_changes_on_a_symbolic_path() {
    let program = |first| {
        format!(
            "(define v (make-vector 7 {first})) (if b (vector-set! v 0 #t) (vector-set! v 1 #t)) (vector-ref v 0)"
        )
    };
    prints("typed/rosette", &program("(ann #f : Bool)"), &["b"]);
    rejects(&program("(ann #f : CBool)"), "on a symbolic path");
    rejects(&program("#f"), "`vector-set!` expects CFalse");
}

#[test]
fn section_6_3_a_lookup_that_may_fail() {
    let program =
        |body| format!("(define h (hash 'a 0 'b 1)) (let ([x (hash-ref h 'a #f)]) {body})");
    prints("typed/rosette", &program("(if (false? x) (error \"failed\") (+ x 1))"), &["1"]);
    rejects(&program("(+ x 1)"), "has type (CU CNat CFalse)");
}
