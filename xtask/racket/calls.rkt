#lang racket
;; Compares Casuist's library with Racket's: the arity and keywords of every function, and calls on
;; random operands, through `run` and some through `check` too.
;; Usage: calls.rkt CASUIST LIBRARY-FOLDER FIRST-SEED END-SEED [NAME ...]. A seed is one call.

(require racket/fixnum racket/flonum racket/hash racket/runtime-path racket/struct rackunit rackunit/text-ui
         "driver.rkt" "operands.rkt" "outcome.rkt")

(define-runtime-path outcome-file "outcome.rkt")
(define-namespace-anchor anchor)
(define namespace (namespace-anchor->namespace anchor))
(define requirements '(require racket/fixnum racket/flonum racket/hash racket/struct rackunit "outcome.rkt"))

;; A check costs as much as a hundred calls that are only run.
(define checked-one-in 40)

;; `operands` are source text, and `keywords` pairs of a keyword and such text.
(struct call (name operands keywords [expected #:mutable]))

(define (provided-functions folder head)
  (for*/list ([file (directory-list folder #:build? #t)]
              #:when (path-has-extension? file ".rkt")
              [found (in-value (regexp-match (pregexp (~a "\n\\(" head " (.*?)\\)")) (file->string file)))]
              #:when found
              [entry (read (open-input-string (~a "(" (second found) ")")))]
              [name (in-value (if (pair? entry) (car entry) entry))]
              #:when (with-handlers ([exn:fail? (const #f)]) (procedure? (value-of name))))
    name))

(define makers (make-hash))
(define (value-of text)
  (match text
    [(? string?) (datum-intern-literal text)]
    [(list (and maker (or 'regexp 'pregexp)) source) ((value-of maker) source)]
    [_ ((hash-ref! makers text (λ () (eval `(λ () ,text) namespace))))]))

(define (view-of name)
  (match (~a name)
    [(regexp #rx"^in-|^stop-|>stream|^s[a-z]*-(map|filter|append|tail|take|rest)$") 'sequence]
    [(regexp #rx"^raise-|^error$") 'message]
    [(or "random" "shuffle" "gensym" (regexp #rx"^current-.*seconds$")) 'kind]
    [_ 'value]))

;; Operands that are written alike are one value.
(define (distinct-operands c) (remove-duplicates (append (call-operands c) (map cdr (call-keywords c)))))
(define (variable-for c text) (string->symbol (~a "x" (index-of (distinct-operands c) text))))

(define (call-text c [given '()])
  `(let ,(for/list ([text (remove* given (distinct-operands c))]) (list (variable-for c text) text))
     (,(call-name c) ,@(map (curry variable-for c) (call-operands c))
                     ,@(append* (for/list ([entry (call-keywords c)]) (list (car entry) (variable-for c (cdr entry))))))))

(define (call-thunk c)
  (λ ()
    (define all (for/list ([text (distinct-operands c)]) (cons text (value-of text))))
    (define (value text) (cdr (assoc text all)))
    (keyword-apply (value-of (call-name c))
                   (map car (call-keywords c))
                   (map (compose value cdr) (call-keywords c))
                   (map value (call-operands c)))))

;; False if the call does not end soon, or would ask for too much memory at once.
(define (in-racket c)
  (define (is-huge? v) (and (real? v) (< 1e6 (abs v) +inf.0)))
  (and (not (and (ormap is-huge? (distinct-operands c))
                 (regexp-match? #rx"^make-|^build-|expt|shift|bit-field|decimal|arity|^~" (~a (call-name c)))))
       (within 0.005 (λ () (outcome (view-of (call-name c)) (call-thunk c))))))

(define (fails? outcome) (eq? (car outcome) 'fails))

(define (random-operands name)
  (define f (value-of name))
  (define counts (filter (λ (count) (procedure-arity-includes? f count #t)) (range 13)))
  (define count (pick (cons (first counts) (filter (curry > 8) (rest counts)))))
  (define favoured (list (pick groups) (pick groups)))
  (define (operand at) (pick (if (chance 4) (pick groups) (pick favoured))))
  (define operands (build-list (if (chance 40) (random 4) count) operand))
  (define-values (required allowed) (procedure-keywords f))
  (call name
        (if (and (regexp-match? #rx"^regexp-(match|split|replace)" (~a name)) (>= (length operands) 2) (not (chance 4)))
            (list* (list (pick '(regexp pregexp pregexp)) (random-pattern)) (random-text) (cddr operands))
            operands)
        (for/list ([keyword (or allowed '())] #:when (or (memq keyword required) (chance (add1 (length allowed)))))
          (cons keyword (operand 0)))
        #f))

;; Most random calls fail, so two in three are drawn again until one does not.
(define (random-call name)
  (let draw ([tries (if (chance 3) 1 15)])
    (define c (random-operands name))
    (define expected (in-racket c))
    (cond [(or (not expected) (and (fails? expected) (> tries 1))) (draw (sub1 tries))]
          [else (set-call-expected! c expected) c])))

;; Two libraries of floats may differ in their last digits.
(define (agree? a b)
  (cond [(and (pair? a) (pair? b)) (and (agree? (car a) (car b)) (agree? (cdr a) (cdr b)))]
        [(equal? a b) #t]
        [else (and (number? a) (number? b) (inexact? a) (inexact? b) (not (zero? a))
                   (<= (magnitude (- a b)) (* 1e-14 (magnitude a)) 1e300))]))

;; Each task is an expression, and what Racket gives for it. One that is refused ends the run, so
;; another run takes those that follow it.
(define (compare tasks agreed)
  (define program (cons requirements (for/list ([task tasks]) `(writeln ,(car task)))))
  (define-values (printed messages) (casuist program "run" "--timeout" "10"))
  (define answers (port->list (λ (in) (with-handlers ([exn:fail:read? (λ (failure) (read-line in))]) (read in))) (open-input-string printed)))
  (for ([task tasks] [answer answers])
    (if (agree? (cdr task) answer)
        (tally! agreed)
        (disagree! (~s (car task)) (~s 'gives answer 'and 'in 'Racket (cdr task)))))
  (when (< (length answers) (length tasks))
    (if (regexp-match? #rx"not supported|very large|grows past" messages)
        (tally! "refused by name")
        (disagree! (~s (car (list-ref tasks (length answers)))) (first (string-split messages "\n"))))
    (compare (drop tasks (add1 (length answers))) agreed)))

;; A pattern may be malformed.
(define (contract-for text) (with-handlers ([exn:fail? (const #f)]) (kind-of (value-of text))))

;; The client chooses some operands, of the kinds that they have. What Racket does with these very
;; ones must not be proved impossible, and each witness must do it too.
(define (compare-check c)
  (define chosen (filter (λ (text) (and (contract-for text) (not (chance 3)))) (distinct-operands c)))
  (define parameters (map (curry variable-for c) chosen))
  (define expected (call-expected c))
  (define result
    (match expected
      [(list (list (and (or (? number?) (? boolean?) (? string?) (? char?)) result)) _)
       #:when (eq? (view-of (call-name c)) 'value)
       (and (not (and (number? result) (inexact? result))) (list result))]
      [_ #f]))
  (define body
    `(call-with-values (λ () ,(call-text c chosen))
                       (λ results ,(if result `(when (equal? results ',result) (car 0)) #f))))
  (define forms
    `(,requirements (provide (contract-out [f (-> ,@(map contract-for chosen) any)])) (define (f ,@parameters) ,body)))
  (define (wrong . how) (disagree! (~s (cdr forms)) (apply ~a how)))
  (define-values (verdict witnesses) (checked forms 0.15))
  (cond [(not verdict) (wrong witnesses)]
        [(and (or result (fails? expected))
              (not (eq? (view-of (call-name c)) 'sequence))
              (or (equal? verdict "proved") (and (equal? verdict "bounded") (not (has-floats? chosen)))))
         (wrong "is " verdict ", but " (~s (cons 'f chosen)) " fails")]
        [else (tally! (~a "checked, " verdict))
              (for ([witness witnesses])
                (define client `(let ([f (λ ,parameters ,body)]) ,@witness))
                (define seen (within 1 (λ () (outcome 'kind (λ () (eval client namespace))))))
                (when (and seen (not (fails? seen))) (wrong (~s witness) " does not fail")))]))

(module+ main
  (match-define (list* folder first-seed end-seed chosen) (start-driver!))
  (copy-file outcome-file "outcome.rkt")
  (define names (if (null? chosen) (provided-functions folder "provide") (map string->symbol chosen)))
  (compare (for/list ([name (append names (provided-functions folder "provide-in rackunit"))])
             (cons `(signature ,name) (signature (value-of name))))
           "signatures agree")
  (define calls
    (for/list ([seed (in-range (string->number first-seed) (string->number end-seed))])
      (random-seed seed)
      (random-call (list-ref names (modulo seed (length names))))))
  (define distinct (sort (remove-duplicates calls #:key (λ (c) (~s (call-name c) (call-operands c) (call-keywords c)))) symbol<? #:key call-name))
  (for ([batch (in-slice 60 distinct)])
    (compare (for/list ([c batch]) (cons `(outcome ',(view-of (call-name c)) (λ () ,(call-text c))) (call-expected c)))
             "calls agree"))
  (random-seed (string->number first-seed))
  (for ([c distinct] #:when (chance checked-one-in)) (compare-check c))
  (finish-driver!))
