//! Bit vectors: each operator with its concrete meaning, which is that of SMT-LIB.

use casuist_core::Number;

use super::theory::{BITS, Misfit, Sort};
use super::{Term, Terms};

const MAX_WIDTH: u32 = 1 << 16;

/// A constant, with two to its width.
struct Word {
    value: Number,
    modulus: Number,
}

impl Word {
    fn signed(&self) -> Number {
        if &self.value + &self.value < self.modulus {
            self.value.clone()
        } else {
            &self.value - &self.modulus
        }
    }

    /// Two to this value, or to the width if that is less.
    fn as_shift(&self) -> Number {
        let width = self.modulus.numerator().bits() as i64 + 1;
        two_to(self.value.to_i64().map_or(width, |it| it.min(width)) as u32)
    }
}

pub(crate) fn two_to(exponent: u32) -> Number {
    match exponent {
        0..62 => (1i64 << exponent).into(),
        _ => &two_to(exponent / 2) * &two_to(exponent - exponent / 2),
    }
}

fn remainder(a: &Number, b: &Number, round: fn(&Number) -> Number) -> Number {
    a - &(b * &round(&a.div_or_zero(b)))
}

type Meaning<T> = fn(&Word, &Word) -> T;

/// With whether the order of the operands is of no matter.
const BINARY: &[(&str, bool, Meaning<Number>)] = &[
    ("bvadd", true, |a, b| &a.value + &b.value),
    ("bvmul", true, |a, b| &a.value * &b.value),
    ("bvand", true, |a, b| a.value.bit_and(&b.value)),
    ("bvor", true, |a, b| &(&a.value + &b.value) - &a.value.bit_and(&b.value)),
    ("bvxor", true, |a, b| &(&a.value + &b.value) - &(&a.value.bit_and(&b.value) * &2.into())),
    ("bvshl", false, |a, b| &a.value * &b.as_shift()),
    ("bvlshr", false, |a, b| a.value.div_or_zero(&b.as_shift()).floor()),
    ("bvashr", false, |a, b| a.signed().div_or_zero(&b.as_shift()).floor()),
    ("bvudiv", false, |a, b| a.value.checked_div(&b.value).map_or((-1).into(), |it| it.floor())),
    ("bvsdiv", false, |a, b| {
        let by_zero = if a.signed().is_negative() { 1 } else { -1 };
        a.signed().checked_div(&b.signed()).map_or(by_zero.into(), |it| it.truncate())
    }),
    ("bvurem", false, |a, b| remainder(&a.value, &b.value, Number::floor)),
    ("bvsrem", false, |a, b| remainder(&a.signed(), &b.signed(), Number::truncate)),
    ("bvsmod", false, |a, b| remainder(&a.signed(), &b.signed(), Number::floor)),
];

const COMPARISONS: &[(&str, Meaning<bool>)] = &[
    ("bvult", |a, b| a.value < b.value),
    ("bvule", |a, b| a.value <= b.value),
    ("bvslt", |a, b| a.signed() < b.signed()),
    ("bvsle", |a, b| a.signed() <= b.signed()),
];

/// After the vector or number, some take constant integers: a width, or the highest and lowest bit.
const OTHERS: [&str; 9] = [
    "bvneg",
    "bvnot",
    "concat",
    "extract",
    "zero_extend",
    "sign_extend",
    "ubv_to_int",
    "sbv_to_int",
    "int_to_bv",
];

impl Terms {
    /// The integer, wrapped to this width.
    pub fn bits(&mut self, value: &Number, width: u32) -> Term {
        let value = self.number(remainder(value, &two_to(width), Number::floor));
        self.plain(BITS, Sort::Bits(width), &[value])
    }

    pub fn as_bits(&self, term: Term) -> Option<&Number> {
        self.as_number(self.operands_if(BITS, term)?[0])
    }

    fn width(&self, term: Term) -> Result<u32, Misfit> {
        if let Sort::Bits(width) = self.sort(term) {
            Ok(width)
        } else {
            Err("a bitvector is needed here")
        }
    }

    fn word(&self, term: Term) -> Option<Word> {
        Some(Word { value: self.as_bits(term)?.clone(), modulus: two_to(self.width(term).ok()?) })
    }

    fn count(&self, term: Term, allowed: std::ops::RangeInclusive<u32>) -> Result<u32, Misfit> {
        let count = self.as_number(term).and_then(Number::to_i64).and_then(|it| it.try_into().ok());
        count
            .filter(|it| allowed.contains(it))
            .ok_or("a width or a position is unknown or out of range")
    }

    pub(super) fn on_bits(&mut self, name: &str, operands: &[Term]) -> Result<Term, Misfit> {
        if let Some(operator) = OTHERS.into_iter().find(|it| *it == name) {
            return self.reshaped(operator, operands);
        }
        let &[a, b] = operands else { return Err("the number of operands is wrong") };
        let width = self.width(a)?;
        if self.width(b)? != width {
            return Err("the bitvectors must be of one width");
        }
        let known = self.word(a).zip(self.word(b));
        if let Some(&(operator, holds)) = COMPARISONS.iter().find(|it| it.0 == name) {
            return match known {
                Some((a, b)) => Ok(holds(&a, &b).into()),
                None if a == b => Ok(operator.ends_with('e').into()),
                None => self.comparison(operator, operands.to_vec()),
            };
        }
        let &(operator, commutes, meaning) =
            BINARY.iter().find(|it| it.0 == name).ok_or("there is no such operator")?;
        if let Some((a, b)) = known {
            return Ok(self.bits(&meaning(&a, &b), width));
        }
        let operands = if commutes { self.in_order(operands) } else { operands.to_vec() };
        let first = self.word(operands[0]).and_then(|it| it.signed().to_i64());
        Ok(match (operator, first) {
            ("bvadd" | "bvor" | "bvxor", Some(0)) | ("bvmul", Some(1)) | ("bvand", Some(-1)) => {
                operands[1]
            }
            ("bvmul" | "bvand", Some(0)) | ("bvor", Some(-1)) => operands[0],
            ("bvand" | "bvor", _) if a == b => a,
            _ => self.plain(operator, Sort::Bits(width), &operands),
        })
    }

    fn reshaped(&mut self, operator: &'static str, operands: &[Term]) -> Result<Term, Misfit> {
        let first = *operands.first().ok_or("the number of operands is wrong")?;
        let (word, own) = (self.word(first), self.width(first));
        let (width, value) = match (operator, &operands[1..]) {
            ("int_to_bv", &[width]) if self.sort(first) == Sort::Integer => {
                (self.count(width, 1..=MAX_WIDTH)?, self.as_number(first).cloned())
            }
            ("int_to_bv", _) => return Err("an integer is needed here"),
            ("bvneg", []) => (own?, word.map(|it| -&it.value)),
            ("bvnot", []) => (own?, word.map(|it| &-&it.value - &Number::ONE)),
            ("concat", &[low]) => {
                let joined = |(high, low): (Word, Word)| &(&high.value * &low.modulus) + &low.value;
                (own? + self.width(low)?, word.zip(self.word(low)).map(joined))
            }
            ("extract", &[high, low]) => {
                let high = self.count(high, 0..=own? - 1)?;
                let low = self.count(low, 0..=high)?;
                (high - low + 1, word.map(|it| it.value.div_or_zero(&two_to(low)).floor()))
            }
            ("zero_extend", &[width]) => {
                (self.count(width, own?..=MAX_WIDTH)?, word.map(|it| it.value))
            }
            ("sign_extend", &[width]) => {
                (self.count(width, own?..=MAX_WIDTH)?, word.map(|it| it.signed()))
            }
            ("ubv_to_int" | "sbv_to_int", []) => {
                let value = own.map(|_| {
                    word.map(|it| if operator == "ubv_to_int" { it.value } else { it.signed() })
                })?;
                return Ok(match value {
                    Some(value) => self.number(value),
                    None => self.plain(operator, Sort::Integer, operands),
                });
            }
            _ => return Err("the number of operands is wrong"),
        };
        Ok(match value {
            Some(value) => self.bits(&value, width),
            None if own == Ok(width) && !operator.starts_with("bv") => first,
            None => self.plain(operator, Sort::Bits(width), operands),
        })
    }
}
