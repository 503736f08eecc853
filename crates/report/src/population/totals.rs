//! What an amendment does to the rows of a table.

use casuist_core::ir::Signature;
use casuist_core::{Datum, Number, Shape};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

use super::Counts;
use crate::entry::Entry;
use crate::suite::table::{Column, output_columns, positional};
use crate::text::bold;

/// A change in a decimal is rounded to so small a part, or else their sum would grow with every row.
const FINEST_PART: i64 = 1_000_000_000_000;

/// The outputs that both versions give, each in the old and the new one.
pub struct Comparison {
    outputs: Vec<[Column; 2]>,
    pub counts: Counts,
    pub totals: Totals,
}

/// For each output: the weight of the rows that gain and that lose, and the weighted change.
#[derive(Clone, Default)]
pub struct Totals(Vec<[Number; 3]>);

/// Over the rows for which both versions give a result.
#[derive(Serialize, JsonSchema)]
pub struct ComparisonData {
    #[serde(flatten)]
    counts: Counts,
    outputs: Vec<Output>,
    eligibility: Vec<Eligibility>,
    /// The outputs that are neither numbers nor truth values.
    others: Vec<Other>,
}

#[derive(Serialize, JsonSchema)]
struct Other {
    name: String,
    changed: Json,
}

/// With `--weight`, each row counts by its weight.
#[derive(Serialize, JsonSchema)]
struct Output {
    name: String,
    gainers: Json,
    losers: Json,
    /// The sum of new less old.
    total: Json,
}

#[derive(Serialize, JsonSchema)]
struct Eligibility {
    name: String,
    becomes_true: Json,
    becomes_false: Json,
}

impl Totals {
    pub fn add(&mut self, other: Totals) {
        for (ours, theirs) in self.0.iter_mut().zip(other.0) {
            *ours = [0, 1, 2].map(|at| &ours[at] + &theirs[at]);
        }
    }
}

fn is_numeric(shape: &Shape) -> bool {
    matches!(shape, Shape::Integer | Shape::Decimal | Shape::Money)
}

fn name(column: &Column) -> &str {
    column.title.strip_prefix("output.").unwrap_or(&column.title)
}

impl Comparison {
    /// With no name in `only`, of every output.
    pub fn new([old, new]: [&Signature; 2], only: &[String]) -> Comparison {
        let mut olds = output_columns(old);
        let pair = |new: Column| {
            let is_wanted =
                only.is_empty() || only.iter().any(|it| name(&new).split('.').next() == Some(it));
            let is_counted = !matches!(new.shape, Shape::Function(_));
            let twin =
                olds.iter().position(|it| (&it.title, &it.shape) == (&new.title, &new.shape))?;
            (is_wanted && is_counted).then(|| [olds.remove(twin), new])
        };
        let outputs: Vec<_> = output_columns(new).into_iter().filter_map(pair).collect();
        Comparison {
            totals: Totals(vec![[Number::ZERO; 3]; outputs.len()]),
            outputs,
            counts: Counts::default(),
        }
    }

    pub fn count(&self, totals: &mut Totals, results: [&[Datum]; 2], weight: &Number) {
        for (columns, [gainers, losers, total]) in self.outputs.iter().zip(&mut totals.0) {
            let change = match [0, 1].map(|side| columns[side].value(results[side])) {
                [old, new] if old == new => continue,
                [Some(Datum::Number(old)), Some(Datum::Number(new))]
                    if is_numeric(&columns[1].shape) =>
                {
                    new - old
                }
                [_, new] => Number::integer(if new == Some(&Datum::Bool(false)) { -1 } else { 1 }),
            };
            let side = if change.is_negative() { losers } else { gainers };
            *side = &*side + weight;
            let change = match change.is_integer() {
                true => change,
                false => {
                    &(&change * &FINEST_PART.into()).round() * &Number::fraction(1, FINEST_PART)
                }
            };
            *total = &*total + &(&change * weight);
        }
    }

    fn each(&self) -> impl Iterator<Item = (&Column, [String; 2], Datum)> {
        self.outputs.iter().zip(&self.totals.0).map(|([_, column], [gainers, losers, total])| {
            let total = if column.shape == Shape::Money { total.round() } else { total.clone() };
            (column, [gainers, losers].map(positional), Datum::Number(total))
        })
    }

    /// For each output: its name and shape, the weights that gain and lose, and the total change.
    pub(crate) fn by_output(&self) -> impl Iterator<Item = (&str, &Shape, [String; 2], Datum)> {
        self.each().map(|(column, weights, total)| (name(column), &column.shape, weights, total))
    }

    pub fn has_changes(&self) -> bool {
        self.totals.0.iter().any(|[gainers, losers, _]| !gainers.is_zero() || !losers.is_zero())
    }

    pub fn text(&self, entry: &Entry) -> String {
        let mut lines = vec![format!("{}: {}", bold("population"), self.counts.text())];
        lines.extend(self.counts.failures_text().lines().map(|line| format!("    {line}")));
        for (column, [gainers, losers], total) in
            self.each().filter(|_| self.counts.failed < self.counts.rows)
        {
            let total = match (&column.shape, &total) {
                (Shape::Money, _) => entry.unit().show_value(&Shape::Money, &total),
                (_, Datum::Number(total)) => positional(total),
                _ => String::new(),
            };
            lines.push(match column.shape {
                _ if gainers == "0" && losers == "0" => format!("  {}: unchanged", name(column)),
                _ if !is_numeric(&column.shape) && column.shape != Shape::Bool => {
                    format!("  {}: changes for {gainers}", name(column))
                }
                Shape::Bool => format!(
                    "  {}: becomes true for {gainers}, and false for {losers}",
                    name(column)
                ),
                _ => format!(
                    "  {}: {gainers} gain and {losers} lose; the total changes by {total}",
                    name(column)
                ),
            });
        }
        lines.join("\n") + "\n\n"
    }

    pub fn data(&self, entry: &Entry) -> ComparisonData {
        let mut data = ComparisonData {
            counts: self.counts.clone(),
            outputs: Vec::new(),
            eligibility: Vec::new(),
            others: Vec::new(),
        };
        for (column, weights, total) in self.each() {
            let (name, [gainers, losers]) =
                (name(column).to_owned(), weights.map(|it| it.parse().unwrap_or_default()));
            let total = match (&column.shape, &total) {
                (Shape::Bool, _) => {
                    data.eligibility.push(Eligibility {
                        name,
                        becomes_true: gainers,
                        becomes_false: losers,
                    });
                    continue;
                }
                (Shape::Integer | Shape::Decimal, Datum::Number(total)) => positional(total).into(),
                (Shape::Money, _) => entry.unit().write_value(&Shape::Money, &total),
                _ => {
                    data.others.push(Other { name, changed: gainers });
                    continue;
                }
            };
            data.outputs.push(Output { name, gainers, losers, total });
        }
        data
    }
}
