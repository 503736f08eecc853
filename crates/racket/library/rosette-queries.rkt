;; Rosette's assertions, queries, solutions and solvers.

(provide-in rosette assert assume vc vc? vc-assumes vc-asserts vc-true vc-true? clear-vc! with-vc
            result? result-value result-state normal normal? failed failed? asserts clear-asserts!
            with-asserts with-asserts-only pc solve verify synthesize optimize solve+ evaluate
            current-bitwidth solution? sat sat? unsat unsat? unknown unknown? [model model-pattern]
            complete-solution core solver-debug output-smt
            current-solver solver? z3 z3? solver-assert solver-push solver-pop solver-clear
            solver-check solver-maximize solver-minimize solver-shutdown boolector boolector-available?
            cvc4-available? cvc5-available? bitwuzla-available? clear-state!
            test-suite+ check-sol check-sat check-unsat test-sat test-unsat)

;; The verification condition

(define (write-by-parts self port mode)
  (define (with-head head mode) (bracketed (%cons head (texts-of (parts-of self) mode))))
  (define name (%constructor-name self))
  (display (if (eqv? mode 0)
               (with-head name 'print)
               (%text-append "#" (with-head (%text-append "struct:" name) (if mode 'write 'display))))
           port))

(struct conditions (assumes asserts) #:transparent #:label "vc" #:property prop:custom-write write-by-parts)
(struct result (value state) #:transparent #:property prop:custom-write write-by-parts)
(struct normal result () #:transparent)
(struct failed result () #:transparent)

(define vc-true (conditions #t #t))
(define (vc? v) (conditions? v))
(define (vc-assumes v) (conditions-assumes v))
(define (vc-asserts v) (conditions-asserts v))
(define (vc-true? v) (same-terms? v vc-true))
(define (pc) (uses symbolic-values) (%guard))
(define (stored-vc) (uses symbolic-values) (let ([both (%conditions)]) (conditions (%car both) (%cdr both))))
(define (vc) (let ([stored (stored-vc)]) (conditions (&& (vc-assumes stored) (pc)) (vc-asserts stored))))
(define (set-vc! v) (uses symbolic-values) (%set-conditions (vc-assumes v) (vc-asserts v)))

;; Before version 4, Rosette kept each assertion by itself.
(define assertions-made (%new-cell '()))

;; What an operation asserts of its operands is known only to the verification condition.
(define (asserts)
  (define made (remove-duplicates (%read-cell assertions-made) same-term?))
  (define listed (append-map conjuncts made))
  (append (filter-not (λ (it) (is-among? it listed)) (reverse (conjuncts (vc-asserts (vc))))) made))

(define (conjuncts v)
  (cond [(not (term? v)) (if v '() '(#f))]
        [(eq? (%car (%term-parts v)) 'and) (%cdr (%term-parts v))]
        [else (list v)]))

(define (clear-vc!) (%force-cell assertions-made '()) (set-vc! vc-true))
(define clear-asserts! clear-vc!)
(define (clear-state!) (clear-vc!) (clear-terms!) (current-bitwidth #f))

(define (refuted what message)
  (fail assertion (format "[~a] ~a" what (cond [(procedure? message) (message)] [message] [else "failed"]))))

(define (assert holds [message #f])
  (uses symbolic-values)
  (when (%is-symbolic holds)
    (let ([made (logical-implies (%guard) (%operate 'and (list holds)))])
      (remember! assertions-made made)))
  (unless (%assert holds) (refuted 'assert message)))

(define (assume holds [message #f])
  (uses symbolic-values)
  (unless (%suppose holds) (refuted 'assume message)))

(define (call-with-vc start is-query body)
  (define outer (stored-vc))
  (define outer-assertions (%read-cell assertions-made))
  (set-vc! start)
  (define outcome
    (%catch (let ([value (%results (body))]) (normal value (stored-vc)))
            fault
            (let ([raised (caught-value fault)])
              (when (and is-query (not (eq? (%fault-kind fault) 'assertion)))
                (%warn (%text-append "an exception within a query becomes an assertion that fails: " (%fault-message fault))))
              (%assert #f)
              (failed raised (stored-vc)))))
  (set-vc! outer)
  (%force-cell assertions-made outer-assertions)
  outcome)

(define-syntax with-vc
  (syntax-rules ()
    [(_ body) (with-vc (vc) body)]
    [(_ start body) (call-with-vc start #f (λ () body))]))

(define (value-or-raise outcome) (if (failed? outcome) (raise (result-value outcome)) (result-value outcome)))

(define-syntax-rule (with-asserts body)
  (value-or-raise (with-vc (let ([value body]) (values value (asserts))))))

(define-syntax-rule (with-asserts-only body) (value-or-raise (with-vc (begin body (asserts)))))

;; Solutions. The bindings are as `%solve` gives them, or `unsat` or `unknown`.

(struct solution (bindings)
  #:property prop:procedure (λ (self v) (evaluate v self))
  #:property prop:custom-write
  (λ (self port mode)
    (if (sat? self)
        (fprintf port "(model~a)" (string-append* (hash-map (model self) (λ (key value) (format "\n [~a ~a]" key value)))))
        (fprintf port "(~a)" (solution-bindings self)))))

(struct unsat-with-core solution (constraints)
  #:property prop:custom-write
  (λ (self port mode) (fprintf port "(core~a)" (string-append* (each (λ (it) (format "\n ~a" it)) (core self))))))

(define without-core (solution 'unsat))
(define undecided (solution 'unknown))

(define (sat? v) (and (solution? v) (list? (solution-bindings v))))
(define (unsat? v) (and (solution? v) (eq? (solution-bindings v) 'unsat)))
(define (unknown? v) (and (solution? v) (eq? (solution-bindings v) 'unknown)))
(define (unsat [constraints #f]) (if constraints (unsat-with-core 'unsat constraints) without-core))
(define (unknown) undecided)

(define (core sol)
  (need (unsat? sol) "an unsatisfiable solution")
  (and (unsat-with-core? sol) (unsat-with-core-constraints sol)))

(define (sat [bindings (hash)])
  (solution (dict-map bindings (λ (key value) (%cons key (if (table-function? value) (table-function-rows value) value))))))

(define (bindings-of sol) (if (sat? sol) (solution-bindings sol) (refuse "a satisfiable solution")))

(define (model sol)
  (define (shown-binding entry)
    (if (list? (%cdr entry)) (%cons (%car entry) (table-function (type-of (%car entry)) (%cdr entry))) entry))
  (new-fixed-table 'equal (each shown-binding (bindings-of sol))))

(define-match-expander model-pattern
  (syntax-rules () [(_ bindings) (? sat? (app model bindings))])
  (syntax-id-rules () [(_ . operands) (model . operands)] [_ model]))

;; The machine copies cells, but leaves unknown functions and opaque instances as they are.
(define (evaluate v sol)
  (define bindings (bindings-of sol))
  (let finished ([v (%evaluate v bindings)] [outer '()])
    (define (inner part) (finished part (%cons v outer)))
    (cond [(union? v) (if (concrete? (union-values v)) v (for-members v inner))]
          [(term? v) (if (and (fv? v) (binding-of v bindings)) (hash-ref (model sol) v) v)]
          [(%pair? v) (%cons (finished (%car v) outer) (finished (%cdr v) outer))]
          [(or (not (%is data internal v)) (is-among? v outer)) v]
          [(%is internal v) (%force-cell v (inner (%read-cell v))) v]
          [(%identical (%part-count v) 0) v]
          [(%is-transparent v) (%construct-at (%tag-of v) (each inner (parts-of v)))]
          [(and (%is-users v) (symbolic? v))
           (%construct-at (%tag-of v) (each inner (%evaluate (parts-of v) bindings)))]
          [else v])))

(define (binding-of constant bindings) (assf (λ (key) (%same-term key constant)) bindings))

(define (usual-value sort)
  (case sort
    [(boolean) #f]
    [(integer real) 0]
    [else (if (pair? sort) (list (map usual-value sort)) (bv 0 sort))]))

(define (completed bindings constants)
  (map (λ (constant) (or (binding-of constant bindings) (%cons constant (usual-value (%sort-of constant))))) constants))

(define (complete-solution sol constants)
  (if (sat? sol)
      (let ([bindings (bindings-of sol)])
        (solution (append bindings (completed '() (filter-not (λ (it) (binding-of it bindings)) constants)))))
      sol))

;; Solvers. Each level is a list of constraints, and of objectives that are pairs.

(struct solver (logic levels) #:label "z3")

(define (z3 #:path [path #f] #:logic [logic #f] #:options [options #f]) (solver logic (%new-cell '(()))))
(define (z3? v) (solver? v))
(define (boolector . options) (%unsupported "a solver other than Z3"))
(define (boolector-available?) #f)
(define (cvc4-available?) #f)
(define (cvc5-available?) #f)
(define (bitwuzla-available?) #f)

(define output-smt
  (make-parameter #f (λ (wanted)
                       (when wanted (%warn "`output-smt` writes no file: the flag --dump-smt keeps the queries"))
                       wanted)))

(define current-solver (make-parameter (z3)))

(define current-bitwidth
  (make-parameter #f (λ (width) (need (or (not width) (exact-positive-integer? width)) "a positive integer or #f") width)))

(define (ask constraints objectives width logic)
  (uses symbolic-values)
  (define answer (%solve constraints objectives width logic))
  (case answer [(unsat) without-core] [(unknown) undecided] [else (solution answer)]))

(define (change-levels! s change) (%force-cell (solver-levels s) (change (%read-cell (solver-levels s)))) (%void))
(define (add-to-solver! s items) (change-levels! s (λ (all) (%cons (append (%car all) items) (%cdr all)))))
(define (objectives is-large all) (map (λ (v) (%cons is-large (as-objective v))) all))

(define (as-objective v)
  (cond [(union? v) (over-guarded (%members v) (λ (v) (operate '/ (list v 1))))]
        [(or (real? v) (bv? v)) v]
        [else (refuse "a number or a bitvector")]))

(define (solver-assert s constraints) (add-to-solver! s (map need-boolean constraints)))
(define (solver-maximize s all) (add-to-solver! s (objectives #t all)))
(define (solver-minimize s all) (add-to-solver! s (objectives #f all)))
(define (solver-push s) (change-levels! s (λ (all) (%cons '() all))))
(define (solver-clear s) (change-levels! s (λ (all) '(()))))
(define (solver-shutdown s) (solver-clear s))

(define (solver-pop s [count 1])
  (change-levels! s (λ (all)
                      (need (and (exact-positive-integer? count) (< count (length all))) "a count of levels that were pushed")
                      (drop all count))))

(define (solver-items s) (append* (reverse (%read-cell (solver-levels s)))))

(define (check-within-width s width)
  (define items (solver-items s))
  (ask (filter-not plain-pair? items) (filter plain-pair? items) width (solver-logic s)))

(define (solver-check s) (check-within-width s #f))

;; Leaves out each constraint without which the others still cannot hold.
(define (solver-debug s)
  (define (cannot-hold? constraints) (unsat? (ask constraints '() #f (solver-logic s))))
  (define all (filter-not plain-pair? (solver-items s)))
  (need (cannot-hold? all) "a solver whose constraints cannot hold")
  (let next ([needed '()] [left all])
    (cond [(%null? left) (unsat (reverse needed))]
          [(cannot-hold? (append needed (%cdr left))) (next needed (%cdr left))]
          [else (next (%cons (%car left) needed) (%cdr left))])))

;; Queries

(define (query constraints [goals '()])
  (ask (%cons (%guard) constraints) goals (current-bitwidth) (solver-logic (current-solver))))

(define (both-of v) (list (vc-assumes v) (vc-asserts v)))
(define (conditions-after start body) (result-state (call-with-vc start #t body)))

(define (is-false-model? sol constraints)
  (and (sat? sol) (is-among? #f (%evaluate constraints (bindings-of sol)))))

;; A model is evaluated before it is believed. Within a bitwidth, Rosette lets numbers wrap.
(define (rechecked constraints sol [goals '()])
  (cond [(not (is-false-model? sol constraints)) sol]
        [(and (current-bitwidth) (%null? goals) (model-without-wrapping constraints))]
        [else (%warn (if (current-bitwidth)
                         "this model holds only because numbers wrap around at the current bitwidth"
                         "the solver's model does not meet the constraints"))
              sol]))

;; One whose constants lie within the bitwidth, with room for what is computed from them.
(define (model-without-wrapping constraints)
  (define end (expt 2 (- (current-bitwidth) 1)))
  (define numbers (filter (λ (it) (memq (%sort-of it) '(integer real))) (%symbols constraints)))
  (define ranges (each (λ (it) (&& (<= (- end) it) (< it end))) numbers))
  (define sol (parameterize ([current-bitwidth (* 2 (current-bitwidth))]) (query (append constraints ranges))))
  (and (sat? sol) (not (is-false-model? sol constraints)) sol))

(define (solve-for body [goals list])
  (define all '())
  (define constraints (both-of (conditions-after (vc) (λ () (set! all (goals)) (body)))))
  (rechecked constraints (query constraints all) all))

(define-syntax-rule (solve body) (solve-for (λ () body)))

(define-syntax optimize
  (syntax-rules ()
    [(_ #:guarantee body (goal ...)) (solve-for (λ () body) (λ () (append goal ...)))]
    [(_ #:minimize all . more) (with-goal (objectives #f all) . more)]
    [(_ #:maximize all . more) (with-goal (objectives #t all) . more)]))

(define-syntax with-goal
  (syntax-rules ()
    [(_ first #:guarantee body) (optimize #:guarantee body (first))]
    [(_ first #:minimize all #:guarantee body) (optimize #:guarantee body (first (objectives #f all)))]
    [(_ first #:maximize all #:guarantee body) (optimize #:guarantee body (first (objectives #t all)))]))

;; What the `#:assume` part of the older form asserts is assumed.
(define (assuming setup body)
  (λ ()
    (let ([state (conditions-after vc-true setup)]) (assume (apply-any && (both-of state))))
    (body)))

(define (verify-that body)
  (define before (vc))
  (define after (conditions-after vc-true body))
  (define violated (list (vc-assumes after) (not (vc-asserts after))))
  (define sol (rechecked violated (query (append (both-of before) violated))))
  (when (unsat? sol)
    (cond [(unsat? (query (%cons (vc-assumes after) (both-of before))))
           (%warn "`verify` succeeds vacuously: what is assumed, and was asserted before it, cannot hold")]
          [(and (%is-symbolic (vc-asserts before)) (sat? (query (%cons (vc-assumes before) violated))))
           (%warn "`verify` succeeds only because it assumes what was asserted before it")]))
  sol)

(define-syntax verify
  (syntax-rules ()
    [(_ #:assume setup #:guarantee body) (verify-that (assuming (λ () setup) (λ () body)))]
    [(_ #:guarantee body) (verify body)]
    [(_ body) (verify-that (λ () body))]))

;; The formula at some values. Within a bitwidth they are not folded in, since folding does not wrap.
(define (instance-at bindings formula)
  (if (current-bitwidth)
      (let* ([is-plain (λ (entry) (not (list? (%cdr entry))))]
             [plain (filter is-plain bindings)]
             [copies (map (λ (entry) (%cons (%car entry) (copy-of (%car entry)))) plain)])
        (apply-any && (%cons (%evaluate formula (append copies (filter-not is-plain bindings)))
                             (map (λ (copy entry) (rosette-equal? (%cdr copy) (%cdr entry))) copies plain))))
      (%evaluate formula bindings)))

(define copies-made (%new-cell 0))

(define (copy-of constant)
  (%force-cell copies-made (+ (%read-cell copies-made) 1))
  (make-constant "copy" (%read-cell copies-made) (type-of constant)))

;; Guesses values for the holes, and keeps each input that refutes a guess.
(define (synthesize-for inputs body)
  (define before (apply-any && (both-of (vc))))
  (define after (conditions-after vc-true body))
  (define premise (&& before (vc-assumes after)))
  (define claim (logical-implies premise (vc-asserts after)))
  (define holes (remove* inputs (%symbols (list premise claim)) (λ (a b) (%same-term a b))))
  (let refine ([known (list premise (vc-asserts after))])
    (define guess (query known))
    (if (sat? guess)
        (let* ([candidate (completed (bindings-of guess) holes)]
               [refutation (query (list (instance-at candidate (not claim))))])
          (cond [(sat? refutation) (refine (%cons (instance-at (completed (bindings-of refutation) inputs) claim) known))]
                [(unsat? refutation) (solution (filter (λ (entry) (binding-of (%car entry) candidate)) (append-missing guess candidate)))]
                [else refutation]))
        guess)))

(define (append-missing guess candidate) (bindings-of (complete-solution guess (each car candidate))))

(define-syntax synthesize
  (syntax-rules ()
    [(_ #:forall inputs #:assume setup #:guarantee body)
     (synthesize-for (symbolics inputs) (assuming (λ () setup) (λ () body)))]
    [(_ #:forall inputs #:guarantee body) (synthesize-for (symbolics inputs) (λ () body))]
    [(_ inputs body) (synthesize #:forall inputs #:guarantee body)]))

;; Takes a constraint to add, a count of constraints to take back, or `shutdown`.
(define (solve+)
  (define own (z3))
  (define width (current-bitwidth))
  (define is-running #t)
  (λ (request)
    (need is-running "a solver that has not been shut down")
    (cond [(boolean? request) (solver-push own) (solver-assert own (list request))]
          [(eq? request 'shutdown) (set! is-running #f)]
          [else (solver-pop own request)])
    (when is-running (check-within-width own width))))

;; For tests: a suite leaves the state as it found it.

(define-syntax test-suite+
  (syntax-rules ()
    [(_ name #:features features . tests) (test-suite+ name . tests)]
    [(_ name #:before before . tests) (test-suite+ name (before) . tests)]
    [(_ name test ...)
     (test-suite name
                 (displayln name)
                 (value-or-raise (with-vc (parameterize ([current-bitwidth (current-bitwidth)]) test ...))))]))

(define-syntax-rule (check-sol fits? query)
  (let ([sol query]) (check-true (fits? sol) (format "~s gives ~a" 'query sol)) sol))

(define-syntax-rule (check-sat query) (check-sol sat? query))
(define-syntax-rule (check-unsat query) (check-sol unsat? query))
(define-syntax-rule (test-sat name query) (test-case name (check-sat query)))
(define-syntax-rule (test-unsat name query) (test-case name (check-unsat query)))
