;; The structure types that a client declares: subtypes of the module's, and types with its properties.
;;
;; For each there is a type in the search, whose last part is the association list of the properties
;; that the client chose.

;; Marks a search that has such a type.
(struct derived ())

;; What such a type has among its properties.
(define chosen-by-client (property 'chosen-by-client #f #f))

(define (clients-property key v all)
  (and (keyword-entry chosen-by-client all) (keyword-entry key (last-part v))))

;; `parent` is false, or `(index any-instance count is-public . constructor)`.
(define (make-derived tag parent)
  (uses derived)
  ;; It may compare itself in any way, and so is compared as values of unknown identity are.
  (uses own-equality)
  ;; A witness with no type of its own is the plainer one.
  (when (and (seeking?) (not (and (either) (either)))) (%abandon))
  (define operands (unknowns (if parent (caddr parent) 0)))
  (define inherited (if parent (parts-of (parent-instance parent operands)) '()))
  (define chosen (append-map chosen-property (implementable parent)))
  (when (and (not parent) (%null? chosen)) (%abandon))
  (define properties (append-map (λ (it) (property-entries (cadr it) (cadddr it) 0 '())) chosen))
  (define made (%construct-at tag (append inherited (list properties))))
  (%note (list 'derived made (and parent (%car parent)) operands (each (λ (it) (%cons (%car it) (cddr it))) chosen)))
  made)

;; Where the client has the constructor, the fields may be those of any instance that it has.
(define (parent-instance parent operands)
  (if (and (proving?) (cadddr parent))
      ((cadr parent))
      (let ([made (quietly (apply-any ((cddddr parent)) operands))])
        (when (proving?)
          (%forget made)
          (each (λ (part) (when (%is internal part) (%write-cell part (%any any)))) (parts-of made)))
        made)))

;; Each is `(path . property)`.
(define (implementable parent)
  (append (filter (λ (it) (property? (%cdr it)))
                  (each (λ (export) (%cons (list 'export (%car export)) ((%cdr export)))) (world-constants (the-world))))
          (%if-used asks-procedure (if parent (list (%cons 'prop:procedure prop:procedure)) '()) '())))

;; None, or one `(path property has-methods value)`.
(define (chosen-property candidate)
  (define key (%cdr candidate))
  (define (method declared) (if (either) '() (list (%cons (%car declared) (unknown-method (%cdr declared))))))
  (cond [(either) '()]
        [(property-methods key) (list (list (%car candidate) key #t (append-map method (property-methods key))))]
        [(eq? (property-name key) 'procedure) (list (list (%car candidate) key #f (new-unknown-function -2 #f)))]
        [else (list (list (%car candidate) key #f (%any any)))]))

(define (unknown-method formals)
  (let next ([formals formals] [least 0] [most 0] [takes-keywords #f])
    (cond [(not (%pair? formals)) (new-unknown-function (mask-between least (and (%null? formals) most)) takes-keywords)]
          [(keyword? (%car formals)) (next (cddr formals) least most #t)]
          [else (next (%cdr formals) (if (%pair? (%car formals)) least (+ least 1)) (+ most 1) takes-keywords)])))

;; For the test of one of Racket's interfaces that has failed so far: the client may have implemented it.
(define (of-clients-type? v)
  (%if-used searching
            (and (not (%is-concrete v)) (%is-inert v) (%is data v) (not (%pair? v)) (not (%null? v)) (either)
                 (%unsupported "a client's own sequence, dictionary, set, contract or break"))
            #f))
