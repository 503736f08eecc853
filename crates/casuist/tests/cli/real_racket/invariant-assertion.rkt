#lang racket
;; casuist check invariant-assertion.rkt
;; exits 1
;; gives "input":"(countdown 1)"
(provide (contract-out [countdown (-> natural? natural?)]))
(define countdown
  (invariant-assertion (-> natural? natural?)
    (lambda (n) (if (zero? n) 0 (countdown (- n 2))))))
