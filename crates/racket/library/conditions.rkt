;; What the command line puts around an entry: conditions, a rival to compare with, and inversion.

;; `f` under its own contract, with a new body that is given the old one and the arguments.
(define (rewrapped f body)
  (define (around raw) (reduced (mask-of raw #t) #f (λ arguments (body raw arguments))))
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
                   (apply-any after (%cons (if (packed? results) (results->list results) results) arguments))
                   results))))

(define (%assume holds) (unless holds (%abandon)))
(define (%ensure holds place) (unless holds (%throw assertion (unmade-exception) "the property does not hold" place)))

;; Comparison

(struct rivalled ())

;; Two that fail agree, whatever the failures. `call` is `apply-any` as code of the user's, so that a
;; proof does not take the calls within it for a recursion of the library's.
(define (%rivalled f rival call place)
  (uses rivalled)
  (define (outcome g arguments) (%catch (list (results->list (%results (call g arguments)))) fault '()))
  (rewrapped f (λ (raw arguments)
                 (%if-used state (%doubt "the two versions share any mutable value that they are given") #f)
                 (let* ([ours (outcome f arguments)] [theirs (outcome rival arguments)])
                   (%accepted)
                   (unless (agree? ours theirs) (%throw assertion (unmade-exception) "the two versions differ" place))
                   (%abandon)))))

;; Structures of the two versions with one name and the same fields are one type.
(define (agree? a b)
  (cond [(or (%is-inert a) (%is-inert b)) (equal-or-alike? a b)]
        [(and (procedure? a) (procedure? b)) (%doubt "results that are functions are not compared") #t]
        [(and (%pair? a) (%pair? b)) (and (agree? (%car a) (%car b)) (agree? (%cdr a) (%cdr b)))]
        [else (equal-or-alike? a b)]))

;; Marks a comparison in which there is such a type.
(struct shares-structures ())

(define (equal-or-alike? a b)
  (or (equal? a b)
      (%if-used shares-structures (parts-agree? a b) #f)
      (and (seeking?) (%is-concrete a) (%is-concrete b) (%equal (shown a 'print) (shown b 'print))
           (begin (%doubt "results that print alike are not told apart") #t))))

(define (parts-agree? a b)
  (and (%is data a)
       (%is data b)
       (if (%pair? a) (%pair? b) (and (not (%null? a)) (%is-users a) (%is-users b) (%identical (%tag-of a) (%tag-of b))))
       (let next ([ours (parts-of a)] [theirs (parts-of b)])
         (or (%null? ours)
             (let ([a (slot-ref (%car ours))] [b (slot-ref (%car theirs))])
               (and (or (equal? a b) (agree? a b)) (next (%cdr ours) (%cdr theirs))))))))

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
