//! The results of the last check, for the entries that an edit has not touched.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use casuist_analysis::CheckReport;
use casuist_core::ir::Program;
use casuist_core::{SourceId, Span};

use crate::search::Plan;
use crate::sync::lock;

/// By file and entry.
#[derive(Default)]
pub struct Kept(Mutex<HashMap<(String, String), Result>>);

struct Result {
    program: Arc<Program>,
    question: String,
    report: CheckReport,
}

impl Kept {
    /// The last result, if the code, its places and the question are all as they were.
    pub fn get(&self, plan: &Plan) -> Option<CheckReport> {
        let (kept, program) = (lock(&self.0), &plan.entry.program);
        let last = kept.get(&key(plan)).filter(|it| it.question == question(plan))?;
        let is_same_text = |&id: &SourceId| {
            let [old, new] = [&last.program, program].map(|it| it.sources.get(id));
            (&old.path, &old.text) == (&new.path, &new.text)
        };
        let used: BTreeSet<SourceId> = spans(program).map(|span| span.source).collect();
        (last.program.is_same_code(program)
            && spans(&last.program).eq(spans(program))
            && used.iter().all(is_same_text))
        .then(|| last.report.clone())
    }

    pub fn keep(&self, plan: &Plan, report: &CheckReport) {
        let (program, report) = (plan.entry.program.clone(), report.clone());
        lock(&self.0).insert(key(plan), Result { program, question: question(plan), report });
    }

    /// How long the entry took the last time.
    pub fn cost(&self, file: &str, entry: &str) -> Option<Duration> {
        lock(&self.0).get(&(file.into(), entry.into())).map(|it| it.report.outcome.stats.elapsed)
    }
}

fn key(plan: &Plan) -> (String, String) {
    (plan.entry.file.path.clone(), plan.entry.name().into())
}

fn question(Plan { entry, framing, options: it, .. }: &Plan) -> String {
    let totals: Vec<bool> = entry.program.externals.iter().map(|external| external.total).collect();
    let limits = (it.timeout, it.max_list, it.strategy, it.seed);
    format!(
        "{:?}",
        (framing, limits, &it.fixed, &it.start, &it.preferences, totals, &entry.program.premises)
    )
}

fn spans(program: &Program) -> impl Iterator<Item = Span> {
    (program.points.iter().map(|it| it.span))
        .chain(program.rules.iter().flat_map(|it| [it.span, it.consequence]))
        .chain(program.variables.iter().map(|it| it.span))
        .chain(program.assumptions.iter().map(|it| it.span))
        .chain(program.premises.iter().map(|it| it.span))
        .chain([program.signature.span])
}
