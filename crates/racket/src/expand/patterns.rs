//! `(%match (subject ...) [(pattern ...) body ...] ...)`, from which the library makes `match`.
//!
//! A pattern becomes a row of tests and bindings. A clause's row gives false, or the list of the
//! values of its variables, so that neither its body nor the later clauses are written twice.

use super::conditionals::is_literal;
use super::{Binding, Expander, ScopeId};
use crate::syntax::{Fault, Kind, Parsed, Syntax};
use crate::tree::{Expr, Home};

enum Action {
    Test(Syntax),
    Bind(Syntax, Syntax),
}

#[derive(Default)]
struct Row {
    steps: Vec<Action>,
    /// The pattern's own, from the left.
    variables: Vec<Syntax>,
}

impl Row {
    fn test(&mut self, pattern: &Syntax, test: Syntax) {
        self.steps.push(Action::Test(Syntax { written: pattern.written, ..test }));
    }

    fn bind(&mut self, variable: &Syntax, value: Syntax) {
        if self.variables.iter().any(|known| known.name() == variable.name()) {
            return self.test(variable, variable.form("equal?", [variable.clone(), value]));
        }
        self.variables.push(variable.clone());
        self.steps.push(Action::Bind(variable.clone(), value));
    }

    fn guarding(&self, site: &Syntax, success: Syntax, failure: &Syntax) -> Parsed<Syntax> {
        if self.steps.len() > MAX_STEPS {
            return Err(site.fault("this pattern has too many parts"));
        }
        Ok(self.steps.iter().rfold(success, |rest, step| match step {
            Action::Test(test) => test.form("if", [test.clone(), rest, failure.clone()]),
            Action::Bind(name, value) => site.bind(name, value.clone(), rest),
        }))
    }

    /// Gives false, or the list of the values of `variables`.
    fn packing(&self, site: &Syntax, variables: &[Syntax]) -> Parsed<Syntax> {
        let cons = |rest, variable: &Syntax| site.form("%cons", [variable.clone(), rest]);
        let list = variables.iter().rfold(site.make_list([]).quoted(), cons);
        self.guarding(site, list, &site.make_bool(false))
    }
}

const MAX_STEPS: usize = 1_500;

/// The least number of repetitions, if this is `...` or one of its relatives.
fn repetitions(syntax: &Syntax) -> Option<usize> {
    match syntax.symbol()? {
        "..." | "___" => Some(0),
        other => other.strip_prefix("..").or(other.strip_prefix("__"))?.parse().ok(),
    }
}

impl Expander {
    pub(super) fn matching(&mut self, site: &Syntax, scope: ScopeId) -> Parsed<Expr> {
        let [subjects, clauses @ ..] = site.operands()? else { return Err(site.malformed()) };
        // `define/match` passes on the keywords among its parameters.
        let values: Vec<&Syntax> =
            subjects.expect_list()?.iter().filter(|it| it.keyword().is_none()).collect();
        let subjects: Vec<Syntax> = values.iter().map(|_| self.fresh(site)).collect();
        let mut result = site.form("no-match", [site.form("list", subjects.clone())]);
        for (index, clause) in clauses.iter().enumerate().rev() {
            let is_last = index + 1 == clauses.len();
            result = self.match_clause(clause, &subjects, result, is_last, scope)?;
            if index > MAX_STEPS {
                return Err(site.fault("this `match` has too many clauses"));
            }
        }
        let bindings =
            subjects.iter().zip(values).map(|(a, b)| site.make_list([a.clone(), b.clone()]));
        self.expression(&site.form("let", [site.make_list(bindings), result]), scope)
    }

    /// The `define-values` of a pattern's variables.
    pub(super) fn pattern_definition(
        &mut self,
        site: &Syntax,
        pattern: &Syntax,
        subject: &Syntax,
        scope: ScopeId,
    ) -> Parsed<Syntax> {
        let (name, mut row) = (self.fresh(site), Row::default());
        self.pattern(pattern, &name, &mut row, scope)?;
        let failure = site.form("no-match", [site.form("list", [name.clone()])]);
        let values = row.guarding(site, site.form("values", row.variables.clone()), &failure)?;
        Ok(site.form(
            "define-values",
            [site.make_list(row.variables), site.bind(&name, subject.clone(), values)],
        ))
    }

    fn match_clause(
        &mut self,
        clause: &Syntax,
        subjects: &[Syntax],
        otherwise: Syntax,
        is_last: bool,
        scope: ScopeId,
    ) -> Parsed<Syntax> {
        let Some([patterns, body @ ..]) = clause.list() else { return Err(clause.malformed()) };
        let patterns = patterns.expect_list()?;
        if patterns.len() != subjects.len() {
            return Err(clause.fault("expected one pattern for each value"));
        }
        let (site, mut body, mut row) = (patterns.first().unwrap_or(clause), body, Row::default());
        for (pattern, subject) in patterns.iter().zip(subjects) {
            self.pattern(pattern, subject, &mut row, scope)?;
        }
        let mut escape = None;
        loop {
            match body {
                [keyword, test, rest @ ..] if keyword.keyword() == Some("when") => {
                    row.steps.push(Action::Test(test.clone()));
                    body = rest;
                }
                [arrow, rest @ ..] if arrow.head_symbol() == Some("=>") => {
                    escape = Some(&arrow.exactly::<1>()?[0]);
                    body = rest;
                }
                _ => break,
            }
        }
        let body = site.block(body);
        if let Some(name) = escape {
            let retry = self.fresh(site);
            let body = site.bind(name, retry.clone(), body);
            let tried = row.guarding(site, body, &site.make_list([retry.clone()]))?;
            return Ok(site.bind(&retry, site.thunk(otherwise), tried));
        }
        let mut tests =
            row.steps.iter().enumerate().filter(|(_, step)| matches!(step, Action::Test(_)));
        // The later clauses must not see this one's variables.
        let is_direct = match (tests.next(), tests.next()) {
            (None, _) | (Some((0, _)), None) => true,
            _ => is_last,
        };
        if is_direct {
            return row.guarding(site, body, &otherwise);
        }
        let (packed, mut unpacked) = (self.fresh(site), Row::default());
        unpacked.steps.push(Action::Bind(packed.clone(), row.packing(site, &row.variables)?));
        unpacked.steps.push(Action::Test(packed.clone()));
        self.unpack_list(&packed, &row.variables, &mut unpacked);
        unpacked.guarding(site, body, &otherwise)
    }

    fn unpack_list(&mut self, list: &Syntax, variables: &[Syntax], row: &mut Row) {
        let mut rest = list.clone();
        for (index, variable) in variables.iter().enumerate() {
            if index > 0 {
                rest = self.keep(list.form("%cdr", [rest]), row);
            }
            row.bind(variable, list.form("%car", [rest.clone()]));
        }
    }

    fn keep(&mut self, value: Syntax, row: &mut Row) -> Syntax {
        let name = self.fresh(&value);
        row.steps.push(Action::Bind(name.clone(), value));
        name
    }

    /// Matches a value that is not computed if the pattern ignores it.
    fn part(
        &mut self,
        pattern: &Syntax,
        value: Syntax,
        row: &mut Row,
        scope: ScopeId,
    ) -> Parsed<()> {
        let subject = if pattern.name().is_some() { value } else { self.keep(value, row) };
        self.pattern(pattern, &subject, row, scope)
    }

    fn pattern(
        &mut self,
        pattern: &Syntax,
        subject: &Syntax,
        row: &mut Row,
        scope: ScopeId,
    ) -> Parsed<()> {
        match &pattern.kind {
            Kind::Name(_) if repetitions(pattern).is_some() => {
                return Err(pattern.fault("`...` must follow a pattern within a list"));
            }
            Kind::Name(name) if &*name.symbol == "_" => {}
            Kind::Name(_) => row.bind(pattern, subject.clone()),
            Kind::List(items) if !items.is_empty() => {
                self.nested(pattern, |this| this.compound(pattern, subject, row, scope))?;
            }
            Kind::List(_) | Kind::Dotted(..) => return Err(pattern.fault("expected a pattern")),
            Kind::Vector(items) => {
                self.pattern(&pattern.form("vector", items.to_vec()), subject, row, scope)?
            }
            _ => row.test(pattern, is_literal(subject, pattern)),
        }
        Ok(())
    }

    fn compound(
        &mut self,
        pattern: &Syntax,
        subject: &Syntax,
        row: &mut Row,
        scope: ScopeId,
    ) -> Parsed<()> {
        let (head, operands) = (&pattern.spine().0[0], pattern.operands()?);
        let of = |form: &str| pattern.form(form, [subject.clone()]);
        let call = |function: &Syntax| pattern.make_list([function.clone(), subject.clone()]);
        let is_built_in = |this: &Self, view: usize| {
            let structure = this.structure_of(this.views[view].tag);
            structure.is_some_and(|s| {
                s.home == Home::Library
                    && !["exn", "date", "srcloc"].iter().any(|it| s.name.starts_with(it))
            })
        };
        match self.binding_of(head, scope)? {
            Some(Binding::MatchExpander(index, _)) => {
                let rewritten = self.apply_macro(index, pattern, scope)?;
                return self.pattern(&rewritten, subject, row, scope);
            }
            Some(Binding::Structure(view)) if !is_built_in(self, view) => {
                return self.instance(pattern, head, operands, subject, row, scope);
            }
            _ => {}
        }
        match (&*head.expect_name()?.symbol, operands) {
            ("quote", [datum]) => row.test(pattern, is_literal(subject, datum)),
            ("quasiquote", [template]) => self.pattern(&quasi(template)?, subject, row, scope)?,
            ("var", [name]) if name.name().is_some() => row.bind(name, subject.clone()),
            ("cons", [_, _]) | ("list-rest" | "list*", [_, ..]) => {
                let (tail, items) = operands.split_last().expect("at least one operand");
                self.list_pattern(pattern, items, Some(tail), subject, row, scope)?;
            }
            ("list", items) => self.list_pattern(pattern, items, None, subject, row, scope)?,
            ("vector", items) => {
                row.test(pattern, of("vector?"));
                let list = self.keep(of("vector->list"), row);
                self.list_pattern(pattern, items, None, &list, row, scope)?;
            }
            ("box", [inner]) => {
                row.test(pattern, of("box?"));
                self.part(inner, of("unbox"), row, scope)?;
            }
            ("mcons", [first, second]) => {
                row.test(pattern, of("mpair?"));
                self.part(first, of("mcar"), row, scope)?;
                self.part(second, of("mcdr"), row, scope)?;
            }
            ("struct", [name, fields]) if fields.symbol() == Some("_") => {
                let predicate = self.view_of(name, scope)?.predicate;
                row.test(pattern, call(&self.name_for(pattern, "predicate", predicate)));
            }
            ("struct", [name, fields]) => {
                self.instance(pattern, name, fields.expect_list()?, subject, row, scope)?
            }
            ("struct*", [name, fields]) => {
                let tag = self.tag_of(name, scope)?;
                let known = self.fields_of(tag);
                let mut all = vec![pattern.library("_"); known.len()];
                for clause in fields.expect_list()? {
                    let (field, inner) = clause.couple()?;
                    let index = known.iter().rposition(|known| field.symbol() == Some(&known.name));
                    all[index.ok_or_else(|| field.fault("the structure has no such field"))?] =
                        inner.clone();
                }
                self.instance(pattern, name, &all, subject, row, scope)?;
            }
            ("?", [predicate, all @ ..]) => {
                row.test(pattern, call(predicate));
                all.iter().try_for_each(|inner| self.pattern(inner, subject, row, scope))?;
            }
            ("and", all) => {
                all.iter().try_for_each(|inner| self.pattern(inner, subject, row, scope))?
            }
            ("not", all) => {
                for inner in all {
                    let mut own = Row::default();
                    self.pattern(inner, subject, &mut own, scope)?;
                    row.test(pattern, pattern.form("not", [own.packing(pattern, &[])?]));
                }
            }
            ("or", choices) => self.choices(pattern, choices, subject, row, scope)?,
            ("app", [function, inner]) => {
                let value = self.keep(call(function), row);
                self.pattern(inner, &value, row, scope)?;
            }
            ("app", [function, all @ ..]) => {
                let thunk = pattern.thunk(call(function));
                let values = pattern.form("call-with-values", [thunk, pattern.library("list")]);
                let list = self.keep(values, row);
                self.list_pattern(pattern, all, None, &list, row, scope)?;
            }
            ("==", [value, rest @ ..]) if rest.len() < 2 => {
                let test = rest.first().cloned().unwrap_or_else(|| pattern.library("equal?"));
                row.test(pattern, pattern.make_list([test, value.clone(), subject.clone()]));
            }
            (kind @ ("regexp" | "pregexp"), [regexp, groups @ ..]) if groups.len() < 2 => {
                let operands = [pattern.library(kind), regexp.clone(), subject.clone()];
                let found = self.keep(pattern.form("match-text", operands), row);
                row.test(pattern, found.clone());
                groups.iter().try_for_each(|inner| self.pattern(inner, &found, row, scope))?;
            }
            ("hash-table", entries) if entries.iter().all(has_fixed_key) => {
                row.test(pattern, of("hash?"));
                for entry in entries {
                    let (key, inner) = entry.couple()?;
                    let look_up = |how| pattern.form(how, [subject.clone(), key.clone()]);
                    row.test(pattern, look_up("hash-has-key?"));
                    self.part(inner, look_up("hash-ref"), row, scope)?;
                }
            }
            (name, _) => {
                let is_known =
                    matches!(name, "regexp" | "pregexp" | "hash-table" | "list-no-order")
                        || matches!(
                            self.binding_of(head, scope)?,
                            Some(Binding::ProceduralMacro(_) | Binding::Unsupported)
                        )
                        || self.is_open(scope);
                if !is_known {
                    return Err(pattern.fault(format!("`{name}` cannot be used so in a pattern")));
                }
                let what = pattern.make_string(&format!("the pattern `{name}` is not supported"));
                let stuck = self.keep(pattern.form("%opaque-form", [what, pattern.clone()]), row);
                // The entries of a table have no head.
                let entries =
                    operands.iter().filter(|_| name == "hash-table").filter_map(Syntax::list);
                for parts in entries.chain([operands]) {
                    bind_every_name(parts, &stuck, row);
                }
            }
        }
        Ok(())
    }

    fn instance(
        &mut self,
        pattern: &Syntax,
        name: &Syntax,
        fields: &[Syntax],
        subject: &Syntax,
        row: &mut Row,
        scope: ScopeId,
    ) -> Parsed<()> {
        let view = self.view_of(name, scope)?;
        if fields.len() != view.accessors.len() {
            let count = view.accessors.len();
            return Err(pattern.fault(format!("expected a pattern for each of the {count} fields")));
        }
        let call = |this: &mut Self, function| {
            pattern.make_list([this.name_for(pattern, "operation", function), subject.clone()])
        };
        row.test(pattern, call(self, view.predicate));
        for (field, &accessor) in fields.iter().zip(&view.accessors) {
            let value = call(self, accessor);
            self.part(field, value, row, scope)?;
        }
        Ok(())
    }

    fn choices(
        &mut self,
        site: &Syntax,
        choices: &[Syntax],
        subject: &Syntax,
        row: &mut Row,
        scope: ScopeId,
    ) -> Parsed<()> {
        let (mut variables, mut attempts) = (None::<Vec<Syntax>>, Vec::new());
        for choice in choices {
            let mut own = Row::default();
            self.pattern(choice, subject, &mut own, scope)?;
            let variables = variables.get_or_insert_with(|| own.variables.clone());
            let has = |name: &Syntax| own.variables.iter().any(|own| own.name() == name.name());
            if variables.len() != own.variables.len() || !variables.iter().all(has) {
                return Err(choice.fault("each choice must bind the same variables"));
            }
            attempts.push(own.packing(site, variables)?);
        }
        let packed = self.keep(site.form("or", attempts), row);
        row.steps.push(Action::Test(packed.clone()));
        self.unpack_list(&packed, &variables.unwrap_or_default(), row);
        Ok(())
    }

    fn list_pattern(
        &mut self,
        site: &Syntax,
        mut items: &[Syntax],
        tail: Option<&Syntax>,
        subject: &Syntax,
        row: &mut Row,
        scope: ScopeId,
    ) -> Parsed<()> {
        let mut subject = subject.clone();
        while let [item, rest @ ..] = items {
            if let Some(least) = rest.first().and_then(repetitions) {
                let (mut each, mut after) = (Row::default(), Row::default());
                let (element, remainder) = (self.fresh(site), self.fresh(site));
                self.pattern(item, &element, &mut each, scope)?;
                self.nested(site, |this| {
                    this.list_pattern(site, &rest[1..], tail, &remainder, &mut after, scope)
                })?;
                let matcher = |name, row: &Row| -> Parsed<Syntax> {
                    Ok(site.form(
                        "lambda",
                        [site.make_list([name]), row.packing(site, &row.variables)?],
                    ))
                };
                let counts = [site.make_index(least), site.make_index(each.variables.len())];
                let operands = [matcher(element, &each)?, matcher(remainder, &after)?, subject];
                let packed =
                    self.keep(site.form("match-repeated", operands.into_iter().chain(counts)), row);
                row.test(site, packed.clone());
                self.unpack_list(&packed, &[each.variables, after.variables].concat(), row);
                return Ok(());
            }
            row.test(site, site.form("%pair?", [subject.clone()]));
            self.part(item, site.form("%car", [subject.clone()]), row, scope)?;
            subject = self.keep(site.form("%cdr", [subject]), row);
            items = rest;
        }
        match tail {
            Some(tail) => self.pattern(tail, &subject, row, scope)?,
            None => row.test(site, site.form("%null?", [subject])),
        }
        Ok(())
    }
}

fn has_fixed_key(entry: &Syntax) -> bool {
    let is_fixed = |key: &Syntax| {
        key.head_symbol() == Some("quote") || key.name().is_none() && key.list().is_none()
    };
    entry.couple().is_ok_and(|(key, _)| is_fixed(key))
}

/// For a pattern that is not understood, whose body never runs but must still expand.
fn bind_every_name(patterns: &[Syntax], value: &Syntax, row: &mut Row) {
    for pattern in patterns {
        match pattern.list() {
            Some(inner) => bind_every_name(inner.get(1..).unwrap_or_default(), value, row),
            None if pattern.name().is_some() && repetitions(pattern).is_none() => {
                row.bind(pattern, value.clone())
            }
            None => {}
        }
    }
}

/// The pattern that a quasi-pattern stands for.
fn quasi(template: &Syntax) -> Parsed<Syntax> {
    let (mut items, tail) = match &template.kind {
        Kind::Name(_) if repetitions(template).is_some() => return Ok(template.clone()),
        Kind::Vector(items) => {
            return Ok(
                template.form("vector", items.iter().map(quasi).collect::<Parsed<Vec<_>>>()?)
            );
        }
        Kind::Box(inner) => return Ok(template.form("box", [quasi(inner)?])),
        Kind::List(_) | Kind::Dotted(..) => template.spine(),
        Kind::Made("prefab-literal", _) => {
            return Err(Fault::unsupported(template.span, "a prefab structure in a quasipattern"));
        }
        _ => return Ok(Syntax { written: template.written, ..template.quoted() }),
    };
    let mut end = tail.map(quasi).transpose()?;
    if let ([before @ .., mark, inner], None) = (items, tail)
        && mark.symbol() == Some("unquote")
    {
        (items, end) = (before, Some(inner.clone()));
    }
    let mut parts = Vec::new();
    for (index, item) in items.iter().enumerate() {
        match item.list() {
            Some([mark, inner]) if mark.symbol() == Some("unquote-splicing") => {
                match inner.head_symbol() {
                    Some("list") => parts.extend_from_slice(inner.operands()?),
                    _ if index + 1 == items.len() && end.is_none() => end = Some(inner.clone()),
                    _ => return Err(Fault::unsupported(item.span, "splicing such a pattern")),
                }
            }
            _ => parts.push(quasi(item)?),
        }
    }
    let pattern = match end {
        Some(end) if parts.is_empty() => return Ok(end),
        Some(end) => template.form("list-rest", parts.into_iter().chain([end])),
        None => template.form("list", parts),
    };
    Ok(Syntax { written: template.written, ..pattern })
}
