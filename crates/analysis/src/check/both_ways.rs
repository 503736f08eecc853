//! `check` for dynamic programs, with backward search aimed at the sites that have no finding yet.

use std::cell::RefCell;

use casuist_core::Datum;
use casuist_search::backward::{self, Judge, Replayed, Site};
use casuist_search::{Candidate, Problem};

use super::{Findings, by_narrowing};
use crate::jobs::{Account, lock};
use crate::run::Replay;
use crate::sites::FindingKey;
use crate::{Runner, Strategy};

/// In steps, growing as the turns of forward search do.
const FIRST_TURN: u64 = 10_000;
/// How long to go on for further failures once one is known, beyond a multiple of the work so far.
const FURTHER_WORK: u64 = 3_000_000;

pub(super) fn check(problem: &Problem, findings: &Findings, strategy: Strategy) -> Account {
    let Some(survey) = crate::strategy::survey(problem, strategy) else {
        return by_narrowing::check(problem, findings);
    };
    let runner = Runner::screening(problem.program).into();
    let judge = FailureJudge { findings, runner, news: RefCell::default() };
    let mut backward = backward::Search::new(&survey, &judge);
    let mut forward =
        (strategy != Strategy::Backward).then(|| by_narrowing::Search::new(problem, findings));
    let (mut forward_account, mut turn, mut last_turn) = (None::<Account>, FIRST_TURN, u64::MAX);
    loop {
        if let Some(search) = &mut forward {
            judge.news.take().into_iter().for_each(|site| search.note_found(site));
        }
        if let Some(search) = forward.take_if(|search| search.take_turn()) {
            let account = forward_account.insert(search.into_account());
            if account.doubts.open().is_empty() {
                break;
            }
        }
        let has_ended = backward.advance(turn);
        if !lock(&findings.by_key).is_empty() {
            last_turn = last_turn.min(FURTHER_WORK + 2 * turn);
        }
        if has_ended && backward.doubts().open().is_empty()
            || forward.is_none() && (has_ended || turn >= last_turn)
            || problem.must_stop()
        {
            break;
        }
        turn += turn / 2;
    }
    let own =
        Account { doubts: backward.doubts(), solver: backward.stats(), counts: backward.counts() };
    // Either search accounts for every site, so the answer is that of the one that leaves less open.
    let mut accounts = vec![own];
    accounts.extend(forward_account.or_else(|| forward.map(|search| unfinished(problem, search))));
    accounts.sort_by_key(|account| account.doubts.open().len());
    let mut best = accounts.remove(0);
    accounts
        .into_iter()
        .for_each(|other| best.absorb(Account { doubts: Default::default(), ..other }));
    best
}

/// The account of a forward search that was cut short, which is no proof.
fn unfinished(problem: &Problem, search: by_narrowing::Search) -> Account {
    let mut account = search.into_account();
    account.doubts.leave_open(problem.program.signature.span, problem.stop_reason());
    account
}

struct FailureJudge<'a> {
    findings: &'a Findings<'a>,
    runner: RefCell<Runner<'a>>,
    /// The failures that forward search has not been told of.
    news: RefCell<Vec<Site>>,
}

impl Judge for FailureJudge<'_> {
    fn replay(&self, stream: Datum, site: Site, max_steps: u64) -> Replayed {
        let mut runner = self.runner.borrow_mut();
        runner.limit_steps(max_steps);
        match runner.replay(Candidate { inputs: vec![stream], calls: Vec::new() }) {
            Replay::Ran(case, Some(failure)) => {
                if !self.findings.record(&case, &failure).is_empty() {
                    self.news.borrow_mut().push((failure.span, failure.kind));
                }
                if self.is_settled(site) { Replayed::Hit } else { Replayed::Missed }
            }
            Replay::Stuck(_) => Replayed::TooLong,
            _ => Replayed::Missed,
        }
    }

    fn is_settled(&self, (span, kind): Site) -> bool {
        lock(&self.findings.by_key).contains_key(&FindingKey::Operation(kind, span))
    }
}
