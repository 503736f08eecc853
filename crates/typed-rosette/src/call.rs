//! The type of a call, from the types of the function and its arguments.

use std::rc::Rc;

use crate::instance::Instance;
use crate::logic::{Latent, Proposition};
use crate::types::{BOOLEANS, Base, Effect, Member, Shape, Signature, Type};

#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub positional: &'a [Type],
    pub keywords: &'a [(Rc<str>, Type)],
    /// Whether cases that need a concrete path may be chosen.
    pub on_concrete_path: bool,
    /// What the result should be, which decides what a new mutable container may hold.
    pub wanted: Option<&'a Type>,
}

pub struct Outcome {
    pub result: Type,
    pub effect: Effect,
    pub latent: Latent,
    /// Whether the result is a container that nothing else refers to.
    pub is_fresh: bool,
}

pub enum Mismatch {
    NoFunction,
    Count,
    UnknownKeyword(Rc<str>),
    MissingKeyword(Rc<str>),
    /// Keyword arguments are counted after the others.
    Argument(usize, Type),
    /// The call needs a concrete path. If one of its own arguments makes the path symbolic, which.
    Path(Option<usize>),
}

impl<'a> Arguments<'a> {
    pub fn of(positional: &'a [Type]) -> Arguments<'a> {
        Arguments { positional, keywords: &[], on_concrete_path: true, wanted: None }
    }
}

impl Outcome {
    pub fn pure(result: Type) -> Outcome {
        Outcome { result, effect: Effect::None, latent: Latent::default(), is_fresh: false }
    }

    pub fn join(self, other: Outcome) -> Outcome {
        let effect = self.effect.max(other.effect);
        Outcome { effect, ..Outcome::pure(self.result.join(&other.result)) }
    }
}

/// Each function of a union is called on a symbolic path, and the results are merged.
pub fn call(function: &Type, mut arguments: Arguments) -> Result<Outcome, Mismatch> {
    arguments.on_concrete_path &= !function.is_union;
    let outcomes = function.members.iter().map(|member| call_member(member, arguments));
    let outcome = outcomes.reduce(|a, b| Ok(a?.join(b?)));
    let outcome = outcome.unwrap_or_else(|| Ok(Outcome::pure(Type::nothing())))?;
    Ok(if function.is_union { Outcome::pure(outcome.result.symbolic()) } else { outcome })
}

pub fn call_member(function: &Member, arguments: Arguments) -> Result<Outcome, Mismatch> {
    match &function.shape {
        Shape::Function(cases) => call_cases(cases, arguments),
        Shape::Rule(rule) => rule.call(arguments),
        Shape::Solvable(instances) => call_cases(&[recogniser(instances)], arguments),
        _ => Err(Mismatch::NoFunction),
    }
}

fn recogniser(instances: &Type) -> Signature {
    let mut latent = Latent::testing(&instances.symbolic());
    if instances.members.iter().any(|m| m.base().is_none_or(|base| base == Base::Bitvector)) {
        // It may be of another width or signature.
        latent.if_false = Proposition::True;
    }
    let plain = Signature::plain(vec![Type::of(Shape::Any)], Type::bases(BOOLEANS));
    Signature { latent, is_lifted: true, ..plain }
}

/// The first case that fits. If none does, what is wrong with the one that came nearest.
fn call_cases(cases: &[Signature], arguments: Arguments) -> Result<Outcome, Mismatch> {
    let progress = |mismatch: &Mismatch| match mismatch {
        Mismatch::NoFunction | Mismatch::Count => 0,
        Mismatch::UnknownKeyword(_) | Mismatch::MissingKeyword(_) => 1,
        Mismatch::Argument(index, _) => 2 + index,
        Mismatch::Path(_) => usize::MAX,
    };
    let mut nearest = Mismatch::Count;
    for case in cases {
        match call_case(case, arguments) {
            Ok(outcome) => return Ok(outcome),
            Err(mismatch) if progress(&mismatch) >= progress(&nearest) => nearest = mismatch,
            Err(_) => {}
        }
    }
    Err(nearest)
}

fn call_case(case: &Signature, arguments: Arguments) -> Result<Outcome, Mismatch> {
    if !case.takes(arguments.positional.len()) {
        return Err(Mismatch::Count);
    }
    let parameters = (0..).map_while(|index| case.parameter(index));
    let mut pairs: Vec<(&Type, &Type)> = arguments.positional.iter().zip(parameters).collect();
    for (name, ty) in arguments.keywords {
        let keyword = case.keyword(name).ok_or_else(|| Mismatch::UnknownKeyword(name.clone()))?;
        pairs.push((ty, &keyword.ty));
    }
    let is_given = |name: &Rc<str>| arguments.keywords.iter().any(|given| given.0 == *name);
    if let Some(missing) = case.keywords.iter().find(|k| k.is_required && !is_given(&k.name)) {
        return Err(Mismatch::MissingKeyword(missing.name.clone()));
    }
    let outcome = Instance::new(case).solve(&pairs, arguments.wanted)?;
    match outcome.effect == Effect::None || arguments.on_concrete_path {
        true => Ok(outcome),
        false => Err(Mismatch::Path(None)),
    }
}
