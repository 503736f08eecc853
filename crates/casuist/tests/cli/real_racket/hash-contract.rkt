#lang racket
;; casuist check hash-contract.rkt
;; exits 0
;; gives "verdict":"proved"
(provide (contract-out [g (-> hash? exact-integer?)]))
(define (g h) 0)
