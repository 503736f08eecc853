;; Matching the trees of `regexp-syntax.rkt`, by backtracking.

;; Nothing before `start` or from `end` on is seen.
(struct subject (points start end))

(define (is-in-ranges? point ranges)
  (and (%pair? ranges)
       (or (and (%at-most (caar ranges) point) (%at-most point (cdar ranges))) (is-in-ranges? point (%cdr ranges)))))

(define (point-at text at)
  (and (%at-most (subject-start text) at) (%less at (subject-end text)) (%part-at (subject-points text) at)))

;; `found` has each group's number and ends, the latest first. `then` takes a position and those.
(define (match-tree tree text at found then)
  (define (provided holds) (and holds (then at found)))
  (define (is-word? at) (let ([point (point-at text at)]) (and point (is-in-ranges? point word-ranges))))
  (define (is-edge? point) (or (not point) (and (cadr tree) (%identical point 10))))
  (define (looked inside) (if (cadr tree) (and inside (then at inside)) (provided (not inside))))
  (case (%car tree)
    [(one) (let ([point (point-at text at)])
             (and point (%identical (cadr tree) (is-in-ranges? point (cddr tree))) (then (%add at 1) found)))]
    [(category) (let ([point (point-at text at)])
                  (and point (eq? (cadr tree) (is-in-category? point (caddr tree))) (then (%add at 1) found)))]
    [(sequence) (let next ([parts (%cdr tree)] [at at] [found found])
                  (if (%null? parts)
                      (then at found)
                      (match-tree (%car parts) text at found (λ (at found) (next (%cdr parts) at found)))))]
    [(repeat) (let next ([count 0] [at at] [found found])
                (define (more)
                  (and (not (%identical count (caddr tree)))
                       (match-tree (%car (cddddr tree)) text at found (λ (at found) (next (%add count 1) at found)))))
                (cond [(%less count (cadr tree)) (more)]
                      [(cadddr tree) (or (more) (then at found))]
                      [else (or (then at found) (more))]))]
    [(choice) (or (match-tree (cadr tree) text at found then) (match-tree (caddr tree) text at found then))]
    [(group) (match-tree (caddr tree) text at found (λ (end found) (then end (%cons (list* (cadr tree) at end) found))))]
    [(start) (provided (is-edge? (point-at text (- at 1))))]
    [(end) (provided (is-edge? (point-at text at)))]
    [(boundary) (provided (%identical (cadr tree) (not (%identical (is-word? (- at 1)) (is-word? at)))))]
    [(ahead) (looked (match-tree (caddr tree) text at found (λ (end found) found)))]
    [(behind) (looked (let ([sizes (widths (caddr tree))])
                        (some? (λ (size)
                                 (and (<= (subject-start text) (- at size))
                                      (match-tree (caddr tree) text (- at size) found (λ (end found) (and (= end at) found)))))
                               (inclusive-range (%car sizes) (%cdr sizes)))))]
    [(atomic) (let ([first (match-tree (cadr tree) text at found cons)]) (and first (then (%car first) (%cdr first))))]
    [else (let ([group (keyword-entry (cadr tree) found)])
            (and group
                 (let next ([old (cadr group)] [at at])
                   (if (= old (cddr group))
                       (then at found)
                       (and (%identical (point-at text old) (point-at text at)) (next (+ old 1) (+ at 1)))))))]))

;; The first match from `from` on that ends no earlier than `least-end`: false, or for the whole and
;; each group, false or the pair of its ends.
(define (search-tree syntax text from least-end)
  (and (<= from (subject-end text))
       (or (match-tree (parsed-tree syntax) text from '()
                       (λ (end found)
                         (and (<= least-end end)
                              (%cons (%cons from end)
                                     (build-list (parsed-groups syntax)
                                                 (λ (at) (let ([group (keyword-entry (+ at 1) found)]) (and group (%cdr group)))))))))
           (search-tree syntax text (+ from 1) least-end))))

;; The numbers of the groups that have a part in every match.
(define (certain-groups tree)
  (case (%car tree)
    [(sequence) (append-map certain-groups (%cdr tree))]
    [(group) (%cons (cadr tree) (certain-groups (caddr tree)))]
    [(repeat) (if (< 0 (cadr tree)) (certain-groups (last tree)) '())]
    [else '()]))
