//! The geometry of a schedule's chart, in hundredths of the plot, so that it fits any width.

use casuist_analysis::{Form, Piece, PieceResult, Values};
use casuist_core::{Datum, Number, Shape, calendar};
use minijinja::{Value, context};

use super::words::{plain, plain_input};
use super::{Page, schedules, values};
use crate::schedule::{self, Followed, Report};

/// With more jumps than this, their numbers would hide the line.
const MOST_NUMBERED: usize = 12;
const MOST_TICKS: i64 = 6;

struct Scale {
    low: Number,
    high: Number,
    is_upward: bool,
}

impl Scale {
    fn new(low: Number, high: Number, is_upward: bool) -> Scale {
        let high = if low == high { &high + &Number::ONE } else { high };
        Scale { low, high, is_upward }
    }

    fn at(&self, value: &Number) -> f64 {
        let share = (value - &self.low).div_or_zero(&(&self.high - &self.low)).to_f64();
        ((if self.is_upward { 1.0 - share } else { share }) * 1e4).round() / 100.0
    }

    /// 1, 2 or 5 times a power of ten.
    fn step(&self, shape: &Shape) -> Number {
        let least = &(&self.high - &self.low) * &Number::fraction(1, MOST_TICKS);
        let powers =
            (if *shape == Shape::Decimal { -9 } else { 0 }..).map_while(Number::power_of_ten);
        let mut steps =
            powers.flat_map(|power| [1, 2, 5].map(|digit| &power * &Number::integer(digit)));
        steps.find(|step| *step >= least).unwrap_or(least)
    }

    /// Out to the next round numbers.
    fn widened(self, shape: &Shape) -> Scale {
        let step = self.step(shape);
        let low = &self.low.div_or_zero(&step).floor() * &step;
        Scale { low, high: &self.high.div_or_zero(&step).ceil() * &step, ..self }
    }

    fn multiples(&self, shape: &Shape) -> Vec<Number> {
        let step = self.step(shape);
        let first = &self.low.div_or_zero(&step).ceil() * &step;
        let all = std::iter::successors(Some(first), |tick| Some(tick + &step));
        all.take_while(|tick| *tick <= self.high).collect()
    }

    /// The first days of months or years. None if there are not two of them.
    fn months(&self) -> Option<Vec<(Number, String)>> {
        let [first, last] = [&self.low, &self.high].map(|day| {
            let (year, month, _) = calendar::parts_of_day(day);
            year.to_i64()?.checked_mul(12)?.checked_add(month - 1)
        });
        let (first, last) = (first?, last?);
        let steps = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12_000, 24_000];
        let step = steps.into_iter().find(|step| step * MOST_TICKS >= last - first)?;
        let tick = |month: i64| {
            let (year, month) = (month.div_euclid(12), month.rem_euclid(12) + 1);
            let label = if step < 12 { format!("{year}-{month:02}") } else { year.to_string() };
            Some((calendar::day_from_parts(year, month, 1).filter(|day| *day >= self.low)?, label))
        };
        let ticks: Vec<_> = (first..=last).filter(|it| it % step == 0).filter_map(tick).collect();
        (ticks.len() > 1).then_some(ticks)
    }
}

fn values_of(piece: &Piece) -> Option<&Values> {
    if let PieceResult::Values(values) = &piece.result { Some(values) } else { None }
}

/// The corners of the band that holds a piece which is not a line.
fn band(piece: &Piece) -> Option<[(&Number, Number); 4]> {
    let (it, [from, to]) = (values_of(piece).filter(|it| it.form != Form::Line)?, &piece.range);
    let end = &it.start + &(&it.slope * &(to - from));
    let (start, error) = (&it.start, &it.error);
    Some([(from, start - error), (to, &end - error), (to, &end + error), (from, start + error)])
}

/// None if no version gives a result anywhere. `is_of_case` marks the household's own value.
pub fn chart(page: &Page, report: &Report, is_of_case: bool) -> Option<Value> {
    let (Followed { entry, by, .. }, (name, shape)) = (&report.law, &report.of);
    let pieces = || report.versions().flat_map(|it| &it.schedule.pieces);
    let ends = pieces().filter_map(values_of).flat_map(|it| [it.start.clone(), it.end.clone()]);
    let heights: Vec<Number> =
        ends.chain(pieces().filter_map(band).flatten().map(|it| it.1)).collect();
    let (low, high) = (heights.iter().min()?.clone(), heights.iter().max()?.clone());
    let up = if *shape == Shape::Date {
        Scale::new(low, high, true)
    } else {
        // A band may dip just below a result that ends at zero.
        let is_near_zero = &low.abs() * &Number::integer(100) < high;
        let low = if is_near_zero { Number::ZERO } else { low.min(Number::ZERO) };
        Scale::new(low, high.max(Number::ZERO), true).widened(shape)
    };
    let across = Scale::new(report.range[0].clone(), report.range[1].clone(), false);

    let ticks = |scale: &Scale, shape: &Shape| -> Vec<Value> {
        let labelled = |value: Number| {
            let datum = match shape {
                Shape::Bool => Datum::Bool(!value.is_zero()),
                _ => Datum::Number(value.clone()),
            };
            let label = values::show(page, entry, shape, &datum);
            (value, if *shape == Shape::Money { without_zero_cents(&label) } else { label })
        };
        let months = (*shape == Shape::Date).then(|| scale.months()).flatten();
        let ticks =
            months.unwrap_or_else(|| scale.multiples(shape).into_iter().map(labelled).collect());
        ticks.into_iter().map(|(value, label)| context! { at => scale.at(&value), label }).collect()
    };
    let point = |x: &Number, y: &Number| format!("{} {}", across.at(x), up.at(y));
    let line = |(side, Followed { schedule, .. }): (&str, &Followed)| {
        let (mut path, mut is_joined) = (String::new(), false);
        for piece in &schedule.pieces {
            let [from, to] = &piece.range;
            let jumps = schedule.jumps.binary_search_by(|jump| jump.at.cmp(from)).is_ok();
            let pen = if is_joined && !jumps { 'L' } else { 'M' };
            is_joined = values_of(piece).is_some();
            path.extend(
                values_of(piece)
                    .map(|it| format!("{pen}{}L{}", point(from, &it.start), point(to, &it.end))),
            );
        }
        let jumps = schedule.jumps.iter().map(|it| {
            format!("M{}L{}", point(&(&it.at - &Number::ONE), &it.before), point(&it.at, &it.after))
        });
        let bands = schedule.pieces.iter().filter_map(band);
        // One that is thinner than the line would only add to the legend.
        let bands = bands.filter(|corners| up.at(&corners[0].1) - up.at(&corners[3].1) > 1.0);
        let bands =
            bands.map(|corners| format!("M{}Z", corners.map(|(x, y)| point(x, &y)).join("L")));
        context! { side, path, jumps => jumps.collect::<String>(), bands => bands.collect::<String>() }
    };
    let lines =
        [("new", &report.law)].into_iter().chain(report.against.iter().map(|it| ("old", it)));
    let gaps = pieces().filter(|it| values_of(it).is_none()).map(|piece| {
        let [from, to] = piece.range.each_ref().map(|x| across.at(x));
        context! { from, width => ((to - from).max(0.3) * 100.0).round() / 100.0, kind => schedule::kind(piece) }
    });
    let jumps = &report.law.schedule.jumps;
    let numbered = jumps.iter().filter(|_| jumps.len() <= MOST_NUMBERED).map(|it| {
        context! { x => across.at(&it.at), y => up.at((&it.before).max(&it.after)) }
    });
    let own = match &by.value {
        Datum::Number(own) if is_of_case => Some(across.at(own)),
        _ => None,
    };
    Some(context! {
        input => plain_input(&by.name),
        output => output_name(name),
        across => ticks(&across, &by.shape),
        up => ticks(&up, shape),
        lines => lines.map(line).collect::<Value>(),
        gaps => gaps.collect::<Value>(),
        numbered => numbered.collect::<Value>(),
        jumps => schedules::jumps(page, report, &report.law),
        own,
    })
}

/// An expression stays as it was written.
pub fn output_name(name: &str) -> String {
    if name.contains([' ', '(']) { name.to_owned() } else { plain(name) }
}

fn without_zero_cents(amount: &str) -> String {
    let digits_end = amount.rfind(|c: char| c.is_ascii_digit()).map_or(0, |at| at + 1);
    let (digits, currency) = amount.split_at(digits_end);
    let whole = digits.strip_suffix(".00").or(digits.strip_suffix(",00"));
    format!("{}{currency}", whole.unwrap_or(digits))
}
