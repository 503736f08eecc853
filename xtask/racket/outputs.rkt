#lang racket
;; Runs each file that is named, with its `main` or else its `test` submodule, and prints a line of JSON:
;; what it printed, or null if it failed. The first argument is a further folder of collections.

(require json rackunit rackunit/text-ui)

(define-namespace-anchor anchor)

(define (printed-by file)
  (parameterize ([current-namespace (make-empty-namespace)] [current-directory (path-only file)])
    (for ([shared '(racket rackunit rackunit/text-ui)])
      (namespace-attach-module (namespace-anchor->empty-namespace anchor) shared))
    (namespace-require 'racket/base)
    (with-handlers ([(const #t) (const (json-null))])
      (with-output-to-string
       (λ ()
         (dynamic-require file #f)
         (for/first ([name '(main test)] #:when (module-declared? `(submod ,file ,name) #t))
           (dynamic-require `(submod ,file ,name) #f)))))))

(match-define (cons collections files) (map path->complete-path (vector->list (current-command-line-arguments))))
(parameterize ([current-library-collection-paths (append (current-library-collection-paths) (list collections))])
  (for ([file files]) (displayln (jsexpr->string (printed-by file)))))
