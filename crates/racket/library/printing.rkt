;; Values as text, and the two ports that there are: the output, and strings.

(provide display displayln write writeln print println newline write-string write-char
         current-output-port current-error-port output-port? flush-output
         open-output-string get-output-string with-output-to-string call-with-output-string
         make-constructor-style-printer eof eof-object?)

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

(define (write-string s [port (standard-port)] [start 0] [end (string-length s)])
  (put (substring s start end) port)
  (- end start))

(define (display v [port (standard-port)]) (put (shown v 'display) port))
(define (write v [port (standard-port)]) (put (shown v 'write) port))

(define (print v [port (standard-port)] [depth 0])
  (need (memv depth '(0 1)) "a depth of 0 or 1")
  (put (shown v (if (eqv? depth 0) 'print 'quoted)) port))

(define (displayln v [port (standard-port)]) (display v port) (newline port))
(define (writeln v [port (standard-port)]) (write v port) (newline port))
(define (println v [port (standard-port)] [depth 0]) (print v port depth) (newline port))

;; What a module does with the values of an expression in its body.
(define (print-results results)
  (if-running (each (λ (v) (unless (and (not (is-term? v)) (void? v)) (println v))) (results->list results)) #f)
  (%void))

(define (show-results results)
  (string-join (each (λ (v) (shown v 'print)) (results->list results)) "\n"))

;; `mode` is `display`, `write` or `print`, which is `quoted` within a quotation. A search does not
;; spell out what it does not know.
(define (shown v mode)
  (cond [(running?) (text-of v mode)]
        [(and (%is-inert v) (%is-concrete v)) (text-of v mode)]
        [else (%if-used writing-interface (print-unseen v) #f) (%any string)]))

;; A structure's own way of printing may fail.
(define (print-unseen v)
  (cond [(custom-writer v) (custom-text v (case (%choose 3) [(0) 'display] [(1) 'write] [else 'print]))]
        [(%is-inert v) #f]
        [(%pair? v) (print-unseen (%car v)) (print-unseen (%cdr v))]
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
        [(symbol? v) (if (eq? mode 'display) (symbol->string v) (%text-append quote-mark (symbol-text (symbol->string v))))]
        [(char? v) (if (eq? mode 'display) (%text-append "" v) (%text-append "#\\" (char-name v)))]
        [(eq? mode 'display) (as-racket-words-it v)]
        [else (string-append "\"" (fold (λ (point text) (%text-append text (escaped point))) "" (%text-points (as-racket-words-it v))) "\"")]))

(define (has-delimiter? name) (some? is-delimiter? (string->list name)))
(define (is-delimiter? c) (or (char-whitespace? c) (%text-find "()[]{}\",'`;\\|" c)))

(define (symbol-text name)
  (define (escaping c) (if (is-delimiter? c) (string #\\ c) (string c)))
  (define starts-badly (and (string-prefix? name "#") (not (string-prefix? name "#%"))))
  (cond [(%text-find name "|") (string-append* (if starts-badly "\\" "") (each escaping (string->list name)))]
        [(or starts-badly (some? (λ (other) (%equal name other)) '("" "." "+i" "-i")) (has-delimiter? name) (looks-like-number? name))
         (string-append "|" name "|")]
        [else name]))

;; Of the rarer numerals, those that end in a letter other than `i`, such as `1st`, are none.
(define (looks-like-number? name)
  (define points (%text-points name))
  (or (%text-to-number name)
      (and (some? (λ (point) (digit-value point 10)) points)
           (or (may-be-other-numeral? name 10) (string-suffix? name "/0"))
           (or (string-suffix? name "i") (string-suffix? name "#") (digit-value (last points) 10))
           (%unsupported "writing a symbol that is so like a number"))))

;; Past ASCII, the characters that show nothing. Those that Unicode has not assigned count as shown.
(define (is-invisible? point)
  (or (< point 32)
      (and (< 126 point)
           (is-in-ranges? point '((127 . 160) (173 . 173) (1536 . 1541) (1564 . 1564) (5760 . 5760) (6158 . 6158) (8192 . 8207)
                                  (8232 . 8239) (8287 . 8303) (12288 . 12288) (57344 . 63743) (64976 . 65007)
                                  (65279 . 65279) (65529 . 65531) (65534 . 65535))))))

(define (hexadecimal point) (%text-upcase (substring (number->string (+ point 65536) 16) 1)))

(define (char-name c)
  (case c
    [(#\space) "space"]
    [(#\newline) "newline"]
    [(#\tab) "tab"]
    [(#\return) "return"]
    [(#\nul) "nul"]
    [(#\backspace) "backspace"]
    [(#\vtab) "vtab"]
    [(#\page) "page"]
    [(#\rubout) "rubout"]
    [else (if (is-invisible? (char->integer c)) (%text-append "u" (hexadecimal (char->integer c))) c)]))

(define (escaped point)
  (cond [(<= 7 point 13) (%text-append "\\" (string-ref "abtnvfr" (- point 7)))]
        [(= point 27) "\\e"]
        [(or (= point 34) (= point 92)) (%text-append "\\" (integer->char point))]
        [(and (is-invisible? point) (not (char-blank? (integer->char point)))) (%text-append "\\u" (hexadecimal point))]
        [else (integer->char point)]))

(define (spaced texts) (if (%null? texts) "" (fold (λ (text all) (string-append all " " text)) (%car texts) (%cdr texts))))
(define (texts-of all mode) (each (λ (v) (text-of v mode)) all))
(define (bracketed texts) (string-append "(" (spaced texts) ")"))

(define (container-parts v)
  (dispatch v
    [a-vector (vector->list v)]
    [a-box (list (unbox v))]
    [table (entries-of v)]
    [else (and (prefab-name v) (struct->list v))]))

(define (custom-writer v) (%if-used writing-interface (own-writer v) #f))

(define (quotable? v)
  (cond [(is-term? v) #f]
        [(%pair? v) (and (quotable? (%car v)) (quotable? (%cdr v)))]
        [(container-parts v) => (λ (parts) (all? quotable? parts))]
        [(custom-writer v) #f]
        [(dispatch v [a-regexp #t] [a-bytes #t] [a-path #t] [else #f]) #t]
        [else (not (and (%is data v) (%is-transparent v) (%pair? (fields-of v))))]))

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
         (let ([name (name-of v)]) (named (if name (%text-append "procedure:" name) "procedure")))]
        [else
         (dispatch v
           [a-vector (%text-append "#" (bracketed (texts-of (vector->list v) mode)))]
           [a-bytes (bytes-text v mode)]
           [a-path (if (eq? mode 'display) (a-path-text v) (named (%text-append "path:" (a-path-text v))))]
           [foreign (foreign-text v)]
           [promise (%unsupported "printing a promise")]
           [sealed (named (seal-name (sealed-key v)))]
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
           [else (cond [(prefab-name v) => (λ (name) (%text-append "#s" (bracketed (texts-of (%cons name (struct->list v)) mode))))]
                       [(struct? v)
                        (%text-append "#" (bracketed (%cons (%text-append "struct:" (%constructor-name v))
                                                            (texts-of (struct->list v) mode))))]
                       [else (named (%constructor-name v))])])]))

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
           [else (call (%constructor-name v) (fields-of v))])]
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
