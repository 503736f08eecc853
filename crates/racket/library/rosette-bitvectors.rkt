;; Rosette's operators on bitvectors.

(provide-in rosette bv bv? bveq bvslt bvsle bvsgt bvsge bvult bvule bvugt bvuge bvnot bvneg bvand bvor
            bvxor bvadd bvsub bvmul bvshl bvlshr bvashr bvudiv bvsdiv bvurem bvsrem bvsmod concat extract
            sign-extend zero-extend bitvector->integer bitvector->natural integer->bitvector bit lsb msb
            bvzero? bvadd1 bvsub1 bvsmin bvsmax bvumin bvumax bvrol bvror rotate-left rotate-right
            bitvector->bits bitvector->bool bool->bitvector)

(define (bv value size)
  (define width (if (made-type? (unlifted-operand size)) (bitvector-size size) (need-width size)))
  (operate 'int_to_bv (list (exact-floor (unlifted-operand value)) width)))

(define (bv? v) (for/all ([v v]) (exact-integer? (%sort-of v))))
(define (width-of v) (if (bv? v) (%sort-of v) (refuse "a bitvector")))

(define (folded-with name first rest)
  (fold (λ (next total) (operate name (list total next))) (for/all ([first first]) (width-of first) first) rest))

(define (bvadd first . rest) (folded-with 'bvadd first rest))
(define (bvmul first . rest) (folded-with 'bvmul first rest))
(define (bvand first . rest) (folded-with 'bvand first rest))
(define (bvor first . rest) (folded-with 'bvor first rest))
(define (bvxor first . rest) (folded-with 'bvxor first rest))
(define (concat first . rest) (folded-with 'concat first rest))
(define (bvsub first . rest) (if (%null? rest) (bvneg first) (folded-with 'bvadd first (each bvneg rest))))
(define (bvneg a) (operate 'bvneg (list a)))
(define (bvnot a) (operate 'bvnot (list a)))
(define (bvshl a b) (operate 'bvshl (list a b)))
(define (bvlshr a b) (operate 'bvlshr (list a b)))
(define (bvashr a b) (operate 'bvashr (list a b)))
(define (bvudiv a b) (operate 'bvudiv (list a b)))
(define (bvsdiv a b) (operate 'bvsdiv (list a b)))
(define (bvurem a b) (operate 'bvurem (list a b)))
(define (bvsrem a b) (operate 'bvsrem (list a b)))
(define (bvsmod a b) (operate 'bvsmod (list a b)))
(define (bvslt a b) (operate 'bvslt (list a b)))
(define (bvsle a b) (operate 'bvsle (list a b)))
(define (bvult a b) (operate 'bvult (list a b)))
(define (bvule a b) (operate 'bvule (list a b)))
(define (bvsgt a b) (bvslt b a))
(define (bvsge a b) (bvsle b a))
(define (bvugt a b) (bvult b a))
(define (bvuge a b) (bvule b a))

(define (bveq a b)
  (for*/all ([a a] [b b])
    (need (= (width-of a) (width-of b)) "a bitvector of the same width")
    (operate '= (list a b))))

(define (extract high low v)
  (for/all ([v v])
    (for-below high (width-of v)
               (λ (high) (for-below low (+ high 1) (λ (low) (operate 'extract (list v high low))))))))

(define (resized how v type) (for/all ([type type]) (operate how (list v (bitvector-size type)))))
(define (sign-extend v type) (resized 'sign_extend v type))
(define (zero-extend v type) (resized 'zero_extend v type))
(define (integer->bitvector n type) (resized 'int_to_bv (exact-floor (type-cast integer? n)) type))
(define (bitvector->integer v) (operate 'sbv_to_int (list v)))
(define (bitvector->natural v) (operate 'ubv_to_int (list v)))

(define (like v n) (for/all ([v v]) (bv n (width-of v))))
(define (bit index v) (for/all ([v v]) (for-below index (width-of v) (λ (at) (extract at at v)))))
(define (lsb v) (bit 0 v))
(define (msb v) (for/all ([v v]) (bit (- (width-of v) 1) v)))
(define (bvzero? v) (for/all ([v v]) (bveq v (like v 0))))
(define (bvadd1 v) (for/all ([v v]) (bvadd v (like v 1))))
(define (bvsub1 v) (for/all ([v v]) (bvadd v (like v -1))))
(define (bitvector->bits v) (for/all ([v v]) (build-list (width-of v) (λ (at) (bit at v)))))
(define (bitvector->bool v) (not (bvzero? v)))

(define (bool->bitvector holds [size 1])
  (for/all ([size size #:exhaustive]) (if holds (bv 1 size) (bv 0 size))))

(define (bvsmin first . rest) (least-by bvsle first rest))
(define (bvsmax first . rest) (least-by bvsge first rest))
(define (bvumin first . rest) (least-by bvule first rest))
(define (bvumax first . rest) (least-by bvuge first rest))

(define (rotated toward away v by)
  (for/all ([v v])
    (let* ([width (like v (width-of v))] [by (bvurem by width)])
      (bvor (toward v by) (away v (bvsub width by))))))

(define (bvrol v by) (rotated bvshl bvlshr v by))
(define (bvror v by) (rotated bvlshr bvshl v by))

(define (rotated-by-places rotate places v)
  (for/all ([v v])
    (for-below places (width-of v) (λ (places) (rotate v (like v (modulo places (width-of v))))))))

(define (rotate-left places v) (rotated-by-places bvrol places v))
(define (rotate-right places v) (rotated-by-places bvror places v))
