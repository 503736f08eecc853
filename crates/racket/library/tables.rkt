;; Hash tables, as association lists in the order of insertion: a key may be unknown, and then has no
;; hash code.

(provide hash hasheq hasheqv make-hash make-hasheq make-hasheqv make-weak-hash make-weak-hasheq
         make-immutable-hash make-immutable-hasheq make-immutable-hasheqv hash? hash-equal? hash-eq?
         hash-eqv? hash-ref hash-ref! hash-has-key? hash-set hash-set* hash-set! hash-set*!
         hash-update hash-update! hash-remove hash-remove! hash-clear hash-clear! hash-copy
         hash-count hash-empty? hash-keys hash-values hash->list hash-map hash-for-each hash-union
         hash-union! hash-keys-subset? hash-ref-key hash-copy-clear)

;; `comparison` is `equal`, `eqv` or `eq`, and the slot has the list of entries.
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

(define-inline (same-key? comparison a b)
  (if (%identical comparison 'equal) (plainly-equal? a b) (plainly-identical? a b)))

(define (entry-in comparison entries key)
  (first-of (tail-where (entry entries) (same-key? comparison key (%car entry)))))

(define (with-entry comparison entries key value)
  (cond [(%null? entries) (list (%cons key value))]
        [(same-key? comparison key (caar entries)) (%cons (%cons (caar entries) value) (%cdr entries))]
        [else (%cons (%car entries) (with-entry comparison (%cdr entries) key value))]))

(define (entries-from comparison pairs)
  (foldl (λ (pair entries) (with-entry comparison entries (%car pair) (%cdr pair))) '() pairs))

(define (paired alternating)
  (cond [(%null? alternating) '()]
        [(%null? (%cdr alternating)) (refuse "a value for each key")]
        [else (%cons (%cons (car alternating) (cadr alternating)) (paired (cddr alternating)))]))

(define (make-hash [pairs '()]) (new-table 'equal #t (entries-from 'equal pairs)))
(define (make-hasheq [pairs '()]) (new-table 'eq #t (entries-from 'eq pairs)))
(define (make-hasheqv [pairs '()]) (new-table 'eqv #t (entries-from 'eqv pairs)))
(define make-weak-hash make-hash)
(define make-weak-hasheq make-hasheq)
(define (make-immutable-hash [pairs '()]) (new-fixed-table 'equal (entries-from 'equal pairs)))
(define (make-immutable-hasheq [pairs '()]) (new-fixed-table 'eq (entries-from 'eq pairs)))
(define (make-immutable-hasheqv [pairs '()]) (new-fixed-table 'eqv (entries-from 'eqv pairs)))
(define (hash . alternating) (make-immutable-hash (paired alternating)))
(define (hasheq . alternating) (make-immutable-hasheq (paired alternating)))
(define (hasheqv . alternating) (make-immutable-hasheqv (paired alternating)))

(define-inline (hash? v) (table? v))
(define (need-table h) (if (table? (concretely h)) h (refuse "a hash table")))
(define (hash-equal? h) (eq? (table-comparison (need-table h)) 'equal))
(define (hash-eq? h) (eq? (table-comparison (need-table h)) 'eq))
(define (hash-eqv? h) (eq? (table-comparison (need-table h)) 'eqv))

(define (hash->list h [is-sorted #f])
  (define entries (slot-ref (table-slot (need-table h))))
  (if is-sorted (sort entries (λ (a b) (key<? (%car a) (%car b)))) entries))

(define (key<? a b)
  (cond [(and (real? a) (real? b)) (< a b)]
        [else (and (%is text a) (%is text b) (%text-less a b))]))

(define (entry-of h key)
  (let ([entries (hash->list h)])
    (or (entry-in (table-comparison h) entries key) (%if-used symbolic-values (begin (unlifted-miss key) #f) #f))))

(define (missing-key) (fail primitive "the table has no such key"))
(define (fallback default) (if (procedure? default) (default) default))

(define (hash-ref h key [default missing-key])
  (let ([entry (entry-of h key)]) (if entry (%cdr entry) (fallback default))))

(define (hash-ref-key h key [default missing-key])
  (let ([entry (entry-of h key)]) (if entry (%car entry) (fallback default))))

(define (hash-has-key? h key) (and (entry-of h key) #t))

(define (hash-changed h entries)
  (need (not (mutable-slot? (table-slot h))) "an immutable hash table")
  (table (table-comparison h) entries))

(define (entries-with h key value)
  (let ([entries (hash->list h)]) (with-entry (table-comparison h) entries key value)))

(define (entries-without h key)
  (remove key (hash->list h) (λ (key entry) (same-key? (table-comparison h) key (%car entry)))))

(define (hash-set h key value) (hash-changed h (entries-with h key value)))
(define (hash-remove h key) (hash-changed h (entries-without h key)))
(define (hash-clear h) (hash-changed (need-table h) '()))

(define (change-table! h entries)
  (define slot (table-slot (need-table h)))
  (%if-used symbolic-values (if (%is internal slot) (unlifted-write slot entries) (set-slot! slot entries)) (set-slot! slot entries)))

(define (hash-set! h key value) (change-table! h (entries-with h key value)))
(define (hash-remove! h key) (change-table! h (entries-without h key)))
(define (hash-clear! h) (change-table! h '()))

(define (hash-set* h . alternating)
  (foldl (λ (pair h) (hash-set h (%car pair) (%cdr pair))) (need-table h) (paired alternating)))

(define (need-mutable-table h) (need (mutable-slot? (table-slot (need-table h))) "a mutable hash table"))

(define (hash-set*! h . alternating)
  (need-mutable-table h)
  (for-each (λ (pair) (hash-set! h (%car pair) (%cdr pair))) (paired alternating)))

(define (hash-update h key change [default missing-key]) (hash-set h key (change (hash-ref h key default))))
(define (hash-update! h key change [default missing-key]) (hash-set! h key (change (hash-ref h key default))))

(define (hash-ref! h key default)
  (hash-ref h key (λ () (let ([value (fallback default)]) (hash-set! h key value) value))))

(define (hash-copy h) (let ([entries (hash->list h)]) (new-table (table-comparison h) #t entries)))
(define (hash-copy-clear h) (new-table (table-comparison (need-table h)) (mutable-slot? (table-slot h)) '()))
(define (hash-count h) (length (hash->list h)))
(define (hash-empty? h) (%null? (hash->list h)))
(define (hash-keys h [is-sorted #f]) (each car (hash->list h is-sorted)))
(define (hash-values h [is-sorted #f]) (each cdr (hash->list h is-sorted)))

(define (hash-map h f [is-sorted #f])
  (need-taking f 2)
  (each (λ (entry) (f (%car entry) (%cdr entry))) (hash->list h is-sorted)))

(define (hash-for-each h f [is-sorted #f])
  (need-taking f 2)
  (hash-map h (λ (key value) (f key value) #f) is-sorted) (%void))

(define (hash-union first #:combine [combine #f] . rest)
  (need (not (mutable-slot? (table-slot (need-table first)))) "an immutable hash table")
  (for*/fold ([all first]) ([h (in-list rest)] [entry (in-list (hash->list h))])
    (define old (entry-of all (%car entry)))
    (when (and old (not combine)) (error 'hash-union "two tables have one key"))
    (hash-set all (%car entry) (if old (combine (%cdr old) (%cdr entry)) (%cdr entry)))))

(define (hash-union! first #:combine [combine #f] . rest)
  (need-mutable-table first)
  (define fixed (new-fixed-table (table-comparison first) (hash->list first)))
  (change-table! first (hash->list (apply hash-union fixed #:combine combine rest))))

(define (need-alike-tables a b)
  (need (eq? (table-comparison (need-table a)) (table-comparison (need-table b))) "a table that compares keys alike"))

(define (hash-keys-subset? small large)
  (need-alike-tables small large)
  (all? (λ (key) (hash-has-key? large key)) (hash-keys small)))

(define (tables-equal? a b)
  (and (eq? (table-comparison a) (table-comparison b))
       (eq? (mutable-slot? (table-slot a)) (mutable-slot? (table-slot b)))
       (= (hash-count a) (hash-count b))
       (all? (λ (entry) (let ([other (entry-of b (%car entry))]) (and other (plainly-equal? (%cdr entry) (%cdr other)))))
             (hash->list a))))
