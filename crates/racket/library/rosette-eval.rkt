;; `eval`, for the code that synthesis gives: plain functions over a module's own names.

(provide-in rosette eval define-namespace-anchor namespace-anchor->namespace)

;; A namespace is a list of names, each with a function that gives its value.
(define-syntax-rule (define-namespace-anchor name) (define (name) (%namespace)))
(define (namespace-anchor->namespace anchor) (append (anchor) (built-in-names)))

(define-syntax-rule (names-of [outer inner] ... (same ...))
  (list (%cons 'outer (λ () inner)) ... (%cons 'same (λ () same)) ...))

(define (built-in-names)
  (names-of [+ rosette+] [* rosette*] [equal? rosette-equal?] [eq? rosette-eq?] [|| logical-or] [=> logical-implies]
            (- / = < > <= >= add1 sub1 abs min max quotient remainder modulo zero? even? odd? not ! && void list cons car
             cdr null? length assert assume sat? unsat? bv bveq bvadd bvsub bvmul bvneg bvnot bvand bvor bvxor bvshl
             bvlshr bvashr bvudiv bvsdiv bvurem bvsrem bvslt bvsle bvult bvule)))

(define (eval datum namespace) (evaluated (if (is-form? datum) (form-datum datum) datum) '() namespace))

;; `locals` has the cell of each variable.
(define (evaluated form locals namespace)
  (define (inner form) (evaluated form locals namespace))
  (define (with names all) (append (map (λ (name v) (%cons name (make-cell v))) names all) locals))
  (match form
    [(? symbol? name)
     (cond [(assq name locals) => (λ (entry) (%read-cell (%cdr entry)))]
           [(assq name namespace) => (λ (entry) ((%cdr entry)))]
           [else (%unsupported "a name or form of this code in `eval`")])]
    [(list 'quote datum) datum]
    [(list 'if test then otherwise) (if (inner test) (inner then) (inner otherwise))]
    [(list* 'and tests) (all? inner tests)]
    [(list* 'or tests) (some? inner tests)]
    [(list* 'begin body) (evaluated-body body locals namespace)]
    [(list 'set! name value) (%write-cell (%cdr (assq name locals)) (inner value))]
    [(list* (or 'lambda 'λ) names body) (λ arguments (evaluated-body body (with names arguments) namespace))]
    [(list* 'let (? list? clauses) body)
     (evaluated-body body (with (map car clauses) (map (λ (clause) (inner (cadr clause))) clauses)) namespace)]
    [(list 'verify body) (verify (inner body))]
    [(list 'solve body) (solve (inner body))]
    [(cons callee operands) (let ([f (inner callee)]) (apply-any f (map inner operands)))]
    [_ form]))

(define (evaluated-body forms outer namespace)
  (define steps
    (map (match-lambda
           [(list* 'define (cons name formals) body) (%cons name (list* 'lambda formals body))]
           [(list 'define name value) (%cons name value)]
           [form (%cons #f form)])
         forms))
  (define locals (append (filter-map (λ (step) (and (%car step) (%cons (%car step) (make-cell #f)))) steps) outer))
  (fold (λ (step last)
          (let ([value (evaluated (%cdr step) locals namespace)])
            (if (%car step) (%write-cell (%cdr (assq (%car step) locals)) value) value)))
        (%void)
        steps))
