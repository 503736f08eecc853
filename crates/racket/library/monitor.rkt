;; Checking values against contracts, and blaming the party at fault.
;;
;; In a search, what an outsider supplies is not checked but made to fit: a path on which it does
;; not is abandoned, and an unknown that nothing has looked at is only promised to fit.

;; A party's name is false for an outsider: the client, or an opaque export. A party with no place
;; is placed at each call that it makes.
(struct party (name place) #:rigid)
;; `supplier` answers for the value, and `user` for how it is used; `author` wrote the contract.
(struct blame (supplier user author subject) #:rigid)

(struct guarded callable (contract blame raw))
(struct exported (contract value blame))
(struct promised callable (contract) #:rigid)

(define (swapped b) (blame (blame-user b) (blame-supplier b) (blame-author b) (blame-subject b)))
(define (used-by user b) (blame (blame-supplier b) user (blame-author b) (blame-subject b)))

(define outsider (party #f #f))
;; For what is within a value whose contract's own code has already been tried.
(define by-vetted-outsider (blame outsider outsider outsider #t))

(define-inline (made-to-fit? b) (and (not (party-name (blame-supplier b))) (not (running?))))

(define (violate b problem v)
  (when (made-to-fit? b) (%abandon))
  (define culprit (blame-supplier b))
  (define message
    (if-running
        (format "~a breaks the contract of `~a`: ~a"
                (if (party-name culprit) (format "`~a`" (party-name culprit)) "the client")
                (blame-subject b)
                (format problem v))
        ""))
  (%throw contract (unmade-exception) message (party-place culprit)))

(define (unfit b v) (violate b "~e does not meet it" v))

;; The boundaries of modules and definitions

(define (%export v value name module place)
  (define c (coerce v))
  (define exporter (party module place))
  (define b (blame exporter exporter exporter name))
  (cond [(not (higher? c)) (exported any/c (monitor c value b) b)]
        [(or (made-to-fit? b) (not (signature? c)) (satisfies? c value)) (exported c value b)]
        [else (unfit b value)]))

(define (%import export importer)
  (monitor (exported-contract export)
           (exported-value export)
           (used-by (party importer (and (not importer) (%place))) (exported-blame export))))

(define (guard-definition c value name module place)
  (define definer (party (%text-as string name) place))
  (monitor (coerce c) value (blame definer (party module #f) definer name)))

;; A function that `define/contract` guards blames its own module for a bad call, even a client's.
(define (as-called-by-client f)
  (if (and (guarded? f) (string? (party-name (blame-supplier (guarded-blame f))))
           (not (party-place (blame-user (guarded-blame f)))))
      (guarded (guarded-contract f) (used-by outsider (guarded-blame f)) (guarded-raw f))
      f))

;; As far as can be told without wrapping anything.
(define (satisfies? c v)
  (cond [(test-contract? c) ((test-contract-test c) v)]
        [(or (any-contract? c) (promised-to-meet? v c)) #t]
        [else
         (dispatch c
           [all-contract (all? (λ (part) (satisfies? part v)) (all-contract-parts c))]
           [choice-contract (some? (λ (part) (satisfies? part v)) (choice-contract-parts c))]
           [list-contract (and (or (plain? c) (list? v)) (elements-satisfy? c v))]
           [pair-contract (and (%pair? v)
                               (satisfies? (pair-contract-first c) (%car v))
                               (satisfies? (pair-contract-rest c) (%cdr v)))]
           [late-contract (satisfies? (unfolded c) v)]
           [container-contract (and ((container-contract-test c) v) (contents-satisfy? c v))]
           [wrapping-contract ((wrapping-contract-test c) v)]
           [else (and (procedure? v) (signature-fits? c v))])]))

(define (elements-satisfy? c v)
  (cond [(promised-to-meet? v c) #t]
        [(%pair? v) (and (satisfies? (list-contract-element c) (%car v)) (elements-satisfy? c (%cdr v)))]
        [else (%null? v)]))

(define (contents-satisfy? c v)
  (define verdict (%new-cell #t))
  ((container-contract-watch c)
   v
   (λ (part slot)
     (when (and (%read-cell verdict) (not (satisfies? part (slot-ref slot)))) (%write-cell verdict #f))
     slot))
  (%read-cell verdict))

(define (signature-fits? c f)
  (%is-closure f)
  (define keywords (keywords-of f))
  (and (takes-all? f (signature-mask c))
       (all? (λ (keyword) (memq keyword (signature-required c))) (%car keywords))
       (or (not (%cdr keywords)) (all? (λ (keyword) (memq keyword (%cdr keywords))) (signature-allowed c)))
       #t))

(define (monitor c v b)
  (cond [(any-contract? c) v]
        [(made-to-fit? b) (%if-used searching (fit c v b) v)]
        [(higher? c) (descend c v b)]
        [(satisfies? c v) v]
        [else (unfit b v)]))

;; Checks the top of a value, and monitors its parts.
(define (descend c v b)
  (dispatch c
    [all-contract (monitor-all c (all-contract-parts c) v b)]
    [choice-contract (monitor-choice c (choice-contract-parts c) v b)]
    [list-contract (cond [(%null? v) v]
                         [(not (%pair? v)) (unfit b v)]
                         [(made-to-fit? b)
                          (let ([rest (monitor c (%cdr v) b)]) (%cons (monitor (list-contract-element c) (%car v) b) rest))]
                         [(list? v) (monitor-elements (list-contract-element c) v b)]
                         [else (unfit b v)])]
    [pair-contract (if (%pair? v)
                       (let ([first (monitor (pair-contract-first c) (%car v) b)])
                         (%cons first (monitor (pair-contract-rest c) (%cdr v) b)))
                       (unfit b v))]
    [late-contract (monitor (unfolded c) v b)]
    [container-contract (if ((container-contract-test c) v)
                            ((container-contract-watch c) v (λ (part slot) (monitor-slot c part slot b (is-checked-late? c v b))))
                            (unfit b v))]
    [wrapping-contract (if (satisfies? c v) ((wrapping-contract-wrap c) v b) (unfit b v))]
    [else (cond [(not (satisfies? c v)) (unfit b v)]
                [(%if-used procedure-property (may-be-instance? v) #f) (%unsupported "a structure under a contract for functions")]
                [else (guarded c b v)])]))

;; Racket's wrapper would be an instance too.
(define (may-be-instance? f)
  (or (users-instance? f) (%if-used own-properties (%if-used unknown-function (and (unknown-function? f) (either)) #f) #f)))

(define (monitor-all whole parts v b)
  (if (%null? parts) v (monitor-all whole (%cdr parts) (monitor (%car parts) v b) b)))

(define (monitor-elements c l b)
  (if (%pair? l) (let ([first (monitor c (%car l) b)]) (%cons first (monitor-elements c (%cdr l) b))) '()))

(define (monitor-choice whole parts v b)
  (cond [(%null? parts) (unfit b v)]
        [(%null? (%cdr parts)) (monitor (%car parts) v b)]
        [(not (satisfies? (%car parts) v)) (monitor-choice whole (%cdr parts) v b)]
        [(not (higher? (%car parts))) v]
        [(some? (λ (other) (satisfies? other v)) (%cdr parts)) (violate b "~e fits two of its alternatives" v)]
        [else (monitor (%car parts) v b)]))

;; Racket looks at the entries of a mutable table only as they are used.
(define-inline (is-checked-late? c v b) (%if-used table (and (table? v) (higher? c) (not (made-to-fit? b))) #f))

;; A mutable slot is checked now if that needs no wrapping, and at each use if the contract lasts.
(define (monitor-slot whole c slot b is-late)
  (cond [(not (%if-used state (mutable-slot? slot) #f)) (monitor c (%if-used table (entries-listed slot) slot) b)]
        [else (unless (or is-late (higher? c)) (monitor c (slot-ref slot) b))
              (if (higher? whole) (%if-used state (guarded-cell c b slot) slot) slot)]))

(define (read-guarded slot)
  (monitor (guarded-cell-contract slot) (slot-ref (guarded-cell-cell slot)) (guarded-cell-blame slot)))

(define (write-guarded slot v)
  (set-slot! (guarded-cell-cell slot) (monitor (guarded-cell-contract slot) v (swapped (guarded-cell-blame slot)))))

;; Calls

(define (call-guarded c b raw keywords arguments)
  (define user (blame-user b))
  (define caller (swapped (if (party-place user) b (used-by (party (party-name user) (%place)) b))))
  (cond [(not (accepts-list? (signature-mask c) arguments))
         ;; The function's own arity is tested before its contract's.
         (when (and (party-name user) (not (takes? raw (length arguments)))) (refuse-arity))
         (violate caller "the number of the arguments ~e is wrong" arguments)]
        [(not (keywords-fit? (signature-required c) (signature-allowed c) keywords))
         (violate caller "the keywords of ~e are wrong" keywords)]
        [else
         (dispatch c
           [arrow (call-arrow c b caller raw keywords arguments)]
           [dependent-arrow (call-dependent c b caller raw keywords arguments)]
           [else (let ([fitting (findf (λ (it) (accepts-list? (signature-mask it) arguments)) (arrow-cases-cases c))])
                   (%if-used arrow (call-arrow fitting b caller raw keywords arguments) #f))])]))

;; An unknown function is told how many values to give, or false for any number.
(define-inline (call-raw raw keywords arguments count)
  (if (%if-used unknown-function (unknown-function? raw) #f)
      (%if-used unknown-function (answer raw keywords arguments count) #f)
      (%results (if (%is-closure raw) (%apply raw arguments) (call-with-keywords raw keywords arguments)))))

(define-inline (call-fully raw keywords arguments count)
  (%results (if (%null? keywords) (call-raw raw '() arguments count) (call-with-keywords raw keywords arguments))))

(define (monitor-arguments c domains arguments b)
  (cond [(%null? domains) (if (arrow-rest c) (monitor (arrow-rest c) arguments b) '())]
        [(%pair? arguments)
         (let ([first (monitor (%car domains) (%car arguments) b)])
           (%cons first (monitor-arguments c (%cdr domains) (%cdr arguments) b)))]
        [else '()]))

(define (counted-results results count b)
  (let ([all (results->list results)])
    (if (has-exactly? all count) all (violate b "the number of the results ~e is wrong" all))))

(define-inline (as-results all) (%if-used multiple (list->results all) (%car all)))

(define (call-arrow c b caller raw keywords arguments)
  (unless (or (not (arrow-before c)) ((arrow-before c))) (violate caller "its precondition is ~a" #f))
  (define checked (monitor-arguments c (arrow-domains c) arguments caller))
  (define named
    (if (%null? keywords)
        '()
        (each (λ (entry) (%cons (%car entry) (monitor (%cdr (keyword-entry (%car entry) (arrow-keywords c))) (%cdr entry) caller)))
              keywords)))
  (define range (arrow-range c))
  (if range
      (let* ([count (length range)]
             [results (counted-results (%results (call-fully raw named checked count)) count b)]
             [results (monitor-each c range results b)])
        (unless (or (not (arrow-after c)) ((arrow-after c))) (violate b "its postcondition is ~a" #f))
        (as-results results))
      (call-fully raw named checked #f)))

(define (monitor-each whole contracts all b)
  (if (%null? contracts)
      '()
      (let ([first (monitor (%car contracts) (%car all) b)])
        (%cons first (monitor-each whole (%cdr contracts) (%cdr all) b)))))

;; Gives the values by place, and by name as later contracts see them: those answer for their use.
(define (monitor-slots whole slots given by-name b)
  (if (%null? slots)
      (%cons given by-name)
      (let* ([s (%car slots)] [entry (and (slot-place s) (keyword-entry (slot-place s) given))])
        (define (computed)
          (apply-any (slot-contract s) (each (λ (name) (%cdr (keyword-entry name by-name))) (slot-needs s))))
        (cond [(not (slot-place s))
               (unless (computed) (violate b "its condition is ~a" #f))
               (monitor-slots whole (%cdr slots) given by-name b)]
              [(not entry)
               (monitor-slots whole (%cdr slots) given (%cons (%cons (slot-name s) the-unsupplied-arg) by-name) b)]
              [else
               (let* ([c (if (slot-needs s) (coerce (computed)) (slot-contract s))]
                      [checked (monitor c (%cdr entry) b)]
                      [seen (if (higher? c) (monitor c (%cdr entry) (used-by (blame-author b) b)) checked)])
                 (monitor-slots whole
                                (%cdr slots)
                                (%cons (%cons (slot-place s) checked) given)
                                (%cons (%cons (slot-name s) seen) by-name)
                                b))]))))

(define (by-position all at count)
  (if (and (< at count) (%pair? all))
      (%cons (%cons at (%car all)) (by-position (%cdr all) (+ at 1) count))
      (list (%cons 'rest all))))

(define (from-positions given at)
  (let ([entry (keyword-entry at given)])
    (if entry (%cons (%cdr entry) (from-positions given (+ at 1))) (%cdr (keyword-entry 'rest given)))))

(define (call-dependent c b caller raw keywords arguments)
  (define before
    (monitor-slots c (dependent-arrow-arguments c) (append keywords (by-position arguments 0 (dependent-arrow-count c))) '() caller))
  (define named (each (λ (entry) (keyword-entry (%car entry) (%car before))) keywords))
  (define count (dependent-arrow-result-count c))
  (define results (%results (call-fully raw named (from-positions (%car before) 0) count)))
  (if count
      (let ([given (by-position (counted-results results count b) 0 count)])
        (as-results (from-positions (%car (monitor-slots c (dependent-arrow-results c) given (%cdr before) b)) 0)))
      results))

;; Making an outsider's values fit

(define (promised-to-meet? v c)
  (%if-used promised
            (let ([pending (%pending v)])
              (and (promised? pending) (implies? (promised-contract pending) c) (not (may-cease-to-hold? c))))
            #f))

(define (promises-list? pending) (and (promised? pending) (list-contract? (promised-contract pending))))

(define (may-cease-to-hold? c)
  (%if-used attacked (%if-used reads-strings (and (not (eq? (true-kind c '()) 'plain)) (client-may-interfere?)) #f) #f))

(define (implies? known c)
  (cond [(or (any-contract? c) (%identical known c)) #t]
        [(list-contract? known) (and (list-contract? c) (implies? (list-contract-element known) (list-contract-element c)))]
        [else (and (test-contract? known) (test-contract? c) (plain? c)
                   (%identical (test-contract-test known) (test-contract-test c)))]))

;; A recursive contract is as its unfolding is.
(define (true-kind c within)
  (define (of-all parts) (fold (λ (part kind) (worst-kind (true-kind part within) kind)) 'plain parts))
  (if (plain? c)
      'plain
      (%if-used late-contract
                (dispatch c
                  [all-contract (of-all (all-contract-parts c))]
                  [choice-contract (of-all (choice-contract-parts c))]
                  [list-contract (of-all (list (list-contract-element c)))]
                  [pair-contract (of-all (list (pair-contract-first c) (pair-contract-rest c)))]
                  [late-contract (if (memq (late-contract-place c) within)
                                     'plain
                                     (true-kind (unfolded c) (%cons (late-contract-place c) within)))]
                  [container-contract (%if-used state (contract-kind c) (of-all (container-contract-parts c)))]
                  [else (contract-kind c)])
                (contract-kind c))))

(define-inline (promise! v c) (%become v (promised c)) v)

;; The user's predicates may fail, or read what changes. So they are put off only in a program
;; without state, and only beside a path that tries them at once.
(define (fit c v b)
  (define is-fresh (%identical (%pending v) #t))
  (cond [(test-contract? c) (fit-test c v)]
        [(promised-to-meet? v c) v]
        [(signature? c)
         (when (or is-fresh (%is function v))
           (%become v (λ () (new-unknown-function (signature-mask c) (%pair? (signature-allowed c))))))
         (descend c v b)]
        [(not is-fresh) (fit-top c v b)]
        [else
         (case (true-kind c '())
           [(plain) (promise! v c)]
           [(flat) (cond [(%if-used state #t #f) (fit-top c v b)]
                         [(%identical (blame-subject b) #t) (promise! v c)]
                         [(not (or (list-contract? c) (late-contract? c))) (fit-top c v b)]
                         [(either) (let ([fitted (fit-top c v b)]) (if (proving?) (%abandon) fitted))]
                         [else (promise! v c)])]
           [else (fit-top c v b)])]))

;; One of Racket's own predicates that refuses a value rejects it.
(define (fit-test c v)
  (if (if (plain? c) (%catch ((test-contract-test c) v) fault #f) ((test-contract-test c) v)) v (%abandon)))

(define (fit-top c v b)
  (define fitted
    (if (and (choice-contract? c) (eq? (true-kind c '()) 'plain))
        (let ([parts (choice-contract-parts c)]) (monitor (list-ref parts (%choose (length parts))) v b))
        (descend c v b)))
  ;; A proof learns what a summarised call found only from its result.
  (if (or (higher? c) (and (proving?) (not (container-contract? c)))) fitted v))

(define (keep-promise pending) (fit-top (promised-contract pending) (%any any) by-vetted-outsider))
