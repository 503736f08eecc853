//! Whether inputs meet a [`Condition`].

use casuist_core::condition::{Clause, Condition, InputPath, Quantity, Relation, Root};
use casuist_core::ir::Input;
use casuist_smt::Term;

use crate::{Scalar, TermContext, Value};

struct Reader<'a> {
    cx: &'a mut TermContext,
    signature: &'a [Input],
    inputs: &'a [Value],
    /// The truth of a clause on an input that is left out, whose value only a run gives.
    if_left_out: bool,
}

impl TermContext {
    /// Where the inputs meet the condition. A clause that names an input which is left out counts
    /// as `if_left_out`.
    pub fn meets(
        &mut self,
        condition: &Condition,
        signature: &[Input],
        inputs: &[Value],
        if_left_out: bool,
    ) -> Term {
        Reader { cx: self, signature, inputs, if_left_out }.all(condition, &Value::Nothing)
    }
}

impl Reader<'_> {
    fn all(&mut self, condition: &Condition, bound: &Value) -> Term {
        let mut clauses = Vec::new();
        for clause in condition {
            let mut is_given = Term::TRUE;
            let holds = self.clause(clause, bound, &mut is_given);
            clauses.push(self.cx.terms.choose(is_given, holds, self.if_left_out.into()));
        }
        self.cx.terms.all(&clauses)
    }

    fn clause(&mut self, clause: &Clause, bound: &Value, is_given: &mut Term) -> Term {
        let path = match clause {
            Clause::Compare { left, relation, right, offset } => {
                let left = self.quantity(left, bound, is_given);
                let right = right.as_ref().map(|right| self.quantity(right, bound, is_given));
                let right = self.cx.add(&right.unwrap_or(Scalar::ZERO), &offset.clone().into());
                return self.compare(&left, *relation, &right);
            }
            Clause::Any(alternatives) => {
                let each: Vec<Term> = alternatives.iter().map(|it| self.all(it, bound)).collect();
                return self.cx.terms.any(&each);
            }
            Clause::Is(path, _)
            | Clause::Among(path, _)
            | Clause::Payload(path, ..)
            | Clause::Element(path, ..)
            | Clause::Exists(path, _) => path,
        };
        match (clause, &self.value(path, bound, is_given)) {
            (Clause::Is(_, wanted), Value::Bool(truth)) => truth.signed(*wanted),
            (Clause::Among(_, cases), Value::Variant(variant)) => {
                self.cx.among(&variant.case, cases)
            }
            (Clause::Payload(_, case, inner), Value::Variant(variant)) => {
                let is_case = self.cx.among(&variant.case, &[*case]);
                self.within(is_case, variant.payload(*case), inner)
            }
            (Clause::Element(_, index, inner), list) => {
                let is_there = self.cx.less(&i64::from(*index).into(), &list.length());
                let element = match list {
                    Value::List(list) => list.items.get(*index as usize).map(|it| it.value.clone()),
                    summary => {
                        let index = self.cx.terms.number(i64::from(*index).into());
                        Some(self.cx.element_at(summary, index))
                    }
                };
                self.within(is_there, element.as_ref(), inner)
            }
            (Clause::Exists(_, inner), list) => {
                let Reader { signature, inputs, if_left_out, .. } = *self;
                self.cx.exists(list, |cx, element| {
                    Reader { cx, signature, inputs, if_left_out }.all(inner, element)
                })
            }
            _ => self.if_left_out.into(),
        }
    }

    fn within(&mut self, exists: Term, part: Option<&Value>, inner: &Condition) -> Term {
        let holds = part.map_or(Term::FALSE, |part| self.all(inner, part));
        self.cx.terms.and(exists, holds)
    }

    fn compare(&mut self, left: &Scalar, relation: Relation, right: &Scalar) -> Term {
        match relation {
            Relation::Less => self.cx.less(left, right),
            Relation::AtMost => self.cx.at_most(left, right),
            Relation::Equal => self.cx.equal(left, right),
            Relation::Unequal => !self.cx.equal(left, right),
            Relation::AtLeast => self.cx.at_most(right, left),
            Relation::Greater => self.cx.less(right, left),
        }
    }

    fn quantity(&mut self, quantity: &Quantity, bound: &Value, is_given: &mut Term) -> Scalar {
        match quantity {
            Quantity::Value(path) | Quantity::Count(path) => self.number(path, bound, is_given),
            Quantity::DayOfMonth(path) | Quantity::Month(path) => {
                let date = self.number(path, bound, is_given);
                let [_, month, day] = self.cx.date_parts(&date);
                if matches!(quantity, Quantity::Month(_)) { month } else { day }
            }
            Quantity::Sum(parts, constant) => {
                parts.iter().fold(constant.clone().into(), |sum, (factor, part)| {
                    let part = self.quantity(part, bound, is_given);
                    let part = self.cx.multiply(&factor.clone().into(), &part);
                    self.cx.add(&sum, &part)
                })
            }
            Quantity::Product(factors) => {
                let [a, b] = factors.each_ref().map(|it| self.quantity(it, bound, is_given));
                self.cx.multiply(&a, &b)
            }
            Quantity::Rounded(inner) => {
                let inner = self.quantity(inner, bound, is_given);
                self.cx.round(&inner)
            }
        }
    }

    fn number(&mut self, path: &InputPath, bound: &Value, is_given: &mut Term) -> Scalar {
        match self.value(path, bound, is_given) {
            Value::Number(number) => number,
            Value::Duration(parts) => parts[2].clone(),
            list => list.length(),
        }
    }

    fn value(&mut self, path: &InputPath, bound: &Value, is_given: &mut Term) -> Value {
        let mut value = match path.root {
            Root::Bound => bound,
            Root::Input(index) => match &self.inputs[index] {
                Value::Variant(optional) if self.signature[index].omissible => {
                    let is_present = self.cx.among(&optional.case, &[1]);
                    *is_given = self.cx.terms.and(*is_given, is_present);
                    optional.payload(1).unwrap_or(&Value::Nothing)
                }
                value => value,
            },
        };
        for &field in &path.fields {
            if let Value::Record(fields) = value {
                value = &fields[field as usize];
            }
        }
        value.clone()
    }
}
