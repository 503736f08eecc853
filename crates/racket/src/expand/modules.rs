//! Modules and submodules.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use casuist_core::ir::Kinds;
use casuist_core::{Datum, Source, SourceId, Span};
use indexmap::IndexMap;

use super::bodies::Item;
use super::{Binding, Expander, FUEL, ScopeId};
use crate::library::LIBRARY;
use crate::read::Reader;
use crate::syntax::{Fault, Kind, Parsed, Syntax};
use crate::tree::{Expr, Home, MakeExpr, Node, Statement, VariableId};

const MAX_MODULE_DEPTH: usize = 200;

pub struct Module {
    /// A submodule's own name, or a file's without its extension.
    pub name: String,
    pub span: Span,
    /// Whether it is the one that is added to use the others.
    pub is_client: bool,
    /// Whether it was found in a collection, and so is taken to be valid Racket.
    pub is_installed: bool,
    pub(super) body: Vec<Syntax>,
    /// Its forms that run while it is compiled.
    pub(super) compile_time: Vec<Syntax>,
    /// Where it requires what is not read.
    pub unread_libraries: Vec<Span>,
    /// Where it uses a procedural macro.
    pub unread_macros: Vec<Span>,
    pub(super) unread_provides: Vec<Syntax>,
    /// If it is not read itself, the files that it may require.
    pub named_files: Vec<PathBuf>,
    /// The file that it was written in, to which paths are relative.
    pub file: SourceId,
    pub parent: Option<usize>,
    pub requires: Vec<usize>,
    /// What is evaluated, in order. An expression has a variable without a name.
    pub variables: Vec<VariableId>,
    /// The exports with contracts that it uses, each with the variable that holds its view of it.
    pub imports: IndexMap<VariableId, VariableId>,
    pub exports: IndexMap<Rc<str>, Export>,
    /// Whether it may export further names, through what is not supported.
    pub is_open: bool,
    pub(super) is_finished: bool,
    /// Holds what it requires. Its definitions are in the scope within.
    pub(super) outer: ScopeId,
    pub(super) scope: ScopeId,
    pub(super) provides: Vec<Syntax>,
    /// Those that are expanded after it: each name, language and body.
    later: Vec<(Syntax, Syntax, Vec<Syntax>)>,
}

#[derive(Clone)]
pub struct Export {
    pub binding: Binding,
    /// The clause that provides it.
    pub span: Span,
    pub contract: Option<Span>,
    /// What it is within the module, under any contract.
    pub inner: Binding,
}

/// The language and body of the module that a file holds. Another language may have another syntax.
pub fn module_of_file(source: &Source, id: SourceId) -> Parsed<(Syntax, Vec<Syntax>)> {
    let mut reader = Reader::new(source, id, 0);
    if let Some(language) = reader.language()? {
        let language = if language.symbol() == Some("s-exp") { reader.datum()? } else { language };
        let is_known = language.symbol().is_none_or(|it| LIBRARY.module(it).is_some())
            || casuist_typed_rosette::is_typed_language(&language);
        let body = if is_known { reader.all()? } else { reader.all().unwrap_or_default() };
        return Ok((language, body));
    }
    if let [form] = &reader.all()?[..]
        && let Some([head, _, language, body @ ..]) = form.list()
        && head.symbol() == Some("module")
    {
        return Ok((language.clone(), body.to_vec()));
    }
    let message = "expected `#lang racket` on the first line, or one `module` form";
    Err(Fault::new(Span { source: id, start: 0, end: 0 }, message))
}

/// Whether this makes a value outside the subset, and does nothing else.
fn only_describes(value: &Syntax) -> bool {
    let makers = ["class", "class*", "interface", "mixin", "unit"];
    matches!(value.kind, Kind::Foreign(_))
        || value.head_symbol().is_some_and(|head| makers.contains(&head))
}

impl Expander {
    /// The module of a file, which is expanded unless it has been begun already.
    pub fn file_module(&mut self, file: SourceId, is_installed: bool) -> Parsed<usize> {
        let is_it = |module: &Module| module.file == file && module.parent.is_none();
        if let Some(known) = self.modules.iter().position(is_it) {
            return Ok(known);
        }
        let source = self.files.sources.get(file).clone();
        let parts = module_of_file(&source, file);
        let span = parts.as_ref().map_or_else(|fault| fault.span, |(language, _)| language.span);
        let name = std::path::Path::new(&source.path).file_stem().unwrap_or_default();
        let module = self.begin_module(&name.to_string_lossy(), span, file, None);
        self.modules[module].is_installed = is_installed;
        let fuel = std::mem::replace(&mut self.fuel, FUEL);
        match parts {
            Ok((language, body)) => self.expand_module(module, &language, body)?,
            Err(fault) => self.leave_unread(module, fault, &[])?,
        }
        self.fuel = fuel;
        Ok(module)
    }

    pub(super) fn begin_module(
        &mut self,
        name: &str,
        span: Span,
        file: SourceId,
        parent: Option<usize>,
    ) -> usize {
        let outer = self.new_scope(None);
        let scope = self.new_scope(Some(outer));
        self.modules.push(Module {
            name: name.into(),
            span,
            is_client: false,
            is_installed: parent.is_some_and(|it| self.modules[it].is_installed),
            body: Vec::new(),
            compile_time: Vec::new(),
            unread_libraries: Vec::new(),
            unread_macros: Vec::new(),
            unread_provides: Vec::new(),
            named_files: Vec::new(),
            file,
            parent,
            requires: Vec::new(),
            variables: Vec::new(),
            imports: IndexMap::new(),
            exports: IndexMap::new(),
            is_open: false,
            is_finished: false,
            outer,
            scope,
            provides: Vec::new(),
            later: Vec::new(),
        });
        self.modules.len() - 1
    }

    fn expand_module(&mut self, module: usize, language: &Syntax, body: Vec<Syntax>) -> Parsed<()> {
        if self.modules.iter().filter(|module| !module.is_finished).count() > MAX_MODULE_DEPTH {
            let message = format!("modules require each other over {MAX_MODULE_DEPTH} deep");
            self.has_failed = true;
            return Err(language.fault(message));
        }
        let (language, body) = match casuist_typed_rosette::is_typed_language(language) {
            true => self.erase_types(module, language, &body),
            false => (language.clone(), body),
        };
        let (outer, prints) = (self.current, language.symbol() != Some("mzscheme"));
        let expanded = self
            .take_language(module, &language)
            .and_then(|()| self.module_body(module, &body, prints));
        self.current = outer;
        expanded.or_else(|fault| self.leave_unread(module, fault, &body))
    }

    pub(super) fn take_language(&mut self, module: usize, language: &Syntax) -> Parsed<()> {
        let Module { outer, parent, .. } = self.modules[module];
        let base = self.new_scope(None);
        self.scopes[outer.0].parent = Some(base);
        if let (Kind::Bool(false), Some(parent)) = (&language.kind, parent)
            && self.modules[parent].is_finished
        {
            self.scopes[base.0].parent = Some(self.modules[parent].scope);
            self.modules[module].requires.push(parent);
        } else {
            self.require_language(module, language, base)?;
        }

        Ok(())
    }

    pub(super) fn module_body(
        &mut self,
        module: usize,
        body: &[Syntax],
        prints: bool,
    ) -> Parsed<()> {
        let outer = self.current.replace(module);
        let (scope, home) = (self.modules[module].scope, Home::Module(module));

        self.modules[module].body = body.to_vec();
        let mut items = Vec::new();
        for form in body {
            self.scan(form, scope, home, &mut items)?;
        }
        self.refuse_implicit_forms(module)?;
        for item in items.iter_mut().filter(|item| prints && item.variable.is_none()) {
            let site = &item.value;
            item.value = site.form("print-results", [site.form("%results", [site.clone()])]);
        }
        let written = items.len();
        self.provide_all(module, &mut items)?;
        let provided = items.len();
        for value in std::mem::take(&mut self.modules[module].unread_provides) {
            let name = self.fresh(&value);
            self.define(&name, value, scope, home, &mut items)?;
        }
        for statement in self.statements(&items, scope)? {
            let definitions = match statement {
                Statement::Run(value) => {
                    let results = Expr {
                        span: value.span,
                        written: false,
                        node: Node::Results(value.into()),
                    };
                    vec![(self.new_variable("".into(), results.span, home), results)]
                }
                Statement::Define(variable, value) => vec![(variable, value)],
                Statement::Functions(functions) => functions,
            };
            for (variable, value) in definitions {
                self.variables[variable.0].definition = Some(Rc::new(value));
                self.modules[module].variables.push(variable);
            }
        }
        for (index, Item { variable, value }) in items.iter().enumerate() {
            if let Some(variable) = variable.filter(|_| index >= written || only_describes(value)) {
                let definition = self.definition(variable)?;
                self.variables[variable.0].shelved = self.first_unsupported(&definition);
                self.variables[variable.0].is_skipped = index >= provided;
            }
        }
        self.modules[module].is_finished = true;
        for (name, language, body) in std::mem::take(&mut self.modules[module].later) {
            self.submodule(module, &name, &language, body)?;
        }
        self.current = outer;
        Ok(())
    }

    /// Outside any function.
    fn first_unsupported(&self, value: &Expr) -> Option<(Arc<str>, Span)> {
        match &value.node {
            Node::Unsupported(reason, _) => Some((reason.clone(), value.span)),
            Node::Variable(reference) => self.variables[reference.variable.0].shelved.clone(),
            Node::Lambda(_) => None,
            _ => {
                let mut first = None;
                value.for_each_part(|part| {
                    first = first.take().or_else(|| self.first_unsupported(part))
                });
                first
            }
        }
    }

    /// A form that only a module's body may hold.
    pub(super) fn declaration(&mut self, which: &str, form: &Syntax) -> Parsed<()> {
        let module = self.current.expect("an open module");
        let Module { provides, later, .. } = &mut self.modules[module];
        match (which, form.operands()?) {
            ("require", specifications) => {
                specifications.iter().try_for_each(|each| self.require(module, each))?;
            }
            ("provide", specifications) => provides.extend_from_slice(specifications),
            ("provide/contract", clauses) => {
                provides.push(form.form("contract-out", clauses.to_vec()))
            }
            ("module", [name, language, body @ ..]) => {
                self.submodule(module, name, language, body.to_vec())?;
            }
            ("module*", [name, language, body @ ..]) => {
                later.push((name.clone(), language.clone(), body.to_vec()));
            }
            ("module+", [name, body @ ..]) => {
                match later.iter_mut().find(|(known, ..)| known.symbol() == name.symbol()) {
                    Some((.., earlier)) => earlier.extend_from_slice(body),
                    None => later.push((name.clone(), name.make_bool(false), body.to_vec())),
                }
            }
            _ => return Err(form.malformed()),
        }
        Ok(())
    }

    fn submodule(
        &mut self,
        parent: usize,
        name: &Syntax,
        language: &Syntax,
        body: Vec<Syntax>,
    ) -> Parsed<()> {
        let symbol = &name.expect_name()?.symbol;
        if self.child(parent, symbol).is_some() {
            return Err(name.fault(format!("the submodule `{symbol}` is declared twice")));
        }
        let module = self.begin_module(symbol, name.span, self.modules[parent].file, Some(parent));
        self.nested(name, |this| this.expand_module(module, language, body))
    }

    /// The names that a module defines or has from the user's other modules.
    pub fn own_names(&self, module: usize) -> impl Iterator<Item = &str> {
        let scopes = [self.modules[module].scope, self.modules[module].outer];
        let all = scopes.into_iter().flat_map(|scope| &self.scopes[scope.0].names);
        all.filter(|(_, binding)| !matches!(binding, Binding::Library(_)))
            .map(|(name, _)| &*name.symbol)
    }

    pub fn child(&self, parent: usize, name: &str) -> Option<usize> {
        self.modules.iter().position(|module| module.parent == Some(parent) && module.name == name)
    }

    /// The variable through which the current module uses an export with a contract.
    pub(super) fn import(&mut self, export: VariableId, site: &Syntax) -> Parsed<VariableId> {
        let module = self.current.ok_or_else(|| site.malformed())?;
        if let Some(&variable) = self.modules[module].imports.get(&export) {
            return Ok(variable);
        }
        let hook = self.library_variable("%import")?.ok_or_else(|| site.malformed())?;
        let importer = Node::Constant(match &self.modules[module] {
            Module { is_client: true, .. } => Datum::Bool(false),
            Module { name, .. } => Datum::text(Kinds::SYMBOL, name),
        });
        let call =
            Node::Call(Box::new(site.local(hook)), vec![site.local(export), site.expr(importer)]);
        let name = self.variables[export.0].name.clone();
        let variable = self.new_variable(name, site.span, Home::Module(module));
        self.variables[variable.0].definition =
            Some(Rc::new(Expr { written: false, ..site.expr(call) }));
        self.variables[variable.0].shelved = self.variables[export.0].shelved.clone();
        self.modules[module].imports.insert(export, variable);
        Ok(variable)
    }
}
