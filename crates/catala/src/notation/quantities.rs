//! Writes the two sides of a comparison: in amounts or integers where they are whole, and
//! otherwise in decimals, which are exact.

use casuist_core::condition::{InputPath, Quantity};
use casuist_core::{Datum, Number, Shape};

use super::Printer;
use crate::dialect::{Builtin, Dialect, Keyword as K};

pub(super) struct Arithmetic<'a> {
    pub printer: &'a Printer<'a>,
    pub place: &'a dyn Fn(&InputPath) -> String,
}

/// A part of a sum: whether it is subtracted, and its text without that sign.
type Signed = (bool, String);

impl Arithmetic<'_> {
    /// `left`, and `right + offset`.
    pub(super) fn sides(
        &self,
        left: &Quantity,
        right: Option<&Quantity>,
        offset: &Number,
    ) -> [String; 2] {
        if let Quantity::Value(path @ InputPath { shape: Shape::Date | Shape::Duration, .. }) = left
        {
            return [(self.place)(path), self.days(&path.shape, right, offset)];
        }
        let right = match right {
            Some(Quantity::Sum(parts, constant)) => Quantity::Sum(parts.clone(), constant + offset),
            _ => Quantity::Sum(
                right.iter().map(|&it| (Number::ONE, it.clone())).collect(),
                offset.clone(),
            ),
        };
        let has_amounts = left.has_amounts() || right.has_amounts();
        let unit = if has_amounts { Shape::Money } else { Shape::Integer };
        match [left, &right].map(|side| self.whole(side, &unit)) {
            [Some(left), Some(right)] => [left, right],
            _ => [left, &right].map(|side| self.decimal(side, &scale_of(has_amounts))),
        }
    }

    fn days(&self, shape: &Shape, right: Option<&Quantity>, offset: &Number) -> String {
        let days = |count: &Number| format!("{count} {}", self.printer.word(K::Day));
        match right.and_then(|right| right.paths().pop()).map(self.place) {
            None if *shape == Shape::Date => self.constant(shape, offset),
            None => days(offset),
            Some(right) if offset.is_zero() => right,
            Some(right) => join(vec![(false, right), (offset.is_negative(), days(&offset.abs()))]),
        }
    }

    /// As an amount of so many cents, or as an integer. `None` if it is not one in Catala.
    fn whole(&self, quantity: &Quantity, unit: &Shape) -> Option<String> {
        let (of, is_amount) = (self.printer.word(K::Of), *unit == Shape::Money);
        let is_french = self.printer.dialect == Dialect::French;
        let of_date = |names: [&str; 2], date| {
            format!("(Date.{} {of} {})", names[usize::from(is_french)], (self.place)(date))
        };
        Some(match quantity {
            Quantity::Value(path) if path.shape == *unit => (self.place)(path),
            Quantity::Count(path) if !is_amount => {
                format!("{} {of} {}", self.builtin(Builtin::Number), (self.place)(path))
            }
            Quantity::DayOfMonth(date) if !is_amount => of_date(["get_day", "accès_jour"], date),
            Quantity::Month(date) if !is_amount => of_date(["get_month", "accès_mois"], date),
            Quantity::Sum(parts, constant) if constant.is_integer() => {
                let parts = parts.iter().map(|(factor, part)| self.multiple(factor, part, unit));
                self.with_constant(parts.collect::<Option<_>>()?, unit, constant)
            }
            Quantity::Product(factors) => {
                let [a, b] = amount_first(factors);
                format!("{} * {}", self.factor(a, unit)?, self.factor(b, &Shape::Integer)?)
            }
            // An amount times a decimal is rounded to the cent.
            Quantity::Rounded(inner) if is_amount => match &**inner {
                Quantity::Product(factors) => {
                    let [amount, rate] = amount_first(factors);
                    format!(
                        "{} * ({})",
                        self.factor(amount, unit)?,
                        self.decimal(rate, &Number::ONE)
                    )
                }
                Quantity::Sum(parts, constant) => {
                    let rate =
                        parts.iter().fold(constant.abs(), |rate, (factor, _)| rate.gcd(factor));
                    let parts =
                        parts.iter().map(|(factor, it)| (factor.div_or_zero(&rate), it.clone()));
                    let amount = Quantity::Sum(parts.collect(), constant.div_or_zero(&rate));
                    format!(
                        "{} * {}",
                        self.factor(&amount, unit)?,
                        self.constant(&Shape::Decimal, &rate)
                    )
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn multiple(&self, factor: &Number, part: &Quantity, unit: &Shape) -> Option<Signed> {
        let size = Some(factor.abs()).filter(Number::is_integer)?;
        let text = if *unit == Shape::Money && !part.has_amounts() {
            format!("{} * {}", self.constant(unit, &size), self.factor(part, &Shape::Integer)?)
        } else if size == Number::ONE && matches!(part, Quantity::Product(_) | Quantity::Rounded(_))
        {
            self.whole(part, unit)?
        } else if size == Number::ONE {
            self.factor(part, unit)?
        } else {
            format!("{} * {size}", self.factor(part, unit)?)
        };
        Some((factor.is_negative(), text))
    }

    /// Safe beside any operator.
    fn factor(&self, quantity: &Quantity, unit: &Shape) -> Option<String> {
        let text = self.whole(quantity, unit)?;
        let is_closed = matches!(quantity, Quantity::DayOfMonth(_) | Quantity::Month(_));
        Some(if is_closed || !text.contains(' ') { text } else { format!("({text})") })
    }

    /// The quantity times `scale`.
    fn decimal(&self, quantity: &Quantity, scale: &Number) -> String {
        let parts = match quantity {
            Quantity::Sum(parts, constant) => {
                let parts = parts.iter().map(|(factor, part)| self.scaled(part, &(factor * scale)));
                return self.with_constant(parts.collect(), &Shape::Decimal, &(constant * scale));
            }
            _ => vec![self.scaled(quantity, scale)],
        };
        join(parts)
    }

    fn scaled(&self, quantity: &Quantity, scale: &Number) -> Signed {
        let of = self.printer.word(K::Of);
        let converted = |unit: &Shape| {
            let text = format!(
                "({} {of} {})",
                self.builtin(Builtin::Decimal),
                self.factor(quantity, unit)?
            );
            Some((text, scale_of(*unit == Shape::Money)))
        };
        // The text stands for the quantity times `own`.
        let (text, own) =
            match (converted(&Shape::Money).or_else(|| converted(&Shape::Integer)), quantity) {
                (Some(converted), _) => converted,
                (_, Quantity::Product(factors)) => {
                    let [a, b] = factors.each_ref().map(|it| scale_of(it.has_amounts()));
                    let closed = |it: &Quantity, scale| match it {
                        Quantity::Value(_) | Quantity::Count(_) => self.decimal(it, scale),
                        _ => format!("({})", self.decimal(it, scale)),
                    };
                    ([closed(&factors[0], &a), closed(&factors[1], &b)].join(" * "), &a * &b)
                }
                (_, Quantity::Rounded(inner)) => {
                    let inner = self.decimal(inner, &Number::ONE);
                    (format!("({} {of} ({inner}))", self.builtin(Builtin::Round)), Number::ONE)
                }
                (_, Quantity::Sum(..)) => {
                    (format!("({})", self.decimal(quantity, &Number::ONE)), Number::ONE)
                }
                _ => ((self.place)(quantity.paths()[0]), Number::ONE),
            };
        let text = match scale.abs().div_or_zero(&own) {
            Number::ONE => text,
            factor => format!("{text} * {}", self.constant(&Shape::Decimal, &factor)),
        };
        (scale.is_negative(), text)
    }

    fn with_constant(&self, mut parts: Vec<Signed>, shape: &Shape, constant: &Number) -> String {
        if parts.is_empty() {
            return self.constant(shape, constant);
        }
        parts.sort_by_key(|(is_subtracted, _)| *is_subtracted);
        let text = self.constant(shape, &constant.abs());
        match parts[0].0 {
            true => parts.insert(0, (false, self.constant(shape, constant))),
            false => parts.extend((!constant.is_zero()).then_some((constant.is_negative(), text))),
        }
        join(parts)
    }

    fn constant(&self, shape: &Shape, value: &Number) -> String {
        self.printer.operand(shape, &Datum::Number(value.clone()))
    }

    fn builtin(&self, builtin: Builtin) -> &'static str {
        builtin.spelt(self.printer.dialect)
    }
}

/// `decimal of` an amount counts in units, not cents.
fn scale_of(is_amount: bool) -> Number {
    if is_amount { Number::fraction(1, 100) } else { Number::ONE }
}

fn amount_first([a, b]: &[Quantity; 2]) -> [&Quantity; 2] {
    if b.has_amounts() { [b, a] } else { [a, b] }
}

fn join(parts: Vec<Signed>) -> String {
    let signed =
        |(position, (is_subtracted, text)): (usize, Signed)| match (position, is_subtracted) {
            (0, false) => text,
            (0, true) => format!("-({text})"),
            (_, false) => format!(" + {text}"),
            (_, true) => format!(" - {text}"),
        };
    parts.into_iter().enumerate().map(signed).collect()
}
