;; Calling what is not a plain function: keywords, arities and structures with properties.

(provide procedure? apply keyword-apply make-keyword-procedure procedure-arity
         procedure-arity-mask procedure-arity-includes? procedure-reduce-arity procedure-rename
         procedure-keywords arity-at-least arity-at-least? arity-at-least-value object-name
         identity const negate compose compose1 curry curryr conjoin disjoin
         make-struct-type-property prop:procedure prop:custom-write prop:sequence prop:equal+hash
         prop:custom-print-quotable gen:custom-write gen:equal+hash struct? struct->vector
         struct->list)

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
    (λ (keywords) (λ (callee first . rest) (call-with-keywords callee keywords (spread (%cons first rest)))))))
(define (apply/2 callee arguments) (apply-any callee (need-list arguments)))

(define (keyword-apply callee keywords keyword-values first . rest)
  (call-with-keywords callee (map cons keywords keyword-values) (spread (%cons first rest))))

(define (make-keyword-procedure with-keywords [plain #f])
  (keyword-procedure '() #f
    (λ (given)
      (if (and plain (%null? given))
          plain
          (λ arguments (apply-any with-keywords (list* (map car given) (map cdr given) arguments)))))))

;; Bit n of an arity mask says whether n arguments are accepted.

(struct reduced callable (mask name raw))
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

(define (procedure-arity-mask f)
  (need (procedure? f) "a function")
  (if (plain-function? f)
      (%arity f)
      (dispatch f
        [guarded (signature-mask (guarded-contract f))]
        [unknown-function (unknown-mask f)]
        [keyword-procedure (procedure-arity-mask ((keyword-procedure-make f) '()))]
        [reduced (reduced-mask f)]
        [parameter 3]
        [contract 2]
        [else (if (%if-used symbolic-values (%is term f) #f)
                  (%if-used symbolic-values (two-to (- (length (%sort-of f)) 1)) #f)
                  (%if-used procedure-property (instance-mask f) 0))])))

(define (instance-mask instance)
  (define how (%cdr (property-of prop:procedure instance)))
  (if (%is integer how)
      (let ([inner (slot-ref (%part-at instance how))])
        (if (procedure? inner) (procedure-arity-mask inner) 0))
      (halved (procedure-arity-mask how))))

;; The keywords that it requires, and those that it allows.
(define (keywords-of f)
  (dispatch f
    [guarded (%cons (signature-required (guarded-contract f)) (signature-allowed (guarded-contract f)))]
    [keyword-procedure (%cons (keyword-procedure-required f) (keyword-procedure-allowed f))]
    [unknown-function (%cons '() (if (unknown-function-takes-keywords f) #f '()))]
    [else '(())]))

(define (procedure-keywords f)
  (need (procedure? f) "a function")
  (values (%car (keywords-of f)) (%cdr (keywords-of f))))

(define (takes? f count)
  (if (plain-function? f)
      (accepts? (%arity f) count)
      (dispatch f
        [unknown-function (unknown-takes? f count)]
        [else (on-each-member f (λ (f) (accepts? (procedure-arity-mask f) count)))])))

(define (procedure-arity-includes? f count [keywords-are-fine #f])
  (need (procedure? f) "a function")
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

(define (procedure-reduce-arity f arity)
  (define (mask-of arity)
    (cond [(arity-at-least? arity) (mask-between (need-index (arity-at-least-value arity)) #f)]
          [(list? arity) (foldl bitwise-ior 0 (map mask-of arity))]
          [else (two-to (need-index arity))]))
  (define mask (mask-of arity))
  (need (= mask (%bit-and mask (procedure-arity-mask f))) "an arity that the function has")
  (reduced mask (object-name f) f))

(define (procedure-rename f name [realm 'racket])
  (need (and (symbol? name) (symbol? realm)) "a symbol")
  (reduced (procedure-arity-mask f) name f))

(define (object-name v)
  (cond [(plain-function? v) (let ([name (%function-name v)]) (and name (%text-as symbol name)))]
        [else (dispatch v
                [guarded (object-name (guarded-raw v))]
                [keyword-procedure (object-name ((keyword-procedure-make v) '()))]
                [reduced (reduced-name v)]
                [unknown-function (if (either) (%any symbol) #f)]
                [else (and (%is data v) (users-instance? v) (%text-as symbol (%constructor-name v)))])]))

;; Combinators

(define (identity v) v)
(define (const v) (λ ignored v))

(define (need-function f) (if (procedure? f) f (refuse "a function")))

(define (negate test)
  (need-function test)
  (λ arguments (not (apply-any test arguments))))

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
      (λ (v) (apply-any f (results->list (%results (g v)))))
      (λ arguments (apply-any f (results->list (%results (apply-any g arguments)))))))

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

(define (start-currying join f given)
  (need-function f)
  (if (%null? given) (λ first (curried join f first #t)) (curried join f given #t)))

(define (curry f . given) (start-currying append f given))
(define (curryr f . given) (start-currying (λ (old new) (append new old)) f given))

;; Properties of structure types

(struct property (name guard))
(struct procedure-property ())
(struct equality-interface ())
(struct writing-interface ())

(define prop:procedure (begin (uses procedure-property) (property 'procedure #f)))
(define prop:sequence (begin (uses sequence-property) (property 'sequence #f)))
(define prop:custom-print-quotable (property 'custom-print-quotable #f))
(define prop:custom-write (begin (uses writing-interface) (property 'custom-write #f)))
(define gen:custom-write (begin (uses writing-interface) (property 'custom-write #f)))
(define prop:equal+hash (begin (uses own-equality) (uses equality-interface) (property 'equal+hash #f)))
(define gen:equal+hash (begin (uses own-equality) (uses equality-interface) (property 'equal+hash #f)))

;; What a `#:property` or `#:methods` adds to a structure's association list.
(define (property-entries key value first-own-field)
  (need (property? key) "a property")
  (cond [(property-guard key) ((property-guard key) key value)]
        [(and (%identical (property-name key) 'procedure) (%is integer value))
         (list (%cons key (+ value first-own-field)))]
        [else (list (%cons key value))]))

(define (property-of key v) (keyword-entry key (%properties v)))

(define (method-of interface name v)
  (define methods (property-of interface v))
  (define entry (and methods (keyword-entry name (%cdr methods))))
  (and entry (%cdr entry)))

(define (own-comparison v)
  (or (method-of gen:equal+hash 'equal-proc v)
      (let ([entry (property-of prop:equal+hash v)]) (and entry (%car (%cdr entry))))))

(define (own-writer v)
  (or (method-of gen:custom-write 'write-proc v)
      (let ([entry (property-of prop:custom-write v)]) (and entry (%cdr entry)))))

(define (make-struct-type-property name [guard #f])
  (when guard (%unsupported "a property with a guard"))
  (define key (property (need-symbol name) #f))
  (values key
          (λ (v) (and (property-of key v) #t))
          (λ (v) (%cdr (or (property-of key v) (refuse "a structure with this property"))))))

(define (users-instance? v) (and (%is-users v) (not (or (%pair? v) (%null? v) (%void? v)))))
(define (struct? v) (and (users-instance? v) (%is-transparent v)))

(define (struct->list v)
  (need (struct? v) "a transparent structure")
  (map slot-ref (parts-of v)))

(define (struct->vector v [hidden '...])
  (unless (users-instance? v) (%unsupported "`struct->vector` of what is no structure"))
  (list->vector (%cons (%text-as symbol (%text-append "struct:" (%constructor-name v)))
                       (if (%is-transparent v) (struct->list v) (list hidden)))))
