;; `match` and its relatives. Patterns are the expander's.

(provide match match* match-lambda match-lambda* match-lambda** match-let match-let* match-define
         match-define-values define/match match/values match-let-values match-letrec)

(define-syntax-rule (match subject [pattern body ...] ...) (%match (subject) [(pattern) body ...] ...))
(define-syntax-rule (match* (subject ...) clause ...) (%match (subject ...) clause ...))
(define-syntax-rule (match-lambda clause ...) (λ (subject) (match subject clause ...)))
(define-syntax-rule (match-lambda* clause ...) (λ subjects (match subjects clause ...)))

(define-syntax-rule (match-lambda** [(pattern ...) body ...] ...)
  (match-lambda* [(list pattern ...) body ...] ...))

(define-syntax-rule (match-let ([pattern subject] ...) body ...)
  (%match (subject ...) [(pattern ...) body ...]))

(define-syntax match-let*
  (syntax-rules ()
    [(_ () body ...) (let () body ...)]
    [(_ (first more ...) body ...) (match-let (first) (match-let* (more ...) body ...))]))

(define-syntax-rule (match/values subjects [(pattern ...) body ...] ...)
  (match (results->list (%results subjects)) [(list pattern ...) body ...] ...))

(define-syntax-rule (match-let-values ([(pattern ...) subjects] ...) body ...)
  (match-let ([(list pattern ...) (results->list (%results subjects))] ...) body ...))

(define-syntax-rule (match-letrec ([pattern subject] ...) body ...)
  (let () (match-define pattern subject) ... (let () body ...)))

(define-syntax-rule (match-define pattern subject) (%match-define pattern subject))

(define-syntax-rule (match-define-values (pattern ...) subjects)
  (%match-define (list pattern ...) (results->list (%results subjects))))

(define-syntax matching-parameters
  (syntax-rules ()
    [(_ (name ...) () clause ...) (%match (name ...) clause ...)]
    [(_ names (() . later) . clauses) (matching-parameters names later . clauses)]
    [(_ names (([name default] . more) . later) . clauses) (matching-parameters names ((name . more) . later) . clauses)]
    [(_ (name ...) ((next . more) . later) . clauses)
     (matching-parameters (name ... next) (more . later) . clauses)]
    [(_ (name ...) (rest . later) . clauses) (matching-parameters (name ... rest) later . clauses)]))

(define-syntax matching-header
  (syntax-rules ()
    [(_ (inner . formals) later . clauses) (matching-header inner (formals . later) . clauses)]
    [(_ name later . clauses) (matching-parameters () later . clauses)]))

(define-syntax-rule (define/match header . clauses) (define header (matching-header header () . clauses)))

(define (match-text make pattern v)
  (and (string? v) (regexp-match (if (string? pattern) (make pattern) pattern) v)))

(define (no-match subjects)
  (define message (format "match: no matching clause for ~e" (if (has-exactly? subjects 1) (%car subjects) subjects)))
  (%if-used handler (raise (exn:misc:match message (current-continuation-marks))) (fail error message)))

;; For `pattern ...` and the patterns after it. Each matcher gives false or the list of the values
;; of its variables; `count` is how many the first has. As many elements are taken as can be.
(define (match-repeated match-element match-rest l least count)
  (let take-more ([l l] [rows '()] [taken 0])
    (or (and (%pair? l)
             (let ([row (match-element (%car l))])
               (and row (take-more (%cdr l) (%cons row rows) (+ taken 1)))))
        (let ([after (and (<= least taken) (match-rest l))])
          (and after
               (let columns ([rows (reverse rows)] [left count])
                 (if (%identical left 0)
                     after
                     (%cons (each car rows) (columns (each cdr rows) (- left 1))))))))))
