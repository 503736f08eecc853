#lang racket
;; casuist run test-eqv.rkt
;; exits 0
;; gives "output"
(require rackunit)
(test-eqv? "one" 1 1)
