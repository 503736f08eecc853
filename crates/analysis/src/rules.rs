//! Which rules are exceptions to which, and which of them a suite exercises.

use std::collections::{BTreeMap, BTreeSet};

use casuist_core::Location;
use casuist_core::ir::{Atom, BlockId, Op, PointId, Program, RuleId, VariableId};
use casuist_machine::Observation;

use crate::goals::{Goals, Wanted};
use crate::{Case, Goal, Runner};

/// Rules of equal rank, with the exceptions that take precedence over them.
#[derive(Clone, Debug)]
pub struct Rank<Rule = Location> {
    pub rules: Vec<Rule>,
    pub exceptions: Vec<Rank<Rule>>,
}

/// Every rule of one variable.
#[derive(Clone, Debug)]
pub struct ExceptionTree {
    pub variable: String,
    pub declared: Location,
    pub ranks: Vec<Rank>,
}

impl<Rule> Rank<Rule> {
    /// Its own rules, then those of its exceptions.
    pub fn all_rules(&self) -> Vec<&Rule> {
        self.rules.iter().chain(self.exceptions.iter().flat_map(Rank::all_rules)).collect()
    }
}

/// One for each variable that the entry reaches and the user's files define, in source order.
pub fn exception_trees(program: &Program) -> Vec<ExceptionTree> {
    fn located(program: &Program, ranks: &[Rank<RuleId>]) -> Vec<Rank> {
        let first = |rank: &&Rank<RuleId>| program[rank.rules[0]].span;
        let mut ranks: Vec<_> = ranks.iter().collect();
        ranks.sort_by_key(first);
        let locate = |&rule: &RuleId| program.sources.locate(program[rule].span);
        let convert = |rank: &Rank<RuleId>| Rank {
            rules: rank.rules.iter().map(locate).collect(),
            exceptions: located(program, &rank.exceptions),
        };
        ranks.into_iter().map(convert).collect()
    }
    let mut trees: Vec<_> = ranks_by_variable(program).into_iter().collect();
    trees.retain(|(variable, _)| program.is_users(program[*variable].span));
    trees.sort_by_key(|(variable, _)| program[*variable].span);
    let tree = |(variable, ranks): (VariableId, Vec<Rank<RuleId>>)| ExceptionTree {
        variable: program[variable].name.clone(),
        declared: program.sources.locate(program[variable].span),
        ranks: located(program, &ranks),
    };
    trees.into_iter().map(tree).collect()
}

/// For each case, the rules that apply in a run of it, in source order.
pub fn rules_applied(program: &Program, cases: &[Case]) -> Vec<Vec<Location>> {
    let mut runner = Runner::tracing(program);
    let applied = |case: &Case| {
        let _ = runner.rerun(case, &case.inputs);
        let spans: BTreeSet<_> = outcomes_of_rules(program, runner.trace())
            .filter(|&(rule, applies)| applies && program.is_users(program[rule].span))
            .map(|(rule, _)| program[rule].span)
            .collect();
        spans.into_iter().map(|span| program.sources.locate(span)).collect()
    };
    cases.iter().map(applied).collect()
}

/// The rules that, by these unreachable points of a suite, can never apply.
pub fn rules_ruled_out(program: &Program, unreachable: &[Goal]) -> Vec<Location> {
    let goals = Goals::new(program, Wanted::Rules);
    let key = |goal: &Goal| (goal.at.source.path.clone(), goal.at.start, goal.what.clone());
    let unreachable: BTreeSet<_> = unreachable.iter().map(key).collect();
    let all = (0..goals.len()).map(|goal| goals.describe(program, goal));
    all.filter(|goal| unreachable.contains(&key(goal))).map(|goal| goal.at).collect()
}

/// Each rule that a run tried, in order, with whether its condition held.
pub(crate) fn outcomes_of_rules(
    program: &Program,
    trace: &[Observation],
) -> impl Iterator<Item = (RuleId, bool)> {
    trace.iter().filter_map(|observation| match observation {
        Observation::Took { point, side, .. } => match program[*point].op {
            Op::Rule { rule, .. } | Op::Repeat { rule, .. } => Some((rule, *side == 0)),
            _ => None,
        },
        _ => None,
    })
}

pub(crate) fn ranks_by_variable(program: &Program) -> BTreeMap<VariableId, Vec<Rank<RuleId>>> {
    let size = |ranks: &[Rank<RuleId>]| ranks.iter().flat_map(Rank::all_rules).count();
    let mut whole: BTreeMap<VariableId, Vec<Rank<RuleId>>> = BTreeMap::new();
    for block in program.reachable_blocks() {
        for point in program.points_of(block) {
            let ranks = ranks_at(program, block, point);
            let Some(first) = ranks.first() else { continue };
            // Each part of a variable's tree is the value of some point, and so is all of it.
            let known = whole.entry(program[first.rules[0]].variable).or_default();
            if size(&ranks) > size(known) {
                *known = ranks;
            }
        }
    }
    whole
}

fn ranks_at(program: &Program, block: BlockId, point: PointId) -> Vec<Rank<RuleId>> {
    let of_block = |&inner: &BlockId| ranks_of(program, inner, program[inner].result);
    match &program[point].op {
        Op::Rule { rule, .. } => vec![Rank { rules: vec![*rule], exceptions: Vec::new() }],
        Op::Compete(blocks) => blocks.iter().flat_map(of_block).collect(),
        Op::Otherwise { first, fallback } => {
            let (mut first, fallback) = (ranks_of(program, block, *first), of_block(fallback));
            let mut rules: Vec<RuleId> = fallback.iter().flat_map(|r| r.rules.clone()).collect();
            if first.is_empty() || rules.is_empty() || are_peers(program, &first, &rules) {
                return [first, fallback].concat();
            }
            rules.sort_by_key(|&rule| program[rule].span);
            first.extend(fallback.into_iter().flat_map(|rank| rank.exceptions));
            vec![Rank { rules, exceptions: first }]
        }
        _ => Vec::new(),
    }
}

fn ranks_of(program: &Program, block: BlockId, atom: Atom) -> Vec<Rank<RuleId>> {
    let point = program.points_of(block).rfind(|&point| Atom::Local(program[point].slot) == atom);
    point.map_or_else(Vec::new, |point| ranks_at(program, block, point))
}

/// Rules of one rank that give the same value are tried in turn, so that they never conflict.
fn are_peers(program: &Program, earlier: &[Rank<RuleId>], later: &[RuleId]) -> bool {
    let value = |rule: RuleId| {
        let at = program.sources.locate(program[rule].consequence);
        at.text().split_whitespace().collect::<String>()
    };
    let &[last] = later else { return false };
    let is_peer = |&rule: &RuleId| {
        !program[rule].is_exception || (program[last].is_exception && value(rule) == value(last))
    };
    earlier.iter().all(|rank| rank.exceptions.is_empty() && rank.rules.iter().all(is_peer))
}
