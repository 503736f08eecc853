//! A term for where two merged versions differ, made as small as proofs about their variables allow.

use std::collections::{BTreeMap, BTreeSet};

use casuist_core::FailureKind;
use casuist_core::ir::Program;
use casuist_machine::{Hazard, Observation, Scalar, Value};
use casuist_smt::{Answer, Effort, Model, Term};
use rustc_hash::FxHashMap;

use super::{Formula, Guarded, Matching, Prover};

/// Once this many variables really differ, those after them are taken to differ too.
const MAX_FAILED_CUTS: usize = 12;

#[derive(Clone)]
pub(super) struct Divergence {
    pub condition: Term,
    /// Where to start looking: an input under which the versions differ as late as was seen.
    pub near: Model,
}

/// Proves variables of the new version equal to the old one's, in order, and puts the old terms in
/// their place, so that what is computed from them becomes the same node again.
///
/// Each equality is proved only for runs that get that far, and so is used only after that point.
struct Cutter<'a> {
    prover: &'a mut Prover,
    matching: &'a Matching,
    old: &'a Formula,
    new: &'a Formula,
    within: Term,
    /// The new version's, rewritten, as far as the cuts have got.
    hazards: Vec<Guarded>,
    equal: FxHashMap<Term, Term>,
    /// That a variable differs, with an input under which it does.
    lead: (Term, Model),
    failed: usize,
}

/// Where the results differ, with no query made.
pub(super) fn uncut(prover: &mut Prover, matching: &Matching, formulas: [&Formula; 2]) -> Term {
    Cutter::new(prover, matching, formulas, Term::TRUE).condition(&formulas[1].hazards)
}

/// Where the results differ, among the inputs that the prover is restricted to and for which
/// `within` holds.
pub(super) fn cut(
    prover: &mut Prover,
    matching: &Matching,
    programs: [&Program; 2],
    [old, new]: [&Formula; 2],
    within: Term,
) -> Divergence {
    let old_reads = reads(programs[0], old);
    let mut new_reads: Vec<_> = reads(programs[1], new).into_iter().collect();
    new_reads.sort_by_key(|(_, (observation, _))| *observation);
    let mut cutter = Cutter::new(prover, matching, [old, new], within);
    let uncut = cutter.condition(&new.hazards);
    for (key, (observation, ours)) in new_reads {
        let Some((_, theirs)) = old_reads.get(&key).filter(|(_, its)| its.len() == ours.len())
        else {
            continue;
        };
        // The gap of this very read is raised just after it is observed.
        cutter.catch_up(new.hazards_before(observation + 1));
        for (&ours, &theirs) in ours.iter().zip(theirs) {
            // A difference in one variable is usually a few steps from one in the results.
            if cutter.finds_difference(ours, theirs)
                && let Some(near) =
                    cutter.prover.local_search(&[cutter.lead.0, uncut], &cutter.lead.1)
            {
                return Divergence { condition: uncut, near };
            }
        }
    }
    cutter.catch_up(new.hazards.len());
    let hazards = std::mem::take(&mut cutter.hazards);
    Divergence { condition: cutter.condition(&hazards), near: cutter.lead.1 }
}

impl<'a> Cutter<'a> {
    fn new(
        prover: &'a mut Prover,
        matching: &'a Matching,
        [old, new]: [&'a Formula; 2],
        within: Term,
    ) -> Cutter<'a> {
        let lead = (Term::TRUE, prover.base().clone());
        let (hazards, equal) = Default::default();
        Cutter { prover, matching, old, new, within, hazards, equal, lead, failed: 0 }
    }

    fn catch_up(&mut self, count: usize) {
        for guarded in &self.new.hazards[self.hazards.len().min(count)..count] {
            let condition = self.prover.cx.terms.substitute(guarded.condition, &mut self.equal);
            self.hazards.push(Guarded { condition, ..guarded.clone() });
        }
    }

    /// Cuts here if the two are proved equal, and moves the lead here if they can differ.
    fn finds_difference(&mut self, ours: Term, theirs: Term) -> bool {
        let terms = &mut self.prover.cx.terms;
        let rewritten = terms.substitute(ours, &mut self.equal);
        let are_alike = terms.node(ours).is_boolean() == terms.node(theirs).is_boolean();
        if rewritten == theirs || self.failed >= MAX_FAILED_CUTS || !are_alike {
            return false;
        }
        let (unequal, (cause, near)) = (!terms.equal(rewritten, theirs), &self.lead);
        let goals = [self.within, unequal];
        let followed = (*cause != Term::TRUE)
            .then(|| self.prover.local_search(&[goals[0], *cause, unequal], near));
        let start = followed.flatten().unwrap_or_else(|| near.clone());
        let effort = self.prover.effort.min(Effort::Low);
        let ask = |prover: &mut Prover| prover.find_avoiding_near(&goals, &self.hazards, &start);
        match self.prover.roughly(effort, ask) {
            Answer::Impossible => {
                self.equal.insert(ours.positive(), theirs.signed(!ours.is_negated()));
                false
            }
            Answer::Possible(model) => {
                (self.lead, self.failed) = ((unequal, model), self.failed + 1);
                true
            }
            Answer::Undecided(_) => {
                // Those after it are harder still, which a first attempt does not wait for.
                self.failed += if self.prover.effort <= Effort::Low { MAX_FAILED_CUTS } else { 1 };
                false
            }
        }
    }

    /// With the cuts so far, and these as the new version's hazards.
    fn condition(&mut self, hazards: &[Guarded]) -> Term {
        let (old, cx) = (self.old, &mut self.prover.cx);
        let same_results =
            self.matching.same_results(cx, &self.new.calls, [&old.results, &self.new.results]);
        let terms = &mut cx.terms;
        // A copy, since the map remembers what it rewrote, and later cuts must still apply there.
        let same_results = terms.substitute(same_results, &mut self.equal.clone());
        let kind = |guarded: &Guarded| {
            if let Hazard::Fails(site) = &guarded.hazard { Some(site.kind) } else { None }
        };
        let conditions = |hazards: &[Guarded], wanted: &dyn Fn(&Guarded) -> bool| -> Vec<Term> {
            hazards
                .iter()
                .filter(|guarded| wanted(guarded))
                .map(|guarded| guarded.condition)
                .collect()
        };
        let both = [&old.hazards[..], hazards];
        let ends = terms.any(&both.map(|hazards| conditions(hazards, &|_| true)).concat());
        let mut differences = vec![terms.and(!ends, !same_results)];
        let kinds: BTreeSet<FailureKind> =
            both.iter().copied().flatten().filter_map(kind).collect();
        // `None` stands for being cut off by a bound or by something unknown.
        let mut ends_in = |hazards: &[Guarded], wanted: Option<FailureKind>| {
            let step = |rest, guarded: &Guarded| {
                terms.choose(guarded.condition, (kind(guarded) == wanted).into(), rest)
            };
            hazards.iter().rfold(Term::FALSE, step)
        };
        let cut_off = both.map(|hazards| ends_in(hazards, None));
        let endings: Vec<[Term; 2]> = kinds
            .into_iter()
            .map(|wanted| both.map(|hazards| ends_in(hazards, Some(wanted))))
            .collect();
        differences.extend(endings.into_iter().map(|[ours, theirs]| !terms.equal(ours, theirs)));
        let differs = terms.any(&differences);
        terms.all(&[self.within, differs, !cut_off[0], !cut_off[1]])
    }
}

/// For the nth distinct value that is read from each variable: where it first is, and its terms.
fn reads<'p>(
    program: &'p Program,
    formula: &Formula,
) -> BTreeMap<(&'p str, usize), (usize, Vec<Term>)> {
    fn leaves(value: &Value, found: &mut Vec<Term>) {
        match value {
            Value::Bool(term) if term.as_bool().is_none() => found.push(*term),
            Value::Number(Scalar::Term(term)) => found.push(*term),
            Value::Record(fields) => fields.iter().for_each(|field| leaves(field, found)),
            Value::Variant(variant) => {
                leaves(&Value::Number(variant.case.clone()), found);
                variant.payloads.iter().for_each(|(_, payload)| leaves(payload, found));
            }
            _ => {}
        }
    }
    let mut distinct: FxHashMap<&str, Vec<Vec<Term>>> = FxHashMap::default();
    let mut reads = BTreeMap::new();
    for (index, observation) in formula.trace.iter().enumerate() {
        let Observation::Read { variable, value } = observation else { continue };
        let (name, mut terms) = (program[*variable].name.as_str(), Vec::new());
        leaves(value, &mut terms);
        let known = distinct.entry(name).or_default();
        if !known.contains(&terms) {
            reads.insert((name, known.len()), (index, terms.clone()));
            known.push(terms);
        }
    }
    reads
}
