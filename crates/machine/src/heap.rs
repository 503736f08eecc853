//! What a run of a dynamic program has besides its stack: cells, and unknowns of no known shape.

use std::rc::Rc;

use casuist_core::Span;
use casuist_core::ir::{Kinds, PointId, Tag};
use casuist_smt::Term;
use smallvec::SmallVec;

use crate::Value;

#[derive(Clone, Debug, Default)]
pub struct Heap {
    pub cells: Chunks<Cell>,
    pub unknowns: Chunks<Knowledge>,
    /// Pairs of values that are known to differ, though unknowns within them could still meet.
    pub(crate) apart: Vec<(Value, Value)>,
    /// Stamped on each instance that is made.
    pub epoch: u32,
}

#[derive(Clone, Debug)]
pub enum Cell {
    /// With the user's place and the point that made it.
    Holds(Value, Span, PointId),
    /// In a proof: it holds any value of this class of the driver's.
    Shared(u32),
}

/// What is known of a [`Value::Unknown`].
#[derive(Clone, Debug)]
pub enum Knowledge {
    Is(Value),
    Open(Open),
    /// It is what this function gives, for this argument if there is one.
    Delayed(Value, Option<Tag>),
    /// In a proof: it is any value of this class of the driver's.
    Abstract(u32),
}

/// Any value of some kinds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Open {
    pub kinds: Kinds,
    /// It is no instance of these.
    pub not_tags: SmallVec<[Tag; 4]>,
    /// A string's length or a character's code point, once that has been asked for.
    pub measure: Option<Term>,
}

impl Open {
    pub fn of(kinds: Kinds) -> Open {
        Open { kinds, not_tags: SmallVec::new(), measure: None }
    }

    pub fn within(&self, kinds: Kinds) -> Knowledge {
        match self.kinds & kinds {
            Kinds::FALSE => Knowledge::Is(Value::Bool(Term::FALSE)),
            Kinds::TRUE => Knowledge::Is(Value::Bool(Term::TRUE)),
            kinds => Knowledge::Open(Open { kinds, ..self.clone() }),
        }
    }
}

impl Heap {
    pub fn unknown(&mut self, knowledge: Knowledge) -> Value {
        Value::Unknown(self.unknowns.push(knowledge))
    }

    pub fn any(&mut self, kinds: Kinds) -> Value {
        self.unknown(Open::of(kinds).within(kinds))
    }

    /// The value itself, or what it has been found to be.
    #[inline]
    pub fn resolve<'a>(&'a self, mut value: &'a Value) -> &'a Value {
        while let Value::Unknown(id) = value {
            match self.unknowns.get(*id) {
                Knowledge::Is(known) => value = known,
                _ => break,
            }
        }
        value
    }

    pub(crate) fn held(&self, cell: u32) -> Value {
        match self.cells.get(cell) {
            Cell::Holds(value, ..) => value.clone(),
            Cell::Shared(_) => Value::Nothing,
        }
    }

    pub fn differences(&self) -> &[(Value, Value)] {
        &self.apart
    }
}

const CHUNK: usize = 32;

/// A growing array whose copies share the parts that they have not changed.
#[derive(Clone, Debug)]
pub struct Chunks<T>(Vec<Rc<Vec<T>>>);

impl<T> Default for Chunks<T> {
    fn default() -> Chunks<T> {
        Chunks(Vec::new())
    }
}

impl<T: Clone> Chunks<T> {
    pub fn count(&self) -> u32 {
        self.0.last().map_or(0, |last| (self.0.len() - 1) * CHUNK + last.len()) as u32
    }

    #[inline]
    pub fn get(&self, index: u32) -> &T {
        &self.0[index as usize / CHUNK][index as usize % CHUNK]
    }

    #[inline]
    pub fn get_mut(&mut self, index: u32) -> &mut T {
        &mut Rc::make_mut(&mut self.0[index as usize / CHUNK])[index as usize % CHUNK]
    }

    pub fn push(&mut self, item: T) -> u32 {
        let index = self.count();
        match self.0.last_mut().filter(|last| last.len() < CHUNK) {
            Some(last) => Rc::make_mut(last).push(item),
            None => {
                // Most heaps of a search stay within one chunk.
                let mut chunk = Vec::with_capacity(if index == 0 { 1 } else { CHUNK });
                chunk.push(item);
                self.0.push(Rc::new(chunk));
            }
        }
        index
    }
}
