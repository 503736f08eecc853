//! The operators of the solver's theories, which solver-aided programs apply.

use casuist_core::Number;
use rustc_hash::FxHashSet;

use super::Writer;
use crate::term::{SYMBOL, two_to};
use crate::{Application, Sort, Term, Terms};

pub(in crate::solver) fn is_quantifier(application: &Application) -> bool {
    matches!(application.operator, "forall" | "exists")
}

/// The nodes under `roots`, operands first. Of what a quantifier holds, only its free symbols.
pub(in crate::solver) fn free_cone(terms: &Terms, roots: &[Term]) -> Vec<Term> {
    let (mut seen, mut pending) = (FxHashSet::default(), roots.to_vec());
    while let Some(term) = pending.pop().map(Term::positive) {
        if !seen.insert(term) {
            continue;
        }
        let operands = terms.node(term).operands();
        match operands.split_last() {
            Some((&body, bound)) if terms.application(term).is_some_and(is_quantifier) => {
                let is_free = |node: &Term| {
                    terms.operands_if(SYMBOL, *node).is_some() && !bound.contains(node)
                };
                pending.extend(free_cone(terms, &[body]).into_iter().filter(is_free));
            }
            _ => pending.extend(operands),
        }
    }
    let mut cone: Vec<Term> = seen.into_iter().collect();
    cone.sort_unstable();
    cone
}

impl Writer<'_> {
    pub(in crate::solver) fn objective(&self, term: Term, is_large: bool) -> String {
        // The solver takes a bit vector to be unsigned.
        let objective = match (self.width, self.terms.sort(term)) {
            (Some(width), Sort::Integer | Sort::Real) => {
                format!("(bvadd {} (_ bv{} {width}))", self.name(term), two_to(width - 1))
            }
            _ => self.name(term),
        };
        format!("({} {objective})\n", if is_large { "maximize" } else { "minimize" })
    }

    /// None for a symbol.
    pub(super) fn application(&self, application: &Application) -> Option<String> {
        match application.operator {
            SYMBOL => None,
            _ if is_quantifier(application) => self.quantified(application),
            _ => Some(self.applied(application)),
        }
    }

    fn list(&self, operands: &[Term], sort: &Sort) -> String {
        operands.iter().map(|&it| self.in_sort(it, sort)).collect::<Vec<_>>().join(" ")
    }

    /// The nodes of the body are named again within it, since they may depend on what is bound.
    fn quantified(&self, application: &Application) -> Option<String> {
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
