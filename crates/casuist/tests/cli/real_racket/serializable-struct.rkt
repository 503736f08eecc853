#lang racket
;; casuist run serializable-struct.rkt
;; exits 0
;; gives "output"
(require racket/serialize)
(provide (struct-out p))
(serializable-struct p (x))
