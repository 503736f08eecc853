//! From the classes that all paths of a proof share, back to the values of one path.

use std::rc::Rc;

use casuist_core::ir::Kinds;
use casuist_machine::{Alternative, Cell, Fault, Heap, Knowledge, TermContext, Value};
use casuist_smt::{Domain, Term};

use super::abstraction::has_sign;
use super::classes::{ClassId, Member, Original, Skeleton};

pub(super) struct Instantiation<'a> {
    pub cx: &'a mut TermContext,
    pub heap: &'a mut Heap,
}

impl Instantiation<'_> {
    /// That an unknown is a value of one of these members. The numbers among them are one
    /// alternative, or two if only some are whole.
    pub(super) fn alternatives(&mut self, unknown: u32, members: &[Member]) -> Vec<Alternative> {
        let is = |value| Alternative::learning(unknown, Knowledge::Is(value), 0);
        let is_number = |member: &&Member| {
            matches!(*member.skeleton, Skeleton::Number(_) | Skeleton::Signed { .. })
        };
        let (mut numbers, mut others): (Vec<&Member>, Vec<&Member>) =
            members.iter().partition(is_number);
        if matches!(&numbers[..], [only] if matches!(*only.skeleton, Skeleton::Number(_))) {
            others.append(&mut numbers);
        }
        let mut alternatives = Vec::new();
        for (domain, wants_whole) in [(Domain::Integer, true), (Domain::Decimal, false)] {
            let (number, mut fits) = (self.cx.fresh_number(domain), Term::FALSE);
            for member in &numbers {
                let is_it = match &*member.skeleton {
                    Skeleton::Number(it) if it.is_integer() == wants_whole => {
                        self.cx.equal(&number, &it.clone().into())
                    }
                    Skeleton::Signed { sign, is_whole } if *is_whole == wants_whole => {
                        has_sign(self.cx, &number, *sign)
                    }
                    _ => continue,
                };
                fits = self.cx.terms.or(fits, is_it);
            }
            alternatives
                .extend((fits != Term::FALSE).then(|| is(Value::Number(number)).provided(fits)));
        }
        let each = |member: &Member| is(self.value(&member.skeleton, &mut member.holes.iter()));
        alternatives.extend(others.into_iter().map(each));
        alternatives
    }

    /// Numbers of a sign are not made here, since they come with a condition.
    pub(super) fn value(
        &mut self,
        skeleton: &Skeleton,
        holes: &mut std::slice::Iter<ClassId>,
    ) -> Value {
        match skeleton {
            Skeleton::Hole => holes
                .next()
                .map_or(Value::Nothing, |&class| self.heap.unknown(Knowledge::Abstract(class))),
            Skeleton::Original(Original(instance)) => Value::Data(instance.clone()),
            Skeleton::Bool(holds) => Value::Bool((*holds).into()),
            Skeleton::Number(number) => Value::Number(number.clone().into()),
            Skeleton::Signed { .. } => self.heap.any(Kinds::RATIONAL),
            Skeleton::Float(bits) => Value::Float(f64::from_bits(*bits)),
            Skeleton::Text(kind, text) => Value::Text(*kind, text.clone()),
            Skeleton::Open(open) => self.heap.unknown(open.within(open.kinds)),
            Skeleton::Complex => self.heap.any(Kinds::EXACT_COMPLEX),
            Skeleton::Data(tag, fields) => {
                let fields = fields.iter().map(|field| self.value(field, holes)).collect();
                Value::data(*tag, self.heap.epoch, fields)
            }
            Skeleton::Closure(function, captures) => {
                let each = |all: &Vec<Skeleton>| {
                    Rc::new(all.iter().map(|it| self.value(it, holes)).collect())
                };
                Value::Closure(*function, captures.as_ref().map(each))
            }
            Skeleton::Delayed(thunk, tag) => {
                let thunk = self.value(thunk, holes);
                self.heap.unknown(Knowledge::Delayed(thunk, *tag))
            }
            Skeleton::OriginalCell(cell) => Value::Cell(*cell),
            Skeleton::Cell(class) => Value::Cell(self.heap.cells.push(Cell::Shared(*class))),
            Skeleton::Place(span) => Value::Place(*span),
            Skeleton::Fault(kind, span, has_payload) => {
                let payload = has_payload.then(|| self.value(&Skeleton::Hole, holes));
                Value::Fault(Rc::new(Fault { kind: *kind, span: *span, message: None, payload }))
            }
        }
    }
}
