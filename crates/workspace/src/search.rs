//! From the options of a search and the project's settings to the engine's options.

mod size;

use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, Instant};

use casuist_analysis::{self as analysis, Analysis, Case, CheckReport, Cover};
use casuist_core::Datum;
use casuist_core::frontend::{Framing, SourceLine};
use casuist_report::conditions::StatedBounds;
use casuist_report::shard::{Command, Identity};
use casuist_report::tests::Sample;
use casuist_report::{Entry, Error, Result, digest};
use serde_json::Value as Json;

use crate::cancel::limit_commands;
use crate::context::Context;
use crate::input::json::JsonInput;
use crate::loaded::Loaded;
use crate::options::Search;
use crate::pair;
use crate::sync::lock;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// A search that takes all its time still has its findings put under their causes.
const LEAST_FOR_CAUSES: Duration = Duration::from_millis(400);

/// Prepares the entries of one question.
pub struct Planner<'a> {
    pub cx: &'a Context,
    pub search: &'a Search,
    strategy_warning: Once,
}

/// An entry that is ready to be searched.
pub struct Plan {
    pub entry: Arc<Entry>,
    pub framing: Framing,
    pub options: analysis::Options,
    pub stated: StatedBounds,
}

impl<'a> Planner<'a> {
    pub fn new(cx: &'a Context, search: &'a Search) -> Result<Planner<'a>> {
        let zeros = [
            ("--jobs", search.jobs == Some(0)),
            ("--max-cases", search.max_cases == Some(0)),
            ("--timeout", search.timeout == Some(Duration::ZERO)),
        ];
        match zeros.into_iter().find(|(_, is_zero)| *is_zero) {
            Some((flag, _)) => Err(Error::new(format!("{flag} must be more than 0"))),
            None => Ok(Planner { cx, search, strategy_warning: Once::new() }),
        }
    }

    pub fn threads(&self) -> usize {
        self.search
            .jobs
            .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    /// The conditions of the project file and of the options add up; otherwise an option wins.
    pub fn framing(&self, loaded: &Loaded, index: usize) -> Framing {
        let (search, settings) = (self.search, loaded.settings(index));
        let input = search.input.as_ref().map(|it| it.json.get("input").unwrap_or(&it.json));
        Framing {
            assume: [settings.assume, search.assume.clone()].concat(),
            assume_of_types: settings.assume_of_types,
            ensure_source: "--ensure",
            assertions: search.assertions.or(settings.assertions).unwrap_or_default(),
            assume_assertions: [settings.assume_assertion, search.assume_assertion.clone()]
                .concat(),
            check_assertions: search.check_assertion.clone(),
            opaque: search.opaque.clone(),
            pure_callbacks: search.pure_callbacks,
            client: input.and_then(Json::as_str).map(str::to_owned),
            ..Framing::default()
        }
    }

    /// For the entry that the options choose, with nothing added to it.
    pub fn plan_chosen(&self, loaded: &Loaded) -> Result<Plan> {
        let index = loaded.choose(self.search.entry.as_deref())?;
        self.plan(loaded, index, self.framing(loaded, index))
    }

    /// As [`Planner::plan_chosen`], where a slip on one line leaves equal code on the next as it is.
    pub fn plan_line_by_line(&self, loaded: &Loaded) -> Result<Plan> {
        let plan = self.plan_chosen(loaded)?;
        if plan.entry.program.kind.is_dynamic() {
            return Ok(plan);
        }
        self.plan(loaded, plan.entry.index, Framing { keeps_lines_apart: true, ..plan.framing })
    }

    pub fn plan(&self, loaded: &Loaded, index: usize, framing: Framing) -> Result<Plan> {
        self.plan_lowered(
            loaded,
            pair::varying(loaded, index, &framing, &self.search.vary)?.into(),
            framing,
        )
    }

    pub fn plan_lowered(
        &self,
        loaded: &Loaded,
        entry: Arc<Entry>,
        framing: Framing,
    ) -> Result<Plan> {
        let (search, settings) = (self.search, loaded.settings(entry.index));
        let fixed = some_inputs(&entry, search.input.as_ref())?;
        let start = some_inputs(&entry, search.start.as_ref())?;
        let preferences = match &entry.pair {
            Some(it) => pair::for_both_runs(settings.preferences(&it.runs[1])?),
            None => settings.preferences(&entry)?,
        };
        let max_list = search.max_list.or(settings.max_list);
        size::refuse_oversized_inputs(entry.signature(), &fixed, max_list)?;
        let options = analysis::Options {
            solvers: self.cx.solvers()?,
            timeout: search.timeout.or(settings.timeout).unwrap_or(DEFAULT_TIMEOUT),
            max_list,
            max_cases: search.max_cases,
            strategy: search.strategy,
            jobs: self.threads(),
            seed: search.seed,
            fixed,
            start,
            preferences,
            monitor: self.cx.cancel.monitor(),
        };
        if let Some(warning) = analysis::unsuited(&entry.program, &options) {
            self.strategy_warning.call_once(|| self.cx.warn(&warning));
        }
        let exact_numbers = search.exact_numbers || settings.exact_numbers == Some(true);
        let stated = StatedBounds { max_list: max_list.is_some(), exact_numbers };
        Ok(Plan { entry, framing, options, stated })
    }
}

fn some_inputs(entry: &Entry, given: Option<&JsonInput>) -> Result<Vec<Option<Datum>>> {
    let Some(given) = given else { return Ok(Vec::new()) };
    // A whole case, as a suite holds it, stands for its inputs.
    let is_case = given.json["entry"] == entry.name() && given.json["input"].is_object();
    let json = if is_case { &given.json["input"] } else { &given.json };
    let inputs = entry.unit().read_inputs(entry.signature(), json, true);
    Ok(inputs.map_err(|error| given.complain(error))?)
}

impl Plan {
    /// Call as the search of this entry, or of its rival, starts.
    pub fn limit_commands(&self, entry: &Entry) {
        limit_commands(&entry.program, self.options.timeout, &self.options.monitor);
    }

    /// For a further question within the time limit of one that began then.
    pub fn options_after(&self, started: Instant) -> analysis::Options {
        let timeout = self.options.timeout.saturating_sub(started.elapsed());
        analysis::Options { timeout, ..self.options.clone() }
    }

    /// The findings, each with the precondition of a called scope that it follows from, if any.
    pub fn check(&self, analysis: &mut Analysis) -> Result<CheckReport> {
        let (started, entry) = (Instant::now(), &self.entry);
        let mut report = analysis.check(&self.options)?;
        if !report.findings.is_empty() && !entry.program.kind.is_dynamic() && entry.pair.is_none() {
            let framing = Framing { assumes_callees: true, ..self.framing.clone() };
            let (guarded, mut options) =
                (entry.unit().lower(entry.index, &framing)?, self.options_after(started));
            options.timeout = options.timeout.max(LEAST_FOR_CAUSES);
            limit_commands(&guarded, options.timeout, &options.monitor);
            if guarded.assumptions.len() > entry.program.assumptions.len() {
                analysis.attribute(&mut report, &guarded, &options)?;
            }
        }
        Ok(report)
    }

    /// A suite that covers the rules, for a page.
    pub fn sample(&self, analysis: &mut Analysis, started: Instant) -> Result<Sample> {
        let cases = Mutex::new(Vec::new());
        let keep = |case: &Case| {
            lock(&cases).push(case.clone());
            Ok(())
        };
        let result = analysis.tests(Cover::Rules, &keep, &self.options_after(started))?;
        Ok(Sample { cases: std::mem::take(&mut lock(&cases)), result })
    }

    pub fn identity(&self, command: Command) -> Identity {
        let Plan { entry, framing, options, .. } = self;
        let lines = |lines: &[SourceLine]| -> Json {
            lines.iter().map(|it| format!("{}:{}", it.path.display(), it.line)).collect()
        };
        let inputs = |inputs: &[Option<Datum>]| {
            inputs.iter().any(Option::is_some).then(|| digest([format!("{inputs:?}")]))
        };
        let externals = entry.program.externals.iter().map(|it| -> Vec<Json> {
            vec![it.name.as_str().into(), it.total.into(), it.answerer.is_some().into()]
        });
        Identity::new(command)
            .with("file", entry.file.path.as_str())
            .with("entry", entry.name())
            .with("sources", entry.sources_digest())
            .with("externals", externals.collect::<Json>())
            .with("--assume", framing.assume.clone())
            .with(
                "[type] assume",
                Some(&framing.assume_of_types)
                    .filter(|it| !it.is_empty())
                    .map(|it| format!("{it:?}")),
            )
            .with("--ensure", framing.ensure.clone())
            .with("--assertions", format!("{:?}", framing.assertions).to_lowercase())
            .with("--assume-assertion", lines(&framing.assume_assertions))
            .with("--check-assertion", lines(&framing.check_assertions))
            .with("--input", inputs(&options.fixed))
            .with("--start", inputs(&options.start))
            .with(
                "prefer",
                (!options.preferences.is_empty())
                    .then(|| digest([format!("{:?}", options.preferences)])),
            )
            .with("--max-list", options.max_list)
    }
}
