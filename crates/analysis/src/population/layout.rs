//! A merged value with slots at its leaves: how rows go into a batch, and come out of it.

use casuist_core::{Datum, Number};
use casuist_machine::{Scalar, TermContext, Value};
use casuist_smt::{Batch, Compiler, Domain, Rows, Slot, Term};

pub(super) enum Layout {
    Truth(Slot),
    /// For an input, with the values that the formula takes it to have.
    Number(Slot, Option<Domain>),
    Constant(Datum),
    Duration(Vec<Layout>),
    Record(Vec<Layout>),
    Variant(Box<Layout>, Vec<(u32, Layout)>),
    /// Its length, and each item with the condition that it is present.
    List(Box<Layout>, Vec<(Slot, Layout)>),
    Either(Slot, Box<[Layout; 2]>),
    /// Only the machine can take or give it.
    Unfit,
}

pub(super) struct Builder<'a> {
    pub cx: &'a mut TermContext,
    pub compiler: &'a mut Compiler,
    /// Whether the unknowns that it meets are inputs.
    pub is_input: bool,
}

impl Builder<'_> {
    pub(super) fn layout(&mut self, value: &Value) -> Layout {
        match value {
            Value::Bool(term) => Layout::Truth(self.slot(*term)),
            Value::Number(scalar) => self.number(scalar),
            Value::Duration(parts) => {
                Layout::Duration(parts.iter().map(|it| self.number(it)).collect())
            }
            Value::Record(fields) => {
                Layout::Record(fields.iter().map(|it| self.layout(it)).collect())
            }
            Value::Variant(variant) => Layout::Variant(
                self.number(&variant.case).into(),
                variant.payloads.iter().map(|(case, it)| (*case, self.layout(it))).collect(),
            ),
            Value::List(list) => Layout::List(
                self.number(&list.length).into(),
                list.items
                    .iter()
                    .map(|it| (self.slot(it.present), self.layout(&it.value)))
                    .collect(),
            ),
            Value::Either(it) => {
                Layout::Either(self.slot(it.0), [self.layout(&it.1), self.layout(&it.2)].into())
            }
            Value::Closure(..) | Value::Table(_) => Layout::Constant(Datum::Function),
            _ => Layout::Unfit,
        }
    }

    fn number(&mut self, scalar: &Scalar) -> Layout {
        match scalar {
            Scalar::Known(number) => Layout::Constant(Datum::Number(number.clone())),
            Scalar::Term(term) => Layout::Number(
                self.slot(*term),
                self.cx.terms.as_unknown(*term).map(|it| it.domain),
            ),
        }
    }

    fn slot(&mut self, term: Term) -> Slot {
        match self.cx.terms.as_unknown(term) {
            Some(_) if self.is_input => self.compiler.input(term),
            _ => self.compiler.compile(&mut self.cx.terms, term),
        }
    }
}

impl Layout {
    /// Says whether the formula speaks of this value.
    pub(super) fn set(&self, batch: &mut Batch, row: usize, datum: &Datum) -> bool {
        match (self, datum) {
            (Layout::Truth(slot), Datum::Bool(holds)) => {
                batch.set_truth(*slot, row, *holds);
                true
            }
            (_, Datum::Number(number)) => self.set_number(batch, row, number),
            (Layout::Duration(parts), Datum::Duration(numbers)) => {
                parts.iter().zip(numbers.iter()).all(|(part, it)| part.set_number(batch, row, it))
            }
            (Layout::Record(fields), Datum::Record(data)) => {
                fields.iter().zip(data).all(|(field, it)| field.set(batch, row, it))
            }
            (Layout::Variant(own, payloads), Datum::Variant(case, payload)) => {
                own.set_number(batch, row, &i64::from(*case).into())
                    && payload.as_ref().is_none_or(|it| {
                        payloads
                            .iter()
                            .any(|(own, layout)| own == case && layout.set(batch, row, it))
                    })
            }
            (Layout::List(length, items), Datum::List(data)) => {
                length.set_number(batch, row, &(data.len() as i64).into())
                    && items.iter().zip(data).all(|((_, item), it)| item.set(batch, row, it))
            }
            _ => false,
        }
    }

    fn set_number(&self, batch: &mut Batch, row: usize, number: &Number) -> bool {
        match self {
            Layout::Number(slot, Some(domain)) if domain.contains(number) => {
                batch.set_number(*slot, row, number);
                true
            }
            Layout::Constant(Datum::Number(own)) => own == number,
            _ => false,
        }
    }

    /// Computes what [`Layout::get`] reads for these rows.
    pub(super) fn compute(&self, batch: &mut Batch, rows: Rows) {
        match self {
            Layout::Constant(_) | Layout::Unfit => {}
            Layout::Truth(slot) => _ = batch.truth(*slot, rows),
            Layout::Number(slot, _) => batch.compute(*slot, rows),
            Layout::Duration(parts) | Layout::Record(parts) => {
                parts.iter().for_each(|it| it.compute(batch, rows))
            }
            Layout::Variant(own, payloads) => {
                own.compute(batch, rows);
                for (case, payload) in payloads {
                    let chosen = (0..Batch::ROWS)
                        .filter(|&row| rows >> row & 1 == 1 && own.case(batch, row) == Some(*case));
                    let chosen = chosen.fold(0, |rows, row| rows | 1 << row);
                    payload.compute(batch, chosen);
                }
            }
            Layout::List(_, items) => {
                for (present, item) in items {
                    let rows = batch.truth(*present, rows);
                    item.compute(batch, rows);
                }
            }
            Layout::Either(condition, sides) => {
                let chosen = batch.truth(*condition, rows);
                sides[0].compute(batch, chosen);
                sides[1].compute(batch, rows & !chosen);
            }
        }
    }

    pub(super) fn get(&self, batch: &mut Batch, row: usize) -> Option<Datum> {
        Some(match self {
            Layout::Unfit => return None,
            Layout::Constant(datum) => datum.clone(),
            Layout::Truth(slot) => Datum::Bool(batch.truth(*slot, 1 << row) != 0),
            Layout::Number(slot, _) => Datum::Number(batch.number(*slot, row)),
            Layout::Duration(parts) => {
                let [years, months, days] = [0, 1, 2].map(|at| parts[at].number(batch, row));
                Datum::Duration([years?, months?, days?].into())
            }
            Layout::Record(fields) => {
                let mut data = Vec::with_capacity(fields.len());
                for field in fields {
                    data.push(field.get(batch, row)?);
                }
                Datum::Record(data)
            }
            Layout::Variant(own, payloads) => {
                let case = own.case(batch, row)?;
                match payloads.iter().find(|(own, _)| *own == case) {
                    Some((_, payload)) => {
                        Datum::Variant(case, Some(payload.get(batch, row)?.into()))
                    }
                    None => Datum::Variant(case, None),
                }
            }
            Layout::List(_, items) => {
                let present = |(present, item): &(Slot, Layout)| {
                    (batch.truth(*present, 1 << row) != 0).then(|| item.get(batch, row))
                };
                Datum::List(items.iter().filter_map(present).collect::<Option<_>>()?)
            }
            Layout::Either(condition, sides) => {
                sides[usize::from(batch.truth(*condition, 1 << row) == 0)].get(batch, row)?
            }
        })
    }

    fn number(&self, batch: &Batch, row: usize) -> Option<Number> {
        match self {
            Layout::Number(slot, _) => Some(batch.number(*slot, row)),
            Layout::Constant(Datum::Number(number)) => Some(number.clone()),
            _ => None,
        }
    }

    fn case(&self, batch: &Batch, row: usize) -> Option<u32> {
        self.number(batch, row)?.to_i64()?.try_into().ok()
    }
}
