;; What the rest of the library stands on: purposes, cells, failures and pairs.

(provide quote quasiquote unquote unquote-splicing if and or when unless cond case else => _ ...
         lambda λ case-lambda let let* letrec let-values let*-values begin set! #%app #%expression
         define define-values define-syntax define-syntax-rule define-match-expander syntax-rules
         syntax-id-rules struct define-struct struct-copy module module* module+ require
         local-require provide provide/contract
         not true false false? boolean? boolean=? void void? immutable?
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
(define (doubt-in-search reason) (unless (running?) (%doubt reason)))
(define-inline (either) (%identical (%choose 2) 1))

;; Failures. The exception that a handler would get is made only if there is one.

(struct unmade-exception ())

(define-syntax-rule (fail kind message) (%throw kind (unmade-exception) message #f))

(define (refuse needed) (fail primitive (%text-append needed " is needed here")))
(define-syntax-rule (need test needed) (if test (%void) (refuse needed)))

;; The default of an optional argument that no value can stand for.
(struct absence () #:transparent)
(define absent (absence))
(define-inline (absent? v) (absence? v))

(struct not-yet-defined ())

(define (fail-undefined name)
  (fail primitive (%text-append (%text-append "`" name) "` is used before its definition")))

;; A slot is a cell, a cell behind a contract, or in an immutable container the value itself.

(struct state ())
(struct guarded-cell (contract blame cell))

;; For a plain run in which no slot is behind a contract, and no value is symbolic.
(define-syntax-rule (if-direct then otherwise)
  (if-running (%if-used guarded-cell otherwise (%if-used symbolic-values otherwise then)) otherwise))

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
  (cond [(%is string v) (if (proving?) (%any boolean) (%unsupported "`immutable?` of a string"))]
        [(box? v) (not (mutable-slot? (a-box-slot v)))]
        [(vector? v) (not (mutable-vector? v))]
        [(%if-used a-bytes (a-bytes? v) #f) (%if-used a-bytes (immutable? (a-bytes-vector v)) #f)]
        [(hash? v) (not (mutable-slot? (table-slot v)))]
        [else #f]))

;; Booleans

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

(define (results->list results)
  (cond [(not (packed? results)) (%cons results '())]
        [(%if-used attacked (is-any-number? results) #f) (%delay unknown-list)]
        [else (parts-of results)]))

;; One value is never packed, so in a proof that stands for any number of unknown values.
(define-inline (any-number-of-values) (%construct multiple #f))
(define-inline (is-any-number? results) (%identical (%part-count results) 1))

(define (call-with-values produce consume) (apply-any consume (results->list (%results (produce)))))

(define (fail-multiple results) (fail primitive "the number of values is wrong"))

(define (receive count results)
  (cond [(not (packed? results)) (fail-multiple results)]
        [(%if-used attacked (and (is-any-number? results) (either)) #f)
         (%if-used attacked (%construct-from multiple (unknowns count)) #f)]
        [(%identical count (%part-count results)) results]
        [else (fail-multiple results)]))
