//! Loading the modules once, before their exports are used.
//!
//! A form at the top of a module that gets stuck is left out, and that it loads is assumed. Whatever
//! it could have changed is left out with it: each variable that it can get to and that holds anything
//! mutable. It may also have made or changed an instance of any structure that it can.

use std::rc::Rc;
use std::sync::Arc;

use casuist_core::Span;
use casuist_core::ir::{Kinds, Signature};
use casuist_machine::{Event, Hazard, Interpreter, Machine, Mode, TermContext, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dependencies::{Closure, Dependencies, family};
use crate::expand::{Action, Expander};
use crate::lower::{instantiate, is_computed, lower};
use crate::syntax::Parsed;
use crate::tree::{Expr, Home, Node, Statement, Variable, VariableId};

/// A few tenths of a second. Modules that take longer are loaded in full by each search.
const MAX_STEPS: u64 = 4_000_000;
const MAX_RUNS: usize = 40;

/// Stands for a variable in every expansion of a project. A few may share one.
type Key = (Span, Arc<str>);
/// Why something is left out, and where.
type Reason = (Arc<str>, Span);

/// No function that changes a string is supported, so only what is not read can use one.
pub fn may_change_strings(expander: &Expander) -> bool {
    let mutators = ["string-set!", "string-fill!", "string-copy!", "-string!"];
    expander.files.mention(&mutators)
}

fn key(variable: &Variable) -> Key {
    (variable.span, Arc::from(&*variable.name))
}

#[derive(Debug, Default)]
pub struct Loading {
    stuck: FxHashMap<Key, Reason>,
    /// For each variable that got a value, whether that holds anything mutable.
    has_state: FxHashMap<Key, bool>,
    /// Whether all that is not left out ends well, whatever Racket leaves open.
    pub succeeds: bool,
}

enum Ending {
    Finished,
    Stuck(Reason),
    Failed(Span),
    Undecided,
}

impl Loading {
    /// Runs what the client requires, until nothing more must be left out.
    pub fn observe(
        expander: &mut Expander,
        client: usize,
        signature: &Signature,
    ) -> Parsed<Loading> {
        let (mut this, strings_change) = (Loading::default(), may_change_strings(expander));
        for _ in 0..MAX_RUNS {
            this.leave_out_stuck(expander, client);
            let (program, globals) = lower(expander, client, signature.clone(), &Action::Load)?;
            if program.kind.is_solver_aided() {
                break;
            }
            let (ending, values) = run(&program);
            let mut seen = FxHashSet::default();
            for (id, value) in globals.iter().zip(&values) {
                *this.has_state.entry(key(&expander.variables[id.0])).or_default() |=
                    holds_state(value, strings_change, &mut seen);
            }
            let last = globals.get(values.len()).map(|id| &expander.variables[id.0]);
            let reason = match (&ending, last.map(|it| it.home)) {
                (Ending::Stuck(reason), _) => Some(reason.clone()),
                // An installed module is known to load, so some name in it was misread.
                (&Ending::Failed(span), Some(Home::Module(it)))
                    if expander.modules[it].is_installed =>
                {
                    Some(("this is not read as Racket reads it".into(), span))
                }
                _ => None,
            };
            if let Some((variable, reason)) =
                last.filter(|it| expander.files.is_file(it.span.source)).zip(reason)
            {
                this.stuck.insert(key(variable), reason);
            } else if !this.leave_out_changed(expander, client) {
                let mut interpreter = Interpreter::with_assumptions(&program);
                interpreter.limit_steps(MAX_STEPS);
                this.succeeds = matches!(ending, Ending::Finished) && interpreter.run(&[]).is_ok();
                break;
            }
        }
        Ok(this)
    }

    /// For modules whose definitions have been replaced: only what is stuck still holds.
    pub fn doubted(&self) -> Loading {
        Loading { stuck: self.stuck.clone(), ..Loading::default() }
    }

    pub fn has_state(&self, expander: &Expander, id: VariableId) -> bool {
        let variable = &expander.variables[id.0];
        let is_kept = !variable.name.is_empty() && !is_boundary(expander, id);
        let may_hold_state = || self.has_state.get(&key(variable)).is_none_or(|&it| it);
        is_computed(expander, id) && (variable.is_assigned || is_kept && may_hold_state())
    }

    /// Leaves out of another expansion of the project what must be.
    pub fn apply(&self, expander: &mut Expander, client: usize) {
        self.leave_out_stuck(expander, client);
        while self.leave_out_changed(expander, client) {
            self.leave_out_stuck(expander, client);
        }
    }

    /// Those that were seen to get stuck, and those that surely would.
    fn leave_out_stuck(&self, expander: &mut Expander, client: usize) {
        for variable in expander.variables.iter_mut().filter(|_| !self.stuck.is_empty()) {
            if variable.home != Home::Local && variable.shelved.is_none() {
                variable.shelved = self.stuck.get(&key(variable)).cloned();
                variable.is_skipped = variable.shelved.is_some();
            }
        }
        for id in variables(expander, client) {
            let variable = &expander.variables[id.0];
            if let Some(definition) =
                variable.definition.as_ref().filter(|_| variable.shelved.is_none())
                && let Some(reason) = surely_stuck(expander, definition, 0)
            {
                let variable = &mut expander.variables[id.0];
                (variable.shelved, variable.is_skipped) = (Some(reason), true);
            }
        }
    }

    /// Says whether that is anything new.
    fn leave_out_changed(&self, expander: &mut Expander, client: usize) -> bool {
        let mut skipped = variables(expander, client);
        skipped.retain(|&id| expander.variables[id.0].is_skipped && !is_boundary(expander, id));
        if skipped.is_empty() {
            return false;
        }
        let mut modules = Vec::new();
        instantiate(expander, client, &mut modules);
        let (dependencies, mut closure) =
            (Dependencies::of(expander, &modules), Closure::default());
        let (mut is_new, mut done) = (false, FxHashSet::default());
        for id in skipped {
            let size = closure.variables.len();
            dependencies.extend_fully(&mut closure, [id]);
            if closure.variables.len() == size {
                continue;
            }
            let (why, span) = expander.variables[id.0].shelved.clone().expect("it is left out");
            for &other in closure.variables.iter().filter(|&&it| done.insert(it)) {
                if expander.variables[other.0].shelved.is_none() && self.has_state(expander, other)
                {
                    let variable = &mut expander.variables[other.0];
                    let why = why.split("; and so `").next().unwrap_or_default();
                    let reason = format!("{why}; and so `{}` may hold anything", variable.name);
                    (variable.shelved, variable.is_skipped) = (Some((reason.into(), span)), true);
                    is_new = true;
                }
            }
        }
        for index in 0..expander.structures.len() {
            let family = family(expander, expander.structures[index].tag);
            expander.structures[index].has_escaped =
                family.is_some_and(|it| closure.written.contains(&it));
        }
        is_new
    }
}

/// Those of the modules that the client requires, in the order in which they are computed.
fn variables(expander: &Expander, client: usize) -> Vec<VariableId> {
    let mut modules = Vec::new();
    instantiate(expander, client, &mut modules);
    let modules = modules.iter().map(|&it| &expander.modules[it]).filter(|it| !it.is_client);
    modules.flat_map(|it| it.imports.values().chain(&it.variables)).copied().collect()
}

/// Whether a variable only puts a contract around an export.
pub fn is_boundary(expander: &Expander, id: VariableId) -> bool {
    let definition = expander.variables[id.0].definition.as_ref();
    let Some(Node::Call(callee, _)) = definition.map(|it| &it.node) else { return false };
    let Node::Variable(callee) = callee.node else { return false };
    let callee = &expander.variables[callee.variable.0];
    callee.home == Home::Library && matches!(&*callee.name, "%export" | "%import")
}

/// What an expression gets stuck at, whichever way its branches go.
fn surely_stuck(expander: &Expander, expr: &Expr, depth: u32) -> Option<Reason> {
    const MOST_CALLS_FOLLOWED: u32 = 3;
    let first = |parts: &mut dyn Iterator<Item = &Expr>| {
        parts.filter_map(|part| surely_stuck(expander, part, depth)).next()
    };
    match &expr.node {
        Node::Unsupported(reason, _) => Some((reason.clone(), expr.span)),
        Node::Variable(reference) => expander.variables[reference.variable.0].shelved.clone(),
        Node::Assign(reference, value) => first(&mut [&**value].into_iter())
            .or(expander.variables[reference.variable.0].shelved.clone()),
        Node::If(parts) => first(&mut parts[..1].iter()),
        Node::Call(callee, arguments) => first(&mut [&**callee].into_iter().chain(arguments))
            .or_else(|| {
                let Node::Variable(reference) = callee.node else { return None };
                let variable = &expander.variables[reference.variable.0];
                let is_followed = depth < MOST_CALLS_FOLLOWED
                    && variable.home != Home::Library
                    && !variable.is_assigned;
                let lambda = variable.definition.as_ref().filter(|_| is_followed)?.lambda()?;
                surely_stuck(expander, &lambda.body, depth + 1)
            }),
        Node::Apply(parts) => first(&mut parts.iter()),
        Node::Primitive(_, operands) => first(&mut operands.iter()),
        Node::Results(inner) => first(&mut [&**inner].into_iter()),
        Node::Body(statements, last) => {
            let parts = statements.iter().filter_map(|statement| match statement {
                Statement::Run(part) | Statement::Define(_, part) => Some(part),
                Statement::Functions(_) => None,
            });
            first(&mut parts.chain([&**last]))
        }
        _ => None,
    }
}

/// How a program ends, and the values of the globals that it has computed by then.
fn run(program: &casuist_core::ir::Program) -> (Ending, Vec<Value>) {
    let mut machine = Machine::new(program, Mode::Plain, TermContext::default());
    let mut state = machine.start(Rc::default(), Rc::default());
    let ending = loop {
        match machine.run(&mut state) {
            Event::Pause if machine.steps < MAX_STEPS => {}
            Event::Finished => break Ending::Finished,
            Event::Hazard { hazard: Hazard::Unknown(limit), .. } => {
                break Ending::Stuck((limit.reason.into(), limit.span));
            }
            Event::Hazard { hazard, .. } => break Ending::Failed(hazard.span()),
            _ => break Ending::Undecided,
        }
    };
    let computed = state.globals().iter().take_while(|it| !matches!(it, Value::Nothing));
    (ending, computed.cloned().collect())
}

/// `known` has the instances and closures that were found to hold none.
fn holds_state(value: &Value, strings_change: bool, known: &mut FxHashSet<usize>) -> bool {
    let (mut waiting, mut seen) = (vec![value], FxHashSet::default());
    while let Some(value) = waiting.pop() {
        let (address, parts) = match value {
            Value::Data(data) => (Rc::as_ptr(data) as usize, &data.fields[..]),
            Value::Closure(_, Some(captures)) => (Rc::as_ptr(captures) as usize, &captures[..]),
            Value::Text(Kinds::STRING, _) if strings_change => return true,
            Value::Map(map) => {
                waiting.extend(map.lists());
                continue;
            }
            Value::Bool(_)
            | Value::Number(_)
            | Value::Float(_)
            | Value::Complex(_)
            | Value::Text(..)
            | Value::Closure(_, None)
            | Value::Place(_) => continue,
            _ => return true,
        };
        if !known.contains(&address) && seen.insert(address) {
            waiting.extend(parts);
        }
    }
    known.extend(seen);
    false
}
