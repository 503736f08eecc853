#lang racket
;; Generates modules with contracts. A proof must stand against Racket on a grid of clients, and
;; each witness must fail in Racket. Usage: modules.rkt CASUIST FIRST-SEED END-SEED.

(require json "driver.rkt" "programs.rkt")

(define namespace (make-base-namespace))
(parameterize ([current-namespace namespace])
  (namespace-require 'racket)
  (for-each eval prelude))

;; The failure's message, or false. The client's own faults, and a run that goes on, are none.
(define (failure-of act)
  (define (is-clients? failure)
    (or (exn:fail:syntax? failure)
        (and (exn:fail:contract:blame? failure)
             (eq? (blame-positive (exn:fail:contract:blame-object failure)) 'client))))
  (within 1 (λ () (with-handlers ([is-clients? (const #f)] [exn:fail? exn-message]) (act) #f))))

(define makers (make-hash))
(define (value-of text) ((hash-ref! makers text (λ () (eval `(λ () ,text) namespace)))))

;; Each call is made on a new instance of the module, and then all on one.
(define (refutation program instantiate)
  (define calls (apply cartesian-product (map samples-of (program-types program))))
  (define (call f operands)
    (define result (apply f (map value-of operands)))
    (when (eq? (program-result program) 'function) (for-each result '(0 1 -1 5))))
  (define shared (instantiate))
  (for*/first ([make (list instantiate (const shared))]
               [operands calls]
               #:when (failure-of (λ () (call (make) operands))))
    (cons 'f operands)))

(define (judge seed)
  (define program (random-program))
  (define forms
    `(,@prelude
      (provide (struct-out node) (contract-out [f ,(program-contract program)]))
      ,@(program-definitions program)))
  (define instantiate
    (eval `(λ () ,@(program-definitions program) (contract ,(program-contract program) f 'module 'client))
          namespace))
  (define (wrong . how) (disagree! (~a "seed " seed ":") (~a (apply ~a how) " in " (~s (cddr forms)))))
  (define-values (printed messages) (casuist forms "check" "-e" "f" "--format" "json" "--timeout" "0.3"))
  (match (with-handlers ([exn:fail? (const #f)]) (first (hash-ref (string->jsexpr printed) 'results)))
    [#f (wrong messages)]
    [(hash-table ('verdict verdict) ('findings findings))
     (tally! verdict)
     (for ([input (map (curryr hash-ref 'input) findings)])
       (define client `(λ (f) ,@(port->list read (open-input-string input))))
       (unless (failure-of (λ () ((eval client namespace) (instantiate)))) (wrong input " does not fail")))
     (when (member verdict '("proved" "bounded"))
       (define call (refutation program instantiate))
       (define is-beyond-bound (and (equal? verdict "bounded") (regexp-match? #px"\\d\\.\\d" (~s call))))
       (when (and call (not is-beyond-bound)) (wrong verdict ", but " (~s call) " fails")))]))

(module+ main
  (match-define (list first-seed end-seed) (map string->number (start-driver!)))
  (for ([seed (in-range first-seed end-seed)])
    (random-seed seed)
    (judge seed))
  (finish-driver!))
