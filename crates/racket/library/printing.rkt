;; Values as text, and the two ports that there are: the output, and strings.

(provide display displayln write writeln print println newline printf eprintf fprintf format
         write-string write-char pretty-print pretty-display pretty-write ~a ~s ~v ~e
         real->decimal-string current-output-port current-error-port output-port? flush-output
         open-output-string get-output-string with-output-to-string call-with-output-string
         make-constructor-style-printer eof eof-object? ~r)

(struct eof-object () #:transparent #:label "eof" #:maker make-unknown-eof)
(define eof (eof-object))
(define (make-unknown-eof tag) (%note (list 'known eof 'eof)) eof)

;; The cell has what was written, last first. The run's own output has none.
(struct output-port (cell) #:maker make-unknown-port)

(define (make-unknown-port tag)
  (let ([port (output-port #f)]) (%note (list 'made port 'current-output-port '())) port))

;; Not state as far as a client is concerned: what is printed cannot make a program fail.
(define (need-port port) (if (output-port? port) port (refuse "an output port")))
(define current-output-port (parameter (%new-cell (output-port #f)) need-port))
(define current-error-port (parameter (%new-cell (output-port #f)) need-port))
(define-inline (standard-port) (%read-cell (parameter-cell current-output-port)))

(define (open-output-string [name #f]) (output-port (make-cell '())))

(define (get-output-string port)
  (need (and (output-port? port) (output-port-cell port)) "a port of a string")
  (apply-any string-append (reverse (%read-cell (output-port-cell port)))))

(define (call-with-output-string use)
  (let ([port (open-output-string)]) (use port) (get-output-string port)))

(define (with-output-to-string body)
  (call-with-output-string (λ (port) (parameterize ([current-output-port port]) (body)))))

(define (put text port)
  (define cell (output-port-cell (need-port port)))
  (if cell (%write-cell cell (%cons text (%read-cell cell))) (%print text)))

(define (flush-output [port (standard-port)]) (put "" port))
(define (newline [port (standard-port)]) (put "\n" port))
(define (write-char c [port (standard-port)]) (put (string c) port))
(define (write-string s [port (standard-port)]) (put (need-string s) port) (%text-length s))

(define (display v [port (standard-port)]) (put (shown v 'display) port))
(define (write v [port (standard-port)]) (put (shown v 'write) port))
(define (print v [port (standard-port)] [depth 0]) (put (shown v (if (eqv? depth 0) 'print 'write)) port))
(define (displayln v [port (standard-port)]) (display v port) (newline port))
(define (writeln v [port (standard-port)]) (write v port) (newline port))
(define (println v [port (standard-port)]) (print v port) (newline port))
(define pretty-display displayln)
(define pretty-write writeln)
(define pretty-print println)

(define (printf template . operands) (put (apply-any format (%cons template operands)) (standard-port)))
(define (fprintf port template . operands) (put (apply-any format (%cons template operands)) port))
(define (eprintf template . operands) (put (apply-any format (%cons template operands)) (current-error-port)))

;; What a module does with the values of an expression in its body.
(define (print-results results)
  (if-running (each (λ (v) (unless (and (not (is-term? v)) (void? v)) (println v))) (results->list results)) #f)
  (%void))

(define (show-results results)
  (string-join (each (λ (v) (shown v 'print)) (results->list results)) "\n"))

(define (format template . operands)
  (define (wrong-count) (fail primitive "the format string does not take this many operands"))
  (let next ([left (need-string template)] [operands operands] [text ""])
    (define at (cond [(%is-concrete left) (%text-find left "~")]
                     [(either) (wrong-count)]
                     [else #f]))
    (define (taking mode)
      (if (%pair? operands) (go-on (mode (%car operands)) (%cdr operands)) (wrong-count)))
    (define (go-on piece operands)
      (next (%text-slice left (+ at 2) (%text-length left))
            operands
            (%text-append text (%text-append (%text-slice left 0 at) piece))))
    (cond [(not at) (if (%null? operands) (%text-append text left) (wrong-count))]
          [else (case (%text-downcase (%text-slice left (+ at 1) (+ at 2)))
                  [("a") (taking (λ (v) (shown v 'display)))]
                  [("s") (taking (λ (v) (shown v 'write)))]
                  [("v" "e") (taking (λ (v) (shown v 'print)))]
                  [("c") (taking (λ (c) (%text-append "" (need-char c))))]
                  [("b") (taking (λ (n) (number->string n 2)))]
                  [("o") (taking (λ (n) (number->string n 8)))]
                  [("x") (taking (λ (n) (number->string n 16)))]
                  [("n" "%") (go-on "\n" operands)]
                  [("~") (go-on "~" operands)]
                  [else (%unsupported "this directive of `format`")])])))

(define (formatter mode usual-separator)
  (λ (#:separator [separator usual-separator] #:width [width #f] #:min-width [least (or width 0)]
      #:max-width [most width] #:align [side 'left] #:pad-string [padding " "]
      #:left-pad-string [left padding] #:right-pad-string [right padding] . all)
    (define whole (string-join (each (λ (v) (shown v mode)) all) separator))
    (define text (if (and most (< most (%text-length whole))) (substring whole 0 most) whole))
    (define lack (max 0 (- least (%text-length text))))
    (define before (case side [(left) 0] [(right) lack] [else (quotient lack 2)]))
    (define (pad count padding) (substring (apply-any string-append (make-list count padding)) 0 count))
    (string-append (pad before left) text (pad (- lack before) right))))

(define ~a (formatter 'display ""))
(define ~s (formatter 'write " "))
(define ~v (formatter 'print " "))
(define ~e (formatter 'print " "))
(define (~a/1 v) (shown v 'display))

(define (real->decimal-string x [digits 2])
  (define scale (expt 10 (need-index digits)))
  (define size (round (* scale (abs (%to-exact x)))))
  (define fraction (number->string (+ scale (remainder size scale))))
  (format "~a~a.~a" (if (or (< x 0) (eqv? x -0.0)) "-" "") (quotient size scale) (substring fraction 1)))

(define (~r x #:precision [precision 6] #:min-width [least 1] #:pad-string [padding " "] #:sign [sign #f]
            #:base [base 10] #:notation [notation 'positional])
  (unless (equal? (list sign base notation) '(#f 10 positional)) (%unsupported "`~r` in another notation"))
  (define digits (if (pair? precision) (cadr precision) (need-index precision)))
  (define scale (expt 10 digits))
  (define size (floor (+ (* scale (abs (%to-exact (need-rational x)))) 1/2)))
  (define fraction (substring (number->string (+ scale (remainder size scale))) 1))
  (define kept (if (pair? precision) fraction (string-trim fraction "0" #:left? #f #:repeat? #t)))
  (define text (~a (quotient size scale) (if (and (equal? kept "") (not (pair? precision))) "" ".") kept))
  (~a (if (or (< x 0) (eqv? x -0.0)) "-" "") (~a text #:min-width least #:align 'right #:pad-string padding)))

;; `mode` is `display`, `write` or `print`, which is `quoted` within a quotation. A search does not
;; spell out what it does not know.
(define (shown v mode)
  (cond [(running?) (text-of v mode)]
        [(and (%is-inert v) (%is-concrete v)) (text-of v mode)]
        [else (%if-used writing-interface (print-unseen v) #f) (%any string)]))

;; A structure's own way of printing may fail.
(define (print-unseen v)
  (cond [(%is-inert v) #f]
        [(%pair? v) (print-unseen (%car v)) (print-unseen (%cdr v))]
        [(custom-writer v) (custom-text v (if (either) 'write 'display))]
        [(or (container-parts v) (and (struct? v) (struct->list v))) => print-unseen]
        [else #f]))

(define-inline (is-term? v) (%if-used symbolic-values (or (%is-symbolic v) (%is term v)) #f))

(define (text-of v mode)
  (cond [(is-term? v) (%if-used symbolic-values (symbolic-text v mode) "")]
        [(not (%is data function internal v)) (atom-text v mode)]
        [(not (eq? mode 'print)) (written v mode)]
        [(not (quotable? v)) (constructed v)]
        [(or (%pair? v) (%null? v) (container-parts v)) (%text-append "'" (written v 'quoted))]
        [else (written v 'write)]))

(define (atom-text v mode)
  (define quote-mark (if (eq? mode 'print) "'" ""))
  (cond [(boolean? v) (if v "#t" "#f")]
        [(number? v) (number->string v)]
        [(keyword? v)
         (let ([name (keyword->string v)])
           (string-append quote-mark "#:" (if (or (eq? mode 'display) (not (has-delimiter? name))) name (symbol-text name))))]
        [(eq? mode 'display) (if (symbol? v) (symbol->string v) (%text-append "" v))]
        [(symbol? v) (%text-append quote-mark (symbol-text (symbol->string v)))]
        [(char? v) (%text-append "#\\" (char-name v))]
        [else (string-append "\"" (fold (λ (point text) (%text-append text (escaped point))) "" (%text-points v)) "\"")]))

(define (has-delimiter? name) (%text-match "[\\s()\\[\\]{}\",'`;\\\\]" name 0))

(define (symbol-text name)
  (if (or (%text-match "^$|^\\.$|^#($|[^%])" name 0) (has-delimiter? name) (%text-to-number name))
      (string-append "|" name "|")
      name))

(define (hexadecimal point) (%text-upcase (substring (number->string (+ point 65536) 16) 1)))

(define (char-name c)
  (case c
    [(#\space) "space"]
    [(#\newline) "newline"]
    [(#\tab) "tab"]
    [(#\return) "return"]
    [(#\nul) "nul"]
    [(#\backspace) "backspace"]
    [(#\rubout) "rubout"]
    [else (if (< (char->integer c) 32) (%text-append "u" (hexadecimal (char->integer c))) c)]))

(define (escaped point)
  (case point
    [(34) "\\\""]
    [(92) "\\\\"]
    [(10) "\\n"]
    [(9) "\\t"]
    [(13) "\\r"]
    [else (if (< point 32) (%text-append "\\u" (hexadecimal point)) (integer->char point))]))

(define (spaced texts) (if (%null? texts) "" (fold (λ (text all) (string-append all " " text)) (%car texts) (%cdr texts))))
(define (texts-of all mode) (each (λ (v) (text-of v mode)) all))
(define (bracketed texts) (string-append "(" (spaced texts) ")"))

(define (container-parts v)
  (dispatch v
    [a-vector (vector->list v)]
    [a-box (list (unbox v))]
    [table (hash->list v)]
    [else #f]))

(define (custom-writer v) (%if-used writing-interface (own-writer v) #f))

(define (quotable? v)
  (cond [(is-term? v) #f]
        [(%pair? v) (and (quotable? (%car v)) (quotable? (%cdr v)))]
        [(container-parts v) => (λ (parts) (all? quotable? parts))]
        [(custom-writer v) #f]
        [(%if-used a-regexp (a-regexp? v) #f) #t]
        [else (not (and (%is data v) (%is-transparent v) (< 0 (%part-count v))))]))

(define (custom-text v mode) (%if-used writing-interface (text-by-own-writer v mode) ""))

(define (text-by-own-writer v mode)
  (define port (output-port (%new-cell '())))
  ((custom-writer v) v port (case mode [(display) #f] [(write) #t] [else 0]))
  (get-output-string port))

(define (table-name h) (case (table-comparison h) [(equal) "hash"] [(eq) "hasheq"] [else "hasheqv"]))

(define (written v mode)
  (define (named kind) (string-append "#<" kind ">"))
  (cond [(%null? v) "()"]
        [(%pair? v) (written-pair v mode)]
        [(%void? v) (named "void")]
        [(%is internal v) (named "internal")]
        [(custom-writer v) (custom-text v mode)]
        [(%if-used symbolic-values (operator-text v) #f)]
        [(and (procedure? v) (not (struct? v)))
         (let ([name (object-name v)]) (named (if name (%text-append "procedure:" name) "procedure")))]
        [else
         (dispatch v
           [a-vector (%text-append "#" (bracketed (texts-of (vector->list v) mode)))]
           [a-box (%text-append "#&" (text-of (unbox v) mode))]
           [table (string-append "#" (table-name v)
                                 (bracketed (hash-map v (λ (key value) (dotted-text (list key) value mode)) #t)))]
           [a-regexp (%text-append (if (a-regexp-is-perl v) "#px" "#rx") (atom-text (a-regexp-source v) 'write))]
           [a-set (named (spaced (%cons (%text-append (set-name v) ":") (texts-of (set->list v) mode))))]
           [mpair (let next ([text "{"] [v v])
                    (let ([text (%text-append text (text-of (mcar v) mode))] [rest (mcdr v)])
                      (cond [(mpair? rest) (next (%text-append text " ") rest)]
                            [(%null? rest) (%text-append text "}")]
                            [else (string-append text " . " (text-of rest mode) "}")])))]
           [else (if (struct? v)
                     (%text-append "#" (bracketed (%cons (%text-append "struct:" (%constructor-name v))
                                                         (texts-of (struct->list v) mode))))
                     (named (%constructor-name v)))])]))

(define (dotted-text front tail mode)
  (bracketed (append (texts-of front mode) (list "." (text-of tail mode)))))

(define (plain-pair? v) (and (not (%is-symbolic v)) (%pair? v)))
(define (front-of v) (if (plain-pair? v) (%cons (%car v) (front-of (%cdr v))) '()))
(define (tail-of v) (if (plain-pair? v) (tail-of (%cdr v)) v))
(define (ends-well? v) (and (not (%is-symbolic (tail-of v))) (%null? (tail-of v))))

(define (written-pair v mode)
  (cond [(not (ends-well? v)) (dotted-text (front-of v) (tail-of v) mode)]
        [(and (eq? mode 'quoted) (has-exactly? v 2) (not (is-term? (%car v)))
              (assq (%car v) '((quote . "'") (quasiquote . "`") (unquote . ",") (unquote-splicing . ",@"))))
         => (λ (mark) (%text-append (%cdr mark) (text-of (cadr v) mode)))]
        [else (bracketed (texts-of v mode))]))

(define (constructed v)
  (define (call name operands) (bracketed (%cons name (texts-of operands 'print))))
  (cond [(custom-writer v) (custom-text v 'print)]
        [(not (%pair? v))
         (dispatch v
           [a-vector (call "vector" (vector->list v))]
           [table (call (table-name v) (append* (hash-map v list #t)))]
           [a-set (call (set-name v) (set->list v))]
           [else (call (%constructor-name v) (each slot-ref (parts-of v)))])]
        [(ends-well? v) (call "list" v)]
        [else (call (if (plain-pair? (%cdr v)) "list*" "cons") (append (front-of v) (list (tail-of v))))]))

(define (make-constructor-style-printer name-of contents-of)
  (need-taking name-of 1)
  (need-taking contents-of 1)
  (λ (v port mode)
    (define name (shown (name-of v) 'display))
    (define parts (texts-of (sequence->list (contents-of v)) (case mode [(#f) 'display] [(#t) 'write] [else 'print])))
    (put (if (eqv? mode 0)
             (bracketed (%cons name parts))
             (string-append "#<" (spaced (%cons (%text-append name ":") parts)) ">"))
         port)))
