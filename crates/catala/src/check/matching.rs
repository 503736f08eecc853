//! Checks constructors and the patterns that take them apart.

use casuist_core::ir::Primitive;
use casuist_core::{Datum, Span};

use super::Typer;
use crate::dialect::Builtin;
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
    fn resolve_constructor(&mut self, name: &Qualified) -> Result<Constructor> {
        let builtin = self.world[self.module].dialect.builtin(&name.name.text);
        if let Some(builtin) = builtin.filter(|_| name.path.is_empty()) {
            let (present, is_present) = (self.types.fresh(), builtin == Builtin::Present);
            let ty = present.optional();
            return Ok(Constructor {
                ty,
                case: is_present.into(),
                payload: is_present.then_some(present),
            });
        }
        let (id, case) = self.world.find_constructor(self.module, name)?;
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
            return Ok(Expr::implied(Primitive::IsCase(constructor.case), [value], span));
        };
        let tested = scrutinee.span.to(pattern.constructor.name.span);
        let mut arms = vec![self.arm(&constructor, pattern, rest, &Type::BOOLEAN, rest.span)];
        let cases = self.uncovered(&constructor.ty, &arms);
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
        let (mut ty, mut arms) = (None, Vec::<(Arm, Expr)>::new());
        for (position, syntax::Arm { pattern, body, span }) in (1..).zip(written) {
            let Some(pattern) = pattern else {
                let ty = ty.as_ref().filter(|_| position == written.len()).ok_or_else(|| {
                    Problem::at(*span, "the wildcard must come last, after at least one case")
                })?;
                let arm = Arm::new(self.uncovered(ty, &arms), false, *span);
                arms.push((arm, self.expression(body, expected)));
                break;
            };
            let name = &pattern.constructor.name;
            let constructor = self.resolve_constructor(&pattern.constructor)?;
            self.require(&found, &constructor.ty, name.span)?;
            if let Some((first, _)) = arms.iter().find(|(arm, _)| arm.cases[0] == constructor.case)
            {
                let problem = Problem::at(name.span, format!("`{name}` is matched twice"));
                return Err(problem.also(first.at.0, "first here"));
            }
            arms.push(self.arm(&constructor, pattern, body, expected, *span));
            ty = Some(constructor.ty);
        }
        let ty = ty.expect("a match has an arm");
        if let Some(&missing) = self.uncovered(&ty, &arms).first() {
            let name = self.case_names(&ty)[missing as usize];
            return Err(Problem::at(span, format!("this match has no arm for `{name}`")));
        }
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

    fn uncovered(&self, ty: &Type, arms: &[(Arm, Expr)]) -> Vec<u32> {
        let mut is_covered = vec![false; self.case_names(ty).len()];
        for &case in arms.iter().flat_map(|(arm, _)| &arm.cases) {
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
