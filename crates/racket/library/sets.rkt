;; Sets, as tables. A list serves as one too.

(provide set seteq seteqv mutable-set mutable-seteq mutable-seteqv list->set list->seteq list->seteqv
         list->mutable-set list->mutable-seteq set? set-mutable? generic-set? set-member? set-add set-add!
         set-remove set-remove! set-clear set-clear! set-copy set-count set-empty? set->list set-first set-rest
         set-union set-union! set-intersect set-intersect! set-subtract set-subtract! set-symmetric-difference
         subset? proper-subset? set=? set-map set-for-each for/seteq for*/seteq for/mutable-set)

(struct a-set (table) #:transparent #:label "set" #:maker make-unknown-set)

(define (make-unknown-set tag)
  (define (made-by maker name comparison) (make-container tag name maker (list (each car (unknown-entries comparison)))))
  (cond [(proving?) (a-set (make-unknown-table (%tag table)))]
        [(either) (made-by list->mutable-set 'list->mutable-set 'equal)]
        [else (made-by list->set 'list->set 'equal)]))

(define (set-from make elements) (a-set (make (each (λ (v) (%cons v #t)) (if (list? elements) elements (stream->list elements))))))
(define (list->set elements) (set-from make-immutable-hash elements))
(define (list->seteq elements) (set-from make-immutable-hasheq elements))
(define (list->seteqv elements) (set-from make-immutable-hasheqv elements))
(define (list->mutable-set elements) (set-from make-hash elements))
(define (list->mutable-seteq elements) (set-from make-hasheq elements))
(define (set . elements) (list->set elements))
(define (seteq . elements) (list->seteq elements))
(define (seteqv . elements) (list->seteqv elements))
(define (mutable-set . elements) (list->mutable-set elements))
(define (mutable-seteq . elements) (list->mutable-seteq elements))
(define (mutable-seteqv . elements) (set-from make-hasheqv elements))

(define-syntax-rule (for/seteq . loop) (list->seteq (for/list . loop)))
(define-syntax-rule (for*/seteq . loop) (list->seteq (for*/list . loop)))
(define-syntax-rule (for/mutable-set . loop) (list->mutable-set (for/list . loop)))

(define (set? v) (and (a-set? v) (not (mutable-slot? (table-slot (a-set-table v))))))
(define (set-mutable? v) (and (a-set? v) (not (set? v))))
(define (generic-set? v) (or (a-set? v) (list? v) (of-clients-type? v)))
(define (table-of s) (if (a-set? s) (a-set-table s) (refuse "a set")))

(define (set-name s)
  (string-append (if (set? s) "" "mutable-") "set" (substring (table-name (a-set-table s)) 4)))

(define (set->list s) (if (list? s) s (hash-keys (table-of s))))

;; For what does not depend on their order.
(define (elements-of s) (if (list? s) s (each car (entries-of (table-of s)))))
(define (set-member? s v) (if (list? s) (and (member v s) #t) (hash-has-key? (table-of s) v)))
(define (set-add s v) (if (list? s) (if (member v s) s (%cons v s)) (a-set (hash-set (fixed-table s) v #t))))
(define (set-remove s v) (if (list? s) (remove* (list v) s) (a-set (hash-remove (fixed-table s) v))))
(define (fixed-table s) (if (set? s) (a-set-table s) (refuse-set s)))
(define (set-clear s) (cond [(list? s) '()] [(set? s) (a-set (hash-clear (table-of s)))] [else (refuse-set s)]))
(define (set-add! s v) (hash-set! (changeable-table s) v #t))
(define (set-remove! s v) (hash-remove! (changeable-table s) v))
(define (set-clear! s) (hash-clear! (changeable-table s)))
(define (changeable-table s) (if (set-mutable? s) (a-set-table s) (refuse-set s)))

(define (refuse-set s)
  (if (or (a-set? s) (list? s)) (raise-unworded exn:fail "this kind of set has no such operation") (refuse "a set")))

(define (set-copy s) (cond [(set? s) s] [(a-set? s) (a-set (hash-copy (table-of s)))] [else (refuse-set s)]))
(define (set-count s) (if (list? s) (length s) (hash-count (table-of s))))
(define (set-empty? s) (if (list? s) (%null? s) (hash-empty? (table-of s))))
(define (set-first s) (first (set->list s)))
(define (set-rest s) (if (list? s) (%cdr s) (set-remove s (set-first s))))
(define (set-map s f) (if (list? s) (map f s) (each f (set->list s))))
(define (set-for-each s f) (if (list? s) (for-each f s) (void (set-map s f))))

;; The elements of the others, each of which must be a set of the first one's sort.
(define (elements-beside s others)
  (elements-of s)
  (append-map (λ (other)
                (if (list? s) (need-list other) (need-alike-tables (table-of s) (table-of other)))
                (elements-of other))
              others))

(define (subset? small large) (all? (λ (v) (set-member? large v)) (elements-beside large (list small))))
(define (set=? a b) (and (subset? a b) (subset? b a)))
(define (proper-subset? small large) (and (subset? small large) (not (subset? large small))))

(define (outside-any s others)
  (elements-beside s others)
  (filter-not (λ (v) (all? (λ (other) (set-member? other v)) others)) (elements-of s)))

(define (changed-by change s elements) (fold (λ (v s) (change s v)) s elements))

(define (set-union s . others) (changed-by set-add (need-fixed-set s) (elements-beside s others)))

(define (set-subtract s . others)
  (define rest (changed-by set-remove (need-fixed-set s) (elements-beside s others)))
  (if (list? s) (reverse (remove-duplicates rest)) rest))

(define (set-intersect s . others)
  (if (list? s)
      (reverse (remove-duplicates (remove* (outside-any s others) s)))
      (changed-by set-remove (need-fixed-set s) (outside-any s others))))

(define (need-fixed-set s) (unless (list? s) (fixed-table s)) s)

(define (set-symmetric-difference s . others)
  (when (list? s) (%unsupported "`set-symmetric-difference` of lists"))
  (changed-by (λ (s v) (if (set-member? s v) (set-remove s v) (set-add s v))) (need-fixed-set s) (elements-beside s others)))

(define (change-set! change! s elements) (for-each (λ (v) (change! s v)) elements))

(define (set-union! s . others) (changeable-table s) (change-set! set-add! s (elements-beside s others)))
(define (set-subtract! s . others) (changeable-table s) (change-set! set-remove! s (elements-beside s others)))
(define (set-intersect! s . others) (changeable-table s) (change-set! set-remove! s (outside-any s others)))
