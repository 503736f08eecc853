#lang racket
;; Ordinary functions on lists, for `casuist solve` to run in reverse.

(provide join backwards
         (contract-out [sorted? (-> (listof exact-integer?) boolean?)]))

(define (join front back)
  (if (null? front) back (cons (car front) (join (cdr front) back))))

(define (backwards items)
  (if (null? items) '() (join (backwards (cdr items)) (list (car items)))))

;; Strictly, so the elements are distinct.
(define (sorted? numbers)
  (match numbers
    [(list* a b more) (and (< a b) (sorted? (cons b more)))]
    [_ #t]))
