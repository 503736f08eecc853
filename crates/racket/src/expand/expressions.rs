//! Expressions: names, calls, and the table of the forms that the expander knows.

use std::sync::LazyLock;

use casuist_core::nearest_name;
use rustc_hash::FxHashSet;

use super::contracts::ASSIGNED_EXPORT;
use super::{Binding, Expander, Meaning, ScopeId, primitives};
use crate::library::LIBRARY;
use crate::syntax::{Fault, Kind, Name, Parsed, Syntax};
use crate::tree::{Expr, Home, MakeExpr, Node, Reference, VariableId};

const FORMS: &str = "
    quote quasiquote if and or when unless cond case lambda case-lambda let let* letrec
    let-values let*-values begin set! #%app #%expression
    define define-values define-syntax define-inline define-match-expander struct define-struct
    struct-copy syntax-rules syntax-id-rules
    module module* module+ require local-require provide provide/contract
    else => _ ... unquote unquote-splicing
    %match %fold %apply %results %catch %if-used %properties %variadic %named %module-name
    define-syntax-parameter syntax-parameterize
    %with-contract %unassigned %in-scope %unsupported %opaque-form %tag %match-define \
    %mutable-fields %methods %each-expression";

pub fn form_named(symbol: &str) -> Option<&'static str> {
    static ALL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        FORMS
            .split_ascii_whitespace()
            .chain(primitives::names())
            .chain(super::reflection::FORMS)
            .collect()
    });
    ALL.get(if symbol == "λ" { "lambda" } else { symbol }).copied()
}

impl Expander {
    pub(super) fn expression(&mut self, syntax: &Syntax, scope: ScopeId) -> Parsed<Expr> {
        let expanded = self.nested(syntax, |this| {
            let (syntax, binding) = this.expand_head(syntax, scope)?;
            match (&syntax.kind, binding) {
                (Kind::Name(_), _) => this.name(&syntax, binding, scope),
                (_, Some(Binding::Form(form))) => this.form(form, &syntax, scope),
                (_, Some(Binding::Unsupported | Binding::ProceduralMacro(_))) => {
                    this.unknown(&syntax.spine().0[0], binding, &syntax, scope)
                }
                (Kind::List(items), _) => this.call(&syntax, items, binding, scope),
                (Kind::Dotted(..), _) => Err(syntax.fault("a call cannot have a `.`")),
                (Kind::Keyword(_), _) => Err(syntax.fault("a keyword is not an expression")),
                _ => this.quote(&syntax, scope),
            }
        });
        self.or_opaque(expanded, syntax, scope)
    }

    fn or_opaque(&mut self, expanded: Parsed<Expr>, form: &Syntax, scope: ScopeId) -> Parsed<Expr> {
        expanded.or_else(|fault| {
            let site = Syntax { span: fault.span, ..form.clone() };
            let reason = self.excuse(fault, scope)?;
            Ok(self.opaque(&site, reason, form, scope))
        })
    }

    /// A form that begins with a name whose meaning is not known.
    fn unknown(
        &mut self,
        name: &Syntax,
        binding: Option<Binding>,
        form: &Syntax,
        scope: ScopeId,
    ) -> Parsed<Expr> {
        let symbol = name.symbol().unwrap_or_default();
        let reason = match binding {
            Some(Binding::ProceduralMacro(_)) => {
                format!("the procedural macro `{symbol}` is not supported")
            }
            Some(_) => format!("`{symbol}` is not supported, or not defined"),
            None if self.may_be_hidden(name, scope) => {
                format!("`{symbol}` can only come from code that is not supported")
            }
            None => return Err(self.unbound(name, scope)),
        };
        Ok(self.opaque(name, reason.into(), form, scope))
    }

    /// Whether what is not read may have bound a name, here or where a macro took it from.
    pub(super) fn may_be_hidden(&self, name: &Syntax, scope: ScopeId) -> bool {
        let first = name.name().map(|name| (name.alias, scope));
        let mut origins = std::iter::successors(first, |(alias, _)| {
            match self.aliases.get(alias.0 as usize)? {
                Meaning::Renamed(original, home) => Some((original.alias, *home)),
                Meaning::Bound(_) => None,
            }
        });
        origins.any(|(_, scope)| self.is_open(scope))
    }

    pub(super) fn expressions(&mut self, all: &[Syntax], scope: ScopeId) -> Parsed<Vec<Expr>> {
        all.iter().map(|syntax| self.expression(syntax, scope)).collect()
    }

    /// The value of `variable`, after which a function is named.
    pub(super) fn named_expression(
        &mut self,
        syntax: &Syntax,
        variable: VariableId,
        scope: ScopeId,
    ) -> Parsed<Expr> {
        let name = self.variables[variable.0].name.clone();
        let expanded = self.expand_head(syntax, scope).and_then(|(syntax, binding)| {
            if binding == Some(Binding::Form("lambda")) && syntax.head().is_some() {
                return self.nested(&syntax, |this| this.lambda(&syntax, Some(&name), scope));
            }
            Ok(self.expression(&syntax, scope)?.named(&name))
        });
        self.or_opaque(expanded, syntax, scope)
    }

    fn boxed<const N: usize>(
        &mut self,
        all: &[Syntax; N],
        scope: ScopeId,
    ) -> Parsed<Box<[Expr; N]>> {
        Ok(self.expressions(all, scope)?.try_into().expect("as many as were given"))
    }

    fn form(&mut self, form: &'static str, syntax: &Syntax, scope: ScopeId) -> Parsed<Expr> {
        let operands = syntax.operands()?;
        let node = match (form, operands) {
            ("quote", [datum]) => return self.quote(datum, scope),
            ("quasiquote", [template]) => return self.quasiquote(template, scope),
            ("if", [test, ..]) => {
                let node = Node::If(self.boxed(syntax.exactly()?, scope)?);
                return Ok(Expr { written: syntax.written || test.written, ..syntax.expr(node) });
            }
            ("and" | "or", _) => return self.junction(syntax, operands, form == "and", scope),
            ("when" | "unless", _) => return self.one_armed(syntax, form == "when", scope),
            ("cond", _) => return self.cond(syntax, operands, scope),
            ("case", _) => return self.case(syntax, scope),
            ("lambda", _) => return self.lambda(syntax, None, scope),
            ("case-lambda", _) => return self.case_lambda(syntax, scope),
            ("%variadic", _) => return self.variadic(syntax, scope),
            ("let" | "let*" | "let-values" | "let*-values", _) => {
                return self.binder(form, syntax, scope);
            }
            ("letrec", _) => return self.letrec(syntax, scope),
            // Rosette makes a body of each branch, and so allows definitions there.
            ("begin", [_, _, ..]) if self.is_in_rosette(scope) => {
                return self.body(syntax, operands, scope);
            }
            ("begin", [_, ..]) => return self.sequence(operands, scope),
            ("set!", [target, value]) => return self.assignment(syntax, target, value, scope),
            ("#%expression", [inner]) => return self.expression(inner, scope),
            ("#%app", _) => return self.call(syntax, operands, None, scope),
            ("struct-copy", _) => return self.structure_copy(syntax, scope),
            ("%match", _) => return self.matching(syntax, scope),
            ("%fold", _) => return self.fold(syntax, scope),
            ("%apply", _) => Node::Apply(self.boxed(syntax.exactly()?, scope)?),
            ("%results", [inner]) => Node::Results(Box::new(self.expression(inner, scope)?)),
            ("%properties", [of]) => Node::Properties(Box::new(self.expression(of, scope)?)),
            ("%named", [name, function]) => {
                return Ok(self.expression(function, scope)?.named(&name.expect_name()?.symbol));
            }
            ("%catch", [body, name, handler]) => {
                let inner = self.new_scope(Some(scope));
                let fault = self.declare(name, inner, Home::Local)?;
                let parts = [self.expression(body, scope)?, self.expression(handler, inner)?];
                Node::Catch(fault, Box::new(parts))
            }
            ("%if-used", [name, then, otherwise]) => {
                let parts = [self.expression(then, scope)?, self.expression(otherwise, scope)?];
                Node::IfUsed(self.tag_of(name, scope)?, Box::new(parts))
            }
            ("%tag", [name]) => {
                let index = self.tag_of(name, scope)?.0;
                return self.quote(&syntax.make_integer(index.into()), scope);
            }
            ("%mutable-fields", [name]) => {
                let tag = self.tag_of(name, scope)?;
                if self.structure_of(tag).is_some_and(|it| it.is_authentic) {
                    return Ok(syntax.unsupported("`struct/c` of an authentic structure"));
                }
                let each = self.fields_of(tag).iter().map(|it| syntax.make_bool(it.is_mutable));
                return self.quote(&syntax.make_list(each), scope);
            }
            ("%methods", _) => return self.methods(syntax, operands, scope),
            ("%each-expression", [receiver, forms @ ..]) => {
                return self.each_expression(syntax, receiver, forms, scope);
            }
            ("%module-name", []) => {
                let name = self.current.map_or("racket", |module| &self.modules[module].name);
                return self.quote(&syntax.respelt(name), scope);
            }
            ("%unsupported", [what]) => {
                return Ok(syntax.unsupported(what.string().ok_or_else(|| syntax.malformed())?));
            }
            ("%opaque-form", [reason, form]) => {
                let reason = reason.string().ok_or_else(|| syntax.malformed())?;
                return Ok(self.opaque(form.head().unwrap_or(form), reason.into(), form, scope));
            }
            ("%unassigned", [name]) => {
                return match self.binding_of(name, scope)? {
                    Some(Binding::Variable(id)) if self.variables[id.0].is_assigned => {
                        Ok(syntax.unsupported(ASSIGNED_EXPORT))
                    }
                    _ => self.expression(name, scope),
                };
            }
            ("%in-scope", [index, inner]) => {
                return self
                    .expression(inner, ScopeId(index.index().ok_or_else(|| syntax.malformed())?));
            }
            ("syntax-parameterize", _) => return self.syntax_parameterize(syntax, scope),
            (
                "define" | "define-values" | "define-syntax" | "struct" | "define-struct"
                | "%match-define",
                _,
            ) => {
                return Err(syntax.fault("expected an expression, found a definition"));
            }
            ("module" | "module*" | "module+" | "require" | "provide" | "provide/contract", _) => {
                return Err(syntax.fault(format!("`{form}` belongs at the top of a module")));
            }
            _ => return self.primitive(form, syntax, scope),
        };
        Ok(syntax.expr(node))
    }

    fn name(&mut self, syntax: &Syntax, binding: Option<Binding>, scope: ScopeId) -> Parsed<Expr> {
        let variable = match binding {
            Some(Binding::Variable(variable)) => variable,
            Some(Binding::Contracted(export)) => self.import(export, syntax)?,
            Some(Binding::Structure(view)) => {
                let constructor = self.views[view].constructor_by_name;
                let constructor = constructor.ok_or_else(|| syntax.malformed())?;
                return self.name(syntax, Some(constructor), scope);
            }
            Some(Binding::Form("...")) => {
                return self.expression(&syntax.form("ellipsis", []), scope);
            }
            None | Some(Binding::Unsupported | Binding::ProceduralMacro(_)) => {
                return self.unknown(syntax, binding, syntax, scope);
            }
            Some(_) => return Err(syntax.malformed()),
        };
        Ok(syntax.expr(Node::Variable(self.reference(variable))))
    }

    pub(super) fn is_open(&self, scope: ScopeId) -> bool {
        self.enclosing(scope).any(|scope| scope.is_open)
    }

    pub(super) fn unbound(&self, name: &Syntax, scope: ScopeId) -> Fault {
        let symbol = name.symbol().unwrap_or_default();
        let mut known: Vec<&str> = Vec::new();
        for scope in self.enclosing(scope) {
            known.extend(scope.names.keys().map(|name| &*name.symbol));
            LIBRARY.names(scope.built_in).for_each(|name| known.push(name));
        }
        known.retain(|&other| other != symbol && other.len().abs_diff(symbol.len()) <= 2);
        name.fault(match nearest_name(symbol, known).filter(|_| symbol.len() > 2) {
            Some(nearest) => format!("`{symbol}` is not defined; did you mean `{nearest}`?"),
            None => format!("`{symbol}` is not defined"),
        })
    }

    fn reference(&mut self, id: VariableId) -> Reference {
        let variable = &mut self.variables[id.0];
        variable.is_early |= !variable.is_ready;
        variable.uses += 1;
        Reference { variable: id, is_early: !variable.is_ready }
    }

    fn assignment(
        &mut self,
        syntax: &Syntax,
        target: &Syntax,
        value: &Syntax,
        scope: ScopeId,
    ) -> Parsed<Expr> {
        let symbol = &target.expect_name()?.symbol;
        let is_own = |this: &Self, id: VariableId| match this.variables[id.0].home {
            Home::Local => true,
            Home::Module(module) => this.current == Some(module),
            Home::Library => false,
        };
        match self.binding_of(target, scope)? {
            Some(Binding::Variable(id)) if self.region_exports.contains_key(&id) => {
                self.variables[self.region_exports[&id].0].is_assigned = true;
                let reason = format!("{ASSIGNED_EXPORT} is not supported");
                Ok(self.opaque(syntax, reason.into(), syntax, scope))
            }
            Some(Binding::Variable(id)) if is_own(self, id) => {
                self.variables[id.0].is_assigned = true;
                let value = Box::new(self.named_expression(value, id, scope)?);
                Ok(syntax.expr(Node::Assign(self.reference(id), value)))
            }
            Some(Binding::Macro(index)) if self.macros[index].is_identifier_macro => {
                let rewritten = self.apply_macro(index, syntax, scope)?;
                self.expression(&rewritten, scope)
            }
            binding @ (None | Some(Binding::ProceduralMacro(_))) => {
                self.unknown(target, binding, syntax, scope)
            }
            _ => {
                Err(target.fault(format!("`{symbol}` is not a variable that this module may set")))
            }
        }
    }

    fn call(
        &mut self,
        syntax: &Syntax,
        items: &[Syntax],
        head: Option<Binding>,
        scope: ScopeId,
    ) -> Parsed<Expr> {
        let [callee, arguments @ ..] = items else {
            return Err(syntax.fault("expected a function to call; the empty list is `'()`"));
        };
        if callee.name().is_some() && head.is_none() && self.binding_of(callee, scope)?.is_none() {
            // It may be a macro, whose operands are no expressions.
            return self.unknown(callee, None, syntax, scope);
        }
        if let Some(keyword) = arguments.iter().find(|argument| argument.keyword().is_some()) {
            let conditional = self.look_up(&Name::plain("if"), scope);
            if keyword.written && conditional == Some(Binding::Library("older-if")) {
                let reason = "a keyword as an argument in `mzscheme` is not supported";
                return Ok(self.opaque(keyword, reason.into(), syntax, scope));
            }
            return self.keyword_call(syntax, callee, arguments, scope);
        }
        let callee = match self.specialised(head, arguments.len())? {
            Some(variable) => callee.local(variable),
            None => self.expression(callee, scope)?,
        };
        let operands = arguments.iter().map(|it| self.operand(it, scope)).collect::<Parsed<_>>()?;
        Ok(syntax.expr(Node::Call(Box::new(callee), operands)))
    }

    /// Puts off an operand that calls a function of the user's.
    fn operand(&mut self, syntax: &Syntax, scope: ScopeId) -> Parsed<Expr> {
        let head =
            syntax.head().filter(|head| self.is_lazy && syntax.written && head.name().is_some());
        let is_users_call =
            match head.map(|head| self.binding_of(head, scope)).transpose()?.flatten() {
                Some(Binding::Variable(id)) => self.variables[id.0].home != Home::Library,
                binding => matches!(binding, Some(Binding::Contracted(_))),
            };
        match is_users_call {
            true => self.expression(&syntax.form("%later", [syntax.clone()]), scope),
            false => self.expression(syntax, scope),
        }
    }

    /// A direct call of the library's `f` with `n` arguments goes to its `f/n`, if there is one.
    fn specialised(&mut self, head: Option<Binding>, count: usize) -> Parsed<Option<VariableId>> {
        match head {
            Some(Binding::Variable(id)) if self.variables[id.0].home == Home::Library => {
                self.library_variable(&format!("{}/{count}", self.variables[id.0].name))
            }
            _ => Ok(None),
        }
    }
}
