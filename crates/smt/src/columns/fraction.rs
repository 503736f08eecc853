//! Exact arithmetic on two machine words, which gives up where they do not suffice.

use std::cmp::Ordering;

use casuist_core::Number;

/// The bottom is positive. It is brought to lowest terms only when a word overflows.
#[derive(Clone, Copy)]
pub(super) struct Fraction {
    top: i64,
    bottom: i64,
}

impl Fraction {
    pub(super) const ZERO: Fraction = Fraction::whole(0);

    const fn whole(top: i64) -> Fraction {
        Fraction { top, bottom: 1 }
    }

    #[inline]
    pub(super) fn of(number: &Number) -> Option<Fraction> {
        let parts = || {
            Some(Fraction {
                top: number.numerator().to_i64()?,
                bottom: number.denominator().to_i64()?,
            })
        };
        number.to_i64().map(Fraction::whole).or_else(parts)
    }

    #[inline]
    pub(super) fn number(self) -> Number {
        if self.bottom == 1 { self.top.into() } else { Number::fraction(self.top, self.bottom) }
    }

    #[inline]
    pub(super) fn compare(self, other: Fraction) -> Ordering {
        let wide = |a: i64, b: i64| i128::from(a) * i128::from(b);
        wide(self.top, other.bottom).cmp(&wide(other.top, self.bottom))
    }

    #[inline]
    pub(super) fn plus(self, other: Fraction) -> Option<Fraction> {
        let quick = || {
            if self.bottom == other.bottom {
                return Some(Fraction { top: self.top.checked_add(other.top)?, ..self });
            }
            let top = self
                .top
                .checked_mul(other.bottom)?
                .checked_add(other.top.checked_mul(self.bottom)?)?;
            Some(Fraction { top, bottom: self.bottom.checked_mul(other.bottom)? })
        };
        quick().or_else(|| self.in_lowest_terms(other, |a, b| a + b))
    }

    #[inline]
    pub(super) fn times(self, other: Fraction) -> Option<Fraction> {
        match (self.top.checked_mul(other.top), self.bottom.checked_mul(other.bottom)) {
            (Some(top), Some(bottom)) => Some(Fraction { top, bottom }),
            _ => self.in_lowest_terms(other, |a, b| a * b),
        }
    }

    /// Zero where the divisor is zero.
    #[inline]
    pub(super) fn over(self, divisor: Fraction) -> Option<Fraction> {
        if divisor.top == 0 {
            return Some(Fraction::ZERO);
        }
        self.times(Fraction {
            top: divisor.bottom * divisor.top.signum(),
            bottom: divisor.top.checked_abs()?,
        })
    }

    #[inline]
    pub(super) fn floor(self) -> i64 {
        if self.bottom == 1 { self.top } else { self.top.div_euclid(self.bottom) }
    }

    #[inline]
    pub(super) fn rounded_down(self) -> Option<Fraction> {
        Some(Fraction::whole(self.floor()))
    }

    /// Halves away from zero.
    #[inline]
    pub(super) fn rounded(self) -> Option<Fraction> {
        let size = self.top.checked_abs()?.checked_add(self.bottom / 2)? / self.bottom;
        Some(Fraction::whole(size * self.top.signum()))
    }

    #[cold]
    fn in_lowest_terms(
        self,
        other: Fraction,
        apply: fn(&Number, &Number) -> Number,
    ) -> Option<Fraction> {
        Fraction::of(&apply(&self.number(), &other.number()))
    }
}
