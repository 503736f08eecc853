//! The tests that a team already has: recorded cases, and entries that call the one under test.

use std::path::PathBuf;
use std::sync::Mutex;

use casuist_core::files::canonical;
use casuist_core::ir::{Program, Variable};
use casuist_core::{Datum, SourceId, Span};
use casuist_machine::Observation;
use rustc_hash::FxHashMap;

use crate::mutations::{Footprint, Kind, Mutation, mutations};
use crate::queue::lock;
use crate::{Case, Runner};

pub struct Test {
    pub cases: Vec<Case>,
    /// Whether it also passes a function, which no case can hold.
    pub is_partial: bool,
    script: Option<Mutex<Script>>,
}

/// A test that notices only what its own assertions do.
struct Script {
    program: Program,
    /// Those that its run may notice, by their spans in the program under test.
    mutations: FxHashMap<(Span, Kind), Mutation>,
}

/// Why an entry is no test of another.
pub enum Unfit {
    NeverCalls,
    /// It fails, or cannot be run.
    DoesNotPass,
}

impl From<Case> for Test {
    fn from(case: Case) -> Test {
        Test { cases: vec![case], is_partial: false, script: None }
    }
}

impl Test {
    /// `script` is lowered to watch the calls of `subject`.
    pub fn calling(script: &Program, subject: &Program) -> Result<Test, Unfit> {
        let watched = script.variables.iter().position(|it| it.name == Variable::WATCHED);
        let (watched, mut runner) = (watched.ok_or(Unfit::NeverCalls)?, Runner::observing(script));
        let run = pass(script, &mut runner).ok_or(Unfit::DoesNotPass)?;
        let calls = runner.trace().iter().filter_map(|seen| match seen {
            Observation::Read { variable, value } if variable.0 as usize == watched => {
                Some(value.to_datum())
            }
            _ => None,
        });
        let (mut seen, mut cases, mut replayer) = (Vec::new(), Vec::new(), Runner::new(subject));
        for call in calls {
            if !seen.contains(&call) {
                cases.extend(case_of(&call, subject, &mut replayer));
                seen.push(call);
            }
        }
        if seen.is_empty() {
            return Err(Unfit::NeverCalls);
        }
        let [ours, theirs]: [Vec<PathBuf>; 2] = [script, subject]
            .map(|it| it.sources.iter().map(|it| canonical(it.path.as_ref())).collect());
        let sources: Vec<_> =
            ours.iter().map(|own| theirs.iter().position(|it| it == own)).collect();
        let footprint = Footprint::of(&run, runner.trace());
        let keyed = |mutation: Mutation| {
            let source = SourceId(sources[mutation.span.source.0 as usize]? as u32);
            let key = (Span { source, ..mutation.span }, mutation.kind);
            footprint.may_notice(&mutation).then_some((key, mutation))
        };
        let mutations = mutations(script).into_iter().filter_map(keyed).collect();
        let script = Some(Script { program: script.clone(), mutations }.into());
        Ok(Test { is_partial: cases.len() < seen.len(), cases, script })
    }

    /// Whether its assertions notice the mutation. `None` for a case, which records every output.
    pub(crate) fn asserts_against(&self, mutation: &Mutation) -> Option<bool> {
        let Script { program, mutations } = &mut *lock(self.script.as_ref()?);
        Some(mutations.get(&(mutation.span, mutation.kind)).is_some_and(|own| {
            let planted = own.plant(program);
            let run = Runner::new(&planted).run(&no_inputs(&planted), &[]);
            run.is_ok_and(|case| case.fault().is_some())
        }))
    }
}

fn no_inputs(script: &Program) -> Vec<Datum> {
    vec![Datum::ABSENT; script.signature.inputs.len()]
}

fn pass(script: &Program, runner: &mut Runner) -> Option<Case> {
    script.signature.inputs.iter().all(|input| input.omissible).then_some(())?;
    runner.run(&no_inputs(script), &[]).ok().filter(|case| case.fault().is_none())
}

/// See [`Variable::WATCHED`].
fn case_of(call: &Datum, subject: &Program, runner: &mut Runner) -> Option<Case> {
    let Datum::Record(parts) = Some(call).filter(|it| !holds_function(it))? else { return None };
    match &parts[..] {
        [Datum::Record(inputs)] => runner.run(inputs, &[]).ok(),
        [Datum::Record(inputs), Datum::Number(output), Datum::Record(arguments)] => {
            let name = subject.signature.outputs.get(output.to_i64()? as usize)?.name.clone();
            runner.run(inputs, &[(name, arguments.clone())]).ok()
        }
        _ => None,
    }
}

fn holds_function(value: &Datum) -> bool {
    match value {
        Datum::Record(parts) | Datum::List(parts) => parts.iter().any(holds_function),
        Datum::Variant(_, payload) => payload.as_deref().is_some_and(holds_function),
        _ => *value == Datum::Function,
    }
}
