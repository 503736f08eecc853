//! Asking about a formula, under its preconditions.

use casuist_machine::TermContext;
use casuist_smt::{Answer, Effort, Evaluator, Model, Path, PathMemory, Solver, Term};

use super::Guarded;
use crate::{Problem, Unknowns};

/// After so many rounds of ruling out the hazards that got in the way, all are ruled out at once.
const LAZY_ROUNDS: usize = 6;

/// How often a model of summarised lists is answered with facts that it breaks.
const ROUNDS_OF_FACTS: usize = 14;

/// The most nodes in all the rounds of one query together.
fn allowance_for_facts(effort: Effort) -> usize {
    match effort {
        Effort::Local | Effort::Minimal | Effort::Brief => 1500,
        Effort::Low => 3000,
        Effort::Normal | Effort::Maximal => 20_000,
    }
}

pub struct Prover {
    pub cx: TermContext,
    /// Holds the model of the last answer that had one.
    pub evaluator: Evaluator,
    pub effort: Effort,
    /// Whether models are made round and plausible.
    pub is_polished: bool,
    pub(super) solver: Solver,
    preconditions: Path,
    /// The same, as they were given.
    assumed: Vec<Term>,
    memory: PathMemory,
    /// Meets the preconditions.
    base: Model,
}

impl Prover {
    pub fn new(cx: TermContext, problem: &Problem, unknowns: &Unknowns) -> Prover {
        let mut solver = problem.new_solver();
        solver.splits_queries = true;
        Prover {
            base: unknowns.starting_model(problem, &cx.terms),
            cx,
            evaluator: Evaluator::default(),
            effort: Effort::Normal,
            is_polished: true,
            solver,
            preconditions: Path::default(),
            assumed: Vec::new(),
            memory: PathMemory::default(),
        }
    }

    pub fn stats(&self) -> casuist_smt::SolverStats {
        self.solver.stats()
    }

    /// A model of the preconditions.
    pub fn base(&self) -> &Model {
        &self.base
    }

    /// Starts later queries from another model of the preconditions, and gives the last.
    pub fn rebase(&mut self, model: Model) -> Model {
        std::mem::replace(&mut self.base, model)
    }

    /// Adds preconditions to every later query, if the answer is that they can hold.
    pub(super) fn restrict(&mut self, conditions: &[Term]) -> Answer {
        let answer = self.ask(conditions, &self.base.clone());
        self.assumed.extend(conditions);
        if let Answer::Possible(model) = &answer {
            self.base = model.clone();
            let together = self.cx.terms.all(conditions);
            let together =
                self.preconditions.reduce(&mut self.cx.terms, &mut self.memory, together);
            self.preconditions.assume(&mut self.cx.terms, &mut self.memory, together);
        }
        answer
    }

    /// Looks for an input that meets the preconditions and all the goals.
    pub fn find(&mut self, goals: &[Term]) -> Answer {
        self.find_near(goals, &self.base.clone())
    }

    /// As [`Prover::find`], starting from a model that meets the preconditions.
    pub fn find_near(&mut self, goals: &[Term], near: &Model) -> Answer {
        self.find_avoiding_near(goals, &[], near)
    }

    fn ask(&mut self, goals: &[Term], near: &Model) -> Answer {
        let terms = &mut self.cx.terms;
        let reduce = |&goal: &Term| self.preconditions.reduce(terms, &mut self.memory, goal);
        let goals: Vec<Term> =
            goals.iter().map(reduce).filter(|&goal| goal != Term::TRUE).collect();
        let together = terms.all(&goals);
        if together == Term::FALSE {
            return Answer::Impossible;
        }
        let constraints = self.preconditions.query(terms, &goals);
        let answer = match self.is_polished {
            true => self.solver.solve(terms, &constraints, near, self.effort),
            false => self.solver.solve_roughly(terms, &constraints, near, self.effort),
        };
        if let Answer::Possible(model) = &answer {
            self.evaluator.set_model(model.clone());
        }
        answer
    }

    /// As [`Prover::find`], for an input that also meets none of the hazards. Each joins the query
    /// only once it has got in the way.
    pub fn find_avoiding(&mut self, goals: &[Term], hazards: &[Guarded]) -> Answer {
        self.find_avoiding_near(goals, hazards, &self.base.clone())
    }

    pub fn find_avoiding_near(
        &mut self,
        goals: &[Term],
        hazards: &[Guarded],
        near: &Model,
    ) -> Answer {
        let (mut goals, mut near) = (goals.to_vec(), near.clone());
        let (mut hazard_rounds, mut fact_rounds, mut nodes) = (0, 0, 0);
        loop {
            let answer = self.ask(&goals, &near);
            let Answer::Possible(model) = answer else { return answer };
            let conditions = hazards.iter().map(|guarded| guarded.condition);
            let met: Vec<Term> =
                conditions.clone().filter(|&condition| self.holds(condition)).collect();
            near = model;
            if !met.is_empty() {
                hazard_rounds += 1;
                let avoided = if hazard_rounds <= LAZY_ROUNDS { met } else { conditions.collect() };
                goals.push(!self.cx.terms.any(&avoided));
                continue;
            }
            if !self.cx.has_aggregates() {
                return Answer::Possible(near);
            }
            nodes += self.cx.terms.cone(&goals, |_| false).len();
            if fact_rounds == ROUNDS_OF_FACTS || nodes > allowance_for_facts(self.effort) {
                return Answer::Possible(near);
            }
            fact_rounds += 1;
            let facts =
                self.cx.facts_against(&[&goals[..], &self.assumed].concat(), &mut self.evaluator);
            if facts.is_empty() {
                return Answer::Possible(near);
            }
            goals.extend(facts);
        }
    }

    /// Looks for such an input only by moving `near`, which proves nothing if it fails.
    pub fn repair_model(&mut self, goals: &[Term], near: &Model) -> Option<Model> {
        let constraints: Vec<Term> =
            self.preconditions.constraints().chain(goals.iter().copied()).collect();
        let model = self.solver.repair_model(&mut self.cx.terms, &constraints, near)?;
        self.evaluator.set_model(model.clone());
        Some(model)
    }

    /// As [`Prover::repair_model`], going much further.
    pub fn local_search(&mut self, goals: &[Term], near: &Model) -> Option<Model> {
        let constraints: Vec<Term> =
            self.preconditions.constraints().chain(goals.iter().copied()).collect();
        self.solver.local_search(&mut self.cx.terms, &constraints, near)
    }

    /// Under the model of the last answer.
    pub fn holds(&mut self, term: Term) -> bool {
        self.evaluator.holds(&self.cx.terms, term)
    }

    /// Runs `ask` with another effort, and with models that need not read well.
    pub fn roughly<T>(&mut self, effort: Effort, ask: impl FnOnce(&mut Prover) -> T) -> T {
        let before = (self.effort, self.is_polished);
        (self.effort, self.is_polished) = (effort, false);
        let answer = ask(self);
        (self.effort, self.is_polished) = before;
        answer
    }
}
