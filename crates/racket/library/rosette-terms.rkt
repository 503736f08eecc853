;; Looking into terms and unions: as data, by patterns and as text.

(provide-in rosette term->datum term-type term=? [term term-pattern] [constant constant-pattern]
            [expression expression-pattern] [union union-pattern] [match rosette-match]
            [match* rosette-match*] [match-lambda rosette-match-lambda] [destruct rosette-match]
            [destruct* rosette-match*] [destruct-lambda rosette-match-lambda])

(define (operator-name operator operands)
  (case operator
    [(and) '&&]
    [(or) '||]
    [(not) '!]
    [(=) (case (%sort-of (%car operands)) [(boolean) '<=>] [(integer real) '=] [else 'bveq])]
    [(distinct) 'distinct?]
    [(is_int) 'int?]
    [(to_int) 'real->integer]
    [(zero_extend) 'zero-extend]
    [(sign_extend) 'sign-extend]
    [(ubv_to_int) 'bitvector->natural]
    [(sbv_to_int) 'bitvector->integer]
    [(int_to_bv) 'integer->bitvector]
    [else operator]))

;; The operator and the operands, as Rosette has them.
(define (term-form v)
  (match-define (cons operator operands) (%term-parts v))
  (%cons (operator-name operator operands)
         (case operator
           [(extract) (append (%cdr operands) (list (%car operands)))]
           [(zero_extend sign_extend int_to_bv) (list (%car operands) (bitvector (cadr operands)))]
           [(forall exists) (list (drop-right operands 1) (last operands))]
           [else operands])))

(define (term->datum v)
  (cond [(constant? v) (string->symbol (constant-name v))]
        [(term? v) (map term->datum (term-form v))]
        [else v]))

(define (term-type v) (if (term? v) (type-of v) (refuse "a term")))
(define (term=? a b) (and (term? a) (%same-term a b)))

;; Patterns

(define-syntax rosette-match
  (syntax-rules ()
    [(_ subject [pattern body ...] ...)
     (if-of-unions (pattern ...)
                   (match subject [pattern body ...] ...)
                   (on-each-member subject (λ (v) (match v [pattern body ...] ...))))]))

;; A pattern that asks for a union must be shown it whole.
(define-syntax if-of-unions
  (syntax-rules (? union? union-pattern)
    [(_ () then otherwise) otherwise]
    [(_ ((? union? . inner) . more) then otherwise) then]
    [(_ ((union-pattern . inner) . more) then otherwise) then]
    [(_ (other . more) then otherwise) (if-of-unions more then otherwise)]))

(define-syntax-rule (rosette-match-lambda clause ...) (λ (subject) (rosette-match subject clause ...)))
(define-syntax-rule (rosette-match* (subject ...) clause ...) (match-members (subject ...) () clause ...))

(define-syntax match-members
  (syntax-rules ()
    [(_ () ([name subject] ...) clause ...)
     (let ([name subject] ...) (with-members (name ...) (match* (name ...) clause ...)))]
    [(_ (subject more ...) (named ...) clause ...) (match-members (more ...) (named ... [v subject]) clause ...)]))

(define-match-expander union-pattern
  (syntax-rules (:)
    [(_ : [guard value] ...) (union-pattern (list-no-order (cons guard value) ...))]
    [(_ contents) (? union? (app union-contents contents))]
    [(_ contents type) (? union? (app union-contents contents) (app type-of type))])
  (syntax-id-rules () [(_ . members) (union-of . members)] [_ union-of]))

(define (union-of . members) (over-guarded members identity))

(define-match-expander term-pattern
  (syntax-rules () [(_ content type) (? term? (app term-content content) (app type-of type))]))

(define-match-expander constant-pattern
  (syntax-rules () [(_ id type) (? constant? (term-pattern id type))])
  (syntax-id-rules () [(_ . operands) (constant-for . operands)] [_ constant-for]))

(define-match-expander expression-pattern
  (syntax-rules () [(_ . parts) (? expression? (app term-content (list . parts)))])
  (syntax-id-rules () [(_ . operands) (expression-for . operands)] [_ expression-for]))

;; Each constant that a program has made with an identifier of its own, and that identifier.
(define identifiers (%new-cell '()))

(define (constant-for id type)
  (define name (string-join (each ~a/1 (if (list? id) id (list id))) "$"))
  (define made (named-constant name (identity-of id) type))
  (remember! identifiers (%cons made id))
  made)

(define (expression-for operator . operands) (apply-any operator operands))

(define (term-content v)
  (cond [(expression? v) (let ([form (term-form v)]) (%cons (operator-called (%car form)) (%cdr form)))]
        [(binding-of v (%read-cell identifiers)) => cdr]
        [else (syntax-object (string->symbol (constant-name v)) #f)]))

(define (operator-called name)
  (define (ite test then otherwise) (if test then otherwise))
  (define (app f . arguments) (apply-any f arguments))
  (define operators
    (names-of [+ rosette+] [* rosette*] [|| logical-or]
              (ite app ! && <=> = < <= - / quotient remainder modulo int? real->integer distinct? forall exists
               bveq bvslt bvsle bvult bvule bvnot bvneg bvand bvor bvxor bvadd bvmul bvshl bvlshr bvashr
               bvudiv bvsdiv bvurem bvsrem bvsmod concat extract sign-extend zero-extend
               bitvector->integer bitvector->natural integer->bitvector)))
  ((%cdr (assq name operators))))

;; Printing

(define (bits-text v)
  (define width (%sort-of v))
  (define is-hex (zero? (modulo width 4)))
  (define digits (number->string (+ (bitvector->natural v) (expt 2 width)) (if is-hex 16 2)))
  (format "(bv #~a~a ~a)" (if is-hex "x" "b") (substring digits 1) width))

;; A term shares its parts, and could take for ever to print whole.
(define widest-term 256)

(define (symbolic-text v mode)
  (let spell ([v v] [room widest-term])
    (define (followed-by text parts)
      (cond [(%null? parts) (%text-append text ")")]
            [(<= room (%text-length text)) (%text-append text " ...)")]
            [else (followed-by (string-append text " " (spell (%car parts) (- room (%text-length text) 1)))
                               (%cdr parts))]))
    (cond [(union? v)
           (let ([entry (λ (it) (format "[~a ~a]" (spell (%car it) room) (spell (%cdr it) room)))])
             (bracketed (%cons "union" (each entry (%members v)))))]
          [(constant? v) (constant-name v)]
          [(term? v) (let ([form (term-form v)])
                       (followed-by (format "(~s" (%car form)) (%cdr form)))]
          [(%is term v) (bits-text v)]
          [else (text-of v 'display)])))

;; Rosette prints its operators and types by their bare names.
(define (operator-text v)
  (define (is-bare? name)
    (or (memq name '(+ * - / = < <= > >= quotient remainder modulo abs ! && <=> distinct? ite app int?
                     concat extract boolean? integer? real? list? pair? vector? box? procedure?))
        (and name (string-prefix? (symbol->string name) "bv"))))
  (cond [(%identical v any/c) "any/c"]
        [(not (and (plain-function? v) (%is-built-in v))) #f]
        [(%identical v logical-or) "||"]
        [(%identical v logical-implies) "=>"]
        [else (and (is-bare? (name-of v)) (symbol->string (name-of v)))]))
