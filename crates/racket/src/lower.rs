//! Trees to the core language: the layout of a whole program.
//!
//! A variable of a module or the library is a function, a constant or a global. Functions are
//! translated when some code first names them.

mod code;
mod premises;
mod reach;

use std::cmp::Reverse;

use casuist_core::Span;
use casuist_core::ir::{
    Builder, Constructor, Dynamic, FunctionId, Op, Origin, Primitive, Program, ProgramKind,
    Signature, Tag, Var,
};
use rustc_hash::FxHashMap;

use crate::expand::{Action, Expander};
use crate::syntax::Parsed;
use crate::tree::{Home, Node, VariableId};
use code::Context;
use reach::Reach;

/// The functions of the library that translated code calls by itself.
struct Hooks {
    /// `callee, arguments`.
    call_other: VariableId,
    /// Is given a variable's name.
    fail_undefined: VariableId,
    /// Is given the packed values.
    fail_multiple: VariableId,
    /// The structure in which values are packed.
    multiple: Tag,
    /// The one that stands in a variable that has no value yet.
    undefined: Tag,
}

struct Lowerer<'e> {
    expander: &'e Expander,
    builder: Builder,
    reach: Reach,
    hooks: Hooks,
    /// With their indices. A function or constant has one only to mark when it becomes defined.
    globals: FxHashMap<VariableId, (u32, Var)>,
    functions: FxHashMap<VariableId, FunctionId>,
    untranslated: Vec<(VariableId, FunctionId)>,
    /// The value or cell of each local variable in scope.
    locals: Vec<Option<Var>>,
    /// The call that an inlined body stands for, and whether the user wrote it.
    site: Option<(Span, bool)>,
}

/// A program that runs a client, whose last expression gives the one output; and the variable of each
/// of its globals.
pub fn lower(
    expander: &mut Expander,
    client: usize,
    signature: Signature,
    action: &Action,
) -> Parsed<(Program, Vec<VariableId>)> {
    let is_searching = matches!(action, Action::Search { .. });
    let mut order = Vec::new();
    instantiate(expander, client, &mut order);
    let hooks = Hooks::find(expander)?;
    let function_maker = match is_searching {
        true => expander.library_variable("make-unknown-function")?,
        false => None,
    };
    let is_kept = |id: &VariableId| {
        expander.variables[id.0].home == Home::Module(client)
            || expander.relevant.as_ref().is_none_or(|it| it.contains(id))
    };
    let bodies = order.iter().flat_map(|&module| &expander.modules[module].variables);
    let mut roots: Vec<_> =
        bodies.copied().filter(is_kept).filter(|&id| is_computed(expander, id)).collect();
    let is_users_function = |&id: &VariableId| {
        let variable = &expander.variables[id.0];
        variable.span.source == expander.files.root
            && variable.definition.as_ref().is_some_and(|it| matches!(it.node, Node::Lambda(_)))
            && !is_computed(expander, id)
    };
    let kept: Vec<_> = match action {
        Action::Search { keeps_unused: true, .. } => expander
            .modules
            .iter()
            .flat_map(|it| it.variables.iter().copied())
            .filter(is_users_function)
            .collect(),
        _ => Vec::new(),
    };
    roots.extend(&kept);
    roots.extend([hooks.call_other, hooks.fail_undefined, hooks.fail_multiple]);
    let reach = Reach::from(roots.into_iter().chain(function_maker), is_searching, expander)?;

    let expander = &*expander;
    let answer = expander.modules[client].variables.last().copied();
    let mut lowerer = Lowerer {
        expander,
        builder: Builder::dynamic(),
        reach,
        hooks,
        globals: FxHashMap::default(),
        functions: FxHashMap::default(),
        untranslated: Vec::new(),
        locals: vec![None; expander.variables.len()],
        site: None,
    };
    if is_searching {
        for (span, text) in premises::of(expander, &order, signature.span) {
            lowerer.builder.premise(span, &text);
        }
    }
    lowerer.declare_constructors();
    let globals = lowerer.translate_globals(&order, answer);
    let main = lowerer.main(answer, expander.modules[client].span);
    let call_other = Some(lowerer.function_id(lowerer.hooks.call_other));
    let function_maker = function_maker.map(|maker| lowerer.function_id(maker));
    for id in kept {
        lowerer.function_id(id);
    }
    lowerer.translate_functions();

    let program = lowerer.builder.finish(
        ProgramKind::Dynamic,
        expander.files.sources.clone(),
        signature,
        main,
    );
    let is_solver_aided = program.uses(|it| matches!(it, Dynamic::SolverAided(_)));
    let kind = if is_solver_aided { ProgramKind::SolverAided } else { program.kind };
    Ok((Program { kind, call_other, function_maker, ..program }, globals))
}

/// Adds a module to `order`, after those that it requires.
pub fn instantiate(expander: &Expander, module: usize, order: &mut Vec<usize>) {
    if !order.contains(&module) {
        for &required in &expander.modules[module].requires {
            instantiate(expander, required, order);
        }
        order.push(module);
    }
}

/// Whether a variable that is not local needs a global to hold its value.
pub fn is_computed(expander: &Expander, id: VariableId) -> bool {
    let variable = &expander.variables[id.0];
    let is_fixed = match variable.definition.as_ref().map(|definition| &definition.node) {
        Some(Node::Lambda(_) | Node::Constant(_)) => true,
        Some(Node::Variable(_)) => variable.home == Home::Library,
        _ => false,
    };
    variable.shelved.is_none() && (variable.is_assigned || !is_fixed)
}

impl Hooks {
    fn find(expander: &mut Expander) -> Parsed<Hooks> {
        let mut function = |name| Ok(expander.library_variable(name)?.expect("a library function"));
        let call_other = function("call-other")?;
        let (fail_undefined, fail_multiple) =
            (function("fail-undefined")?, function("fail-multiple")?);
        let (multiple, undefined) =
            (expander.library_tag("multiple")?, expander.library_tag("not-yet-defined")?);
        Ok(Hooks { call_other, fail_undefined, fail_multiple, multiple, undefined })
    }
}

impl Lowerer<'_> {
    fn declare_constructors(&mut self) {
        for structure in &self.expander.structures {
            let origin =
                match structure.maker.filter(|_| self.reach.sought.contains(&structure.tag)) {
                    Some(maker) => Origin::Maker(self.function_id(maker)),
                    None if structure.is_free => Origin::Free,
                    None => Origin::Hidden,
                };
            self.builder.constructor(Constructor {
                name: structure.name.to_string(),
                parent: structure.parent,
                fields: structure.parts,
                is_transparent: structure.is_transparent,
                origin,
                is_rigid: structure.is_rigid,
                is_callable: structure.is_callable,
                is_users: structure.home != Home::Library,
            });
        }
    }

    fn translate_globals(
        &mut self,
        order: &[usize],
        answer: Option<VariableId>,
    ) -> Vec<VariableId> {
        let expander = self.expander;
        let reached = self.reach.variables.iter().copied();
        let mut all: Vec<_> =
            reached.filter(|id| expander.variables[id.0].home == Home::Library).collect();
        // The parts of a literal begin after it does, and are made before it.
        all.sort_by_key(|&id| {
            let Span { source, start, end } = expander.variables[id.0].span;
            (source, end, Reverse(start), Reverse(id))
        });
        for module in order.iter().map(|&module| &expander.modules[module]) {
            all.extend(module.imports.values().chain(&module.variables));
        }
        all.retain(|&id| {
            let is_needed = is_computed(expander, id) || expander.variables[id.0].is_early;
            is_needed && self.reach.variables.contains(&id) && Some(id) != answer
        });
        let mut initialisers = Vec::new();
        for (index, &id) in (0..).zip(&all) {
            let initialiser = self.builder.declare_function();
            self.globals.insert(id, (index, self.builder.global(initialiser)));
            initialisers.push(initialiser);
        }
        for (&id, initialiser) in all.iter().zip(initialisers) {
            let variable = &expander.variables[id.0];
            self.builder.begin_function(initialiser, 0);
            let mut value = match variable.definition.as_ref().filter(|_| is_computed(expander, id))
            {
                Some(definition) => self.expr(definition, Context::One),
                None => self.void(),
            };
            self.mark_bound(id);
            if variable.is_assigned {
                value = self.plumbing(Dynamic::NewCell, &[value], variable.span);
            }
            self.builder.end_function(value, variable.span);
        }
        all
    }

    fn main(&mut self, answer: Option<VariableId>, span: Span) -> FunctionId {
        let main = self.builder.declare_function();
        self.builder.begin_function(main, 0);
        let answer = answer.and_then(|id| self.expander.variables[id.0].definition.as_ref());
        let outputs = answer.map(|answer| self.expr(answer, Context::Any));
        let outputs = self.builder.atoms(outputs.as_slice());
        let record = self.builder.emit_plumbing(Op::Primitive(Primitive::Record, outputs), span);
        self.builder.end_function(record, span);
        main
    }

    fn function_id(&mut self, id: VariableId) -> FunctionId {
        *self.functions.entry(id).or_insert_with(|| {
            let function = self.builder.declare_function();
            self.untranslated.push((id, function));
            function
        })
    }

    fn translate_functions(&mut self) {
        while let Some((id, function)) = self.untranslated.pop() {
            let definition = self.expander.variables[id.0].definition.as_ref();
            let lambda = definition.and_then(|value| value.lambda()).expect("a function");
            let parameters = self.builder.begin_function(function, lambda.parameters.len());
            self.mark_called(id);
            let result = self.function_body(lambda, &parameters);
            self.builder.end_function(result, lambda.body.span);
        }
    }
}
