//! Writes a condition on a scope's inputs as a Catala expression.

use casuist_core::condition::*;
use casuist_core::ir::Signature;
use casuist_core::{Number, Shape};

use super::quantities::Arithmetic;
use super::{Printer, stateless};
use crate::dialect::{Builtin, Keyword as K};

pub fn show_condition(printer: &Printer, signature: &Signature, condition: &Condition) -> String {
    Writer { printer, signature, bound: Vec::new() }.conjunction(condition)
}

struct Writer<'a> {
    printer: &'a Printer<'a>,
    signature: &'a Signature,
    /// Innermost last.
    bound: Vec<(String, Shape)>,
}

impl Writer<'_> {
    fn conjunction(&mut self, condition: &Condition) -> String {
        let clauses: Vec<String> = condition.iter().map(|it| self.clause(it)).collect();
        match clauses.is_empty() {
            true => self.printer.word(K::True).into(),
            false => clauses.join(&format!(" {} ", self.printer.word(K::And))),
        }
    }

    /// Safe beside `and`, which it leaves strict.
    fn clause(&mut self, clause: &Clause) -> String {
        let printer = self.printer;
        let [not, and, or, of, pattern, content] =
            [K::Not, K::And, K::Or, K::Of, K::WithPattern, K::Content].map(|k| printer.word(k));
        match clause {
            Clause::Is(place, true) => self.place(place),
            Clause::Is(place, false) => format!("{not} {}", self.place(place)),
            Clause::Among(place, cases) => {
                let (name, payloads) = (self.place(place), place.shape.payloads());
                let others: Vec<u32> =
                    (0..payloads.len() as u32).filter(|c| !cases.contains(c)).collect();
                let is_negated = !others.is_empty() && others.len() < cases.len();
                let tests = (if is_negated { &others } else { cases }).iter().map(|&case| {
                    let constructor = printer.constructor(&place.shape, case);
                    match (payloads[case as usize], is_negated) {
                        (None, true) => format!("{name} != {constructor}"),
                        (None, false) => format!("{name} = {constructor}"),
                        (Some(_), true) => format!("{not} ({name} {pattern} {constructor})"),
                        (Some(_), false) => format!("({name} {pattern} {constructor})"),
                    }
                });
                let joined = tests
                    .collect::<Vec<_>>()
                    .join(&format!(" {} ", if is_negated { and } else { or }));
                if is_negated || cases.len() == 1 { joined } else { format!("({joined})") }
            }
            Clause::Payload(place, case, inner) => {
                let (name, constructor) =
                    (self.place(place), printer.constructor(&place.shape, *case));
                let (bound, inner) = self.binding(place.shape.payloads()[*case as usize], inner);
                format!("({name} {pattern} {constructor} {content} {bound} {and} {inner})")
            }
            Clause::Element(place, index, inner) => {
                let element =
                    format!("{} {of} {}, {}", self.nth_element(), self.place(place), index + 1);
                let (bound, inner) = self.binding(element_of(&place.shape), inner);
                let present = Builtin::Present.spelt(printer.dialect);
                format!("(({element}) {pattern} {present} {content} {bound} {and} {inner})")
            }
            Clause::Exists(place, inner) => {
                let [exists, among, such, that] =
                    [K::Exists, K::Among, K::Such, K::That].map(|k| printer.word(k));
                let (list, (bound, inner)) =
                    (self.place(place), self.binding(element_of(&place.shape), inner));
                format!("({exists} {bound} {among} {list} {such} {that} {inner})")
            }
            Clause::Any(alternatives) => {
                let alternative = |it: &Condition| match it.len() {
                    1 if !matches!(it[0], Clause::Among(..)) => self.conjunction(it),
                    _ => format!("({})", self.conjunction(it)),
                };
                let alternatives: Vec<String> = alternatives.iter().map(alternative).collect();
                format!("({})", alternatives.join(&format!(" {or} ")))
            }
            Clause::Compare { left, relation, right, offset } => {
                self.comparison(left, *relation, right.as_ref(), offset)
            }
        }
    }

    fn comparison(
        &self,
        left: &Quantity,
        relation: Relation,
        right: Option<&Quantity>,
        offset: &Number,
    ) -> String {
        let sign = match relation {
            Relation::Less => "<",
            Relation::AtMost => "<=",
            Relation::Equal => "=",
            Relation::Unequal => "!=",
            Relation::AtLeast => ">=",
            Relation::Greater => ">",
        };
        let place = |path: &InputPath| self.place(path);
        let [left, right] =
            Arithmetic { printer: self.printer, place: &place }.sides(left, right, offset);
        format!("{left} {sign} {right}")
    }

    fn binding(&mut self, shape: Option<&Shape>, inner: &Condition) -> (String, String) {
        let inputs = || self.signature.inputs.iter().map(|input| stateless(&input.name));
        let taken =
            |name: &str| inputs().chain(self.bound.iter().map(|(n, _)| &**n)).any(|it| it == name);
        let mut names =
            ["x", "y"].map(String::from).into_iter().chain((1..).map(|n| format!("x{n}")));
        let name = names.find(|name| !taken(name)).expect("an endless supply");
        self.bound.push((name.clone(), shape.cloned().unwrap_or(Shape::Any)));
        let inner = self.conjunction(inner);
        self.bound.pop();
        (name, inner)
    }

    fn place(&self, place: &InputPath) -> String {
        let (mut text, mut shape) = match place.root {
            Root::Bound => self.bound.last().expect("an enclosing clause").clone(),
            Root::Input(index) => {
                let input = &self.signature.inputs[index];
                let given = input.shape.payloads().pop().flatten().filter(|_| input.omissible);
                (stateless(&input.name).to_owned(), given.unwrap_or(&input.shape).clone())
            }
        };
        for &index in &place.fields {
            let field = shape.fields().swap_remove(index as usize);
            // `pair.1.2` would hold a decimal.
            let is_misread =
                matches!(shape, Shape::Tuple(_)) && text.ends_with(|c: char| c.is_ascii_digit());
            text = if is_misread {
                format!("({text}).{}", field.name)
            } else {
                format!("{text}.{}", field.name)
            };
            shape = field.shape;
        }
        text
    }

    fn nth_element(&self) -> &'static str {
        match self.printer.dialect {
            crate::dialect::Dialect::French => "Liste.nième_élément",
            _ => "List.nth_element",
        }
    }
}

fn element_of(list: &Shape) -> Option<&Shape> {
    if let Shape::List(element) = list { Some(element) } else { None }
}
