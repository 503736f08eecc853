//! `check`, on a file or on a whole project.

mod entry;
mod kept;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use casuist_analysis::{
    self as analysis, AcceptedInputs, Analysis, CheckReport, Finding, Judgement, Share,
};
use casuist_core::Diagnostic;
use casuist_core::frontend::Framing;
use casuist_core::text::as_spelt_on_disk;
use casuist_report::baseline::Key;
use casuist_report::case::cause::{causes, fault_of};
use casuist_report::check::data::Verdict;
use casuist_report::check::{Checked, Failure, Problem, Report};
use casuist_report::shard::{Cause, Command, Detail, Identity, Shard};
use casuist_report::{Error, Exit, Result, digest, text, wording};
use rayon::prelude::*;

pub use self::kept::Kept;
use crate::baseline::{Baseline, flags};
use crate::event::Event;
use crate::loaded::Loaded;
use crate::options::Search;
use crate::output::Writable;
use crate::project::{Job, Project};
use crate::search::{Plan, Planner};
use crate::workspace::{STACK_BYTES, Workspace};

/// One place that takes all the time must not keep the other findings from being judged.
const LEAST_FOR_BASELINE: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Check {
    pub search: Search,
    pub ensure: Vec<String>,
    pub baseline: Option<PathBuf>,
    pub update_baseline: bool,
    pub shard: Option<Shard>,
    /// Whether to find a suite for each entry too, for a page to show coverage.
    pub with_samples: bool,
    /// For a check that is repeated as files change.
    pub kept: Option<Kept>,
}

struct Checker<'a> {
    options: &'a Check,
    planner: Planner<'a>,
    baseline: Option<Baseline>,
    report: Report,
    /// For an update, the inputs of each entry's findings.
    inputs: Vec<Vec<AcceptedInputs>>,
}

type Answer = (Checked, Vec<AcceptedInputs>);

impl Workspace {
    /// Can any input make it fail? `path` is a file, or the folder of a project.
    pub fn check(&self, path: &Path, options: &Check) -> Result<Report> {
        let (path, search) = (as_spelt_on_disk(path), &options.search);
        if options.shard.is_some() && path.is_file() {
            let message = "--shard divides the entries of a project, not of one file";
            return Err(Error::with_help(message, "name the project's folder"));
        }
        if !search.vary.is_empty() && path.is_dir() {
            return Err(Error::with_help("--vary names an input of one scope", "name a file"));
        }
        let cx = &self.cx;
        let open = |file: &PathBuf| {
            if !options.update_baseline && !as_spelt_on_disk(file).exists() {
                let help = "add --update-baseline to accept today's findings";
                return Err(Error::with_help(
                    format!("there is no baseline `{}`", file.display()),
                    help,
                ));
            }
            let folder = file.with_file_name("");
            let flags = flags::of(search, &options.ensure, &cx.options.loading, &folder);
            Baseline::open(file, flags, &*cx.files)
        };
        let baseline = options.baseline.as_ref().map(open).transpose()?;
        let updated = options.baseline.as_ref().filter(|_| options.update_baseline);
        let updated =
            updated.map(|it| Writable::whatever_it_holds(&as_spelt_on_disk(it), &cx.options));
        let (updated, planner) = (updated.transpose()?, Planner::new(cx, search)?);
        let (report, inputs) = Default::default();
        let mut checker = Checker { options, planner, baseline, report, inputs };
        checker.report.is_project = path.is_dir();
        match checker.report.is_project {
            true => checker.project(&path)?,
            false => checker.file(self, &self.open(&path)?)?,
        }
        let Checker { baseline, mut report, inputs, .. } = checker;
        report.baseline = match (baseline, updated) {
            (_, Some(_)) if cx.cancel.is_cancelled() => {
                return Err(Error::new("the check was interrupted, so the baseline is unchanged"));
            }
            (Some(baseline), Some(path)) => {
                Some(baseline.update(&path, &mut report, &inputs, &*cx.files)?)
            }
            (baseline, _) => baseline.map(|it| it.summary(&report)),
        };
        Ok(report)
    }
}

impl Checker<'_> {
    /// One entry after another, each with every thread.
    fn file(&mut self, workspace: &Workspace, loaded: &Loaded) -> Result<()> {
        let (cx, path) = (self.planner.cx, &loaded.file.path);
        let indices = match (self.options.search.entry.as_deref(), loaded.file.default_entries()) {
            (None, all) if all.len() > 1 => all.collect(),
            (name, _) => vec![loaded.choose(name)?],
        };
        // Options that do not fit one of the entries are refused before any time is spent.
        let plans = indices.iter().map(|&index| {
            plan(&self.planner, loaded, index, self.options).inspect_err(|_| {
                if indices.len() > 1 {
                    let (name, noun) = (&loaded.entries()[index].name, wording::entry_noun(path));
                    cx.note(&format!("in `{name}`, since no --{noun} was chosen:"));
                }
            })
        });
        for plan in plans.collect::<Result<Vec<Plan>>>()? {
            let name = plan.entry.name();
            match workspace.analyse(&plan, |analysis| self.check(&plan, analysis)) {
                Ok(answer) => {
                    answer.0.idle_rules().for_each(|rule| cx.warn(&rule.warning(Some(name))));
                    self.add(answer);
                    if !self.options.update_baseline {
                        cx.tell(Event::Checked(&self.report, self.report.checked.len() - 1));
                    }
                }
                Err(error) if indices.len() == 1 => return Err(error),
                Err(error) => {
                    self.give_up(Problem { file: path.clone(), entry: Some(name.into()), error })
                }
            }
        }
        Ok(())
    }

    fn project(&mut self, folder: &Path) -> Result<()> {
        let cx = self.planner.cx;
        let mut project = Project::open(cx, folder)?;
        if project.jobs.is_empty() && project.problems.is_empty() {
            let message = format!("there is nothing to check in `{}`", folder.display());
            return Err(Error::with_help(message, "name a file, or a project's folder"));
        }
        if let Some(name) = &self.options.search.entry {
            project.narrow_to(name)?;
        }
        project.warnings().into_iter().for_each(|warning| cx.warn(warning));
        project.unused(cx).iter().for_each(|warning| cx.warn(warning));
        project.problems.drain(..).for_each(|problem| self.give_up(problem));

        let shard = self.options.shard.map(|shard| (shard, self.identity(&project)));
        let share = shard.as_ref().map_or(Share::WHOLE, |(shard, _)| shard.share());
        let jobs = project.jobs.iter().enumerate().filter(|(at, _)| share.holds(*at));
        let jobs: Vec<&Job> = jobs.map(|(_, job)| job).collect();
        for (job, result) in jobs.iter().zip(self.check_in_parallel(&jobs)?) {
            match result {
                Ok(answer) => self.add(answer),
                Err(error) => self.give_up(Problem {
                    file: job.file().into(),
                    entry: Some(job.name().into()),
                    error,
                }),
            }
        }
        // With a baseline, only what is new should show. A rule may apply in another shard.
        if self.baseline.is_none() && shard.is_none() {
            self.report.idle_rules().iter().for_each(|rule| cx.warn(&rule.warning(None)));
        }
        self.report.stamp = shard.map(|(shard, identity)| shard.stamp(identity, self.detail()));
        Ok(())
    }

    fn check_in_parallel(&self, jobs: &[&Job]) -> Result<Vec<Result<Answer>>> {
        if jobs.is_empty() {
            return Ok(Vec::new());
        }
        let (planner, options, threads) = (&self.planner, self.options, self.planner.threads());
        planner.cx.solvers()?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(jobs.len()));
        let pool = pool.stack_size(STACK_BYTES / 2).build();
        let pool = pool.map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
        let monitor = planner.cx.cancel.monitor();
        monitor.begin(Some(jobs.len()));
        let check_one = |job: &&Job| {
            if monitor.is_interrupted() {
                return Err(Error::Undecided(Diagnostic::new("the check was interrupted")));
            }
            let result = plan(planner, &job.loaded, job.index, options).and_then(|mut plan| {
                plan.options.jobs = (threads / jobs.len()).max(1);
                plan.limit_commands(&plan.entry);
                self.check(&plan, &mut Analysis::new(plan.entry.program.clone()))
            });
            monitor.advance();
            result
        };
        // After an edit the quick entries come first, for an early answer.
        let cost = |job: &Job| options.kept.as_ref().and_then(|it| it.cost(job.file(), job.name()));
        let mut queue: Vec<_> = jobs.iter().enumerate().collect();
        queue.sort_by_cached_key(|(_, job)| cost(job));
        let check_all =
            || queue.into_iter().par_bridge().map(|(at, job)| (at, check_one(job))).collect();
        let mut results: Vec<_> =
            planner.cx.searching("entries", &monitor, || pool.install(check_all));
        results.sort_by_key(|(at, _)| *at);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    fn check(&self, plan: &Plan, analysis: &mut Analysis) -> Result<Answer> {
        let (started, entry) = (Instant::now(), plan.entry.clone());
        let mut result = self.search(plan, analysis)?;
        let (mut judgements, mut inputs) =
            (vec![Judgement::New; result.findings.len()], Vec::new());
        if let Some(baseline) = &self.baseline {
            let key = |it: &Finding| Key::of(&entry, fault_of(it), baseline.folder());
            let accepted =
                result.findings.iter().map(|it| baseline.accepted_inputs(&entry, &key(it)));
            let accepted: Vec<_> = accepted.collect();
            let options = || {
                let options = plan.options_after(started);
                analysis::Options { timeout: options.timeout.max(LEAST_FOR_BASELINE), ..options }
            };
            if self.options.update_baseline {
                inputs = analysis.accept(&result, &options())?;
            }
            // An update accepts the findings as they are, and judges them only to count the new.
            let mut copy = self.options.update_baseline.then(|| result.clone());
            let judged = copy.as_mut().unwrap_or(&mut result);
            judgements = analysis.judge(judged, &accepted, &options())?;
        }
        let sample =
            self.options.with_samples.then(|| plan.sample(analysis, started)).transpose()?;
        Ok((Checked { entry, result, judgements, stated: plan.stated, sample }, inputs))
    }

    fn search(&self, plan: &Plan, analysis: &mut Analysis) -> Result<CheckReport> {
        let Some(kept) = &self.options.kept else { return plan.check(analysis) };
        if let Some(result) = kept.get(plan) {
            return Ok(result);
        }
        let (result, entry) = (plan.check(analysis)?, &plan.entry);
        // A project's report waits for its slowest entry.
        if self.report.is_project && kept.cost(&entry.file.path, entry.name()).is_some() {
            self.planner.cx.note(&format!(
                "{}: {}",
                entry.name(),
                Verdict::of(&result.outcome).word()
            ));
        }
        if !self.planner.cx.cancel.is_cancelled() {
            kept.keep(plan, &result);
        }
        Ok(result)
    }

    fn add(&mut self, (checked, inputs): Answer) {
        self.report.add(checked);
        self.inputs.push(inputs);
        self.baseline.iter().for_each(|baseline| baseline.accept_by_place(&mut self.report));
    }

    fn give_up(&mut self, problem: Problem) {
        let is_told = |known: &Problem| known.error.to_string() == problem.error.to_string();
        if !self.report.problems.iter().any(is_told) {
            self.planner.cx.tell(Event::NotChecked(&problem));
        }
        self.report.problems.push(problem);
    }

    /// That of the whole project, which all its shards share.
    fn identity(&self, project: &Project) -> Identity {
        let sources = project.files.iter().filter(|loaded| !loaded.entries().is_empty());
        let sources = sources.filter_map(|loaded| loaded.lower(0, &Framing::default()).ok());
        let settings = project.jobs.iter().map(|Job { loaded, index }| {
            let (framing, own) = (self.planner.framing(loaded, *index), loaded.settings(*index));
            format!("{framing:?} {:?} {:?}", own.ensure, own.max_list)
        });
        let (search, baseline) = (&self.options.search, self.baseline.as_ref());
        Identity::new(Command::Check)
            .with("entries", digest(project.jobs.iter().flat_map(|job| [job.file(), job.name()])))
            .with("sources", digest(sources.map(|entry| entry.sources_digest())))
            .with("--assume", search.assume.clone())
            .with("--ensure", self.options.ensure.clone())
            .with("--input", search.input.as_ref().map(|input| input.json.clone()))
            .with("--max-list", search.max_list)
            .with("--exact-numbers", search.exact_numbers.then_some(true))
            .with("--baseline", baseline.map(|it| digest(serde_json::to_vec(&it.items))))
            .with("settings", digest(settings))
    }

    fn detail(&self) -> Detail {
        let (report, baseline) = (&self.report, self.baseline.as_ref());
        let cause = |failure: &Failure| {
            let key = report.key(failure, baseline.map_or(Path::new(""), Baseline::folder));
            let mut lines: Vec<u32> =
                causes(report.fault(failure)).iter().map(|at| at.line()).collect();
            lines.sort_unstable();
            Cause {
                accepted: baseline
                    .map(|it| it.count_for_any_input(&key))
                    .filter(|&count| count > 0),
                likeness: digest([key.fingerprint()]),
                lines,
                found: failure.found.clone(),
                text: text::without_styles(&report.failure_text_alone(failure)),
            }
        };
        Detail {
            failures: report.failures.iter().map(cause).collect(),
            has_bad_input: report.problems.iter().any(|it| it.error.exit() == Exit::BadInput),
            ..Detail::default()
        }
    }
}

fn plan(planner: &Planner, loaded: &Loaded, index: usize, options: &Check) -> Result<Plan> {
    let ensure = [loaded.settings(index).ensure, options.ensure.clone()].concat();
    planner.plan(loaded, index, Framing { ensure, ..planner.framing(loaded, index) })
}
