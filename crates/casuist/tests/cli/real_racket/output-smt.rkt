#lang rosette
;; casuist run output-smt.rkt
;; exits 0
;; gives "printed":"#t\n"
(output-smt #f)
(define-symbolic w (bitvector 6))
(sat? (solve (assert (bvugt w (bv 9 6)))))
