#lang racket
;; A plain interpreter for a small Lisp. A quine is a program whose value is itself.

(provide run)

(define (look-up name scope)
  (if (eq? name (caar scope)) (cdar scope) (look-up name (cdr scope))))

(define (evaluate term scope)
  (match term
    [(or 'x 'y) (look-up term scope)]
    [(list 'quote datum) datum]
    [(cons 'list operands) (evaluate-each operands scope)]
    [(list (list 'lambda (list (and name (or 'x 'y))) body) operand)
     (evaluate body (cons (cons name (evaluate operand scope)) scope))]))

(define (evaluate-each terms scope)
  (if (null? terms) '() (cons (evaluate (car terms) scope) (evaluate-each (cdr terms) scope))))

(define (run program) (evaluate program '()))
