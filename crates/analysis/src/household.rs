//! One input with some of its parts set free, for the questions that start from a household.

use casuist_core::ir::{Builder, Input, Primitive, Program, ProgramKind, Signature, Var};
use casuist_core::{Datum, Diagnostic, Field, Shape, Span};

/// A number, a truth value or a choice, within an input. What a case holds has parts of its own,
/// which count only while the choice keeps that case.
#[derive(Clone, Debug)]
pub struct Part {
    /// With dots for fields and cases, and brackets for elements, from 0.
    pub name: String,
    pub shape: Shape,
    pub value: Datum,
    /// The index of an input, then of a part at each level within it.
    path: Vec<usize>,
}

impl Part {
    /// The index of the input that holds it.
    pub(crate) fn input(&self) -> usize {
        self.path[0]
    }
}

/// The parts within what has this name, or with no name all. Elements need not be numbered.
pub fn parts_named(
    signature: &Signature,
    inputs: &[Datum],
    name: Option<&str>,
) -> Result<Vec<Part>, Diagnostic> {
    let mut all = Vec::new();
    for (index, (input, value)) in signature.inputs.iter().zip(inputs).enumerate() {
        let name = input.name.split('#').next().unwrap_or_default().to_owned();
        collect(
            Part { name, shape: input.shape.clone(), value: value.clone(), path: vec![index] },
            &mut all,
        );
    }
    let Some(name) = name.and_then(|name| name.split('#').next()) else {
        // Nobody would think of overriding the law.
        all.retain(|it| it.path.len() > 1 || !signature.inputs[it.path[0]].omissible);
        return Ok(all);
    };
    let unnumbered = |name: &str| name.split(['[', ']']).step_by(2).collect::<String>();
    let is_within = |own: &str| {
        own.strip_prefix(name).is_some_and(|it| it.is_empty() || it.starts_with(['.', '[']))
    };
    let found: Vec<Part> = all
        .iter()
        .filter(|it| is_within(&it.name) || is_within(&unnumbered(&it.name)))
        .cloned()
        .collect();
    if found.is_empty() {
        let error =
            Diagnostic::new(format!("the input has no number, date or choice named `{name}`"));
        return Err(error.suggesting(name, all.iter().map(|it| it.name.as_str())));
    }
    Ok(found)
}

fn collect(whole: Part, found: &mut Vec<Part>) {
    let has_functions = whole.shape.holds(&|part| matches!(part, Shape::Function(_)));
    if matches!(whole.value, Datum::Bool(_) | Datum::Number(_) | Datum::Variant(..))
        && !has_functions
    {
        found.push(whole.clone());
    }
    let mut inner = |suffix: String, shape: &Shape, value: &Datum, at: usize| {
        let (name, path) = (format!("{}{suffix}", whole.name), [&whole.path[..], &[at]].concat());
        collect(Part { name, shape: shape.clone(), value: value.clone(), path }, found);
    };
    match (&whole.shape, &whole.value) {
        (shape, Datum::Record(values)) => {
            for (at, (field, value)) in shape.fields().iter().zip(values).enumerate() {
                inner(format!(".{}", field.name), &field.shape, value, at);
            }
        }
        (Shape::List(element), Datum::List(values)) => {
            values
                .iter()
                .enumerate()
                .for_each(|(at, it)| inner(format!("[{at}]"), element, it, at));
        }
        (Shape::Optional(present), Datum::Variant(_, Some(value))) => {
            inner(String::new(), present, value, 0)
        }
        (Shape::Variant(variant), Datum::Variant(case, Some(value))) => {
            let case = &variant.cases[*case as usize];
            case.payload.iter().for_each(|shape| inner(format!(".{}", case.name), shape, value, 0));
        }
        _ => {}
    }
}

/// The inputs with other values for the parts.
pub fn with_values(inputs: &[Datum], parts: &[Part], values: &[Datum]) -> Vec<Datum> {
    let mut inputs = inputs.to_vec();
    let mut changes: Vec<(&Part, &Datum)> = parts.iter().zip(values).collect();
    changes.retain(|(part, value)| !matches!((&part.value, value), (Datum::Variant(a, _), Datum::Variant(b, _)) if a == b));
    // A choice that takes another case overwrites what the old one held.
    changes.sort_by_key(|(part, _)| std::cmp::Reverse(part.path.len()));
    for (part, value) in changes {
        let mut place = &mut inputs[part.path[0]];
        for &index in &part.path[1..] {
            place = match place {
                Datum::Record(inner) | Datum::List(inner) => &mut inner[index],
                Datum::Variant(_, Some(payload)) => payload,
                leaf => leaf,
            };
        }
        *place = value.clone();
    }
    inputs
}

/// The program with only the parts as its inputs. `measure` may compute a last output from them.
pub(crate) fn with_free_parts(
    program: &Program,
    inputs: &[Datum],
    parts: &[Part],
    measure: impl FnOnce(&mut Builder, &[Var]) -> Option<(Var, Shape)>,
) -> Program {
    let (mut ir, mut sources, own) =
        (Builder::default(), program.sources.clone(), &program.signature);
    let (entry, main, span) =
        (ir.include(program, &mut sources).main, ir.declare_function(), own.span);
    let given = ir.begin_function(main, parts.len());
    let free: Vec<(&[usize], Var)> =
        parts.iter().map(|it| &it.path[..]).zip(given.iter().copied()).collect();
    let shapes = own.inputs.iter().map(|input| input.shape.clone());
    let arguments = rebuilt(&mut ir, shapes.zip(inputs), &free, span);
    let record = ir.call(entry, &arguments, span);
    let (mut results, mut outputs) =
        (ir.fields(record, own.outputs.len(), span), own.outputs.clone());
    if let Some((result, shape)) = measure(&mut ir, &given) {
        results.push(result);
        outputs.push(Field { name: String::new(), shape });
    }
    let result = ir.apply(Primitive::Record, &results, span);
    ir.end_function(result, span);
    let names: Vec<String> = parts.iter().map(|part| format!("`{}`", part.name)).collect();
    ir.premise(span, &format!("the input is as it was given, but for {}", names.join(", ")));
    let input =
        |it: &Part| Input { name: it.name.clone(), shape: it.shape.clone(), omissible: false };
    let signature = Signature { inputs: parts.iter().map(input).collect(), outputs, ..own.clone() };
    ir.finish(ProgramKind::Typed, sources, signature, main)
}

/// `free` has the paths of the free parts, from the index of one of the values.
fn rebuilt<'a>(
    ir: &mut Builder,
    values: impl Iterator<Item = (Shape, &'a Datum)>,
    free: &[(&[usize], Var)],
    span: Span,
) -> Vec<Var> {
    let each = |(index, (shape, value)): (usize, (Shape, &'a Datum))| {
        let own = free.iter().filter(|(path, _)| path[0] == index);
        let (whole, own): (Vec<(&[usize], Var)>, Vec<_>) =
            own.map(|(path, var)| (&path[1..], *var)).partition(|(path, _)| path.is_empty());
        match (whole.first(), value) {
            (Some(&(_, choice)), Datum::Variant(case, Some(_))) => {
                let inner: Vec<Vec<usize>> =
                    own.iter().map(|(path, _)| [&[0], *path].concat()).collect();
                let inner: Vec<_> =
                    inner.iter().map(Vec::as_slice).zip(own.iter().map(|it| it.1)).collect();
                let kept = rebuilt(ir, vec![(shape, value)].into_iter(), &inner, span)[0];
                let is_kept = ir.apply(Primitive::IsCase(*case), &[choice], span);
                return ir.select(is_kept, [kept, choice], span);
            }
            (Some(&(_, part)), _) => return part,
            (None, _) => {}
        }
        let (primitive, shapes, inner): (_, Vec<Shape>, &[Datum]) = match (&own[..], &shape, value)
        {
            ([_, ..], _, Datum::Record(inner)) => {
                (Primitive::Record, shape.fields().into_iter().map(|it| it.shape).collect(), inner)
            }
            ([_, ..], Shape::List(element), Datum::List(inner)) => {
                (Primitive::List, vec![(**element).clone(); inner.len()], inner)
            }
            ([_, ..], _, Datum::Variant(case, Some(payload))) => {
                let shapes = shape.payloads()[*case as usize].into_iter().cloned().collect();
                (Primitive::Variant(*case), shapes, std::slice::from_ref(&**payload))
            }
            _ => return ir.constant(value.clone(), shape),
        };
        let operands =
            rebuilt(ir, shapes.into_iter().zip(inner).collect::<Vec<_>>().into_iter(), &own, span);
        ir.apply(primitive, &operands, span)
    };
    values.enumerate().map(each).collect()
}
