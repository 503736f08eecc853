;; What the older languages have that Racket does not, or has with another meaning.

(provide-in scheme [define-struct scheme-define-struct])

(provide-in mzscheme [if older-if] [define-struct older-define-struct] [case older-case] let-struct
            require-for-syntax require-for-template require-for-label provide-for-syntax
            make-hash-table hash-table? [hash-table-get hash-ref] [hash-table-put! hash-set!]
            [hash-table-remove! hash-remove!] [hash-table-count hash-count] [hash-table-copy hash-copy]
            [hash-table-map hash-map] [hash-table-for-each hash-for-each])

;; Its other forms of contracts are not supported.
(provide-in mzlib/contract [->* older->*] [define/contract older-define/contract] [union or/c])

(define-syntax-rule (scheme-define-struct name fields option ...) (define-struct name fields #:older option ...))

(define-syntax older-if
  (syntax-rules ()
    [(_ test then) (when test then)]
    [(_ test then otherwise) (if test then otherwise)]))

(define-syntax older-define-struct
  (syntax-rules ()
    [(_ name fields) (define-struct name fields #:older #:mutable)]
    [(_ name fields inspector) (define-struct name fields #:older #:mutable #:inspector inspector)]))

(define-syntax-rule (let-struct name fields body ...) (let () (older-define-struct name fields) (let () body ...)))

;; It compares by `eqv?`.
(define-syntax older-case
  (syntax-rules (else)
    [(_ subject [(datum ...) body ...] ... [else last ...])
     (let ([v subject]) (cond [(memv v '(datum ...)) body ...] ... [else last ...]))]
    [(_ subject clause ...) (older-case subject clause ... [else (%void)])]))

(define-syntax-rule (require-for-syntax . any) (begin))
(define-syntax-rule (require-for-template . any) (begin))
(define-syntax-rule (require-for-label . any) (begin))
(define-syntax-rule (provide-for-syntax . any) (begin))

(define (hash-table? v [first absent] [second absent])
  (if (absent? first) (hash? v) (%unsupported "`hash-table?` with a flag")))

(define (make-hash-table [first absent] [second absent])
  (define flags (filter-not absent? (list first second)))
  (define made (cond [(memq 'equal flags) (make-hash)] [(memq 'eqv flags) (make-hasheqv)] [else (make-hasheq)]))
  (need (member flags '(() (equal) (eqv) (weak) (weak equal) (weak eqv) (equal weak) (eqv weak))) "a kind of table")
  (if (memq 'weak flags) (weakly made) made))

(define-syntax-rule (older->* . parts) (%opaque-form "`->*` of `mzlib/contract` is not supported" parts))

(define-syntax-rule (older-define/contract . parts)
  (%opaque-definition "`define/contract` of `mzlib/contract` is not supported" . parts))
