#lang racket
;; casuist check recursive-function-contract.rkt
;; exits 0
;; gives "verdict":"proved"
(define ticks/c (-> (recursive-contract ticks/c)))
(provide (contract-out [endless ticks/c]))
(define (endless) endless)
