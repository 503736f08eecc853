//! One entry, and what the questions about it share: limits, encodings and the count of work.

use std::sync::Arc;
use std::time::{Duration, Instant};

use casuist_core::ir::Program;
use casuist_core::{Datum, Location};
use casuist_machine::ListBounds;
use casuist_search::concolic::{Exploration, Share};
use casuist_search::merge::{BadPreconditions, EncodingCache, Encodings, Subject, list_bounds};
use casuist_search::{Evidence, Problem, Work, beside_threads};

use crate::check::accepted::{self, AcceptedInputs, Judgement};
use crate::suite::Sink;
use crate::{
    Bookmark, CheckReport, Cover, Direction, Error, MutateReport, Options, Outcome, PathSink,
    PathsReport, ReachReport, SolveReport, Stats, Target, Test, TestsReport, check, mutate, prefer,
    reach, solve, suite,
};

/// Answers questions about one program, and keeps its encodings from one to the next.
pub struct Analysis {
    program: Arc<Program>,
    cache: Cache,
}

#[derive(Default)]
pub(crate) struct Cache {
    /// What the rest was made for.
    key: Option<CacheKey>,
    bounds: Option<ListBounds>,
    encodings: EncodingCache,
}

#[derive(PartialEq)]
struct CacheKey {
    fixed: Vec<Option<Datum>>,
    start: Vec<Option<Datum>>,
    max_list: Option<u32>,
    calls_outputs: bool,
}

impl Analysis {
    pub fn new(program: Arc<Program>) -> Analysis {
        Analysis { program, cache: Cache::default() }
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// Can any input make the program fail?
    pub fn check(&mut self, options: &Options) -> Result<CheckReport, Error> {
        Question::ask(&self.program, options, &mut self.cache, true, check::check)
    }

    /// Marks the findings that occur only where a called scope's precondition is broken. `guarded`
    /// is the same entry, with those preconditions assumed.
    pub fn attribute(
        &mut self,
        report: &mut CheckReport,
        guarded: &Program,
        options: &Options,
    ) -> Result<(), Error> {
        let attribute = |question: &mut Question| check::attribute(question, report, guarded);
        Question::ask(&self.program, options, &mut self.cache, true, attribute)
    }

    /// For each finding, the inputs that have it, to be accepted.
    pub fn accept(
        &mut self,
        report: &CheckReport,
        options: &Options,
    ) -> Result<Vec<AcceptedInputs>, Error> {
        let accept = |question: &mut Question| accepted::accept(question, &report.findings);
        Question::ask(&self.program, options, &mut self.cache, true, accept)
    }

    /// Does each finding occur only for the inputs that were accepted for it?
    pub fn judge(
        &mut self,
        report: &mut CheckReport,
        accepted: &[Vec<AcceptedInputs>],
        options: &Options,
    ) -> Result<Vec<Judgement>, Error> {
        let judge = |question: &mut Question| accepted::judge(question, report, accepted);
        Question::ask(&self.program, options, &mut self.cache, true, judge)
    }

    /// Which cases exercise the program? `sink` takes each, from any thread.
    pub fn tests(
        &mut self,
        cover: Cover,
        sink: Sink,
        options: &Options,
    ) -> Result<TestsReport, Error> {
        Question::ask(&self.program, options, &mut self.cache, true, |it| {
            suite::tests(it, cover, &[], sink)
        })
    }

    /// As [`Analysis::tests`], with only the cases that these tests of a typed program lack.
    pub fn complete(
        &mut self,
        existing: &[Test],
        cover: Cover,
        sink: Sink,
        options: &Options,
    ) -> Result<TestsReport, Error> {
        let complete = |question: &mut Question| suite::tests(question, cover, existing, sink);
        Question::ask(&self.program, options, &mut self.cache, true, complete)
    }

    /// A case for each path of one share. The report counts the cases before `from` too.
    pub fn paths(
        &mut self,
        share: Share,
        from: Option<&Bookmark>,
        sink: &dyn PathSink,
        options: &Options,
    ) -> Result<PathsReport, Error> {
        let paths = |question: &mut Question| suite::paths(question, share, from, sink);
        Question::ask(&self.program, options, &mut self.cache, true, paths)
    }

    /// Looks for so many inputs that get to the target, each by another path.
    pub fn reach(
        &mut self,
        target: &Target,
        wanted: usize,
        options: &Options,
    ) -> Result<ReachReport, Error> {
        reach::reach(&self.program, target, wanted, options)
    }

    /// As [`Analysis::reach`], for code that is no target of this program.
    pub fn reach_absent(
        &mut self,
        code: &Location,
        options: &Options,
    ) -> Result<ReachReport, Error> {
        Question::ask(&self.program, options, &mut Cache::default(), true, |question| {
            let evidence = Evidence::of_absent_code(&question.problem, code);
            Ok(ReachReport { outcome: question.outcome(false, evidence), arrivals: Vec::new() })
        })
    }

    /// Looks for so many inputs on which the program succeeds. With a direction, its last output
    /// is the objective.
    pub fn solve(
        &mut self,
        wanted: usize,
        direction: Option<Direction>,
        options: &Options,
    ) -> Result<SolveReport, Error> {
        let solve = |question: &mut Question| solve::solve(question, wanted, direction);
        Question::ask(&self.program, options, &mut self.cache, false, solve)
    }

    /// Would a mistake in a rule be noticed by `suite` or, with none, by one that covers the rules?
    pub fn mutate(
        &mut self,
        suite: Option<&[Test]>,
        share: Share,
        options: &Options,
    ) -> Result<MutateReport, Error> {
        Question::ask(&self.program, options, &mut self.cache, true, |it| {
            mutate::mutate(it, suite, share)
        })
    }
}

/// A question that is being answered.
pub(crate) struct Question<'a> {
    pub problem: Problem<'a>,
    pub options: &'a Options,
    pub work: Work,
    started: Instant,
    cache: &'a mut Cache,
}

impl Question<'_> {
    /// The time limit starts now.
    pub(crate) fn ask<T>(
        program: &Program,
        options: &Options,
        cache: &mut Cache,
        calls_outputs: bool,
        answer: impl FnOnce(&mut Question) -> T,
    ) -> T {
        // A longer limit is as good as none, and may not fit in an `Instant`.
        const A_CENTURY: Duration = Duration::from_secs(100 * 365 * 86_400);
        let (started, start) = (Instant::now(), prefer::start(&program.signature, options));
        let problem = Problem {
            program,
            fixed: &options.fixed,
            start: &start,
            calls_outputs,
            solvers: &options.solvers,
            deadline: started + options.timeout.min(A_CENTURY),
            jobs: options.jobs.max(1),
            monitor: &options.monitor,
        };
        let (fixed, max_list) = (options.fixed.clone(), options.max_list);
        let key = Some(CacheKey { fixed, start: start.clone(), max_list, calls_outputs });
        if cache.key != key {
            *cache = Cache { key, ..Cache::default() };
        }
        answer(&mut Question { problem, options, work: Work::default(), started, cache })
    }

    pub(crate) fn bounds(&mut self) -> ListBounds {
        let choose = || list_bounds(&self.problem, self.options.max_list);
        self.cache.bounds.get_or_insert_with(choose).clone()
    }

    pub(crate) fn with_encodings<T>(
        &mut self,
        job: impl FnOnce(&mut Encodings) -> T,
    ) -> Result<T, Error> {
        let (subject, bounds) = (Subject { problem: self.problem, old: None }, self.bounds());
        self.with_encodings_of(subject, &bounds, job)
    }

    /// The subject must be the same each time.
    pub(crate) fn with_encodings_of<T>(
        &mut self,
        subject: Subject,
        bounds: &ListBounds,
        job: impl FnOnce(&mut Encodings) -> T,
    ) -> Result<T, Error> {
        let (answer, solver) =
            encoded(subject, (bounds, self.options), &mut self.cache.encodings, job)
                .map_err(|fault| Error::of_preconditions(self.problem.program, fault))?;
        self.work.solver += solver;
        Ok(answer)
    }

    /// Runs `job` on each of the problem's threads, with encodings of its own.
    pub(crate) fn on_each_thread(
        &mut self,
        job: impl Fn(&mut Encodings) + Sync,
    ) -> Result<(), Error> {
        let (subject, bounds) = (Subject { problem: self.problem, old: None }, self.bounds());
        let options = self.options;
        let results = beside_threads(
            self.problem.jobs - 1,
            || encoded(subject, (&bounds, options), &mut EncodingCache::default(), &job),
            || encoded(subject, (&bounds, options), &mut self.cache.encodings, &job),
        );
        for result in results {
            let ((), solver) =
                result.map_err(|fault| Error::of_preconditions(self.problem.program, fault))?;
            self.work.solver += solver;
        }
        Ok(())
    }

    /// The evidence of a concolic search. `is_whole` says whether it was of all paths.
    pub(crate) fn explored(
        &mut self,
        exploration: Exploration,
        is_whole: bool,
    ) -> Result<Evidence, Error> {
        let Exploration { tally, evidence } = exploration;
        self.work += Work { solver: tally.stats, counts: vec![("paths", tally.paths)] };
        let fault = match (tally.failing_assumption, evidence.proof()) {
            (Some(assumption), _) => BadPreconditions::Failing(assumption),
            (None, Some(proof)) if is_whole && tally.paths == 0 => {
                BadPreconditions::Vacuous { may_need_longer_lists: proof.is_bounded() }
            }
            _ => return Ok(evidence),
        };
        Err(Error::of_preconditions(self.problem.program, fault))
    }

    /// `evidence` is that nothing exists but what was found.
    pub(crate) fn outcome(&mut self, is_found: bool, evidence: Evidence) -> Outcome {
        Outcome::new(is_found, evidence, self.stats())
    }

    /// See [`Outcome::of_parts`].
    pub(crate) fn outcome_of_parts(&mut self, claims: Vec<Evidence>) -> Outcome {
        Outcome::of_parts(Evidence::none(&self.problem), claims, self.stats())
    }

    fn stats(&mut self) -> Stats {
        let Work { solver, mut counts } = std::mem::take(&mut self.work);
        counts.extend([
            ("queries", solver.queries),
            ("answered from the cache", solver.cached),
            ("answered by moving a model", solver.repaired),
            ("solver calls", solver.process_calls),
            ("milliseconds in the solver", solver.process_time.as_millis() as u64),
        ]);
        Stats { elapsed: self.started.elapsed(), counts }
    }
}

fn encoded<T>(
    subject: Subject,
    (bounds, options): (&ListBounds, &Options),
    cache: &mut EncodingCache,
    job: impl FnOnce(&mut Encodings) -> T,
) -> Result<(T, casuist_smt::SolverStats), BadPreconditions> {
    let mut encodings = Encodings::new(subject, bounds, std::mem::take(cache))?;
    encodings.may_lengthen = options.max_list.is_none();
    let answer = job(&mut encodings);
    let (kept, solver) = encodings.finish();
    *cache = kept;
    Ok((answer, solver))
}

/// Why a query has no answer, in the words of an open place.
pub(crate) fn undecided(problem: &Problem, why: casuist_smt::Undecided) -> String {
    match why {
        casuist_smt::Undecided::OutOfTime => problem.stop_reason().into(),
        why => why.to_string(),
    }
}
