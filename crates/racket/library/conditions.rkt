;; What the command line puts around an entry: conditions, a rival to compare with, and inversion.

;; `f` under its own contract, with a new body that is given the old one and the arguments.
(define (rewrapped f body)
  (define (around raw) (reduced (procedure-arity-mask raw) #f (λ arguments (body raw arguments))))
  (cond [(not (procedure? f)) (%unsupported "a condition or comparison on an export that is no function")]
        [(not (%equal (keywords-of f) '(()))) (%unsupported "a condition or comparison on a function with keywords")]
        [(%if-used guarded (guarded? f) #f)
         (%if-used guarded (guarded (guarded-contract f) (guarded-blame f) (around (guarded-raw f))) #f)]
        [else (around f)]))

;; `before` is called on the arguments, and `after` on those and the result, or the list of several.
(define (%framed f before after)
  (rewrapped f (λ (raw arguments)
                 (apply-any before arguments)
                 (let ([results (%results (apply-any raw arguments))])
                   (apply-any after (%cons (if (packed? results) (parts-of results) results) arguments))
                   results))))

(define (%assume holds) (unless holds (%abandon)))
(define (%ensure holds place) (unless holds (%throw assertion (unmade-exception) "the property does not hold" place)))

;; Comparison

;; Two that fail agree, whatever the failures.
(define (%rivalled f rival place)
  (define (outcome g arguments) (%catch (list (results->list (%results (apply-any g arguments)))) fault '()))
  (rewrapped f (λ (raw arguments)
                 (%if-used state (%doubt "the two versions share any mutable value that they are given") #f)
                 (let* ([ours (outcome f arguments)] [theirs (outcome rival arguments)])
                   (unless (agree? ours theirs) (%throw assertion (unmade-exception) "the two versions differ" place))
                   (%abandon)))))

;; Each version has structures of its own, which correspond by name.
(define (agree? a b)
  (cond [(or (%is-inert a) (%is-inert b)) (equal-or-namesakes? a b)]
        [(and (procedure? a) (procedure? b)) (%doubt "results that are functions are not compared") #t]
        [(and (%pair? a) (%pair? b)) (and (agree? (%car a) (%car b)) (agree? (%cdr a) (%cdr b)))]
        [else (equal-or-namesakes? a b)]))

(define (equal-or-namesakes? a b)
  (or (equal? a b)
      (and (seeking?) (%is-concrete a) (%is-concrete b) (%equal (shown a 'print) (shown b 'print))
           (begin (%doubt "results that print alike are not told apart") #t))))

;; Inversion

;; A call in an operand is made when its value is needed, so that a wanted result steers the search.
;; What is noted is made before the run ends. With state or handlers, the order could be seen.
(define-syntax-rule (%later call) (postponed (λ () call)))

(define (postponed make)
  (%if-used state (make) (%if-used handler (make) (let ([v (%delay make)]) (%note (list 'postponed v)) v))))

(define (%call-once entry index)
  (if (usable-function? entry)
      (call-freely entry (list 'export index) 0)
      (%unsupported "solving for an export that is no function")))
