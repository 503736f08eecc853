;; Racket's two syntaxes of regular expressions, read into trees. Characters are code points.
;;
;;   (one is-within range ...)   (sequence tree ...)   (choice tree tree)   (group number tree)
;;   (repeat least most is-greedy tree)   (ahead is-wanted tree)   (behind is-wanted tree)
;;   (atomic tree)   (again number)   (start per-line)   (end per-line)   (boundary is-wanted)
;;   (category is-within name)

;; `lacks` is true if it has a construct that is not supported.
(struct parsed (tree groups lacks) #:transparent)

(define word-ranges '((48 . 57) (65 . 90) (95 . 95) (97 . 122)))
(define space-ranges '((9 . 10) (12 . 13) (32 . 32)))

(define posix-classes
  '(("alpha" (65 . 90) (97 . 122)) ("upper" (65 . 90)) ("lower" (97 . 122)) ("digit" (48 . 57))
    ("xdigit" (48 . 57) (65 . 70) (97 . 102)) ("alnum" (48 . 57) (65 . 90) (97 . 122))
    ("word" (65 . 90) (95 . 95) (97 . 122)) ("blank" (9 . 9) (32 . 32)) ("space" (9 . 10) (12 . 13) (32 . 32))
    ("graph" (33 . 126)) ("print" (9 . 9) (32 . 126)) ("cntrl" (0 . 31)) ("ascii" (0 . 127))))

(define category-names
  '("L" "Ll" "Lu" "Lt" "Lm" "Lo" "N" "Nd" "Nl" "No" "P" "Ps" "Pe" "Pi" "Pf" "Pc" "Pd" "Po" "M" "Mn" "Mc" "Me" "S" "Sc" "Sk" "Sm"
    "So" "Z" "Zl" "Zp" "Zs" "C" "Cc" "Cf" "Cn" "Co" "Cs"))

(define (is-in-category? point name)
  (unless (< point 128) (%unsupported "`\\p` on a character past ASCII"))
  (%equal (%text-slice ascii-categories (* 2 point) (+ (* 2 point) (%text-length name))) name))

;; Of ranges that are in order.
(define (complement ranges)
  (let next ([from 0] [ranges ranges])
    (if (%null? ranges)
        (list (%cons from 1114111))
        (%cons (%cons from (- (caar ranges) 1)) (next (+ (cdar ranges) 1) (%cdr ranges))))))

(define (escaped-class c)
  (case c
    [(#\d) '((48 . 57))]
    [(#\w) word-ranges]
    [(#\s) space-ranges]
    [(#\D #\W #\S) (complement (escaped-class (char-downcase c)))]
    [else #f]))

(define (is-ascii-letter? c) (or (char<=? #\a c #\z) (char<=? #\A c #\Z)))
(define (is-ascii-digit? c) (and c (char<=? #\0 c #\9)))

;; The least number of characters that a tree matches, and the most, or false for no limit.
(define (widths tree)
  (define (joined combine most a b) (%cons (combine (%car a) (%car b)) (and (%cdr a) (%cdr b) (most (%cdr a) (%cdr b)))))
  (case (%car tree)
    [(one category) '(1 . 1)]
    [(sequence) (fold (λ (part total) (joined + + (widths part) total)) '(0 . 0) (%cdr tree))]
    [(choice) (joined min max (widths (cadr tree)) (widths (caddr tree)))]
    [(repeat) (joined * * (widths (last tree)) (%cons (cadr tree) (caddr tree)))]
    [(group atomic) (widths (last tree))]
    [(again) '(0 . #f)]
    [else '(0 . 0)]))

;; A mode is the pair of whether case is ignored and whether each line has a start and an end.
(define (parse-regexp source is-perl)
  (define left (%new-cell (string->list source)))
  (define groups (%new-cell 0))
  (define highest-reference (%new-cell 0))
  (define lacks (%new-cell #f))
  (define (malformed) (fail primitive (%text-append "this regular expression is malformed: " source)))
  (define (lacking) (%write-cell lacks #t) '(one #t))
  (define (peek) (first-of (and (%pair? (%read-cell left)) (%read-cell left))))
  (define (next!) (let ([c (or (peek) (malformed))]) (%write-cell left (%cdr (%read-cell left))) c))
  (define (eat! text)
    (let along ([wanted (string->list text)] [rest (%read-cell left)])
      (cond [(%null? wanted) (%write-cell left rest) #t]
            [else (and (%pair? rest) (%identical (%car wanted) (%car rest)) (along (%cdr wanted) (%cdr rest)))])))
  (define (number! total)
    (if (is-ascii-digit? (peek)) (number! (+ (* 10 (or total 0)) (- (char->integer (next!)) 48))) total))
  (define (span from to mode)
    (define (shifted first last by)
      (%cons (+ (max first (char->integer from)) by) (+ (min last (char->integer to)) by)))
    (define (alone c) (%cons (char->integer c) (char->integer c)))
    (%cons (%cons (char->integer from) (char->integer to))
           (cond [(not (%car mode)) '()]
                 [(< (char->integer to) 128) (list (shifted 65 90 32) (shifted 97 122 -32))]
                 [(and (char=? from to) (has-simple-case? from)) (list (alone (char-upcase from)) (alone (char-downcase from)))]
                 [else (lacking) '()])))
  (define (literal c mode) (list* 'one #t (span c c mode)))
  (define (choices! mode)
    (define first
      (%cons 'sequence (let more () (if (memv (peek) '(#f #\| #\))) '() (let ([one (piece! mode)]) (%cons one (more)))))))
    (if (eat! "|") (list 'choice first (choices! mode)) first))
  (define (piece! mode)
    (define operand (atom! mode))
    (define (repeated least most may-be-empty)
      (when (and (not may-be-empty) (%identical (%car (widths operand)) 0))
        (if (%identical (%read-cell highest-reference) 0) (malformed) (lacking)))
      (when (and most (< most least)) (lacking))
      (list 'repeat least most (not (eat! "?")) operand))
    (cond [(eat! "*") (repeated 0 #f #f)]
          [(eat! "+") (repeated 1 #f #f)]
          [(eat! "?") (repeated 0 1 #t)]
          [(and is-perl (eat! "{"))
           (let* ([least (or (number! #f) 0)] [most (if (eat! ",") (number! #f) least)])
             (if (eat! "}") (repeated least most #f) (malformed)))]
          [else operand]))
  (define (atom! mode)
    (define c (next!))
    (case c
      [(#\() (group! mode)]
      [(#\[) (let ([is-within (not (eat! "^"))]) (list* 'one is-within (ranges! mode)))]
      [(#\.) (if (%cdr mode) '(one #f (10 . 10)) '(one #f))]
      [(#\^) (list 'start (%cdr mode))]
      [(#\$) (list 'end (%cdr mode))]
      [(#\\) (escape! mode)]
      [(#\* #\+ #\?) (malformed)]
      [(#\{ #\} #\]) (if is-perl (malformed) (literal c mode))]
      [else (literal c mode)]))
  (define (escape! mode)
    (cond [(not (peek)) (literal #\nul mode)]
          [(not is-perl) (literal (next!) mode)]
          [(is-ascii-digit? (peek))
           (let ([number (number! #f)])
             (%write-cell highest-reference (max number (%read-cell highest-reference)))
             (if (or (%car mode) (%identical number 0)) (lacking) (list 'again number)))]
          [(eat! "b") '(boundary #t)]
          [(eat! "B") '(boundary #f)]
          [(eat! "p") (category! #t mode)]
          [(eat! "P") (category! #f mode)]
          [(escaped-class (peek)) (list* 'one #t (escaped-class (next!)))]
          [(is-ascii-letter? (peek)) (malformed)]
          [else (literal (next!) mode)]))
  (define (category! is-within mode)
    (define is-negated (if (eat! "{") (eat! "^") (malformed)))
    (define name (list->string (let more () (let ([c (next!)]) (if (char=? c #\}) '() (%cons c (more)))))))
    (if (and (not (%car mode)) (member name category-names)) (list 'category (xor is-within is-negated) name) (lacking)))
  (define (group! mode)
    (define (closed mode) (let ([tree (choices! mode)]) (if (eat! ")") tree (malformed))))
    (define (behind is-wanted)
      (define tree (closed mode))
      (unless (%cdr (widths tree)) (if (%identical (%read-cell highest-reference) 0) (malformed) (lacking)))
      (list 'behind is-wanted tree))
    (cond [(not (eat! "?"))
           (let ([number (+ (%read-cell groups) 1)]) (%write-cell groups number) (list 'group number (closed mode)))]
          [(eat! "=") (list 'ahead #t (closed mode))]
          [(eat! "!") (list 'ahead #f (closed mode))]
          [(eat! "<=") (behind #t)]
          [(eat! "<!") (behind #f)]
          [(eat! ">") (list 'atomic (closed mode))]
          [(eat! "(") (closed mode) (closed mode) (lacking)]
          [else (let flags ([mode mode])
                  (cond [(eat! ":") (closed mode)]
                        [(eat! "i") (flags (%cons #t (%cdr mode)))]
                        [(eat! "-i") (flags (%cons #f (%cdr mode)))]
                        [(or (eat! "m") (eat! "-s")) (flags (%cons (%car mode) #t))]
                        [(or (eat! "s") (eat! "-m")) (flags (%cons (%car mode) #f))]
                        [else (malformed)]))]))
  (define (ranges! mode)
    (define (character!)
      (define c (next!))
      (cond [(not (and is-perl (char=? c #\\))) c]
            [(is-ascii-letter? (or (peek) (malformed))) (malformed)]
            [else (next!)]))
    (define (class!)
      (and is-perl
           (or (let ([found (findf (λ (class) (eat! (string-append "[:" (%car class) ":]"))) posix-classes)])
                 (and found (%cdr found)))
               (some? (λ (c) (and (eat! (string #\\ c)) (escaped-class c))) '(#\d #\w #\s #\D #\W #\S)))))
    (let more ([found (cond [(eat! "]") '((93 . 93))] [(eat! "-") '((45 . 45))] [else '()])])
      (cond [(eat! "]") found]
            [(eat! "-]") (%cons '(45 . 45) found)]
            [(eat! "-") (malformed)]
            [(class!) => (λ (ranges) (more (append ranges found)))]
            [else (let ([from (character!)])
                    (cond [(eat! "-]") (%cons '(45 . 45) (append (span from from mode) found))]
                          [(not (eat! "-")) (more (append (span from from mode) found))]
                          [(eat! "-") (malformed)]
                          [else (let ([to (character!)])
                                  (if (char<? to from) (malformed) (more (append (span from to mode) found))))]))])))
  (define tree (choices! '(#f . #f)))
  (when (or (peek) (< (%read-cell groups) (%read-cell highest-reference))) (malformed))
  (parsed tree (%read-cell groups) (%read-cell lacks)))
