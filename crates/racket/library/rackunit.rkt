;; Checks, test cases and suites. A run in which one fails goes on, and fails at its end.

(provide-in rackunit check check-equal? check-not-equal? check-eq? check-not-eq? check-eqv? check-=
            check-true check-false check-not-false check-pred check-exn check-not-exn check-match
            check-within [fail fail-now] fail-check test-case test-begin test-suite define-test-suite
            test-equal? test-true test-false test-pred test-exn test-not-exn define-simple-check
            define-check define-binary-check with-check-info run-tests check-not-eqv? check-regexp-match
            test-check test-eq? test-eqv? test-= test-within test-not-false before after around
            define/provide-test-suite make-test-suite test-suite? test-case? delay-test with-check-info*
            with-default-check-info* make-check-info check-info? check-info-name check-info-value
            make-check-name make-check-params make-check-location make-check-expression make-check-message
            make-check-actual make-check-expected string-info string-info? string-info-value
            [run-test unsupported] [run-test-case unsupported] [foldts-test-suite unsupported]
            [require/expose unsupported] [check-info unsupported] [nested-info unsupported])

(struct failed-check (name place details))
(struct suite (name body))

(define first-failure (%new-cell #f))
;; The names of the suites and the case that are being run, innermost first.
(define test-names (%new-cell #f))
;; Successes, failures and errors.
(define test-counts (%new-cell '(0 0 0)))

(define (count-test! index) (%write-cell test-counts (list-update (%read-cell test-counts) index add1)))

(define (report-failure kind place lines)
  (unless (%read-cell first-failure) (%write-cell first-failure place))
  (define names (or (%read-cell test-names) '()))
  (define rule "--------------------\n")
  (display rule)
  (unless (%null? names) (displayln (string-join (reverse names) " > ")))
  (printf "~a\nlocation:   ~a\n" kind (%place-text place))
  (for-each displayln lines)
  (display rule))

;; Runs one test, and counts it.
(define (as-test place body)
  (%catch (begin0 (body) (count-test! 0))
          fault
          (let ([thrown (%payload fault #f)])
            (cond [(failed-check? thrown)
                   (count-test! 1)
                   (report-failure "FAILURE" (failed-check-place thrown)
                                   (%cons (format "name:       ~a" (failed-check-name thrown)) (failed-check-details thrown)))]
                  [else (count-test! 2)
                        (report-failure "ERROR" place (list (%fault-message fault)))]))))

(define within-test (%new-cell #f))

(define (run-case name place body)
  (define outer (or (%read-cell test-names) '()))
  (with-cell test-names (if name (%cons name outer) outer)
    (λ () (as-test place (λ () (with-cell within-test #t body))))))

(define (run-check name place body)
  (define (judge)
    (let ([details (body)])
      (when details (%throw assertion (failed-check name place details) "a check fails" place))))
  (if (or (%read-cell within-test) (not (running?))) (judge) (as-test place judge)))

(define (finish-module) (%if-used failed-check (fail-if-checks-did) #f) "")

(define (fail-if-checks-did)
  (define place (%read-cell first-failure))
  (when place
    (%throw assertion #f (format "~a of the tests failed" (apply-any + (%cdr (%read-cell test-counts)))) place)))

(define (detail label v) (format "~a~v" (substring (%text-append label ":            ") 0 12) v))

(define (judged name holds message . details)
  (run-check name (%place)
    (λ () (and (not holds) (append (each (λ (entry) (detail (%car entry) (%cdr entry))) (paired details))
                                   (if message (list (detail "message" message)) '()))))))

(define (compared name holds actual expected message)
  (judged name holds message "actual" actual "expected" expected))

(define (check related? a b [message #f]) (judged 'check (related? a b) message "params" (list a b)))
(define (check-equal? a b [message #f]) (compared 'check-equal? (plainly-equal? a b) a b message))
(define (check-not-equal? a b [message #f]) (compared 'check-not-equal? (not (plainly-equal? a b)) a b message))
(define (check-eq? a b [message #f]) (compared 'check-eq? (plainly-eq? a b) a b message))
(define (check-eqv? a b [message #f]) (compared 'check-eqv? (plainly-identical? a b) a b message))
(define (check-not-eqv? a b [message #f]) (compared 'check-not-eqv? (not (plainly-identical? a b)) a b message))
(define (check-not-eq? a b [message #f]) (compared 'check-not-eq? (not (plainly-eq? a b)) a b message))
(define (check-= a b slack [message #f]) (compared 'check-= (<= (magnitude (- a b)) slack) a b message))
(define (check-true v [message #f]) (judged 'check-true (plainly-identical? v #t) message "params" (list v)))
(define (check-false v [message #f]) (judged 'check-false (plainly-identical? v #f) message "params" (list v)))
(define (check-not-false v [message #f]) (judged 'check-not-false (not (plainly-identical? v #f)) message "params" (list v)))
(define (check-pred test v [message #f]) (judged 'check-pred (not (plainly-identical? (test v) #f)) message "params" (list v)))

(define (check-regexp-match pattern s [message #f])
  (judged 'check-regexp-match (regexp-match? pattern s) message "params" (list pattern s)))

(define (fail-now [message #f]) (judged 'fail #f message))
(define (fail-check [message #f]) (judged 'fail-check #f message))

;; Racket's own equality, for which a symbolic value is the same only as itself.
(define (plainly-equal? a b) (%if-used symbolic-values (same-terms? a b) (equal? a b)))
(define (plainly-identical? a b) (%if-used symbolic-values (same-term? a b) (eqv? a b)))
(define (plainly-eq? a b) (%if-used symbolic-values (same-term? a b) (eq? a b)))

(define (check-within a b slack [message #f])
  (define (near? a b)
    (cond [(and (number? a) (number? b)) (<= (magnitude (- a b)) slack)]
          [(and (pair? a) (pair? b)) (and (near? (car a) (car b)) (near? (cdr a) (cdr b)))]
          [(and (vector? a) (vector? b)) (near? (vector->list a) (vector->list b))]
          [(and (mpair? a) (mpair? b)) (and (near? (mcar a) (mcar b)) (near? (mcdr a) (mcdr b)))]
          [(and (box? a) (box? b)) (near? (unbox a) (unbox b))]
          [(equal? a b) #t]
          [(or (hash? a) (set? a) (users-instance? a)) (%unsupported "`check-within` on tables, sets or structures that differ")]
          [else #f]))
  (compared 'check-within (near? a b) a b message))

;; Racket's failed check is an `exn:fail`, which is not modelled.
(define (raised-by body)
  (define raised (with-handlers ([(λ (v) #t) list]) (with-cell within-test #t body) '()))
  (when (some? failed-check? raised) (%unsupported "a check that fails within `check-exn` or `check-not-exn`"))
  raised)

(define (described raised) (each (λ (v) (if (exn? v) (message-for-report v) v)) raised))

(define (check-exn expected body [message #f])
  (define (fits? v) (if (procedure? expected) (expected v) (and (exn:fail? v) (regexp-match? expected (exn-message v)))))
  (judge-raising 'check-exn (or (regexp? expected) (is-taking? expected 1)) body message
                 (λ (raised) (and (%pair? raised) (fits? (%car raised))))))

(define (check-not-exn body [message #f]) (judge-raising 'check-not-exn #t body message null?))

(define (is-taking? v count) (and (procedure? v) (procedure-arity-includes? v count)))

(define (judge-raising name is-well-formed body message holds?)
  (if (and is-well-formed (is-taking? body 0))
      (let ([raised (raised-by body)]) (judged name (holds? raised) message "raised" (described raised)))
      (run-check name (%place) (λ () (refuse "a test of exceptions and a function of no arguments")))))

(define-syntax check-match
  (syntax-rules ()
    [(_ subject pattern) (check-match subject pattern #t)]
    [(_ subject pattern test)
     (let ([v subject]) (judged 'check-match (match v [pattern test] [_ #f]) #f "actual" v))]))

(define-syntax-rule (define-check (name parameter ...) body ...)
  (define (name parameter ... [message #f]) (run-check 'name (%place) (λ () (with-cell within-test #t (λ () body ... #f))))))

(define-syntax-rule (define-simple-check (name parameter ...) body ...)
  (define (name parameter ... [message #f]) (judged 'name (let () body ...) message "params" (list parameter ...))))

(define-syntax define-binary-check
  (syntax-rules ()
    [(_ (name test a b)) (define-simple-check (name a b) (test a b))]
    [(_ (name a b) body ...) (define-simple-check (name a b) body ...)]))

;; A report of a failure leaves these out.
(struct check-info (name value) #:transparent #:extra-constructor-name make-check-info
  #:guard (λ (name value type) (values (need-symbol name) value)))
(struct string-info (value) #:transparent)

(define (make-check-name v) (check-info 'name v))
(define (make-check-params v) (check-info 'params v))
(define (make-check-location v) (check-info 'location v))
(define (make-check-expression v) (check-info 'expression v))
(define (make-check-message v) (check-info 'message v))
(define (make-check-actual v) (check-info 'actual v))
(define (make-check-expected v) (check-info 'expected v))
(define (with-check-info* all body) (need (andmap check-info? all) "a list of details of a check") (body))
(define (with-default-check-info* all body) (with-check-info* all body))
(define-syntax-rule (with-check-info ([name value] ...) body ...) (let () (check-info name value) ... (let () body ...)))

(define-syntax-rule (before first body ...) (dynamic-wind (λ () first) (λ () body ...) void))
(define-syntax-rule (after body ... last) (dynamic-wind void (λ () body ...) (λ () last)))
(define-syntax-rule (around first body ... last) (dynamic-wind (λ () first) (λ () body ...) (λ () last)))

(define-syntax-rule (test-case name body ...) (run-case (need-string name) (%place) (λ () (%void) body ...)))
(define-syntax-rule (test-begin body ...) (run-case #f (%place) (λ () (%void) body ...)))
(define-syntax-rule (test-equal? name a b) (test-case name (check-equal? a b)))
(define-syntax-rule (test-check name related? a b) (test-case name (check related? a b)))
(define-syntax-rule (test-eq? name a b) (test-case name (check-eq? a b)))
(define-syntax-rule (test-eqv? name a b) (test-case name (check-eqv? a b)))
(define-syntax-rule (test-= name a b slack) (test-case name (check-= a b slack)))
(define-syntax-rule (test-within name a b slack) (test-case name (check-within a b slack)))
(define-syntax-rule (test-not-false name v) (test-case name (check-not-false v)))
(define-syntax-rule (test-true name v) (test-case name (check-true v)))
(define-syntax-rule (test-false name v) (test-case name (check-false v)))
(define-syntax-rule (test-pred name test v) (test-case name (check-pred test v)))
(define-syntax-rule (test-exn name expected body) (test-case name (check-exn expected body)))
(define-syntax-rule (test-not-exn name body) (test-case name (check-not-exn body)))

(define-syntax test-suite
  (syntax-rules ()
    [(_ name #:before before . rest) (test-suite name (before) (test-suite #f . rest))]
    [(_ name #:after after . rest) (test-suite name (test-suite #f . rest) (after))]
    [(_ name test ...) (suite name (λ () (%each-expression run-if-suite test ...)))]))

(define-syntax-rule (define-test-suite name test ...) (define name (test-suite (symbol->string 'name) test ...)))

(define-syntax-rule (define/provide-test-suite name test ...) (begin (define-test-suite name test ...) (provide name)))

(struct delayed-case suite ())
(define-syntax-rule (delay-test test ...) (delayed-case #f (λ () (%each-expression run-if-suite test ...))))
(define (test-case? v) (delayed-case? v))
(define (test-suite? v) (and (suite? v) (not (delayed-case? v))))

(define (make-test-suite name tests #:before [first void] #:after [last void])
  (suite name (λ () (first) (for-each run-if-suite tests) (last))))

(define (run-if-suite v)
  (when (and (not (%is-symbolic v)) (suite? v))
    (let ([outer (or (%read-cell test-names) '())])
      (with-cell test-names (if (suite-name v) (%cons (suite-name v) outer) outer) (suite-body v)))))

(define (run-tests tests [verbosity 'normal])
  (define before (%read-cell test-counts))
  (run-if-suite tests)
  (define counts (map - (%read-cell test-counts) before))
  (unless (eq? verbosity 'quiet)
    (printf "~a success(es) ~a failure(s) ~a error(s) ~a test(s) run\n"
            (car counts) (cadr counts) (caddr counts) (apply-any + counts)))
  (apply-any + (%cdr counts)))
