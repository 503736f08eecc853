;; Dictionaries: tables, vectors and association lists.

(provide dict? dict-ref dict-ref! dict-has-key? dict-keys dict-values dict->list dict-count dict-empty?
         dict-set dict-set! dict-remove dict-remove! dict-update dict-map dict-for-each in-dict
         in-dict-keys in-dict-values in-dict-pairs)

(define (dict? v) (or (table? v) (vector? v) (and (list? v) (all? pair? v)) (of-clients-type? v)))

(define (dict->list d)
  (need (dict? d) "a dictionary")
  (cond [(table? d) (hash->list d)]
        [(vector? d) (map cons (range (vector-length d)) (vector->list d))]
        [else d]))

(define (dict-entry d key) (if (table? d) (entry-of d key) (assoc key (dict->list d))))
(define (dict-has-key? d key) (and (dict-entry d key) #t))
(define (dict-keys d) (if (table? d) (hash-keys d) (each car (dict->list d))))
(define (dict-values d) (each cdr (dict->list d)))
(define (dict-count d) (if (table? d) (hash-count d) (length (dict->list d))))
(define (dict-empty? d) (if (table? d) (hash-empty? d) (%null? (dict->list d))))
(define (dict-map d f) (need-taking f 2) (each (λ (entry) (f (%car entry) (%cdr entry))) (dict->list d)))
(define (dict-for-each d f) (need-taking f 2) (for-each (λ (entry) (f (%car entry) (%cdr entry))) (dict->list d)))

(define (dict-ref d key [default missing-key])
  (when (vector? d) (need-index key))
  (let ([entry (dict-entry d key)]) (if entry (%cdr entry) (fallback default))))

(define (associations d) (dict->list (need-list d)))
(define (dict-set d key value) (if (table? d) (hash-set d key value) (with-entry 'equal #f (associations d) key value)))
(define (dict-update d key change [default missing-key]) (dict-set d key (change (dict-ref d key default))))

(define (dict-remove d key)
  (if (table? d) (hash-remove d key) (filter-not (λ (entry) (equal? (%car entry) key)) (associations d))))

(define (dict-set! d key value) (if (vector? d) (vector-set! d key value) (hash-set! d key value)))
(define (dict-remove! d key) (hash-remove! d key))
(define (dict-ref! d key default) (if (vector? d) (vector-ref (need-mutable d) key) (hash-ref! d key default)))

;; Racket looks at the dictionary only when the sequence is begun.
(define (in-dict d) (a-sequence (λ () (entry-cursor (listed-for-loop d (dict->list d))))))
(define (in-dict-keys d) (a-sequence (λ () (listed-for-loop d (dict-keys d)))))
(define (in-dict-values d) (a-sequence (λ () (listed-for-loop d (dict-values d)))))

(define (in-dict-pairs d) (a-sequence (λ () (listed-for-loop d (dict->list d)))))
