//! Two versions merged in one term store, where what did not change is the same node.

use casuist_machine::TermContext;
use casuist_search::{Candidate, Formula, Problem, Prover, Unknowns};
use casuist_smt::{Answer, Effort, Term, Undecided};

use rustc_hash::FxHashMap;

use super::Versions;
use super::divergence::{Divergence, differs};
use crate::ladder::{Merged, Missing, merge, restrict, unknown_behaviour};

pub(super) struct Pair {
    pub prover: Prover,
    pub formulas: [Formula; 2],
    pub unknowns: [Unknowns; 2],
    /// Where only one version accepts the input.
    one_sided: Term,
    /// For each goal so far, where it holds and the versions differ.
    differs: FxHashMap<Term, Divergence>,
}

impl Merged for Pair {
    type Subject<'a> = &'a Versions<'a>;

    fn new(
        Versions { problems, matching }: &Versions,
        mut cx: TermContext,
    ) -> Result<Pair, Missing> {
        let unknowns = matching.unknowns(&mut cx, problems);
        let old = merge(Formula::new(&mut cx, &problems[0], &unknowns[0]), &cx)?;
        let new =
            merge(Formula::after(&old.applications, &mut cx, &problems[1], &unknowns[1]), &cx)?;
        let (mut accepted, only_old): (Vec<Term>, Vec<Term>) =
            old.accepted.iter().partition(|a| new.accepted.contains(a));
        let only_new: Vec<Term> =
            new.accepted.iter().copied().filter(|a| !old.accepted.contains(a)).collect();
        let [by_old, by_new] = [only_old, only_new].map(|conditions| cx.terms.all(&conditions));
        accepted.push(cx.terms.or(by_old, by_new));
        let mut prover = Prover::new(cx, &problems[1], &unknowns[1]);
        restrict(&mut prover, &new, &accepted)?;
        let one_sided = prover.cx.terms.or(!by_old, !by_new);
        Ok(Pair {
            prover,
            formulas: [old, new],
            unknowns,
            one_sided,
            differs: FxHashMap::default(),
        })
    }

    fn prover(&mut self) -> &mut Prover {
        &mut self.prover
    }
}

impl Pair {
    /// Built anew for each goal, since under it more of the two versions is the same.
    pub(super) fn differs(&mut self, versions: &Versions, goal: Term) -> Divergence {
        let known = self.differs.entry(goal).or_insert_with(|| {
            let (programs, formulas) =
                (versions.problems.map(|it| it.program), self.formulas.each_ref());
            let results = differs(&mut self.prover, &versions.matching, programs, formulas, goal);
            Divergence {
                condition: self.prover.cx.terms.or(self.one_sided, results.condition),
                ..results
            }
        });
        known.clone()
    }

    /// Looks for an input on which the versions differ, and the goal holds.
    pub(super) fn find(&mut self, versions: &Versions, goal: Term) -> Answer {
        let Divergence { condition, near } = self.differs(versions, goal);
        let goals = [goal, condition];
        match self.prover.find_near(&goals, &near) {
            Answer::Undecided(Undecided::GaveUp) => {
                self.prover.effort = Effort::Maximal;
                let answer = self.prover.find_near(&goals, &near);
                self.prover.effort = Effort::Normal;
                answer
            }
            answer => answer,
        }
    }

    /// Why not finding a difference would show nothing, if there is a reason.
    pub(super) fn doubt(&mut self) -> Option<String> {
        self.formulas.iter().find_map(|formula| unknown_behaviour(&mut self.prover, formula))
    }

    pub(super) fn candidate(&mut self, problem: &Problem, side: usize) -> Candidate {
        let Prover { cx, evaluator, .. } = &mut self.prover;
        self.unknowns[side].candidate(problem, &cx.terms, evaluator, &self.formulas[1].applications)
    }
}
