//! Subtyping.

use std::rc::Rc;

use crate::call::{Arguments, call_member};
use crate::types::{Base, Container, Effect, Member, Mode, Shape, Signature, Structure, Type};

pub fn is_subtype(narrow: &Type, wide: &Type) -> bool {
    (wide.is_union || !narrow.is_union) && narrow.members.iter().all(|m| is_covered(m, wide))
}

fn is_covered(member: &Member, wide: &Type) -> bool {
    if wide.members.iter().any(|other| is_member_subtype(member, other)) {
        return true;
    }
    // A list is empty or a pair.
    let is_pair = |other: &Member| matches!(other.shape, Shape::Container(Container::Pair, _));
    let Shape::Container(Container::List, contents) = &member.shape else { return false };
    wide.members.iter().any(is_pair) && wide.may_be(Base::Null) && {
        let parts = [contents[0].clone(), Type::list_of(contents[0].clone())];
        is_subtype(&Type::container(Container::Pair, parts), wide)
    }
}

pub fn is_member_subtype(narrow: &Member, wide: &Member) -> bool {
    (narrow.mode == wide.mode || wide.mode == Mode::Term) && is_shape_subtype(narrow, wide)
}

/// Whatever their modes.
pub fn is_shape_subtype(narrow: &Member, wide: &Member) -> bool {
    match (&narrow.shape, &wide.shape) {
        (Shape::Variable(a), Shape::Variable(b)) => a == b,
        (Shape::Variable(_) | Shape::Operator(..), _) => false,
        (_, Shape::Any) => true,
        (_, Shape::Deep) => holds_nothing_symbolic(narrow, &mut Vec::new()),
        (Shape::Base(a), Shape::Base(b)) => a == b,
        (Shape::Base(Base::Null), Shape::Container(Container::List, _)) => true,
        (Shape::Container(Container::Pair, parts), Shape::Container(Container::List, element)) => {
            is_subtype(&parts[0], &element[0])
                && !parts[1].is_union
                && parts[1].members.iter().all(|tail| is_member_subtype(tail, wide))
        }
        (Shape::Container(a, these), Shape::Container(b, those)) if a == b => {
            let related = if a.is_mutable() { is_same } else { is_subtype };
            these.iter().zip(&**those).all(|(this, that)| related(this, that))
        }
        (Shape::Structure(a), Shape::Structure(b)) => a.descends_from(b),
        (Shape::Solvable(a), Shape::Solvable(b)) => is_same(a, b),
        (Shape::Rule(a), Shape::Rule(b)) => a == b,
        (Shape::Function(a), Shape::Function(b)) if Rc::ptr_eq(a, b) => true,
        (Shape::Function(_) | Shape::Rule(_) | Shape::Solvable(_), Shape::Function(cases)) => {
            cases.iter().all(|case| serves_as(narrow, case))
        }
        _ => false,
    }
}

/// Each a subtype of the other. Nested containers are compared once, not once each way.
pub fn is_same(a: &Type, b: &Type) -> bool {
    let is_same_member = |a: &Member, b: &Member| match (&a.shape, &b.shape) {
        (Shape::Container(this, these), Shape::Container(that, those)) => {
            this == that && these.iter().zip(&**those).all(|(a, b)| is_same(a, b))
        }
        _ => is_member_subtype(a, b) && is_member_subtype(b, a),
    };
    a.is_union == b.is_union
        && a.members.len() == b.members.len()
        && a.members.iter().all(|a| b.members.iter().any(|b| is_same_member(a, b)))
}

pub fn is_deeply_concrete(ty: &Type) -> bool {
    is_subtype(ty, &Type::of(Shape::Deep))
}

fn holds_nothing_symbolic(member: &Member, seen: &mut Vec<Rc<Structure>>) -> bool {
    let parts = match &member.shape {
        Shape::Any => return false,
        Shape::Structure(structure) if structure.is_extended.get() => return false,
        Shape::Structure(structure) if !seen.iter().any(|known| Rc::ptr_eq(known, structure)) => {
            seen.push(structure.clone());
            structure.fields.borrow().clone()
        }
        _ => member.contents().to_vec(),
    };
    let mut members = parts.iter().flat_map(|part| &*part.members);
    parts.iter().all(Type::is_concrete) && members.all(|part| holds_nothing_symbolic(part, seen))
}

/// Whether the function answers every call that the signature allows as the signature says.
fn serves_as(function: &Member, wanted: &Signature) -> bool {
    if wanted.is_lifted || wanted.is_primitive {
        return false;
    }
    let keywords = |all: bool| -> Vec<_> {
        let given = wanted.keywords.iter().filter(|keyword| all || keyword.is_required);
        given.map(|keyword| (keyword.name.clone(), keyword.ty.clone())).collect()
    };
    let mut keyword_sets = vec![keywords(false)];
    if !wanted.keywords.is_empty() {
        keyword_sets.push(keywords(true));
    }
    let most = wanted.required.len() + wanted.optional.len() + 3 * wanted.rest.iter().len();
    (wanted.required.len()..=most).all(|count| {
        let positional: Vec<_> = (0..count).filter_map(|i| wanted.parameter(i).cloned()).collect();
        keyword_sets.iter().all(|keywords| {
            let on_concrete_path = wanted.effect != Effect::None;
            let arguments = Arguments { keywords, on_concrete_path, ..Arguments::of(&positional) };
            call_member(function, arguments).is_ok_and(|outcome| {
                is_subtype(&outcome.result, &wanted.result)
                    && outcome.effect <= wanted.effect
                    && outcome.latent.implies(&wanted.latent)
            })
        })
    })
}
