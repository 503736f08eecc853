//! The syntax of numbers.

use casuist_core::Number;

use crate::syntax::{Numeral, Real};

/// `Ok(None)` is a token that is no number, and so a symbol.
type Attempt<T> = Result<Option<T>, &'static str>;

#[derive(Clone, Copy)]
struct Notation {
    radix: u32,
    is_exact: Option<bool>,
}

pub fn parse(token: &str) -> Attempt<Numeral> {
    if !token.starts_with(|letter: char| letter.is_ascii_digit() || "+-.#".contains(letter)) {
        return Ok(None);
    }
    let token = token.to_ascii_lowercase();
    let (mut text, mut notation) = (token.as_str(), Notation { radix: 10, is_exact: None });
    while let [b'#', mark, ..] = text.as_bytes() {
        match mark {
            b'e' | b'i' => notation.is_exact = Some(*mark == b'e'),
            b'b' => notation.radix = 2,
            b'o' => notation.radix = 8,
            b'd' => notation.radix = 10,
            b'x' => notation.radix = 16,
            _ => return Ok(None),
        }
        text = &text[2..];
    }
    if let Some(real) = notation.real(text)? {
        return Ok(Some(Numeral::Real(real)));
    }
    if let Some((size, angle)) = text.split_once('@') {
        return Ok(notation.real(size)?.zip(notation.real(angle)?).map(polar));
    }
    let Some(text) = text.strip_suffix('i') else { return Ok(None) };
    for (sign, _) in text.rmatch_indices(['+', '-']).take(2) {
        let real = notation.real(if sign == 0 { "0" } else { &text[..sign] })?;
        let imaginary = match &text[sign..] {
            "+" => notation.real("1")?,
            "-" => notation.real("-1")?,
            digits => notation.real(digits)?,
        };
        if let Some(parts) = real.zip(imaginary) {
            return Ok(Some(rectangular(parts)));
        }
    }
    Ok(None)
}

fn float(real: &Real) -> f64 {
    match real {
        Real::Exact(number) => number.to_f64(),
        Real::Float(float) => *float,
    }
}

fn rectangular(parts: (Real, Real)) -> Numeral {
    match parts {
        (real, Real::Exact(zero)) if zero.is_zero() => Numeral::Real(real),
        (real @ Real::Exact(_), imaginary @ Real::Exact(_)) => Numeral::Complex(real, imaginary),
        (a, b) => Numeral::Complex(Real::Float(float(&a)), Real::Float(float(&b))),
    }
}

fn polar((size, angle): (Real, Real)) -> Numeral {
    if [&size, &angle].contains(&&Real::Exact(Number::ZERO)) {
        return Numeral::Real(size);
    }
    let (size, angle) = (float(&size), float(&angle));
    Numeral::Complex(Real::Float(size * angle.cos()), Real::Float(size * angle.sin()))
}

impl Notation {
    fn real(self, text: &str) -> Attempt<Real> {
        let special = match text {
            "+inf.0" | "+inf.f" => Some(f64::INFINITY),
            "-inf.0" | "-inf.f" => Some(f64::NEG_INFINITY),
            "+nan.0" | "-nan.0" | "+nan.f" | "-nan.f" => Some(f64::NAN),
            _ => None,
        };
        if let Some(special) = special {
            return match self.is_exact {
                Some(true) => Err("this number has no exact form"),
                _ => Ok(Some(Real::Float(special))),
            };
        }
        let is_negative = text.starts_with('-');
        let size = self.unsigned(text.strip_prefix(['+', '-']).unwrap_or(text))?;
        Ok(size.map(|size| match size {
            Real::Exact(size) if is_negative => Real::Exact(-&size),
            Real::Float(size) if is_negative => Real::Float(-size),
            size => size,
        }))
    }

    fn unsigned(self, text: &str) -> Attempt<Real> {
        let markers: &[char] = if self.radix == 16 { &[] } else { &['e', 'd', 'f', 's', 'l'] };
        let (digits, exponent) = match text.split_once(markers) {
            Some((digits, exponent)) => match exponent.parse::<i64>() {
                Ok(exponent) if self.radix == 10 => (digits, Some(exponent)),
                _ => return Ok(None),
            },
            None => (text, None),
        };
        if digits.trim_start_matches('.').starts_with('#') {
            return Ok(None);
        }
        let is_exact = self.is_exact.unwrap_or(exponent.is_none() && !digits.contains(['.', '#']));
        let (digits, exponent) = (digits.replace('#', "0"), exponent.unwrap_or(0));
        let parts = match (digits.split_once('/'), digits.split_once('.')) {
            (Some((top, bottom)), _) => self.integer(top).zip(self.integer(bottom)),
            (_, Some((whole, part))) => self
                .integer(&[whole, part].concat())
                .zip(self.integer(&format!("1{}", "0".repeat(part.len())))),
            _ => self.integer(&digits).zip(Some(Number::ONE)),
        };
        let Some((top, bottom)) = parts else { return Ok(None) };
        if !is_exact
            && self.radix == 10
            && let Ok(float) = format!("{digits}e{exponent}").parse()
        {
            return Ok(Some(Real::Float(float)));
        }
        let scale = Number::power_of_ten(exponent).ok_or("this exponent is too large")?;
        let size = (&top * &scale).checked_div(&bottom).ok_or("this number divides by zero")?;
        Ok(Some(if is_exact { Real::Exact(size) } else { Real::Float(size.to_f64()) }))
    }

    fn integer(self, digits: &str) -> Option<Number> {
        if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(self.radix)) {
            return None;
        }
        if self.radix == 10 {
            return Number::parse(digits);
        }
        let radix = Number::integer(self.radix.into());
        digits.chars().try_fold(Number::ZERO, |sum, digit| {
            Some(&(&sum * &radix) + &Number::integer(digit.to_digit(self.radix)?.into()))
        })
    }
}
