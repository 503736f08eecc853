#lang rosette
;; casuist run define-synthax-clauses.rkt
;; exits 0
;; gives "printed":"#t\n"
(require rosette/lib/synthax)
(define-synthax pick ([(pick x ...) (choose x ...)]))
(sat? (solve (assert (= (pick 1 2) 2))))
