//! The assertions that fail in one run, with the values that each compared.

use casuist_core::ir::Program;
use casuist_core::{Datum, FailureKind, Location, Shape, Span};
use casuist_machine::{Event, Hazard, Machine, Mode, Observation, TermContext, Value};
use casuist_smt::Term;

use crate::{Case, Fault, Runner, sites};

/// What follows a failed assertion is not waited for any longer.
const MAX_STEPS: u64 = 1 << 28;

#[derive(Clone, Debug)]
pub struct FailedAssertion {
    pub fault: Fault,
    /// In the order of the source.
    pub compared: Vec<Compared>,
}

#[derive(Clone, Debug)]
pub struct Compared {
    pub at: Location,
    pub shape: Shape,
    pub operands: [Datum; 2],
}

/// The case's own failure, if it is an assertion's, and then the entry's other assertions that fail.
pub fn failed_assertions(program: &Program, case: &Case) -> Vec<FailedAssertion> {
    if program.annotations.is_empty()
        || case.fault().is_none_or(|it| it.kind != FailureKind::Assertion)
    {
        return Vec::new();
    }
    let mut machine = Machine::new(program, Mode::Plain, TermContext::default());
    machine.keep_trace();
    let mut calls = Runner::new(program).calls_of(case);
    if let Some(failing) = case.calls.iter().position(|call| call.result.is_err()) {
        calls = vec![calls.swap_remove(failing)];
    }
    let mut state = machine.start(case.inputs.iter().map(Value::from).collect(), calls.into());
    let mut failed = Vec::new();
    loop {
        let site = match machine.run(&mut state) {
            Event::Hazard { hazard: Hazard::Fails(site), .. }
                if site.kind == FailureKind::Assertion =>
            {
                site
            }
            Event::Pause if machine.steps < MAX_STEPS => continue,
            _ => return failed,
        };
        let is_entrys = program.annotations.get(&site.span).is_some_and(|it| it.is_entrys);
        if is_entrys || failed.is_empty() {
            let compared =
                compared(program, site.span, machine.trace.as_deref().unwrap_or_default());
            let fault = sites::fault(program, &site.failure(|term| term == Term::TRUE));
            // A mutant's case may fail where the program itself does not.
            let place = |it: &Fault| (it.at[0].source.path.clone(), it.at[0].start);
            if failed.is_empty() && case.fault().map(place) != Some(place(&fault)) {
                return failed;
            }
            failed.push(FailedAssertion { fault, compared });
        }
        if !is_entrys {
            return failed;
        }
    }
}

/// The last operands of each comparison since the assertion last held.
fn compared(program: &Program, assertion: Span, trace: &[Observation]) -> Vec<Compared> {
    let held = |seen: &Observation| matches!(seen, Observation::Asserted { point, holds: true } if program[*point].span == assertion);
    let since = &trace[trace.iter().rposition(held).unwrap_or(0)..];
    let last = |(span, shape): &(Span, Shape)| {
        since.iter().rev().find_map(|seen| match seen {
            Observation::Operands { point, left, right, .. } if program[*point].span == *span => {
                let (at, operands) =
                    (program.sources.locate(*span), [left, right].map(Value::to_datum));
                Some(Compared { at, shape: shape.clone(), operands })
            }
            _ => None,
        })
    };
    let comparisons =
        program.annotations.get(&assertion).into_iter().flat_map(|it| &it.comparisons);
    let mut all: Vec<Compared> = comparisons.filter_map(last).collect();
    all.sort_by_key(|it| it.at.start);
    all
}
