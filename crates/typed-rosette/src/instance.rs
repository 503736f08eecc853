//! Fitting arguments to one signature: solving its variables, and lifting it if it may be lifted.

use crate::call::{Arguments, Mismatch, Outcome, call};
use crate::subtype::{is_deeply_concrete, is_member_subtype, is_subtype};
use crate::types::{Base, Container, Effect, Member, Mode, Operator, Shape, Signature, Type};

pub const VARIABLES: [&str; 3] = ["a", "b", "c"];
/// How often a fold's function is tried with what it gave before.
const MAX_ROUNDS: usize = 6;

pub struct Instance<'s> {
    signature: &'s Signature,
    /// The types that each variable was matched with.
    bounds: [Vec<Type>; VARIABLES.len()],
    /// The argument that is being fitted.
    index: usize,
    /// The first argument that was symbolic where the signature says concrete.
    lifted_by: Option<usize>,
    /// Whether it is given a union, so that what it passes to a function may have been merged.
    passes_merged: bool,
    effect: Effect,
}

/// The signature that a primitive's parameter has, if the primitive calls it.
pub fn callback<'t>(signature: &Signature, parameter: &'t Type) -> Option<&'t Signature> {
    match &parameter.sole()?.shape {
        Shape::Function(cases) if signature.is_primitive => cases.first(),
        _ => None,
    }
}

impl<'s> Instance<'s> {
    pub fn new(signature: &'s Signature) -> Instance<'s> {
        let effect =
            if signature.effect == Effect::Stores { Effect::None } else { signature.effect };
        Instance {
            signature,
            bounds: Default::default(),
            index: 0,
            lifted_by: None,
            passes_merged: false,
            effect,
        }
    }

    /// Takes each argument with its parameter.
    pub fn solve(
        mut self,
        pairs: &[(&Type, &Type)],
        wanted: Option<&Type>,
    ) -> Result<Outcome, Mismatch> {
        self.fit_all(pairs, false)?;
        // A function's results may widen a variable that it takes, as in a fold.
        for round in 1.. {
            let before: Vec<Type> = self.bounds.iter().map(Type::join_all).collect();
            let Some(last) = self.fit_all(pairs, true)? else { break };
            let is_stable =
                |(now, before): (&Vec<Type>, &Type)| now.iter().all(|t| is_subtype(t, before));
            if self.bounds.iter().zip(&before).all(is_stable) {
                break;
            } else if round == MAX_ROUNDS {
                return Err(Mismatch::Argument(last, self.describe(pairs[last].1)));
            } else if round > 1 {
                self.bounds
                    .iter_mut()
                    .for_each(|all| *all = vec![Type::join_all(&*all).without_lengths()]);
            }
        }
        if self.effect != Effect::None && self.lifted_by.is_some() {
            return Err(Mismatch::Path(self.lifted_by));
        }
        let mut outcome = Outcome::pure(self.signature.result.clone());
        if self.signature.is_primitive {
            let fresh = operand(&self.signature.result, Operator::Fresh);
            let chosen =
                fresh.zip(wanted).and_then(|(fresh, wanted)| self.as_wanted(fresh, wanted));
            outcome.result =
                chosen.unwrap_or_else(|| self.substitute(&outcome.result, true).bounded());
            outcome.is_fresh = fresh.is_some() && self.lifted_by.is_none();
        }
        if self.lifted_by.is_some() && !outcome.result.is_impossible() {
            outcome.result = outcome.result.symbolic();
        }
        Ok(Outcome { effect: self.effect, latent: self.signature.latent.clone(), ..outcome })
    }

    /// Fits either the functions that the primitive calls or the other arguments. Gives the last.
    pub fn fit_all(
        &mut self,
        pairs: &[(&Type, &Type)],
        callbacks: bool,
    ) -> Result<Option<usize>, Mismatch> {
        let mut last = None;
        for (index, &(argument, parameter)) in pairs.iter().enumerate() {
            self.index = index;
            let fits = match callback(self.signature, parameter) {
                Some(called) if callbacks => self.fit_callback(argument, called),
                None if !callbacks => self.fit(argument, parameter),
                _ => continue,
            };
            if !fits {
                return Err(Mismatch::Argument(index, self.describe(parameter)));
            }
            last = Some(index);
        }
        self.passes_merged |= !callbacks && self.lifted_by.is_some();
        Ok(last)
    }

    /// What the primitive would call this function with, as far as is known.
    pub fn passed_to(&self, called: &Signature) -> Vec<Type> {
        let passed = called.required.iter().map(|parameter| self.substitute(parameter, true));
        passed.map(|ty| if self.passes_merged { ty.merged() } else { ty }).collect()
    }

    fn fit_callback(&mut self, function: &Type, called: &Signature) -> bool {
        call(function, Arguments::of(&self.passed_to(called))).is_ok_and(|outcome| {
            if outcome.effect != Effect::None {
                self.effect = Effect::Concrete;
            }
            self.fit(&outcome.result, &called.result)
        })
    }

    fn lift(&mut self) -> bool {
        self.lifted_by.get_or_insert(self.index);
        self.signature.is_lifted
    }

    pub fn fit(&mut self, given: &Type, pattern: &Type) -> bool {
        match pattern.sole().map(|member| &member.shape) {
            Some(Shape::Variable(variable)) => {
                self.bounds[*variable].push(given.clone());
                true
            }
            Some(Shape::Operator(Operator::Key, inner)) => {
                is_deeply_concrete(given) && self.fit(given, inner)
            }
            Some(Shape::Operator(Operator::Plain, inner)) => {
                let is_data = |m: &Member| {
                    matches!(m.shape, Shape::Base(_) | Shape::Container(..) | Shape::Structure(_))
                };
                given.members.iter().all(is_data) && self.fit(given, inner)
            }
            Some(Shape::Operator(Operator::Tested, inner)) => {
                (!given.is_symbolic_test() || self.lift()) && self.fit(given, inner)
            }
            Some(Shape::Operator(Operator::Into, inner)) => {
                let places = self.places(inner).to_vec();
                if self.signature.effect == Effect::Stores
                    && !places.iter().all(Type::survives_merging)
                {
                    self.effect = Effect::Mutates;
                }
                places.iter().all(|place| is_subtype(given, place))
            }
            _ if !has_variables(pattern) && is_subtype(given, pattern) => true,
            _ if given.is_union && !pattern.is_union && !self.lift() => false,
            _ => {
                // As with `car` of any list, an empty one is an error for the run to find.
                let wants_pair = self.signature.is_primitive
                    && given.members.len() > 1
                    && matches!(
                        pattern.sole().map(|m| &m.shape),
                        Some(Shape::Container(Container::Pair, _))
                    );
                let mut members =
                    given.members.iter().filter(|m| !(wants_pair && m.base() == Some(Base::Null)));
                members.all(|member| self.fit_member(member, pattern))
            }
        }
    }

    fn fit_member(&mut self, given: &Member, pattern: &Type) -> bool {
        let is_closed = |member: &&Member| !member.contents().iter().any(has_variables);
        let is_covered =
            |m: &Member| pattern.members.iter().filter(is_closed).any(|p| is_member_subtype(m, p));
        if is_covered(given) {
            return true;
        } else if given.mode != Mode::Concrete {
            return is_covered(&given.in_mode(Mode::Concrete)) && self.lift();
        }
        self.signature.is_primitive
            && pattern.members.iter().any(|wanted| self.fit_contents(given, wanted))
    }

    fn fit_contents(&mut self, given: &Member, pattern: &Member) -> bool {
        let Shape::Container(wanted, patterns) = &pattern.shape else { return false };
        match (&given.shape, wanted) {
            (Shape::Base(Base::Null), Container::List) => true,
            (Shape::Container(Container::Pair, parts), Container::List) => {
                self.fit(&parts[0], &patterns[0])
                    && self.fit(&parts[1], &Type::of(pattern.shape.clone()))
            }
            (Shape::Container(Container::List, element), Container::Pair) => {
                self.fit(&element[0], &patterns[0])
                    && self.fit(&Type::of(given.shape.clone()), &patterns[1])
            }
            (Shape::Container(kind, contents), _) if kind == wanted => {
                contents.iter().zip(&**patterns).all(|(given, pattern)| self.fit(given, pattern))
            }
            _ => false,
        }
    }

    fn places(&self, variable: &Type) -> &[Type] {
        match variable.sole().map(|member| &member.shape) {
            Some(Shape::Variable(index)) => &self.bounds[*index],
            _ => &[],
        }
    }

    /// A new container may be given any type that has room for what it starts with.
    fn as_wanted(&self, fresh: &Type, wanted: &Type) -> Option<Type> {
        let fresh = self.substitute(fresh, false);
        let Shape::Container(kind, contents) = &fresh.sole()?.shape else { return None };
        let has_room = |member: &&Member| {
            matches!(&member.shape, Shape::Container(other, _) if other == kind)
                && contents.iter().zip(member.contents()).all(|(a, b)| is_subtype(a, b))
        };
        Some(Type::of(wanted.members.iter().find(has_room)?.shape.clone()))
    }

    fn substitute(&self, ty: &Type, widens: bool) -> Type {
        if !has_variables(ty) {
            return ty.clone();
        }
        let parts = ty.members.iter().map(|member| match &member.shape {
            Shape::Variable(index) => Type::join_all(&self.bounds[*index]),
            Shape::Operator(operator, inner) => {
                let inner = self.substitute(inner, widens);
                match operator {
                    Operator::Merged if widens => inner.merged().evaluated(),
                    Operator::Stored if widens => inner.stored(),
                    Operator::Evaluated => inner.evaluated(),
                    _ => inner,
                }
            }
            Shape::Container(kind, contents) => {
                let contents: Vec<Type> =
                    contents.iter().map(|ty| self.substitute(ty, widens)).collect();
                Type::container(*kind, contents)
            }
            _ => Type::new([member.clone()], false),
        });
        parts.fold(Type::nothing().with_union(ty.is_union), |all, part| all.join(&part))
    }

    /// A parameter, for a message.
    fn describe(&self, parameter: &Type) -> Type {
        if let Some(called) = callback(self.signature, parameter) {
            let result =
                if has_variables(&called.result) { Type::any() } else { called.result.clone() };
            return Type::function(Signature::plain(self.passed_to(called), result));
        }
        match (operand(parameter, Operator::Key), operand(parameter, Operator::Into)) {
            (Some(inner), _) if operand(inner, Operator::Into).is_some() => self.describe(inner),
            (Some(_), _) => Type::of(Shape::Deep),
            (_, Some(variable)) => self.substitute(variable, false),
            _ if self.signature.is_lifted && !has_variables(parameter) => parameter.symbolic(),
            _ => parameter.clone(),
        }
    }
}

fn operand(ty: &Type, operator: Operator) -> Option<&Type> {
    match &ty.sole()?.shape {
        Shape::Operator(found, inner) if *found == operator => Some(inner),
        _ => None,
    }
}

fn has_variables(ty: &Type) -> bool {
    ty.members.iter().any(|member| {
        matches!(member.shape, Shape::Variable(_) | Shape::Operator(..))
            || member.contents().iter().any(has_variables)
    })
}
