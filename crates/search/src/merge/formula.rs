//! One run that takes both sides of every branch.

use casuist_core::Sources;
use casuist_core::ir::AssumptionId;
use casuist_machine::{
    Application, Event, Hazard, Machine, Mode, Observation, State, TermContext, Value,
};
use casuist_smt::{Term, Terms};

use crate::{Problem, Unknowns};

/// About 400 MB.
const MAX_TERMS: usize = 2_500_000;
const DYNAMIC: &str = "a dynamic program cannot be merged";

/// All that a program does, as terms over its unknowns.
///
/// Values are total, and so mean nothing past the first hazard that holds: a condition that can
/// hold is only a candidate, but one that cannot is a proof.
#[derive(Clone)]
pub struct Formula {
    /// In the order in which a run meets them.
    pub hazards: Vec<Guarded>,
    /// The input meets the preconditions where all of these hold.
    pub accepted: Vec<Term>,
    /// For each: where it is false if a run gets to it, and how many hazards come before it.
    pub exclusions: Vec<(Term, usize)>,
    /// The assumption behind each of those.
    pub assumptions: Vec<AssumptionId>,
    /// For each assumption that must not fail, where it does, those before it holding.
    pub assumption_failures: Vec<(AssumptionId, Term)>,
    /// The record of outputs, then the result of each call. Empty if every run fails.
    pub results: Vec<Value>,
    /// Where each call of an output is made.
    pub calls: Vec<Term>,
    pub applications: Vec<Application>,
    pub trace: Vec<Observation>,
    /// Those that its spans point into.
    pub(crate) sources: Sources,
}

#[derive(Clone)]
pub struct Guarded {
    pub condition: Term,
    pub hazard: Hazard,
    /// How much of the trace comes before it.
    pub observed: usize,
}

impl Formula {
    /// Fails, with the reason, at the time limit. One that would not fit in memory ends early, in
    /// a hazard at the expression that grows.
    pub fn new(
        cx: &mut TermContext,
        problem: &Problem,
        unknowns: &Unknowns,
    ) -> Result<Formula, &'static str> {
        Formula::after(&[], cx, problem, unknowns)
    }

    /// As [`Formula::new`], with unknown functions answering as they did in an earlier formula.
    pub(crate) fn after(
        earlier: &[Application],
        cx: &mut TermContext,
        problem: &Problem,
        unknowns: &Unknowns,
    ) -> Result<Formula, &'static str> {
        // It would not even ask: what it reads as it runs is no unknown of the formula.
        if problem.program.kind.is_dynamic() {
            return Err(DYNAMIC);
        }
        let mut machine = Machine::new(problem.program, Mode::Merge, std::mem::take(cx));
        machine.keep_trace();
        let mut state = machine.start(unknowns.inputs.clone(), unknowns.calls.clone());
        state.recall(earlier);
        let formula = Formula::run(&mut machine, state, problem, unknowns);
        *cx = machine.cx;
        cx.leave_loops();
        formula
    }

    fn run(
        machine: &mut Machine,
        mut state: State,
        problem: &Problem,
        unknowns: &Unknowns,
    ) -> Result<Formula, &'static str> {
        let (mut hazards, mut accepted, mut assumption_failures) =
            (Vec::<Guarded>::new(), Vec::new(), Vec::new());
        let mut assumptions = Vec::new();
        let most_terms = machine.cx.terms.size() + MAX_TERMS;
        let mut exclusions = Vec::new();
        loop {
            let event = machine.run(&mut state);
            let terms = &mut machine.cx.terms;
            match event {
                Event::Hazard { condition, hazard } => {
                    let observed = machine.trace.as_ref().map_or(0, Vec::len);
                    hazards.push(Guarded { condition, hazard, observed });
                }
                Event::Assume { assumption, excluded, failure } => {
                    if problem.program[assumption].must_not_fail && failure != Term::FALSE {
                        assumption_failures
                            .push((assumption, terms.all(&[&accepted[..], &[failure]].concat())));
                    }
                    // An assumption that the run does not get to excludes nothing.
                    let ended: Vec<Term> =
                        hazards.iter().map(|guarded| guarded.condition).collect();
                    let ended = terms.any(&ended);
                    accepted.push(terms.or(ended, !excluded));
                    assumptions.push(assumption);
                    exclusions.push((excluded, hazards.len()));
                }
                Event::Pause if problem.must_stop() => return Err(problem.stop_reason()),
                Event::Pause | Event::Unlifted { .. } => {}
                Event::Branch { .. } => unreachable!("a merge takes both sides"),
                Event::Request(_) => return Err(DYNAMIC),
                Event::Finished => break,
            }
            if machine.cx.terms.size() > most_terms {
                let hazard = Hazard::Unknown(machine.growing_expression(&state));
                let observed = machine.trace.as_ref().map_or(0, Vec::len);
                hazards.push(Guarded { condition: Term::TRUE, hazard, observed });
                break;
            }
        }
        Ok(Formula {
            hazards,
            accepted,
            exclusions,
            assumptions,
            assumption_failures,
            results: state.results().to_vec(),
            calls: unknowns.calls.iter().map(|call| call.guard).collect(),
            applications: state.applications().to_vec(),
            trace: machine.trace.take().unwrap_or_default(),
            sources: problem.program.sources.clone(),
        })
    }

    /// Where one of the first so many hazards holds, of those that are wanted.
    pub fn any_hazard(
        &self,
        terms: &mut Terms,
        count: usize,
        is_wanted: fn(&Hazard) -> bool,
    ) -> Term {
        let wanted = self.hazards[..count].iter().filter(|guarded| is_wanted(&guarded.hazard));
        terms.any(&wanted.map(|guarded| guarded.condition).collect::<Vec<_>>())
    }

    /// How many hazards come before an observation of the trace.
    pub fn hazards_before(&self, observation: usize) -> usize {
        self.hazards.partition_point(|guarded| guarded.observed <= observation)
    }

    /// False if some list could not be summarised, so that the formula proves nothing.
    pub(crate) fn is_within_bounds(&self) -> bool {
        !self.hazards.iter().any(|guarded| matches!(guarded.hazard, Hazard::TooLong(_)))
    }
}
