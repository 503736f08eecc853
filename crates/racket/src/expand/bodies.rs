//! Definitions, in a module or a local body. A first pass finds the names, a second the values.

use super::{Binding, Expander, ScopeId};
use crate::library::LIBRARY;
use crate::syntax::{Kind, Parsed, Syntax};
use crate::tree::{Expr, Home, MakeExpr, Statement, VariableId};

/// A definition, or without a variable an expression.
pub struct Item {
    pub variable: Option<VariableId>,
    pub value: Syntax,
}

impl Expander {
    pub(super) fn body(&mut self, site: &Syntax, forms: &[Syntax], outer: ScopeId) -> Parsed<Expr> {
        let scope = self.new_scope(Some(outer));
        let mut items = Vec::new();
        for form in forms {
            self.scan(form, scope, Home::Local, &mut items)?;
        }
        let Some(Item { variable: None, value: last }) = items.pop() else {
            return Err(site.fault("this body must end with an expression"));
        };
        let is_plain = self.scopes[scope.0].names.is_empty() && !self.scopes[scope.0].is_open;
        let scope = if is_plain { outer } else { scope };
        let statements = self.statements(&items, scope)?;
        Ok(self.expression(&last, scope)?.after(statements))
    }

    /// `(define/generic local method)` names the method as it is outside.
    pub(super) fn methods(
        &mut self,
        site: &Syntax,
        forms: &[Syntax],
        outer: ScopeId,
    ) -> Parsed<Expr> {
        let (scope, mut items) = (self.new_scope(Some(outer)), Vec::new());
        for form in forms {
            match form.list() {
                Some([head, local, method]) if head.symbol() == Some("define/generic") => {
                    let binding = self.binding_of(method, outer)?;
                    self.bind(local, binding.ok_or_else(|| self.unbound(method, outer))?, scope)?;
                }
                _ => self.scan(form, scope, Home::Local, &mut items)?,
            }
        }
        let statements = self.statements(&items, scope)?;
        let mut entries = Vec::new();
        for variable in items.iter().filter_map(|item| item.variable) {
            let symbol = self.variables[variable.0].name.clone();
            let name = self.name_for(site, &symbol, Binding::Variable(variable));
            entries.push(site.form("%cons", [name.quoted(), name]));
        }
        Ok(self.expression(&site.form("list", entries), scope)?.after(statements))
    }

    pub(super) fn each_expression(
        &mut self,
        site: &Syntax,
        receiver: &Syntax,
        forms: &[Syntax],
        outer: ScopeId,
    ) -> Parsed<Expr> {
        let (scope, mut items) = (self.new_scope(Some(outer)), Vec::new());
        for form in forms {
            self.scan(form, scope, Home::Local, &mut items)?;
        }
        for item in items.iter_mut().filter(|item| item.variable.is_none()) {
            item.value =
                site.make_list([receiver.clone(), site.form("%results", [item.value.clone()])]);
        }
        Ok(site.void().after(self.statements(&items, scope)?))
    }

    /// The first pass over one form.
    pub(super) fn scan(
        &mut self,
        form: &Syntax,
        scope: ScopeId,
        home: Home,
        items: &mut Vec<Item>,
    ) -> Parsed<()> {
        if let Err(fault) = self.scan_strictly(form, scope, home, items) {
            let reason = self.excuse(fault, scope)?;
            items.push(self.opaque_item(form, &reason, scope));
        }
        Ok(())
    }

    fn scan_strictly(
        &mut self,
        form: &Syntax,
        scope: ScopeId,
        home: Home,
        items: &mut Vec<Item>,
    ) -> Parsed<()> {
        let (form, binding) = self.expand_head(form, scope)?;
        let is_list = form.head().is_some();
        match binding.filter(|_| is_list) {
            Some(Binding::Form("begin")) => {
                for inner in form.operands()? {
                    self.nested(inner, |this| this.scan(inner, scope, home, items))?;
                }
            }
            Some(Binding::Form(which @ ("define" | "define-inline"))) => {
                let (name, mut value) = uncurried(&form)?;
                let (symbol, formals) = (&name.expect_name()?.symbol, formals_of(&name, &value, 0));
                if let Home::Module(module) = home {
                    value = self.overrides.get(&(module, symbol.clone())).cloned().unwrap_or(value);
                }
                let variable = self.define(&name, value, scope, home, items)?;
                self.variables[variable.0].formals = formals;
                self.variables[variable.0].is_inline = which == "define-inline";
            }
            Some(Binding::Form("define-values")) => {
                let [names, value] = form.exactly()?;
                for (name, value) in self.unpack(&form, names.expect_list()?, value) {
                    self.define(&name, value, scope, home, items)?;
                }
            }
            Some(Binding::Form("%match-define")) => {
                let [pattern, subject] = form.exactly()?;
                let definition = self.pattern_definition(&form, pattern, subject, scope)?;
                self.scan(&definition, scope, home, items)?;
            }
            Some(Binding::Form("local-require")) => {
                let module = self.current.ok_or_else(|| form.malformed())?;
                for specification in form.operands()? {
                    self.require_into(module, specification, scope)?;
                }
            }
            Some(Binding::Form("define-syntax")) => {
                let (name, value) = uncurried(&form)?;
                let binding = self.transformer(&value, scope)?;
                self.bind(&name, binding, scope)?;
            }
            Some(Binding::Form("define-match-expander")) => self.match_expander(&form, scope)?,
            Some(Binding::Form(which @ ("struct" | "define-struct"))) => {
                self.structure(&form, which == "define-struct", scope, home, items)?;
            }
            Some(Binding::Form(
                which @ ("module" | "module*" | "module+" | "require" | "provide"
                | "provide/contract"),
            )) if matches!(home, Home::Module(_)) => {
                self.declaration(which, &form)
                    .inspect_err(|it| self.has_failed |= !it.is_unsupported)?;
            }
            Some(Binding::Form("%with-contract")) => {
                self.contract_region(&form, scope, home, items)?
            }
            Some(Binding::Form("define-syntax-parameter")) => {
                self.syntax_parameter(&form, scope)?
            }
            Some(Binding::Unsupported)
                if form.head_symbol().is_some_and(|it| it.ends_with("for-syntax")) =>
            {
                let module = self.current.ok_or_else(|| form.malformed())?;
                self.modules[module].compile_time.push(form);
            }
            Some(Binding::Unsupported | Binding::ProceduralMacro(_)) | None
                if is_list && (binding.is_some() || self.is_open(scope)) =>
            {
                let head = form.head_symbol().unwrap_or_default();
                let may_define = matches!(binding, Some(Binding::ProceduralMacro(_)))
                    || matches!(home, Home::Module(_)) && !LIBRARY.may_be_rackets(head)
                    || ["def", "struct", "require", "include", "splicing"]
                        .iter()
                        .any(|it| head.contains(it));
                if may_define {
                    self.scopes[scope.0].is_open = true;
                    self.note_defined(&form, scope);
                }
                if let Home::Module(module) = home {
                    self.modules[module].is_open |= may_define || head.contains("provide");
                }
                items.push(Item { variable: None, value: form });
            }
            _ => items.push(Item { variable: None, value: form }),
        }
        Ok(())
    }

    pub(super) fn define(
        &mut self,
        name: &Syntax,
        value: Syntax,
        scope: ScopeId,
        home: Home,
        items: &mut Vec<Item>,
    ) -> Parsed<VariableId> {
        let variable = self.declare(name, scope, home)?;
        self.variables[variable.0].is_ready = home == Home::Library;
        items.push(Item { variable: Some(variable), value });
        Ok(variable)
    }

    fn match_expander(&mut self, form: &Syntax, scope: ScopeId) -> Parsed<()> {
        let (name, transformers) =
            form.operands()?.split_first().ok_or_else(|| form.malformed())?;
        let meanings = transformers.iter().map(|transformer| self.transformer(transformer, scope));
        let binding = match meanings.collect::<Parsed<Vec<_>>>()?[..] {
            [Binding::Macro(pattern)] => Binding::MatchExpander(pattern, None),
            [Binding::Macro(pattern), Binding::Macro(plain)] => {
                Binding::MatchExpander(pattern, Some(plain))
            }
            _ => self.procedural(form, scope),
        };
        self.bind(name, binding, scope)
    }

    /// The second pass. No code runs among consecutive definitions of functions and constants, so
    /// each of those may name the others freely.
    pub(super) fn statements(&mut self, items: &[Item], scope: ScopeId) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        let mut rest = items;
        while let [first, others @ ..] = rest {
            let mut run = Vec::new();
            for item in rest {
                match item.variable {
                    Some(variable) if self.is_inert(&item.value, scope)? => {
                        run.push((variable, &item.value))
                    }
                    _ => break,
                }
            }
            if !run.is_empty() {
                self.inert_definitions(&run, scope, &mut statements)?;
                rest = &rest[run.len()..];
                continue;
            }
            statements.push(match first.variable {
                Some(variable) => {
                    let value = self.named_expression(&first.value, variable, scope)?;
                    self.variables[variable.0].is_ready = true;
                    Statement::Define(variable, value)
                }
                None => Statement::Run(self.expression(&first.value, scope)?),
            });
            rest = others;
        }
        Ok(statements)
    }

    fn is_inert(&mut self, value: &Syntax, scope: ScopeId) -> Parsed<bool> {
        let Some(head) = value.head() else { return Ok(value.name().is_none()) };
        let head = self.binding_of(head, scope)?;
        Ok(matches!(head, Some(Binding::Form("lambda" | "case-lambda" | "quote"))))
    }

    fn inert_definitions(
        &mut self,
        run: &[(VariableId, &Syntax)],
        scope: ScopeId,
        statements: &mut Vec<Statement>,
    ) -> Parsed<()> {
        run.iter().for_each(|(variable, _)| self.variables[variable.0].is_ready = true);
        let (mut functions, mut wrapped) = (Vec::new(), Vec::new());
        for &(variable, syntax) in run {
            let value = self.named_expression(syntax, variable, scope)?;
            if value.lambda().is_some() {
                functions.push((variable, value));
            } else if syntax.head().is_none() || syntax.head_symbol() == Some("quote") {
                statements.push(Statement::Define(variable, value));
            } else {
                // A function with keywords is a structure, which the others reach through a cell.
                self.variables[variable.0].is_early = true;
                wrapped.push(Statement::Define(variable, value));
            }
        }
        statements.push(Statement::Functions(functions));
        statements.extend(wrapped);
        Ok(())
    }
}

/// The parameters of a function, also where `define/contract` has wrapped its definition.
fn formals_of(name: &Syntax, value: &Syntax, depth: u32) -> Option<Syntax> {
    match (value.head_symbol()?, value.list()?) {
        ("lambda" | "λ", [_, formals, ..]) if depth < 2 => Some(formals.clone()),
        ("define", [_, header, ..]) if header.head_symbol() == name.symbol() => {
            let (items, rest) = header.spine();
            Some(header.make(Kind::dotted(items[1..].to_vec(), rest.cloned())))
        }
        ("guard-definition", [_, _, inner, ..]) => formals_of(name, inner, 1),
        ("let", [_, _, inner, _]) if depth == 1 => formals_of(name, inner, 2),
        _ => None,
    }
}

/// The name and value of `(define name value)` or `(define ((name a) b) body ...)`.
pub(super) fn uncurried(form: &Syntax) -> Parsed<(Syntax, Syntax)> {
    let (mut target, body) = form.operands()?.split_first().ok_or_else(|| form.malformed())?;
    let mut body = body.to_vec();
    while let ([inner, parameters @ ..], rest) = target.spine() {
        let parameters = target.make(Kind::dotted(parameters.to_vec(), rest.cloned()));
        body = vec![form.form("lambda", [parameters].into_iter().chain(body))];
        target = inner;
    }
    let [value] = body.try_into().map_err(|_| form.fault("expected one value after the name"))?;
    Ok((target.clone(), value))
}
