#lang racket
;; casuist check with-contract.rkt
;; exits 1
;; gives "input":"(label 0)"
(provide (contract-out [label (-> exact-integer? any/c)]))
(with-contract doubling ([twice (-> exact-integer? exact-integer?)])
  (define (twice n) (* 2 n)))
(define (label n) (twice (if (zero? n) "none" n)))
