//! Lowers a scope: its preconditions, its variables in order, then its assertions.
//!
//! A caller passes a context variable as a ruling, and a context function as one that gives rulings.

use casuist_core::Span;
use casuist_core::ir::*;

use super::Lowerer;
use crate::model::{self, Assertion, Expr, Group, Origin, Scope, ScopeId, Type};
use crate::syntax::Supply;

#[derive(Clone, Copy)]
pub enum Held {
    Value(Var),
    /// It may be empty, which is a gap only where it is read.
    Ruling(Var, VariableId),
}

/// A scope being lowered.
struct Activation<'a> {
    scope: &'a Scope,
    /// For each variable, what the caller passed.
    passed: Vec<Option<Var>>,
    /// For each context variable of the entry, the optional input.
    optional: Vec<Option<Var>>,
}

impl Lowerer<'_> {
    /// Gives the record of outputs.
    pub(super) fn scope(&mut self, id: ScopeId, inputs: &[Var], is_entry: bool) -> Var {
        let (scope, frame) = (&self.world[id], self.frame);
        let activation = self.activation(scope, inputs, is_entry);
        for condition in frame.assumed.iter().filter(|_| is_entry) {
            // A context variable may be left to rules that fail.
            let is_given = |(index, _): (usize, _)| scope.variables[index].supply == Supply::Input;
            let must_not_fail = condition.reads().all(is_given);
            let assumption = Assumption { span: condition.span(), must_not_fail, text: None };
            self.assume(assumption, |lowerer| {
                lowerer.compute_for(&activation, [condition].into_iter());
                lowerer.expression(condition)
            });
        }
        for fact in frame.of_types.iter().filter(|_| is_entry) {
            self.assume_of_type(scope, inputs, fact);
        }
        for assertion in &scope.assertions {
            if let Some(must_be_given) = frame.precondition(scope, assertion, is_entry) {
                let test = |l: &mut Self| l.precondition(&activation, assertion, &must_be_given);
                let text = self.world.guarded(assertion);
                self.assume(Assumption { span: assertion.span, must_not_fail: false, text }, test);
            }
        }
        self.compute(&activation, |_| true);
        for assertion in &scope.assertions {
            self.annotate(assertion.span, Some(&assertion.condition), is_entry);
            self.check(assertion.span, |lowerer| lowerer.assertion(assertion));
        }
        for property in frame.ensured.iter().filter(|_| is_entry) {
            self.annotate(property.span(), Some(property), true);
            self.check(property.span(), |lowerer| lowerer.expression(property));
        }
        let outputs = scope.variables.iter().enumerate().filter(|(_, it)| it.is_output);
        let mut outputs: Vec<Var> =
            outputs.map(|(at, output)| self.read(at, output.name.span)).collect();
        for (objective, _) in frame.objective.iter().filter(|_| is_entry) {
            outputs.push(self.expression(objective));
        }
        self.primitive(Primitive::Record, &outputs, scope.name.span)
    }

    fn activation<'s>(
        &mut self,
        scope: &'s Scope,
        inputs: &[Var],
        is_entry: bool,
    ) -> Activation<'s> {
        let (mut inputs, mut passed, mut optional) =
            (inputs.iter().copied(), Vec::new(), Vec::new());
        for variable in &scope.variables {
            let input = (variable.supply != Supply::Internal).then(|| inputs.next()).flatten();
            let maybe = input.filter(|_| is_entry && variable.supply == Supply::Context);
            passed.push(maybe.map(|maybe| self.overriding_if_present(variable, maybe)).or(input));
            optional.push(maybe);
        }
        Activation { scope, passed, optional }
    }

    fn overriding_if_present(&mut self, variable: &model::Variable, optional: Var) -> Var {
        let (ty, span) = (&variable.ty, variable.name.span);
        self.unwrapping(optional, span, |lowerer, given| match (ty, given) {
            (Type::Function(_), Some(function)) => lowerer.closure(ty, span, |lowerer| {
                let result = lowerer.at_this_call(ty, function, span);
                lowerer.unwrapping(result, span, |l, value| l.overriding(ty.result(), value, span))
            }),
            _ => lowerer.overriding(ty, given, span),
        })
    }

    /// Matches a variant whose case 1 alone has a payload.
    fn unwrapping(
        &mut self,
        optional: Var,
        span: Span,
        body: impl Fn(&mut Self, Option<Var>) -> Var,
    ) -> Var {
        let arms = [0, 1].map(|case| {
            self.ir.begin_block();
            let (binder, value) = (case == 1).then(|| self.ir.binder()).unzip();
            let result = body(self, value);
            Arm { cases: [case].into(), binder, body: self.ir.end_block(result), span }
        });
        let op = Op::Match { scrutinee: self.ir.atom(optional), arms: arms.into() };
        self.ir.emit_plumbing(op, span)
    }

    /// What a caller passes for a context variable that it gives this value, or none.
    pub(super) fn overriding(&mut self, ty: &Type, value: Option<Var>, span: Span) -> Var {
        self.for_each_call(ty, span, |lowerer| {
            let value = value.map(|value| lowerer.at_this_call(ty, value, span));
            let op = value.map_or(Op::Empty, |value| Op::Given(lowerer.ir.atom(value)));
            lowerer.ir.emit_plumbing(op, span)
        })
    }

    /// The value of `body`; or, for a function type, the function whose result that is.
    fn for_each_call(&mut self, ty: &Type, span: Span, body: impl FnOnce(&mut Self) -> Var) -> Var {
        if let Type::Function(_) = ty {
            return self.closure(ty, span, body);
        }
        let block = self.block(body);
        self.ir.emit_plumbing(Op::Block(block), span)
    }

    /// Undoes [`Self::for_each_call`], within another's body.
    fn at_this_call(&mut self, ty: &Type, value: Var, span: Span) -> Var {
        match ty {
            Type::Function(_) => self.call(value, &self.env.parameters.clone(), span),
            _ => value,
        }
    }

    pub(super) fn assume(&mut self, assumption: Assumption, test: impl FnOnce(&mut Self) -> Var) {
        let span = assumption.span;
        let new = || self.ir.assumption(assumption);
        let assumption = *self.assumptions.entry(span).or_insert_with(new);
        let was_repeating = std::mem::replace(&mut self.env.is_repeating, true);
        let condition = self.block(test);
        self.env.is_repeating = was_repeating;
        self.ir.emit_plumbing(Op::Assume { assumption, condition }, span);
    }

    fn precondition(
        &mut self,
        activation: &Activation,
        assertion: &Assertion,
        given: &[usize],
    ) -> Var {
        let test = |lowerer: &mut Self| {
            lowerer.compute_for(activation, assertion.expressions());
            lowerer.assertion(assertion)
        };
        let span = assertion.span;
        let mut all_given = None;
        for input in given.iter().filter_map(|&index| activation.optional[index]) {
            let is_given = self.primitive(Primitive::IsCase(1), &[input], span);
            all_given = Some(match all_given {
                Some(earlier) => self.primitive(Primitive::And, &[earlier, is_given], span),
                None => is_given,
            });
        }
        self.implication(all_given, span, test)
    }

    fn assertion(&mut self, assertion: &Assertion) -> Var {
        let guard = assertion.block_condition.as_ref().map(|guard| self.expression(guard));
        self.implication(guard, assertion.span, |lowerer| lowerer.expression(&assertion.condition))
    }

    fn implication(
        &mut self,
        guard: Option<Var>,
        span: Span,
        then: impl FnOnce(&mut Self) -> Var,
    ) -> Var {
        let Some(guard) = guard else { return then(self) };
        let (then, otherwise) = (self.block(then), self.block(|lowerer| lowerer.truth(true)));
        let op = Op::If { condition: self.ir.atom(guard), then, otherwise };
        self.ir.emit_plumbing(op, span)
    }

    pub(super) fn check(&mut self, span: Span, condition: impl FnOnce(&mut Self) -> Var) {
        let block = self.block(|lowerer| {
            let condition = condition(lowerer);
            let op = Op::Assert(lowerer.ir.atom(condition));
            lowerer.written(op, span)
        });
        self.ir.emit_plumbing(Op::Block(block), span);
    }

    /// Computes only the variables that these expressions need.
    fn compute_for<'e>(
        &mut self,
        activation: &Activation,
        needing: impl Iterator<Item = &'e Expr>,
    ) {
        let variables = &activation.scope.variables;
        let mut is_needed = vec![false; variables.len()];
        let mut waiting: Vec<usize> =
            needing.flat_map(Expr::reads).map(|(index, _)| index).collect();
        while let Some(index) = waiting.pop() {
            if !std::mem::replace(&mut is_needed[index], true) {
                waiting.extend(&variables[index].reads);
            }
        }
        self.compute(activation, |index| is_needed[index]);
    }

    fn compute(&mut self, activation: &Activation, is_wanted: impl Fn(usize) -> bool) {
        let scope = activation.scope;
        self.env.variables = vec![None; scope.variables.len()];
        for &index in scope.order.iter().filter(|&&index| is_wanted(index)) {
            let held = self.variable(scope, &scope.variables[index], activation.passed[index]);
            self.env.variables[index] = Some(held);
        }
    }

    pub(super) fn read(&mut self, index: usize, span: Span) -> Var {
        match self.env.variables[index].expect("variables are computed in order") {
            Held::Value(value) => value,
            Held::Ruling(ruling, variable) => self.require(ruling, variable, span),
        }
    }

    fn require(&mut self, ruling: Var, variable: VariableId, span: Span) -> Var {
        let op = Op::Require { ruling: self.ir.atom(ruling), variable };
        self.ir.emit_plumbing(op, span)
    }

    fn variable_id(&mut self, scope: &Scope, key: &str, ty: &Type, span: Span) -> VariableId {
        let name = self.world.qualified(scope.module, &format!("{}.{key}", scope.name));
        let new = |name: &String| {
            let shape = self.world.shape(ty.result());
            self.ir.variable(Variable { name: name.clone(), span, shape })
        };
        *self.variables.entry(name).or_insert_with_key(new)
    }

    fn variable(&mut self, scope: &Scope, variable: &model::Variable, passed: Option<Var>) -> Held {
        let groups = match (&variable.origin, passed) {
            (_, Some(value)) if variable.supply == Supply::Input => return Held::Value(value),
            (Origin::SubScope(callee, inputs), _) => {
                return Held::Value(self.sub_scope(scope, variable, *callee, inputs));
            }
            (Origin::Rules(groups), _) => groups,
        };
        let (ty, span) = (&variable.ty, variable.name.span);
        let id = self.variable_id(scope, &variable.key(), ty, span);
        let is_required = variable.is_output
            || matches!(ty, Type::Function(_))
            || variable.is_condition
            || groups.iter().any(always_applies);
        let held = self.for_each_call(ty, span, |lowerer| {
            let own = |lowerer: &mut Self| lowerer.ruling(groups, variable.is_condition, id, span);
            let ruling = match passed.map(|passed| lowerer.at_this_call(ty, passed, span)) {
                Some(callers) => lowerer.otherwise(callers, span, own),
                None => own(lowerer),
            };
            if is_required { lowerer.require(ruling, id, span) } else { ruling }
        });
        if is_required { Held::Value(held) } else { Held::Ruling(held, id) }
    }

    fn sub_scope(
        &mut self,
        scope: &Scope,
        sub: &model::Variable,
        id: ScopeId,
        rules: &[Vec<Group>],
    ) -> Var {
        let (world, span) = (self.world, sub.name.span);
        let call = self.block(|lowerer| {
            let inputs = world[id].inputs().zip(rules).map(|(input, groups)| {
                let last = groups.first().map_or(span, |group| group.alternatives[0][0].span);
                let key = format!("{}.{}", sub.name, input.name);
                let id = lowerer.variable_id(scope, &key, &input.ty, last);
                let is_input = input.supply == Supply::Input;
                lowerer.for_each_call(&input.ty, span, |lowerer| {
                    let ruling = lowerer.ruling(groups, is_input && input.is_condition, id, span);
                    if is_input { lowerer.require(ruling, id, last) } else { ruling }
                })
            });
            let inputs: Vec<Var> = inputs.collect();
            let given: Vec<bool> = rules.iter().map(|groups| !groups.is_empty()).collect();
            lowerer.call_scope(id, &inputs, &given, span)
        });
        self.ir.emit_plumbing(Op::Block(call), span)
    }

    fn ruling(&mut self, groups: &[Group], is_condition: bool, id: VariableId, span: Span) -> Var {
        let ruling =
            self.competition(groups, span, |lowerer, group| lowerer.group(group, id, span));
        match is_condition {
            true => self.otherwise(ruling, span, |lowerer| {
                let unfulfilled = lowerer.truth(false);
                let op = Op::Given(lowerer.ir.atom(unfulfilled));
                lowerer.ir.emit_plumbing(op, span)
            }),
            false => ruling,
        }
    }

    fn group(&mut self, group: &Group, id: VariableId, span: Span) -> Var {
        let own = |lowerer: &mut Self| {
            lowerer.competition(&group.alternatives, span, |lowerer, same| {
                let mut ruling = lowerer.rule(&same[0], id);
                for (tried, rule) in same.iter().enumerate().skip(1) {
                    lowerer.repeat(rule, &same[..tried], ruling, id);
                    ruling = lowerer.otherwise(ruling, span, |lowerer| lowerer.rule(rule, id));
                }
                ruling
            })
        };
        if group.exceptions.is_empty() {
            return own(self);
        }
        let exception =
            self.competition(&group.exceptions, span, |l, group| l.group(group, id, span));
        self.otherwise(exception, span, own)
    }

    fn competition<T>(
        &mut self,
        all: &[T],
        span: Span,
        ruling: impl Fn(&mut Self, &T) -> Var,
    ) -> Var {
        let op = match all {
            [] => Op::Empty,
            [only] => return ruling(self, only),
            _ => Op::Compete(all.iter().map(|one| self.block(|l| ruling(l, one))).collect()),
        };
        self.ir.emit_plumbing(op, span)
    }

    fn otherwise(
        &mut self,
        first: Var,
        span: Span,
        fallback: impl FnOnce(&mut Self) -> Var,
    ) -> Var {
        let op = Op::Otherwise { first: self.ir.atom(first), fallback: self.block(fallback) };
        self.ir.emit_plumbing(op, span)
    }

    fn rule(&mut self, written: &model::Rule, variable: VariableId) -> Var {
        let rule = self.rule_id(written, variable);
        let holds = self.rule_condition(written);
        let consequence = self.block(|lowerer| lowerer.expression(&written.consequence));
        let op = Op::Rule { rule, condition: self.ir.atom(holds), consequence };
        self.written(op, written.span)
    }

    /// A rule applies where its condition holds, even if a twin has given the value by then.
    fn repeat(
        &mut self,
        written: &model::Rule,
        twins: &[model::Rule],
        earlier: Var,
        id: VariableId,
    ) {
        if std::mem::replace(&mut self.env.is_repeating, true) {
            return;
        }
        let condition = self.block(|lowerer| lowerer.rule_condition(written));
        self.env.is_repeating = false;
        let twins = twins.iter().map(|twin| self.rule_id(twin, id)).collect();
        let rule = self.rule_id(written, id);
        let op = Op::Repeat { rule, twins, earlier: self.ir.atom(earlier), condition };
        self.written(op, written.span);
    }

    fn rule_id(&mut self, written: &model::Rule, variable: VariableId) -> RuleId {
        let model::Rule { consequence, is_exception, span, .. } = written;
        *self.rules.entry((*span, variable)).or_insert_with(|| {
            let (is_exception, consequence) = (*is_exception, consequence.span());
            self.ir.rule(Rule { variable, span: *span, consequence, is_exception })
        })
    }

    fn rule_condition(&mut self, written: &model::Rule) -> Var {
        let conditions = [written.block_condition.as_deref(), written.condition.as_ref()];
        match conditions.map(|condition| condition.map(|it| self.expression(it))) {
            [Some(block), Some(own)] => self.primitive(Primitive::And, &[block, own], written.span),
            [block, own] => block.or(own).unwrap_or_else(|| self.truth(true)),
        }
    }
}

fn always_applies(group: &Group) -> bool {
    let mut rules = group.alternatives.iter().flatten();
    rules.any(|rule| rule.block_condition.is_none() && rule.condition.is_none())
}
