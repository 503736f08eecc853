#lang racket
;; casuist reach line-of-one-entry.rkt:7
;; exits 0
;; gives "entry":"f"
(provide (contract-out [f (-> exact-integer? any)] [g (-> exact-integer? any)]))
(define (f n)
  (if (= n 3) 'three 'other))
(define (g n) n)
