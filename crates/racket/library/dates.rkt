;; Dates. For a run of a module, the local time zone is UTC and the clock stands at 0.

(provide date date? make-date date-second date-minute date-hour date-day date-month date-year date-week-day
         date-year-day date-dst? date-time-zone-offset date* date*? make-date* date*-nanosecond
         date*-time-zone-name seconds->date current-seconds current-milliseconds current-inexact-milliseconds)

(provide-in racket/date find-seconds date->seconds date*->seconds [current-date unsupported]
            [date->string unsupported] [date-display-format unsupported])

(define (need-within low n high) (need (and (exact-integer? n) (<= low n high)) "a part of a date") n)

(struct date (second minute hour day month year week-day year-day dst? time-zone-offset)
  #:transparent #:extra-constructor-name make-date #:maker make-unknown-date
  #:guard (λ (second minute hour day month year week-day year-day is-dst offset name)
            (need (boolean? is-dst) "a boolean")
            (values (need-within 0 second 60) (need-within 0 minute 59) (need-within 0 hour 23) (need-within 1 day 31)
                    (need-within 1 month 12) (need-exact-integer year) (need-within 0 week-day 6)
                    (need-within 0 year-day 365) is-dst (need-exact-integer offset))))

(struct date* date (nanosecond time-zone-name) #:transparent #:extra-constructor-name make-date* #:maker make-unknown-date*
  #:guard (λ (a b c d e f g h i j nanosecond zone name)
            (values a b c d e f g h i j (need-within 0 nanosecond 999999999) (need-string zone))))

(define (make-unknown-date tag) (made-by-client 'date date (unknowns 10)))
(define (make-unknown-date* tag) (made-by-client 'date* date* (unknowns 12)))

(define (current-seconds) (only-in-whole-run "the clock within an export" 0))
(define (current-milliseconds) (current-seconds))
(define (current-inexact-milliseconds) (exact->inexact (current-seconds)))

(define (need-zone is-local) (when is-local (only-in-whole-run "the local time zone within an export" #t)))
(define (need-usual-year year) (unless (<= 1 year 9999) (%unsupported "a year before 1 or after 9999")))

;; From 1 January 1970. A year is taken to begin in March, so that its leap day is its last.
(define (days-to year month day)
  (define y (if (<= month 2) (- year 1) year))
  (+ (* 365 y) (quotient y 4) (- (quotient y 100)) (quotient y 400)
     (quotient (+ (* 153 (modulo (+ month 9) 12)) 2) 5) day -719469))

(define (seconds->date moment [is-local #t])
  (need-zone is-local)
  (need (rational? (need-real moment)) "a finite number")
  (define seconds (floor (inexact->exact moment)))
  (define days (floor (/ seconds 86400)))
  (define guess (+ 1970 (floor (/ (* days 400) 146097))))
  (need-usual-year (- guess 1))
  (need-usual-year (+ guess 1))
  (define year (findf (λ (year) (<= (days-to year 1 1) days)) (list (+ guess 1) guess (- guess 1))))
  (define month (findf (λ (month) (<= (days-to year month 1) days)) '(12 11 10 9 8 7 6 5 4 3 2 1)))
  (date* (modulo seconds 60) (quotient (modulo seconds 3600) 60) (quotient (modulo seconds 86400) 3600)
         (+ (- days (days-to year month 1)) 1) month year (modulo (+ days 4) 7) (- days (days-to year 1 1)) #f 0
         (floor (* (- (inexact->exact moment) seconds) 1000000000)) "UTC"))

(define (find-seconds second minute hour day month year [is-local #t])
  (need-zone is-local)
  (need-within 0 second 61)
  (need-usual-year (need-exact-integer year))
  (define days (days-to year (need-within 1 month 12) (need-within 1 day 31)))
  (define seconds (+ (* 86400 days) (* 3600 (need-within 0 hour 23)) (* 60 (need-within 0 minute 59)) second))
  (if (and (< second 60) (< days (if (= month 12) (days-to (+ year 1) 1 1) (days-to year (+ month 1) 1))))
      seconds
      (raise-unworded exn:fail "find-seconds: non-existent date")))

(define (date->seconds d [is-local #t])
  (find-seconds (date-second d) (date-minute d) (date-hour d) (date-day d) (date-month d) (date-year d) is-local))

(define (date*->seconds d [is-local #t])
  (+ (date->seconds d is-local) (if (date*? d) (/ (date*-nanosecond d) 1000000000) 0)))
