//! Names, and the macros that introduce them.

use std::cell::RefCell;
use std::rc::Rc;

use casuist_core::nearest_name;
use rustc_hash::FxHashMap;

use crate::errors::{Checked, Error};
use crate::types::Type;
use crate::{Checker, rebuilt};
use casuist_racket_syntax::syntax::{Name, Syntax};

#[derive(Clone, Default)]
pub struct Scope(Rc<Names>);

#[derive(Default)]
struct Names {
    parent: Option<Scope>,
    bindings: RefCell<FxHashMap<Name, Binding>>,
    /// Whether its definitions are a module's, which other modules may refer to.
    is_module: bool,
}

#[derive(Clone)]
pub enum Binding {
    Variable(usize),
    Macro(usize, Scope),
    /// A form that the checker itself knows.
    Form(&'static str),
    Type(Type),
    /// Its parameters and its definition, which is read where it is used.
    Alias(Rc<(Vec<Syntax>, Syntax)>, Scope),
}

impl Scope {
    pub fn child(&self) -> Scope {
        Scope(Rc::new(Names { parent: Some(self.clone()), ..Names::default() }))
    }

    pub fn module(&self) -> Scope {
        Scope(Rc::new(Names { parent: Some(self.clone()), is_module: true, ..Names::default() }))
    }

    pub fn is_module(&self) -> bool {
        self.0.is_module
    }

    pub fn parent(&self) -> Option<&Scope> {
        self.0.parent.as_ref()
    }

    fn enclosing(&self) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(self), |scope| scope.parent())
    }

    pub fn insert(&self, name: Name, binding: Binding) -> Option<Binding> {
        self.0.bindings.borrow_mut().insert(name, binding)
    }

    pub fn bind(&self, name: &Syntax, binding: Binding) -> Checked<()> {
        let key = name.expect_name()?;
        match self.insert(key.clone(), binding) {
            Some(_) => Err(name.fault(format!("`{}` is defined twice", key.symbol)).into()),
            None => Ok(()),
        }
    }

    pub fn own(&self, name: &Name) -> Option<Binding> {
        self.0.bindings.borrow().get(name).cloned()
    }

    /// Sorted by symbol.
    pub fn own_names(&self) -> Vec<(Name, Binding)> {
        let mut all: Vec<_> = self.0.bindings.borrow().clone().into_iter().collect();
        all.sort_by(|a, b| a.0.symbol.cmp(&b.0.symbol));
        all
    }
}

impl Checker<'_> {
    /// `None` also for what is no name.
    pub(super) fn resolve(&self, syntax: &Syntax, scope: &Scope) -> Option<Binding> {
        let (mut name, mut scope) = (syntax.name()?.clone(), scope);
        loop {
            if let Some(binding) = scope.enclosing().find_map(|scope| scope.own(&name)) {
                return Some(binding);
            }
            let (original, home) = self.shared.origins.get(&name.alias)?;
            (name.alias, scope) = (original.alias, home);
        }
    }

    pub(super) fn unbound(&self, name: &Syntax, scope: &Scope) -> Error {
        let symbol = name.symbol().unwrap_or_default();
        let known: Vec<_> = scope.enclosing().flat_map(Scope::own_names).collect();
        let advice = "an untyped function is given a type by `require/type`";
        let help = match nearest_name(symbol, known.iter().map(|(name, _)| &*name.symbol)) {
            Some(nearest) => format!("did you mean `{nearest}`? If not, {advice}"),
            None => advice.into(),
        };
        Error::new(name, format!("`{symbol}` is not defined, or has no type")).with_help(help)
    }

    /// Rewrites a form until its head is no macro, and says which form it then is, if any.
    pub(super) fn expand_head(
        &mut self,
        syntax: &Syntax,
        scope: &Scope,
    ) -> Checked<(Syntax, Option<&'static str>)> {
        let mut syntax = syntax.clone();
        loop {
            match self.resolve(syntax.head().unwrap_or(&syntax), scope) {
                Some(Binding::Macro(index, home)) => {
                    let (result, aliases) = self.host.use_macro(index, &syntax)?;
                    let origins =
                        aliases.into_iter().map(|(alias, name)| (alias, (name, home.clone())));
                    self.shared.origins.extend(origins);
                    syntax = result;
                }
                Some(Binding::Form(form)) => return Ok((syntax, Some(form))),
                _ => return Ok((syntax, None)),
            }
        }
    }

    pub(super) fn define_syntax(&mut self, form: &Syntax, scope: &Scope) -> Checked<()> {
        let procedural = || form.fault("only `syntax-rules` macros can be type-checked");
        let [name, transformer] = form.operands()? else { return Err(procedural().into()) };
        let index = match (name.name(), transformer.head_symbol()) {
            (Some(_), Some(head @ "syntax-rules")) => {
                let rules = transformer.operands()?.iter().cloned();
                let head = [transformer.library(head)].into_iter();
                self.host.define_macro(&rebuilt(transformer, head.chain(rules)))?
            }
            _ => None,
        };
        scope.bind(name, Binding::Macro(index.ok_or_else(procedural)?, scope.clone()))
    }
}
