//! One program merged at up to three sizes of list, each built when it is first needed.

use casuist_core::Diagnostic;
use casuist_core::ir::{AssumptionId, Program};
use casuist_machine::{Hazard, ListBounds, TermContext};
use casuist_search::{Candidate, Doubts, Formula, Problem, Prover, Unknowns};
use casuist_smt::{Answer, Effort, Term};

use crate::Error;
use crate::jobs::Account;

/// Most witnesses need no longer list, and its formula is far smaller.
const SHORT_LIST: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rung {
    Short,
    /// Lists as long as the bounds allow.
    Full,
    /// Lists of any length, summarised: it can prove, but its models mean nothing.
    AnyLength,
}

/// Why there is nothing to ask on a rung.
#[derive(Clone, Debug)]
pub(crate) enum Missing {
    /// No input of that size meets the preconditions.
    Vacuous,
    FailingAssumption(AssumptionId),
    Undecided(String),
}

/// A merged program, or several, under preconditions that some input meets.
pub(crate) trait Merged: Sized {
    type Subject<'a>: Copy;

    fn new(subject: Self::Subject<'_>, cx: TermContext) -> Result<Self, Missing>;
    fn prover(&mut self) -> &mut Prover;
}

pub(crate) struct Ladder<'a, M: Merged> {
    subject: M::Subject<'a>,
    problem: &'a Problem<'a>,
    bounds: &'a ListBounds,
    rungs: [Option<Result<M, Missing>>; 3],
    /// Whether the program has no list of unknown length, so that the short rung is all there is.
    is_exact: bool,
    pub doubts: Doubts,
}

impl<'a, M: Merged> Ladder<'a, M> {
    /// Fails if the preconditions are at fault.
    pub(crate) fn new(
        subject: M::Subject<'a>,
        problem: &'a Problem<'a>,
        bounds: &'a ListBounds,
    ) -> Result<Self, Error> {
        let mut ladder = Self {
            subject,
            problem,
            bounds,
            rungs: [None, None, None],
            is_exact: false,
            doubts: Doubts::default(),
        };
        let short =
            ladder.rung(Rung::Short).map(|short| short.prover().cx.bounded_lists.is_empty());
        ladder.is_exact = matches!(short, Ok(true));
        let may_fail =
            problem.program.assumptions.iter().any(|assumption| assumption.must_not_fail);
        let missing = match short {
            Ok(_) if !may_fail => None,
            Ok(_) | Err(Missing::Vacuous) => ladder.rung(Rung::Full).err(),
            Err(other) => Some(other),
        };
        match missing {
            Some(Missing::Vacuous) => {
                let needs_longer_lists = ladder.rung(Rung::AnyLength).is_ok();
                Err(vacuous(problem.program, needs_longer_lists))
            }
            Some(Missing::FailingAssumption(assumption)) => {
                Err(failing_assumption(problem.program, assumption))
            }
            Some(Missing::Undecided(_)) | None => Ok(ladder),
        }
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.is_exact
    }

    pub(crate) fn rung(&mut self, rung: Rung) -> Result<&mut M, Missing> {
        let rung = if self.is_exact { Rung::Short } else { rung };
        let built = self.rungs[rung as usize].get_or_insert_with(|| {
            let bounds = match (rung, self.bounds) {
                (Rung::Short, ListBounds::AtMost { usual, .. })
                    if self.problem.start.is_empty() =>
                {
                    ListBounds::AtMost {
                        usual: SHORT_LIST.min(*usual),
                        by_name: Default::default(),
                    }
                }
                (Rung::AnyLength, _) => ListBounds::None,
                _ => self.bounds.clone(),
            };
            M::new(self.subject, TermContext::new(bounds))
        });
        built.as_mut().map_err(|missing| missing.clone())
    }

    /// Notes that an answer holds only as far as the full rung goes.
    pub(crate) fn note_bounds(&mut self) {
        if let Ok(full) = self.rung(Rung::Full) {
            let lists = full.prover().cx.bounded_lists.clone();
            self.doubts.bound(&lists);
        }
    }

    pub(crate) fn largest_store(&mut self) -> usize {
        let built = self.rungs.iter_mut().flatten().flatten();
        built.map(|merged| merged.prover().cx.terms.size()).max().unwrap_or(0)
    }

    /// Forgets what has been built.
    pub(crate) fn take_account(&mut self) -> Account {
        let mut account =
            Account { doubts: std::mem::take(&mut self.doubts), ..Account::default() };
        for mut merged in std::mem::take(&mut self.rungs).into_iter().flatten().flatten() {
            account.solver += merged.prover().stats();
        }
        account
    }
}

impl Missing {
    pub(crate) fn reason(&self) -> String {
        match self {
            Missing::Vacuous => "no input within the bounds meets the preconditions".into(),
            Missing::FailingAssumption(_) => "an assumption can fail".into(),
            Missing::Undecided(why) => why.clone(),
        }
    }
}

pub(crate) struct Stage {
    pub prover: Prover,
    pub formula: Formula,
    pub unknowns: Unknowns,
}

impl Merged for Stage {
    type Subject<'a> = &'a Problem<'a>;

    fn new(problem: &Problem, mut cx: TermContext) -> Result<Stage, Missing> {
        let unknowns = Unknowns::new(&mut cx, problem);
        let formula = merge(Formula::new(&mut cx, problem, &unknowns), &cx)?;
        let mut prover = Prover::new(cx, problem, &unknowns);
        restrict(&mut prover, &formula, &formula.accepted)?;
        Ok(Stage { prover, formula, unknowns })
    }

    fn prover(&mut self) -> &mut Prover {
        &mut self.prover
    }
}

impl Stage {
    /// The input of the prover's last model.
    pub(crate) fn candidate(&mut self, problem: &Problem) -> Candidate {
        let Prover { cx, evaluator, .. } = &mut self.prover;
        self.unknowns.candidate(problem, &cx.terms, evaluator, &self.formula.applications)
    }

    /// The guard of the first call of an external function under the prover's last model.
    pub(crate) fn external_call_made(&mut self, program: &Program) -> Option<Term> {
        let is_external =
            |name: &str| program.externals.iter().any(|external| external.name == name);
        let mut guards =
            self.formula.applications.iter().filter_map(|call| call.guard_if_of(is_external));
        guards.find(|&guard| self.prover.holds(guard))
    }
}

/// Accepts a formula only if it stands for every input of its rung.
pub(crate) fn merge(
    formula: Result<Formula, &'static str>,
    cx: &TermContext,
) -> Result<Formula, Missing> {
    match (formula, &cx.list_bounds) {
        (Err(why), _) => Err(Missing::Undecided(why.into())),
        (Ok(formula), ListBounds::None) if !formula.is_within_bounds() => {
            Err(Missing::Undecided("a list cannot be summarised".into()))
        }
        (Ok(formula), _) => Ok(formula),
    }
}

/// Makes `accepted` the prover's preconditions, after checking the formula's assumptions.
pub(crate) fn restrict(
    prover: &mut Prover,
    formula: &Formula,
    accepted: &[Term],
) -> Result<(), Missing> {
    let is_summarised = matches!(prover.cx.list_bounds, ListBounds::None);
    for &(assumption, failure) in formula.assumption_failures.iter().filter(|_| !is_summarised) {
        if let Answer::Possible(_) =
            prover.roughly(Effort::Normal, |prover| prover.find(&[failure]))
        {
            return Err(Missing::FailingAssumption(assumption));
        }
    }
    prover.is_polished = !is_summarised;
    match prover.restrict(accepted) {
        Answer::Possible(_) => Ok(()),
        Answer::Impossible => Err(Missing::Vacuous),
        Answer::Undecided(why) => Err(Missing::Undecided(why.to_string())),
    }
}

/// The first place that an input may get to at which what the program does is not known.
pub(crate) fn unknown_behaviour(prover: &mut Prover, formula: &Formula) -> Option<String> {
    formula.hazards.iter().find_map(|guarded| {
        let Hazard::Unknown(limit) = &guarded.hazard else { return None };
        let answer = prover.roughly(Effort::Normal, |prover| prover.find(&[guarded.condition]));
        (!matches!(answer, Answer::Impossible)).then(|| limit.reason.clone())
    })
}

pub(crate) fn vacuous(program: &Program, may_need_longer_lists: bool) -> Error {
    let mut error = Diagnostic::new(format!(
        "no input meets the preconditions of `{}`",
        program.signature.name
    ));
    for assumption in &program.assumptions {
        error = error.at(program.sources.locate(assumption.span), "assumed");
    }
    if may_need_longer_lists {
        error = error.with_help("if they need longer lists, raise `--max-list`");
    }
    Error::Rejected(error)
}

pub(crate) fn failing_assumption(program: &Program, assumption: AssumptionId) -> Error {
    let error = Diagnostic::new("this assumption can itself fail")
        .at(program.sources.locate(program[assumption].span), "")
        .with_help("guard what can fail with an `if`, or with an earlier `--assume`");
    Error::Rejected(error)
}
