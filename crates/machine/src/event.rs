//! What the machine asks of its driver, and what it reports in passing.

use std::rc::Rc;

use casuist_core::ir::{AssumptionId, PointId, RuleId, VariableId};
use casuist_core::{Cause, Failure, FailureKind, Span};
use casuist_smt::{Query, Term};

use crate::{Alternative, Value};

/// Why [`crate::Machine::run`] came back. Conditions include the guard that they arose under.
#[derive(Debug)]
#[must_use]
pub enum Event {
    /// Answer with [`crate::State::take`]. Never raised in a merge.
    Branch { condition: Term, point: PointId },
    /// The run ends here where the condition holds. Running on gives what happens elsewhere.
    Hazard { condition: Term, hazard: Hazard },
    /// The input is excluded where `excluded` holds. `failure` says where the test itself fails.
    Assume { assumption: AssumptionId, excluded: Term, failure: Term },
    /// An external command needs these values to be concrete. Answer with
    /// [`crate::State::concretise`], or run on to treat it as an unknown function.
    Unlifted { arguments: Vec<Value>, limit: Limit },
    /// Only from a dynamic program.
    Request(Request),
    /// Many steps have passed: a chance to stop.
    Pause,
    /// See [`crate::State::results`].
    Finished,
}

/// What a run of a dynamic program asks of its driver.
#[derive(Debug)]
pub enum Request {
    /// Answer with [`crate::Machine::choose`]. If `is_sample`, there are other ways on as well.
    Choice { alternatives: Vec<Alternative>, is_sample: bool, point: PointId },
    /// An unlifted operation needs a value for this term. Choose an [`Alternative::pinning`].
    Pin { term: Term, point: PointId },
    /// This path stands for no real run.
    Abandon,
    /// The path goes on, but leaves something unexplored.
    Doubt(Limit),
    /// In a proof, a call is not to be unfolded. Answer with [`crate::State::give`] or a throw.
    Recursion { callee: Value, arguments: Vec<Value>, place: Span },
    /// In a proof, an abstract unknown is looked at. Choose an [`Alternative::learning`].
    Expand { unknown: u32, class: u32 },
    /// In a proof, a shared cell has been given a value.
    Share { class: u32, value: Value },
    /// In a proof, the cells that these values or the globals reach are to be shared.
    Forget(Vec<Value>),
    /// In a solver-aided run. Answer with [`crate::Machine::give_solution`].
    Solve(Query),
}

/// What a solver-aided run must not pass over in silence, if the condition can hold.
#[derive(Clone, Debug)]
pub struct Concern {
    pub condition: Term,
    pub limit: Limit,
}

#[derive(Clone, Debug)]
pub enum Hazard {
    /// The program fails.
    Fails(Site),
    /// A list grows past the bound on lists; or, with no bound, cannot be summarised.
    TooLong(Limit),
    /// An external function may fail. If it does not, the run goes on as the machine has it.
    MayFail(Limit),
    /// What the program does from here on is not known.
    Unknown(Limit),
}

impl Hazard {
    pub fn span(&self) -> Span {
        match self {
            Hazard::Fails(site) => site.span,
            Hazard::TooLong(limit) | Hazard::MayFail(limit) | Hazard::Unknown(limit) => limit.span,
        }
    }
}

/// Where and why the machine cannot follow a program.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Limit {
    pub span: Span,
    pub reason: String,
}

/// A way to fail.
#[derive(Clone, Debug)]
pub struct Site {
    pub kind: FailureKind,
    /// For an operation in a library, the user's call.
    pub span: Span,
    pub cause: SiteCause,
}

#[derive(Clone, Debug)]
pub enum SiteCause {
    Conflict(Rc<Conflict>),
    Gap(VariableId),
    Operation(&'static str),
    External(String),
    Raised(Rc<str>),
}

#[derive(Debug)]
pub struct Conflict {
    /// For each side, the rules that may speak for it, each with when it does.
    pub(crate) competitors: Vec<Vec<(RuleId, Term)>>,
    /// The pairs of sides that can apply together. `None` for all.
    pub(crate) overlaps: Option<Vec<[usize; 2]>>,
    /// Where the rules are tried.
    pub guard: Term,
}

impl Conflict {
    /// The pairs of rules that can apply together, each rule with when it does.
    pub fn pairs(&self) -> impl Iterator<Item = [(RuleId, Term); 2]> {
        let count = if self.overlaps.is_some() { 0 } else { self.competitors.len() };
        let all = (0..count).flat_map(move |a| (a + 1..count).map(move |b| [a, b]));
        self.overlaps.iter().flatten().copied().chain(all).flat_map(|[a, b]| {
            let theirs = &self.competitors[b];
            self.competitors[a].iter().flat_map(|&a| theirs.iter().map(move |&b| [a, b]))
        })
    }

    /// False if a side has no written rule, so that no pair stands for the conflict.
    pub fn is_between_rules(&self) -> bool {
        self.competitors.iter().all(|rules| !rules.is_empty())
    }
}

impl Site {
    /// The failure, given which terms hold.
    pub fn failure(&self, mut holds: impl FnMut(Term) -> bool) -> Failure {
        let cause = match &self.cause {
            SiteCause::Conflict(conflict) => {
                let rules = conflict.competitors.iter().flatten();
                let speaking = rules.filter(|(_, speaks)| holds(*speaks));
                Cause::Rules(speaking.map(|(rule, _)| *rule).collect())
            }
            SiteCause::Gap(variable) => Cause::Variable(*variable),
            SiteCause::Operation(what) => Cause::Operation(what),
            SiteCause::External(message) => Cause::External(message.clone()),
            SiteCause::Raised(message) => Cause::Raised(message.to_string()),
        };
        Failure { kind: self.kind, span: self.span, cause }
    }
}

/// What happened at a point that the user wrote, under `guard`.
#[derive(Clone, Debug)]
pub enum Observation {
    /// An `if` or a rule took side 0 (true) or 1 (false), or a `match` took this arm.
    Took { point: PointId, side: u32, guard: Term },
    /// A comparison, `and` or `or` had these operands. Within an assumption, the guard is false.
    Operands { point: PointId, left: Value, right: Value, guard: Term },
    /// A variable was read or, in a plain run, given a value by a rule. Only there and in a merge.
    Read { variable: VariableId, value: Value },
    /// An assertion was tested. Only in a plain run.
    Asserted { point: PointId, holds: bool },
}
