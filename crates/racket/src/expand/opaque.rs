//! Forms that are not read: a use of an unknown import or of a procedural macro, or a part of Racket
//! that is not supported. A run that gets to one is stuck. What it could do is told by what it names.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::bodies::Item;
use super::{Binding, Expander, ScopeId};
use crate::syntax::{Fault, Kind, Name, Parsed, Syntax};
use crate::tree::{Expr, Home, MakeExpr, Node, VariableId};

/// A macro that is a function. Its text is known, and what it expands to is not.
pub struct Procedural {
    transformer: Syntax,
    scope: ScopeId,
    module: Option<usize>,
    names: Option<Rc<[VariableId]>>,
}

/// A walk over unread syntax.
#[derive(Default)]
struct Walk {
    named: FxHashSet<VariableId>,
    macros: FxHashSet<usize>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Assigns {
    Nothing,
    /// An operand of what may be a macro, unless it is the name of a function.
    Values,
    Anything,
}

fn parts_of(form: &Syntax) -> impl Iterator<Item = &Syntax> {
    let (items, tail) = match &form.kind {
        Kind::List(_) | Kind::Dotted(..) => form.spine(),
        Kind::Vector(items) => (&items[..], None),
        Kind::Box(inner) | Kind::Made(_, inner) => (&[][..], Some(&**inner)),
        _ => (&[][..], None),
    };
    items.iter().chain(tail)
}

impl Expander {
    /// Stands for `form`, and is placed at `site`.
    pub(super) fn opaque(
        &mut self,
        site: &Syntax,
        reason: Arc<str>,
        form: &Syntax,
        scope: ScopeId,
    ) -> Expr {
        let head = form.head().filter(|it| it.written);
        if let (Some(module), Some((head, name))) =
            (self.current, head.zip(head.and_then(Syntax::name)))
            && matches!(self.look_up(name, scope), Some(Binding::ProceduralMacro(_)))
        {
            self.modules[module].unread_macros.push(head.span);
        }
        let mut walk = Walk::default();
        self.walk(form, scope, Assigns::Nothing, &mut walk);
        let mut named: Vec<VariableId> = walk.named.into_iter().collect();
        named.sort();
        named.iter().for_each(|id| self.variables[id.0].uses += 1);
        site.expr(Node::Unsupported(reason, named))
    }

    /// Why a form is left unread in place of this error, if the error may be Casuist's own: where an
    /// unknown import may have given any form another syntax, or in an installed module.
    pub(super) fn excuse(&mut self, fault: Fault, scope: ScopeId) -> Parsed<Arc<str>> {
        let is_installed = self.current.is_some_and(|it| self.modules[it].is_installed);
        let is_in_file = self.files.is_file(fault.span.source);
        if self.has_failed
            || !(fault.is_unsupported || is_in_file && self.is_open(scope) || is_installed)
        {
            return Err(fault);
        }
        Ok(match fault.is_unsupported {
            true => fault.message.into(),
            false => format!("this is not read: {}", fault.message).into(),
        })
    }

    /// An item that stands for a definition which is not read.
    pub(super) fn opaque_item(&mut self, form: &Syntax, reason: &str, scope: ScopeId) -> Item {
        self.scopes[scope.0].is_open = true;
        self.note_defined(form, scope);
        Item {
            variable: None,
            value: form.form("%opaque-form", [form.make_string(reason), form.clone()]),
        }
    }

    /// A form such as `(define-thing name ...)` may hide the built-in meaning of the name.
    pub(super) fn note_defined(&mut self, form: &Syntax, scope: ScopeId) {
        let head = form.head_symbol().unwrap_or_default();
        let Some([_, target, ..]) = form.list() else { return };
        let is_definition =
            head.starts_with("def") || head.contains("define") || head.contains("struct");
        let names = match target.list() {
            _ if !is_definition || target.head_symbol() == Some("quote") => &[],
            Some(all) if head.contains("values") || head.contains("syntaxes") => all,
            Some(all) => &all[..all.len().min(1)],
            None => std::slice::from_ref(target),
        };
        for name in names.iter().filter_map(Syntax::name) {
            if matches!(
                self.look_up(name, scope),
                None | Some(Binding::Library(_) | Binding::Unsupported)
            ) {
                self.scopes[scope.0].perhaps_defined.insert(name.clone());
            }
        }
    }

    pub(super) fn procedural(&mut self, transformer: &Syntax, scope: ScopeId) -> Binding {
        let (transformer, module) = (transformer.clone(), self.current);
        self.procedurals.push(Procedural { transformer, scope, module, names: None });
        Binding::ProceduralMacro(self.procedurals.len() - 1)
    }

    /// The variables that a binding gives access to.
    pub fn variables_of(&self, binding: Binding) -> Vec<VariableId> {
        match binding {
            Binding::Variable(id) | Binding::Contracted(id) => vec![id],
            Binding::Structure(view) => {
                let view = &self.views[view];
                let own = self.structures.get(view.declaration).into_iter().flat_map(|it| &it.own);
                let operations =
                    view.accessors.iter().chain(&view.constructor).chain(own.map(|it| &it.1));
                operations.flat_map(|&it| self.variables_of(it)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn walk(&mut self, form: &Syntax, scope: ScopeId, assigns: Assigns, walk: &mut Walk) {
        if let Some(name) = form.name() {
            return self.walk_name(name, scope, assigns, walk);
        }
        let head = form.head().and_then(Syntax::name);
        let symbol = head.map_or("", |it| &it.symbol);
        if symbol.contains("all-defined") {
            let defined: Vec<Name> = self.scopes[scope.0].names.keys().cloned().collect();
            defined.iter().for_each(|name| self.walk_name(name, scope, Assigns::Nothing, walk));
        }
        let may_be_macro = head.is_some_and(|name| match self.look_up(name, scope) {
            Some(Binding::Macro(_) | Binding::ProceduralMacro(_)) => true,
            None | Some(Binding::Unsupported) => self.is_open(scope),
            _ => false,
        });
        let assigns_operands = may_be_macro
            && (symbol.ends_with('!')
                || symbol == "trace"
                || self.expands_to_assignment(form, scope));
        let within =
            if may_be_macro || assigns > Assigns::Nothing { Assigns::Values } else { assigns };
        for (index, item) in parts_of(form).enumerate() {
            let is_target = index == 1 && symbol.starts_with("set!")
                || assigns_operands
                || assigns == Assigns::Anything;
            let assigns = match is_target {
                true if index > 0 || assigns == Assigns::Anything => Assigns::Anything,
                _ if index == 0 && head.is_some() => Assigns::Nothing,
                _ => within,
            };
            self.walk(item, scope, assigns, walk);
        }
    }

    /// Whether a use of a macro may expand to a `set!` of a name that it is given.
    fn expands_to_assignment(&self, form: &Syntax, scope: ScopeId) -> bool {
        let mut waiting = vec![(form, scope, true)];
        let mut seen = FxHashSet::default();
        while let Some((text, scope, is_in_use)) = waiting.pop() {
            let Some(name) = text.name() else {
                // One that is written out in the use shows its own target.
                let is_plain = is_in_use
                    && text.list().is_some_and(|it| it.len() == 3)
                    && text.head_symbol() == Some("set!");
                waiting
                    .extend(parts_of(text).skip(is_plain.into()).map(|it| (it, scope, is_in_use)));
                continue;
            };
            match self.look_up(name, scope).filter(|&it| seen.insert(it)) {
                _ if name.symbol.starts_with("set!") => return true,
                Some(Binding::Library(own) | Binding::Form(own)) if own.starts_with("set!") => {
                    return true;
                }
                Some(Binding::Macro(index)) => {
                    let definition = &self.macros[index];
                    let templates = definition.rules.iter().filter(|it| it.1.written);
                    waiting.extend(templates.map(|it| (&it.1, definition.scope, false)));
                }
                Some(Binding::ProceduralMacro(index)) => {
                    let Procedural { transformer, scope, module, .. } = &self.procedurals[index];
                    let helpers = module.iter().flat_map(|&it| &self.modules[it].compile_time);
                    waiting.extend(helpers.chain([transformer]).map(|it| (it, *scope, false)));
                }
                _ => {}
            }
        }
        false
    }

    fn walk_name(&mut self, name: &Name, scope: ScopeId, assigns: Assigns, walk: &mut Walk) {
        let binding = match self.look_up(name, scope) {
            Some(Binding::Parameter(index)) => self.adjusted(index, scope),
            Some(binding) => binding,
            None => return,
        };
        match binding {
            Binding::Variable(id) => {
                let is_own = |home| {
                    home == Home::Local
                        || matches!(home, Home::Module(it) if self.is_within(scope, self.modules[it].scope))
                };
                let variable = &self.variables[id.0];
                let least =
                    if variable.formals.is_some() { Assigns::Anything } else { Assigns::Values };
                let may_assign = assigns >= least && !variable.is_inline && is_own(variable.home);
                self.variables[id.0].is_assigned |= may_assign;
            }
            Binding::Macro(index) => self.walk_macro(index, walk),
            Binding::MatchExpander(pattern, plain) => {
                [pattern].into_iter().chain(plain).for_each(|index| self.walk_macro(index, walk));
            }
            Binding::ProceduralMacro(index) => walk.named.extend(self.names_of(index).iter()),
            _ => {}
        }
        let is_global = |id: &VariableId| matches!(self.variables[id.0].home, Home::Module(_));
        walk.named.extend(self.variables_of(binding).into_iter().filter(is_global));
    }

    fn walk_macro(&mut self, index: usize, walk: &mut Walk) {
        let definition = self.macros[index].clone();
        if walk.macros.insert(index) {
            for (_, template) in definition.rules.iter().filter(|rule| rule.1.written) {
                self.walk(template, definition.scope, Assigns::Nothing, walk);
            }
        }
    }

    /// What its text names, and that of the code which its module runs while it is compiled.
    fn names_of(&mut self, index: usize) -> Rc<[VariableId]> {
        let Procedural { transformer, scope, module, names } = &mut self.procedurals[index];
        if let Some(names) = names {
            return names.clone();
        }
        let (mut forms, scope, module) = (vec![transformer.clone()], *scope, *module);
        // Macros may name each other, so all that one walk meets are given all that it finds.
        *names = Some(Rc::default());
        self.open_procedurals += 1;
        forms.extend(module.into_iter().flat_map(|it| self.modules[it].compile_time.clone()));
        let mut walk = Walk::default();
        forms.iter().for_each(|form| self.walk(form, scope, Assigns::Nothing, &mut walk));
        let names: Rc<[VariableId]> = walk.named.into_iter().collect();
        self.open_procedurals -= 1;
        self.partly_walked.push(index);
        if self.open_procedurals == 0 {
            for other in std::mem::take(&mut self.partly_walked) {
                self.procedurals[other].names = Some(names.clone());
            }
        }
        names
    }

    fn is_within(&self, inner: ScopeId, outer: ScopeId) -> bool {
        std::iter::successors(Some(inner), |it| self.scopes[it.0].parent).any(|it| it == outer)
    }
}
