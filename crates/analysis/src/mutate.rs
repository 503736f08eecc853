//! Would a slip in a rule be noticed?

mod slips;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Instant;

use casuist_core::ir::Program;
use casuist_machine::Hazard;
use casuist_search::{Candidate, Formula, Problem, list_bounds, on_threads};
use casuist_smt::{Answer, Effort, Term};

use crate::check::{doubt_hidden_functions, known_findings};
use crate::diff::compare::Matching;
use crate::diff::divergence::differs;
use crate::goals::{Goals, Wanted};
use crate::jobs::{Account, Queue, lock};
use crate::ladder::{Ladder, Rung, Stage, merge, unknown_behaviour};
use crate::run::{NOT_CONFIRMED, Replay};
use crate::sites::{FindingKey, condition_for};
use crate::suite::minimal_suite;
use crate::{Case, Error, Fate, Mutant, MutateReport, Options, Runner, Share};

/// A thread starts afresh when the mutants have left this many terms in one of its stores.
const MAX_TERMS: usize = 600_000;

/// What every mutant is measured against.
struct Original<'a> {
    problem: &'a Problem<'a>,
    matching: Matching,
    /// What `check` already reports, and so would not notice.
    findings: Vec<FindingKey>,
    /// The suite's inputs, each with its index and the original's result.
    suite: Vec<(usize, Candidate, Case)>,
}

pub fn mutate(
    program: &Program,
    suite: Option<&[Case]>,
    options: &Options,
) -> Result<MutateReport, Error> {
    mutate_share(program, suite, options, Share::WHOLE)
}

/// The mutants whose positions among those of [`mutate`] the share holds.
pub fn mutate_share(
    program: &Program,
    suite: Option<&[Case]>,
    options: &Options,
    share: Share,
) -> Result<MutateReport, Error> {
    if program.kind.is_dynamic() {
        let error = casuist_core::Diagnostic::new("`mutate` works on typed programs only");
        return Err(Error::Rejected(
            error.with_help("`diff` compares an edited copy with this one"),
        ));
    }
    let (started, problem) = (Instant::now(), options.problem(program));
    let bounds = list_bounds(&problem, options.max_list);
    // What is only a yardstick for the mutants leaves them most of the time.
    let briefly = || Problem {
        deadline: Instant::now() + problem.deadline.saturating_duration_since(Instant::now()) / 4,
        ..problem
    };
    let own_suite = match suite {
        Some(_) => Vec::new(),
        None => {
            // One thread finds the same suite every time, and so the same mutants survive it.
            let alone = Problem { jobs: 1, ..briefly() };
            minimal_suite(&alone, &bounds, &Goals::new(program, Wanted::Operands), u64::MAX)?.cases
        }
    };
    let original = Original {
        problem: &problem,
        matching: Matching::new(&program.signature, &program.signature),
        findings: known_findings(&briefly(), &bounds)?,
        suite: replay_suite(program, suite.unwrap_or(&own_suite))?,
    };
    let mut slips = slips::slips(program);
    if let Some(most) = options.max_cases.and_then(|most| usize::try_from(most).ok()) {
        fastrand::Rng::with_seed(options.seed).shuffle(&mut slips);
        slips.truncate(most);
        slips.sort_by_key(|slip| slip.span);
    }
    let own = slips.into_iter().enumerate().filter(|(position, _)| share.holds(*position));
    let slips: Vec<_> = own.map(|(_, slip)| slip).collect();
    let (jobs, fates) = (Queue::default(), Mutex::new(BTreeMap::new()));
    jobs.seed(|| (0..slips.len()).collect());
    problem.monitor.begin(Some(slips.len()));
    let parts = on_threads(problem.jobs, || {
        let (mut ladder, mut account) =
            (Ladder::<Stage>::new(&problem, &problem, &bounds)?, Account::default());
        while let Some(index) = jobs.pop() {
            let fate = match problem.must_stop() {
                true => Fate::Open(problem.stop_reason().into()),
                false => original.fate(&mut ladder, &slips[index].plant(program)),
            };
            lock(&fates).insert(index, fate);
            problem.monitor.advance();
            if ladder.largest_store() > MAX_TERMS {
                account.absorb(ladder.take_account());
            }
        }
        account.absorb(ladder.take_account());
        Ok::<_, Error>(account)
    });
    let mut account = Account::total(parts)?;
    doubt_hidden_functions(program, &mut account.doubts);
    let fates = std::mem::take(&mut *lock(&fates)).into_values();
    let mutant = |(slip, fate): (&slips::Slip, Fate)| Mutant {
        at: program.sources.locate(slip.span),
        slip: slip.describe(program).into(),
        fate,
    };
    Ok(MutateReport {
        mutants: slips.iter().zip(fates).map(mutant).collect(),
        scope: account.into_scope(program, started),
    })
}

fn replay_suite(program: &Program, suite: &[Case]) -> Result<Vec<(usize, Candidate, Case)>, Error> {
    let (mut runner, mut replayed) = (Runner::new(program), Vec::new());
    for (index, case) in suite.iter().enumerate() {
        let calls: Vec<_> =
            case.calls.iter().map(|call| (call.function.clone(), call.arguments.clone())).collect();
        let candidate = runner.candidate(&case.inputs, &calls)?;
        if let Replay::Ran(case, _) = runner.replay(candidate.clone()) {
            replayed.push((index, candidate, case));
        }
    }
    Ok(replayed)
}

impl Original<'_> {
    fn fate(&self, ladder: &mut Ladder<Stage>, mutant: &Program) -> Fate {
        let mut runner = Runner::new(mutant);
        let is_noticed = |(_, candidate, expected): &&(usize, Candidate, Case)| match runner
            .replay(candidate.clone())
        {
            Replay::Ran(case, _) => !self.matching.agree(expected, &case),
            _ => false,
        };
        let noticed = self.suite.iter().find(is_noticed);
        if let Some((index, candidate, _)) = noticed {
            let new_failure = self.new_failure(mutant, candidate.clone());
            let new_failure = new_failure
                .or_else(|| self.find_new_failure(ladder.rung(Rung::Short).ok()?, mutant));
            return new_failure.map_or(Fate::KilledBySuite(*index), Fate::KilledByCheck);
        }
        let on = |ladder: &mut Ladder<Stage>, rung| match ladder.rung(rung) {
            Ok(stage) => self.compare(stage, mutant),
            Err(missing) => Fate::Open(missing.reason()),
        };
        let short = on(ladder, Rung::Short);
        if matches!(short, Fate::KilledByCheck(_) | Fate::Survives(_)) || ladder.is_exact() {
            return short;
        }
        if let equivalent @ Fate::Equivalent { .. } = on(ladder, Rung::AnyLength) {
            return equivalent;
        }
        match on(ladder, Rung::Full) {
            Fate::Equivalent { .. } => {
                ladder.note_bounds();
                Fate::Equivalent { bounded: true }
            }
            other => other,
        }
    }

    /// The mutant's case, if it fails in a way that `check` does not already report.
    fn new_failure(&self, mutant: &Program, candidate: Candidate) -> Option<Case> {
        let Replay::Ran(case, Some(failure)) = Runner::screening(mutant).replay(candidate) else {
            return None;
        };
        FindingKey::all_of(&failure).iter().any(|key| !self.findings.contains(key)).then_some(case)
    }

    fn merged(&self, stage: &mut Stage, mutant: &Program) -> Result<Formula, String> {
        let (problem, cx) = (Problem { program: mutant, ..*self.problem }, &mut stage.prover.cx);
        let formula = Formula::after(&stage.formula.applications, cx, &problem, &stage.unknowns);
        merge(formula, cx).map_err(|missing| missing.reason())
    }

    fn candidate(&self, stage: &mut Stage, formula: &Formula) -> Candidate {
        let prover = &mut stage.prover;
        stage.unknowns.candidate(
            self.problem,
            &prover.cx.terms,
            &mut prover.evaluator,
            &formula.applications,
        )
    }

    fn find_new_failure(&self, stage: &mut Stage, mutant: &Program) -> Option<Case> {
        let formula = self.merged(stage, mutant).ok()?;
        self.find_new_failure_in(stage, mutant, &formula)
    }

    /// Asks about the failure sites that the slip has changed.
    fn find_new_failure_in(
        &self,
        stage: &mut Stage,
        mutant: &Program,
        formula: &Formula,
    ) -> Option<Case> {
        let unchanged: rustc_hash::FxHashSet<Term> =
            stage.formula.hazards.iter().map(|guarded| guarded.condition).collect();
        formula.hazards.iter().enumerate().find_map(|(index, guarded)| {
            if unchanged.contains(&guarded.condition) || !matches!(guarded.hazard, Hazard::Fails(_))
            {
                return None;
            }
            let is_new = |key| !self.findings.contains(&key);
            let goal = [condition_for(
                &mut stage.prover.cx.terms,
                guarded.condition,
                &guarded.hazard,
                is_new,
            )];
            let effort = std::mem::replace(&mut stage.prover.effort, Effort::Low);
            let answer = stage.prover.find_avoiding(&goal, &formula.hazards[..index]);
            stage.prover.effort = effort;
            let Answer::Possible(_) = answer else { return None };
            self.new_failure(mutant, self.candidate(stage, formula))
        })
    }

    /// The fate on one rung of a mutant that the suite does not notice.
    fn compare(&self, stage: &mut Stage, mutant: &Program) -> Fate {
        let program = self.problem.program;
        let formula = match self.merged(stage, mutant) {
            Ok(formula) => formula,
            Err(why) => return Fate::Open(why),
        };
        let differs = differs(
            &mut stage.prover,
            &self.matching,
            [program, mutant],
            [&stage.formula, &formula],
            Term::TRUE,
        );
        match stage.prover.find_near(&[differs.condition], &differs.near) {
            Answer::Undecided(why) => Fate::Open(why.to_string()),
            Answer::Impossible => match unknown_behaviour(&mut stage.prover, &formula) {
                Some(why) => Fate::Open(why),
                None => Fate::Equivalent { bounded: false },
            },
            Answer::Possible(_) if !stage.prover.is_polished => {
                Fate::Open("a summary gives no witness".into())
            }
            Answer::Possible(_) => {
                let candidate = self.candidate(stage, &formula);
                let replays = [Runner::screening(program), Runner::new(mutant)]
                    .map(|mut runner| runner.replay(candidate.clone()));
                match replays {
                    [Replay::Ran(ours, _), Replay::Ran(theirs, _)]
                        if !self.matching.agree(&ours, &theirs) =>
                    {
                        let new_failure = self
                            .new_failure(mutant, candidate)
                            .or_else(|| self.find_new_failure_in(stage, mutant, &formula));
                        new_failure.map_or(Fate::Survives(ours), Fate::KilledByCheck)
                    }
                    [stuck @ Replay::Stuck(_), _] | [_, stuck @ Replay::Stuck(_)] => {
                        Fate::Open(stuck.doubt())
                    }
                    _ => Fate::Open(NOT_CONFIRMED.into()),
                }
            }
        }
    }
}
