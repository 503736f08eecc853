;; Streams. A list, a range and an immutable set serve as one too.

(provide stream-cons stream stream* empty-stream stream? stream-empty? stream-first stream-rest stream-ref
         stream-tail stream-take stream->list stream-map stream-filter stream-length stream-append
         stream-fold stream-for-each stream-andmap stream-ormap stream-count sequence->stream for/stream
         for*/stream)

(struct lazy-pair (first rest) #:label "stream" #:maker make-no-instance)

(define empty-stream '())
(define-syntax-rule (stream-cons first rest) (lazy-pair (delay first) (delay rest)))

(define-syntax stream*
  (syntax-rules ()
    [(_ last) last]
    [(_ first more ...) (stream-cons first (stream* more ...))]))

(define-syntax-rule (stream element ...) (stream* element ... '()))

(define-syntax-rule (for/stream clauses body ...) (stream-of-promises (λ () (for/list clauses (delay body ...)))))
(define-syntax-rule (for*/stream clauses body ...) (stream-of-promises (λ () (for*/list clauses (delay body ...)))))

(define (stream-of-promises make)
  (doubt-in-search "`for/stream` goes through its clauses at once")
  (stream-map force (make)))

(define (stream? v) (or (lazy-pair? v) (list? v) (range-sequence? v) (%if-used a-set (set? v) #f)))

(define (sequence->stream s)
  (let next ([at (sequence-start s)])
    (if (cursor-more? at) (stream-cons (stream-element at) (next (cursor-next at))) '())))

(define (stream-element at)
  (let ([results (%results (cursor-value at))]) (if (packed? results) (%unsupported "a stream of several values at once") results)))

(define (as-stream v)
  (cond [(or (lazy-pair? v) (list? v)) v]
        [(stream? v) (sequence->stream v)]
        [else (refuse "a stream")]))

(define (stream-empty? s) (%null? (as-stream s)))

(define (stream-first s)
  (let ([s (as-stream s)]) (if (lazy-pair? s) (force (lazy-pair-first s)) (%car s))))

(define (stream-rest s)
  (let ([s (as-stream s)]) (if (lazy-pair? s) (as-stream (force (lazy-pair-rest s))) (%cdr s))))

(define (stream-tail s count)
  (if (%identical (need-index count) 0) (as-stream s) (stream-tail (stream-rest s) (- count 1))))

(define (stream-ref s index) (stream-first (stream-tail s index)))

(define (stream-take s count)
  (as-stream s)
  (if (%identical (need-index count) 0)
      '()
      (stream-cons (stream-first s) (stream-take (stream-rest s) (- count 1)))))

(define (stream-fold f total s)
  (need-function f)
  (if (stream-empty? s) total (stream-fold f (f total (stream-first s)) (stream-rest s))))

(define (stream->list s) (reverse (stream-fold (λ (all v) (%cons v all)) '() s)))
(define (stream-length s) (length (stream->list s)))
(define (stream-for-each f s) (need-function f) (stream-fold (λ (none v) (f v) none) (%void) s))
(define (stream-count test s) (need-function test) (stream-fold (λ (total v) (if (test v) (+ total 1) total)) 0 s))
(define (stream-andmap test s) (need-function test) (for/and ([v (as-stream s)]) (test v)))
(define (stream-ormap test s) (need-function test) (for/or ([v (as-stream s)]) (test v)))

(define (stream-map f s)
  (need-function f)
  (if (stream-empty? s) '() (stream-cons (f (stream-first s)) (stream-map f (stream-rest s)))))

(define (stream-filter keep? s)
  (need-function keep?)
  (cond [(stream-empty? s) '()]
        [(keep? (stream-first s)) (stream-cons (stream-first s) (stream-filter keep? (stream-rest s)))]
        [else (stream-filter keep? (stream-rest s))]))

(define (stream-append . streams)
  (each as-stream streams)
  (cond [(%null? streams) '()]
        [(stream-empty? (%car streams)) (apply-any stream-append (%cdr streams))]
        [else (stream-cons (stream-first (%car streams))
                           (apply-any stream-append (%cons (stream-rest (%car streams)) (%cdr streams))))]))
