;; The unknown client: any program that uses the exports, and breaks no contract itself.
;;
;; A search for a witness acts step by step, and notes each step:
;;
;;   (call id within callee subject keywords arguments)   (return id are-several)
;;   (function f arity takes-keywords)   (enter id f arguments)   (leave id results)   (raise id v)
;;   (made v maker operands)   (known v path)   (hole index v)   (opaque index v)   (postponed v)
;;   (takes f count)   (derived v parent operands properties)   (within part whole offset)
;;
;; `within` is the id of an `enter`, 0 at the top, or false for a call that only makes a value. A
;; path is `(export index)`, `(result id)`, `(argument id index)`, a name, or a name and paths.
;;
;; A proof tries each thing that the client could do with a value on a side path, and lets the main
;; path go on with the cells that the value reaches holding anything that they ever do.

(struct searching ())
(struct pure-callbacks ())
(struct pooling ())

;; Each export is `(index . function that gives it)`; the constants are those that a module computes.
;; Each recipe is `(tag constructor is-pooled is-open has-escaped)`, and each accessor
;; `(index predicate accessor)`.
(struct world (exports constants recipes accessors))
(define (as-code datum) (list '%code datum))

(define current-world (%new-cell #f))
(define last-id (%new-cell 0))
;; In a search, the handles that the client has. In a proof, any instance that it has.
(define pool (%new-cell '()))

(struct handle (value path is-quiet))

(define (fresh-id)
  (and (seeking?) (let ([id (+ (%read-cell last-id) 1)]) (%write-cell last-id id) id)))

(define (one-of all) (list-ref all (%choose (length all))))
(define (unknowns count) (if (%identical count 0) '() (%cons (%any any) (unknowns (- count 1)))))

;; What fails here belongs to another entry.
(define-syntax-rule (quietly body) (%catch body fault (%abandon)))

;; The client's functions

;; The arity is a mask, or for each small count an unknown that says whether it is taken.
(struct unknown-function callable (arity takes-keywords answers))

(define (new-unknown-function arity takes-keywords)
  (define f (unknown-function arity takes-keywords (%if-used pure-callbacks (%new-cell '()) #f)))
  (%note (list 'function f arity takes-keywords))
  f)

(define (make-unknown-function) (new-unknown-function (unknowns 6) #t))

;; A function may take more than its contract asks.
(define (unknown-takes? f count)
  (define arity (unknown-function-arity f))
  (cond [(%is integer arity) (or (accepts? arity count) (and (either) (%note (list 'takes f count)) #t))]
        [(< count 6) (and (list-ref arity count) #t)]
        [else (not (either))]))

(define (unknown-mask f heeds-contracts)
  (if (and (%is integer (unknown-function-arity f)) (or heeds-contracts (not (either))))
      (unknown-function-arity f)
      (%unsupported "asking for the whole arity of a client's function")))

(define (unknown-takes-all? f mask)
  (define arity (unknown-function-arity f))
  (or (and (%is integer arity) (covers? arity mask))
      (all? (λ (count) (or (not (accepts? mask count)) (unknown-takes? f count))) '(0 1 2 3 4 5 6))))

(define (call-unknown f keywords arguments)
  (define arity (unknown-function-arity f))
  (cond [(not (if (%is integer arity) (accepts-list? arity arguments) (unknown-takes? f (length arguments))))
         (refuse-arity)]
        [(and (%pair? keywords) (not (%is integer arity)) (either)) (refuse-keywords)]
        [else (answer f keywords arguments #f)]))

(define (answer f keywords arguments count)
  (define id (fresh-id))
  (%note (list 'enter id f arguments))
  (client-acts!)
  (if (proving?)
      (offer (if (%null? keywords) arguments (%cons keywords arguments)))
      (explore (append* (map (λ (v at) (handles-in v (list 'argument id at) #f)) arguments (range (length arguments))))
               id))
  (%if-used handler (when (either) (raise-as-client id)) #f)
  (define results (%if-used pure-callbacks (remembered f (%cons keywords arguments) count) (unknown-results count)))
  (%note (list 'leave id results))
  (%if-used attacked (if results (list->results results) (any-number-of-values)) (as-results results)))

;; False for any number of values.
(define (unknown-results count)
  (cond [count (unknowns count)]
        [(not (%if-used attacked (either) #f)) (unknowns 1)]
        [(proving?) #f]
        [else (%doubt "a client's function was made to give no more than two values") (unknowns (if (either) 0 2))]))

(define (remembered f question count)
  (define earlier (assoc question (%read-cell (unknown-function-answers f))))
  (if earlier
      (%cdr earlier)
      (let ([results (unknown-results count)] [cell (unknown-function-answers f)])
        (%write-cell cell (%cons (%cons question results) (%read-cell cell)))
        results)))

(define (raise-as-client id)
  (define v (%any any))
  (%note (list 'raise id v))
  (%throw error (raised-by-client v) "" #f))

;; One thing that the client can do with a value. Gives the results, and their path.

(define (perform within callee-path callee subject keywords arguments)
  (define id (fresh-id))
  (%note (list 'call id within callee-path (and subject (%cdr subject)) keywords arguments))
  (define results
    (%results (call-with-keywords callee keywords (if subject (%cons (%car subject) arguments) arguments))))
  (%note (list 'return id (packed? results)))
  (%cons (if (packed? results) (parts-of results) results) (list 'result id)))

(define (arguments-for mask)
  (cond [(%identical mask 0) (%abandon)]
        [(%identical mask -1) (if (proving?) (%delay unknown-list) (some-unknowns))]
        [(and (odd-mask? mask) (or (%identical mask 1) (not (either)))) '()]
        [else (%cons (%any any) (arguments-for (halved mask)))]))

(define (keywords-for f)
  (define keywords (keywords-of f))
  (unless (%cdr keywords) (%doubt "a function that takes any keyword is given only those that it requires"))
  (each (λ (keyword) (%cons keyword (%any any)))
        (filter (λ (keyword) (or (memq keyword (%car keywords)) (either))) (or (%cdr keywords) (%car keywords)))))

(define (call-freely f path within)
  (define keywords (keywords-for f))
  (perform within path (%if-used guarded (as-called-by-client f) f) #f keywords (arguments-for (mask-of f #t))))

(define (usable-function? v)
  (and (procedure? v) (not (unknown-function? v)) (not (%if-used contract (%is-data contract v) #f))))

(define-inline (use-container v path within)
  (let ([on (λ (name f . arguments) (perform within name f (%cons v path) '() arguments))]
        [writes? (λ (slot) (and (mutable-slot? slot) (either)))])
    (dispatch v
      [a-box (if (writes? (a-box-slot v)) (on 'set-box! set-box! (%any any)) (on 'unbox unbox))]
      [a-vector (let ([at (need-index-from-client)])
                  (unless (< at (vector-length v)) (%abandon))
                  (if (and (mutable-vector? v) (either)) (on 'vector-set! vector-set! at (%any any)) (on 'vector-ref vector-ref at)))]
      [a-bytes (let ([at (need-index-from-client)])
                 (unless (and (< at (bytes-length v)) (not (immutable? v))) (%abandon))
                 (on 'bytes-set! bytes-set! at (unknown-byte)))]
      [mpair (case (%choose 4)
               [(0) (on 'mcar mcar)]
               [(1) (on 'mcdr mcdr)]
               [(2) (on 'set-mcar! set-mcar! (%any any))]
               [else (on 'set-mcdr! set-mcdr! (%any any))])]
      [table (cond [(not (writes? (table-slot v))) (on 'hash->list (λ (h is-sorted) (if (proving?) (entries-of h) (hash->list h #t))) #t)]
                   [(proving?) (on 'hash-set! change-any-entry!)]
                   [(either) (on 'hash-remove! hash-remove! (%any any))]
                   [else (on 'hash-set! hash-set! (%any any) (%any any))])]
      [a-set (cond [(not (writes? (table-slot (a-set-table v)))) (on 'set->list elements-of)]
                   [(proving?) (on 'set-add! (λ (s) (change-any-entry! (a-set-table s))))]
                   [(either) (on 'set-remove! set-remove! (%any any))]
                   [else (on 'set-add! set-add! (%any any))])]
      [contract (on 'contract attach-as-client (%any any) 'client 'client)]
      [promise (on 'force force)]
      [lazy-pair (if (either) (on 'stream-rest stream-rest) (on 'stream-first stream-first))]
      [a-sequence (on 'sequence-ref sequence-ref-or-abandon (need-index-from-client))]
      [else (%abandon)])))

;; A proof need not compare keys to see that the client may add an entry, or remove any.
(define (change-any-entry! h)
  (define (without-one entries)
    (cond [(%null? entries) (%abandon)] [(either) (%cons (%car entries) (without-one (%cdr entries)))] [else (%cdr entries)]))
  (change-table! h (if (either) (without-one (entries-of h)) (%cons (%cons (%any any) (%any any)) (entries-of h)))))

;; Only the contract's own code is the module's.
(define (attach-as-client c v supplier user) (monitor c v (blame outsider outsider (party 'author (%place)) 'contract)))

(define (sequence-ref-or-abandon s index)
  (let next ([at (sequence-start s)] [left index])
    (cond [(not (cursor-more? at)) (%abandon)]
          [(<= left 0) (cursor-value at)]
          [else (next (cursor-next at) (- left 1))])))

(define (ways-into instance)
  (append (filter (λ (accessor) ((cadr accessor) instance)) (world-accessors (the-world)))
          (if (%is-transparent instance) '(struct->list) '())
          (if (and (%if-used sequence-property #t #f) (property-of prop:sequence instance)) '(sequence-ref) '())
          (if (custom-writer instance) '(~a ~s ~v) '())
          (if (%if-used equality-interface (own-comparison instance) #f) '(equal? equal-hash-code) '())
          (if (usable-function? instance) '(call) '())))

(define (the-world) (or (%read-cell current-world) (world '() '() '() '())))

(define (use v path within)
  (cond [(%is-users v)
         (let ([way (one-of (ways-into v))] [subject (%cons v path)])
           (case way
             [(call) (call-freely v path within)]
             [(struct->list) (perform within way fields-of subject '() '())]
             [(~a ~s ~v)
              (perform within way (λ (v) (custom-text v (case way [(~a) 'display] [(~s) 'write] [else 'print])) #f) subject '() '())]
             [(equal?) (%if-used equality-interface (perform within way (λ (a b) (equal-by-parts? a b)) subject '() (unknowns 1)) #f)]
             [(equal-hash-code) (%if-used equality-interface (perform within way own-hash subject '() '()) #f)]
             [(sequence-ref)
              (%if-used sequence-property (perform within way sequence-ref-or-abandon subject '() (list (need-index-from-client))) #f)]
             [else (perform within (list 'export (car way)) (caddr way) subject '() '())]))]
        [(usable-function? v) (call-freely v path within)]
        [else (use-container v path within)]))

;; In a proof

(define (offer v)
  (unless (%is-inert v)
    (%if-used state (%forget v) #f)
    (when (either) (probe v) (%abandon))
    (%if-used handler (when (either) (probe-later v)) #f)))

;; The client may keep a value until the module's handlers are gone. None sees into a delayed value.
(define (probe-later v) (when (%delay (λ () (as-client (λ () (probe v))) (%abandon))) (%abandon)))

;; A function under another contract is followed exactly, and not summarised with this one.
(define-inline (probe v) (probe-under (%if-used guarded (and (guarded? v) (guarded-contract v)) #f) v))

(define (probe-under c v)
  (cond [(or (%is-inert v) (not (%is data function v)) (%is-inert v)) (%void)]
        [(%pair? v) (let ([part (if (either) (%cdr v) (%car v))]) (unless (%is-inert part) (probe part)))]
        [else (%if-used pooling (when (%is-users v) (%write-cell pool v)) #f)
              (let ([results (%car (use v #f #f))])
                (unless (%is-inert results)
                  (client-acts!)
                  (%if-used state (%forget results) #f)
                  ;; A recursion is summarised only once it has decided something.
                  (when (and c (%if-used guarded (and (guarded? results) (%identical (guarded-contract results) c)) #f) (either))
                    (%abandon))
                  (probe results)))]))

;; In a search for a witness

(define (handles-in v path is-quiet)
  (cond [(or (%is-inert v) (not (%is data function v))) '()]
        [(%pair? v)
         (append (handles-in (%car v) (list 'car path) is-quiet) (handles-in (%cdr v) (list 'cdr path) is-quiet))]
        [(unknown-function? v) '()]
        [else (%note (list 'known v path)) (list (handle v path is-quiet))]))

(define (use-handle h within)
  (define (act) (use (handle-value h) (handle-path h) within))
  (define outcome (if (handle-is-quiet h) (quietly (act)) (act)))
  (handles-in (%car outcome) (%cdr outcome) (handle-is-quiet h)))

;; Whether it matters when a call is made.
(define-syntax-rule (if-timed then otherwise) (%if-used state then (%if-used handler then otherwise)))

(define (keep! handles)
  (when (if-timed #t (%if-used pooling #t #f)) (%write-cell pool (append handles (%read-cell pool)))))

;; Otherwise only a chain of calls can do what a single one cannot.
(define (explore handles within)
  (keep! handles)
  (define usable (if-timed (%read-cell pool) (filter has-use? handles)))
  (when (and (%pair? usable) (either))
    (client-acts!)
    (explore (use-handle (one-of usable) within) within)))

(define (has-use? h) (or (not (%is-users (handle-value h))) (%pair? (ways-into (handle-value h)))))

(define (export-handles export)
  (handles-in (quietly ((%cdr export))) (list 'export (%car export)) #t))

;; Values that the client makes

(define (held tag)
  (filter (λ (v) (and (%is data v) (%identical (%tag-of v) tag))) (each handle-value (%read-cell pool))))

;; A new container, or one that the client has already.
(define (make-container tag name make operands)
  (if (and (seeking?) (%pair? (held tag)) (either))
      (one-of (held tag))
      (let ([made (apply-any make operands)])
        (%note (list 'made made name operands))
        (if (proving?) (give-away made) (keep! (list (handle made (list 'made made) #f))))
        made)))

;; Whatever the client made, it may have changed.
(define (give-away made)
  (%forget made)
  (when (either) (probe made) (%abandon)))

(define (make-instance tag count make-blank)
  (uses pooling)
  (define recipe (assv tag (world-recipes (the-world))))
  (define ways
    (if recipe
        (append (if (and (seeking?) (%pair? (held tag))) '(held) '())
                (if (and (cadr recipe) (not (and (proving?) (caddr recipe)))) '(construct) '())
                (if (cadddr recipe) '(blank) '())
                (if (last recipe) (if (proving?) '(blank) '(unread)) '())
                (if (caddr recipe) (if (proving?) '(pooled) '(obtain)) '()))
        '(blank)))
  (define (checked v) (if (and (%is data v) (%identical (%tag-of v) tag)) v (%abandon)))
  (define (among handles) (checked (handle-value (one-of handles))))
  (case (one-of ways)
    [(held) (one-of (held tag))]
    [(unread) (%doubt "a form that is not read may make or change an instance of a structure") (%abandon)]
    [(pooled) (client-acts!) (checked (%read-cell pool))]
    [(blank) (let ([made (make-blank)])
               (%note (list 'made made (%text-as symbol (%constructor-name made))
                            (each slot-ref (take (parts-of made) count))))
               (%if-used state (%forget made) #f)
               made)]
    [(construct) (let* ([index (cadr recipe)] [constructor ((%cdr (assv index (world-exports (the-world)))))]
                        [outcome (quietly (call-freely constructor (list 'export index) #f))])
                   (client-acts!)
                   (when (seeking?) (keep! (handles-in (%car outcome) (%cdr outcome) #t)))
                   (%car outcome))]
    [else (client-acts!)
          (let obtain ([handles (export-handles (one-of (filter-producers (world-exports (the-world)))))])
            (define fitting (filter (λ (h) (and (%is data (handle-value h)) (%identical (%tag-of (handle-value h)) tag))) handles))
            (if (%pair? fitting)
                (begin (keep! fitting) (among fitting))
                (obtain (use-handle (one-of (filter has-use? handles)) #f))))]))

;; Leaves out the functions whose contracts allow only a number, a boolean or the like.
(define (filter-producers exports)
  (define (only-atoms? c)
    (and (test-contract? c)
         (memq (test-contract-test c) (list boolean? void? number? real? integer? exact-integer? natural? string? symbol?))))
  (filter (λ (export)
            (define v (quietly ((%cdr export))))
            (not (%if-used arrow
                           (and (guarded? v) (arrow? (guarded-contract v)) (arrow-range (guarded-contract v))
                                (all? only-atoms? (arrow-range (guarded-contract v))))
                           #f)))
          exports))

;; Whether one of two values is a contract of the module's, which the client passed as the other.
(define (handed-back? a b)
  (define (is-clients? v) (and (not (%is-concrete v)) (%is data function v) (or (%is-inert v) (unknown-function? v))))
  (define (becomes? v c)
    (and (is-clients? v)
         (either)
         (or (proving?)
             (let ([export (findf (λ (it) (%identical ((%cdr it)) c)) (world-constants (the-world)))])
               (unless export (%doubt "the client was made to hand back only contracts that are exported") (%abandon))
               (%note (list 'known c (list 'export (%car export))))
               (%become v (λ () c))
               (or (%is-data contract v) (%abandon))))))
  (cond [(%is-data contract a) (becomes? b a)] [(%is-data contract b) (becomes? a b)] [else #f]))

;; Opaque exports, and the holes of a given expression

(define (%opaque index mask)
  (uses attacked)
  (define v (if mask (new-unknown-function mask #f) (%any any)))
  (%note (list 'opaque index v))
  v)

(define (%hole index) (uses attacked) (let ([v (%any any)]) (%note (list 'hole index v)) v))

;; Induction

;; Within the entry, a recursive call whose arguments meet the domain is one more call by a client.
(define (specify-recursion f)
  (define c (guarded-contract f))
  (define (admits? domain v)
    (if (higher? domain)
        (and (guarded? v) (%identical (guarded-contract v) domain) (made-to-fit? (guarded-blame v)))
        (%catch (satisfies? domain v) fault #f)))
  (define domains
    (dispatch c
      [arrow (and (not (arrow-before c)) (not (arrow-rest c)) (arrow-domains c))]
      [dependent-arrow (let ([slots (dependent-arrow-arguments c)])
                         (and (all? (λ (s) (and (not (slot-needs s)) (%is integer (slot-place s)))) slots)
                              (each slot-contract slots)))]
      [else #f]))
  (define raw (guarded-raw f))
  (define assumed (blame outsider (blame-supplier (guarded-blame f)) (blame-author (guarded-blame f)) #f))
  (define counts-results (dispatch c [arrow (arrow-range c)] [dependent-arrow (dependent-arrow-result-count c)] [else #f]))
  (when (and domains (%null? (signature-required c)) counts-results)
    (%specify raw
              (λ (arguments)
                (if (let next ([domains domains] [left arguments])
                      (if (%pair? left)
                          (and (%pair? domains) (admits? (%car domains) (%car left)) (next (%cdr domains) (%cdr left)))
                          (%null? domains)))
                    (call-guarded c assumed (unknown-function -1 #f (%if-used pure-callbacks (%new-cell '()) #f)) '() arguments)
                    (%apply raw arguments))))))

;; The entry

(define (attack entry index)
  (define path (list 'export index))
  (uses attacked)
  (cond [(proving?) (%if-used guarded (when (guarded? entry) (specify-recursion entry)) #f)
                    (probe (%if-used rivalled entry (noting-acceptance entry)))]
        [(usable-function? entry) (explore (use-handle (handle (%if-used rivalled entry (noting-acceptance entry)) path #f) 0) 0)]
        [else (explore (handles-in (noting-acceptance entry) path #f) 0)]))

;; A proof is vacuous unless some call gets past the entry's contract.
(define (noting-acceptance entry)
  (define (noting raw)
    (if (%is-closure raw)
        (λ arguments (%accepted) (%apply raw arguments))
        (mimic raw (λ (keywords arguments) (%accepted) (call-with-keywords raw keywords arguments)))))
  (if (%if-used guarded (guarded? entry) #f)
      (%if-used guarded (guarded (guarded-contract entry) (guarded-blame entry) (noting (guarded-raw entry))) #f)
      (begin (%accepted) entry)))

;; Earlier calls matter only through the state of globals, and through the instances that they give.
(define (%client the-world has-globals act)
  (uses searching)
  (when (and has-globals (%if-used state #t #f)) (client-acts!))
  (%write-cell current-world the-world)
  (define exports (world-exports the-world))
  (cond [(not (or has-globals (%if-used pooling #t #f))) #f]
        [(seeking?) (%if-used state (explore (append-map export-handles exports) 0) #f)]
        [(%if-used state #t (and (%if-used pooling #t #f) (some? caddr (world-recipes the-world))))
         (%forget #f)
         (when (and (%pair? exports) (either))
           (quietly (let ([v ((%cdr (one-of exports)))]) (%forget v) (probe v)))
           (%abandon))])
  (%if-used handler (as-client act) (act))
  (%void))

(define (as-client act)
  (%catch (act) fault (if (raised-by-client? (%payload fault #f)) (%abandon) (%rethrow fault))))
