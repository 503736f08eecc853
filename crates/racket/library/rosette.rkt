;; Rosette's values: symbolic constants, unions and operators. The machine merges branches and lifts
;; the primitives, so most of Racket's library works on these as it is.

(provide-in rosette define-symbolic define-symbolic* [equal? rosette-equal?] [eq? rosette-eq?]
            [+ rosette+] [* rosette*] [min rosette-min] [max rosette-max] [gcd rosette-gcd]
            [lcm rosette-lcm] int? real->integer integer->real [procedure-rename rosette-procedure-rename]
            ! && [|| logical-or] [=> logical-implies] <=> distinct? forall exists for/all for*/all
            term? constant? expression? union? union-contents union-guards union-values symbolics
            concrete? symbolic? terms terms-count with-terms clear-terms! gc-terms!)

;; Marks a program that makes symbolic values.
(struct symbolic-values ())

;; Adds to a cell's list, whether or not the branch that does so is taken.
(define (remember! cell v) (%force-cell cell (%cons v (%read-cell cell))))

;; Constants. What follows a null character in a name only tells constants apart.

(define constants-made (%new-cell '()))
(define fresh-constants (%new-cell 0))

(define (make-constant name identity type)
  (uses symbolic-values)
  (%symbol (format "~a\0~a" name identity) (or (sort-of-type type) (refuse "a solvable type"))))

(define (named-constant name identity type)
  (define made (make-constant name identity type))
  (remember! constants-made made)
  made)

;; Each value that has named a constant, after its number.
(define identities (%new-cell '()))

(define (identity-of key)
  (define known (%read-cell identities))
  (cond [(findf (λ (entry) (same-terms? (%cdr entry) key)) known) => car]
        [else (remember! identities (%cons (length known) key)) (length known)]))

(define (fresh-constant name type)
  (define number (%read-cell fresh-constants))
  (%force-cell fresh-constants (+ number 1))
  (named-constant (format "~a$~a" name number) "" type))

;; A function without free variables is the same only for one expansion of one form.
(define-syntax-rule (this-definition) (identity-of (λ () #f)))

(define-syntax define-symbolic
  (syntax-rules ()
    [(_ name type #:length count)
     (define name
       (build-list count (λ (at) (named-constant (format "~a$~a" 'name at) (this-definition) type))))]
    [(_ name ... type) (begin (define name (named-constant 'name (this-definition) type)) ...)]))

(define-syntax define-symbolic*
  (syntax-rules ()
    [(_ name type #:length count) (define name (build-list count (λ (at) (fresh-constant 'name type))))]
    [(_ name ... type) (begin (define name (fresh-constant 'name type)) ...)]))

(define (constant-text v) (cadr (%term-parts v)))
(define (constant-name v) (let ([text (constant-text v)]) (substring text 0 (%text-find text "\0"))))

;; Terms are never forgotten, so there is no cache to manage.
(define (terms) (reverse (%read-cell constants-made)))
(define (terms-count) (length (terms)))
(define (clear-terms! [which #f]) (%force-cell constants-made '()) (%void))
(define (gc-terms!) (%void))
(define-syntax-rule (with-terms part ... last) (begin part ... last))

;; Unions

(define (union? v) (and (%members v) #t))
(define (term? v) (and (%is-symbolic v) (not (%members v))))
(define (constant? v) (and (term? v) (eq? (%car (%term-parts v)) 'symbol)))
(define (expression? v) (and (term? v) (not (constant? v))))
(define (union-contents v) (or (%members v) (refuse "a union")))
(define (union-guards v) (each car (union-contents v)))
(define (union-values v) (each cdr (union-contents v)))
(define (symbolics v) (%symbols v))
(define (concrete? v) (%null? (%symbols v)))
(define (symbolic? v) (%pair? (%symbols v)))

(define (over-guarded members f)
  (cond [(%null? members) (assert #f)]
        [(%null? (%cdr members)) (f (cdar members))]
        [(caar members) (f (cdar members))]
        [else (over-guarded (%cdr members) f)]))

(define (for-members v f) (let ([members (%members v)]) (if members (over-guarded members f) (f v))))

(define (for-leaves v f)
  (for-members v (λ (v)
                   (match (and (term? v) (%term-parts v))
                     [(list 'ite test then otherwise) (if test (for-leaves then f) (for-leaves otherwise f))]
                     [_ (f v)]))))

;; Nothing is run, and nothing asserted, where `v` is none of them.
(define (for-listed v all same? f)
  (define results (%new-cell '()))
  (for ([it all])
    (define guard (same? v it))
    (when guard (remember! results (%cons guard (f it)))))
  (over-guarded (reverse (%read-cell results)) identity))

;; For an integer that must be at least 0 and less than `end`.
(define (for-below v end f)
  (define (each-position v)
    (need (and (integer? v) (<= 0 v) (< v end)) "an integer within the range")
    (for-listed v end = f))
  (if (%is-symbolic v) (for-members v each-position) (f v)))

;; These leave a program without symbolic values as it is, so that it can still be searched.
(define (apply-to-members f arguments)
  (%if-used symbolic-values
            (let ([at (index-where arguments union?)])
              (if at
                  (for/all ([v (list-ref arguments at)]) (apply-to-members f (list-set arguments at v)))
                  (apply-any f arguments)))
            (apply-any f arguments)))

;; The function, for each member of each argument that is a union.
(define-syntax-rule (by-members f) (%named f (λ arguments (apply-to-members f arguments))))

;; The body, with each name bound again to a member of its value.
(define-syntax with-members
  (syntax-rules ()
    [(_ () body ...) (let () body ...)]
    [(_ (name more ...) body ...) (on-each-member name (λ (name) (with-members (more ...) body ...)))]))

(define-syntax for/all
  (syntax-rules ()
    [(_ ([name v]) body ...) (for-members v (λ (name) body ...))]
    [(_ ([name v #:exhaustive]) body ...) (for-leaves v (λ (name) body ...))]
    [(_ ([name v all]) body ...) (for/all ([name v all rosette-equal?]) body ...)]
    [(_ ([name v all same?]) body ...) (for-listed v all same? (λ (name) body ...))]))

(define-syntax for*/all
  (syntax-rules ()
    [(_ () body ...) (let () body ...)]
    [(_ (first more ...) body ...) (for/all (first) (for*/all (more ...) body ...))]))

(define (call-symbolic callee keywords arguments)
  (with-members (callee arguments)
    (if (%is term callee)
        (operate 'app (%cons callee (map as-sort (drop-right (%sort-of callee) 1) arguments)))
        (call-with-keywords callee keywords arguments))))

(define (as-sort sort v) (if (eq? sort 'integer) (type-cast integer? v) v))
(define rosette-procedure-rename (by-members procedure-rename))

;; What Rosette leaves to Racket takes a symbolic value for an object like any other.

(define (unlifted-test v)
  (when (%is-symbolic v)
    (%warn "a symbolic value decides a step of a loop, which is not lifted: it counts as true"))
  (or (%is-symbolic v) v))

(define (unlifted-operand v)
  (when (%is-symbolic v)
    (%warn "a symbolic value reaches an operation that is not lifted")
    (refuse "a concrete value"))
  v)

(define (unlifted-miss key)
  (unless (concrete? key)
    (%warn "a symbolic key reaches a hash table, which is not lifted: it equals only the very same term")))

(define (unlifted-write cell value)
  (when (%force-cell cell value)
    (%warn "this change is not lifted: it happens whether or not its symbolic branch is taken")))

(define (same-term? a b)
  (cond [(and (union? a) (union? b)) (same-terms? (%members a) (%members b))]
        [(or (%is-symbolic a) (%is-symbolic b)) (%same-term a b)]
        [else (%identical a b)]))

(define (same-terms? a b)
  (cond [(or (%is-symbolic a) (%is-symbolic b) (not (%is data a)) (not (%is data b))) (same-term? a b)]
        [(%if-used table (and (table? a) (table? b)) #f) (%if-used table (tables-equal? a b) #f)]
        [(not (and (%identical (%tag-of a) (%tag-of b)) (%identical (%part-count a) (%part-count b)))) #f]
        [(%is-transparent a) (andmap (λ (a b) (same-terms? (content a) (content b))) (parts-of a) (parts-of b))]
        [else (%identical a b)]))

(define (content slot) (if (%is-symbolic slot) slot (slot-ref slot)))

;; Operators

(define (operate name operands)
  (uses symbolic-values)
  (let ([at (index-where operands union?)])
    (if at
        (for-members (list-ref operands at) (λ (v) (operate name (list-set operands at v))))
        (%operate name operands))))

(define (need-boolean v) (with-members (v) (if (boolean? v) v (refuse "a boolean"))))

(define (! a) (not (need-boolean a)))
(define (&& . all) (uses symbolic-values) (%operate 'and (each need-boolean all)))
(define (logical-or . all) (not (apply-any && (each ! all))))
(define (logical-implies a b) (logical-or (! a) b))
(define (<=> a b) (operate '= (list (need-boolean a) (need-boolean b))))

(define (rosette-eq? a b) (uses symbolic-values) (%alike a b))

(define (rosette-equal? a b)
  (uses symbolic-values)
  (%if-used own-equality (if (holds-own-equality? a '()) (equal-by-members? a b) (%equal a b)) (%equal a b)))

;; Whether a part is one that the machine cannot compare. `cells` are those that lead to `v`.
(define (holds-own-equality? v cells)
  (cond [(%members v) => (λ (all) (some? (λ (it) (holds-own-equality? (%cdr it) cells)) all))]
        [(or (%is-symbolic v) (not (%is data internal v))) #f]
        [(%pair? v) (or (holds-own-equality? (%car v) cells) (holds-own-equality? (%cdr v) cells))]
        [(%is internal v) (and (not (is-among? v cells)) (holds-own-equality? (%read-cell v) (%cons v cells)))]
        [(%if-used table (table? v) #f) #t]
        [(%if-used guarded-cell (guarded-cell? v) #f) #t]
        [(%if-used equality-interface (own-comparison v) #f) #t]
        [else (and (%is-transparent v) (some? (λ (part) (holds-own-equality? part cells)) (parts-of v)))]))

(define (is-among? v all) (some? (λ (it) (%same-term it v)) all))

(define (equal-by-members? a b)
  (with-members (a b)
    (cond [(or (%is-symbolic a) (%is-symbolic b) (not (%is data a)) (not (%is data b))) (%equal a b)]
          [(not (and (%identical (%tag-of a) (%tag-of b)) (%identical (%part-count a) (%part-count b)))) #f]
          [(%if-used equality-interface (own-comparison a) #f)
           => (λ (same?) (and (same? a b equal-by-members?) #t))]
          [(%is-transparent a)
           (andmap (λ (a b) (equal-by-members? (content a) (content b))) (parts-of a) (parts-of b))]
          [else (same-terms? a b)])))

(define (distinct? . all)
  (define (class-of v) (let ([sort (%sort-of v)]) (if (eq? sort 'integer) 'real (and (not (pair? sort)) sort))))
  (cond [(not (has-at-least? all 2)) #t]
        [(all? (λ (v) (and (class-of v) (eqv? (class-of v) (class-of (%car all))))) all) (operate 'distinct all)]
        [else (&& (apply-any && (each (λ (v) (not (rosette-equal? (%car all) v))) (%cdr all)))
                  (apply-any distinct? (%cdr all)))]))

(define (quantified name constants body)
  (need (andmap constant? constants) "a list of symbolic constants")
  (operate name (append constants (list (need-boolean body)))))

(define (forall constants body) (quantified 'forall constants body))
(define (exists constants body) (quantified 'exists constants body))

;; Numbers

(define (gathered name f all)
  (%if-used symbolic-values (if (some? term? all) (operate name all) (apply-any f all)) (apply-any f all)))

(define rosette+ (%named + (λ all (gathered '+ + all))))
(define rosette* (%named * (λ all (gathered '* * all))))
(define-inline (rosette+/2 a b) (%add a b))
(define-inline (rosette*/2 a b) (%multiply a b))

;; Unlike Racket's, these give one of their operands as it is.
(define (least-by at-most? first rest) (fold (λ (next best) (if (at-most? best next) best next)) first rest))
(define rosette-min (%named min (λ (first . rest) (least-by <=/2 (need-real first) rest))))
(define rosette-max (%named max (λ (first . rest) (least-by >=/2 (need-real first) rest))))

;; On terms these would never end.
(define (rosette-gcd . all) (apply-any gcd (each concretely all)))
(define (rosette-lcm . all) (apply-any lcm (each concretely all)))

(define (int? v) (integer? v))
(define (real->integer v) (exact-floor v))
(define (integer->real v) (if (integer? v) v (refuse "an integer")))
