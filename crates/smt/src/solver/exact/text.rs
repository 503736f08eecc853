//! A [`Query`] as SMT-LIB 2.

use std::fmt::Write;

use casuist_core::Number;

use super::Query;
use crate::solver::smtlib::literal;
use crate::term::{SYMBOL, two_to};
use crate::{Application, Node, Sort, Term, Terms};

pub(super) struct Text<'a> {
    pub terms: &'a mut Terms,
    pub width: Option<u32>,
}

fn is_quantifier(application: &Application) -> bool {
    matches!(application.operator, "forall" | "exists")
}

/// The nodes under `roots`, operands first. Of what a quantifier holds, only its free symbols.
pub(super) fn free_cone(terms: &mut Terms, roots: &[Term]) -> Vec<Term> {
    let mut all = terms.cone(roots, |_| false);
    let quantifiers: Vec<Term> = all
        .iter()
        .copied()
        .filter(|&it| terms.application(it).is_some_and(is_quantifier))
        .collect();
    if !quantifiers.is_empty() {
        let outside = terms.cone(roots, |it| quantifiers.contains(&it));
        let is_bound = |term: Term| {
            quantifiers.iter().any(|&it| {
                terms.node(it).operands().split_last().is_some_and(|it| it.1.contains(&term))
            })
        };
        let is_free_symbol = |term| {
            terms.application(term).is_some_and(|it| it.operator == SYMBOL) && !is_bound(term)
        };
        let is_outermost = |term: &Term| {
            roots.iter().any(|it| it.positive() == *term)
                || outside
                    .iter()
                    .any(|&it| terms.node(it).operands().iter().any(|it| it.positive() == *term))
        };
        all.retain(|term| {
            outside.contains(term)
                || is_free_symbol(*term)
                || quantifiers.contains(term) && is_outermost(term)
        });
    }
    all
}

pub(super) fn is_plain_arithmetic(terms: &Terms, term: Term) -> bool {
    !matches!(terms.sort(term), Sort::Bits(_))
        && !terms.application(term).is_some_and(is_quantifier)
}

pub(super) fn fresh_start(query: &Query) -> String {
    let limit = crate::solver::smtlib::step_limit(query.steps.unwrap_or(0));
    let mut script = format!("(reset)\n(set-option :produce-models true)\n{limit}");
    query.logic.iter().for_each(|logic| _ = writeln!(script, "(set-logic {logic})"));
    script
}

impl Text<'_> {
    pub(super) fn write(
        &mut self,
        script: &mut String,
        nodes: &[Term],
        constraints: &[Term],
        objectives: &[(Term, bool)],
    ) {
        for &term in nodes {
            let (name, sort) = (self.name(term), self.terms.sort(term));
            let _ = match (self.body(term), &sort) {
                _ if self.terms.is_literal(term) => Ok(()),
                (Some(body), _) => {
                    writeln!(script, "(define-fun {name} () {} {body})", self.sort(&sort))
                }
                (None, Sort::Function(sorts)) => {
                    let mut sorts: Vec<String> = sorts.iter().map(|it| self.sort(it)).collect();
                    let result = sorts.pop().unwrap_or_default();
                    writeln!(script, "(declare-fun {name} ({}) {result})", sorts.join(" "))
                }
                (None, _) => writeln!(script, "(declare-const {name} {})", self.sort(&sort)),
            };
        }
        constraints.iter().for_each(|&it| _ = writeln!(script, "(assert {})", self.name(it)));
        for &(term, is_large) in objectives {
            // The solver takes a bit vector to be unsigned.
            let objective = match (self.width, self.terms.sort(term)) {
                (Some(width), Sort::Integer | Sort::Real) => {
                    format!("(bvadd {} (_ bv{} {width}))", self.name(term), two_to(width - 1))
                }
                _ => self.name(term),
            };
            let _ = writeln!(
                script,
                "({} {objective})",
                if is_large { "maximize" } else { "minimize" }
            );
        }
        script.push_str("(check-sat)\n");
    }

    fn sort(&self, sort: &Sort) -> String {
        match (sort, self.width) {
            (Sort::Bool, _) => "Bool".into(),
            (&Sort::Bits(width), _) | (_, Some(width)) => format!("(_ BitVec {width})"),
            (Sort::Integer, _) => "Int".into(),
            _ => "Real".into(),
        }
    }

    pub(super) fn name(&self, term: Term) -> String {
        self.in_sort(term, &self.terms.sort(term))
    }

    fn in_sort(&self, term: Term, wanted: &Sort) -> String {
        let bits = |value: &Number, width| {
            let wraps = value.truncate().div_or_zero(&two_to(width)).floor();
            format!("(_ bv{} {width})", &value.truncate() - &(&wraps * &two_to(width)))
        };
        match (self.terms.as_number(term), self.terms.as_bits(term), self.width, wanted) {
            (Some(number), _, Some(width), _) | (_, Some(number), _, &Sort::Bits(width)) => {
                bits(number, width)
            }
            (Some(number), ..) => literal(number, *wanted == Sort::Real),
            _ if term.as_bool().is_some() => (term == Term::TRUE).to_string(),
            _ if term.is_negated() => format!("(not t{})", term.index()),
            (.., None, Sort::Real) if self.terms.sort(term) == Sort::Integer => {
                format!("(to_real t{})", term.index())
            }
            _ => format!("t{}", term.index()),
        }
    }

    /// None for a symbol or a constant.
    fn body(&mut self, term: Term) -> Option<String> {
        match self.terms.node(term).clone() {
            Node::All(parts) => Some(format!("(and {})", self.list(&parts, &Sort::Bool))),
            Node::Theory(it) if it.operator == SYMBOL || self.terms.is_literal(term) => None,
            Node::Theory(it) if is_quantifier(&it) => self.quantified(&it),
            Node::Theory(it) => Some(self.applied(&it)),
            _ => None,
        }
    }

    fn list(&self, operands: &[Term], sort: &Sort) -> String {
        operands.iter().map(|&it| self.in_sort(it, sort)).collect::<Vec<_>>().join(" ")
    }

    /// The nodes of the body are named again within it, since they may depend on what is bound.
    fn quantified(&mut self, application: &Application) -> Option<String> {
        let (&body, bound) = application.operands.split_last()?;
        let bound: String = bound
            .iter()
            .map(|&it| format!("({} {})", self.name(it), self.sort(&self.terms.sort(it))))
            .collect();
        let inner = free_cone(self.terms, &[body]).into_iter();
        let lets: Vec<String> = inner
            .filter_map(|it| Some(format!("(let (({} {})) ", self.name(it), self.body(it)?)))
            .collect();
        Some(format!(
            "({} ({bound}) {}{}{})",
            application.operator,
            lets.concat(),
            self.name(body),
            ")".repeat(lets.len())
        ))
    }

    fn applied(&self, Application { operator, sort, operands, .. }: &Application) -> String {
        let own = |at: usize| self.name(operands[at]);
        let count = |at: usize| {
            self.terms.as_number(operands[at]).and_then(Number::to_i64).unwrap_or(0) as u32
        };
        let first = self.terms.sort(operands[0]);
        let is_real =
            *sort == Sort::Real || operands.iter().any(|&it| self.terms.sort(it) == Sort::Real);
        let all = || self.list(operands, if is_real { &Sort::Real } else { &first });
        let resized = |extension: &str, from: u32, to: u32| match to.checked_sub(from) {
            Some(more) => format!("((_ {extension} {more}) {})", own(0)),
            None => format!("((_ extract {} 0) {})", to - 1, own(0)),
        };
        let quotient =
            || format!("(ite (>= {0} 0) (div {0} {1}) (- (div (- {0}) {1})))", own(0), own(1));
        match (*operator, &first, self.width) {
            ("ite", ..) => format!("(ite {} {})", own(0), self.list(&operands[1..], sort)),
            ("app", Sort::Function(sorts), _) => {
                let arguments = operands[1..]
                    .iter()
                    .zip(sorts.iter())
                    .map(|(&it, sort)| self.in_sort(it, sort));
                format!("({} {})", own(0), arguments.collect::<Vec<_>>().join(" "))
            }
            ("extract", ..) => format!("((_ extract {} {}) {})", count(1), count(2), own(0)),
            ("zero_extend" | "sign_extend", &Sort::Bits(from), _) => {
                resized(operator, from, count(1))
            }
            ("concat", ..) => format!("(concat {} {})", own(0), own(1)),
            ("ubv_to_int", &Sort::Bits(from), Some(width)) => resized("zero_extend", from, width),
            ("sbv_to_int", &Sort::Bits(from), Some(width)) => resized("sign_extend", from, width),
            ("int_to_bv", _, Some(width)) => resized("sign_extend", width, count(1)),
            ("ubv_to_int", ..) => format!("(bv2nat {})", own(0)),
            ("sbv_to_int", &Sort::Bits(from), _) => {
                format!(
                    "(- (bv2nat {0}) (ite (bvslt {0} (_ bv0 {from})) {1} 0))",
                    own(0),
                    two_to(from)
                )
            }
            ("int_to_bv", ..) => format!("((_ int2bv {}) {})", count(1), own(0)),
            ("is_int", _, Some(_)) => "true".into(),
            ("to_int", _, Some(_)) => own(0),
            (_, _, Some(_)) => format!("({} {})", on_bits(operator), all()),
            ("quotient", ..) => quotient(),
            ("remainder", ..) => format!("(- {} (* {} {}))", own(0), own(1), quotient()),
            ("modulo", ..) => {
                format!("(ite (> {1} 0) (mod {0} {1}) (- (mod (- {0}) {1})))", own(0), own(1))
            }
            _ => format!("({operator} {})", all()),
        }
    }
}

fn on_bits(operator: &str) -> &str {
    match operator {
        "+" => "bvadd",
        "*" => "bvmul",
        "-" => "bvneg",
        "/" | "quotient" => "bvsdiv",
        "remainder" => "bvsrem",
        "modulo" => "bvsmod",
        "<" => "bvslt",
        "<=" => "bvsle",
        other => other,
    }
}
