//! `lambda` with optional and keyword parameters, `case-lambda`, and calls with keywords.

use std::rc::Rc;

use super::{Expander, ScopeId};
use crate::syntax::{Kind, Name, Numeral, Parsed, Real, Syntax};
use crate::tree::{Expr, Home, Lambda, MakeExpr, Node};

/// Arities are bits of a word.
const MAX_ARITY: usize = 62;

struct Parameter<'s> {
    keyword: Option<&'s Syntax>,
    name: &'s Syntax,
    default: Option<&'s Syntax>,
}

fn parameters(mut items: &[Syntax]) -> Parsed<Vec<Parameter<'_>>> {
    let mut all: Vec<Parameter> = Vec::new();
    while let [first, ..] = items {
        let keyword = first.keyword().map(|_| first);
        let Some((item, rest)) = items[usize::from(keyword.is_some())..].split_first() else {
            return Err(first.fault("expected a parameter after this keyword"));
        };
        let (name, default) = match item.list() {
            Some(_) => item.couple().map(|(name, default)| (name, Some(default)))?,
            None => (item, None),
        };
        name.expect_name()?;
        let repeats = |other: &Parameter| {
            other.name.name() == name.name()
                || other.keyword.is_some_and(|other| other.is_same_atom(first))
        };
        if all.iter().any(repeats) {
            return Err(first.fault("this parameter is given twice"));
        }
        let is_optional = |other: &Parameter| other.keyword.is_none() && other.default.is_some();
        if keyword.or(default).is_none() && all.iter().any(is_optional) {
            return Err(item.fault("a parameter after an optional one needs a default"));
        }
        all.push(Parameter { keyword, name, default });
        items = rest;
    }
    Ok(all)
}

fn mask(least: usize, most: Option<usize>) -> i64 {
    (-1 << least) & most.map_or(-1, |most| !(-2 << most))
}

fn quoted_keywords<'s>(site: &Syntax, keywords: impl Iterator<Item = &'s Syntax>) -> Syntax {
    let mut keywords: Vec<Syntax> = keywords.cloned().collect();
    keywords.sort_by(|a, b| a.keyword().cmp(&b.keyword()));
    site.make_list(keywords).quoted()
}

impl Expander {
    pub(super) fn lambda(
        &mut self,
        syntax: &Syntax,
        name: Option<&Rc<str>>,
        scope: ScopeId,
    ) -> Parsed<Expr> {
        let [formals, body @ ..] = syntax.operands()? else { return Err(syntax.malformed()) };
        let (items, rest) = formals.spine();
        let is_plain = items.iter().all(|item| item.name().is_some());
        if items.len() > MAX_ARITY && (rest.is_some() || !is_plain) {
            return Ok(syntax.unsupported("a function with so many parameters"));
        }
        let function = if is_plain {
            self.function(syntax, formals, rest.map(|_| mask(items.len(), None)), body, scope)?
        } else {
            let rewritten = self.with_defaults(syntax, name, &parameters(items)?, rest, body);
            self.expression(&rewritten, scope)?
        };
        Ok(match name {
            Some(name) => function.named(name),
            None => function,
        })
    }

    pub(super) fn variadic(&mut self, syntax: &Syntax, scope: ScopeId) -> Parsed<Expr> {
        if let [mask, formals, body @ ..] = syntax.operands()?
            && let Kind::Number(numeral) = &mask.kind
            && let Numeral::Real(Real::Exact(mask)) = &**numeral
        {
            return self.function(syntax, formals, mask.to_i64(), body, scope);
        }
        Err(syntax.malformed())
    }

    fn function(
        &mut self,
        site: &Syntax,
        formals: &Syntax,
        variadic: Option<i64>,
        body: &[Syntax],
        outer: ScopeId,
    ) -> Parsed<Expr> {
        let scope = self.new_scope(Some(outer));
        let (names, rest) = formals.spine();
        let parameters =
            names.iter().chain(rest).map(|name| self.declare(name, scope, Home::Local));
        let parameters = parameters.collect::<Parsed<_>>()?;
        let body = self.body(site, body, scope)?;
        Ok(site.expr(Node::Lambda(Box::new(Lambda { name: None, parameters, variadic, body }))))
    }

    /// A function that takes its optional arguments from a list, and its keywords from a table.
    fn with_defaults(
        &mut self,
        site: &Syntax,
        name: Option<&Rc<str>>,
        all: &[Parameter],
        rest: Option<&Syntax>,
        body: &[Syntax],
    ) -> Syntax {
        let [table, more, entry] = [(); 3].map(|()| self.fresh(site));
        let (mut required, mut clauses, mut optional) = (Vec::new(), Vec::new(), 0);
        let mut bind = |name: &Syntax, value| clauses.push(site.make_list([name.clone(), value]));
        let of = |form: &str, operand: &Syntax| site.form(form, [operand.clone()]);
        for parameter in all {
            let default = parameter.default.cloned();
            match (parameter.keyword, default) {
                (Some(keyword), default) => {
                    bind(&entry, site.form("keyword-entry", [keyword.quoted(), table.clone()]));
                    let default = default.unwrap_or_else(|| site.make_bool(false));
                    let value = site.form("if", [entry.clone(), of("%cdr", &entry), default]);
                    bind(parameter.name, value);
                }
                (None, Some(default)) => {
                    let has_more = of("%pair?", &more);
                    bind(
                        parameter.name,
                        site.form("if", [has_more.clone(), of("%car", &more), default]),
                    );
                    bind(&more, site.form("if", [has_more, of("%cdr", &more), more.clone()]));
                    optional += 1;
                }
                (None, None) => {
                    let argument = self.fresh(site);
                    bind(parameter.name, argument.clone());
                    required.push(argument);
                }
            }
        }
        if let Some(rest) = rest {
            bind(rest, more.clone());
        }
        let arity = mask(required.len(), rest.is_none().then_some(required.len() + optional));
        let body = site.form("let*", [site.make_list(clauses)].into_iter().chain(body.to_vec()));
        let formals = site.make(Kind::dotted(required, Some(more)));
        let function = site.form("%variadic", [site.make_integer(arity), formals, body]);
        if all.iter().all(|parameter| parameter.keyword.is_none()) {
            return function;
        }
        let function = match name {
            Some(name) => {
                site.form("%named", [site.make(Kind::Name(Name::plain(name.clone()))), function])
            }
            None => function,
        };
        let needed = all.iter().filter(|parameter| parameter.default.is_none());
        let needed = quoted_keywords(site, needed.filter_map(|parameter| parameter.keyword));
        let allowed = quoted_keywords(site, all.iter().filter_map(|parameter| parameter.keyword));
        let maker = site.form("lambda", [site.make_list([table]), function]);
        site.form("keyword-procedure", [needed, allowed, maker])
    }

    pub(super) fn case_lambda(&mut self, syntax: &Syntax, scope: ScopeId) -> Parsed<Expr> {
        let arguments = self.fresh(syntax);
        let (mut arity, mut cases) = (0, Vec::new());
        for clause in syntax.operands()? {
            let Some([formals, body @ ..]) = clause.list() else { return Err(syntax.malformed()) };
            let (names, rest) = formals.spine();
            if names.len() > MAX_ARITY {
                return Ok(syntax.unsupported("a function with so many parameters"));
            }
            arity |= mask(names.len(), rest.is_none().then_some(names.len()));
            let (mut tail, mut clauses) = (arguments.clone(), Vec::new());
            for name in names {
                clauses.push(clause.make_list([name.clone(), clause.form("%car", [tail.clone()])]));
                tail = clause.form("%cdr", [tail]);
            }
            clauses.extend(rest.map(|rest| clause.make_list([rest.clone(), tail])));
            let test = if rest.is_some() { "has-at-least?" } else { "has-exactly?" };
            let test = clause.form(test, [arguments.clone(), clause.make_index(names.len())]);
            let body =
                clause.form("let", [clause.make_list(clauses)].into_iter().chain(body.to_vec()));
            cases.push(clause.make_list([test, body]));
        }
        let body = [syntax.form("cond", cases)];
        self.function(syntax, &arguments, Some(arity), &body, scope)
    }

    /// The operands are evaluated in the order in which they are written.
    pub(super) fn keyword_call(
        &mut self,
        site: &Syntax,
        callee: &Syntax,
        mut operands: &[Syntax],
        scope: ScopeId,
    ) -> Parsed<Expr> {
        let mut clauses = Vec::new();
        let mut keep = |this: &mut Self, value: &Syntax| {
            let name = this.fresh(site);
            clauses.push(site.make_list([name.clone(), value.clone()]));
            name
        };
        let callee = keep(self, callee);
        let (mut positional, mut named) = (Vec::new(), Vec::<(&Syntax, Syntax)>::new());
        while let [first, rest @ ..] = operands {
            operands = rest;
            if first.keyword().is_none() {
                positional.push(keep(self, first));
                continue;
            }
            let [value, rest @ ..] = rest else {
                return Err(first.fault("expected an argument after this keyword"));
            };
            if named.iter().any(|(other, _)| other.is_same_atom(first)) {
                return Err(first.fault("this keyword is given twice"));
            }
            named.push((first, keep(self, value)));
            operands = rest;
        }
        named.sort_by_key(|(keyword, _)| keyword.keyword());
        let table = named.into_iter().map(|(key, value)| site.form("%cons", [key.quoted(), value]));
        let operands = [callee, site.form("list", table), site.form("list", positional)];
        let call = site.form("call-with-keywords", operands);
        self.expression(&site.form("let", [site.make_list(clauses), call]), scope)
    }
}
