//! `solve`.

use casuist_core::frontend::Framing;
use casuist_report::solve::{Objective, Report};
use casuist_report::{Error, Result, wording};

use crate::loaded::Loaded;
use crate::options::Search;
use crate::search::Planner;
use crate::workspace::Workspace;

pub struct Solve {
    pub search: Search,
    pub conditions: Vec<String>,
    /// How many solutions to give.
    pub take: usize,
    pub objective: Option<Objective>,
}

impl Workspace {
    /// Which inputs give this?
    pub fn solve(&self, loaded: &Loaded, options: &Solve) -> Result<Report> {
        let Solve { search, conditions, take, objective } = options;
        let (planner, index) =
            (Planner::new(&self.cx, search)?, loaded.choose(search.entry.as_deref())?);
        if objective.is_some() && !wording::is_literate(&loaded.file.path) {
            let message = "`--minimize` and `--maximize` need a typed program";
            return Err(Error::with_help(message, "put a bound in `--where`, and tighten it"));
        }
        let framing = Framing {
            ensure: conditions.clone(),
            objective: objective.as_ref().map(|it| it.expression.clone()),
            ensure_source: "--where",
            is_inverted: true,
            ..planner.framing(loaded, index)
        };
        let plan = planner.plan(loaded, index, framing)?;
        let direction = objective.as_ref().map(|it| it.direction);
        let result = self.analyse(&plan, |it| it.solve(*take, direction, &plan.options))?;
        Ok(Report::new(&plan.entry, objective.clone(), result))
    }
}
