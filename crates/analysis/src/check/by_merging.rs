//! Deciding every failure site of a merged program: a replayed witness, or a proof.

mod causes;

use std::collections::BTreeSet;
use std::sync::Mutex;

use casuist_core::Location;
use casuist_machine::ListBounds;
use casuist_search::{Guarded, Problem, on_threads};
use casuist_smt::{Answer, Effort, Model, Term, Undecided};

use super::Findings;
use crate::goals::{Goals, Wanted};
use crate::jobs::{Account, Queue, lock};
use crate::ladder::{Ladder, Missing, Rung, Stage};
use crate::run::Replay;
use crate::sites::{FindingKey, SiteKey, condition_for};
use crate::suite::reach::{Reach, Reacher};
use crate::{Error, Runner};

enum Job {
    /// The cheap attempts: a proof for any length, or a witness with short lists.
    Glance(SiteKey),
    Decide(SiteKey, Effort),
}

/// A finding to explain, with the model of its witness.
type Lead = (FindingKey, Rung, Model);

#[derive(Default)]
struct Shared {
    jobs: Queue<Job>,
    leads: Queue<Lead>,
    rules: Queue<usize>,
    dead_rules: Mutex<Vec<(usize, bool)>>,
}

/// Why a search of one site on one rung may have missed something.
enum Doubt {
    Solver(Undecided),
    Other(String),
}

struct Checker<'a> {
    problem: &'a Problem<'a>,
    findings: &'a Findings<'a>,
    shared: &'a Shared,
    runner: Runner<'a>,
}

/// With `in_full`, also explains the findings and gives the rules that never apply.
pub(super) fn check(
    problem: &Problem,
    bounds: &ListBounds,
    findings: &Findings,
    in_full: bool,
) -> Result<(Account, Vec<(Location, bool)>), Error> {
    let (shared, rules) = (Shared::default(), Goals::new(problem.program, Wanted::Rules));
    shared.rules.seed(|| (0..rules.len()).collect());
    let parts = on_threads(problem.jobs, || {
        let mut ladder = Ladder::<Stage>::new(problem, problem, bounds)?;
        let mut checker = Checker {
            problem,
            findings,
            shared: &shared,
            runner: Runner::screening(problem.program),
        };
        checker.decide_sites(&mut ladder);
        if in_full {
            while let Some((key, rung, model)) = shared.leads.pop() {
                ladder.rung(rung).into_iter().for_each(|stage| checker.explain(stage, key, &model));
            }
            let mut reacher = Reacher::new(&rules);
            while let Some(rule) = shared.rules.pop().filter(|_| !problem.must_stop()) {
                if let Reach::Never { is_bounded } = reacher.rule_out(&mut ladder, rule) {
                    lock(&shared.dead_rules).push((rule, is_bounded));
                }
            }
        }
        Ok::<_, Error>(ladder.take_account())
    });
    let mut dead_rules = std::mem::take(&mut *lock(&shared.dead_rules));
    dead_rules.sort_unstable();
    let locate = |(rule, is_bounded)| (rules.describe(problem.program, rule).at, is_bounded);
    Ok((Account::total(parts)?, dead_rules.into_iter().map(locate).collect()))
}

impl Checker<'_> {
    fn decide_sites(&mut self, ladder: &mut Ladder<Stage>) {
        let program = self.problem.program;
        // Only these two rungs hold every site that matters.
        let rung = if ladder.rung(Rung::AnyLength).is_ok() { Rung::AnyLength } else { Rung::Full };
        let mut hazards = ladder.rung(rung).map(|stage| stage.formula.hazards.clone());
        if let Err(missing) = &hazards {
            ladder.doubts.leave_open(program.signature.span, missing.reason());
            hazards = ladder.rung(Rung::Short).map(|stage| stage.formula.hazards.clone());
        } else if rung == Rung::Full {
            ladder.note_bounds();
        }
        self.shared.jobs.seed(|| {
            let mut seen = BTreeSet::new();
            let keys = hazards
                .iter()
                .flatten()
                .filter_map(|guarded| SiteKey::of(program, &guarded.hazard));
            let jobs: Vec<Job> =
                keys.filter(|key| seen.insert(key.clone())).map(Job::Glance).collect();
            self.problem.monitor.begin(Some(jobs.len()));
            jobs
        });
        while let Some(job) = self.shared.jobs.pop() {
            match self.work_on(ladder, job) {
                Some(next) => self.shared.jobs.push(next),
                None => self.problem.monitor.advance(),
            }
        }
    }

    /// Gives what is still to be done for the site.
    fn work_on(&mut self, ladder: &mut Ladder<Stage>, job: Job) -> Option<Job> {
        let (Job::Glance(key) | Job::Decide(key, _)) = &job;
        let span = key.span(self.problem.program);
        if self.is_settled(key) {
            return None;
        }
        if self.problem.must_stop() {
            ladder.doubts.leave_open(span, self.problem.stop_reason());
            return None;
        }
        let effort = match job {
            Job::Glance(key) => {
                if !ladder.is_exact() {
                    if ladder
                        .rung(Rung::AnyLength)
                        .is_ok_and(|stage| self.is_impossible(stage, &key))
                    {
                        return None;
                    }
                    let _ =
                        self.search(ladder.rung(Rung::Short), Rung::Short, &key, Effort::Normal);
                }
                return Some(Job::Decide(key, Effort::Normal));
            }
            Job::Decide(_, effort) => effort,
        };
        match self.search(ladder.rung(Rung::Full), Rung::Full, key, effort) {
            _ if self.is_settled(key) => {}
            Ok(()) => ladder.note_bounds(),
            Err(Doubt::Solver(Undecided::GaveUp)) if effort < Effort::Maximal => {
                return Some(Job::Decide(key.clone(), Effort::Maximal));
            }
            Err(Doubt::Solver(Undecided::OutOfTime)) => {
                ladder.doubts.leave_open(span, self.problem.stop_reason())
            }
            Err(Doubt::Solver(why)) => ladder.doubts.leave_open(span, why),
            Err(Doubt::Other(why)) => ladder.doubts.leave_open(span, why),
        }
        None
    }

    /// Whether the site has its one finding. A conflict may always have another pair.
    fn is_settled(&self, key: &SiteKey) -> bool {
        let finding = match *key {
            SiteKey::Gap(variable) => FindingKey::Gap(variable),
            SiteKey::Operation(kind, span) => FindingKey::Operation(kind, span),
            SiteKey::Conflict(_) | SiteKey::Unknown(_) => return false,
        };
        lock(&self.findings.by_key).contains_key(&finding)
    }

    /// The indices of the site's hazards.
    fn instances(&self, stage: &Stage, key: &SiteKey) -> Vec<usize> {
        let is_at_site = |guarded: &Guarded| {
            SiteKey::of(self.problem.program, &guarded.hazard).as_ref() == Some(key)
        };
        let hazards = &stage.formula.hazards;
        (0..hazards.len()).filter(|&index| is_at_site(&hazards[index])).collect()
    }

    /// Where a hazard gives a finding that is not yet known.
    fn news(&self, stage: &mut Stage, index: usize) -> Term {
        let known: BTreeSet<FindingKey> = lock(&self.findings.by_key).keys().copied().collect();
        let Guarded { condition, hazard, .. } = &stage.formula.hazards[index];
        condition_for(&mut stage.prover.cx.terms, *condition, hazard, |key| !known.contains(&key))
    }

    fn is_impossible(&self, stage: &mut Stage, key: &SiteKey) -> bool {
        self.instances(stage, key).into_iter().all(|index| {
            let (goal, earlier) =
                ([stage.formula.hazards[index].condition], &stage.formula.hazards[..index]);
            matches!(
                stage.prover.roughly(Effort::Normal, |prover| prover.find_avoiding(&goal, earlier)),
                Answer::Impossible
            )
        })
    }

    /// Records every finding that the site has on one rung.
    fn search(
        &mut self,
        stage: Result<&mut Stage, Missing>,
        rung: Rung,
        key: &SiteKey,
        effort: Effort,
    ) -> Result<(), Doubt> {
        let stage = stage.map_err(|missing| Doubt::Other(missing.reason()))?;
        stage.prover.effort = effort;
        let results: Vec<_> = self
            .instances(stage, key)
            .into_iter()
            .map(|index| self.search_instance(stage, rung, key, index))
            .collect();
        stage.prover.effort = Effort::Normal;
        results.into_iter().collect()
    }

    fn search_instance(
        &mut self,
        stage: &mut Stage,
        rung: Rung,
        key: &SiteKey,
        index: usize,
    ) -> Result<(), Doubt> {
        let (mut goals, mut doubt) = (vec![Term::TRUE], None);
        loop {
            goals[0] = self.news(stage, index);
            let model = match stage.prover.find_avoiding(&goals, &stage.formula.hazards[..index]) {
                Answer::Possible(model) => model,
                Answer::Impossible => return doubt.map_or(Ok(()), Err),
                Answer::Undecided(why) => return Err(Doubt::Solver(why)),
            };
            if let SiteKey::Unknown(limit) = key {
                return Err(Doubt::Other(limit.reason.clone()));
            }
            let replay = self.runner.replay(stage.candidate(self.problem));
            if let Replay::Ran(case, Some(failure)) = &replay {
                for key in self.findings.record(case, failure) {
                    self.shared.leads.push((key, rung, model.clone()));
                }
            }
            let is_still_news = self.news(stage, index);
            if stage.prover.holds(is_still_news) {
                // The input may rest on what an external function answers: look for one that does not.
                doubt = Some(Doubt::Other(replay.doubt()));
                match stage.external_call_made(self.problem.program) {
                    Some(made) => goals.push(!made),
                    None => return doubt.map_or(Ok(()), Err),
                }
            }
        }
    }
}
