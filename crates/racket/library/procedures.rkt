;; Calling what is not a plain function: keywords, arities and combinators.

(provide procedure? apply keyword-apply make-keyword-procedure procedure-arity
         procedure-arity-mask procedure-arity-includes? procedure-reduce-arity procedure-rename
         procedure-keywords arity-at-least arity-at-least? arity-at-least-value object-name
         identity const negate compose compose1 curry curryr conjoin disjoin)

(struct callable () #:callable)

;; `make` takes the sorted pairs of keywords and values, and gives a function of the other
;; arguments. Every keyword is allowed if `allowed` is false.
(struct keyword-procedure callable (required allowed make))

(define-inline (procedure? v) (or (%is function v) (other-procedure? v)))

(define (other-procedure? v)
  (or (callable? v)
      (%if-used symbolic-values (and (%is term v) (fv? v)) #f)
      (%if-used contract (and (contract? v) (flat-contract? v)) #f)
      (%if-used procedure-property (and (property-of prop:procedure v) #t) #f)))

;; Marks a program whose own code names `procedure?`, and so can tell that an instance is a function too.
(struct asks-procedure ())

;; Looks at an unknown function, which may then turn out to be a structure.
(define-inline (plain-function? v) (%is-closure v))

(define (call-other callee arguments) (call-with-keywords callee '() arguments))

(define-inline (symbolic-call? callee arguments)
  (%if-used symbolic-values (or (%is-symbolic callee) (%is-symbolic arguments)) #f))

(define (apply-any callee arguments)
  (if (and (plain-function? callee) (not (symbolic-call? #f arguments)))
      (%apply callee arguments) (call-with-keywords callee '() arguments)))

(define-syntax dispatch
  (syntax-rules (else)
    [(_ v [else otherwise]) otherwise]
    [(_ v [kind result] more ...)
     (if (%if-used kind (%is-data kind v) #f) (%if-used kind result #f) (dispatch v more ...))]))

(define (call-with-keywords callee keywords arguments)
  (if (symbolic-call? callee arguments)
      (%if-used symbolic-values (call-symbolic callee keywords arguments) #f)
      (call-one callee keywords arguments)))

(define (call-one callee keywords arguments)
  (if (plain-function? callee)
      (if (%null? keywords) (%apply callee arguments) (refuse-keywords))
      (dispatch callee
        [guarded (call-guarded (guarded-contract callee) (guarded-blame callee) (guarded-raw callee)
                               keywords arguments)]
        [unknown-function (call-unknown callee keywords arguments)]
        [keyword-procedure
         (if (keywords-fit? (keyword-procedure-required callee) (keyword-procedure-allowed callee) keywords)
             (apply-any ((keyword-procedure-make callee) keywords) arguments)
             (refuse-keywords))]
        [reduced (if (accepts-list? (reduced-mask callee) arguments)
                     (call-with-keywords (reduced-raw callee) keywords arguments)
                     (refuse-arity))]
        [mimic ((mimic-body callee) keywords arguments)]
        [promised (keep-promise callee)]
        [parameter (call-parameter callee arguments)]
        [contract (if (and (flat-contract? callee) (has-exactly? arguments 1))
                      (satisfies? callee (%car arguments))
                      (refuse-call))]
        [else (%if-used procedure-property (call-instance callee keywords arguments) (refuse-call))])))

(define (refuse-call) (fail primitive "only a function can be called"))
(define (refuse-arity) (fail primitive "a function is called with the wrong number of arguments"))
(define (refuse-keywords) (fail primitive "a function is called with the wrong keywords"))

(define (call-instance callee keywords arguments)
  (define entry (property-of prop:procedure callee))
  (cond [(not entry) (refuse-call)]
        [(%is integer (%cdr entry))
         (call-with-keywords (slot-ref (%part-at callee (%cdr entry))) keywords arguments)]
        [else (call-with-keywords (%cdr entry) keywords (%cons callee arguments))]))

(define (keyword-entry key entries)
  (and (%pair? entries)
       (if (%identical key (%car (%car entries))) (%car entries) (keyword-entry key (%cdr entries)))))

(define (keywords-fit? required allowed given)
  (and (all? (λ (keyword) (keyword-entry keyword given)) required)
       (or (not allowed) (all? (λ (entry) (memq (%car entry) allowed)) given))))

(define (spread arguments)
  (cond [(%pair? (%cdr arguments)) (%cons (%car arguments) (spread (%cdr arguments)))]
        [else (need-list (%car arguments))]))

(define apply
  (keyword-procedure '() #f
    (λ (keywords) (λ (callee . rest) (call-with-keywords callee keywords (spread rest))))))

(define (apply/2 callee arguments) (apply-any callee (need-list arguments)))

(define keyword-apply
  (keyword-procedure '() #f
    (λ (given)
      (λ (callee keywords keyword-values first . rest)
        (each need-keyword (need-list keywords))
        (need (or (%null? keywords) (apply-any keyword<? keywords)) "a sorted list of keywords")
        (need (not (some? (λ (keyword) (keyword-entry keyword given)) keywords)) "a keyword that is given once")
        (call-with-keywords callee
                            (sort/2 (append given (map cons keywords keyword-values)) (λ (a b) (text<? (%car a) (%car b))))
                            (spread (%cons first rest)))))))

(define (make-keyword-procedure with-keywords [plain #f])
  (define (without-keywords)
    (reduced (halved (halved (procedure-arity-mask with-keywords))) #f
             (λ arguments (apply-any with-keywords (list* '() '() arguments)))))
  (unless (and (procedure? with-keywords) (or (not plain) (procedure? plain)))
    (%unsupported "`make-keyword-procedure` of what is no function"))
  (keyword-procedure '() #f
    (λ (given)
      (if (%null? given)
          (or plain (without-keywords))
          (λ arguments (apply-any with-keywords (list* (map car given) (map cdr given) arguments)))))))

;; Bit n of an arity mask says whether n arguments are accepted.

(struct reduced callable (mask name raw))

;; Takes the arguments that its model does, and gives `body` their keywords and the others.
(struct mimic callable (model body))
(struct arity-at-least (value) #:transparent #:free #:guard (λ (value name) (need-index value)))

(define-inline (halved mask) (%floor (%divide mask 2)))
(define-inline (odd-mask? mask) (%identical (%modulo mask 2) 1))

(define (accepts? mask count)
  (cond [(or (%identical mask -1) (%identical mask 0)) (%identical mask -1)]
        [(%identical count 0) (odd-mask? mask)]
        [else (accepts? (halved mask) (%subtract count 1))]))

;; Looks no further into the list than it must.
(define (accepts-list? mask arguments)
  (cond [(or (%identical mask -1) (%identical mask 0)) (%identical mask -1)]
        [(%pair? arguments) (accepts-list? (halved mask) (%cdr arguments))]
        [else (odd-mask? mask)]))

(define (has-at-least? list count)
  (or (%identical count 0) (and (%pair? list) (has-at-least? (%cdr list) (%subtract count 1)))))

(define (has-exactly? list count)
  (if (%identical count 0)
      (%null? list)
      (and (%pair? list) (has-exactly? (%cdr list) (%subtract count 1)))))

(define (two-to count) (if (%identical count 0) 1 (%multiply 2 (two-to (%subtract count 1)))))

;; From `least` arguments up to `most`, or if that is false, up.
(define (mask-between least most)
  (%subtract (if most (two-to (%add most 1)) 0) (two-to least)))

;; Racket gives any structure an arity, and much of what it has built in is one.
(define (procedure-arity-mask f) (mask-of (need-arity f) #f))

(define (need-arity f)
  (when (and (not (procedure? f)) (%is data keyword f) (not (%pair? f)) (not (%null? f)))
    (%unsupported "the arity of what is no function"))
  (need-function f))

;; A contract does not hide that a function takes more arguments than it allows.
(define (mask-of f heeds-contracts)
  (if (plain-function? f)
      (%arity f)
      (dispatch f
        [guarded (if heeds-contracts (signature-mask (guarded-contract f)) (mask-of (guarded-raw f) #f))]
        [unknown-function (unknown-mask f heeds-contracts)]
        [keyword-procedure (mask-of ((keyword-procedure-make f) '()) heeds-contracts)]
        [reduced (reduced-mask f)]
        [mimic (mask-of (mimic-model f) heeds-contracts)]
        [parameter 3]
        [contract 2]
        [else (if (%if-used symbolic-values (%is term f) #f)
                  (%if-used symbolic-values (two-to (- (length (%sort-of f)) 1)) #f)
                  (%if-used procedure-property (instance-mask f heeds-contracts) 0))])))

(define (instance-mask instance heeds-contracts)
  (define how (%cdr (property-of prop:procedure instance)))
  (if (%is integer how)
      (let ([inner (slot-ref (%part-at instance how))])
        (if (procedure? inner) (mask-of inner heeds-contracts) 0))
      (halved (mask-of how heeds-contracts))))

;; The keywords that it requires, and those that it allows.
(define (keywords-of f)
  (dispatch f
    [guarded (%cons (signature-required (guarded-contract f)) (signature-allowed (guarded-contract f)))]
    [keyword-procedure (%cons (keyword-procedure-required f) (keyword-procedure-allowed f))]
    [unknown-function (%cons '() (if (unknown-function-takes-keywords f) #f '()))]
    [reduced (keywords-of (reduced-raw f))]
    [mimic (keywords-of (mimic-model f))]
    [else '(())]))

(define (procedure-keywords f)
  (need-function f)
  (dispatch f
    [guarded (procedure-keywords (guarded-raw f))]
    [unknown-function (%unsupported "asking for the keywords of a client's function")]
    [else (values (%car (keywords-of f)) (%cdr (keywords-of f)))]))

(define (takes? f count)
  (if (plain-function? f)
      (accepts? (%arity f) count)
      (dispatch f
        [guarded (or (accepts? (signature-mask (guarded-contract f)) count) (takes? (guarded-raw f) count))]
        [unknown-function (unknown-takes? f count)]
        [mimic (takes? (mimic-model f) count)]
        [else (on-each-member f (λ (f) (accepts? (procedure-arity-mask f) count)))])))

(define-inline (covers? mask wanted) (%identical wanted (%bit-and wanted mask)))

(define (takes-all? f mask)
  (dispatch f
    [guarded (or (covers? (signature-mask (guarded-contract f)) mask) (takes-all? (guarded-raw f) mask))]
    [unknown-function (unknown-takes-all? f mask)]
    [mimic (takes-all? (mimic-model f) mask)]
    [else (covers? (procedure-arity-mask f) mask)]))

(define (procedure-arity-includes? f count [keywords-are-fine #f])
  (need-arity f)
  (need-index count)
  (and (takes? f count) (or keywords-are-fine (%null? (%car (keywords-of f)))) #t))

(define (procedure-arity f)
  (define counts
    (let collect ([mask (procedure-arity-mask f)] [count 0])
      (cond [(%identical mask 0) '()]
            [(%identical mask -1) (list (arity-at-least count))]
            [(odd-mask? mask) (%cons count (collect (halved mask) (%add count 1)))]
            [else (collect (halved mask) (%add count 1))])))
  (if (has-exactly? counts 1) (%car counts) counts))

(define (procedure-reduce-arity f arity [name #f] [realm 'racket])
  (define (as-mask arity)
    (if (arity-at-least? arity) (mask-between (need-index (arity-at-least-value arity)) #f) (two-to (need-index arity))))
  (define mask (if (list? arity) (foldl bitwise-ior 0 (map as-mask arity)) (as-mask arity)))
  (need (and (%is false symbol name) (symbol? realm)) "a symbol")
  (need (takes-all? (need-function f) mask) "an arity that the function has")
  (need (%null? (%car (keywords-of f))) "a function that requires no keyword")
  (reduced mask (or name (name-of f)) (λ arguments (apply-any f arguments))))

(define (procedure-rename f name [realm 'racket])
  (need (and (symbol? name) (symbol? realm)) "a symbol")
  (reduced (procedure-arity-mask f) name f))

(define (object-name v)
  (or (name-of v) (and (procedure? v) (%unsupported "the name of a function that was given none"))))

(define (name-of v)
  (cond [(plain-function? v) (let ([name (%function-name v)]) (and name (%text-as symbol name)))]
        [else (dispatch v
                [guarded (name-of (guarded-raw v))]
                [keyword-procedure (name-of ((keyword-procedure-make v) '()))]
                [reduced (reduced-name v)]
                [mimic (name-of (mimic-body v))]
                [unknown-function (if (either) (%any symbol) #f)]
                [a-regexp (a-regexp-source v)]
                [else (and (%is data v) (name-of-instance v))])]))

(define (name-of-instance v)
  (uses looks-into-instances)
  (cond [(users-instance? v) (%text-as symbol (%constructor-name v))]
        [(or (%pair? v) (%null? v) (%void? v)) #f]
        [else (%unsupported "the name of such a value")]))

;; Combinators

(define (identity v) v)
(define (const v) (λ ignored v))

(define (need-function f) (if (procedure? f) f (refuse "a function")))

(define (negate test)
  (mimic (need-function test) (λ (keywords arguments) (not (call-with-keywords test keywords arguments)))))

(define (conjoin . tests)
  (for-each need-function tests)
  (λ arguments (andmap (λ (test) (apply-any test arguments)) tests)))

(define (disjoin . tests)
  (for-each need-function tests)
  (λ arguments (ormap (λ (test) (apply-any test arguments)) tests)))

(define (compose/2 f g)
  (need-function f)
  (need-function g)
  (if (and (plain-function? g) (%identical (%arity g) 2))
      (%named composed (λ (v) (apply-any f (results->list (%results (g v))))))
      (mimic g (%named composed
                       (λ (keywords arguments) (apply-any f (results->list (%results (call-with-keywords g keywords arguments)))))))))

(define (compose . functions)
  (cond [(%null? functions) values]
        [(%null? (%cdr functions)) (need-function (%car functions))]
        [else (compose/2 (%car functions) (apply-any compose (%cdr functions)))]))

(define (compose1 . functions)
  (unless (%null? functions) (each (λ (f) (need-taking f 1)) (drop-right functions 1)))
  (apply-any compose functions))

;; Waits for more arguments while there are too few, and the first time while more would do.
(define (curried join f given is-first)
  (define mask (procedure-arity-mask f))
  (define (takes-more? count) (not (%identical (arithmetic-shift mask (- (+ count 1))) 0)))
  (define count (length given))
  (if (and (takes-more? count) (or is-first (not (accepts? mask count))))
      (λ more (curried join f (join given more) #f))
      (apply-any f given)))

(define (up-to-highest mask) (if (< mask 0) -1 (- (two-to (integer-length mask)) 1)))

(define (start-currying join)
  (keyword-procedure '() #f
    (λ (keywords)
      (λ (f . given)
        (unless (and (%null? keywords) (%null? (%car (keywords-of (need-function f)))))
          (%unsupported "currying a function with keywords"))
        (if (%null? given)
            (reduced (up-to-highest (procedure-arity-mask f)) 'curried (λ first (curried join f first #t)))
            (curried join f given #t))))))

(define curry (start-currying append))
(define curryr (start-currying (λ (old new) (append new old))))
