;; Lists: those functions that `racket/list` adds.

(provide first second third fourth fifth sixth seventh eighth ninth tenth rest last last-pair make-list
         list-set list-update index-of index-where indexes-of take drop split-at takef dropf splitf-at
         take-right drop-right split-at-right list-prefix? add-between append* flatten check-duplicates
         remove-duplicates filter-map count partition range inclusive-range append-map filter-not remf
         remf* argmin argmax group-by cartesian-product permutations combinations takef-right
         dropf-right splitf-at-right take-common-prefix drop-common-prefix indexes-where shuffle)

(define (first l) (if (and (%pair? l) (list? l)) (%car l) (refuse "a list that is not empty")))
(define (rest l) (if (and (%pair? l) (list? l)) (%cdr l) (refuse "a list that is not empty")))
(define (second l) (cadr (need-list l)))
(define (third l) (caddr (need-list l)))
(define (fourth l) (cadddr (need-list l)))
(define (fifth l) (car (cddddr (need-list l))))
(define (sixth l) (cadr (cddddr (need-list l))))
(define (seventh l) (caddr (cddddr (need-list l))))
(define (eighth l) (cadddr (cddddr (need-list l))))
(define (ninth l) (car (cddddr (cddddr (need-list l)))))
(define (tenth l) (cadr (cddddr (cddddr (need-list l)))))

(define (last-pair p) (if (%pair? (%cdr p)) (last-pair (%cdr p)) p))
(define (last l) (first l) (%car (last-pair l)))

(define (make-list count v) (build-list count (λ (at) v)))

(define (list-update l index change)
  (let next ([l (need-list l)] [left (need-index index)])
    (cond [(%null? l) (fail primitive "the index is past the end of the list")]
          [(%at-most left 0) (%cons (change (%car l)) (%cdr l))]
          [else (%cons (%car l) (next (%cdr l) (- left 1)))])))

(define (list-set l index v) (list-update l index (λ (old) v)))

(define (index-where l test)
  (need-function test)
  (let next ([l (need-list l)] [at 0])
    (and (%pair? l) (if (test (%car l)) at (next (%cdr l) (+ at 1))))))

(define (index-of l v [same? equal?]) (need-taking same? 2) (index-where l (λ (other) (same? other v))))

(define (indexes-where l test)
  (need-taking test 1)
  (filter-map (λ (v at) (and (test v) at)) l (range (length l))))

(define (indexes-of l v [same? equal?]) (need-taking same? 2) (indexes-where l (λ (other) (same? other v))))

(define (take l count)
  (let next ([l l] [left (need-index count)])
    (cond [(%at-most left 0) '()]
          [(%pair? l) (%cons (%car l) (next (%cdr l) (- left 1)))]
          [else (fail primitive "the index is past the end of the list")])))

(define (drop l count) (list-tail l count))
(define (split-at l count) (values (take l count) (drop l count)))

(define (takef l test)
  (need-function test)
  (let next ([l l]) (if (and (%pair? l) (test (%car l))) (%cons (%car l) (next (%cdr l))) '())))

(define (dropf l test)
  (need-function test)
  (let next ([l l]) (if (and (%pair? l) (test (%car l))) (next (%cdr l)) l)))

(define (splitf-at l test) (let ([front (takef l test)]) (values front (drop l (length front)))))

(define (count-before l count)
  (let pairs ([l l] [total (- (need-index count))]) (if (%pair? l) (pairs (%cdr l) (+ total 1)) total)))

(define (take-right l count) (drop l (count-before l count)))
(define (drop-right l count) (take l (count-before l count)))
(define (split-at-right l count) (split-at l (count-before l count)))

(define (count-from-right l test) (length (takef (reverse (drop-right l 0)) test)))
(define (takef-right l test) (take-right l (count-from-right l test)))
(define (dropf-right l test) (drop-right l (count-from-right l test)))
(define (splitf-at-right l test) (split-at-right l (count-from-right l test)))

(define (take-common-prefix a b [same? equal?])
  (need-taking same? 2)
  (each need-list (list a b))
  (if (and (%pair? a) (%pair? b) (same? (%car a) (%car b)))
      (%cons (%car a) (take-common-prefix (%cdr a) (%cdr b) same?))
      '()))

(define (drop-common-prefix a b [same? equal?])
  (let ([count (length (take-common-prefix a b same?))]) (values (drop a count) (drop b count))))

(define (shuffle l)
  (cond [(%null? (need-list l)) '()]
        [(is-seeded?) (shuffled-as-racket-does l)]
        [else (let ([at (random (length l))]) (%cons (list-ref l at) (shuffle (without-position l at))))]))

(define (list-prefix? front l [same? equal?])
  (need-taking same? 2)
  (let next ([front (need-list front)] [l (need-list l)])
    (or (%null? front) (and (%pair? l) (same? (%car front) (%car l)) (next (%cdr front) (%cdr l))))))

(define (add-between l v #:before-last [before-last v] #:splice? [splices #f]
                     #:before-first [opening '()] #:after-last [closing '()])
  (define (between rest) (let ([v (if (%null? (%cdr rest)) before-last v)]) (if splices v (list v))))
  (when splices (each need-list (list v before-last opening)))
  (need (or splices (and (%null? opening) (%null? closing))) "`#:splice?`")
  (append opening
          (let next ([l (need-list l)])
            (if (and (%pair? l) (%pair? (%cdr l))) (%cons (%car l) (append (between (%cdr l)) (next (%cdr l)))) l))
          (need-list closing)))

(define (append* first . rest) (apply-any append (spread (%cons first rest))))
(define (append-map f first . rest) (apply-any append (across map/2 f first rest)))

(define (flatten v)
  (let walk ([v v] [after '()])
    (cond [(%pair? v) (walk (%car v) (walk (%cdr v) after))]
          [(%null? v) after]
          [else (%cons v after)])))

(define (check-duplicates l [same? equal?] #:key [key identity] #:default [default #f])
  (need-taking same? 2)
  (need-taking key 1)
  (let next ([l (need-list l)] [seen '()])
    (if (%null? l)
        (if (procedure? default) (default) default)
        (let ([own (key (%car l))])
          (if (member own seen same?) (%car l) (next (%cdr l) (%cons own seen)))))))

(define (remove-duplicates l [same? equal?] #:key [key #f])
  (if-direct (if (and (%identical same? equal?) (has-at-least? (need-list l) 2)) (first-of-each l key) (without-repeats l same? key))
              (without-repeats l same? key)))

(define (first-of-each l key)
  (let next ([left l] [seen (%map-set #f 0 '())] [kept '()])
    (if (%null? left)
        (reverse kept)
        (let* ([own (if key (key (%car left)) (%car left))] [code (key-code 'equal own)] [alike (%map-ref seen code)])
          (if (member/2 own alike)
              (next (%cdr left) seen kept)
              (next (%cdr left) (%map-set seen code (%cons own alike)) (%cons (%car left) kept)))))))

(define (without-repeats l same? key)
  (let next ([left (need-list l)] [seen '()])
    (cond [(not (has-at-least? l 2)) l]
          [(%null? left) '()]
          [else (let ([own (if key (key (%car left)) (%car left))])
                  (if (member own seen same?)
                      (next (%cdr left) seen)
                      (%cons (%car left) (next (%cdr left) (%cons own seen)))))])))

(define (filter-map f first . rest) (filter identity (across map/2 f first rest)))
(define (filter-not test l) (need-taking test 1) (filter (λ (v) (not (test v))) l))
(define (remf* test l) (filter-not test l))
(define (remf test l) (need-taking test 1) (remove #f l (λ (unused v) (test v))))

(define (count test first . rest)
  (fold (λ (holds total) (if holds (+ total 1) total)) 0 (across map/2 test first rest)))

(define (partition test l)
  (need-taking test 1)
  (let next ([l (need-list l)] [in '()] [out '()])
    (cond [(%null? l) (values (reverse in) (reverse out))]
          [(test (%car l)) (next (%cdr l) (%cons (%car l) in) out)]
          [else (next (%cdr l) in (%cons (%car l) out))])))

(define (steps start step is-over)
  (need-real step)
  (let next ([at (need-real start)]) (if (is-over at) '() (%cons at (next (+ at step))))))

(define (range/1 end) (range/3 0 end 1))
(define (range/3 start end step)
  (steps (concretely start) (begin (concretely end) step) (λ (at) (not (if (>= step 0) (< at end) (> at end))))))

(define range
  (case-lambda [(end) (range/3 0 end 1)]
               [(start end) (range/3 start end 1)]
               [(start end step) (range/3 start end step)]))

(define (inclusive-range start end [step 1])
  (steps start step (λ (at) (not (if (>= step 0) (<= at end) (>= at end))))))

(define (best-by better? measure l)
  (need-taking measure 1)
  (let next ([best (first l)] [record (need-real (measure (%car l)))] [l (%cdr l)])
    (if (%null? l)
        best
        (let ([own (measure (%car l))])
          (if (better? own record) (next (%car l) own (%cdr l)) (next best record (%cdr l)))))))

(define (argmin measure l) (best-by </2 measure l))
(define (argmax measure l) (best-by >/2 measure l))

(define (group-by key l [same? equal?])
  (need-taking key 1)
  (need-taking same? 2)
  (let next ([keyed (map (λ (v) (%cons (key v) v)) l)])
    (if (%null? keyed)
        '()
        (let ([like? (λ (entry) (same? (caar keyed) (%car entry)))])
          (%cons (each cdr (%cons (%car keyed) (filter like? (%cdr keyed))))
                 (next (filter-not like? (%cdr keyed))))))))

(define (cartesian-product . lists)
  (foldr (λ (l rows) (append-map (λ (v) (each (λ (row) (%cons v row)) rows)) l)) '(()) lists))

;; Those that end with the last element come first.
(define (permutations l)
  (if (%null? (need-list l))
      '(())
      (append-map (λ (at)
                    (each (λ (front) (append front (list (list-ref l at))))
                          (permutations (append (take l at) (drop l (+ at 1))))))
                  (reverse (range (length l))))))

(define (combinations l [size #f])
  (need-list l)
  (if size
      (let choose ([l l] [size (need-index size)])
        (cond [(%identical size 0) '(())]
              [(%null? l) '()]
              [else (append (each (λ (rest) (%cons (%car l) rest)) (choose (%cdr l) (- size 1))) (choose (%cdr l) size))]))
      (foldl (λ (v subsets) (append subsets (each (λ (subset) (append subset (list v))) subsets))) '(()) l)))
