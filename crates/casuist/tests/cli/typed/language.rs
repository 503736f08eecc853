//! What the checker accepts and rejects.

use super::{accepts, rejects};
use crate::project::Project;

const CONCRETE: &str = "needs a concrete value";
const PATH: &str = "on a symbolic path";

#[test]
fn primitives_keep_signs_and_concreteness() {
    accepts(
        "(check-type (* 2 (add1 0)) : CNat) (check-type (abs i) : Nat) (check-not-type (abs i) : CNat)
         (check-type (< 1 2) : CBool) (check-not-type (< 1 i) : CBool) (check-type 2.0 : CPosInt)
         (check-type (length (list i i)) : CNat) (check-not-type (length (if b '() '(1))) : CNat)
         (check-type (equal? '(1) '(2)) : CBool) (check-not-type (equal? (list i) '(2)) : CBool)",
    );
    rejects("(+ 1 \"2\")", "`+` expects Num, but `\"2\"` has type CString");
    rejects("(bv i 4)", CONCRETE);
    rejects("(add1 1 2)", "`add1` does not take 2 arguments");
    rejects("(i 1)", "`i` is called, but has type");
}

#[test]
fn merging_makes_terms_and_unions() {
    accepts(
        "(check-type (if b 0 7) : (Term CNat)) (check-not-type (if b 0 7) : CNat)
         (check-type (if b \"x\" 7) : (U CString CPosInt)) (check-type (if b #f #f) : CFalse)
         (check-type (if b (list 1 \"x\") (list 2 #t)) : (CList (Term CPosInt) (U CString CTrue)))
         (check-type (if b 1 (error \"no\")) : CPosInt)",
    );
}

#[test]
fn what_a_union_holds_may_have_been_merged() {
    let walk = "(for/all ([l (if b xs ys)]) (number->string (car l)))";
    rejects(&format!("(define xs (range 3)) (define ys (range 1 4)) {walk}"), CONCRETE);
    let point = |options| {
        format!(
            "(struct point ([x : CInt]) {options})
             (for/all ([p (if b (point 1) (point 2))]) (number->string (point-x p)))"
        )
    };
    accepts(&point(""));
    rejects(&point("#:transparent"), CONCRETE);
}

#[test]
fn tests_narrow_variables_and_immutable_parts() {
    accepts(
        "(define (f [x : (CU CInt CString CFalse)] [y : (CU CInt CString)]) -> CInt
           (cond [(not x) 0]
                 [(and (integer? x) (integer? y)) (+ x y)]
                 [(integer? x) (string-length y)]
                 [else (string-length x)]))
         (define (g [p : (CPair (CU CInt CString) CInt)]) -> CInt (if (integer? (car p)) (car p) 0))
         (struct cell ([v : (CU CInt CFalse)]))
         (define (h [c : CCell]) -> CInt (let ([full? (cell-v c)]) (if full? (cell-v c) 0)))
         (define (k [x : Int]) -> CString (unless (conc? x) (error \"no\")) (number->string x))",
    );
    rejects(
        "(define (f [x : (CU CInt CString)]) -> CInt (if (integer? x) 0 x))",
        "has type CString",
    );
    rejects(
        "(struct cell ([v : (CU CInt CFalse)]) #:mutable)
         (define (h [c : CCell]) -> CInt (if (cell-v c) (cell-v c) 0))",
        "expects CInt",
    );
}

#[test]
fn an_assigned_variable_is_never_narrowed() {
    rejects(
        "(define x : Int 0) (define (show) -> CString (if (conc? x) (begin (spoil!) (number->string x)) \"\"))
         (define (spoil!) -> CUnit (set! x i))",
        CONCRETE,
    );
}

#[test]
fn a_term_is_not_concrete_on_a_branch_that_it_cannot_take() {
    rejects("(let ([n (if b 1 2)]) (if (positive? n) \"\" (number->string n)))", "Nothing");
}

#[test]
fn declared_propositions_are_checked_and_used() {
    let predicate = |body| {
        format!(
            "(: text? : (C→* [CAny] [] CBool : #:+ (@ 0 : CString) #:- (!@ 0 : CString)))
             (define (text? x) {body})
             (define (f [x : (CU CInt CString)]) -> CInt (if (text? x) (string-length x) x))"
        )
    };
    accepts(&predicate("(string? x)"));
    rejects(&predicate("(integer? x)"), "does not establish");
    rejects(&predicate("(and (string? x) (string=? x \"\"))"), "does not establish");
}

#[test]
fn every_case_of_an_intersection_is_checked() {
    let declared = "(: f : (Ccase-> (C→ CInt CString) (C→ Int String)))";
    accepts(&format!(
        "{declared} (define (f x) (if (< x 0) \"-\" \"+\")) (check-type (f 1) : CString)"
    ));
    rejects(&format!("{declared} (define (f x) (number->string x))"), CONCRETE);
}

#[test]
fn optional_keyword_and_rest_arguments() {
    let f =
        "(define (f [x : Int] [y : CInt 0] #:z [z : CString \"\"] . [more : (CListof Bool)]) -> Int
               (+ x y (string-length z) (length more)))";
    accepts(&format!("{f} (f i) (f i 1 b b #:z \"s\") (f #:z \"s\" 1) (apply f i 1 (list b))"));
    rejects(&format!("{f} (f i i)"), CONCRETE);
    rejects(&format!("{f} (f i 1 2)"), "expects Bool");
    rejects(&format!("{f} (f i #:w 1)"), "does not take `#:w`");
    rejects("(define (f #:z [z : CInt]) -> CInt z) (f)", "needs `#:z`");
    rejects("(apply gcd (list 1 i))", "may hold a symbolic value");
}

#[test]
fn functions_given_to_primitives_take_their_types_from_the_call() {
    accepts(
        "(check-type (map (λ (x) (+ x i)) '(1 2)) : (CListof Int))
         (check-type (foldl (λ (x all) (cons x all)) '() (range 3)) : (CListof CNat))
         (check-type (foldl + 0 (list 1 i)) : Int) (check-not-type (foldl + 0 (list 1 i)) : CInt)
         (check-type (filter odd? (range 3)) : (CListof CNat))
         (check-not-type (filter (λ (x) (< x i)) (range 3)) : (CListof Nat))",
    );
    rejects("(map (λ (x) (number->string x)) (list 1 i))", CONCRETE);
    rejects("(foldl (λ (x sum) (+ i (gcd x sum))) 0 '(1 2))", CONCRETE);
}

#[test]
fn concrete_state_changes_on_concrete_paths_only() {
    let state = "(define v (vector 1 2)) (define h : (CHashTable CInt Int) (make-hash))
                 (struct s ([c : CInt] [t : Int]) #:mutable) (define x (s 1 2))";
    let note = "(λ ([k : CInt]) (hash-set! h k i))";
    accepts(&format!(
        "{state} (vector-set! v 0 3) (for-each {note} '(1 2)) (set-s-c! x 0) (when b (set-s-t! x 0))
         (when b (let ([own (vector 1)] [n 0]) (vector-set! own 0 2) (set! n -1)))"
    ));
    for change in [
        "(when b (vector-set! v 0 3))",
        "(vector-set! v i 3)",
        "(when b (let ([alias v]) (vector-set! alias 0 3)))",
        "(or b (hash-set! h 1 2))",
        "(when b (set-s-c! x 0))",
        "(for/all ([t (if b \"a\" \"b\")]) (hash-clear! h))",
        &format!("(when b (for-each {note} '(1 2)))"),
        &format!("((if b {note} void) 1)"),
        "(for-each (λ (k) (hash-clear! h)) (if b '(1) '()))",
        "(andmap (λ (k) (hash-clear! h) b) '(1 2))",
        &format!("(define (call [f : (C→ CInt CUnit)]) -> CUnit (f 1)) (call {note})"),
    ] {
        rejects(&format!("{state} {change}"), PATH);
    }
    rejects(&format!("{state} (define f {note}) (ann f : (C→ CInt CUnit))"), "C→/conc");
}

#[test]
fn mutable_containers_are_invariant() {
    rejects("(define v (vector 1)) (ann v : (CMVectorof Int))", "expects (CMVectorof Int)");
    rejects("(define v (vector 1)) (vector-set! v 0 (if b 1 2))", CONCRETE);
    accepts("(ann (vector 1) : (CMVectorof Int)) (ann (vector-immutable 1) : (CVectorof Int))");
}

#[test]
fn loops_are_not_lifted() {
    accepts(
        "(check-type (for/fold ([sum 0]) ([x (list 1 i)]) (+ sum x)) : Int)
         (check-type (for/fold ([i 'none]) ([x (list i)]) (if (< x 0) 'less i)) : Symbol)
         (check-type (for/hash ([k (in-range 3)]) (values k i)) : (CHashTable CNat Int))
         (check-type (let loop ([n 3] [sum : Int 0]) -> Int (if (= n 0) sum (loop (- n 1) (+ sum i)))) : Int)",
    );
    for unlifted in [
        "(for/list ([x (in-range i)]) x)",
        "(for/list ([x (if b '(1) '())]) x)",
        "(for/list ([x '(1 2)] #:when (< x i)) x)",
        "(for/and ([x '(1 2)]) (< x i))",
        "(for/sum ([x (list i)]) x)",
        "(for/fold ([n 0]) ([x '(1 2)]) (+ i (gcd n x)))",
    ] {
        rejects(unlifted, CONCRETE);
    }
}

#[test]
fn structures_have_subtypes_patterns_and_methods() {
    let terms = "(struct term ()) (struct leaf term ([n : Int])) (struct sum term ([l : CTerm] [r : CTerm]))";
    accepts(&format!(
        "{terms}
         (define (value [t : CTerm]) -> Int (match t [(leaf n) n] [(sum l r) (+ (value l) (value r))]))
         (define (leaf-or-0 [t : Term]) -> Int (if (leaf? t) (leaf-n t) 0))
         (check-not-type (ann (leaf i) : CTerm) : CAnyDeep)
         (define-generics sized [(size [sized : Sized]) -> CNat])
         (struct word ([text : CString]) #:methods gen:sized [(define (size w) (string-length (word-text w)))])
         (check-type (size (word \"a\")) : CNat)
         (check-not-type (size (if b (word \"a\") (word \"bc\"))) : CNat)"
    ));
    rejects(&format!("{terms} (match (if b (leaf 1) (term)) [(leaf n) n])"), CONCRETE);
    rejects("(match i [0 1] [_ 2])", CONCRETE);
    rejects("(struct p (x))", "a field needs a type");
}

#[test]
fn quasiquote_and_parameterize() {
    accepts(
        "(check-type `(a ,i ,@(range 2)) : (CPair CSymbol (CListof Int)))
         (when b (parameterize ([current-bitwidth 8]) (solve (assert (= i 1)))))",
    );
    rejects("(parameterize ([current-bitwidth (if b 4 8)]) 1)", CONCRETE);
}

#[test]
fn macros_are_hygienic() {
    let swap = "(define-syntax-rule (swap! x y) (let ([old x]) (set! x y) (set! y old)))";
    accepts(&format!(
        "{swap} (define old : Int 1) (define new : Int i) (when b (swap! old new))
         (define-syntax sizes (syntax-rules () [(_ text ...) (list (string-length text) ...)]))
         (check-type (let ([list 1] [string-length i]) (sizes \"a\" \"b\")) : (CList CNat CNat))
         (define-syntax-rule (define-wrapper name type) (struct name ([inside : type])))
         (define-wrapper wrapped Int) (check-type (wrapped i) : CWrapped)"
    ));
    rejects(&format!("{swap} (define p 1) (define q 2) (when b (swap! p q))"), PATH);
    rejects("(define-syntax (m stx) stx)", "only `syntax-rules` macros");
}

#[test]
fn types_and_macros_cross_modules() {
    let library = "#lang typed/rosette
        (provide (struct-out coin) Purse total twice (rename-out [count coins]))
        (struct coin ([worth : CNat])) (define-type-alias Purse (CListof CCoin))
        (define count : Int 0) (define (double [n : CNat]) -> CNat (set! count 1) (* 2 n))
        (define (total [p : Purse]) -> CNat (apply + (map coin-worth p)))
        (define-syntax-rule (twice n) (double n))";
    let project = Project::new().with("purse.rkt", library);
    let check = |body: &str| {
        project.write("main.rkt", format!("#lang typed/rosette\n(require \"purse.rkt\")\n{body}"));
        project.run("typecheck main.rkt")
    };
    check(
        "(define p : Purse (list (coin 2))) (module+ test (check-type (twice (total p)) : CNat))",
    )
    .exits(0);
    check("(define-symbolic i integer?) (coin (abs i))").refused_with(&[CONCRETE]);
    check("(if (conc? coins) (gcd coins) 0)").refused_with(&[CONCRETE]);
    check("(double 1)").refused_with(&["`double` is not defined"]);
    project.write("purse.rkt", "#lang typed/rosette\n(add1 #t)");
    check("1").refused_with(&["purse.rkt:2"]);
}

#[test]
fn untyped_functions_are_used_at_the_types_given() {
    let import =
        "(require/type racket/list [last-pair final : (C→ (CListof CInt) (CListof CInt))])";
    accepts(&format!("{import} (final '(1 2))"));
    rejects(&format!("{import} (final (list i))"), "may hold a symbolic value");
    rejects("(require racket/list) (last-pair '(1))", "require/type");
}
