//! Checks constructors and the patterns that take them apart.

use casuist_core::ir::Primitive;
use casuist_core::{Datum, Span};

use super::Typer;
use crate::dialect::{Builtin, Dialect};
use crate::model::*;
use crate::problem::{Problem, Result};
use crate::syntax::{self, Pattern, Qualified};

struct Constructor {
    /// An enumeration or an optional.
    ty: Type,
    case: u32,
    payload: Option<Type>,
}

impl Typer<'_> {
    /// Its enumeration, unless it is a case of an optional, and its index.
    pub(super) fn resolve_case(&self, name: &Qualified) -> Result<(Option<TypeId>, u32)> {
        // An included file has the words of its own dialect.
        let file = Dialect::of_path(self.sources.get(name.name.span.source).path.as_ref());
        match file.unwrap_or(self.world[self.module].dialect).builtin(&name.name.text) {
            Some(case) if name.path.is_empty() => Ok((None, (case == Builtin::Present).into())),
            _ => self.world.find_constructor(self.module, name).map(|(id, case)| (Some(id), case)),
        }
    }

    fn resolve_constructor(&mut self, name: &Qualified) -> Result<Constructor> {
        let (enumeration, case) = self.resolve_case(name)?;
        let Some(id) = enumeration else {
            let present = self.types.fresh();
            let ty = present.optional();
            return Ok(Constructor { ty, case, payload: (case == 1).then_some(present) });
        };
        let payload = self.world[id].cases()[case as usize].1.clone();
        Ok(Constructor { ty: Type::Named(id), case, payload })
    }

    fn case_names(&self, ty: &Type) -> Vec<&str> {
        match ty {
            Type::Named(id) => {
                self.world[*id].cases().iter().map(|(name, _)| &*name.text).collect()
            }
            _ => [Builtin::Absent, Builtin::Present]
                .map(|case| case.spelt(self.world[self.module].dialect))
                .into(),
        }
    }

    pub(super) fn constructor(
        &mut self,
        name: &Qualified,
        written: Option<&syntax::Expr>,
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        let Constructor { ty, case, payload } = self.resolve_constructor(name)?;
        self.require(expected, &ty, span)?;
        let refuse = |why| Err(Problem::at(span, format!("`{}` {why}", name.name)));
        match (written, payload, &ty) {
            (None, None, Type::Named(_)) => {
                Ok(Expr::leaf(Form::Constant(Datum::Variant(case, None), ty), span))
            }
            (None, None, _) => Ok(Expr::implied(Primitive::Variant(case), [], span)),
            (Some(written), Some(payload), _) => Ok(Expr::implied(
                Primitive::Variant(case),
                [self.expression(written, &payload)],
                span,
            )),
            (None, Some(_), _) => refuse("needs a content"),
            (Some(_), None, _) => refuse("has no content"),
        }
    }

    /// `scrutinee with pattern …`, perhaps followed by `and rest`, which it guards.
    pub(super) fn test(
        &mut self,
        scrutinee: &syntax::Expr,
        pattern: &Pattern,
        rest: Option<&syntax::Expr>,
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        let constructor = self.resolve_constructor(&pattern.constructor)?;
        self.require(expected, &Type::BOOLEAN, span)?;
        let value = self.expression(scrutinee, &constructor.ty);
        let Some(rest) = rest else {
            self.note_operand(&constructor.ty);
            return Ok(Expr::implied(Primitive::IsCase(constructor.case), [value], span));
        };
        let tested = scrutinee.span.to(pattern.constructor.name.span);
        let mut arms = vec![self.arm(&constructor, pattern, rest, &Type::BOOLEAN, rest.span)];
        self.note_operand(&constructor.ty);
        let cases = self.uncovered(&constructor.ty, [constructor.case]);
        let otherwise = Expr::leaf(Form::Constant(Datum::Bool(false), Type::BOOLEAN), span);
        arms.push((Arm::new(cases, false, tested), otherwise));
        Ok(assembled(value, arms, span))
    }

    pub(super) fn matching(
        &mut self,
        scrutinee: &syntax::Expr,
        written: &[syntax::Arm],
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        let (value, found) = self.inferred(scrutinee);
        let (mut named, mut wildcard) = (Vec::<(Constructor, &Pattern, &syntax::Arm)>::new(), None);
        for (position, arm) in (1..).zip(written) {
            let Some(pattern) = &arm.pattern else {
                if named.is_empty() || position < written.len() {
                    let message = "the wildcard must come last, after at least one case";
                    return Err(Problem::at(arm.span, message));
                }
                wildcard = Some(arm);
                break;
            };
            let name = &pattern.constructor.name;
            let constructor = self.resolve_constructor(&pattern.constructor)?;
            self.require(&found, &constructor.ty, name.span)?;
            if let Some((.., first)) = named.iter().find(|(it, ..)| it.case == constructor.case) {
                let problem = Problem::at(name.span, format!("`{name}` is matched twice"));
                return Err(problem.also(first.span, "first here"));
            }
            named.push((constructor, pattern, arm));
        }
        let ty = named[0].0.ty.clone();
        let others = self.uncovered(&ty, named.iter().map(|(constructor, ..)| constructor.case));
        if let (Some(&missing), None) = (others.first(), wildcard) {
            let name = self.case_names(&ty)[missing as usize];
            return Err(Problem::at(span, format!("this match has no arm for `{name}`")));
        }
        // Catala checks the arms in the order of the cases, so one may rely on a later one's type.
        let mut order: Vec<_> = named.iter().map(|arm| (arm.0.case, Ok(arm))).collect();
        order.extend(wildcard.map(|arm| (others.first().copied().unwrap_or(u32::MAX), Err(arm))));
        order.sort_by_key(|(case, _)| *case);
        let arms = order.into_iter().map(|(_, arm)| match arm {
            Ok((constructor, pattern, arm)) => {
                self.arm(constructor, pattern, &arm.body, expected, arm.span)
            }
            Err(wildcard) => {
                let body = self.expression(&wildcard.body, expected);
                (Arm::new(others.clone(), false, wildcard.span), body)
            }
        });
        let arms = arms.collect();
        self.note_operand(&ty);
        Ok(assembled(value, arms, span))
    }

    fn arm(
        &mut self,
        constructor: &Constructor,
        pattern: &Pattern,
        body: &syntax::Expr,
        expected: &Type,
        span: Span,
    ) -> (Arm, Expr) {
        let payload = constructor.payload.as_ref().filter(|_| !pattern.binders.is_empty());
        let body = match payload {
            Some(ty) => {
                self.binding(&pattern.binders, ty, |typer, _| typer.expression(body, expected))
            }
            None => self.expression(body, expected),
        };
        (Arm::new(vec![constructor.case], payload.is_some(), span), body)
    }

    fn uncovered(&self, ty: &Type, covered: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let mut is_covered = vec![false; self.case_names(ty).len()];
        for case in covered {
            is_covered[case as usize] = true;
        }
        (0..).zip(is_covered).filter(|(_, is_covered)| !is_covered).map(|(case, _)| case).collect()
    }
}

/// Arms with equal bodies become one, and so one path.
fn assembled(scrutinee: Expr, mut written: Vec<(Arm, Expr)>, span: Span) -> Expr {
    written.retain(|(arm, _)| !arm.cases.is_empty());
    written.sort_by_key(|(arm, _)| arm.cases[0]);
    let (mut arms, mut parts) = (Vec::<Arm>::new(), vec![scrutinee]);
    for (arm, body) in written {
        let mut earlier = arms.iter_mut().zip(&parts[1..]);
        match earlier.find(|(other, its_body)| !other.binds && **its_body == body) {
            Some((same, _)) if !arm.binds && !has_failure_site(&body) => {
                same.cases.extend(&arm.cases);
                same.cases.sort_unstable();
                same.twins.0.push((arm, body));
            }
            _ => {
                arms.push(arm);
                parts.push(body);
            }
        }
    }
    Expr::new(Form::Match(arms), parts, span)
}

/// A failure is reported on its own line, so code that can fail keeps its own arm.
fn has_failure_site(body: &Expr) -> bool {
    use Primitive::*;
    body.all().any(|expr| match expr.form {
        Form::Primitive(primitive) | Form::Implied(primitive) => {
            primitive.is_comparison()
                || matches!(primitive, Divide | DivideDurations | AddToDate(_) | Zip)
                || matches!(primitive, Maximum | Minimum | Sort { .. })
        }
        Form::Call { .. } | Form::Assert | Form::Impossible => true,
        _ => false,
    })
}
