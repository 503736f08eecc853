;; Rosette's values: types, symbolic constants, terms and unions. The machine merges branches and
;; lifts the primitives, so most of Racket's library works on these as it is.

(provide-in rosette define-symbolic define-symbolic* [equal? rosette-equal?] [eq? rosette-eq?]
            [+ rosette+] [* rosette*] [match rosette-match] [destruct rosette-match]
            [list-ref rosette-list-ref] [vector-copy! rosette-vector-copy!] insert
            ! && [|| logical-or] [=> logical-implies] <=> distinct? forall exists for/all for*/all
            term? constant? expression? union? union-contents union-guards union-values symbolics
            concrete? symbolic? term->datum type-of type? solvable? ~> function? fv? terms with-terms
            clear-terms! gc-terms! [@boolean? boolean?] [@integer? integer?] [@real? real?]
            bitvector bitvector? bitvector-size bv bv? bveq bvslt bvsle bvsgt bvsge bvult bvule bvugt
            bvuge bvnot bvneg bvand bvor bvxor bvadd bvsub bvmul bvshl bvlshr bvashr bvudiv bvsdiv
            bvurem bvsrem bvsmod concat extract sign-extend zero-extend bitvector->integer
            bitvector->natural integer->bitvector bit lsb msb bvzero? bvadd1 bvsub1 bvsmin bvsmax
            bvumin bvumax bvrol bvror rotate-left rotate-right bitvector->bits bitvector->bool
            bool->bitvector)

;; Marks a program that makes symbolic values.
(struct symbolic-values ())

;; Types

(struct bitvector-type (size) #:transparent
  #:property prop:procedure (λ (self v) (for-members v (λ (v) (eqv? (%sort-of v) (bitvector-type-size self)))))
  #:property prop:custom-write (λ (self port mode) (fprintf port "(bitvector ~a)" (bitvector-type-size self))))

(struct function-type (types) #:transparent
  #:property prop:procedure (λ (self v) (for-members v (λ (v) (and (fv? v) (rosette-equal? (type-of v) self)))))
  #:property prop:custom-write
  (λ (self port mode) (display (string-join (map type-name (function-type-types self)) "~>") port)))

(define (bitvector size)
  (need (and (%is-concrete size) (exact-positive-integer? size)) "an exact positive integer")
  (bitvector-type size))

(define (bitvector? v) (bitvector-type? v))
(define (bitvector-size type) (bitvector-type-size type))
(define (function? v) (function-type? v))

(define (~> first second . rest)
  (define types (list* first second rest))
  (need (all? (λ (type) (and (solvable? type) (not (function? type)))) types) "a primitive solvable type")
  (function-type types))

(define (sort-of-type type)
  (cond [(%is-symbolic type) #f]
        [(%identical type boolean?) 'boolean]
        [(%identical type integer?) 'integer]
        [(%identical type real?) 'real]
        [(bitvector? type) (bitvector-size type)]
        [else (and (function? type) (map sort-of-type (function-type-types type)))]))

(define (type-of-sort sort)
  (case sort
    [(boolean) boolean?]
    [(integer) integer?]
    [(real) real?]
    [else (if (pair? sort) (function-type (map type-of-sort sort)) (bitvector-type sort))]))

(define (type-name type) (if (plain-function? type) (~a (object-name type)) (~a type)))
(define (solvable? type) (and (sort-of-type type) #t))
(define (any-type? v) #t)
(define (type? v) (or (solvable? v) (and (memq v (list list? pair? vector? box? procedure? any-type?)) #t)))

(define (type-of v)
  (cond [(%sort-of v) => type-of-sort]
        [(union? v) (let ([types (map type-of (union-values v))])
                      (or (findf (λ (type) (all? (λ (it) (rosette-equal? it type)) types)) types)
                          (if (all? real? (union-values v)) real? any-type?)))]
        [(table-function? v) (table-function-type v)]
        [else (or (findf (λ (type) (type v)) (list list? pair? vector? box? procedure?)) any-type?)]))

;; Constants. What follows a null character in a name only tells constants apart.

(define constants-made (%new-cell '()))
(define fresh-constants (%new-cell 0))

(define (make-constant name identity type)
  (uses symbolic-values)
  (%symbol (format "~a\0~a" name identity) (or (sort-of-type type) (refuse "a solvable type"))))

(define (named-constant name identity type)
  (define made (make-constant name identity type))
  (%force-cell constants-made (%cons made (%read-cell constants-made)))
  made)

(define (fresh-constant name type)
  (define number (%read-cell fresh-constants))
  (%force-cell fresh-constants (+ number 1))
  (named-constant (format "~a$~a" name number) "" type))

(define-syntax define-symbolic
  (syntax-rules ()
    [(_ name type #:length count)
     (define name (build-list count (λ (at) (named-constant (format "~a$~a" 'name at) (%site-key) type))))]
    [(_ name ... type) (begin (define name (named-constant 'name (%site-key) type)) ...)]))

(define-syntax define-symbolic*
  (syntax-rules ()
    [(_ name type #:length count) (define name (build-list count (λ (at) (fresh-constant 'name type))))]
    [(_ name ... type) (begin (define name (fresh-constant 'name type)) ...)]))

(define (constant-text v) (cadr (%term-parts v)))
(define (constant-name v) (let ([text (constant-text v)]) (substring text 0 (%text-find text "\0"))))

;; Terms are never forgotten, so there is no cache to manage.
(define (terms) (reverse (%read-cell constants-made)))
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

(define (for-listed v all f)
  (let ([members (map (λ (it) (%cons (rosette-equal? v it) it)) (sequence->list all))])
    (assert (apply-any logical-or (each car members)))
    (over-guarded members f)))

(define-syntax for/all
  (syntax-rules ()
    [(_ ([name v]) body ...) (for-members v (λ (name) body ...))]
    [(_ ([name v #:exhaustive]) body ...) (for-leaves v (λ (name) body ...))]
    [(_ ([name v all]) body ...) (for-listed v all (λ (name) body ...))]))

(define-syntax for*/all
  (syntax-rules ()
    [(_ () body ...) (let () body ...)]
    [(_ (first more ...) body ...) (for/all (first) (for*/all (more ...) body ...))]))

(define-syntax-rule (rosette-match subject clause ...) (for/all ([v subject]) (match v clause ...)))

(define (call-symbolic callee keywords arguments)
  (for*/all ([callee callee] [arguments arguments])
    (if (%is term callee) (operate 'app (%cons callee arguments)) (call-with-keywords callee keywords arguments))))

;; What Rosette leaves to Racket takes a symbolic value for an object like any other.

(define (unlifted-test v)
  (when (%is-symbolic v) (%warn "a symbolic value decides a step of a loop, which is not lifted: it counts as true"))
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

(define (need-boolean v) (if (boolean? v) v (refuse "a boolean")))

(define (! a) (not (need-boolean a)))
(define (&& . all) (uses symbolic-values) (%operate 'and (each need-boolean all)))
(define (logical-or . all) (not (apply-any && (each ! all))))
(define (logical-implies a b) (logical-or (! a) b))
(define (<=> a b) (operate '= (list (need-boolean a) (need-boolean b))))

(define (rosette-eq? a b) (uses symbolic-values) (%alike a b))

(define (rosette-equal? a b)
  (uses symbolic-values)
  (%if-used own-equality
            (if (and (%is-concrete a) (%is-concrete b)) (equal-by-parts? a b) (%equal a b))
            (%equal a b)))

(define (distinct? . all)
  (define (class-of v) (let ([sort (%sort-of v)]) (if (eq? sort 'integer) 'real (and (not (pair? sort)) sort))))
  (cond [(not (has-at-least? all 2)) #t]
        [(all? (λ (v) (and (class-of v) (eqv? (class-of v) (class-of (%car all))))) all) (operate 'distinct all)]
        [else (&& (apply-any && (each (λ (v) (not (rosette-equal? (%car all) v))) (%cdr all))) (apply-any distinct? (%cdr all)))]))

(define (quantified name constants body)
  (need (andmap constant? constants) "a list of symbolic constants")
  (operate name (append constants (list (need-boolean body)))))

(define (forall constants body) (quantified 'forall constants body))
(define (exists constants body) (quantified 'exists constants body))

(define (rosette+ . all) (if (some? term? all) (operate '+ all) (apply-any + all)))
(define (rosette* . all) (if (some? term? all) (operate '* all) (apply-any * all)))
(define-inline (rosette+/2 a b) (%add a b))
(define-inline (rosette*/2 a b) (%multiply a b))

(define (rosette-list-ref l index)
  (if (%is-symbolic index)
      (for/all ([l l]) (%part-at (%construct-from slots l) index))
      (list-ref l index)))

(define (insert l index v) (append (take l index) (%cons v (drop l index))))

(define (rosette-vector-copy! target at source [start 0] [end (vector-length source)])
  (for*/all ([target target] [source source])
    (let ([count (- end start)] [elements (vector->list source)])
      (assert (&& (<= 0 start end (vector-length source)) (<= 0 at (- (vector-length target) count))))
      (for* ([size (in-range 1 (+ 1 (min (vector-length source) (vector-length target))))]
             [from (in-range (+ 1 (- (vector-length source) size)))]
             [to (in-range (+ 1 (- (vector-length target) size)))])
        (when (&& (= size count) (= from start) (= to at))
          (for ([offset (in-range size)]) (vector-set! target (+ to offset) (list-ref elements (+ from offset)))))))))

;; Bitvectors

(define (size-of type-or-size) (bitvector-size (if (bitvector? type-or-size) type-or-size (bitvector type-or-size))))
(define (bv value size) (operate 'int_to_bv (list (exact-floor (unlifted-operand value)) (size-of size))))
(define (bv? v) (for/all ([v v]) (exact-integer? (%sort-of v))))
(define (width-of v) (if (bv? v) (%sort-of v) (refuse "a bitvector")))

(define (folded-with name first rest)
  (fold (λ (next total) (operate name (list total next))) (for/all ([first first]) (width-of first) first) rest))

(define (bvadd first . rest) (folded-with 'bvadd first rest))
(define (bvmul first . rest) (folded-with 'bvmul first rest))
(define (bvand first . rest) (folded-with 'bvand first rest))
(define (bvor first . rest) (folded-with 'bvor first rest))
(define (bvxor first . rest) (folded-with 'bvxor first rest))
(define (concat first . rest) (folded-with 'concat first rest))
(define (bvsub first . rest) (if (%null? rest) (bvneg first) (folded-with 'bvadd first (each bvneg rest))))
(define (bvneg a) (operate 'bvneg (list a)))
(define (bvnot a) (operate 'bvnot (list a)))
(define (bvshl a b) (operate 'bvshl (list a b)))
(define (bvlshr a b) (operate 'bvlshr (list a b)))
(define (bvashr a b) (operate 'bvashr (list a b)))
(define (bvudiv a b) (operate 'bvudiv (list a b)))
(define (bvsdiv a b) (operate 'bvsdiv (list a b)))
(define (bvurem a b) (operate 'bvurem (list a b)))
(define (bvsrem a b) (operate 'bvsrem (list a b)))
(define (bvsmod a b) (operate 'bvsmod (list a b)))
(define (bvslt a b) (operate 'bvslt (list a b)))
(define (bvsle a b) (operate 'bvsle (list a b)))
(define (bvult a b) (operate 'bvult (list a b)))
(define (bvule a b) (operate 'bvule (list a b)))
(define (bvsgt a b) (bvslt b a))
(define (bvsge a b) (bvsle b a))
(define (bvugt a b) (bvult b a))
(define (bvuge a b) (bvule b a))

(define (bveq a b)
  (for*/all ([a a] [b b])
    (need (= (width-of a) (width-of b)) "a bitvector of the same width")
    (operate '= (list a b))))

(define (extract high low v)
  (for*/all ([v v] [high high (range (width-of v))] [low low (range (+ high 1))]) (operate 'extract (list v high low))))

(define (sign-extend v type) (for/all ([type type #:exhaustive]) (operate 'sign_extend (list v (bitvector-size type)))))
(define (zero-extend v type) (for/all ([type type #:exhaustive]) (operate 'zero_extend (list v (bitvector-size type)))))
(define (bitvector->integer v) (operate 'sbv_to_int (list v)))
(define (bitvector->natural v) (operate 'ubv_to_int (list v)))

(define (integer->bitvector n type)
  (need (integer? n) "an integer")
  (for/all ([size (bitvector-size type) #:exhaustive]) (operate 'int_to_bv (list (exact-floor n) size))))

(define (like v n) (for/all ([v v]) (bv n (width-of v))))
(define (bit index v) (extract index index v))
(define (lsb v) (bit 0 v))
(define (msb v) (for/all ([v v]) (bit (- (width-of v) 1) v)))
(define (bvzero? v) (for/all ([v v]) (bveq v (like v 0))))
(define (bvadd1 v) (for/all ([v v]) (bvadd v (like v 1))))
(define (bvsub1 v) (for/all ([v v]) (bvadd v (like v -1))))
(define (bitvector->bits v) (for/all ([v v]) (build-list (width-of v) (λ (at) (bit at v)))))
(define (bitvector->bool v) (not (bvzero? v)))
(define (bool->bitvector holds [size 1]) (if holds (bv 1 size) (bv 0 size)))

(define (least-by at-most? first rest) (fold (λ (next best) (if (at-most? best next) best next)) first rest))
(define (bvsmin first . rest) (least-by bvsle first rest))
(define (bvsmax first . rest) (least-by bvsge first rest))
(define (bvumin first . rest) (least-by bvule first rest))
(define (bvumax first . rest) (least-by bvuge first rest))

(define (rotated toward away v by)
  (for/all ([v v])
    (let* ([width (like v (width-of v))] [by (bvurem by width)])
      (bvor (toward v by) (away v (bvsub width by))))))

(define (bvrol v by) (rotated bvshl bvlshr v by))
(define (bvror v by) (rotated bvlshr bvshl v by))
(define (rotate-left places v) (bvrol v (like v places)))
(define (rotate-right places v) (bvror v (like v places)))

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

;; Printing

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
            [else (followed-by (string-append text " " (spell (%car parts) (- room (%text-length text) 1))) (%cdr parts))]))
    (cond [(union? v)
           (string-append "(union" (string-append* (each (λ (it) (format " [~a ~a]" (spell (%car it) room) (spell (%cdr it) room))) (%members v))) ")")]
          [(constant? v) (constant-name v)]
          [(term? v) (let ([form (term-form v)])
                       (followed-by (format "(~s" (%car form)) (%cdr form)))]
          [(%is term v) (bits-text v)]
          [else (text-of v (if (eq? mode 'print) 'write mode))])))
