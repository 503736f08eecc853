;; Hash tables. In a search a key may be unknown and have no hash code, so a table is an
;; association list. A plain run keeps a map, with such a list for each code.

(provide hash hasheq hasheqv make-hash make-hasheq make-hasheqv make-weak-hash make-weak-hasheq
         make-immutable-hash make-immutable-hasheq make-immutable-hasheqv hash? hash-equal? hash-eq?
         hash-eqv? hash-ref hash-ref! hash-has-key? hash-set hash-set* hash-set! hash-set*!
         hash-update hash-update! hash-remove hash-remove! hash-clear hash-clear! hash-copy
         hash-count hash-empty? hash-keys hash-values hash->list hash-map hash-for-each hash-union
         hash-union! hash-keys-subset? hash-ref-key hash-copy-clear)

;; `comparison` is `equal`, `eqv` or `eq`, and the slot has the entries.
(struct table (comparison slot) #:label "hash" #:maker make-unknown-table)

(define (make-unknown-table tag)
  (define is-mutable (either))
  (define comparison (case (%choose 3) [(0) 'equal] [(1) 'eq] [else 'eqv]))
  (define name (format "make-~ahash~a" (if is-mutable "" "immutable-") (if (eq? comparison 'equal) "" comparison)))
  (make-container tag (string->symbol name)
                  (λ (entries) (new-table comparison is-mutable entries))
                  (list (unknown-entries comparison))))

;; A proof allows a key twice, which only adds tables that do not exist.
(define (unknown-entries comparison)
  (cond [(proving?) (%delay (λ () (if (either) (%cons (%cons (%any any) (%any any)) (unknown-entries comparison)) '())))]
        [(either) (let ([others (unknown-entries comparison)] [key (%any any)])
                    (if (entry-in comparison others key) (%abandon) (%cons (%cons key (%any any)) others)))]
        [else '()]))

(define (new-table comparison is-mutable entries)
  (uses own-equality)
  (table comparison (if is-mutable (make-cell entries) entries)))

(define (new-fixed-table comparison entries)
  (uses own-equality)
  (table comparison entries))

(define-inline (same-key? comparison key stored)
  (cond [(if-direct (and (%is integer symbol string key) (%identical comparison 'equal)) #f) (%equal key stored)]
        [(%identical comparison 'equal)
         (and (plainly-equal? key stored) (%if-used symbolic-values #t (is-found? stored key)))]
        [(%identical comparison 'eq) (plainly-eq? key stored)]
        [else (plainly-identical? key stored)]))

;; Racket runs a key's own hash function, which may fail, though only once a table has several keys.
(define-inline (hash-key comparison key)
  (%if-used equality-interface (when (and (not (running?)) (%identical comparison 'equal)) (try-hashing key)) #f))

(define (try-hashing key)
  (when (own-comparison key)
    (if (proving?) (own-hash key) (%doubt "the hash function of a key was not run"))))

(define (entry-in comparison entries key)
  (hash-key comparison key)
  (first-of (tail-where (entry entries) (same-key? comparison key (%car entry)))))

;; Of two equal keys, a mutable table keeps the old one.
(define (with-entry comparison is-mutable entries key value)
  (cond [(%null? entries)
         (hash-key comparison key)
         (%if-used symbolic-values #f (%if-used state (when (and (%identical comparison 'equal) (if-direct (%is data key) #t)) (watch-key! key)) #f))
         (list (%cons key value))]
        [(same-key? comparison key (caar entries)) (%cons (%cons (if is-mutable (caar entries) key) value) (%cdr entries))]
        [else (%cons (%car entries) (with-entry comparison is-mutable (%cdr entries) key value))]))

(define-inline (map? entries) (if-direct (%is term entries) #f))
(define-syntax-rule (if-map entries then otherwise) (if-direct (if (map? entries) then otherwise) otherwise))
(define-inline (entries-listed entries) (if-map entries (%map-elements entries) entries))

(define-inline (key-code comparison key)
  (%hash-code key (if (%identical comparison 'equal) (%if-used equality-interface 0 1) 2)))

(define (map-with comparison is-mutable map key value)
  (define code (key-code comparison key))
  (%map-set map code (with-entry comparison is-mutable (%map-ref map code) key value)))

(define (mapped comparison is-mutable pairs)
  (foldl (λ (pair map) (map-with comparison is-mutable map (%car pair) (%cdr pair))) (%map-set #f 0 '()) pairs))

(define (entries-from comparison is-mutable pairs)
  (if-direct (mapped comparison is-mutable pairs)
              (foldl (λ (pair entries) (with-entry comparison is-mutable entries (%car pair) (%cdr pair))) '() pairs)))

(define (paired alternating)
  (cond [(%null? alternating) '()]
        [(%null? (%cdr alternating)) (refuse "a value for each key")]
        [else (%cons (%cons (car alternating) (cadr alternating)) (paired (cddr alternating)))]))

(define (make-hash [pairs '()]) (new-table 'equal #t (entries-from 'equal #t pairs)))
(define (make-hasheq [pairs '()]) (new-table 'eq #t (entries-from 'eq #t pairs)))
(define (make-hasheqv [pairs '()]) (new-table 'eqv #t (entries-from 'eqv #t pairs)))
(define (make-weak-hash [pairs '()]) (weakly (make-hash pairs)))
(define (make-weak-hasheq [pairs '()]) (weakly (make-hasheq pairs)))
(define (weakly h) (weak-table (table-comparison h) (table-slot h)))

;; A run keeps every key. In a proof a lookup may miss any, and all else that reads the table is in doubt.
(struct weak-table table () #:label "hash")
(define (doubt-if-weak h) (dispatch h [weak-table (doubt-in-search "a weak table was not made to lose a key")] [else #f]))
(define-inline (has-lost-key? h) (%if-used weak-table (and (weak-table? h) (if (proving?) (either) (begin (doubt-if-weak h) #f))) #f))
(define (make-immutable-hash [pairs '()]) (new-fixed-table 'equal (entries-from 'equal #f pairs)))
(define (make-immutable-hasheq [pairs '()]) (new-fixed-table 'eq (entries-from 'eq #f pairs)))
(define (make-immutable-hasheqv [pairs '()]) (new-fixed-table 'eqv (entries-from 'eqv #f pairs)))
(define (hash . alternating) (make-immutable-hash (paired alternating)))
(define (hasheq . alternating) (make-immutable-hasheq (paired alternating)))
(define (hasheqv . alternating) (make-immutable-hasheqv (paired alternating)))

(define-inline (hash? v) (table? v))
(define (need-table h) (if (table? (concretely h)) h (refuse "a hash table")))
(define (hash-equal? h) (eq? (table-comparison (need-table h)) 'equal))
(define (hash-eq? h) (eq? (table-comparison (need-table h)) 'eq))
(define (hash-eqv? h) (eq? (table-comparison (need-table h)) 'eqv))

(define (hash->list h [is-sorted #f])
  (define entries (entries-of h))
  (if (and is-sorted (or (%if-used symbolic-values #t #f) (all? (λ (entry) (key-rank (%car entry))) entries)))
      (sort/2 entries (λ (a b) (key<? (%car a) (%car b))))
      (in-any-order entries)))

;; For what does not depend on their order.
(define (entries-of h) (entries-listed (whole-of h)))
(define-inline (whole-of h) (%if-used weak-table (doubt-if-weak h) #f) (contents-of h))
(define-inline (contents-of h) (slot-ref (table-slot (if (table? h) h (need-table h)))))

;; Keys that can be sorted go by their kinds first.
(define (key-rank key)
  (cond [(%is-symbolic key) #f]
        [(boolean? key) (if key 1 0)]
        [(char? key) 2]
        [(real? key) 3]
        [(symbol? key) 4]
        [(keyword? key) 5]
        [(string? key) 6]
        [(%null? key) 7]
        [(void? key) 8]
        [else #f]))

(define (key<? a b)
  (cond [(and (real? a) (real? b)) (< a b)]
        [(not (and (key-rank a) (key-rank b))) #f]
        [(= (key-rank a) (key-rank b)) (and (%is text a) (%text-less a b))]
        [else (< (key-rank a) (key-rank b))]))

(define (entry-of h key) (if-guarded h (guarded-entry h key) (own-entry h key)))

(define (own-entry h key)
  (let* ([all (contents-of h)]
         [entries (if-map all (%map-ref all (key-code (table-comparison h) key)) all)])
    (or (and (not (has-lost-key? h)) (entry-in (table-comparison h) entries key))
        (%if-used symbolic-values (begin (unlifted-miss key) #f) #f))))

(define (missing-key) (fail primitive "the table has no such key"))
(define (fallback default) (if (procedure? default) (default) default))

(define (hash-ref h key [default missing-key]) (hash-ref/3 h key default))
(define-inline (hash-ref/2 h key) (hash-ref/3 h key missing-key))
(define (hash-ref/3 h key default) (let ([entry (entry-of h key)]) (if entry (%cdr entry) (fallback default))))

(define (hash-ref-key h key [default missing-key])
  (let ([entry (key-entry h key)]) (if entry (%car entry) (fallback default))))

(define (hash-has-key? h key) (and (entry-of h key) #t))

(define (hash-changed h entries)
  (need (not (mutable-slot? (table-slot h))) "an immutable hash table")
  (table (table-comparison h) entries))

(define (entries-with h key value)
  (let ([entries (contents-of h)] [comparison (table-comparison h)] [is-mutable (mutable-slot? (table-slot h))])
    (if-direct (let ([map (if (map? entries) entries (mapped comparison is-mutable entries))])
                  (map-with comparison is-mutable map key value))
                (with-entry comparison is-mutable entries key value))))

(define (entries-without h key)
  (define (without entries) (remove key entries (λ (key entry) (same-key? (table-comparison h) key (%car entry)))))
  (let ([all (contents-of h)])
    (if-map all
        (let ([code (key-code (table-comparison h) key)]) (%map-set all code (without (%map-ref all code))))
        (without all))))

(define (hash-set h key value) (hash-changed h (entries-with h key value)))
(define (hash-remove h key) (hash-changed h (entries-without h key)))
(define (hash-clear h) (hash-changed (need-table h) '()))

(define (change-table! h entries)
  (define slot (table-slot (need-table h)))
  (%if-used symbolic-values (if (%is internal slot) (unlifted-write slot entries) (set-slot! slot entries)) (set-slot! slot entries)))

(define (hash-set! h key value)
  (if-direct (if (and (table? h) (%is internal (table-slot h)) (holds-map? (table-slot h)))
                 (let* ([comparison (table-comparison h)] [cell (table-slot h)] [code (key-code comparison key)])
                   (%map-set cell code (with-entry comparison #t (entries-at cell code) key value)))
                 (change-table! h (entries-with h key value)))
             (if-guarded h
                         (let* ([key (key-in h key)] [value (entry-value-in h value)]) (hash-set! (within-guard h) key value))
                         (change-table! h (entries-with h key value)))))

;; A map that a variable still holds would be copied when it is changed.
(define (holds-map? cell) (map? (%read-cell cell)))
(define (entries-at cell code) (%map-ref (%read-cell cell) code))

(define (hash-remove! h key)
  (if-guarded h (hash-remove! (within-guard h) (key-in h key)) (change-table! h (entries-without h key))))

(define (hash-clear! h) (change-table! (unguarded h) '()))

(define (hash-set* h . alternating)
  (hash-changed (need-table h) '())
  (foldl (λ (pair h) (hash-set h (%car pair) (%cdr pair))) h (paired alternating)))

(define (need-mutable-table h) (need (mutable-slot? (table-slot (need-table h))) "a mutable hash table"))

(define (hash-set*! h . alternating)
  (need-mutable-table h)
  (for-each (λ (pair) (hash-set! h (%car pair) (%cdr pair))) (paired alternating)))

(define (hash-update h key change [default missing-key])
  (need-taking change 1)
  (hash-changed (need-table h) '())
  (hash-set h key (change (hash-ref h key default))))

(define (hash-update! h key change [default missing-key])
  (need-taking change 1)
  (need-mutable-table h)
  (hash-set! h key (change (hash-ref/3 h key default))))

(define (hash-ref! h key default)
  (hash-ref h key (λ () (let ([value (fallback default)]) (hash-set! h key value) value))))

(define (hash-copy h) (let ([entries (whole-of h)]) (new-table (table-comparison h) #t entries)))

(define (hash-copy-clear h #:kind [kind #f])
  (need (memq kind '(#f immutable mutable weak ephemeron)) "a kind of table")
  (define comparison (table-comparison (need-table h)))
  (case kind
    [(weak ephemeron) (weakly (new-table comparison #t '()))]
    [else (doubt-if-weak h)
          (new-table comparison (if kind (eq? kind 'mutable) (mutable-slot? (table-slot h))) '())]))

(define (hash-count h) (let ([all (whole-of (unguarded h))]) (if-map all (%map-count all) (length all))))
(define (hash-empty? h) (let ([all (whole-of (unguarded h))]) (if-map all (%identical (%map-count all) 0) (%null? all))))

(define (hash-keys h [is-sorted #f])
  (if-guarded h
              (each (λ (key) (key-out h key)) (hash-keys (within-guard h) is-sorted))
              (each car (hash->list h is-sorted))))

(define (hash-values h [is-sorted #f]) (each cdr (hash->list h is-sorted)))

(define (hash-map h f [is-sorted #f])
  (need-taking f 2)
  (each (λ (entry) (f (%car entry) (%cdr entry))) (hash->list h is-sorted)))

;; Racket gives the last result if it sorts.
(define (hash-for-each h f [is-sorted #f])
  (need-taking f 2)
  (let next ([entries (hash->list h is-sorted)])
    (cond [(%null? entries) (%void)]
          [(and is-sorted (%null? (%cdr entries))) (f (caar entries) (cdar entries))]
          [else (f (caar entries) (cdar entries)) (next (%cdr entries))])))

(define (hash-union first #:combine [combine refuse-union] #:combine/key [with-key (λ (key a b) (combine a b))] . rest)
  (need (not (mutable-slot? (table-slot (need-table first)))) "an immutable hash table")
  (need-combiners combine with-key rest)
  (for*/fold ([all first]) ([h (in-list rest)] [entry (in-list (entries-of h))])
    (hash-set all (%car entry) (united all entry with-key))))

(define (hash-union! first #:combine [combine refuse-union] #:combine/key [with-key (λ (key a b) (combine a b))] . rest)
  (need-mutable-table first)
  (need-combiners combine with-key rest)
  (for* ([h (in-list rest)] [entry (in-list (entries-of h))])
    (hash-set! first (%car entry) (united first entry with-key))))

(define (refuse-union a b) (raise-unworded exn:fail "two tables have one key"))

(define (need-combiners combine with-key tables)
  (need-taking combine 2)
  (need-taking with-key 3)
  (each need-table tables))

(define (united h entry combine)
  (define old (entry-of h (%car entry)))
  (if old (combine (%car entry) (%cdr old) (%cdr entry)) (%cdr entry)))

(define (need-alike-tables a b)
  (need (eq? (table-comparison (need-table a)) (table-comparison (need-table b))) "a table that compares keys alike"))

(define (hash-keys-subset? small large)
  (need-alike-tables small large)
  (all? (λ (entry) (hash-has-key? large (%car entry))) (entries-of small)))

(define (tables-equal? a b)
  (and (eq? (table-comparison a) (table-comparison b))
       (eq? (mutable-slot? (table-slot a)) (mutable-slot? (table-slot b)))
       (= (hash-count a) (hash-count b))
       (all? (λ (entry) (let ([other (entry-of b (%car entry))]) (and other (plainly-equal? (%cdr entry) (%cdr other)))))
             (entries-of a))))
