//! Dates and durations. A date stays one integer until its month is needed.

use casuist_core::FailureKind;
use casuist_core::ir::DateRounding;

use super::Operation;
use crate::{Scalar, TermContext, Value};

impl TermContext {
    /// Years and months together, in months.
    pub(super) fn months(&mut self, years: &Scalar, months: &Scalar) -> Scalar {
        let of_years = self.multiply(years, &12.into());
        self.add(&of_years, months)
    }

    pub(super) fn is_in_days(&mut self, duration: &[Scalar; 3]) -> casuist_smt::Term {
        let (no_years, no_months) = (self.is_zero(&duration[0]), self.is_zero(&duration[1]));
        self.terms.and(no_years, no_months)
    }

    /// The month of a date, and how many days into it the date is.
    fn split_date(&mut self, date: &Scalar) -> (Scalar, Scalar) {
        let month = self.month_of(date);
        let start = self.month_start(&month);
        (month, self.subtract(date, &start))
    }

    /// The year, month and day.
    pub fn date_parts(&mut self, date: &Scalar) -> [Scalar; 3] {
        let (months, offset) = self.split_date(date);
        let years = self.divide(&months, &12.into());
        let year = self.floor(&years);
        let before_january = self.months(&year, &(-1).into());
        [year, self.subtract(&months, &before_january), self.add(&offset, &Scalar::ONE)]
    }

    /// The day so far into a month, the first day after that month, and whether it has no such day.
    fn day_of(&mut self, month: &Scalar, offset: &Scalar) -> (Scalar, Scalar, casuist_smt::Term) {
        let (start, length) = (self.month_start(month), self.month_length(month));
        (self.add(&start, offset), self.add(&start, &length), self.at_most(&length, offset))
    }
}

impl Operation<'_> {
    pub(super) fn add_to_date(
        &mut self,
        date: &Scalar,
        by: &[Scalar; 3],
        rounding: DateRounding,
    ) -> Value {
        let cx = &mut *self.cx;
        let months = cx.months(&by[0], &by[1]);
        if months == Scalar::ZERO {
            return Value::Number(cx.add(date, &by[2]));
        }
        let (month, offset) = cx.split_date(date);
        let month = cx.add(&month, &months);
        let (day, end, overflows) = cx.day_of(&month, &offset);
        let no_months = cx.is_zero(&months);
        let overflows = cx.terms.and(overflows, !no_months);
        let rounded = match rounding {
            DateRounding::Down => cx.subtract(&end, &Scalar::ONE),
            DateRounding::Up => end,
            DateRounding::Ambiguous => day.clone(),
        };
        let moved = cx.choose(overflows, &rounded, &day);
        let moved = cx.choose(no_months, date, &moved);
        let result = cx.add(&moved, &by[2]);
        if rounding == DateRounding::Ambiguous {
            let what =
                "adding months or years gives a day that does not exist, and no rounding is set";
            self.fail_if(overflows, FailureKind::Date, what);
        }
        Value::Number(result)
    }

    pub(super) fn date_from_parts(&mut self, year: &Scalar, month: &Scalar, day: &Scalar) -> Value {
        let cx = &mut *self.cx;
        let [month_offset, offset] = [month, day].map(|part| cx.subtract(part, &Scalar::ONE));
        let months = cx.months(year, &month_offset);
        let (date, _, overflows) = cx.day_of(&months, &offset);
        let valid = [
            cx.between(&Scalar::ONE, month, &12.into()),
            cx.at_most(&Scalar::ONE, day),
            !overflows,
        ];
        let is_valid = cx.terms.all(&valid);
        self.fail_if(!is_valid, FailureKind::Date, "the year, month and day do not make a date");
        Value::Number(date)
    }

    pub(super) fn divide_durations(&mut self, a: &[Scalar; 3], b: &[Scalar; 3]) -> Value {
        let in_days = [a, b].map(|duration| self.cx.is_in_days(duration));
        let in_days = self.cx.terms.all(&in_days);
        self.fail_if(
            !in_days,
            FailureKind::Date,
            "durations that are not in days cannot be divided",
        );
        self.divide(&a[2], &b[2])
    }
}
