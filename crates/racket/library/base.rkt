;; What the rest of the library stands on: purposes, cells, failures, equality and pairs.

(provide quote quasiquote unquote unquote-splicing if and or when unless cond case else => _ ...
         lambda λ case-lambda let let* letrec let-values let*-values begin set! #%app #%expression
         define define-values define-syntax define-syntax-rule define-match-expander syntax-rules
         syntax-id-rules struct define-struct struct-copy module module* module+ require
         local-require provide provide/contract
         not true false false? boolean? boolean=? void void? eq? eqv? equal? immutable?
         cons car cdr pair? cons? null null? empty empty? values call-with-values)

(define-syntax define-syntax-rule
  (syntax-rules ()
    [(_ (name . pattern) template) (define-syntax name (syntax-rules () [(_ . pattern) template]))]))

;; Tells `%if-used` that the program has a feature, and does nothing.
(define-syntax-rule (uses feature) (if #f (feature) (%void)))

(define-inline (running?) (%identical (%purpose) 0))
;; The same test, made before the run: a search then needs none of the code that words messages.
(define-syntax-rule (if-running then otherwise) (%if-used searching otherwise then))
(define-inline (seeking?) (%identical (%purpose) 1))
(define-inline (proving?) (%identical (%purpose) 2))
(define-inline (either) (%identical (%choose 2) 1))

;; Failures. The exception that a handler would get is made only if there is one.

(struct unmade-exception ())

(define-syntax-rule (fail kind message) (%throw kind (unmade-exception) message #f))

(define (refuse needed) (fail primitive (%text-append needed " is needed here")))
(define-syntax-rule (need test needed) (if test (%void) (refuse needed)))

(struct not-yet-defined ())

(define (fail-undefined name)
  (fail primitive (%text-append (%text-append "`" name) "` is used before its definition")))

;; A slot is a cell, a cell behind a contract, or in an immutable container the value itself.

(struct state ())
(struct guarded-cell (contract blame cell))

(define-inline (make-cell value) (uses state) (%new-cell value))

(define-inline (cell-ref cell)
  (%if-used guarded-cell (slot-ref cell) (%read-cell cell)))

(define-inline (set-cell! cell value)
  (%if-used guarded-cell (set-slot! cell value) (%write-cell cell value)))

(define (mutable-slot? slot)
  (or (%is internal slot) (%if-used guarded-cell (guarded-cell? slot) #f)))

(define (slot-ref slot)
  (cond [(%is internal slot) (%read-cell slot)]
        [else (%if-used guarded-cell (if (guarded-cell? slot) (read-guarded slot) slot) slot)]))

(define (set-slot! slot value)
  (cond [(%is internal slot) (%write-cell slot value)]
        [(mutable-slot? slot) (%if-used guarded-cell (write-guarded slot value) #f)]
        [else (refuse "a mutable container")]))

(define (immutable? v)
  (cond [(%is string v) (if (proving?) (%any boolean) #t)]
        [(box? v) (not (mutable-slot? (a-box-slot v)))]
        [(vector? v) (not (mutable-vector? v))]
        [(hash? v) (not (mutable-slot? (table-slot v)))]
        [else #f]))

;; Booleans and equality

(define true #t)
(define false #f)
(define-inline (not v) (%is false v))
(define-inline (false? v) (%is false v))
(define-inline (boolean? v) (%is boolean v))

(define (boolean=? a b)
  (need (and (boolean? a) (boolean? b)) "a boolean")
  (%identical a b))

(define (void . ignored) (%void))
(define-inline (void/0) (%void))
(define-inline (void? v) (%void? v))

(define-inline (eqv? a b) (%identical a b))
(define-inline (eq? a b) (%identical a b))

;; Marks a program with values whose equality is not that of their parts.
(struct own-equality ())

(define-inline (equal? a b) (%if-used own-equality (equal-by-parts? a b) (%equal a b)))

(define (equal-by-parts? a b)
  (cond [(or (%is-symbolic a) (%is-symbolic b) (%is-inert a) (%is-inert b) (not (%is data a)) (not (%is data b))) (%equal a b)]
        [(%pair? a)
         (and (%pair? b) (equal-by-parts? (%car a) (%car b)) (equal-by-parts? (%cdr a) (%cdr b)))]
        [(%if-used table (table? a) #f) (%if-used table (and (table? b) (tables-equal? a b)) #f)]
        [(%if-used a-vector (a-vector? a) #f)
         (%if-used a-vector (and (a-vector? b) (vectors-equal? a b)) #f)]
        [(not (%identical (%tag-of a) (%tag-of b))) #f]
        [(%if-used equality-interface (own-comparison a) #f)
         => (λ (same?) (and (same? a b equal-by-parts?) #t))]
        [(%is-transparent a)
         (let compare ([at 0])
           (or (%identical at (%part-count a))
               (and (equal-by-parts? (slot-ref (%part-at a at)) (slot-ref (%part-at b at)))
                    (compare (%add at 1)))))]
        [else (%identical a b)]))

;; Pairs

(define null '())
(define empty '())
(define-inline (cons first rest) (%cons first rest))
(define-inline (car pair) (%car pair))
(define-inline (cdr pair) (%cdr pair))
(define-inline (pair? v) (%pair? v))
(define-inline (cons? v) (%pair? v))
(define-inline (null? v) (%null? v))
(define-inline (empty? v) (%null? v))

;; Several values travel packed in one.

(struct multiple () #:variadic #:transparent)

(define (values . all)
  (if (and (%pair? all) (%null? (%cdr all))) (%car all) (%construct-from multiple all)))
(define-inline (values/1 a) a)
(define-inline (values/2 a b) (%construct multiple a b))
(define-inline (values/3 a b c) (%construct multiple a b c))

(define-inline (packed? results) (%if-used multiple (multiple? results) #f))

(define (parts-of instance)
  (let collect ([count (%part-count instance)] [parts '()])
    (if (%identical count 0)
        parts
        (collect (%subtract count 1) (%cons (%part-at instance (%subtract count 1)) parts)))))

(define (results->list results) (if (packed? results) (parts-of results) (%cons results '())))

(define (call-with-values produce consume) (apply-any consume (results->list (%results (produce)))))

(define (fail-multiple results) (fail primitive "the number of values is wrong"))

(define (receive count results)
  (if (and (packed? results) (%identical count (%part-count results)))
      results
      (fail-multiple results)))
