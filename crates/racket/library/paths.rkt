;; Paths as values, by the conventions of Unix. Nothing here touches a file.

(provide path? path-string? path-for-some-system? string->path path->string build-path relative-path?
         absolute-path? complete-path? module-path?)

(struct a-path (text) #:transparent #:label "path" #:maker make-unknown-path)

(define (make-unknown-path tag)
  (define text (%any string))
  (when (= (%text-length text) 0) (%abandon))
  (let ([made (a-path text)]) (%note (list 'made made 'string->path (list text))) made))

(define-inline (path? v) (a-path? v))
(define (path-for-some-system? v) (or (a-path? v) (of-kind? v 'path-of-another-system)))

;; What a search cannot tell of an unknown text, and a replay confirms.
(define (taken-to-hold reason)
  (if (proving?) (%any boolean) (begin (%doubt reason) #t)))

(define (path-string? v)
  (cond [(not (%is string v)) (a-path? v)]
        [(= (%text-length v) 0) #f]
        [(%is-concrete v) (not (%text-find v "\0"))]
        [else (taken-to-hold "no string with a null character was tried")]))

(define (string->path s) (need (path-string? (need-string s)) "a string that is a path") (a-path s))
(define (path->string p) (if (a-path? p) (a-path-text p) (refuse "a path")))

(define (text-of-path p)
  (cond [(a-path? p) (a-path-text p)]
        [(of-kind? p 'path-of-another-system) (%unsupported "a path of another system")]
        [else (path->string (string->path p))]))

(define (starts-at-root? p)
  (need (or (%is string p) (path-for-some-system? p)) "a path or a string")
  (and (or (not (%is string p)) (path-string? p)) (if (string-prefix? (text-of-path p) "/") 'yes 'no)))

(define (absolute-path? p) (eq? (starts-at-root? p) 'yes))
(define (complete-path? p) (absolute-path? p))
(define (relative-path? p) (eq? (starts-at-root? p) 'no))

(define (build-path base . parts)
  (define (text part) (cond [(eq? part 'up) ".."] [(eq? part 'same) "."] [else (text-of-path part)]))
  (a-path (fold (λ (part whole)
                  (need (not (string-prefix? part "/")) "a relative path")
                  (string-append whole (if (string-suffix? whole "/") "" "/") part))
                (text base)
                (each text parts))))

(define (module-path? v)
  (cond [(a-path? v) #t]
        [(%pair? v) (%unsupported "`module-path?` of a list")]
        [(not (%is symbol string v)) #f]
        [(= (%text-length v) 0) #f]
        [(not (%is-concrete v)) (taken-to-hold "no malformed module path was tried")]
        [(regexp-match? #px"^[-+_a-zA-Z0-9]+(/[-+_a-zA-Z0-9]+)*$" (%text-append v "")) #t]
        [else (%unsupported "`module-path?` of such a name")]))
