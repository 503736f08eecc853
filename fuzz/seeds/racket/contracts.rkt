#lang racket
(provide (contract-out [area (-> (or/c square? (listof real?)) (>=/c 0))]))

(struct square (side) #:transparent)

(define-syntax-rule (twice body) (* body body))

(define (area shape #:unit [unit 1/2])
  (match shape
    [(square side) (twice side)]
    [`(,first . ,rest) (for/fold ([total first]) ([next (in-list rest)]) (* total next unit))]
    [_ (case shape [(#\a "b" #(1.5e3)) 1] [else (let loop ([n 3]) (if (zero? n) n (loop (- n 1))))])]))
