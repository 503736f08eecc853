//! `quote` and `quasiquote`.

use casuist_core::ir::{Kinds, Tag};
use casuist_core::{Datum, DynamicDatum};

use super::{Expander, ScopeId};
use crate::syntax::{Kind, Numeral, Parsed, Real, Syntax};
use crate::tree::{Expr, Home, MakeExpr, Node};

/// A constant is a nest of pairs, so one with more parts is built as the program runs.
const MAX_CONSTANT_PARTS: usize = 400;

fn real(real: &Real) -> Datum {
    match real {
        Real::Exact(number) => Datum::Number(number.clone()),
        Real::Float(float) => Datum::float(*float),
    }
}

fn constant(syntax: &Syntax, budget: &mut usize) -> Option<Datum> {
    *budget = budget.checked_sub(1)?;
    Some(match &syntax.kind {
        Kind::Name(name) => Datum::text(Kinds::SYMBOL, &name.symbol),
        Kind::Keyword(keyword) => Datum::text(Kinds::KEYWORD, keyword),
        Kind::String(text) => Datum::text(Kinds::STRING, text),
        Kind::Char(letter) => Datum::text(Kinds::CHARACTER, letter.encode_utf8(&mut [0; 4])),
        Kind::Bool(value) => Datum::Bool(*value),
        Kind::Number(numeral) => match &**numeral {
            Numeral::Real(number) => real(number),
            Numeral::Complex(a, b) => {
                Datum::Dynamic(DynamicDatum::Complex([real(a), real(b)].into()))
            }
        },
        Kind::List(_) | Kind::Dotted(..) => {
            let (items, tail) = syntax.spine();
            let end = match tail {
                Some(tail) => constant(tail, budget)?,
                None => Datum::data(Tag::NIL, Vec::new()),
            };
            items.iter().try_rfold(end, |rest, item| {
                Some(Datum::data(Tag::PAIR, vec![constant(item, budget)?, rest]))
            })?
        }
        Kind::Vector(_) | Kind::Box(_) | Kind::Made(..) | Kind::Foreign(_) => return None,
    })
}

/// Such a literal must leave open only the code that evaluates it.
fn may_be_unsupported(datum: &Syntax) -> bool {
    match &datum.kind {
        Kind::Foreign(_) | Kind::Made("prefab-literal", _) => true,
        Kind::Vector(items) | Kind::List(items) => items.iter().any(may_be_unsupported),
        Kind::Dotted(items, tail) => items.iter().chain([&**tail]).any(may_be_unsupported),
        Kind::Box(inner) | Kind::Made(_, inner) => may_be_unsupported(inner),
        _ => false,
    }
}

impl Expander {
    pub(super) fn quote(&mut self, datum: &Syntax, scope: ScopeId) -> Parsed<Expr> {
        let mut budget = MAX_CONSTANT_PARTS;
        if let Some(value) = constant(datum, &mut budget) {
            return Ok(datum.expr(Node::Constant(value)));
        }
        let built = match &datum.kind {
            Kind::Foreign(what) => return Ok(datum.unsupported(what)),
            Kind::Vector(items) => datum.form("vector-immutable", items.iter().map(Syntax::quoted)),
            Kind::Box(inner) => datum.form("box-immutable", [inner.quoted()]),
            Kind::Made(maker, pairs) => datum.form(maker, [pairs.quoted()]),
            _ => {
                let (items, tail) = datum.spine();
                let maker = if tail.is_some() { "list*" } else { "list" };
                datum.form(maker, items.iter().chain(tail).map(Syntax::quoted))
            }
        };
        if !datum.written || may_be_unsupported(datum) {
            return self.expression(&built, scope);
        }
        // A literal is one object, however often it is evaluated.
        let variable = self.new_variable("literal".into(), datum.span, Home::Library);
        self.pending.insert(variable, built);
        Ok(datum.local(variable))
    }

    pub(super) fn quasiquote(&mut self, template: &Syntax, scope: ScopeId) -> Parsed<Expr> {
        let built = self.template(template, 1, scope)?.unwrap_or_else(|| template.quoted());
        self.expression(&built, scope)
    }

    /// The expression that builds a template, unless that is constant.
    fn template(
        &mut self,
        syntax: &Syntax,
        level: usize,
        scope: ScopeId,
    ) -> Parsed<Option<Syntax>> {
        self.nested(syntax, |this| {
            let (maker, inner) = match &syntax.kind {
                Kind::List(_) | Kind::Dotted(..) => {
                    return this.list_template(syntax, level, scope);
                }
                Kind::Vector(items) => ("list->vector", syntax.make_list(items.to_vec())),
                Kind::Box(inner) => ("box", (**inner).clone()),
                Kind::Made(maker, pairs) => (*maker, (**pairs).clone()),
                _ => return Ok(None),
            };
            Ok(this.template(&inner, level, scope)?.map(|built| syntax.form(maker, [built])))
        })
    }

    fn list_template(
        &mut self,
        syntax: &Syntax,
        level: usize,
        scope: ScopeId,
    ) -> Parsed<Option<Syntax>> {
        let (mut items, tail) = syntax.spine();
        let mut end = tail.cloned().unwrap_or_else(|| syntax.make_list([]));
        let mut built = None;
        if let ([before @ .., mark, inner], None) = (items, tail)
            && let Some(form) = self.quotation_mark(mark, scope)?
        {
            end = mark.make_list([mark.clone(), inner.clone()]);
            items = before;
            built = match (form, level) {
                ("unquote", 1) => Some(inner.clone()),
                ("unquote-splicing", 1) => return Err(mark.fault("`,@` must stand within a list")),
                _ => {
                    let level = if form == "quasiquote" { level + 1 } else { level - 1 };
                    let rest = self.template(&mark.make_list([inner.clone()]), level, scope)?;
                    rest.map(|rest| syntax.form("%cons", [mark.quoted(), rest]))
                }
            };
        } else if let Some(tail) = tail {
            built = self.template(tail, level, scope)?;
        }
        let mut is_constant = built.is_none();
        // The operands of a `list*`, from the last.
        let mut operands = vec![built.unwrap_or_else(|| end.quoted())];
        let joined = |operands: &mut Vec<Syntax>| syntax.form("list*", operands.drain(..).rev());
        for (index, item) in items.iter().enumerate().rev() {
            if let Some([mark, inner]) = item.list()
                && level == 1
                && self.is_form(mark, "unquote-splicing", scope)?
            {
                let is_last = index + 1 == items.len() && end.list().is_some_and(<[_]>::is_empty);
                let rest = joined(&mut operands);
                operands.push(if is_last {
                    inner.clone()
                } else {
                    item.form("append", [inner.clone(), rest])
                });
                is_constant = false;
            } else {
                let built = self.template(item, level, scope)?;
                is_constant &= built.is_none();
                operands.push(built.unwrap_or_else(|| item.quoted()));
            }
        }
        Ok((!is_constant).then(|| joined(&mut operands)))
    }

    fn quotation_mark(&mut self, mark: &Syntax, scope: ScopeId) -> Parsed<Option<&'static str>> {
        let marks = ["quasiquote", "unquote", "unquote-splicing"];
        match marks.into_iter().find(|&form| mark.symbol() == Some(form)) {
            Some(form) if self.is_form(mark, form, scope)? => Ok(Some(form)),
            _ => Ok(None),
        }
    }
}
