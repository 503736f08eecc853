//! Facts about the calendar, told to the solver only once its model has gone against them.
//!
//! The exact formula for the start of a month stalls the solver even on tiny queries.

use casuist_core::{Number, calendar};

use super::smtlib::{Assertion, Writer, integer};
use crate::{Node, Term, Terms};

/// What the solver's model says of a number.
pub(super) type Values<'a> = &'a dyn Fn(Term) -> Number;

/// The day of a [`Node::MonthOf`] lies within that month.
pub(super) fn day_in_its_month(terms: &mut Terms, month: Term) -> Option<Term> {
    let Node::MonthOf(day) = *terms.node(month) else { return None };
    let (start, length) = (terms.month_start(month), terms.month_length(month));
    let offset = terms.subtract(day, start);
    let within = [terms.at_most(start, day), terms.less(offset, length)];
    Some(terms.all(&within))
}

/// For the calendar's nodes among `hard`.
pub(super) fn corrections(terms: &Terms, hard: &[Term], value: Values) -> Vec<Assertion> {
    let (mut starts, mut lengths, mut facts) = (Vec::new(), Vec::new(), Vec::new());
    for &term in hard {
        match *terms.node(term) {
            Node::MonthStart(month) => starts.push((month, term)),
            Node::MonthLength(month) => lengths.push((month, term)),
            _ => {}
        }
    }
    let writer = Writer::new(terms);
    for &(month, start) in &starts {
        if calendar::month_start(&value(month)) != value(start) {
            let around = [0, 1].map(|by| &value(month) + &by.into());
            facts.extend(around.iter().map(|at| anchored(&writer, month, start, at)));
        }
        let length = lengths.iter().find(|(of, _)| *of == month).map(|(_, length)| *length);
        for &later in
            starts.iter().filter(|(other, _)| *other != month && value(*other) >= value(month))
        {
            facts.extend(spaced(&writer, (month, start), length, later, value));
        }
    }
    lengths.retain(|&(month, length)| calendar::month_length(&value(month)) != value(length));
    let exact = lengths.into_iter().map(|(_, length)| Assertion::Exact(length));
    facts.into_iter().map(Assertion::Text).chain(exact).collect()
}

/// Holds a node of the calendar at the value that it really has for the operand's `value`.
pub(super) fn fixed(
    terms: &Terms,
    term: Term,
    value: &mut dyn FnMut(Term) -> Number,
) -> Option<Assertion> {
    let (Node::MonthStart(month) | Node::MonthLength(month)) = *terms.node(term) else {
        return None;
    };
    let [month, own] = [month, term]
        .map(|it| format!("(= {} {})", Writer::new(terms).whole(it), integer(&value(it))));
    Some(Assertion::Text(format!("(and {month} {own})")))
}

/// The month's start is on the right side of the start of the month `at`.
fn anchored(writer: &Writer, month: Term, start: Term, at: &Number) -> String {
    let (month, start) = (writer.whole(month), writer.whole(start));
    let (day, at) = (integer(&calendar::month_start(at)), integer(at));
    format!(
        "(and (= (<= {month} {at}) (<= {start} {day})) (= (>= {month} {at}) (>= {start} {day})))"
    )
}

/// The fact about the days between two months that the model breaks, if any.
fn spaced(
    writer: &Writer,
    (month, start): (Term, Term),
    length: Option<Term>,
    (later_month, later_start): (Term, Term),
    value: Values,
) -> Option<String> {
    let (count, span) = (&value(later_month) - &value(month), &value(later_start) - &value(start));
    let [months, days] = [(later_month, month), (later_start, start)]
        .map(|(later, earlier)| format!("(- {} {})", writer.whole(later), writer.whole(earlier)));
    if let Some(length) = length.filter(|&it| count == Number::ONE && span != value(it)) {
        let length = writer.whole(length);
        return Some(format!(
            "(and (= (>= {months} 1) (>= {days} {length})) (= (<= {months} 1) (<= {days} {length})))"
        ));
    }
    let bounds = |days: &str, span: &Number, spanned: &Number| {
        let (fewest, most) = calendar::days_in_months(spanned);
        let is_broken = *span < fewest || *span > most;
        let [count, fewest, most] = [&count, &fewest, &most].map(integer);
        is_broken.then(|| {
            format!("(and (=> (>= {months} {count}) (>= {days} {fewest})) (=> (<= {months} {count}) (<= {days} {most})))")
        })
    };
    bounds(&days, &span, &count).or_else(|| {
        // A long first month leaves no fewer days to the others.
        let length = length.filter(|_| count > Number::ONE)?;
        let days = format!("(- {days} {})", writer.whole(length));
        bounds(&days, &(&span - &value(length)), &(&count - &Number::ONE))
    })
}
