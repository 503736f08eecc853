//! Terms as SMT-LIB 2 text, and values back from it.
//!
//! A number with a grain is sent as the integer count of its grains, which keeps most queries
//! within integer arithmetic. Hard nodes are declared, not defined: a query states what it needs.

use casuist_core::Number;

use crate::{Comparison, FloatOperation, Node, Term, Terms};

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

/// Something that a query states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Assertion {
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
    pub(super) fn subject(&self) -> Option<Term> {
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

pub(super) struct Writer<'a>(pub &'a Terms);

/// `left * right = result` wherever `guard` holds, in one sort.
struct Multiplication {
    left: String,
    right: String,
    result: String,
    guard: String,
    is_real: bool,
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

/// The two factors that a hard node multiplies, if it does.
pub(super) fn factors(terms: &Terms, term: Term) -> Option<[Term; 2]> {
    match *terms.node(term) {
        Node::Product(a, b) => Some([a, b]),
        Node::Quotient(_, divisor) => Some([term, divisor]),
        _ => None,
    }
}

impl Writer<'_> {
    pub(super) fn name(&self, term: Term) -> String {
        match term {
            Term::TRUE => "true".into(),
            Term::FALSE => "false".into(),
            _ if term.is_negated() => format!("(not t{})", term.index()),
            _ => format!("t{}", term.index()),
        }
    }

    /// The command that names a node whose operands are named; none for a constant.
    pub(super) fn definition(&self, term: Term) -> Option<String> {
        let (node, grain) = (self.0.node(term), self.0.grain(term));
        let sort = match grain {
            _ if node.is_boolean() => "Bool",
            // As its bits, which are easier to read back.
            _ if self.0.is_float(term) && self.0.as_unknown(term).is_some() => "(_ BitVec 64)",
            _ if self.0.is_float(term) => "Float64",
            Some(_) => "Int",
            None => "Real",
        };
        let name = self.name(term);
        let body = match node {
            Node::True | Node::Number(_) | Node::FloatConstant(_) => return None,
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
            _ => return Some(format!("(declare-const {name} {sort})\n")),
        };
        Some(format!("(define-fun {name} () {sort} {body})\n"))
    }

    pub(super) fn formula(&self, assertion: &Assertion) -> String {
        match assertion {
            Assertion::Holds(term) | Assertion::Constraint(term) => self.name(*term),
            Assertion::Text(text) => text.clone(),
            Assertion::Congruent(a, b) => self.congruent(*a, *b),
            Assertion::Loose(term) => self.loose(*term),
            Assertion::Exact(term) => self.exact(*term),
            Assertion::Tangent(term, left, right) => self.tangent(*term, [left, right]),
        }
    }

    fn on_floats(&self, operation: FloatOperation, operands: [Term; 2]) -> String {
        let [a, b] = operands.map(|term| match (self.0.as_float(term), self.0.as_unknown(term)) {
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
        if let Some(value) = self.0.as_number(term) {
            return self.constant(&(value * factor), unit);
        }
        let name = self.name(term);
        match (self.0.grain(term), unit) {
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
            self.constant(bound, self.0.grain(subject))
        )
    }

    /// The floor of `factor * term + offset`.
    fn floor(&self, term: Term, factor: &Number, offset: &Number) -> String {
        let unit = self.0.grain(term).map(|grain| grain.gcd(offset).gcd(&Number::ONE));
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
            self.0.grain(term).is_some_and(|g| !(&g.denominator() * &half).is_integer());
        if never_ties || self.0.range(term).is_non_negative() {
            return up;
        }
        let is_negative = self.compare(Comparison::Below, term, &Number::ZERO);
        format!("(ite {is_negative} (- {}) {up})", self.floor(term, &(-1).into(), &half))
    }

    fn multiplication(&self, term: Term) -> Option<Multiplication> {
        let is_real = self.0.grain(term).is_none();
        let own = |t| if is_real { self.measure(t, &Number::ONE, None) } else { self.name(t) };
        let [left, right] = factors(self.0, term)?.map(own);
        let (result, guard) = match *self.0.node(term) {
            Node::Quotient(dividend, _) => (own(dividend), format!("(not (= {right} 0.0))")),
            _ => (own(term), "true".into()),
        };
        Some(Multiplication { left, right, result, guard, is_real })
    }

    fn loose(&self, term: Term) -> String {
        let (name, range, grain) = (self.name(term), self.0.range(term), self.0.grain(term));
        let steps = |end: &Number, whole: fn(&Number) -> Number| match grain {
            Some(grain) => literal(&whole(&end.div_or_zero(grain)), false),
            None => literal(end, true),
        };
        let low = range.low.iter().map(|low| format!("(<= {} {name})", steps(low, Number::ceil)));
        let high =
            range.high.iter().map(|high| format!("(<= {name} {})", steps(high, Number::floor)));
        // A month starts within three days of where months of the mean length would put it.
        let near = |month| format!("(<= (- 14400) (- (* 4800 {name}) (* 146097 {month})) 14400)");
        let particular = match *self.0.node(term) {
            Node::MonthStart(month) => Some(near(self.whole(month))),
            Node::Product(..) | Node::Quotient(..) => Some(self.tangent(term, [&Number::ZERO; 2])),
            _ => None,
        };
        self.apply("and", low.chain(high).chain(particular))
    }

    fn exact(&self, term: Term) -> String {
        let name = self.name(term);
        match (self.0.node(term), self.multiplication(term)) {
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
            let unit = self.0.grain(x).zip(self.0.grain(y)).map(|(x, y)| x.gcd(y));
            let [x, y] = [x, y].map(|it| self.measure(it, &Number::ONE, unit.as_ref()));
            format!("(= {x} {y})")
        };
        let [ours, theirs] = [a, b].map(|term| self.0.node(term).operands());
        let mut same = self.apply("and", ours.iter().zip(&theirs).map(equal));
        if let Node::Product(..) = self.0.node(a) {
            let crossed = self.apply("and", ours.iter().zip(theirs.iter().rev()).map(equal));
            same = format!("(or {same} {crossed})");
        }
        format!("(=> {same} {})", equal((&a, &b)))
    }

    /// Months that are a constant apart share their remainders, which the solver would not see.
    fn month_length(&self, month: Term) -> String {
        let (base, shift) = match self.0.node(month) {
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
            (self.multiplication(term), factors(self.0, term))
        else {
            return "true".into();
        };
        let Multiplication { left, right, result, guard, is_real } = multiplication;
        let [a, b] = [0, 1].map(|side| match self.0.grain(factors[side]) {
            Some(grain) if !is_real => around[side].div_or_zero(grain).round(),
            _ => around[side].clone(),
        });
        let [ab, a, b] = [-&(&a * &b), a, b].map(|value| literal(&value, is_real));
        let plane = format!("(+ (* {a} {right}) (* {b} {left}) {ab})");
        let signs = format!(
            "(ite (or (= {left} {a}) (= {right} {b})) (= {result} {plane}) \
             (ite (= (< {left} {a}) (< {right} {b})) (> {result} {plane}) (< {result} {plane})))"
        );
        match self.0.node(term) {
            Node::Quotient(..) => format!("(ite {guard} {signs} (= {left} 0.0))"),
            _ => signs,
        }
    }
}

/// The values in a reply to `get-value`, in order, with booleans as zero and one.
pub(super) fn read_values(reply: &str) -> Option<Vec<Number>> {
    let spaced = reply.replace('(', " ( ").replace(')', " ) ");
    let mut tokens = spaced.split_whitespace();
    let mut values = Vec::new();
    (tokens.next()? == "(").then_some(())?;
    while tokens.next()? == "(" {
        tokens.next()?;
        values.push(read_value(&mut tokens, 0)?);
        (tokens.next()? == ")").then_some(())?;
    }
    Some(values)
}

fn read_value<'a>(tokens: &mut impl Iterator<Item = &'a str>, depth: u32) -> Option<Number> {
    match tokens.next()? {
        "true" => Some(Number::ONE),
        "false" => Some(Number::ZERO),
        "(" if depth < 4 => {
            let (operator, first) = (tokens.next()?, read_value(tokens, depth + 1)?);
            let value = match operator {
                "-" => -&first,
                "/" => first.checked_div(&read_value(tokens, depth + 1)?)?,
                _ => return None,
            };
            (tokens.next()? == ")").then_some(value)
        }
        number => match number.split_at_checked(2) {
            Some(("#b", digits)) => in_radix(digits, 2),
            Some(("#x", digits)) => in_radix(digits, 16),
            _ => Number::parse(number),
        },
    }
}

fn in_radix(digits: &str, radix: u32) -> Option<Number> {
    let whole = |value: u32| Number::integer(value.into());
    digits.chars().try_fold(Number::ZERO, |sum, it| {
        Some(&(&sum * &whole(radix)) + &whole(it.to_digit(radix)?))
    })
}

#[cfg(test)]
mod tests {
    use casuist_core::calendar;

    use super::*;

    #[test]
    fn reads_the_values_that_a_solver_writes() {
        let values = read_values("((t1 (- 5))\n (t2 true) (t3 (- (/ 1.0 3.0))))");
        assert_eq!(values, Some(vec![(-5).into(), Number::ONE, Number::fraction(-1, 3)]));
        assert_eq!(read_values("((t1 (root-obj (+ (^ x 2) (- 2)) 1)))"), None);
        assert_eq!(read_values("((t1 1"), None);
    }

    #[test]
    fn the_loose_facts_about_months_hold_over_a_whole_cycle() {
        for month in 0..calendar::MONTHS_PER_CYCLE {
            let start = calendar::month_start(&month.into()).to_i64().unwrap();
            assert!((4800 * start - 146_097 * month).abs() <= 14_400, "month {month}");
        }
    }
}
