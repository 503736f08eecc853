//! Gathers the bodies of each scope, and orders its variables.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use casuist_core::Span;

use super::consequences::Trees;
use super::exceptions::{self, Labelled};
use super::{Checker, Typer, graph};
use crate::model::*;
use crate::problem::{Problem, Result};
use crate::syntax::{self, Definition, Item, Name, Qualified, Statement, Supply};

/// A variable, or a sub-scope and the position of one of its inputs.
type Target = (usize, Option<usize>);

type Block<'a> = (Option<&'a syntax::Expr>, &'a [Statement]);

impl Checker<'_> {
    pub(super) fn define_scopes(&mut self, items: &[(Item, bool)], first: usize) {
        let mut blocks: Vec<Vec<Block>> = vec![Vec::new(); self.world.scopes.len() - first];
        for (item, _) in items {
            let Item::ScopeBody { scope, condition, statements } = item else { continue };
            let name = Qualified { path: Vec::new(), name: scope.clone() };
            if let Some(id) = self.report(self.world.find_scope(self.module, &name)) {
                self.world[id].blocks.push(scope.span);
                blocks[id.0 - first].push((condition.as_ref(), statements));
            }
        }
        for (id, blocks) in (first..).map(ScopeId).zip(blocks) {
            self.set_rounding(id, &blocks);
            self.define_scope(id, &blocks);
            let ordered = self.order_variables(id);
            self.report(ordered);
        }
        let scopes = &self.world.scopes[first..];
        let calls: Vec<_> = scopes.iter().map(|scope| scopes_called(scope, first)).collect();
        self.report(graph::sorted(&calls, |index| index, |index| scopes[index].name.to_string()));
    }

    fn set_rounding(&mut self, id: ScopeId, blocks: &[Block]) {
        let mut earlier = None;
        for statement in blocks.iter().flat_map(|(_, statements)| *statements) {
            let Statement::Rounding(rounding, span) = statement else { continue };
            self.world[id].rounding = *rounding;
            if let Some(first) = earlier.replace(*span) {
                let problem = Problem::at(*span, "a scope rounds dates in only one way");
                self.problems.push(problem.also(first, "first set here"));
            }
        }
    }

    fn typer(&mut self, scope: ScopeId) -> Typer<'_> {
        Typer::new(self.world, self.module, self.problems).within(scope)
    }

    fn define_scope(&mut self, id: ScopeId, blocks: &[Block]) {
        let mut rules: BTreeMap<Target, Vec<Labelled>> = BTreeMap::new();
        let mut trees = Trees::default();
        for &(condition, statements) in blocks {
            let block = condition.map(|c| Arc::new(self.typer(id).check(c, &Type::BOOLEAN)));
            let guard_span = condition.map(|written| written.span);
            for statement in statements {
                match statement {
                    Statement::Definition(definition) => {
                        let rule = self.rule(id, definition, block.clone(), &mut trees);
                        if let Some((target, rule)) = self.report(rule) {
                            rules.entry(target).or_default().push(rule);
                        }
                    }
                    Statement::Assertion(condition, span) => {
                        let condition = self.typer(id).check(condition, &Type::BOOLEAN);
                        let block_condition = block.clone();
                        let assertion =
                            Assertion { block_condition, guard_span, condition, span: *span };
                        self.world[id].assertions.push(assertion);
                    }
                    Statement::Rounding(..) => {}
                }
            }
        }
        for index in 0..self.world[id].variables.len() {
            self.world[id].variables[index].origin = self.origin(id, index, &mut rules);
        }
    }

    fn origin(
        &mut self,
        id: ScopeId,
        index: usize,
        rules: &mut BTreeMap<Target, Vec<Labelled>>,
    ) -> Origin {
        let variable = &self.world[id].variables[index];
        let mut groups = |input: Option<(usize, &Variable)>| {
            let written = rules.remove(&(index, input.map(|(position, _)| position)));
            let is_needed =
                |input: &&Variable| input.supply == Supply::Input && !input.is_condition;
            let grouped = match (written, input.map(|(_, input)| input).filter(is_needed)) {
                (None, Some(input)) => {
                    let message = format!("`{}.{}` is never defined", variable.name, input.name);
                    Err(Problem::at(variable.name.span, message).also(input.name.span, "an input"))
                }
                (written, _) => exceptions::grouped(written.unwrap_or_default()),
            };
            grouped.map_err(|problem| self.problems.push(problem)).unwrap_or_default()
        };
        match variable.origin {
            Origin::Rules(_) => Origin::Rules(groups(None)),
            Origin::SubScope(callee, _) => {
                let inputs = self.world[callee].inputs().enumerate();
                Origin::SubScope(callee, inputs.map(|input| groups(Some(input))).collect())
            }
        }
    }

    fn rule<'d>(
        &mut self,
        id: ScopeId,
        definition: &'d Definition,
        block_condition: Option<Arc<Expr>>,
        trees: &mut Trees,
    ) -> Result<(Target, Labelled<'d>)> {
        let (target, variable) = target_of(self.world, id, definition)?;
        let (declared, written) = (&variable.parameters, &definition.parameters);
        if !declared.iter().map(|name| &name.text).eq(written.iter().map(|name| &name.text)) {
            let names: Vec<_> = declared.iter().map(|name| format!("`{name}`")).collect();
            let takes = if names.is_empty() { "no argument".into() } else { names.join(", ") };
            let at = written.first().unwrap_or(&definition.target[0]).span;
            let problem = Problem::at(at, format!("`{}` takes {takes}", variable.name));
            return Err(problem.also(variable.name.span, "declared here"));
        }
        let typer = Typer::new(self.world, self.module, self.problems).within(id);
        let mut typer = typer.defining(target.0).with_parameters(written, variable.ty.parameters());
        let condition = definition.condition.as_ref().map(|c| typer.check(c, &Type::BOOLEAN));
        let (consequence, tree) =
            typer.check_consequence(&definition.consequence, variable.ty.result(), trees);
        let rule = Rule {
            block_condition,
            condition,
            consequence,
            is_exception: definition.exception.is_some(),
            span: definition.span,
        };
        Ok((target, Labelled { definition, rule, consequence: tree }))
    }

    fn order_variables(&mut self, id: ScopeId) -> Result<()> {
        let scope = &mut self.world[id];
        let reads = |it: &Variable| it.expressions().into_iter().flat_map(Expr::reads).collect();
        let needs: Vec<Vec<(usize, Span)>> = scope.variables.iter().map(reads).collect();
        // Catala takes the variables as declared, and the states of one from the last.
        let rank =
            |index: usize| (scope.states[&scope.variables[index].name.text].start, Reverse(index));
        scope.order = graph::sorted(&needs, rank, |index| scope.variables[index].key())?;
        for (variable, needs) in scope.variables.iter_mut().zip(needs) {
            variable.reads = needs.into_iter().map(|(read, _)| read).collect();
        }
        Ok(())
    }
}

fn target_of<'w>(
    world: &'w World,
    id: ScopeId,
    definition: &Definition,
) -> Result<(Target, &'w Variable)> {
    let (scope, name) = (&world[id], &definition.target[0]);
    let states = scope.states_of(name)?;
    let (first, refuse) = (&scope.variables[states.start], |why| Err(Problem::at(name.span, why)));
    match (&definition.target[1..], &first.origin) {
        ([], Origin::Rules(_)) => {
            let index = match (&definition.state, &first.state) {
                (Some(state), _) => scope.state_named(states, state)?,
                (None, None) => states.start,
                (None, Some(_)) => {
                    return refuse(format!("say which state of `{name}` this defines"));
                }
            };
            match &scope.variables[index] {
                Variable { supply: Supply::Input, .. } => {
                    refuse(format!("`{name}` is an input, so its scope cannot define it"))
                }
                variable => Ok(((index, None), variable)),
            }
        }
        ([input], Origin::SubScope(callee, _)) => {
            let (position, variable) = world[*callee].input_named(input)?;
            Ok(((states.start, Some(position)), variable))
        }
        ([], _) => refuse(format!("`{name}` is a sub-scope: only its inputs can be defined")),
        _ => refuse("only a variable, or an input of a sub-scope, can be defined".into()),
    }
}

impl Scope {
    pub(super) fn states_of(&self, name: &Name) -> Result<std::ops::Range<usize>> {
        let unknown = || Problem::unknown("variable", name, self.states.keys().map(|key| &**key));
        self.states.get(&name.text).cloned().ok_or_else(unknown)
    }

    pub(super) fn state_named(
        &self,
        states: std::ops::Range<usize>,
        state: &Name,
    ) -> Result<usize> {
        let name = |index: usize| self.variables[index].state.as_ref().map(|state| &*state.text);
        let found = states.clone().find(|&index| name(index) == Some(&state.text));
        found.ok_or_else(|| Problem::unknown("state", state, states.filter_map(name)))
    }

    pub(super) fn input_named(&self, name: &Name) -> Result<(usize, &Variable)> {
        self.inputs().enumerate().find(|(_, input)| input.name.text == name.text).ok_or_else(|| {
            let known = self.inputs().map(|input| &*input.name.text);
            Problem::unknown(&format!("input of `{}`:", self.name), name, known)
        })
    }
}

/// Those from `first` on, counted from there.
fn scopes_called(scope: &Scope, first: usize) -> Vec<(usize, Span)> {
    let declared = scope.variables.iter().filter_map(|variable| match variable.origin {
        Origin::SubScope(callee, _) => Some((callee, variable.name.span)),
        Origin::Rules(_) => None,
    });
    let asserted = scope.assertions.iter().flat_map(Assertion::expressions);
    let expressions = scope.variables.iter().flat_map(Variable::expressions).chain(asserted);
    let direct = expressions.flat_map(Expr::all).filter_map(|expr| match expr.form {
        Form::CallScope { scope, .. } => Some((scope, expr.span())),
        _ => None,
    });
    declared.chain(direct).filter_map(|(id, at)| Some((id.0.checked_sub(first)?, at))).collect()
}
