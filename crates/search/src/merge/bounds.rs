//! Choosing how long unknown lists may be.

use std::collections::BTreeMap;

use casuist_core::{Datum, Shape};
use casuist_machine::{ListBounds, Observation, Scalar, TermContext, Value};
use casuist_smt::{Node, Term};
use rustc_hash::FxHashSet;

use super::Formula;
use crate::{Problem, Unknowns};

const USUAL_BOUND: u32 = 5;
const LARGEST_COUNT: i64 = 30;

/// `max_list` if it is given. Otherwise five, or one past the largest constant, up to 30, that the
/// list's count is compared with; and no less than the list in the case to start from.
pub fn list_bounds(problem: &Problem, max_list: Option<u32>) -> ListBounds {
    if let Some(length) = max_list {
        return ListBounds::at_most(length);
    }
    let mut by_name = BTreeMap::new();
    let mut raise = |name: &str, to: u32| {
        let bound = by_name.entry(name.to_owned()).or_insert(USUAL_BOUND);
        *bound = to.max(*bound);
    };
    let inputs = &problem.program.signature.inputs;
    for (input, start) in inputs.iter().zip(problem.start) {
        start.iter().for_each(|start| each_list(&input.shape, start, &input.name, &mut raise));
    }
    if inputs.iter().any(|input| input.shape.holds(&|part| matches!(part, Shape::List(_)))) {
        let mut cx = TermContext::default();
        let unknowns = Unknowns::new(&mut cx, problem, true);
        let formula = Formula::new(&mut cx, problem, &unknowns);
        for (count, constant) in
            formula.iter().flat_map(|formula| &formula.trace).filter_map(small_comparison)
        {
            lists_counted(&cx, count).iter().for_each(|name| raise(name, constant + 1));
        }
    }
    ListBounds { usual: Some(USUAL_BOUND), by_name }
}

/// The length of the longest list in the case to start from.
pub(super) fn longest_at_start(problem: &Problem) -> u32 {
    let mut longest = 0;
    for (input, start) in problem.program.signature.inputs.iter().zip(problem.start) {
        let mut note = |_: &str, length: u32| longest = longest.max(length);
        start.iter().for_each(|start| each_list(&input.shape, start, &input.name, &mut note));
    }
    longest
}

fn small_comparison(observation: &Observation) -> Option<(Term, u32)> {
    let Observation::Operands { left: Value::Number(left), right: Value::Number(right), .. } =
        observation
    else {
        return None;
    };
    let ((Scalar::Term(term), Scalar::Known(constant))
    | (Scalar::Known(constant), Scalar::Term(term))) = (left, right)
    else {
        return None;
    };
    let constant =
        constant.floor().to_i64().filter(|constant| (0..=LARGEST_COUNT).contains(constant))?;
    Some((*term, constant as u32))
}

/// The lists whose lengths a number is a plain sum or choice of.
fn lists_counted(cx: &TermContext, count: Term) -> Vec<String> {
    let (mut pending, mut seen, mut names) = (vec![count], FxHashSet::default(), Vec::new());
    while let Some(term) = pending.pop() {
        match cx.terms.node(term) {
            _ if !seen.insert(term) => {}
            Node::Unknown(unknown) => {
                names.extend(cx.list_names.get(&unknown.index).cloned());
                pending.extend(cx.range_counted_by(term));
            }
            Node::Choose(_, a, b) => pending.extend([a, b]),
            Node::Sum(parts, _) => {
                let plain = parts.iter().filter(|(factor, _)| factor.abs() <= 1.into());
                pending.extend(plain.map(|(_, part)| part));
            }
            _ => {}
        }
    }
    names
}

fn each_list(shape: &Shape, datum: &Datum, name: &str, visit: &mut impl FnMut(&str, u32)) {
    match (shape, datum) {
        (Shape::List(element), Datum::List(data)) => {
            visit(name, data.len() as u32);
            let name = element.name_as_element_of(name);
            data.iter().for_each(|datum| each_list(element, datum, &name, visit));
        }
        (_, Datum::Record(data)) => {
            for (field, datum) in shape.fields().iter().zip(data) {
                each_list(&field.shape, datum, &format!("{name}.{}", field.name), visit);
            }
        }
        (_, Datum::Variant(case, Some(payload))) => {
            if let Some(Some(shape)) = shape.payloads().get(*case as usize) {
                each_list(shape, payload, name, visit);
            }
        }
        _ => {}
    }
}
