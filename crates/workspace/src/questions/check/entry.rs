//! `check` for an editor: one entry at a time, and accepting one finding.

use std::path::Path;
use std::time::Duration;

use casuist_analysis::{AcceptedInputs, Analysis, Finding, Judgement, Options};
use casuist_report::case::cause::{self, Cause, fault_of};
use casuist_report::check::{Checked, Report};
use casuist_report::{Error, Result};

use super::{Answer, Check, Checker, plan};
use crate::baseline::{Baseline, flags};
use crate::output::Writable;
use crate::project::Job;
use crate::search::{Plan, Planner};
use crate::workspace::Workspace;

impl Workspace {
    /// It takes no longer than `limit`, and keeps no encoding. A baseline need not exist.
    pub fn check_entry(
        &self,
        job: &Job,
        options: &Check,
        limit: Option<Duration>,
    ) -> Result<Report> {
        let mut checker =
            self.checker(options, options.baseline.as_deref().filter(|it| it.exists()))?;
        let mut plan = plan(&checker.planner, &job.loaded, job.index, options)?;
        plan.options.timeout = limit.into_iter().fold(plan.options.timeout, Duration::min);
        checker.add(checker.check(&plan, &mut Analysis::new(plan.entry.program.clone()))?);
        Ok(checker.report)
    }

    /// Makes the baseline accept one failure in each of these entries that has it, and leaves its
    /// other findings as they are. A search takes longer than `limit` only if it must to find it.
    pub fn accept(
        &self,
        jobs: &[Job],
        wanted: &Cause,
        options: &Check,
        limit: Duration,
    ) -> Result<()> {
        let path = options.baseline.as_deref().ok_or_else(|| Error::new("there is no baseline"))?;
        let writable = Writable::whatever_it_holds(path, &self.cx.options)?;
        let mut checker = self.checker(options, Some(path))?;
        for job in jobs {
            let plan = plan(&checker.planner, &job.loaded, job.index, options)?;
            checker.add(find_again(&plan, wanted, limit)?);
        }
        let Checker { baseline, report, inputs, .. } = checker;
        match (baseline, report.failure_of(wanted)) {
            _ if self.cx.cancel.is_cancelled() => {
                Err(Error::new("the check was interrupted, so the baseline is unchanged"))
            }
            (Some(baseline), Some(failure)) => {
                baseline.accept(&writable, &report, failure, &inputs, &*self.cx.files)
            }
            _ => Err(Error::new("the finding was not found again, so the baseline is unchanged")),
        }
    }

    fn checker<'a>(&'a self, options: &'a Check, baseline: Option<&Path>) -> Result<Checker<'a>> {
        let (cx, search) = (&self.cx, &options.search);
        let open = |file: &Path| {
            let flags =
                flags::of(search, &options.ensure, &cx.options.loading, &file.with_file_name(""));
            Baseline::open(file, flags, &*cx.files)
        };
        let (planner, baseline) = (Planner::new(cx, search)?, baseline.map(open).transpose()?);
        Ok(Checker { options, planner, baseline, report: Report::default(), inputs: Vec::new() })
    }
}

/// An entry's findings, with the inputs of those that have the wanted cause.
fn find_again(plan: &Plan, wanted: &Cause, limit: Duration) -> Result<Answer> {
    let is_wanted = |finding: &Finding| cause::of(&plan.entry, fault_of(finding)) == *wanted;
    let mut analysis = Analysis::new(plan.entry.program.clone());
    let mut result = analysis
        .check(&Options { timeout: plan.options.timeout.min(limit), ..plan.options.clone() })?;
    if !result.findings.iter().any(is_wanted) {
        result = analysis.check(&plan.options)?;
    }
    let mut chosen = result.clone();
    chosen.findings.retain(is_wanted);
    let mut accepted = analysis.accept(&chosen, &plan.options)?.into_iter();
    let none = || AcceptedInputs { condition: None, given: Vec::new(), digests: Vec::new() };
    let inputs = result
        .findings
        .iter()
        .map(|it| is_wanted(it).then(|| accepted.next()).flatten().unwrap_or_else(none));
    let (inputs, judgements) = (inputs.collect(), vec![Judgement::New; result.findings.len()]);
    let entry = plan.entry.clone();
    Ok((Checked { entry, result, judgements, stated: plan.stated, sample: None }, inputs))
}
