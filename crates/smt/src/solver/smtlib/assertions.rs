//! What a query states: its constraints, and facts about the hard nodes, which are only declared.

use casuist_core::Number;

use super::{Writer, literal};
use crate::{Node, Term, Terms};

/// Something that a query states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::solver) enum Assertion {
    Holds(Term),
    /// One of the query's own constraints, which the solver can name as a reason.
    Constraint(Term),
    /// Linear facts that are true of an unknown or a hard node whatever its operands.
    Loose(Term),
    /// The definition of a hard node.
    Exact(Term),
    /// The linear facts that are true of a product around one value of each factor.
    Tangent(Term, Number, Number),
    /// Two hard nodes of one kind, which the query names, are equal if their operands are.
    Congruent(Term, Term),
    /// A formula over nodes that the query already names.
    Text(String),
}

impl Assertion {
    /// The node that must be named before this is stated.
    pub(in crate::solver) fn subject(&self) -> Option<Term> {
        match *self {
            Assertion::Holds(term)
            | Assertion::Constraint(term)
            | Assertion::Loose(term)
            | Assertion::Exact(term)
            | Assertion::Tangent(term, ..) => Some(term),
            Assertion::Congruent(..) | Assertion::Text(_) => None,
        }
    }
}

/// `left * right = result` wherever `guard` holds, in one sort.
struct Multiplication {
    left: String,
    right: String,
    result: String,
    guard: String,
    is_real: bool,
}

/// The two factors that a hard node multiplies, if it does.
pub(in crate::solver) fn factors(terms: &Terms, term: Term) -> Option<[Term; 2]> {
    match *terms.node(term) {
        Node::Product(a, b) => Some([a, b]),
        Node::Quotient(_, divisor) => Some([term, divisor]),
        _ => None,
    }
}

impl Writer<'_> {
    pub(in crate::solver) fn formula(&self, assertion: &Assertion) -> String {
        match assertion {
            Assertion::Holds(term) | Assertion::Constraint(term) => self.name(*term),
            Assertion::Text(text) => text.clone(),
            Assertion::Congruent(a, b) => self.congruent(*a, *b),
            Assertion::Loose(term) => self.loose(*term),
            Assertion::Exact(term) => self.exact(*term),
            Assertion::Tangent(term, left, right) => self.tangent(*term, [left, right]),
        }
    }

    fn multiplication(&self, term: Term) -> Option<Multiplication> {
        let is_real = self.terms.grain(term).is_none();
        let own = |t| if is_real { self.measure(t, &Number::ONE, None) } else { self.name(t) };
        let [left, right] = factors(self.terms, term)?.map(own);
        let (result, guard) = match *self.terms.node(term) {
            Node::Quotient(dividend, _) => (own(dividend), format!("(not (= {right} 0.0))")),
            _ => (own(term), "true".into()),
        };
        Some(Multiplication { left, right, result, guard, is_real })
    }

    fn loose(&self, term: Term) -> String {
        let (name, range, grain) =
            (self.name(term), self.terms.range(term), self.terms.grain(term));
        let steps = |end: &Number, whole: fn(&Number) -> Number| match grain {
            Some(grain) => literal(&whole(&end.div_or_zero(grain)), false),
            None => literal(end, true),
        };
        let low = range.low.iter().map(|low| format!("(<= {} {name})", steps(low, Number::ceil)));
        let high =
            range.high.iter().map(|high| format!("(<= {name} {})", steps(high, Number::floor)));
        // A month starts within three days of where months of the mean length would put it.
        let near = |month| format!("(<= (- 14400) (- (* 4800 {name}) (* 146097 {month})) 14400)");
        let particular = match *self.terms.node(term) {
            Node::MonthStart(month) => Some(near(self.whole(month))),
            Node::Product(..) | Node::Quotient(..) => Some(self.tangent(term, [&Number::ZERO; 2])),
            _ => None,
        };
        self.apply("and", low.chain(high).chain(particular))
    }

    fn exact(&self, term: Term) -> String {
        let name = self.name(term);
        match (self.terms.node(term), self.multiplication(term)) {
            (_, Some(Multiplication { left, right, result, guard, .. })) => {
                format!("(=> {guard} (= {result} (* {left} {right})))")
            }
            (&Node::MonthStart(month), _) => {
                format!("(= {name} (month-start {}))", self.whole(month))
            }
            (&Node::MonthLength(month), _) => format!("(= {name} {})", self.month_length(month)),
            _ => "true".into(),
        }
    }

    fn congruent(&self, a: Term, b: Term) -> String {
        let equal = |(&x, &y): (&Term, &Term)| {
            let unit = self.terms.grain(x).zip(self.terms.grain(y)).map(|(x, y)| x.gcd(y));
            let [x, y] = [x, y].map(|it| self.measure(it, &Number::ONE, unit.as_ref()));
            format!("(= {x} {y})")
        };
        let [ours, theirs] = [a, b].map(|term| self.terms.node(term).operands());
        let mut same = self.apply("and", ours.iter().zip(&theirs).map(equal));
        if let Node::Product(..) = self.terms.node(a) {
            let crossed = self.apply("and", ours.iter().zip(theirs.iter().rev()).map(equal));
            same = format!("(or {same} {crossed})");
        }
        format!("(=> {same} {})", equal((&a, &b)))
    }

    /// Months that are a constant apart share their remainders, which the solver would not see.
    fn month_length(&self, month: Term) -> String {
        let (base, shift) = match self.terms.node(month) {
            Node::Sum(parts, shift) if shift.to_i64().is_some() => {
                let parts =
                    parts.iter().map(|(by, part)| self.measure(*part, by, Some(&Number::ONE)));
                (self.apply("+", parts), shift.to_i64().unwrap_or(0))
            }
            _ => (self.whole(month), 0),
        };
        let is = |period: i64, rest: i64| {
            format!("(= (mod {base} {period}) {})", (rest - shift % period).rem_euclid(period))
        };
        let short = [3, 5, 8, 10].map(|rest| is(12, rest)).join(" ");
        let is_leap = format!("(and {} (or (not {}) {}))", is(48, 1), is(1200, 1), is(4800, 1));
        format!("(ite {} (ite {is_leap} 29 28) (ite (or {short}) 30 31))", is(12, 1))
    }

    /// The sign of `(left - a) * (right - b)`, multiplied out.
    fn tangent(&self, term: Term, around: [&Number; 2]) -> String {
        let (Some(multiplication), Some(factors)) =
            (self.multiplication(term), factors(self.terms, term))
        else {
            return "true".into();
        };
        let Multiplication { left, right, result, guard, is_real } = multiplication;
        let [a, b] = [0, 1].map(|side| match self.terms.grain(factors[side]) {
            Some(grain) if !is_real => around[side].div_or_zero(grain).round(),
            _ => around[side].clone(),
        });
        let [ab, a, b] = [-&(&a * &b), a, b].map(|value| literal(&value, is_real));
        let plane = format!("(+ (* {a} {right}) (* {b} {left}) {ab})");
        let signs = format!(
            "(ite (or (= {left} {a}) (= {right} {b})) (= {result} {plane}) \
             (ite (= (< {left} {a}) (< {right} {b})) (> {result} {plane}) (< {result} {plane})))"
        );
        match self.terms.node(term) {
            Node::Quotient(..) => format!("(ite {guard} {signs} (= {left} 0.0))"),
            _ => signs,
        }
    }
}

#[cfg(test)]
mod tests {
    use casuist_core::calendar;

    #[test]
    fn the_loose_facts_about_months_hold_over_a_whole_cycle() {
        for month in 0..calendar::MONTHS_PER_CYCLE {
            let start = calendar::month_start(&month.into()).to_i64().unwrap();
            assert!((4800 * start - 146_097 * month).abs() <= 14_400, "month {month}");
        }
    }
}
