//! Variables: binding them, reading them and assigning them.

use std::rc::Rc;

use casuist_core::Span;

use crate::errors::{Checked, Error, Failure};
use crate::logic::{Facts, Latent, Object, Root};
use crate::scope::{Binding, Scope};
use crate::structures::Definition;
use crate::subtype::is_subtype;
use crate::types::{Base, Type};
use crate::{Checker, Typed, renamed};
use casuist_racket_syntax::syntax::{Name, Syntax};

pub struct Variable {
    /// Of its binder.
    pub span: Span,
    /// As erased code binds it, and as it refers to it.
    pub binder: Name,
    pub reference: Name,
    pub state: State,
    /// The module that may assign it, if any.
    pub owner: Option<usize>,
    /// How many frames of the path lie outside it.
    pub level: usize,
    pub is_annotated: bool,
    /// As the pass before found. No test says anything lasting of such a variable.
    pub is_assigned: bool,
    /// Whether it holds a container that was made for it.
    pub is_fresh: bool,
    /// Of its first value.
    pub latent: Latent,
    /// If it names a structure.
    pub structure: Option<Rc<Definition>>,
}

#[derive(Clone)]
pub enum State {
    Pending,
    Known(Type),
    /// Its definition has an error, and gives no type.
    Refused,
}

impl Checker<'_> {
    pub(super) fn variable(&mut self, index: usize) -> &mut Variable {
        &mut self.shared.variables[index]
    }

    pub(super) fn declare(&mut self, name: &Syntax, scope: &Scope) -> Checked<usize> {
        let binder = self.new_binder(name, scope)?;
        self.declare_as(name, binder, scope)
    }

    /// The name that erased code binds. Only a module's definitions keep their own.
    pub(super) fn new_binder(&mut self, name: &Syntax, scope: &Scope) -> Checked<Name> {
        let written = name.expect_name()?;
        Ok(if scope.is_module() { written.clone() } else { self.host.fresh(&written.symbol) })
    }

    pub(super) fn declare_as(
        &mut self,
        name: &Syntax,
        binder: Name,
        scope: &Scope,
    ) -> Checked<usize> {
        let index = self.shared.variables.len();
        scope.bind(name, Binding::Variable(index))?;
        self.shared.variables.push(Variable {
            span: name.span,
            reference: if scope.is_module() { self.host.global(&binder) } else { binder.clone() },
            binder,
            state: State::Pending,
            owner: Some(self.host.module()),
            level: self.frames.len(),
            is_annotated: false,
            is_assigned: self.lessons.assigned.contains(&name.span),
            is_fresh: false,
            latent: Latent::default(),
            structure: None,
        });
        Ok(index)
    }

    pub(super) fn annotate(&mut self, index: usize, ty: Type) {
        let variable = self.variable(index);
        (variable.state, variable.is_annotated) = (State::Known(ty), true);
    }

    /// Declares a variable of this type, and gives its erased binder.
    pub(super) fn bind(&mut self, name: &Syntax, ty: Type, scope: &Scope) -> Checked<Syntax> {
        let index = self.declare(name, scope)?;
        self.annotate(index, ty);
        Ok(self.binder(name, index))
    }

    pub(super) fn binder(&self, site: &Syntax, index: usize) -> Syntax {
        renamed(site, &self.shared.variables[index].binder)
    }

    /// Gives a variable what is known of its first value.
    pub(super) fn initialise(&mut self, index: usize, value: &Typed) {
        let variable = &mut self.shared.variables[index];
        let is_widened = self.lessons.widened.contains(&variable.span);
        if !variable.is_annotated {
            variable.state =
                State::Known(if is_widened { value.ty.widened() } else { value.ty.clone() });
            variable.latent = value.latent.clone();
        }
        variable.is_fresh = value.is_fresh;
    }

    pub(super) fn type_of(&self, index: usize, site: &Syntax) -> Checked<Type> {
        let variable = &self.shared.variables[index];
        match &variable.state {
            State::Known(ty) => Ok(ty.clone()),
            State::Refused => Err(Failure::Consequence),
            State::Pending => {
                let name = &variable.binder.symbol;
                let error = Error::new(site, format!("`{name}` is used before its type is known"));
                let help =
                    format!("declare it with `(: {name} : Type)`, or give its result with `->`");
                Err(error.noting(variable.span, "it is defined here").with_help(help).into())
            }
        }
    }

    pub(super) fn with_facts<T>(&self, work: impl FnOnce(&Facts) -> T) -> T {
        let declared = |index: usize| match &self.shared.variables[index].state {
            State::Known(ty) => Some(ty.clone()),
            _ => None,
        };
        work(&Facts { known: &self.facts, declared: &declared })
    }

    pub(super) fn reference(&self, index: usize, site: &Syntax) -> Checked<Typed> {
        let variable = &self.shared.variables[index];
        let (ty, erased) = (self.type_of(index, site)?, renamed(site, &variable.reference));
        if variable.is_assigned {
            return Ok(Typed::new(ty, erased));
        }
        let mut latent = variable.latent.clone();
        latent.object.get_or_insert(Object::of(Root::Variable(index)));
        Ok(self.refined(ty, latent, erased))
    }

    /// An expression, with all that is known here of the object that it is.
    pub(super) fn refined(&self, ty: Type, latent: Latent, erased: Syntax) -> Typed {
        let ty = match &latent.object {
            Some(object) => self.with_facts(|facts| facts.narrow(object, &ty)),
            None => ty,
        };
        Typed { latent: latent.of_value(&ty), ty, is_fresh: false, results: Vec::new(), erased }
    }

    pub(super) fn assignment(&mut self, form: &Syntax, scope: &Scope) -> Checked<Typed> {
        let [name, value] = form.exactly()?;
        let symbol = &name.expect_name()?.symbol;
        let index = match self.resolve(name, scope) {
            Some(Binding::Variable(index))
                if self.shared.variables[index].owner == Some(self.host.module()) =>
            {
                index
            }
            Some(_) => {
                return Err(name
                    .fault(format!("`{symbol}` cannot be assigned in this module"))
                    .into());
            }
            None => return Err(self.unbound(name, scope).into()),
        };
        let ty = self.type_of(index, name)?;
        let Variable { span, level, is_annotated, .. } = *self.variable(index);
        self.lessons.assigned.insert(span);
        let new = self.expression(value, Some(&ty), scope)?;
        if !is_annotated && !is_subtype(&new.ty, &ty) && is_subtype(&new.ty, &ty.widened()) {
            self.lessons.widened.insert(span);
        }
        if !ty.survives_merging() {
            let problem = format!("`{symbol}` has the concrete type {ty}, and cannot be assigned");
            self.require_concrete_path(level, form, &problem).map_err(|error| {
                let advice = format!("give it the type {}", ty.widened().symbolic());
                error.noting(span, format!("to allow this, {advice}"))
            })?;
        }
        self.expect_of(&format!("`{symbol}`"), value, &new, &ty)?;
        let target = renamed(name, &self.variable(index).reference);
        Ok(Typed::new(Type::base(Base::Unit), self.erased(form, "set!", [target, new.erased])))
    }
}
