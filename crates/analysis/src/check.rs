//! Can any input make the program fail?

pub(crate) mod accepted;
mod by_merging;
mod by_paths;
mod causes;
mod consequences;
mod dynamic;
mod examples;
mod findings;
mod idle_rules;
mod ordinary;
mod plain_inputs;

use casuist_core::Location;
use casuist_search::Proof;
use casuist_search::merge::When;

use crate::question::Question;
use crate::reach::assumptions;
use crate::sites::FindingKey;
use crate::{Case, Error, Outcome, Strategy};
pub use consequences::BrokenPrecondition;
pub(crate) use consequences::attribute;
use findings::Findings;
use idle_rules::IdleRules;
pub use ordinary::{OddFact, Oddity};

#[derive(Clone, Debug)]
pub struct CheckReport {
    pub outcome: Outcome,
    pub findings: Vec<Finding>,
    pub dead_rules: Vec<DeadRule>,
    pub repeated_rules: Vec<RepeatedRule>,
}

/// One failure site, with one to three distinct ways to get there.
#[derive(Clone, Debug)]
pub struct Finding {
    pub witnesses: Vec<Witness>,
    /// That no ordinary input has it.
    pub needs_odd_fact: Option<Proof>,
    pub broken_precondition: Option<BrokenPrecondition>,
    /// Only for a finding of `check`.
    key: Option<FindingKey>,
}

#[derive(Clone, Debug)]
pub struct Witness {
    /// In a finding, [`Case::fault`] is the failure.
    pub case: Case,
    /// The case meets it.
    pub when: Option<When>,
    /// The indices of the inputs, but for those of which every value is proved to do as well.
    pub inputs_that_matter: Vec<usize>,
    /// What is odd about the case. Only `check` looks for that.
    pub implausible: Vec<OddFact>,
}

/// A rule that can never apply.
#[derive(Clone, Debug)]
pub struct DeadRule {
    pub at: Location,
    pub proof: Proof,
}

/// A rule that applies only where one of its twins, which have the same consequence, does too.
#[derive(Clone, Debug)]
pub struct RepeatedRule {
    pub at: Location,
    pub twins: Vec<Location>,
    pub proof: Proof,
}

impl Finding {
    /// Of a case that fails, and of which nothing more is claimed.
    pub fn unexplained(case: Case) -> Finding {
        Finding {
            witnesses: vec![Witness::unexplained(case)],
            needs_odd_fact: None,
            broken_precondition: None,
            key: None,
        }
    }
}

impl Witness {
    /// One of which nothing more is claimed.
    pub(crate) fn unexplained(case: Case) -> Witness {
        Witness {
            inputs_that_matter: (0..case.inputs.len()).collect(),
            case,
            when: None,
            implausible: Vec::new(),
        }
    }
}

pub(crate) fn check(question: &mut Question) -> Result<CheckReport, Error> {
    let (problem, options) = (question.problem, question.options);
    let findings = Findings::new(problem, &options.preferences);
    let idle = IdleRules::new(problem.program);
    let evidence = match options.strategy {
        _ if problem.program.kind.is_dynamic() => dynamic::check(question, &findings),
        Strategy::Concolic => by_paths::check(question, &findings)?,
        _ => by_merging::check(question, &findings, Some(&idle))?,
    };
    let findings = findings.into_sorted();
    assumptions::refuse_failing(problem.program, &findings)?;
    if findings.is_empty() {
        assumptions::refuse_vacuous(problem.program, options)?;
    }
    let (dead_rules, repeated_rules) = idle.into_sorted();
    let outcome = question.outcome(!findings.is_empty(), evidence);
    Ok(CheckReport { outcome, findings, dead_rules, repeated_rules })
}

/// The findings that `check` gives, without their explanations.
pub(crate) fn known_findings(question: &mut Question) -> Result<Vec<FindingKey>, Error> {
    let findings = Findings::new(question.problem, &[]);
    let _ = by_merging::check(question, &findings, None)?;
    Ok(findings.keys().into_iter().collect())
}
