//! A condition on the inputs, in words.

use casuist_analysis::When;
use casuist_core::condition::{Clause, Condition, InputPath, Quantity, Relation, Root};
use casuist_core::{Datum, Number, Shape};
use minijinja::{Value, context};

use super::words::plain;
use super::{Page, values};
use crate::entry::Entry;

/// A clause that words would not make plainer stays as code.
pub fn in_words(page: &Page, entry: &Entry, when: Option<&When>) -> Option<Value> {
    let (when, writer) = (when?, Writer { page, entry, bound: None });
    let clause = |clause: &Clause| {
        let as_code = || context! { code => entry.show_condition(&vec![clause.clone()]) };
        writer.clause(clause).unwrap_or_else(as_code)
    };
    Some(context! {
        clauses => when.condition().iter().map(clause).collect::<Value>(),
        is_exact => when.is_exact(),
        code => entry.show_condition(when.condition()),
    })
}

struct Writer<'a> {
    page: &'a Page<'a>,
    entry: &'a Entry,
    /// What the innermost enclosing clause speaks of.
    bound: Option<&'a Shape>,
}

impl Writer<'_> {
    fn say<const N: usize>(&self, key: &str, arguments: [String; N]) -> String {
        self.page.words.say(&format!("if.{key}"), &arguments)
    }

    fn show(&self, shape: &Shape, value: &Number) -> String {
        values::show(self.page, self.entry, shape, &Datum::Number(value.clone()))
    }

    fn all(&self, condition: &Condition) -> Option<Vec<Value>> {
        condition.iter().map(|clause| self.clause(clause)).collect()
    }

    fn clause(&self, clause: &Clause) -> Option<Value> {
        let within = |bound: Option<&Shape>, inner| Writer { bound, ..*self }.all(inner);
        let (text, clauses) = match clause {
            Clause::Is(path, truth) => {
                let answer = self.page.words.word(if *truth { "yes" } else { "no" });
                (self.say("answer", [self.name(path)?, answer]), Vec::new())
            }
            Clause::Among(path, cases) => (self.among(path, cases)?, Vec::new()),
            Clause::Payload(path, case, inner) => (
                self.say("with", [self.among(path, &[*case])?]),
                within(path.shape.payloads()[*case as usize], inner)?,
            ),
            Clause::Element(path, index, inner) => (
                self.say("element", [self.name(path)?, (index + 1).to_string()]),
                within(element_of(&path.shape), inner)?,
            ),
            Clause::Exists(path, inner) => {
                (self.say("exists", [self.name(path)?]), within(element_of(&path.shape), inner)?)
            }
            Clause::Any(alternatives) => {
                let alternative = |it: &Condition| match &it[..] {
                    [only] => self.clause(only),
                    _ => Some(context! { text => self.say("all", []), clauses => self.all(it)? }),
                };
                (self.say("any", []), alternatives.iter().map(alternative).collect::<Option<_>>()?)
            }
            Clause::Compare { left, relation, right, offset } => {
                (self.comparison(left, *relation, right.as_ref(), offset)?, Vec::new())
            }
        };
        Some(context! { text, clauses })
    }

    fn among(&self, path: &InputPath, cases: &[u32]) -> Option<String> {
        let names: Vec<String> = match &path.shape {
            Shape::Variant(variant) => variant.cases.iter().map(|it| it.name.clone()).collect(),
            _ => ["not_given", "is_given"].map(|key| self.page.words.word(key)).into(),
        };
        let (named, others): (Vec<_>, Vec<_>) =
            (0..).zip(names).partition(|(at, _)| cases.contains(at));
        let is_negated = !others.is_empty() && others.len() < named.len();
        let names: Vec<String> =
            (if is_negated { others } else { named }).into_iter().map(|it| it.1).collect();
        let key = match (is_negated, names.len()) {
            (false, 1) => "equal",
            (true, 1) => "unequal",
            (false, _) => "among",
            (true, _) => "not_among",
        };
        Some(self.say(key, [self.name(path)?, names.join(", ")]))
    }

    fn comparison(
        &self,
        left: &Quantity,
        relation: Relation,
        right: Option<&Quantity>,
        offset: &Number,
    ) -> Option<String> {
        let shapes = || left.paths().into_iter().chain(right.into_iter().flat_map(Quantity::paths));
        let unit = match left {
            Quantity::Value(path) if matches!(path.shape, Shape::Date | Shape::Duration) => {
                &path.shape
            }
            _ if left.has_amounts() || right.is_some_and(Quantity::has_amounts) => &Shape::Money,
            _ if shapes().any(|it| it.shape == Shape::Decimal) => &Shape::Decimal,
            _ => &Shape::Integer,
        };
        let keys = match relation {
            Relation::Less => ["less", "before"],
            Relation::AtMost => ["at_most", "until"],
            Relation::Equal => ["equal", "equal"],
            Relation::Unequal => ["unequal", "unequal"],
            Relation::AtLeast => ["at_least", "from"],
            Relation::Greater => ["greater", "after"],
        };
        let sides = [self.sum(Some(left), &Number::ZERO, unit)?, self.sum(right, offset, unit)?];
        Some(self.say(keys[usize::from(*unit == Shape::Date)], sides))
    }

    /// `quantity + offset`, where amounts count in cents and dates in days.
    fn sum(&self, quantity: Option<&Quantity>, offset: &Number, unit: &Shape) -> Option<String> {
        let (terms, constant) = match quantity {
            Some(Quantity::Sum(terms, constant)) => (terms.clone(), constant + offset),
            _ => (quantity.iter().map(|&it| (Number::ONE, it.clone())).collect(), offset.clone()),
        };
        let number = |value: &Number| match unit {
            Shape::Decimal => Some(self.show(unit, value)),
            _ if !value.is_integer() => None,
            Shape::Date if terms.is_empty() => Some(self.show(unit, value)),
            Shape::Date | Shape::Duration => {
                Some(self.page.words.say("days", &[value.to_string()]))
            }
            _ => Some(self.show(unit, value)),
        };
        if terms.is_empty() {
            return number(&constant);
        }
        let mut parts = Vec::new();
        for (factor, term) in &terms {
            let (name, size) = (self.quantity(term)?, factor.abs());
            parts.push((
                factor.is_negative(),
                match size {
                    _ if *unit == Shape::Money && !term.has_amounts() => {
                        format!("{} × {name}", number(&size)?)
                    }
                    Number::ONE => name,
                    _ if size.is_integer() => format!("{size} × {name}"),
                    _ => format!("{} × {name}", self.show(&Shape::Decimal, &size)),
                },
            ));
        }
        if !constant.is_zero() {
            parts.push((constant.is_negative(), number(&constant.abs())?));
        }
        let signed = parts
            .iter()
            .map(|(is_less, text)| format!(" {} {text}", if *is_less { '−' } else { '+' }));
        Some(signed.collect::<String>().trim_start_matches([' ', '+']).to_owned())
    }

    fn quantity(&self, quantity: &Quantity) -> Option<String> {
        match quantity {
            Quantity::Value(path) => self.name(path),
            Quantity::Count(path) => Some(self.say("count", [self.name(path)?])),
            Quantity::DayOfMonth(path) => Some(self.say("day", [self.name(path)?])),
            Quantity::Month(path) => Some(self.say("month", [self.name(path)?])),
            Quantity::Sum(..) | Quantity::Product(_) | Quantity::Rounded(_) => None,
        }
    }

    fn name(&self, path: &InputPath) -> Option<String> {
        let (mut names, mut shape) = match path.root {
            Root::Bound => (Vec::new(), self.bound?.clone()),
            Root::Input(index) => {
                let input = &self.entry.signature().inputs[index];
                let given = input.shape.payloads().pop().flatten().filter(|_| input.omissible);
                let name = values::input_name(self.page, self.entry, &input.name);
                (vec![name], given.unwrap_or(&input.shape).clone())
            }
        };
        for &index in &path.fields {
            let field = shape.fields().into_iter().nth(index as usize)?;
            names.push(plain(&field.name));
            shape = field.shape;
        }
        Some(match names.join(" › ") {
            name if name.is_empty() => self.say("it", []),
            name => self.page.words.say("quoted", &[name]),
        })
    }
}

fn element_of(list: &Shape) -> Option<&Shape> {
    if let Shape::List(element) = list { Some(element) } else { None }
}
