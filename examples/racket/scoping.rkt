#lang racket
;; An interpreter for the lambda calculus, and three that get scoping wrong.

(provide evaluate in-callers-scope with-callers-scope-behind operand-in-closures-scope)

(define (look-up name scope)
  (if (eq? name (caar scope)) (cdar scope) (look-up name (cdr scope))))

;; `call` gives the value of an application, from its closure and its operand.
(define ((interpreter call) term)
  (let run ([term term] [scope '()])
    (match term
      ['() 'unit]
      [(or 'x 'y) (look-up term scope)]
      [(list 'lambda (and name (or 'x 'y)) body) (list 'closure name body scope)]
      [(list operator operand)
       (match (run operator scope)
         [(list 'closure name body own) (call run name body own operand scope)])])))

(define (bind name value scope) (cons (cons name value) scope))

(define (evaluate term)
  ((interpreter (λ (run name body own operand scope) (run body (bind name (run operand scope) own)))) term))

(define (in-callers-scope term)
  ((interpreter (λ (run name body own operand scope) (run body (bind name (run operand scope) scope)))) term))

(define (with-callers-scope-behind term)
  ((interpreter (λ (run name body own operand scope) (run body (bind name (run operand scope) (append own scope))))) term))

(define (operand-in-closures-scope term)
  ((interpreter (λ (run name body own operand scope) (run body (bind name (run operand own) own)))) term))
