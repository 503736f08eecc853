//! One case of a function's type.

use std::rc::Rc;

use crate::logic::Latent;
use crate::types::Type;

#[derive(Clone)]
pub struct Signature {
    pub required: Vec<Type>,
    pub optional: Vec<Type>,
    pub keywords: Vec<Keyword>,
    /// The type of each further argument.
    pub rest: Option<Type>,
    pub result: Type,
    pub effect: Effect,
    pub latent: Latent,
    /// Whether it also takes symbolic values for concrete parameters, and then gives one.
    pub is_lifted: bool,
    /// A primitive may have variables, and calls its function arguments before it returns.
    pub is_primitive: bool,
}

#[derive(Clone)]
pub struct Keyword {
    pub name: Rc<str>,
    pub ty: Type,
    pub is_required: bool,
}

/// Why a call may need a concrete path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    None,
    /// It changes its first argument, unless the place's type has room for a merged value.
    Stores,
    /// It changes its first argument.
    Mutates,
    /// It may change anything.
    Concrete,
}

impl Signature {
    pub fn plain(required: Vec<Type>, result: Type) -> Signature {
        Signature {
            required,
            optional: Vec::new(),
            keywords: Vec::new(),
            rest: None,
            result,
            effect: Effect::None,
            latent: Latent::default(),
            is_lifted: false,
            is_primitive: false,
        }
    }

    pub fn takes(&self, count: usize) -> bool {
        let most = self.required.len() + self.optional.len();
        count >= self.required.len() && (count <= most || self.rest.is_some())
    }

    pub fn parameter(&self, index: usize) -> Option<&Type> {
        self.required.iter().chain(&self.optional).nth(index).or(self.rest.as_ref())
    }

    pub fn keyword(&self, name: &str) -> Option<&Keyword> {
        self.keywords.iter().find(|keyword| &*keyword.name == name)
    }

    pub fn parameters(&self) -> impl Iterator<Item = &Type> {
        let keywords = self.keywords.iter().map(|keyword| &keyword.ty);
        self.required.iter().chain(&self.optional).chain(&self.rest).chain(keywords)
    }
}
