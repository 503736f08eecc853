#lang racket
(define size 1000000)
(define composite (make-vector size #f))
(for/sum ([n (in-range 2 size)] #:unless (vector-ref composite n))
  (for ([multiple (in-range (* n n) size n)]) (vector-set! composite multiple #t))
  1)
