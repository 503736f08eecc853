//! Lowers the call of a scope, and shows a run the calls of the one that is watched.

use casuist_core::ir::*;
use casuist_core::{Datum, Shape, Span};

use super::{Callee, Lowerer};
use crate::model::{ScopeId, Type};
use crate::syntax::Supply;

impl Lowerer<'_> {
    /// `given` says which of the inputs the caller defines.
    pub(super) fn call_scope(
        &mut self,
        id: ScopeId,
        inputs: &[Var],
        given: &[bool],
        span: Span,
    ) -> Var {
        let (world, callee) = (self.world, self.function(Callee::Scope(id)));
        if self.frame.watched != Some(id) {
            return self.call(callee.into(), inputs, span);
        }
        let mut shown = inputs.to_vec();
        for ((input, is_given), shown) in world[id].inputs().zip(given).zip(&mut shown) {
            if input.supply == Supply::Context && !is_given {
                *shown = self.ir.emit_plumbing(Op::Empty, span);
            }
        }
        let shown = self.primitive(Primitive::Record, &shown, span);
        self.show(&[shown], span);
        let result = self.call(callee.into(), inputs, span);
        let mut outputs = Vec::new();
        for (index, (_, ty)) in (0..).zip(world[world[id].output].fields()) {
            let output = self.primitive(Primitive::Field(index), &[result], span);
            let showing = |lowerer: &mut Self| {
                let arguments = lowerer.env.parameters.clone();
                let index = lowerer.ir.constant(Datum::integer(index.into()), Shape::Integer);
                let all = lowerer.primitive(Primitive::Record, &arguments, span);
                lowerer.show(&[shown, index, all], span);
                lowerer.call(output, &arguments, span)
            };
            let is_function = matches!(ty, Type::Function(_));
            outputs.push(if is_function { self.closure(ty, span, showing) } else { output });
        }
        self.primitive(Primitive::Record, &outputs, span)
    }

    fn show(&mut self, parts: &[Var], span: Span) {
        let new = |name: &String| {
            self.ir.variable(Variable { name: name.clone(), span, shape: Shape::Any })
        };
        let variable = *self.variables.entry(Variable::WATCHED.into()).or_insert_with_key(new);
        let record = self.primitive(Primitive::Record, parts, span);
        let given = Op::Given(self.ir.atom(record));
        let ruling = self.ir.emit_plumbing(given, span);
        let read = Op::Require { ruling: self.ir.atom(ruling), variable };
        self.ir.emit_plumbing(read, span);
    }
}
