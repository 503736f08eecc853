//! Translates one scope, with all that it reaches, into the core language.

mod calls;
mod expressions;
mod framing;
mod overflow;
mod pair;
mod scopes;
mod type_facts;

use casuist_core::frontend::Framing;
use casuist_core::ir::*;
use casuist_core::{Datum, Diagnostic, Field, Shape, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{self, Body, GlobalId, ScopeId, World};
use crate::syntax::Supply;
use framing::EntryConditions;
use overflow::Overflows;
pub use pair::pair;
use scopes::Held;
pub use type_facts::takes_type;

pub fn entry(world: &World, id: ScopeId, framing: &Framing) -> Result<Program, Vec<Diagnostic>> {
    let mut sources = world.sources.clone();
    let frame = EntryConditions::new(world, id, framing, &mut sources)?;
    let mut lowerer = Lowerer::new(world, &frame);
    let main = lowerer.main(id);
    lowerer.define_callees();
    let mut signature = signature(world, id);
    lowerer.state_premises(id, &signature);
    let objective = frame.objective.iter().map(|(_, ty)| world.shape(ty));
    signature.outputs.extend(objective.map(|shape| Field { name: String::new(), shape }));
    Ok(lowerer.ir.finish(ProgramKind::Typed, sources, signature, main))
}

/// Whether this is a condition on the scope's inputs.
pub fn fits(world: &World, id: ScopeId, condition: &str) -> bool {
    let framing = Framing { assume: vec![condition.to_owned()], ..Framing::default() };
    EntryConditions::new(world, id, &framing, &mut world.sources.clone()).is_ok()
}

pub fn signature(world: &World, id: ScopeId) -> Signature {
    let scope = &world[id];
    let inputs = scope.inputs().map(|input| {
        let omissible = input.supply == Supply::Context;
        let shape = if omissible { world.context_shape(&input.ty) } else { world.shape(&input.ty) };
        Input { name: input.key(), shape, omissible }
    });
    let outputs: Vec<Field> = world[scope.output].shape.fields();
    Signature {
        name: scope.name.to_string(),
        span: scope.name.span,
        inputs: inputs.collect(),
        outputs,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Callee {
    Global(GlobalId),
    Scope(ScopeId),
}

struct Lowerer<'a> {
    world: &'a World,
    frame: &'a EntryConditions<'a>,
    ir: Builder,
    functions: FxHashMap<Callee, FunctionId>,
    /// Named, but not yet defined.
    waiting: Vec<(Callee, FunctionId)>,
    constants: FxHashMap<GlobalId, Var>,
    externals: FxHashMap<GlobalId, ExternalId>,
    /// Code that is emitted twice still names each of these once.
    variables: FxHashMap<String, VariableId>,
    rules: FxHashMap<(Span, VariableId), RuleId>,
    assumptions: FxHashMap<Span, AssumptionId>,
    /// Those with a function, a constant or a scope that the lowered code names.
    used_modules: FxHashSet<model::ModuleId>,
    env: Environment,
}

/// What the code being emitted can name.
#[derive(Default)]
struct Environment {
    parameters: Vec<Var>,
    locals: Vec<Var>,
    /// Those of the scope that are computed so far.
    variables: Vec<Option<Held>>,
    /// Within a precondition, which repeats code that is covered elsewhere.
    is_repeating: bool,
}

impl<'a> Lowerer<'a> {
    fn new(world: &'a World, frame: &'a EntryConditions<'a>) -> Lowerer<'a> {
        let mut lowerer = Lowerer {
            world,
            frame,
            ir: Builder::default(),
            functions: FxHashMap::default(),
            waiting: Vec::new(),
            constants: FxHashMap::default(),
            externals: FxHashMap::default(),
            variables: FxHashMap::default(),
            rules: FxHashMap::default(),
            assumptions: FxHashMap::default(),
            used_modules: FxHashSet::default(),
            env: Environment::default(),
        };
        for &constant in &world.constants {
            let initialiser = lowerer.function(Callee::Global(constant));
            lowerer.constants.insert(constant, lowerer.ir.global(initialiser));
        }
        lowerer
    }

    fn define_callees(&mut self) {
        while let Some((callee, function)) = self.waiting.pop() {
            self.define(callee, function);
        }
    }

    fn function(&mut self, callee: Callee) -> FunctionId {
        match callee {
            Callee::Global(id) if self.world[id].ty.parameters().is_empty() => false,
            Callee::Global(id) => self.used_modules.insert(self.world[id].module),
            Callee::Scope(id) => self.used_modules.insert(self.world[id].module),
        };
        *self.functions.entry(callee).or_insert_with(|| {
            let id = self.ir.declare_function();
            self.waiting.push((callee, id));
            id
        })
    }

    fn define(&mut self, callee: Callee, function: FunctionId) {
        let world = self.world;
        let (result, span) = match callee {
            Callee::Scope(id) => {
                let inputs = self.ir.begin_function(function, world[id].inputs().count());
                (self.scope(id, &inputs, false), world[id].name.span)
            }
            Callee::Global(id) => {
                let global = &world[id];
                let parameters = self.ir.begin_function(function, global.ty.parameters().len());
                self.env.parameters = parameters.clone();
                let result = match &global.body {
                    Body::Written(body) => self.expression(body),
                    _ => self.call_global(id, &parameters, global.name.span),
                };
                (result, global.name.span)
            }
        };
        self.ir.end_function(result, span);
    }

    fn main(&mut self, id: ScopeId) -> FunctionId {
        let (scope, main) = (&self.world[id], self.ir.declare_function());
        let inputs = self.ir.begin_function(main, scope.inputs().count());
        let outputs = self.scope(id, &inputs, true);
        self.ir.end_function(outputs, scope.name.span);
        main
    }

    /// For the code that was lowered.
    fn state_premises(&mut self, entry: ScopeId, signature: &Signature) {
        let (world, frame) = (self.world, self.frame);
        let called = signature.outputs.iter().map(|output| &output.shape);
        let called = called.filter(|shape| shape.holds(&|it| matches!(it, Shape::Function(_))));
        let given = signature.inputs.iter().map(|input| &input.shape).chain(called).cloned();
        let answered = self.externals.keys().map(|&id| world.shape(world[id].ty.result()));
        let given: Vec<Shape> = given.chain(answered).collect();
        let mut callees: Vec<Callee> = self.functions.keys().copied().collect();
        callees.sort();
        for (stand_in, external) in &world.stand_ins {
            if self.used_modules.contains(stand_in) {
                self.ir.premise(external.span, &format!("`{external}` behaves like its stand-in"));
            }
        }
        let mut overflows = Overflows::new(world, &given, &mut self.ir);
        world.constants.iter().for_each(|&id| overflows.global(id));
        let objective = frame.objective.iter().map(|(expr, _)| expr);
        overflows.scope(entry, frame.assumed.iter().chain(&frame.ensured).chain(objective));
        for callee in callees {
            match callee {
                Callee::Global(id) => overflows.global(id),
                Callee::Scope(id) => overflows.scope(id, []),
            }
        }
    }

    fn call_global(&mut self, id: GlobalId, arguments: &[Var], span: Span) -> Var {
        let (global, arguments) = (&self.world[id], self.ir.atoms(arguments));
        let op = match &global.body {
            Body::Primitive(primitive) => Op::Primitive(*primitive, arguments),
            Body::External { total, answerer } => {
                let external = *self.externals.entry(id).or_insert_with(|| {
                    self.ir.external(External {
                        name: self.world.qualified(global.module, &global.name.text),
                        shape: self.world.function_shape(&global.ty),
                        total: *total,
                        answerer: answerer.as_ref().map(|it| it.answerer()),
                    })
                });
                Op::CallExternal { external, arguments }
            }
            _ => Op::Call { callee: Atom::Function(self.function(Callee::Global(id))), arguments },
        };
        self.ir.emit_plumbing(op, span)
    }

    fn written(&mut self, op: Op, span: Span) -> Var {
        match self.env.is_repeating {
            true => self.ir.emit_plumbing(op, span),
            false => self.ir.emit(op, span),
        }
    }

    fn primitive(&mut self, primitive: Primitive, operands: &[Var], span: Span) -> Var {
        let operands = self.ir.atoms(operands);
        self.ir.emit_plumbing(Op::Primitive(primitive, operands), span)
    }

    fn call(&mut self, callee: Var, arguments: &[Var], span: Span) -> Var {
        let op = Op::Call { callee: self.ir.atom(callee), arguments: self.ir.atoms(arguments) };
        self.ir.emit_plumbing(op, span)
    }

    fn truth(&mut self, truth: bool) -> Var {
        self.ir.constant(Datum::Bool(truth), Shape::Bool)
    }

    fn block(&mut self, body: impl FnOnce(&mut Self) -> Var) -> BlockId {
        self.ir.begin_block();
        let locals = self.env.locals.len();
        let result = body(self);
        self.env.locals.truncate(locals);
        self.ir.end_block(result)
    }

    /// A function that may capture, whose body finds its arguments in the environment.
    fn closure(
        &mut self,
        ty: &model::Type,
        span: Span,
        body: impl FnOnce(&mut Self) -> Var,
    ) -> Var {
        let id = self.ir.declare_function();
        let parameters = self.ir.begin_function(id, ty.parameters().len());
        let outer = std::mem::replace(&mut self.env.parameters, parameters);
        let result = body(self);
        self.env.parameters = outer;
        self.ir.end_function(result, span)
    }
}

impl World {
    /// With its module, unless that is the loaded file.
    fn qualified(&self, module: model::ModuleId, name: &str) -> String {
        match &self[module] {
            model::Module { name: Some(home), role: model::Role::Imported, .. } => {
                format!("{home}.{name}")
            }
            _ => name.to_owned(),
        }
    }
}
