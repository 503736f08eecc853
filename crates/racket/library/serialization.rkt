;; Serializable structures, as plain ones. `serialize` and `deserialize` are not supported.

(provide-in racket/serialize serializable-struct define-serializable-struct [serialize unsupported]
            [deserialize unsupported] [serializable? unsupported] [serialized=? unsupported]
            [prop:serializable unsupported] [make-serialize-info unsupported] [make-deserialize-info unsupported]
            [serializable-struct/versions unsupported] [define-serializable-struct/versions unsupported]
            [deserialize-module-guard unsupported])

(define-syntax-rule (serializable-struct . parts) (struct . parts))
(define-syntax-rule (define-serializable-struct . parts) (define-struct . parts))
