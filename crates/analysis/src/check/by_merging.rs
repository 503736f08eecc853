//! Deciding every failure site of a merged program: a replayed witness, or a proof.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, OnceLock};

use casuist_core::ir::Program;
use casuist_machine::Limit;
use casuist_search::merge::{Chance, Decision, Encoding, Encodings, Guarded, ListBound};
use casuist_search::{Evidence, Problem, Proof};
use casuist_smt::{Effort, Model, Undecided};

use super::causes;
use super::examples::{Chooser, Lead};
use super::{Findings, IdleRules, plain_inputs};
use crate::question::{Question, undecided};
use crate::queue::{Queue, lock};
use crate::replay::Replay;
use crate::sites::{FindingKey, SiteKey, condition_for};
use crate::{Error, Runner};

/// In nodes. Past this, a proof for all lengths or a longer list takes the solver seconds.
const LARGE_GUARD: usize = 400;

enum Job {
    /// The cheap attempts: a proof for any length, or a witness with short lists.
    Try(SiteKey),
    Decide(SiteKey, Effort),
}

#[derive(Default)]
struct Shared {
    /// Every site, with the evidence that there is no other.
    sites: OnceLock<(Vec<SiteKey>, Evidence)>,
    jobs: Queue<Job>,
    /// For each site, that it has no finding but those recorded.
    decided: Mutex<BTreeMap<SiteKey, Evidence>>,
    leads: Queue<Lead>,
}

/// Why a search of one site in one encoding may have missed something.
enum Doubt {
    Solver(Undecided),
    Other(String),
}

struct Checker<'s, 'a> {
    problem: Problem<'a>,
    findings: &'s Findings<'a>,
    shared: &'s Shared,
    runner: Runner<'a>,
}

/// With `idle`, also explains the findings and looks for rules that never give a value.
pub(super) fn check<'a>(
    question: &mut Question<'a>,
    findings: &Findings<'a>,
    idle: Option<&IdleRules>,
) -> Result<Evidence, Error> {
    let (problem, shared) = (question.problem, Shared::default());
    for (key, case) in plain_inputs::failures(problem, findings) {
        shared.leads.push(Lead { key, case, bound: ListBound::Short, model: Model::default() });
    }
    question.on_each_thread(|encodings| {
        let runner = Runner::screening(problem.program);
        let mut checker = Checker { problem, findings, shared: &shared, runner };
        checker.decide_sites(encodings);
        if let Some(idle) = idle {
            let mut chooser =
                Chooser { findings, norms: findings.norms.clone(), runner: &mut checker.runner };
            encodings
                .get(ListBound::Short)
                .into_iter()
                .for_each(|it| chooser.norms.heed_comparisons(it));
            while let Some(lead) = shared.leads.pop() {
                encodings.events_to_explain = findings.count();
                causes::explain(encodings, &mut chooser, lead);
            }
            idle.look(encodings);
        }
    })?;
    let (sites, evidence) = shared.sites.get().cloned().expect("the sites are listed first");
    let mut decided = lock(&shared.decided);
    let unsettled = sites.iter().filter(|site| !is_settled(findings, site));
    Ok(unsettled.fold(evidence, |evidence, site| {
        let open = || Evidence::open(&problem, site.span(problem.program), problem.stop_reason());
        evidence.and(decided.remove(site).unwrap_or_else(open))
    }))
}

/// Whether the site has its one finding. A conflict may always have another pair.
fn is_settled(findings: &Findings, site: &SiteKey) -> bool {
    match *site {
        SiteKey::Gap(variable) => findings.has(FindingKey::Gap(variable)),
        SiteKey::Operation(kind, span) => findings.has(FindingKey::Operation(kind, span)),
        SiteKey::Conflict(..) | SiteKey::Unknown(_) => false,
    }
}

/// Each time that a run may fail at the site with a finding that is wanted.
pub(super) fn chances(
    encoding: &mut Encoding,
    program: &Program,
    site: &SiteKey,
    is_wanted: impl Fn(FindingKey) -> bool,
) -> Vec<Chance> {
    let hazards = encoding.formula.hazards.iter().enumerate();
    let at_site = hazards.filter(|(_, it)| site.has(program, &it.hazard));
    let is_wanted = |key: FindingKey| key.site(program) == *site && is_wanted(key);
    let chance = |(index, Guarded { condition, hazard, .. }): (usize, &Guarded)| Chance {
        guard: condition_for(&mut encoding.prover.cx.terms, *condition, hazard, is_wanted),
        hazards_before: index,
    };
    at_site.map(chance).collect()
}

impl Checker<'_, '_> {
    fn decide_sites(&mut self, encodings: &mut Encodings) {
        let (sites, _) = self.shared.sites.get_or_init(|| self.sites(encodings));
        self.shared.jobs.seed(|| {
            self.problem.monitor.begin(Some(sites.len()));
            sites.iter().cloned().map(Job::Try).collect()
        });
        while let Some(job) = self.shared.jobs.pop().filter(|_| !self.problem.must_stop()) {
            match self.work_on(encodings, job) {
                Some(next) => self.shared.jobs.push(next),
                None => self.problem.monitor.advance(),
            }
        }
    }

    fn sites(&self, encodings: &mut Encodings) -> (Vec<SiteKey>, Evidence) {
        let program = self.problem.program;
        // Short lists may leave out a site that longer ones get to.
        let widest =
            if encodings.get(ListBound::Any).is_ok() { ListBound::Any } else { ListBound::Full };
        let (bound, evidence) = match encodings.get(widest) {
            Ok(encoding) => (widest, encoding.has_every_hazard()),
            Err(why) => {
                (ListBound::Short, Evidence::open(&self.problem, program.signature.span, why))
            }
        };
        let hazards = encodings.get(bound).into_iter().flat_map(|it| &it.formula.hazards);
        let mut seen = BTreeSet::new();
        let sites = hazards.flat_map(|guarded| SiteKey::all_of(program, &guarded.hazard));
        (sites.filter(|site| seen.insert(site.clone())).collect(), evidence)
    }

    /// Gives what is still to be done for the site.
    fn work_on(&mut self, encodings: &mut Encodings, job: Job) -> Option<Job> {
        let (Job::Try(site) | Job::Decide(site, _)) = &job;
        if is_settled(self.findings, site) {
            return None;
        }
        let evidence = match job {
            Job::Try(_) if encodings.is_exact() => {
                return Some(Job::Decide(site.clone(), Effort::Normal));
            }
            Job::Try(_) => {
                // Most failures are a few steps from the usual input.
                let _ = self.search(encodings, ListBound::Short, site, Effort::Local);
                if is_settled(self.findings, site) {
                    return None;
                }
                match self.prove_at_any_size(encodings, site, Effort::Brief) {
                    Some(proof) => proof.into(),
                    None => {
                        let _ = self.search(encodings, ListBound::Short, site, Effort::Normal);
                        // With its pairs found, a conflict may now be shown to have no other.
                        let is_conflict = matches!(site, SiteKey::Conflict(..));
                        let again = || self.prove_at_any_size(encodings, site, Effort::Brief);
                        match is_conflict.then(again).flatten() {
                            Some(proof) => proof.into(),
                            None => return Some(Job::Decide(site.clone(), Effort::Normal)),
                        }
                    }
                }
            }
            Job::Decide(_, effort) => match self.search(encodings, ListBound::Full, site, effort) {
                _ if is_settled(self.findings, site) => return None,
                Ok(bounded) if !bounded.conditions().bounds.is_empty() => {
                    self.beyond_bounds(encodings, site, bounded)
                }
                Ok(evidence) => evidence,
                Err(Doubt::Solver(Undecided::GaveUp)) if effort < Effort::Maximal => {
                    return Some(Job::Decide(site.clone(), Effort::Maximal));
                }
                Err(doubt) => {
                    let why = match doubt {
                        Doubt::Solver(why) => undecided(&self.problem, why),
                        Doubt::Other(why) => why,
                    };
                    let own = Limit { span: site.span(self.problem.program), reason: why };
                    let full = encodings.get(ListBound::Full).ok();
                    let grown = full.and_then(|it| it.prover.cx.summarised_loop.clone());
                    let is_named = matches!(site, SiteKey::Unknown(_)) || self.problem.must_stop();
                    let Limit { span, reason } = grown.filter(|_| !is_named).unwrap_or(own);
                    Evidence::open(&self.problem, span, reason)
                }
            },
        };
        lock(&self.shared.decided).insert(site.clone(), evidence);
        None
    }

    /// Tries to do better than a claim for short lists: a proof for all, or a longer witness.
    fn beyond_bounds(
        &mut self,
        encodings: &mut Encodings,
        site: &SiteKey,
        bounded: Evidence,
    ) -> Evidence {
        let mut tried = ListBound::Full;
        loop {
            // A broken entry gains little from a dear search about its other sites.
            if self.findings.count() > 0 && self.size_of(encodings, site) > LARGE_GUARD {
                return bounded;
            }
            // With further pairs found, a conflict may now be shown to have no other.
            if let Some(proof) = self.prove_at_any_size(encodings, site, Effort::Normal) {
                return proof.into();
            }
            let known = self.findings.count();
            while self.findings.count() == known {
                let ask = |encoding: &mut Encoding, goals: &[_]| {
                    let news = self.news(encoding, site);
                    encoding.decide_chances(&news, goals)
                };
                let Some(longer) = encodings.lengthen(tried, &ask) else { return bounded };
                tried = longer;
                match self.search(encodings, longer, site, Effort::Low) {
                    Ok(evidence) if evidence.proof().is_some_and(|it| !it.is_bounded()) => {
                        return evidence;
                    }
                    Ok(_) if !is_settled(self.findings, site) => {}
                    _ => return bounded,
                }
            }
        }
    }

    fn size_of(&self, encodings: &mut Encodings, site: &SiteKey) -> usize {
        let Ok(encoding) = encodings.get(ListBound::Full) else { return 0 };
        let guards: Vec<_> = self.news(encoding, site).iter().map(|it| it.guard).collect();
        encoding.prover.cx.terms.cone(&guards, |_| false).len()
    }

    /// Where the site gives a finding that is not yet known.
    fn news(&self, encoding: &mut Encoding, site: &SiteKey) -> Vec<Chance> {
        chances(encoding, self.problem.program, site, |key| !self.findings.has(key))
    }

    fn prove_at_any_size(
        &self,
        encodings: &mut Encodings,
        site: &SiteKey,
        effort: Effort,
    ) -> Option<Proof> {
        let summarised = encodings.get(ListBound::Any).ok()?;
        let news = self.news(summarised, site);
        summarised.roughly(effort, |it| it.decide_chances(&news, &[])).into_proof()
    }

    /// Records every finding that the site has in one encoding.
    fn search(
        &mut self,
        encodings: &mut Encodings,
        bound: ListBound,
        site: &SiteKey,
        effort: Effort,
    ) -> Result<Evidence, Doubt> {
        let encoding = encodings.get(bound).map_err(|why| Doubt::Other(why.to_string()))?;
        encoding.prover.effort = effort;
        let result = self.search_in(encoding, bound, site);
        encoding.prover.effort = Effort::Normal;
        result
    }

    fn search_in(
        &mut self,
        encoding: &mut Encoding,
        bound: ListBound,
        site: &SiteKey,
    ) -> Result<Evidence, Doubt> {
        let (mut goals, mut doubt) = (Vec::new(), None);
        let mut news = self.news(encoding, site);
        loop {
            let model = match encoding.decide_chances(&news, &goals) {
                Decision::Found(model) => model,
                Decision::Refuted(evidence) => return doubt.map_or(Ok(evidence), Err),
                Decision::Undecided(why) => return Err(Doubt::Solver(why)),
            };
            if let SiteKey::Unknown(limit) = site {
                return Err(Doubt::Other(limit.reason.clone()));
            }
            let replay = self.runner.replay(encoding.candidate(&self.problem, None));
            if let Replay::Ran(case, Some(failure)) = &replay {
                for (key, case) in self.findings.record(case, failure) {
                    self.shared.leads.push(Lead { key, case, bound, model: model.clone() });
                }
            }
            let hazards = &encoding.formula.hazards;
            let first = hazards.iter().position(|guarded| encoding.prover.holds(guarded.condition));
            news = self.news(encoding, site);
            let is_missed =
                |it: &Chance| Some(it.hazards_before) == first && encoding.prover.holds(it.guard);
            if news.iter().any(is_missed) {
                // The input may rest on what an external function answers: look for one that does not.
                let made = encoding.external_call_made(self.problem.program);
                goals.push(!made.ok_or_else(|| Doubt::Other(replay.doubt()))?);
                doubt = Some(Doubt::Other(replay.doubt()));
            }
        }
    }
}
