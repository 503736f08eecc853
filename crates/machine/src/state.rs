//! Everything that a run in progress consists of. Cloning it is a snapshot.

use std::rc::Rc;

use casuist_core::ir::{BlockId, FunctionId, PointId, RuleId};
use casuist_core::{Datum, Number, Span};
use casuist_smt::Term;
use smallvec::SmallVec;

use crate::summary::Segment;
use crate::value::UnknownFunction;
use crate::{Fault, Hazard, Heap, Item, OutputCall, Value};

#[derive(Clone, Debug, Default)]
pub struct State {
    pub(crate) control: Control,
    pub(crate) frames: Vec<Frame>,
    /// The slots of every active call. A slot is written once and dies with its block, so the two
    /// sides of a merge never disagree on a live one.
    pub(crate) slots: Vec<Value>,
    pub(crate) activation: Activation,
    pub(crate) globals: Rc<Vec<Value>>,
    /// The sides being merged that lead here; `None` outside every merge.
    pub(crate) guard: Option<Term>,
    /// To be raised, last first, before the run goes on.
    pub(crate) hazards: Vec<(Term, Hazard)>,
    /// Within an assumption, where its test has failed so far.
    pub(crate) assumption_failure: Option<Term>,
    /// How many loops over summaries are under way.
    pub(crate) summary_depth: u32,
    pub next_unknown: u32,
    pub(crate) applications: Vec<Application>,
    pub(crate) results: Vec<Value>,

    pub heap: Heap,
    /// What a witness is written from.
    pub notes: Vec<Value>,
    /// What ended the run, if it was thrown.
    pub fault: Option<Rc<Fault>>,
    /// How many times the driver has had more than one way on.
    pub decisions: u32,
    /// Where a failure is placed that no call of the user's led to.
    pub outer_place: Option<Span>,
    /// Functions with their stand-ins.
    pub specified: Vec<(FunctionId, Value)>,
    /// What has been decided for the point that is being tried.
    pub(crate) pins: Vec<(Term, Number)>,
    pub(crate) inputs_read: usize,
    /// In a solver-aided run: what cells held before the sides that are running wrote to them.
    pub(crate) trail: Vec<(u32, Value)>,
    /// In a solver-aided run: what has been assumed, and what asserted.
    pub(crate) verification: Option<[Term; 2]>,
}

/// A call of an unknown function.
#[derive(Clone, Debug)]
pub struct Application {
    pub(crate) function: Rc<UnknownFunction>,
    pub(crate) arguments: Rc<[Value]>,
    pub(crate) result: Value,
    pub(crate) guard: Term,
}

impl Application {
    /// Where this call is made, if the function's name is wanted.
    pub fn guard_if_of(&self, is_wanted: impl Fn(&str) -> bool) -> Option<Term> {
        is_wanted(&self.function.name).then_some(self.guard)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Activation {
    /// Where the running function's slots start.
    pub base: usize,
    pub captures: Option<Rc<Vec<Value>>>,
    pub function: Option<FunctionId>,
    /// For a proof: the state's decisions when it began, and how many calls of it were under way.
    pub decisions: u32,
    pub repeats: u32,
    /// In a typed program, the machine's steps when it began.
    pub began: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Control {
    #[default]
    Done,
    Run {
        block: BlockId,
        next: PointId,
    },
    Start(Task),
    /// See [`State::conclude`].
    Settle,
    /// [`Value::Nothing`] unwinds to the nearest merge or loop.
    Return(Value),
    Branch {
        condition: Term,
        point: PointId,
        sides: Box<[Task; 2]>,
    },
    /// An external call whose arguments the driver was asked to make concrete.
    External {
        point: PointId,
        arguments: Vec<Value>,
    },
}

/// Work that ends by returning a value.
#[derive(Clone, Debug)]
pub(crate) enum Task {
    Give(Value),
    Block(BlockId),
    /// One side of an `if` or a rule.
    Side {
        point: PointId,
        is_true: bool,
    },
    /// Tests the arms of a match, from this one on.
    Arms {
        point: PointId,
        from: u32,
    },
    Arm {
        point: PointId,
        index: u32,
    },
    /// The body of the loop on top of the frames, for its current element.
    Iteration,
    Apply {
        callee: Value,
        arguments: Rc<[Value]>,
        point: PointId,
    },
}

/// What to do with a returned value.
#[derive(Clone, Debug)]
pub(crate) enum Frame {
    /// Runs the remaining globals, then the entry, then the calls of its outputs.
    Entry {
        inputs: Rc<[Value]>,
        calls: Rc<[OutputCall]>,
    },
    Bind {
        block: BlockId,
        point: PointId,
    },
    Call {
        caller: Activation,
        point: PointId,
    },
    Catch(PointId),
    Join(Box<crate::machine::Join>),
    /// The value is that of a delayed unknown.
    Force {
        unknown: u32,
        resume: Box<Control>,
        pins: Vec<(Term, Number)>,
    },
    Rule(RuleId),
    Compete {
        point: PointId,
        done: usize,
        rulings: SmallVec<[Value; 1]>,
    },
    Loop(Box<Looping>),
    Repeat {
        point: PointId,
        guard: Option<Term>,
    },
    Assume {
        point: PointId,
        guard: Option<Term>,
    },
    FirstSide {
        condition: Term,
        guard: Option<Term>,
        second: Box<Task>,
    },
    SecondSide {
        condition: Term,
        guard: Option<Term>,
        first: Value,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Looping {
    pub point: PointId,
    pub list: Value,
    /// How many items have been begun, and the last of them.
    pub begun: usize,
    pub item: Item,
    /// For a summary: the segment that the body is running on.
    pub segment: Option<Box<OpenSegment>>,
    /// For a summary: the mapped or kept segments so far.
    pub segments: Vec<Segment>,
    pub accumulator: Value,
    /// The mapped, kept or found items so far.
    pub items: Vec<Item>,
    pub found: Term,
    /// The machine's steps and the number of terms when it began.
    pub began: (u64, usize),
}

#[derive(Clone, Debug)]
pub(crate) struct OpenSegment {
    pub segment: Segment,
    /// The accumulator before the segment, and before the step at its index.
    pub first: Value,
    pub before: Value,
}

impl State {
    /// Answers an [`crate::Event::Branch`].
    pub fn take(&mut self, holds: bool) {
        if let Control::Branch { sides, .. } = std::mem::take(&mut self.control) {
            let [then, otherwise] = *sides;
            self.control = Control::Start(if holds { then } else { otherwise });
        }
    }

    /// Answers an [`crate::Event::Unlifted`].
    pub fn concretise(&mut self, values: &[Datum]) {
        if let Control::External { arguments, .. } = &mut self.control {
            *arguments = values.iter().map(Value::from).collect();
        }
    }

    /// The record of outputs, then the result of each call, as far as the run has got.
    pub fn results(&self) -> &[Value] {
        &self.results
    }

    pub fn applications(&self) -> &[Application] {
        &self.applications
    }

    /// Makes unknown functions answer as they did in another run over the same terms.
    pub fn recall(&mut self, applications: &[Application]) {
        self.applications.extend_from_slice(applications);
    }

    /// Whether a rule already applies among those that compete with the one being tried.
    pub fn has_rival(&self) -> bool {
        self.frames
            .iter()
            .any(|frame| matches!(frame, Frame::Compete { rulings, .. } if !rulings.is_empty()))
    }

    pub(crate) fn guard(&self) -> Term {
        self.guard.unwrap_or(Term::TRUE)
    }

    /// Ends the run, and goes on only to compute what is delayed within its notes.
    pub fn conclude(&mut self) {
        self.clear_stack();
        self.control = Control::Settle;
    }

    pub fn clear_stack(&mut self) {
        (self.frames, self.slots, self.hazards, self.pins) = Default::default();
        (self.activation, self.control) = Default::default();
    }

    /// Answers a [`Request::Recursion`] with the call's result.
    pub fn give(&mut self, value: Value) {
        self.control = Control::Return(value);
    }

    /// Whether a failure here would be caught. What goes wrong while an unknown is computed would
    /// really have gone wrong earlier, so no handler outside sees it.
    pub fn has_handler(&self) -> bool {
        let innermost = self
            .frames
            .iter()
            .rev()
            .find(|it| matches!(it, Frame::Catch(_) | Frame::Join(_) | Frame::Force { .. }));
        matches!(innermost, Some(Frame::Catch(_) | Frame::Join(_)))
    }

    pub fn globals(&self) -> &[Value] {
        &self.globals
    }
}
