;; Derived forms.

(provide letrec* letrec-values set!-values begin0 do local block nand nor implies xor
         thunk thunk* time #%declare let-syntax [letrec-syntax let-syntax])

(provide-in racket/performance-hint [begin-encourage-inline begin] [define-inline define])
(provide-in racket/stxparam define-syntax-parameter syntax-parameterize)

(define-syntax #%declare
  (syntax-rules ()
    [(_) (begin)]
    [(_ #:unsafe . more) (%unsupported "unsafe mode")]
    [(_ first . more) (#%declare . more)]))

(define-syntax-rule (letrec* clauses body ...) (letrec clauses body ...))

(define-syntax-rule (letrec-values ([names value] ...) body ...)
  (let () (define-values names value) ... (let () body ...)))

(define-syntax set!-values
  (syntax-rules ()
    [(_ (name ...) value) (assign-values (name ...) () value)]))

(define-syntax assign-values
  (syntax-rules ()
    [(_ () ([name new] ...) value) (let-values ([(new ...) value]) (set! name new) ... (%void))]
    [(_ (name more ...) (done ...) value) (assign-values (more ...) (done ... [name new]) value)]))

(define-syntax-rule (begin0 first rest ...) (let ([results (%results first)]) rest ... results))

(define-syntax-rule (do ([name start step ...] ...) (is-done result ...) body ...)
  (let again ([name start] ...)
    (if is-done
        (begin (%void) result ...)
        (let () body ... (again (begin name step ...) ...)))))

(define-syntax-rule (local (definition ...) body ...) (let () definition ... (let () body ...)))
(define-syntax-rule (let-syntax ([name rules] ...) body ...) (let () (define-syntax name rules) ... (let () body ...)))
(define-syntax-rule (block form ...) (let () (%void) form ...))

(define-syntax-rule (nand test ...) (not (and test ...)))
(define-syntax-rule (nor test ...) (not (or test ...)))
(define-syntax-rule (implies premise conclusion) (if premise conclusion #t))
(define (xor a b) (if a (and (not b) a) b))

(define-syntax-rule (thunk body ...) (λ () body ...))
(define-syntax-rule (thunk* body ...) (λ ignored body ...))

;; A run must print the same each time, so no time passes.
(define-syntax-rule (time body ...)
  (begin0 (let () body ...) (display "cpu time: 0 real time: 0 gc time: 0\n")))

;; What `struct-copy` starts from.
(define (copied is-instance? v) (need (is-instance? v) "an instance of the structure") v)
