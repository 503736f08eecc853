#lang racket
;; casuist check unused-logger.rkt
;; exits 1
;; gives "input":"(f 0)"
(provide (contract-out [f (-> exact-integer? any)]))
(define log (make-logger))
(define (f n) (/ 1 n))
