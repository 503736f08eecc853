;; Sequences, and the `for` family.

(provide for for* for/list for*/list for/vector for*/vector for/fold for*/fold for/and for*/and for/or
         for*/or for/sum for*/sum for/product for*/product for/first for*/first for/last for*/last
         for/hash for*/hash for/hasheq for*/hasheq for/set for*/set for/lists for/foldr sequence?
         in-range in-inclusive-range in-naturals in-list in-vector in-string in-hash in-hash-keys
         in-hash-values in-hash-pairs in-set in-stream in-value in-indexed in-cycle in-sequences
         in-combinations in-permutations make-do-sequence sequence->list sequence-length sequence-ref
         sequence-map for*/lists for*/foldr for/hasheqv in-mlist in-slice in-parallel in-producer
         stop-before stop-after empty-sequence sequence-append sequence-filter sequence-fold
         sequence-for-each sequence-andmap sequence-ormap sequence-count sequence-tail)

;; A cursor is the empty list, a list of what is left, or a step.
(struct step (value rest))
(struct a-sequence (start) #:label "sequence")
(struct range-sequence a-sequence () #:label "stream")
(struct sequence-property ())

(define-inline (cursor-more? at) (not (%null? at)))
(define (cursor-value at) (if (%pair? at) (%car at) (step-value at)))
(define (cursor-next at) (if (%pair? at) (%cdr at) ((step-rest at))))

(define (cursor-single-value at)
  (cond [(%pair? at) (%car at)]
        [(packed? (step-value at)) (fail-multiple (step-value at))]
        [else (step-value at)]))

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
                [table (λ () (entry-cursor (listed-for-loop v (hash->list v))))]
                [a-set (λ () (set->list v))]
                [lazy-pair (λ () (stream-cursor v))]
                [mpair (λ () (in-mlist v))]
                [a-bytes (λ () (sequence-start (in-bytes v)))]
                [foreign (and (input-port? v) (λ () (%unsupported "reading from a port")))]
                [else #f])]))

(define (sequence? v) (or (vector? v) (hash? v) (and (starter v) #t) (of-clients-type? v)))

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
    [(start end by) (range-between start end by (λ (at) (not (is-before-end? at end by))))]))

(define-inline (is-before-end? at end by) (if (>= by 0) (< at end) (> at end)))

(define (in-inclusive-range start end [by 1])
  (range-between start end by (λ (at) (not (if (>= by 0) (<= at end) (>= at end))))))

(define (in-naturals [start 0]) (range-between (need-index start) 0 1 (λ (at) #f)))

(define (in-list l) (need-list (concretely l)))
(define (in-string s [start 0] [end #f] [by 1]) (in-vector (list->vector (string->list s)) start end by))
(define (in-string/1 s) (string->list s))
(define (in-mlist l) (if (%null? l) l (%cons (mcar l) (in-mlist (mcdr l)))))
(define (in-value v) (list v))
(define (in-set s) (set->list s))
(define (in-stream s) (as-stream s))
(define (in-hash h [unused #f]) (need-table h))
(define (in-hash-keys h [unused #f]) (listed-for-loop h (hash-keys h)))
(define (in-hash-values h [unused #f]) (listed-for-loop h (hash-values h)))
(define (in-hash-pairs h [unused #f]) (listed-for-loop h (hash->list h)))
(define (in-combinations l [size #f]) (combinations l size))
(define (in-permutations l) (permutations l))

(define (in-vector v [start 0] [end #f] [by 1])
  (define last (need-exact-integer (or end (vector-length v))))
  (need (and (if (< (need-exact-integer by) 0) (<= -1 last start) (<= start last (vector-length v)))
             (not (zero? by))
             (or (< (need-index start) (vector-length v)) (= start last (vector-length v))))
        "a range within the sequence")
  (sequence-map (λ (at) (vector-ref v at)) (in-range start last by)))

(define (need-sequence s) (if (sequence? s) s (refuse "a sequence")))

(define (sequence-map f s)
  (need-function f)
  (need-sequence s)
  (a-sequence
   (λ ()
     (let next ([at (sequence-start s)])
       (if (cursor-more? at)
           (step (%results (apply-any f (results->list (%results (cursor-value at)))))
                 (λ () (next (cursor-next at))))
           '())))))

(define (in-indexed s)
  (need-sequence s)
  (a-sequence
   (λ ()
     (let next ([at (sequence-start s)] [index 0])
       (if (cursor-more? at)
           (step (%results (values (cursor-single-value at) index)) (λ () (next (cursor-next at) (+ index 1))))
           '())))))

(define (joined sequences afterwards)
  (let next ([at '()] [sequences sequences])
    (cond [(cursor-more? at) (step (%results (cursor-value at)) (λ () (next (cursor-next at) sequences)))]
          [(%pair? sequences) (next (sequence-start (%car sequences)) (%cdr sequences))]
          [else (afterwards)])))

(define empty-sequence '())
(define (in-sequences . sequences) (each need-sequence sequences) (a-sequence (λ () (joined sequences list))))
(define sequence-append in-sequences)

(define (in-cycle . sequences)
  (each need-sequence sequences)
  (a-sequence (λ () (let again () (joined sequences (if (%null? sequences) list again))))))

;; `go-on` takes a cursor that has a value, and a function that gives what follows it.
(define (rewritten s go-on)
  (need-sequence s)
  (a-sequence
   (λ () (let next ([at (sequence-start s)]) (if (cursor-more? at) (go-on at (λ () (next (cursor-next at)))) '())))))

(define (holds-at? test at) (apply-any test (results->list (%results (cursor-value at)))))
(define (kept at rest) (step (%results (cursor-value at)) rest))

(define (sequence-filter test s)
  (need-function test)
  (rewritten s (λ (at rest) (if (holds-at? test at) (kept at rest) (rest)))))

(define (stop-before s test)
  (need-taking test 1)
  (rewritten s (λ (at rest) (if (holds-at? test at) '() (kept at rest)))))

(define (stop-after s test)
  (need-taking test 1)
  (rewritten s (λ (at rest) (kept at (λ () (if (holds-at? test at) '() (rest)))))))

(define (sequence-tail s count)
  (need-index count)
  (need-sequence s)
  (a-sequence
   (λ ()
     (for/fold ([at (sequence-start s)]) ([skipped count])
       (need (cursor-more? at) "a longer sequence")
       (cursor-next at)))))

(define (in-slice size s)
  (need (exact-positive-integer? size) "an exact positive integer")
  (need-sequence s)
  (a-sequence
   (λ ()
     (let next ([at (sequence-start s)] [taken '()])
       (cond [(= (length taken) size) (step (reverse taken) (λ () (next at '())))]
             [(cursor-more? at) (next (cursor-next at) (%cons (cursor-single-value at) taken))]
             [else (if (%null? taken) '() (list (reverse taken)))])))))

(define (in-parallel . sequences)
  (each need-sequence sequences)
  (a-sequence
   (λ ()
     (let next ([all (each sequence-start sequences)])
       (if (all? (λ (at) (cursor-more? at)) all)
           (step (%results (if (has-exactly? all 1) (cursor-value (%car all)) (list->results (each cursor-single-value all))))
                 (λ () (next (each cursor-next all))))
           '())))))

(define (in-producer produce . more)
  (define is-end (cond [(%null? more) (const #f)] [(procedure? (%car more)) (%car more)] [else (curry eq? (%car more))]))
  (define arguments (if (%null? more) '() (%cdr more)))
  (a-sequence (λ () (let next () (let ([v (apply-any produce arguments)]) (if (is-end v) '() (step v next)))))))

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
(define (sequence-rows s) (sequence-map list s))
(define (sequence-length s) (if (exact-nonnegative-integer? s) s (length (sequence->list (sequence-rows s)))))
(define (sequence-for-each f s) (need-function f) (for ([row (sequence-rows s)]) (apply-any f row)))
(define (sequence-andmap f s) (need-function f) (for/and ([row (sequence-rows s)]) (apply-any f row)))
(define (sequence-ormap f s) (need-function f) (for/or ([row (sequence-rows s)]) (apply-any f row)))
(define (sequence-count test s) (sequence-length (sequence-filter test s)))

(define (sequence-fold f total s)
  (need-function f)
  (for/fold ([total total]) ([row (sequence-rows s)]) (apply-any f (%cons total row))))


(define (sequence-ref s index)
  (list->results (list-ref (for/list ([row (sequence-rows s)] [at (+ (need-index index) 1)]) row) index)))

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

(define-syntax folded-back
  (syntax-rules ()
    [(_ nested ([name start] ... #:result result) . loop)
     (let-values ([(name ...) (folded-back nested ([name start] ...) . loop)]) result)]
    [(_ nested ([name start] ...) clauses body ...)
     (list->results (foldr (λ (round later) (results->list (%results (apply-any round later))))
                           (list start ...)
                           (listed nested clauses (λ (name ...) body ...))))]))

(define-syntax-rule (for/foldr . loop) (folded-back #f . loop))
(define-syntax-rule (for*/foldr . loop) (folded-back #t . loop))

(define-syntax listed-apart
  (syntax-rules ()
    [(_ nested (name ... #:result result) clauses body ...)
     (folded nested ([name '()] ... #:result (let ([name (reverse name)] ...) result)) clauses
             (list->results (map cons (results->list (%results (let () body ...))) (list name ...))))]
    [(_ nested (name ...) . loop) (listed-apart nested (name ... #:result (values name ...)) . loop)]))

(define-syntax-rule (for/lists . loop) (listed-apart #f . loop))
(define-syntax-rule (for*/lists . loop) (listed-apart #t . loop))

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
(define-syntax-rule (for/hasheqv . loop) (%fold #f ([h (hasheqv)]) (entered h) #f h . loop))
