#lang racket
;; Evaluates each input of jobs.json with its file required, and prints a line on what happened.

(require json)

(define-namespace-anchor anchor)
(define seconds-allowed 20)

(define (blames-outsider? failure job)
  (define blame (exn:fail:contract:blame-object failure))
  (define party (blame-positive blame))
  (or (not (or (path? party) (pair? party) (equal? (~a party) "invariant-assertion")))
      (and (pair? party)
           (member (~a (last party)) (hash-ref job 'modules))
           (member (~a (blame-value blame)) (hash-ref job 'names))
           #t)))

;; Whether the input has been compiled, so that a syntax error is one that the module raises.
(define is-running? (make-parameter #f))

(define (kind-of failure job)
  (cond [(exn:fail:contract:blame? failure) (if (blames-outsider? failure job) "outsider" "contract")]
        [(exn:fail:syntax? failure) (if (is-running?) "syntax-error" "syntax")]
        [(exn:fail:contract:divide-by-zero? failure) "division_by_zero"]
        [(exn:fail:contract:variable? failure) "variable"]
        [(exn:fail:contract? failure) "primitive"]
        [else "error"]))

(define (outcome job)
  (parameterize ([current-namespace (make-empty-namespace)] [current-output-port (open-output-nowhere)]
                 [exit-handler (λ (code) (error "exit"))])
    (namespace-attach-module (namespace-anchor->empty-namespace anchor) 'racket)
    (namespace-require 'racket)
    (with-handlers ([(const #t)
                     (λ (failure)
                       (define message (if (exn? failure) (exn-message failure) (~e failure)))
                       (~a (kind-of failure job) " " (~s message #:max-width 200)))])
      (eval `(require (file ,(hash-ref job 'file))))
      (for ([form (in-port read (open-input-string (hash-ref job 'input)))])
        (define compiled (compile form))
        (is-running? #t)
        (eval compiled))
      "nothing")))

(for ([job (call-with-input-file "jobs.json" read-json)])
  (define answer (make-channel))
  (define worker (thread (λ () (channel-put answer (outcome job)))))
  (displayln (or (sync/timeout seconds-allowed answer) "timeout"))
  (kill-thread worker))
