;; Generic interfaces.

(provide define-generics)

;; `defaults` gives the list of each `(is-fast test . methods)`, and `fallbacks` the methods.
(struct interface (key defaults fallbacks))

(define-syntax-rule (define-generics name part ...) (generics-from name () () (list) () #f part ...))

(define-syntax generics-from
  (syntax-rules ()
    [(_ name methods (default ...) fallbacks derived test #:defaults ([applies? definition ...] ...) . more)
     (generics-from name methods (default ... (list* #f applies? (%methods definition ...)) ...) fallbacks derived test . more)]
    [(_ name methods (default ...) fallbacks derived test #:fast-defaults ([applies? definition ...] ...) . more)
     (generics-from name methods (default ... (list* #t applies? (%methods definition ...)) ...) fallbacks derived test . more)]
    [(_ name methods defaults fallbacks derived test #:fallbacks (definition ...) . more)
     (generics-from name methods defaults (%methods definition ...) derived test . more)]
    [(_ name methods defaults fallbacks (derived ...) test #:derive-property key value . more)
     (generics-from name methods defaults fallbacks (derived ... (%cons key value)) test . more)]
    [(_ name methods defaults fallbacks derived test #:defined-predicate new . more)
     (generics-from name methods defaults fallbacks derived (new) . more)]
    [(_ name (method ...) defaults fallbacks derived test (new . formals) . more)
     (generics-from name (method ... (new . formals)) defaults fallbacks derived test . more)]
    [(_ name methods defaults fallbacks derived #f) (generics-from name methods defaults fallbacks derived ())]
    [(_ name ((method . formals) ...) (default ...) fallbacks (derived ...) (test ...))
     (%with-names ([key "gen:" name ""] [instance? "" name "?"])
       (define key (new-property 'name (λ (own methods) (list (%cons own methods) derived ...)) '((method . formals) ...)))
       (define whole (interface key (λ () (list default ...)) (λ () fallbacks)))
       (define (instance? v) (on-each-member v (λ (v) (and (methods-for whole v) #t))))
       (define method (generic-method whole 'method (position-among 'name 'formals))) ...
       (define (test v . names) (on-each-member v (λ (v) (has-methods? whole v names)))) ...)]))

(define (on-each-member v f) (%if-used symbolic-values (for-members v f) (f v)))

(define (position-among name formals)
  (cond [(keyword? (car formals)) (position-among name (cddr formals))]
        [(eq? name (car formals)) 0]
        [else (+ 1 (position-among name (cdr formals)))]))

(define (methods-for whole v)
  (define (default is-fast)
    (let ([found (findf (λ (it) (and (eq? (car it) is-fast) ((cadr it) v))) ((interface-defaults whole)))])
      (and found (cddr found))))
  (or (default #t)
      (let ([own (property-of (interface-key whole) v)]) (and own (%cdr own)))
      (default #f)))

(define (has-methods? whole v names)
  (define methods (or (methods-for whole v) (refuse "an instance of the interface")))
  (all? (λ (name) (and (keyword-entry name methods) #t)) names))

(define (generic-method whole name position)
  (keyword-procedure '() #f
    (λ (keywords)
      (λ arguments
        (on-each-member
         (list-ref arguments position)
         (λ (v)
           (define methods (or (methods-for whole v) (refuse "an instance of the interface")))
           (define found (or (keyword-entry name methods) (keyword-entry name ((interface-fallbacks whole)))))
           (unless found (raise-unworded exn:fail (format "~a: not implemented for ~e" name v)))
           (call-with-keywords (%cdr found) keywords (list-set arguments position v))))))))
