//! `solve`.

use casuist_analysis::{self as analysis, parts_named};
use casuist_core::Shape;
use casuist_core::frontend::Framing;
use casuist_core::text::composed;
use casuist_report::solve::{Objective, Report};
use casuist_report::{Error, Result, wording};

use crate::input::json::JsonInput;
use crate::input::values::read_inputs;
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
    pub nearest: Option<Nearest>,
}

/// Only the solutions that change this input least.
pub struct Nearest {
    pub household: JsonInput,
    /// The inputs, or parts of inputs, that may change. With none, all may.
    pub change: Vec<String>,
}

impl Workspace {
    /// Which inputs give this?
    pub fn solve(&self, loaded: &Loaded, options: &Solve) -> Result<Report> {
        let Solve { search, conditions, take, objective, nearest } = options;
        let (planner, index) =
            (Planner::new(&self.cx, search)?, loaded.choose(search.entry.as_deref())?);
        if (objective.is_some() || nearest.is_some()) && !wording::is_literate(&loaded.file.path) {
            let message = "`--minimize`, `--maximize` and `--nearest` need a typed program";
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
        let (entry, signature) = (&plan.entry, plan.entry.signature());
        if let Some(Nearest { household, change }) = nearest {
            let inputs =
                read_inputs(entry, &household.json).map_err(|it| household.complain(it))?;
            let mut parts =
                if change.is_empty() { parts_named(signature, &inputs, None)? } else { Vec::new() };
            for name in change {
                let named = parts_named(signature, &inputs, Some(&composed(name)))?;
                parts.retain(|known| named.iter().all(|it| it.name != known.name));
                parts.extend(named);
            }
            if parts.is_empty() {
                return Err(Error::new("the input has no number, date or choice to change"));
            }
            let search =
                || analysis::nearest(&entry.program, (&inputs, &parts), *take, &plan.options);
            let result = self.cx.searching(entry.name(), &plan.options.monitor, search)?;
            return Ok(Report::nearest(entry, inputs, result));
        }
        if objective.is_some() && signature.outputs.last().is_some_and(|it| it.shape == Shape::Bool)
        {
            return Err(Error::with_help(
                "the objective is true or false, not a number",
                "put it in `--where`",
            ));
        }
        let direction = objective.as_ref().map(|it| it.direction);
        let result = self.analyse(&plan, |it| it.solve(*take, direction, &plan.options))?;
        Ok(Report::new(&plan.entry, objective.clone(), result))
    }
}
