//! Products of bounded integers, which the solver decides far sooner over bit vectors.

use casuist_core::Number;
use rustc_hash::FxHashMap;

use super::{Assignment, ExactSolver, Query};
use crate::term::SYMBOL;
use crate::{Sort, Term, Terms, Undecided};

const WIDEST: u32 = 40;
/// Integers with no bounds of their own are first tried up to this size, for so many steps.
const SMALL: i64 = 15;
const STEPS_FOR_SMALL: u64 = 1_000_000;

type Answer = Option<Assignment>;

impl ExactSolver {
    /// `None` if the query is not decided in this way.
    pub(super) fn solve_over_bits(
        &mut self,
        terms: &mut Terms,
        query: &Query,
    ) -> Result<Option<Answer>, Undecided> {
        if query.width.is_some() {
            return Ok(None);
        }
        let nodes = terms.cone(&query.roots(), |_| false);
        if !nodes.iter().any(|&node| is_product(terms, node)) {
            return Ok(None);
        }
        if let Some(bounded) = over_bits(terms, query.clone()) {
            return self.optimise(terms, bounded).map(Some);
        }
        let mut small = Query { steps: query.steps.or(Some(STEPS_FOR_SMALL)), ..query.clone() };
        let [low, high] = [-SMALL, SMALL].map(|end| terms.number(end.into()));
        for node in nodes {
            if terms.operands_if(SYMBOL, node).is_some() {
                let within = [[low, node], [node, high]].map(|pair| terms.operate("<=", &pair));
                small.constraints.extend(within.into_iter().flatten());
            }
        }
        let small = over_bits(terms, small).filter(|it| it.objectives.is_empty());
        match small.map(|small| self.solve_as_it_is(terms, &small)) {
            Some(Ok(Some(found))) => Ok(Some(Some(found))),
            Some(Ok(None) | Err(Undecided::GaveUp)) | None => Ok(None),
            Some(Err(why)) => Err(why),
        }
    }

    /// Asks for better and better values, by growing strides. The solver's own way is slower.
    fn optimise(&mut self, terms: &mut Terms, mut query: Query) -> Result<Answer, Undecided> {
        let objectives = std::mem::take(&mut query.objectives);
        let Some(mut best) = self.solve_as_it_is(terms, &query)? else { return Ok(None) };
        let end = crate::term::two_to(query.width.unwrap_or(WIDEST) - 1);
        for (objective, is_large) in objectives {
            let mut stride = Number::ONE;
            loop {
                let value =
                    terms.substitute(objective, &mut best.symbols.iter().copied().collect());
                let value = terms.as_number(value).ok_or(Undecided::GaveUp)?.clone();
                let goal = if is_large { &value + &stride } else { &value - &stride };
                let mut better = query.clone();
                better.constraints.push(at_least_as_good(terms, objective, is_large, &goal)?);
                let is_possible = goal.abs() < end && !better.constraints.contains(&Term::FALSE);
                match is_possible
                    .then(|| self.solve_as_it_is(terms, &better))
                    .transpose()?
                    .flatten()
                {
                    Some(found) => (best, stride) = (found, &stride + &stride),
                    None if stride != Number::ONE => stride = Number::ONE,
                    None => {
                        query
                            .constraints
                            .push(at_least_as_good(terms, objective, is_large, &value)?);
                        break;
                    }
                }
            }
        }
        Ok(Some(best))
    }
}

fn at_least_as_good(
    terms: &mut Terms,
    objective: Term,
    is_large: bool,
    value: &Number,
) -> Result<Term, Undecided> {
    let value = terms.number(value.clone());
    let rising = if is_large { [value, objective] } else { [objective, value] };
    terms.operate("<=", &rising).map_err(|_| Undecided::GaveUp)
}

fn is_product(terms: &Terms, term: Term) -> bool {
    let factors = terms.operands_if("*", term).unwrap_or_default();
    factors.iter().filter(|&&factor| !terms.is_literal(factor)).count() > 1
}

/// An objective must be decided by the constraints' own symbols.
fn over_bits(terms: &mut Terms, query: Query) -> Option<Query> {
    let (conjuncts, nodes) = (query.conjuncts(terms), terms.cone(&query.roots(), |_| false));
    let constrained = terms.cone(&query.constraints, |_| false);
    let count =
        |nodes: &[Term]| nodes.iter().filter_map(|&it| terms.operands_if(SYMBOL, it)).count();
    let width =
        enough_bits(terms, &conjuncts, &nodes).filter(|_| count(&nodes) == count(&constrained))?;
    Some(Query { width: Some(width), logic: Some("QF_BV".into()), ..query })
}

/// A width within which no node overflows, wherever the conjuncts hold. Operands come first.
fn enough_bits(terms: &Terms, conjuncts: &[Term], nodes: &[Term]) -> Option<u32> {
    let whole = |term| terms.as_number(term)?.to_i64().map(i64::unsigned_abs);
    let mut ends: FxHashMap<Term, [Option<u64>; 2]> = FxHashMap::default();
    for &conjunct in conjuncts {
        let compared = ["<=", "<"].iter().find_map(|it| terms.operands_if(it, conjunct));
        if let Some(&[a, b]) = compared {
            let [low, high] = if conjunct.is_negated() { [b, a] } else { [a, b] };
            for (subject, bound, side) in [(high, low, 0), (low, high, 1)] {
                let end = &mut ends.entry(subject).or_default()[side];
                *end = (*end).into_iter().chain(whole(bound)).max();
            }
        }
    }
    let mut sizes: FxHashMap<Term, u64> = FxHashMap::default();
    for &node in nodes {
        let Some(application) = terms.application(node) else {
            if terms.as_number(node).is_some() {
                sizes.insert(node, whole(node)?);
            }
            continue;
        };
        let mut operands = application.operands.iter().filter_map(|it| sizes.get(it).copied());
        let size = match (application.operator, &application.sort) {
            (SYMBOL | "=" | "<" | "<=" | "distinct", Sort::Bool) => continue,
            (SYMBOL, Sort::Integer) => {
                ends.get(&node).and_then(|[low, high]| Some((*low)?.max((*high)?)))?
            }
            ("+" | "-", Sort::Integer) => operands.try_fold(0, u64::checked_add)?,
            ("*", Sort::Integer) => {
                operands.try_fold(1, |all: u64, it| all.checked_mul(it.max(1)))?
            }
            ("ite", Sort::Integer) => operands.max()?,
            _ => return None,
        };
        sizes.insert(node, size);
    }
    let largest = sizes.into_values().max()?;
    Some(u64::BITS - largest.leading_zeros() + 1).filter(|&width| width <= WIDEST)
}
