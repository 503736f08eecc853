;; Raising and handling exceptions.

(provide raise error raise-user-error raise-argument-error raise-arguments-error raise-type-error
         raise-range-error raise-mismatch-error raise-result-error with-handlers with-handlers*
         current-continuation-marks exn exn? exn-message exn-continuation-marks make-exn exn:fail
         exn:fail? make-exn:fail exn:fail:user exn:fail:user? exn:fail:contract exn:fail:contract?
         make-exn:fail:contract exn:fail:contract:divide-by-zero exn:fail:contract:divide-by-zero?
         exn:fail:contract:blame? exn:break? exn:misc:match? assert-unreachable)

(struct continuation-mark-set ())

(define (current-continuation-marks [prompt absent])
  (need (absent? prompt) "a prompt tag")
  (continuation-mark-set))

(struct exn (message continuation-marks) #:transparent #:extra-constructor-name make-exn
  #:guard (λ (message marks name)
            (need (continuation-mark-set? marks) "a set of continuation marks")
            (values (need-string message) marks))
  #:first-field-through as-racket-words-it #:maker make-unknown-exception)

(struct exn:fail exn () #:transparent #:extra-constructor-name make-exn:fail
  #:maker make-unknown-exception)
(struct exn:fail:user exn:fail () #:transparent #:maker make-unknown-exception)
(struct exn:misc:match exn:fail () #:transparent #:maker make-provoked-exception)
(struct exn:fail:contract exn:fail () #:transparent #:extra-constructor-name make-exn:fail:contract
  #:maker make-unknown-exception)
(struct exn:fail:contract:divide-by-zero exn:fail:contract () #:transparent
  #:maker make-unknown-exception)
(struct exn:fail:contract:blame exn:fail:contract () #:transparent #:maker make-provoked-exception)

(define (exn:break? v) (of-clients-type? v))

;; A message that Racket would word differently begins with a character that no source text has.
(define (unworded message) (if (proving?) (%any string) (%text-append "\uFDD1" message)))
(define (is-unworded? s) (and (%is-concrete s) (string-prefix? s "\uFDD1")))

(define (as-racket-words-it message)
  (if (is-unworded? message) (%unsupported "reading the message of a built-in error") message))

(define (message-for-report e)
  (let ([message (%part exn 0 e)]) (if (is-unworded? message) (substring message 1) message)))

(define (raise-unworded make message) (raise (make (unworded message) (current-continuation-marks))))

(define (make-unknown-exception tag)
  (define made (%construct-at tag (list (%any string) (current-continuation-marks))))
  (%note (list 'made made (%text-as symbol (%constructor-name made))
               (list (exn-message made) (as-code '(current-continuation-marks)))))
  made)

;; A client has no constructor for these, but can come by one.
(define (make-provoked-exception tag)
  (unless (proving?) (%doubt "the client was not made to raise every kind of exception") (%abandon))
  (make-unknown-exception tag))

(define (raise v [is-barrier #t])
  (%throw error v (if (exn? v) (message-for-report v) (format "uncaught exception: ~e" v)) #f))

(define (message-of first rest)
  (cond [(string? first) (foldl (λ (v text) (format "~a ~e" text v)) first rest)]
        [(not (symbol? first)) (refuse "a symbol or a string")]
        [(%null? rest) (format "error: ~a" first)]
        [else (format "~a: ~a" first (apply-any format rest))]))

(define (error first . rest) (fail error (message-of first rest)))

(define (assert-unreachable) (raise-contract-error "assert-unreachable: unreachable code reached"))

(define (raise-user-error first . rest)
  (raise (exn:fail:user (message-of first rest) (current-continuation-marks))))

(define (raise-contract-error message) (raise (exn:fail:contract message (current-continuation-marks))))

(define (raise-argument-error name expected first . rest) (raise-bad-value name expected "given" first rest))

(define (raise-result-error name expected first . rest) (raise-bad-value name expected "result" first rest))

(define (culprit-among name expected first rest)
  (need-symbol name)
  (need-string expected)
  (if (%null? rest) first (list-ref rest first)))

(define (raise-bad-value name expected label first rest)
  (define message
    (format "~a: contract violation\n  expected: ~a\n  ~a: ~e" name expected label (culprit-among name expected first rest)))
  (if (%null? rest) (raise-contract-error message) (raise-unworded exn:fail:contract message)))

(define (raise-type-error name expected first . rest)
  (define message (format "~a: expected argument of type <~a>; given: ~e" name expected (culprit-among name expected first rest)))
  (if (%null? rest) (raise-contract-error message) (raise-unworded exn:fail:contract message)))

;; Racket lays out what takes several lines in a way of its own.
(define (raise-arguments-error name message . details)
  (let add ([text (format "~a: ~a" (need-symbol name) (need-string message))] [details (paired details)] [is-exact #t])
    (cond [(%pair? details)
           (let ([detail (format "~a: ~e" (need-string (caar details)) (cdar details))])
             (add (format "~a\n  ~a" text detail) (%cdr details) (and is-exact (is-one-line? detail))))]
          [(and is-exact (is-one-line? message)) (raise-contract-error text)]
          [else (raise-unworded exn:fail:contract text)])))

(define (is-one-line? s) (or (not (%is-concrete s)) (not (%text-find s "\n"))))

(define (raise-mismatch-error name message v . rest)
  (define text (format "~a: ~a~e" (need-symbol name) (need-string message) v))
  (if (%null? rest) (raise-contract-error text) (raise-unworded exn:fail:contract text)))

(define (raise-range-error name container prefix index v lowest highest [other-lowest #f])
  (raise-unworded exn:fail:contract (format "~a: ~aindex is out of range\n  ~aindex: ~e" name prefix prefix index)))

;; Marks a program that can catch what a client's function raises.
(struct handler ())

;; What a client's function raised, which is no failure of the program's unless it is raised again.
(struct raised-by-client (value))

(define (caught-value fault)
  (define thrown (%payload fault (unmade-exception)))
  (cond [(unmade-exception? thrown)
         ((case (%fault-kind fault)
            [(division_by_zero) exn:fail:contract:divide-by-zero]
            [(contract) exn:fail:contract:blame]
            [(primitive) exn:fail:contract]
            [else exn:fail])
          (if (memq (%fault-kind fault) '(error assertion)) (%fault-message fault) (unworded (%fault-message fault)))
          (current-continuation-marks))]
        [(raised-by-client? thrown) (raised-by-client-value thrown)]
        [(%if-used escape (escape? thrown) #f) (%rethrow fault)]
        [else thrown]))

(define (call-handled handlers body)
  (uses handler)
  (%catch (body)
          fault
          (let ([caught (caught-value fault)])
            (let try ([handlers handlers])
              (cond [(%null? handlers) (%rethrow fault)]
                    [((%car (%car handlers)) caught) ((%cdr (%car handlers)) caught)]
                    [else (try (%cdr handlers))])))))

(define-syntax-rule (with-handlers ([test handle] ...) body ...)
  (call-handled (list (%cons test handle) ...) (λ () body ...)))

(define-syntax-rule (with-handlers* clauses body ...) (with-handlers clauses body ...))
