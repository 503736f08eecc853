#lang racket
;; casuist check hash-contract-beside-a-loop.rkt
;; exits 0
;; gives "verdict":"proved"
(provide (contract-out [f (-> exact-nonnegative-integer? any)] [g (-> hash? any)]))
(define (f n) (for/sum ([i (in-range n)]) i))
(define (g h) 0)
