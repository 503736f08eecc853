//! Pattern macros: `syntax-rules`, `syntax-id-rules`, and a `syntax-case` that does no more.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Binding, Expander, ScopeId};
use crate::syntax::{Fault, Kind, Name, Parsed, Syntax};
use crate::tree::Expr;

const MAX_HEIGHT: u32 = 2_000;

pub struct Macro {
    literals: Vec<Name>,
    pub(super) rules: Vec<(Syntax, Syntax)>,
    pub(super) scope: ScopeId,
    /// Whether it also rewrites its bare name, and `set!` of it.
    pub is_identifier_macro: bool,
}

#[derive(Clone)]
enum Capture {
    One(Syntax),
    /// With the number of ellipses that follow the variable in its pattern.
    Many(usize, Rc<[Capture]>),
}

/// Later entries hide earlier ones.
type Captures = Vec<(Name, Capture)>;

/// One use of a macro.
struct Use<'u> {
    site: &'u Syntax,
    scope: ScopeId,
    definition: &'u Macro,
    renamed: FxHashMap<Name, Name>,
}

/// The null character keeps it apart from the user's names.
fn parameter_key(index: usize) -> Name {
    Name::plain(format!("syntax parameter\0{index}"))
}

fn is_ellipsis(syntax: &Syntax) -> bool {
    syntax.symbol() == Some("...")
}

/// The same macro, if it is one `syntax-case` whose clauses have only a pattern and a template.
fn as_syntax_rules(function: &Syntax) -> Option<Syntax> {
    let [_, parameters, body] = function.list()? else { return None };
    let ([parameter], [head, subject, literals, clauses @ ..]) = (parameters.list()?, body.list()?)
    else {
        return None;
    };
    let rule = |clause: &Syntax| {
        let (pattern, result) = clause.couple().ok()?;
        let (quote, template) = result.couple().ok()?;
        // `syntax-rules` does not bind the head of a pattern.
        let mut names_head = false;
        let head = pattern.spine().0.first()?.name()?;
        for_each_depth(template, 0, &mut |name, _| {
            names_head |= name == head && &*name.symbol != "_"
        });
        let is_plain = quote.symbol() == Some("syntax") && !names_head;
        is_plain.then(|| clause.make_list([pattern.clone(), template.clone()]))
    };
    let rules: Vec<Syntax> = clauses.iter().map(rule).collect::<Option<_>>()?;
    (head.symbol() == Some("syntax-case") && subject.name() == parameter.name())
        .then(|| function.form("syntax-rules", [literals.clone()].into_iter().chain(rules)))
}

impl Expander {
    /// What the right side of a `define-syntax` means.
    pub(super) fn transformer(&mut self, syntax: &Syntax, scope: ScopeId) -> Parsed<Binding> {
        // Only the library's macros are there at compile time too.
        let is_built_in = syntax
            .head()
            .and_then(Syntax::name)
            .is_some_and(|head| matches!(self.look_up(head, scope), Some(Binding::Library(_))));
        let (syntax, form) = match is_built_in || !syntax.written {
            true => self.expand_head(syntax, scope)?,
            false => (syntax.clone(), self.binding_of(syntax.head().unwrap_or(syntax), scope)?),
        };
        let is_identifier_macro = match (form, syntax.list()) {
            (Some(Binding::Form("syntax-rules")), _) => false,
            (Some(Binding::Form("syntax-id-rules")), _) => true,
            (_, Some([head, target])) if head.symbol() == Some("make-rename-transformer") => {
                let target = target.list().and_then(<[_]>::last).and_then(Syntax::name);
                let binding = target.map(|name| self.resolve(name, scope)).transpose()?.flatten();
                return Ok(binding.unwrap_or_else(|| self.procedural(&syntax, scope)));
            }
            (Some(Binding::Form("lambda")), _) => {
                return match as_syntax_rules(&syntax) {
                    Some(rules) => self.transformer(&rules, scope),
                    None => Ok(self.procedural(&syntax, scope)),
                };
            }
            _ => return Ok(self.procedural(&syntax, scope)),
        };
        let Some([_, literals, rules @ ..]) = syntax.list() else { return Err(syntax.malformed()) };
        let literals = literals.expect_list()?.iter().map(|name| name.expect_name().cloned());
        let rules = rules.iter().map(|rule| match rule.list() {
            Some([pattern, template]) => Ok((pattern.clone(), template.clone())),
            _ => Err(rule.fault("expected a pattern and a template")),
        });
        let (literals, rules) = (literals.collect::<Parsed<_>>()?, rules.collect::<Parsed<_>>()?);
        self.macros.push(Rc::new(Macro { literals, rules, scope, is_identifier_macro }));
        Ok(Binding::Macro(self.macros.len() - 1))
    }

    /// `(define-syntax-parameter name transformer)`.
    pub(super) fn syntax_parameter(&mut self, form: &Syntax, scope: ScopeId) -> Parsed<()> {
        let [name, transformer] = form.exactly()?;
        let usual = self.transformer(transformer, scope)?;
        self.parameters.push(usual);
        self.bind(name, Binding::Parameter(self.parameters.len() - 1), scope)
    }

    /// `(syntax-parameterize ([name transformer] ...) body ...)`.
    pub(super) fn syntax_parameterize(&mut self, form: &Syntax, outer: ScopeId) -> Parsed<Expr> {
        let [clauses, body @ ..] = form.operands()? else { return Err(form.malformed()) };
        let inner = self.new_scope(Some(outer));
        for clause in clauses.expect_list()? {
            let (name, transformer) = clause.couple()?;
            let Some(Binding::Parameter(index)) = self.look_up(name.expect_name()?, outer) else {
                return Err(Fault::unsupported(name.span, "adjusting this syntax parameter"));
            };
            let binding = self.transformer(transformer, outer)?;
            self.scopes[inner.0].names.insert(parameter_key(index), binding);
        }
        self.body(form, body, inner)
    }

    /// What a syntax parameter means where it is used, whichever macro put it there.
    pub(super) fn adjusted(&self, index: usize, scope: ScopeId) -> Binding {
        let key = parameter_key(index);
        let innermost = self.enclosing(scope).find_map(|scope| scope.names.get(&key));
        *innermost.unwrap_or(&self.parameters[index])
    }

    pub(super) fn apply_macro(
        &mut self,
        index: usize,
        site: &Syntax,
        scope: ScopeId,
    ) -> Parsed<Syntax> {
        let definition = self.macros[index].clone();
        let mut this = Use { site, scope, definition: &definition, renamed: FxHashMap::default() };
        for (pattern, template) in &definition.rules {
            let mut captures = Captures::new();
            let matches = match (pattern.spine(), site.spine()) {
                _ if definition.is_identifier_macro => {
                    self.matches(&this, pattern, site, &mut captures)
                }
                (([_, patterns @ ..], rest), ([_, items @ ..], tail)) => {
                    self.matches_all(&this, (patterns, rest), (items, tail), &mut captures)
                }
                _ => false,
            };
            if matches {
                let result = self.instantiate(&mut this, template, &mut captures, true)?;
                if result.height > MAX_HEIGHT {
                    return Err(site.fault(format!("this macro nests over {MAX_HEIGHT} deep")));
                }
                return Ok(result);
            }
        }
        Err(site.malformed())
    }

    fn is_same_literal(&mut self, this: &Use, literal: &Name, name: &Name) -> bool {
        let mut meaning = |name, scope| {
            let binding = self.resolve(name, scope).ok().flatten();
            binding.filter(|binding| !matches!(binding, Binding::Unsupported))
        };
        let meant = meaning(literal, this.definition.scope);
        meant == meaning(name, this.scope) && (meant.is_some() || literal.symbol == name.symbol)
    }

    fn matches(
        &mut self,
        this: &Use,
        pattern: &Syntax,
        input: &Syntax,
        out: &mut Captures,
    ) -> bool {
        match (&pattern.kind, &input.kind) {
            (Kind::Name(literal), _) if this.definition.literals.contains(literal) => {
                input.name().is_some_and(|name| self.is_same_literal(this, literal, name))
            }
            (Kind::Name(name), _) => {
                if &*name.symbol != "_" {
                    out.push((name.clone(), Capture::One(input.clone())));
                }
                true
            }
            (Kind::List(_) | Kind::Dotted(..), _) => {
                self.matches_all(this, pattern.spine(), input.spine(), out)
            }
            (Kind::Vector(patterns), Kind::Vector(items)) => {
                self.matches_all(this, (patterns, None), (items, None), out)
            }
            (Kind::Box(pattern), Kind::Box(inner)) => self.matches(this, pattern, inner, out),
            _ => pattern.is_same_atom(input),
        }
    }

    fn matches_all(
        &mut self,
        this: &Use,
        (patterns, rest): (&[Syntax], Option<&Syntax>),
        (mut items, tail): (&[Syntax], Option<&Syntax>),
        out: &mut Captures,
    ) -> bool {
        let ellipsis = patterns.iter().skip(1).position(is_ellipsis);
        let fixed = patterns.len() - if ellipsis.is_some() { 2 } else { 0 };
        let Some(spare) = items.len().checked_sub(fixed) else { return false };
        if rest.is_none() && (tail.is_some() || (ellipsis.is_none() && spare > 0)) {
            return false;
        }
        for (index, pattern) in patterns.iter().enumerate() {
            let is_repeated = ellipsis == Some(index);
            if ellipsis.is_some_and(|repeated| index == repeated + 1) {
                continue;
            }
            let (taken, left) = items.split_at(if is_repeated { spare } else { 1 });
            items = left;
            let matches = match is_repeated {
                true => self.matches_each(this, pattern, taken, out),
                false => self.matches(this, pattern, &taken[0], out),
            };
            if !matches {
                return false;
            }
        }
        rest.is_none_or(|rest| {
            let place = items.first().or(tail).unwrap_or(this.site);
            self.fuel = self.fuel.saturating_sub(items.len());
            let kind = Kind::dotted(items.to_vec(), tail.cloned());
            self.matches(this, rest, &Syntax::new(kind, place.span, place.written), out)
        })
    }

    fn matches_each(
        &mut self,
        this: &Use,
        pattern: &Syntax,
        items: &[Syntax],
        out: &mut Captures,
    ) -> bool {
        let mut columns = Vec::new();
        for_each_depth(pattern, 1, &mut |name, depth| {
            if !matches!(&*name.symbol, "_" | "...") && !this.definition.literals.contains(name) {
                columns.push((name.clone(), depth, Vec::new()));
            }
        });
        let mut row = Captures::new();
        for item in items {
            if !self.matches(this, pattern, item, &mut row) {
                return false;
            }
            for ((_, _, column), (_, capture)) in columns.iter_mut().zip(row.drain(..)) {
                column.push(capture);
            }
        }
        out.extend(
            columns
                .into_iter()
                .map(|(name, depth, column)| (name, Capture::Many(depth, column.into()))),
        );
        true
    }

    fn instantiate(
        &mut self,
        this: &mut Use,
        template: &Syntax,
        captures: &mut Captures,
        repeats: bool,
    ) -> Parsed<Syntax> {
        self.spend(this.site)?;
        let kind = match &template.kind {
            Kind::Name(name) => match captures.iter().rfind(|(known, _)| known == name) {
                Some((_, Capture::One(syntax))) => return Ok(syntax.clone()),
                Some(_) => return Err(template.fault(format!("`{}` lacks a `...`", name.symbol))),
                None => {
                    let renamed = this.renamed.entry(name.clone());
                    let alias = || self.alias(name.clone(), this.definition.scope);
                    Kind::Name(renamed.or_insert_with(alias).clone())
                }
            },
            Kind::List(items) if repeats && items.len() == 2 && is_ellipsis(&items[0]) => {
                return self.instantiate(this, &items[1], captures, false);
            }
            Kind::List(items) => {
                Kind::List(self.instantiate_all(this, items, captures, repeats)?.into())
            }
            Kind::Vector(items) => {
                Kind::Vector(self.instantiate_all(this, items, captures, repeats)?.into())
            }
            Kind::Dotted(items, tail) => {
                let items = self.instantiate_all(this, items, captures, repeats)?;
                let tail = self.instantiate(this, tail, captures, repeats)?;
                self.fuel = self.fuel.saturating_sub(tail.spine().0.len());
                Kind::dotted(items, Some(tail))
            }
            Kind::Box(inner) => Kind::Box(self.instantiate(this, inner, captures, repeats)?.into()),
            atom => atom.clone(),
        };
        // What a built-in macro adds is placed at its use, so that failures are too.
        Ok(if template.written {
            Syntax::new(kind, template.span, true)
        } else {
            this.site.make(kind)
        })
    }

    fn instantiate_all(
        &mut self,
        this: &mut Use,
        mut templates: &[Syntax],
        captures: &mut Captures,
        repeats: bool,
    ) -> Parsed<Vec<Syntax>> {
        let mut items = Vec::with_capacity(templates.len());
        while let [template, rest @ ..] = templates {
            let depth = rest.iter().take_while(|next| repeats && is_ellipsis(next)).count();
            match depth {
                0 => items.push(self.instantiate(this, template, captures, repeats)?),
                _ => self.repeat(this, template, depth, captures, &mut items)?,
            }
            templates = &rest[depth..];
        }
        Ok(items)
    }

    fn repeat(
        &mut self,
        this: &mut Use,
        template: &Syntax,
        depth: usize,
        captures: &mut Captures,
        out: &mut Vec<Syntax>,
    ) -> Parsed<()> {
        if depth == 0 {
            out.push(self.instantiate(this, template, captures, true)?);
            return Ok(());
        }
        let mut drivers = Vec::new();
        // A shallower variable repeats with the inner ellipses, and is the same for this one.
        for_each_depth(template, depth, &mut |name, needed| {
            if let Some((_, Capture::Many(depth, cells))) = captures.iter().rfind(|c| c.0 == *name)
                && *depth >= needed
            {
                drivers.push((name.clone(), cells.clone()));
            }
        });
        let Some(length) = drivers.first().map(|column| column.1.len()) else {
            return Err(template.fault("nothing here is repeated by `...`"));
        };
        if drivers.iter().any(|column| column.1.len() != length) {
            return Err(this.site.fault("the macro repeats sequences of different lengths"));
        }
        let outer = captures.len();
        for row in 0..length {
            captures.extend(drivers.iter().map(|(name, cells)| (name.clone(), cells[row].clone())));
            self.repeat(this, template, depth - 1, captures, out)?;
            captures.truncate(outer);
        }
        Ok(())
    }
}

/// Visits each name with the number of ellipses that follow it, counted on from `depth`.
fn for_each_depth(syntax: &Syntax, depth: usize, visit: &mut impl FnMut(&Name, usize)) {
    let (items, tail) = match &syntax.kind {
        Kind::Name(name) => return visit(name, depth),
        Kind::List(_) | Kind::Dotted(..) => syntax.spine(),
        Kind::Vector(items) => (&items[..], None),
        Kind::Box(inner) => (&[][..], Some(&**inner)),
        _ => return,
    };
    for (index, item) in items.iter().enumerate() {
        let more = items[index + 1..].iter().take_while(|next| is_ellipsis(next)).count();
        for_each_depth(item, depth + more, visit);
    }
    if let Some(tail) = tail {
        for_each_depth(tail, depth, visit);
    }
}
