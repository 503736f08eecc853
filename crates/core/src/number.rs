//! Exact rationals that allocate only past the size of a machine word.

use std::cmp::Ordering;
use std::fmt;
use std::num::NonZeroU64;
use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use dashu_base::{BitTest, Gcd, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

/// An exact integer or fraction.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Number(Repr);

/// Always in lowest terms, and `Small` whenever both parts fit in an `i64`: equality is structural.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64, NonZeroU64),
    Big(Arc<RBig>),
}

/// Larger exponents in a literal would take unbounded memory.
const MAX_EXPONENT: u32 = 10_000;

impl Number {
    pub const ZERO: Number = Number::integer(0);
    pub const ONE: Number = Number::integer(1);

    #[inline]
    pub const fn integer(value: i64) -> Number {
        Number(Repr::Small(value, NonZeroU64::MIN))
    }

    /// `numerator / denominator`, for a positive denominator.
    pub fn fraction(numerator: i64, denominator: i64) -> Number {
        assert!(denominator > 0, "a fraction needs a positive denominator");
        Number::reduced(numerator.into(), denominator.into())
    }

    /// Reads `-12`, `0.25`, `1e3` or `1/3`.
    pub fn parse(text: &str) -> Option<Number> {
        match text.split_once('/') {
            Some((top, bottom)) => parse_decimal(top)?.checked_div(&parse_decimal(bottom)?),
            None => parse_decimal(text),
        }
    }

    /// Ten to the given power, unless that is absurdly large or small.
    pub fn power_of_ten(exponent: i64) -> Option<Number> {
        let size = u32::try_from(exponent.unsigned_abs()).ok().filter(|&e| e <= MAX_EXPONENT)?;
        let power = Number::from_big(UBig::from(10u8).pow(size as usize).into());
        if exponent < 0 { Number::ONE.checked_div(&power) } else { Some(power) }
    }

    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Small(value, NonZeroU64::MIN) => Some(value),
            _ => None,
        }
    }

    /// Within a few units in the last place.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Small(top, bottom) => *top as f64 / bottom.get() as f64,
            Repr::Big(big) => big.to_f64().value(),
        }
    }

    /// Correctly rounded.
    pub fn nearest_float(&self) -> f64 {
        match self.0 {
            Repr::Small(top, NonZeroU64::MIN) => top as f64,
            _ => self.to_big().to_f64().value(),
        }
    }

    /// Exactly, unless it is an infinity or NaN.
    pub fn from_float(float: f64) -> Option<Number> {
        RBig::try_from(float).ok().map(Number::from_big)
    }

    /// The square root of the size of the numerator, rounded down.
    pub fn integer_root(&self) -> Number {
        Number::from_big(self.to_big().numerator().unsigned_abs().sqrt().into())
    }

    /// Of the numerators, in two's complement.
    pub fn bit_and(&self, other: &Number) -> Number {
        match (self.to_i64(), other.to_i64()) {
            (Some(a), Some(b)) => Number::integer(a & b),
            _ => Number::from_big((self.to_big().numerator() & other.to_big().numerator()).into()),
        }
    }

    #[inline]
    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Small(_, bottom) => bottom.get() == 1,
            Repr::Big(big) => big.denominator().is_one(),
        }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Small(0, _))
    }

    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small(top, _) => *top < 0,
            Repr::Big(big) => *big.numerator() < IBig::ZERO,
        }
    }

    /// Roughly how many bits the number takes.
    pub fn bits(&self) -> usize {
        match &self.0 {
            Repr::Small(..) => 64,
            Repr::Big(big) => big.numerator().bit_len() + big.denominator().bit_len(),
        }
    }

    pub fn numerator(&self) -> Number {
        match &self.0 {
            Repr::Small(top, _) => Number::integer(*top),
            Repr::Big(big) => Number::from_big(big.numerator().clone().into()),
        }
    }

    pub fn denominator(&self) -> Number {
        match &self.0 {
            Repr::Small(_, bottom) => Number::integer(bottom.get() as i64),
            Repr::Big(big) => Number::from_big(big.denominator().clone().into()),
        }
    }

    pub fn abs(&self) -> Number {
        if self.is_negative() { -self } else { self.clone() }
    }

    pub fn checked_div(&self, divisor: &Number) -> Option<Number> {
        if divisor.is_zero() {
            return None;
        }
        Some(match (self.parts(), divisor.parts()) {
            (Some((a, b)), Some((c, d))) => Number::reduced(a * d * c.signum(), b * c.abs()),
            _ => Number::from_big(self.to_big() / divisor.to_big()),
        })
    }

    /// Division made total: zero where the divisor is zero.
    pub fn div_or_zero(&self, divisor: &Number) -> Number {
        self.checked_div(divisor).unwrap_or(Number::ZERO)
    }

    pub fn floor(&self) -> Number {
        match &self.0 {
            Repr::Small(_, NonZeroU64::MIN) => self.clone(),
            Repr::Small(top, bottom) => Number::integer(top.div_euclid(bottom.get() as i64)),
            Repr::Big(big) => Number::from_big(big.floor().into()),
        }
    }

    pub fn ceil(&self) -> Number {
        -&(-self).floor()
    }

    /// Toward zero.
    pub fn truncate(&self) -> Number {
        if self.is_negative() { self.ceil() } else { self.floor() }
    }

    /// To the nearest integer, halves away from zero.
    pub fn round(&self) -> Number {
        match &self.0 {
            Repr::Small(_, NonZeroU64::MIN) => self.clone(),
            Repr::Small(top, bottom) => {
                let size = (top.unsigned_abs() + bottom.get() / 2) / bottom.get();
                Number::integer(size as i64 * top.signum())
            }
            Repr::Big(big) => Number::from_big(big.round().into()),
        }
    }

    /// The largest number of which both are whole multiples; zero only if both are.
    pub fn gcd(&self, other: &Number) -> Number {
        if self.is_zero() || other.is_zero() {
            return (self + other).abs();
        }
        if let (Some((a, b)), Some((c, d))) = (self.parts(), other.parts()) {
            let top = (a * d).unsigned_abs().gcd((c * b).unsigned_abs());
            return Number::reduced(top as i128, b * d);
        }
        let ((a, b), (c, d)) = (self.to_big().into_parts(), other.to_big().into_parts());
        Number::from_big(RBig::from_parts((a * &d).gcd(c * &b).into(), b * d))
    }

    fn parts(&self) -> Option<(i128, i128)> {
        match self.0 {
            Repr::Small(top, bottom) => Some((top.into(), bottom.get().into())),
            Repr::Big(_) => None,
        }
    }

    fn reduced(top: i128, bottom: i128) -> Number {
        if let (Ok(top), Ok(bottom)) = (i64::try_from(top), i64::try_from(bottom)) {
            // The denominator is mostly far the smaller, so one step of Euclid's saves many of Stein's.
            let (top, bottom) = match (top.unsigned_abs() % bottom as u64).gcd(bottom as u64) as i64
            {
                1 => (top, bottom),
                common => (top / common, bottom / common),
            };
            let bottom = NonZeroU64::new(bottom as u64).expect("positive denominator");
            return Number(Repr::Small(top, bottom));
        }
        Number::from_big(RBig::from_parts(top.into(), (bottom as u128).into()))
    }

    fn from_big(big: RBig) -> Number {
        let bottom = i64::try_from(big.denominator()).ok().and_then(|b| NonZeroU64::new(b as u64));
        match (i64::try_from(big.numerator()), bottom) {
            (Ok(top), Some(bottom)) => Number(Repr::Small(top, bottom)),
            _ => Number(Repr::Big(Arc::new(big))),
        }
    }

    fn to_big(&self) -> RBig {
        match &self.0 {
            Repr::Small(top, bottom) => RBig::from_parts((*top).into(), bottom.get().into()),
            Repr::Big(big) => (**big).clone(),
        }
    }

    #[inline]
    fn combine(
        &self,
        other: &Number,
        whole: impl Fn(i64, i64) -> Option<i64>,
        small: impl Fn((i128, i128), (i128, i128)) -> i128,
        big: impl Fn(RBig, RBig) -> RBig,
    ) -> Number {
        if let Some(result) = self.to_i64().zip(other.to_i64()).and_then(|(a, b)| whole(a, b)) {
            return Number::integer(result);
        }
        match (self.parts(), other.parts()) {
            (Some(left), Some(right)) => Number::reduced(small(left, right), left.1 * right.1),
            _ => Number::from_big(big(self.to_big(), other.to_big())),
        }
    }
}

fn parse_decimal(text: &str) -> Option<Number> {
    let (digits, exponent) = match text.split_once(['e', 'E']) {
        Some((digits, exponent)) => (digits, exponent.parse::<i32>().ok()?),
        None => (text, 0),
    };
    let unsigned = digits.strip_prefix(['-', '+']).unwrap_or(digits);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    if whole.is_empty() || !whole.bytes().chain(fraction.bytes()).all(|b| b.is_ascii_digit()) {
        return None;
    }
    let size = match (fraction, whole.parse()) {
        ("", Ok(small)) => Number::integer(small),
        _ => Number::from_big(format!("{whole}{fraction}").parse::<UBig>().ok()?.into()),
    };
    let scaled = match i64::from(exponent) - fraction.len() as i64 {
        0 => size,
        exponent => &size * &Number::power_of_ten(exponent)?,
    };
    Some(if digits.starts_with('-') { -&scaled } else { scaled })
}

impl From<i64> for Number {
    #[inline]
    fn from(value: i64) -> Number {
        Number::integer(value)
    }
}

impl Add for &Number {
    type Output = Number;
    #[inline]
    fn add(self, other: &Number) -> Number {
        self.combine(other, i64::checked_add, |(a, b), (c, d)| a * d + c * b, |a, b| a + b)
    }
}

impl Sub for &Number {
    type Output = Number;
    #[inline]
    fn sub(self, other: &Number) -> Number {
        self.combine(other, i64::checked_sub, |(a, b), (c, d)| a * d - c * b, |a, b| a - b)
    }
}

impl Mul for &Number {
    type Output = Number;
    #[inline]
    fn mul(self, other: &Number) -> Number {
        self.combine(other, i64::checked_mul, |(a, _), (c, _)| a * c, |a, b| a * b)
    }
}

impl Neg for &Number {
    type Output = Number;
    fn neg(self) -> Number {
        match self.0 {
            Repr::Small(top, bottom) if top != i64::MIN => Number(Repr::Small(-top, bottom)),
            _ => Number::from_big(-self.to_big()),
        }
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Number) -> Ordering {
        match (self.parts(), other.parts()) {
            (Some((a, b)), Some((c, d))) => (a * d).cmp(&(c * b)),
            _ => self.to_big().cmp(&other.to_big()),
        }
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// `12`, or `-1/3`.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Small(top, NonZeroU64::MIN) => write!(f, "{top}"),
            Repr::Small(top, bottom) => write!(f, "{top}/{bottom}"),
            Repr::Big(big) => write!(f, "{big}"),
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// As `1.0`, `0.0001`, `1e+14`, `1e-5`, `+inf.0` or `+nan.0`, with the fewest digits that read back.
pub fn float_to_text(float: f64) -> String {
    if !float.is_finite() {
        let name = if float.is_nan() {
            "+nan"
        } else if float > 0.0 {
            "+inf"
        } else {
            "-inf"
        };
        return format!("{name}.0");
    }
    let scientific = format!("{float:e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    match exponent.parse().unwrap_or(0) {
        0..14 if float.fract() == 0.0 => format!("{float}.0"),
        -4..14 => format!("{float}"),
        exponent => format!("{digits}e{exponent:+}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_agree_with_big_numbers() {
        let mut random = fastrand::Rng::with_seed(1);
        let edges = [i64::MIN, i64::MIN + 1, -3, -1, 0, 1, 2, 1 << 32, i64::MAX - 1, i64::MAX];
        let mut number = || {
            let mut word = || match random.bool() {
                true => edges[random.usize(..edges.len())],
                false => random.i64(-50..50),
            };
            Number::fraction(word(), word().max(1))
        };
        for _ in 0..5000 {
            let (a, b) = (number(), number());
            let (x, y) = (a.to_big(), b.to_big());
            assert_eq!(&a + &b, Number::from_big(&x + &y));
            assert_eq!(&a - &b, Number::from_big(&x - &y));
            assert_eq!(&a * &b, Number::from_big(&x * &y));
            assert_eq!(a.cmp(&b), x.cmp(&y));
            assert_eq!(a.floor(), Number::from_big(x.floor().into()));
            assert_eq!(a.round(), Number::from_big(x.round().into()));
            assert_eq!(Number::parse(&(&a * &b).to_string()), Some(&a * &b));
            if !b.is_zero() {
                assert_eq!(a.checked_div(&b), Some(Number::from_big(&x / &y)));
                assert!(a.div_or_zero(&a.gcd(&b)).is_integer());
            }
        }
    }

    #[test]
    fn halves_round_away_from_zero() {
        assert_eq!(Number::fraction(5, 2).round(), 3.into());
        assert_eq!(Number::fraction(-5, 2).round(), (-3).into());
        assert_eq!(Number::fraction(-7, 3).round(), (-2).into());
    }

    #[test]
    fn reads_decimals_exactly() {
        assert_eq!(Number::parse("0.29"), Some(Number::fraction(29, 100)));
        assert_eq!(Number::parse("-1.5e2"), Some((-150).into()));
        for bad in ["", "-", "1/0", "1e999999", ".5", "1_0", "--1"] {
            assert_eq!(Number::parse(bad), None, "{bad}");
        }
    }
}
