;; A mutable table under `hash/c`, of which Racket checks just the keys and values that are used.

(define-syntax-rule (if-guarded h then otherwise)
  (%if-used guarded-cell (if (and (table? h) (guarded-cell? (table-slot h))) then otherwise) otherwise))

(define (within-guard h) (table (table-comparison h) (guarded-cell-cell (table-slot h))))
(define-inline (unguarded h) (if-guarded h (past-guards h) h))
(define (past-guards h) (unguarded (within-guard h)))

(define (entry-contract h) (list-contract-element (guarded-cell-contract (table-slot h))))
(define (table-blame h) (guarded-cell-blame (table-slot h)))

(define (key-in h key) (monitor (pair-contract-first (entry-contract h)) key (swapped (table-blame h))))
(define (key-out h key) (monitor (pair-contract-first (entry-contract h)) key (table-blame h)))
(define (entry-value-in h value) (monitor (pair-contract-rest (entry-contract h)) value (swapped (table-blame h))))
(define (entry-value-out h value) (monitor (pair-contract-rest (entry-contract h)) value (table-blame h)))

(define (guarded-entry h key)
  (let ([entry (entry-of (within-guard h) (key-in h key))])
    (and entry (%cons (%car entry) (entry-value-out h (%cdr entry))))))

;; The value is not looked at.
(define (key-entry h key)
  (if-guarded h
              (let ([entry (key-entry (within-guard h) (key-in h key))]) (and entry (list (key-out h (%car entry)))))
              (own-entry h key)))

;; For a sequence, which Racket checks only as far as it is gone through.
(define-syntax-rule (listed-for-loop h listing)
  (if-running (if-guarded h (%catch listing fault (%unsupported "a loop over a table that breaks its contract")) listing) listing))
