#lang racket
;; What the differential runs share: running Casuist in a scratch folder, and a report in JSON.

(provide start-driver! finish-driver! casuist checked tally! disagree! pick chance within has-floats?)

(require json)

(define binary #f)
(define counts (make-hasheq))
(define disagreements '())

;; Gives the arguments that follow Casuist's path.
(define (start-driver!)
  (match-define (cons path others) (vector->list (current-command-line-arguments)))
  (set! binary path)
  (current-directory (make-temporary-directory))
  others)

(define (finish-driver!)
  (delete-directory/files (current-directory))
  (write-json (hasheq 'counts counts 'disagreements (reverse disagreements))))

;; What a command prints for a module with these forms: its results, and its messages.
(define (casuist forms command . flags)
  (display-lines-to-file (cons "#lang racket" (map ~s forms)) "m.rkt" #:exists 'truncate)
  (with-output-to-file "results" #:exists 'truncate
    (λ ()
      (call-with-output-file "messages" #:exists 'truncate
        (λ (messages)
          (parameterize ([current-error-port messages]) (apply system* binary command "m.rkt" "--quiet" flags))))))
  (values (file->string "results") (file->string "messages")))

;; The verdict on the export `f`, and the forms of each witness. With no verdict, false and why.
(define (checked forms seconds)
  (define-values (printed messages)
    (casuist forms "check" "-e" "f" "--format" "json" "--jobs" "1" "--timeout" (~a seconds)))
  (match (with-handlers ([exn:fail? (const #f)]) (first (hash-ref (string->jsexpr printed) 'results)))
    [(hash-table ('verdict verdict) ('findings findings))
     (values verdict (for/list ([finding findings]) (port->list read (open-input-string (hash-ref finding 'input)))))]
    [_ (values #f (~a printed messages))]))

(define (tally! what) (hash-update! counts (string->symbol what) add1 0))

(define (disagree! subject how)
  (tally! "wrong")
  (set! disagreements (cons (~a subject " " how) disagreements)))

;; A verdict that is bounded by exact numbers says nothing of such a call.
(define (has-floats? text) (ormap (λ (v) (and (number? v) (inexact? v))) (flatten text)))

(define (pick choices) (list-ref choices (random (length choices))))
(define (chance one-in) (zero? (random one-in)))

;; False if the work takes more seconds of the processor, so that load changes no answer.
(define (within seconds work)
  (define result #f)
  (define worker (thread (λ () (set! result (work)))))
  (define (used) (- (current-process-milliseconds) (current-gc-milliseconds)))
  (let wait ([limit #f])
    (unless (or (sync/timeout 0.002 worker) (and limit (> (used) limit)))
      (wait (or limit (+ (used) (* 1000 seconds))))))
  (kill-thread worker)
  result)
