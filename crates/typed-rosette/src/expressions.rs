//! Expressions: literals, conditionals, `let` and annotations, and the way to all the others.

use crate::errors::Checked;
use crate::logic::{Latent, Proposition, Test, narrow};
use crate::merge::merge;
use crate::paths::Enclosure;
use crate::rules::cons;
use crate::scope::{Binding, Scope};
use crate::types::{Access, Base, Cause, Container, Origin, Shape, Type};
use crate::{Checker, Typed, is_colon, loops, rebuilt};
use casuist_racket_syntax::syntax::{Kind, Numeral, Real, Syntax};

/// `[name value]`, `[name : type value]` or `[[name : type] value]`.
pub struct Clause<'s> {
    pub name: &'s Syntax,
    pub annotation: Option<&'s Syntax>,
    pub value: &'s Syntax,
}

impl Clause<'_> {
    pub fn of(clause: &Syntax) -> Checked<Clause<'_>> {
        let items: Vec<&Syntax> = match clause.expect_list()? {
            [Syntax { kind: Kind::List(binder), .. }, value] => {
                binder.iter().chain([value]).collect()
            }
            items => items.iter().collect(),
        };
        Clause::of_items(&items)
            .ok_or_else(|| clause.fault("expected a name and a value in brackets").into())
    }

    pub fn of_items<'s>(items: &[&'s Syntax]) -> Option<Clause<'s>> {
        // Any variable may be assigned, whether or not it is marked.
        let items: Vec<_> =
            items.iter().copied().filter(|item| item.keyword() != Some("mutable")).collect();
        match items[..] {
            [name, value] => Some(Clause { name, annotation: None, value }),
            [name, colon, ty, value] if is_colon(colon) => {
                Some(Clause { name, annotation: Some(ty), value })
            }
            _ => None,
        }
    }
}

/// The type of a literal or of quoted data.
pub fn datum_type(datum: &Syntax) -> Checked<Type> {
    let types = |items: &[Syntax]| items.iter().map(datum_type).collect::<Checked<Vec<_>>>();
    Ok(match &datum.kind {
        Kind::Name(_) => Type::base(Base::Symbol),
        Kind::Bool(value) => Type::base(if *value { Base::True } else { Base::False }),
        Kind::Char(_) => Type::base(Base::Char),
        Kind::String(_) => Type::base(Base::String),
        Kind::Number(numeral) => {
            let Numeral::Real(real) = &**numeral else {
                return Err(datum.fault("complex numbers have no type").into());
            };
            // As `integer?` has it, 2.0 is an integer.
            let (is_integer, is_zero, is_negative) = match real {
                Real::Exact(number) => {
                    (number.is_integer(), number.is_zero(), number.is_negative())
                }
                Real::Float(float) => (float.fract() == 0.0, *float == 0.0, *float < 0.0),
            };
            Type::base(match () {
                () if !is_integer => Base::Float,
                () if is_zero => Base::Zero,
                () if is_negative => Base::Negative,
                () => Base::Positive,
            })
        }
        Kind::List(items) => Type::tuple(&types(items)?),
        Kind::Dotted(items, tail) => {
            types(items)?.iter().rfold(datum_type(tail)?, |tail, head| cons(head, &tail))
        }
        Kind::Vector(items) => {
            Type::container(Container::Vector(Access::Immutable), [Type::join_all(&types(items)?)])
        }
        Kind::Box(inner) => {
            Type::container(Container::Box(Access::Immutable), [datum_type(inner)?])
        }
        _ => return Err(datum.fault("a literal of this kind has no type").into()),
    })
}

impl Checker<'_> {
    /// `wanted` guides the check, and the caller must then require it of the result.
    pub(super) fn expression(
        &mut self,
        syntax: &Syntax,
        wanted: Option<&Type>,
        scope: &Scope,
    ) -> Checked<Typed> {
        self.nested(syntax, |this| match this.expand_head(syntax, scope)? {
            (form, Some(which)) if form.list().is_some() => {
                this.special_form(which, &form, wanted, scope)
            }
            (form, Some(_)) => Err(form.malformed().into()),
            (syntax, None) => match &syntax.kind {
                Kind::Name(_) => match this.resolve(&syntax, scope) {
                    Some(Binding::Variable(index)) => this.reference(index, &syntax),
                    Some(_) => Err(syntax.fault("a type is not a value").into()),
                    None => Err(this.unbound(&syntax, scope).into()),
                },
                Kind::List(_) => this.application(&syntax, wanted, scope),
                Kind::Dotted(..) => Err(syntax.malformed().into()),
                _ => Ok(Typed::new(datum_type(&syntax)?, syntax)),
            },
        })
    }

    /// `user` is what wants the value, for a message.
    pub(super) fn against(
        &mut self,
        user: &str,
        syntax: &Syntax,
        wanted: &Type,
        scope: &Scope,
    ) -> Checked<Typed> {
        let typed = self.expression(syntax, Some(wanted), scope)?;
        self.expect_of(user, syntax, &typed, wanted)?;
        Ok(typed)
    }

    fn special_form(
        &mut self,
        which: &str,
        form: &Syntax,
        wanted: Option<&Type>,
        scope: &Scope,
    ) -> Checked<Typed> {
        match (which, form.operands()?) {
            ("quote", [datum]) => {
                Ok(Typed::new(datum_type(datum)?, self.erased(form, "quote", [datum.clone()])))
            }
            ("if", [test, then, otherwise]) => {
                self.conditional(form, test, [then, otherwise], wanted, scope)
            }
            ("begin", body @ [_, ..]) => {
                let (last, erased) = self.body(form, body, wanted, scope)?;
                Ok(Typed { erased: self.block(form, Vec::new(), erased), ..last })
            }
            ("let", [name, ..]) if name.name().is_some() => self.named_let(form, wanted, scope),
            ("let", [clauses, body @ ..]) => self.binding_form(form, clauses, body, wanted, scope),
            ("lambda" | "lambda/conc", _) => {
                let function = super::functions::Function::of_lambda(form, which == "lambda/conc")?;
                self.function(&function, wanted, scope)
            }
            ("parameterize", [clauses, body @ ..]) => {
                self.parameterize(form, clauses, body, wanted, scope)
            }
            ("set!", _) => self.assignment(form, scope),
            ("ann", [value, rest @ ..]) => {
                let ty = self.ascription(form, rest, scope)?;
                let typed = self.against("`ann`", value, &ty, scope)?;
                let ty = Type { origin: typed.ty.origin.or(ty.origin), ..ty };
                Ok(Typed {
                    ty,
                    latent: Latent { object: None, ..typed.latent },
                    results: Vec::new(),
                    ..typed
                })
            }
            ("unsafe-assign-type", [value, rest @ ..]) => {
                let erased = match (value.symbol(), self.resolve(value, scope)) {
                    (Some(symbol), None) => super::renamed(
                        value,
                        &self.host.global(&casuist_racket_syntax::syntax::Name::plain(symbol)),
                    ),
                    _ => self.expression(value, None, scope)?.erased,
                };
                Ok(Typed::new(self.ascription(form, rest, scope)?, erased))
            }
            ("unsafe-cast-concrete" | "unsafe-cast-nonfalse", [value]) => {
                let Typed { ty, erased, .. } = self.expression(value, None, scope)?;
                Ok(match which {
                    "unsafe-cast-concrete" => Typed::new(ty.concretised(), erased),
                    _ => Typed::new(
                        narrow(&ty, &Test::Not(Type::base(Base::False).symbolic())),
                        erased,
                    ),
                })
            }
            ("match", [value, clauses @ ..]) => self.matching(form, value, clauses, wanted, scope),
            ("assert-type" | "for/all" | "??" | "choose" | "debug", _) => {
                self.symbolic_form(which, form, scope)
            }
            _ if loops::FORMS.contains(&which) => self.for_loop(which, form, wanted, scope),
            _ if which.contains("check") => self.assertion(which, form, scope),
            _ if which.starts_with("define") || which == "struct" => {
                Err(form.fault("a definition cannot stand where a value is needed").into())
            }
            _ => Err(form.malformed().into()),
        }
    }

    /// `: type`, or the type alone.
    pub(super) fn ascription(
        &mut self,
        form: &Syntax,
        rest: &[Syntax],
        scope: &Scope,
    ) -> Checked<Type> {
        match rest {
            [colon, ty] if is_colon(colon) => self.read_type(ty, scope),
            [ty] => self.read_type(ty, scope),
            _ => Err(form.malformed().into()),
        }
    }

    /// An erased `let`.
    pub(super) fn block(&self, site: &Syntax, clauses: Vec<Syntax>, body: Vec<Syntax>) -> Syntax {
        self.erased(site, "let", [site.make_list(clauses)].into_iter().chain(body))
    }

    fn conditional(
        &mut self,
        form: &Syntax,
        test: &Syntax,
        branches: [&Syntax; 2],
        wanted: Option<&Type>,
        scope: &Scope,
    ) -> Checked<Typed> {
        let condition = self.expression(test, None, scope)?;
        let is_symbolic = condition.ty.is_symbolic_test();
        if is_symbolic {
            self.frames.push(Enclosure::Branch(test.span, condition.ty.find_origin()));
        }
        let Latent { if_true, if_false, .. } = condition.latent;
        let then = self.branch(if_true, branches[0], wanted, scope)?;
        let otherwise = self.branch(if_false, branches[1], wanted, scope)?;
        let mut ty = then.ty.join(&otherwise.ty);
        if is_symbolic {
            let origin = ty.origin.or(Some(Origin { span: test.span, cause: Cause::Merge }));
            ty = merge(&then.ty, &otherwise.ty);
            ty = origin.map_or(ty.clone(), |origin| ty.originating(origin));
        }
        let latent = Latent {
            if_true: then.latent.if_true.or(otherwise.latent.if_true),
            if_false: then.latent.if_false.or(otherwise.latent.if_false),
            object: then
                .latent
                .object
                .filter(|it| !is_symbolic && otherwise.latent.object.as_ref() == Some(it)),
        };
        let erased = self.erased(form, "if", [condition.erased, then.erased, otherwise.erased]);
        let results = then.results.into_iter().chain(otherwise.results).collect();
        Ok(Typed { ty: ty.bounded(), latent, is_fresh: false, results, erased })
    }

    /// What is said of its result includes what was assumed.
    fn branch(
        &mut self,
        assumed: Proposition,
        syntax: &Syntax,
        wanted: Option<&Type>,
        scope: &Scope,
    ) -> Checked<Typed> {
        self.nested(syntax, |this| {
            let is_dead = this.with_facts(|facts| facts.refutes(&assumed));
            this.facts.push(assumed.clone());
            let typed = this.expression(syntax, wanted.filter(|_| !is_dead), scope)?.within(syntax);
            if is_dead {
                return Ok(Typed::new(Type::nothing(), typed.erased));
            }
            let Latent { if_true, if_false, object } = typed.latent;
            let (if_true, if_false) = (assumed.clone().and(if_true), assumed.and(if_false));
            Ok(Typed { latent: Latent { if_true, if_false, object }, ..typed })
        })
    }

    /// The old values are put back, so this needs no concrete path.
    fn parameterize(
        &mut self,
        form: &Syntax,
        clauses: &Syntax,
        body: &[Syntax],
        wanted: Option<&Type>,
        scope: &Scope,
    ) -> Checked<Typed> {
        let mut erased = Vec::new();
        for clause in clauses.expect_list()? {
            let (name, value) = clause.couple()?;
            let parameter = self.expression(name, None, scope)?;
            let content = match parameter.ty.sole().map(|member| &member.shape) {
                Some(Shape::Function(cases)) => {
                    cases.iter().find(|case| case.takes(1)).and_then(|case| case.parameter(0))
                }
                _ => None,
            };
            let content = content.ok_or_else(|| name.fault("expected a parameter"))?;
            let value = self.against(&self.quote(name, "the parameter"), value, content, scope)?;
            erased.push(rebuilt(clause, [parameter.erased, value.erased]));
        }
        let (last, body) = self.body(form, body, wanted, scope)?;
        let erased =
            self.erased(form, "parameterize", [rebuilt(clauses, erased)].into_iter().chain(body));
        Ok(Typed { erased, ..last })
    }

    /// Checks a clause's value in `outer`, and binds its name in `inner`. Gives the erased clause.
    fn bind_clause(&mut self, syntax: &Syntax, outer: &Scope, inner: &Scope) -> Checked<Syntax> {
        let Clause { name, annotation, value } = Clause::of(syntax)?;
        let declared = annotation.map(|ty| self.read_type(ty, outer)).transpose()?;
        let typed = match &declared {
            Some(ty) => self.against(&self.quote(name, "the variable"), value, ty, outer)?,
            None => self.expression(value, None, outer)?,
        };
        let index = self.declare(name, inner)?;
        if let Some(ty) = declared {
            self.annotate(index, ty);
        }
        self.initialise(index, &typed);
        Ok(rebuilt(syntax, [self.binder(name, index), typed.erased]))
    }

    fn binding_form(
        &mut self,
        form: &Syntax,
        clauses: &Syntax,
        body: &[Syntax],
        wanted: Option<&Type>,
        scope: &Scope,
    ) -> Checked<Typed> {
        let inner = scope.child();
        let clauses =
            clauses.expect_list()?.iter().map(|clause| self.bind_clause(clause, scope, &inner));
        let clauses = clauses.collect::<Checked<_>>()?;
        let (last, erased) = self.body(form, body, wanted, &inner)?;
        Ok(Typed { erased: self.block(form, clauses, erased), is_fresh: false, ..last })
    }
}
