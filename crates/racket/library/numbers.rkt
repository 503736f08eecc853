;; The numeric tower: kinds, arithmetic, order and rounding.

(provide number? complex? real? rational? integer? exact-integer? exact-nonnegative-integer?
         exact-positive-integer? natural? natural-number/c positive-integer? negative-integer?
         nonnegative-integer? nonpositive-integer? fixnum? flonum? double-flonum? inexact-real? byte?
         exact? inexact? nan? infinite? zero? positive? negative? even? odd?
         + - * / add1 sub1 quotient remainder modulo quotient/remainder = < > <= >= min max abs sgn
         gcd lcm floor ceiling truncate round exact-floor exact-ceiling exact-truncate exact-round
         numerator denominator exact->inexact inexact->exact real->double-flonum)

(define-inline (number? v) (%is number v))
(define-inline (complex? v) (%is number v))
(define-inline (real? v) (%is real v))
(define-inline (integer? v) (%is whole v))
(define-inline (exact-integer? v) (%is integer v))
(define-inline (flonum? v) (%is float v))
(define-inline (double-flonum? v) (%is float v))
(define-inline (inexact-real? v) (%is float v))

(define (rational? v)
  (or (%is rational whole-float v) (and (%is float v) (%less -inf.0 v) (%less v +inf.0))))

(define (exact-nonnegative-integer? v) (and (%is integer v) (%at-most 0 v)))
(define (exact-positive-integer? v) (and (%is integer v) (%less 0 v)))
(define natural? exact-nonnegative-integer?)
(define natural-number/c exact-nonnegative-integer?)
(define (positive-integer? v) (and (%is whole v) (%less 0 v)))
(define (negative-integer? v) (and (%is whole v) (%less v 0)))
(define (nonnegative-integer? v) (and (%is whole v) (%at-most 0 v)))
(define (nonpositive-integer? v) (and (%is whole v) (%at-most v 0)))
(define (byte? v) (and (%is integer v) (%at-most 0 v) (%less v 256)))

(define (fixnum? v)
  (and (%is integer v) (%at-most -1152921504606846976 v) (%less v 1152921504606846976)))

(define (need-number v) (if (%is number v) v (refuse "a number")))
(define (need-real v) (if (%is real v) v (refuse "a real number")))
(define (need-index v) (if (exact-nonnegative-integer? v) v (refuse "an exact integer that is not negative")))

(define (exact? z) (%is exact (need-number z)))
(define (inexact? z) (%is inexact (need-number z)))
(define (nan? x) (and (%is other-float (need-real x)) (not (%number-equal x x))))
(define (infinite? x) (and (%is other-float (need-real x)) (or (= x +inf.0) (= x -inf.0))))
(define-inline (zero? z) (%number-equal z 0))
(define-inline (positive? x) (%less 0 x))
(define-inline (negative? x) (%less x 0))
(define-inline (even? n) (%number-equal (%modulo n 2) 0))
(define-inline (odd? n) (not (even? n)))

;; Arithmetic

(define-syntax-rule (combined operation first rest)
  (let combine ([total first] [more rest])
    (if (%pair? more) (combine (operation total (%car more)) (%cdr more)) total)))

(define (+ . terms) (if (%pair? terms) (combined %add (need-number (%car terms)) (%cdr terms)) 0))
(define-inline (+/2 a b) (%add a b))
(define-inline (+/3 a b c) (%add (%add a b) c))

(define (* . factors)
  (if (%pair? factors) (combined %multiply (need-number (%car factors)) (%cdr factors)) 1))
(define-inline (*/2 a b) (%multiply a b))

(define (- first . rest) (if (%null? rest) (%subtract 0 first) (combined %subtract first rest)))
(define-inline (-/1 a) (%subtract 0 a))
(define-inline (-/2 a b) (%subtract a b))

(define (/ first . rest) (if (%null? rest) (%divide 1 first) (combined %divide first rest)))
(define-inline (//2 a b) (%divide a b))

(define-inline (add1 z) (%add z 1))
(define-inline (sub1 z) (%subtract z 1))

(define-inline (quotient n m)
  (let ([whole (%quotient (dividend n m) m)]) (if (%is float whole) (signed-quotient whole n m) whole)))

(define (signed-quotient whole n m) (if (zero? whole) (* 0.0 (/ n m)) whole))
(define-inline (remainder n m) (%remainder (dividend n m) m))

;; Racket looks for an exact zero as the divisor first.
(define-inline (dividend n m) (%if-used symbolic-values n (if (or (%is whole n) (not (%identical m 0))) n 0)))
(define-inline (modulo n m) (%modulo n m))

;; To Racket, this division of exact integers by zero is an error of no special kind.
(define (quotient/remainder n m)
  (need (not (and (%is integer n) (eqv? m 0))) "a divisor that is not zero")
  (let ([rest (%remainder n m)]) (values (quotient n m) rest)))

;; Order. Every operand is checked, even after the answer is known.

(define (chained related? need-one first rest)
  (need-one first)
  (let next ([holds #t] [left first] [rest rest])
    (if (%pair? rest)
        (let ([link (related? left (%car rest))]) (next (and holds link) (%car rest) (%cdr rest)))
        holds)))

(define-inline (=/2 a b) (%number-equal a b))
(define-inline (</2 a b) (%less a b))
(define-inline (>/2 a b) (%less b a))
(define-inline (<=/2 a b) (%at-most a b))
(define-inline (>=/2 a b) (%at-most b a))
(define (<=/3 a b c) (let ([first (%at-most a b)] [second (%at-most b c)]) (and first second)))
(define (</3 a b c) (let ([first (%less a b)] [second (%less b c)]) (and first second)))

(define (= first . rest) (chained =/2 need-number first rest))
(define (< first . rest) (chained </2 need-real first rest))
(define (> first . rest) (chained >/2 need-real first rest))
(define (<= first . rest) (chained <=/2 need-real first rest))
(define (>= first . rest) (chained >=/2 need-real first rest))

;; One float makes the result a float, and NaN wins.
(define (picked chosen other)
  (cond [(%is exact other) chosen]
        [(nan? other) other]
        [else (%to-float chosen)]))

(define (min/2 a b) (if (%less a b) (picked a b) (picked b a)))
(define (max/2 a b) (if (%less b a) (picked a b) (picked b a)))
(define (min first . rest) (combined min/2 (need-real first) rest))
(define (max first . rest) (combined max/2 (need-real first) rest))

(define (abs x) (cond [(%less x 0) (- x)] [(%is exact x) x] [else (%add x 0.0)]))

(define (sgn x)
  (cond [(%less 0 x) (if (%is exact x) 1 1.0)]
        [(%less x 0) (if (%is exact x) -1 -1.0)]
        [else x]))

(define (need-rational v) (if (rational? v) v (refuse "a rational number")))

(define (gcd/2 a b)
  (cond [(not (and (%is whole (need-rational a)) (%is whole (need-rational b))))
         (/ (gcd/2 (numerator a) (numerator b)) (lcm/2 (denominator a) (denominator b)))]
        [(or (%is float a) (%is float b)) (%to-float (gcd/2 (%to-exact a) (%to-exact b)))]
        [else (let euclid ([a (abs a)] [b (abs b)]) (if (zero? b) a (euclid b (%modulo a b))))]))

(define (lcm/2 a b)
  (define divisor (gcd/2 a b))
  (cond [(not (and (integer? a) (integer? b))) (if (or (zero? a) (zero? b)) (* a b) (* a (/ b divisor)))]
        [(or (zero? a) (zero? b)) (if (and (exact? a) (exact? b)) 0 0.0)]
        [else (abs (* a (/ b divisor)))]))

(define (gcd . numbers) (combined gcd/2 0 numbers))

(define (lcm . numbers)
  (cond [(%null? numbers) 1]
        [(%null? (%cdr numbers)) (abs (need-rational (%car numbers)))]
        [else (combined lcm/2 (%car numbers) (%cdr numbers))]))

;; Rounding and exactness

(define-inline (floor x) (%floor x))
(define (ceiling x) (- (%floor (- (need-real x)))))
(define (truncate x) (if (%less x 0) (ceiling x) (%floor x)))

;; Halves go to the even neighbour.
(define (round x)
  (cond [(or (%is whole (need-real x)) (not (rational? x))) x]
        [(%less x 0) (- (round-up-from (- x)))]
        [else (round-up-from x)]))

(define (round-up-from x)
  (let* ([below (%floor x)] [excess (- x below)])
    (if (or (< excess 1/2) (and (= excess 1/2) (even? below))) below (+ below 1))))

(define (exact-floor x) (%to-exact (%floor x)))
(define (exact-ceiling x) (%to-exact (ceiling x)))
(define (exact-truncate x) (%to-exact (truncate x)))
(define (exact-round x) (%to-exact (round x)))

(define (inexact->exact z)
  (if (%is complex z)
      (%make-complex (%to-exact (%real-part z)) (%to-exact (%imaginary-part z)))
      (%to-exact z)))

(define (exact->inexact z)
  (if (%is complex z)
      (%make-complex (%to-float (%real-part z)) (%to-float (%imaginary-part z)))
      (%to-float z)))

(define (real->double-flonum x) (%to-float x))

(define (denominator q)
  (if (%is float q) (%to-float (%denominator (%to-exact q))) (%denominator q)))

(define (numerator q)
  (cond [(%is whole q) q]
        [(%is float q) (%to-float (numerator (%to-exact q)))]
        [else (%floor (* q (%denominator q)))]))
