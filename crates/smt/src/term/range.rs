//! Closed intervals of exact numbers.

use casuist_core::Number;

/// An end that is `None` is unbounded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub low: Option<Number>,
    pub high: Option<Number>,
}

fn both(
    a: &Option<Number>,
    b: &Option<Number>,
    join: fn(&Number, &Number) -> Number,
) -> Option<Number> {
    Some(join(a.as_ref()?, b.as_ref()?))
}

impl Range {
    pub fn point(value: &Number) -> Range {
        Range { low: Some(value.clone()), high: Some(value.clone()) }
    }

    pub fn contains(&self, value: &Number) -> bool {
        self.low.as_ref().is_none_or(|low| low <= value)
            && self.high.as_ref().is_none_or(|high| value <= high)
    }

    pub fn is_non_negative(&self) -> bool {
        self.low.as_ref().is_some_and(|low| !low.is_negative())
    }

    pub fn hull(&self, other: &Range) -> Range {
        Range {
            low: both(&self.low, &other.low, |a, b| a.min(b).clone()),
            high: both(&self.high, &other.high, |a, b| a.max(b).clone()),
        }
    }

    /// The image under a function that never decreases.
    pub(crate) fn map(&self, rising: impl Fn(&Number) -> Number) -> Range {
        Range { low: self.low.as_ref().map(&rising), high: self.high.as_ref().map(&rising) }
    }

    pub fn plus(&self, other: &Range) -> Range {
        Range {
            low: both(&self.low, &other.low, |a, b| a + b),
            high: both(&self.high, &other.high, |a, b| a + b),
        }
    }

    pub fn scaled(&self, factor: &Number) -> Range {
        let Range { low, high } = self.map(|end| end * factor);
        if factor.is_negative() { Range { low: high, high: low } } else { Range { low, high } }
    }

    pub fn times(&self, other: &Range) -> Range {
        match (self, other) {
            (Range { low: Some(low), high: Some(high) }, rest)
            | (rest, Range { low: Some(low), high: Some(high) }) => {
                rest.scaled(low).hull(&rest.scaled(high))
            }
            _ if self.is_non_negative() && other.is_non_negative() => {
                Range { low: both(&self.low, &other.low, |a, b| a * b), high: None }
            }
            _ => Range::default(),
        }
    }
}
