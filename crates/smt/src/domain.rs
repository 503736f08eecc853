//! The values that an unknown ranges over, and those among them that read well.

use casuist_core::{Number, calendar};
use smallvec::{SmallVec, smallvec};

use crate::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// Zero or one in a model.
    Bool,
    /// An index among so many cases.
    Cases(u32),
    /// The length of a list, up to a bound if there is one.
    Length(Option<u32>),
    Integer,
    /// An integer that is usually zero.
    Offset,
    Decimal,
    /// Cents.
    Amount,
    /// A day in the years 0 to 9999.
    Day,
    /// The bits of a double.
    Float,
}

/// 2024-01-01.
const USUAL_DAY: i64 = 739_251;
/// 1900-01-01 and 2100-01-01.
const PLAUSIBLE_DAYS: std::ops::Range<i64> = 693_961..767_010;

impl Domain {
    pub fn range(self) -> Range {
        let up_to =
            |high: Option<i64>| Range { low: Some(Number::ZERO), high: high.map(Into::into) };
        match self {
            Domain::Bool => up_to(Some(1)),
            Domain::Cases(count) => up_to(Some(i64::from(count) - 1)),
            Domain::Length(bound) => up_to(bound.map(Into::into)),
            Domain::Day => up_to(Some(calendar::LAST_INPUT_DAY)),
            Domain::Integer | Domain::Offset | Domain::Decimal | Domain::Amount | Domain::Float => {
                Range::default()
            }
        }
    }

    pub fn contains(self, value: &Number) -> bool {
        (self == Domain::Decimal || value.is_integer()) && self.range().contains(value)
    }

    /// The value that an unknown takes when nothing constrains it.
    pub fn usual(self) -> Number {
        Number::integer(match self {
            Domain::Bool | Domain::Cases(_) | Domain::Length(_) | Domain::Offset => 0,
            Domain::Integer | Domain::Decimal => 1,
            Domain::Amount => 100_000,
            Domain::Day => USUAL_DAY,
            Domain::Float => 1f64.to_bits() as i64,
        })
    }

    /// The values that a reader expects, where not all are.
    pub(crate) fn plausible(self) -> Range {
        let (low, high) = match self {
            Domain::Amount => (1, None),
            Domain::Integer | Domain::Offset | Domain::Decimal => (0, None),
            Domain::Day => (PLAUSIBLE_DAYS.start, Some(PLAUSIBLE_DAYS.end.into())),
            _ => return self.range(),
        };
        Range { low: Some(low.into()), high }
    }

    /// The steps between round values, coarsest first. Days are round by the calendar instead.
    pub(crate) fn steps(self) -> SmallVec<[Number; 5]> {
        match self {
            Domain::Amount => [10_000, 1000, 100, 1].map(Number::from).into_iter().collect(),
            Domain::Decimal => {
                [1, 10, 100, 10_000, 100_000_000].map(|d| Number::fraction(1, d)).into()
            }
            _ => smallvec![Number::ONE],
        }
    }

    /// How far a value is from reading well: zero at best.
    pub(crate) fn ugliness(self, value: &Number) -> usize {
        let implausible = match self.plausible().contains(value) {
            true => 0,
            false if value.is_zero() => 10,
            false => 20,
        };
        let unround = match self {
            Domain::Day => usize::from(calendar::month_start(&calendar::month_of(value)) != *value),
            _ => {
                let steps = self.steps();
                let divides = |step: &Number| value.div_or_zero(step).is_integer();
                steps.iter().position(divides).unwrap_or(steps.len())
            }
        };
        implausible + unround
    }

    /// Whether a reader would look twice at `value`, and more so than at `before`.
    pub(crate) fn is_odder(self, value: &Number, before: &Number) -> bool {
        self.ugliness(value) > self.ugliness(before)
            && match self {
                Domain::Bool | Domain::Cases(_) | Domain::Length(_) => false,
                Domain::Amount => self.ugliness(value) > 0,
                _ => !self.plausible().contains(value),
            }
    }

    /// A value that reads well, near this one if there is any.
    pub(crate) fn nice_near(self, value: &Number) -> Number {
        let nice = self.values_near(value).into_iter().find(|near| self.ugliness(near) == 0);
        nice.unwrap_or_else(|| self.usual())
    }

    /// The values of this domain on either side of `target`, at each degree of roundness.
    pub(crate) fn values_near(self, target: &Number) -> SmallVec<[Number; 16]> {
        let mut values: SmallVec<[Number; 16]> = SmallVec::new();
        if self == Domain::Day {
            let month = calendar::month_of(&target.floor());
            values.extend([0, 1, -1].map(|by| calendar::month_start(&(&month + &by.into()))));
        }
        for step in self.steps() {
            let below = &target.div_or_zero(&step).floor() * &step;
            let further_below = (below == *target).then(|| &below - &step);
            let above = &below + &step;
            for value in [below, above].into_iter().chain(further_below) {
                if !values.contains(&value) {
                    values.push(value);
                }
            }
        }
        values.retain(|value| self.contains(value));
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn named_days_are_what_their_comments_say() {
        let day = |year| calendar::day_from_parts(year, 1, 1).and_then(|day| day.to_i64());
        assert_eq!(day(2024), Some(USUAL_DAY));
        assert_eq!((day(1900), day(2100)), (Some(PLAUSIBLE_DAYS.start), Some(PLAUSIBLE_DAYS.end)));
    }
}
