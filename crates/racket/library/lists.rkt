;; Lists: those functions that `racket/base` has.

(provide list list* list? length list-ref list-tail append reverse map for-each andmap ormap foldl foldr
         filter remove remq remv remove* remq* remv* member memq memv memf findf assoc assq assv assf
         sort build-list mcons mpair? mcar mcdr set-mcar! set-mcdr! caar cadr cdar cddr caaar caadr
         cadar caddr cdaar cdadr cddar cdddr cadddr cddddr cadadr caaddr cdaddr caddar cddadr cdddar
         caaaar caaadr caadar cadaar cdaaar cdaadr cdadar cddaar)

(define-inline (caar p) (%car (%car p)))
(define-inline (cadr p) (%car (%cdr p)))
(define-inline (cdar p) (%cdr (%car p)))
(define-inline (cddr p) (%cdr (%cdr p)))
(define-inline (caaar p) (%car (%car (%car p))))
(define-inline (caadr p) (%car (%car (%cdr p))))
(define-inline (cadar p) (%car (%cdr (%car p))))
(define-inline (caddr p) (%car (%cdr (%cdr p))))
(define-inline (cdaar p) (%cdr (%car (%car p))))
(define-inline (cdadr p) (%cdr (%car (%cdr p))))
(define-inline (cddar p) (%cdr (%cdr (%car p))))
(define-inline (cdddr p) (%cdr (%cdr (%cdr p))))
(define-inline (cadddr p) (%car (%cdr (%cdr (%cdr p)))))
(define-inline (cddddr p) (%cdr (%cdr (%cdr (%cdr p)))))
(define-inline (cadadr p) (%car (%cdr (%car (%cdr p)))))
(define-inline (caaddr p) (%car (%car (%cdr (%cdr p)))))
(define-inline (cdaddr p) (%cdr (%car (%cdr (%cdr p)))))
(define-inline (caddar p) (%car (%cdr (%cdr (%car p)))))
(define-inline (cddadr p) (%cdr (%cdr (%car (%cdr p)))))
(define-inline (cdddar p) (%cdr (%cdr (%cdr (%car p)))))
(define (caaaar p) (caar (caar p)))
(define (caaadr p) (caar (cadr p)))
(define (caadar p) (caar (cdar p)))
(define (cadaar p) (cadr (caar p)))
(define (cdaaar p) (cdar (caar p)))
(define (cdaadr p) (cdar (cadr p)))
(define (cdadar p) (cdar (cdar p)))
(define (cddaar p) (cddr (caar p)))

(define (list . elements) elements)
(define-inline (list/1 a) (%cons a '()))
(define-inline (list/2 a b) (%cons a (%cons b '())))
(define-inline (list/3 a b c) (%cons a (%cons b (%cons c '()))))

(define (list* first . rest)
  (let build ([first first] [rest rest])
    (if (%pair? rest) (%cons first (build (%car rest) (%cdr rest))) first)))

;; An unknown value is not taken apart to its end: it is promised to be a list, or not to be one.
(define (list? whole)
  (define v (%chain-end whole))
  (define pending (%pending v))
  (cond [(not pending) (if (%pair? v) (list? (%cdr v)) (%null? v))]
        [(%identical pending #t)
         (let ([is-list (not (either))])
           (%become v (if is-list unknown-list unknown-non-list))
           is-list)]
        [(%identical pending unknown-list) #t]
        [(%identical pending unknown-non-list) #f]
        [(%if-used promised (promises-list? pending) #f) #t]
        [else (if (%pair? v) (list? (%cdr v)) (%null? v))]))

(define (unknown-list) (if (either) (%cons (%any any) (%delay unknown-list)) '()))

(define (unknown-non-list)
  (if (either)
      (%cons (%any any) (%delay unknown-non-list))
      (let ([v (%any any)]) (if (or (%pair? v) (%null? v)) (%abandon) v))))

(define (need-list v) (if (list? v) v (refuse "a list")))

(define (length l)
  (let count ([l l] [total 0])
    (cond [(%pair? l) (count (%cdr l) (%add total 1))]
          [(%null? l) total]
          [else (refuse "a list")])))

(define (list-tail l index)
  (let skip ([l l] [left (need-index index)])
    (cond [(%at-most left 0) l]
          [(%pair? l) (skip (%cdr l) (%subtract left 1))]
          [else (fail primitive "the index is past the end of the list")])))

(define (list-ref l index)
  (let ([rest (list-tail l index)])
    (if (%pair? rest) (%car rest) (fail primitive "the index is past the end of the list"))))

(define (append/2 front back)
  (cond [(%pair? front) (%cons (%car front) (append/2 (%cdr front) back))]
        [(%null? front) back]
        [else (refuse "a list")]))

(define (append . lists)
  (let join ([lists lists])
    (cond [(%null? lists) '()]
          [(%null? (%cdr lists)) (%car lists)]
          [else (append/2 (%car lists) (join (%cdr lists)))])))

(define (reverse l)
  (let turn ([l l] [turned '()])
    (cond [(%pair? l) (turn (%cdr l) (%cons (%car l) turned))]
          [(%null? l) turned]
          [else (refuse "a list")])))

(define (need-taking f count)
  (if (and (procedure? f) (takes? f count)) f (refuse "a function of the right number of arguments")))

;; These four take a list and a function that need no checking.
(define (each f l) (if (%pair? l) (let ([first (f (%car l))]) (%cons first (each f (%cdr l)))) '()))
(define (all? f l) (or (%null? l) (if (%null? (%cdr l)) (f (%car l)) (and (f (%car l)) (all? f (%cdr l))))))
(define (some? f l) (and (%pair? l) (or (f (%car l)) (some? f (%cdr l)))))
(define (fold f total l) (if (%pair? l) (fold f (f (%car l) total) (%cdr l)) total))

;; The lists of the elements at each position.
(define (zipped f extra lists)
  (need-taking f (+ extra (length lists)))
  (each need-list lists)
  (let zip ([lists lists])
    (cond [(all? pair? lists) (%cons (each car lists) (zip (each cdr lists)))]
          [(some? pair? lists) (fail primitive "the lists differ in length")]
          [else '()])))

(define-syntax-rule (across single f first rest)
  (if (%null? rest)
      (single f first)
      (single (λ (row) (apply-any f row)) (zipped f 0 (%cons first rest)))))

(define (map/2 f l) (each (need-taking f 1) (need-list l)))
(define (andmap/2 f l) (all? (need-taking f 1) (need-list l)))
(define (ormap/2 f l) (some? (need-taking f 1) (need-list l)))

(define (for-each/2 f l)
  (need-taking f 1)
  (let next ([l (need-list l)]) (when (%pair? l) (f (%car l)) (next (%cdr l)))))

(define (map f first . rest) (across map/2 f first rest))
(define (for-each f first . rest) (across for-each/2 f first rest))
(define (andmap f first . rest) (across andmap/2 f first rest))
(define (ormap f first . rest) (across ormap/2 f first rest))

(define (foldl/3 f initial l) (fold (need-taking f 2) initial (need-list l)))

(define (foldr/3 f initial l)
  (need-taking f 2)
  (let next ([l (need-list l)]) (if (%pair? l) (f (%car l) (next (%cdr l))) initial)))

(define-syntax-rule (folded-across single f initial first rest)
  (if (%null? rest)
      (single f initial first)
      (single (λ (row total) (apply-any f (append row (list total)))) initial (zipped f 1 (%cons first rest)))))

(define (foldl f initial first . rest) (folded-across foldl/3 f initial first rest))
(define (foldr f initial first . rest) (folded-across foldr/3 f initial first rest))

(define (filter keep? l)
  (need-taking keep? 1)
  (let next ([l (need-list l)])
    (cond [(%null? l) '()]
          [(keep? (%car l)) (%cons (%car l) (next (%cdr l)))]
          [else (next (%cdr l))])))

;; With nothing to remove, these give the very same list.
(define (remove v l [same? equal?])
  (need-taking same? 2)
  (or (let next ([l (need-list l)])
        (cond [(%null? l) #f]
              [(same? v (%car l)) (%cdr l)]
              [else (let ([rest (next (%cdr l))]) (and rest (%cons (%car l) rest)))]))
      l))

(define (remove* unwanted l [same? equal?])
  (need-list unwanted)
  (need-taking same? 2)
  (or (let next ([l (need-list l)])
        (cond [(%null? l) #f]
              [(some? (λ (other) (same? other (%car l))) unwanted) (or (next (%cdr l)) (%cdr l))]
              [else (let ([rest (next (%cdr l))]) (and rest (%cons (%car l) rest)))]))
      l))

(define (remq v l) (remove v l eq?))
(define (remv v l) (remove v l eqv?))
(define (remq* unwanted l) (remove* unwanted l eq?))
(define (remv* unwanted l) (remove* unwanted l eqv?))

(define-syntax-rule (tail-where (element l) test)
  (let next ([rest l])
    (cond [(%pair? rest) (if (let ([element (%car rest)]) test) rest (next (%cdr rest)))]
          [(%null? rest) #f]
          [else (refuse "a list")])))

(define (member/2 v l) (tail-where (other l) (equal? v other)))
(define (member v l [same? equal?]) (need-taking same? 2) (tail-where (other l) (same? v other)))
(define (memq v l) (tail-where (other l) (eq? v other)))
(define (memv v l) (tail-where (other l) (eqv? v other)))
(define (memf test l) (need-taking test 1) (tail-where (other l) (test other)))

(define-inline (first-of tail) (and tail (%car tail)))

(define (findf test l) (first-of (memf test l)))
(define (assoc/2 key l) (first-of (tail-where (entry l) (equal? key (%car entry)))))
(define (assoc key l [same? equal?]) (need-taking same? 2) (first-of (tail-where (entry l) (same? key (%car entry)))))
(define (assq key l) (first-of (tail-where (entry l) (eq? key (%car entry)))))
(define (assv key l) (first-of (tail-where (entry l) (eqv? key (%car entry)))))
(define (assf test l) (need-taking test 1) (first-of (tail-where (entry l) (test (%car entry)))))

;; Stable: merges neighbouring runs until one is left.
(define (merge-sorted l less?)
  (define (merge left right)
    (cond [(%null? left) right]
          [(%null? right) left]
          [(less? (%car right) (%car left)) (%cons (%car right) (merge left (%cdr right)))]
          [else (%cons (%car left) (merge (%cdr left) right))]))
  (define (merge-pairs runs)
    (if (and (%pair? runs) (%pair? (%cdr runs)))
        (%cons (merge (car runs) (cadr runs)) (merge-pairs (cddr runs)))
        runs))
  (need-taking less? 2)
  (let next ([runs (each list/1 (need-list l))])
    (cond [(%null? runs) '()]
          [(%null? (%cdr runs)) (%car runs)]
          [else (next (merge-pairs runs))])))

(define (sort l less? #:key [key #f] #:cache-keys? [caches #f])
  (need-taking less? 2)
  (when key (need-taking key 1))
  (sort/2 l (if key (λ (a b) (less? (key a) (key b))) less?)))

(define (sort/2 l less?)
  (if-direct (or (and (or (%identical less? <) (%identical less? >)) (sorted-numbers (need-list l) less?)) (merge-sorted l less?))
             (merge-sorted l less?)))

(define (sorted-numbers l less?)
  (let ([rising (%sort-exact l)]) (if (and rising (%identical less? >)) (reverse rising) rising)))

(define (build-list count f)
  (need-index (concretely count))
  (need-taking f 1)
  (let next ([at 0])
    (if (%less at count) (let ([element (f at)]) (%cons element (next (%add at 1)))) '())))

;; Mutable pairs

(struct mpair (first rest) #:transparent #:label "mcons" #:maker make-unknown-mpair)

(define (mcons first rest) (mpair (make-cell first) (make-cell rest)))
(define (mcar p) (cell-ref (mpair-first p)))
(define (mcdr p) (cell-ref (mpair-rest p)))
(define (set-mcar! p v) (set-cell! (mpair-first p) v))
(define (set-mcdr! p v) (set-cell! (mpair-rest p) v))

(define (make-unknown-mpair tag) (make-container tag 'mcons mcons (list (%any any) (%any any))))
