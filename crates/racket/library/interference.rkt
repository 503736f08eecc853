;; Values that change while something depends on what they were: the strings that a client passed,
;; and the keys of tables.
;;
;; A search learns what a string holds only by comparing it. That knowledge lasts if the client
;; never has control again, or had none since the check of a contract. Otherwise a proof learns
;; nothing but the length, and a search for a witness, which changes no string, has a doubt.

;; Marks a search with an unknown client, and a program that looks at the characters of strings.
(struct attacked ())
(struct reads-strings ())

(define client-has-acted (%new-cell #f))
(define relies-on-client (%new-cell #f))

(define (doubt-client) (%doubt "the client was not made to change a string or key that it had passed"))

(define (client-acts!)
  (%if-used attacked
            (begin (%write-cell client-has-acted #t)
                   (when (and (seeking?) (%read-cell relies-on-client)) (doubt-client)))
            #f))

;; A proof reads the cell as all that it ever holds, and so learns of what the client does later.
(define (client-may-interfere?)
  (cond [(%if-used rivalled #t #f) #f]
        [(proving?) (%forget client-has-acted) (%read-cell client-has-acted)]
        [else (%write-cell relies-on-client #t)
              (when (%read-cell client-has-acted) (doubt-client))
              #f]))

(define (equal-despite-client? a b)
  (cond [(%if-used contract (handed-back? a b) #f) #t]
        [(not (and (%if-used reads-strings #t #f) (may-compare-strings? a b) (client-may-interfere?))) (equal-now? a b)]
        [(%is string a) (and (%is string b) (may-be-equal? a b))]
        [(%pair? a) (and (%pair? b) (equal-despite-client? (%car a) (%car b)) (equal-despite-client? (%cdr a) (%cdr b)))]
        [(or (%null? a) (%null? b) (%is string b)) (equal-now? a b)]
        [(either) (equal-now? a b) (%abandon)]
        [else (%any boolean)]))

(define (strings-equal? a b)
  (if (%if-used attacked (and (may-compare-strings? a b) (client-may-interfere?)) #f) (may-be-equal? a b) (%equal a b)))

(define (may-be-equal? a b) (and (= (%text-length a) (%text-length b)) (or (= (%text-length a) 0) (%any boolean))))

(define (may-compare-strings? a b)
  (cond [(%is-concrete a) (and (not (%is-concrete b)) (may-hold-string? a) (%is string data b))]
        [(%is-concrete b) (and (may-hold-string? b) (%is string data a))]
        [else (and (%is string data a) (%is string data b))]))

(define (may-hold-string? known)
  (cond [(not (%is data known)) (%is string known)]
        [(%pair? known) (or (may-hold-string? (%car known)) (may-hold-string? (%cdr known)))]
        [else (not (or (%null? known) (%void? known)))]))

;; Keys. Racket may not find one that was changed, or whose type gives equal instances two codes.

;; Each key that has cells, with what those held when it was put in a table.
(define watched-keys (%new-cell '()))

(define (contents-within v found)
  (cond [(%is-inert v) found]
        [(%is internal v)
         (let ([held (%read-cell v)])
           (if (and (%is data held) (keyword-entry v found)) found (contents-within held (%cons (%cons v held) found))))]
        [(%if-used table (map? v) #f) (%if-used table (contents-within (entries-listed v) found) #f)]
        [(not (%is data v)) found]
        [(%if-used guarded-cell (guarded-cell? v) #f) (%if-used guarded-cell (contents-within (guarded-cell-cell v) found) #f)]
        [(is-hashed-by-parts? v) (fold contents-within found (parts-of v))]
        [else found]))

(define (is-hashed-by-parts? v)
  (or (%is-transparent v) (%if-used table (table? v) #f) (%if-used equality-interface (own-comparison v) #f)))

(define (watch-key! key)
  (unless (proving?)
    (let ([contents (contents-within key '())])
      (when (%pair? contents) (%write-cell watched-keys (%cons (%cons key contents) (%read-cell watched-keys)))))))

(define (has-changed? key)
  (some? (λ (entry)
           (and (%identical key (%car entry))
                (not (all? (λ (old) (%identical (%read-cell (%car old)) (%cdr old))) (%cdr entry)))))
         (%read-cell watched-keys)))

(define (may-have-changed? key)
  (cond [(not (%is data key)) #f]
        [(%is-inert key) (and (not (%is-concrete key)) (%if-used attacked (is-clients-container? key) #f))]
        [(%pair? key) (or (may-have-changed? (%car key)) (may-have-changed? (%cdr key)))]
        [(proving?) (is-hashed-by-parts? key)]
        [else #f]))

(define (is-clients-container? key)
  (if (%pair? key)
      (or (may-have-changed? (%car key)) (and (proving?) (may-have-changed? (%cdr key))))
      (and (not (%null? key)) (client-may-interfere?))))

;; Whether Racket finds the stored key, given an equal one.
(define (is-found? stored key)
  (cond [(not (%is data stored)) #t]
        [(%if-used equality-interface (not (equal? (own-hash stored) (own-hash key))) #f)
         (%unsupported "a pair of equal keys with different hash codes")]
        [(%if-used searching (may-have-changed? stored) #f) (not (either))]
        [(%if-used state (has-changed? stored) #f) (%unsupported "a key that is changed while it is in a table")]
        [else #t]))
