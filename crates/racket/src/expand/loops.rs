//! `%fold`, from which the library makes the `for` family.
//!
//! `(%fold nested? ([accumulator initial] ...) (step ...) stop result (clause ...) body ...)`:
//! `(step ... value-of-the-body)` gives the next accumulators, and the loop ends early once they
//! meet `stop`. Each level of clauses is one tail-recursive function, which goes on with the next
//! round of the level outside it when it is done.

use super::{Binding, Expander, ScopeId};
use crate::syntax::{Kind, Parsed, Syntax};
use crate::tree::{Expr, Home};

/// One sequence, as expressions in a `position`.
struct Cursor {
    setup: Vec<(Syntax, Syntax)>,
    position: Syntax,
    start: Syntax,
    has_more: Syntax,
    value: Syntax,
    next: Syntax,
}

struct Fold<'s> {
    site: &'s Syntax,
    is_nested: bool,
    /// The user's names, and those under which the values are passed on.
    accumulators: Vec<(Syntax, Syntax)>,
    step: &'s [Syntax],
    stop: &'s Syntax,
    /// Calls the function that gives the result.
    finish: Syntax,
    /// Whether a `#:final` has held.
    is_last: Option<Syntax>,
    body: &'s [Syntax],
}

impl Fold<'_> {
    fn passed(&self) -> impl Iterator<Item = Syntax> {
        self.accumulators.iter().map(|(_, passed)| passed.clone())
    }

    fn revealing(&self, body: Syntax) -> Syntax {
        bind_all(self.site, "let", self.accumulators.clone(), body)
    }
}

fn bind_all(site: &Syntax, form: &str, clauses: Vec<(Syntax, Syntax)>, body: Syntax) -> Syntax {
    site.form(form, [clause_list(site, clauses), body])
}

fn clause_list(site: &Syntax, clauses: Vec<(Syntax, Syntax)>) -> Syntax {
    site.make_list(clauses.into_iter().map(|(name, value)| site.make_list([name, value])))
}

impl Expander {
    pub(super) fn fold(&mut self, site: &Syntax, scope: ScopeId) -> Parsed<Expr> {
        let [is_nested, initial, step, stop, result, clauses, body @ ..] = site.operands()? else {
            return Err(site.malformed());
        };
        let (mut accumulators, mut setup) = (Vec::new(), Vec::new());
        for clause in initial.expect_list()? {
            let ((name, value), passed) = (clause.couple()?, self.fresh(site));
            setup.push((passed.clone(), value.clone()));
            accumulators.push((name.clone(), passed));
        }
        let finish = self.fresh(site);
        let names = site.make_list(accumulators.iter().map(|(name, _)| name.clone()));
        setup.push((finish.clone(), site.form("lambda", [names, result.clone()])));
        let clauses = clauses.expect_list()?;
        let has_final = clauses.iter().chain(body).any(|part| part.keyword() == Some("final"));
        let is_last = has_final.then(|| self.fresh(site));
        setup.extend(is_last.clone().map(|name| (name, site.make_bool(false))));
        let passed = accumulators.iter().map(|(_, passed)| passed.clone());
        let finish = site.make_list([finish].into_iter().chain(passed));
        let (is_nested, step) = (matches!(is_nested.kind, Kind::Bool(true)), step.expect_list()?);
        let fold = Fold { site, is_nested, accumulators, step, stop, finish, is_last, body };
        let mut rounds = self.level(&fold, clauses, fold.finish.clone(), scope)?;
        if clauses.first().is_none_or(|first| first.keyword().is_some()) {
            rounds = fold.revealing(rounds);
        }
        self.expression(&bind_all(site, "let", setup, rounds), scope)
    }

    /// `onward` is the next round of the level outside.
    fn level(
        &mut self,
        fold: &Fold,
        clauses: &[Syntax],
        onward: Syntax,
        scope: ScopeId,
    ) -> Parsed<Syntax> {
        let site = fold.site;
        let [first, rest @ ..] = clauses else { return self.round(fold, fold.body, onward) };
        if first.keyword().is_some() {
            let [test, rest @ ..] = rest else {
                return Err(first.fault("expected a test after this"));
            };
            let inner = self.nested(first, |this| this.level(fold, rest, onward.clone(), scope))?;
            return guarded(fold, first, test, inner, onward);
        }
        let parallel = clauses.iter().take_while(|clause| clause.keyword().is_none()).count();
        let (own, rest) = clauses.split_at(if fold.is_nested { 1 } else { parallel });
        let name = self.fresh(site);
        let mut state: Vec<_> = fold.passed().map(|passed| (passed.clone(), passed)).collect();
        let mut again: Vec<_> = [name.clone()].into_iter().chain(fold.passed()).collect();
        let (mut setup, mut tests, mut elements) = (Vec::new(), Vec::new(), Vec::new());
        for clause in own {
            let (target, sequence) = clause.couple()?;
            let cursor =
                self.cursor(sequence, target.list().is_none_or(|names| names.len() == 1), scope)?;
            setup.extend(cursor.setup);
            let start = self.fresh(site);
            setup.push((start.clone(), cursor.start));
            state.push((cursor.position, start));
            tests.push(cursor.has_more);
            again.push(cursor.next);
            let names = if target.name().is_some() {
                site.make_list([target.clone()])
            } else {
                target.clone()
            };
            elements.push((names, cursor.value));
        }
        let inner =
            self.nested(first, |this| this.level(fold, rest, site.make_list(again), scope))?;
        let inner = fold.revealing(bind_all(site, "let-values", elements, inner));
        let choice = site.form("if", [site.form("and", tests), inner, onward]);
        let rounds = site.form("let", [name, clause_list(site, state), choice]);
        Ok(bind_all(site, "let*", setup, rounds))
    }

    /// The body, which may hold `#:break` and `#:final`, then the next round.
    fn round(&mut self, fold: &Fold, body: &[Syntax], onward: Syntax) -> Parsed<Syntax> {
        let site = fold.site;
        if let Some(at) = body.iter().position(|form| form.keyword().is_some()) {
            let (before, [keyword, test, rest @ ..]) = body.split_at(at) else {
                return Err(body[at].fault("expected a test after this"));
            };
            let inner = self.nested(keyword, |this| this.round(fold, rest, onward.clone()))?;
            let last = guarded(fold, keyword, test, inner, onward)?;
            return Ok(site.block(&[before, &[last]].concat()));
        }
        let mut value = site.block(body);
        if !fold.step.is_empty() {
            value = site.make_list(fold.step.iter().cloned().chain([value]));
        }
        let mut stops: Vec<Syntax> = fold.is_last.iter().cloned().collect();
        if !matches!(fold.stop.kind, Kind::Bool(false)) {
            stops.push(fold.revealing(fold.stop.clone()));
        }
        let next = match stops.is_empty() {
            true => onward,
            false => site.form("if", [site.form("or", stops), fold.finish.clone(), onward]),
        };
        Ok(bind_all(site, "let-values", vec![(site.make_list(fold.passed()), value)], next))
    }

    fn cursor(&mut self, sequence: &Syntax, is_single: bool, scope: ScopeId) -> Parsed<Cursor> {
        let site = sequence;
        let position = self.fresh(site);
        let at = |form: &str| site.form(form, [position.clone()]);
        let head = match sequence.head().map(|head| self.binding_of(head, scope)).transpose()? {
            Some(Some(Binding::Variable(id))) if self.variables[id.0].home == Home::Library => {
                self.variables[id.0].name.clone()
            }
            _ => "".into(),
        };
        let real = |value: &Syntax| site.form("range-bound", [value.clone()]);
        let successor = site.form("%add", [position.clone(), site.make_index(1)]);
        let mut setup = Vec::new();
        let (start, has_more, value, next) = match (&*head, sequence.operands().unwrap_or_default())
        {
            ("in-list", [list]) => {
                (site.form("in-list", [list.clone()]), at("%pair?"), at("%car"), at("%cdr"))
            }
            ("in-range", bounds @ ([_] | [_, _])) => {
                let (start, end) = (self.fresh(site), self.fresh(site));
                let first = if let [first, _] = bounds { real(first) } else { site.make_index(0) };
                setup =
                    vec![(start.clone(), first), (end.clone(), real(&bounds[bounds.len() - 1]))];
                (start, site.form("%less", [position.clone(), end]), position.clone(), successor)
            }
            ("in-range", bounds @ [_, _, _]) => {
                let [start, end, step] = [(); 3].map(|()| self.fresh(site));
                setup = [&start, &end, &step]
                    .into_iter()
                    .cloned()
                    .zip(bounds.iter().map(real))
                    .collect();
                let has_more = site.form("is-before-end?", [position.clone(), end, step.clone()]);
                (start, has_more, position.clone(), site.form("%add", [position.clone(), step]))
            }
            ("in-naturals", []) => {
                (site.make_index(0), site.make_bool(true), position.clone(), successor)
            }
            _ => {
                let start = site.form("sequence-start", [sequence.clone()]);
                let value = at(if is_single { "cursor-single-value" } else { "cursor-value" });
                (start, at("cursor-more?"), value, at("cursor-next"))
            }
        };
        Ok(Cursor { setup, position, start, has_more, value, next })
    }
}

fn guarded(
    fold: &Fold,
    keyword: &Syntax,
    test: &Syntax,
    inner: Syntax,
    onward: Syntax,
) -> Parsed<Syntax> {
    let holds = Syntax { written: test.written, ..test.form("loop-test", [test.clone()]) };
    let choose = |then, otherwise| test.form("if", [holds.clone(), then, otherwise]);
    Ok(match (keyword.keyword(), &fold.is_last) {
        (Some("when"), _) => choose(inner, onward),
        (Some("unless"), _) => choose(onward, inner),
        (Some("break"), _) => choose(fold.finish.clone(), inner),
        (Some("final"), Some(is_last)) => {
            test.bind(is_last, test.form("or", [test.clone(), is_last.clone()]), inner)
        }
        (Some("do"), _) => test.block(&[test.expect_list()?, &[inner]].concat()),
        _ => return Err(keyword.fault("expected `#:when`, `#:unless`, `#:break` or `#:final`")),
    })
}
