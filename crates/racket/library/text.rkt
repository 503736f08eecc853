;; Strings, symbols, keywords and characters. Strings cannot be changed.

(provide string? symbol? keyword? char? non-empty-string? string-length string-append string-append*
         string-append-immutable substring string-ref string string-copy string->immutable-string
         make-string build-string string->list list->string string->symbol symbol->string
         string->keyword keyword->string number->string string->number string-upcase string-downcase
         string=? string<? string>? string<=? string>=? string-ci=? symbol=? symbol<? keyword<?
         string-prefix? string-suffix? string-contains? string-join string-split string-trim
         string-replace gensym char->integer integer->char char=? char<? char>? char<=? char>=?
         char-ci=? char-upcase char-downcase char-alphabetic? char-numeric? char-whitespace?
         char-upper-case? char-lower-case? string-ci<? string-ci>? string-ci<=? string-ci>=? char-ci<?
         char-ci>? char-punctuation? char-blank? string-normalize-spaces)

(define-inline (string? v) (%is string v))
(define-inline (symbol? v) (%is symbol v))
(define-inline (keyword? v) (%is keyword v))
(define-inline (char? v) (%is character v))
(define (non-empty-string? v) (and (%is string v) (< 0 (%text-length v))))

(define (need-string v) (if (%is string v) v (refuse "a string")))
(define (need-symbol v) (if (%is symbol v) v (refuse "a symbol")))
(define (need-keyword v) (if (%is keyword v) v (refuse "a keyword")))
(define (need-char v) (if (%is character v) v (refuse "a character")))

(define (string-length s) (%text-length (need-string s)))
(define (string-append/2 a b) (%text-append (need-string a) (need-string b)))
(define (string-append . parts) (combined string-append/2 "" parts))
(define string-append-immutable string-append)
(define (string-append* first . rest) (apply-any string-append (spread (%cons first rest))))
(define (string-copy s) (need-string s))
(define (string->immutable-string s) (need-string s))

(define (substring s start [end (string-length s)]) (%text-slice (need-string s) start end))

(define (string-ref s index)
  (%text-as character (%text-slice (need-string s) index (+ (need-index index) 1))))

(define (char->integer c) (%car (%text-points (need-char c))))
(define (integer->char n) (%text-from-points character (list n)))

(define (string->list s)
  (need-string s)
  (if (and (proving?) (not (%is-concrete s)))
      (build-list (%text-length s) (λ (at) (%any character)))
      (each integer->char (%text-points s))))

(define (list->string characters)
  (define points (map char->integer characters))
  (if (and (proving?) (not (%is-concrete points)))
      (let ([s (%any string)]) (if (= (%text-length s) (length points)) s (%abandon)))
      (%text-from-points string points)))

(define (string . characters) (list->string characters))
(define (build-string count f) (list->string (build-list count f)))
(define (make-string count [c #\nul]) (need-char c) (build-string count (λ (at) c)))

;; A made-up symbol ends in a character that no source text has, and printing leaves out.
(define symbols-made (%new-cell 0))

(define (gensym [base "g"])
  (need (or (string? base) (symbol? base)) "a string or a symbol")
  (%write-cell symbols-made (+ (%read-cell symbols-made) 1))
  (%text-as symbol (%text-append (%text-append base (%number-to-text (%read-cell symbols-made))) "\uFDD0")))

(define (string->symbol s) (%text-as symbol (need-string s)))
(define (string->keyword s) (%text-as keyword (need-string s)))
(define (keyword->string k) (%text-append (need-keyword k) ""))

(define (symbol->string s)
  (define text (%text-append (need-symbol s) ""))
  (if (and (%is-concrete text) (string-suffix? text "\uFDD0"))
      (%text-slice text 0 (- (%text-length text) 1))
      text))

(define (number->string z [radix 10])
  (concretely z)
  (need (memv radix '(2 8 10 16)) "a radix of 2, 8, 10 or 16")
  (cond [(%is complex z)
         (let ([imaginary (number->string (%imaginary-part z) radix)])
           (string-append (number->string (%real-part z) radix)
                          (if (or (< (%imaginary-part z) 0) (eqv? (%imaginary-part z) -0.0) (not (rational? (%imaginary-part z))))
                              ""
                              "+")
                          imaginary
                          "i"))]
        [(or (%identical radix 10) (not (%is-concrete z))) (%number-to-text z)]
        [(%is float z) (refuse "a radix of 10")]
        [(< z 0) (%text-append "-" (number->string (- z) radix))]
        [(%is fraction z)
         (string-append (number->string (numerator z) radix) "/" (number->string (denominator z) radix))]
        [else (%text-append (if (< z radix) "" (number->string (quotient z radix) radix))
                            (string-ref "0123456789abcdef" (modulo z radix)))]))

(define (whole-number-in radix s)
  (need (and (exact-integer? radix) (<= 2 radix 16)) "a radix from 2 to 16")
  (define digits (each (λ (c) (index-of (string->list "0123456789abcdef") (char-downcase c))) (string->list s)))
  (unless (all? identity digits) (%unsupported "reading such a number in another radix"))
  (and (%pair? digits) (all? (λ (digit) (< digit radix)) digits) (fold (λ (digit total) (+ digit (* total radix))) 0 digits)))

(define (string->number s [radix 10])
  (need-string s)
  (cond [(not (%identical radix 10)) (whole-number-in radix s)]
        [(and (proving?) (not (%is-concrete s))) (%any number false)]
        [(%text-to-number s)]
        [(or (string-prefix? s "#") (string-suffix? s "i") (string-contains? s "@"))
         (if (some? char-numeric? (string->list s)) (%unsupported "reading such a number") #f)]
        [else #f]))

(define (string-upcase s) (%text-upcase (need-string s)))
(define (string-downcase s) (%text-downcase (need-string s)))

(define (text-chain related? need-one first rest)
  (chained (λ (a b) (related? a (need-one b))) need-one first rest))

(define (same-text? a b) (%equal a b))
(define (text<? a b) (%text-less a b))
(define (text>? a b) (%text-less b a))
(define (text<=? a b) (not (%text-less b a)))
(define (text>=? a b) (not (%text-less a b)))

(define (string=?/2 a b) (%equal (need-string a) (need-string b)))
(define (string=? first . rest) (text-chain same-text? need-string first rest))
(define (string<? first . rest) (text-chain text<? need-string first rest))
(define (string>? first . rest) (text-chain text>? need-string first rest))
(define (string<=? first . rest) (text-chain text<=? need-string first rest))
(define (string>=? first . rest) (text-chain text>=? need-string first rest))
(define (string-ci=? first . rest) (apply-any string=? (map string-downcase (%cons first rest))))
(define (string-ci<? first . rest) (apply-any string<? (map string-downcase (%cons first rest))))
(define (string-ci>? first . rest) (apply-any string>? (map string-downcase (%cons first rest))))
(define (string-ci<=? first . rest) (apply-any string<=? (map string-downcase (%cons first rest))))
(define (string-ci>=? first . rest) (apply-any string>=? (map string-downcase (%cons first rest))))
(define (symbol=? a b) (%identical (need-symbol a) (need-symbol b)))
(define (symbol<? first . rest) (text-chain text<? need-symbol first rest))
(define (keyword<? first . rest) (text-chain text<? need-keyword first rest))

(define (char=? first . rest) (text-chain same-text? need-char first rest))
(define (char<? first . rest) (apply-any < (map char->integer (%cons first rest))))
(define (char>? first . rest) (apply-any > (map char->integer (%cons first rest))))
(define (char<=? first . rest) (apply-any <= (map char->integer (%cons first rest))))
(define (char>=? first . rest) (apply-any >= (map char->integer (%cons first rest))))
(define (char-ci=? first . rest) (apply-any char=? (map char-downcase (%cons first rest))))
(define (char-ci<? first . rest) (apply-any char<? (map char-downcase (%cons first rest))))
(define (char-ci>? first . rest) (apply-any char>? (map char-downcase (%cons first rest))))

(define (one-character changed original)
  (if (= (%text-length changed) 1) (%text-as character changed) original))

(define (char-upcase c) (one-character (%text-upcase (need-char c)) c))
(define (char-downcase c) (one-character (%text-downcase (need-char c)) c))

;; Classes are exact for ASCII. Past it, a run knows letters only by their having two cases.
(define-syntax-rule (in-class? (c point) ascii beyond)
  (let ([point (char->integer c)])
    (cond [(< point 128) ascii]
          [(proving?) (%any boolean)]
          [else beyond])))

(define (unknown-class) (%unsupported "the class of such a character"))
(define (has-case? c) (not (char=? (char-upcase c) (char-downcase c))))

(define (char-upper-case? c)
  (in-class? (c point) (<= 65 point 90) (if (has-case? c) (char=? c (char-upcase c)) (unknown-class))))

(define (char-lower-case? c)
  (in-class? (c point) (<= 97 point 122) (if (has-case? c) (char=? c (char-downcase c)) (unknown-class))))

(define (char-alphabetic? c)
  (in-class? (c point) (or (<= 65 point 90) (<= 97 point 122)) (or (has-case? c) (unknown-class))))

(define (char-numeric? c)
  (in-class? (c point) (<= 48 point 57) (if (has-case? c) #f (unknown-class))))

(define (char-punctuation? c)
  (in-class? (c point) (string-contains? "!\"#%&'()*,-./:;?@[\\]_{}" (string c)) (if (has-case? c) #f (unknown-class))))

(define (char-blank? c) (and (char-whitespace? c) (not (memv (char->integer c) '(10 11 12 13 133 8232 8233)))))

(define (char-whitespace? c)
  (define point (char->integer c))
  (or (<= 9 point 13) (<= 8192 point 8202) (and (memv point '(32 133 160 5760 8232 8233 8239 8287 12288)) #t)))

;; Searching within strings

(define (occurs-at? s part at)
  (let ([end (+ at (%text-length part))])
    (and (<= 0 at) (<= end (%text-length s)) (%equal (%text-slice s at end) part))))

(define (string-prefix? s part) (occurs-at? (need-string s) (need-string part) 0))
(define (string-suffix? s part) (occurs-at? s part (- (string-length s) (string-length part))))

(define (position-of s part from)
  (cond [(> from (%text-length s)) #f]
        [(occurs-at? s part from) from]
        [else (position-of s part (+ from 1))]))

(define (string-contains? s part) (and (position-of (need-string s) (need-string part) 0) #t))

(define (pieces-between s separator)
  (define at (position-of s separator 0))
  (if at
      (%cons (substring s 0 at) (pieces-between (substring s (+ at (%text-length separator))) separator))
      (list s)))

(define (string-join parts [separator " "] #:before-first [opening ""] #:before-last [before-last separator]
                     #:after-last [closing ""])
  (need-string separator)
  (let join ([text opening] [parts (need-list parts)] [between ""])
    (if (%null? parts)
        (string-append text closing)
        (join (string-append text between (%car parts))
              (%cdr parts)
              (if (has-exactly? parts 2) before-last separator)))))

(define (string-trim s [edge #f] #:left? [left #t] #:right? [right #t] #:repeat? [repeats #f])
  (define (without-prefix s)
    (if (and left (string-prefix? s edge) (non-empty-string? edge))
        ((if repeats without-prefix identity) (substring s (%text-length edge)))
        s))
  (define (without-suffix s)
    (if (and right (string-suffix? s edge) (non-empty-string? edge))
        ((if repeats without-suffix identity) (substring s 0 (- (%text-length s) (%text-length edge))))
        s))
  (define (trimmed characters is-wanted) (if is-wanted (dropf characters char-whitespace?) characters))
  (when (%if-used a-regexp (regexp? edge) #f) (%unsupported "trimming by a regular expression"))
  (if edge
      (without-suffix (without-prefix s))
      (list->string (reverse (trimmed (reverse (trimmed (string->list s) left)) right)))))

(define (string-split s [separator #f] #:trim? [trims #t] #:repeat? [repeats #f])
  (cond [(not separator)
         (let words ([characters (dropf (string->list s) char-whitespace?)])
           (if (%null? characters)
               '()
               (let ([word (takef characters (negate char-whitespace?))])
                 (%cons (list->string word)
                        (words (dropf (drop characters (length word)) char-whitespace?))))))]
        [(%if-used a-regexp (regexp? separator) #f)
         (%if-used a-regexp (split-by-regexp s separator trims repeats) #f)]
        [(and repeats (non-empty-string? separator))
         (let ([pieces (string-split s separator #:trim? #f)])
           (if (or trims (not (has-at-least? pieces 3)))
               (if trims (filter non-empty-string? pieces) pieces)
               (append (list (first pieces)) (filter non-empty-string? (drop-right (rest pieces) 1)) (list (last pieces)))))]
        [(equal? separator "") (%unsupported "splitting at an empty separator")]
        [else (let ([s (if trims (string-trim s separator) (need-string s))])
                (if (equal? s "") '() (pieces-between s (need-string separator))))]))

(define (string-normalize-spaces s . options)
  (unless (%null? options) (%unsupported "normalising anything but white space"))
  (string-join (string-split s)))

(define (string-replace s from to #:all? [everywhere #t])
  (if (%if-used a-regexp (regexp? from) #f)
      (%if-used a-regexp ((if everywhere regexp-replace* regexp-replace) from s (const (need-string to))) #f)
      (replace-text s from to everywhere)))

(define (replace-text s from to everywhere)
  (when (equal? (need-string from) "") (%unsupported "replacing the empty string"))
  (define pieces (pieces-between (need-string s) from))
  (if (or everywhere (%null? (%cdr pieces)))
      (string-join pieces (need-string to))
      (string-append (%car pieces) to (string-join (%cdr pieces) from))))
