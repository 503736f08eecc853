//! How the inputs and outputs of two versions line up.

use casuist_core::ir::Signature;
use casuist_core::{Datum, Field, Shape};
use casuist_machine::{OutputCall, Overlap, TermContext, Value, common_shape};
use casuist_smt::Term;

use crate::{FunctionOutput, Problem, Unknowns, function_outputs};

#[derive(Default)]
pub struct Matching {
    inputs: Vec<Shared>,
    old_inputs: usize,
    outputs: Vec<Shared>,
    functions: Vec<[FunctionOutput; 2]>,
    /// The names of the outputs that are left out.
    pub(super) uncompared: Vec<String>,
    /// Each part of an input or output that only one version has, as a sentence.
    pub notes: Vec<String>,
    /// The notes that make the versions differ whatever they compute.
    pub changed_interface: Vec<String>,
}

/// An input or output that both versions have: its index and shape in each, and a common shape.
struct Shared {
    name: String,
    sides: [(usize, Shape); 2],
    common: Shape,
}

/// An input or output of one version: its index, name and shape.
type Declared<'a> = (usize, (&'a String, &'a Shape));

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Input,
    Output,
}

impl Matching {
    /// If `only` names any outputs, the others are not compared.
    pub fn new(old: &Signature, new: &Signature, only: &[String]) -> Matching {
        let mut this = Matching { old_inputs: old.inputs.len(), ..Matching::default() };
        let inputs = [old, new].map(|side| {
            side.inputs.iter().map(|input| (&input.name, &input.shape)).enumerate().collect()
        });
        let outputs = [old, new].map(|side| {
            let all = side.outputs.iter().map(|output| (&output.name, &output.shape)).enumerate();
            all.filter(|(_, (name, _))| only.is_empty() || only.contains(name)).collect()
        });
        let names = new.outputs.iter().chain(&old.outputs).map(|output| &output.name);
        this.uncompared =
            names.filter(|it| !only.is_empty() && !only.contains(it)).cloned().collect();
        this.inputs = this.line_up(inputs, Role::Input);
        this.outputs = this.line_up(outputs, Role::Output);

        let theirs = function_outputs(new);
        for ours in function_outputs(old) {
            let is_compared = this.outputs.iter().any(|it| it.sides[0].0 == ours.fields[0]);
            let twin = theirs.iter().find(|twin| is_compared && twin.name == ours.name);
            this.functions.extend(twin.map(|twin| [ours.clone(), twin.clone()]));
        }
        this
    }

    /// The old version's share of the inputs that are fixed for the new one. Fails with the name
    /// of one whose type has changed.
    pub fn fixed_for_old(&self, fixed: &[Option<Datum>]) -> Result<Vec<Option<Datum>>, &str> {
        let mut for_old = vec![None; self.old_inputs];
        for Shared { name, sides: [old, new], .. } in &self.inputs {
            for_old[old.0] = fixed.get(new.0).cloned().flatten();
            if for_old[old.0].is_some() && old.1 != new.1 {
                return Err(name);
            }
        }
        Ok(for_old)
    }

    /// The old version's index of one of the new one's inputs.
    pub(super) fn old_input(&self, new: usize) -> Option<usize> {
        self.inputs.iter().find(|it| it.sides[1].0 == new).map(|it| it.sides[0].0)
    }

    /// The outputs that are compared and differ, by their indices in the old and the new version.
    pub fn changed_outputs(&self, [old, new]: [&[Datum]; 2]) -> Vec<[usize; 2]> {
        let mut cx = TermContext::default();
        let indices = |output: &Shared| [output.sides[0].0, output.sides[1].0];
        let has_changed = |output: &&Shared| {
            let [ours, theirs] = indices(output);
            output.is_same(&mut cx, [&(&old[ours]).into(), &(&new[theirs]).into()]) != Term::TRUE
        };
        self.outputs.iter().filter(has_changed).map(indices).collect()
    }

    pub(super) fn compared_outputs(&self) -> Vec<Field> {
        let field = |it: &Shared| Field { name: it.name.clone(), shape: it.common.clone() };
        self.outputs.iter().map(field).collect()
    }

    /// An input that is fixed in one version must be so in the other.
    pub(super) fn unknowns(&self, cx: &mut TermContext, problems: [&Problem; 2]) -> [Unknowns; 2] {
        let mut inputs: [Vec<Option<Value>>; 2] = problems.map(|problem| {
            let indices = 0..problem.program.signature.inputs.len();
            indices.map(|index| problem.fixed_input(index).map(Value::from)).collect()
        });
        for Shared { name, sides, common } in &self.inputs {
            if inputs[1][sides[1].0].is_none() {
                let value = cx.unknown_input(common, name);
                for (inputs, (index, shape)) in inputs.iter_mut().zip(sides) {
                    inputs[*index] = Some(cx.reshape(&value, common, shape));
                }
            }
        }
        let functions: Vec<_> = self.functions.iter().map(|[_, new]| new.clone()).collect();
        let calls = Unknowns::calls(cx, &functions, true);
        [0, 1].map(|side| {
            let declared = &problems[side].program.signature.inputs;
            let inputs = std::mem::take(&mut inputs[side]).into_iter().zip(declared);
            let inputs = inputs.map(|(known, input)| {
                known.unwrap_or_else(|| cx.unknown_input(&input.shape, &input.name))
            });
            let calls = calls.iter().zip(&self.functions).map(|(call, twins)| OutputCall {
                fields: twins[side].fields.clone(),
                ..call.clone()
            });
            Unknowns { inputs: inputs.collect(), calls: calls.collect() }
        })
    }

    /// `results` are those of [`super::Formula`].
    pub(super) fn same_results(
        &self,
        cx: &mut TermContext,
        calls: &[Term],
        results: [&[Value]; 2],
    ) -> Term {
        let [[Value::Record(old), old_calls @ ..], [Value::Record(new), new_calls @ ..]] = results
        else {
            return Term::TRUE;
        };
        let mut same = Vec::new();
        for (&is_made, (ours, theirs)) in calls.iter().zip(old_calls.iter().zip(new_calls)) {
            let is_same = cx.identical(ours, theirs);
            same.push(cx.terms.or(!is_made, is_same));
        }
        for output in &self.outputs {
            same.push(output.is_same(cx, [&old[output.sides[0].0], &new[output.sides[1].0]]));
        }
        cx.terms.all(&same)
    }

    fn line_up(&mut self, [old, new]: [Vec<Declared>; 2], role: Role) -> Vec<Shared> {
        let (noun, overlap) = match role {
            Role::Input => ("input", Overlap::Source),
            Role::Output => ("output", Overlap::Target),
        };
        let is_output = role == Role::Output;
        let mut shared = Vec::new();
        for &(ours, (name, old_shape)) in &old {
            let Some(&(theirs, (_, new_shape))) = new.iter().find(|(_, other)| other.0 == name)
            else {
                self.note(only(format!("the {noun} `{name}`"), false), is_output);
                continue;
            };
            // An input's field is compared at every value, but its case cannot be given to both.
            let mut unshared = |what: String, is_case: bool, is_new: bool| {
                self.note(only(what, is_new), is_output || is_case);
            };
            match common_shape(old_shape, new_shape, overlap, &mut unshared) {
                Some(common) => {
                    let sides = [(ours, old_shape.clone()), (theirs, new_shape.clone())];
                    shared.push(Shared { name: name.clone(), sides, common });
                }
                None if is_output => {
                    self.note(format!("the output `{name}` has changed its type"), true);
                }
                None => {
                    let note = "has changed its type, and counts as two that are unrelated";
                    self.note(format!("the input `{name}` {note}"), false);
                }
            }
        }
        for (_, (name, _)) in new.iter().filter(|(_, it)| old.iter().all(|(_, own)| own.0 != it.0))
        {
            self.note(only(format!("the {noun} `{name}`"), true), is_output);
        }
        shared
    }

    fn note(&mut self, note: String, is_difference: bool) {
        if is_difference && !self.changed_interface.contains(&note) {
            self.changed_interface.push(note.clone());
        }
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

impl Shared {
    fn is_same(&self, cx: &mut TermContext, values: [&Value; 2]) -> Term {
        let [old, new] =
            [0, 1].map(|side| cx.reshape(values[side], &self.sides[side].1, &self.common));
        cx.identical(&old, &new)
    }
}

fn only(what: String, is_new: bool) -> String {
    format!("only the {} version has {what}", if is_new { "new" } else { "old" })
}
