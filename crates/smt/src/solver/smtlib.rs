//! Terms as SMT-LIB 2 text.
//!
//! A number with a grain is sent as the integer count of its grains, which keeps most queries
//! within integer arithmetic. Hard nodes are declared, not defined: a query states what it needs.

mod applications;
mod assertions;
mod reply;

use std::fmt::Write;

use casuist_core::Number;

use crate::term::two_to;
use crate::{Comparison, FloatOperation, Node, Sort, Term, Terms};
pub(super) use applications::{free_cone, is_quantifier};
pub(super) use assertions::{Assertion, factors};
pub(super) use reply::read_values;

pub(super) const OPTIONS: &str = "\
(set-option :global-declarations true)
(set-option :produce-models true)
(set-option :produce-unsat-cores true)
(set-logic ALL)
";

/// Years are counted from March, so that the leap day comes last.
pub(super) const CALENDAR: &str = "\
(define-fun month-start ((month Int)) Int
 (let ((y (div (- month 2) 12)) (m (mod (- month 2) 12)))
  (+ 60 (* 365 y) (div y 4) (- (div y 100)) (div y 400) (div (+ (* 153 m) 2) 5))))
";

/// Bounds each later `check-sat`; zero lifts the bound.
pub(super) fn step_limit(steps: u64) -> String {
    format!("(set-option :reproducible-resource-limit {steps})\n")
}

/// Asks for the values of named nodes.
pub(super) fn get_values(terms: &[Term]) -> String {
    let names: Vec<String> = terms.iter().map(|term| format!("t{}", term.index())).collect();
    format!("(get-value ({}))\n", names.join(" "))
}

/// Starts a script that has no stack to keep.
pub(super) fn fresh_start(steps: u64, logic: Option<&str>) -> String {
    let logic = logic.map_or(String::new(), |logic| format!("(set-logic {logic})\n"));
    format!("(reset)\n(set-option :produce-models true)\n{}{logic}", step_limit(steps))
}

pub(super) struct Writer<'a> {
    pub terms: &'a Terms,
    /// If set, every number is a signed bit vector of this width.
    pub width: Option<u32>,
}

pub(super) fn literal(value: &Number, is_real: bool) -> String {
    let size = value.abs();
    let text = match (is_real, size.is_integer()) {
        (false, _) => size.to_string(),
        (true, true) => format!("{size}.0"),
        (true, false) => format!("(/ {}.0 {}.0)", size.numerator(), size.denominator()),
    };
    if value.is_negative() { format!("(- {text})") } else { text }
}

pub(super) fn integer(value: &Number) -> String {
    literal(value, false)
}

fn scaled(factor: &Number, text: String, is_real: bool) -> String {
    if *factor == Number::ONE { text } else { format!("(* {} {text})", literal(factor, is_real)) }
}

impl<'a> Writer<'a> {
    pub(super) fn new(terms: &'a Terms) -> Writer<'a> {
        Writer { terms, width: None }
    }

    /// Commands that name the nodes, operands first, and then state the assertions.
    pub(super) fn script(&self, nodes: &[Term], assertions: &[Assertion]) -> String {
        let mut script: String = nodes.iter().filter_map(|&node| self.definition(node)).collect();
        for assertion in assertions {
            let _ = writeln!(script, "(assert {})", self.formula(assertion));
        }
        script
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

    fn sort(&self, sort: &Sort) -> String {
        match (sort, self.width) {
            (Sort::Bool, _) => "Bool".into(),
            (&Sort::Bits(width), _) | (_, Some(width)) => format!("(_ BitVec {width})"),
            (Sort::Integer, _) => "Int".into(),
            _ => "Real".into(),
        }
    }

    /// The command that names a node whose operands are named; none for a constant.
    fn definition(&self, term: Term) -> Option<String> {
        if self.terms.is_literal(term) || self.terms.as_float(term).is_some() {
            return None;
        }
        let (name, sort) = (self.name(term), self.terms.sort(term));
        let written = match self.terms.grain(term) {
            // As its bits, which are easier to read back.
            _ if self.terms.is_float(term) && self.terms.as_unknown(term).is_some() => {
                self.sort(&Sort::Bits(64))
            }
            _ if self.terms.is_float(term) => "Float64".into(),
            Some(_) if sort != Sort::Bool => "Int".into(),
            _ => self.sort(&sort),
        };
        Some(match (self.body(term), sort) {
            (Some(body), _) => format!("(define-fun {name} () {written} {body})\n"),
            (None, Sort::Function(sorts)) => {
                let mut sorts: Vec<String> = sorts.iter().map(|sort| self.sort(sort)).collect();
                let result = sorts.pop().unwrap_or_default();
                format!("(declare-fun {name} ({}) {result})\n", sorts.join(" "))
            }
            (None, _) => format!("(declare-const {name} {written})\n"),
        })
    }

    /// None for a node that is only declared, or is a constant.
    fn body(&self, term: Term) -> Option<String> {
        let (node, grain) = (self.terms.node(term), self.terms.grain(term));
        Some(match node {
            Node::Theory(application) if !self.terms.is_literal(term) => {
                self.application(application)?
            }
            Node::Float(operation, a, b) => self.on_floats(*operation, [*a, *b]),
            Node::All(parts) => self.apply("and", parts.iter().map(|&part| self.name(part))),
            Node::Compare(comparison, subject, bound) => self.compare(*comparison, *subject, bound),
            Node::Among(index, bits) => {
                let cases = (0..128).filter(|case| bits >> case & 1 == 1);
                self.apply("or", cases.map(|case| format!("(= {} {case})", self.name(*index))))
            }
            Node::Choose(condition, a, b) => {
                let [a, b] = [a, b].map(|side| self.measure(*side, &Number::ONE, grain));
                format!("(ite {} {a} {b})", self.name(*condition))
            }
            Node::Sum(parts, constant) => {
                let parts = parts.iter().map(|(factor, part)| self.measure(*part, factor, grain));
                let constant = (!constant.is_zero()).then(|| self.constant(constant, grain));
                self.apply("+", parts.chain(constant))
            }
            Node::Floor(a) => self.floor(*a, &Number::ONE, &Number::ZERO),
            Node::Round(a) => self.round(*a),
            _ => return None,
        })
    }

    fn on_floats(&self, operation: FloatOperation, operands: [Term; 2]) -> String {
        let [a, b] =
            operands.map(|term| match (self.terms.as_float(term), self.terms.as_unknown(term)) {
                (Some(constant), _) => format!("((_ to_fp 11 53) #x{:016x})", constant.to_bits()),
                (_, Some(_)) => format!("((_ to_fp 11 53) {})", self.name(term)),
                _ => self.name(term),
            });
        let operator = match operation {
            FloatOperation::Add => "fp.add RNE",
            FloatOperation::Subtract => "fp.sub RNE",
            FloatOperation::Multiply => "fp.mul RNE",
            FloatOperation::Divide => "fp.div RNE",
            FloatOperation::Less => "fp.lt",
            FloatOperation::AtMost => "fp.leq",
            FloatOperation::Equal => "fp.eq",
            FloatOperation::Identical => "=",
            FloatOperation::Negate => return format!("(fp.neg {a})"),
            FloatOperation::Floor => return format!("(fp.roundToIntegral RTN {a})"),
            FloatOperation::IsWhole => {
                return format!(
                    "(and (not (fp.isInfinite {a})) (fp.eq {a} (fp.roundToIntegral RTN {a})))"
                );
            }
        };
        format!("({operator} {a} {b})")
    }

    fn apply(&self, operator: &str, operands: impl Iterator<Item = String>) -> String {
        let operands: Vec<String> = operands.collect();
        match &operands[..] {
            [] => "true".into(),
            [only] => only.clone(),
            _ => format!("({operator} {})", operands.join(" ")),
        }
    }

    fn constant(&self, value: &Number, unit: Option<&Number>) -> String {
        unit.map_or_else(|| literal(value, true), |unit| literal(&value.div_or_zero(unit), false))
    }

    /// `factor * term`, as a count of `unit`, which divides it; or with no unit, as a real.
    fn measure(&self, term: Term, factor: &Number, unit: Option<&Number>) -> String {
        if let Some(value) = self.terms.as_number(term) {
            return self.constant(&(value * factor), unit);
        }
        let name = self.name(term);
        match (self.terms.grain(term), unit) {
            (Some(grain), Some(unit)) => scaled(&(grain * factor).div_or_zero(unit), name, false),
            (Some(grain), None) => scaled(&(grain * factor), format!("(to_real {name})"), true),
            (None, _) => scaled(factor, name, true),
        }
    }

    pub(super) fn whole(&self, term: Term) -> String {
        self.measure(term, &Number::ONE, Some(&Number::ONE))
    }

    fn compare(&self, comparison: Comparison, subject: Term, bound: &Number) -> String {
        let operator = match comparison {
            Comparison::AtMost => "<=",
            Comparison::Below => "<",
            Comparison::Equal => "=",
        };
        format!(
            "({operator} {} {})",
            self.name(subject),
            self.constant(bound, self.terms.grain(subject))
        )
    }

    /// The floor of `factor * term + offset`.
    fn floor(&self, term: Term, factor: &Number, offset: &Number) -> String {
        let unit = self.terms.grain(term).map(|grain| grain.gcd(offset).gcd(&Number::ONE));
        let unit = unit.as_ref();
        let sum =
            format!("(+ {} {})", self.measure(term, factor, unit), self.constant(offset, unit));
        match unit {
            Some(unit) => format!("(div {sum} {})", unit.denominator()),
            None => format!("(to_int {sum})"),
        }
    }

    fn round(&self, term: Term) -> String {
        let half = Number::fraction(1, 2);
        let up = self.floor(term, &Number::ONE, &half);
        // Without an even denominator there is no half to break a tie on.
        let never_ties =
            self.terms.grain(term).is_some_and(|g| !(&g.denominator() * &half).is_integer());
        if never_ties || self.terms.range(term).is_non_negative() {
            return up;
        }
        let is_negative = self.compare(Comparison::Below, term, &Number::ZERO);
        format!("(ite {is_negative} (- {}) {up})", self.floor(term, &(-1).into(), &half))
    }
}
