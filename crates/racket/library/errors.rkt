;; Raising and handling exceptions.

(provide raise error raise-user-error raise-argument-error raise-arguments-error raise-type-error
         raise-range-error raise-mismatch-error raise-result-error with-handlers with-handlers*
         current-continuation-marks exn exn? exn-message exn-continuation-marks make-exn exn:fail
         exn:fail? make-exn:fail exn:fail:user exn:fail:user? exn:fail:contract exn:fail:contract?
         make-exn:fail:contract exn:fail:contract:divide-by-zero exn:fail:contract:divide-by-zero?
         exn:fail:contract:blame? exn:break? exn:misc:match? assert-unreachable)

(struct continuation-mark-set ())
(define (current-continuation-marks) (continuation-mark-set))

(struct exn (message continuation-marks) #:transparent #:extra-constructor-name make-exn
  #:guard (λ (message marks name)
            (need (continuation-mark-set? marks) "a set of continuation marks")
            (values (need-string message) marks))
  #:maker make-unknown-exception)
(struct exn:fail exn () #:transparent #:extra-constructor-name make-exn:fail
  #:maker make-unknown-exception)
(struct exn:fail:user exn:fail () #:transparent #:maker make-unknown-exception)
(struct exn:misc:match exn:fail () #:transparent #:maker make-provoked-exception)
(struct exn:fail:contract exn:fail () #:transparent #:extra-constructor-name make-exn:fail:contract
  #:maker make-unknown-exception)
(struct exn:fail:contract:divide-by-zero exn:fail:contract () #:transparent
  #:maker make-unknown-exception)
(struct exn:fail:contract:blame exn:fail:contract () #:transparent #:maker make-provoked-exception)

(define (exn:break? v) #f)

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
  (%throw error v (if (exn? v) (exn-message v) (format "uncaught exception: ~e" v)) #f))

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

(define (raise-argument-error name expected first . rest)
  (raise-contract-error
   (format "~a: contract violation\n  expected: ~a\n  given: ~e"
           name expected (if (%null? rest) first (list-ref rest first)))))

(define (raise-result-error name expected v . rest)
  (raise-contract-error (format "~a: contract violation\n  expected: ~a\n  result: ~e" name expected v)))

(define (raise-type-error name expected first . rest)
  (raise-contract-error
   (format "~a: expected argument of type <~a>; given: ~e"
           name expected (if (%null? rest) first (list-ref rest first)))))

(define (raise-arguments-error name message . details)
  (let add ([text (format "~a: ~a" name message)] [details details])
    (if (%null? details)
        (raise-contract-error text)
        (add (format "~a\n  ~a: ~e" text (car details) (cadr details)) (cddr details)))))

(define (raise-mismatch-error name message v . rest)
  (raise-contract-error (format "~a: ~a~e" name message v)))

(define (raise-range-error name container prefix index . rest)
  (raise-contract-error (format "~a: ~aindex is out of range\n  ~aindex: ~e" name prefix prefix index)))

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
          (%fault-message fault)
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
