;; Format strings, and the functions of `racket/format`.

(provide format printf eprintf fprintf ~a ~s ~v ~e ~r real->decimal-string)

(define (printf template . operands) (put (formatted template operands) (standard-port)))
(define (fprintf port template . operands) (need-port port) (put (formatted template operands) port))
(define (eprintf template . operands) (put (formatted template operands) (current-error-port)))
(define (format template . operands) (formatted template operands))

(define (formatted template operands)
  (cond [(%is-concrete (need-string template)) (filled (directives template) operands)]
        [(if (proving?) (either) (%equal template "~")) (directives "~")]
        [(proving?) (shown operands 'display) (%any string)]
        [else (filled (directives template) operands)]))

;; Each is a string, or a function from an operand to one.
(define (directives template)
  (define at (%text-find template "~"))
  (define (from start) (%text-slice template (min start (%text-length template)) (%text-length template)))
  (define (letter offset) (if (< (+ at offset) (%text-length template)) (string-ref template (+ at offset)) #f))
  (define (then directive rest) (list* (%text-slice template 0 at) directive (directives rest)))
  (define (mode-of c) (case c [(#\a #\A) 'display] [(#\s #\S) 'write] [(#\v #\V) 'print] [else #f]))
  (define (in-radix radix) (λ (n) (need (exact? n) "an exact number") (number->string n radix)))
  (define (malformed) (fail primitive "the format string is malformed"))
  (cond [(not at) (list template)]
        [(mode-of (letter 1)) => (λ (mode) (then (λ (v) (shown v mode)) (from (+ at 2))))]
        [(eqv? (letter 1) #\.)
         (let ([mode (or (mode-of (letter 2)) (malformed))]) (then (λ (v) (abridged (shown v mode))) (from (+ at 3))))]
        [(and (letter 1) (char-whitespace? (letter 1))) (then "" (after-spaces (from (+ at 1))))]
        [else (then (case (letter 1)
                      [(#\e #\E) (λ (v) (abridged (shown v 'print)))]
                      [(#\c #\C) (λ (c) (%text-append "" (need-char c)))]
                      [(#\b #\B) (in-radix 2)]
                      [(#\o #\O) (in-radix 8)]
                      [(#\x #\X) (in-radix 16)]
                      [(#\n #\N #\%) "\n"]
                      [(#\~) "~"]
                      [else (malformed)])
                    (from (+ at 2)))]))

;; Skips white space, up to a second end of line.
(define (after-spaces s)
  (let skip ([at 0] [has-ended-line #f])
    (define c (and (< at (%text-length s)) (string-ref s at)))
    (cond [(not (and c (char-whitespace? c))) (substring s at)]
          [(not (memv c '(#\newline #\return))) (skip (+ at 1) has-ended-line)]
          [has-ended-line (substring s at)]
          [else (skip (+ at (if (occurs-at? s "\r\n" at) 2 1)) #t)])))

(define (abridged s)
  (cond [(not (%is-concrete s)) (%any string)]
        [(< 256 (%text-length s)) (%text-append (%text-slice s 0 253) "...")]
        [else s]))

(define (filled parts operands)
  (need (has-exactly? operands (length (filter (λ (part) (not (string? part))) parts))) "an operand for each directive")
  (let next ([parts parts] [operands operands] [text ""])
    (cond [(%null? parts) text]
          [(string? (%car parts)) (next (%cdr parts) operands (%text-append text (%car parts)))]
          [else (next (%cdr parts) (%cdr operands) (%text-append text ((%car parts) (%car operands))))])))

(define (need-padding s) (if (non-empty-string? s) s (refuse "a string that is not empty")))

;; So many characters of a repeated string, which is whole on the side away from the text.
(define (padding count s is-left)
  (define rest (remainder count (%text-length s)))
  (define whole (string-append* (make-list (quotient count (%text-length s)) s)))
  (if is-left
      (string-append whole (substring s 0 rest))
      (string-append (substring s (- (%text-length s) rest)) whole)))

(define (formatter mode usual-separator usual-marker)
  (λ (#:separator [separator usual-separator] #:width [width #f] #:min-width [least (or width 0)]
      #:max-width [most (or width +inf.0)] #:limit-marker [marker usual-marker] #:limit-prefix? [cuts-front #f]
      #:align [side 'left] #:pad-string [pad " "] #:left-pad-string [left pad] #:right-pad-string [right pad] . all)
    (when width (need-index width))
    (unless (eqv? most +inf.0) (need-index most))
    (need-index least)
    (need (and (memq side '(left center right)) (boolean? cuts-front)) "a side")
    (each need-padding (list pad left right))
    (need-string marker)
    (define whole (string-join (each (λ (v) (if (eq? mode 'error) (abridged (shown v 'print)) (shown v mode))) all) separator))
    (define size (%text-length whole))
    (unless (<= (max least (%text-length marker)) most) (raise-unworded exn:fail "the greatest width is too small"))
    (define text
      (cond [(<= size most) whole]
            [cuts-front (string-append marker (substring whole (- size (- most (%text-length marker)))))]
            [else (string-append (substring whole 0 (- most (%text-length marker))) marker)]))
    (define lack (max 0 (- least (%text-length text))))
    (define before (case side [(left) 0] [(right) lack] [else (quotient lack 2)]))
    (string-append (padding before left #t) text (padding (- lack before) right #f))))

(define ~a (formatter 'display "" ""))
(define ~s (formatter 'write " " "..."))
(define ~v (formatter 'print " " "..."))
(define ~e (formatter 'error " " "..."))
(define (~a/1 v) (shown v 'display))

(define (real->decimal-string x [digits 2])
  (define scale (expt 10 (need-index digits)))
  (define size (round (* scale (abs (%to-exact x)))))
  (define fraction (number->string (+ scale (remainder size scale))))
  (format "~a~a.~a" (if (or (< x 0) (eqv? x -0.0)) "-" "") (quotient size scale) (substring fraction 1)))

(define (~r x #:precision [precision 6] #:min-width [least 1] #:pad-string [pad " "] #:sign [sign #f]
            #:base [base 10] #:notation [notation 'positional] #:format-exponent [exponent #f]
            #:groups [groups '(3)] #:group-sep [between ""] #:decimal-sep [point "."])
  (unless (equal? (list sign base notation exponent groups between) '(#f 10 positional #f (3) ""))
    (%unsupported "`~r` in another notation"))
  (need (exact-positive-integer? least) "an exact positive integer")
  (define is-fixed (and (list? precision) (has-exactly? precision 2) (eq? (%car precision) '=)))
  (define scale (expt 10 (need-index (if is-fixed (cadr precision) precision))))
  (define size (floor (+ (* scale (abs (%to-exact (need-rational x)))) 1/2)))
  (define fraction (substring (number->string (+ scale (remainder size scale))) 1))
  (define kept (if is-fixed fraction (string-trim fraction "0" #:left? #f #:repeat? #t)))
  (define text (~a (quotient size scale) (if (and (equal? kept "") (not is-fixed)) "" (need-string point)) kept))
  (need-string point)
  (~a (if (or (< x 0) (eqv? x -0.0)) "-" "") (~a text #:min-width least #:align 'right #:pad-string pad)))
