//! Lowers expressions, strictly and from left to right.

use casuist_core::ir::*;
use casuist_core::{Datum, FailureKind, Span};

use super::{Callee, Lowerer};
use crate::model::{self, Expr, Form, GlobalId, ScopeId, Type, Visit};
use crate::syntax::Supply;

enum Called {
    Named(GlobalId),
    Computed(Var),
}

impl Lowerer<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) -> Var {
        let (parts, span) = (&expr.parts[..], expr.span());
        self.ir.landmark(span, None);
        match &expr.form {
            Form::Constant(value, ty) if expr.is_literal && !self.env.is_repeating => {
                self.ir.literal(value.clone(), self.world.shape(ty), span)
            }
            Form::Constant(value, ty) => self.ir.constant(value.clone(), self.world.shape(ty)),
            Form::Parameter(index) => self.env.parameters[*index],
            Form::Local(level) => self.env.locals[*level],
            Form::Variable(index) => self.read(*index, span),
            Form::Global(id) => self.global(*id, span),
            Form::Primitive(primitive) => {
                let operands = self.expressions(parts);
                let operands = self.ir.atoms(&operands);
                self.written(Op::Primitive(*primitive, operands), span)
            }
            Form::Implied(primitive) => {
                let operands = self.expressions(parts);
                self.primitive(*primitive, &operands, span)
            }
            Form::Cast => self.expression(&parts[0]),
            Form::If { is_written } => {
                let condition = self.operand(&parts[0]);
                let [then, otherwise] = [1, 2].map(|i| self.block(|l| l.expression(&parts[i])));
                let op = Op::If { condition, then, otherwise };
                if *is_written { self.written(op, span) } else { self.ir.emit_plumbing(op, span) }
            }
            Form::Let => {
                let value = self.expression(&parts[0]);
                self.env.locals.push(value);
                let result = self.expression(&parts[1]);
                self.env.locals.pop();
                result
            }
            Form::Match(arms) => self.matching(arms, parts, span),
            Form::Visit(visit) => {
                let list = self.operand(&parts[0]);
                let ([element], body) = self.binding(&parts[1]);
                let kind = match visit {
                    Visit::Map => LoopKind::Map,
                    Visit::Filter => LoopKind::Filter,
                    Visit::Any => LoopKind::Any,
                    Visit::Find => LoopKind::Find,
                };
                self.written(Op::Loop { kind, list, element, body }, span)
            }
            Form::Fold(ty) => {
                let (initial, list) = (self.operand(&parts[0]), self.operand(&parts[1]));
                let ([accumulator, element], body) = self.binding(&parts[2]);
                let kind = LoopKind::Fold { initial, accumulator, shape: self.world.shape(ty) };
                self.written(Op::Loop { kind, list, element, body }, span)
            }
            Form::Call { spread, implicit } => self.application(parts, *spread, implicit, span),
            Form::CallScope { scope, given } => self.direct_call(*scope, given, parts, span),
            Form::Assert => {
                self.annotate(span, Some(&parts[0]), false);
                if self.frame.is_assumed_inline(span) {
                    let assumption = Assumption { span, must_not_fail: false, text: None };
                    self.assume(assumption, |lowerer| lowerer.expression(&parts[0]));
                }
                let condition = self.operand(&parts[0]);
                self.written(Op::Assert(condition), span);
                self.expression(&parts[1])
            }
            Form::Impossible => {
                self.annotate(span, None, false);
                self.written(Op::Fail(FailureKind::Impossible), span)
            }
        }
    }

    /// Keeps what explains a failure at `span`.
    pub(super) fn annotate(&mut self, span: Span, condition: Option<&Expr>, is_entrys: bool) {
        let world = self.world;
        let mut starts = [span].into_iter().chain(condition.map(Expr::span));
        let message = starts.find_map(|it| world.messages.get(&(it.source, it.start))).cloned();
        let comparison = |it: &Expr| Some((it.span(), world.shape(it.compared.as_ref()?)));
        let comparisons =
            condition.into_iter().flat_map(Expr::all).filter_map(comparison).collect();
        self.ir.annotate(span, Annotation { message, comparisons, is_entrys });
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> Atom {
        let value = self.expression(expr);
        self.ir.atom(value)
    }

    fn expressions(&mut self, all: &[Expr]) -> Vec<Var> {
        all.iter().map(|expr| self.expression(expr)).collect()
    }

    /// A block with `N` more locals.
    fn binding<const N: usize>(&mut self, body: &Expr) -> ([Slot; N], BlockId) {
        let mut slots = [Slot(0); N];
        let block = self.block(|lowerer| {
            for slot in &mut slots {
                let (bound, local) = lowerer.ir.binder();
                *slot = bound;
                lowerer.env.locals.push(local);
            }
            lowerer.expression(body)
        });
        (slots, block)
    }

    fn matching(&mut self, arms: &[model::Arm], parts: &[Expr], span: Span) -> Var {
        let scrutinee = self.operand(&parts[0]);
        let mut lowered = Vec::new();
        for (arm, body) in arms.iter().zip(&parts[1..]) {
            let twins = if self.frame.keeps_lines_apart { &arm.twins.0[..] } else { &[] };
            let is_own = |case: &u32| twins.iter().all(|(twin, _)| !twin.cases.contains(case));
            lowered.push(self.arm(arm, arm.cases.iter().copied().filter(is_own).collect(), body));
            for (twin, body) in twins {
                lowered.push(self.arm(twin, twin.cases[..].into(), body));
            }
        }
        self.written(Op::Match { scrutinee, arms: lowered.into() }, span)
    }

    fn arm(&mut self, arm: &model::Arm, cases: Box<[u32]>, body: &Expr) -> Arm {
        let (binder, body) = if arm.binds {
            let ([slot], body) = self.binding(body);
            (Some(slot), body)
        } else {
            (None, self.binding::<0>(body).1)
        };
        Arm { cases, binder, body, span: arm.at.0 }
    }

    fn global(&mut self, id: GlobalId, span: Span) -> Var {
        self.used_modules.insert(self.world[id].module);
        match self.constants.get(&id) {
            Some(constant) => *constant,
            None if self.world[id].ty.parameters().is_empty() => self.call_global(id, &[], span),
            None => self.function(Callee::Global(id)).into(),
        }
    }

    fn application(
        &mut self,
        parts: &[Expr],
        spread: Option<usize>,
        implicit: &[(usize, Datum)],
        span: Span,
    ) -> Var {
        // Named functions are called in place, so that an external one fails at its call.
        let callee = match parts[0].form {
            Form::Global(id) => Called::Named(id),
            _ => Called::Computed(self.expression(&parts[0])),
        };
        let mut arguments = self.expressions(&parts[1..]);
        if let Some(count) = spread {
            let part = |index| self.primitive(Primitive::Field(index), &arguments, span);
            arguments = (0..count as u32).map(part).collect();
        }
        for (position, place) in implicit {
            let shape = self.world.shape(&Type::Location);
            arguments.insert(*position, self.ir.constant(place.clone(), shape));
        }
        match callee {
            Called::Computed(function) => self.call(function, &arguments, span),
            Called::Named(id) => self.call_global(id, &arguments, span),
        }
    }

    fn direct_call(&mut self, id: ScopeId, given: &[bool], parts: &[Expr], span: Span) -> Var {
        let (world, mut parts) = (self.world, parts.iter());
        let inputs = world[id].inputs().zip(given).map(|(input, is_given)| {
            let value = is_given.then(|| self.expression(parts.next().expect("a part for each")));
            match (value, input.supply) {
                (Some(value), Supply::Input) => value,
                _ => self.overriding(&input.ty, value, span),
            }
        });
        let inputs: Vec<Var> = inputs.collect();
        self.call_scope(id, &inputs, given, span)
    }
}
