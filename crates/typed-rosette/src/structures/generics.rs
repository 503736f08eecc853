//! `define-generics`, and the methods with which a structure implements an interface.

use std::rc::Rc;

use super::{Definition, capitalised};
use crate::bodies::{What, definition};
use crate::errors::Checked;
use crate::functions::{Formal, Function};
use crate::scope::Scope;
use crate::types::{Shape, Signature, Type};
use crate::{Checker, renamed};
use casuist_racket_syntax::syntax::Syntax;

impl Checker<'_> {
    /// `(define-generics name [(method [name : Name] formal ...) -> Result] ...)`
    pub(crate) fn declare_interface(
        &mut self,
        form: &Syntax,
        scope: &Scope,
        variables: &mut Vec<usize>,
    ) -> Checked<Rc<Definition>> {
        let [name, clauses @ ..] = form.operands()? else { return Err(form.malformed().into()) };
        let mut namer = self.namer(name, scope, variables)?;
        let symbol = namer.binder.symbol.clone();
        let generic = namer.variable(self, &format!("gen:{symbol}"))?;
        let (structure, predicate) = namer.structure(self, capitalised(&symbol), true, true)?;
        let mut methods = Vec::new();
        for clause in clauses {
            let wrong =
                || clause.fault(format!("expected `[(method [{symbol} : Type] ...) -> Type]`"));
            let (header, result) = clause.expect_list()?.split_first().ok_or_else(wrong)?;
            let (method, formals) = header.expect_list()?.split_first().ok_or_else(wrong)?;
            let function = Function::new(clause, method, (formals, None), result, false)?;
            let is_plain = |formal: &Formal| formal.keyword.is_none() && formal.default.is_none();
            if !function.formals.iter().any(|it| it.name.name() == name.name())
                || !function.formals.iter().all(is_plain)
            {
                return Err(wrong().into());
            }
            methods.push((function, namer.variable(self, &method.expect_name()?.symbol)?));
        }
        let definition = Rc::new(Definition {
            structure,
            names: namer.names,
            form: form.clone(),
            variables: [generic, predicate],
            parent: None,
            fields: Vec::new(),
            methods,
            implemented: Vec::new(),
            options: Vec::new(),
        });
        self.variable(generic).structure = Some(definition.clone());
        Ok(definition)
    }

    /// With `receiver` for the parameter that is dispatched on.
    pub(super) fn method_signature(
        &mut self,
        interface: &Definition,
        method: &Function,
        receiver: &Type,
        scope: &Scope,
    ) -> Checked<Signature> {
        let stated = self.stated_type(method, scope)?;
        let Some(Shape::Function(cases)) = stated.as_ref().and_then(Type::sole).map(|it| &it.shape)
        else {
            return Err(method
                .site
                .fault("a method needs the types of its parameters and its result")
                .into());
        };
        Ok(with_receiver(interface, method, &cases[0], receiver))
    }

    pub(super) fn method(
        &mut self,
        structure: &Definition,
        interface: &Definition,
        form: &Syntax,
        scope: &Scope,
    ) -> Checked<Syntax> {
        let unknown = || {
            form.fault(format!(
                "expected the definition of a method of {}",
                interface.structure.name
            ))
        };
        let (form, Some("define")) = &self.expand_head(form, scope)? else {
            return Err(unknown().into());
        };
        let (name, What::Function(function)) = definition(form, false)? else {
            return Err(unknown().into());
        };
        let (method, index) = interface
            .methods
            .iter()
            .find(|it| it.0.header.symbol() == name.symbol())
            .ok_or_else(unknown)?;
        let generic = self.type_of(*index, &name)?;
        let Some(Shape::Function(cases)) = generic.sole().map(|it| &it.shape) else {
            return Err(unknown().into());
        };
        let receiver = Type::of(Shape::Structure(structure.structure.clone())).union().opened();
        let wanted = Type::function(Signature {
            is_lifted: false,
            ..with_receiver(interface, method, &cases[0], &receiver)
        });
        let typed = self.function(&function, Some(&wanted), scope)?;
        let name = renamed(&name, &self.host.fresh(&name.expect_name()?.symbol));
        Ok(self.erased(form, "define", [name, typed.erased]))
    }
}

fn with_receiver(
    interface: &Definition,
    method: &Function,
    signature: &Signature,
    receiver: &Type,
) -> Signature {
    let name = interface.form.spine().0.get(1).and_then(Syntax::name);
    let mut signature = signature.clone();
    for (formal, ty) in method.formals.iter().zip(&mut signature.required) {
        if formal.name.name() == name {
            *ty = receiver.clone();
        }
    }
    signature
}
