//! What both narrowing searches need: a machine, and paths whose conditions a solver keeps honest.

use std::rc::Rc;

use casuist_core::Span;
use casuist_core::ir::Dynamic;
use casuist_machine::{Alternative, Machine, Mode, Purpose, State, TermContext, Value};
use casuist_smt::{Answer, Effort, Evaluator, Model, Path, PathMemory, Solver, Term, Undecided};

use crate::{Evidence, Problem};

/// What a query, and a call of the solver's process, count for beside a step of the machine.
const QUERY_WORK: u64 = 100;
const PROCESS_WORK: u64 = 5000;
const FLOAT_WORK: u64 = 150_000;

#[derive(Clone)]
pub(super) struct Run {
    pub state: State,
    pub path: Path,
    /// Meets the path, but for conditions that the solver left undecided.
    pub model: Model,
}

/// One way on from a state that waits for a decision.
#[derive(Clone)]
pub(super) enum Move {
    Choose(Box<Alternative>),
    /// A side of a branch, with its condition.
    Take(bool, Term),
    /// On as it is, where this holds.
    Proceed(Term),
}

impl From<Alternative> for Move {
    fn from(alternative: Alternative) -> Move {
        Move::Choose(Box::new(alternative))
    }
}

impl Move {
    pub(super) fn condition(&self) -> Term {
        match self {
            Move::Choose(alternative) => alternative.condition,
            Move::Take(_, condition) | Move::Proceed(condition) => *condition,
        }
    }

    pub(super) fn cost(&self) -> u32 {
        if let Move::Choose(alternative) = self { alternative.cost } else { 0 }
    }

    pub(super) fn sides(condition: Term) -> Vec<Move> {
        [true, false].map(|holds| Move::Take(holds, condition.signed(holds))).into()
    }
}

pub(super) struct Walker<'p> {
    pub problem: Problem<'p>,
    pub machine: Machine<'p>,
    pub solver: Solver,
    pub evaluator: Evaluator,
    memory: PathMemory,
    has_domain: bool,
}

impl<'p> Walker<'p> {
    pub(super) fn new(problem: Problem<'p>, purpose: Purpose) -> Walker<'p> {
        let mut machine = Machine::new(problem.program, Mode::Fork, TermContext::default());
        machine.purpose = purpose;
        let (evaluator, memory) = Default::default();
        let has_domain = problem.program.uses(|it| it == Dynamic::Accepted);
        Walker { problem, machine, solver: problem.new_solver(), evaluator, memory, has_domain }
    }

    /// An input that is not fixed is made up as the run goes.
    pub(super) fn start(&mut self) -> Run {
        let count = self.problem.program[self.problem.program.main].arity as usize;
        let input = |at| self.problem.fixed_input(at).map_or(Value::Nothing, Value::from);
        let state = self.machine.start((0..count).map(input).collect(), Rc::default());
        Run { state, path: Path::default(), model: Model::default() }
    }

    /// A measure of effort that does not depend on the clock.
    pub(super) fn work(&self) -> u64 {
        let stats = self.solver.stats();
        self.machine.steps
            + stats.queries * QUERY_WORK
            + stats.process_calls * PROCESS_WORK
            + stats.float_calls * FLOAT_WORK
    }

    /// Whether the entry has a domain, and no path so far has met it.
    pub(super) fn is_vacuous(&self) -> bool {
        self.has_domain && !self.machine.has_accepted
    }

    /// A claim about no input at all is no proof. `no_input` says which inputs were tried.
    pub(super) fn unless_vacuous(&self, evidence: Evidence, no_input: &str) -> Evidence {
        if !self.is_vacuous() {
            return evidence;
        }
        let at = self.problem.program.sources.locate(self.span());
        evidence.leaving_open(at, format!("{no_input} is accepted, so nothing has been tried"))
    }

    pub(super) fn span(&self) -> Span {
        self.problem.program.signature.span
    }

    pub(super) fn reduce(&mut self, run: &Run, condition: Term) -> Term {
        match condition.as_bool() {
            Some(_) => condition,
            None => run.path.reduce(&mut self.machine.cx.terms, &mut self.memory, condition),
        }
    }

    pub(super) fn holds(&mut self, run: &Run, condition: Term) -> bool {
        condition.as_bool().unwrap_or_else(|| {
            self.use_model(run);
            self.evaluator.holds(&self.machine.cx.terms, condition)
        })
    }

    pub(super) fn use_model(&mut self, run: &Run) {
        if *self.evaluator.model() != run.model {
            self.evaluator.set_model(run.model.clone());
        }
    }

    /// Whether a reduced condition can hold on the path.
    pub(super) fn ask(&mut self, run: &Run, condition: Term) -> Answer {
        if condition == Term::FALSE {
            return Answer::Impossible;
        }
        if self.holds(run, condition) {
            return Answer::Possible(run.model.clone());
        }
        let terms = &mut self.machine.cx.terms;
        let constraints = run.path.query(terms, &[condition]);
        self.solver.solve(terms, &constraints, &run.model, Effort::Low)
    }

    /// True unless it is proved that the condition cannot hold on the path.
    pub(super) fn may_hold(&mut self, run: &Run, condition: Term) -> bool {
        let condition = self.reduce(run, condition);
        !matches!(self.ask(run, condition), Answer::Impossible)
    }

    /// Adds a condition to the path, unless it cannot hold. An undecided one is added too.
    pub(super) fn assume(&mut self, run: &mut Run, condition: Term) -> Result<bool, Undecided> {
        let condition = self.reduce(run, condition);
        if let Some(holds) = condition.as_bool() {
            return Ok(holds);
        }
        let result = match self.ask(run, condition) {
            Answer::Impossible => return Ok(false),
            Answer::Possible(model) => {
                run.model = model;
                Ok(true)
            }
            Answer::Undecided(why) => Err(why),
        };
        run.path.assume(&mut self.machine.cx.terms, &mut self.memory, condition);
        result
    }

    /// Makes a move, and says whether the path is still possible.
    pub(super) fn make(&mut self, run: &mut Run, next: Move) -> Result<bool, Undecided> {
        let condition = match next {
            Move::Choose(alternative) => self.machine.choose(&mut run.state, *alternative),
            Move::Take(holds, condition) => {
                run.state.take(holds);
                condition
            }
            Move::Proceed(condition) => condition,
        };
        self.assume(run, condition)
    }

    /// Drops the moves that the path rules out without a query.
    pub(super) fn prune(&mut self, run: &Run, moves: &mut Vec<Move>) {
        moves.retain(|next| self.reduce(run, next.condition()) != Term::FALSE);
    }
}
