#lang racket
;; Insertion into a red-black tree, with one of the four rotations left out.

(provide (struct-out node)
         (contract-out [insert (-> exact-integer? tree/c any)]))

(struct node (colour left key right) #:transparent)

(define tree/c
  (flat-rec-contract tree #f (struct/c node (or/c 'red 'black) tree exact-integer? tree)))

(define (red? tree) (and tree (eq? (node-colour tree) 'red)))

(define (balance colour left key right)
  (define (rotated a x b y c z d) (node 'red (node 'black a x b) y (node 'black c z d)))
  (match* (colour left right)
    [('black (node 'red (node 'red a x b) y c) d) (rotated a x b y c key d)]
    [('black (node 'red a x (node 'red b y c)) d) (rotated a x b y c key d)]
    [('black a (node 'red b y (node 'red c z d))) (rotated a key b y c z d)]
    [(_ _ _) (node colour left key right)]))

(define (insert new tree)
  (define (down tree)
    (match tree
      [#f (node 'red #f new #f)]
      [(node colour left key right)
       (cond [(< new key) (balance colour (down left) key right)]
             [(> new key) (balance colour left key (down right))]
             [else tree])]))
  (struct-copy node (down tree) [colour 'black]))

;; False if two paths differ in their black nodes, or a red node has a red child.
(define (black-height tree)
  (match tree
    [#f 0]
    [(node colour left _ right)
     (let ([height (black-height left)])
       (and height
            (eqv? height (black-height right))
            (if (red? tree) (and (not (red? left)) (not (red? right)) height) (+ height 1))))]))

(define (ordered? tree low high)
  (or (not tree)
      (let ([key (node-key tree)])
        (and (or (not low) (< low key))
             (or (not high) (< key high))
             (ordered? (node-left tree) low key)
             (ordered? (node-right tree) key high)))))

(define (valid? tree) (and (not (red? tree)) (black-height tree) (ordered? tree #f #f)))
