//! `mutate`.

use casuist_analysis::Share;
use casuist_report::mutate::Report;
use casuist_report::shard::{Command, Detail, Shard};
use casuist_report::{Result, case, digest, text};

use crate::existing::RecordedCases;
use crate::input::TextInput;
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
        let plan = Planner::new(&self.cx, &options.search)?.plan_line_by_line(loaded)?;
        let entry = &plan.entry;
        let suite = options
            .suite
            .as_ref()
            .map(|it| self.existing_tests(entry, it, RecordedCases::All))
            .transpose()?;
        let (tests, places) =
            suite.map(|it| it.into_iter().unzip::<_, _, Vec<_>, Vec<_>>()).unzip();
        let share = options.shard.map_or(Share::WHOLE, Shard::share);
        let result = self.analyse(&plan, |it| it.mutate(tests.as_deref(), share, &plan.options))?;
        let case_places = places.unwrap_or_default();
        let mut report = Report { entry: entry.clone(), result, case_places, stamp: None };
        if let Some(shard) = options.shard {
            let line =
                |it| serde_json::to_vec(&case::data::Case::new(entry, it)).unwrap_or_default();
            let identity = (plan.identity(Command::Mutate))
                .with(
                    "--suite",
                    tests.as_ref().map(|all| digest(all.iter().flat_map(|it| &it.cases).map(line))),
                )
                .with("--max-cases", plan.options.max_cases)
                .with("--seed", plan.options.seed);
            let survivors = report.survivors().iter().map(|it| text::without_styles(it)).collect();
            report.stamp = Some(shard.stamp(identity, Detail { survivors, ..Detail::default() }));
        }
        Ok(report)
    }
}
