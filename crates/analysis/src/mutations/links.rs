//! Facts that help the solver to decide a mutated comparison.

use casuist_core::ir::PointId;
use casuist_machine::{Observation, Scalar, Value};
use casuist_search::merge::Encoding;
use casuist_smt::{Domain, Node, Term};

/// Facts that tie the outcome of each mutated comparison to the value of its rounded operand. They
/// hold of every input. A comparison is stated on what lies within the rounding, and without them
/// the solver is slow to see that a rate whose formula changes at a threshold is continuous there.
pub(crate) fn links(encoding: &mut Encoding, points: &[PointId]) -> Term {
    let (cx, mut facts) = (&mut encoding.prover.cx, Vec::new());
    for observation in &encoding.formula.trace {
        let Observation::Operands {
            point,
            left: Value::Number(left),
            right: Value::Number(right),
            ..
        } = observation
        else {
            continue;
        };
        if !points.contains(point) || cx.list_bounds.has_summaries() {
            continue;
        }
        let gap = cx.subtract(left, right);
        let term = cx.term(&gap);
        let is_rounded =
            |part: &Term| matches!(cx.terms.node(*part), Node::Round(_) | Node::Floor(_));
        if is_rounded(&term)
            || matches!(cx.terms.node(term).operands()[..], [part] if is_rounded(&part))
        {
            let named = cx.fresh_number(Domain::Decimal);
            facts.push(cx.equal(&named, &gap));
            for (a, b) in
                [([&named, &Scalar::ZERO], [left, right]), ([&Scalar::ZERO, &named], [right, left])]
            {
                let [ours, theirs] = [a, b].map(|[low, high]| cx.less(low, high));
                facts.push(cx.terms.equal(ours, theirs));
            }
        }
    }
    cx.terms.all(&facts)
}
