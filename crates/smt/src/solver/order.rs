//! Facts about the order of two products, which no tangent plane gives.

use casuist_core::Number;

use crate::{Node, Term, Terms};

/// Pairs are looked at among so many.
const MAX_COMPARED: usize = 40;

/// `left * right = result`, where `guard` holds.
#[derive(Clone, Copy)]
struct Product {
    left: Term,
    right: Term,
    result: Term,
    guard: Term,
}

/// The facts about pairs of these hard nodes that the solver's values break.
pub(super) fn corrections(
    terms: &mut Terms,
    hard: &[Term],
    value: &dyn Fn(&Terms, Term) -> Number,
) -> Vec<Term> {
    let zero = terms.number(Number::ZERO);
    let product = |&term: &Term| match *terms.node(term) {
        Node::Product(left, right) => {
            Some(Product { left, right, result: term, guard: Term::TRUE })
        }
        Node::Quotient(result, right) => {
            Some(Product { left: term, right, result, guard: !terms.equal(right, zero) })
        }
        _ => None,
    };
    let products: Vec<Product> = hard.iter().filter_map(product).take(MAX_COMPARED).collect();
    let mut facts = Vec::new();
    for (position, &ours) in products.iter().enumerate() {
        for &other in &products[..position] {
            let crossed = Product { left: other.right, right: other.left, ..other };
            for (a, b) in [(ours, other), (other, ours), (ours, crossed), (crossed, ours)] {
                facts.extend(shared_factor(terms, a, b, value));
                let [a, b] = [a, b].map(|it| Product { left: it.right, right: it.left, ..it });
                facts.extend(shared_factor(terms, a, b, value));
                facts.extend(both_larger(terms, a, b, value));
            }
        }
    }
    facts.sort_unstable();
    facts.dedup();
    facts
}

/// Two products with one factor in common are ordered as their other factors are, by its sign.
fn shared_factor(
    terms: &mut Terms,
    a: Product,
    b: Product,
    value: &dyn Fn(&Terms, Term) -> Number,
) -> Option<Term> {
    let [factor, x, y, p, q] =
        [a.left, a.right, b.right, a.result, b.result].map(|it| value(terms, it));
    let expected = if factor.is_negative() { y.cmp(&x) } else { x.cmp(&y) };
    if a.left != b.left || factor.is_zero() || expected == p.cmp(&q) {
        return None;
    }
    let zero = terms.number(Number::ZERO);
    let is_less = terms.less(a.right, b.right);
    let mut cases = Vec::new();
    for [below, above, low, high] in
        [[zero, a.left, a.result, b.result], [a.left, zero, b.result, a.result]]
    {
        let (has_sign, follows) = (terms.less(below, above), terms.less(low, high));
        let is_ordered = terms.equal(is_less, follows);
        cases.push(terms.or(!has_sign, is_ordered));
    }
    let holds = terms.all(&cases);
    Some(terms.any(&[!a.guard, !b.guard, holds]))
}

/// Of factors that are not negative, larger ones give a larger product.
fn both_larger(
    terms: &mut Terms,
    a: Product,
    b: Product,
    value: &dyn Fn(&Terms, Term) -> Number,
) -> Option<Term> {
    let zero = terms.number(Number::ZERO);
    let rising = [[zero, a.left], [zero, a.right], [a.left, b.left], [a.right, b.right]];
    let is_rising = |[low, high]: &[Term; 2]| value(terms, *low) <= value(terms, *high);
    if !rising.iter().all(is_rising) || is_rising(&[a.result, b.result]) {
        return None;
    }
    let mut parts: Vec<Term> =
        rising.iter().map(|&[low, high]| !terms.at_most(low, high)).collect();
    parts.extend([!a.guard, !b.guard, terms.at_most(a.result, b.result)]);
    Some(terms.any(&parts))
}
