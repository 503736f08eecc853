;; What typed programs use at run time, beyond Rosette itself. Their types are in `typed.txt`.

(provide-in typed/rosette/runtime conc? define-lift term-cache)

;; Unlike `concrete?`, it does not look at what the value holds.
(define (conc? v) (not (%is-symbolic v)))

(define (term-cache) (new-fixed-table 'equal (map cons (terms) (terms))))

;; Applies `f` to the members of its arguments that pass their tests, and rules out the others.
(define (lifted-over tests f)
  (λ arguments
    (let choose ([tests tests] [left arguments] [chosen '()])
      (if (%null? left)
          (apply f (reverse chosen))
          (for/all ([v (%car left)])
            (assert ((%car tests) v))
            (choose (%cdr tests) (%cdr left) (%cons v chosen)))))))

(define-syntax-rule (define-lift name [(test ...) f]) (define name (lifted-over (list test ...) f)))
