//! `match`, which is not lifted: what a pattern looks into must be concrete.

use crate::call::{Arguments, call};
use crate::errors::Checked;
use crate::expressions::datum_type;
use crate::logic::{Proposition, Test, narrow, restrict};
use crate::scope::{Binding, Scope};
use crate::types::{Container, Effect, Member, Shape, Type};
use crate::{Checker, Typed, rebuilt};
use casuist_racket_syntax::syntax::{Kind, Syntax};

/// The types of the `car` and the `cdr`, over the members that may be pairs.
fn halves(ty: &Type) -> [Type; 2] {
    let of_member = |member: &Member| match &member.shape {
        Shape::Container(Container::Pair, parts) => Some([parts[0].clone(), parts[1].clone()]),
        Shape::Container(Container::List, element) => {
            Some([element[0].clone(), Type::of(member.shape.clone())])
        }
        Shape::Deep => Some([Type::of(Shape::Deep), Type::of(Shape::Deep)]),
        Shape::Any => Some([Type::any(), Type::any()]),
        _ => None,
    };
    let all: Vec<_> = ty.members.iter().filter_map(of_member).collect();
    [0, 1].map(|half| Type::join_all(all.iter().map(|both| &both[half])))
}

impl Checker<'_> {
    pub(super) fn matching(
        &mut self,
        form: &Syntax,
        value: &Syntax,
        clauses: &[Syntax],
        wanted: Option<&Type>,
        scope: &Scope,
    ) -> Checked<Typed> {
        let subject = self.expression(value, None, scope)?;
        let (mut result, mut erased) = (Type::nothing(), vec![subject.erased]);
        for clause in clauses {
            let [pattern, body @ ..] = clause.expect_list()? else {
                return Err(clause.malformed().into());
            };
            let (inner, mut body) = (scope.child(), body);
            erased.push(self.nested(clause, |this| {
                let mut parts = vec![this.pattern(pattern, (value, &subject.ty), scope, &inner)?];
                if let [keyword, test, rest @ ..] = body
                    && keyword.keyword() == Some("when")
                {
                    let typed = this.expression(test, None, &inner)?;
                    this.concrete_test("`#:when`", test, &typed.ty)?;
                    this.facts.push(typed.latent.if_true);
                    parts.extend([keyword.clone(), typed.erased]);
                    body = rest;
                }
                let (last, body) = this.body(clause, body, wanted, &inner)?;
                result = result.join(&last.ty);
                Ok(rebuilt(clause, parts.into_iter().chain(body)))
            })?);
        }
        Ok(Typed::new(result.bounded(), self.erased(form, "match", erased)))
    }

    /// Binds its variables in `inner`. `subject` is the whole value, with the type of this part.
    fn pattern(
        &mut self,
        pattern: &Syntax,
        subject: (&Syntax, &Type),
        outer: &Scope,
        inner: &Scope,
    ) -> Checked<Syntax> {
        let (value, ty) = subject;
        match pattern.symbol() {
            Some("_") => return Ok(self.untyped(pattern, "_")),
            Some("..." | "___") => {
                return Err(pattern.fault("`...` in a pattern cannot be type-checked").into());
            }
            Some(_) => return self.bind(pattern, ty.clone(), inner),
            None => self.host.spend(pattern)?,
        }
        let is_literal =
            pattern.head_symbol() == Some("quote") || !matches!(pattern.kind, Kind::List(_));
        self.expect(
            "`match`",
            value,
            ty,
            &Type::of(if is_literal { Shape::Deep } else { Shape::Any }),
        )?;
        let (head, parts, types) =
            match (pattern.head_symbol(), pattern.operands().unwrap_or_default()) {
                (Some("quote"), [datum]) => {
                    return Ok(self.erased(pattern, "quote", [datum.clone()]));
                }
                _ if is_literal
                    && !matches!(
                        pattern.kind,
                        Kind::Dotted(..) | Kind::Vector(_) | Kind::Box(_)
                    ) =>
                {
                    return datum_type(pattern).map(|_| pattern.clone());
                }
                (Some("cons"), parts @ [_, _]) => {
                    (vec![self.untyped(pattern, "cons")], parts, halves(ty).to_vec())
                }
                (Some("list"), parts) => {
                    let (mut rest, mut types) = (ty.clone(), Vec::new());
                    for _ in parts {
                        let [first, tail] = halves(&rest);
                        self.expect("`match`", value, &tail, &Type::of(Shape::Any))?;
                        types.push(first);
                        rest = tail;
                    }
                    (vec![self.untyped(pattern, "list")], parts, types)
                }
                (Some("?"), [test, parts @ ..]) => {
                    let (predicate, passing) = self.predicate(test, subject, outer)?;
                    (vec![self.untyped(pattern, "?"), predicate], parts, vec![passing; parts.len()])
                }
                (_, parts) => {
                    let head = pattern.head().filter(|head| {
                        matches!(self.resolve(head, outer), Some(Binding::Variable(_)))
                    });
                    let head =
                        head.ok_or_else(|| pattern.fault("this pattern cannot be type-checked"))?;
                    let structure = self.structure_named(head, outer)?.structure.clone();
                    let fields = structure.fields.borrow().clone();
                    if fields.len() != parts.len() {
                        return Err(pattern
                            .fault(format!("{} has {} fields", structure.name, fields.len()))
                            .into());
                    }
                    let instances = restrict(ty, &Type::of(Shape::Structure(structure)).union());
                    self.expect("`match`", value, &instances, &instances.concretised())?;
                    (vec![self.expression(head, None, outer)?.erased], parts, fields)
                }
            };
        let parts = parts
            .iter()
            .zip(&types)
            .map(|(part, ty)| self.pattern(part, (value, ty), outer, inner));
        Ok(rebuilt(pattern, head.into_iter().chain(parts.collect::<Checked<Vec<_>>>()?)))
    }

    /// The erased predicate of `?`, and the type of the values that pass it.
    fn predicate(
        &mut self,
        test: &Syntax,
        (value, ty): (&Syntax, &Type),
        scope: &Scope,
    ) -> Checked<(Syntax, Type)> {
        let predicate = self.expression(test, None, scope)?;
        let outcome = call(&predicate.ty, Arguments::of(std::slice::from_ref(ty)))
            .ok()
            .filter(|it| it.effect == Effect::None);
        let outcome = outcome
            .ok_or_else(|| test.fault(format!("this predicate does not take the type {ty}")))?;
        self.concrete_test("`match`", value, &outcome.result)?;
        let passing = match &outcome.latent.if_true {
            Proposition::Atom(object, test @ (Test::Is(_) | Test::Not(_)))
                if object.path.is_empty() =>
            {
                narrow(ty, test)
            }
            _ => ty.clone(),
        };
        Ok((predicate.erased, passing))
    }
}
