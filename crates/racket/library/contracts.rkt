;; Contracts, and the ways to build them.

(provide contract-out define/contract [contract? is-contract?] flat-contract? flat-contract
         flat-named-contract flat-contract-predicate contract-first-order-passes? rename-contract any
         any/c none/c and/c or/c first-or/c not/c one-of/c symbols false/c printable/c =/c </c >/c <=/c
         >=/c between/c real-in integer-in char-in string-len/c listof non-empty-listof list*of cons/c
         list/c struct/c box/c box-immutable/c vectorof vector/c vector-immutableof hash/c set/c
         recursive-contract flat-rec-contract -> ->* ->i case-> predicate/c the-unsupplied-arg
         unsupplied-arg? [contract contract-form] if/c *list/c procedure-arity-includes/c
         failure-result/c vector-immutable/c)

;; The kind is `plain` if checking runs no code of the user's and reads no string, `flat` if it does
;; but wraps nothing, and otherwise `higher`.
(struct contract (kind) #:rigid #:label "contract")
(struct any-contract contract () #:rigid #:label "contract")
(struct test-contract contract (test) #:rigid #:label "contract")
(struct all-contract contract (parts) #:rigid #:label "contract")
(struct choice-contract contract (parts) #:rigid #:label "contract")
(struct list-contract contract (element) #:rigid #:label "contract")
(struct pair-contract contract (first rest) #:rigid #:label "contract")
(struct late-contract contract (place make) #:rigid #:label "contract")
;; `watch` takes a value that meets `test`, and a function of a contract and a slot.
(struct container-contract contract (test parts watch) #:rigid #:label "contract")

(define-inline (higher? c) (%identical (contract-kind c) 'higher))
(define-inline (plain? c) (%identical (contract-kind c) 'plain))

(define (worst-kind a b) (if (or (eq? a 'higher) (eq? b 'plain)) a b))
(define (kind-of-all parts) (fold (λ (c kind) (worst-kind (contract-kind c) kind)) 'plain parts))

(define any/c (any-contract 'plain))
(define none/c (test-contract 'plain (λ (v) #f)))
(define false/c #f)
(define printable/c (test-contract 'flat (λ (v) (%unsupported "`printable/c`"))))
(define list-of-anything (list-contract 'plain any/c))

(define (is-contract? v)
  (or (%is-data contract v)
      (%is boolean number text v)
      (%null? v)
      (%if-used a-regexp (a-regexp? v) #f)
      (%if-used a-bytes (a-bytes? v) #f)
      (if (procedure? v) (and (takes? v 1) (%null? (%car (keywords-of v)))) (of-clients-type? v))))

(define (coerce v)
  (cond [(%is-data contract v) v]
        [(not (is-contract? v)) (refuse "a contract")]
        [(%is number v) (test-contract 'plain (λ (other) (and (number? other) (= v other))))]
        [(%if-used a-regexp (a-regexp? v) #f)
         (test-contract 'flat (λ (s) (%if-used a-regexp (and (or (string? s) (%if-used a-bytes (a-bytes? s) #f)) (regexp-match? v s)) #f)))]
        [(string? v) (test-contract 'flat (λ (other) (and (string? other) (strings-equal? v other))))]
        [(%if-used a-bytes (a-bytes? v) #f) (test-contract 'flat (λ (other) (equal? v other)))]
        [(not (procedure? v)) (test-contract 'plain (λ (other) (%equal v other)))]
        [(not (%is-built-in v)) (test-contract 'flat v)]
        [(%identical v list?) list-of-anything]
        [else (test-contract 'plain v)]))

(define (flat-contract? v) (and (is-contract? v) (not (higher? (coerce v)))))
(define (flat-contract v) (if (flat-contract? v) (coerce v) (refuse "a flat contract")))
(define (flat-named-contract name v [generate #f]) (flat-contract v))
(define (rename-contract v name) (coerce v))
(define (flat-contract-predicate v) (let ([c (flat-contract v)]) (λ (v) (satisfies? c v))))
(define (contract-first-order-passes? c v) (satisfies? (coerce c) v))

(define (and/c . parts) (let ([parts (each coerce parts)]) (all-contract (kind-of-all parts) parts)))

;; Flat alternatives are tried first.
(define (or/c . parts)
  (let ([parts (each coerce parts)])
    (choice-contract (kind-of-all parts)
                     (append (filter (λ (c) (not (higher? c))) parts) (filter higher? parts)))))

(define (first-or/c . parts)
  (if (all? flat-contract? parts) (apply-any or/c parts) (%unsupported "`first-or/c` of contracts that are not flat")))

(define (not/c v)
  (let ([c (flat-contract v)]) (test-contract (contract-kind c) (λ (v) (not (satisfies? c v))))))

(define (if/c test then otherwise)
  (need-taking test 1)
  (if (all? flat-contract? (each coerce (list then otherwise)))
      (coerce (λ (v) (satisfies? (coerce (if (test v) then otherwise)) v)))
      (%unsupported "`if/c` of contracts that are not flat")))

(define (procedure-arity-includes/c count) (need-index count) (coerce (λ (f) (and (procedure? f) (procedure-arity-includes? f count)))))

(define (one-of/c . all)
  (each (λ (v) (need (or (%is boolean number symbol character keyword v) (%null? v) (void? v)) "a plain value")) all)
  (test-contract 'plain (λ (v) (and (memv v all) #t))))

(define (symbols first . rest) (apply-any one-of/c (each need-symbol (%cons first rest))))

(define-syntax-rule (real-contract (x) (bound ...) test)
  (begin (need-real bound) ... (test-contract 'plain (λ (x) (and (real? x) test)))))

(define (=/c n) (real-contract (x) (n) (= x n)))
(define (</c n) (real-contract (x) () (< x n)))
(define (>/c n) (real-contract (x) () (> x n)))
(define (<=/c n) (real-contract (x) (n) (<= x n)))
(define (>=/c n) (real-contract (x) (n) (>= x n)))
(define (between/c low high) (real-contract (x) (low high) (<= low x high)))
(define real-in between/c)

(define (integer-in low high)
  (each (λ (end) (when end (need-exact-integer end))) (list low high))
  (test-contract 'plain (λ (n) (and (exact-integer? n) (or (not low) (<= low n)) (or (not high) (<= n high))))))

(define (char-in low high)
  (each need-char (list low high))
  (test-contract 'plain (λ (c) (and (char? c) (char<=? low c high)))))

(define (string-len/c limit) (need-real limit) (test-contract 'plain (λ (s) (and (string? s) (< (string-length s) limit)))))

(define (listof v) (let ([c (coerce v)]) (list-contract (contract-kind c) c)))
(define (non-empty-listof v) (let ([all (listof v)]) (cons/c (list-contract-element all) all)))

(define (cons/c first rest)
  (let ([first (coerce first)] [rest (coerce rest)])
    (pair-contract (worst-kind (contract-kind first) (contract-kind rest)) first rest)))

(define (list/c . parts) (foldr cons/c (coerce '()) parts))

(define (*list/c element . last)
  (define c (or/c (apply-any list/c (each flat-part last)) (cons/c (flat-part element) (recursive-contract c #:flat))))
  c)

(define (list*of v [last v])
  (define c (or/c (cons/c (flat-part v) (recursive-contract c #:flat)) (and/c (not/c pair?) (flat-part last))))
  c)

(define (flat-part v) (if (higher? (coerce v)) (%unsupported "this use of a contract that is not flat") v))

(define-syntax recursive-contract
  (syntax-rules ()
    [(_ c #:flat option ...) (late-contract 'flat (%place) (λ () c))]
    [(_ c option ...) (late-contract 'higher (%place) (λ () c))]))

(define-syntax-rule (flat-rec-contract name alternative ...)
  (letrec ([whole (let ([name (recursive-contract whole #:flat)]) (or/c alternative ...))]) whole))

(define (unfolded c) (coerce ((late-contract-make c))))

;; Containers

(define (instance-contract test are-mutable . parts)
  (need (= (length parts) (length are-mutable)) "a contract for each field")
  (define contracts (each coerce parts))
  (container-contract (if (memq #t are-mutable) 'higher (kind-of-all contracts))
                      test
                      contracts
                      (λ (v through)
                        (let next ([v v] [contracts contracts] [at 0])
                          (if (%null? contracts)
                              v
                              (next (%with-part v at (through (%car contracts) (%part-at v at)))
                                    (%cdr contracts)
                                    (+ at 1)))))))

(define-syntax-rule (struct/c name part ...)
  (instance-contract (λ (v) (%is-data name v)) (%mutable-fields name) part ...))

(define (mutability-fits? wanted v) (or (eq? wanted 'dont-care) (eq? wanted (immutable? v))))

(define (watching is-flat parts) (if is-flat (worst-kind 'flat (kind-of-all parts)) (begin (uses guarded-cell) (uses own-equality) 'higher)))

(define (box/c v [read v] #:immutable [is-immutable 'dont-care] #:flat? [is-flat #f])
  (define c (coerce v))
  (unless (%identical v read) (%unsupported "`box/c` of two contracts"))
  (container-contract (watching is-flat (list c))
                      (λ (b) (and (box? b) (mutability-fits? is-immutable b)))
                      (list c)
                      (λ (b through) (a-box (through c (a-box-slot b))))))

(define (box-immutable/c v) (box/c v #:immutable #t))

(define (vectorof v #:immutable [is-immutable 'dont-care] #:flat? [is-flat #f] #:eager [is-eager #t])
  (define c (coerce v))
  (unless (eq? is-eager #t) (%unsupported "`vectorof` that is not eager"))
  (container-contract (watching is-flat (list c))
                      (λ (v) (and (vector? v) (mutability-fits? is-immutable v)))
                      (list c)
                      (λ (v through) (vector-through (λ (slot at) (through c slot)) v))))

(define (vector-immutableof v) (vectorof v #:immutable #t))

(define (vector-immutable/c . parts) (apply vector/c #:immutable #t parts))

(define (vector/c #:immutable [is-immutable 'dont-care] #:flat? [is-flat #f] . parts)
  (define contracts (each coerce parts))
  (container-contract (watching is-flat contracts)
                      (λ (v) (and (vector? v) (= (vector-length v) (length contracts)) (mutability-fits? is-immutable v)))
                      contracts
                      (λ (v through)
                        (vector-of-slots (map (λ (c at) (through c (vector-slot v at))) contracts (range (length contracts)))))))

(define (hash/c key value #:immutable [is-immutable 'dont-care] #:flat? [is-flat #f])
  (define c (listof (cons/c key value)))
  (define wraps-keys (higher? (coerce key)))
  (need (memq is-immutable '(#t #f dont-care)) "a boolean")
  (container-contract (watching is-flat (list c))
                      (λ (h) (and (hash? h) (mutability-fits? is-immutable h) (or (not wraps-keys) (hash-equal? h))))
                      (list c)
                      (λ (h through) (doubt-if-weak h) (table (table-comparison h) (through c (table-slot h))))))

(define (set/c element #:kind [kind 'immutable] #:cmp [comparison 'dont-care] #:lazy? [is-lazy #f] #:equal-key/c [key #f])
  (unless (and (eq? kind 'immutable) (eq? comparison 'dont-care) (not is-lazy) (not key))
    (%unsupported "`set/c` with options"))
  (define c (listof (cons/c element any/c)))
  (container-contract (contract-kind c)
                      set?
                      (list c)
                      (λ (s through)
                        (let ([h (a-set-table s)]) (a-set (table (table-comparison h) (through c (table-slot h))))))))

;; Functions. Keywords are in the order of their names.

(struct signature contract (mask required allowed) #:rigid #:label "contract")
;; `range` is false for `any`, or the list of the contracts of the results.
(struct arrow signature (domains rest keywords before range after) #:rigid #:label "contract")
(struct arrow-cases signature (cases) #:rigid #:label "contract")
;; Arguments and results are slots, each after those that it depends on.
(struct dependent-arrow signature (count arguments results result-count) #:rigid #:label "contract")
;; `place` is a position, a keyword, `rest`, or false for a condition. With `needs`, the contract is
;; a function of the values of those names.
(struct slot (name place needs contract) #:rigid)

(struct unsupplied-arg ())
(define the-unsupplied-arg (unsupplied-arg))

;; The positional operands, and the pairs of keywords and their operands, as contracts.
(define domains
  (keyword-procedure '() #f
    (λ (keywords)
      (λ positional
        (%cons (each coerce positional) (each (λ (entry) (%cons (%car entry) (coerce (%cdr entry)))) keywords))))))

(define (sorted-keywords keywords) (sort/2 keywords text<?))

(define (make-arrow required optional rest before range after)
  (define least (length (%car required)))
  (define keywords (append (%cdr required) (%cdr optional)))
  (arrow 'higher
         (mask-between least (and (not rest) (+ least (length (%car optional)))))
         (each car (%cdr required))
         (sorted-keywords (each car keywords))
         (append (%car required) (%car optional))
         (and rest (coerce (%car rest)))
         keywords before range after))

(define-syntax range-of
  (syntax-rules (any values)
    [(_ any) #f]
    [(_ (values c ...)) (begin (uses values) (list (coerce c) ...))]
    [(_ c) (list (coerce c))]))

;; What `...` is as an expression.
(struct repetition test-contract () #:rigid)
(define (ellipsis) (repetition 'flat (λ (v) (%unsupported "`...` before the last domain"))))

(define (plain-arrow required range)
  (let ([backwards (%if-used repetition (reverse (%car required)) '())])
    (if (%if-used repetition (and (has-at-least? backwards 2) (repetition? (%car backwards))) #f)
        (%if-used repetition
                  (make-arrow (%cons (reverse (cddr backwards)) (%cdr required)) '(()) (list (listof (cadr backwards))) #f range #f)
                  #f)
        (make-arrow required '(()) #f #f range #f))))

(define-syntax-rule (-> domain ... range) (plain-arrow (domains domain ...) (range-of range)))

(define predicate/c (-> any/c boolean?))
(define failure-result/c (or/c (not/c procedure?) (-> any)))

(define-syntax ->*
  (syntax-rules ()
    [(_ required range) (->* required () range)]
    [(_ required #:rest . more) (->* required () #:rest . more)]
    [(_ required #:pre . more) (->* required () #:pre . more)]
    [(_ required range #:post test) (->* required () range #:post test)]
    [(_ (required ...) (optional ...) . more) (arrow-with (domains required ...) (domains optional ...) #f #f . more)]))

(define-syntax arrow-with
  (syntax-rules ()
    [(_ required optional rest before #:rest c . more) (arrow-with required optional (list c) before . more)]
    [(_ required optional rest before #:pre test . more) (arrow-with required optional rest (λ () test) . more)]
    [(_ required optional rest before range) (make-arrow required optional rest before (range-of range) #f)]
    [(_ required optional rest before range #:post test)
     (make-arrow required optional rest before (range-of range) (λ () test))]))

(define-syntax one-case
  (syntax-rules ()
    [(_ (arrow domain ... #:rest c range)) (->* (domain ...) #:rest c range)]
    [(_ c) c]))

(define-syntax-rule (case-> c ...) (make-arrow-cases (list (one-case c) ...)))

(define (make-arrow-cases cases)
  (arrow-cases 'higher (fold (λ (c mask) (bitwise-ior (signature-mask c) mask)) 0 cases) '() '() cases))

(define-syntax slot-of
  (syntax-rules ()
    [(_ place [name (need ...) c]) (slot 'name place '(need ...) (λ (need ...) c))]
    [(_ place [name c]) (slot 'name place #f (coerce c))]))

(define-syntax slots-of
  (syntax-rules ()
    [(_) '()]
    [(_ (part ...) . more) (%cons (slot-of #t (part ...)) (slots-of . more))]
    [(_ keyword described . more) (%cons (slot-of 'keyword described) (slots-of . more))]))

(define-syntax conditions-of
  (syntax-rules ()
    [(_) '()]
    [(_ #:post (need ...) test . more) (%cons (slot #f #f '(need ...) (λ (need ...) test)) (conditions-of . more))]
    [(_ #:post/desc needs test . more) (conditions-of #:post needs (eq? test #t) . more)]
    [(_ #:post/name needs name test . more) (conditions-of #:post needs test . more)]))

(define-syntax ->i
  (syntax-rules ()
    [(_ #:chaperone . more) (->i . more)]
    [(_ required range) (->i required () range)]
    [(_ required #:rest . more) (->i required () #:rest . more)]
    [(_ required #:pre . more) (->i required () #:pre . more)]
    [(_ required #:pre/name . more) (->i required () #:pre/name . more)]
    [(_ required #:pre/desc . more) (->i required () #:pre/desc . more)]
    [(_ required range #:post/desc . more) (->i required () range #:post/desc . more)]
    [(_ required range #:post . more) (->i required () range #:post . more)]
    [(_ required range #:post/name . more) (->i required () range #:post/name . more)]
    [(_ (required ...) (optional ...) . more) (dependent-with (slots-of required ...) (slots-of optional ...) () . more)]))

(define-syntax dependent-with
  (syntax-rules (any values)
    [(_ required optional (other ...) #:rest described . more)
     (dependent-with required optional (other ... (slot-of 'rest described)) . more)]
    [(_ required optional (other ...) #:pre (need ...) test . more)
     (dependent-with required optional (other ... (slot #f #f '(need ...) (λ (need ...) test))) . more)]
    [(_ required optional others #:pre/name needs name test . more)
     (dependent-with required optional others #:pre needs test . more)]
    [(_ required optional others #:pre/desc needs test . more)
     (dependent-with required optional others #:pre needs (eq? test #t) . more)]
    [(_ required optional (other ...) any) (make-dependent required optional (list other ...) #f '())]
    [(_ required optional (other ...) (values result ...) . after)
     (begin (uses values)
            (make-dependent required optional (list other ...) (slots-of result ...) (conditions-of . after)))]
    [(_ required optional (other ...) result . after)
     (make-dependent required optional (list other ...) (slots-of result) (conditions-of . after))]))

(define (positional? s) (eq? (slot-place s) #t))

(define (numbered slots)
  (let next ([slots slots] [at 0])
    (cond [(%null? slots) '()]
          [(positional? (%car slots)) (%cons (%with-part (%car slots) 1 at) (next (%cdr slots) (+ at 1)))]
          [else (%cons (%car slots) (next (%cdr slots) at))])))

(define (in-order-of-need slots)
  (define (waits? s) (some? (λ (other) (memq (slot-name other) (or (slot-needs s) '()))) slots))
  (if (%null? slots)
      '()
      (let ([ready (or (findf (λ (s) (not (waits? s))) slots) (refuse "a contract with no circular dependency"))])
        (%cons ready (in-order-of-need (remq ready slots))))))

(define (make-dependent required optional others results conditions)
  (define (keywords slots) (sorted-keywords (filter keyword? (each slot-place slots))))
  (define given (append required optional))
  (define count (length (filter positional? given)))
  (dependent-arrow 'higher
                   (mask-between (length (filter positional? required))
                                 (and (not (some? (λ (s) (eq? (slot-place s) 'rest)) others)) count))
                   (keywords required)
                   (keywords given)
                   count
                   (in-order-of-need (append (numbered given) others))
                   (and results (in-order-of-need (append (numbered results) conditions)))
                   (and results (length results))))

;; Within its own body, the function has no contract.
(define-syntax define/contract
  (syntax-rules ()
    [(_ header c #:freevar . more) (%opaque-definition "`#:freevar` is not supported" header c . more)]
    [(_ header c #:freevars . more) (%opaque-definition "`#:freevars` is not supported" header c . more)]
    [(_ (header . formals) c body ...) (define-named (header . formals) (header . formals) c body ...)]
    [(_ name c value) (define name (guard-definition c value 'name (%module-name) (%place c)))]))

(define-syntax %opaque-definition
  (syntax-rules ()
    [(_ why (inner . formals) . parts) (%opaque-definition why inner . parts)]
    [(_ why name . parts) (define name (%opaque-form why parts))]))

(define-syntax define-named
  (syntax-rules ()
    [(_ (inner . formals) header c body ...) (define-named inner header c body ...)]
    [(_ name header c body ...) (define/contract name c (let () (define header body ...) name))]))

;; Both parties are within the module that this is written in.
(define-syntax-rule (contract-form c value supplier user detail ...)
  (guard-definition c value (string->symbol (~a supplier)) (%module-name) (%place c)))
