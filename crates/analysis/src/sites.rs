//! What counts as the same failure, and how a failure is put into words.

use std::collections::BTreeSet;

use casuist_core::ir::{Program, RuleId, VariableId};
use casuist_core::{Cause, Failure, FailureKind, Span};
use casuist_machine::{Hazard, Limit, Site, SiteCause};
use casuist_smt::{Term, Terms};

use crate::Fault;

/// The conflicts of a table of rules are decided in parts, so that no query grows with the table.
const RULES_PER_SITE: u32 = 32;

/// A place that `check` decides, however many times a run passes it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum SiteKey {
    /// The pairs whose earlier rule is in one run of [`RULES_PER_SITE`].
    Conflict(VariableId, u32),
    Gap(VariableId),
    Operation(FailureKind, Span),
    Unknown(Limit),
}

/// What `check` reports once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum FindingKey {
    /// The lower id first.
    Conflict(RuleId, RuleId),
    Gap(VariableId),
    Operation(FailureKind, Span),
}

impl SiteKey {
    /// None for the bound on lists, which is no site.
    pub(crate) fn all_of(program: &Program, hazard: &Hazard) -> Vec<SiteKey> {
        let site = match hazard {
            Hazard::TooLong(_) => return Vec::new(),
            Hazard::MayFail(limit) | Hazard::Unknown(limit) => SiteKey::Unknown(limit.clone()),
            Hazard::Fails(Site { kind, span, cause }) => match cause {
                SiteCause::Gap(variable) => SiteKey::Gap(*variable),
                SiteCause::Conflict(conflict) if conflict.is_between_rules() => {
                    let keys = conflict.pairs().map(|[a, b]| FindingKey::pair(a.0, b.0));
                    let sites: BTreeSet<SiteKey> = keys.map(|key| key.site(program)).collect();
                    return sites.into_iter().collect();
                }
                _ => SiteKey::Operation(*kind, *span),
            },
        };
        vec![site]
    }

    /// For a conflict, whether the hazard is one of the same variable.
    pub(crate) fn has(&self, program: &Program, hazard: &Hazard) -> bool {
        match (self, hazard) {
            (SiteKey::Unknown(own), Hazard::MayFail(limit) | Hazard::Unknown(limit)) => {
                own == limit
            }
            (SiteKey::Gap(own), Hazard::Fails(Site { cause: SiteCause::Gap(variable), .. })) => {
                own == variable
            }
            (
                SiteKey::Conflict(own, _),
                Hazard::Fails(Site { cause: SiteCause::Conflict(conflict), .. }),
            ) => conflict.pairs().next().is_some_and(|[(it, _), _]| program[it].variable == *own),
            (SiteKey::Operation(kind, span), Hazard::Fails(site)) => {
                (*kind, *span) == (site.kind, site.span)
            }
            _ => false,
        }
    }

    pub(crate) fn span(&self, program: &Program) -> Span {
        match self {
            SiteKey::Conflict(variable, _) | SiteKey::Gap(variable) => program[*variable].span,
            SiteKey::Operation(_, span) | SiteKey::Unknown(Limit { span, .. }) => *span,
        }
    }
}

impl FindingKey {
    fn pair(a: RuleId, b: RuleId) -> FindingKey {
        FindingKey::Conflict(a.min(b), a.max(b))
    }

    /// One for each pair of rules in a conflict, and otherwise one.
    pub(crate) fn all_of(failure: &Failure) -> Vec<FindingKey> {
        match &failure.cause {
            Cause::Rules(rules) if rules.len() > 1 => {
                let with_later = |(at, &a): (usize, &RuleId)| {
                    rules[at + 1..].iter().map(move |&b| FindingKey::pair(a, b))
                };
                rules.iter().enumerate().flat_map(with_later).collect()
            }
            Cause::Variable(variable) => vec![FindingKey::Gap(*variable)],
            _ => vec![FindingKey::Operation(failure.kind, failure.span)],
        }
    }

    pub(crate) fn site(self, program: &Program) -> SiteKey {
        match self {
            FindingKey::Conflict(rule, _) => {
                SiteKey::Conflict(program[rule].variable, rule.0 / RULES_PER_SITE)
            }
            FindingKey::Gap(variable) => SiteKey::Gap(variable),
            FindingKey::Operation(kind, span) => SiteKey::Operation(kind, span),
        }
    }

    /// The failure as this finding reports it: of a conflict, only its own two rules.
    pub(crate) fn narrow(self, failure: &Failure) -> Failure {
        let mut failure = failure.clone();
        if let (FindingKey::Conflict(a, b), Cause::Rules(rules)) = (self, &mut failure.cause) {
            rules.retain(|rule| [a, b].contains(rule));
        }
        failure
    }
}

/// Where a hazard gives one of the findings that are `wanted`.
pub(crate) fn condition_for(
    terms: &mut Terms,
    condition: Term,
    hazard: &Hazard,
    wanted: impl Fn(FindingKey) -> bool,
) -> Term {
    let Hazard::Fails(site) = hazard else { return condition };
    let conflict = match &site.cause {
        SiteCause::Conflict(conflict) if conflict.is_between_rules() => conflict,
        SiteCause::Conflict(_) => return condition,
        _ if FindingKey::all_of(&site.failure(|_| false)).into_iter().all(&wanted) => {
            return condition;
        }
        _ => return Term::FALSE,
    };
    let is_wanted = |[a, b]: &[(RuleId, Term); 2]| wanted(FindingKey::pair(a.0, b.0));
    if conflict.pairs().all(|pair| is_wanted(&pair)) {
        return condition;
    }
    let clashes = conflict.pairs().filter(is_wanted).map(|[a, b]| terms.and(a.1, b.1));
    let clashes: Vec<Term> = clashes.collect();
    let clash = terms.any(&clashes);
    terms.and(clash, conflict.guard)
}

pub(crate) fn fault(program: &Program, failure: &Failure) -> Fault {
    let locate = |span| program.sources.locate(span);
    let (mut at, mut rules) = (vec![locate(failure.span)], Vec::new());
    let (message, variable) = match &failure.cause {
        Cause::Rules(ids) if !ids.is_empty() => {
            at = ids.iter().map(|&rule| locate(program[rule].consequence)).collect();
            rules = ids.iter().map(|&rule| locate(program[rule].span)).collect();
            let variable = &program[program[ids[0]].variable];
            let count = if ids.len() == 2 { "two".into() } else { ids.len().to_string() };
            (format!("{count} rules for `{}` apply at once", variable.name), Some(variable))
        }
        Cause::Rules(_) => ("two rules apply at once".into(), None),
        Cause::Variable(id) => {
            (format!("no rule for `{}` applies", program[*id].name), Some(&program[*id]))
        }
        Cause::Operation(what) => (what.to_string(), None),
        Cause::Raised(message) => (message.clone(), None),
        Cause::External(message) => (format!("the external function fails: {message}"), None),
    };
    let is_marked = matches!(failure.kind, FailureKind::Assertion | FailureKind::Impossible);
    let annotation = program.annotations.get(&failure.span).filter(|_| is_marked);
    let message = match annotation.and_then(|it| it.message.as_ref()) {
        Some(authors) => format!("{message}: {authors}"),
        None => message,
    };
    let variable = variable.map(|variable| (variable.name.clone(), locate(variable.span)));
    Fault { kind: failure.kind, message, at, rules, variable }
}
