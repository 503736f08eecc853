;; Regular expressions. On a string that a proof does not know, one matches anywhere or nowhere.

(provide regexp pregexp regexp? regexp-quote regexp-match? regexp-match regexp-match* regexp-split
         regexp-replace regexp-replace* regexp-match-positions regexp-match-exact? pregexp?)

;; A proof that does not know the source has no syntax.
(struct a-regexp (source is-perl syntax) #:transparent #:label "regexp" #:maker make-unknown-regexp)

(define (make-unknown-regexp tag)
  (cond [(proving?) (a-regexp (%any string) (%any boolean) #f)]
        [else (%doubt "the client was made to pass only some regular expressions")
              (let ([source (list (one-of '("" "a" "(a)|b")))])
                (if (either) (made-by-client 'pregexp pregexp source) (made-by-client 'regexp regexp source)))]))

(define (regexp? v) (a-regexp? v))
(define (pregexp? v) (and (a-regexp? v) (a-regexp-is-perl v)))

;; A literal is refused only when it is used.
(define (regexp-literal source) (a-regexp source #f (parse-regexp source #f)))
(define (pregexp-literal source) (a-regexp source #t (parse-regexp source #t)))

(define (regexp source [handler #f]) (compiled source #f handler))
(define (pregexp source [handler #f]) (compiled source #t handler))

(define (compiled source is-perl handler)
  (define (syntax)
    (cond [(%is-concrete source) (supported (parse-regexp source is-perl))]
          [(if (proving?) (either) (%equal source "(")) (parse-regexp "(" is-perl)]
          [else (and (seeking?) (supported (parse-regexp source is-perl)))]))
  (define (handled message)
    (define result (handler (unworded message)))
    (if (or (%is boolean symbol result) (void? result)) result (%unsupported "reading the message of a built-in error")))
  (need-string source)
  (if handler
      (%catch (a-regexp source is-perl (syntax)) fault (handled (%fault-message fault)))
      (a-regexp source is-perl (syntax))))

(define (supported syntax)
  (when (and syntax (parsed-lacks syntax))
    (%unsupported "this construct of regular expressions, such as `(?(`,"))
  syntax)

;; Racket also matches byte strings, paths and ports.
(define (need-plain-text v)
  (when (and (not (%is string v)) (dispatch v [a-bytes #t] [a-path #t] [foreign (or (input-port? v) (byte-regexp? v))] [else #f]))
    (%unsupported "a regular expression on what is no string"))
  v)

(define (syntax-of pattern)
  (need-plain-text pattern)
  (define r (if (string? pattern) (regexp pattern) pattern))
  (need (a-regexp? r) "a regular expression")
  (supported (a-regexp-syntax r)))

(define (regexp-quote s [heeds-case #t])
  (define quoted
    (string-append* (each (λ (c) (if (string-contains? "\\^$.|?*+()[]{}" (string c)) (string #\\ c) (string c)))
                          (string->list (need-plain-text s)))))
  (if heeds-case quoted (string-append "(?i:" quoted ")")))

;; Matches are as `search-tree` gives them.

(define (is-unseen? syntax s start end) (and (proving?) (not (and syntax (%is-concrete (list s start end))))))

(define (end-of s start end)
  (need-plain-text s)
  (define last (if end (need-index end) (string-length s)))
  (need (<= (need-index start) last (string-length s)) "a range within the string")
  last)

(define (subject-of syntax s start end [lookarounds '(ahead behind boundary)])
  (define points (code-points s))
  (define tree (parsed-tree syntax))
  ;; Racket matches bytes, and so may find an empty match within a character.
  (when (and (some? (λ (point) (< 127 point)) points) (= (%car (widths tree)) 0) (has-any? tree lookarounds))
    (%unsupported "a regular expression that may only look around, on a string that is not ASCII,"))
  (subject (%construct-from slots points) start end))

(define (has-any? tree kinds)
  (if (%pair? tree) (or (has-any? (%car tree) kinds) (has-any? (%cdr tree) kinds)) (memq tree kinds)))

(define (any-match syntax start end)
  (define (ends-within start end)
    (let ([from (%any integer)] [to (%any integer)]) (if (<= start from to end) (%cons from to) (%abandon))))
  (define (groups)
    (unless syntax (%unsupported "looking at the groups of an unknown regular expression"))
    (define certain (certain-groups (parsed-tree syntax)))
    (each (λ (number) (and (or (memv number certain) (either)) (ends-within start end))) (build-list (parsed-groups syntax) add1)))
  (%cons (ends-within start end) (if syntax (groups) (%delay groups))))

(define (need-no-prefix prefix) (need (absent? (need-plain-text prefix)) "a byte string"))

(define (first-match pattern s start end port prefix)
  (define syntax (syntax-of pattern))
  (define last (end-of s start end))
  (need-no-prefix prefix)
  (when port (need-port port) (%unsupported "a port for what a regular expression skips"))
  (if (is-unseen? syntax s start last)
      (and (either) (any-match syntax start last))
      (search-tree syntax (subject-of syntax s start last) start start)))

;; After an empty match, the next may begin at the same place unless it `steps-on`.
(define (all-matches syntax s start end steps-on)
  (if (is-unseen? syntax s start end)
      (let more () (if (either) (%cons (any-match syntax start end) (more)) '()))
      ;; Between two matches, Racket looks behind for `^` too.
      (let ([text (if steps-on (subject-of syntax s start end) (subject-of syntax s start end '(start ahead behind boundary)))])
        (let next ([from start] [least-end start])
          (define groups (search-tree syntax text from least-end))
          (cond [(not groups) '()]
                [(< (caar groups) (cdar groups)) (%cons groups (next (cdar groups) (cdar groups)))]
                [else (let ([after (+ (cdar groups) 1)]) (%cons groups (next (if steps-on after (cdar groups)) after)))])))))

(define (text-between s start end)
  (if (and (proving?) (not (%is-concrete (list s start end)))) (%any string) (slice-of s start end)))

(define (matched-texts s groups) (each (λ (ends) (and ends (text-between s (%car ends) (%cdr ends)))) groups))

;; `(gap match gap ... gap)`, where `describe` gives a list to stand for each match.
(define (between-matches s start end matches describe)
  (if (%null? matches)
      (list (text-between s start end))
      (let* ([ends (caar matches)] [own (describe (%car matches))])
        (%cons (text-between s start (%car ends)) (append own (between-matches s (%cdr ends) end (%cdr matches) describe))))))

(define (regexp-match-positions pattern s [start 0] [end #f] [port #f] [prefix absent])
  (first-match pattern s start end port prefix))

(define (regexp-match? pattern s [start 0] [end #f] [port #f] [prefix absent])
  (and (first-match pattern s start end port prefix) #t))

(define (regexp-match pattern s [start 0] [end #f] [port #f] [prefix absent])
  (let ([groups (first-match pattern s start end port prefix)]) (and groups (matched-texts s groups))))

(define (regexp-match-exact? pattern s)
  (let ([groups (regexp-match-positions pattern s)]) (and groups (= (caar groups) 0) (= (cdar groups) (%text-length s)))))

(define (regexp-match* pattern s [start 0] [end #f] [prefix absent] #:match-select [select car] #:gap-select? [has-gaps #f])
  (define syntax (syntax-of pattern))
  (define last (end-of s start end))
  (define (describe groups) (if select (list (select (matched-texts s groups))) '()))
  (need-no-prefix prefix)
  (if select (need-function select) (need has-gaps "`#:match-select` or `#:gap-select?`"))
  (let ([matches (all-matches syntax s start last #f)])
    (if has-gaps (between-matches s start last matches describe) (append-map describe matches))))

(define (regexp-split pattern s [start 0] [end #f] [prefix absent])
  (regexp-match* pattern s start end prefix #:match-select #f #:gap-select? #t))

(define (replacement texts insert)
  (define (group number) (or (and (< number (length texts)) (list-ref texts number)) ""))
  (cond [(procedure? insert) (need-string (apply-any insert texts))]
        [(and (proving?) (not (%is-concrete insert))) (%any string)]
        [else (let next ([left (string->list insert)])
                (match left
                  ['() ""]
                  [(cons #\& rest) (%text-append (group 0) (next rest))]
                  [(list* #\\ (and c (or #\\ #\&)) rest) (%text-append c (next rest))]
                  [(list* #\\ #\$ rest) (next rest)]
                  [(cons #\\ rest)
                   (let ([digits (takef rest is-ascii-digit?)])
                     (%text-append (group (or (%text-to-number (list->string digits)) 0)) (next (drop rest (length digits)))))]
                  [(cons c rest) (%text-append c (next rest))]))]))

(define (replaced s insert matches)
  (need (or (string? (need-plain-text insert)) (procedure? insert)) "a string or a function")
  (string-append* (between-matches s 0 (%text-length s) matches (λ (groups) (list (replacement (matched-texts s groups) insert))))))

(define (regexp-replace pattern s insert [prefix absent])
  (let ([groups (first-match pattern s 0 #f #f prefix)]) (replaced s insert (if groups (list groups) '()))))

(define (regexp-replace* pattern s insert [start 0] [end #f] [prefix absent])
  (define syntax (syntax-of pattern))
  (need-no-prefix prefix)
  (unless (and (eqv? start 0) (not end)) (%unsupported "`regexp-replace*` within a range"))
  (replaced s insert (all-matches syntax s 0 (string-length s) #t)))

;; For `string-split` and `string-trim`: a regular expression within another.
(define (enclosed r before after)
  ((if (a-regexp-is-perl r) pregexp regexp) (string-append before (a-regexp-source r) after)))
