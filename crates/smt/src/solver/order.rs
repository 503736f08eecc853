//! Facts about the order of two products, which no tangent plane gives.

use casuist_core::Number;

use crate::{Node, Term, Terms};

/// Pairs are looked at among so many.
const MAX_COMPARED: usize = 40;

/// A term, with the value that the solver gives it.
#[derive(Clone)]
struct Valued {
    term: Term,
    value: Number,
}

/// `left * right = result`, where `guard` holds.
#[derive(Clone)]
struct Product {
    left: Valued,
    right: Valued,
    result: Valued,
    guard: Term,
}

impl Product {
    fn crossed(&self) -> Product {
        Product { left: self.right.clone(), right: self.left.clone(), ..self.clone() }
    }
}

/// The facts about pairs of these hard nodes that the solver's values break.
pub(super) fn corrections(
    terms: &mut Terms,
    hard: &[Term],
    value: &dyn Fn(&Terms, Term) -> Number,
) -> Vec<Term> {
    let zero = terms.number(Number::ZERO);
    let product = |&term: &Term| {
        let (parts, guard) = match *terms.node(term) {
            Node::Product(left, right) => ([left, right, term], Term::TRUE),
            Node::Quotient(result, right) => ([term, right, result], !terms.equal(right, zero)),
            _ => return None,
        };
        let [left, right, result] = parts.map(|term| Valued { term, value: value(terms, term) });
        Some(Product { left, right, result, guard })
    };
    let products: Vec<Product> = hard.iter().filter_map(product).take(MAX_COMPARED).collect();
    let both_ways: Vec<Product> =
        products.iter().flat_map(|it| [it.clone(), it.crossed()]).collect();
    let mut facts = Vec::new();
    for (position, ours) in both_ways.iter().enumerate() {
        for (_, other) in both_ways.iter().enumerate().filter(|(at, _)| at / 2 != position / 2) {
            facts.extend(shared_factor(terms, ours, other));
            facts.extend(closer_together(terms, ours, other));
            facts.extend(both_larger(terms, ours, other).filter(|_| position % 2 == 0));
        }
        let mut shares = both_ways.iter().filter(|it| it.left.term == ours.left.term);
        if shares.clone().count() > 1 && shares.next().is_some_and(|it| std::ptr::eq(it, ours)) {
            facts.extend(shares_of_a_whole(terms, ours, shares));
        }
    }
    facts.sort_unstable();
    facts.dedup();
    facts
}

/// The products of one factor add up to that factor just when the other factors add up to one.
fn shares_of_a_whole<'a>(
    terms: &mut Terms,
    first: &Product,
    others: impl Iterator<Item = &'a Product>,
) -> Vec<Term> {
    let mut total = first.clone();
    for other in others {
        for (sum, part) in [(&mut total.right, &other.right), (&mut total.result, &other.result)] {
            *sum = Valued { term: terms.add(sum.term, part.term), value: &sum.value + &part.value };
        }
        total.guard = terms.and(total.guard, other.guard);
    }
    let whole = Product {
        left: first.left.clone(),
        right: Valued { term: terms.number(Number::ONE), value: Number::ONE },
        result: first.left.clone(),
        guard: Term::TRUE,
    };
    let facts = [shared_factor(terms, &total, &whole), shared_factor(terms, &whole, &total)];
    facts.into_iter().flatten().collect()
}

/// Two products with one factor in common are ordered as their other factors are, by its sign.
fn shared_factor(terms: &mut Terms, a: &Product, b: &Product) -> Option<Term> {
    let (factor, x, y) = (&a.left.value, &a.right.value, &b.right.value);
    let expected = if factor.is_negative() { y.cmp(x) } else { x.cmp(y) };
    if a.left.term != b.left.term
        || factor.is_zero()
        || expected == a.result.value.cmp(&b.result.value)
    {
        return None;
    }
    let (zero, factor) = (terms.number(Number::ZERO), a.left.term);
    let (is_less, p, q) = (terms.less(a.right.term, b.right.term), a.result.term, b.result.term);
    let mut cases = Vec::new();
    for [below, above, low, high] in [[zero, factor, p, q], [factor, zero, q, p]] {
        let (has_sign, follows) = (terms.less(below, above), terms.less(low, high));
        let is_ordered = terms.equal(is_less, follows);
        cases.push(terms.or(!has_sign, is_ordered));
    }
    let holds = terms.all(&cases);
    Some(terms.any(&[!a.guard, !b.guard, holds]))
}

/// A shared factor of at most one brings the other factors no further apart.
fn closer_together(terms: &mut Terms, a: &Product, b: &Product) -> Option<Term> {
    let apart = &a.right.value - &b.right.value;
    if a.left.term != b.left.term
        || a.left.value > Number::ONE
        || apart.is_negative()
        || &a.result.value - &b.result.value <= apart
    {
        return None;
    }
    let [before, after] =
        [[&a.right, &b.right], [&a.result, &b.result]].map(|[a, b]| terms.subtract(a.term, b.term));
    let one = terms.number(Number::ONE);
    let cases = [
        terms.less(one, a.left.term),
        terms.less(a.right.term, b.right.term),
        terms.at_most(after, before),
    ];
    Some(terms.any(&[&cases[..], &[!a.guard, !b.guard]].concat()))
}

/// Of factors that are not negative, larger ones give a larger product.
fn both_larger(terms: &mut Terms, a: &Product, b: &Product) -> Option<Term> {
    let zero = &Valued { term: terms.number(Number::ZERO), value: Number::ZERO };
    let rising = [[zero, &a.left], [zero, &a.right], [&a.left, &b.left], [&a.right, &b.right]];
    if rising.iter().any(|[low, high]| low.value > high.value) || a.result.value <= b.result.value {
        return None;
    }
    let mut parts: Vec<Term> =
        rising.iter().map(|[low, high]| !terms.at_most(low.term, high.term)).collect();
    parts.extend([!a.guard, !b.guard, terms.at_most(a.result.term, b.result.term)]);
    Some(terms.any(&parts))
}
