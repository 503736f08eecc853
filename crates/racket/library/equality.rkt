;; Equality, and the answers that Racket leaves open.

(provide eq? eqv? equal?)

;; A proof covers both answers, and a replay tries both.
(define (perhaps-one-object?)
  (if (running?) (%identical (%unspecified 2 "whether equal values are one object") 0) (not (either))))

(define-inline (eq? a b) (%if-used symbolic-values (%identical a b) (if (%is symbol a) (%identical a b) (one-object? a b #f))))
(define-inline (eqv? a b) (%if-used symbolic-values (%identical a b) (one-object? a b #t)))

;; Equal strings may be one object or two, and so may equal numbers that are not fixnums.
(define (one-object? a b compares-numbers)
  (cond [(%if-used searching (%if-used contract (handed-back? a b) #f) #f) #t]
        [(not (%identical a b))
         (or (%if-used table (shares-table? a b) #f) (%if-used a-bytes (shares-bytes? a b) #f) (if-wrapping (shares-function? a b) #f))]
        [(not (%is string number a)) #t]
        [(if compares-numbers (%is number a) (fixnum? a)) #t]
        [else (perhaps-one-object?)]))

;; An operation on an immutable table that changes nothing may give that very table.
(define (shares-table? a b)
  (define (is-fixed? v) (and (%is data v) (not (%is-inert v)) (table? v) (not (mutable-slot? (table-slot v)))))
  (and (is-fixed? a) (is-fixed? b) (tables-equal? a b) (eq? (perhaps-one-object?) (hash-empty? a))))

;; A contract that has nothing to check may give the very function.
(define (shares-function? a b)
  (and (not (or (%is-symbolic a) (%is-symbolic b))) (is-either-wrapped? a b) (%identical (unwrapped a) (unwrapped b)) (not (perhaps-one-object?))))

;; Equal literals may be one object, and so may empty byte strings.
(define (shares-bytes? a b)
  (define (may-be-shared? v) (and (%is data v) (not (%is-inert v)) (a-bytes? v) (or (immutable? v) (= (bytes-length v) 0))))
  (and (may-be-shared? a) (may-be-shared? b) (bytes=? a b) (perhaps-one-object?)))

;; Marks a program with values whose equality is not that of their parts.
(struct own-equality ())
;; Marks one that can tell a transparent structure from a subtype of it.
(struct looks-into-instances ())

(define-inline (equal? a b) (%if-used attacked (equal-despite-client? a b) (equal-now? a b)))

(define-inline (equal-now? a b)
  (uses looks-into-instances)
  (%if-used own-equality (equal-by-parts? a b) (if-wrapping (equal-by-parts? a b) (%equal a b))))

;; A search takes a wrapped function to be perhaps any other, so only a run looks within.
(define-syntax-rule (if-wrapping then otherwise)
  (if-running (%if-used guarded then (%if-used wrapping-contract then (%if-used container-contract then otherwise))) otherwise))

;; What a contract has wrapped, or false.
(define (wrapped-in v)
  (dispatch v
    [guarded (guarded-raw v)]
    [viewed-parameter (viewed-parameter-raw v)]
    [viewed-function (mimic-model v)]
    [else #f]))

(define (unwrapped v) (let ([inner (wrapped-in v)]) (if inner (unwrapped inner) v)))
(define (is-either-wrapped? a b) (or (wrapped-in a) (wrapped-in b)))

(define (equal-by-parts? a b)
  (cond [(or (%is-symbolic a) (%is-symbolic b)) (%equal a b)]
        [(if-wrapping (is-either-wrapped? a b) #f) (if-wrapping (equal-by-parts? (unwrapped a) (unwrapped b)) #f)]
        [(%if-used viewed-promise (and (promise? a) (promise? b)) #f) (%if-used viewed-promise (%identical (promise-cell a) (promise-cell b)) #f)]
        [(%if-used equality-interface (shared-comparison a b) #f)
         => (λ (same?) (or (%identical a b) (and (same? a b equal-by-parts?) #t)))]
        [(or (%is-inert a) (%is-inert b) (not (%is data a)) (not (%is data b))) (%equal a b)]
        [(%pair? a)
         (and (%pair? b) (equal-by-parts? (%car a) (%car b)) (equal-by-parts? (%cdr a) (%cdr b)))]
        [(%if-used table (table? a) #f) (%if-used table (and (table? b) (or (if-guarded a (%identical a b) #f) (tables-equal? a b))) #f)]
        [(%if-used a-vector (a-vector? a) #f)
         (%if-used a-vector (and (a-vector? b) (vectors-equal? a b)) #f)]
        [(not (%identical (%tag-of a) (%tag-of b))) #f]
        [(%is-transparent a)
         (let compare ([at 0])
           (or (%identical at (%part-count a))
               (and (equal-by-parts? (slot-ref (%part-at a at)) (slot-ref (%part-at b at)))
                    (compare (%add at 1)))))]
        [else (or (%identical a b) (if-wrapping-parts (is-copied-by-contract? a b) #f))]))

(define-syntax-rule (if-wrapping-parts then otherwise) (if-running (%if-used container-contract then otherwise) otherwise))

;; `struct/c` wraps the fields of a copy. Only a mutable one shows what it is a copy of.
(define (is-copied-by-contract? a b)
  (define (bare part) (dispatch part [guarded-cell (bare (guarded-cell-cell part))] [else (unwrapped part)]))
  (define (is-wrapped? part) (not (%identical part (bare part))))
  (let ([ours (parts-of a)] [theirs (parts-of b)])
    (and (some? is-wrapped? (append ours theirs))
         (andmap (λ (one other) (%identical (bare one) (bare other))) ours theirs)
         (or (some? mutable-slot? ours) (%unsupported "comparing an opaque structure that is under `struct/c`")))))

;; A type's own comparison serves for its subtypes too.
(define (shared-comparison a b)
  (define (entry-of v) (or (property-of gen:equal+hash v) (property-of prop:equal+hash v)))
  (define entry (entry-of a))
  (and entry (%identical entry (entry-of b)) (own-comparison a)))

;; The elements of a hash table or set, in the order in which Racket goes through them.
(define (in-any-order all)
  (cond [(%if-used symbolic-values #t #f) all]
        [(running?) (permuted all (length all))]
        [(seeking?) (when (has-at-least? all 2) (%doubt "only one order of a hash table or set was tried")) all]
        ;; Those that nothing has looked at are in every order already.
        [(%pending all) all]
        [(and (not (%pending (%chain-end all))) (%null? (%chain-end all)) (not (has-at-least? all 5))) (any-permutation all)]
        [else (some-elements all)]))

(define (permuted all count)
  (if (%less count 2)
      all
      (let ([at (%unspecified count "the order of a hash table or set")])
        (%cons (list-ref all at) (permuted (without-position all at) (%subtract count 1))))))

(define (any-permutation l)
  (define (inserted v l) (if (and (%pair? l) (either)) (%cons (%car l) (inserted v (%cdr l))) (%cons v l)))
  (if (%null? l) l (inserted (%car l) (any-permutation (%cdr l)))))

(define (without-position l at)
  (if (%identical at 0) (%cdr l) (%cons (%car l) (without-position (%cdr l) (%subtract at 1)))))

;; Any list of them that is not empty, which a proof takes apart by induction.
(define (some-elements l) (%cons (any-element l) (%delay (λ () (if (either) (some-elements l) '())))))

(define (any-element l) (cond [(%null? l) (%abandon)] [(either) (any-element (%cdr l))] [else (%car l)]))
