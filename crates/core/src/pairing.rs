//! The inputs of two runs, `old` and `new`, as those of one program.
//!
//! An input that both runs share keeps its name. Any other is named `old.NAME` or `new.NAME`.

use crate::ir::{
    Arm, Builder, Input, LoopKind, Op, Primitive, Program, ProgramKind, Signature, Var,
};
use crate::{Diagnostic, Field, Shape, Span};

pub const RUNS: [&str; 2] = ["old", "new"];

/// Whether an expression names an input or output of one of two runs.
pub fn names_a_run(expression: &str) -> bool {
    words(expression)
        .filter_map(|word| word.split_once('.'))
        .any(|(first, _)| RUNS.contains(&first))
}

/// Its names, each with the fields that follow it.
pub fn words(expression: &str) -> impl Iterator<Item = &str> {
    expression.split(|c: char| !c.is_alphanumeric() && !"_.'".contains(c))
}

/// One input of one run.
struct Argument {
    /// The index of a joint input.
    from: usize,
    /// The fields that are taken from another joint input instead.
    replaced: Vec<(Vec<usize>, usize)>,
}

/// For two runs of one program, which differ in the named inputs, or fields of inputs.
pub fn varying(program: &Program, names: &[String]) -> Result<Program, Diagnostic> {
    let own = &program.signature.inputs;
    let varied: Vec<_> =
        names.iter().map(|name| find_field(own, name)).collect::<Result<_, _>>()?;
    let (mut inputs, mut arguments) = (Vec::new(), [Vec::new(), Vec::new()]);
    for (index, input) in own.iter().enumerate() {
        let parts: Vec<_> = varied.iter().filter(|(path, _)| path[0] == index).collect();
        let mut add = |input: Input| {
            inputs.push(input);
            inputs.len() - 1
        };
        let old = add(if parts.is_empty() { input.clone() } else { of_run(0, input) });
        let mut new = Argument { from: old, replaced: Vec::new() };
        if parts.iter().any(|(path, _)| path.len() == 1) {
            new.from = add(of_run(1, input));
        } else {
            for (path, Field { name, shape }) in parts {
                let part = Input { name: name.clone(), shape: shape.clone(), omissible: false };
                if new.replaced.iter().all(|(known, _)| known[..] != path[1..]) {
                    new.replaced.push((path[1..].to_vec(), add(of_run(1, &part))));
                }
            }
        }
        arguments[0].push(Argument { from: old, replaced: Vec::new() });
        arguments[1].push(new);
    }
    Ok(build([program; 2], inputs, arguments))
}

/// For two versions, which share the inputs of the same name.
pub fn of_versions(old: &Program, new: &Program) -> Result<Program, Diagnostic> {
    let whole = |from| Argument { from, replaced: Vec::new() };
    let mut inputs = new.signature.inputs.clone();
    let mut arguments = [Vec::new(), (0..inputs.len()).map(whole).collect()];
    for input in &old.signature.inputs {
        let twin = inputs.iter().position(|it| it.name == input.name);
        if twin.is_some_and(|twin| !extends(&inputs[twin].shape, &input.shape)) {
            let message = format!(
                "the versions cannot be given the same `{}`, as its type differs",
                input.name
            );
            return Err(Diagnostic::new(message)
                .with_help("the new version may only add fields to a structure"));
        }
        arguments[0].push(whole(twin.unwrap_or(inputs.len())));
        inputs.extend(twin.is_none().then(|| of_run(0, input)));
    }
    Ok(build([old, new], inputs, arguments))
}

fn of_run(side: usize, input: &Input) -> Input {
    Input { name: format!("{}.{}", RUNS[side], input.name), ..input.clone() }
}

/// The index of an input and of a field at each level, with the part that they lead to.
fn find_field(inputs: &[Input], dotted: &str) -> Result<(Vec<usize>, Field), Diagnostic> {
    let field = |it: &Input| Field { name: it.name.clone(), shape: it.shape.clone() };
    let (mut choices, mut path): (Vec<Field>, _) = (inputs.iter().map(field).collect(), Vec::new());
    let mut found = Field { name: dotted.into(), shape: Shape::Any };
    for step in dotted.split('.') {
        let names = || choices.iter().filter_map(|it| it.name.split('#').next());
        let Some(index) = names().position(|name| Some(name) == step.split('#').next()) else {
            let error = Diagnostic::new(format!("there is no input `{dotted}` to vary"));
            return Err(match choices.is_empty() {
                true => error.with_help(
                    "name an input, or a field of a structure that is in no list or case",
                ),
                false => error.suggesting(step, names()),
            });
        };
        found.shape = choices[index].shape.clone();
        choices = found.shape.fields();
        path.push(index);
    }
    Ok((path, found))
}

/// Whether a value of the first shape gives one of the second when some fields are left out.
fn extends(wide: &Shape, narrow: &Shape) -> bool {
    match (wide, narrow) {
        (Shape::Record(wide), Shape::Record(narrow)) => narrow.fields.iter().all(|field| {
            wide.fields.iter().any(|it| it.name == field.name && extends(&it.shape, &field.shape))
        }),
        (Shape::List(wide), Shape::List(narrow))
        | (Shape::Optional(wide), Shape::Optional(narrow)) => extends(wide, narrow),
        (Shape::Variant(wide), Shape::Variant(narrow)) => {
            wide.cases.len() == narrow.cases.len()
                && wide.cases.iter().zip(&narrow.cases).all(|(a, b)| {
                    match (&a.payload, &b.payload) {
                        (Some(wide), Some(narrow)) => a.name == b.name && extends(wide, narrow),
                        _ => a == b,
                    }
                })
        }
        _ => wide == narrow,
    }
}

/// A program from the joint inputs to a record of each run's.
fn build(programs: [&Program; 2], inputs: Vec<Input>, arguments: [Vec<Argument>; 2]) -> Program {
    let (mut ir, own) = (Builder::default(), &programs[1].signature);
    let (main, span) = (ir.declare_function(), own.span);
    let given = ir.begin_function(main, inputs.len());
    let (mut runs, mut outputs) = (Vec::new(), Vec::new());
    for (side, arguments) in arguments.iter().enumerate() {
        let declared = &programs[side].signature.inputs;
        let mut values = Vec::new();
        for (Argument { from, replaced }, Input { shape, .. }) in arguments.iter().zip(declared) {
            let whole = narrowed(&mut ir, given[*from], [&inputs[*from].shape, shape], span);
            let replace = |whole, (path, part): &(Vec<usize>, usize)| {
                with_field(&mut ir, (whole, shape), path, given[*part], span)
            };
            values.push(replaced.iter().fold(whole, replace));
        }
        runs.push(ir.apply(Primitive::Record, &values, span));
        let shape = Shape::Tuple(declared.iter().map(|input| input.shape.clone()).collect());
        outputs.push(Field { name: RUNS[side].into(), shape });
    }
    let result = ir.apply(Primitive::Record, &runs, span);
    ir.end_function(result, span);
    let signature = Signature { name: own.name.clone(), span, inputs, outputs };
    ir.finish(ProgramKind::Typed, programs[1].sources.clone(), signature, main)
}

fn with_field(
    ir: &mut Builder,
    (whole, shape): (Var, &Shape),
    path: &[usize],
    part: Var,
    span: Span,
) -> Var {
    let Some((&index, rest)) = path.split_first() else { return part };
    let shapes = shape.fields();
    let mut fields = ir.fields(whole, shapes.len(), span);
    fields[index] = with_field(ir, (fields[index], &shapes[index].shape), rest, part, span);
    ir.apply(Primitive::Record, &fields, span)
}

/// The first shape [`extends`] the second.
fn narrowed(ir: &mut Builder, value: Var, [wide, narrow]: [&Shape; 2], span: Span) -> Var {
    let op = match (wide, narrow) {
        _ if wide == narrow => return value,
        (Shape::Record(wide), Shape::Record(narrow)) => {
            let all = ir.fields(value, wide.fields.len(), span);
            let kept = narrow.fields.iter().filter_map(|field| {
                let at = wide.fields.iter().position(|it| it.name == field.name)?;
                Some(narrowed(ir, all[at], [&wide.fields[at].shape, &field.shape], span))
            });
            let kept: Vec<Var> = kept.collect();
            return ir.apply(Primitive::Record, &kept, span);
        }
        (Shape::List(wide), Shape::List(narrow)) => {
            ir.begin_block();
            let (element, bound) = ir.binder();
            let result = narrowed(ir, bound, [wide, narrow], span);
            Op::Loop {
                kind: LoopKind::Map,
                element,
                body: ir.end_block(result),
                list: ir.atom(value),
            }
        }
        _ => {
            let arms = (0..).zip(wide.payloads().into_iter().zip(narrow.payloads())).map(
                |(case, (a, b))| {
                    ir.begin_block();
                    let bound = a.zip(b).map(|(a, b)| (ir.binder(), [a, b]));
                    let payload =
                        bound.map(|((_, payload), shapes)| narrowed(ir, payload, shapes, span));
                    let result = ir.apply(Primitive::Variant(case), payload.as_slice(), span);
                    let binder = bound.map(|((slot, _), _)| slot);
                    Arm { cases: [case].into(), binder, body: ir.end_block(result), span }
                },
            );
            Op::Match { arms: arms.collect(), scrutinee: ir.atom(value) }
        }
    };
    ir.emit_plumbing(op, span)
}
