;; Contracts that wrap a value in a way of their own, and contracts within a module.

(provide parameter/c promise/c unconstrained-domain-> new-∀/c new-∃/c parametric->/c with-contract
         invariant-assertion struct/contract define-struct/contract suggest/c opt/c)

;; `wrap` takes a value that meets `test`, and the blame.
(struct wrapping-contract contract (test wrap) #:rigid #:label "contract")

(struct viewed-parameter derived-parameter (raw))
(struct viewed-function mimic ())

(define (parameter/c in [out in] #:impersonator? [is-impersonator #t])
  (let ([in (coerce in)] [out (coerce out)])
    (wrapping-contract 'higher parameter?
                       (λ (p b)
                         (viewed-parameter (parameter-cell p)
                                           (λ (v) (guarded-for p (monitor in v (swapped b))))
                                           (λ (v) (monitor out (as-seen-through p v) b))
                                           p)))))

(define (promise/c result)
  (uses own-equality)
  (let ([c (coerce result)]) (wrapping-contract 'higher promise? (λ (p b) (viewed-promise (promise-cell p) p (λ (v) (monitor c v b)))))))

(define-syntax-rule (unconstrained-domain-> range ...) (range-contract (list (coerce range) ...)))

(define (range-contract range)
  (wrapping-contract 'higher procedure?
                     (λ (f b)
                       (viewed-function f (λ (keywords arguments)
                                            (define results (%results (call-fully f keywords arguments (length range))))
                                            (list->results (monitor-each #f range (counted-results results (length range) b) b)))))))

(define (suggest/c c field message) (need-string field) (need-string message) (coerce c))
(define-syntax-rule (opt/c c . options) (coerce c))

;; Parametric contracts. A value is sealed on its way to the party that must not look into it.

(struct sealed (key value) #:label "sealed value")
(struct sealed-for-client sealed () #:maker make-no-seal)
(struct seal (name))
(define (new-seal name suffix) (seal (if-running (format "~a~a" (or name "∀∃-unknown") suffix) #f)))

(define (make-no-seal tag) (%unsupported "a value of an existential contract that comes from the client"))

(define (barrier key seals? make is-sealed?)
  (wrapping-contract 'higher (λ (v) #t)
                     (λ (v b)
                       (cond [(seals? b) (make key v)]
                             [(and (is-sealed? v) (%identical (sealed-key v) key)) (sealed-value v)]
                             [else (unfit b v)]))))

(define (from-author? b) (%identical (blame-supplier b) (blame-author b)))
(define (new-∀/c [name #f]) (barrier (new-seal name "/∀") (λ (b) (not (from-author? b))) sealed sealed?))
(define (new-∃/c [name #f]) (barrier (new-seal name "/∃") from-author? sealed-for-client sealed-for-client?))

(define-syntax-rule (parametric->/c [name ...] c) (parametric '(name ...) (λ (name ...) c)))

;; Each call has seals of its own.
(define (parametric names make)
  (define (instance f b)
    (define (variable name)
      (when (made-to-fit? b) (%unsupported "a parametric function that comes from the client"))
      (barrier (new-seal name "") (λ (other) (not (%identical (blame-supplier other) (blame-supplier b)))) sealed sealed?))
    (monitor (coerce (apply-any make (each variable names))) f b))
  (wrapping-contract 'higher procedure?
                     (λ (f b) (mimic (instance f b) (λ (keywords arguments) (call-with-keywords (instance f b) keywords arguments))))))

;; Within a module

(define-syntax with-contract
  (syntax-rules ()
    [(_ region #:result c #:freevar . more) (with-free-variables (c . more))]
    [(_ region #:result c #:freevars . more) (with-free-variables (c . more))]
    [(_ region #:results c #:freevar . more) (with-free-variables (c . more))]
    [(_ region #:results c #:freevars . more) (with-free-variables (c . more))]
    [(_ region #:result c body ...) (guard-definition c (let () body ...) 'region (%module-name) (%place c))]
    [(_ region #:results (c ...) body ...)
     (list->results (map (λ (one v) (guard-definition one v 'region (%module-name) (%place region)))
                         (list c ...)
                         (results->list (%results (let () body ...)))))]
    [(_ region exports body ...) (%with-contract exports body ...)]))

(define-syntax-rule (with-free-variables parts) (%opaque-form "`#:freevar` is not supported" parts))

(define-syntax-rule (invariant-assertion c value) (guard-definition c value 'invariant-assertion (%module-name) (%place c)))

(define-syntax struct/contract
  (syntax-rules ()
    [(_ name ([field c] ...) option ...) (struct name (field ...) #:contracts (c ...) option ...)]
    [(_ name parent ([field c] ...) option ...) (struct name parent (field ...) #:contracts (c ...) option ...)]))

(define-syntax-rule (define-struct/contract name ([field c] ...) option ...)
  (define-struct name (field ...) #:contracts (c ...) option ...))
