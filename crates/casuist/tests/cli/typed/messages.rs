//! What errors say, and that bad input gets one.

use super::programs::Generator;
use super::{error_lines, rejects, typecheck, with_constants};

#[test]
fn an_error_names_the_value_and_where_it_became_symbolic() {
    typecheck("(define-symbolic n integer?)\n(define m (+ n 1))\n(number->string m)").refused_with(
        &[
            "`m` may be symbolic, but `number->string` needs a concrete value",
            "main.rkt:4:17",
            "main.rkt:2:18",
            "it comes from this symbolic constant",
        ],
    );
    with_constants("(define words (list (if b \"a\" \"b\")))\n(string-length (car words))")
        .refused_with(&[
            "`(car words)` may be symbolic",
            "main.rkt:3:25",
            "branches of this test are merged",
        ]);
    typecheck("(define (f [x : Int]) -> CString\n(number->string x))")
        .refused_with(&["main.rkt:2:17", "this type lets it be symbolic"]);
}

#[test]
fn checking_goes_on_after_an_error_without_its_consequences() {
    let ran =
        typecheck("(define x (add1 #t))\n(+ x 1)\n(define y : CInt #f)\n(+ y 1)\n(car y)").exits(2);
    assert_eq!(error_lines(&ran), [2, 4, 6]);
}

#[test]
fn each_assertion_that_does_not_hold_is_reported() {
    let assertions = [
        ("(check-type i : Int -> i)", true),
        ("(check-type i : CInt)", false),
        ("(check-not-type i : CInt)", true),
        ("(check-not-type i : Num)", false),
        ("(check-not-type (add1 #t) : CInt)", false),
        ("(typecheck-fail (add1 #t) #:with-msg \"any wording\")", true),
        ("(typecheck-fail (add1 1))", false),
        ("(typecheck-fail/toplvl (define (f) -> CInt i))", true),
        ("(typecheck-fail/toplvl (define (f) -> Int i))", false),
        ("(check-type+asserts (assert b) : Int -> (void) (list b))", false),
        ("(define broken (add1 #t))", false),
        ("(check-type broken : CInt)", false),
        ("(typecheck-fail broken)", false),
    ];
    let ran = with_constants(&assertions.map(|(text, _)| text).join("\n")).exits(2);
    let failing = assertions.iter().zip(3..).filter(|((_, holds), _)| !holds).map(|(_, line)| line);
    assert_eq!(error_lines(&ran), failing.collect::<Vec<_>>());
}

#[test]
fn bad_input_is_refused_in_words() {
    for (body, message) in [
        ("(define (f x) x)", "the parameter `x` needs a type"),
        ("(define (f [n : CInt]) (f n))", "`f` is used before its type is known"),
        ("(strng-length \"a\")", "did you mean `string-length`?"),
        ("(ann 1 : Integr)", "`Integr` is not a type"),
        ("(ann 1 : (CU Int CString))", "`CU` takes concrete types"),
        ("(define-type-alias A (CListof A)) (ann '() : A)", "`A` is not a type"),
        ("(define-type-alias A B) (define-type-alias B A) (ann 1 : A)", "nested over"),
        ("(define-syntax-rule (forever x) (forever (x))) (forever 1)", "nests over"),
        ("(: ghost : Int)", "declared, but not defined"),
        ("(define-symbolic s string?)", "not known to be a solvable type"),
        ("(assert-type i : (CListof Int))", "cannot be tested at run time"),
        ("(require \"missing.rkt\")", "there is no file"),
        ("(require \"main.rkt\")", "cycle"),
        ("(set! + -)", "cannot be assigned"),
        ("(if 1 2)", "bad syntax in `if`"),
    ] {
        rejects(body, message);
    }
}

#[test]
fn types_that_double_at_each_step_stay_small() {
    let values: String =
        (0..80).map(|n| format!("(define x{} (cons x{n} x{n}))\n", n + 1)).collect();
    with_constants(&format!("(define x0 i)\n{values}(if b x80 x79)")).exits(0);
    let types: String =
        (0..80).map(|n| format!("(define-type-alias T{} (CPair T{n} T{n}))\n", n + 1)).collect();
    rejects(&format!("(define-type-alias T0 Int)\n{types}(ann 1 : T80)"), "parts");
}

#[test]
fn programs_with_words_swapped_or_dropped_never_panic() {
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = Generator::new(seed).forms(40).join("\n").replace(['«', '»'], "");
        let spaced =
            text.replace('(', "( ").replace(')', " )").replace('[', "[ ").replace(']', " ]");
        let mut words: Vec<&str> = spaced.split(' ').collect();
        let atoms: Vec<usize> =
            (0..words.len()).filter(|&at| !words[at].contains(['(', ')', '[', ']'])).collect();
        for _ in 0..60 {
            let [to, from] = [(); 2].map(|()| atoms[random.usize(..atoms.len())]);
            words[to] = [words[from], words[from], "", "()"][random.usize(..4)];
        }
        let ran = typecheck(&words.join(" "));
        assert!(
            matches!(ran.code, Some(0 | 2)) && !ran.stderr.contains("panic"),
            "seed {seed}: {}",
            ran.stderr
        );
    }
}
