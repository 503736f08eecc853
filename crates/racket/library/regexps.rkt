;; Regular expressions, on known strings.

(provide regexp pregexp regexp? regexp-quote regexp-match? regexp-match regexp-match* regexp-split
         regexp-replace regexp-replace* regexp-match-positions regexp-match-exact? pregexp?)

(struct a-regexp (source is-perl) #:transparent #:label "regexp" #:maker make-no-instance)

(define (regexp source [unused #f]) (a-regexp (need-string source) #f))
(define (pregexp source [unused #f]) (a-regexp (need-string source) #t))
(define (regexp? v) (a-regexp? v))
(define (pregexp? v) (and (a-regexp? v) (a-regexp-is-perl v)))

(define (regexp-quote s [heeds-case #t])
  (unless heeds-case (%unsupported "quoting without regard to case"))
  (string-append* (each (λ (c) (if (string-contains? "\\^$.|?*+()[]{}" (string c)) (string #\\ c) (string c)))
                        (string->list s))))

;; False, or for each group false or the pair of its ends.
(define (regexp-match-positions pattern s [from 0])
  (define r (if (string? pattern) (regexp pattern) pattern))
  (need (a-regexp? r) "a regular expression")
  (%text-match (%text-append "(?s)" (translated (string->list (a-regexp-source r)) (a-regexp-is-perl r)))
               (need-string s)
               from))

;; Without Perl's syntax, braces and escaped letters stand for themselves.
(define (translated characters is-perl)
  (match characters
    ['() ""]
    [(list* #\\ c rest)
     (string-append (if (and (not is-perl) (char-alphabetic? c)) (string c) (string #\\ c)) (translated rest is-perl))]
    [(cons c rest)
     (string-append (if (and (not is-perl) (memv c '(#\{ #\}))) (string #\\ c) (string c)) (translated rest is-perl))]))

(define (matched s ends) (and ends (substring s (%car ends) (%cdr ends))))

(define (regexp-match? pattern s [from 0])
  (if (and (proving?) (not (%is-concrete (need-string s))))
      (%any boolean)
      (and (regexp-match-positions pattern s from) #t)))

(define (regexp-match pattern s [from 0])
  (let ([groups (regexp-match-positions pattern s from)]) (and groups (each (λ (ends) (matched s ends)) groups))))

(define (regexp-match-exact? pattern s)
  (let ([groups (regexp-match-positions pattern s)]) (and groups (equal? (%car groups) (%cons 0 (%text-length s))))))

(define (all-matches pattern s)
  (let next ([from 0])
    (define groups (and (<= from (string-length s)) (regexp-match-positions pattern s from)))
    (if groups (%cons groups (next (max (cdar groups) (+ (caar groups) 1)))) '())))

(define (regexp-match* pattern whole [from 0] #:match-select [select car])
  (define s (substring whole from))
  (each (λ (groups) (select (each (λ (ends) (matched s ends)) groups))) (all-matches pattern s)))

(define (around-matches s matches)
  (map (λ (start end) (substring s start end))
       (%cons 0 (each cdar matches))
       (append (each caar matches) (list (%text-length s)))))

(define (regexp-split pattern whole [from 0]) (let ([s (substring whole from)]) (around-matches s (all-matches pattern s))))

(define (replacement s groups insert)
  (define texts (each (λ (ends) (matched s ends)) groups))
  (if (procedure? insert)
      (apply-any insert texts)
      (let next ([characters (string->list insert)])
        (match characters
          ['() ""]
          [(cons #\& rest) (%text-append (%car texts) (next rest))]
          [(list* #\\ c rest)
           (%text-append (if (char-numeric? c) (or (list-ref texts (- (char->integer c) 48)) "") c) (next rest))]
          [(cons c rest) (%text-append c (next rest))]))))

(define (replaced s matches insert)
  (need (or (string? insert) (procedure? insert)) "a string or a function")
  (define kept (around-matches s matches))
  (string-append* (%car kept) (map (λ (groups after) (string-append (replacement s groups insert) after)) matches (%cdr kept))))

(define (regexp-replace* pattern s insert) (replaced s (all-matches pattern s) insert))

(define (regexp-replace pattern s insert)
  (let ([groups (regexp-match-positions pattern s)]) (replaced s (if groups (list groups) '()) insert)))

;; For `string-split`.
(define (split-by-regexp s separator trims repeats)
  (when repeats (%unsupported "splitting at a repeated regular expression"))
  (define (trimmed pieces) (if (and trims (%pair? pieces) (equal? (%car pieces) "")) (%cdr pieces) pieces))
  (if (equal? s "") '() (reverse (trimmed (reverse (trimmed (regexp-split separator s)))))))
