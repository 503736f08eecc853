//! `mutate`.

use casuist_analysis::{Case, Runner, Share};
use casuist_core::Location;
use casuist_report::mutate::Report;
use casuist_report::shard::{Command, Detail, Shard};
use casuist_report::{Entry, Error, Result, case, digest, text};

use crate::input::TextInput;
use crate::input::suite::Suite;
use crate::loaded::Loaded;
use crate::options::Search;
use crate::search::Planner;
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Mutate {
    pub search: Search,
    pub suite: Option<TextInput>,
    pub shard: Option<Shard>,
}

impl Workspace {
    /// Would a mistake in a rule be noticed?
    pub fn mutate(&self, loaded: &Loaded, options: &Mutate) -> Result<Report> {
        let plan = Planner::new(&self.cx, &options.search)?.plan_chosen(loaded)?;
        let entry = &plan.entry;
        let (cases, places) =
            options.suite.as_ref().map(|it| run_suite(entry, it)).transpose()?.unzip();
        let share = options.shard.map_or(Share::WHOLE, Shard::share);
        let result = self.analyse(&plan, |it| it.mutate(cases.as_deref(), share, &plan.options))?;
        let case_places = places.unwrap_or_default();
        let mut report = Report { entry: entry.clone(), result, case_places, stamp: None };
        if let Some(shard) = options.shard {
            let line =
                |it| serde_json::to_vec(&case::data::Case::new(entry, it)).unwrap_or_default();
            let identity = (plan.identity(Command::Mutate))
                .with("--suite", cases.as_ref().map(|cases| digest(cases.iter().map(line))))
                .with("--max-cases", plan.options.max_cases)
                .with("--seed", plan.options.seed);
            let survivors = report.survivors().iter().map(|it| text::without_styles(it)).collect();
            report.stamp = Some(shard.stamp(identity, Detail { survivors, ..Detail::default() }));
        }
        Ok(report)
    }
}

/// The suite's cases for this entry, and where each is written.
fn run_suite(entry: &Entry, source: &TextInput) -> Result<(Vec<Case>, Vec<Location>)> {
    let (mut suite, mut runner) = (Suite::open(source)?, Runner::new(&entry.program));
    let (mut cases, mut places) = (Vec::new(), Vec::new());
    while let Some(recorded) = suite.next_case()? {
        if recorded.entry == entry.name() {
            let (inputs, calls) = recorded.inputs_and_calls(entry)?;
            cases.push(runner.run(&inputs, &calls)?);
            places.push(recorded.at);
        }
    }
    if cases.is_empty() {
        return Err(Error::new(format!("`{source}` holds no case of `{}`", entry.name())));
    }
    Ok((cases, places))
}
