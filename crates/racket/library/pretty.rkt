;; Pretty-printing of lists and vectors. What Racket would lay out as code is not supported.

(provide pretty-print pretty-display pretty-write)

(define page-width 79)

(define heads-of-code
  '(lambda λ if set! set!-values unless when cond case-lambda case class and or import export require
    require-for-syntax require-for-template provide link public private override rename inherit field init let
    letrec let* letrec-values let*-values let-values let-syntax letrec-syntax let-syntaxes letrec-syntaxes
    define define-macro define-syntax syntax-rules shared begin begin0 do send syntax-case instantiate module
    make-object quote quasiquote unquote unquote-splicing syntax quasisyntax unsyntax unsyntax-splicing))

;; The text of a value that begins in a column, and after which so many brackets close.
(define (laid-out-data v mode column closing)
  (define flat (text-of v mode))
  (define (in-lines opening parts)
    (define inner (+ column (%text-length opening)))
    (define break (%text-append "\n" (make-string inner #\space)))
    (let next ([text opening] [parts parts])
      (if (%null? (%cdr parts))
          (string-append text (laid-out-data (%car parts) mode inner (+ closing 1)) ")")
          (next (string-append text (laid-out-data (%car parts) mode inner 0) break) (%cdr parts)))))
  (cond [(or (<= (+ column (%text-length flat) closing) page-width) (is-term? v) (not (%is data v)) (%null? v)) flat]
        [(and (%pair? v) (ends-well? v) (not (and (not (is-term? (%car v))) (memq (%car v) heads-of-code)))) (in-lines "(" v)]
        [(and (vector? v) (< 0 (vector-length v))) (in-lines "#(" (vector->list v))]
        [(and (%is-users v) (not (%pair? v)) (not (%is-transparent v)) (not (custom-writer v))) flat]
        [else (%unsupported "pretty-printing such a value on several lines")]))

(define (put-pretty v mode port ends-line)
  (define flat (shown v mode))
  (define text
    (cond [(not (and (%is-concrete flat) (< page-width (%text-length flat)) (not (is-term? v)) (%is data v))) flat]
          [(not (eq? mode 'print)) (laid-out-data v mode 0 0)]
          [(quotable? v) (%text-append "'" (laid-out-data v 'quoted 1 0))]
          [else (%unsupported "pretty-printing such a value on several lines")]))
  (need (boolean? ends-line) "a boolean")
  (put (if ends-line (%text-append text "\n") text) port))

(define (pretty-display v [port (standard-port)] #:newline? [ends-line #t]) (put-pretty v 'display port ends-line))
(define (pretty-write v [port (standard-port)] #:newline? [ends-line #t]) (put-pretty v 'write port ends-line))

(define (pretty-print v [port (standard-port)] [depth 0] #:newline? [ends-line #t])
  (need (memv depth '(0 1)) "a depth of 0 or 1")
  (put-pretty v (if (eqv? depth 0) 'print 'quoted) port ends-line))
