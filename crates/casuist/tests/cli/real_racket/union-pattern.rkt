#lang rosette
;; casuist run union-pattern.rkt
;; exits 0
;; gives "printed":"2\n"
(define-symbolic b boolean?)
(match (if b 1 "a") [(union gs t) (length gs)])
