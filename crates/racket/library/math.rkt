;; Powers, complex numbers, transcendental functions, bits and numbers.

(provide sqr sqrt integer-sqrt exact-integer-sqrt expt exp log sin cos tan asin acos atan sinh cosh tanh
         pi degrees->radians radians->degrees make-rectangular make-polar real-part imag-part magnitude
         angle conjugate bitwise-and bitwise-ior bitwise-xor bitwise-not bitwise-bit-set?
         arithmetic-shift integer-length fl+ fl- fl* fl/ fl= fl< fl> fl<= fl>= flabs flsqrt flsin
         flcos flatan ->fl fx+ fx- fx* fx= fx< fx> fx<= fx>= fxquotient fxmodulo integer-sqrt/remainder
         bitwise-bit-field)

(define pi 3.141592653589793)
(define (sqr z) (* z z))
(define (degrees->radians x) (* (need-real x) (/ pi 180)))
(define (radians->degrees x) (* (need-real x) (/ 180 pi)))

(define-inline (make-rectangular x y) (%make-complex x y))
(define-inline (real-part z) (%real-part z))
(define-inline (imag-part z) (%imaginary-part z))
(define (conjugate z) (%make-complex (%real-part z) (- (%imaginary-part z))))
(define (make-polar size turn) (%make-complex (* size (cos turn)) (* size (sin turn))))

(define (magnitude z)
  (if (%is real z) (abs z) (real-root (+ (sqr (%real-part z)) (sqr (%imaginary-part z))))))

(define (angle z)
  (cond [(%is complex z) (%atan2 (%imaginary-part z) (%real-part z))]
        [(%identical z 0) (fail division_by_zero "zero has no angle")]
        [(nan? z) z]
        [(or (< z 0) (eqv? z -0.0)) pi]
        [else 0]))

;; Exact where it can be. The operand is not negative.
(define (real-root x)
  (cond [(%is float x) (%sqrt x)]
        [(%identical x 0) 0]
        [else (let* ([below (%denominator x)]
                     [root (/ (%integer-root (%floor (* x below))) (max 1 (%integer-root below)))])
                (if (= (* root root) x) root (%sqrt x)))]))

(define (sqrt z)
  (cond [(%is complex (concretely z))
         (let* ([size (magnitude z)]
                [real (real-root (abs (/ (+ size (%real-part z)) 2)))]
                [imaginary (real-root (abs (/ (- size (%real-part z)) 2)))])
           (%make-complex real (if (< (%imaginary-part z) 0) (- imaginary) imaginary)))]
        [(< z 0) (%make-complex 0 (real-root (- z)))]
        [else (real-root z)]))

(define (integer-sqrt n)
  (need (integer? n) "an integer")
  (let* ([root (%integer-root (%to-exact (abs n)))] [root (if (%is float n) (%to-float root) root)])
    (cond [(< n 0) (%make-complex 0 root)] [(zero? n) n] [else root])))

(define (integer-sqrt/remainder n) (let ([root (integer-sqrt n)]) (values root (- n (* root root)))))
(define (exact-integer-sqrt n) (let ([root (%integer-root n)]) (values root (- n (* root root)))))

;; A search takes an unknown exponent one step at a time, which keeps its terms linear.
(define (whole-power base exponent)
  (cond [(%identical exponent 1) base]
        [(and (%is-concrete exponent) (even? exponent)) (sqr (whole-power base (/ exponent 2)))]
        [(%at-most exponent 1) base]
        [else (* base (whole-power base (- exponent 1)))]))

(define (expt base exponent)
  (need-number base)
  (cond [(%identical (need-number (concretely exponent)) 0) 1]
        [(and (or (%is-concrete base) (not (%is integer exponent))) (%identical base 1)) 1]
        [(and (%is integer exponent) (not (%is float base)))
         (if (< exponent 0) (/ 1 (whole-power base (- exponent))) (whole-power base exponent))]
        [(%identical exponent 1/2) (sqrt base)]
        [(%identical base 0)
         (cond [(and (%is float exponent) (zero? exponent)) 1.0]
               [(and (%is float exponent) (nan? exponent)) exponent]
               [(< 0 (%real-part exponent)) 0]
               [else (fail division_by_zero "division by zero")])]
        [(if (%is complex exponent) (zero? base) (and (%is real base) (< base 0) (not (rational? exponent))))
         (%unsupported "such a power of a negative number or of 0.0")]
        [(and (%is real base) (%is real exponent) (or (not (< base 0)) (%is whole exponent)))
         (%power base exponent)]
        [else (exp (* exponent (log base)))]))

(define (exp z)
  (cond [(%identical z 0) 1]
        [(%is complex z) (make-polar (exp (%real-part z)) (%imaginary-part z))]
        [else (%exp z)]))

(define (log/1 z)
  (cond [(%identical z 1) 0]
        [(%identical z 0) (fail division_by_zero "zero has no logarithm")]
        [(or (%is complex z) (< z 0)) (%make-complex (%log (magnitude z)) (angle z))]
        [else (%log z)]))

(define (log z [base absent]) (if (absent? base) (log/1 z) (let ([below (log/1 base)]) (/ (log/1 z) below))))

(define (sinh z) (if (eqv? z -0.0) z (/ (- (exp z) (exp (- z))) 2)))
(define (cosh z) (if (%identical z 0) 1.0 (/ (+ (exp z) (exp (- z))) 2)))

(define (tanh z)
  (cond [(and (%is real z) (< 40 (abs z))) (%to-float (sgn z))]
        [(eqv? z -0.0) z]
        [else (/ (sinh z) (cosh z))]))

(define (sin z)
  (cond [(%identical z 0) 0] [(%is complex z) (* -i (sinh (* +i z)))] [else (%sin z)]))

(define (cos z)
  (cond [(%identical z 0) 1] [(%is complex z) (cosh (* +i z))] [else (%cos z)]))

(define (tan z)
  (cond [(%identical z 0) 0] [(%is complex z) (/ (sin z) (cos z))] [else (%tan z)]))

(define (need-unit-range x)
  (when (or (%is complex x) (< 1 (abs x))) (%unsupported "an inverse sine or cosine that is complex"))
  x)

(define (asin x) (if (%identical x 0) 0 (%asin (need-unit-range x))))
(define (acos x) (if (%identical x 1) 0 (%acos (need-unit-range x))))

(define (atan y [x 1])
  (cond [(%is complex y) (%unsupported "the inverse tangent of a complex number")]
        [(not (and (%identical y 0) (not (< x 0)))) (%atan2 y x)]
        [(%identical x 0) (fail division_by_zero "zero has no angle")]
        [else 0]))

;; Bits

(define (need-exact-integer n) (if (%is integer n) n (refuse "an exact integer")))

(define (bitwise-not n) (- -1 (need-exact-integer n)))
(define-inline (bitwise-and/2 a b) (%bit-and a b))
(define (bitwise-ior/2 a b) (bitwise-not (%bit-and (bitwise-not a) (bitwise-not b))))
(define (bitwise-xor/2 a b) (- (bitwise-ior/2 a b) (%bit-and a b)))
(define (bitwise-and . all) (combined %bit-and -1 all))
(define (bitwise-ior . all) (combined bitwise-ior/2 0 all))
(define (bitwise-xor . all) (combined bitwise-xor/2 0 all))

(define (arithmetic-shift n places)
  (%floor (* (need-exact-integer n) (expt 2 (need-exact-integer places)))))

(define (bitwise-bit-set? n index) (odd? (arithmetic-shift n (- (need-index index)))))

(define (bitwise-bit-field n start end)
  (need (<= (need-index start) (need-index end)) "a range of bits")
  (%modulo (arithmetic-shift n (- start)) (expt 2 (- end start))))

(define (integer-length n)
  (if (or (%identical n 0) (%identical n -1)) 0 (+ 1 (integer-length (arithmetic-shift n -1)))))

;; A draw is left open, as the order of a table is. A plain run draws from a sequence of its own,
;; which will not do for a program that chose one of Racket's.

;; Operations on one representation

(define (need-float x) (if (%is float x) x (refuse "a float")))
(define (need-fixnum n) (if (fixnum? n) n (refuse "a fixnum")))
(define (on-floats f operands) (apply-any f (map need-float operands)))
(define (on-fixnums f operands) (apply-any f (map need-fixnum operands)))

(define (fl+ . all) (on-floats + (if (%null? all) '(0.0) all)))
(define (fl* . all) (on-floats * (%cons 1.0 all)))
(define (fl- first . rest) (on-floats - (%cons first rest)))
(define (fl/ first . rest) (on-floats / (%cons first rest)))
(define (fl= first . rest) (on-floats = (%cons first rest)))
(define (fl< first . rest) (on-floats < (%cons first rest)))
(define (fl> first . rest) (on-floats > (%cons first rest)))
(define (fl<= first . rest) (on-floats <= (%cons first rest)))
(define (fl>= first . rest) (on-floats >= (%cons first rest)))
(define (flabs x) (abs (need-float x)))
(define (flsqrt x) (%sqrt (need-float x)))
(define (flsin x) (%sin (need-float x)))
(define (flcos x) (%cos (need-float x)))
(define (flatan x) (%atan2 (need-float x) 1))
(define (->fl n) (%to-float (need-exact-integer n)))

(define (fx+ . all) (need-fixnum (on-fixnums + all)))
(define (fx- first . rest) (need-fixnum (on-fixnums - (%cons first rest))))
(define (fx* . all) (need-fixnum (on-fixnums * all)))
(define (fxquotient n m) (need (not (eqv? m 0)) "a divisor") (need-fixnum (on-fixnums quotient (list n m))))
(define (fxmodulo n m) (need (not (eqv? m 0)) "a divisor") (on-fixnums modulo (list n m)))
(define (fx= first . rest) (on-fixnums = (%cons first rest)))
(define (fx< first . rest) (on-fixnums < (%cons first rest)))
(define (fx> first . rest) (on-fixnums > (%cons first rest)))
(define (fx<= first . rest) (on-fixnums <= (%cons first rest)))
(define (fx>= first . rest) (on-fixnums >= (%cons first rest)))
