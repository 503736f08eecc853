#lang rosette
;; The midpoint of two bytes: the plain formula overflows, and a sketch of a better one is completed.

(require rosette/lib/synthax)

(define-symbolic a b (bitvector 8))

(define (wide byte) (zero-extend byte (bitvector 9)))
(define (exact-middle a b) (extract 8 1 (bvadd (wide a) (wide b))))
(define (half byte) (bvlshr byte (bv 1 8)))

(sat? (verify (assert (bveq (half (bvadd a b)) (exact-middle a b)))))

(define (middle a b)
  (bvadd ((choose bvand bvor bvxor) a b) (half ((choose bvand bvor bvxor) a b))))

(print-forms
 (synthesize #:forall (list a b) #:guarantee (assert (bveq (middle a b) (exact-middle a b)))))
