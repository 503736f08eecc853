//! From the values of one path to the classes that all paths of a proof share.

use std::cmp::Ordering;
use std::rc::Rc;

use casuist_core::Span;
use casuist_core::ir::{Kinds, Origin, PointId, Tag};
use casuist_machine::{Cell, Knowledge, Open, Scalar, TermContext, Value, kinds_of};
use casuist_smt::Term;
use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{ClassId, Classes, Original, Skeleton};
use super::walker::{Run, Walker};

/// A description of behaviour that nests deeper than this is cut off by a hole.
const MAX_RIGID_DEPTH: u32 = 40;

/// What all paths that descend from one state have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Ancestry {
    pub id: u32,
    /// How many cells that state had.
    pub cells: u32,
}

#[derive(Default)]
pub(super) struct Grammar {
    pub classes: Classes,
    /// What the cells that are made at one place hold.
    contents: FxHashMap<(u32, Span, PointId), ClassId>,
}

pub(super) struct Abstraction<'a, 'p> {
    pub walker: &'a mut Walker<'p>,
    pub grammar: &'a mut Grammar,
    pub run: &'a mut Run,
    pub ancestry: Ancestry,
    /// Values that have yet to be added to classes.
    pub pending: Vec<(ClassId, Value)>,
}

impl Abstraction<'_, '_> {
    pub(super) fn add(mut self, class: ClassId, value: Value) {
        self.pending.push((class, value));
        self.finish();
    }

    pub(super) fn finish(mut self) {
        let mut seen = FxHashSet::default();
        while let Some((class, value)) = self.pending.pop() {
            let value = self.run.state.heap.resolve(&value).clone();
            if !matches!(&value, Value::Data(data) if !seen.insert((class, Original(data.clone()))))
            {
                self.add_top(class, &value);
            }
        }
    }

    fn add_top(&mut self, class: ClassId, value: &Value) {
        let classes = &mut self.grammar.classes;
        let constant = match value {
            Value::Number(Scalar::Known(number)) => Some(Skeleton::Number(number.clone())),
            Value::Float(float) => Some(Skeleton::Float(float.to_bits())),
            Value::Text(kind, text) => Some(Skeleton::Text(*kind, text.clone())),
            _ => None,
        };
        if constant.is_some_and(|constant| classes.add_constant(class, constant)) {
            return;
        }
        let mut holes = Vec::new();
        let skeletons = match value {
            Value::Bool(term) => {
                let is_possible =
                    |holds: &bool| self.walker.may_hold(self.run, term.signed(*holds));
                [false, true].into_iter().filter(is_possible).map(Skeleton::Bool).collect()
            }
            Value::Number(scalar) => self.signs(scalar),
            Value::Float(_) | Value::Text(..) => vec![Skeleton::Open(Open::of(kinds_of(value)))],
            Value::Complex(_) if kinds_of(value) == Kinds::FLOAT_COMPLEX => {
                vec![Skeleton::Open(Open::of(Kinds::FLOAT_COMPLEX))]
            }
            Value::Complex(_) => vec![Skeleton::Complex],
            Value::Unknown(id) => match self.run.state.heap.unknowns.get(*id) {
                Knowledge::Abstract(subset) => return classes.include(class, *subset),
                Knowledge::Open(open) => {
                    vec![Skeleton::Open(Open { measure: None, ..open.clone() })]
                }
                _ => vec![self.top(value, &mut holes, 0)],
            },
            _ => vec![self.top(value, &mut holes, 0)],
        };
        for skeleton in skeletons {
            let parts = self.grammar.classes.add(class, skeleton, holes.len());
            self.pending.extend(parts.iter().copied().zip(holes.drain(..)));
        }
    }

    fn signs(&mut self, number: &Scalar) -> Vec<Skeleton> {
        let cx = &mut self.walker.machine.cx;
        let floor = cx.floor(number);
        let is_fraction = !cx.equal(&floor, number);
        let is_whole = !self.walker.may_hold(self.run, is_fraction);
        let is_possible = |&sign: &Ordering| {
            let has_it = has_sign(&mut self.walker.machine.cx, number, sign);
            self.walker.may_hold(self.run, has_it)
        };
        let signs =
            [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter().filter(is_possible);
        signs.map(|sign| Skeleton::Signed { sign, is_whole }).collect()
    }

    /// What tells one call's summary from another's: which code an argument is, if it is code.
    pub(super) fn of_argument(&mut self, value: &Value, holes: &mut Vec<Value>) -> Skeleton {
        let program = self.walker.problem.program;
        match self.run.state.heap.resolve(value).clone() {
            Value::Text(Kinds::SYMBOL, name) => Skeleton::Text(Kinds::SYMBOL, name),
            value @ Value::Closure(..) => self.top(&value, holes, 0),
            Value::Data(data) if program[data.tag].origin == Origin::Hidden => {
                self.top(&Value::Data(data), holes, 0)
            }
            value => hole(value, holes),
        }
    }

    /// As [`Abstraction::of_argument`], for each element of a list of arguments.
    pub(super) fn of_arguments(
        &mut self,
        list: &Value,
        holes: &mut Vec<Value>,
        room: u32,
    ) -> Skeleton {
        match list {
            Value::Data(data) if data.tag == Tag::NIL => Skeleton::Data(Tag::NIL, Vec::new()),
            Value::Data(data) if data.tag == Tag::PAIR && room > 0 => {
                let first = self.of_argument(&data.fields[0], holes);
                Skeleton::Data(
                    Tag::PAIR,
                    vec![first, self.of_arguments(&data.fields[1], holes, room - 1)],
                )
            }
            _ => hole(list.clone(), holes),
        }
    }

    /// A value's constructor or function. `depth` is positive within a rigid value.
    fn top(&mut self, value: &Value, holes: &mut Vec<Value>, depth: u32) -> Skeleton {
        let program = self.walker.problem.program;
        let mut parts = |this: &mut Self, values: &[Value], depth| -> Vec<Skeleton> {
            values.iter().map(|value| this.part(value, holes, depth)).collect()
        };
        match value {
            Value::Data(data)
                if data.born == 0
                    && (!data.fields.is_empty() || !program[data.tag].is_transparent) =>
            {
                Skeleton::Original(Original(data.clone()))
            }
            Value::Data(data) => {
                let depth = depth + u32::from(depth > 0 || program[data.tag].is_rigid);
                Skeleton::Data(data.tag, parts(self, &data.fields, depth))
            }
            Value::Closure(function, captures) => {
                let depth = depth + u32::from(depth > 0);
                Skeleton::Closure(*function, captures.as_ref().map(|it| parts(self, it, depth)))
            }
            Value::Cell(cell) if *cell < self.ancestry.cells => Skeleton::OriginalCell(*cell),
            Value::Cell(cell) => Skeleton::Cell(self.share_cell(*cell)),
            Value::Place(span) => Skeleton::Place(*span),
            Value::Fault(fault) => {
                holes.extend(fault.payload.clone());
                Skeleton::Fault(fault.kind, fault.span, fault.payload.is_some())
            }
            Value::Unknown(id) => match self.run.state.heap.unknowns.get(*id).clone() {
                Knowledge::Delayed(thunk, tag) => {
                    let thunk = self.run.state.heap.resolve(&thunk).clone();
                    Skeleton::Delayed(Box::new(self.top(&thunk, holes, depth)), tag)
                }
                _ => hole(value.clone(), holes),
            },
            _ => Skeleton::Open(Open::of(Kinds::ANY)),
        }
    }

    fn part(&mut self, value: &Value, holes: &mut Vec<Value>, depth: u32) -> Skeleton {
        let value = self.run.state.heap.resolve(value).clone();
        let is_within = (1..MAX_RIGID_DEPTH).contains(&depth);
        match &value {
            Value::Data(data) if depth == 0 && self.walker.problem.program[data.tag].is_rigid => {
                self.top(&value, holes, 0)
            }
            Value::Data(_) | Value::Closure(..) | Value::Place(_) if is_within => {
                self.top(&value, holes, depth)
            }
            Value::Text(Kinds::SYMBOL, name) if is_within => {
                Skeleton::Text(Kinds::SYMBOL, name.clone())
            }
            Value::Bool(term) if is_within && term.as_bool().is_some() => {
                Skeleton::Bool(*term == Term::TRUE)
            }
            _ => hole(value, holes),
        }
    }

    /// From now on the cell holds whatever any cell made at the same place ever does.
    pub(super) fn share_cell(&mut self, index: u32) -> ClassId {
        let cell = self.run.state.heap.cells.get_mut(index);
        let (value, span, point) = match cell {
            Cell::Shared(class) => return *class,
            Cell::Holds(value, span, point) => (std::mem::take(value), *span, *point),
        };
        let Grammar { classes, contents } = &mut *self.grammar;
        let class = match index < self.ancestry.cells {
            true => classes.fresh(),
            false => {
                *contents.entry((self.ancestry.id, span, point)).or_insert_with(|| classes.fresh())
            }
        };
        *cell = Cell::Shared(class);
        self.pending.push((class, value));
        class
    }

    /// Shares every cell that these values reach.
    pub(super) fn share_within(mut self, mut values: Vec<Value>) {
        let mut seen = FxHashSet::default();
        while let Some(value) = values.pop() {
            let heap = &self.run.state.heap;
            match heap.resolve(&value) {
                Value::Data(data) if data.born > 0 && seen.insert(Rc::as_ptr(data) as usize) => {
                    values.extend(data.fields.iter().cloned());
                }
                Value::Closure(_, Some(captures)) if seen.insert(Rc::as_ptr(captures) as usize) => {
                    values.extend(captures.iter().cloned());
                }
                Value::Fault(fault) => values.extend(fault.payload.clone()),
                Value::Unknown(id) => {
                    if let Knowledge::Delayed(thunk, _) = heap.unknowns.get(*id) {
                        values.push(thunk.clone());
                    }
                }
                &Value::Cell(cell) => drop(self.share_cell(cell)),
                _ => {}
            }
        }
        self.finish();
    }
}

fn hole(value: Value, holes: &mut Vec<Value>) -> Skeleton {
    holes.push(value);
    Skeleton::Hole
}

pub(super) fn has_sign(cx: &mut TermContext, number: &Scalar, sign: Ordering) -> Term {
    match sign {
        Ordering::Less => cx.less(number, &Scalar::ZERO),
        Ordering::Equal => cx.equal(number, &Scalar::ZERO),
        Ordering::Greater => cx.less(&Scalar::ZERO, number),
    }
}
