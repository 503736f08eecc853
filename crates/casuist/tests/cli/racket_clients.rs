//! The client of a Racket module is an ordinary programmer. Each witness here fails in Racket 8.7.

use serde_json::Value as Json;

use crate::contracts::{check, witness};
use crate::project::{Project, items};
use crate::soundness::assert_none_is_proved;

#[test]
fn a_client_derives_a_subtype_if_it_has_the_name() {
    let body = "(provide shape shape? (struct-out circle) (contract-out [f (-> shape? real?)]))
        (struct shape () #:constructor-name private-shape)
        (struct circle shape ())
        (define (f s) (match s [(circle) 3]))";
    assert!(witness(body, "", "error").contains("(struct own shape ())"));
    assert_eq!(check(&body.replace("provide shape ", "provide "), "")["verdict"], "proved");
}

#[test]
fn a_subtype_is_not_equal_to_a_copy_but_keeps_its_parents_contracts() {
    let body = "(provide (contract-out [struct p ([x exact-positive-integer?])] [f (-> p? any/c)]))
        (struct p (x) #:transparent)
        (define (f a) (equal? a (p (/ 1 (/ 1 (p-x a))))))";
    assert_eq!(check(body, "-e f")["verdict"], "proved");
    assert!(
        witness(&body.replace("any/c", "#t"), "-e f", "contract").contains("(struct own p ())")
    );
}

#[test]
fn a_client_implements_what_is_exported() {
    let generic = "(require racket/generic)
        (define-generics sized (size sized))
        (provide gen:sized (contract-out [f (-> sized? exact-integer?)]))
        (struct unit () #:methods gen:sized [(define (size s) 1)])
        (define (f s) (size s))";
    assert!(witness(generic, "-e f", "contract").contains("#:methods gen:sized"));
    let property = "(define-values (prop:size sized? size) (make-struct-type-property 'size))
        (provide prop:size make (contract-out [f (-> sized? exact-integer?)]))
        (struct unit () #:property prop:size 1)
        (define (make) (unit))
        (define (f s) (size s))";
    assert!(witness(property, "-e f", "contract").contains("#:property prop:size"));
    let private = property.replace("provide prop:size", "provide");
    assert_eq!(check(&private, "-e f")["verdict"], "proved");
    assert_eq!(witness(&private.replace("size 1", "size 'one"), "-e f", "contract"), "(f (make))");
}

#[test]
fn a_client_makes_a_prefab_without_its_constructor() {
    let body =
        "(provide (contract-out [make (-> exact-positive-integer? any/c)] [f (-> r? number?)]))
        (struct r (d) #:prefab)
        (define (make d) (r d))
        (define (f x) (/ 1 (r-d x)))";
    assert_eq!(witness(body, "-e f", "division_by_zero"), "(f (make-prefab-struct 'r 0))");
    assert_eq!(check(&body.replace("#:prefab", ""), "-e f")["verdict"], "proved");
}

#[test]
fn a_client_compares_instances() {
    let body = "(provide (contract-out [f (-> exact-integer? any/c)]))
        (struct ratio (d) #:methods gen:equal+hash
          [(define (equal-proc a b same?) (= (/ 1 (ratio-d a)) (/ 1 (ratio-d b))))
           (define (hash-proc a code) 0)
           (define (hash2-proc a code) 0)])
        (define (f d) (ratio d))";
    assert!(witness(body, "", "division_by_zero").starts_with("(equal? "));
}

#[test]
fn a_client_uses_a_contract_and_hands_it_back() {
    let used = "(provide small/c) (define small/c (and/c real? (λ (x) (< (/ 1 x) 5))))";
    assert_eq!(witness(used, "", "division_by_zero"), "(contract small/c 0 'client 'client)");
    let handed_back = r#"(provide small/c (contract-out [f (-> any/c exact-integer?)]))
        (define small/c (-> exact-integer? exact-integer?))
        (define (f x) (if (eq? x small/c) "oops" 0))"#;
    assert_eq!(witness(handed_back, "-e f", "contract"), "(f small/c)");
}

#[test]
fn a_clients_function_may_take_more_and_give_more() {
    let wider = r#"(provide (contract-out [f (-> (-> exact-integer? exact-integer?) exact-integer?)]))
        (define (f g) (if (procedure-arity-includes? g 2) "two" (g 1)))"#;
    assert!(witness(wider, "", "contract").contains(". rest"));
    let several =
        "(provide (contract-out [f (-> (listof exact-integer?) (-> exact-integer? any) list?)]))
        (define (f l g) (map g l))";
    assert!(witness(several, "", "primitive").contains("(values"));
    assert_eq!(check(&several.replace("any)", "any/c)"), "")["verdict"], "proved");
    let ignored = several.replace("(map g l)", "(for-each g l) l");
    assert_eq!(check(&ignored, "")["verdict"], "proved");
}

#[test]
fn a_client_changes_a_string_or_key_that_it_passed() {
    assert_none_is_proved(&[
        r#"(provide (contract-out [set-name! (-> string? void?)] [f (-> (or/c "a" "b"))]))
        (define name "a")
        (define (set-name! s) (when (equal? s "b") (set! name s)))
        (define (f) name)"#,
        r#"(provide (contract-out [f (-> "a" (-> any/c) "a")])) (define (f s g) (g) s)"#,
        r#"(define words/c (listof "a"))
        (provide (contract-out [f (-> words/c (-> any/c) words/c)])) (define (f l g) (g) l)"#,
        r#"(provide (contract-out [f (-> "a" (-> "a"))])) (define (f s) (λ () s))"#,
        "(provide (contract-out [f (-> any/c (-> any/c) any)]))
        (define (f key g) (let ([h (hash key 1)]) (g) (hash-ref h key)))",
    ]);
}

#[test]
fn a_string_stays_as_it_is_while_the_client_cannot_act() {
    let body = r#"(provide (contract-out [f (-> (or/c "a" "b") natural?)]))
        (define (f s) (match s ["a" 1] ["b" 2]))"#;
    assert_eq!(check(body, "")["verdict"], "proved");
}

#[test]
fn what_a_proof_excludes_is_one_line_of_its_report() {
    for (contract, definition, excluded) in [
        (r##"(-> "#t")"##, r#"(f) (format "~a" #t)"#, "built-in parameter"),
        ("(-> pair? #f)", "(f p) (eq? p (cdr p))", "cyclic"),
        ("(-> natural? vector?)", "(f n) (make-vector n 0)", "memory"),
    ] {
        let result =
            check(&format!("(provide (contract-out [f {contract}])) (define {definition})"), "");
        let [assumed] = items(&result["assumed"]) else { panic!("{result:#}") };
        assert!(assumed.to_string().contains(excluded), "{assumed}");
    }
}

fn compare(old: &str, new: &str) -> Json {
    let [old, new] = [old, new].map(|body| format!("#lang racket\n{body}"));
    let project = Project::new().with("old.rkt", old).with("new.rkt", new);
    project.run("diff old.rkt new.rkt -e f --format json").json()
}

#[test]
fn two_versions_share_the_structures_with_one_name_and_the_same_fields() {
    for option in ["#:transparent", ""] {
        let version = |result: &str| {
            format!(
                "(provide (contract-out [struct pt ([x exact-integer?])] [f (-> pt? any)]))
                (struct pt (x) {option})
                (define (f p) {result})"
            )
        };
        assert_eq!(compare(&version("1"), &version("2"))["verdict"], "different");
        let doubled = version("(pt (* 2 (pt-x p)))");
        assert_eq!(compare(&doubled, &version("(pt (+ (pt-x p) (pt-x p)))"))["verdict"], "same");
        assert_ne!(compare(&doubled, &version("(pt (pt-x p))"))["verdict"], "same");
    }
}

#[test]
fn versions_with_no_input_in_common_are_not_the_same() {
    let version = |fields: &str, domain: &str| {
        format!(
            "(provide (struct-out pt) (contract-out [f (-> {domain} any)]))
            (struct pt {fields}) (define (f p) 1)"
        )
    };
    let disjoint = compare(&version("(x)", "string?"), &version("(x)", "symbol?"));
    assert_eq!(disjoint["verdict"], "unknown");
    let unlike = compare(&version("(x)", "(or/c #f pt?)"), &version("(x y)", "(or/c #f pt?)"));
    assert!(unlike["open"].to_string().contains("`pt`"), "{unlike:#}");
}
