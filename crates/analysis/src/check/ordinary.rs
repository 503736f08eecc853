//! What an ordinary input is. It decides which witness is shown, and never a verdict.

use std::collections::BTreeSet;
use std::time::SystemTime;

use casuist_core::ir::Signature;
use casuist_core::{Datum, Number, Shape, calendar};
use casuist_machine::{Observation, Scalar, TermContext, Value};
use casuist_search::Problem;
use casuist_search::merge::Encoding;
use casuist_smt::Term;

use crate::Preference;
use crate::figures::{self, Unknown};

/// Parts of the names of dates, in English, French and Polish.
const BIRTH: [&str; 4] = ["birth", "born", "naissance", "urodz"];
const PRESENT: [&str; 4] = ["current", "today", "courant", "bieżąc"];

/// A date further than this from today and from every date of the law is odd.
const YEARS_BEFORE: i64 = 120;
const YEARS_AFTER: i64 = 20;

/// Something about an input that would surprise whoever reads it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OddFact {
    /// One of [`crate::figure_names`].
    pub name: String,
    pub kind: Oddity,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Oddity {
    Negative,
    LongAgo,
    FarAhead,
    BirthAfterToday,
    /// The input that says when the law is applied.
    BirthAfter(String),
}

#[derive(Clone)]
pub(super) struct Norms<'a> {
    problem: Problem<'a>,
    today: Number,
    /// The earliest and the latest ordinary day.
    days: [Number; 2],
    /// The numbers that the law or the user expects to be negative at times.
    signed: BTreeSet<String>,
}

impl<'a> Norms<'a> {
    pub(super) fn new(problem: Problem<'a>, preferences: &[Preference]) -> Norms<'a> {
        let new_year = |year| calendar::day_from_parts(year, 1, 1).expect("a day");
        let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let today = &new_year(1970) + &(seconds as i64 / 86_400).into();
        // Others stand for "never" or "always".
        let own = problem.program.constants.iter().filter_map(|it| match (&it.shape, &it.value) {
            (Shape::Date, Datum::Number(day)) => Some(day),
            _ => None,
        });
        let own = own.filter(|day| (new_year(1800)..new_year(2200)).contains(day));
        let ends = own.fold([&today; 2], |[low, high], day| [low.min(day), high.max(day)]);
        let days = [ends[0] - &(366 * YEARS_BEFORE).into(), ends[1] + &(366 * YEARS_AFTER).into()];
        let is_signed = |it: &&Preference| it.min.iter().chain(&it.max).any(Number::is_negative);
        let signed = preferences.iter().filter(is_signed).map(|it| it.name.clone()).collect();
        Norms { problem, today, days, signed }
    }

    /// Allows for the inputs that the law compares with a negative number.
    pub(super) fn heed_comparisons(&mut self, encoding: &Encoding) {
        let compared = encoding.formula.trace.iter().filter_map(|observation| match observation {
            Observation::Operands { left: Value::Number(a), right: Value::Number(b), .. } => {
                [(a, b), (b, a)]
                    .into_iter()
                    .find(|(_, it)| it.known().is_some_and(Number::is_negative))
            }
            _ => None,
        });
        let compared: Vec<&Scalar> = compared.map(|(number, _)| number).collect();
        let unknowns = figures::unknowns(self.signature(), &encoding.unknowns.inputs);
        self.signed.extend(
            unknowns.into_iter().filter(|it| compared.contains(&&it.value)).map(|it| it.name),
        );
    }

    pub(super) fn odd_facts(&self, inputs: &[Datum]) -> Vec<OddFact> {
        let inputs: Vec<Value> = inputs.iter().map(Value::from).collect();
        let facts = self.where_odd(&mut TermContext::default(), &inputs).into_iter();
        let facts: BTreeSet<OddFact> = facts.map(|(fact, _)| fact).collect();
        facts.into_iter().collect()
    }

    /// Each odd fact that the inputs may have, with where they have it. A fixed input has none.
    pub(super) fn where_odd(&self, cx: &mut TermContext, inputs: &[Value]) -> Vec<(OddFact, Term)> {
        let all = figures::unknowns(self.signature(), inputs);
        let is_named = |it: &Unknown, words: [&str; 4]| {
            let own = it.name.rsplit('.').next().unwrap_or_default().to_lowercase();
            it.shape == Shape::Date && words.iter().any(|word| own.contains(word))
        };
        let present = all.iter().find(|it| !it.is_nested && is_named(it, PRESENT));
        let [first, last] = self.days.clone().map(Scalar::from);
        let mut facts = Vec::new();
        for number in all.iter().filter(|it| self.problem.fixed_input(it.input).is_none()) {
            let mut odd = |kind, low: &Scalar, high: &Scalar| {
                facts.push((OddFact { name: number.name.clone(), kind }, cx.less(low, high)));
            };
            if number.shape != Shape::Date {
                if !self.signed.contains(&number.name) {
                    odd(Oddity::Negative, &number.value, &Scalar::ZERO);
                }
                continue;
            }
            odd(Oddity::LongAgo, &number.value, &first);
            if is_named(number, BIRTH) {
                odd(Oddity::BirthAfterToday, &self.today.clone().into(), &number.value);
                present.into_iter().for_each(|it| {
                    odd(Oddity::BirthAfter(it.name.clone()), &it.value, &number.value)
                });
            } else {
                odd(Oddity::FarAhead, &last, &number.value);
            }
        }
        facts.retain(|(_, holds)| *holds != Term::FALSE);
        facts
    }

    fn signature(&self) -> &'a Signature {
        &self.problem.program.signature
    }
}
