//! From one model of a term to a short conjunction of literals that implies it.

use casuist_core::Number;
use casuist_core::condition::Condition;
use casuist_core::ir::Input;
use casuist_machine::Value;
use casuist_smt::{Answer, Comparison, Domain, Effort, Evaluator, Model, Node, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::addresses::{self, Addresses, Descent};
use super::implicant::{Finder, Implicant};
use crate::merge::Prover;

/// A reason with more literals is not worth the queries that shortening it takes.
const MAX_LITERALS: usize = 120;

/// For a large target, its size times the number of queries about it.
const MAX_QUERIED_NODES: usize = 12_000;

pub(super) struct Cube {
    /// `None` if the reason is not one that a condition on the inputs can state.
    pub condition: Option<Condition>,
    /// The reason as a term: the model meets it, and under the preconditions it implies the target.
    pub term: Term,
    /// The indices of the inputs that it names.
    pub inputs: Vec<usize>,
    /// Whether it gives an input's value in place of a reason that cannot be written.
    pub is_by_example: bool,
}

struct Explainer<'a> {
    prover: &'a mut Prover,
    addresses: Addresses,
    evaluator: Evaluator,
    target: Term,
    given: Term,
    pinned: FxHashSet<Term>,
    queries_left: usize,
}

/// Why `target` holds of a model that meets the preconditions, given that `given` does.
pub(super) fn generalise(
    prover: &mut Prover,
    (inputs, values): (&[Input], &[Value]),
    model: &Model,
    [target, given]: [Term; 2],
    is_large: bool,
) -> Cube {
    let addresses = Addresses::new(&mut prover.cx.terms, inputs, values);
    let mut evaluator = Evaluator::new(model.clone());
    let mut finder =
        Finder { cx: &mut prover.cx, addresses: &addresses, evaluator: &mut evaluator };
    let Implicant { literals, pinned } = finder.implicant(target);
    let size = prover.cx.terms.cone(&[target], |_| false).len();
    let queries_left = if is_large { MAX_QUERIED_NODES / size } else { usize::MAX };
    let mut explainer =
        Explainer { prover, addresses, evaluator, target, given, pinned, queries_left };
    let mut cube = explainer.normalised(&literals);
    if cube.len() <= MAX_LITERALS {
        explainer.shorten(&mut cube);
        explainer.widen(&mut cube);
        explainer.shorten(&mut cube);
        explainer.state_forced_values(&mut cube);
    }
    explainer.conclude(cube)
}

impl Explainer<'_> {
    /// One group of literals for each subject, in the order of the inputs.
    fn normalised(&mut self, cube: &[Term]) -> Vec<Term> {
        let terms = &mut self.prover.cx.terms;
        let together = terms.all(cube);
        let mut cube = terms.conjuncts(together);
        cube.sort_by_key(|&literal| (terms.subject(literal), !literal.is_negated(), literal));
        cube
    }

    /// The cube with the cases and elements that its literals speak of, as a written one implies.
    fn as_written(&mut self, cube: &[Term]) -> Term {
        let mut parts = cube.to_vec();
        for &literal in cube {
            for &unknown in self.prover.cx.terms.support(literal).iter() {
                let descents =
                    self.addresses.get(unknown).into_iter().flat_map(|address| &address.descents);
                parts.extend(descents.map(|descent| descent.exists));
            }
        }
        self.prover.cx.terms.all(&parts)
    }

    fn suffices(&mut self, cube: &[Term]) -> bool {
        let written = self.as_written(cube);
        // What the model lacks cannot be part of the reason, so it must not help to prove one.
        let holds = self.evaluator.holds(&self.prover.cx.terms, written);
        let reason = if holds { written } else { self.prover.cx.terms.all(cube) };
        self.implies_target(reason)
    }

    fn implies_target(&mut self, reason: Term) -> bool {
        let Some(left) = self.queries_left.checked_sub(1) else { return false };
        self.queries_left = left;
        let (goals, near) = ([!self.target, self.given, reason], self.evaluator.model());
        matches!(
            self.prover.roughly(Effort::Brief, |prover| prover.find_near(&goals, near)),
            Answer::Impossible
        )
    }

    /// Drops the literals that are not needed, the least readable first.
    fn shorten(&mut self, cube: &mut Vec<Term>) {
        let mut order = cube.clone();
        let terms = &self.prover.cx.terms;
        order.sort_by_cached_key(|&literal| {
            let is_pin = matches!(terms.node(literal), Node::Compare(Comparison::Equal, ..));
            (
                self.addresses.clause(terms, literal).is_some(),
                !is_pin,
                terms.as_unknown(terms.subject(literal)).is_none(),
                std::cmp::Reverse(terms.subject(literal)),
            )
        });
        // After each success, twice as many are tried at once.
        let (mut rest, mut count) = (&order[..], 1);
        while !rest.is_empty() {
            let (tried, others) = rest.split_at(count.min(rest.len()));
            let fewer: Vec<Term> = cube.iter().copied().filter(|it| !tried.contains(it)).collect();
            if self.suffices(&fewer) {
                (*cube, rest, count) = (fewer, others, count * 2);
            } else if tried.len() == 1 {
                (rest, count) = (others, 1);
            } else {
                count = 1;
            }
        }
    }

    /// Where a relation between unknowns leaves each only one value, says that instead.
    fn state_forced_values(&mut self, cube: &mut Vec<Term>) {
        let terms = &mut self.prover.cx.terms;
        let is_relation = |it: &Term| matches!(terms.node(terms.subject(*it)), Node::Sum(..));
        let (relations, others): (Vec<Term>, Vec<Term>) =
            cube.iter().copied().partition(is_relation);
        let (all, related) = (terms.all(cube), terms.all(&relations));
        let mut values = Vec::new();
        for &unknown in terms.support(related).iter() {
            let value = self.evaluator.number(terms, unknown);
            values.push(terms.compare(Comparison::Equal, unknown, &value));
        }
        if values.len() < 2 || self.queries_left == 0 {
            return;
        }
        let goals = [all, !terms.all(&values)];
        if let Answer::Impossible = self.prover.roughly(Effort::Brief, |it| it.find(&goals)) {
            let forced = self.normalised(&[others, values].concat());
            if forced.len() < cube.len() {
                *cube = forced;
            }
        }
    }

    /// Lets each literal on one unknown allow more cases, or reach a further threshold.
    fn widen(&mut self, cube: &mut Vec<Term>) {
        let thresholds = self.thresholds();
        let mut at = 0;
        while let Some(&literal) = cube.get(at) {
            let terms = &mut self.prover.cx.terms;
            let subject = terms.subject(literal);
            match (
                terms.as_unknown(subject).map(|unknown| unknown.domain),
                terms.node(literal).clone(),
            ) {
                (Some(Domain::Cases(count)), Node::Among(..)) => self.add_cases(cube, at, count),
                (Some(Domain::Cases(_)) | None, _) => {}
                (_, Node::Compare(Comparison::Equal, _, value)) if !literal.is_negated() => {
                    cube[at] = terms.compare(Comparison::AtMost, subject, &value);
                    cube.push(!terms.compare(Comparison::Below, subject, &value));
                    let both = [at, cube.len() - 1];
                    both.into_iter()
                        .for_each(|at| self.move_outward(cube, at, subject, &thresholds));
                }
                (_, Node::Compare(Comparison::AtMost | Comparison::Below, ..)) => {
                    self.move_outward(cube, at, subject, &thresholds);
                }
                _ => {}
            }
            at += 1;
        }
        *cube = self.normalised(cube);
    }

    fn add_cases(&mut self, cube: &mut [Term], at: usize, count: u32) {
        let subject = self.prover.cx.terms.subject(cube[at]);
        for case in 0..count {
            let terms = &mut self.prover.cx.terms;
            let is_case = terms.among(subject, &[case]);
            let wider = terms.or(cube[at], is_case);
            self.try_instead(cube, at, wider);
        }
    }

    /// Moves a bound to the furthest threshold at which the cube still suffices.
    fn move_outward(
        &mut self,
        cube: &mut [Term],
        at: usize,
        subject: Term,
        thresholds: &FxHashMap<Term, Vec<Number>>,
    ) {
        let Node::Compare(Comparison::AtMost | Comparison::Below, _, bound) =
            self.prover.cx.terms.node(cube[at]).clone()
        else {
            return;
        };
        let is_upper = !cube[at].is_negated();
        let zero = [(-1).into(), Number::ZERO];
        let mut further: Vec<&Number> =
            thresholds.get(&subject).into_iter().flatten().chain(&zero).collect();
        further.retain(|&threshold| if is_upper { *threshold > bound } else { *threshold < bound });
        further.sort_by(|a, b| if is_upper { a.cmp(b) } else { b.cmp(a) });
        further.dedup();
        // Each success moves the bound, and the search ends on the last of them.
        let _ = further.partition_point(|threshold| {
            let wider = self.prover.cx.terms.compare(Comparison::AtMost, subject, threshold);
            self.try_instead(cube, at, wider.signed(is_upper))
        });
    }

    fn try_instead(&mut self, cube: &mut [Term], at: usize, wider: Term) -> bool {
        let before = std::mem::replace(&mut cube[at], wider);
        let suffices = before == wider || self.suffices(cube);
        if !suffices {
            cube[at] = before;
        }
        suffices
    }

    /// For each unknown, the constants that the target compares it with.
    fn thresholds(&mut self) -> FxHashMap<Term, Vec<Number>> {
        let terms = &mut self.prover.cx.terms;
        let mut thresholds: FxHashMap<Term, Vec<Number>> = FxHashMap::default();
        for term in terms.cone(&[self.target], |_| false) {
            if let Node::Compare(comparison, subject, bound) = terms.node(term) {
                let just_below = (*comparison == Comparison::Equal).then(|| bound - &Number::ONE);
                thresholds
                    .entry(*subject)
                    .or_default()
                    .extend(just_below.into_iter().chain([bound.clone()]));
            }
        }
        thresholds
    }

    /// The cube for every index of the one element that it speaks of, if that suffices too.
    fn for_any_element(&mut self, cube: &[Term]) -> Option<(Descent, Term)> {
        let together = self.prover.cx.terms.all(cube);
        let support = self.prover.cx.terms.support(together);
        let outermost = |unknown: &Term| {
            let address = self.addresses.get(*unknown)?;
            Some((
                *unknown,
                address.clone(),
                address.descents.iter().find(|d| d.is_element())?.clone(),
            ))
        };
        let members: Vec<_> = support.iter().filter_map(outermost).collect();
        let element = members.first()?.2.clone();
        let members: Vec<_> =
            members.into_iter().filter(|(.., other)| other.from == element.from).collect();
        if members.iter().any(|(.., other)| *other != element) {
            return None;
        }
        let mut variants = Vec::new();
        for index in 0.. {
            let twin = |(unknown, address, _): &(Term, _, _)| {
                Some((*unknown, self.addresses.in_element(address, index)?))
            };
            let Some(mut twins) =
                members.iter().map(twin).collect::<Option<FxHashMap<Term, Term>>>()
            else {
                break;
            };
            let moved: Vec<Term> =
                cube.iter().map(|&l| self.prover.cx.terms.substitute(l, &mut twins)).collect();
            variants.push(self.as_written(&moved));
        }
        let any = self.prover.cx.terms.any(&variants);
        self.implies_target(any).then_some((element, any))
    }

    fn conclude(&mut self, cube: Vec<Term>) -> Cube {
        let together = self.prover.cx.terms.all(&cube);
        let support = self.prover.cx.terms.support(together);
        let mut inputs: Vec<usize> =
            support.iter().filter_map(|&u| Some(self.addresses.get(u)?.input)).collect();
        inputs.sort_unstable();
        inputs.dedup();
        let is_pin = |&literal: &Term| self.pinned.contains(&self.prover.cx.terms.subject(literal));
        let is_by_example = cube.iter().any(is_pin);
        let written = self.as_written(&cube);
        if cube.len() > MAX_LITERALS || !self.evaluator.holds(&self.prover.cx.terms, written) {
            return Cube { condition: None, term: together, inputs, is_by_example };
        }
        let (anywhere, term) = self.for_any_element(&cube).unzip();
        let terms = &self.prover.cx.terms;
        let condition = cube.iter().try_fold(Condition::new(), |mut condition, &literal| {
            let (descents, clause) = self.addresses.clause(terms, literal)?;
            addresses::nest(&mut condition, descents, clause, anywhere.as_slice());
            Some(condition)
        });
        Cube { condition, term: term.unwrap_or(written), inputs, is_by_example }
    }
}
