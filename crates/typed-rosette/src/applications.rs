//! Applications.

use std::rc::Rc;

use crate::call::{Arguments, Mismatch, Outcome, call};
use crate::errors::{Checked, Error};
use crate::functions::Function;
use crate::instance::{Instance, callback};
use crate::logic::{Object, Root};
use crate::scope::Scope;
use crate::subtype::is_subtype;
use crate::types::{Cause, Effect, Origin, Shape, Signature, Type};
use crate::{Checker, Typed, rebuilt};
use casuist_racket_syntax::syntax::Syntax;

/// How often a `lambda` without annotations is checked with what it gave before, as in a fold.
const MAX_ROUNDS: usize = 4;

/// An application whose parts have been checked.
struct CheckedCall<'s> {
    form: &'s Syntax,
    head: &'s Syntax,
    function: Type,
    /// Those with keywords come last.
    operands: Vec<&'s Syntax>,
    types: Vec<Type>,
    keywords: Vec<(Rc<str>, Type)>,
}

fn cases(function: &Type) -> &[Signature] {
    match function.sole().map(|member| &member.shape) {
        Some(Shape::Function(cases)) => cases,
        _ => &[],
    }
}

/// Each operand, with its keyword if it has one.
fn operands(form: &Syntax) -> Checked<Vec<(Option<&Syntax>, &Syntax)>> {
    let (mut all, mut items) = (Vec::new(), form.operands()?.iter());
    while let Some(item) = items.next() {
        all.push(match item.keyword() {
            Some(_) => (
                Some(item),
                items.next().ok_or_else(|| item.fault("this keyword lacks its value"))?,
            ),
            None => (None, item),
        });
    }
    Ok(all)
}

impl Checker<'_> {
    /// The function, if this is a `lambda` that leaves the types of its parameters to its context.
    fn bare_lambda(&mut self, syntax: &Syntax, scope: &Scope) -> Checked<Option<Function>> {
        let Some(super::scope::Binding::Form("lambda")) =
            syntax.head().and_then(|it| self.resolve(it, scope))
        else {
            return Ok(None);
        };
        Ok(Some(Function::of_lambda(syntax, false)?).filter(|function| !function.is_annotated()))
    }

    pub(super) fn application(
        &mut self,
        form: &Syntax,
        wanted: Option<&Type>,
        scope: &Scope,
    ) -> Checked<Typed> {
        let head = form.head().ok_or_else(|| form.fault("an empty list must be quoted"))?;
        let written = operands(form)?;
        let mut order: Vec<usize> = (0..written.len()).collect();
        order.sort_by_key(|&index| written[index].0.is_some());
        let sorted: Vec<_> = order.iter().map(|&index| written[index]).collect();
        let count = sorted.iter().take_while(|(keyword, _)| keyword.is_none()).count();
        let (function, arguments) = match self.bare_lambda(head, scope)? {
            Some(lambda) => {
                let arguments = self.arguments(&[], &sorted, scope)?;
                let types: Vec<Type> = arguments[..count].iter().map(|it| it.ty.clone()).collect();
                (self.called_function(&lambda, &types, scope)?, arguments)
            }
            None => {
                let function = self.expression(head, None, scope)?;
                let fitting: Vec<_> =
                    cases(&function.ty).iter().filter(|case| case.takes(count)).collect();
                let arguments = self.arguments(&fitting, &sorted, scope)?;
                (function, arguments)
            }
        };
        let keywords = sorted.iter().zip(&arguments).filter_map(|((keyword, _), argument)| {
            Some((keyword.as_ref()?.keyword()?.into(), argument.ty.clone()))
        });
        let site = CheckedCall {
            form,
            head,
            function: function.ty,
            operands: sorted.iter().map(|(_, value)| *value).collect(),
            types: arguments.iter().map(|argument| argument.ty.clone()).collect(),
            keywords: keywords.collect(),
        };
        let outcome = self.outcome(&site, wanted, arguments.first())?;
        let inherited = [&site.function].into_iter().chain(&site.types).find_map(Type::find_origin);
        let origin = inherited.unwrap_or(Origin { span: form.span, cause: Cause::Call });
        let latent = outcome.latent.rerooted(|root| match root {
            Root::Argument(index) => arguments[..count].get(index)?.latent.object.clone(),
            Root::Variable(_) => None,
        });
        let mut erased = vec![function.erased];
        for (index, (keyword, _)) in written.iter().enumerate() {
            erased.extend(keyword.cloned());
            erased.extend(
                order.iter().position(|&it| it == index).map(|it| arguments[it].erased.clone()),
            );
        }
        let mut typed =
            self.refined(outcome.result.originating(origin), latent, rebuilt(form, erased));
        // What `not` says of a test is what the test's being false says.
        if let [argument] = &arguments[..] {
            typed.latent = typed.latent.passing_on(&outcome.latent, &argument.latent);
        }
        Ok(Typed { is_fresh: outcome.is_fresh, ..typed })
    }

    /// `cases` are those of the function that take this many.
    fn arguments(
        &mut self,
        cases: &[&Signature],
        operands: &[(Option<&Syntax>, &Syntax)],
        scope: &Scope,
    ) -> Checked<Vec<Typed>> {
        let (mut checked, mut lambdas) = (Vec::new(), Vec::new());
        for (index, &(keyword, operand)) in operands.iter().enumerate() {
            let parameter = |case: &Signature| match keyword.and_then(Syntax::keyword) {
                Some(name) => case.keyword(name).map(|keyword| keyword.ty.clone()),
                None => case.parameter(index).cloned(),
            };
            let calls = |case: &&&Signature| {
                parameter(case).is_some_and(|it| callback(case, &it).is_some())
            };
            if let Some(case) = cases.iter().find(calls).filter(|_| keyword.is_none())
                && let Some(lambda) = self.bare_lambda(operand, scope)?
            {
                lambdas.push((index, lambda, *case));
                checked.push(Typed::new(Type::nothing(), operand.clone()));
                continue;
            }
            let wanted = if let [only] = cases {
                parameter(only).filter(|_| !only.is_primitive)
            } else {
                None
            };
            checked.push(self.expression(operand, wanted.as_ref(), scope)?);
        }
        for (index, lambda, case) in lambdas {
            checked[index] = self.callback_lambda(&lambda, index, case, &checked, scope)?;
        }
        Ok(checked)
    }

    /// Checks a `lambda` with the types that a primitive calls it with.
    fn callback_lambda(
        &mut self,
        lambda: &Function,
        index: usize,
        case: &Signature,
        others: &[Typed],
        scope: &Scope,
    ) -> Checked<Typed> {
        let parameters = (0..).map_while(|index| case.parameter(index));
        let pairs: Vec<_> = others.iter().map(|other| &other.ty).zip(parameters).collect();
        let called = callback(case, pairs[index].1).ok_or_else(|| lambda.site.malformed())?;
        let mut instance = Instance::new(case);
        // Any mismatch is found again, and reported, when the call is checked.
        _ = instance.fit_all(&pairs, false);
        let mut passed = instance.passed_to(called);
        for _ in 1..MAX_ROUNDS {
            let typed = self.called_function(lambda, &passed, scope)?;
            for found in cases(&typed.ty) {
                instance.fit(&found.result, &called.result);
            }
            let next = instance.passed_to(called);
            if next.iter().zip(&passed).all(|(next, before)| is_subtype(next, before)) {
                return Ok(typed);
            }
            passed = next.iter().map(Type::without_lengths).collect();
        }
        self.called_function(lambda, &passed, scope)
    }

    fn outcome(
        &mut self,
        site: &CheckedCall,
        wanted: Option<&Type>,
        first: Option<&Typed>,
    ) -> Checked<Outcome> {
        let positional = &site.types[..site.types.len() - site.keywords.len()];
        let attempt = |on_concrete_path| {
            call(
                &site.function,
                Arguments { positional, keywords: &site.keywords, on_concrete_path, wanted },
            )
        };
        let outcome = match attempt(self.is_on_concrete_path()) {
            Err(Mismatch::Path(None)) => attempt(true),
            other => other,
        };
        let outcome = outcome.map_err(|mismatch| self.refusal(site, mismatch))?;
        let name = || self.quote(site.head, "this function");
        match (outcome.effect, site.operands.first()) {
            (Effect::None, _) => {}
            (Effect::Mutates, Some(target)) => {
                let problem = format!(
                    "{} cannot change {}, of type {},",
                    name(),
                    self.quote(target, "this"),
                    site.types[0]
                );
                self.require_concrete_path(
                    first.map_or(0, |it| self.level_of(it)),
                    site.form,
                    &problem,
                )?;
            }
            _ => {
                let problem = format!("{} may change concrete state, and cannot be called", name());
                self.require_concrete_path(0, site.form, &problem)?;
            }
        }
        Ok(outcome)
    }

    /// How many frames of the path are known to lie outside the making of a container.
    fn level_of(&self, container: &Typed) -> usize {
        match &container.latent.object {
            Some(Object { root: Root::Variable(index), path }) if path.is_empty() => {
                let variable = &self.shared.variables[*index];
                if variable.is_fresh { variable.level } else { 0 }
            }
            _ => 0,
        }
    }

    fn refusal(&self, site: &CheckedCall, mismatch: Mismatch) -> Error {
        let name = self.quote(site.head, "this function");
        let count = site.types.len() - site.keywords.len();
        let plain = |message: String| Error::new(site.form, message);
        match mismatch {
            Mismatch::NoFunction => {
                let text = self.quote(site.head, "this");
                Error::new(site.head, format!("{text} is called, but has type {}", site.function))
            }
            Mismatch::Count => {
                let plural = if count == 1 { "" } else { "s" };
                plain(format!("{name} does not take {count} argument{plural}"))
                    .labelled(format!("its type is {}", site.function))
            }
            Mismatch::UnknownKeyword(keyword) => {
                plain(format!("{name} does not take `#:{keyword}`"))
            }
            Mismatch::MissingKeyword(keyword) => plain(format!("{name} needs `#:{keyword}`")),
            Mismatch::Argument(index, wanted) => {
                self.mismatch(&name, site.operands[index], &site.types[index], &wanted)
            }
            Mismatch::Path(index) => {
                let (value, ty) = index
                    .map_or((site.head, &site.function), |it| (site.operands[it], &site.types[it]));
                let text = self.quote(value, "this");
                Error::new(value, format!("{text} may be symbolic, so this call would change concrete state on a symbolic path"))
                    .tracing(ty.find_origin())
            }
        }
    }
}
