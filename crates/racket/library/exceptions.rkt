;; The kinds of exception that only a program, or its client, makes here.

(provide exn:fail:read exn:fail:read? make-exn:fail:read exn:fail:read-srclocs exn:fail:read:eof
         exn:fail:read:eof? make-exn:fail:read:eof exn:fail:read:non-char exn:fail:read:non-char?
         exn:fail:syntax exn:fail:syntax? make-exn:fail:syntax exn:fail:syntax-exprs exn:fail:filesystem
         exn:fail:filesystem? make-exn:fail:filesystem exn:fail:filesystem:exists
         exn:fail:filesystem:exists? exn:fail:filesystem:version exn:fail:filesystem:version?
         exn:fail:network exn:fail:network? make-exn:fail:network exn:fail:unsupported
         exn:fail:unsupported? make-exn:fail:unsupported exn:fail:out-of-memory exn:fail:out-of-memory?
         exn:fail:contract:arity [exn:fail:contract:arity? is-arity-error?] make-exn:fail:contract:arity
         [exn:fail:contract:variable? is-variable-error?] [make-exn:fail:user exn:fail:user]
         [make-exn:fail:contract:divide-by-zero exn:fail:contract:divide-by-zero])

(struct exn:fail:read exn:fail (srclocs) #:transparent #:extra-constructor-name make-exn:fail:read
  #:maker make-exception-with-list
  #:guard (λ (message marks places name)
            (need (andmap srcloc? places) "a list of source locations")
            (values message marks places)))

(struct exn:fail:read:eof exn:fail:read () #:transparent #:extra-constructor-name make-exn:fail:read:eof
  #:maker make-exception-with-list)
(struct exn:fail:read:non-char exn:fail:read () #:transparent #:maker make-exception-with-list)

(struct exn:fail:syntax exn:fail (exprs) #:transparent #:extra-constructor-name make-exn:fail:syntax
  #:maker make-exception-with-list
  #:guard (λ (message marks forms name)
            (need (andmap syntax? forms) "a list of syntax objects")
            (values message marks forms)))

(define (make-exception-with-list tag)
  (define all (if (proving?) (%delay unknown-list) (begin (%doubt "the client's exceptions were given no places") '())))
  (define made (%construct-at tag (list (%any string) (current-continuation-marks) all)))
  (%note (list 'made made (%text-as symbol (%constructor-name made))
               (list (exn-message made) (as-code '(current-continuation-marks)) all)))
  made)

(struct exn:fail:filesystem exn:fail () #:transparent #:extra-constructor-name make-exn:fail:filesystem
  #:maker make-unknown-exception)
(struct exn:fail:filesystem:exists exn:fail:filesystem () #:transparent #:maker make-unknown-exception)
(struct exn:fail:filesystem:version exn:fail:filesystem () #:transparent #:maker make-unknown-exception)
(struct exn:fail:network exn:fail () #:transparent #:extra-constructor-name make-exn:fail:network
  #:maker make-unknown-exception)
(struct exn:fail:unsupported exn:fail () #:transparent #:extra-constructor-name make-exn:fail:unsupported
  #:maker make-unknown-exception)
(struct exn:fail:out-of-memory exn:fail () #:transparent #:maker make-unknown-exception)
(struct exn:fail:contract:arity exn:fail:contract () #:transparent #:extra-constructor-name make-exn:fail:contract:arity
  #:maker make-unknown-exception)

;; A built-in failure is a plain `exn:fail:contract`, whose own words tell its kind.
(define (is-built-in-error? v phrases)
  (and (exn:fail:contract? v)
       (let ([message (%part exn 0 v)])
         (cond [(%is-concrete message) (and (is-unworded? message) (some? (λ (it) (%text-find message it)) phrases) #t)]
               [else (not (taken-to-hold "the client was not made to raise every kind of exception"))]))))

(define (is-arity-error? v)
  (or (exn:fail:contract:arity? v) (is-built-in-error? v '("with the wrong number of arguments" "number of values is wrong"))))

(define (is-variable-error? v) (is-built-in-error? v '("used before its definition")))
