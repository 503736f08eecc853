;; The values of Racket's run-time system. Each can be made, told from the others and passed on, but
;; little can be done with it.

(provide syntax? identifier? datum->syntax syntax->datum syntax-e raise-syntax-error input-port? port?
         open-input-string evt? thread? current-thread semaphore? make-semaphore channel? make-channel
         custodian? make-custodian namespace? make-base-namespace inspector? object? class? [interface? class-interface?]
         module-path-index? resolved-module-path? pseudo-random-generator? byte-regexp? weak-box?
         compiled-expression? listen-port-number? port-number? continuation-mark-set? srcloc srcloc?
         make-srcloc srcloc-source srcloc-line srcloc-column srcloc-position srcloc-span logger?
         make-logger current-logger define-logger log-debug log-info log-warning log-error log-fatal
         for/async)

(struct foreign (kind detail) #:label "value of the run-time system" #:maker make-unknown-foreign)

(define (make-unknown-foreign tag)
  (define (made name make . operands)
    (let ([v (apply-any make operands)]) (%note (list 'made v name operands)) v))
  (if (proving?)
      (foreign (%any symbol) (%any any))
      (case (%choose 10)
        [(0) (made 'datum->syntax datum->syntax #f (%any symbol))]
        [(1) (made 'datum->syntax datum->syntax #f (%any integer))]
        [(2) (made 'open-input-string open-input-string "")]
        [(3) (made 'make-semaphore make-semaphore)]
        [(4) (made 'make-channel make-channel)]
        [(5) (made 'make-custodian make-custodian)]
        [(6) (made 'make-base-namespace make-base-namespace)]
        [(7) (made 'make-logger make-logger)]
        [(8) (made 'current-thread current-thread)]
        [else (%doubt "the client was not made to pass every value of the run-time system") (%abandon)])))

;; A structure whose properties are not read may be of any kind.
(define (of-kind? v kind)
  (if (foreign? v)
      (%identical (foreign-kind v) kind)
      (begin (when (and (%is data v) (not (%is-inert v)) (%is-users v)) (%properties v)) #f)))

(define (thread? v) (of-kind? v 'thread))
(define (semaphore? v) (of-kind? v 'semaphore))
(define (channel? v) (of-kind? v 'channel))
(define (custodian? v) (of-kind? v 'custodian))
(define (namespace? v) (of-kind? v 'namespace))
(define (inspector? v) (of-kind? v 'inspector))
(define (object? v) (of-kind? v 'object))
(define (class? v) (of-kind? v 'class))
(define (class-interface? v) (of-kind? v 'interface))
(define (module-path-index? v) (of-kind? v 'module-path-index))
(define (resolved-module-path? v) (of-kind? v 'resolved-module-path))
(define (pseudo-random-generator? v) (of-kind? v 'pseudo-random-generator))
(define (byte-regexp? v) (of-kind? v 'byte-regexp))
(define (weak-box? v) (of-kind? v 'weak-box))
(define (compiled-expression? v) (of-kind? v 'compiled-expression))
(define (input-port? v) (of-kind? v 'input-port))
(define (port? v) (or (input-port? v) (output-port? v)))

(define (evt? v)
  (or (port? v) (thread? v) (semaphore? v) (channel? v) (of-kind? v 'evt) (and (promise? v) (%unsupported "`evt?` of a promise"))))

(define main-thread (foreign 'thread #f))
(define (current-thread) main-thread)
(define (make-semaphore [count 0]) (need (fixnum? (need-index count)) "a smaller count") (foreign 'semaphore #f))
(define (make-channel) (foreign 'channel #f))
(define (make-base-namespace) (foreign 'namespace #f))
(define (open-input-string s [name 'string]) (need-string s) (foreign 'input-port name))

(define (make-custodian [parent absent])
  (need (or (absent? parent) (custodian? parent)) "a custodian")
  (foreign 'custodian #f))

(define (foreign-text v)
  (case (foreign-kind v)
    [(semaphore channel custodian namespace logger) (string-append "#<" (symbol->string (foreign-kind v)) ">")]
    [(syntax) (string-append "#<syntax " (text-of (foreign-detail v) 'write) ">")]
    [else (if (and (input-port? v) (eq? (foreign-detail v) 'string))
              "#<input-port:string>"
              (%unsupported "printing such a value of the run-time system"))]))

(define (listen-port-number? v) (and (exact-integer? v) (<= 0 v 65535)))
(define (port-number? v) (and (exact-integer? v) (<= 1 v 65535)))

;; Syntax objects, with no context and no place. The detail is the datum.

(define (syntax? v) (of-kind? v 'syntax))
(define (identifier? v) (and (syntax? v) (symbol? (foreign-detail v))))
(define (syntax->datum v) (if (syntax? v) (foreign-detail v) (refuse "a syntax object")))

(define (syntax-e v)
  (let ([datum (syntax->datum v)]) (if (%is data datum) (%unsupported "the parts of a syntax object") datum)))

(define (datum->syntax context v [place #f] [properties #f] [ignored #f])
  (each (λ (it) (need (or (not it) (syntax? it)) "a syntax object")) (list context properties ignored))
  (cond [(and place (not (syntax? place))) (%unsupported "the place of a syntax object")]
        [(syntax? v) v]
        [(and (%is data function v) (not (%null? v))) (%unsupported "a syntax object with parts")]
        [else (foreign 'syntax v)]))

(define (raise-syntax-error name message [form #f] [part #f] [others '()] [suffix ""] #:exn [make #f])
  (need (%is false symbol name) "a symbol")
  (need-string message)
  (need-string suffix)
  (need (andmap syntax? others) "a list of syntax objects")
  (when make (%unsupported "`#:exn`"))
  (%if-used handler
            (%unsupported "handling a syntax error")
            (fail error (if name (format "~a: ~a" name message) message))))

(struct srcloc (source line column position span) #:transparent #:extra-constructor-name make-srcloc
  #:maker make-unknown-srcloc
  #:guard (λ (source line column position span name)
            (each (λ (n) (need (or (not n) (exact-positive-integer? n)) "a positive integer or #f")) (list line position))
            (each (λ (n) (when n (need-index n))) (list column span))
            (values source line column position span)))

(define (make-unknown-srcloc tag) (made-by-client 'srcloc srcloc (unknowns 5)))

(define (made-by-client name make operands)
  (let ([made (quietly (apply-any make operands))]) (%note (list 'made made name operands)) made))

;; Loggers. The detail says whether it descends from the first one, which hears of errors.

(define (logger? v) (of-kind? v 'logger))
(define (need-logger v) (if (logger? v) v (refuse "a logger")))
(define current-logger (parameter (%new-cell (foreign 'logger #t)) need-logger))

(define (make-logger [topic #f] [parent #f] . levels)
  (need (%is false symbol topic) "a symbol")
  (when parent (need-logger parent))
  (unless (%null? levels) (%unsupported "the levels that a logger passes on"))
  (foreign 'logger (and parent (foreign-detail parent))))

;; A message is worked out only if it is heard, and a client may listen. It goes to no port.
(define (is-heard? logger level)
  (cond [(and (foreign-detail logger) (memq level '(error fatal))) #t]
        [(proving?) (either)]
        [else (doubt-in-search "the client was not made to listen to a logger") #f]))

(define-syntax logging
  (syntax-rules ()
    [(_ logger level text) (when (is-heard? logger 'level) (void (need-string text)))]
    [(_ logger level . parts) (logging logger level (format . parts))]))

(define (the-logger) (%read-cell (parameter-cell current-logger)))
(define-syntax-rule (log-debug . parts) (logging (the-logger) debug . parts))
(define-syntax-rule (log-info . parts) (logging (the-logger) info . parts))
(define-syntax-rule (log-warning . parts) (logging (the-logger) warning . parts))
(define-syntax-rule (log-error . parts) (logging (the-logger) error . parts))
(define-syntax-rule (log-fatal . parts) (logging (the-logger) fatal . parts))

(define-syntax define-logger
  (syntax-rules ()
    [(_ name) (define-logger name #:parent (the-logger))]
    [(_ name #:parent parent)
     (%with-names ([own "" name "-logger"] [at-debug "log-" name "-debug"] [at-info "log-" name "-info"]
                   [at-warning "log-" name "-warning"] [at-error "log-" name "-error"] [at-fatal "log-" name "-fatal"])
       (define own (make-logger 'name parent))
       (define-syntax-rule (at-debug . parts) (logging own debug . parts))
       (define-syntax-rule (at-info . parts) (logging own info . parts))
       (define-syntax-rule (at-warning . parts) (logging own warning . parts))
       (define-syntax-rule (at-error . parts) (logging own error . parts))
       (define-syntax-rule (at-fatal . parts) (logging own fatal . parts)))]))

;; Marks a run of a module for its own sake. No claim rests on one, so it may take any clock or schedule.
(struct whole-run ())

(define-syntax-rule (only-in-whole-run what body) (%if-used whole-run body (%unsupported what)))

(define-syntax-rule (for/async . loop) (only-in-whole-run "`for/async` within an export" (for . loop)))
