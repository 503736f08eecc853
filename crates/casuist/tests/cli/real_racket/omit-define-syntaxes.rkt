#lang racket
;; casuist run omit-define-syntaxes.rkt
;; exits 0
;; gives "output"
(struct a () #:omit-define-syntaxes #:constructor-name mk)
(define a (mk))
