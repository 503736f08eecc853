#lang racket
;; What a call comes to, as plain data. Racket and Casuist both run this file.

(provide outcome (struct-out point))

(struct point (x y) #:transparent)

(define (in-order items) (sort items string<? #:key ~s))

(define (plain v)
  (cond [(pair? v) (cons (plain (car v)) (plain (cdr v)))]
        [(or (null? v) (boolean? v) (number? v) (string? v) (char? v) (symbol? v) (keyword? v)) v]
        [(void? v) '<void>]
        [(vector? v) (cons '<vector> (plain (vector->list v)))]
        [(box? v) (list '<box> (plain (unbox v)))]
        [(mpair? v) (list '<mpair> (plain (mcar v)) (plain (mcdr v)))]
        [(hash? v) (list* '<hash> (immutable? v) (in-order (plain (hash->list v))))]
        [(or (set? v) (set-mutable? v)) (cons '<set> (in-order (plain (set->list v))))]
        [(point? v) (list '<point> (plain (point-x v)) (plain (point-y v)))]
        [(procedure? v) '<procedure>]
        [else '<other>]))

;; A sequence is known by its first elements, whatever it is made of.
(define (first-elements s) (for/list ([at 4] [row (sequence-map list s)]) row))
(define (gives-sequence? name) (regexp-match? #rx"^in-|^stop-|>stream|^s[a-z]*-(map|filter|append|tail|take|rest)$" (~a name)))

(define (outcome name call)
  (define port (open-output-string))
  (with-handlers ([exn:fail:contract:divide-by-zero? (λ (failure) 'divides-by-zero)]
                  [(λ (raised) #t) (λ (raised) 'fails)])
    (define results
      (parameterize ([current-output-port port] [current-error-port port]) (call-with-values call list)))
    (list (plain (if (and (gives-sequence? name) (sequence? (car results))) (first-elements (car results)) results))
          (get-output-string port))))
