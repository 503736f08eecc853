//! `diff`.

use std::sync::Arc;
use std::time::Instant;

use casuist_analysis::{self as analysis, Judgement};
use casuist_core::frontend::{Framing, Rival, SourceLine};
use casuist_report::diff::Report;
use casuist_report::{Entry, Error, Result, check, wording};

use crate::loaded::Loaded;
use crate::options::Search;
use crate::pair;
use crate::population::Population;
use crate::search::Planner;
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Diff {
    pub search: Search,
    pub new_entry: Option<String>,
    /// The outputs to compare. If none is named, all are.
    pub only: Vec<String>,
    /// Whether to find what a page shows too: a suite of the new version, and schedules.
    pub with_sample: bool,
    /// Rows to run through both versions.
    pub population: Option<Population>,
    /// The column that says how much each of them counts.
    pub weight: Option<String>,
}

impl Workspace {
    /// For whom does the result change?
    pub fn diff(&self, old_file: &Loaded, new_file: &Loaded, options: &Diff) -> Result<Report> {
        let (planner, name) =
            (Planner::new(&self.cx, &options.search)?, options.search.entry.as_deref());
        let indices =
            [old_file.choose(name)?, new_file.choose(options.new_entry.as_deref().or(name))?];
        let compare = |rows| self.compare_table([old_file, new_file], indices, options, rows);
        let population = options.population.as_ref().map(compare).transpose()?;
        // The new version's project file speaks for both.
        let framing = planner.framing(new_file, indices[1]);
        let [old, new] = lower_both([old_file, new_file], indices, &framing)?;
        let plan = planner.plan_lowered(new_file, new.into(), framing.clone())?;
        let new = &plan.entry;

        let kind = |side: &Entry| (side.program.kind.is_dynamic(), side.program.stage.is_some());
        if kind(&old) != kind(new) {
            return Err(Error::new("the two versions are in different languages"));
        }
        if old.program.kind.is_dynamic() && !options.only.is_empty() {
            return Err(Error::new(
                "--only chooses among the outputs of a scope, and a function has one result",
            ));
        }
        // Dynamic versions are compared by one program that runs both.
        let joined = old.program.kind.is_dynamic().then(|| {
            let rival =
                Some(Rival { path: new.file.path.clone().into(), entry: new.name().into() });
            old_file.lower(old.index, &Framing { rival, pure_callbacks: true, ..framing })
        });
        let joined = joined.transpose()?;
        let started = Instant::now();
        plan.limit_commands(&old);
        plan.limit_commands(new);
        let result = self.cx.searching(new.name(), &plan.options.monitor, || match &joined {
            Some(joined) => {
                let for_new = |inputs: &[_]| new.unit().adopt_inputs(new.index, old.name(), inputs);
                analysis::diff_joined(
                    &joined.program,
                    [&old.program, &new.program],
                    for_new,
                    &plan.options,
                )
            }
            None => {
                // The rows are what was asked for, unless outputs are named.
                let share = match (options.only.is_empty(), population.is_some()) {
                    (false, _) => 1,
                    (true, false) => 10,
                    (true, true) => 60,
                };
                let outputs = analysis::Outputs {
                    only: &options.only,
                    time_for_effects: plan.options.timeout / share,
                };
                analysis::diff(&old.program, &new.program, outputs, &plan.options)
            }
        })?;
        // The page does without a suite where the new version alone has none.
        let sample = options
            .with_sample
            .then(|| self.analyse(&plan, |it| plan.sample(it, started)).ok())
            .flatten();
        let (old, new) = (Arc::new(old), plan.entry);
        let schedules = match options.with_sample {
            true => self.schedules_of([&old, &new], &result, plan.options.timeout),
            false => Vec::new(),
        };
        Ok(Report { old, new, result, stated: plan.stated, sample, population, schedules })
    }
}

impl Workspace {
    /// Does a property of the old and the new result hold for every input?
    pub fn ensure_of_versions(
        &self,
        files: [&Loaded; 2],
        options: &Diff,
        ensure: &[String],
    ) -> Result<check::Report> {
        let (planner, name) =
            (Planner::new(&self.cx, &options.search)?, options.search.entry.as_deref());
        let indices =
            [files[0].choose(name)?, files[1].choose(options.new_entry.as_deref().or(name))?];
        let framing = Framing { ensure: ensure.to_vec(), ..planner.framing(files[1], indices[1]) };
        let [each, both] = pair::split(&framing);
        let entry = pair::of_versions(lower_both(files, indices, &each)?, &both)?;
        let plan = planner.plan_lowered(files[1], entry.into(), framing)?;
        let result = self.analyse(&plan, |it| it.check(&plan.options))?;
        let (mut report, judgements) =
            (check::Report::default(), vec![Judgement::New; result.findings.len()]);
        report.add(check::Checked {
            entry: plan.entry,
            result,
            judgements,
            stated: plan.stated,
            sample: None,
        });
        Ok(report)
    }
}

/// An assertion that is named by its line concerns only the version that holds that file.
fn lower_both(files: [&Loaded; 2], indices: [usize; 2], framing: &Framing) -> Result<[Entry; 2]> {
    let lower = |side: usize, framing: &Framing| files[side].lower(indices[side], framing);
    let common = Framing { assume_assertions: vec![], check_assertions: vec![], ..framing.clone() };
    // A dynamic program's conditions go into the joined one, where they name the old parameters.
    let bare = Framing { opaque: common.opaque.clone(), ..Framing::default() };
    let first = if wording::is_literate(&files[0].file.path) { &common } else { &bare };
    let plain = [lower(0, first)?, lower(1, first)?];
    if framing.assume_assertions.is_empty() && framing.check_assertions.is_empty() {
        return Ok(plain);
    }
    let with_own_lines = |side: usize| {
        let holds = |side: usize, line: &SourceLine| plain[side].source_at(&line.path).is_some();
        let own = |lines: &[SourceLine]| {
            lines
                .iter()
                .filter(|line| holds(side, line) || !holds(1 - side, line))
                .cloned()
                .collect()
        };
        let assume_assertions = own(&framing.assume_assertions);
        let check_assertions = own(&framing.check_assertions);
        lower(side, &Framing { assume_assertions, check_assertions, ..common.clone() })
    };
    Ok([with_own_lines(0)?, with_own_lines(1)?])
}
