;; Strings, symbols, keywords and characters. Strings cannot be changed.

(provide string? symbol? keyword? char? non-empty-string? string-length string-append string-append*
         string-append-immutable substring string-ref string string-copy string->immutable-string
         make-string build-string string->list list->string string->symbol symbol->string
         string->keyword keyword->string number->string string->number string=? string<? string>?
         string<=? string>=? symbol=? symbol<? keyword<? gensym char->integer integer->char char=? char<?
         char>? char<=? char>=?)

(define-inline (string? v) (%is string v))
(define-inline (symbol? v) (%is symbol v))
(define-inline (keyword? v) (%is keyword v))
(define-inline (char? v) (%is character v))
(define (non-empty-string? v) (and (%is string v) (< 0 (%text-length v))))

(define (need-string v) (uses reads-strings) (if (%is string v) v (refuse "a string")))
(define (need-symbol v) (if (%is symbol v) v (refuse "a symbol")))
(define (need-keyword v) (if (%is keyword v) v (refuse "a keyword")))
(define (need-char v) (if (%is character v) v (refuse "a character")))

(define (string-length s) (%text-length (need-string s)))

;; A search knows only the length of an unknown text. From these notes a witness gets its characters.
(define-syntax-rule (noting-parts (text made) (part whole offset) ...)
  (let ([text made])
    (%if-used searching (when (and (seeking?) (not (%is-concrete text))) (%note (list 'within part whole offset)) ...) #f)
    text))

(define (string-append/2 a b)
  (noting-parts (whole (%text-append (need-string a) (need-string b))) (a whole 0) (b whole (%text-length a))))

(define (string-append . parts)
  (if-direct (begin (uses reads-strings) (%text-join parts)) (combined string-append/2 "" parts)))
(define string-append-immutable string-append)
(define (string-append* first . rest) (apply-any string-append (spread (%cons first rest))))
(define (string-copy s) (need-string s))
(define (string->immutable-string s) (need-string s))

(define (slice-of s start end) (noting-parts (part (%text-slice s start end)) (part s start)))
(define (substring s start [end (string-length s)]) (slice-of (need-string s) start end))

;; A search tries some texts whole, and then leaves each character open.
(define-syntax-rule (if-spelt-out s then otherwise)
  (%if-used searching (if (and (seeking?) (not (%is-concrete s)) (either)) then otherwise) otherwise))

(define (unknown-character-at s index) (noting-parts (c (%any character)) (c s index)))
(define (code-points s) (if-spelt-out s (each char->integer (unknown-characters s)) (%text-points s)))
(define (unknown-characters s) (build-list (%text-length s) (λ (at) (unknown-character-at s at))))

(define (string-ref s index)
  (let ([part (slice-of (need-string s) index (+ (need-index index) 1))])
    (if-spelt-out part (unknown-character-at s index) (%text-as character part))))

(define (char->integer c) (%car (%text-points (need-char c))))
(define (integer->char n) (%text-from-points character (list n)))

(define (string->list s)
  (need-string s)
  (if (and (proving?) (not (%is-concrete s)))
      (build-list (%text-length s) (λ (at) (%any character)))
      (if-spelt-out s (unknown-characters s) (each integer->char (%text-points s)))))

(define (list->string characters)
  (define points (map char->integer characters))
  (if (and (proving?) (not (%is-concrete points)))
      (let ([s (%any string)]) (if (= (%text-length s) (length points)) s (%abandon)))
      (noting-characters (%text-from-points string points) characters)))

(define-syntax-rule (noting-characters made characters)
  (let ([text made])
    (%if-used searching
              (when (and (seeking?) (not (%is-concrete text)))
                (fold (λ (c at) (%note (list 'within c text at)) (+ at 1)) 0 characters))
              #f)
    text))

(define (string . characters) (list->string characters))
(define (build-string count f) (list->string (build-list count f)))
(define (make-string count [c #\nul])
  (need-char c)
  (if-direct (text-repeated (string c) (need-index count)) (build-string count (λ (at) c))))

(define (text-repeated s count)
  (if (%identical count 0)
      ""
      (let ([half (text-repeated s (%quotient count 2))]) (%text-append (%text-append half half) (if (odd? count) s "")))))

;; A made-up symbol ends in a character that no source text has, and printing leaves out.
(define symbols-made (%new-cell 0))

(define (gensym [base "g"])
  (need (or (string? base) (symbol? base)) "a string or a symbol")
  (%write-cell symbols-made (+ (%read-cell symbols-made) 1))
  (%text-as symbol (%text-append (%text-append base (%number-to-text (%read-cell symbols-made))) "\uFDD0")))

(define (string->symbol s)
  (need-string s)
  (if-spelt-out s
                (noting-parts (name (let ([name (%any symbol)]) (if (= (%text-length name) (%text-length s)) name (%abandon))))
                              (name s 0))
                (%text-as symbol s)))

(define (string->keyword s) (%text-as keyword (need-string s)))
(define (keyword->string k) (%text-append (need-keyword k) ""))

(define (symbol->string s)
  (define text (noting-parts (text (%text-append (need-symbol s) "")) (s text 0)))
  (cond [(not (and (%is-concrete text) (string-suffix? text "\uFDD0"))) text]
        [(running?) (%text-slice text 0 (- (%text-length text) 1))]
        [else (%doubt "the name that `gensym` makes is not known") (%any string)]))

(define (number->string z [radix 10])
  (concretely z)
  (need (memv radix '(2 8 10 16)) "a radix of 2, 8, 10 or 16")
  (cond [(and (not (%identical radix 10)) (inexact? z)) (refuse "a radix of 10")]
        [(%is complex z)
         (let ([imaginary (number->string (%imaginary-part z) radix)])
           (string-append (number->string (%real-part z) radix)
                          (if (or (< (%imaginary-part z) 0) (eqv? (%imaginary-part z) -0.0) (not (rational? (%imaginary-part z))))
                              ""
                              "+")
                          imaginary
                          "i"))]
        [(or (%identical radix 10) (not (%is-concrete z))) (%number-to-text z)]
        [(< z 0) (%text-append "-" (number->string (- z) radix))]
        [(%is fraction z)
         (string-append (number->string (numerator z) radix) "/" (number->string (denominator z) radix))]
        [else (%text-append (if (< z radix) "" (number->string (quotient z radix) radix))
                            (string-ref "0123456789abcdef" (modulo z radix)))]))

(define (digit-value point radix)
  (define value (cond [(<= 48 point 57) (- point 48)] [(<= 97 point 102) (- point 87)] [(<= 65 point 70) (- point 55)] [else radix]))
  (and (< value radix) value))

;; Whether a text may be a number of a form that `%text-to-number` does not read.
(define (may-be-other-numeral? s radix)
  (define points (%text-points s))
  (define (has-any? marks) (some? (λ (point) (memv point (%text-points marks))) points))
  (and (%pair? points)
       (or (digit-value (%car points) radix) (memv (%car points) (%text-points "+-.#")))
       (all? (λ (point) (or (digit-value point 16) (memv point (%text-points "+-./#@ilnostxILNOSTX")))) points)
       (or (not (= radix 10)) (has-any? "#@idfslntIDFSLNT") (and (has-any? "/") (has-any? "eE")))
       (or (has-any? "iInN#") (some? (λ (point) (digit-value point radix)) points))))

(define (string->number s [radix 10] [mode 'number-or-false] [decimals 'decimal-as-inexact] [singles 'double])
  (need-string s)
  (need (and (exact-integer? radix) (<= 2 radix 16)) "a radix from 2 to 16")
  (need (and (memq mode '(number-or-false read)) (memq decimals '(decimal-as-inexact decimal-as-exact)) (memq singles '(single double)))
        "a mode of reading")
  (define (whole points)
    (and (%pair? points)
         (all? (λ (point) (digit-value point radix)) points)
         (fold (λ (point total) (+ (digit-value point radix) (* total radix))) 0 points)))
  (define (signed points)
    (if (and (%pair? points) (memv (%car points) '(43 45)))
        (let ([size (whole (%cdr points))]) (and size (if (= (%car points) 45) (- size) size)))
        (whole points)))
  (cond [(or (eq? mode 'read) (eq? decimals 'decimal-as-exact)) (%unsupported "such a mode of `string->number`")]
        [(and (proving?) (not (%is-concrete (list s radix)))) (%any number false)]
        [(if (= radix 10) (%text-to-number s) (signed (%text-points s)))]
        [(may-be-other-numeral? s radix) (%unsupported "reading such a number")]
        [else #f]))

(define (text-chain related? need-one first rest)
  (chained (λ (a b) (related? a (need-one b))) need-one first rest))

(define (same-text? a b) (if (%is string a) (strings-equal? a b) (%equal a b)))
(define (text<? a b) (%text-less a b))
(define (text>? a b) (%text-less b a))
(define (text<=? a b) (not (%text-less b a)))
(define (text>=? a b) (not (%text-less a b)))

(define (string=?/2 a b) (strings-equal? (need-string a) (need-string b)))
(define (string=? first . rest) (text-chain same-text? need-string first rest))
(define (string<? first . rest) (text-chain text<? need-string first rest))
(define (string>? first . rest) (text-chain text>? need-string first rest))
(define (string<=? first . rest) (text-chain text<=? need-string first rest))
(define (string>=? first . rest) (text-chain text>=? need-string first rest))
(define (symbol=? a b) (%identical (need-symbol a) (need-symbol b)))
(define (symbol<? first . rest) (text-chain text<? need-symbol first rest))
(define (keyword<? first . rest) (text-chain text<? need-keyword first rest))

(define (char=?/2 a b) (%equal (need-char a) (need-char b)))
(define (char=? first . rest) (text-chain same-text? need-char first rest))
(define (char<? first . rest) (apply-any < (map char->integer (%cons first rest))))
(define (char>? first . rest) (apply-any > (map char->integer (%cons first rest))))
(define (char<=? first . rest) (apply-any <= (map char->integer (%cons first rest))))
(define (char>=? first . rest) (apply-any >= (map char->integer (%cons first rest))))
