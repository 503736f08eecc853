#lang racket
;; The operands of generated calls, as source text.

(provide groups huge kind-of random-pattern random-text)

(require "driver.rkt")

(define huge (list 12345678901234567890 (expt 2 31) (expt 2 32) (sub1 (expt 2 60))))

;; Operands are often drawn from one group, since most functions want alike ones.
(define groups
  `((0 1 2 3 -1 -7 8 10 16 255)
    (0 1 -3 1/2 -7/2 ,@huge 0.0 -0.0 2.0 -2.5 0.5 1e300 +inf.0 -inf.0 +nan.0 1+2i)
    ('() '(1) '(3 1 2) '(1 2 2 1) '(1 2 3 4) '(a b) '((a . 1) (b . 2)) '((1 2) (3)) '("b" "a") '(#\a #\b) '(1 . 2)
     '(1 2 . 3) '(#f))
    ("" "a" "b" "abc" " a b " "a,b,,a" "aaa" "12" "-1.5" "ff" "1/0" "#xA" "1e2" "é" "Straße" "ΟΔΟΣ" "a\nb\e" "\u00A0a\u00A0b\v" (string #\q))
    ("A~a" "~s ~v" "~x" "~b~o" "~c" "~e~n" "~" "~q" "~.a" "a~ \n b" "~~" "(" "a*" "[a-" "\\1&" #rx"a|b" #px"(\\w)\\b" #rx"")
    (#\a #\Z #\1 #\space #\nul #\é #\ß #\ς #\ǅ #\€ #\u0663 #\u00A0)
    ('a 'b '|a b| 'left 'right 'center '#:k #t #f (void) (point 1 2) (box 1) (box-immutable 1) (mcons 1 '()) (delay 1)
     (stream 1 2))
    ((vector) #() (vector 3 1 2) (vector-immutable 1) (vector 'a "b"))
    (#"" #"ab" (bytes 97 195 169) (bytes 255 0) (string->path "a") (string->path "/a/b/") "a/b" "/" 'up (datum->syntax #f 'x)
     (make-semaphore) (open-input-string "a"))
    ((hash) (hash 1 2) (hasheq 'a 1) (make-hash '((a . 1))) (set) (set 1) (seteq 'a) (mutable-set 1))
    (add1 even? car list + < cons equal? (let ([zero (λ () 0)]) zero) (let ([never (λ (x) #f)]) never)
     (let ([former (λ (x y) x)]) former))))

;; A contract that a value meets, or false if a client is not to choose it.
(define (kind-of v)
  (for/first ([test (list exact-integer? flonum? real? number? string? char? symbol? boolean? keyword?
                          (λ (v) (and (list? v) (andmap exact-integer? v))) list? pair? vector? hash? box?
                          bytes? path? syntax?)]
              [text '(exact-integer? flonum? real? number? string? char? symbol? boolean? keyword?
                      (listof exact-integer?) list? pair? vector? hash? box? bytes? path? syntax?)]
              #:when (test v))
    text))

(define atoms
  '("a" "b" "A" "." "1" " " "é" "-" "\n" "^" "$" "[ab]" "[^a]" "[a-c1]" "[]a]" "[a-]" "[\\d]" "[\\W-]" "[[:alpha:]]"
    "[^[:space:]]" "\\d" "\\w" "\\s" "\\S" "\\b" "\\B" "\\." "\\<" "\\\\" "\\1" "\\p{Ll}"
    "\\P{L}" "\\p{^Nd}"))

;; Mostly well formed, in one of the two syntaxes or both.
(define (random-pattern [depth 2])
  (define (atom)
    (cond [(chance 25) (pick '("(" ")" "[" "]" "{" "}" "*" "\\" "\\q" "(?" "[b-a]" "[a-c-e]"))]
          [(and (> depth 0) (chance 3))
           (~a (pick '("(" "(" "(" "(?:" "(?i:" "(?m:" "(?s:" "(?-s:" "(?mi:" "(?=" "(?!" "(?<=" "(?<!" "(?>"))
               (random-pattern (sub1 depth))
               ")")]
          [else (pick (if (chance 2) (take atoms 4) atoms))]))
  (define (piece at) (~a (atom) (if (chance 3) (pick '("*" "+" "?" "*?" "+?" "??" "{2}" "{1,2}" "{,1}" "{1,}?")) "")))
  (string-join (build-list (if (chance 4) 2 1) (λ (at) (string-append* (build-list (add1 (random 3)) piece)))) "|"))

(define (random-text) (build-string (random 7) (λ (at) (pick (string->list "aaabbA1 é\n-.<")))))
