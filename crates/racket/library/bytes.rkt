;; Byte strings, as vectors of bytes.

(provide bytes? bytes make-bytes bytes-length bytes-ref bytes-set! bytes-fill! subbytes bytes-copy
         bytes-append bytes->immutable-bytes bytes->list list->bytes bytes=? bytes<? bytes>? in-bytes
         string->bytes/utf-8 string->bytes/latin-1 bytes->string/utf-8 bytes->string/latin-1)

(struct a-bytes (vector) #:transparent #:label "bytes" #:maker make-unknown-bytes)

(define (unknown-byte) (let ([n (%any integer)]) (if (<= 0 n 255) n (%abandon))))

(define (make-unknown-bytes tag)
  (define (some-bytes) (if (either) (%cons (unknown-byte) (some-bytes)) '()))
  (cond [(proving?) (a-bytes (blurred-vector (need-index-from-client) (list (unknown-byte)) (%any boolean)))]
        [(either) (make-container tag 'bytes->immutable-bytes bytes->immutable-bytes (list (make-container tag 'bytes bytes (some-bytes))))]
        [else (make-container tag 'bytes bytes (some-bytes))]))

(define-inline (bytes? v) (a-bytes? v))
(define (need-byte v) (if (byte? v) v (refuse "a byte")))
(define (vector-in b) (if (a-bytes? b) (a-bytes-vector b) (refuse "a byte string")))

;; What a proof remembers of a number is not that it is a byte.
(define (as-byte n) (if (byte? n) n (%abandon)))

(define (bytes-literal text) (a-bytes (apply-any vector-immutable (%text-points text))))
(define (list->bytes l) (a-bytes (list->vector (map need-byte l))))
(define (bytes . all) (list->bytes all))
(define (make-bytes count [b 0]) (a-bytes (make-vector count (need-byte b))))
(define (bytes->list b) (each as-byte (vector->list (vector-in b))))
(define (bytes-length b) (vector-length (vector-in b)))
(define (bytes-ref b at) (as-byte (vector-ref (vector-in b) at)))
(define (bytes-set! b at v) (vector-set! (vector-in b) at (need-byte v)))
(define (bytes-fill! b v) (vector-fill! (vector-in b) (need-byte v)))
(define (subbytes b start [end (bytes-length b)]) (a-bytes (vector-copy (vector-in b) start end)))
(define (bytes-copy b) (subbytes b 0))
(define (bytes-append . all) (a-bytes (apply-any vector-append (each vector-in all))))
(define (bytes->immutable-bytes b) (if (immutable? (vector-in b)) b (a-bytes (vector->immutable-vector (vector-in b)))))
(define (in-bytes b [start 0] [end #f] [by 1]) (sequence-map as-byte (in-vector (vector-in b) start end by)))

(define (bytes-order a b)
  (let next ([a (bytes->list a)] [b (bytes->list b)])
    (cond [(%null? a) (if (%null? b) '= '<)]
          [(%null? b) '>]
          [(= (%car a) (%car b)) (next (%cdr a) (%cdr b))]
          [else (if (< (%car a) (%car b)) '< '>)])))

(define (bytes-chain order all)
  (each vector-in all)
  (let next ([all all]) (or (%null? (%cdr all)) (and (eq? (bytes-order (car all) (cadr all)) order) (next (%cdr all))))))

(define (bytes=? first . rest) (bytes-chain '= (%cons first rest)))
(define (bytes<? first . rest) (bytes-chain '< (%cons first rest)))
(define (bytes>? first . rest) (bytes-chain '> (%cons first rest)))

;; Encodings

(define (points-within s start end) (each char->integer (string->list (substring s start end))))

(define (utf-8-of point)
  (define (trailing point count)
    (if (= count 0) '() (append (trailing (quotient point 64) (- count 1)) (list (+ 128 (modulo point 64))))))
  (cond [(< point 128) (list point)]
        [(< point 2048) (%cons (+ 192 (quotient point 64)) (trailing point 1))]
        [(< point 65536) (%cons (+ 224 (quotient point 4096)) (trailing point 2))]
        [else (%cons (+ 240 (quotient point 262144)) (trailing point 3))]))

(define (string->bytes/utf-8 s [fallback #f] [start 0] [end (string-length s)])
  (when fallback (need-byte fallback))
  (if (and (proving?) (not (%is-concrete s)))
      (let ([least (string-length (substring s start end))] [count (%any integer)])
        (if (<= least count (* 4 least)) (a-bytes (blurred-vector count (list (unknown-byte)))) (%abandon)))
      (list->bytes (append-map utf-8-of (points-within s start end)))))

(define (string->bytes/latin-1 s [fallback #f] [start 0] [end (string-length s)])
  (when fallback (need-byte fallback))
  (list->bytes (each (λ (point) (if (< point 256) point (or fallback (refuse "a string in Latin-1")))) (points-within s start end))))

(define (bytes->string/latin-1 b [fallback #f] [start 0] [end (bytes-length b)])
  (when fallback (need-char fallback))
  (list->string (each integer->char (bytes->list (subbytes b start end)))))

(define (bytes->string/utf-8 b [fallback #f] [start 0] [end (bytes-length b)])
  (define (malformed) (if fallback (%unsupported "replacing what is not UTF-8") (refuse "a byte string in UTF-8")))
  (define (continued point count least rest)
    (cond [(= count 0) (if (or (< point least) (<= 55296 point 57343) (< 1114111 point)) (malformed) (%cons (integer->char point) (decoded rest)))]
          [(and (%pair? rest) (<= 128 (%car rest) 191)) (continued (+ (* point 64) (- (%car rest) 128)) (- count 1) least (%cdr rest))]
          [else (malformed)]))
  (define (decoded all)
    (cond [(%null? all) '()]
          [(< (%car all) 128) (continued (%car all) 0 0 (%cdr all))]
          [(< (%car all) 192) (malformed)]
          [(< (%car all) 224) (continued (- (%car all) 192) 1 128 (%cdr all))]
          [(< (%car all) 240) (continued (- (%car all) 224) 2 2048 (%cdr all))]
          [else (continued (- (%car all) 240) 3 65536 (%cdr all))]))
  (when fallback (need-char fallback))
  (list->string (decoded (bytes->list (subbytes b start end)))))

(define (bytes-text b mode)
  (define all (bytes->list b))
  (cond [(some? (λ (n) (not (or (<= 32 n 126) (<= 7 n 13)))) all) (%unsupported "printing a byte string that is not plain text")]
        [(eq? mode 'display) (%text-from-points string all)]
        [else (%text-append "#" (atom-text (%text-from-points string all) 'write))]))
