;; Properties of structure types, prefabs, and looking into instances.

(provide make-struct-type-property prop:procedure prop:custom-write prop:sequence prop:equal+hash
         prop:custom-print-quotable gen:custom-write gen:equal+hash struct? struct->vector struct->list
         make-prefab-struct)

;; `methods` are those of a generic interface, each with its parameters.
(struct property (name guard methods))

;; Marks a program that defines a property or an interface.
(struct defines-properties ())
(define (new-property name guard methods) (uses defines-properties) (property name guard methods))
(struct procedure-property ())
;; Marks a program that gives a structure of its own some property.
(struct own-properties ())
(struct equality-interface ())
(struct writing-interface ())

(define prop:procedure (begin (uses procedure-property) (property 'procedure #f #f)))
(define prop:sequence (begin (uses sequence-property) (property 'sequence #f #f)))
(define prop:custom-print-quotable (property 'custom-print-quotable #f #f))
(define prop:custom-write (begin (uses writing-interface) (property 'custom-write #f #f)))
(define gen:custom-write (begin (uses writing-interface) (property 'custom-write #f #f)))
(define prop:equal+hash (begin (uses own-equality) (uses equality-interface) (property 'equal+hash #f #f)))
(define gen:equal+hash (begin (uses own-equality) (uses equality-interface) (property 'equal+hash #f #f)))

;; What a `#:property` or `#:methods` adds to a structure's association list.
(define (property-entries key value first-own-field are-mutable)
  (need (property? key) "a property")
  (cond [(property-guard key) ((property-guard key) key value)]
        [(and (%identical (property-name key) 'procedure) (not (procedure? value)))
         (need (not (list-ref are-mutable value)) "the index of an immutable field")
         (list (%cons key (+ value first-own-field)))]
        [else (list (%cons key value))]))

;; `own` are the entries of each `#:property` and `#:methods`.
(define (declared-properties inherited . own)
  (define all (apply-any append own))
  (uses own-properties)
  (need (all? (λ (entry) (%identical (%cdr entry) (%cdr (keyword-entry (%car entry) all)))) all) "each property once")
  (append all inherited))

(define (checked-guard guard count)
  (if guard (need-taking guard count) (λ all (list->results (take all (- count 1))))))

;; A guard is told the name of the subtype, which may be the client's.
(define-inline (name-for-guard name) (%if-used attacked (%any symbol) name))

(define (property-of key v)
  (define all (%properties v))
  (or (%if-used derived (clients-property key v all) #f) (keyword-entry key all)))

(define (method-of interface name v)
  (define methods (property-of interface v))
  (define entry (and methods (keyword-entry name (%cdr methods))))
  (and entry (%cdr entry)))

(define (own-comparison v)
  (or (method-of gen:equal+hash 'equal-proc v)
      (let ([entry (property-of prop:equal+hash v)]) (and entry (%car (%cdr entry))))))

;; The code of a part is left open, and taken to be 0.
(define (own-hash v)
  (define hash
    (or (method-of gen:equal+hash 'hash-proc v) (let ([entry (property-of prop:equal+hash v)]) (and entry (caddr entry)))))
  (and hash (need-exact-integer (hash v (λ (part) 0)))))

(define (own-writer v)
  (or (method-of gen:custom-write 'write-proc v)
      (let ([entry (property-of prop:custom-write v)]) (and entry (%cdr entry)))))

(define (make-struct-type-property name [guard #f] [supers '()] [can-impersonate #f] [accessor-name #f] [contract-text #f] [realm 'racket])
  (need (and (symbol? name) (symbol? realm) (list? supers) (%is false symbol string accessor-name) (%is false symbol string contract-text))
        "a name")
  (when (or guard (%pair? supers)) (%unsupported "a property with a guard, or that implies others,"))
  (define key (new-property name #f #f))
  (values key
          (λ (v) (and (property-of key v) #t))
          (λ (v [default (λ () (refuse "a structure with this property"))])
            (let ([entry (property-of key v)]) (if entry (%cdr entry) (fallback default))))))

(define (users-instance? v) (and (%is-users v) (not (or (%pair? v) (%null? v) (%void? v)))))
(define (struct? v) (and (users-instance? v) (%is-transparent v)))

(define (struct->list v #:on-opaque [on-opaque 'error])
  (uses looks-into-instances)
  (cond [(struct? v) (fields-of v)]
        [(eq? on-opaque 'error) (refuse "a transparent structure")]
        [(eq? on-opaque 'return-false) #f]
        [else (%unsupported "skipping the opaque fields of a structure")]))

;; Tells apart the types that one declaration within a function makes.
(struct generation (identity))
(define (new-generation) (generation #f))
(define (last-part v) (%part-at v (- (%part-count v) 1)))
(define (is-of-generation? own v) (%identical own (last-part v)))
(define (checked-instance is-it v) (if is-it v (refuse "a value of another structure")))

(define (fields-of v)
  (define parts (each slot-ref (parts-of v)))
  (%if-used generation (filter-not generation? parts) parts))

;; A structure type within a function has its properties in a variable of the module.
(define (defined-once old new)
  (if (%null? old) new (%unsupported "making a structure type with properties twice")))

;; Each of `(%prefabs)` is `(name count predicate from-list)`, with no count unless its key is just its name.

(define (make-prefab-struct key . fields)
  (need (or (symbol? key) (pair? key)) "the key of a prefab structure")
  (define known (findf (λ (it) (and (eq? (car it) key) (eqv? (cadr it) (length fields)))) (%prefabs)))
  (if known ((cadddr known) fields) (%unsupported "such a prefab structure, or one that no module declares,")))

(define (prefab-literal parts) (apply-any make-prefab-struct parts))

(define (prefab-name v)
  (define known (findf (λ (it) ((caddr it) v)) (reverse (%prefabs))))
  (and known (if (cadr known) (car known) (%unsupported "printing a prefab structure with a parent or a mutable field"))))

(define (struct->vector v [hidden '...])
  (unless (users-instance? v) (%unsupported "`struct->vector` of what is no structure"))
  (list->vector (%cons (%text-as symbol (%text-append "struct:" (%constructor-name v)))
                       (if (%is-transparent v) (struct->list v) (list hidden)))))
