//! One line of lookups: the choices made so far, and what is still to do.

use casuist_core::ir::{FunctionId, PointId};
use casuist_smt::{Model, Path, Term};
use rpds::{HashTrieMap, Stack};
use rustc_hash::FxBuildHasher;

use super::abstract_value::AbstractValue;
use super::stacks::{Key, StackId};
use super::value::Value;
use super::world::Condition;

/// A piece of work. Those that say so take the value that the piece before them gave.
#[derive(Clone)]
pub(super) enum Task {
    /// Gives a variable's value, which is of no use unless it is in the abstract value.
    Look(Key, AbstractValue),
    /// Shows that the points `next..end` of a frame run to their end.
    Run {
        frame: StackId,
        next: PointId,
        end: PointId,
    },
    Assume(Term),
    /// Takes the variable's value, which rests on no choice if `reliance` has not changed.
    Remember {
        key: Key,
        reliance: u64,
    },
    /// Takes a value, which must be in the abstract value.
    Require(AbstractValue),
    /// Takes a value, which must be this function.
    RequireFunction(FunctionId),
    /// Takes an operand of the step that defines the variable: the second, if `first` is there.
    Define {
        key: Key,
        wanted: AbstractValue,
        first: Option<Value>,
    },
    /// Takes the condition or the callee of a point that is being run.
    Enter(StackId, PointId),
}

/// Which points are run, as against skipped until their values are needed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Running {
    Inputs,
    /// Those that may fail or never end.
    Risks,
    /// All, so that each path has a thread of its own.
    Everything,
}

/// Cheap to clone.
#[derive(Clone)]
pub(super) struct Thread {
    pub tasks: Stack<Task>,
    /// The values that rest on this thread's choices.
    pub known: HashTrieMap<Key, Value, archery::RcK, FxBuildHasher>,
    /// How often it has made a choice, or used a value that rests on one.
    pub reliance: u64,
    pub path: Path,
    /// Meets the path.
    pub model: Model,
    pub running: Running,
    /// The skipped points that have been brought back.
    pub brought_back: Stack<(StackId, PointId)>,
    pub forks: u64,
    pub steps: u64,
}

impl Thread {
    pub(super) fn new(model: Model, running: Running) -> Thread {
        Thread {
            tasks: Stack::new(),
            known: HashTrieMap::new_with_hasher_and_ptr_kind(FxBuildHasher),
            reliance: 0,
            path: Path::default(),
            model,
            running,
            brought_back: Stack::new(),
            forks: 0,
            steps: 0,
        }
    }

    /// Cheaper threads go first, and every thread gets dearer as it runs.
    pub(super) fn cost(&self) -> u64 {
        self.forks + self.steps / 4096
    }

    /// The last task to be added is done first.
    pub(super) fn add(&mut self, task: Task) {
        self.tasks.push_mut(task);
    }

    pub(super) fn add_condition(&mut self, condition: Condition) {
        let (task, key, wanted) = match condition {
            Condition::Among(key, wanted) => (Task::Require(wanted.clone()), key, wanted),
            Condition::Calls(key, function) => {
                (Task::RequireFunction(function), key, AbstractValue::any())
            }
        };
        self.add(task);
        self.add(Task::Look(key, wanted));
    }

    pub(super) fn add_run(&mut self, (frame, point): (StackId, PointId)) {
        self.add(Task::Run { frame, next: point, end: PointId(point.0 + 1) });
    }
}
