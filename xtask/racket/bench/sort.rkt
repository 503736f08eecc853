#lang racket
(define numbers (build-list 50000 (λ (i) (modulo (* i 7919) 10007))))
(last (sort numbers <))
