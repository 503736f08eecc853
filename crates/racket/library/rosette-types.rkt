;; Rosette's types. That of a bitvector or of a function is made once for each sort, and is opaque so
;; that two are never merged into one.

(provide-in rosette type-of type? type-cast solvable? bitvector bitvector? bitvector-size ~> function? fv?
            [@boolean? boolean?] [@integer? integer?] [@real? real?])

(struct made-type (sort)
  #:property prop:procedure
  (λ (self v) (for/all ([v v]) (same-terms? (sort-of-value v) (made-type-sort self))))
  #:property prop:custom-write (λ (self port mode) (display (sort-text (made-type-sort self)) port)))

(define types-made (%new-cell '()))

(define (type-of-sort sort)
  (uses symbolic-values)
  (cond [(eq? sort 'boolean) boolean?]
        [(eq? sort 'integer) integer?]
        [(eq? sort 'real) real?]
        [(findf (λ (type) (%equal (made-type-sort type) sort)) (%read-cell types-made))]
        [else (remember! types-made (made-type sort))
              (%car (%read-cell types-made))]))

(define (sort-of-type type)
  (cond [(%is-symbolic type) #f]
        [(%identical type boolean?) 'boolean]
        [(%identical type integer?) 'integer]
        [(%identical type real?) 'real]
        [else (and (made-type? type) (made-type-sort type))]))

(define (sort-of-value v) (if (table-function? v) (sort-of-type (table-function-type v)) (%sort-of v)))

(define (sort-text sort)
  (cond [(pair? sort) (string-join (each sort-text sort) "~>")]
        [(symbol? sort) (format "~a?" sort)]
        [else (format "(bitvector ~a)" sort)]))

(define (need-width size)
  (need (and (%is-concrete size) (exact-positive-integer? size)) "an exact positive integer")
  size)

(define (bitvector size) (type-of-sort (need-width size)))
(define (bitvector? v) (exact-integer? (sort-of-type v)))
(define (function? v) (pair? (sort-of-type v)))
(define (solvable? v) (and (sort-of-type v) #t))

(define (bitvector-size type)
  (for/all ([type type]) (if (bitvector? type) (made-type-sort type) (refuse "a type of bitvectors"))))

(define (~> first second . rest)
  (define sorts (each sort-of-type (list* first second rest)))
  (need (all? (λ (sort) (and sort (not (pair? sort)))) sorts) "a primitive solvable type")
  (type-of-sort sorts))

(define (unsolvable-types) (list list? pair? vector? box? procedure?))
(define (type? v) (or (solvable? v) (is-among? v (%cons any/c (unsolvable-types)))))

(define (type-of first . rest)
  (define (common a b)
    (cond [(%identical a b) a]
          [(all? (λ (type) (is-among? type (list integer? real?))) (list a b)) real?]
          [else any/c]))
  (define (own v)
    (cond [(union? v) (apply-any type-of (union-values v))]
          [(sort-of-value v) => type-of-sort]
          [else (or (findf (λ (type) (%same-term (type v) #t)) (unsolvable-types)) any/c)]))
  (fold common (own first) (each own rest)))

(define (type-cast type v [caller #f])
  (for/all ([v v])
    (need (type v) "a value of the type")
    (if (and (term? v) (%identical type integer?)) (real->integer v) v)))

;; What a model gives for an unknown function. The last row serves for all other arguments.
(struct table-function (type rows)
  #:property prop:procedure
  (λ (self . arguments)
    (let look ([rows (table-function-rows self)])
      (if (or (%null? (%cdr rows)) (rosette-equal? arguments (drop-right (%car rows) 1)))
          (last (%car rows))
          (look (%cdr rows)))))
  #:property prop:custom-write (λ (self port mode) (fprintf port "(fv ~a)" (table-function-type self))))

(define (fv? v) (for/all ([v v]) (or (table-function? v) (pair? (%sort-of v)))))
