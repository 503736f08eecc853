//! Checks the making of structures, and the taking apart of structures and tuples.

use casuist_core::Span;
use casuist_core::ir::Primitive;

use super::Typer;
use super::names::require_distinct;
use crate::model::*;
use crate::problem::{Problem, Result};
use crate::syntax::{self, Name, Qualified};

impl Typer<'_> {
    /// The fields that are not written come from the local `original`.
    pub(super) fn structure(
        &mut self,
        id: TypeId,
        written: &[(Name, syntax::Expr)],
        original: Option<usize>,
        span: Span,
    ) -> Result<Expr> {
        require_distinct(written.iter().map(|(name, _)| name), self.problems);
        for (name, _) in written {
            self.field_index(id, name)?;
        }
        let fields = (0..).zip(self.world[id].fields()).map(|(index, (name, ty))| {
            match (written.iter().find(|(field, _)| field.text == name.text), original) {
                (Some((_, value)), _) => Ok(self.expression(value, ty)),
                (None, Some(level)) => Ok(Expr::part_of_local(level, index, span)),
                (None, None) => Err(Problem::at(span, format!("the field `{name}` is missing"))),
            }
        });
        Ok(Expr::implied(Primitive::Record, fields.collect::<Result<Vec<_>>>()?, span))
    }

    pub(super) fn replace(
        &mut self,
        original: &syntax::Expr,
        fields: &[(Name, syntax::Expr)],
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        let value = self.expression(original, expected);
        let Some(id) = self.structure_of(expected, &fields[0].0, original.span)? else {
            return Ok(value);
        };
        let changed = self
            .binding(&[], expected, |typer, level| typer.structure(id, fields, Some(level), span));
        Ok(Expr::new(Form::Let, [value, changed?], span))
    }

    fn field_index(&self, id: TypeId, field: &Name) -> Result<usize> {
        let ty = &self.world[id];
        let names = || ty.fields().iter().map(|(name, _)| &*name.text);
        names().position(|name| *name == *field.text).ok_or_else(|| {
            let part = if ty.scope.is_some() { "output" } else { "field" };
            Problem::unknown(&format!("{part} of `{}`:", ty.name), field, names())
        })
    }

    /// None after an error that is already reported.
    fn structure_of(&mut self, ty: &Type, field: &Name, span: Span) -> Result<Option<TypeId>> {
        match self.types.head(ty) {
            Type::Error => Ok(None),
            Type::Named(id) if matches!(self.world[id].parts, Parts::Fields(_)) => Ok(Some(id)),
            Type::Unknown(_) => match self.world.structures_with(self.module, &field.text)[..] {
                [id] => self.require(ty, &Type::Named(id), span).map(|()| Some(id)),
                _ => Err(Problem::at(field.span, format!("cannot tell whose field `{field}` is"))),
            },
            _ => Err(Problem::at(span, format!("expected a structure, found `{}`", self.show(ty)))),
        }
    }

    pub(super) fn field(
        &mut self,
        whole: &syntax::Expr,
        field: &Qualified,
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        let ty = match field.path.split_last() {
            Some((name, path)) => {
                Type::Named(self.world.find_structure(self.module, path, name)?)
            }
            None => self.types.fresh(),
        };
        let value = self.expression(whole, &ty);
        let Some(id) = self.structure_of(&ty, &field.name, whole.span)? else {
            return self.require(expected, &Type::Error, span).map(|()| value);
        };
        let index = self.field_index(id, &field.name)?;
        let found = self.types.instance(&self.world[id].fields()[index].1);
        self.require(expected, &found, span)?;
        Ok(Expr::implied(Primitive::Field(index as u32), [value], span))
    }

    pub(super) fn component(
        &mut self,
        whole: &syntax::Expr,
        position: usize,
        expected: &Type,
        span: Span,
    ) -> Result<Expr> {
        let (value, ty) = self.inferred(whole);
        let found = match &ty {
            Type::Tuple(parts) if position <= parts.len() => &parts[position - 1],
            Type::Error => &ty,
            _ => {
                return Err(Problem::at(
                    span,
                    format!("`{}` has no part {position}", self.show(&ty)),
                ));
            }
        };
        self.require(expected, found, span)?;
        Ok(Expr::implied(Primitive::Field(position as u32 - 1), [value], span))
    }
}
