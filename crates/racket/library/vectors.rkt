;; Boxes and vectors.

(provide box box? box-immutable unbox set-box! vector vector? vector-immutable make-vector build-vector
         vector-length vector-ref vector-set! vector->list list->vector vector->immutable-vector
         vector-fill! vector-copy! vector-copy vector-map vector-map! vector-append vector-take
         vector-drop vector-filter vector-count vector-member vector-empty? vector-argmin vector-argmax
         vector-sort vector-take-right vector-drop-right vector-split-at vector-filter-not vector-memq
         vector-memv vector-sort!)

(struct a-box (slot) #:transparent #:label "box" #:maker make-unknown-box)

(define (box v) (a-box (make-cell v)))
(define (box-immutable v) (a-box v))
(define-inline (box? v) (a-box? v))
(define (box-slot b) (if (a-box? b) (a-box-slot b) (refuse "a box")))
(define (unbox b) (slot-ref (box-slot b)))
(define (set-box! b v) (set-slot! (box-slot b) v))

(define (make-unknown-box tag)
  (if (either)
      (make-container tag 'box-immutable box-immutable (list (%any any)))
      (make-container tag 'box box (list (%any any)))))

;; In a proof, a vector of unknown length has one slot, which holds whatever any element may.
(struct a-vector (length store) #:transparent #:label "vector" #:maker make-unknown-vector)
(struct slots () #:variadic #:transparent)
(struct blurred (slot is-mutable))

(define (vector-of-slots all)
  (if (%null? all)
      empty-vector
      (let ([store (%construct-from slots all)]) (a-vector (%part-count store) store))))

(define (fixed-vector elements) (if (%null? elements) empty-fixed-vector (vector-of-slots elements)))

;; There are just two empty vectors.
(define empty-vector (a-vector 0 (%construct-from slots '())))
(define empty-fixed-vector (a-vector 0 (%construct-from slots '())))

(define (blurred-vector count elements [is-mutable #t])
  (uses own-equality)
  (define cell (make-cell (%car elements)))
  (%forget cell)
  (for-each (λ (v) (%write-cell cell v)) (%cdr elements))
  (a-vector count (blurred cell is-mutable)))

(define (make-unknown-vector tag)
  (cond [(proving?) (blurred-vector (need-index-from-client) (list (%any any)) (%any boolean))]
        [(either) (make-container tag 'vector-immutable vector-immutable (some-unknowns))]
        [else (make-container tag 'vector vector (some-unknowns))]))

(define (need-index-from-client) (let ([n (%any integer)]) (if (< n 0) (%abandon) n)))
(define (some-unknowns) (if (either) (%cons (%any any) (some-unknowns)) '()))

(define-inline (vector? v) (a-vector? v))
(define (vector . elements) (vector-of-slots (each (λ (v) (make-cell v)) elements)))
(define (vector-immutable . elements) (fixed-vector elements))

(define (list->vector l)
  (if (and (proving?) (%pair? (need-list l)) (not (%is-concrete l)))
      (blurred-vector (length l) l)
      (apply-any vector (need-list l))))

(define (make-vector count [v 0])
  (if (and (proving?) (not (%is-concrete (need-index count))))
      (blurred-vector count (list v))
      (if (and (%is integer count) (%is-concrete count) (%less 0 count))
          (begin (uses state) (a-vector count (%new-cells slots count v)))
          (vector-of-slots (build-list count (λ (at) (make-cell v)))))))

(define (build-vector count f)
  (define elements (build-list count f))
  (if (and (proving?) (not (%is-concrete count)))
      (cond [(%pair? elements) (blurred-vector count elements)]
            [(%identical count 0) (vector)]
            [else (%abandon)])
      (apply-any vector elements)))

(define (need-vector v) (if (a-vector? v) v (refuse "a vector")))
(define (vector-length v) (a-vector-length (need-vector v)))
(define (vector-empty? v) (zero? (vector-length v)))

(define (vector-slot v index)
  (define store (a-vector-store (need-vector v)))
  (cond [(slots? store) (%part-at store index)]
        [(< (need-index index) (a-vector-length v)) (blurred-slot store)]
        [else (fail primitive "the index is out of range")]))

;; In a plain run, a slot is a cell or the element itself.
(define-syntax-rule (if-plain v then otherwise) (if-direct (if (a-vector? v) then otherwise) otherwise))

(define (vector-ref v index)
  (if-plain v
            (let ([slot (%part-at (a-vector-store v) index)]) (if (%is internal slot) (%read-cell slot) slot))
            (slot-ref (vector-slot v index))))

(define (vector-set! v index value)
  (if-plain v
            (let ([slot (%part-at (a-vector-store v) index)]) (if (%is internal slot) (%write-cell slot value) (need-mutable v)))
            (set-slot! (vector-slot (need-mutable v) index) value)))

(define (mutable-vector? v)
  (define store (a-vector-store v))
  (cond [(not (slots? store)) (blurred-is-mutable store)]
        [(%identical (a-vector-length v) 0) (not (%identical v empty-fixed-vector))]
        [else (mutable-slot? (%part-at store 0))]))

(define (need-mutable v) (if (mutable-vector? (need-vector v)) v (refuse "a mutable vector")))

(define (vector-slots v)
  (define store (a-vector-store (need-vector v)))
  (if (slots? store) (parts-of store) (build-list (a-vector-length v) (λ (at) (blurred-slot store)))))

;; The same vector, with each slot behind something.
(define (vector-through wrap v)
  (define store (a-vector-store v))
  (cond [(%identical (a-vector-length v) 0) v]
        [(slots? store)
         (vector-of-slots (let next ([slots (parts-of store)] [at 0])
                            (if (%null? slots)
                                '()
                                (%cons (wrap (%car slots) at) (next (%cdr slots) (+ at 1))))))]
        [else (a-vector (a-vector-length v) (blurred (wrap (blurred-slot store) #f) (blurred-is-mutable store)))]))

(define (vector->list v) (each slot-ref (vector-slots v)))

(define (vectors-equal? a b)
  (and (= (a-vector-length a) (a-vector-length b))
       (if (and (slots? (a-vector-store a)) (slots? (a-vector-store b)))
           (equal-by-parts? (vector->list a) (vector->list b))
           (%any boolean))))

(define (vector->immutable-vector v)
  (cond [(not (mutable-vector? (need-vector v))) v]
        [(slots? (a-vector-store v)) (fixed-vector (vector->list v))]
        [else (a-vector (a-vector-length v) (blurred (blurred-slot (a-vector-store v)) #f))]))

(define (vector-fill! v value) (for-each (λ (slot) (set-slot! slot value)) (vector-slots (need-mutable v))))

(define (need-bounds v start end)
  (need (<= (need-index start) (need-index end) (vector-length v)) "a range within the vector"))

(define (vector-copy v [start 0] [end (vector-length v)])
  (need-bounds v start end)
  (build-vector (- end start) (λ (at) (vector-ref v (+ start at)))))

(define (vector-copy! target at source [start 0] [end (vector-length source)])
  (define copy (vector-copy source start end))
  (need-bounds target at (+ at (- end start)))
  (for ([offset (in-range (- end start))]) (vector-set! target (+ at offset) (vector-ref copy offset))))

(define (vector-map f first . rest) (list->vector (apply-any map (%cons f (map vector->list (%cons first rest))))))

(define (vector-map! f v . others)
  (vector-copy! v 0 (apply-any vector-map (list* f v others)))
  v)

(define (vector-append . vectors) (list->vector (append-map vector->list vectors)))
(define (vector-take v count) (vector-copy v 0 count))
(define (vector-drop v count) (vector-copy v count))
(define (vector-take-right v count) (vector-copy v (- (vector-length v) (need-index count))))
(define (vector-drop-right v count) (vector-copy v 0 (- (vector-length v) (need-index count))))
(define (vector-split-at v count) (values (vector-take v count) (vector-drop v count)))
(define (vector-filter-not test v) (list->vector (filter-not test (vector->list v))))
(define (vector-filter keep? v) (list->vector (filter keep? (vector->list v))))
(define (vector-count test first . rest) (apply-any count (%cons test (map vector->list (%cons first rest)))))
(define (vector-member value v) (index-of (vector->list v) value))
(define (vector-argmin measure v) (argmin measure (vector->list v)))
(define (vector-argmax measure v) (argmax measure (vector->list v)))
(define (vector-memq value v) (index-of (vector->list v) value eq?))
(define (vector-memv value v) (index-of (vector->list v) value eqv?))

(define (vector-sort v less? [start 0] [end (vector-length v)] #:key [key #f] #:cache-keys? [caches #f])
  (list->vector (sort (vector->list (vector-copy v start end)) less? #:key key)))

(define (vector-sort! v less? [start 0] [end (vector-length v)] #:key [key #f] #:cache-keys? [caches #f])
  (vector-copy! (need-mutable v) start (vector-sort v less? start end #:key key)))
