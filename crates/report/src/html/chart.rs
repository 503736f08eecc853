//! The geometry of a chart of old against new.

use casuist_analysis::Sweep;
use casuist_core::{Datum, Number, Shape};
use minijinja::{Value, context};

use super::words::plain;
use super::{Page, values};
use crate::entry::Entry;

/// The edges of the plot, within the picture's 720 by 320.
const LEFT: f64 = 96.0;
const RIGHT: f64 = 672.0;
const TOP: f64 = 28.0;
const BOTTOM: f64 = 264.0;

struct Axis {
    low: Number,
    high: Number,
    pixels: [f64; 2],
}

impl Axis {
    fn pixel(&self, value: &Number) -> f64 {
        let share = (value - &self.low).div_or_zero(&(&self.high - &self.low)).to_f64();
        ((self.pixels[0] + share * (self.pixels[1] - self.pixels[0])) * 10.0).round() / 10.0
    }

    /// Multiples of a round step, a handful of them.
    fn ticks(&self, shape: &Shape) -> Vec<Number> {
        let least = &(&self.high - &self.low) * &Number::fraction(1, 6);
        let finest = if *shape == Shape::Decimal { -9 } else { 0 };
        let powers = (finest..).map_while(Number::power_of_ten);
        let mut steps =
            powers.flat_map(|power| [1, 2, 5].map(|digit| &power * &Number::integer(digit)));
        let Some(step) = steps.find(|step| *step >= least) else { return Vec::new() };
        let first = &self.low.div_or_zero(&step).ceil() * &step;
        let all = std::iter::successors(Some(first), |tick| Some(tick + &step));
        all.take_while(|tick| *tick <= self.high).collect()
    }
}

/// None if neither version gives a number anywhere.
pub fn chart(page: &Page, entry: &Entry, sweep: &Sweep) -> Option<Value> {
    let (samples, (input, output)) = (&sweep.samples, (&sweep.input, &sweep.output));
    let amounts = || samples.iter().flat_map(|sample| sample.outputs.iter().flatten().cloned());
    let (mut low, mut high) = (amounts().min()?, amounts().max()?);
    if output.1 != Shape::Date {
        (low, high) = (low.min(Number::ZERO), high.max(Number::ZERO));
    }
    let high = if low == high { &high + &Number::ONE } else { high };
    let up = Axis { low, high, pixels: [BOTTOM, TOP] };
    let (low, high) = (samples.first()?.input.clone(), samples.last()?.input.clone());
    let across = Axis { low, high, pixels: [LEFT, RIGHT] };

    let ticks = |axis: &Axis, shape: &Shape| -> Value {
        let tick = |value: Number| {
            let datum = match shape {
                Shape::Bool => Datum::Bool(!value.is_zero()),
                _ => Datum::Number(value.clone()),
            };
            let label = values::show(page, entry, shape, &datum);
            let label = if *shape == Shape::Money { without_zero_cents(&label) } else { label };
            context! { at => axis.pixel(&value), label }
        };
        axis.ticks(shape).into_iter().map(tick).collect()
    };
    // The pen lifts where a version gives no result.
    let line = |side: usize| {
        let stretches = samples.split(|sample| sample.outputs[side].is_none());
        let stretches = stretches.filter(|stretch| !stretch.is_empty()).map(|stretch| {
            let points = stretch.iter().filter_map(|sample| {
                let height = up.pixel(sample.outputs[side].as_ref()?);
                Some(format!("{} {height}", across.pixel(&sample.input)))
            });
            format!("M{}h0", points.collect::<Vec<_>>().join("L"))
        });
        stretches.collect::<String>()
    };
    let bands = samples.split(|it| it.outputs[0] == it.outputs[1]).filter_map(|stretch| {
        let (from, to) =
            (across.pixel(&stretch.first()?.input), across.pixel(&stretch.last()?.input));
        Some(context! { from, width => (to - from).max(2.0).round() })
    });
    let own = samples.iter().find(|sample| sample.input == sweep.at)?;
    Some(context! {
        input => plain(&input.0),
        output => plain(&output.0),
        left => LEFT,
        right => RIGHT,
        top => TOP,
        bottom => BOTTOM,
        across => ticks(&across, &input.1),
        up => ticks(&up, &output.1),
        lines => [line(0), line(1)],
        bands => bands.collect::<Value>(),
        at => across.pixel(&sweep.at),
        heights => own.outputs.iter().map(|it| it.as_ref().map(|it| up.pixel(it))).collect::<Value>(),
    })
}

fn without_zero_cents(amount: &str) -> String {
    let digits_end = amount.rfind(|c: char| c.is_ascii_digit()).map_or(0, |at| at + 1);
    let (digits, currency) = amount.split_at(digits_end);
    let whole = digits.strip_suffix(".00").or(digits.strip_suffix(",00"));
    format!("{}{currency}", whole.unwrap_or(digits))
}
