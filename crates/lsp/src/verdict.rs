//! The result of checking one entry, as all that the editor shows of it. It keeps no program alive.

use casuist_analysis::{self as analysis, Assumed, Fault, Judgement, Witness};
use casuist_core::{FailureKind, Location, SourceKind};
use casuist_report::case::cause::{self, Cause, fault_of};
use casuist_report::check::{Checked, IdleRule};
use casuist_report::conditions::Conditions;
use casuist_report::{Entry, Error, View, case, text};
use lsp_types::DiagnosticSeverity as Severity;

use crate::outline::Outline;
use crate::place::{Place, Places};
use crate::remark::{NOT_CHECKED, Remark};

/// The characters of preconditions or bounds that fit in a lens.
const BRIEF: usize = 70;

pub struct Verdict {
    /// One line.
    pub title: String,
    /// With all that it rests on.
    pub detail: String,
    /// Those that the baseline does not accept.
    pub findings: Vec<Finding>,
    pub remarks: Vec<Remark>,
    /// Otherwise a longer search is to follow.
    pub is_final: bool,
}

pub struct Finding {
    pub cause: Cause,
    /// One at each rule of a conflict, each with the whole of that rule.
    pub remarks: Vec<(Remark, Place)>,
    /// Of the entries that one cause breaks, the least shows it best.
    pub rank: (bool, bool, usize),
    /// The text that adds its household as a test.
    pub test: Option<(Place, String)>,
}

/// Turns the results of one entry into a [`Verdict`].
pub struct Describer<'a> {
    pub outline: &'a Outline,
    pub index: usize,
    pub places: Places<'a>,
}

impl Describer<'_> {
    pub fn verdict(&mut self, checked: &Checked, is_final: bool) -> Verdict {
        let findings = checked.new_findings().map(|index| self.finding(checked, index)).collect();
        let mut remarks: Vec<_> =
            checked.idle_rules().filter_map(|it| self.idle(checked, it)).collect();
        for open in checked.result.outcome.conditions().open.iter().filter(|_| is_final) {
            let message = format!("left open in `{}`: {}", checked.entry.name(), open.reason);
            let place = self.places.of_first_line(&open.at).unwrap_or_else(|| self.declared());
            remarks.push(Remark::new(place, Severity::HINT, "open", message));
        }
        let (title, detail) = match (is_final, checked.new_findings().count()) {
            (true, _) => (title(checked), self.detail(checked)),
            (false, 0) => ("checking…".into(), "no failure so far".into()),
            (false, found) => {
                let title = format!("broken: {} so far; checking…", text::count(found, "failure"));
                (title.clone(), title)
            }
        };
        Verdict { title, detail, findings, remarks, is_final }
    }

    pub fn of_error(&mut self, error: &Error) -> Verdict {
        let (declared, all) = (self.declared(), error.diagnostics());
        let severity =
            if let Error::Undecided(_) = error { Severity::HINT } else { Severity::ERROR };
        let remarks =
            all.iter().map(|it| Remark::of(it, severity, NOT_CHECKED, &mut self.places, &declared));
        let reason = all.first().and_then(|it| it.message.lines().next()).unwrap_or_default();
        Verdict {
            title: format!("not checked: {reason}"),
            detail: self.outline.shortening_paths(&format!("not checked: {error}")),
            findings: Vec::new(),
            remarks: remarks.collect(),
            is_final: true,
        }
    }

    fn declared(&self) -> Place {
        self.outline.entries[self.index].declared.clone()
    }

    fn is_own(&self, place: &Place) -> bool {
        self.outline.entries_at(&place.path, place.range.start).contains(&self.index)
    }

    fn detail(&self, checked: &Checked) -> String {
        let conditions = Conditions::new(&checked.entry, &checked.result.outcome, View::default());
        let mut detail = sentence(checked) + &text::without_styles(&conditions.text());
        detail.extend(checked.accepting_line().map(|line| format!("\n  {line}")));
        self.outline.shortening_paths(&detail)
    }

    /// A rule of a called scope may apply for another caller, so only its own scope speaks of it.
    fn idle(&mut self, checked: &Checked, rule: IdleRule) -> Option<Remark> {
        let place = self.places.of(rule.at).filter(|it| self.is_own(it))?;
        let mut warning = rule.warning(Some(checked.entry.name()));
        if !preconditions(checked).is_empty() {
            warning.message += ", for an input that meets the preconditions";
        }
        let code = if rule.twins.is_empty() { "dead_rule" } else { "repeated_rule" };
        let remark = Remark::of(&warning, Severity::WARNING, code, &mut self.places, &place);
        Some(Remark { is_unnecessary: true, ..remark })
    }

    fn finding(&mut self, checked: &Checked, index: usize) -> Finding {
        let (entry, finding) = (&*checked.entry, &checked.result.findings[index]);
        let fault = fault_of(finding);
        let message = message(entry, finding, checked.judgements[index]);
        let mut remarks = Vec::new();
        for (own, at) in fault.at.iter().enumerate() {
            let Some(place) = self.places.of(at) else { continue };
            let whole = fault.rules.get(own).and_then(|rule| self.places.of(rule));
            let whole = whole.unwrap_or_else(|| place.clone());
            let mut remark =
                Remark::new(place, Severity::ERROR, fault.kind.name(), message.clone());
            remark.related = self.related(fault, own);
            remarks.push((remark, whole));
        }
        if remarks.is_empty() {
            let quoted =
                fault.at.iter().map(|at| format!("\nin: {}", text::on_one_line(at.text())));
            let message = message + &quoted.collect::<String>();
            let remark = Remark::new(self.declared(), Severity::ERROR, fault.kind.name(), message);
            remarks.push((remark, self.declared()));
        }
        let (is_own, inputs) = (self.is_own(&remarks[0].1), entry.signature().inputs.len());
        Finding {
            cause: cause::of(entry, fault),
            remarks,
            rank: (!is_own, inputs == 0, inputs),
            test: self.test(entry, &finding.witnesses[0]),
        }
    }

    fn related(&mut self, fault: &Fault, own: usize) -> Vec<(Place, String)> {
        let others = fault.at.iter().enumerate().filter(|(index, _)| *index != own);
        let mut related: Vec<(&Location, String)> = others
            .map(|(_, at)| {
                let article = text::article(at).map(|it| format!(" ({it})")).unwrap_or_default();
                (at, format!("this rule applies too{article}"))
            })
            .collect();
        let declared = fault.variable.iter().map(|(_, at)| at);
        let declared = declared.filter(|at| at.to_string() != fault.at[own].to_string());
        related.extend(
            declared
                .filter(|_| fault.kind == FailureKind::Gap)
                .map(|at| (at, "declared here".into())),
        );
        related.into_iter().filter_map(|(at, label)| Some((self.places.of(at)?, label))).collect()
    }

    /// Only where running the entry is enough to fail: a test makes no calls, and has no `ensure`.
    fn test(&mut self, entry: &Entry, witness: &Witness) -> Option<(Place, String)> {
        let fault = witness.case.outcome.as_ref().err()?;
        if witness.case.inputs.is_empty()
            || fault.at.iter().any(|at| at.source.kind == SourceKind::Argument)
        {
            return None;
        }
        // The test goes beside the rule if the scope is in sight there.
        let mut own =
            fault.at.iter().filter(|at| self.places.of(at).is_some_and(|it| self.is_own(&it)));
        let file = &own.next_back().unwrap_or(&entry.info().location).source;
        let (inputs, purpose) =
            (&witness.case.inputs, format!("Found by Casuist: {}", fault.message));
        let lines =
            entry.unit().write_inline_test(entry.index, inputs, &purpose, file.path.as_ref())?;
        self.places.appending(file, &lines)
    }
}

fn sentence(checked: &Checked) -> String {
    format!("{}: {}", checked.standing().word(), checked.sentence())
}

fn preconditions(checked: &Checked) -> Vec<String> {
    let assumed = checked.result.outcome.conditions().assumed.iter();
    let texts = assumed.filter_map(|it| match it {
        Assumed::Precondition(_, text) => Some(text::on_one_line(text)),
        _ => None,
    });
    texts.collect()
}

fn title(checked: &Checked) -> String {
    let (conditions, preconditions) = (checked.result.outcome.conditions(), preconditions(checked));
    let premises = conditions.assumed.len() - preconditions.len();
    let bounds: Vec<String> = conditions.bounds.iter().map(ToString::to_string).collect();
    let mut parts = vec![sentence(checked)];
    for (noun, all) in [("precondition", preconditions), ("bound", bounds)] {
        let list = text::shortened(&all.join("; "), BRIEF);
        parts
            .extend((!all.is_empty()).then(|| format!("{}: {list}", text::count(all.len(), noun))));
    }
    parts.extend((premises > 0).then(|| text::count(premises, "assumption")));
    parts.join(" · ")
}

fn message(entry: &Entry, finding: &analysis::Finding, judgement: Judgement) -> String {
    let mut lines = vec![fault_of(finding).message.clone()];
    for (index, witness) in finding.witnesses.iter().enumerate() {
        let name = if index == 0 { "when" } else { "also when" };
        let when = witness.when.iter().map(|it| case::condition(entry, it));
        lines.extend(when.map(|it| format!("{name}: {it}")));
        let inputs = case::lines_of_inputs(entry, &witness.case, &witness.inputs_that_matter);
        lines.extend((!inputs.is_empty()).then(|| format!("input: {}", inputs.join("; "))));
        let odd: Vec<String> = witness.implausible.iter().map(case::odd_fact).collect();
        lines.extend((!odd.is_empty()).then(|| format!("implausible: {}", odd.join(", "))));
        let failed_call = witness.case.calls.iter().find(|call| call.result.is_err());
        lines.extend(failed_call.map(|call| format!("call: {}", case::application(entry, call))));
    }
    lines.extend(case::baseline_note(judgement).map(|note| format!("baseline: {note}")));
    lines.join("\n")
}
