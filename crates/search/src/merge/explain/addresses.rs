//! Where each unknown lies within the inputs, and literals on them as a [`Condition`].

use casuist_core::Shape;
use casuist_core::condition::{Clause, Condition, InputPath, Root};
use casuist_core::ir::Input;
use casuist_machine::{Scalar, Value};
use casuist_smt::{Node, Term, Terms};
use rustc_hash::FxHashMap;

use super::comparisons;

/// One step into a payload or an element, from a place within the last one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Descent {
    pub from: InputPath,
    /// The case, or the index in the list.
    pub into: u32,
    /// Whether the input has that case or element.
    pub exists: Term,
}

impl Descent {
    pub(super) fn is_element(&self) -> bool {
        matches!(self.from.shape, Shape::List(_))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Address {
    pub input: usize,
    pub descents: Vec<Descent>,
    /// Of the number or boolean; of the variant, for its case; of the list, for its length.
    pub place: InputPath,
    /// For the presence of an input that may be left out, and the parts of a duration.
    pub is_unspeakable: bool,
}

#[derive(Default)]
pub(super) struct Addresses(FxHashMap<Term, Address>);

impl Addresses {
    pub(super) fn new(terms: &mut Terms, inputs: &[Input], values: &[Value]) -> Addresses {
        let mut addresses = Addresses::default();
        for (index, (input, value)) in inputs.iter().zip(values).enumerate() {
            let place = InputPath {
                root: Root::Input(index),
                fields: Vec::new(),
                shape: input.shape.clone(),
            };
            let mut address =
                Address { input: index, descents: Vec::new(), place, is_unspeakable: false };
            match (&input.shape, value) {
                (Shape::Optional(given), Value::Variant(variant)) if input.omissible => {
                    addresses
                        .note(&variant.case, &Address { is_unspeakable: true, ..address.clone() });
                    address.place.shape = (**given).clone();
                    variant
                        .payload(1)
                        .into_iter()
                        .for_each(|given| addresses.walk(terms, given, &address));
                }
                _ => addresses.walk(terms, value, &address),
            }
        }
        addresses
    }

    pub(super) fn get(&self, unknown: Term) -> Option<&Address> {
        self.0.get(&unknown.positive())
    }

    /// The unknown at the same place in another element of the outermost list on its way.
    pub(super) fn in_element(&self, address: &Address, index: u32) -> Option<Term> {
        let depth = address.descents.iter().position(Descent::is_element)?;
        let is_twin = |other: &Address| {
            let mut steps = other.descents.iter().zip(&address.descents).enumerate();
            (other.input, &other.place, other.descents.len())
                == (address.input, &address.place, address.descents.len())
                && steps.all(|(at, (theirs, ours))| {
                    theirs.from == ours.from
                        && theirs.into == if at == depth { index } else { ours.into }
                })
        };
        self.0.iter().find(|(_, other)| is_twin(other)).map(|(unknown, _)| *unknown)
    }

    /// A literal as a clause, with the descents that lead to it; `None` if it cannot be written.
    pub(super) fn clause(&self, terms: &Terms, literal: Term) -> Option<(&[Descent], Clause)> {
        let holds = !literal.is_negated();
        if let Node::Compare(comparison, subject, bound) = terms.node(literal) {
            return comparisons::clause(self, terms, (*comparison, *subject, bound), holds);
        }
        let Address { descents, place, .. } = self.speakable(terms.subject(literal))?;
        let cases = |bits: u128| (0..128).filter(|case| bits >> case & 1 == 1).collect();
        Some(match terms.allowed_cases(literal) {
            Some(bits) => (descents, Clause::Among(place.clone(), cases(bits))),
            None => (descents, Clause::Is(place.clone(), holds)),
        })
    }

    pub(super) fn speakable(&self, unknown: Term) -> Option<&Address> {
        self.get(unknown).filter(|address| !address.is_unspeakable)
    }

    fn note(&mut self, scalar: &Scalar, address: &Address) {
        if let Scalar::Term(unknown) = scalar {
            self.0.insert(*unknown, address.clone());
        }
    }

    fn walk(&mut self, terms: &mut Terms, value: &Value, address: &Address) {
        let shape = &address.place.shape;
        let inside = |into: u32, exists: Term, shape: &Shape| {
            let descent = Descent { from: address.place.clone(), into, exists };
            let place = InputPath { root: Root::Bound, fields: Vec::new(), shape: shape.clone() };
            Address { descents: [&address.descents[..], &[descent]].concat(), place, ..*address }
        };
        match (value, shape) {
            (Value::Bool(term), _) if term.as_bool().is_none() => {
                self.note(&Scalar::Term(*term), address)
            }
            (Value::Number(scalar), _) => self.note(scalar, address),
            (Value::Duration(parts), _) => {
                parts.iter().for_each(|part| {
                    self.note(part, &Address { is_unspeakable: true, ..address.clone() })
                });
            }
            (Value::Record(values), _) => {
                for ((index, value), field) in (0..).zip(values.iter()).zip(shape.fields()) {
                    let mut address = address.clone();
                    address.place.fields.push(index);
                    address.place.shape = field.shape;
                    self.walk(terms, value, &address);
                }
            }
            (Value::Variant(variant), _) => {
                self.note(&variant.case, address);
                for (case, payload) in &variant.payloads {
                    let exists = match variant.case {
                        Scalar::Term(index) => terms.among(index, &[*case]),
                        Scalar::Known(_) => Term::TRUE,
                    };
                    if let Some(Some(shape)) = shape.payloads().get(*case as usize) {
                        self.walk(terms, payload, &inside(*case, exists, shape));
                    }
                }
            }
            (Value::Summary(summary), _) => self.note(&summary.length, address),
            (Value::List(list), Shape::List(element)) => {
                self.note(&list.length, address);
                for (index, item) in (0..).zip(&list.items) {
                    self.walk(terms, &item.value, &inside(index, item.present, element));
                }
            }
            _ => {}
        }
    }
}

/// Puts a clause within those for its descents. `anywhere` are the lists whose index is left free.
pub(super) fn nest(
    condition: &mut Condition,
    descents: &[Descent],
    clause: Clause,
    anywhere: &[Descent],
) {
    let Some((descent, rest)) = descents.split_first() else { return condition.push(clause) };
    let (from, into) = (descent.from.clone(), descent.into);
    let empty = match descent.is_element() {
        true if anywhere.contains(descent) => Clause::Exists(from, Vec::new()),
        true => Clause::Element(from, into, Vec::new()),
        false => Clause::Payload(from, into, Vec::new()),
    };
    let is_same_descent = |other: &Clause| match (other, &empty) {
        (Clause::Exists(a, _), Clause::Exists(b, _)) => a == b,
        (Clause::Element(a, i, _), Clause::Element(b, j, _))
        | (Clause::Payload(a, i, _), Clause::Payload(b, j, _)) => (a, i) == (b, j),
        _ => false,
    };
    let at = condition.iter().position(is_same_descent).unwrap_or(condition.len());
    if at == condition.len() {
        condition.push(empty);
    }
    if let Clause::Exists(_, inner) | Clause::Element(_, _, inner) | Clause::Payload(_, _, inner) =
        &mut condition[at]
    {
        nest(inner, rest, clause, anywhere);
    }
}
