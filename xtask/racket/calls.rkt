#lang racket
;; Calls each function of Casuist's library on random operands, there and in Racket.
;; Usage: calls.rkt CASUIST LIBRARY-FOLDER FIRST-SEED END-SEED [NAME ...]. A seed is one call.

(require racket/fixnum racket/flonum racket/hash racket/runtime-path racket/struct "driver.rkt" "outcome.rkt")

(define-runtime-path outcome-file "outcome.rkt")
(define-namespace-anchor anchor)
(define namespace (namespace-anchor->namespace anchor))

(define library-files
  '(base procedures control errors numbers math lists list-extras text regexps vectors tables sets dictionaries
         sequences streams printing))

;; Their results are not fixed by their operands.
(define arbitrary '(random random-seed shuffle gensym object-name))

(define huge 12345678901234567890)

;; Operands are often drawn from one group, since most functions want alike ones.
(define groups
  `((0 1 2 3 -1 -7 10 255)
    (0 1 -3 1/2 -7/2 ,huge 0.0 -0.0 2.0 -2.5 0.5 1e300 +inf.0 -inf.0 +nan.0 1+2i)
    ('() '(1) '(3 1 2) '(1 2 2 1) '(a b) '((a . 1) (b . 2)) '((1 2) (3)) '("b" "a") '(#\a #\b) '(1 . 2) '(1 2 . 3) '(#f))
    ("" "a" "b" "abc" " a b " "a,b,,a" "12" "-1.5" "A~a" "é")
    (#\a #\Z #\1 #\space #\é)
    ('a 'b '#:k #t #f (void) (point 1 2) (box 1) (box-immutable 1) (mcons 1 '()) (delay 1) (stream 1 2))
    ((vector) (vector 3 1 2) (vector-immutable 1) (vector 'a "b"))
    ((hash) (hash 1 2) (hasheq 'a 1) (make-hash '((a . 1))) (set) (set 1) (seteq 'a) (mutable-set 1))
    (add1 even? car list + < cons equal? (λ () 0) (λ (x) #f) (λ (x y) x))))

(define operands (append* groups))
(define maker-of (for/hash ([it operands]) (values it (eval `(λ () ,it) namespace))))

(define (provided-functions folder)
  (for*/list ([file library-files]
              [name (cdr (call-with-input-file (build-path folder (~a file ".rkt")) read))]
              #:unless (memq name arbitrary)
              #:when (with-handlers ([exn:fail? (λ (failure) #f)]) (procedure? (eval name namespace))))
    name))

(define (random-operands f)
  (define count (pick (filter (curry procedure-arity-includes? f) (range 8))))
  (define favoured (list (pick groups) (pick groups)))
  (build-list (if (chance 40) (random 4) count) (λ (at) (pick (if (chance 4) operands (pick favoured))))))

;; False if the call does not end soon, or would ask for too much memory at once.
(define (in-racket name f texts)
  (and (not (and (member huge texts) (regexp-match? #rx"^make-|^build-|expt|shift|bit-field|decimal|arity|~r" (~a name))))
       (within 0.02 (λ () (outcome name (λ () (apply f (for/list ([text texts]) ((hash-ref maker-of text))))))))))

;; Most random calls fail, so two in three are drawn again until one does not.
(define (random-call name)
  (define f (eval name namespace))
  (let draw ([tries (if (chance 3) 1 40)])
    (define texts (random-operands f))
    (define expected (in-racket name f texts))
    (if (or (not expected) (and (eq? expected 'fails) (> tries 1)))
        (draw (sub1 tries))
        (cons (cons name texts) expected))))

;; Calls in which Racket's answer is an accident, or which are known to differ.
(define left-out
  '(#px"^\\(\\S*eq(v|ual)?\\?? .*(vector|hash|λ)"               ; the identity of constants
    #px"^\\(\\S*(set|hash) .*λ.*λ"                              ; likewise
    #px"^\\(set-(intersect|subtract|symm\\S*) \\(quote"         ; the order of a list that is a set
    #px"^\\(procedure-arity\\S* \\([^λ]"                        ; Racket takes any structure
    #px"^\\((quotient|remainder|log)( .*)? 0[ )]"               ; which of two errors comes first
    #px"^\\((in-parallel|in-indexed|sequence->stream) .*hash"   ; several values where one is usual
    #px"^\\(list-prefix\\? .*(λ|list|cons|<|\\+)"               ; a comparison that is no equality
    #px"^\\(hash-for-each .*\\) [^ ]+ |^\\(hash-for-each .*λ"   ; Racket gives the last result
    #px"^\\((gcd|lcm|sequence-length) .*12345|^\\(expt -?0.0 1" ; rounding, time, and a complex power of zero
    #px"#<promise:"))

(define (is-left-out? call) (ormap (curryr regexp-match? (~s (car call) (cdr call))) left-out))

(define (agree? a b)
  (cond [(and (pair? a) (pair? b)) (and (agree? (car a) (car b)) (agree? (cdr a) (cdr b)))]
        [(equal? a b) #t]
        [else (and (number? a) (number? b) (inexact? a) (inexact? b)
                   (<= (magnitude (- a b)) (* 1e-9 (magnitude a))))]))

;; A call that is not supported ends the run, so another run takes those that follow it.
(define (compare calls)
  (define program
    `((require racket/fixnum racket/flonum racket/hash "outcome.rkt")
      ,@(for/list ([call calls]) `(writeln (outcome ',(caar call) (λ () ,(car call)))))))
  (define-values (printed messages) (casuist program "run" "--timeout" "2"))
  (define answers (port->list read (open-input-string printed)))
  (for ([call calls] [answer answers])
    (if (agree? (cdr call) answer)
        (tally! "agree")
        (disagree! (~s (car call)) (~s 'gives answer 'and 'in 'Racket (cdr call)))))
  (when (< (length answers) (length calls))
    (if (regexp-match? #rx"not supported|very large|grows past" messages)
        (tally! "not supported")
        (disagree! (~s (car (list-ref calls (length answers)))) (first (string-split messages "\n"))))
    (compare (drop calls (add1 (length answers))))))

(module+ main
  (match-define (list* folder first-seed end-seed chosen) (start-driver!))
  (copy-file outcome-file "outcome.rkt")
  (define names (if (null? chosen) (provided-functions folder) (map string->symbol chosen)))
  (define calls
    (for/list ([seed (in-range (string->number first-seed) (string->number end-seed))])
      (random-seed seed)
      (random-call (list-ref names (modulo seed (length names))))))
  (for ([batch (in-slice 100 (sort (filter-not is-left-out? (remove-duplicates calls)) symbol<? #:key caar))]) (compare batch))
  (finish-driver!))
