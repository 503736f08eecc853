//! `for` loops, which are not lifted, and named `let`.

use crate::errors::{Checked, Error};
use crate::expressions::Clause;
use crate::functions::{Formal, Function};
use crate::scope::Scope;
use crate::subtype::is_subtype;
use crate::types::{
    Access, Base, Container, Effect, INTEGERS, Member, NUMBERS, Shape, Signature, Type,
};
use crate::{Checker, Typed, rebuilt};
use casuist_racket_syntax::syntax::Syntax;

pub const FORMS: &[&str] = &[
    "for",
    "for*",
    "for/list",
    "for*/list",
    "for/vector",
    "for*/vector",
    "for/fold",
    "for*/fold",
    "for/hash",
    "for*/hash",
    "for/and",
    "for*/and",
    "for/or",
    "for*/or",
    "for/sum",
    "for*/sum",
    "for/product",
    "for*/product",
];

/// How often a loop is checked with what it gave before, to find its accumulator's type.
const MAX_ROUNDS: usize = 6;

/// What each step through a sequence gives.
fn items(sequence: &Member) -> Option<Vec<Type>> {
    match &sequence.shape {
        Shape::Base(Base::Zero | Base::Positive) => {
            Some(vec![Type::bases(&[Base::Zero, Base::Positive])])
        }
        Shape::Base(Base::String) => Some(vec![Type::base(Base::Char)]),
        Shape::Container(
            Container::Sequence | Container::Vector(_) | Container::Set(_) | Container::Hash(_),
            contents,
        ) => Some(contents.to_vec()),
        _ => Some(vec![sequence.element()?]),
    }
}

/// The last forms of `for/hash`: `#:key key #:val value`, or `(values key value)`.
fn entry(body: &[Syntax]) -> Option<(&[Syntax], [&Syntax; 2])> {
    match body {
        [before @ .., a, key, b, value]
            if (a.keyword(), b.keyword()) == (Some("key"), Some("val")) =>
        {
            Some((before, [key, value]))
        }
        [before @ .., last] if last.head_symbol() == Some("values") => {
            last.exactly().ok().map(|[key, value]| (before, [key, value]))
        }
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn for_loop(
        &mut self,
        which: &str,
        form: &Syntax,
        wanted: Option<&Type>,
        scope: &Scope,
    ) -> Checked<Typed> {
        let kind = which.split_once('/').map_or("", |(_, kind)| kind);
        let (clauses, body) = match (kind, form.operands()?) {
            ("fold", [accumulators, clauses, body @ ..]) => {
                return self.fold(which, form, [accumulators, clauses], body, scope);
            }
            ("fold", _) | (_, []) => return Err(form.malformed().into()),
            (_, [clauses, body @ ..]) => (clauses, body),
        };
        let (clauses, inner) = self.loop_clauses(which, clauses, scope, scope)?;
        if kind == "hash" {
            return self.table_loop(which, form, clauses, body, &inner);
        }
        let element =
            wanted.and_then(Type::sole).and_then(Member::element).filter(|_| kind == "list");
        let (Typed { ty, .. }, erased) = self.body(form, body, element.as_ref(), &inner)?;
        let (user, last) = (format!("`{which}`"), body.last().unwrap_or(form));
        let ty = match kind {
            "list" => Type::list_of(ty),
            "vector" => {
                let has_room = |member: &&Member| matches!(&member.shape, Shape::Container(Container::Vector(Access::Mutable), it) if is_subtype(&ty, &it[0]));
                let chosen = wanted.and_then(|wanted| wanted.members.iter().find(has_room));
                let element =
                    chosen.map_or_else(|| ty.stored(), |member| member.contents()[0].clone());
                Type::container(Container::Vector(Access::Mutable), [element])
            }
            "and" | "or" => {
                self.concrete_test(&user, last, &ty)?;
                ty.join(&Type::base(if kind == "and" { Base::True } else { Base::False }))
            }
            "sum" | "product" => {
                self.expect(&user, last, &ty, &Type::bases(NUMBERS))?;
                let sorts = [&INTEGERS[1..], INTEGERS].map(Type::bases);
                sorts.into_iter().find(|sort| is_subtype(&ty, sort)).unwrap_or(Type::bases(NUMBERS))
            }
            _ => Type::base(Base::Unit),
        };
        let erased = self.erased(form, which, [clauses].into_iter().chain(erased));
        Ok(Typed { is_fresh: kind == "vector", ..Typed::new(ty, erased) })
    }

    /// A test that unlifted code makes.
    pub(super) fn concrete_test(&self, user: &str, test: &Syntax, ty: &Type) -> Checked<()> {
        match ty.is_symbolic_test() {
            true => self.expect(user, test, ty, &Type::of(Shape::Any)),
            false => Ok(()),
        }
    }

    /// The erased clauses, and the scope of the body. The first sequences do not see an
    /// accumulator, which is bound in `looping`.
    fn loop_clauses(
        &mut self,
        which: &str,
        clauses: &Syntax,
        scope: &Scope,
        looping: &Scope,
    ) -> Checked<(Syntax, Scope)> {
        let (mut outer, mut inner, mut erased) = (scope.clone(), looping.child(), Vec::new());
        let mut rest = clauses.expect_list()?.iter();
        while let Some(clause) = rest.next() {
            if let Some(keyword) = clause.keyword() {
                let is_known = matches!(keyword, "when" | "unless" | "break" | "final");
                let test = rest
                    .next()
                    .filter(|_| is_known)
                    .ok_or_else(|| clause.fault("expected a clause of a loop"))?;
                let typed = self.expression(test, None, &inner)?;
                self.concrete_test(&format!("`#:{keyword}`"), test, &typed.ty)?;
                match keyword {
                    "when" => self.facts.push(typed.latent.if_true),
                    "unless" | "break" => self.facts.push(typed.latent.if_false),
                    _ => {}
                }
                erased.extend([clause.clone(), typed.erased]);
            } else {
                erased.push(self.sequence_clause(which, clause, &outer, &inner)?);
            }
            if clause.keyword().is_some() || which.starts_with("for*") {
                (outer, inner) = (inner.clone(), inner.child());
            }
        }
        Ok((rebuilt(clauses, erased), inner))
    }

    fn sequence_clause(
        &mut self,
        which: &str,
        clause: &Syntax,
        outer: &Scope,
        inner: &Scope,
    ) -> Checked<Syntax> {
        let (names, annotation, value) = match clause.list() {
            Some([names, value]) if names.list().is_some_and(|it| it.len() == 2) => {
                (names.spine().0, None, value)
            }
            _ => Clause::of(clause)
                .map(|it| (std::slice::from_ref(it.name), it.annotation, it.value))?,
        };
        let sequence = self.expression(value, None, outer)?;
        self.expect(&format!("`{which}`"), value, &sequence.ty, &Type::of(Shape::Any))?;
        let steps = sequence
            .ty
            .members
            .iter()
            .map(|member| items(member).filter(|it| it.len() == names.len()));
        let steps = steps.collect::<Option<Vec<_>>>().ok_or_else(|| {
            Error::new(
                value,
                format!("expected a sequence for this clause, but it has type {}", sequence.ty),
            )
        })?;
        let mut binders = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let mut ty = Type::join_all(steps.iter().map(|step| &step[index]));
            if let Some(annotation) = annotation {
                let stated = self.read_type(annotation, outer)?;
                self.expect("its annotation", name, &ty, &stated)?;
                ty = stated;
            }
            binders.push(self.bind(name, ty, inner)?);
        }
        let binder =
            if let [only] = &binders[..] { only.clone() } else { clause.make_list(binders) };
        Ok(rebuilt(clause, [binder, sequence.erased]))
    }

    fn table_loop(
        &mut self,
        which: &str,
        form: &Syntax,
        clauses: Syntax,
        body: &[Syntax],
        scope: &Scope,
    ) -> Checked<Typed> {
        let ([], [key, value]) = entry(body).ok_or_else(|| form.malformed())? else {
            return Err(form
                .fault("the body of this loop must be `(values key value)` alone")
                .into());
        };
        let key = self.against(&format!("`{which}`"), key, &Type::of(Shape::Deep), scope)?;
        let value = self.expression(value, None, scope)?;
        let ty = Type::container(Container::Hash(Access::Immutable), [key.ty, value.ty]);
        let entry = self.erased(form, "values", [key.erased, value.erased]);
        Ok(Typed::new(ty, self.erased(form, which, [clauses, entry])))
    }

    fn fold(
        &mut self,
        which: &str,
        form: &Syntax,
        [accumulators, clauses]: [&Syntax; 2],
        body: &[Syntax],
        scope: &Scope,
    ) -> Checked<Typed> {
        let [accumulator] = accumulators.expect_list()? else {
            return Err(accumulators.fault("a typed fold has one accumulator").into());
        };
        let Clause { name, annotation, value } = Clause::of(accumulator)?;
        let user = self.quote(name, "the accumulator");
        let stated = annotation.map(|ty| self.read_type(ty, scope)).transpose()?;
        let first = self.expression(value, stated.as_ref(), scope)?;
        let mut ty = stated.clone().unwrap_or(first.ty.clone());
        self.expect(&user, value, &first.ty, &ty)?;
        let mut round = 0;
        loop {
            round += 1;
            let inner = scope.child();
            let binder = self.bind(name, ty.clone(), &inner)?;
            let (clauses, (last, erased)) = self.nested(form, |this| {
                let (clauses, inner) = this.loop_clauses(which, clauses, scope, &inner)?;
                Ok((clauses, this.body(form, body, stated.as_ref(), &inner)?))
            })?;
            if stated.is_some() || round == MAX_ROUNDS || is_subtype(&last.ty, &ty) {
                self.expect(&user, body.last().unwrap_or(form), &last.ty, &ty)?;
                let start = rebuilt(accumulators, [rebuilt(accumulator, [binder, first.erased])]);
                return Ok(Typed::new(
                    ty,
                    self.erased(form, which, [start, clauses].into_iter().chain(erased)),
                ));
            }
            ty = ty.join(&last.ty).without_lengths();
        }
    }

    /// `(let name (clause ...) -> Type body ...)`. The type may come from the context.
    pub(super) fn named_let(
        &mut self,
        form: &Syntax,
        wanted: Option<&Type>,
        scope: &Scope,
    ) -> Checked<Typed> {
        let (name, clauses, body) = match form.operands()? {
            [name, colon, ty, clauses, body @ ..] if super::is_colon(colon) => {
                (name, clauses, [&[colon.clone(), ty.clone()], body].concat())
            }
            [name, clauses, body @ ..] => (name, clauses, body.to_vec()),
            _ => return Err(form.malformed().into()),
        };
        let mut function = Function::new(form, name, (&[], None), &body, false)?;
        let stated = function.result.as_ref().map(|ty| self.read_type(ty, scope)).transpose()?;
        let result = stated.or(wanted.cloned()).ok_or_else(|| {
            Error::new(name, "this loop needs the type of its result")
                .with_help("write `-> Type` after its clauses")
        })?;
        let (mut types, mut values) = (Vec::new(), Vec::new());
        for clause in clauses.expect_list()? {
            let Clause { name, annotation, value } = Clause::of(clause)?;
            let stated = annotation.map(|ty| self.read_type(ty, scope)).transpose()?;
            let typed = self.expression(value, stated.as_ref(), scope)?;
            let ty = stated.unwrap_or_else(|| typed.ty.widened());
            self.expect(&self.quote(name, "the variable"), value, &typed.ty, &ty)?;
            function.formals.push(Formal::of(name, None)?);
            types.push(ty);
            values.push(typed.erased);
        }
        let mut attempt = |effect| {
            let (inner, ty) = (
                scope.child(),
                Type::function(Signature {
                    effect,
                    ..Signature::plain(types.clone(), result.clone())
                }),
            );
            let binder = self.bind(name, ty.clone(), &inner)?;
            Ok::<_, super::Failure>((
                binder,
                self.function(&function, Some(&ty), &inner)?.erased,
                effect,
            ))
        };
        // A loop that changes concrete state must go round on a concrete path only.
        let (binder, lambda, effect) = attempt(Effect::None)
            .or_else(|failure| attempt(Effect::Concrete).map_err(|_| failure))?;
        if effect == Effect::Concrete {
            self.require_concrete_path(
                0,
                name,
                "this loop changes concrete state, and cannot run",
            )?;
        }
        let recursive = self.erased(
            form,
            "letrec",
            [form.make_list([form.make_list([binder.clone(), lambda])]), binder],
        );
        Ok(Typed::new(result, rebuilt(form, [recursive].into_iter().chain(values))))
    }
}
