#lang racket
;; What a call comes to, as plain data. Racket and Casuist both run this file.

(provide outcome signature (struct-out point))

(struct point (x y) #:transparent)

(define (signature f) (cons (procedure-arity-mask f) (call-with-values (λ () (procedure-keywords f)) list)))

(define (in-order items) (sort items string<? #:key ~s))

(define (plain v)
  (cond [(pair? v) (cons (plain (car v)) (plain (cdr v)))]
        [(or (null? v) (boolean? v) (number? v) (string? v) (char? v) (symbol? v) (keyword? v)) v]
        [(void? v) '<void>]
        [(vector? v) (list* '<vector> (immutable? v) (plain (vector->list v)))]
        [(box? v) (list '<box> (immutable? v) (plain (unbox v)))]
        [(bytes? v) (list* '<bytes> (immutable? v) (bytes->list v))]
        [(path? v) (list '<path> (path->string v))]
        [(mpair? v) (list '<mpair> (plain (mcar v)) (plain (mcdr v)))]
        [(hash? v) (list* '<hash> (immutable? v) (in-order (plain (hash->list v))))]
        [(or (set? v) (set-mutable? v)) (cons '<set> (in-order (plain (set->list v))))]
        [(point? v) (list '<point> (plain (point-x v)) (plain (point-y v)))]
        [(contract? v) '<contract>]
        [(procedure? v) '<procedure>]
        [else '<other>]))

;; A sequence is known by its first elements, whatever it is made of.
(define (first-elements s) (for/list ([at 4] [row (sequence-map list s)]) row))

;; How a result is looked at: `value`, `sequence`, `message` for that of what is raised, or `kind`
;; where the operands do not fix it.
(define (seen view results)
  (case view
    [(sequence) (if (sequence? (car results)) (first-elements (car results)) results)]
    [(kind) (map (λ (v) (list (exact-integer? v) (flonum? v) (symbol? v) (and (list? v) (length v)))) results)]
    [else results]))

(define (outcome view call)
  (define port (open-output-string))
  (with-handlers ([exn:fail:contract:divide-by-zero? (λ (failure) '(fails divides-by-zero))]
                  [exn:fail:contract? (λ (failure) (list* 'fails 'contract (if (eq? view 'message) (list (exn-message failure)) '())))]
                  [exn:fail? (λ (failure) (list* 'fails 'other (if (eq? view 'message) (list (exn-message failure)) '())))]
                  [(λ (raised) #t) (λ (raised) '(fails raises))])
    (parameterize ([current-output-port port] [current-error-port port])
      (list (plain (seen view (call-with-values call list))) (get-output-string port)))))
