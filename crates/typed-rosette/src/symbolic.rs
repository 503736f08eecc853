//! The forms that make symbolic values or take them apart.

use crate::bodies::Item;
use crate::call::{Arguments, call};
use crate::errors::{Checked, Error};
use crate::functions::Function;
use crate::merge::merge;
use crate::paths::Enclosure;
use crate::rules::{instances, scalar_instances};
use crate::scope::Scope;
use crate::subtype::is_subtype;
use crate::types::{
    BOOLEANS, Base, Cause, INTEGERS, Member, Mode, NUMBERS, Origin, Shape, Signature, Type,
};
use crate::{Checker, Typed, is_colon, rebuilt, renamed};
use casuist_racket_syntax::syntax::Syntax;

/// The solvable types, as predicates.
const SORTS: [(&str, &[Base]); 3] =
    [("boolean?", BOOLEANS), ("integer?", INTEGERS), ("real?", NUMBERS)];

/// The names of `define-symbolic`, and what follows them.
fn constants(form: &Syntax) -> Checked<(&[Syntax], &[Syntax])> {
    let operands = form.operands()?;
    let count = match operands {
        [.., colon, _] if is_colon(colon) => operands.len() - 2,
        [.., _, keyword, _] if keyword.keyword() == Some("length") => operands.len() - 3,
        _ => operands.len().saturating_sub(1),
    };
    if count == 0 {
        return Err(form.malformed().into());
    }
    // Such a name is the predicate, in a form that gives both that and a type.
    match operands[..count]
        .iter()
        .skip(1)
        .find(|name| SORTS.iter().any(|sort| name.symbol() == Some(sort.0)))
    {
        Some(predicate) => {
            Err(predicate.fault("give either a predicate or a type, and not both").into())
        }
        None => Ok(operands.split_at(count)),
    }
}

pub fn defined_names<'s>(which: &str, form: &'s Syntax) -> Checked<&'s [Syntax]> {
    match (which, form.operands()?) {
        ("define-lift", [name, _]) => Ok(std::slice::from_ref(name)),
        ("define-synthax", [header, ..]) => {
            Ok(header.expect_list()?.get(..1).ok_or_else(|| form.malformed())?)
        }
        ("define-symbolic" | "define-symbolic*", _) => Ok(constants(form)?.0),
        _ => Err(form.malformed().into()),
    }
}

/// `(define-synthax (name formal ... depth) -> Type #:base base #:else step)`, as a function.
pub fn grammar(form: &Syntax) -> Checked<Function> {
    let [header, body @ ..] = form.operands()? else { return Err(form.malformed().into()) };
    let [name, formals @ ..] = header.expect_list()? else { return Err(form.malformed().into()) };
    let mut function = Function::new(form, name, (formals, None), body, false)?;
    let keywords: Vec<_> = function.body.iter().map(Syntax::keyword).collect();
    let is_complete =
        keywords == [Some("base"), None, Some("else"), None] && function.result.is_some();
    let depth =
        function.formals.last_mut().filter(|_| is_complete).ok_or_else(|| form.malformed())?;
    depth.annotation.get_or_insert(depth.name.respelt("CInt"));
    Ok(function)
}

impl Checker<'_> {
    pub(super) fn symbolic_definition(
        &mut self,
        which: &str,
        item: &Item,
        scope: &Scope,
    ) -> Checked<Vec<Syntax>> {
        let (form, names) = (&item.form, defined_names(which, &item.form)?);
        let (ty, rest) = match which {
            "define-synthax" => return self.define_grammar(item, scope),
            "define-lift" => self.lift(&form.operands()?[1], scope)?,
            _ => self.constant(constants(form)?.1, scope)?,
        };
        let mut erased = Vec::new();
        for (name, &index) in names.iter().zip(&item.variables) {
            let ty = ty.originating(Origin { span: name.span, cause: Cause::Constant });
            if self.variable(index).is_annotated {
                self.expect("its declaration", name, &ty, &self.type_of(index, name)?)?;
            }
            self.initialise(index, &Typed::new(ty, name.clone()));
            erased.push(self.binder(name, index));
        }
        Ok(vec![self.erased(form, which, erased.into_iter().chain(rest))])
    }

    /// The type of a constant, and what follows its name when erased.
    fn constant(&mut self, description: &[Syntax], scope: &Scope) -> Checked<(Type, Vec<Syntax>)> {
        let constant =
            |ty: &Type| Type::new(ty.members.iter().map(|it| it.in_mode(Mode::Constant)), false);
        match description {
            [colon, annotation] => {
                let ty = self.read_type(annotation, scope)?;
                let is_it = |sort: &&(&str, &[Base])| {
                    super::subtype::is_same(&ty, &Type::bases(sort.1).symbolic())
                };
                let wrong = || {
                    annotation
                        .fault("expected Bool, Int or Num; for another sort, give its predicate")
                };
                let (predicate, bases) = SORTS.iter().find(is_it).ok_or_else(wrong)?;
                Ok((constant(&Type::bases(bases)), vec![self.untyped(colon, predicate)]))
            }
            [predicate, keyword, length] => {
                let (ty, erased) = self.solvable(predicate, true, scope)?;
                let length = self.against("`#:length`", length, &Type::bases(INTEGERS), scope)?;
                Ok((Type::list_of(constant(&ty)), vec![erased, keyword.clone(), length.erased]))
            }
            _ => self
                .solvable(&description[0], true, scope)
                .map(|(ty, erased)| (constant(&ty), vec![erased])),
        }
    }

    /// The concrete type of the instances of a solvable type, and its erasure.
    fn solvable(
        &mut self,
        predicate: &Syntax,
        allows_functions: bool,
        scope: &Scope,
    ) -> Checked<(Type, Syntax)> {
        let typed = self.expression(predicate, None, scope)?;
        let found =
            if allows_functions { instances(&typed.ty) } else { scalar_instances(&typed.ty) };
        let text = self.quote(predicate, "this");
        let ty = found.ok_or_else(|| match instances(&typed.ty) {
            Some(_) => Error::new(
                predicate,
                format!("{text} is a function type, which is not allowed here"),
            ),
            None => Error::new(predicate, format!("{text} is not known to be a solvable type"))
                .with_help(
                    "those are `boolean?`, `integer?`, `real?`, `(bitvector n)` and `(~> ...)`",
                ),
        })?;
        Ok((ty.clone(), typed.erased))
    }

    /// `[(predicate ...) function]`: the function is applied to each member of a union.
    fn lift(&mut self, clause: &Syntax, scope: &Scope) -> Checked<(Type, Vec<Syntax>)> {
        let (tests, function) = clause.couple()?;
        let mut erased = Vec::new();
        for test in tests.list().unwrap_or(std::slice::from_ref(tests)) {
            erased.push(self.expression(test, None, scope)?.erased);
        }
        let typed = self.expression(function, None, scope)?;
        let cases = match typed.ty.sole().map(|member| &member.shape) {
            Some(Shape::Function(cases)) => cases.to_vec(),
            _ => Vec::new(),
        };
        let lifted = cases.iter().filter(|case| case.takes(erased.len())).filter_map(|case| {
            let unions: Vec<Type> =
                (0..erased.len()).filter_map(|it| Some(case.parameter(it)?.union())).collect();
            let members: Vec<Type> = unions.iter().map(Type::opened).collect();
            let outcome =
                call(&typed.ty, Arguments { on_concrete_path: false, ..Arguments::of(&members) })
                    .ok()?;
            Some(Signature::plain(unions, outcome.result.symbolic()))
        });
        let lifted: Vec<Signature> = lifted.collect();
        if lifted.is_empty() {
            return Err(function
                .fault(format!("a function of type {} cannot be lifted so", typed.ty))
                .into());
        }
        let tests = rebuilt(tests, erased);
        Ok((Type::of(Shape::Function(lifted.into())), vec![rebuilt(clause, [tests, typed.erased])]))
    }

    fn define_grammar(&mut self, item: &Item, scope: &Scope) -> Checked<Vec<Syntax>> {
        let (form, function) = (&item.form, grammar(&item.form)?);
        let ty = self.type_of(item.variables[0], form)?;
        let Some(Member { shape: Shape::Function(cases), .. }) =
            ty.sole().filter(|_| function.is_annotated())
        else {
            return Err(form.malformed().into());
        };
        self.nested(form, |this| {
            this.frames.push(Enclosure::Function(function.header.span));
            let (inner, mut header) =
                (scope.child(), vec![this.binder(&function.header, item.variables[0])]);
            for (formal, ty) in function.formals.iter().zip(&cases[0].required) {
                header.push(this.bind(&formal.name, ty.clone(), &inner)?);
            }
            let mut erased = vec![rebuilt(&function.header, header)];
            for pair in function.body.chunks(2) {
                erased.extend([
                    pair[0].clone(),
                    this.against("the grammar", &pair[1], &cases[0].result, &inner)?.erased,
                ]);
            }
            Ok(vec![this.erased(form, "define-synthax", erased)])
        })
    }

    pub(super) fn symbolic_form(
        &mut self,
        which: &str,
        form: &Syntax,
        scope: &Scope,
    ) -> Checked<Typed> {
        let (ty, erased) = match (which, form.operands()?) {
            ("assert-type", [value, rest @ ..]) => {
                return self.assert_type(form, value, rest, scope);
            }
            ("for/all", [clauses, body @ ..]) => return self.for_all(form, clauses, body, scope),
            ("??", []) => (Type::bases(INTEGERS).symbolic(), Vec::new()),
            ("??", [predicate]) => self
                .solvable(predicate, false, scope)
                .map(|(ty, erased)| (ty.symbolic(), vec![erased]))?,
            ("choose", choices @ [_, ..]) => {
                self.frames.push(Enclosure::Branch(form.span, None));
                let choices = choices.iter().map(|choice| self.expression(choice, None, scope));
                let choices: Vec<Typed> = choices.collect::<Checked<_>>()?;
                let ty =
                    choices.iter().fold(Type::nothing(), |all, choice| merge(&all, &choice.ty));
                (ty, choices.into_iter().map(|choice| choice.erased).collect())
            }
            ("debug", [predicates, value]) => {
                let each = predicates
                    .expect_list()?
                    .iter()
                    .map(|it| Ok(self.solvable(it, false, scope)?.1));
                let mut erased: Vec<Syntax> = each.collect::<Checked<_>>()?;
                erased.push(self.expression(value, None, scope)?.erased);
                (Type::base(Base::Solution), erased)
            }
            _ => return Err(form.malformed().into()),
        };
        let ty = ty.originating(Origin { span: form.span, cause: Cause::Call });
        Ok(Typed::new(ty, self.erased(form, which, erased)))
    }

    fn for_all(
        &mut self,
        form: &Syntax,
        clauses: &Syntax,
        body: &[Syntax],
        scope: &Scope,
    ) -> Checked<Typed> {
        let [clause] = clauses.expect_list()? else { return Err(form.malformed().into()) };
        let [name, value, options @ ..] = clause.expect_list()? else {
            return Err(form.malformed().into());
        };
        let is_exhaustive = match options {
            [] => false,
            [option] if option.keyword() == Some("exhaustive") => true,
            _ => return Err(form.malformed().into()),
        };
        let typed = self.expression(value, None, scope)?;
        let splits = typed.ty.is_union || (is_exhaustive && !typed.ty.is_concrete());
        if splits {
            self.frames.push(Enclosure::Branch(value.span, typed.ty.find_origin()));
        }
        let inner = scope.child();
        let binder = self.bind(name, typed.ty.opened(), &inner)?;
        let (last, body) = self.body(form, body, None, &inner)?;
        let origin = Origin { span: value.span, cause: Cause::Merge };
        let ty = if splits { last.ty.merged().originating(origin) } else { last.ty };
        let clause =
            rebuilt(clause, [binder, typed.erased].into_iter().chain(options.iter().cloned()));
        Ok(Typed::new(
            ty,
            self.erased(form, "for/all", [rebuilt(clauses, [clause])].into_iter().chain(body)),
        ))
    }

    /// Asserts each member of a union to be of the type, so that those that are not drop out.
    fn assert_type(
        &mut self,
        form: &Syntax,
        value: &Syntax,
        rest: &[Syntax],
        scope: &Scope,
    ) -> Checked<Typed> {
        let (typed, ty) =
            (self.expression(value, None, scope)?, self.ascription(form, rest, scope)?);
        let subject = renamed(value, &self.host.fresh("value"));
        let test =
            self.run_time_test(&subject, &ty).filter(|_| ty.is_concrete() || ty.survives_merging());
        let test =
            test.ok_or_else(|| form.fault(format!("the type {ty} cannot be tested at run time")))?;
        let message = form.make_string(&format!("assert-type: expected {ty}"));
        let check = self.erased(form, "assert", [test, message]);
        let clauses = form.make_list([form.make_list([subject.clone(), typed.erased])]);
        let head = if ty.is_concrete() { "let" } else { "for/all" };
        let erased =
            self.erased(form, head, [clauses, self.erased(form, "begin", [check, subject])]);
        Ok(Typed::new(Type { origin: typed.ty.origin.or(ty.origin), ..ty }, erased))
    }

    fn run_time_test(&self, value: &Syntax, ty: &Type) -> Option<Syntax> {
        let apply = |head: &str| self.erased(value, head, [value.clone()]);
        let not = |test| self.erased(value, "not", [test]);
        let both = |tests: Vec<Syntax>| self.erased(value, "and", tests);
        let compare = |head, zero_first| match zero_first {
            true => self.erased(value, head, [value.make_integer(0), value.clone()]),
            false => self.erased(value, head, [value.clone(), value.make_integer(0)]),
        };
        let mut tests = Vec::new();
        let signs: Vec<bool> = INTEGERS.iter().map(|&sign| ty.may_be(sign)).collect();
        let sign = match signs[..] {
            [true, false, false] => Some(compare("<", false)),
            [false, true, false] => Some(compare("=", true)),
            [false, false, true] => Some(compare("<", true)),
            [false, true, true] => Some(not(compare("<", false))),
            [true, false, true] => Some(not(compare("=", true))),
            [true, true, false] => Some(not(compare("<", true))),
            _ => None,
        };
        match (is_subtype(&Type::bases(NUMBERS), ty), signs.contains(&true)) {
            (true, _) => tests.push(apply("real?")),
            (false, true) => {
                tests.push(both([apply("integer?")].into_iter().chain(sign).collect()))
            }
            (false, false) => {}
        }
        for member in &*ty.members {
            let plainly = |head| both(vec![not(apply("term?")), apply(head)]);
            tests.push(match &member.shape {
                _ if member.mode == Mode::Constant => return None,
                Shape::Base(Base::Negative | Base::Zero | Base::Positive) => continue,
                Shape::Base(Base::Float) if !signs.contains(&false) => continue,
                Shape::Base(Base::Float) => both(vec![apply("real?"), not(apply("integer?"))]),
                Shape::Base(Base::True) if ty.may_be(Base::False) => apply("boolean?"),
                Shape::Base(Base::True) => both(vec![apply("boolean?"), value.clone()]),
                Shape::Base(Base::False) if ty.may_be(Base::True) => continue,
                Shape::Base(Base::False) => not(value.clone()),
                Shape::Base(Base::Bitvector) => apply("bv?"),
                Shape::Base(Base::String) => plainly("string?"),
                Shape::Base(Base::Symbol) => plainly("symbol?"),
                Shape::Base(Base::Char) => plainly("char?"),
                Shape::Base(Base::Unit) => plainly("void?"),
                Shape::Base(Base::Null) => apply("null?"),
                Shape::Solvable(instances) if instances.may_be(Base::Bitvector) => {
                    apply("bitvector?")
                }
                Shape::Structure(structure)
                    if !ty.is_concrete() || is_subtype(&ty.union().opened(), ty) =>
                {
                    rebuilt(value, [renamed(value, &structure.predicate), value.clone()])
                }
                Shape::Any => value.make_bool(true),
                _ => return None,
            });
        }
        let test = self.erased(value, "or", tests);
        Some(if ty.is_concrete() {
            both(vec![not(apply("term?")), not(apply("union?")), test])
        } else {
            test
        })
    }
}
