;; Random numbers. Until `random-seed`, Racket leaves each draw open. After it, a run has the draws of
;; Racket's generator, L'Ecuyer's MRG32k3a, and a proof still allows any.

(provide random random-seed)

(define last-draw (%new-cell 20240229))
;; False, or the six numbers of the generator's state.
(define generator-state (%new-cell #f))

(define first-modulus 4294967087)
(define second-modulus 4294944443)

(define (random-seed seed)
  (define (stirred state half)
    (define x (%new-cell half))
    (define (sixteen-bits)
      (let ([low (modulo (%read-cell x) 65536)]) (%write-cell x (+ (* 30903 low) (quotient (%read-cell x) 65536))) low))
    (define (moved v modulus least)
      (let* ([high (sixteen-bits)] [step (modulo (+ (* high 65536) (sixteen-bits)) (- modulus least))])
        (modulo (modulo (+ v step least) 4294967296) modulus)))
    (map moved state (append (make-list 3 first-modulus) (make-list 3 second-modulus)) '(1 0 0 1 0 0)))
  (need (< (need-index seed) 2147483648) "a seed below 2147483648")
  (when (running?)
    (%write-cell generator-state
                 (stirred (stirred '(1062452522 2961816100 342112271 2854655037 3321940838 3542344109) (modulo seed 65536))
                          (quotient seed 65536)))))

(define (is-seeded?) (and (running?) (%read-cell generator-state) #t))

(define (generated-number)
  (match-define (list a b c d e f) (%read-cell generator-state))
  (define first (modulo (- (* 1403580 b) (* 810728 c)) first-modulus))
  (define second (modulo (- (* 527612 d) (* 1370589 f)) second-modulus))
  (%write-cell generator-state (list first a b second d e))
  (modulo (- first second) first-modulus))

(define (generated-below limit)
  (let ([n (quotient (generated-number) (quotient first-modulus limit))]) (if (< n limit) n (generated-below limit))))

(define (draw below)
  (cond [(proving?) (let ([n (%any integer)]) (if (and (<= 0 n) (< n below)) n (%abandon)))]
        [(seeking?) (%doubt "only one result of `random` was tried") (next-draw below)]
        [(is-seeded?) (generated-below below)]
        [else (%modulo (+ (next-draw below) (%unspecified below "what `random` gives")) below)]))

(define (next-draw below)
  (%write-cell last-draw (%modulo (+ (* (%read-cell last-draw) 48271) 11) 2147483647))
  (%modulo (%read-cell last-draw) below))

(define random
  (case-lambda
    [() (if (is-seeded?) (* (+ (generated-number) 1.0) (/ 1.0 4294967088.0)) (/ (+ (draw 2147483646) 1) 2147483648.0))]
    [(limit) (need (and (exact-positive-integer? limit) (<= limit first-modulus)) "an exact positive integer")
             (draw limit)]
    [(low high) (+ (need-exact-integer low) (random (- (need-exact-integer high) low)))]
    [(low high generator) (refuse "a generator")]))

;; Each element in turn takes a place among those so far, whose holder goes to the end.
(define (shuffled-as-racket-does l)
  (fold (λ (v all)
          (let ([at (draw (+ (length all) 1))])
            (if (= at (length all)) (append all (list v)) (append (list-set all at v) (list (list-ref all at))))))
        '()
        l))
