//! A typed program is pure, so a call with the arguments of an earlier one is not made again.
//!
//! The earlier call has raised every hazard and observed every rule that this one would, provided
//! that it was made wherever this one is.

use casuist_core::ir::FunctionId;
use casuist_smt::Term;
use rustc_hash::FxHashMap;

use super::{Machine, Mode};
use crate::{State, Value};

/// A cheaper call is not worth remembering: in a merge, and in a concrete run.
const MIN_MERGED_STEPS: u64 = 16;
const MIN_CONCRETE_STEPS: u64 = 2000;

/// Only the latest calls of a function are looked through.
const MAX_CALLS_COMPARED: usize = 64;

pub(super) type Returns = FxHashMap<FunctionId, Vec<Return>>;

pub(super) struct Return {
    arguments: Vec<Value>,
    guard: Term,
    result: Value,
}

impl Machine<'_> {
    /// For the running call, which is about to give `result`.
    #[inline]
    pub(super) fn remember_call(&mut self, state: &State, result: &Value) {
        let least = match self.mode {
            Mode::Merge => MIN_MERGED_STEPS,
            Mode::Plain | Mode::Screen => MIN_CONCRETE_STEPS,
            // Their states are copies, each with a past of its own.
            Mode::Fork | Mode::ForkPruned => return,
        };
        let call = &state.activation;
        if let Some(function) = call.function
            && self.steps - call.began >= least
            && !self.program.kind.is_dynamic()
            && call.captures.as_ref().is_none_or(|captures| captures.is_empty())
            && state.assumption_failure.is_none()
        {
            let arguments =
                state.slots[call.base..][..self.program[function].arity as usize].into();
            let (guard, result) = (state.guard(), result.clone());
            self.returns.entry(function).or_default().push(Return { arguments, guard, result });
        }
    }

    #[inline]
    pub(super) fn recall(
        &mut self,
        state: &State,
        function: FunctionId,
        arguments: &[Value],
    ) -> Option<Value> {
        let earlier = self.returns.get(&function).filter(|_| state.assumption_failure.is_none())?;
        let guard = state.guard();
        let serves = |call: &&Return| {
            are_equal(&call.arguments, arguments) && self.cx.terms.and(call.guard, guard) == guard
        };
        earlier.iter().rev().take(MAX_CALLS_COMPARED).find(serves).map(|call| call.result.clone())
    }
}

fn are_equal(ours: &[Value], theirs: &[Value]) -> bool {
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| is_equal(a, b))
}

fn is_equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        // It stands for the function in any element of a list.
        (Value::UnknownFunction(function), _) if !function.is_memoised => false,
        _ if a.is_same(b) => true,
        (Value::Duration(a), Value::Duration(b)) => a == b,
        (Value::Record(a), Value::Record(b)) => are_equal(a, b),
        (Value::Variant(a), Value::Variant(b)) => {
            a.case == b.case
                && a.payloads.len() == b.payloads.len()
                && a.payloads
                    .iter()
                    .zip(&b.payloads)
                    .all(|(a, b)| a.0 == b.0 && is_equal(&a.1, &b.1))
        }
        (Value::List(a), Value::List(b)) => {
            let mut items = a.items.iter().zip(&b.items);
            (&a.length, a.items.len()) == (&b.length, b.items.len())
                && items.all(|(a, b)| a.present == b.present && is_equal(&a.value, &b.value))
        }
        (Value::Closure(f, Some(a)), Value::Closure(g, Some(b))) => f == g && are_equal(a, b),
        (Value::Ruling(a), Value::Ruling(b)) => {
            (a.applies, &a.origins) == (b.applies, &b.origins) && is_equal(&a.value, &b.value)
        }
        _ => false,
    }
}
