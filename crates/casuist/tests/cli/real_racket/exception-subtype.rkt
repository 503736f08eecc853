#lang racket
;; casuist run exception-subtype.rkt
;; exits 0
;; gives "output"
(struct my-error exn:fail:read ())
