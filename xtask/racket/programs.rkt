#lang racket
;; Random functions with contracts, from a table of forms for each type.

(provide (struct-out program) random-program prelude-for shared-prelude samples-of)

(require "driver.rkt")

(struct program (types result contract definitions))

;; What a module has if it uses one of some names: those names, what it exports, and the definitions.
(define preludes
  '(((node node? node-left node-key node-right tree/c) ((struct-out node))
     (struct node (left key right) #:transparent)
     (define tree/c (flat-rec-contract tree #f (struct/c node tree exact-integer? tree))))
    ((shape? circle circle?) (shape (struct-out circle))
     (struct shape () #:constructor-name private-shape)
     (struct circle shape (radius)))
    ((tag tag? tag-count) () (struct tag (count) #:prefab))
    ((sized? size unit) (gen:sized)
     (require racket/generic)
     (define-generics sized (size sized))
     (struct unit () #:methods gen:sized [(define (size s) 1)]))
    ((weighed? weight-of) (prop:weight) (define-values (prop:weight weighed? weight-of) (make-struct-type-property 'weight)))
    ((small/c) (small/c) (define small/c (integer-in 0 9)))
    ((count) () (define count 0))
    ((name) () (define name "a"))))

(define (prelude-for forms)
  (define names (flatten forms))
  (append* (for/list ([part preludes] #:when (ormap (curryr memq names) (first part)))
             (cons `(provide ,@(second part)) (cddr part)))))

;; All that has no state, and what the sample clients define for themselves.
(define shared-prelude
  `(,@(append-map cddr (drop-right preludes 2))
    (struct leaf node ())
    (struct square shape ())
    (struct crate (size) #:methods gen:sized [(define (size s) (crate-size s))])
    (struct feather () #:property prop:weight 0)
    (struct cloud () #:property prop:weight 'none)
    (define lent-strings '())
    (define (lent s) (set! lent-strings (cons (string-copy s) lent-strings)) (car lent-strings))
    (define (scribble!) (for ([s lent-strings]) (string-fill! s #\z)) (set! lent-strings '()))))

;; Each type with the contract of a parameter, and some values that meet it.
(define domains
  '((int exact-integer? 0 1 -1 2 3 -4 7 100)
    (nat natural? 0 1 2 3 5 12)
    (real real? 0 1 -2 1/2 0.0 -1.5 1e300 +inf.0 +nan.0)
    (bool boolean? #t #f)
    (maybe (or/c #f exact-integer?) #f 0 1 -3)
    (symbol (or/c 'a 'b 'c) 'a 'b 'c)
    (text string? "" "a" "ab" "abc" (lent "a"))
    (word (or/c "a" "b") "a" "b" (lent "a") (lent "b"))
    (ints (listof exact-integer?) '() '(0) '(1) '(-1 1) '(2 2) '(3 1 2) '(1 2 3 4 5))
    (tree tree/c #f (node #f 0 #f) (node (node #f 2 #f) 1 #f) (node (node #f -1 #f) 3 (node #f 3 (node #f 4 #f)))
          (leaf #f 1 #f))
    (shape shape? (circle 1) (circle 'wide) (square))
    (tag tag? #s(tag 1) #s(tag 0) #s(tag "a"))
    (sized sized? (crate 1) (crate 0) (crate "a"))
    (weighed weighed? (feather) (cloud))
    (action (-> any) void (λ () 1) (λ () (values 1 2)) values scribble!)
    (any any/c 0 1 -1 1/2 #f 'a "a" '() '(0) '(1 . 2) (list "a" 1) (vector) (box 0) add1 (node 1 2 3)
         small/c)
    (box (box/c exact-integer?) (box 0) (box 1) (box -2) (box-immutable 1))
    (vector (vectorof exact-integer?) (vector) (vector 0) (vector 1 -1) (vector 3 2 1) (vector-immutable 1))
    (table (hash/c symbol? exact-integer?) (hash) (hash 'a 0) (hash 'a 1 'b 2) (make-hash '((b . -1))))
    (function (-> exact-integer? exact-integer?) add1 - (λ (x) (scribble!) 0) (λ (x) 0) (λ (x) 2) (λ (x) (* x x))
              (let ([calls -1]) (λ (x) (set! calls (add1 calls)) calls)))))

(define (samples-of type) (cddr (assq type domains)))

(define ranges
  '((int exact-integer? exact-integer? natural? (not/c zero?) (integer-in -5 20) even?)
    (nat natural? exact-positive-integer?)
    (real real? (not/c negative?))
    (bool boolean? #t)
    (ints (listof exact-integer?) (listof natural?) (non-empty-listof exact-integer?))
    (tree tree/c)
    (text string? non-empty-string?)
    (word (or/c "a" "b"))
    (contract flat-contract?)
    (ratio any/c)
    (function (-> exact-integer? exact-integer?) (-> exact-integer? natural?))))

;; `(? type [name type] ...)` is any expression of that type, which may use those names too.
;; `this` is the type that is wanted. A form after `risky` is drawn less often.
(define forms
  '((int (? nat) (+ (? int) (? int)) (- (? int) (? int)) (* (? int) (? int)) (* 2 (? int)) (min (? int) (? int))
         (quotient (? int) 2) (remainder (? int) 3) (or (? maybe) (? int)) (unbox (? box)) ((? function) (? int))
         (apply + (? ints)) (foldl (λ (x y) (? int [x int] [y int])) (? int) (? ints))
         (for/sum ([x (? ints)]) (? int [x int])) (for/fold ([y (? int)]) ([x (? vector)]) (? int [x int] [y int]))
         (hash-ref (? table) (? symbol) (? int)) (begin (set! count (+ count (? int))) count) count
         (let ([x (? any)]) (if (exact-integer? x) x (? int))) (if (circle? (? shape)) (? int) (? int))
         (or (for/first ([(k v) (? table)]) v) (? int)) (length (call-with-values (? action) list))
         (let walk ([t (? tree)]) (if t (let ([x (walk (node-left t))] [y (node-key t)]) (? int [x int] [y int])) (? int)))
         (let walk ([l (? ints)] [y (? int)]) (if (null? l) y (let ([x (car l)]) (walk (cdr l) (? int [x int] [y int])))))
         risky (quotient (? int) (? int)) (modulo (? int) (? int)) (car (? ints)) (last (? ints)) (apply max (? ints))
         (list-ref (? ints) (? nat)) (vector-ref (? vector) (? nat)) (hash-ref (? table) (? symbol))
         (node-key (? tree)) (add1 (? maybe)) (exact-round (? real)) (+ 1 (? any)))
    (client (tag-count (? tag)) (size (? sized)) (weight-of (? weighed)) (match (? shape) [(circle _) (? int)])
            (length (list ((? action)))) (match (? word) ["a" (? int)] ["b" (? int)])
            (if (procedure-arity-includes? (? function) 2) (? any) (? int)) (if (eq? (? any) small/c) (? any) (? int))
            (let ([t (? tree)]) (if (or (not t) (equal? t (struct-copy node t))) (? int) (? any)))
            (let ([x (? word)]) ((? action)) (if (member x '("a" "b")) (? int) (? any)))
            (let ([x (? text)]) (if (eq? x (string-copy x)) (? int) (? any))))
    (nat (abs (? int)) (add1 (? nat)) (+ (? nat) (? nat)) (max 0 (? int)) (modulo (? int) 4) (length (? ints))
         (string-length (? text)) (vector-length (? vector)) (hash-count (? table))
         (let down ([n (modulo (? nat) 20)]) (if (zero? n) (? nat) (let ([x (down (sub1 n))]) (? nat [x nat] [n nat])))))
    (real (? int) (+ (? real) (? real)) (- (? real)) (abs (? real)) (* (? real) (? real)) (max (? real) (? real))
          (/ (? real) 2) (floor (? real)) (exact->inexact (? int)) risky (/ (? real) (? real)) (sqrt (? real)))
    (bool (< (? int) (? int)) (= (? int) (? int)) (<= (? real) (? real)) (zero? (? int)) (even? (? int)) (not (? bool))
          (and (? bool) (? bool)) (or (? bool) (? bool)) (null? (? ints)) (equal? (? ints) (? ints)) (equal? (? any) (? any))
          (eq? (? symbol) (? symbol)) (string=? (? text) (? text)) (pair? (? any)) (list? (? any)) (node? (? tree))
          (andmap (λ (x) (? bool [x int])) (? ints)) (and (member (? int) (? ints)) #t) (equal? (? tree) (? tree))
          (hash-has-key? (? table) (? symbol)) (string-prefix? (? text) (? text)) (string<? (? text) (? text))
          (eq? (? real) (? real)) (eq? (? text) (? text)) (equal? (? word) (? text)) (regexp-match? #px"^a+$" (? text)))
    (word name (begin (set! name (? word)) (? word)) (let ([x (? word)]) ((? action)) x))
    (contract (and/c exact-integer? (λ (x) (? bool [x int]))) (and/c exact-integer? (>=/c (? int))))
    (ratio (ratio (? int)))
    (maybe (? int) (and (? bool) (? int)) (findf (λ (x) (? bool [x int])) (? ints)) (index-of (? ints) (? int)))
    (text (string-append (? text) (? text)) (number->string (? int)) (symbol->string (? symbol)) (~a (? any))
          (string-upcase (? text)) risky (substring (? text) (? nat)) (string (string-ref (? text) (? nat))))
    (ints (cons (? int) (? ints)) (append (? ints) (? ints)) (reverse (? ints)) (sort (? ints) <) (remove (? int) (? ints))
          (map (λ (x) (? int [x int])) (? ints)) (filter (λ (x) (? bool [x int])) (? ints)) (map (? function) (? ints))
          (vector->list (? vector)) (range (modulo (? int) 4)) (hash-values (? table) #t)
          (hash-values (? table))
          risky (cdr (? ints)) (take (? ints) (? nat)) (map + (? ints) (? ints)))
    (tree (node (? tree) (? int) (? tree)) (let ([t (? tree)]) (and t (node-left t))) risky (node-right (? tree)))
    (any (? int) (? ints) (? text) (? maybe) (cons (? any) (? any)) risky (car (? any)) (unbox (? any)))
    (vector (list->vector (? ints)) (make-vector (modulo (? int) 3) (? int)))
    (table risky (hash-set (? table) (? symbol) (? int)))
    (function (λ (x) (? int [x int])) (compose (? function) (? function)))
    (this (if (? bool) (? this) (? this)) (if (? bool) (? this) (? this)) (let ([x (? int)]) (? this [x int]))
          (match (? ints) ['() (? this)] [(cons x l) (? this [x int] [l ints])])
          (match (? tree) [#f (? this)] [(node t x _) (? this [t tree] [x int])])
          (match (? any) [(? exact-integer? x) (? this [x int])] [(list y _) (? this [y any])] [_ (? this)])
          (case (? symbol) [(a) (? this)] [else (? this)])
          (with-handlers ([exn:fail:contract:divide-by-zero? (λ (e) (? this))]) (quotient 1 (? int)) (? this))
          (let/ec leave (when (? bool) (leave (? this))) (? this))
          (let-values ([(x y) (values (? int) (? int))]) (? this [x int] [y int]))
          risky (if (? bool) (error 'f) (? this)) (begin (set-box! (? box) (? int)) (? this))
          (begin (vector-set! (? vector) (? nat) (? int)) (? this)))))

(define literals
  '((int 0 1 2 -1 3 7) (nat 0 1 2) (real 0 1/2 1.5) (bool #t #f) (maybe #f 1) (symbol 'a 'b) (text "" "a")
    (ints '() '(1 2)) (tree #f (node #f 1 #f)) (any 0 '()) (box (box 1)) (vector (vector 1 2))
    (table (hash 'a 1)) (function add1 abs) (word "a" "b") (shape (circle 1)) (tag (tag 1)) (sized (unit))
    (weighed (let () (struct stone () #:property prop:weight 5) (stone))) (action void) (contract natural?)
    (ratio (ratio 1))))

;; Whether a name is of a type that few forms use, and that would seldom be looked at by chance.
(define (is-clients? entry) (memq (cadr entry) '(shape tag sized weighed action word)))

(define (expression type names depth)
  (define known (for/list ([entry (remove-duplicates names #:key car)] #:when (eq? (cadr entry) type)) (car entry)))
  (define-values (usual risky)
    (splitf-at (cdr (or (assq (cond [(chance 4) 'this] [(and (eq? type 'int) (chance 6)) 'client] [else type]) forms) '(none))) (λ (form) (not (eq? form 'risky)))))
  (define choices (if (and (pair? risky) (chance 6)) (cdr risky) usual))
  (define uses-client
    (filter (λ (form) (ormap (λ (entry) (memq (cadr entry) (flatten form))) (filter is-clients? names))) (cdr (assq 'client forms))))
  (cond [(and (> depth 0) (eq? type 'int) (pair? uses-client) (chance 3)) (fill (pick uses-client) type names (sub1 depth))]
        [(and (> depth 0) (pair? choices) (not (and (pair? known) (chance 3))))
         (fill (pick choices) type names (sub1 depth))]
        [(and (pair? known) (not (chance 6))) (pick known)]
        [else (pick (cdr (assq type literals)))]))

(define (fill form this names depth)
  (match form
    [(list '? (and type (or 'this (? (curryr assq literals)))) more ...)
     (expression (if (eq? type 'this) this type) (append more names) depth)]
    [(? list?) (map (λ (part) (fill part this names depth)) form)]
    [_ form]))

;; A function of a list or of a count may call itself on a smaller one.
(define (body-of result names)
  (define (recursive smaller) `(let ([y (f ,smaller b)]) ,(expression result `((y ,result) ,@names) 2)))
  (match (and (chance 2) (not (memq result '(function contract ratio))) (cadar names))
    ['ints `(if (null? a) ,(expression result names 1) ,(recursive '(cdr a)))]
    ['nat `(if (< a 1) ,(expression result names 1) ,(recursive '(quotient a 2)))]
    [_ (expression result names (+ 2 (random 2)))]))

;; A structure that compares itself in a way of its own.
(define (random-ratio)
  `(struct ratio (part)
     #:property prop:equal+hash
     (list (λ (p q same?) (let ([x (ratio-part p)] [y (ratio-part q)]) ,(expression 'bool '((x int) (y int)) 2)))
           (λ (p hash-of) 0)
           (λ (p hash-of) 0))))

(define (random-program)
  (define types (build-list 2 (λ (at) (pick (append '(int int ints ints nat) (map car domains))))))
  (match-define (cons result contracts) (pick (list* (first ranges) (first ranges) ranges)))
  (program types
           result
           `(-> ,@(map (λ (type) (cadr (assq type domains))) types) ,(pick contracts))
           `(,@(if (eq? result 'ratio) (list (random-ratio)) '())
             (define (f a b) ,(body-of result (map list '(a b) types))))))
