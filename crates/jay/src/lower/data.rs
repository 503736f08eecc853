//! Making records, variants and lists, and taking them apart.

use casuist_core::Span;
use casuist_core::ir::{Dynamic, Kinds, Primitive, Tag, Var};

use super::{Lowered, Lowerer, Meaning, Value};
use crate::constructors::Layout;
use crate::syntax::{Arm, Id, Name, Pattern};

/// The constructors that hold some field, each with where it does.
type Holders = Vec<(Tag, u32)>;

impl<'t> Lowerer<'t> {
    pub(super) fn construct(&mut self, tag: Tag, fields: &[Var], span: Span) -> Value {
        Value { var: self.plumbing(Dynamic::Construct(tag), fields, span), kinds: Kinds::DATA }
    }

    pub(super) fn record(&mut self, fields: &[(Name, Id)], span: Span) -> Lowered {
        let values = self.all(fields.iter().map(|(_, value)| *value))?;
        let layout = Layout::record(fields.iter().map(|(label, _)| label.text.as_str()));
        Ok(self.construct(self.collected(&layout), &values, span))
    }

    pub(super) fn variant(&mut self, label: &Name, payload: Id, span: Span) -> Lowered {
        let payload = self.expression(payload)?.var;
        Ok(self.construct(self.collected(&Layout::Variant(label.text.clone())), &[payload], span))
    }

    fn collected(&self, layout: &Layout) -> Tag {
        self.constructors.tag(layout).expect("every constructor in the tree was collected")
    }

    pub(super) fn list(&mut self, elements: &[Id], span: Span) -> Lowered {
        let elements = self.all(elements.iter().copied())?;
        let empty = self.construct(Tag::NIL, &[], span);
        let prepend = |rest: Value, &first| self.construct(Tag::PAIR, &[first, rest.var], span);
        Ok(elements.iter().rev().fold(empty, prepend))
    }

    pub(super) fn field(&mut self, record: Id, label: &Name, span: Span) -> Lowered {
        let record = self.expression(record)?.var;
        let holders = self.constructors.with_labels(&[&label.text], true);
        let holders: Holders = holders.into_iter().map(|(tag, at)| (tag, at[0])).collect();
        let missing = format!("this is not a record with the label `{}`", label.text);
        self.part(record, &holders, Some(&missing), span)
    }

    /// With no `missing`, the value is known to be made by one of the holders.
    fn part(
        &mut self,
        data: Var,
        holders: &[(Tag, u32)],
        missing: Option<&str>,
        span: Span,
    ) -> Lowered {
        let Some((&(tag, index), others)) = holders.split_first() else {
            return Ok(self.refuse(missing.unwrap_or_default(), span));
        };
        let take = |lowerer: &mut Self| match tag {
            Tag::NIL => Ok(lowerer.construct(Tag::VOID, &[], span)),
            _ => Ok(lowerer.plumbing(Dynamic::Part(tag, index), &[data], span).into()),
        };
        if others.is_empty() && missing.is_none() {
            return take(self);
        }
        let is_it = self.plumbing(Dynamic::IsData(tag), &[data], span);
        let then = self.block(take)?;
        let otherwise =
            self.nested(span, |it| it.block(|it| it.part(data, others, missing, span)))?;
        Ok(self.branch(is_it, [then, otherwise], span, false))
    }

    /// The first arm that fits is taken.
    pub(super) fn arms(&mut self, value: Value, arms: &'t [Arm], span: Span) -> Lowered {
        let Some((arm, others)) = arms.split_first() else {
            return Ok(self.refuse("no pattern fits this value", span));
        };
        let (fits, parts) = self.test(value.var, arm);
        let then = self.block(|lowerer| {
            lowerer.builder.landmark(arm.span, None);
            if let Pattern::Any(name) = &arm.pattern {
                lowerer.bind(&name.text, Meaning::Value(value));
            }
            for (name, holders) in parts.iter().filter(|(_, holders)| !holders.is_empty()) {
                let part = lowerer.part(value.var, holders, None, arm.span)?;
                lowerer.bind(&name.text, Meaning::Value(part));
            }
            // An arm for a constructor that nothing makes is dead, but its names are in scope.
            for (name, _) in parts.iter().filter(|(_, holders)| holders.is_empty()) {
                lowerer.bind(&name.text, Meaning::Value(value.var.into()));
            }
            lowerer.expression(arm.body)
        })?;
        let otherwise = self.nested(span, |it| it.block(|it| it.arms(value, others, span)))?;
        let is_a_choice = !others.is_empty() && !matches!(arm.pattern, Pattern::Any(_));
        Ok(self.branch(fits, [then, otherwise], arm.span, is_a_choice))
    }

    /// Whether the value fits the arm's pattern, and the parts of it that the pattern names.
    fn test(&mut self, value: Var, arm: &'t Arm) -> (Var, Vec<(&'t Name, Holders)>) {
        let mut is = |kinds| (self.plumbing(Dynamic::Is(kinds), &[value], arm.span), Vec::new());
        let (records, names): (_, Vec<&Name>) = match &arm.pattern {
            Pattern::Any(_) => return (self.boolean(true), Vec::new()),
            Pattern::Integer => return is(Kinds::INTEGER),
            Pattern::Bool => return is(Kinds::BOOLEAN),
            Pattern::Function => return is(Kinds::FUNCTION),
            Pattern::Record { fields, is_open: true } if fields.is_empty() => {
                return is(Kinds::DATA);
            }
            Pattern::Empty => (vec![(Tag::NIL, vec![])], vec![]),
            Pattern::Pair(first, rest) => (vec![(Tag::PAIR, vec![0, 1])], vec![first, rest]),
            Pattern::Variant(label, payload) => {
                let tag = self.constructors.tag(&Layout::Variant(label.text.clone()));
                (tag.map(|tag| (tag, vec![0])).into_iter().collect(), vec![payload])
            }
            Pattern::Record { fields, is_open } => {
                let labels: Vec<&str> = fields.iter().map(|(it, _)| it.text.as_str()).collect();
                let names = fields.iter().map(|(_, name)| name).collect();
                (self.constructors.with_labels(&labels, *is_open), names)
            }
        };
        let mut fits = None;
        for (tag, _) in &records {
            let is_it = self.plumbing(Dynamic::IsData(*tag), &[value], arm.span);
            let either = |earlier| self.plumbing(Primitive::Or, &[earlier, is_it], arm.span);
            fits = Some(fits.map_or(is_it, either));
        }
        let holders = |index: usize| records.iter().map(|(tag, at)| (*tag, at[index])).collect();
        let parts = names.into_iter().enumerate().map(|(index, name)| (name, holders(index)));
        (fits.unwrap_or_else(|| self.boolean(false)), parts.collect())
    }
}
