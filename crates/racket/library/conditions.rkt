;; What the command line puts around an entry: conditions, a rival to compare with, and inversion.

;; `f` under its own contract, with a new body that is given the old one, the keywords and the arguments.
(define (rewrapped f body)
  (define (around raw)
    (if (%equal (keywords-of f) '(()))
        (reduced (mask-of raw #t) #f (λ arguments (body raw '() arguments)))
        (mimic raw (λ (keywords arguments) (body raw keywords arguments)))))
  (cond [(not (procedure? f)) (%unsupported "a condition or comparison on an export that is no function")]
        [(%if-used guarded (guarded? f) #f)
         (%if-used guarded (guarded (guarded-contract f) (guarded-blame f) (around (guarded-raw f))) #f)]
        [else (around f)]))

(define-inline (call-with f keywords arguments)
  (if (%null? keywords) (apply-any f arguments) (call-with-keywords f keywords arguments)))

;; `before` is called on the arguments, and `after` on those and the result, or the list of several.
(define (%framed f before after)
  (rewrapped f (λ (raw keywords arguments)
                 (define named (if (plain-function? before) '() keywords))
                 (call-with before named arguments)
                 (let ([results (%results (call-with raw keywords arguments))])
                   (call-with after named (%cons (if (packed? results) (results->list results) results) arguments))
                   results))))

(define (%assume holds) (unless holds (%abandon)))
(define (%ensure holds place) (unless holds (%throw assertion (unmade-exception) "the property does not hold" place)))

;; Comparison

(struct rivalled ())

;; Two that fail agree, whatever the failures. `call` is `call-with` as code of the user's, so that a
;; proof does not take the calls within it for a recursion of the library's.
(define (%rivalled f rival call place may-induct)
  (uses rivalled)
  (rewrapped f (λ (raw keywords arguments)
                 (define calls (and may-induct (proving?) (%if-used arrow (matching-calls f rival) #f)))
                 (define (outcome g)
                   (%catch (list (results->list (%results (call (if calls (deciding g) g) keywords arguments))))
                           fault
                           (begin (when (and calls (eq? (%fault-kind fault) 'contract))
                                    (%doubt "a version may break its contract, which a proof by induction takes for granted"))
                                  '())))
                 (%if-used state (%doubt "the two versions share any mutable value that they are given") #f)
                 (let* ([ours (outcome f)] [theirs (begin (when calls (calls)) (outcome rival))])
                   (%accepted)
                   (unless (agree? ours theirs) (%throw assertion (unmade-exception) "the two versions differ" place))
                   (%abandon)))))

;; A recursive call goes to its stand-in only if something has been decided since the last one, and in the
;; second version all may be decided already. So looking at an argument counts as a decision.
(define (deciding g)
  (define (put-off all)
    (if (%pair? all) (%cons (%delay (λ () (if (either) (%abandon) (%car all)))) (put-off (%cdr all))) '()))
  (%if-used guarded
            (guarded (guarded-contract g) (guarded-blame g) (λ arguments (%apply (guarded-raw g) (put-off arguments))))
            g))

;; Marks a program whose own code may tell apart values that are equal.
(struct asks-identity ())

;; Induction: the two versions are taken to agree on the arguments of a recursive call, if both contracts
;; accept those. The first one's call has any outcome, and the same call of the second has that too.
;; Gives a function to call between the two, or false if the results could be told apart in other ways.
(define (matching-calls f rival)
  ;; A proof forgets all the cells that there are when it first forgets any, so these come after.
  (%forget #f)
  (define made (%new-cell '()))
  (define is-second (%new-cell #f))
  (define (is-plain? g)
    (define c (guarded-contract g))
    (and (%is-closure (guarded-raw g)) (arrow? c) (not (or (arrow-before c) (arrow-rest c))) (%null? (arrow-keywords c))
         (arrow-range c) (has-exactly? (arrow-range c) 1)
         (all? (λ (part) (eq? (true-kind part '()) 'plain)) (append (arrow-range c) (arrow-domains c)))))
  (define (pairwise? test a b)
    (if (%pair? a) (and (%pair? b) (test (%car a) (%car b)) (pairwise? test (%cdr a) (%cdr b))) (%null? b)))
  (define (accepts-all? g arguments)
    (%catch (pairwise? satisfies? (arrow-domains (guarded-contract g)) arguments) fault #f))
  (define (replayed outcome) (if (%pair? outcome) (%car outcome) (fail error "")))
  (define ((stand-in raw) arguments)
    (cond [(not (and (accepts-all? f arguments) (accepts-all? rival arguments))) (%apply raw arguments)]
          [(%read-cell is-second)
           (let ([earlier (findf (λ (it) (pairwise? (λ (a b) (%identical a b)) (%car it) arguments)) (%read-cell made))])
             (if earlier (replayed (%cdr earlier)) (%apply raw arguments)))]
          [else (let ([outcome (if (either) '() (list (monitor (%car (arrow-range (guarded-contract f))) (%any any) by-vetted-outsider)))])
                  (%write-cell made (%cons (%cons arguments outcome) (%read-cell made)))
                  (replayed outcome))]))
  (and (not (%if-used state #t (%if-used handler #t (%if-used asks-identity #t #f))))
       (all? (λ (g) (and (guarded? g) (is-plain? g))) (list f rival))
       (each (λ (g) (%specify (guarded-raw g) (stand-in (guarded-raw g)))) (list f rival))
       (λ () (%write-cell is-second #t))))

;; Structures of the two versions with one name and the same fields are one type.
(define (agree? a b)
  (cond [(or (%is-inert a) (%is-inert b)) (equal-or-alike? a b)]
        [(and (procedure? a) (procedure? b)) (%doubt "results that are functions are not compared") #t]
        [(and (%pair? a) (%pair? b))
         (and (agree? (%car a) (%car b)) (or (and (proving?) (%identical (%cdr a) (%cdr b))) (agree? (%cdr a) (%cdr b))))]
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
