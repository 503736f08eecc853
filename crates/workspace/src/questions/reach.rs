//! `reach`.

pub mod target;

use std::path::PathBuf;

use casuist_analysis::{self as analysis, ReachReport, ReachVerdict, Scope};
use casuist_report::error::Result;
use casuist_report::reach::Report;

use self::target::{Resolved, Target};
use crate::input;
use crate::options::Search;
use crate::search::Planner;
use crate::workspace::Workspace;

pub struct Reach {
    pub search: Search,
    /// The main file, if the target is in one that it includes or imports.
    pub main: Option<PathBuf>,
    /// How many inputs to give, each on another path.
    pub take: usize,
}

impl Workspace {
    /// Which input gets here?
    pub fn reach(&self, target: &Target, options: &Reach) -> Result<Report> {
        let planner = Planner::new(&self.cx, &options.search)?;
        let file = input::existing_file(&target.file)?;
        let loaded = match &options.main {
            Some(main) => self.open(main)?,
            None => self.open(&file).map_err(target::with_hint_of_main)?,
        };
        let Resolved { entry, target, at, is_rule, hidden_uses } =
            target::resolve(&planner, &loaded, &file, &target.place)?;
        let framing = planner.framing(&loaded, entry.index);
        let plan = planner.plan_lowered(&loaded, entry.into(), framing)?;
        let mut result = match &target {
            Some(target) => self.cx.searching(plan.entry.name(), &plan.options.monitor, || {
                analysis::reach(
                    &plan.entry.program,
                    target,
                    options.take,
                    &plan.preferences,
                    &plan.options,
                )
            })?,
            None => ReachReport {
                verdict: ReachVerdict::Unreachable,
                arrivals: Vec::new(),
                is_complete: true,
                scope: Scope::default(),
            },
        };
        if result.arrivals.is_empty() && !hidden_uses.is_empty() {
            result.scope.open.extend(hidden_uses);
            (result.verdict, result.is_complete) = (ReachVerdict::Unknown, false);
        }
        let (is_used, wanted) = (target.is_some(), options.take);
        Ok(Report { entry: plan.entry, target: at, is_rule, is_used, wanted, result })
    }
}
