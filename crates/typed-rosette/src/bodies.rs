//! Bodies: of a module, a function or a `let`.
//!
//! Definitions are collected first and declared types read second, so that their order is free. A
//! function with a declared type is checked last, when every other variable has its type.

use std::rc::Rc;

use crate::errors::Checked;
use crate::expressions::Clause;
use crate::functions::Function;
use crate::logic::Proposition;
use crate::scope::{Binding, Scope};
use crate::structures::Definition;
use crate::types::Type;
use crate::variables::State;
use crate::{Checker, Typed};
use casuist_racket_syntax::syntax::Syntax;

pub struct Item {
    pub form: Syntax,
    pub what: What,
    /// Those that it defines.
    pub variables: Vec<usize>,
}

pub enum What {
    Expression,
    Value {
        annotation: Option<Syntax>,
        value: Syntax,
    },
    Function(Box<Function>),
    /// `(: name type)`
    Declaration,
    Structure(Rc<Definition>),
    /// One of the forms in `symbolic.rs` or `modules.rs`.
    Other(&'static str),
    Erased(Vec<Syntax>),
}

impl Checker<'_> {
    /// The last expression, and all the erased forms.
    pub(super) fn body(
        &mut self,
        site: &Syntax,
        forms: &[Syntax],
        wanted: Option<&Type>,
        scope: &Scope,
    ) -> Checked<(Typed, Vec<Syntax>)> {
        let (scope, mut items) = (scope.child(), Vec::new());
        forms.iter().try_for_each(|form| self.scan(form, &scope, false, &mut items))?;
        let (last, erased) = self.items(&items, wanted, &scope, false)?;
        Ok((last.ok_or_else(|| site.fault("a body must end with an expression"))?, erased))
    }

    /// `is_top` says whether the form is directly in a module.
    pub(super) fn scan(
        &mut self,
        form: &Syntax,
        scope: &Scope,
        is_top: bool,
        items: &mut Vec<Item>,
    ) -> Checked<()> {
        let (form, which) = self.expand_head(form, scope)?;
        let mut variables = Vec::new();
        let what = match which.filter(|_| form.list().is_some()).unwrap_or_default() {
            "begin" => {
                let mut forms = form.operands()?.iter();
                return self.nested(&form, |this| {
                    forms.try_for_each(|it| this.scan(it, scope, is_top, items))
                });
            }
            "define-syntax" => return self.define_syntax(&form, scope),
            "define-type-alias" => {
                let [header, definition] = form.exactly()?;
                let (name, parameters) =
                    header.list().and_then(<[_]>::split_first).unwrap_or((header, &[]));
                let alias = Rc::new((parameters.to_vec(), definition.clone()));
                return scope.bind(name, Binding::Alias(alias, scope.clone()));
            }
            ":" => What::Declaration,
            which @ ("define" | "define/conc") => {
                let (name, what) = definition(&form, which == "define/conc")?;
                variables.push(self.declare(&name, scope)?);
                what
            }
            which @ ("define-symbolic" | "define-symbolic*" | "define-lift" | "define-synthax") => {
                for name in super::symbolic::defined_names(which, &form)? {
                    variables.push(self.declare(name, scope)?);
                }
                What::Other(which)
            }
            "struct" => What::Structure(self.declare_structure(&form, scope, &mut variables)?),
            "define-generics" => {
                What::Structure(self.declare_interface(&form, scope, &mut variables)?)
            }
            which @ ("require" | "require/type" | "provide" | "module" | "module+") => {
                if !is_top {
                    return Err(form
                        .fault(format!("`{which}` must stand at the top of a module"))
                        .into());
                }
                self.scan_module_form(which, &form, scope, &mut variables)?
            }
            _ => What::Expression,
        };
        items.push(Item { form, what, variables });
        Ok(())
    }

    /// At the top of a module, each error is noted and the next form is checked.
    pub(super) fn items(
        &mut self,
        items: &[Item],
        wanted: Option<&Type>,
        scope: &Scope,
        is_top: bool,
    ) -> Checked<(Option<Typed>, Vec<Syntax>)> {
        let is_declaration = |item: &&Item| matches!(item.what, What::Declaration);
        let mut is_refused = vec![false; items.len()];
        for item in items.iter().filter(is_declaration) {
            let result = self.declaration(&item.form, scope);
            self.settle(item, result, is_top)?;
        }
        for (item, is_refused) in items.iter().zip(&mut is_refused) {
            let result = self.read_stated_types(item, scope);
            *is_refused = self.settle(item, result, is_top)?.is_none();
        }
        let is_late = |item: &Item| match &item.what {
            What::Function(_) => self.shared.variables[item.variables[0]].is_annotated,
            What::Value { value, .. } => {
                matches!(value.head_symbol(), Some("lambda" | "λ"))
                    && self.shared.variables[item.variables[0]].is_annotated
            }
            What::Structure(_) => true,
            _ => false,
        };
        let (late, early): (Vec<usize>, Vec<usize>) =
            (0..items.len()).filter(|&it| !is_refused[it]).partition(|&it| is_late(&items[it]));
        let (mut erased, mut last, facts) = (vec![Vec::new(); items.len()], None, self.facts.len());
        for (step, &index) in early.iter().chain(&late).enumerate() {
            let item = &items[index];
            if step == early.len() {
                self.facts.truncate(facts);
            }
            let result = match item.what {
                What::Expression => {
                    let is_last = index + 1 == items.len();
                    self.expression(&item.form, wanted.filter(|_| is_last), scope).map(|typed| {
                        // After `(unless test (error ...))`, the test holds.
                        let known = typed.latent.if_true.clone().or(typed.latent.if_false.clone());
                        let is_definite = !matches!(known, Proposition::True | Proposition::Or(..));
                        self.facts.extend(Some(known).filter(|_| is_definite && !is_top));
                        let erased = vec![typed.erased.clone()];
                        last = Some(typed.within(&item.form)).filter(|_| is_last);
                        erased
                    })
                }
                _ => self.item(item, scope),
            };
            erased[index] = self.settle(item, result, is_top)?.unwrap_or_default();
        }
        self.facts.truncate(facts);
        Ok((last, erased.concat()))
    }

    fn settle<T>(&mut self, item: &Item, result: Checked<T>, recovers: bool) -> Checked<Option<T>> {
        if result.is_ok() || !recovers {
            return result.map(Some);
        }
        for &index in &item.variables {
            if matches!(self.variable(index).state, State::Pending) {
                self.variable(index).state = State::Refused;
            }
        }
        Ok(self.recover(result))
    }

    fn declaration(&mut self, form: &Syntax, scope: &Scope) -> Checked<()> {
        let [name, rest @ ..] = form.operands()? else { return Err(form.malformed().into()) };
        let rest: Vec<_> =
            rest.iter().filter(|item| item.keyword() != Some("mutable")).cloned().collect();
        let symbol = &name.expect_name()?.symbol;
        let Some(Binding::Variable(index)) = scope.own(name.expect_name()?) else {
            return Err(name
                .fault(format!("`{symbol}` is declared, but not defined beside this"))
                .into());
        };
        if self.variable(index).is_annotated {
            return Err(name.fault(format!("the type of `{symbol}` is declared twice")).into());
        }
        self.variable(index).state = State::Refused;
        let ty = self.ascription(form, &rest, scope)?;
        self.annotate(index, ty);
        Ok(())
    }

    fn read_stated_types(&mut self, item: &Item, scope: &Scope) -> Checked<()> {
        if let Some(&index) = item.variables.first() {
            match self.variable(index).state {
                State::Refused => return Err(super::Failure::Consequence),
                State::Known(_)
                    if matches!(
                        item.what,
                        What::Function(_) | What::Value { annotation: None, .. }
                    ) =>
                {
                    return Ok(());
                }
                _ => {}
            }
        }
        let stated = match &item.what {
            What::Value { annotation: Some(ty), .. } => Some(self.read_type(ty, scope)?),
            What::Function(function) => self.stated_type(function, scope)?,
            What::Structure(definition) => return self.type_structure(definition, scope),
            What::Other("require/type") => return self.type_imports(item, scope),
            What::Other("define-synthax") => {
                self.stated_type(&super::symbolic::grammar(&item.form)?, scope)?
            }
            _ => None,
        };
        if let Some(ty) = stated {
            self.annotate(item.variables[0], ty);
        }
        Ok(())
    }

    fn item(&mut self, item: &Item, scope: &Scope) -> Checked<Vec<Syntax>> {
        let declared =
            match item.variables.first().map(|&index| &self.shared.variables[index].state) {
                Some(State::Known(ty)) => Some(ty.clone()),
                _ => None,
            };
        let (value, typed) = match &item.what {
            What::Value { value, .. } => (value, self.expression(value, declared.as_ref(), scope)?),
            What::Function(function) => {
                (&function.header, self.function(function, declared.as_ref(), scope)?)
            }
            What::Structure(definition) => {
                return Ok(vec![self.erase_structure(definition, scope)?]);
            }
            What::Other(which) if which.starts_with("define") => {
                return self.symbolic_definition(which, item, scope);
            }
            What::Other(which) => return self.module_form(which, item, scope),
            What::Erased(forms) => return Ok(forms.clone()),
            What::Expression | What::Declaration => return Ok(Vec::new()),
        };
        let index = item.variables[0];
        if let Some(declared) = declared {
            let user = format!("the type of `{}`", self.variable(index).binder.symbol);
            self.expect_of(&user, value, &typed, &declared)?;
        }
        self.initialise(index, &typed);
        let name = Syntax { span: self.variable(index).span, ..self.binder(&item.form, index) };
        Ok(vec![self.erased(&item.form, "define", [name, typed.erased])])
    }
}

/// The name that a `define` binds, and what to.
pub fn definition(form: &Syntax, is_concrete: bool) -> Checked<(Syntax, What)> {
    let operands = form.operands()?;
    if let [header, body @ ..] = operands
        && let ([name, formals @ ..], rest) = header.spine()
        && name.name().is_some()
        && !formals.first().is_some_and(super::is_colon)
    {
        return Ok((
            name.clone(),
            What::Function(Function::new(form, name, (formals, rest), body, is_concrete)?.into()),
        ));
    }
    let items: Vec<&Syntax> = match operands {
        [binder, value] if binder.list().is_some() => {
            binder.spine().0.iter().chain([value]).collect()
        }
        _ => operands.iter().collect(),
    };
    let Clause { name, annotation, value } =
        Clause::of_items(&items).ok_or_else(|| form.malformed())?;
    Ok((name.clone(), What::Value { annotation: annotation.cloned(), value: value.clone() }))
}
