#lang racket
(define h (make-hash))
(for ([i (in-range 200000)]) (hash-set! h i i))
(for/sum ([i (in-range 200000)]) (hash-ref h i))
