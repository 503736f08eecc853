;; Holes and grammars, and the code that a solution makes of them.
;;
;; A hole's constants are named by its place in the source and by its context: the places of the uses
;; of grammars that lead to it, innermost first. In annotated source, each list begins with its place.

(provide-in rosette ?? choose choose* define-synthax define-grammar define-simple-grammar
            current-grammar-depth generate-forms print-forms [syntax->datum form-datum] [syntax? is-form?])

(define (choose* first . rest)
  (define name (if (has-exactly? rest 1) 'x? 'xi?))
  (let next ([first first] [rest rest])
    (if (or (%null? rest) (fresh-constant name boolean?)) first (next (%car rest) (%cdr rest)))))

;; For each path along which a hole has been evaluated, how to write it for a solution.
(define hole-writers (%new-cell '()))
;; Each constant of a hole, with the place in a module's form that it comes from.
(define hole-constants (%new-cell '()))

;; The paths of the uses that took a `#:base`.
(define paths-at-base (%new-cell '()))

(define (has-path? cell path) (some? (λ (it) (%equal it path)) (%read-cell cell)))

(define (writer-at path) (assf (λ (it) (%equal it path)) (%read-cell hole-writers)))
(define (register! path writer) (unless (writer-at path) (remember! hole-writers (%cons path writer))))

(define (hole-constant name path type) (make-constant name (spaced (each number->string path)) type))

(define (new-hole-constant name path type)
  (define made (hole-constant name path type))
  (remember! hole-constants (%cons made (last path)))
  made)

(define (value-in sol constant) (%cdr (%car (completed (bindings-of sol) (list constant)))))

(define-syntax ??
  (syntax-rules ()
    [(_) (?? integer?)]
    [(_ type) (constant-hole (%cons (%site-key) (%context)) type)]))

(define (constant-hole path type)
  (register! path (λ (operands path sol names) (value-in sol (hole-constant '?? path type))))
  (new-hole-constant '?? path type))

(define-syntax-rule (choose alternative ...) (choice-hole (%cons (%site-key) (%context)) (list (λ () alternative) ...)))

(define (chosen-among alternatives is-chosen take)
  (let next ([left alternatives] [at 0])
    (if (or (%null? (%cdr left)) (is-chosen (%text-append (%number-to-text at) "$choose")))
        (take (%car left))
        (next (%cdr left) (+ at 1)))))

(define (choice-hole path alternatives)
  (register! path
             (λ (operands path sol names)
               (chosen-among operands
                             (λ (name) (value-in sol (hole-constant name path boolean?)))
                             (λ (node) (generated node (%cdr path) sol names)))))
  (chosen-among alternatives (λ (name) (new-hole-constant name path boolean?)) (λ (alternative) (alternative))))

;; `names` gives the code that stands for each parameter of a grammar. A use that was never evaluated
;; is left as it is, which also ends a recursion.
(define (generated node context sol names)
  (define writer (and (%pair? node) (writer-at (%cons (%car node) context))))
  (cond [writer ((%cdr writer) (cddr node) (%cons (%car node) context) sol names)]
        [(and (%pair? node) (list? node)) (each (λ (part) (generated part context sol names)) (%cdr node))]
        [else (let ([entry (assq node names)]) (if entry (%cdr entry) node))]))

(define-syntax define-synthax
  (syntax-rules ()
    [(_ (name parameter ... depth) #:base base #:else other)
     (%if-names (parameter ...)
                (define-hole (name path parameter ... depth)
                  (recursion-writer '(parameter ... depth) (%annotated base) (%annotated other))
                  (cond [(<= depth 0) (remember! paths-at-base path) base] [else other]))
                (define-syntax-rule (name parameter ... depth)
                  (%if-positive depth (template-hole other) (template-hole base))))]
    [(_ (name parameter ...) body ...)
     (%if-names (parameter ...)
                (define-hole (name path parameter ...) (macro-writer '(parameter ...) (%annotated (body ...))) body ...)
                (define-syntax-rule (name parameter ...) (template-hole (let () body ...))))]
    [(_ name ([pattern template] ...)) (define-syntax name (syntax-rules () [pattern (template-hole template)] ...))]
    [(_ name ([pattern template] ...) writer)
     (define-syntax name (syntax-rules () [pattern (hole-written-by unwritten-hole template)] ...))]))

;; A use of a macro, which stands for its template with the operands put in.
(define-syntax-rule (template-hole template)
  (hole-written-by (λ (operands path sol names) (generated (%annotated template) path sol names)) template))

(define-syntax-rule (hole-written-by writer template)
  (let ([path (%cons (%site-key) (%context))]) (register! path writer) (%in-context path template)))

(define (unwritten-hole operands path sol names) (%unsupported "a hole with its own way of writing code"))

(define-syntax-rule (define-hole (name path parameter ...) writer body ...)
  (begin
    (define (expansion path parameter ...)
      (register! path writer)
      (%in-context path body ...))
    (define-syntax-rule (name . operands) (expansion (%cons (%site-key) (%context)) . operands))))

(define ((recursion-writer parameters base other) operands path sol names)
  (define (argument name operand) (%cons name (generated operand (%cdr path) sol names)))
  (generated (if (has-path? paths-at-base path) base other) path sol (map argument parameters operands)))

(define ((macro-writer parameters body) operands path sol names)
  (list* 'let
         (map (λ (name operand) (list name (generated operand (%cdr path) sol names))) parameters operands)
         (each (λ (form) (generated form path sol '())) (%cdr body))))

;; Grammars. Their arguments are evaluated at each use.

(define current-grammar-depth (make-parameter 0))

(define-syntax-rule (define-simple-grammar (name parameter ...) body) (define-grammar (name parameter ...) [name body]))

(define-syntax-rule (define-grammar (name parameter ...) [clause body] ...)
  (begin
    (define (grammar path start depth arguments)
      (define-syntax parameter
        (syntax-id-rules ()
          [(_ . operands) (((%cdr (assq 'parameter arguments))) . operands)]
          [_ ((%cdr (assq 'parameter arguments)))]))
      ...
      (define-syntax-rule (clause) (derive clauses 'clause (%cons (%site-key) (%context))))
      ...
      (define clauses (list (list 'clause (%annotated body) (λ (path) (%in-context path body))) ...))
      (start-grammar clauses '(parameter ...) path start depth))
    (define-syntax-rule (name . operands) (grammar-use grammar (parameter ...) () #f (current-grammar-depth) . operands))))

(define-syntax grammar-use
  (syntax-rules ()
    [(_ grammar (parameter more ...) (argument ...) start depth operand . rest)
     (grammar-use grammar (more ...) (argument ... (%cons 'parameter (λ () operand))) start depth . rest)]
    [(_ grammar () arguments start depth #:depth new . rest) (grammar-use grammar () arguments start new . rest)]
    [(_ grammar () arguments start depth #:start new . rest) (grammar-use grammar () arguments 'new depth . rest)]
    [(_ grammar () (argument ...) start depth) (grammar (%cons (%site-key) (%context)) start depth (list argument ...))]))

(define (start-grammar clauses parameters path start depth)
  (define clause (if start (or (assq start clauses) (refuse "the name of a clause")) (%car clauses)))
  (register! path
             (λ (operands path sol names)
               (define (argument name operand) (%cons name (generated operand (%cdr path) sol names)))
               (generated (cadr clause) path sol (map argument parameters (take operands (length parameters))))))
  (within-depth depth clause path))

(define (derive clauses name path)
  (define clause (assq name clauses))
  (register! path (λ (operands path sol names) (generated (cadr clause) path sol names)))
  (within-depth (current-grammar-depth) clause path))

(define (within-depth depth clause path)
  (assert (>= depth 0))
  (with-cell (parameter-cell current-grammar-depth) (- depth 1) (λ () ((caddr clause) path))))

;; Code

(struct syntax-object (datum place)
  #:property prop:custom-write
  (λ (self port mode)
    (define place (syntax-object-place self))
    (fprintf port "#<syntax~a ~s>" (if place (%text-append ":" place) "") (syntax-object-datum self))))

(define (is-form? v) (syntax-object? v))
(define (form-datum v) (syntax-object-datum v))

(define (generate-forms sol)
  (define places
    (filter-map (λ (entry) (and (binding-of (%car entry) (bindings-of sol)) (%cdr entry))) (%read-cell hole-constants)))
  (filter-map (match-lambda
                [(list start end place node)
                 (and (some? (λ (at) (<= start at end)) places) (syntax-object (generated node '() sol '()) place))])
              (%source-forms)))

(define (print-forms sol)
  (for ([form (in-list (generate-forms sol))])
    (displayln (syntax-object-place form))
    (displayln (laid-out (syntax-object-datum form) 0))))

(define (code-text datum)
  (define marks '((quote . "'") (quasiquote . "`") (unquote . ",") (unquote-splicing . ",@")))
  (cond [(not (list? datum)) (shown datum 'write)]
        [(and (has-exactly? datum 2) (assq (%car datum) marks))
         => (λ (mark) (%text-append (%cdr mark) (code-text (cadr datum))))]
        [else (bracketed (each code-text datum))]))

;; What does not fit on its line has each operand on one of its own.
(define (laid-out datum column)
  (define flat (code-text datum))
  (if (or (<= (+ column (%text-length flat)) 79) (not (list? datum)) (not (has-at-least? datum 3)))
      flat
      (let* ([kept (if (memq (car datum) '(define if let let* lambda λ when unless case)) 2 1)]
             [inner (+ column kept)]
             [break (%text-append "\n" (make-string inner #\space))]
             [on-own-line (λ (part) (%text-append break (laid-out part inner)))])
        (string-append "(" (spaced (each (λ (part) (laid-out part (+ column 1))) (take datum kept)))
                       (string-append* (each on-own-line (drop datum kept)))
                       ")"))))
