//! How the inputs and outputs of two versions line up, and what it means for them to differ.

use casuist_core::ir::Signature;
use casuist_core::{Datum, Diagnostic, Shape};
use casuist_machine::{OutputCall, Overlap, TermContext, Value, common_shape};
use casuist_search::{FunctionOutput, Problem, Unknowns, function_outputs};
use casuist_smt::Term;

use crate::{Case, Error};

/// An input or output that both versions have: its index and shape in each, and a common shape.
struct Shared {
    sides: [(usize, Shape); 2],
    common: Shape,
}

/// How the inputs and outputs of two versions line up.
pub(crate) struct Matching {
    inputs: Vec<Shared>,
    old_inputs: usize,
    outputs: Vec<Shared>,
    functions: Vec<[FunctionOutput; 2]>,
    pub notes: Vec<String>,
}

impl Matching {
    pub(crate) fn new(old: &Signature, new: &Signature) -> Matching {
        let mut notes = Vec::new();
        let inputs =
            [old, new].map(|s| s.inputs.iter().map(|input| (&input.name, &input.shape)).collect());
        let outputs = [old, new]
            .map(|s| s.outputs.iter().map(|output| (&output.name, &output.shape)).collect());
        let inputs = line_up(inputs, "input", Overlap::Source, &mut notes);
        let outputs = line_up(outputs, "output", Overlap::Target, &mut notes);
        let theirs = function_outputs(new);
        let with_twin = |ours: FunctionOutput| {
            let twin = theirs
                .iter()
                .find(|theirs| theirs.name == ours.name && theirs.shape == ours.shape)?;
            Some([ours, twin.clone()])
        };
        let functions = function_outputs(old).into_iter().filter_map(with_twin).collect();
        Matching { inputs, old_inputs: old.inputs.len(), outputs, functions, notes }
    }

    pub(super) fn fixed_for_old(
        &self,
        fixed: &[Option<Datum>],
    ) -> Result<Vec<Option<Datum>>, Error> {
        let mut for_old = vec![None; self.old_inputs];
        for Shared { sides: [old, new], .. } in &self.inputs {
            for_old[old.0] = fixed.get(new.0).cloned().flatten();
            if for_old[old.0].is_some() && old.1 != new.1 {
                let message =
                    "`--input` cannot fix an input whose type differs between the versions";
                return Err(Error::Rejected(Diagnostic::new(message).with_help("use `--assume`")));
            }
        }
        Ok(for_old)
    }

    pub(super) fn unknowns(&self, cx: &mut TermContext, problems: &[Problem; 2]) -> [Unknowns; 2] {
        let mut inputs = problems.map(|problem| vec![None; problem.program.signature.inputs.len()]);
        for Shared { sides, common } in &self.inputs {
            let name = &problems[1].program.signature.inputs[sides[1].0].name;
            let value = problems[1]
                .fixed_input(sides[1].0)
                .map_or_else(|| cx.unknown_input(common, name), Value::from);
            for (inputs, (index, shape)) in inputs.iter_mut().zip(sides) {
                inputs[*index] = Some(cx.reshape(&value, common, shape));
            }
        }
        let calls: Vec<OutputCall> =
            self.functions.iter().map(|[_, new]| Unknowns::call(cx, new)).collect();
        [0, 1].map(|side| {
            let problem = &problems[side];
            let input = |(index, input): (usize, &casuist_core::ir::Input)| {
                let known =
                    inputs[side][index].take().or(problem.fixed_input(index).map(Value::from));
                known.unwrap_or_else(|| cx.unknown_input(&input.shape, &input.name))
            };
            let inputs = problem.program.signature.inputs.iter().enumerate().map(input).collect();
            let call = |(call, twins): (&OutputCall, &[FunctionOutput; 2])| OutputCall {
                fields: twins[side].fields.clone(),
                ..call.clone()
            };
            Unknowns { inputs, calls: calls.iter().zip(&self.functions).map(call).collect() }
        })
    }

    /// Whether two cases have the same results. Failures are the same if their kinds are.
    pub(crate) fn agree(&self, old: &Case, new: &Case) -> bool {
        let results = |case: &Case| {
            let outputs = case
                .outcome
                .iter()
                .map(|outputs| Value::Record(outputs.iter().map(Value::from).collect()));
            outputs
                .chain(case.calls.iter().flat_map(|call| &call.result).map(Value::from))
                .collect::<Vec<_>>()
        };
        match [old, new].map(|case| case.fault().map(|fault| fault.kind)) {
            [None, None] => {
                self.same_results(&mut TermContext::default(), [&results(old), &results(new)])
                    == Term::TRUE
            }
            [ours, theirs] => ours == theirs,
        }
    }

    pub(super) fn same_results(&self, cx: &mut TermContext, results: [&[Value]; 2]) -> Term {
        let [[Value::Record(old), old_calls @ ..], [Value::Record(new), new_calls @ ..]] = results
        else {
            return Term::TRUE;
        };
        let mut same = vec![cx.all_identical(old_calls, new_calls)];
        for Shared { sides: [ours, theirs], common } in &self.outputs {
            let ours = cx.reshape(&old[ours.0], &ours.1, common);
            let theirs = cx.reshape(&new[theirs.0], &theirs.1, common);
            same.push(cx.identical(&ours, &theirs));
        }
        cx.terms.all(&same)
    }
}

fn line_up(
    [old, new]: [Vec<(&String, &Shape)>; 2],
    role: &str,
    overlap: Overlap,
    notes: &mut Vec<String>,
) -> Vec<Shared> {
    let mut note = |text: String| {
        if !notes.contains(&text) {
            notes.push(text);
        }
    };
    let only = |what: String, is_new: bool| {
        format!("only the {} version has {what}", if is_new { "new" } else { "old" })
    };
    let mut shared = Vec::new();
    for (ours, &(name, old_shape)) in old.iter().enumerate() {
        let Some(theirs) = new.iter().position(|(other, _)| *other == name) else {
            note(only(format!("the {role} `{name}`"), false));
            continue;
        };
        let new_shape = new[theirs].1;
        match common_shape(old_shape, new_shape, overlap, &mut |what, is_new| {
            note(only(what, is_new))
        }) {
            Some(common) => shared.push(Shared {
                sides: [(ours, old_shape.clone()), (theirs, new_shape.clone())],
                common,
            }),
            None => note(format!(
                "the {role} `{name}` has changed its type, and counts as two that are unrelated"
            )),
        }
    }
    for (name, _) in new.iter().filter(|(name, _)| old.iter().all(|(other, _)| other != name)) {
        note(only(format!("the {role} `{name}`"), true));
    }
    shared
}
