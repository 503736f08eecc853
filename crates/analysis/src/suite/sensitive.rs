//! For each change to the program, a case whose result it alters, or the proof that there is none.
//!
//! The solver comes last. Most changes are noticed by a case that is already kept, or by the last
//! useful input once it is moved to where the change lies.

mod moves;
mod seeds;

use std::sync::{Arc, Mutex};

use casuist_core::ir::Program;
use casuist_search::merge::{Decision, Encoding, Encodings, Formula, ListBound, Matching};
use casuist_search::{Candidate, Evidence, Problem};
use casuist_smt::{Effort, Model, Term};

use super::Coverage;
use super::pool::{Member, Pool};
use super::targets::Target;
use crate::chances::GoalChances;
use crate::diff::agree;
use crate::goals::{Goals, Wanted};
use crate::mutate::MAX_TERMS;
use crate::mutations::{Kind, links};
use crate::prefer::Polisher;
use crate::question::{Question, undecided};
use crate::queue::{Queue, lock};
use crate::replay::NOT_CONFIRMED;
use crate::{Case, Error, Runner, Test, figures};

/// For one change, how many generated cases are tried.
const MOST_MEMBERS: usize = 48;

/// How many inputs are tried at random around one that gets there: before the solver is asked, and
/// once it has given up. One amount in some hundreds makes a tie.
const FEW_SHAKES: usize = 24;
const MANY_SHAKES: usize = 1000;

/// Likewise, from how many inputs each amount is solved for alone.
const FEW_LINES: usize = 2;
const MANY_LINES: usize = 8;

#[derive(Clone)]
pub(super) enum Sensitivity {
    Noticed,
    /// With the evidence that no input would notice it, which may be none.
    Unnoticed(Evidence),
}

struct Searcher<'a> {
    problem: Problem<'a>,
    goals: &'a Goals<'a>,
    existing: &'a [Test],
    pool: &'a Mutex<Pool>,
    matching: Matching,
    chances: GoalChances<'a>,
    tracer: Runner<'a>,
    polisher: Option<Polisher<'a>>,
    /// Models with short lists, the last to be of use first.
    seeds: Vec<Model>,
    random: fastrand::Rng,
    most_terms: usize,
}

/// One target, with its mutant.
struct Attempt<'a> {
    index: usize,
    target: &'a Target<'a>,
    mutant: &'a Program,
    runner: Runner<'a>,
    /// Models that get to the change and succeed, but do not show it.
    near: Vec<Model>,
}

/// Adds the cases to the pool, each with the indices of its targets.
pub(super) fn notice(
    question: &mut Question,
    goals: &Goals,
    targets: &[Target],
    existing: &[Test],
    pool: &Mutex<Pool>,
) -> Result<Vec<Sensitivity>, Error> {
    let (problem, options, signature) =
        (question.problem, question.options, &question.problem.program.signature);
    let (jobs, results) = (Queue::default(), Mutex::new(vec![None; targets.len()]));
    jobs.seed(|| (0..targets.len()).map(|index| (index, Effort::Brief)).collect());
    problem.monitor.begin(Some(targets.len()));
    question.on_each_thread(|encodings| {
        let mut copy = problem.program.clone();
        let mut searcher = Searcher {
            problem,
            goals,
            existing,
            pool,
            matching: Matching::new(signature, signature, &[]),
            chances: GoalChances::new(goals),
            tracer: Runner::tracing(problem.program),
            polisher: Polisher::new(problem, &options.preferences),
            seeds: Vec::new(),
            random: fastrand::Rng::with_seed(options.seed),
            most_terms: 0,
        };
        while let Some((index, effort)) = jobs.pop().filter(|_| !problem.must_stop()) {
            let (target, mutant) = (&targets[index], targets[index].mutation.plant(&mut copy));
            let runner = Runner::new(&mutant);
            let mut attempt = Attempt { index, target, mutant: &mutant, runner, near: Vec::new() };
            let result = searcher.settle(encodings, &mut attempt, effort);
            match (&result, effort) {
                (Err(_), Effort::Brief) => jobs.push((index, Effort::Low)),
                (Err(_), Effort::Low) => jobs.push((index, Effort::Normal)),
                _ => problem.monitor.advance(),
            }
            lock(&results)[index] = Some(result);
            if searcher.most_terms > MAX_TERMS {
                encodings.limit_size(0);
                (searcher.chances, searcher.most_terms) = (GoalChances::new(goals), 0);
            }
        }
    })?;
    let settled = |(target, result): (&Target, Option<Result<Sensitivity, String>>)| {
        let open =
            |why| Sensitivity::Unnoticed(Evidence::open(&problem, target.mutation.span, why));
        result.unwrap_or_else(|| Err(problem.stop_reason().into())).unwrap_or_else(open)
    };
    Ok(targets.iter().zip(std::mem::take(&mut *lock(&results))).map(settled).collect())
}

impl Searcher<'_> {
    /// Fails with the reason why it is left open.
    fn settle(
        &mut self,
        encodings: &mut Encodings,
        attempt: &mut Attempt,
        effort: Effort,
    ) -> Result<Sensitivity, String> {
        if let Some(evidence) = self.unreachable(attempt.target) {
            return Ok(Sensitivity::Unnoticed(evidence));
        }
        // The cases that only got to a goal make a suite of rules small, but are seldom of interest.
        if self.try_members(attempt, self.goals.wanted < Wanted::Boundaries) {
            return Ok(Sensitivity::Noticed);
        }
        let short = self.search(encodings, ListBound::Short, attempt, effort);
        match short {
            Ok(Sensitivity::Noticed) => short,
            Err(_) if self.try_members(attempt, true) => Ok(Sensitivity::Noticed),
            _ if encodings.is_exact() => short,
            // Longer lists are no easier.
            Err(_) if effort < Effort::Normal && encodings.get(ListBound::Short).is_ok() => short,
            _ => match self.search(encodings, ListBound::Any, attempt, Effort::Low) {
                Ok(Sensitivity::Unnoticed(evidence)) if evidence.is_proof() => {
                    Ok(Sensitivity::Unnoticed(evidence))
                }
                _ => self.search(encodings, ListBound::Full, attempt, effort),
            },
        }
    }

    /// The evidence, if no case gets to any goal that the change lies within.
    fn unreachable(&self, target: &Target) -> Option<Evidence> {
        let pool = lock(self.pool);
        let evidence = |&goal: &usize| match &pool.coverage[goal] {
            Some(Coverage::Uncovered(evidence)) => Some(evidence.clone()),
            _ => None,
        };
        let each: Option<Vec<Evidence>> = target.within.as_ref()?.iter().map(evidence).collect();
        each?.into_iter().reduce(Evidence::and)
    }

    /// The existing tests first, then the cases that are kept anyway, and if `is_all`, the others.
    fn try_members(&mut self, attempt: &mut Attempt, is_all: bool) -> bool {
        let (target, mut members) = (attempt.target, Vec::<(_, usize, Arc<Member>)>::new());
        for (index, (member, noticed)) in lock(self.pool).members.iter().enumerate().rev() {
            let is_fit = member.case.fault().is_none() && (is_all || !noticed.is_empty());
            if (is_fit || member.test.is_some())
                && target.goal.is_none_or(|goal| member.reaches(goal))
                && member.footprint.may_notice(target.mutation)
            {
                members.push(((member.test.is_none(), noticed.is_empty()), index, member.clone()));
            }
        }
        members.sort_by_key(|(rank, ..)| *rank);
        members.truncate(MOST_MEMBERS + members.iter().filter(|it| it.2.test.is_some()).count());
        let found = members.into_iter().find(|(.., member)| {
            let asserted =
                member.test.and_then(|it| self.existing[it].asserts_against(target.mutation));
            asserted.unwrap_or_else(|| self.differs(attempt, &member.case))
        });
        found.map(|(_, index, _)| lock(self.pool).members[index].1.push(attempt.index)).is_some()
    }

    fn differs(&self, attempt: &mut Attempt, case: &Case) -> bool {
        let theirs = attempt.runner.rerun(case, &case.inputs).into_case();
        theirs.is_some_and(|theirs| !agree(&self.matching, case, &theirs))
    }

    fn counts(&self, attempt: &mut Attempt, member: &Member) -> bool {
        attempt.target.goal.is_none_or(|goal| member.reaches(goal))
            && self.differs(attempt, &member.case)
    }

    fn keep(&mut self, attempt: &mut Attempt, member: Member) -> Sensitivity {
        let member = self.with_fewer_zeros(attempt, member);
        let preferred = member.preferred(&mut self.polisher, &mut self.tracer, self.goals);
        let member = preferred.filter(|it| self.counts(attempt, it)).unwrap_or(member);
        // A goal that was left open stays so, since no change there has been tried.
        lock(self.pool).members.push((member.into(), vec![attempt.index]));
        Sensitivity::Noticed
    }

    fn search(
        &mut self,
        encodings: &mut Encodings,
        bound: ListBound,
        attempt: &mut Attempt,
        effort: Effort,
    ) -> Result<Sensitivity, String> {
        let encoding = encodings.get(bound).map_err(|why| why.to_string())?;
        let guard = self.guard(encoding, bound, attempt.target.within.as_deref());
        let (is_short, kind) = (bound == ListBound::Short, attempt.target.mutation.kind);
        if is_short
            && !kind.is_at_threshold()
            && let Some(noticed) = self.try_seeds(encoding, attempt, &[guard])
        {
            return Ok(noticed);
        }
        let formula = encoding.merge_mutant(&Problem { program: attempt.mutant, ..self.problem });
        self.most_terms = self.most_terms.max(encoding.prover.cx.terms.size());
        let formula = formula.map_err(|why| why.to_string())?;
        if !is_short {
            return self.solve(encoding, attempt, &formula, guard, effort);
        }
        let (reaching, infection) =
            (std::mem::take(&mut attempt.near), seeds::infection(encoding, &formula));
        let mut found = infection.and_then(|it| self.try_seeds(encoding, attempt, &[guard, it]));
        // A changed decision that no seed shows is mostly masked, which the solver proves sooner.
        let is_of_value = kind.is_of_value() || kind == Kind::ChangeConsequence;
        if found.is_none() && is_of_value && !attempt.near.is_empty() {
            found = self.shake(encoding, attempt, FEW_SHAKES);
            found = found
                .or_else(|| self.move_one_amount(encoding, attempt, &formula, guard, FEW_LINES));
        }
        if let Some(noticed) = found {
            return Ok(noticed);
        }
        attempt.near.extend(reaching);
        let links = links(encoding, &attempt.target.mutation.points);
        let within = encoding.prover.cx.terms.and(guard, links);
        let start = attempt.near.first().or(self.seeds.first()).cloned();
        let base = start.map(|it| encoding.prover.rebase(it));
        let solved = self.solve(encoding, attempt, &formula, within, effort);
        if let Some(base) = base {
            encoding.prover.rebase(base);
        }
        match solved {
            Ok(Sensitivity::Noticed) => {
                self.seeds.insert(0, encoding.prover.evaluator.model().clone())
            }
            Ok(Sensitivity::Unnoticed(_)) => {}
            Err(why) => {
                // No seed may be at a threshold that is a ratio, though some get to its comparison.
                let around = Target::sides(self.goals, attempt.target.mutation);
                let around = self.guard(encoding, bound, around.as_deref());
                if let Some(noticed) = (around != guard || attempt.near.is_empty())
                    .then(|| self.try_seeds(encoding, attempt, &[around]))
                    .flatten()
                {
                    return Ok(noticed);
                }
                let found = self.move_one_amount(encoding, attempt, &formula, guard, MANY_LINES);
                let shakes = if effort < Effort::Low { 0 } else { MANY_SHAKES };
                return found.or_else(|| self.shake(encoding, attempt, shakes)).ok_or(why);
            }
        }
        solved
    }

    /// Where a run gets to one of the goals.
    fn guard(
        &mut self,
        encoding: &mut Encoding,
        bound: ListBound,
        goals: Option<&[usize]>,
    ) -> Term {
        let Some(goals) = goals else { return Term::TRUE };
        let each: Vec<Term> =
            goals.iter().map(|&it| self.chances.guard(encoding, bound, it)).collect();
        encoding.prover.cx.terms.any(&each)
    }

    fn ordinary_member(&mut self, candidate: Candidate) -> Option<Member> {
        Member::replay(&mut self.tracer, self.goals, candidate)
            .ok()
            .filter(|it| self.is_ordinary(&it.case))
    }

    fn is_ordinary(&self, case: &Case) -> bool {
        let figures = figures::of_inputs(&self.problem.program.signature, &case.inputs);
        let is_odd = |it: &figures::Figure| {
            it.value.is_negative() && self.problem.fixed_input(it.path[0]).is_none()
        };
        case.fault().is_none() && !figures.iter().any(is_odd)
    }

    /// Leaves the prover with the model of the case, if there is one.
    fn solve(
        &mut self,
        encoding: &mut Encoding,
        attempt: &mut Attempt,
        formula: &Formula,
        guard: Term,
        effort: Effort,
    ) -> Result<Sensitivity, String> {
        let mut member = match self.ask(encoding, attempt, formula, guard, effort)? {
            Ok(member) => member,
            Err(evidence) => return Ok(Sensitivity::Unnoticed(evidence)),
        };
        if !self.is_ordinary(&member.case) {
            let model = encoding.prover.evaluator.model().clone();
            let ordinary = seeds::ordinary(encoding, &self.problem.program.signature);
            let (terms, hazards) = (&mut encoding.prover.cx.terms, encoding.formula.hazards.len());
            let succeeds = !encoding.formula.any_hazard(terms, hazards, |_| true);
            let mut wishes = vec![terms.all(&[guard, succeeds, ordinary])];
            wishes.extend(member.case.fault().map(|_| terms.and(guard, succeeds)));
            let better = |within| {
                self.ask(encoding, attempt, formula, within, effort.min(Effort::Low)).ok()?.ok()
            };
            match wishes.into_iter().find_map(better) {
                Some(better) => member = better,
                None => encoding.prover.evaluator.set_model(model),
            }
        }
        Ok(self.keep(attempt, member))
    }

    /// A case that counts, or else the evidence that the encoding has none.
    fn ask(
        &mut self,
        encoding: &mut Encoding,
        attempt: &mut Attempt,
        formula: &Formula,
        within: Term,
        effort: Effort,
    ) -> Result<Result<Member, Evidence>, String> {
        let before = std::mem::replace(&mut encoding.prover.effort, effort);
        let programs = [self.problem.program, attempt.mutant];
        let decision = encoding.decide_mutant(&self.matching, programs, formula, within);
        encoding.prover.effort = before;
        match decision {
            Decision::Refuted(evidence) => Ok(Err(evidence)),
            Decision::Undecided(why) => Err(undecided(&self.problem, why)),
            Decision::Found(_) if encoding.prover.cx.list_bounds.has_summaries() => {
                Err("a summary gives no witness".into())
            }
            Decision::Found(_) => {
                let candidate = encoding.candidate(&self.problem, Some(formula));
                let member = Member::replay(&mut self.tracer, self.goals, candidate)?;
                if self.counts(attempt, &member) {
                    Ok(Ok(member))
                } else {
                    Err(NOT_CONFIRMED.into())
                }
            }
        }
    }
}
