//! The results of `check` as JSON.

use casuist_analysis as analysis;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::consequences::Precondition;
use super::{Checked, Report};
use crate::baseline;
use crate::case::data::{Failure, Witness};
use crate::case::odd_fact;
use crate::conditions::{Conditions, exit_of_bounds};
use crate::exit::{Exit, verdicts};
use crate::json::{EntryName, Place, Rule, VERSION, Version, each};
use crate::render::View;
use crate::shard::Stamp;

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Check", title = "The result of `check`")]
pub struct Data {
    pub version: Version,
    pub results: Vec<EntryResult>,
    /// The files and entries that have no verdict.
    pub errors: Vec<NotChecked>,
    /// Each cause once.
    pub failures: Vec<SharedFailure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<baseline::Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Stamp>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct EntryResult {
    #[serde(flatten)]
    pub name: EntryName,
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    /// The rules that can never apply.
    dead_rules: Vec<IdleRule>,
    /// The rules that apply only where a twin with the same consequence does.
    #[serde(default)]
    #[schemars(skip_serializing_if = "Vec::is_empty")]
    repeated_rules: Vec<IdleRule>,
    #[serde(flatten)]
    pub conditions: Conditions,
    /// The flags that would accept the bounds which Casuist chose. Without them it does not pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accept_with: Vec<String>,
    #[serde(skip)]
    pub is_test: bool,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    #[serde(flatten)]
    pub first: Witness,
    /// Further cases that fail at the same site.
    causes: Vec<Witness>,
    /// The odd facts of the input, such as a negative amount. Empty if it is ordinary.
    /// Absent from a shard of a release that did not look for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    implausible: Option<Vec<String>>,
    /// Whether it is proved, within the bounds on lists, that no ordinary input fails here.
    #[serde(skip_serializing_if = "Option::is_none")]
    needs_odd_fact: Option<bool>,
    /// The precondition of a called scope that this is the failure of, or a consequence of breaking.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub precondition: Option<Precondition>,
    /// Only with a baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<bool>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct IdleRule {
    #[serde(flatten)]
    rule: Rule,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    twins: Vec<Place>,
    /// Whether that is known only within the bounds.
    bounded: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct NotChecked {
    pub file: String,
    pub entry: Option<String>,
    pub message: String,
    #[serde(skip)]
    pub is_bad_input: bool,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct SharedFailure {
    pub error: Failure,
    pub accepted: bool,
    pub entries: Vec<EntryName>,
    /// The precondition of a called scope, if it is breaking that which fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub precondition: Option<Precondition>,
    /// The failures that occur only then.
    #[serde(default)]
    #[schemars(skip_serializing_if = "Vec::is_empty")]
    pub consequences: Vec<SharedFailure>,
}

impl SharedFailure {
    pub fn new(error: Failure, accepted: bool, entries: Vec<EntryName>) -> SharedFailure {
        SharedFailure { error, accepted, entries, precondition: None, consequences: Vec::new() }
    }
}

verdicts!(Verdict {
    Broken("broken") => Found,
    Proved("proved") => Good,
    Bounded("bounded") => Good,
    Unknown("unknown") => Unknown,
});

impl Verdict {
    pub fn of(outcome: &analysis::Outcome) -> Verdict {
        match outcome.verdict() {
            analysis::Verdict::Found => Verdict::Broken,
            analysis::Verdict::Proved(_) => Verdict::Proved,
            analysis::Verdict::Bounded(_) => Verdict::Bounded,
            analysis::Verdict::Unknown => Verdict::Unknown,
        }
    }
}

verdicts!(
    /// A verdict once the baseline has been applied, worst first.
    Standing {
        Broken("broken") => Found,
        Unknown("unknown") => Unknown,
        Accepted("accepted") => Good,
        Bounded("bounded") => Good,
        Proved("proved") => Good,
    }
);

impl Standing {
    pub(super) fn of(
        verdict: Verdict,
        new: usize,
        open: usize,
        accept_with: &[String],
    ) -> Standing {
        match (verdict, new, open) {
            (Verdict::Broken, 1.., _) => Standing::Broken,
            (Verdict::Broken, 0, 0) if accept_with.is_empty() => Standing::Accepted,
            (Verdict::Broken, 0, 0) => Standing::Bounded,
            (Verdict::Broken | Verdict::Unknown, ..) => Standing::Unknown,
            (Verdict::Bounded, ..) => Standing::Bounded,
            (Verdict::Proved, ..) => Standing::Proved,
        }
    }
}

impl EntryResult {
    fn new(report: &Report, index: usize, view: View) -> EntryResult {
        let checked @ Checked { entry, result, .. } = &report.checked[index];
        let findings = result.findings.iter().enumerate().filter_map(|(at, finding)| {
            let mut witnesses = finding.witnesses.iter().map(|it| Witness::new(entry, it));
            let accepted = report.baseline.is_some().then(|| checked.is_accepted(at));
            Some(Finding {
                first: witnesses.next()?,
                causes: witnesses.collect(),
                implausible: Some(finding.witnesses[0].implausible.iter().map(odd_fact).collect()),
                needs_odd_fact: Some(finding.needs_odd_fact.is_some()),
                precondition: Precondition::of(finding),
                accepted,
            })
        });
        let idle = |rule: super::IdleRule| IdleRule {
            rule: rule.at.into(),
            twins: each(rule.twins),
            bounded: rule.is_bounded,
        };
        let (dead_rules, repeated_rules) =
            checked.idle_rules().map(idle).partition(|it| it.twins.is_empty());
        EntryResult {
            name: entry.as_ref().into(),
            verdict: Verdict::of(&result.outcome),
            findings: findings.collect(),
            dead_rules,
            repeated_rules,
            conditions: Conditions::new(entry, &result.outcome, view),
            accept_with: checked.accept_with(),
            is_test: entry.info().is_test,
        }
    }

    pub fn new_findings(&self) -> usize {
        self.findings.iter().filter(|finding| finding.accepted != Some(true)).count()
    }

    /// How many causes those that are accepted, or else the new ones, have.
    pub fn causes(&self, is_accepted: bool) -> usize {
        let own = self.findings.iter().filter(|it| (it.accepted == Some(true)) == is_accepted);
        super::consequences::count_causes(own.map(|it| it.precondition.clone()))
    }

    pub fn standing(&self) -> Standing {
        Standing::of(
            self.verdict,
            self.new_findings(),
            self.conditions.open.len(),
            &self.accept_with,
        )
    }

    pub fn exit(&self) -> Exit {
        self.standing().exit().max(exit_of_bounds(&self.accept_with))
    }
}

impl Data {
    pub(super) fn new(report: &Report, view: View) -> Data {
        let errors = report.problems.iter().map(|problem| NotChecked {
            file: problem.file.clone(),
            entry: problem.entry.clone(),
            message: problem.error.to_string(),
            is_bad_input: problem.error.exit() == Exit::BadInput,
        });
        Data {
            version: VERSION,
            results: (0..report.checked.len())
                .map(|at| EntryResult::new(report, at, view))
                .collect(),
            errors: errors.collect(),
            failures: report.causes().into_iter().map(|it| it.failure).collect(),
            baseline: report.baseline.clone(),
            shard: report.stamp.clone(),
        }
    }

    pub fn exit(&self) -> Exit {
        let of_error =
            |it: &NotChecked| if it.is_bad_input { Exit::BadInput } else { Exit::Unknown };
        let exits = self.results.iter().map(EntryResult::exit);
        exits.chain(self.errors.iter().map(of_error)).max().unwrap_or(Exit::Good)
    }
}
