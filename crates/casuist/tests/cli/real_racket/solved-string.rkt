#lang racket
;; casuist solve solved-string.rkt --where '(equal? result "Hello, Ann!")'
;; exits 0
;; gives (f \"Ann\")
(provide (contract-out [f (-> string? string?)]))
(define (f s) (string-append "Hello, " s "!"))
