#lang racket
;; Generates modules with contracts. A proof must stand against Racket on a grid of clients, and
;; each witness must fail in Racket. Usage: modules.rkt CASUIST FIRST-SEED END-SEED.

(require "driver.rkt" "programs.rkt")

(define namespace (make-base-namespace))
(parameterize ([current-namespace namespace])
  (namespace-require 'racket)
  (for-each eval shared-prelude))

;; The failure's message, or false. The client's own faults, and a run that goes on, are none.
(define (failure-of act) (within 1 (λ () (with-handlers ([exn:fail? exn-message]) (as-client act) #f))))

(define (as-client act)
  (define (is-clients? failure)
    (and (exn:fail:contract:blame? failure) (eq? (blame-positive (exn:fail:contract:blame-object failure)) 'client)))
  (with-handlers ([is-clients? void]) (act)))

(define makers (make-hash))
(define (value-of text) ((hash-ref! makers text (λ () (eval `(λ () ,text) namespace)))))

;; What a client does with a result, given an earlier one.
(define (use! type result earlier)
  (case type
    [(function) (for-each result '(0 1 -1 5))]
    [(contract) (for ([v '(0 1 -1 5 a)]) (contract-first-order-passes? result v))]
    [(ratio) (equal? result earlier) (equal? earlier result)]))

;; Each call is made on a new instance of the module, and then all on one, by a client that changes
;; its strings between them.
(define (refutation program instantiate)
  (define calls (apply cartesian-product (map samples-of (program-types program))))
  (define shared (instantiate))
  (define earlier #f)
  (define latest #f)
  (and (failure-of (λ ()
                     (for* ([make (list instantiate (const shared))] [operands calls])
                       (set! latest (cons 'f operands))
                       (as-client (λ ()
                                    (define result (apply (make) (map value-of operands)))
                                    (use! (program-result program) result earlier)
                                    (set! earlier result)))
                       ((value-of 'scribble!)))))
       latest))

(define (judge seed)
  (define program (random-program))
  (define exported `((provide (contract-out [f ,(program-contract program)])) ,@(program-definitions program)))
  (define forms (append (prelude-for exported) exported))
  (define maker
    (delay (eval `(λ ()
                    (define count 0)
                    (define name "a")
                    ,@(program-definitions program)
                    (contract ,(program-contract program) f 'module 'client))
                 namespace)))
  (define (wrong . how) (disagree! (~a "seed " seed ":") (~a (apply ~a how) " in " (~s exported))))
  (define-values (verdict witnesses) (checked forms 0.2))
  (cond [(not verdict) (wrong witnesses)]
        [else (tally! verdict)
              (for ([witness witnesses])
                (define client (eval `(λ (f) ,@witness) namespace))
                (define instantiate (force maker))
                (unless (failure-of (λ () (client (instantiate)))) (wrong (~s witness) " does not fail")))
              (when (member verdict '("proved" "bounded"))
                (define call (refutation program (force maker)))
                (when (and call (not (and (equal? verdict "bounded") (has-floats? call))))
                  (wrong verdict ", but " (~s call) " fails")))]))

(module+ main
  (match-define (list first-seed end-seed) (map string->number (start-driver!)))
  (for ([seed (in-range first-seed end-seed)])
    (random-seed seed)
    (judge seed))
  (finish-driver!))
