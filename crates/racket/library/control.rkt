;; Escapes, parameters and promises.

(provide let/ec call/ec call-with-escape-continuation let/cc call/cc call-with-current-continuation
         dynamic-wind make-parameter make-derived-parameter parameter?
         parameterize parameterize* delay [delay/sync delay] lazy force promise?
         promise-forced?)

;; For the kinds of value that a search cannot make up.
(define (make-no-instance tag)
  (%unsupported "a stream that comes from the client"))

;; Escapes

(struct escape (token results))
(struct token (place))

(define (call/ec receiver)
  (define own (token (%place)))
  (uses handler)
  (%catch (receiver (λ results (%throw error (escape own results) "an escape is used after its extent" #f)))
          fault
          (let ([thrown (%payload fault #f)])
            (if (and (escape? thrown) (%identical (escape-token thrown) own))
                (list->results (escape-results thrown))
                (%rethrow fault)))))

(define (list->results all)
  (if (has-exactly? all 1) (%car all) (%construct-from multiple all)))

(define (call/cc receiver [prompt absent])
  (need (absent? prompt) "a prompt tag")
  (define is-within #t)
  (call/ec
   (λ (leave)
     (dynamic-wind
      void
      (λ ()
        (receiver (λ results
                    (unless is-within (%unsupported "going back into a continuation"))
                    (apply-any leave results))))
      (λ () (set! is-within #f))))))

(define call-with-escape-continuation call/ec)
(define call-with-current-continuation call/cc)
(define-syntax-rule (let/ec name body ...) (call/ec (λ (name) body ...)))
(define-syntax-rule (let/cc name body ...) (call/cc (λ (name) body ...)))

(define (dynamic-wind before during after)
  (each (λ (f) (need-taking f 0)) (list before during after))
  (before)
  (begin0 (%catch (during) fault (begin (after) (%rethrow fault)))
          (after)))

;; Parameters

(struct parameter callable (cell guard) #:maker make-unknown-parameter)

;; The client's may run any code when it is set or read.
(define (make-unknown-parameter tag)
  (cond [(proving?) (derived-parameter (%new-cell (%any any)) (new-unknown-function 2 #f) (new-unknown-function 2 #f))]
        [else (%doubt "the client's parameters were given no guards")
              (made-by-client 'make-parameter (λ (v) (parameter (%new-cell v) #f)) (unknowns 1))]))

(define (make-parameter value [guard #f] [name 'parameter-procedure] [realm 'racket])
  (need-symbol name)
  (need-symbol realm)
  (parameter (make-cell value) (and guard (need-taking guard 1))))

(struct derived-parameter parameter (view))

(define (make-derived-parameter p guard view)
  (need (parameter? p) "a parameter")
  (each (λ (f) (need-taking f 1)) (list guard view))
  (derived-parameter (parameter-cell p) (λ (v) (guarded-for p (guard v))) (λ (v) (view (as-seen-through p v)))))

(define (as-seen-through p v) (dispatch p [derived-parameter ((derived-parameter-view p) v)] [else v]))

(define (guarded-for p value)
  (need (parameter? p) "a parameter")
  (if (parameter-guard p) ((parameter-guard p) value) value))

(define (call-parameter p arguments)
  (cond [(%null? arguments) (as-seen-through p (cell-ref (parameter-cell p)))]
        [(%null? (%cdr arguments))
         (let ([value (guarded-for p (%car arguments))])
           (%if-used symbolic-values (unlifted-write (parameter-cell p) value) (set-cell! (parameter-cell p) value)))]
        [else (refuse-arity)]))

(define (with-cell cell value body)
  (define old (cell-ref cell))
  (set-cell! cell value)
  (begin0 (%catch (body) fault (begin (set-cell! cell old) (%rethrow fault)))
          (set-cell! cell old)))

(define (with-parameters settings body)
  (if (%null? settings)
      (body)
      (let ([p (%car (%car settings))])
        (let ([value (guarded-for p (%cdr (%car settings)))])
          (with-cell (parameter-cell p) value (λ () (with-parameters (%cdr settings) body)))))))

(define-syntax-rule (parameterize ([p value] ...) body ...)
  (with-parameters (list (%cons p value) ...) (λ () body ...)))

(define-syntax parameterize*
  (syntax-rules ()
    [(_ () body ...) (let () body ...)]
    [(_ (first more ...) body ...) (parameterize (first) (parameterize* (more ...) body ...))]))

;; Promises. The cell holds a function until it holds a list of the value.

(struct promise (cell) #:maker make-unknown-promise)

(define (make-unknown-promise tag)
  (cond [(proving?) (promise (make-cell (if (either) (list (%any any)) (new-unknown-function 1 #f))))]
        [else (%doubt "the client's promises were made only to give a value")
              (let* ([v (%any any)] [made (delay v)]) (%note (list 'made made 'delay (list v))) made)]))

(define-syntax-rule (delay body ...) (promise (make-cell (λ () body ...))))
(define-syntax-rule (lazy body ...) (delay (force (let () body ...))))

;; One under a contract, which `view` checks.
(struct viewed-promise promise (raw view))

(define (promise-forced? p) (%pair? (%read-cell (promise-cell p))))

(define (force v)
  (dispatch v [viewed-promise ((viewed-promise-view v) (force (viewed-promise-raw v)))] [else (force-plain v)]))

(define (force-plain v)
  (if (promise? v)
      (let ([held (%read-cell (promise-cell v))])
        (if (%pair? held)
            (%car held)
            (let ([value (held)])
              (%write-cell (promise-cell v) (list value))
              value)))
      v))
