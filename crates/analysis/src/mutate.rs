//! Would a mistake in a rule be noticed?

mod original;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Instant;

use casuist_core::ir::Program;
use casuist_core::{Diagnostic, Location};
use casuist_search::Proof;
use casuist_smt::Effort;

use crate::check::known_findings;
use crate::goals::{Goals, Wanted};
use crate::mutations::{self, Mutation};
use crate::question::Question;
use crate::queue::{Queue, lock};
use crate::suite::minimal_suite;
use crate::{Case, Error, Outcome, Share, Test};
use original::Original;

/// A thread starts afresh when the mutants have left this many terms in one of its stores.
pub(crate) const MAX_TERMS: usize = 600_000;

#[derive(Clone, Debug)]
pub struct MutateReport {
    /// Its conditions are those of the equivalent mutants.
    pub outcome: Outcome,
    pub mutants: Vec<Mutant>,
}

#[derive(Clone, Debug)]
pub struct Mutant {
    pub at: Location,
    /// Such as "drop the exception".
    pub mutation: String,
    pub fate: Fate,
}

#[derive(Clone, Debug)]
pub enum Fate {
    /// `check` would report this new failure; the case is the mutant's.
    KilledByCheck(Case),
    /// The test at this index gives another result, or no longer passes.
    KilledBySuite(usize),
    /// No input tells it from the original.
    Equivalent(Proof),
    /// Nothing notices it, though this case of the original would.
    Survives(Case),
    Open(String),
}

impl Mutant {
    /// The program with this mutation in it, if it has the code that was mutated.
    pub fn planted_in(&self, program: &Program) -> Option<Program> {
        let is_it = |mutation: &Mutation| {
            let at = program.sources.locate(mutation.span);
            (&at.source.path, at.start, at.end)
                == (&self.at.source.path, self.at.start, self.at.end)
                && mutation.kind.is_slip()
                && mutation.describe(program) == self.mutation
        };
        mutations::mutations(program)
            .into_iter()
            .find(is_it)
            .map(|it| it.plant(&mut program.clone()).clone())
    }
}

/// Takes the mutants whose positions the share holds.
pub(crate) fn mutate(
    question: &mut Question,
    suite: Option<&[Test]>,
    share: Share,
) -> Result<MutateReport, Error> {
    let (problem, options) = (question.problem, question.options);
    let program = problem.program;
    if program.kind.is_dynamic() {
        let error = Diagnostic::new("`mutate` works on typed programs only");
        return Err(Error::Rejected(
            error.with_help("`diff` compares an edited copy with this one"),
        ));
    }
    // What the mutants are only measured against leaves them most of the time.
    let soon = || Instant::now() + problem.deadline.saturating_duration_since(Instant::now()) / 4;
    let own_suite = match suite {
        Some(_) => Vec::new(),
        None => {
            // One thread finds the same suite every time, and so the same mutants survive it.
            (question.problem.jobs, question.problem.deadline) = (1, soon());
            let suite =
                minimal_suite(question, &Goals::new(program, Wanted::Operands), &[], u64::MAX)?;
            suite.cases.into_iter().map(Test::from).collect()
        }
    };
    (question.problem.jobs, question.problem.deadline) = (problem.jobs, soon());
    let findings = known_findings(question)?;
    question.problem = problem;
    let original = Original::new(problem, findings, suite.unwrap_or(&own_suite));

    let mut mutations = mutations::mutations(program);
    mutations.retain(|mutation| mutation.kind.is_slip());
    if let Some(most) = options.max_cases.and_then(|most| usize::try_from(most).ok()) {
        fastrand::Rng::with_seed(options.seed).shuffle(&mut mutations);
        mutations.truncate(most);
        mutations.sort_by_key(|mutation| mutation.span);
    }
    let own = mutations.into_iter().enumerate().filter(|(position, _)| share.holds(*position));
    let mutations: Vec<_> = own.map(|(_, mutation)| mutation).collect();
    let (jobs, fates) = (Queue::default(), Mutex::new(BTreeMap::new()));
    jobs.seed(|| (0..mutations.len()).map(|index| (index, Effort::Brief)).collect());
    problem.monitor.begin(Some(mutations.len()));
    question.on_each_thread(|encodings| {
        let mut copy = program.clone();
        while let Some((index, effort)) = jobs.pop() {
            let mutation: &Mutation = &mutations[index];
            let fate = if problem.must_stop() {
                Fate::Open(problem.stop_reason().into())
            } else {
                original.fate(encodings, mutation, &mutation.plant(&mut copy), effort)
            };
            // A few hard mutants must not take the time of all the others.
            match (&fate, effort) {
                (Fate::Open(_), Effort::Brief) => jobs.push((index, Effort::Low)),
                (Fate::Open(_), Effort::Low) => jobs.push((index, Effort::Normal)),
                _ => problem.monitor.advance(),
            }
            // Another thread may have taken it up again, and finished first.
            let mut fates = lock(&fates);
            if matches!(fates.get(&index), None | Some(Fate::Open(_))) {
                fates.insert(index, fate);
            }
            drop(fates);
            encodings.limit_size(MAX_TERMS);
        }
    })?;

    let (mut mutants, mut claims) = (Vec::new(), Vec::new());
    for (mutation, fate) in mutations.iter().zip(std::mem::take(&mut *lock(&fates)).into_values()) {
        if let Fate::Equivalent(proof) = &fate {
            claims.push(proof.clone().into());
        }
        let at = program.sources.locate(mutation.span);
        mutants.push(Mutant { at, mutation: mutation.describe(program).into(), fate });
    }
    Ok(MutateReport { outcome: question.outcome_of_parts(claims), mutants })
}
