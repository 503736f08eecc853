//! The ways on from a point that looks at an unknown value.

use casuist_core::{FailureKind, Number};
use casuist_smt::Term;
use smallvec::{SmallVec, smallvec};

use crate::{Knowledge, Value};

/// What a run of a dynamic program is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Run,
    /// Every path should be a real one. Floats are sampled, and unlifted operands made concrete.
    Witness,
    /// Every real run must be on some path. If `is_exact`, no unknown input is a float.
    Proof {
        is_exact: bool,
    },
}

impl Purpose {
    pub fn is_proof(self) -> bool {
        matches!(self, Purpose::Proof { .. })
    }
}

/// One way on. Take it with [`crate::Machine::choose`].
#[derive(Clone, Debug)]
pub struct Alternative {
    pub condition: Term,
    /// How much later than the first it deserves to be tried.
    pub cost: u32,
    pub(crate) learnt: SmallVec<[(u32, Knowledge); 1]>,
    pub(crate) apart: Option<(Value, Value)>,
    /// A value for a term, good until the point is done.
    pub(crate) pin: Option<(Term, Number)>,
    /// The point's value. With none, the point is tried again.
    pub(crate) gives: Option<Value>,
}

impl Alternative {
    /// Trying the point again.
    pub fn new(cost: u32) -> Alternative {
        Alternative {
            condition: Term::TRUE,
            cost,
            learnt: SmallVec::new(),
            apart: None,
            pin: None,
            gives: None,
        }
    }

    /// That an unknown is found to be so.
    pub fn learning(unknown: u32, knowledge: Knowledge, cost: u32) -> Alternative {
        Alternative { learnt: smallvec![(unknown, knowledge)], ..Alternative::new(cost) }
    }

    /// That a term has this value; a condition, one or zero.
    pub fn pinning(term: Term, value: Number, condition: Term, cost: u32) -> Alternative {
        Alternative { pin: Some((term, value)), condition, ..Alternative::new(cost) }
    }

    pub fn provided(self, condition: Term) -> Alternative {
        Alternative { condition, ..self }
    }

    pub(crate) fn giving(self, value: Value) -> Alternative {
        Alternative { gives: Some(value), ..self }
    }
}

/// Why a point has no value yet, or none at all.
pub(crate) enum Halt {
    Fails(FailureKind, &'static str),
    Choice(Vec<Alternative>),
    /// As `Choice`, but the alternatives are only some of those that there are.
    Sample(Vec<Alternative>),
    /// This number must be made concrete.
    Pin(Term),
    /// This unknown must be computed or expanded first.
    Needs(u32),
    /// What the program does is not known.
    Stuck(&'static str),
    /// The machine itself must act.
    Control,
}

pub(crate) fn refuse<T>(what: &'static str) -> Result<T, Halt> {
    Err(Halt::Fails(FailureKind::Primitive, what))
}
