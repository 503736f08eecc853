//! Deciding a query with the solver, which learns of hard arithmetic only as far as it must.
//!
//! Products, quotients and the calendar start as unknowns with loose facts. All that is added
//! later is true of them, so unsatisfiable is a proof at every stage but the one that fixes
//! factors. A model counts only once the real terms have been evaluated under it.

use casuist_core::{Number, calendar};
use rustc_hash::{FxHashMap, FxHashSet};

use super::repair::Repairer;
use super::session::Allowance;
use super::smtlib::{self, Assertion};
use super::{Effort, Solver, Undecided, months, order};
use crate::{Comparison, Node, Range, Term, Terms};

/// The solver decides a linear query of fewer nodes at once.
const LARGE_QUERY: usize = 200;
/// On a larger query the solver was seen to overrun a brief allowance of steps by a second.
const MAX_BRIEF_NODES: usize = 1500;
const NODES_PER_HARD: usize = 15;
/// Walks are measured in evaluations of the whole query.
const FIRST_WALK: u64 = 60;
const REPAIR_WALK: u64 = 200;
const MAX_WALKED_NODES: u64 = 30_000_000;

struct Query<'a> {
    constraints: &'a [Term],
    allowance: Allowance,
    levels: Vec<Vec<Assertion>>,
    unknowns: Vec<Term>,
    hard: Vec<Term>,
    nodes: usize,
}

impl Solver {
    /// As [`Solver::decide`], with the constraints as they are.
    pub(super) fn decide_whole(
        &mut self,
        terms: &mut Terms,
        constraints: &[Term],
        effort: Effort,
    ) -> Result<bool, Undecided> {
        if self.cores.refute(constraints) {
            return Ok(false);
        }
        let mut query = Query::new(terms, constraints);
        let near = self.evaluator.model().clone();
        if (query.nodes > LARGE_QUERY || !query.hard.is_empty())
            && self.walk(terms, &query, FIRST_WALK)
        {
            return Ok(true);
        }
        // Each stays with a query for longer than the one before it.
        let mut answer = Err(Undecided::GaveUp);
        if effort == Effort::Brief
            && query.nodes + NODES_PER_HARD * query.hard.len() > MAX_BRIEF_NODES
        {
            return answer;
        }
        let stages = [Effort::Low.min(effort), Effort::Normal, Effort::Maximal];
        for stage in stages.into_iter().filter(|&it| Effort::Local < it && it <= effort) {
            self.evaluator.set_model(near.clone());
            query.allowance = stage.allowance();
            answer = self.refine(terms, &mut query, stage);
            if !matches!(answer, Err(Undecided::GaveUp | Undecided::Hung)) {
                break;
            }
            // Lines cost less than the next stage does.
            let lines =
                if stage < effort { Effort::Normal.max(stage).lines() } else { stage.lines() };
            let mut repairer = Repairer { terms, evaluator: &mut self.evaluator, constraints };
            if (!self.session.is_out_of_time() && repairer.search_lines(lines))
                || self.walk(terms, &query, stage.last_walk())
            {
                return Ok(true);
            }
        }
        answer
    }

    fn walk(&mut self, terms: &mut Terms, query: &Query, evaluations: u64) -> bool {
        if self.session.is_out_of_time() {
            return false;
        }
        let mut repairer =
            Repairer { terms, evaluator: &mut self.evaluator, constraints: query.constraints };
        let is_found = repairer.walk((evaluations * query.nodes as u64).min(MAX_WALKED_NODES));
        self.stats.repaired += u64::from(is_found);
        is_found
    }

    fn refine(
        &mut self,
        terms: &mut Terms,
        query: &mut Query,
        stage: Effort,
    ) -> Result<bool, Undecided> {
        for round in 0..stage.refinements() {
            if !self.session.check(terms, &query.levels, query.allowance)? {
                self.cores
                    .add(self.session.core(query.allowance).unwrap_or_default(), query.constraints);
                return Ok(false);
            }
            if self.read_model(terms, query)? {
                return Ok(true);
            }
            let corrections = self.corrections(terms, query)?;
            if corrections.is_empty() {
                return Err(self.session.lose("its model does not meet the query".into()));
            }
            let rough = self.evaluator.model().clone();
            if self.walk(terms, query, REPAIR_WALK) {
                return Ok(true);
            }
            self.evaluator.set_model(rough);
            if round % 4 == 1 && self.holds_with_fixed_factors(terms, query)? {
                return Ok(true);
            }
            query.levels.push(corrections);
        }
        if stage < Effort::Normal {
            return Err(Undecided::GaveUp);
        }
        let exact = query.hard.iter().map(|&term| Assertion::Exact(term)).collect();
        match self.check_with(terms, query, exact)? {
            true if self.read_model(terms, query)? => Ok(true),
            true => Err(self.session.lose("its model does not meet the query".into())),
            false => Ok(false),
        }
    }

    fn check_with(
        &mut self,
        terms: &mut Terms,
        query: &mut Query,
        more: Vec<Assertion>,
    ) -> Result<bool, Undecided> {
        query.levels.push(more);
        let answer = self.session.check(terms, &query.levels, query.allowance);
        query.levels.pop();
        answer
    }

    /// Takes the solver's values for the unknowns, and says whether the constraints really hold.
    fn read_model(&mut self, terms: &Terms, query: &Query) -> Result<bool, Undecided> {
        let values = self.session.values(terms, &query.unknowns, query.allowance)?;
        for (&term, value) in query.unknowns.iter().zip(values) {
            match terms.as_unknown(term) {
                Some(unknown) if unknown.domain.contains(&value) => {
                    self.evaluator.set(unknown, value)
                }
                _ => return Err(self.session.lose("its model does not meet the query".into())),
            }
        }
        Ok(self.evaluator.all_hold(terms, query.constraints))
    }

    /// Facts that rule out the wrong values of hard nodes on which the solver's model rests.
    fn corrections(
        &mut self,
        terms: &mut Terms,
        query: &Query,
    ) -> Result<Vec<Assertion>, Undecided> {
        let with_operands = |&term| terms.node(term).operands().into_iter().chain([term]);
        let mut wanted: Vec<Term> = query.hard.iter().flat_map(with_operands).collect();
        wanted.retain(|&term| terms.as_number(term).is_none());
        let values = self.session.values(terms, &wanted, query.allowance)?;
        let values: FxHashMap<Term, Number> = wanted.into_iter().zip(values).collect();

        self.evaluator.forget();
        query
            .hard
            .iter()
            .for_each(|&term| self.evaluator.suppose(terms, term, values[&term].clone()));
        let mut used = self.evaluator.reasons(terms, query.constraints);
        used.retain(|&term| terms.node(term).is_hard());
        for month in used.clone() {
            if let Node::MonthOf(_) = terms.node(month) {
                used.extend([terms.month_start(month), terms.month_length(month)]);
            }
        }
        used.sort_unstable();
        used.dedup();
        self.evaluator.forget();

        let known = &*terms;
        let value = |term| known.as_number(term).unwrap_or_else(|| &values[&term]).clone();
        let tangent = |&term: &Term| {
            let real = match *known.node(term) {
                Node::Product(a, b) => &value(a) * &value(b),
                Node::Quotient(a, b) => value(a).div_or_zero(&value(b)),
                _ => return None,
            };
            let [a, b] = smtlib::factors(known, term).filter(|_| real != value(term))?;
            let (a, b) = (if a == term { real } else { value(a) }, value(b));
            // Around zero for the other factor, a fact holds for every size of it.
            let bounds = known
                .bounds_of(term)
                .iter()
                .filter(|&bound| bound.cmp(&a) != bound.cmp(&value(term)));
            let mut around: Vec<_> = bounds.map(|bound| (bound.clone(), Number::ZERO)).collect();
            // A rate or a share is often at most one.
            around.extend([(Number::ONE, Number::ZERO), (Number::ZERO, Number::ONE)]);
            around.extend([(a.clone(), Number::ZERO), (Number::ZERO, b.clone()), (a, b)]);
            Some(around.into_iter().map(move |(a, b)| Assertion::Tangent(term, a, b)))
        };
        let mut corrections: Vec<Assertion> = used.iter().filter_map(tangent).flatten().collect();
        corrections.extend(months::corrections(known, &used, &value));
        let mut alike = FxHashMap::default();
        for &term in &used {
            let node = known.node(term);
            let mut operands: Vec<Number> = node.operands().into_iter().map(value).collect();
            if let Node::Product(..) = node {
                operands.sort();
            }
            let twin = *alike.entry((std::mem::discriminant(node), operands)).or_insert(term);
            corrections
                .extend((value(twin) != value(term)).then_some(Assertion::Congruent(twin, term)));
        }
        let value =
            |terms: &Terms, term| terms.as_number(term).unwrap_or_else(|| &values[&term]).clone();
        corrections
            .extend(order::corrections(terms, &used, &value).into_iter().map(Assertion::Holds));
        self.keep_days_of_the_month(terms, &used, &values);
        Ok(corrections)
    }

    /// Moves each date to the month, and the day of the month, that the solver took it to have.
    fn keep_days_of_the_month(
        &mut self,
        terms: &mut Terms,
        hard: &[Term],
        values: &FxHashMap<Term, Number>,
    ) {
        for &month in hard {
            let Node::MonthOf(day) = *terms.node(month) else { continue };
            let offset = &values[&day] - &values[&terms.month_start(month)];
            let meant = &calendar::month_start(&values[&month]) + &offset;
            if let Some(unknown) = terms.as_unknown(day).filter(|it| it.domain.contains(&meant)) {
                self.evaluator.set(unknown, meant);
            }
        }
    }

    /// Looks for a model in which every month, and one factor of every product, keeps its value.
    fn holds_with_fixed_factors(
        &mut self,
        terms: &mut Terms,
        query: &mut Query,
    ) -> Result<bool, Undecided> {
        let mut fixed = Vec::new();
        for &term in &query.hard {
            let Some(factors @ [left, right]) = smtlib::factors(terms, term) else {
                fixed
                    .extend(months::fixed(terms, term, &mut |it| self.evaluator.number(terms, it)));
                continue;
            };
            let [a, b] = factors.map(|factor| self.evaluator.number(terms, factor));
            // The factor that depends on less is the one to fix; a quotient is never fixed itself.
            let fix_left = left != term && terms.support(left).len() < terms.support(right).len();
            let (factor, value) = if fix_left { (left, &a) } else { (right, &b) };
            fixed.push(Assertion::Holds(terms.compare(Comparison::Equal, factor, value)));
            fixed.push(Assertion::Tangent(term, a, b));
        }
        match self.check_with(terms, query, fixed) {
            Ok(true) => self.read_model(terms, query),
            Ok(false) | Err(Undecided::GaveUp) => Ok(false),
            Err(other) => Err(other),
        }
    }
}

/// What the constraints mean, with none of the facts that refinement would add.
pub(super) fn exact_assertions(terms: &mut Terms, constraints: &[Term]) -> Vec<Assertion> {
    let Query { levels, hard, .. } = Query::new(terms, constraints);
    levels.into_iter().flatten().chain(hard.into_iter().map(Assertion::Exact)).collect()
}

impl<'a> Query<'a> {
    fn new(terms: &mut Terms, constraints: &'a [Term]) -> Query<'a> {
        let (mut unknowns, mut hard, mut levels) = (Vec::new(), Vec::new(), Vec::new());
        let mut seen = FxHashSet::default();
        for &constraint in constraints {
            let (mut level, mut facts) = (Vec::new(), vec![constraint]);
            while let Some(fact) = facts.pop() {
                for term in terms.cone(&[fact], |term| seen.contains(&term)) {
                    seen.insert(term);
                    facts.extend(months::day_in_its_month(terms, term));
                    let is_bounded = *terms.range(term) != Range::default();
                    match terms.node(term) {
                        node @ Node::Unknown(_) => {
                            unknowns.push(term);
                            level.extend(
                                (is_bounded && !node.is_boolean())
                                    .then_some(Assertion::Loose(term)),
                            );
                        }
                        node if node.is_hard() => {
                            hard.push(term);
                            level.push(Assertion::Loose(term));
                        }
                        _ => {}
                    }
                }
                level.push(if fact == constraint {
                    Assertion::Constraint(fact)
                } else {
                    Assertion::Holds(fact)
                });
            }
            levels.push(level);
        }
        let allowance = Effort::Low.allowance();
        Query { constraints, allowance, levels, unknowns, hard, nodes: seen.len() }
    }
}
