//! What it means for two versions to differ, and a term that says where they do.

use std::collections::{BTreeMap, BTreeSet};

use casuist_core::ir::{Program, Signature};
use casuist_core::{Datum, Diagnostic, FailureKind, Shape};
use casuist_machine::{
    Algebra, Hazard, Observation, OutputCall, Overlap, Scalar, Value, common_shape,
};
use casuist_search::{
    Formula, FunctionOutput, Guarded, Problem, Prover, Unknowns, function_outputs,
};
use casuist_smt::{Answer, Effort, Term};
use rustc_hash::FxHashMap;

use crate::{Case, Error};

/// Once this many variables really differ, those after them are taken to differ too.
const MAX_FAILED_CUTS: usize = 12;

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

    pub(super) fn unknowns(&self, algebra: &mut Algebra, problems: &[Problem; 2]) -> [Unknowns; 2] {
        let mut inputs = problems.map(|problem| vec![None; problem.program.signature.inputs.len()]);
        for Shared { sides, common } in &self.inputs {
            let name = &problems[1].program.signature.inputs[sides[1].0].name;
            let value = problems[1]
                .fixed_input(sides[1].0)
                .map_or_else(|| algebra.unknown_input(common, name), Value::from);
            for (inputs, (index, shape)) in inputs.iter_mut().zip(sides) {
                inputs[*index] = Some(algebra.reshape(&value, common, shape));
            }
        }
        let calls: Vec<OutputCall> =
            self.functions.iter().map(|[_, new]| Unknowns::call(algebra, new)).collect();
        [0, 1].map(|side| {
            let problem = &problems[side];
            let input = |(index, input): (usize, &casuist_core::ir::Input)| {
                let known =
                    inputs[side][index].take().or(problem.fixed_input(index).map(Value::from));
                known.unwrap_or_else(|| algebra.unknown_input(&input.shape, &input.name))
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
                self.same_results(&mut Algebra::default(), [&results(old), &results(new)])
                    == Term::TRUE
            }
            [ours, theirs] => ours == theirs,
        }
    }

    fn same_results(&self, algebra: &mut Algebra, results: [&[Value]; 2]) -> Term {
        let [[Value::Record(old), old_calls @ ..], [Value::Record(new), new_calls @ ..]] = results
        else {
            return Term::TRUE;
        };
        let mut same = vec![algebra.all_identical(old_calls, new_calls)];
        for Shared { sides: [ours, theirs], common } in &self.outputs {
            let ours = algebra.reshape(&old[ours.0], &ours.1, common);
            let theirs = algebra.reshape(&new[theirs.0], &theirs.1, common);
            same.push(algebra.identical(&ours, &theirs));
        }
        algebra.terms.all(&same)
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

/// Where the results of two formulas differ, among the inputs that the prover is restricted to.
pub(crate) fn differs(
    prover: &mut Prover,
    matching: &Matching,
    programs: [&Program; 2],
    [old, new]: [&Formula; 2],
) -> Term {
    let (hazards, mut equal) = cut(prover, programs, [old, new]);
    let algebra = &mut prover.algebra;
    let same_results = matching.same_results(algebra, [&old.results, &new.results]);
    let terms = &mut algebra.terms;
    let same_results = terms.substitute(same_results, &mut equal);
    let kind = |guarded: &Guarded| {
        if let Hazard::Fails(site) = &guarded.hazard { Some(site.kind) } else { None }
    };
    let conditions = |hazards: &[Guarded], wanted: &dyn Fn(&Guarded) -> bool| -> Vec<Term> {
        hazards.iter().filter(|guarded| wanted(guarded)).map(|guarded| guarded.condition).collect()
    };
    let both = [&old.hazards[..], &hazards[..]];
    let ends = terms.any(&both.map(|hazards| conditions(hazards, &|_| true)).concat());
    let mut differences = vec![terms.and(!ends, !same_results)];
    let kinds: BTreeSet<FailureKind> = both.iter().copied().flatten().filter_map(kind).collect();
    // `None` stands for being cut off by a bound or by something unknown.
    let mut ends_in = |hazards: &[Guarded], wanted: Option<FailureKind>| {
        let step = |rest, guarded: &Guarded| {
            terms.choose(guarded.condition, (kind(guarded) == wanted).into(), rest)
        };
        hazards.iter().rfold(Term::FALSE, step)
    };
    let cut_off = both.map(|hazards| ends_in(hazards, None));
    let endings: Vec<[Term; 2]> = kinds
        .into_iter()
        .map(|wanted| both.map(|hazards| ends_in(hazards, Some(wanted))))
        .collect();
    differences.extend(endings.into_iter().map(|[ours, theirs]| !terms.equal(ours, theirs)));
    let differs = terms.any(&differences);
    terms.all(&[differs, !cut_off[0], !cut_off[1]])
}

/// Proves variables of the new version equal to the old one's, in order, and puts the old terms in
/// their place, so that what is computed from them becomes the same node again.
///
/// Each equality is proved only for runs that get that far, and so is used only after that point.
/// Gives the new version's hazards so rewritten, and the substitution for its results.
fn cut(
    prover: &mut Prover,
    programs: [&Program; 2],
    [old, new]: [&Formula; 2],
) -> (Vec<Guarded>, FxHashMap<Term, Term>) {
    let old_reads = reads(programs[0], old);
    let mut new_reads: Vec<_> = reads(programs[1], new).into_iter().collect();
    new_reads.sort_by_key(|(_, (observation, _))| *observation);
    let (mut hazards, mut equal, mut failed) = (Vec::<Guarded>::new(), FxHashMap::default(), 0);
    let catch_up = |prover: &mut Prover,
                    hazards: &mut Vec<Guarded>,
                    equal: &mut FxHashMap<Term, Term>,
                    count: usize| {
        for guarded in &new.hazards[hazards.len().min(count)..count] {
            hazards.push(Guarded {
                condition: prover.algebra.terms.substitute(guarded.condition, equal),
                ..guarded.clone()
            });
        }
    };
    for (key, (observation, ours)) in new_reads {
        let Some((_, theirs)) =
            old_reads.get(&key).filter(|(_, theirs)| theirs.len() == ours.len())
        else {
            continue;
        };
        // The gap of this very read is raised just after it is observed.
        catch_up(prover, &mut hazards, &mut equal, new.hazards_before(observation + 1));
        for (&ours, &theirs) in ours.iter().zip(theirs) {
            let terms = &mut prover.algebra.terms;
            let rewritten = terms.substitute(ours, &mut equal);
            if rewritten == theirs
                || failed >= MAX_FAILED_CUTS
                || terms.node(ours).is_boolean() != terms.node(theirs).is_boolean()
            {
                continue;
            }
            let goal = [!terms.equal(rewritten, theirs)];
            match prover.roughly(Effort::Glance, |prover| prover.find_avoiding(&goal, &hazards)) {
                Answer::Impossible => {
                    drop(equal.insert(ours.positive(), theirs.signed(!ours.is_negated())))
                }
                _ => failed += 1,
            }
        }
    }
    catch_up(prover, &mut hazards, &mut equal, new.hazards.len());
    (hazards, equal)
}

/// For the nth distinct value that is read from each variable: where it first is, and its terms.
fn reads<'p>(
    program: &'p Program,
    formula: &Formula,
) -> BTreeMap<(&'p str, usize), (usize, Vec<Term>)> {
    fn leaves(value: &Value, found: &mut Vec<Term>) {
        match value {
            Value::Bool(term) if term.as_bool().is_none() => found.push(*term),
            Value::Number(Scalar::Term(term)) => found.push(*term),
            Value::Record(fields) => fields.iter().for_each(|field| leaves(field, found)),
            Value::Variant(variant) => {
                leaves(&Value::Number(variant.case.clone()), found);
                variant.payloads.iter().for_each(|(_, payload)| leaves(payload, found));
            }
            _ => {}
        }
    }
    let mut distinct: FxHashMap<&str, Vec<Vec<Term>>> = FxHashMap::default();
    let mut reads = BTreeMap::new();
    for (index, observation) in formula.trace.iter().enumerate() {
        let Observation::Read { variable, value } = observation else { continue };
        let (name, mut terms) = (program[*variable].name.as_str(), Vec::new());
        leaves(value, &mut terms);
        let known = distinct.entry(name).or_default();
        if !known.contains(&terms) {
            reads.insert((name, known.len()), (index, terms.clone()));
            known.push(terms);
        }
    }
    reads
}
