//! Modules that are not read at all, such as those in another language.

use std::rc::Rc;
use std::sync::Arc;

use super::exports::plain;
use super::{Binding, Expander};
use crate::syntax::{Fault, Name, Parsed, Syntax};
use crate::tree::{Expr, Home, Node};

/// The forms that Racket puts around each call, literal, unbound name and module's body.
const IMPLICIT_FORMS: [&str; 4] = ["#%app", "#%datum", "#%top", "#%module-begin"];

fn strings_within<'s>(form: &'s Syntax, found: &mut Vec<&'s str>) {
    found.extend(form.string());
    form.spine().0.iter().for_each(|part| strings_within(part, found));
}

/// The names that a form plainly provides.
fn provided_by(form: &Syntax) -> Vec<&Syntax> {
    let operands = form.operands().unwrap_or_default().iter();
    match form.head_symbol() {
        Some("provide" | "#%provide") => operands
            .flat_map(|it| if it.name().is_some() { vec![it] } else { provided_by(it) })
            .collect(),
        Some("contract-out" | "provide/contract") => {
            operands.filter_map(|it| Some(it.couple().ok()?.0)).collect()
        }
        _ => Vec::new(),
    }
}

impl Expander {
    pub(super) fn refuse_implicit_forms(&self, module: usize) -> Parsed<()> {
        let (scope, outer) = (self.modules[module].scope, self.modules[module].outer);
        for form in IMPLICIT_FORMS {
            // A module's body is the business of its language alone.
            let scope =
                if form == "#%module-begin" { self.scopes[outer.0].parent } else { Some(scope) };
            let binding = scope.and_then(|scope| self.look_up(&Name::plain(form), scope));
            if matches!(binding, Some(Binding::Macro(_) | Binding::ProceduralMacro(_))) {
                let what = format!("a module with a `{form}` of its own");
                return Err(Fault::unsupported(self.modules[module].span, &what));
            }
        }
        Ok(())
    }

    /// Makes a module one form that is not supported, unless the fault is surely the user's.
    pub(super) fn leave_unread(
        &mut self,
        module: usize,
        fault: Fault,
        body: &[Syntax],
    ) -> Parsed<()> {
        if !self.modules[module].is_installed && (self.has_failed || !fault.is_unsupported) {
            self.has_failed = true;
            return Err(fault);
        }
        self.has_failed = false;
        let (home, span) = (Home::Module(module), fault.span);
        let reason: Arc<str> = match fault.is_unsupported {
            true => fault.message.into(),
            false => format!("this module is not read: {}", fault.message).into(),
        };
        for variable in self.variables.iter_mut().filter(|it| it.home == home) {
            variable.shelved = Some((reason.clone(), span));
        }
        let stuck = |name: &str, this: &mut Expander| {
            let (variable, node) = (
                this.new_variable(name.into(), span, home),
                Node::Unsupported(reason.clone(), Vec::new()),
            );
            this.variables[variable.0].definition =
                Some(Rc::new(Expr { node, span, written: true }));
            variable
        };
        let whole = stuck("", self);
        let mut exports = indexmap::IndexMap::new();
        for site in body.iter().flat_map(provided_by) {
            let Some(name) = site.name() else { continue };
            let variable = stuck(&name.symbol, self);
            self.variables[variable.0].shelved = Some((reason.clone(), span));
            exports.insert(name.symbol.clone(), plain(site, Binding::Variable(variable)));
        }
        let mut strings = Vec::new();
        body.iter().for_each(|form| strings_within(form, &mut strings));
        let paths = strings.into_iter().filter(|it| it.ends_with(".rkt") || it.ends_with(".ss"));
        let file = self.modules[module].file;
        let named =
            paths.filter_map(|it| self.files.beside(file, it).canonicalize().ok()).collect();

        let this = &mut self.modules[module];
        (this.variables, this.exports, this.named_files) = (vec![whole], exports, named);
        (this.is_open, this.is_finished) = (true, true);
        this.requires.clear();
        this.imports.clear();
        self.scopes[this.scope.0].is_open = true;
        Ok(())
    }
}
