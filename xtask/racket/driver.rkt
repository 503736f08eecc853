#lang racket
;; What the differential runs share: running Casuist in a scratch folder, and a report in JSON.

(provide start-driver! finish-driver! casuist tally! disagree! pick chance within)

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
  (define-values (results messages) (values (open-output-string) (open-output-string)))
  (parameterize ([current-output-port results] [current-error-port messages])
    (apply system* binary command "m.rkt" "--quiet" flags))
  (values (get-output-string results) (get-output-string messages)))

(define (tally! what) (hash-update! counts (string->symbol what) add1 0))

(define (disagree! subject how)
  (tally! "wrong")
  (set! disagreements (cons (~a subject " " how) disagreements)))

(define (pick choices) (list-ref choices (random (length choices))))
(define (chance one-in) (zero? (random one-in)))

;; False if the work takes longer.
(define (within seconds work)
  (define result #f)
  (define worker (thread (λ () (set! result (work)))))
  (sync/timeout seconds worker)
  (kill-thread worker)
  result)
