//! Reading types.

use std::rc::Rc;

use crate::errors::Checked;
use crate::instance::VARIABLES;
use crate::logic::{Latent, Object, Proposition, Root, Selector, Test};
use crate::scope::{Binding, Scope};
use crate::types::{
    Access, BASE_NAMES, Base, Cause, Container, Effect, Keyword, MAX_WEIGHT, Member, Mode,
    Operator, Origin, Shape, Signature, Type,
};
use crate::{Checker, is_colon};
use casuist_racket_syntax::syntax::{Name, Syntax};

/// A constructor without its `C`: how many types it takes, and what it is a union of.
fn containers(name: &str) -> Option<(usize, Vec<Container>)> {
    match name {
        "Pair" => return Some((2, vec![Container::Pair])),
        "Listof" => return Some((1, vec![Container::List])),
        "Sequenceof" => return Some((1, vec![Container::Sequence])),
        _ => {}
    }
    let (accesses, name): (&[Access], _) = match name.split_at_checked(1)? {
        ("M", rest) => (&[Access::Mutable], rest),
        ("I", rest) => (&[Access::Immutable], rest),
        _ => (&[Access::Immutable, Access::Mutable], name),
    };
    let (count, container): (_, fn(Access) -> Container) = match name {
        "Vectorof" => (1, Container::Vector),
        "Boxof" => (1, Container::Box),
        "Setof" => (1, Container::Set),
        "HashTable" => (2, Container::Hash),
        _ => return None,
    };
    Some((count, accesses.iter().copied().map(container).collect()))
}

/// A name without its `C`.
fn concrete_type(name: &str) -> Option<Type> {
    Some(match name {
        "Any" => Type::of(Shape::Any),
        "Nothing" => Type::nothing(),
        "BVPred" => Type::of(Shape::Solvable(Type::base(Base::Bitvector))),
        "Void" => Type::base(Base::Unit),
        _ => Type::bases(BASE_NAMES.iter().find(|(known, _)| *known == name)?.1),
    })
}

fn named_type(name: &str) -> Option<Type> {
    let symbolic = |name| concrete_type(name).map(|ty| ty.symbolic());
    match name {
        "CAnyDeep" => Some(Type::of(Shape::Deep)),
        "CAsserts" => Some(Type::list_of(symbolic("Bool")?)),
        "Solvable" => Some(symbolic("Bool")?.join(&symbolic("Num")?).join(&symbolic("BV")?)),
        _ => symbolic(name).or_else(|| concrete_type(name.strip_prefix('C')?)),
    }
}

fn operator(name: &str) -> Option<Operator> {
    Some(match name {
        "Key" => Operator::Key,
        "Into" => Operator::Into,
        "Plain" => Operator::Plain,
        "Tested" => Operator::Tested,
        "Merged" => Operator::Merged,
        "Stored" => Operator::Stored,
        "Fresh" => Operator::Fresh,
        "Evaluated" => Operator::Evaluated,
        _ => return None,
    })
}

impl Checker<'_> {
    /// A type that the program states is where its symbolic parts come from.
    pub(super) fn read_type(&mut self, syntax: &Syntax, scope: &Scope) -> Checked<Type> {
        let ty = self.nested(syntax, |this| this.read_nested(syntax, scope))?;
        if ty.weight > MAX_WEIGHT {
            return Err(syntax.fault(format!("this type has over {MAX_WEIGHT} parts")).into());
        }
        let origin = Some(Origin { span: syntax.span, cause: Cause::Annotation });
        Ok(Type { origin: origin.filter(|_| !self.in_table && !ty.is_concrete()), ..ty })
    }

    fn read_types(&mut self, all: &[Syntax], scope: &Scope) -> Checked<Vec<Type>> {
        all.iter().map(|syntax| self.read_type(syntax, scope)).collect()
    }

    fn read_nested(&mut self, syntax: &Syntax, scope: &Scope) -> Checked<Type> {
        let head = syntax.head().unwrap_or(syntax);
        let name = head.symbol().ok_or_else(|| syntax.fault("expected a type"))?;
        let operands = if syntax.name().is_some() { &[] } else { syntax.operands()? };
        match self.resolve(head, scope) {
            Some(Binding::Type(ty)) if syntax.name().is_some() => return Ok(ty),
            Some(Binding::Alias(alias, home)) => {
                return self.read_alias(syntax, operands, (&alias, &home), scope);
            }
            _ => {}
        }
        let unknown = || head.fault(format!("`{name}` is not a type"));
        if syntax.name().is_some() {
            let variable = VARIABLES.iter().position(|known| self.in_table && *known == name);
            let variable = variable.map(|index| Type::of(Shape::Variable(index)));
            return Ok(variable.or_else(|| named_type(name)).ok_or_else(unknown)?);
        }
        self.read_compound(syntax, name, operands, scope)?.ok_or_else(|| unknown().into())
    }

    fn read_alias(
        &mut self,
        site: &Syntax,
        operands: &[Syntax],
        (alias, home): (&(Vec<Syntax>, Syntax), &Scope),
        scope: &Scope,
    ) -> Checked<Type> {
        let (parameters, definition) = alias;
        if parameters.len() != operands.len() {
            return Err(site.fault(format!("this alias takes {} types", parameters.len())).into());
        }
        let inner = home.child();
        for (parameter, ty) in parameters.iter().zip(self.read_types(operands, scope)?) {
            inner.bind(parameter, Binding::Type(ty))?;
        }
        // Within its own definition, an alias is no type: only structures may be recursive.
        let name = site.head().unwrap_or(site).symbol().unwrap_or_default();
        if inner.own(&Name::plain(name)).is_none() {
            inner.insert(Name::plain(name), Binding::Form("define-type-alias"));
        }
        self.read_type(definition, &inner)
    }

    fn read_compound(
        &mut self,
        syntax: &Syntax,
        name: &str,
        operands: &[Syntax],
        scope: &Scope,
    ) -> Checked<Option<Type>> {
        Ok(Some(match (name, operands) {
            ("U", _) => Type::join_all(&self.read_types(operands, scope)?).union(),
            ("CU", _) => {
                let members = self.read_types(operands, scope)?;
                if let Some(index) = members.iter().position(|member| member.is_union) {
                    return Err(operands[index].fault("`CU` takes concrete types: use `U`").into());
                }
                Type::join_all(&members)
            }
            ("Term" | "Constant", [inner]) => self.read_term(name == "Term", inner, scope)?,
            ("CList", _) => Type::tuple(&self.read_types(operands, scope)?),
            ("List", _) => Type::tuple(&self.read_types(operands, scope)?).union(),
            ("CSolvable", [inner]) => Type::of(Shape::Solvable(self.read_type(inner, scope)?)),
            ("CParamof", [inner]) => {
                let value = self.read_type(inner, scope)?;
                let setting = Signature::plain(vec![value.clone()], Type::base(Base::Unit));
                let setting = Signature { effect: Effect::Concrete, ..setting };
                Type::of(Shape::Function([Signature::plain(Vec::new(), value), setting].into()))
            }
            ("Struct", [structure, ..]) => {
                let definition = self.structure_named(structure, scope)?;
                Type::of(Shape::Structure(definition.structure.clone()))
            }
            ("Ccase->" | "Ccase→" | "case->" | "case→", [_, ..]) => {
                let cases = operands.iter().map(|case| self.read_cases(case, scope));
                Type::of(Shape::Function(cases.collect::<Checked<Vec<_>>>()?.concat().into()))
            }
            ("C→" | "C->" | "->" | "C→/conc" | "C->/conc" | "→", [parameters @ .., result]) =>
            {
                let plain = Signature::plain(
                    self.read_types(parameters, scope)?,
                    self.read_type(result, scope)?,
                );
                let effect = if name.ends_with("/conc") { Effect::Concrete } else { Effect::None };
                let shape = Shape::Function([Signature { effect, ..plain }].into());
                match name {
                    "→" => Type::new([Member { shape, mode: Mode::Term }], true),
                    _ => Type::of(shape),
                }
            }
            ("C→*" | "C->*" | "->*" | "C→*/conc", _) => {
                let effect = if name.ends_with("/conc") { Effect::Concrete } else { Effect::None };
                Type::function(Signature { effect, ..self.read_signature(syntax, scope)? })
            }
            (_, [inner])
                if self.in_table
                    && let Some(operator) = operator(name) =>
            {
                Type::of(Shape::Operator(operator, self.read_type(inner, scope)?))
            }
            _ => {
                let concrete = name.strip_prefix('C');
                let Some((count, kinds)) = containers(concrete.unwrap_or(name)) else {
                    return Ok(None);
                };
                if operands.len() != count {
                    return Err(syntax.malformed().into());
                }
                let contents: Rc<[Type]> = self.read_types(operands, scope)?.into();
                let members =
                    kinds.into_iter().map(|kind| Shape::Container(kind, contents.clone()));
                let ty = Type::new(members.map(Member::concrete), false);
                if concrete.is_some() { ty } else { ty.union() }
            }
        }))
    }

    fn read_term(&mut self, is_term: bool, inner: &Syntax, scope: &Scope) -> Checked<Type> {
        let ty = self.read_type(inner, scope)?;
        let is_solvable = |member: &Member| {
            member.base().is_some_and(Base::is_solvable)
                || matches!(member.shape, Shape::Function(_) | Shape::Any)
        };
        if !ty.members.iter().all(is_solvable) {
            return Err(inner.fault(format!("no term has the type {ty}")).into());
        } else if !is_term && ty.members.iter().any(|member| member.mode == Mode::Concrete) {
            return Err(inner
                .fault(format!("`Constant` takes the type of a term, such as (Term {ty})"))
                .into());
        }
        let mode = if is_term { Mode::Term } else { Mode::Constant };
        Ok(Type::new(ty.members.iter().map(|member| member.in_mode(mode)), is_term && ty.is_union))
    }

    pub(super) fn read_cases(&mut self, syntax: &Syntax, scope: &Scope) -> Checked<Vec<Signature>> {
        match self.read_type(syntax, scope)?.sole() {
            Some(Member { shape: Shape::Function(cases), mode: Mode::Concrete }) => {
                Ok(cases.to_vec())
            }
            _ => Err(syntax.fault("expected the type of a concrete function").into()),
        }
    }

    /// `(C→* [required ...] [optional ...] #:rest list result : #:+ true #:- false #:object index)`
    fn read_signature(&mut self, syntax: &Syntax, scope: &Scope) -> Checked<Signature> {
        let (required, optional, rest, result, latent) = match syntax.operands()? {
            [required, optional, keyword, rest, result, latent @ ..]
                if keyword.keyword() == Some("rest") =>
            {
                (required, optional, Some(rest), result, latent)
            }
            [required, optional, result, latent @ ..] => (required, optional, None, result, latent),
            _ => return Err(syntax.malformed().into()),
        };
        let mut signature = Signature::plain(Vec::new(), self.read_type(result, scope)?);
        for (parameters, is_required) in [(required, true), (optional, false)] {
            for parameter in parameters.expect_list()? {
                match (parameter.head().and_then(Syntax::keyword), is_required) {
                    (Some(name), _) => {
                        let ty = self.read_type(parameter.couple()?.1, scope)?;
                        signature.keywords.push(Keyword { name: name.into(), ty, is_required });
                    }
                    (None, true) => signature.required.push(self.read_type(parameter, scope)?),
                    (None, false) => signature.optional.push(self.read_type(parameter, scope)?),
                }
            }
        }
        if let Some(rest) = rest {
            let element = self.read_type(rest, scope)?.element();
            signature.rest =
                Some(element.ok_or_else(|| rest.fault("expected the type of a list"))?);
        }
        signature.latent = match latent {
            [] => Latent::default(),
            [colon, clauses @ ..] if is_colon(colon) => self.read_latent(clauses, scope)?,
            [other, ..] => return Err(other.fault("expected `:` and propositions").into()),
        };
        Ok(signature)
    }

    pub(super) fn read_latent(&mut self, clauses: &[Syntax], scope: &Scope) -> Checked<Latent> {
        let mut latent = Latent::default();
        for clause in clauses.chunks(2) {
            match (clause[0].keyword(), clause.get(1)) {
                (Some("+"), Some(value)) => latent.if_true = self.read_proposition(value, scope)?,
                (Some("-"), Some(value)) => {
                    latent.if_false = self.read_proposition(value, scope)?
                }
                (Some("object"), Some(value)) => latent.object = Some(read_object(value)?),
                (Some("tests"), Some(ty)) => latent = Latent::testing(&self.read_type(ty, scope)?),
                _ => {
                    return Err(clause[0]
                        .fault("expected `#:+`, `#:-`, `#:tests` or `#:object`, with its value")
                        .into());
                }
            }
        }
        Ok(latent)
    }

    fn read_proposition(&mut self, syntax: &Syntax, scope: &Scope) -> Checked<Proposition> {
        let atom = |object, test| Ok(Proposition::Atom(read_object(object)?, test));
        match (syntax.head_symbol(), syntax.operands()?) {
            (Some("@"), [object, colon, ty]) if is_colon(colon) => {
                atom(object, Test::Is(self.read_type(ty, scope)?))
            }
            (Some("!@"), [object, colon, ty]) if is_colon(colon) => {
                atom(object, Test::Not(self.read_type(ty, scope)?))
            }
            (Some("no-term"), [object]) if self.in_table => atom(object, Test::NoTerm),
            (Some("no-union"), [object]) if self.in_table => atom(object, Test::NoUnion),
            (Some("and"), parts) => parts.iter().try_fold(Proposition::True, |all, part| {
                Ok(all.and(self.read_proposition(part, scope)?))
            }),
            (Some("or"), parts) => parts.iter().try_fold(Proposition::False, |any, part| {
                Ok(any.or(self.read_proposition(part, scope)?))
            }),
            _ => Err(syntax.fault("expected a proposition, such as `(@ 0 : CInt)`").into()),
        }
    }
}

/// The index of an argument, or `car` or `cdr` of an object.
fn read_object(syntax: &Syntax) -> Checked<Object> {
    let step = match (syntax.index(), syntax.head_symbol()) {
        (Some(index), _) => return Ok(Object::of(Root::Argument(index))),
        (_, Some("car")) => Selector::Car,
        (_, Some("cdr")) => Selector::Cdr,
        _ => return Err(syntax.fault("expected the index of an argument").into()),
    };
    let mut object = read_object(&syntax.exactly::<1>()?[0])?;
    object.path.push(step);
    Ok(object)
}
