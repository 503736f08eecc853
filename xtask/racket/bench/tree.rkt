#lang racket
(struct node (left value right))
(define (build depth) (and (> depth 0) (node (build (- depth 1)) depth (build (- depth 1)))))
(define (total tree) (match tree [(node left value right) (+ (total left) value (total right))] [#f 0]))
(define tree (build 17))
(for/sum ([round (in-range 5)]) (total tree))
