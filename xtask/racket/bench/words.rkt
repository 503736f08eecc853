#lang racket
(define text (string-join (for/list ([i (in-range 100000)]) (number->string (modulo (* i i) 5003) 16)) " "))
(define counts (make-hash))
(for ([word (in-list (string-split text))]) (hash-update! counts word add1 0))
(list (hash-count counts) (apply max (hash-values counts)))
