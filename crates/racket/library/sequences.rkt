;; Sequences, and the `for` family.

(provide for for* for/list for*/list for/vector for*/vector for/fold for*/fold for/and for*/and
         for/or for*/or for/sum for*/sum for/product for*/product for/first for*/first for/last
         for*/last for/hash for*/hash for/hasheq for*/hasheq for/set for*/set for/lists for/foldr
         sequence? in-range in-inclusive-range in-naturals in-list in-vector in-string in-hash
         in-hash-keys in-hash-values in-hash-pairs in-set in-dict in-stream in-value in-indexed
         in-cycle in-sequences in-combinations in-permutations make-do-sequence sequence->list
         sequence-length sequence-ref sequence-map)

;; A cursor is the empty list, a list of what is left, or a step.
(struct step (value rest))
(struct a-sequence (start) #:label "sequence")
(struct range-sequence a-sequence () #:label "stream")
(struct sequence-property ())

(define-inline (cursor-more? at) (not (%null? at)))
(define (cursor-value at) (if (%pair? at) (%car at) (step-value at)))
(define (cursor-next at) (if (%pair? at) (%cdr at) ((step-rest at))))

(define (counting from step-by is-over get)
  (if (is-over from)
      '()
      (step (%results (get from)) (λ () (counting (+ from step-by) step-by is-over get)))))

(define (indexing count get) (counting 0 1 (λ (at) (>= at count)) get))

(define (entry-cursor entries)
  (if (%null? entries)
      '()
      (step (%results (values (caar entries) (cdar entries))) (λ () (entry-cursor (%cdr entries))))))

(define (stream-cursor s)
  (if (stream-empty? s) '() (step (stream-first s) (λ () (stream-cursor (stream-rest s))))))

;; A function that gives the first cursor, or false.
(define (starter v)
  (cond [(list? v) (λ () v)]
        [(exact-nonnegative-integer? v) (λ () (indexing v identity))]
        [(string? v) (λ () (string->list v))]
        [(a-sequence? v) (a-sequence-start v)]
        [(and (%if-used sequence-property #t #f) (property-of prop:sequence v))
         => (λ (entry) (λ () (sequence-start ((%cdr entry) v))))]
        [else (dispatch v
                [a-vector (λ () (indexing (vector-length v) (λ (at) (vector-ref v at))))]
                [table (λ () (entry-cursor (hash->list v)))]
                [a-set (λ () (set->list v))]
                [lazy-pair (λ () (stream-cursor v))]
                [else #f])]))

(define (sequence? v)
  (cond [(or (vector? v) (hash? v)) #t]
        [else (and (starter v) #t)]))

(define-inline (loop-test v) (%if-used symbolic-values (unlifted-test v) v))
(define-inline (concretely v) (%if-used symbolic-values (unlifted-operand v) v))

(define (sequence-start v)
  (if (list? (concretely v)) v ((or (starter v) (refuse "a sequence")))))

(define (range-bound v) (need-real (concretely v)))

(define (range-between start end step-by is-over)
  (each range-bound (list start end step-by))
  (range-sequence (λ () (counting start step-by is-over identity))))

(define in-range
  (case-lambda
    [(end) (in-range 0 end 1)]
    [(start end) (in-range start end 1)]
    [(start end by) (range-between start end by (λ (at) (if (< by 0) (<= at end) (>= at end))))]))

(define (in-inclusive-range start end [by 1])
  (range-between start end by (λ (at) (if (< by 0) (< at end) (> at end)))))

(define (in-naturals [start 0]) (range-between (need-index start) 0 1 (λ (at) #f)))

(define (in-list l) (need-list (concretely l)))
(define (in-string s) (string->list s))
(define (in-value v) (list v))
(define (in-set s) (set->list s))
(define (in-stream s) (as-stream s))
(define (in-hash h) (need-table h))
(define (in-hash-keys h) (hash-keys h))
(define (in-hash-values h) (hash-values h))
(define (in-hash-pairs h) (hash->list h))
(define (in-dict d) (a-sequence (λ () (entry-cursor (if (table? d) (hash->list d) (need-list d))))))
(define (in-combinations l [size #f]) (combinations l size))
(define (in-permutations l) (permutations l))

(define (in-vector v [start 0] [end #f] [by 1])
  (need-vector v)
  (sequence-map (λ (at) (vector-ref v at)) (in-range start (or end (vector-length v)) by)))

(define (sequence-map f s)
  (a-sequence
   (λ ()
     (let next ([at (sequence-start s)])
       (if (cursor-more? at)
           (step (%results (apply-any f (results->list (%results (cursor-value at)))))
                 (λ () (next (cursor-next at))))
           '())))))

(define (in-indexed s)
  (a-sequence
   (λ ()
     (let next ([at (sequence-start s)] [index 0])
       (if (cursor-more? at)
           (step (%results (values (cursor-value at) index)) (λ () (next (cursor-next at) (+ index 1))))
           '())))))

(define (joined sequences afterwards)
  (let next ([at '()] [sequences sequences])
    (cond [(cursor-more? at) (step (%results (cursor-value at)) (λ () (next (cursor-next at) sequences)))]
          [(%pair? sequences) (next (sequence-start (%car sequences)) (%cdr sequences))]
          [else (afterwards)])))

(define (in-sequences . sequences) (a-sequence (λ () (joined sequences list))))
(define (in-cycle . sequences) (a-sequence (λ () (let again () (joined sequences again)))))

(define (make-do-sequence describe)
  (a-sequence
   (λ ()
     (define-values (get advance start is-position is-value goes-on) (describe))
     (let next ([position start])
       (if (and is-position (not (is-position position)))
           '()
           (let* ([results (%results (get position))] [all (results->list results)])
             (if (and is-value (not (apply-any is-value all)))
                 '()
                 (step results
                       (λ ()
                         (if (and goes-on (not (apply-any goes-on (%cons position all))))
                             '()
                             (next (advance position))))))))))))

(define (sequence->list s) (for/list ([v s]) v))
(define (sequence-length s) (length (sequence->list s)))
(define (sequence-ref s index) (list-ref (for/list ([v s] [at (+ (need-index index) 1)]) v) index))

;; Loops

(define-syntax-rule (discarding results) (begin results #f))
(define-syntax-rule (looped nested . loop) (%fold nested ([unused #f]) (discarding) #f (%void) . loop))
(define-syntax-rule (for . loop) (looped #f . loop))
(define-syntax-rule (for* . loop) (looped #t . loop))

(define-syntax-rule (pushed rest first) (%cons first rest))
(define-syntax-rule (listed nested . loop) (%fold nested ([all '()]) (pushed all) #f (reverse all) . loop))
(define-syntax-rule (for/list . loop) (listed #f . loop))
(define-syntax-rule (for*/list . loop) (listed #t . loop))
(define-syntax-rule (for/set . loop) (list->set (listed #f . loop)))
(define-syntax-rule (for*/set . loop) (list->set (listed #t . loop)))

(define-syntax vectored
  (syntax-rules ()
    [(_ nested #:length size #:fill fill . loop)
     (let ([all (make-vector size fill)])
       (when (< 0 (vector-length all))
         (%fold nested ([at 0]) (stored all at) (= at (vector-length all)) #f . loop))
       all)]
    [(_ nested #:length size . loop) (vectored nested #:length size #:fill 0 . loop)]
    [(_ nested . loop) (list->vector (listed nested . loop))]))

(define (stored all at v) (vector-set! all at v) (+ at 1))
(define-syntax-rule (for/vector . loop) (vectored #f . loop))
(define-syntax-rule (for*/vector . loop) (vectored #t . loop))

(define-syntax folded
  (syntax-rules ()
    [(_ nested ([name start] ... #:result result) . loop) (%fold nested ([name start] ...) () #f result . loop)]
    [(_ nested ([name start] ...) . loop) (%fold nested ([name start] ...) () #f (values name ...) . loop)]))

(define-syntax-rule (for/fold . loop) (folded #f . loop))
(define-syntax-rule (for*/fold . loop) (folded #t . loop))

(define-syntax-rule (for/foldr ([name start]) clauses body ...)
  (foldr (λ (round later) (round later)) start (for/list clauses (λ (name) body ...))))

(define-syntax-rule (for/lists (name ...) clauses body ...)
  (for/fold ([name '()] ... #:result (values (reverse name) ...)) clauses
    (list->results (map cons (results->list (%results (let () body ...))) (list name ...)))))

(define-syntax-rule (for/and . loop) (%fold #f ([last #t]) () (not (loop-test last)) last . loop))
(define-syntax-rule (for*/and . loop) (%fold #t ([last #t]) () (not (loop-test last)) last . loop))
(define-syntax-rule (for/or . loop) (%fold #f ([last #f]) () (loop-test last) last . loop))
(define-syntax-rule (for*/or . loop) (%fold #t ([last #f]) () (loop-test last) last . loop))
(define-syntax-rule (for/sum . loop) (%fold #f ([sum 0]) (%add sum) #f sum . loop))
(define-syntax-rule (for*/sum . loop) (%fold #t ([sum 0]) (%add sum) #f sum . loop))
(define-syntax-rule (for/product . loop) (%fold #f ([product 1]) (%multiply product) #f product . loop))
(define-syntax-rule (for*/product . loop) (%fold #t ([product 1]) (%multiply product) #f product . loop))
(define-syntax-rule (for/first . loop) (%fold #f ([first #f]) () #t first . loop))
(define-syntax-rule (for*/first . loop) (%fold #t ([first #f]) () #t first . loop))
(define-syntax-rule (for/last . loop) (%fold #f ([last #f]) () #f last . loop))
(define-syntax-rule (for*/last . loop) (%fold #t ([last #f]) () #f last . loop))

(define-syntax-rule (entered h entry) (let-values ([(key value) entry]) (hash-set h key value)))
(define-syntax-rule (for/hash . loop) (%fold #f ([h (hash)]) (entered h) #f h . loop))
(define-syntax-rule (for*/hash . loop) (%fold #t ([h (hash)]) (entered h) #f h . loop))
(define-syntax-rule (for/hasheq . loop) (%fold #f ([h (hasheq)]) (entered h) #f h . loop))
(define-syntax-rule (for*/hasheq . loop) (%fold #t ([h (hasheq)]) (entered h) #f h . loop))
