//! Catala's types, and the shapes of their values.

use std::sync::Arc;

use casuist_core::{Case, FunctionShape, Shape, VariantShape};

use super::{TypeId, World};
use crate::dialect::{Builtin, Dialect, Keyword};
use crate::syntax::Scalar;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    Location,
    List(Arc<Type>),
    Optional(Arc<Type>),
    Tuple(Arc<[Type]>),
    Named(TypeId),
    Function(Arc<FunctionType>),
    /// An `anything` of a declaration.
    Generic(usize),
    /// Still to be inferred.
    Unknown(usize),
    /// Stands where an error was reported, and fits every use.
    Error,
}

#[derive(Debug, PartialEq)]
pub struct FunctionType {
    pub parameters: Vec<Type>,
    /// The positions of the parameters that callers leave out.
    pub implicit: Vec<usize>,
    pub result: Type,
}

impl Type {
    pub const BOOLEAN: Type = Type::Scalar(Scalar::Boolean);
    pub const INTEGER: Type = Type::Scalar(Scalar::Integer);
    pub const DECIMAL: Type = Type::Scalar(Scalar::Decimal);

    pub fn list(&self) -> Type {
        Type::List(self.clone().into())
    }

    pub fn optional(&self) -> Type {
        Type::Optional(self.clone().into())
    }

    /// For a function, the type of what it gives.
    pub fn result(&self) -> &Type {
        if let Type::Function(function) = self { &function.result } else { self }
    }

    pub fn parameters(&self) -> &[Type] {
        if let Type::Function(function) = self { &function.parameters } else { &[] }
    }

    /// The types directly within this one.
    pub fn parts(&self) -> impl Iterator<Item = &Type> {
        let (several, last): (&[Type], _) = match self {
            Type::List(part) | Type::Optional(part) => (&[], Some(&**part)),
            Type::Tuple(parts) => (parts, None),
            Type::Function(function) => (&function.parameters, Some(&function.result)),
            _ => (&[], None),
        };
        several.iter().chain(last)
    }

    pub fn with_parts(&self, mut change: impl FnMut(&Type) -> Type) -> Type {
        match self {
            Type::List(part) => change(part).list(),
            Type::Optional(part) => change(part).optional(),
            Type::Tuple(parts) => Type::Tuple(parts.iter().map(change).collect()),
            Type::Function(function) => Type::Function(Arc::new(FunctionType {
                parameters: function.parameters.iter().map(&mut change).collect(),
                implicit: function.implicit.clone(),
                result: change(&function.result),
            })),
            _ => self.clone(),
        }
    }

    /// Visits this type and all those within it. Named types are not entered.
    pub fn walk(&self, visit: &mut impl FnMut(&Type)) {
        visit(self);
        for part in self.parts() {
            part.walk(visit);
        }
    }

    /// Whether this type, or any within it, meets `test`. Named types are not entered.
    pub fn holds(&self, test: &mut impl FnMut(&Type) -> bool) -> bool {
        test(self) || self.parts().any(|part| part.holds(test))
    }
}

/// The name of a variant whose case 0 leaves a call to the scope, and whose case 1 gives its result.
const OVERRIDE: &str = "<override>";

/// If this is the result of a context function's override, the function's own result.
pub fn overridden(result: &Shape) -> Option<&Shape> {
    match result {
        Shape::Variant(variant) if variant.name == OVERRIDE => variant.cases[1].payload.as_ref(),
        _ => None,
    }
}

impl World {
    /// The name of the opaque shape of a place in the source.
    pub const LOCATION: &str = "code_location";

    pub fn shape(&self, ty: &Type) -> Shape {
        match ty {
            Type::Scalar(Scalar::Boolean) => Shape::Bool,
            Type::Scalar(Scalar::Integer) => Shape::Integer,
            Type::Scalar(Scalar::Decimal) => Shape::Decimal,
            Type::Scalar(Scalar::Money) => Shape::Money,
            Type::Scalar(Scalar::Date) => Shape::Date,
            Type::Scalar(Scalar::Duration) => Shape::Duration,
            Type::Location => Shape::Opaque(World::LOCATION.into()),
            Type::List(element) => Shape::List(self.shape(element).into()),
            Type::Optional(present) => Shape::Optional(self.shape(present).into()),
            Type::Tuple(parts) => Shape::Tuple(parts.iter().map(|part| self.shape(part)).collect()),
            Type::Named(id) => self[*id].shape.clone(),
            Type::Function(_) => Shape::Function(self.function_shape(ty)),
            Type::Generic(_) | Type::Unknown(_) | Type::Error => Shape::Any,
        }
    }

    /// What a caller may give a context variable: nothing, or a value. A function is overridden
    /// call by call, so each of its results is an override.
    pub fn context_shape(&self, ty: &Type) -> Shape {
        let given = match self.shape(ty) {
            Shape::Function(function) => {
                let cases = [None, Some(function.result.clone())];
                let cases = cases.map(|payload| Case { name: String::new(), payload }).into();
                let result = VariantShape { name: OVERRIDE.into(), module: None, cases };
                let parameters = function.parameters.clone();
                let result = Shape::Variant(result.into());
                Shape::Function(FunctionShape { parameters, result }.into())
            }
            plain => plain,
        };
        Shape::Optional(given.into())
    }

    /// A value that is no function counts as one of no argument.
    pub fn function_shape(&self, ty: &Type) -> Arc<FunctionShape> {
        let parameters = ty.parameters().iter().map(|parameter| self.shape(parameter)).collect();
        Arc::new(FunctionShape { parameters, result: self.shape(ty.result()) })
    }

    /// `named` spells the types that have a declaration.
    pub fn show_shape(
        &self,
        shape: &Shape,
        dialect: Dialect,
        named: &dyn Fn(&Shape) -> String,
    ) -> String {
        let show = |part: &Shape| self.show_shape(part, dialect, named);
        let listed = |parts: &[Shape]| parts.iter().map(show).collect::<Vec<_>>().join(", ");
        let (builtin, word) = (|it: Builtin| it.spelt(dialect), |it: Keyword| it.spelt(dialect));
        match shape {
            Shape::Bool => builtin(Builtin::Boolean).into(),
            Shape::Integer => builtin(Builtin::Integer).into(),
            Shape::Decimal => builtin(Builtin::Decimal).into(),
            Shape::Money => builtin(Builtin::Money).into(),
            Shape::Duration => builtin(Builtin::Duration).into(),
            Shape::Opaque(name) if **name == *World::LOCATION => {
                builtin(Builtin::CodeLocation).into()
            }
            Shape::Date => word(Keyword::Date).into(),
            Shape::Any => word(Keyword::Anything).into(),
            Shape::List(part) => format!("{} {}", word(Keyword::ListOf), show(part)),
            Shape::Optional(part) => format!("{} {}", word(Keyword::OptionalOf), show(part)),
            Shape::Tuple(parts) => format!("({})", listed(parts)),
            Shape::Function(it) => {
                format!(
                    "{} {} {}",
                    show(&it.result),
                    word(Keyword::DependsOn),
                    listed(&it.parameters)
                )
            }
            Shape::Record(_) | Shape::Variant(_) | Shape::Opaque(_) => named(shape),
        }
    }
}
