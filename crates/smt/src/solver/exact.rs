//! Asking the solver about [`crate::Application`]s, with no model of our own to start from.

mod finite;

use casuist_core::Number;
use rustc_hash::FxHashSet;

use super::connection::Connection;
use super::smtlib::{self, Assertion, Writer, free_cone, is_quantifier};
use super::{SolverSetup, Undecided, refutation};
use crate::term::{SYMBOL, two_to};
use crate::{Sort, Term, Terms};

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub constraints: Vec<Term>,
    /// The first matters most. Each with whether it is to be large.
    pub objectives: Vec<(Term, bool)>,
    /// If set, every number is a signed bit vector of this width.
    pub width: Option<u32>,
    pub logic: Option<String>,
    /// If set, the solver gives up after so many of its own steps.
    pub steps: Option<u64>,
}

impl Query {
    fn roots(&self) -> Vec<Term> {
        self.constraints
            .iter()
            .chain(self.objectives.iter().map(|(term, _)| term))
            .copied()
            .collect()
    }

    fn script(&self, terms: &Terms, nodes: &[Term], constraints: &[Term]) -> String {
        let assertions: Vec<_> = constraints.iter().copied().map(Assertion::Holds).collect();
        Writer { terms, width: self.width }.script(nodes, &assertions)
    }

    fn conjuncts(&self, terms: &mut Terms) -> Vec<Term> {
        self.constraints.iter().flat_map(|&it| terms.conjuncts(it)).collect()
    }
}

/// Values, as constant terms, for what a query names.
#[derive(Clone, Debug, Default)]
pub struct Assignment {
    pub symbols: Vec<(Term, Term)>,
    /// For each application of an unknown function: the function, the arguments, and the result.
    pub calls: Vec<Vec<Term>>,
}

/// The process starts when a query first needs it.
pub struct ExactSolver {
    connection: Connection,
    /// What the process holds from the last query, if another may build on that.
    held: Option<Held>,
}

#[derive(Default)]
struct Held {
    logic: Option<String>,
    defined: FxHashSet<Term>,
    asserted: FxHashSet<Term>,
}

impl ExactSolver {
    pub fn new(setup: SolverSetup) -> ExactSolver {
        ExactSolver { connection: Connection::new(setup), held: None }
    }

    /// `None` if the constraints cannot hold.
    pub fn solve(
        &mut self,
        terms: &mut Terms,
        query: &Query,
    ) -> Result<Option<Assignment>, Undecided> {
        if query.constraints.contains(&Term::FALSE) {
            return Ok(None);
        }
        if query.roots().iter().all(|&root| terms.is_literal(root)) {
            return Ok(Some(Assignment::default()));
        }
        let answer = match self.solve_over_bits(terms, query)? {
            Some(answer) => answer,
            None => self.solve_as_it_is(terms, query)?,
        };
        if let (None, Some(refutations)) = (&answer, &self.connection.setup.solvers.refutations) {
            let nodes = free_cone(terms, &query.constraints);
            let script = query.script(terms, &nodes, &query.constraints);
            refutations.keep(&format!("{}{script}(check-sat)\n", refutation::HEADER));
        }
        Ok(answer)
    }

    fn solve_as_it_is(
        &mut self,
        terms: &mut Terms,
        query: &Query,
    ) -> Result<Option<Assignment>, Undecided> {
        let script = self.script(terms, query);
        let is_satisfiable = self.connection.check(&script, None)?;
        is_satisfiable.then(|| self.assignment(terms, query)).transpose()
    }

    /// A program that lists solutions asks again and again with one constraint more. The solver is
    /// then told only what is new, and keeps what it has learnt. With bit vectors it is faster afresh.
    fn script(&mut self, terms: &mut Terms, query: &Query) -> String {
        let mut constraints = query.conjuncts(terms);
        constraints.sort_unstable();
        constraints.dedup();
        let objectives = query.objectives.iter().map(|(term, _)| *term);
        let roots: Vec<Term> = constraints.iter().copied().chain(objectives).collect();
        let mut nodes = free_cone(terms, &roots);
        let is_plain = query.objectives.is_empty()
            && (query.width, query.steps) == (None, None)
            && nodes.iter().all(|&it| is_plain_arithmetic(terms, it));
        let is_implied = |held: &Held| {
            held.logic == query.logic
                && held.asserted.iter().all(|it| constraints.binary_search(it).is_ok())
        };
        let held = self
            .held
            .take()
            .filter(|held| is_plain && self.connection.is_open() && is_implied(held));
        let mut script = if held.is_some() {
            String::new()
        } else {
            smtlib::fresh_start(query.steps.unwrap_or(0), query.logic.as_deref())
        };
        let mut held = held.unwrap_or(Held { logic: query.logic.clone(), ..Held::default() });
        nodes.retain(|&it| held.defined.insert(it));
        constraints.retain(|&it| held.asserted.insert(it));
        self.held = is_plain.then_some(held);
        script += &query.script(terms, &nodes, &constraints);
        let writer = Writer { terms, width: query.width };
        script.extend(
            query.objectives.iter().map(|&(term, is_large)| writer.objective(term, is_large)),
        );
        script + "(check-sat)\n"
    }

    fn assignment(&mut self, terms: &mut Terms, query: &Query) -> Result<Assignment, Undecided> {
        let (mut symbols, mut calls) = (Vec::new(), Vec::new());
        for term in free_cone(terms, &query.roots()) {
            match terms.application(term) {
                Some(it) if it.operator == SYMBOL && !matches!(it.sort, Sort::Function(_)) => {
                    symbols.push(term)
                }
                Some(it) if it.operator == "app" => {
                    calls.push([&it.operands[..], &[term]].concat())
                }
                _ => {}
            }
        }
        let wanted: Vec<Term> =
            symbols.iter().chain(calls.iter().flat_map(|call| &call[1..])).copied().collect();
        let wanted: Vec<Term> = wanted.into_iter().filter(|&it| !terms.is_literal(it)).collect();
        let reply = if wanted.is_empty() {
            "()".into()
        } else {
            self.connection.ask(&smtlib::get_values(&wanted), None)?
        };
        let mut numbers = smtlib::read_values(&reply).ok_or(Undecided::Irrational)?.into_iter();
        let mut value_of = |term: Term| match terms.is_literal(term) {
            true => Ok(term),
            false => numbers
                .next()
                .map(|it| constant(terms, term, it, query.width))
                .ok_or(Undecided::GaveUp),
        };
        let symbols =
            symbols.into_iter().map(|it| Ok((it, value_of(it)?))).collect::<Result<_, _>>()?;
        for part in calls.iter_mut().flat_map(|call| &mut call[1..]) {
            *part = value_of(*part)?;
        }
        Ok(Assignment { symbols, calls })
    }
}

/// The value of `term`, given the number that the solver has for it without its negation.
fn constant(terms: &mut Terms, term: Term, number: Number, width: Option<u32>) -> Term {
    match (terms.sort(term), width) {
        (Sort::Bool, _) => Term::from(number.is_zero() == term.is_negated()),
        (Sort::Bits(width), _) => terms.bits(&number, width),
        (_, Some(width)) if number >= two_to(width - 1) => terms.number(&number - &two_to(width)),
        _ => terms.number(number),
    }
}

fn is_plain_arithmetic(terms: &Terms, term: Term) -> bool {
    !matches!(terms.sort(term), Sort::Bits(_))
        && !terms.application(term).is_some_and(is_quantifier)
}
