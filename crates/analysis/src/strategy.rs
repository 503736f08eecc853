//! Which strategies can work on a program.

use casuist_core::Diagnostic;
use casuist_core::ir::Program;
use casuist_search::backward::unhandled;
use casuist_search::failures::Plan;

use crate::{Options, Strategy};

/// Why the strategy that is asked for leaves this program to another, if it does.
pub fn unsuited(program: &Program, options: &Options) -> Option<Diagnostic> {
    let message = match (options.strategy, program.kind.is_dynamic()) {
        (Strategy::Backward, true) if is_fixed(&options.fixed) => {
            "backward search leaves a fixed input to forward search"
        }
        (Strategy::Backward, _) => {
            let limit = unhandled(program)?;
            let warning = Diagnostic::new(limit.reason);
            return Some(match limit.span == program.signature.span {
                true => warning,
                false => warning.at(program.sources.locate(limit.span), ""),
            });
        }
        (Strategy::Narrow, false) => "narrowing leaves typed programs to merging",
        (Strategy::Merge, true) => "merging leaves dynamic programs to narrowing",
        _ => return None,
    };
    Some(Diagnostic::new(message))
}

/// The searches that look for a dynamic program's failures.
pub(crate) fn plan(strategy: Strategy) -> Plan {
    Plan {
        backward: matches!(strategy, Strategy::Auto | Strategy::Backward),
        forward: strategy != Strategy::Backward,
        is_aimed: false,
        wants_every_path: false,
    }
}

fn is_fixed<T>(inputs: &[Option<T>]) -> bool {
    inputs.iter().any(Option::is_some)
}
