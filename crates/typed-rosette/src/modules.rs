//! Modules: what they require and provide.

use std::rc::Rc;

use crate::bodies::{Item, What};
use crate::errors::Checked;
use crate::scope::{Binding, Scope};
use crate::{Checker, is_colon, renamed};
use casuist_racket_syntax::syntax::{Alias, Kind, Name, Syntax};

/// Their names are always in scope, so requiring one does nothing.
const LIBRARIES: &[&str] = &[
    "rackunit",
    "rosette/lib/angelic",
    "rosette/lib/lift",
    "rosette/lib/synthax",
    "typed/rosette",
    "typed/rosette/types",
    "typed/rosette/unsafe",
    "typed/lib/angelic",
    "typed/lib/lift",
    "typed/lib/render",
    "typed/lib/roseunit",
    "typed/lib/synthax",
    "typed/query/debug",
    "turnstile/rackunit-typechecking",
];

type Names = Vec<(Rc<str>, Binding)>;

/// By its module path, or by a relative path to its file.
fn is_library(path: &Syntax) -> bool {
    let file = path.string().and_then(|it| it.trim_start_matches("../").strip_suffix(".rkt"));
    path.symbol().or(file).is_some_and(|name| LIBRARIES.contains(&name))
}

/// The module path within `only-in` and its like.
fn path_of(specification: &Syntax) -> &Syntax {
    match (specification.head_symbol(), specification.operands()) {
        (Some("only-in" | "except-in" | "rename-in"), Ok([inner, ..]))
        | (Some("prefix-in"), Ok([_, inner])) => path_of(inner),
        _ => specification,
    }
}

/// `[name : type]` or `[old new : type]`: the two names and the type.
fn typed_import(clause: &Syntax) -> Checked<[&Syntax; 3]> {
    match clause.expect_list()? {
        [name, colon, ty] if is_colon(colon) => Ok([name, name, ty]),
        [old, new, colon, ty] if is_colon(colon) => Ok([old, new, ty]),
        _ => Err(clause.fault("expected `[name : Type]` or `[name new-name : Type]`").into()),
    }
}

impl Checker<'_> {
    pub(super) fn module(&mut self, body: &[Syntax], built_in: &Scope) -> Checked<Vec<Syntax>> {
        self.shared.exports.insert(self.host.module(), Vec::new());
        self.top_forms(body, &built_in.child().module())
    }

    /// What is required is bound in the parent of `scope`.
    fn top_forms(&mut self, body: &[Syntax], scope: &Scope) -> Checked<Vec<Syntax>> {
        let mut items = Vec::new();
        for form in body {
            let result = self.scan(form, scope, true, &mut items);
            self.recover(result);
        }
        // Submodules of one name are one, and come after the module that they are in.
        let (parts, items): (Vec<_>, Vec<_>) =
            items.into_iter().partition(|it| matches!(it.what, What::Other("module+")));
        let mut erased = self.items(&items, None, scope, true)?.1;
        let mut submodules: Vec<(&Syntax, &Syntax, Vec<Syntax>)> = Vec::new();
        for Item { form, .. } in &parts {
            let [name, body @ ..] = form.operands()? else { return Err(form.malformed().into()) };
            match submodules.iter_mut().find(|known| known.1.symbol() == name.symbol()) {
                Some(known) => known.2.extend_from_slice(body),
                None => submodules.push((form, name, body.to_vec())),
            }
        }
        for (form, name, body) in submodules {
            let body = self.nested(form, |this| this.top_forms(&body, &scope.child().child()))?;
            erased.push(self.erased(form, "module+", [name.clone()].into_iter().chain(body)));
        }
        Ok(erased)
    }

    pub(super) fn scan_module_form(
        &mut self,
        which: &'static str,
        form: &Syntax,
        scope: &Scope,
        variables: &mut Vec<usize>,
    ) -> Checked<What> {
        match (which, form.operands()?) {
            ("require", specifications) => {
                let erased = specifications.iter().map(|each| self.require(each, scope));
                let erased: Vec<_> =
                    erased.collect::<Checked<Vec<_>>>()?.into_iter().flatten().collect();
                return Ok(What::Erased(vec![self.erased(form, "require", erased)]));
            }
            ("require/type", [_, clauses @ ..]) => {
                for clause in clauses {
                    let index = self.declare(typed_import(clause)?[1], scope)?;
                    self.variable(index).owner = None;
                    variables.push(index);
                }
            }
            ("module", operands) => {
                let head = form.head_symbol().unwrap_or(which);
                return Ok(What::Erased(vec![self.erased(form, head, operands.to_vec())]));
            }
            ("require/type", _) => return Err(form.malformed().into()),
            _ => {}
        }
        Ok(What::Other(which))
    }

    /// Binds the names of a typed module. Gives what the erased module requires in its place.
    fn require(&mut self, specification: &Syntax, scope: &Scope) -> Checked<Option<Syntax>> {
        let path = path_of(specification);
        let all = if is_library(path) {
            if std::ptr::eq(path, specification) {
                return Ok(None);
            }
            let built_in = self.shared.built_in.iter().flat_map(|(scope, _)| scope.own_names());
            built_in.map(|(name, binding)| (name.symbol, binding)).collect()
        } else {
            let is_file = path.string().is_some() || path.head_symbol() == Some("file");
            match self.load(path, is_file)?.and_then(|module| self.shared.exports.get(&module)) {
                Some(names) => names.clone(),
                None => return Ok(Some(specification.clone())),
            }
        };
        for (symbol, binding) in select(specification, all)? {
            scope.parent().unwrap_or(scope).insert(Name::plain(symbol), binding);
        }
        // Erased code refers to another module's variables directly.
        Ok(Some(self.erased(path, "only-in", [path.clone()])).filter(|_| !is_library(path)))
    }

    fn load(&mut self, path: &Syntax, is_file: bool) -> Checked<Option<usize>> {
        if !is_file {
            return Ok(None);
        } else if let Some(fault) = self.lessons.unloadable.get(&path.span) {
            return Err(fault.clone().into());
        }
        std::mem::swap(&mut self.shared, self.host.typing());
        let loaded = self.host.load(path);
        std::mem::swap(&mut self.shared, self.host.typing());
        Ok(loaded
            .inspect_err(|fault| _ = self.lessons.unloadable.insert(path.span, fault.clone()))?)
    }

    pub(super) fn type_imports(&mut self, item: &Item, scope: &Scope) -> Checked<()> {
        for (clause, &index) in item.form.operands()?.iter().skip(1).zip(&item.variables) {
            let ty = self.read_type(typed_import(clause)?[2], scope)?;
            self.annotate(index, ty);
        }
        Ok(())
    }

    pub(super) fn module_form(
        &mut self,
        which: &str,
        item: &Item,
        scope: &Scope,
    ) -> Checked<Vec<Syntax>> {
        let (form, operands) = (&item.form, item.form.operands()?);
        if let ("require/type", [path, clauses @ ..]) = (which, operands) {
            let mut selection = vec![path.clone()];
            for (clause, &index) in clauses.iter().zip(&item.variables) {
                selection.push(
                    clause
                        .make_list([typed_import(clause)?[0].clone(), self.binder(clause, index)]),
                );
            }
            return Ok(vec![self.erased(
                form,
                "require",
                [self.erased(form, "only-in", selection)],
            )]);
        }
        let mut clauses = Vec::new();
        for specification in operands {
            for (symbol, binding) in self.provided(specification, scope)? {
                if let Binding::Variable(index) = binding {
                    let outer = specification.make(Kind::Name(Name::plain(symbol.clone())));
                    let inner = renamed(specification, &self.variable(index).reference);
                    clauses.push(super::rebuilt(specification, [inner, outer]));
                }
                if scope.is_module() {
                    self.shared
                        .exports
                        .entry(self.host.module())
                        .or_default()
                        .push((symbol, binding));
                }
            }
        }
        Ok(vec![self.erased(form, "provide", [self.erased(form, "rename-out", clauses)])])
    }

    fn provided(&self, specification: &Syntax, scope: &Scope) -> Checked<Names> {
        let named = |inner: &Syntax, outer: &Syntax| -> Checked<_> {
            let binding = self.resolve(inner, scope).ok_or_else(|| self.unbound(inner, scope))?;
            Ok((outer.expect_name()?.symbol.clone(), binding))
        };
        if specification.name().is_some() {
            return Ok(vec![named(specification, specification)?]);
        }
        match (specification.head_symbol(), specification.operands()?) {
            (Some("all-defined-out"), []) => {
                let written = scope.own_names().into_iter().filter(|(name, _)| name.alias == Alias::NONE);
                Ok(written.map(|(name, binding)| (name.symbol, binding)).collect())
            }
            (Some("rename-out"), clauses) => {
                clauses.iter().map(|clause| named(clause.couple()?.0, clause.couple()?.1)).collect()
            }
            (Some("struct-out"), [name]) => {
                self.structure_named(name, scope)?.names.iter().map(|name| named(name, name)).collect()
            }
            _ => Err(specification.fault("a typed module provides names, `all-defined-out`, `rename-out` and `struct-out`").into()),
        }
    }
}

fn select(specification: &Syntax, all: Names) -> Checked<Names> {
    let (form, inner, clauses) = match (specification.head_symbol(), specification.operands()) {
        (Some("prefix-in"), Ok([prefix, inner])) => {
            let prefix = &prefix.expect_name()?.symbol;
            let names = select(inner, all)?.into_iter();
            return Ok(names
                .map(|(symbol, binding)| (format!("{prefix}{symbol}").into(), binding))
                .collect());
        }
        (Some(form @ ("only-in" | "except-in" | "rename-in")), Ok([inner, clauses @ ..])) => {
            (form, inner, clauses)
        }
        _ => return Ok(all),
    };
    let (mut left, mut taken) = (select(inner, all)?, Vec::new());
    for clause in clauses {
        let (old, new) =
            if clause.name().is_some() { (clause, clause) } else { clause.couple()? };
        let symbol = &old.expect_name()?.symbol;
        let index = left.iter().position(|known| known.0 == *symbol);
        let index =
            index.ok_or_else(|| old.fault(format!("the module does not provide `{symbol}`")))?;
        taken.push((new.expect_name()?.symbol.clone(), left.swap_remove(index).1));
    }
    Ok(match form {
        "only-in" => taken,
        "except-in" => left,
        _ => [left, taken].concat(),
    })
}
