//! `reach` for an editor: on one rule of a loaded entry.

use std::time::Duration;

use casuist_analysis::{Analysis, LineOrName, Target};
use casuist_core::frontend::Framing;
use casuist_core::{Location, SourceKind, Span};
use casuist_report::Result;
use casuist_report::reach::Report;

use crate::options::Search;
use crate::project::Job;
use crate::search::Planner;
use crate::workspace::Workspace;

pub struct ReachedRule {
    pub report: Report,
    /// A target is a line. This is false if the rule shares each of its own with another.
    pub is_alone: bool,
}

impl Workspace {
    /// For whom does the first wanted rule apply? `None` if the entry has no such rule.
    pub fn reach_rule(
        &self,
        job: &Job,
        mut is_wanted: impl FnMut(&Location) -> bool,
        search: &Search,
        limit: Duration,
    ) -> Result<Option<ReachedRule>> {
        let (planner, Job { loaded, index }) = (Planner::new(&self.cx, search)?, job);
        let framing = Framing { keeps_lines_apart: true, ..planner.framing(loaded, *index) };
        let mut plan = planner.plan(loaded, *index, framing)?;
        plan.options.timeout = plan.options.timeout.min(limit);
        let (program, sources) = (&plan.entry.program, &plan.entry.program.sources);
        let mut written =
            program.rules.iter().filter(|it| sources.get(it.span.source).kind == SourceKind::File);
        let Some(rule) = written.find(|it| is_wanted(&sources.locate(it.span))) else {
            return Ok(None);
        };

        let (source, text) = (rule.span.source, sources.get(rule.span.source));
        let lines = |whole: Span, consequence: Span| {
            text.line_of(whole.start)..=text.line_of(consequence.start)
        };
        let others =
            program.rules.iter().filter(|it| it.span.source == source && it.span != rule.span);
        let mut own = lines(rule.span, rule.consequence);
        let alone = own
            .find(|line| !others.clone().any(|it| lines(it.span, it.consequence).contains(line)));
        let line = LineOrName::Line(alone.unwrap_or_else(|| text.line_of(rule.span.start)));
        let Some(target) = Target::find(program, source, &line).filter(|it| it.is_rule) else {
            return Ok(None);
        };
        let result = Analysis::new(program.clone()).reach(&target, 1, &plan.options)?;
        let report = Report {
            target: sources.locate(rule.span),
            entry: plan.entry.clone(),
            is_rule: true,
            hidden_uses: Vec::new(),
            wanted: 1,
            is_absent: false,
            result,
        };
        Ok(Some(ReachedRule { report, is_alone: alone.is_some() }))
    }
}
