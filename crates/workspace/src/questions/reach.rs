//! `reach`.

pub mod rule;
pub mod target;

use std::path::PathBuf;

use casuist_report::Result;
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
        let wanted = options.take;
        let result = self.analyse(&plan, |it| match &target {
            Some(target) => it.reach(target, wanted, &plan.options),
            None => it.reach_absent(&at, &plan.options),
        })?;
        Ok(Report {
            entry: plan.entry,
            target: at,
            is_rule,
            hidden_uses,
            wanted,
            is_absent: target.is_none(),
            result,
        })
    }
}
