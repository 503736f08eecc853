//! Infers the types that nobody writes.

use crate::model::Type;

/// Pairing a value with itself, over and over, doubles its type each time.
pub const MAX_INFERRED_PARTS: usize = 10_000;

#[derive(Default)]
pub struct Unifier {
    solutions: Vec<Option<Type>>,
    /// Set when a type was taken for an error because of its size.
    pub met_oversized: bool,
}

impl Unifier {
    pub fn fresh(&mut self) -> Type {
        self.solutions.push(None);
        Type::Unknown(self.solutions.len() - 1)
    }

    /// Known at least at its top, as far as anything is.
    pub fn head(&self, ty: &Type) -> Type {
        let mut ty = ty;
        while let Type::Unknown(index) = ty
            && let Some(solution) = &self.solutions[*index]
        {
            ty = solution;
        }
        ty.clone()
    }

    pub fn resolved(&self, ty: &Type) -> Type {
        self.head(ty).with_parts(|part| self.resolved(part))
    }

    /// What is still to be inferred in it.
    pub fn unknowns(&self, ty: &Type) -> Vec<usize> {
        match self.head(ty) {
            Type::Unknown(index) => vec![index],
            known => known.parts().flat_map(|part| self.unknowns(part)).collect(),
        }
    }

    /// With a fresh unknown for each `anything`.
    pub fn instance(&mut self, declared: &Type) -> Type {
        fn replace(ty: &Type, first: usize) -> Type {
            match ty {
                Type::Generic(index) => Type::Unknown(first + index),
                _ => ty.with_parts(|part| replace(part, first)),
            }
        }
        let (first, mut count) = (self.solutions.len(), 0);
        declared.walk(&mut |part| {
            if let Type::Generic(index) = part {
                count = count.max(index + 1);
            }
        });
        self.solutions.resize(first + count, None);
        if count == 0 { declared.clone() } else { replace(declared, first) }
    }

    fn fits_in(&self, ty: &Type, room: &mut usize) -> bool {
        *room = room.saturating_sub(1);
        *room > 0 && self.head(ty).parts().all(|part| self.fits_in(part, room))
    }

    /// Makes two types the same, if they can be.
    pub fn unify(&mut self, a: &Type, b: &Type) -> bool {
        match (self.head(a), self.head(b)) {
            (a, b) if a == b => true,
            (Type::Unknown(index), other) | (other, Type::Unknown(index)) => {
                if !self.fits_in(&other, &mut { MAX_INFERRED_PARTS }) {
                    (self.solutions[index], self.met_oversized) = (Some(Type::Error), true);
                    return true;
                }
                let is_circular =
                    self.resolved(&other).holds(&mut |ty| *ty == Type::Unknown(index));
                self.solutions[index] = Some(if is_circular { Type::Error } else { other });
                !is_circular
            }
            (Type::Error, other) | (other, Type::Error) => {
                other.parts().all(|part| self.unify(part, &Type::Error))
            }
            (a, b) => {
                std::mem::discriminant(&a) == std::mem::discriminant(&b)
                    && a.parts().next().is_some()
                    && a.parts().count() == b.parts().count()
                    && a.parts().zip(b.parts()).all(|(a, b)| self.unify(a, b))
            }
        }
    }
}
