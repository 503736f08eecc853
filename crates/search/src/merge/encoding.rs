//! A program, or two versions of one, merged at one bound on lists. Its queries give evidence.

use casuist_core::ir::{AssumptionId, Program};
use casuist_machine::{Application, COMPUTED_SEQUENCE, Hazard, ListBounds, TermContext};
use casuist_smt::{Answer, Effort, Model, Term, Undecided};
use rustc_hash::FxHashMap;

use super::divergence::{self, Divergence};
use super::lemmas::Lemmas;
use super::{Formula, Matching, Prover};
use crate::{Candidate, Doubts, Evidence, Problem, Proof, Unknowns};

/// The most nodes in a condition that counts as a scope's own.
const LOCAL_NODES: usize = 300;

/// What is encoded.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub problem: Problem<'a>,
    /// An earlier version to compare with, and how the two line up.
    pub old: Option<(Problem<'a>, &'a Matching)>,
}

pub struct Encoding {
    pub prover: Prover,
    pub formula: Formula,
    pub unknowns: Unknowns,
    /// In the same term store, where what did not change is the same node.
    pub old: Option<OldVersion>,
    /// What every refutation rests on, but for the bounds and the code that is cut off.
    basis: Evidence,
    /// `basis` with that code, once it has been looked for.
    coverage: Option<Evidence>,
    /// Whether some input makes a computed list longer than its bound, once that has been asked.
    outgrows: Option<bool>,
    lemmas: Lemmas,
}

pub struct OldVersion {
    pub formula: Formula,
    pub unknowns: Unknowns,
    /// Where only one version accepts the input.
    one_sided: Term,
    /// For each goal so far, where it holds and the versions differ.
    divergences: FxHashMap<Term, Divergence>,
}

/// Why the program could not be encoded at this list bound.
#[derive(Clone, Debug)]
pub enum Unencodable {
    /// No input of that size meets the preconditions.
    Vacuous,
    FailingAssumption(AssumptionId),
    Undecided(String),
}

#[must_use]
pub enum Decision {
    /// The prover is left with this model.
    Found(Model),
    /// No input of the encoding meets the query. That is a proof unless some code is cut off.
    Refuted(Evidence),
    Undecided(Undecided),
}

/// One of the times at which a run may do something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chance {
    /// Where it does, if nothing fails first.
    pub guard: Term,
    pub hazards_before: usize,
}

impl Encoding {
    /// Its queries are about the inputs that meet the preconditions, of either version.
    pub(super) fn new(subject: &Subject, bounds: ListBounds) -> Result<Encoding, Unencodable> {
        let (mut encoding, accepted) = Encoding::unrestricted(subject, bounds)?;
        let prover = &mut encoding.prover;
        let is_summarised = prover.cx.list_bounds.has_summaries();
        let is_exact = !is_summarised && !prover.cx.has_aggregates();
        let failures = encoding.formula.assumption_failures.iter().filter(|_| is_exact);
        for &(assumption, failure) in failures {
            if let Answer::Possible(_) = prover.roughly(Effort::Normal, |it| it.find(&[failure])) {
                return Err(Unencodable::FailingAssumption(assumption));
            }
        }
        prover.is_polished = !is_summarised;
        match prover.restrict(&accepted) {
            Answer::Possible(_) => Ok(encoding),
            Answer::Impossible => Err(Unencodable::Vacuous),
            Answer::Undecided(why) => Err(Unencodable::Undecided(why.to_string())),
        }
    }

    /// Its queries are about all inputs. Also gives the preconditions.
    pub(super) fn unrestricted(
        subject: &Subject,
        bounds: ListBounds,
    ) -> Result<(Encoding, Vec<Term>), Unencodable> {
        let Subject { problem, old } = subject;
        let mut cx = TermContext::new(bounds);
        let mut basis = Evidence::exhausted(problem, &Doubts::default());
        let Some((old_problem, matching)) = old else {
            let unknowns = Unknowns::new(&mut cx, problem, true);
            let formula = merge(&[], &mut cx, problem, &unknowns)?;
            basis = basis.but_for_functions_within(problem, &problem.program.signature.outputs);
            let accepted = formula.accepted.clone();
            let prover = Prover::new(cx, problem, &unknowns);
            let encoding = Encoding {
                prover,
                formula,
                unknowns,
                old: None,
                basis,
                coverage: None,
                outgrows: None,
                lemmas: Lemmas::default(),
            };
            return Ok((encoding, accepted));
        };
        let [old_unknowns, unknowns] = matching.unknowns(&mut cx, [old_problem, problem]);
        let old = merge(&[], &mut cx, old_problem, &old_unknowns)?;
        let formula = merge(&old.applications, &mut cx, problem, &unknowns)?;

        let (mut accepted, only_old): (Vec<Term>, Vec<Term>) =
            old.accepted.iter().partition(|it| formula.accepted.contains(it));
        let mut only_new = formula.accepted.clone();
        only_new.retain(|it| !old.accepted.contains(it));
        let [by_old, by_new] = [only_old, only_new].map(|conditions| cx.terms.all(&conditions));
        accepted.push(cx.terms.or(by_old, by_new));
        let old = Some(OldVersion {
            formula: old,
            unknowns: old_unknowns,
            one_sided: !cx.terms.equal(by_old, by_new),
            divergences: FxHashMap::default(),
        });
        basis = basis.with_premises_of(old_problem);
        for name in &matching.uncompared {
            basis = basis.with_premise(problem, format!("the output `{name}` is not compared"));
        }
        basis = basis.but_for_functions_within(problem, &matching.compared_outputs());
        let prover = Prover::new(cx, problem, &unknowns);
        Ok((
            Encoding {
                prover,
                formula,
                unknowns,
                old,
                basis,
                coverage: None,
                outgrows: None,
                lemmas: Lemmas::default(),
            },
            accepted,
        ))
    }

    /// Looks for an input that meets the goals, and none of the first so many hazards.
    pub fn decide(&mut self, goals: &[Term], avoided_hazards: usize) -> Decision {
        let answer = self.prover.find_avoiding(goals, &self.formula.hazards[..avoided_hazards]);
        self.decision(answer)
    }

    /// Looks for an input that meets the goal, and on which every version gives a result.
    pub fn decide_success(&mut self, goal: Term, near: Option<&Model>) -> Decision {
        let old = self.old.iter().flat_map(|old| &old.formula.hazards);
        let hazards: Vec<_> = old.chain(&self.formula.hazards).cloned().collect();
        let goals: Vec<Term> = self.old.iter().map(|old| !old.one_sided).chain([goal]).collect();
        let near = near.unwrap_or(self.prover.base()).clone();
        let answer = match self.lemmas.refute(&mut self.prover, goal) {
            true => Answer::Impossible,
            false => self.prover.find_avoiding_near(&goals, &hazards, &near),
        };
        if let Answer::Impossible = answer {
            self.lemmas.learn(!goal);
        }
        self.decision(answer)
    }

    /// From now on, [`Encoding::decide_success`] first tries to do without the definition of
    /// this number, knowing of it only what it has refuted.
    pub fn cut_at(&mut self, number: Term) {
        self.lemmas.cut_at(&mut self.prover, number);
    }

    /// Where the old version accepts just what the new one does, and gives a result.
    pub fn old_succeeds(&mut self) -> Term {
        let Some(OldVersion { formula, one_sided, .. }) = &self.old else { return Term::TRUE };
        let terms = &mut self.prover.cx.terms;
        let fails = formula.any_hazard(terms, formula.hazards.len(), |_| true);
        terms.and(!*one_sided, !fails)
    }

    /// Looks for an input that takes one of the chances, and meets the goals.
    pub fn decide_chances(&mut self, chances: &[Chance], goals: &[Term]) -> Decision {
        let mut answer = Answer::Impossible;
        for chance in chances {
            let hazards = &self.formula.hazards[..chance.hazards_before];
            match self.prover.find_avoiding(&[&[chance.guard], goals].concat(), hazards) {
                Answer::Possible(model) => return Decision::Found(model),
                Answer::Impossible => {}
                undecided => answer = undecided,
            }
        }
        self.decision(answer)
    }

    /// Tries to refute chances with their goals from the small parts alone. Within a called scope, those are
    /// the scope's own conditions, without the far larger one under which it is called.
    pub fn refute_chances_locally(&mut self, chances: &[(Chance, Vec<Term>)]) -> Option<Proof> {
        let is_refuted = |(chance, goals): &(Chance, Vec<Term>)| {
            let parts = self.prover.cx.terms.small_consequences(chance.guard, goals, LOCAL_NODES);
            matches!(self.prover.roughly(Effort::Brief, |it| it.find(&parts)), Answer::Impossible)
        };
        chances.iter().all(is_refuted).then(|| self.decision(Answer::Impossible))?.into_proof()
    }

    /// Runs `ask` with another effort, and with models that need not read well.
    pub fn roughly<T>(&mut self, effort: Effort, ask: impl FnOnce(&mut Encoding) -> T) -> T {
        let before = (self.prover.effort, self.prover.is_polished);
        (self.prover.effort, self.prover.is_polished) = (effort, false);
        let answer = ask(self);
        (self.prover.effort, self.prover.is_polished) = before;
        answer
    }

    /// That a run can fail only at the formula's hazards.
    pub fn has_every_hazard(&mut self) -> Evidence {
        // Each place where code is cut off is a hazard too, and is decided as one.
        self.within_bounds(self.basis.clone())
    }

    /// A bound on computed lists that no input reaches is no bound.
    fn within_bounds(&mut self, evidence: Evidence) -> Evidence {
        let mut lists = self.prover.cx.bounded_lists.clone();
        let outgrows = || {
            let formulas = self.old.iter().map(|old| &old.formula).chain([&self.formula]);
            formulas.into_iter().any(|formula| {
                let is_too_long = |hazard: &Hazard| matches!(hazard, Hazard::TooLong(_));
                let goal = formula.any_hazard(
                    &mut self.prover.cx.terms,
                    formula.hazards.len(),
                    is_too_long,
                );
                !matches!(
                    self.prover.roughly(Effort::Low, |it| it.find(&[goal])),
                    Answer::Impossible
                )
            })
        };
        if lists.contains_key(COMPUTED_SEQUENCE) && !*self.outgrows.get_or_insert_with(outgrows) {
            lists.remove(COMPUTED_SEQUENCE);
        }
        evidence.within_lists(&lists)
    }

    /// Where the two versions differ. It is larger than the term that is searched.
    pub fn differs(&mut self, matching: &Matching) -> Term {
        let Some(old) = &self.old else { return Term::FALSE };
        let formulas = [&old.formula, &self.formula];
        let results = divergence::uncut(&mut self.prover, matching, formulas);
        self.prover.cx.terms.or(old.one_sided, results)
    }

    /// Looks for an input on which the two versions differ, and the goal holds.
    pub fn decide_difference(&mut self, subject: &Subject, goal: Term) -> Decision {
        let (Some(old), Some((old_problem, matching))) = (&mut self.old, &subject.old) else {
            return Decision::Undecided(Undecided::GaveUp);
        };
        // Built anew for each goal, since under it more of the two versions is the same.
        let Divergence { condition, near } = old.divergences.entry(goal).or_insert_with(|| {
            let programs = [old_problem.program, subject.problem.program];
            let formulas = [&old.formula, &self.formula];
            divergence::cut(&mut self.prover, matching, programs, formulas, goal)
        });
        let goals = [goal, self.prover.cx.terms.or(old.one_sided, *condition)];
        let mut answer = self.prover.find_near(&goals, near);
        if let Answer::Undecided(Undecided::GaveUp) = answer {
            let effort = std::mem::replace(&mut self.prover.effort, Effort::Maximal);
            answer = self.prover.find_near(&goals, near);
            self.prover.effort = effort;
        }
        self.decision(answer)
    }

    /// The formula of an altered copy of the program, over the same unknowns.
    pub fn merge_mutant(&mut self, mutant: &Problem) -> Result<Formula, Unencodable> {
        merge(&self.formula.applications, &mut self.prover.cx, mutant, &self.unknowns)
    }

    /// Where the mutant's results are not the program's. It is larger than the term that is searched.
    pub fn differs_from(&mut self, matching: &Matching, mutant: &Formula) -> Term {
        divergence::uncut(&mut self.prover, matching, [&self.formula, mutant])
    }

    /// Looks for an input on which the mutant's results are not the program's, and `within` holds.
    pub fn decide_mutant(
        &mut self,
        matching: &Matching,
        programs: [&Program; 2],
        mutant: &Formula,
        within: Term,
    ) -> Decision {
        let formulas = [&self.formula, mutant];
        let Divergence { condition, near } =
            divergence::cut(&mut self.prover, matching, programs, formulas, within);
        match self.prover.find_near(&[condition], &near) {
            Answer::Impossible => {
                let evidence = self.basis.clone().within_lists(&self.prover.cx.bounded_lists);
                Decision::Refuted(but_for_unknown_code(evidence, &mut self.prover, &formulas))
            }
            answer => self.decision(answer),
        }
    }

    /// The input of the prover's last model, for the program or for a mutant of it.
    pub fn candidate(&mut self, problem: &Problem, mutant: Option<&Formula>) -> Candidate {
        let Prover { cx, evaluator, .. } = &mut self.prover;
        let applications = &mutant.unwrap_or(&self.formula).applications;
        self.unknowns.candidate(problem, &cx.terms, evaluator, applications)
    }

    /// As [`Encoding::candidate`], for the old version.
    pub fn old_candidate(&mut self, old_problem: &Problem) -> Option<Candidate> {
        let Prover { cx, evaluator, .. } = &mut self.prover;
        let unknowns = &self.old.as_ref()?.unknowns;
        Some(unknowns.candidate(old_problem, &cx.terms, evaluator, &self.formula.applications))
    }

    /// The guard of the first call of an external function under the prover's last model.
    pub fn external_call_made(&mut self, program: &Program) -> Option<Term> {
        let is_external = |name: &str| program.externals.iter().any(|it| it.name == name);
        let calls = self.formula.applications.iter();
        calls.filter_map(|call| call.guard_if_of(is_external)).find(|&it| self.prover.holds(it))
    }

    /// Where a run takes one of the chances, with none of the hazards before it that stop it.
    pub fn takes(&mut self, chances: &[Chance], stops: fn(&Hazard) -> bool) -> Term {
        let (cx, hazards) = (&mut self.prover.cx, &self.formula.hazards);
        let each = |chance: &Chance| {
            let guard =
                if cx.has_aggregates() { cx.at_some_index(chance.guard) } else { chance.guard };
            // In a loop, a hazard that is written later may be met at an earlier index.
            let before = if guard == chance.guard { chance.hazards_before } else { hazards.len() };
            let stopping = hazards[..before].iter().enumerate().filter(|(at, it)| {
                stops(&it.hazard) && (*at, it.condition) != (chance.hazards_before, chance.guard)
            });
            let is_stopped =
                cx.terms.any(&stopping.map(|(_, it)| it.condition).collect::<Vec<_>>());
            cx.terms.and(guard, !is_stopped)
        };
        let each: Vec<Term> = chances.iter().map(each).collect();
        cx.terms.any(&each)
    }

    /// Goes on under another time limit, at which more may be decided.
    pub(super) fn resume(&mut self, problem: &Problem) {
        self.prover.solver.resume(problem.solver_setup());
        self.coverage = None;
    }

    fn decision(&mut self, answer: Answer) -> Decision {
        match answer {
            Answer::Possible(model) => Decision::Found(model),
            Answer::Undecided(why) => Decision::Undecided(why),
            Answer::Impossible => {
                let coverage = self.coverage.get_or_insert_with(|| {
                    let old = self.old.iter().map(|old| &old.formula);
                    let formulas: Vec<&Formula> = old.chain([&self.formula]).collect();
                    but_for_unknown_code(self.basis.clone(), &mut self.prover, &formulas)
                });
                let coverage = coverage.clone();
                Decision::Refuted(self.within_bounds(coverage))
            }
        }
    }
}

/// Leaves open each place that an input may get to, and past which a formula says nothing. Where
/// two formulas are compared, so is a call that may fail, since only one of them may make it.
fn but_for_unknown_code(
    mut evidence: Evidence,
    prover: &mut Prover,
    formulas: &[&Formula],
) -> Evidence {
    for formula in formulas {
        let mut open = Vec::new();
        for (index, guarded) in formula.hazards.iter().enumerate() {
            let limit = match &guarded.hazard {
                Hazard::Unknown(limit) => limit,
                Hazard::MayFail(limit) if formulas.len() > 1 => limit,
                _ => continue,
            };
            let earlier = &formula.hazards[..index];
            let ask = |prover: &mut Prover| prover.find_avoiding(&[guarded.condition], earlier);
            if !open.contains(&limit)
                && !matches!(prover.roughly(Effort::Normal, ask), Answer::Impossible)
            {
                open.push(limit);
                evidence = evidence.leaving_open(formula.sources.locate(limit.span), &limit.reason);
            }
        }
    }
    evidence
}

/// Accepts a formula only if it stands for every input within the bounds.
fn merge(
    earlier_calls: &[Application],
    cx: &mut TermContext,
    problem: &Problem,
    unknowns: &Unknowns,
) -> Result<Formula, Unencodable> {
    let formula = Formula::after(earlier_calls, cx, problem, unknowns)
        .map_err(|why| Unencodable::Undecided(why.into()))?;
    if cx.list_bounds.has_summaries() && !formula.is_within_bounds() {
        return Err(Unencodable::Undecided("a list cannot be summarised".into()));
    }
    Ok(formula)
}

impl Decision {
    pub fn into_proof(self) -> Option<Proof> {
        if let Decision::Refuted(evidence) = self { evidence.proof() } else { None }
    }
}

impl std::fmt::Display for Unencodable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Unencodable::Vacuous => "no input within the bounds meets the preconditions",
            Unencodable::FailingAssumption(_) => "an assumption can fail",
            Unencodable::Undecided(why) => why,
        })
    }
}

impl Subject<'_> {
    /// That two versions give the same results, if they are the same code.
    pub fn is_same_code(&self) -> Option<Evidence> {
        let (old, _) = self.old.as_ref()?;
        let is_same = old.program.is_same_code(self.problem.program);
        is_same.then(|| Evidence::exhausted(&self.problem, &Doubts::default()))
    }
}
