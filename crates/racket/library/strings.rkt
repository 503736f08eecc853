;; Searching within strings: the functions that `racket/string` adds.

(provide string-prefix? string-suffix? string-contains? string-join string-split string-trim string-replace
         string-normalize-spaces)

(define (occurs-at? s part at)
  (let ([end (+ at (%text-length part))])
    (and (<= 0 at) (<= end (%text-length s)) (strings-equal? (slice-of s at end) part))))

(define (string-prefix? s part) (occurs-at? (need-string s) (need-string part) 0))
(define (string-suffix? s part) (occurs-at? s part (- (string-length s) (string-length part))))

(define (position-of s part)
  (if (and (%is-concrete s) (%is-concrete part))
      (%text-find s part)
      (let next ([from 0]) (and (<= from (%text-length s)) (if (occurs-at? s part from) from (next (+ from 1)))))))

(define (string-contains? s part) (and (position-of (need-string s) (need-string part)) #t))

(define (string-join parts [separator " "] #:before-first [opening ""] #:before-last [before-last separator]
                     #:after-last [closing ""])
  (need-string separator)
  ;; A plain run gathers the pieces, and copies each once.
  (define-syntax-rule (extended text piece ...) (if-direct (%cons (string-append piece ...) text) (string-append text piece ...)))
  (let join ([text (if-direct (list opening) opening)] [parts (need-list parts)] [between ""])
    (if (%null? parts)
        (if-direct (%text-join (reverse (extended text closing))) (extended text closing))
        (join (extended text between (%car parts))
              (%cdr parts)
              (if (has-exactly? parts 2) before-last separator)))))

;; A separator is a string, a regular expression, or absent for white space.

(define-syntax-rule (if-regexp separator then otherwise)
  (if (%if-used a-regexp (regexp? separator) #f) (%if-used a-regexp then #f) otherwise))

;; How many characters at one end of `s` the separator takes.
(define (edge-length s separator repeats is-left)
  (define (found before after)
    (define groups (regexp-match-positions (enclosed separator before after) s))
    (if groups (- (cdar groups) (caar groups)) 0))
  (if-regexp separator
             (found (if is-left "^(?:" "(?:") (string-append (if repeats ")+" ")") (if is-left "" "$")))
             (let ([size (string-length separator)])
               (when (and repeats (= size 0)) (refuse "a separator that is not empty"))
               (let next ([taken 0])
                 (cond [(not (occurs-at? s separator (if is-left taken (- (%text-length s) taken size)))) taken]
                       [repeats (next (+ taken size))]
                       [else size])))))

(define (string-trim s [separator absent] #:left? [left #t] #:right? [right #t] #:repeat? [repeats #f])
  (define (trimmed characters is-wanted) (if is-wanted (dropf characters is-ascii-space?) characters))
  (if (absent? separator)
      (list->string (reverse (trimmed (reverse (trimmed (string->list s) left)) right)))
      (let* ([size (string-length s)]
             [start (edge-length s separator repeats #t)]
             [end (if right (- size (edge-length s separator repeats #f)) size)]
             [start (if left start 0)])
        (if (< start end) (substring s start end) ""))))

(define (is-ascii-space? c) (is-in-ranges? (char->integer c) space-ranges))

(define (pieces-between s separator repeats)
  (define (by-text s)
    (define at (position-of s separator))
    (if at
        (let ([rest (substring s at)])
          (%cons (substring s 0 at) (by-text (substring rest (edge-length rest separator repeats #t)))))
        (list s)))
  (define (by-spaces characters)
    (define word (takef characters (λ (c) (not (is-ascii-space? c)))))
    (define rest (drop characters (length word)))
    (%cons (list->string word) (if (%null? rest) '() (by-spaces (dropf rest is-ascii-space?)))))
  (if-regexp separator
             (regexp-split (if repeats (enclosed separator "(?:" ")+") separator) s)
             (cond [(absent? separator) (by-spaces (string->list s))]
                   [(< 0 (string-length separator)) (if-direct (if repeats (by-text s) (%text-split s separator)) (by-text s))]
                   [repeats (refuse "a separator that is not empty")]
                   [else (append '("") (each string (string->list s)) '(""))])))

(define (string-split s [separator absent] #:trim? [trims #t] #:repeat? [repeats #f])
  (if-direct (if (and trims (absent? separator)) (%text-split (need-string s) #f) (split-after-trimming s separator trims repeats))
             (split-after-trimming s separator trims repeats)))

(define (split-after-trimming s separator trims repeats)
  (define kept (if trims (string-trim s separator #:repeat? repeats) (need-string s)))
  (define pieces (pieces-between kept separator repeats))
  (if (= (%text-length kept) 0) '() pieces))

(define (string-normalize-spaces s [separator absent] [space " "] #:trim? [trims #t] #:repeat? [repeats #f])
  (string-join (string-split s separator #:trim? trims #:repeat? repeats) space))

(define (string-replace s from to #:all? [everywhere #t])
  (need-string s)
  (need-string to)
  (if-regexp from
             ((if everywhere regexp-replace* regexp-replace) from s (λ groups to))
             (if everywhere
                 (string-join (pieces-between s (need-string from) #f) to)
                 (let ([at (position-of s (need-string from))])
                   (if at (string-append (substring s 0 at) to (substring s (+ at (%text-length from)))) s)))))
