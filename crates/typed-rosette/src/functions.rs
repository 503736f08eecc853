//! `lambda`, and the definitions of functions.

use crate::errors::{Checked, Error};
use crate::logic::{Latent, Object, Root};
use crate::paths::Enclosure;
use crate::scope::Scope;
use crate::types::{Effect, Keyword, Member, Shape, Signature, Type};
use crate::{Checker, Typed, is_arrow, is_colon, rebuilt};
use casuist_racket_syntax::syntax::{Kind, Syntax};

#[derive(Clone)]
pub struct Formal {
    pub name: Syntax,
    pub keyword: Option<Syntax>,
    pub annotation: Option<Syntax>,
    pub default: Option<Syntax>,
}

#[derive(Clone)]
pub struct Function {
    pub site: Syntax,
    /// Its name if it has one, or else its formals.
    pub header: Syntax,
    pub formals: Vec<Formal>,
    pub rest: Option<Formal>,
    pub result: Option<Syntax>,
    pub body: Vec<Syntax>,
    /// Whether it is declared to be called on concrete paths only.
    pub is_concrete: bool,
}

/// What is known of a function's parameters from outside it.
#[derive(Clone, Copy)]
enum Context<'c> {
    Declared(&'c Signature),
    /// The types of the arguments of its one call, for the parameters without annotations.
    Called(&'c [Type]),
}

impl Formal {
    pub fn of(syntax: &Syntax, keyword: Option<&Syntax>) -> Checked<Formal> {
        let (name, annotation, default) = match syntax.list() {
            None => (syntax, None, None),
            Some([name, default]) => (name, None, Some(default)),
            Some([name, colon, ty, default @ ..]) if is_colon(colon) && default.len() < 2 => {
                (name, Some(ty), default.first())
            }
            _ => return Err(syntax.fault("expected a parameter, such as `[x : Int]`").into()),
        };
        name.expect_name()?;
        Ok(Formal {
            name: name.clone(),
            keyword: keyword.cloned(),
            annotation: annotation.cloned(),
            default: default.cloned(),
        })
    }
}

impl Function {
    pub fn of_lambda(form: &Syntax, is_concrete: bool) -> Checked<Function> {
        let [formals, body @ ..] = form.operands()? else { return Err(form.malformed().into()) };
        Function::new(form, formals, formals.spine(), body, is_concrete)
    }

    pub fn new(
        site: &Syntax,
        header: &Syntax,
        (mut items, rest): (&[Syntax], Option<&Syntax>),
        body: &[Syntax],
        is_concrete: bool,
    ) -> Checked<Function> {
        let (mut result, body) = match body {
            [arrow, ty, body @ ..] if is_arrow(arrow) || is_colon(arrow) => {
                (Some(ty.clone()), body)
            }
            _ => (None, body),
        };
        let (mut formals, mut rest) =
            (Vec::new(), rest.map(|rest| Formal::of(rest, None)).transpose()?);
        loop {
            items = match items {
                [] => break,
                [arrow, ty] if is_arrow(arrow) => {
                    result = Some(ty.clone());
                    break;
                }
                // How `. [name : type]` is read.
                [_, colon, _] if is_colon(colon) => {
                    rest = Some(Formal::of(&site.make_list(items.to_vec()), None)?);
                    break;
                }
                [keyword, formal, more @ ..] if keyword.keyword().is_some() => {
                    formals.push(Formal::of(formal, Some(keyword))?);
                    more
                }
                [formal, more @ ..] => {
                    formals.push(Formal::of(formal, None)?);
                    more
                }
            };
        }
        Ok(Function {
            site: site.clone(),
            header: header.clone(),
            formals,
            rest,
            result,
            body: body.to_vec(),
            is_concrete,
        })
    }

    pub fn is_annotated(&self) -> bool {
        self.formals.iter().chain(&self.rest).all(|formal| formal.annotation.is_some())
    }

    fn positional(&self) -> impl Iterator<Item = &Formal> {
        self.formals.iter().filter(|formal| formal.keyword.is_none())
    }

    /// Whether it takes every call that the signature allows.
    fn fits(&self, signature: &Signature) -> bool {
        let required = self.positional().filter(|formal| formal.default.is_none()).count();
        let most = signature.required.len() + signature.optional.len();
        let takes = |keyword: &Keyword| {
            self.formals.iter().any(|formal| formal.keyword_name() == Some(&keyword.name))
        };
        let is_given = |formal: &Formal| match formal.keyword_name() {
            Some(name) => {
                formal.default.is_some() || signature.keyword(name).is_some_and(|it| it.is_required)
            }
            None => true,
        };
        required <= signature.required.len()
            && (self.rest.is_some()
                || (signature.rest.is_none() && most <= self.positional().count()))
            && signature.keywords.iter().all(takes)
            && self.formals.iter().all(is_given)
    }
}

impl Formal {
    fn keyword_name(&self) -> Option<&str> {
        self.keyword.as_ref()?.keyword()
    }

    fn add_to(&self, signature: &mut Signature, ty: Type) {
        match (self.keyword_name(), self.default.is_none()) {
            (Some(name), is_required) => {
                signature.keywords.push(Keyword { name: name.into(), ty, is_required })
            }
            (None, true) => signature.required.push(ty),
            (None, false) => signature.optional.push(ty),
        }
    }
}

fn unannotated(formal: &Formal) -> Error {
    let name = formal.name.symbol().unwrap_or_default();
    Error::new(&formal.name, format!("the parameter `{name}` needs a type")).with_help(format!(
        "write `[{name} : Type]`, or declare the function with `(: name : Type)`"
    ))
}

impl Checker<'_> {
    /// The type of a function that states all of it.
    pub(super) fn stated_type(
        &mut self,
        function: &Function,
        scope: &Scope,
    ) -> Checked<Option<Type>> {
        let Some(result) = function.result.as_ref().filter(|_| function.is_annotated()) else {
            return Ok(None);
        };
        let mut signature = Signature::plain(Vec::new(), self.read_type(result, scope)?);
        for formal in &function.formals {
            let ty = formal.annotation.as_ref().ok_or_else(|| unannotated(formal))?;
            formal.add_to(&mut signature, self.read_type(ty, scope)?);
        }
        signature.rest = self.rest_element(function, scope)?;
        signature.effect = if function.is_concrete { Effect::Concrete } else { Effect::None };
        Ok(Some(Type::function(signature)))
    }

    fn rest_element(&mut self, function: &Function, scope: &Scope) -> Checked<Option<Type>> {
        let Some(list) = function.rest.as_ref().and_then(|rest| rest.annotation.as_ref()) else {
            return Ok(None);
        };
        let element = self.read_type(list, scope)?.element();
        Ok(Some(element.ok_or_else(|| list.fault("expected the type of a list"))?))
    }

    /// The body is checked once for each case of the type that is wanted.
    pub(super) fn function(
        &mut self,
        function: &Function,
        wanted: Option<&Type>,
        scope: &Scope,
    ) -> Checked<Typed> {
        let is_function = |member: &&Member| {
            matches!(member.shape, Shape::Function(_) | Shape::Any | Shape::Deep)
        };
        let candidates: Vec<&Member> =
            wanted.iter().flat_map(|ty| ty.members.iter().filter(is_function)).collect();
        let [Member { shape: Shape::Function(cases), .. }] = candidates[..] else {
            return self.called_function(function, &[], scope);
        };
        let mut erased = function.site.clone();
        for case in &**cases {
            if !function.fits(case) {
                return Err(function
                    .header
                    .fault(format!("the parameters do not fit the type {case}"))
                    .into());
            }
            let checked = self.nested(&function.site, |this| {
                this.function_case(function, Context::Declared(case), scope)
            });
            erased = checked?.1;
        }
        Ok(Typed::new(Type::of(Shape::Function(cases.clone())), erased))
    }

    pub(super) fn called_function(
        &mut self,
        function: &Function,
        arguments: &[Type],
        scope: &Scope,
    ) -> Checked<Typed> {
        let checked = self.nested(&function.site, |this| {
            this.function_case(function, Context::Called(arguments), scope)
        });
        checked.map(|(signature, erased)| Typed::new(Type::function(signature).bounded(), erased))
    }

    fn function_case(
        &mut self,
        function: &Function,
        context: Context,
        scope: &Scope,
    ) -> Checked<(Signature, Syntax)> {
        let declared =
            if let Context::Declared(signature) = context { Some(signature) } else { None };
        self.frames.push(match declared {
            Some(signature) if signature.effect == Effect::None => {
                Enclosure::Function(function.header.span)
            }
            None if !function.is_concrete => Enclosure::Inferred,
            _ => Enclosure::Concrete,
        });
        let inner = scope.child();
        let (mut signature, variables, formals) = self.parameters(function, context, &inner)?;
        let stated = function.result.as_ref().map(|ty| self.read_type(ty, scope)).transpose()?;
        let wanted = stated.as_ref().or(declared.map(|signature| &signature.result));
        let (last, body) = self.body(&function.site, &function.body, wanted, &inner)?;
        let user = format!(
            "the result of {}",
            function
                .header
                .name()
                .map_or("this function".into(), |_| self.quote(&function.header, ""))
        );
        let value = function.body.last().unwrap_or(&function.site);
        for wanted in stated.iter().chain(declared.map(|signature| &signature.result)) {
            self.expect_of(&user, value, &last, wanted)?;
        }
        if let Some(declared) = declared {
            self.keep_promises(&declared.latent, &last.latent, &variables, value)?;
        }
        signature.result = stated.unwrap_or(last.ty);
        signature.latent = last.latent.rerooted(|root| {
            let index = variables.iter().position(|&variable| root == Root::Variable(variable))?;
            Some(Object::of(Root::Argument(index)))
        });
        if matches!(self.frames.last(), Some(Enclosure::Concrete)) {
            signature.effect = Effect::Concrete;
        }
        Ok((signature, self.erased(&function.site, "lambda", [formals].into_iter().chain(body))))
    }

    /// Binds them. Gives their signature, the variables of the required ones, and their erasure.
    fn parameters(
        &mut self,
        function: &Function,
        context: Context,
        scope: &Scope,
    ) -> Checked<(Signature, Vec<usize>, Syntax)> {
        let mut signature = Signature::plain(Vec::new(), Type::nothing());
        let (mut variables, mut erased, mut position) = (Vec::new(), Vec::new(), 0);
        for formal in &function.formals {
            let given = match (context, formal.keyword_name()) {
                (Context::Declared(declared), Some(name)) => {
                    declared.keyword(name).map(|keyword| &keyword.ty)
                }
                (Context::Declared(declared), None) => declared.parameter(position),
                (Context::Called(arguments), keyword) => arguments
                    .get(position)
                    .filter(|_| keyword.is_none() && formal.annotation.is_none()),
            };
            position += usize::from(formal.keyword.is_none());
            let user = self.quote(&formal.name, "the parameter");
            let stated =
                formal.annotation.as_ref().map(|ty| self.read_type(ty, scope)).transpose()?;
            if let (Some(given), Some(stated)) = (given, &stated) {
                self.expect("its annotation", &formal.name, given, stated)?;
            }
            let known = stated.or(given.cloned());
            let default = formal.default.as_ref().map(|value| match &known {
                Some(ty) => self.against(&user, value, ty, scope),
                None => self.expression(value, None, scope),
            });
            let default = default.transpose()?;
            let ty = known
                .or(default.as_ref().map(|value| value.ty.widened()))
                .ok_or_else(|| unannotated(formal))?;
            let index = self.declare(&formal.name, scope)?;
            self.annotate(index, ty.clone());
            formal.add_to(&mut signature, ty);
            variables.extend(Some(index).filter(|_| formal.keyword.is_none()));
            erased.extend(formal.keyword.clone());
            let binder = self.binder(&formal.name, index);
            erased.push(
                default
                    .map_or(binder.clone(), |value| rebuilt(&formal.name, [binder, value.erased])),
            );
        }
        let mut tail = None;
        if let Some(rest) = &function.rest {
            let given = match context {
                Context::Declared(declared) => {
                    let further = declared.required.iter().chain(&declared.optional).skip(position);
                    Some(Type::join_all(further.chain(&declared.rest)))
                }
                Context::Called(arguments) => {
                    arguments.get(position..).filter(|it| !it.is_empty()).map(Type::join_all)
                }
            };
            let stated = self.rest_element(function, scope)?;
            if let (Some(given), Some(stated)) = (&given, &stated) {
                self.expect("its annotation", &rest.name, given, stated)?;
            }
            let element = stated.or(given).ok_or_else(|| unannotated(rest))?;
            tail = Some(self.bind(&rest.name, Type::list_of(element.clone()), scope)?);
            signature.rest = Some(element);
        }
        Ok((signature, variables, function.header.make(Kind::dotted(erased, tail))))
    }

    /// Requires that the body bears out the propositions and the object of its declared type.
    fn keep_promises(
        &mut self,
        promised: &Latent,
        found: &Latent,
        variables: &[usize],
        site: &Syntax,
    ) -> Checked<()> {
        let mut is_kept = true;
        let goal = promised.rerooted(|root| match root {
            Root::Argument(index) => variables.get(index).map(|&it| Object::of(Root::Variable(it))),
            Root::Variable(_) => None,
        });
        // What a test finds of an assigned parameter says nothing of the argument.
        for (fact, goal) in [(&found.if_true, &goal.if_true), (&found.if_false, &goal.if_false)] {
            self.facts.push(fact.clone());
            is_kept &= self.with_facts(|facts| facts.proves(goal));
            self.facts.pop();
        }
        let mut is_named = true;
        for proposition in [&promised.if_true, &promised.if_false] {
            proposition.for_each_object(&mut |object| {
                is_named &= matches!(object.root, Root::Argument(index) if index < variables.len());
            });
        }
        match is_kept
            && is_named
            && (promised.object.is_none() || (goal.object.is_some() && goal.object == found.object))
        {
            true => Ok(()),
            false => Err(site
                .fault("this does not establish what the function's type says of its arguments")
                .into()),
        }
    }
}
