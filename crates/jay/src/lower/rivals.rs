//! Two programs on one stream of inputs.

use casuist_core::Span;
use casuist_core::ir::{Dynamic, Op, Tag, Var};

use super::{Lowered, Lowerer, Parts, Value};
use crate::syntax::Tree;

impl<'t> Lowerer<'t> {
    /// Asserts that both fail, or that they give equal results.
    pub(super) fn compared(&mut self, parts: &Parts<'t>, rival: &'t Tree, span: Span) -> Lowered {
        let ours = self.outcome(span, |lowerer| lowerer.entry(parts))?;
        self.plumbing(Dynamic::Rewind, &[], span);
        self.tree = rival;
        let theirs = self.outcome(span, |lowerer| lowerer.expression(rival.root))?;
        let agree = self.plumbing(Dynamic::Equal, &[ours, theirs], span);
        self.assert(agree, span);
        Ok(agree.into())
    }

    /// The result in a list, which is empty after a failure.
    fn outcome(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Lowered) -> Lowered<Var> {
        let (body, _) = self.block(|lowerer| {
            let (result, nil) = (lower(lowerer)?, lowerer.construct(Tag::NIL, &[], span));
            Ok(lowerer.construct(Tag::PAIR, &[result.var, nil.var], span))
        })?;
        self.builder.begin_block();
        let (fault, _) = self.builder.binder();
        let Value { var: nil, .. } = self.construct(Tag::NIL, &[], span);
        let handler = self.builder.end_block(nil);
        Ok(self.builder.emit_plumbing(Op::Catch { body, fault, handler }, span))
    }
}
