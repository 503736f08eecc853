#lang racket
(for/fold ([total 0]) ([i (in-range 2000000)]) (+ total (modulo (* i i) 7)))
