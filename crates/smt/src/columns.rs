//! Terms compiled to be evaluated under many models at once, on machine words.
//!
//! A truth is one bit for each row, so that conditions cost almost nothing. A number is a column,
//! and is computed only for the rows whose choices lead to it.

mod fraction;

use std::cmp::Ordering;

use casuist_core::{Number, calendar};
use rustc_hash::FxHashMap;

use crate::{Comparison, Node, Term, Terms};
use fraction::Fraction;

/// A set of the rows of a batch.
pub type Rows = u128;

type Column = [Fraction; Batch::ROWS];

/// A compiled term. The lowest bit negates a truth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot(u32);

enum Op {
    /// Each row is given its value.
    Input,
    /// No row can be computed here.
    Unfit,
    Constant(Fraction),
    All(Box<[Slot]>),
    Compare(Comparison, Slot, Fraction),
    Among(Slot, u128),
    Choose(Slot, Slot, Slot),
    Sum(Box<[(Fraction, Slot)]>, Fraction),
    Product(Slot, Slot),
    Quotient(Slot, Slot),
    Floor(Slot),
    Round(Slot),
    Calendar(fn(&Number) -> Number, Slot),
}

pub struct Compiled {
    ops: Vec<Op>,
}

#[derive(Default)]
pub struct Compiler {
    ops: Vec<Op>,
    slots: FxHashMap<Term, Slot>,
}

pub struct Batch<'c> {
    ops: &'c [Op],
    /// By slot: the rows that have been computed, and for a truth those in which it holds.
    truths: Vec<[Rows; 2]>,
    columns: Vec<Option<Box<Column>>>,
    unfit: Rows,
}

impl Slot {
    fn index(self) -> usize {
        (self.0 >> 1) as usize
    }
}

impl Compiler {
    /// Call it for each unknown that rows give a value, before any term that names it.
    pub fn input(&mut self, unknown: Term) -> Slot {
        self.push(unknown, Op::Input)
    }

    pub fn compile(&mut self, terms: &mut Terms, root: Term) -> Slot {
        for term in terms.cone(&[root], |term| self.slots.contains_key(&term)) {
            let op = self.op(terms.node(term));
            self.push(term, op.unwrap_or(Op::Unfit));
        }
        self.slot(root)
    }

    pub fn finish(self) -> Compiled {
        Compiled { ops: self.ops }
    }

    fn push(&mut self, term: Term, op: Op) -> Slot {
        self.slots.insert(term, Slot((self.ops.len() as u32) << 1));
        self.ops.push(op);
        self.slot(term)
    }

    fn slot(&self, term: Term) -> Slot {
        Slot(self.slots[&term.positive()].0 | u32::from(term.is_negated()))
    }

    fn op(&self, node: &Node) -> Option<Op> {
        let slot = |term: &Term| self.slot(*term);
        Some(match node {
            Node::True => Op::All([].into()),
            Node::Number(value) => Op::Constant(Fraction::of(value)?),
            Node::All(parts) => Op::All(parts.iter().map(slot).collect()),
            Node::Compare(comparison, a, bound) => {
                Op::Compare(*comparison, slot(a), Fraction::of(bound)?)
            }
            Node::Among(a, cases) => Op::Among(slot(a), *cases),
            Node::Choose(condition, a, b) => Op::Choose(slot(condition), slot(a), slot(b)),
            Node::Sum(parts, constant) => {
                let parts =
                    parts.iter().map(|(factor, part)| Some((Fraction::of(factor)?, slot(part))));
                Op::Sum(parts.collect::<Option<_>>()?, Fraction::of(constant)?)
            }
            Node::Product(a, b) => Op::Product(slot(a), slot(b)),
            Node::Quotient(a, b) => Op::Quotient(slot(a), slot(b)),
            Node::Floor(a) => Op::Floor(slot(a)),
            Node::Round(a) => Op::Round(slot(a)),
            Node::MonthStart(a) => Op::Calendar(calendar::month_start, slot(a)),
            Node::MonthLength(a) => Op::Calendar(calendar::month_length, slot(a)),
            Node::MonthOf(a) => Op::Calendar(calendar::month_of, slot(a)),
            Node::Unknown(_) | Node::FloatConstant(_) | Node::Float(..) | Node::Theory(_) => {
                return None;
            }
        })
    }
}

impl<'c> Batch<'c> {
    pub const ROWS: usize = Rows::BITS as usize;

    pub fn new(Compiled { ops }: &'c Compiled) -> Batch<'c> {
        Batch {
            ops,
            truths: vec![[0; 2]; ops.len()],
            columns: ops.iter().map(|_| None).collect(),
            unfit: 0,
        }
    }

    /// Forgets all that was computed. An input that is not set again keeps some value of its domain.
    pub fn clear(&mut self) {
        self.truths.fill([0; 2]);
        self.unfit = 0;
    }

    /// The rows whose values mean nothing: a word overflowed, or they met an unknown that is no input.
    pub fn unfit(&self) -> Rows {
        self.unfit
    }

    #[inline]
    pub fn set_truth(&mut self, input: Slot, row: usize, holds: bool) {
        self.truths[input.index()][1] |= Rows::from(holds) << row;
    }

    #[inline]
    pub fn set_number(&mut self, input: Slot, row: usize, value: &Number) {
        match Fraction::of(value) {
            Some(value) => self.columns[input.index()].get_or_insert_with(new_column)[row] = value,
            None => self.unfit |= 1 << row,
        }
    }

    /// In a row for which it has been computed.
    #[inline]
    pub fn number(&self, slot: Slot, row: usize) -> Number {
        self.column(slot)[row].number()
    }

    /// Those of the rows in which it holds.
    #[inline]
    pub fn truth(&mut self, slot: Slot, rows: Rows) -> Rows {
        let missing = rows & !self.truths[slot.index()][0];
        if missing != 0 {
            let (decided, holds) = with_stack(|| self.decide(slot, missing));
            let [known, truths] = &mut self.truths[slot.index()];
            (*known, *truths) = (*known | decided, *truths | holds);
        }
        let holds = self.truths[slot.index()][1];
        rows & if slot.0 & 1 == 0 { holds } else { !holds }
    }

    #[inline]
    pub fn compute(&mut self, slot: Slot, rows: Rows) {
        let missing = rows & !self.truths[slot.index()][0];
        if missing != 0 {
            let mut column = self.columns[slot.index()].take().unwrap_or_else(new_column);
            with_stack(|| self.fill(slot, missing, &mut column));
            self.columns[slot.index()] = Some(column);
            self.truths[slot.index()][0] |= missing;
        }
    }

    #[inline]
    fn column(&self, slot: Slot) -> &Column {
        self.columns[slot.index()].as_deref().expect("it has been computed")
    }

    /// The rows that are now decided, which are these at least, and those of them in which it holds.
    fn decide(&mut self, slot: Slot, rows: Rows) -> (Rows, Rows) {
        match self.ops[slot.index()] {
            Op::Input => (Rows::MAX, 0),
            Op::All(ref parts) => {
                let mut left = rows;
                for &part in parts {
                    left = self.truth(part, left);
                    if left == 0 {
                        break;
                    }
                }
                (rows, left)
            }
            Op::Compare(Comparison::AtMost, a, bound) => {
                self.test(a, rows, |it| it.compare(bound).is_le())
            }
            Op::Compare(Comparison::Below, a, bound) => {
                self.test(a, rows, |it| it.compare(bound).is_lt())
            }
            Op::Compare(Comparison::Equal, a, bound) => {
                self.test(a, rows, |it| it.compare(bound) == Ordering::Equal)
            }
            Op::Among(a, cases) => self
                .test(a, rows, |it| (0..128).contains(&it.floor()) && cases >> it.floor() & 1 == 1),
            _ => {
                self.unfit |= rows;
                (rows, 0)
            }
        }
    }

    #[inline]
    fn test(&mut self, subject: Slot, rows: Rows, test: impl Fn(Fraction) -> bool) -> (Rows, Rows) {
        self.compute(subject, rows);
        let (column, mut holds) = (self.column(subject), [0u64; 2]);
        for_each(rows, |row| holds[row / 64] |= u64::from(test(column[row])) << (row % 64));
        (rows, Rows::from(holds[0]) | Rows::from(holds[1]) << 64)
    }

    fn fill(&mut self, slot: Slot, rows: Rows, into: &mut Column) {
        match self.ops[slot.index()] {
            Op::Input => {}
            Op::Constant(_) | Op::Choose(..) => self.copy(slot, rows, into),
            Op::Sum(ref parts, constant) => {
                for_each(rows, |row| into[row] = constant);
                for &(factor, part) in parts {
                    self.update(part, rows, into, |sum, part| sum.plus(part.times(factor)?));
                }
            }
            Op::Product(a, b) => {
                self.copy(a, rows, into);
                self.update(b, rows, into, Fraction::times);
            }
            Op::Quotient(a, b) => {
                self.copy(a, rows, into);
                self.update(b, rows, into, Fraction::over);
            }
            Op::Floor(a) => self.update(a, rows, into, |_, it| it.rounded_down()),
            Op::Round(a) => self.update(a, rows, into, |_, it| it.rounded()),
            Op::Calendar(apply, a) => {
                self.update(a, rows, into, |_, it| Fraction::of(&apply(&it.floor().into())))
            }
            _ => self.unfit |= rows,
        }
    }

    /// A row goes down a tree of choices as one bit, and is written once, at its leaf.
    fn copy(&mut self, mut slot: Slot, mut rows: Rows, into: &mut Column) {
        while rows != 0 {
            match self.ops[slot.index()] {
                Op::Constant(value) => return for_each(rows, |row| into[row] = value),
                Op::Choose(condition, a, b) if rows & !self.truths[slot.index()][0] != 0 => {
                    let chosen = self.truth(condition, rows);
                    if chosen != 0 {
                        with_stack(|| self.copy(a, chosen, into));
                    }
                    (slot, rows) = (b, rows & !chosen);
                }
                _ => return self.update(slot, rows, into, |_, value| Some(value)),
            }
        }
    }

    #[inline]
    fn update(
        &mut self,
        operand: Slot,
        rows: Rows,
        into: &mut Column,
        apply: impl Fn(Fraction, Fraction) -> Option<Fraction>,
    ) {
        self.compute(operand, rows);
        let (column, mut unfit) = (self.column(operand), 0);
        for_each(rows, |row| match apply(into[row], column[row]) {
            Some(value) => into[row] = value,
            None => unfit |= 1 << row,
        });
        self.unfit |= unfit;
    }
}

fn new_column() -> Box<Column> {
    Box::new([Fraction::ZERO; Batch::ROWS])
}

#[inline]
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 4 << 20, work)
}

#[inline]
fn for_each(rows: Rows, mut visit: impl FnMut(usize)) {
    if rows == Rows::MAX {
        return (0..Batch::ROWS).for_each(visit);
    }
    for (first, mut bits) in [(0, rows as u64), (64, (rows >> 64) as u64)] {
        while bits != 0 {
            visit(first + (bits.trailing_zeros() % 64) as usize);
            bits &= bits - 1;
        }
    }
}
