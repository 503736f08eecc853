;; Lists and vectors as Rosette has them. A union is taken apart before its lists are walked, and no
;; loop goes on within both sides of a test, which would double the work for each element.

(provide-in rosette [length rosette-length] [reverse rosette-reverse] [map rosette-map]
            [for-each rosette-for-each] [andmap rosette-andmap] [ormap rosette-ormap]
            [foldl rosette-foldl] [foldr rosette-foldr] [append rosette-append]
            [append* rosette-append*] [append-map rosette-append-map] [flatten rosette-flatten]
            [count rosette-count] [filter rosette-filter] [filter-not rosette-filter-not]
            [filter-map rosette-filter-map] [partition rosette-partition] [remove rosette-remove]
            [remq rosette-remq] [remove* rosette-remove*] [remq* rosette-remq*]
            [remove-duplicates rosette-remove-duplicates] [member rosette-member] [memq rosette-memq]
            [memf rosette-memf] [findf rosette-findf] [assoc rosette-assoc] [assq rosette-assq]
            [assf rosette-assf] [argmin rosette-argmin] [argmax rosette-argmax] [sort rosette-sort]
            [list-ref rosette-list-ref] [list-set rosette-list-set] [take rosette-take]
            [drop rosette-drop] [list-tail rosette-drop] [take-right rosette-take-right]
            [drop-right rosette-drop-right] [split-at rosette-split-at]
            [split-at-right rosette-split-at-right] [vector->list rosette-vector->list]
            [vector->immutable-vector rosette-vector->immutable-vector]
            [vector-append rosette-vector-append] [vector-copy! rosette-vector-copy!] insert length-bv
            list-ref-bv list-set-bv take-bv drop-bv [list-tail-bv drop-bv] take-right-bv drop-right-bv
            split-at-bv split-at-right-bv vector-length-bv vector-ref-bv vector-set!-bv)

(define rosette-length (by-members length))
(define rosette-reverse (by-members reverse))
(define rosette-map (by-members map))
(define rosette-for-each (by-members for-each))
(define rosette-andmap (by-members andmap))
(define rosette-ormap (by-members ormap))
(define rosette-count (by-members count))
(define rosette-memf (by-members memf))
(define rosette-findf (by-members findf))
(define rosette-assf (by-members assf))

(define (folded-by-members how f initial arguments)
  (apply-to-members (λ (f . lists) (apply-any how (list* f initial lists))) (%cons f arguments)))

(define (rosette-foldl f initial first . rest) (folded-by-members foldl f initial (%cons first rest)))
(define (rosette-foldr f initial first . rest) (folded-by-members foldr f initial (%cons first rest)))

(define (rosette-append/2 front back) (with-members (front) (append/2 front back)))

(define (appended lists)
  (with-members (lists)
    (if (%null? lists) '() (foldr/3 rosette-append/2 (last lists) (drop-right lists 1)))))

(define (rosette-append . lists) (appended lists))
(define (rosette-append* first . rest) (appended (spread (%cons first rest))))
(define (rosette-append-map f first . rest) (appended (apply-to-members map (list* f first rest))))

(define (rosette-flatten v)
  (with-members (v)
    (cond [(%pair? v) (rosette-append/2 (rosette-flatten (%car v)) (rosette-flatten (%cdr v)))]
          [(%null? v) '()]
          [else (list v)])))

;; Filtering and searching. Comparing does not by itself make a program one with symbolic values.

(define (usual-equal? a b) (%if-used symbolic-values (rosette-equal? a b) (equal? a b)))
(define (usual-eq? a b) (%if-used symbolic-values (rosette-eq? a b) (eq? a b)))

(define (those-where flags l)
  (if (%null? l)
      '()
      (let ([rest (those-where (%cdr flags) (%cdr l))]) (if (%car flags) (%cons (%car l) rest) rest))))

(define (rosette-filter keep? l) (with-members (keep? l) (those-where (map keep? l) l)))
(define (rosette-filter-not test l) (rosette-filter (negate test) l))

(define (rosette-filter-map f first . rest)
  (rosette-filter identity (apply-to-members map (list* f first rest))))

(define (rosette-partition test l)
  (with-members (test l)
    (define flags (map test l))
    (values (those-where flags l) (those-where (each not flags) l))))

(define (rosette-remove v l [same? usual-equal?]) (with-members (l) (remove v l same?)))
(define (rosette-member v l [same? usual-equal?]) (with-members (l) (member v l same?)))
(define (rosette-assoc key l [same? usual-equal?]) (with-members (l) (assoc key l same?)))

(define (rosette-remove* unwanted l [same? usual-equal?])
  (rosette-filter-not (λ (v) (rosette-ormap (λ (other) (same? other v)) unwanted)) l))

(define (rosette-remq v l) (rosette-remove v l usual-eq?))
(define (rosette-remq* unwanted l) (rosette-remove* unwanted l usual-eq?))
(define (rosette-memq v l) (rosette-member v l usual-eq?))
(define (rosette-assq key l) (rosette-assoc key l usual-eq?))

(define (rosette-remove-duplicates l [same? usual-equal?] #:key [key #f])
  ;; `earlier` has each key after whether its element is kept.
  (define (noted own earlier)
    (%cons (%cons (not (some? (λ (it) (and (%car it) (same? own (%cdr it)))) earlier)) own) earlier))
  (with-members (l)
    (those-where (reverse (each car (fold noted '() (map (or key identity) l)))) l)))

(define (first-best better? measure l)
  (with-members (measure l)
    (define measured (map (λ (v) (%cons (need-real (measure v)) v)) l))
    (%cdr (least-by (λ (best next) (not (better? (%car next) (%car best)))) (first measured) (%cdr measured)))))

(define (rosette-argmin measure l) (first-best </2 measure l))
(define (rosette-argmax measure l) (first-best >/2 measure l))

(define (rosette-sort l less? #:key [key #f] #:cache-keys? [caches #f])
  (define before? (if key (λ (a b) (less? (key a) (key b))) less?))
  (%if-used symbolic-values (with-members (l before?) (sorted-by-terms l before?)) (sort/2 l before?)))

;; Merging is faster, but is given up at the first comparison that is symbolic.
(define (sorted-by-terms l before?)
  (define is-symbolic (%new-cell #f))
  (define (known-before? a b)
    (define answer (and (not (%read-cell is-symbolic)) (before? a b)))
    (cond [(%is-symbolic answer) (%write-cell is-symbolic #t) #f] [else answer]))
  (define merged (sort/2 l known-before?))
  (if (%read-cell is-symbolic) (foldr/3 (λ (v sorted) (swapped-into v sorted before?)) '() l) merged))

(define (swapped-into v sorted before?)
  (if (%null? sorted)
      (list v)
      (let ([both (if (before? (%car sorted) v) (%cons (%car sorted) v) (%cons v (%car sorted)))])
        (%cons (%car both) (swapped-into (%cdr both) (%cdr sorted) before?)))))

;; Positions. A symbolic one is an integer, or for the `-bv` functions a bitvector.

;; Whether it is each of the first `count`. It must be one of them.
(define (position-tests index count)
  (define (fits? at) (< at (expt 2 (width-of index))))
  (need (if (bv? index)
            (or (not (fits? count)) (bvult index (like index count)))
            (and (integer? index) (<= 0 index) (< index count)))
        "an index within the range")
  (build-list count (λ (at) (if (bv? index) (and (fits? at) (bveq index (like index at))) (= index at)))))

(define (picked-at index choices)
  (if (bv? index)
      (let ([all (map cons (position-tests index (length choices)) choices)])
        (over-guarded (filter (λ (it) (not (%same-term (%car it) #f))) all) identity))
      (%part-at (%construct-from slots choices) index)))

(define (replaced-at index l v) (map (λ (is-here old) (if is-here v old)) (position-tests index (length l)) l))
(define (cut-at index l cut) (picked-at index (build-list (+ 1 (length (front-of l))) (λ (at) (cut l at)))))

(define-syntax-rule (by-integer (l index) known unknown)
  (with-members (l index)
    (%if-used symbolic-values (if (%is-symbolic (need-real index)) unknown known) known)))

(define-syntax-rule (by-bitvector (l index) known unknown)
  (with-members (l index)
    (if (%is-symbolic index) (begin (width-of index) unknown) (let ([index (bitvector->natural index)]) known))))

(define (cut-by-integer cut l index) (by-integer (l index) (cut l index) (cut-at index l cut)))
(define (cut-by-bitvector cut l index) (by-bitvector (l index) (cut l index) (cut-at index l cut)))

(define (rosette-list-ref l index) (by-integer (l index) (list-ref l index) (picked-at index (front-of l))))
(define (rosette-list-set l index v) (by-integer (l index) (list-set l index v) (replaced-at index l v)))
(define (rosette-take l index) (cut-by-integer take l index))
(define (rosette-drop l index) (cut-by-integer drop l index))
(define (rosette-take-right l index) (cut-by-integer take-right l index))
(define (rosette-drop-right l index) (cut-by-integer drop-right l index))
(define (rosette-split-at l index) (values (rosette-take l index) (rosette-drop l index)))
(define (rosette-split-at-right l index) (values (rosette-drop-right l index) (rosette-take-right l index)))
(define (insert l index v) (cut-by-integer (λ (l at) (append (take l at) (%cons v (drop l at)))) l index))

(define (length-bv l type) (with-members (l) (integer->bitvector (length l) type)))
(define (list-ref-bv l index) (by-bitvector (l index) (list-ref l index) (picked-at index (need-list l))))
(define (list-set-bv l index v) (by-bitvector (l index) (list-set l index v) (replaced-at index l v)))
(define (take-bv l index) (cut-by-bitvector take l index))
(define (drop-bv l index) (cut-by-bitvector drop l index))
(define (take-right-bv l index) (cut-by-bitvector take-right l index))
(define (drop-right-bv l index) (cut-by-bitvector drop-right l index))
(define (split-at-bv l index) (values (take-bv l index) (drop-bv l index)))
(define (split-at-right-bv l index) (values (drop-right-bv l index) (take-right-bv l index)))

;; Vectors

(define rosette-vector->list (by-members vector->list))
(define rosette-vector->immutable-vector (by-members vector->immutable-vector))
(define rosette-vector-append (by-members vector-append))

(define (vector-length-bv v type) (with-members (v) (integer->bitvector (vector-length v) type)))
(define (vector-ref-bv v index) (by-bitvector (v index) (vector-ref v index) (picked-at index (vector->list v))))

(define (vector-set!-bv v index value)
  (by-bitvector (v index)
    (vector-set! v index value)
    (for ([new (replaced-at index (vector->list v) value)] [at (in-naturals)]) (vector-set! v at new))))

(define (rosette-vector-copy! target at source [start 0] [end (vector-length source)])
  (for*/all ([target target] [source source])
    (let ([count (- end start)] [elements (vector->list source)])
      (assert (&& (<= 0 start end (vector-length source)) (<= 0 at (- (vector-length target) count))))
      (for* ([size (in-range 1 (+ 1 (min (vector-length source) (vector-length target))))]
             [from (in-range (+ 1 (- (vector-length source) size)))]
             [to (in-range (+ 1 (- (vector-length target) size)))])
        (when (&& (= size count) (= from start) (= to at))
          (for ([offset (in-range size)])
            (vector-set! target (+ to offset) (list-ref elements (+ from offset)))))))))
