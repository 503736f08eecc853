#lang racket
;; casuist run large-hash.rkt
;; exits 0
;; gives "printed":"1999000\n"
(define h (make-hash))
(for ([i (in-range 2000)]) (hash-set! h i i))
(for/sum ([i (in-range 2000)]) (hash-ref h i))
