//! Inputs to start from, in which a change is likely to show.

use casuist_core::ir::Signature;
use casuist_core::{Datum, Number, Shape};
use casuist_machine::{Observation, Scalar, Value};
use casuist_search::Candidate;
use casuist_search::merge::{Encoding, Formula};
use casuist_smt::{Answer, Comparison, Domain, Effort, Model, Term, Unknown};
use rustc_hash::FxHashMap;

use crate::figures;

/// The outputs that are asked, one after another, to be positive.
const MOST_OUTPUTS: usize = 12;

/// Where no amount or count among the inputs is negative.
pub(super) fn ordinary(encoding: &mut Encoding, signature: &Signature) -> Term {
    let (cx, all) =
        (&mut encoding.prover.cx, figures::unknowns(signature, &encoding.unknowns.inputs));
    let numbers = all.iter().filter(|it| it.shape != Shape::Date && it.value.known().is_none());
    let each: Vec<Term> = numbers.map(|it| cx.at_most(&Scalar::ZERO, &it.value)).collect();
    cx.terms.all(&each)
}

/// An ordinary input that succeeds, with as many outputs as can be positive or true. A result of
/// zero, as for a household that is not eligible, hides most of the law.
pub(super) fn with_positive_outputs(encoding: &mut Encoding, signature: &Signature) -> Model {
    let mut wishes = vec![ordinary(encoding, signature)];
    let Encoding { prover, formula, .. } = encoding;
    let mut pending: Vec<&Value> = formula.results.iter().take(1).collect();
    while let Some(value) = pending.pop().filter(|_| wishes.len() <= MOST_OUTPUTS) {
        match value {
            Value::Record(parts) => pending.extend(parts.iter().rev()),
            Value::Number(number) => wishes.push(prover.cx.less(&Scalar::ZERO, number)),
            Value::Bool(holds) => wishes.push(*holds),
            _ => {}
        }
    }
    let (mut model, mut granted) = (prover.base().clone(), Vec::new());
    let effort = std::mem::replace(&mut prover.effort, Effort::Low);
    for wish in wishes {
        granted.push(wish);
        match prover.find_avoiding_near(&granted, &formula.hazards, &model) {
            Answer::Possible(better) => model = better,
            _ => _ = granted.pop(),
        }
    }
    prover.effort = effort;
    model
}

/// Where the first variable that the mutation changes has another value.
pub(super) fn infection(encoding: &mut Encoding, mutant: &Formula) -> Option<Term> {
    fn reads(formula: &Formula) -> impl Iterator<Item = &Value> {
        formula.trace.iter().filter_map(|seen| match seen {
            Observation::Read { value, .. } => Some(value),
            _ => None,
        })
    }
    let cx = &mut encoding.prover.cx;
    reads(&encoding.formula).zip(reads(mutant)).find_map(|values| {
        let same = match values {
            (Value::Number(ours), Value::Number(theirs)) if ours != theirs => {
                cx.equal(ours, theirs)
            }
            (Value::Bool(ours), Value::Bool(theirs)) => cx.terms.equal(*ours, *theirs),
            _ => Term::TRUE,
        };
        (same != Term::TRUE).then_some(!same)
    })
}

/// The model with one amount moved so that the goal holds. With all else fixed a product is linear,
/// and the solver finds a tie or a cap at once.
pub(super) fn along_one_amount(
    encoding: &mut Encoding,
    goal: Term,
    model: &Model,
    amount: Unknown,
) -> Option<Model> {
    let (prover, mut values) = (&mut encoding.prover, FxHashMap::default());
    let terms = &mut prover.cx.terms;
    for unknown in terms.unknowns().collect::<Vec<_>>() {
        let (term, value) = (terms.unknown(unknown), model.get(unknown));
        let fixed = match unknown.domain {
            _ if unknown == amount => term,
            Domain::Bool => (!value.is_zero()).into(),
            _ => terms.number(value),
        };
        values.insert(term, fixed);
    }
    let own = terms.unknown(amount);
    let goals = [
        terms.substitute(goal, &mut values),
        !terms.compare(Comparison::AtMost, own, &(-1).into()),
    ];
    let Answer::Possible(found) = prover.roughly(Effort::Low, |it| it.find_near(&goals, model))
    else {
        return None;
    };
    let mut moved = model.clone();
    moved.set(amount, found.get(amount));
    prover.evaluator.set_model(moved.clone());
    Some(moved)
}

/// The amounts that the term's value rests on under the model.
pub(super) fn amounts_read(encoding: &mut Encoding, term: Term, model: &Model) -> Vec<Unknown> {
    let prover = &mut encoding.prover;
    prover.evaluator.set_model(model.clone());
    prover.holds(term);
    let read =
        prover.evaluator.unknowns_read().iter().filter_map(|&it| prover.cx.terms.as_unknown(it));
    read.filter(|it| it.domain == Domain::Amount).collect()
}

/// The candidate with one or two of its amounts moved, by cents or by thousands. `None` if it has none.
pub(super) fn shaken(
    candidate: &Candidate,
    signature: &Signature,
    is_fixed: impl Fn(usize) -> bool,
    random: &mut fastrand::Rng,
) -> Option<Candidate> {
    let mut amounts = figures::of_inputs(signature, &candidate.inputs);
    amounts.retain(|it| it.shape == Shape::Money && !is_fixed(it.path[0]));
    let mut shaken = candidate.clone();
    let moved = |value: &Number, random: &mut fastrand::Rng| {
        let reach = 10_i64.pow(random.u32(2..=6));
        let by = random.i64(-reach..=reach);
        (value + &by.into()).abs()
    };
    for _ in 0..random.u8(1..=2) {
        if let Some(amount) = random.choice(&amounts) {
            figures::set(&mut shaken.inputs, &amount.path, moved(&amount.value, random));
        }
    }
    for argument in shaken.calls.iter_mut().flat_map(|(_, arguments)| arguments) {
        if let Datum::Number(number) = argument {
            *number = moved(number, random);
        }
    }
    (!amounts.is_empty() || !shaken.calls.is_empty()).then_some(shaken)
}
