;; The classes and cases of characters.
;;
;; Racket's Unicode is older than ours, so past Cyrillic only characters without case are known.

(provide char-upcase char-downcase string-upcase string-downcase char-ci=? char-ci<? char-ci>? string-ci=?
         string-ci<? string-ci>? string-ci<=? string-ci>=? char-alphabetic? char-numeric? char-whitespace?
         char-upper-case? char-lower-case? char-punctuation? char-blank?)

(define (has-case? text) (not (%equal (%text-upcase text) (%text-downcase text))))

;; Whether it has no case, or just two that are one character each.
(define (has-simple-case? c)
  (define point (char->integer c))
  (or (< point 128)
      (not (has-case? c))
      (let ([upper (%text-upcase c)] [lower (%text-downcase c)] [own (string c)])
        (and (= 1 (%text-length upper) (%text-length lower))
             (all? (λ (point) (< point 1328)) (%text-points (%text-append upper lower)))
             (or (%equal own upper) (%equal own lower))
             (%equal (%text-downcase upper) lower)
             (%equal (%text-upcase lower) upper)))))

;; `ß` and `ς` are common enough to have rules of their own.
(define (need-known-case c)
  (if (or (has-simple-case? c) (memv c '(#\ß #\ς))) c (%unsupported "the case of such a character")))

(define (char-in-case change first last by c)
  (define point (char->integer c))
  (cond [(< point 128) (if (<= first point last) (integer->char (+ point by)) c)]
        [(and (proving?) (not (%is-concrete c))) (%any character)]
        [(%identical (need-known-case c) #\ß) c]
        [else (%text-as character (change c))]))

(define (char-upcase c) (char-in-case (λ (c) (%text-upcase c)) 97 122 -32 c))
(define (char-downcase c) (char-in-case (λ (c) (%text-downcase c)) 65 90 32 c))
(define (char-folded c) (char-downcase (char-upcase c)))

(define (need-known-cases s)
  (when (%is-concrete (need-string s))
    (each (λ (point) (or (< point 128) (need-known-case (integer->char point)))) (%text-points s)))
  s)

;; Of an unknown string, a search tries one that is past ASCII, and then any that is not.
(define (each-in-case s change whole)
  (%doubt "only some texts past ASCII were tried")
  (cond [(either) (list->string (each (λ (c) (if (< (char->integer c) 128) (change c) (%abandon))) (unknown-characters s)))]
        [(%equal s "é") (whole s)]
        [else (%abandon)]))

(define (string-upcase s) (if-spelt-out (need-string s) (each-in-case s char-upcase string-upcase) (%text-upcase (need-known-cases s))))
(define (string-downcase s)
  (if-spelt-out (need-string s) (each-in-case s char-downcase string-downcase) (%text-downcase (need-known-cases s))))

(define (string-folded s)
  (define upper (string-upcase s))
  (if (%is-concrete upper) (list->string (each char-downcase (string->list upper))) (%text-downcase upper)))

(define-syntax-rule (folded-chain related? fold first rest) (apply-any related? (map fold (%cons first rest))))

(define (char-ci=? first . rest) (folded-chain char=? char-folded first rest))
(define (char-ci<? first . rest) (folded-chain char<? char-folded first rest))
(define (char-ci>? first . rest) (folded-chain char>? char-folded first rest))
(define (string-ci=? first . rest) (folded-chain string=? string-folded first rest))
(define (string-ci<? first . rest) (folded-chain string<? string-folded first rest))
(define (string-ci>? first . rest) (folded-chain string>? string-folded first rest))
(define (string-ci<=? first . rest) (folded-chain string<=? string-folded first rest))
(define (string-ci>=? first . rest) (folded-chain string>=? string-folded first rest))

(define-syntax-rule (in-class? (c point) ascii other)
  (let ([point (char->integer c)])
    (cond [(< point 128) ascii]
          [(proving?) (%any boolean)]
          [else other])))

;; Past ASCII, a character's case is known only if it has two, or is no letter.
(define (is-in-case? c is-upper)
  (cond [(has-case? (need-known-case c)) (xor is-upper (char=? c (char-downcase c)))]
        [(char-alphabetic? c) (%unsupported "the case of such a character")]
        [else #f]))

(define (char-upper-case? c) (in-class? (c point) (<= 65 point 90) (is-in-case? c #t)))
(define (char-lower-case? c) (in-class? (c point) (<= 97 point 122) (is-in-case? c #f)))
(define (char-alphabetic? c) (in-class? (c point) (or (<= 65 point 90) (<= 97 point 122)) (is-in-class? point alphabetic-bounds)))
(define (char-numeric? c) (in-class? (c point) (<= 48 point 57) (is-in-class? point numeric-bounds)))

(define (char-punctuation? c)
  (in-class? (c point) (is-in-ranges? point '((33 . 35) (37 . 42) (44 . 47) (58 . 59) (63 . 64) (91 . 93) (95 . 95) (123 . 123) (125 . 125)))
             (is-in-class? point punctuation-bounds)))

(define (char-blank? c) (and (char-whitespace? c) (not (memv (char->integer c) '(10 11 12 13 133 8232 8233)))))

(define (char-whitespace? c)
  (define point (char->integer c))
  (or (<= 9 point 13) (<= 8192 point 8202) (and (memv point '(32 133 160 5760 8232 8233 8239 8287 12288)) #t)))
