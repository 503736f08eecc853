//! The least change to one input that makes it a solution.

use casuist_core::ir::{Builder, Primitive, Program, Var};
use casuist_core::{Datum, Number, Shape, Span};

use super::{Direction, SolveReport};
use crate::household::{Part, with_free_parts, with_values};
use crate::question::{Cache, Question};
use crate::{Error, Options, Runner};

/// The optimum is the sum of the changes, with its shape. Parts of several types are measured
/// each against the largest of its type, with a changed choice counting as one.
pub fn nearest(
    program: &Program,
    (inputs, parts): (&[Datum], &[Part]),
    wanted: usize,
    options: &Options,
) -> Result<(SolveReport, Shape), Error> {
    let is_number = |part: &Part| matches!(part.value, Datum::Number(_));
    let is_alike = parts.iter().all(|part| is_number(part) && part.shape == parts[0].shape);
    let shape = match &parts[0].shape {
        _ if !is_alike => Shape::Decimal,
        Shape::Date => Shape::Integer,
        own => own.clone(),
    };
    let span = program.signature.span;
    let measure = |ir: &mut Builder, given: &[Var]| {
        let mut sum = ir.constant(Datum::integer(0), shape.clone());
        for (part, &value) in parts.iter().zip(given) {
            let weight =
                if is_alike { Number::ONE } else { Number::ONE.div_or_zero(&scale(part, parts)) };
            let operands =
                [change(ir, part, value, span), ir.constant(Datum::Number(weight), Shape::Decimal)];
            let weighed = ir.apply(Primitive::Multiply, &operands, span);
            sum = ir.apply(Primitive::Add, &[sum, weighed], span);
        }
        Some((sum, shape.clone()))
    };
    let free = with_free_parts(program, inputs, parts, measure);
    let start = parts.iter().map(|part| Some(part.value.clone())).collect();
    let options = Options { fixed: Vec::new(), start, preferences: Vec::new(), ..options.clone() };
    let solve = |question: &mut Question| super::solve(question, wanted, Some(Direction::Least));
    let mut report = Question::ask(&free, &options, &mut Cache::default(), false, solve)?;
    let mut runner = Runner::screening(program);
    for solution in &mut report.solutions {
        solution.case = runner.run(&with_values(inputs, parts, &solution.case.inputs), &[])?;
        solution.free_inputs.clear();
    }
    Ok((report, shape))
}

/// The change that counts as one.
fn scale(part: &Part, all: &[Part]) -> Number {
    let sizes = all.iter().filter(|it| it.shape == part.shape).filter_map(|it| match &it.value {
        Datum::Number(number) => Some(number.abs()),
        _ => None,
    });
    match part.shape {
        Shape::Date => 365.into(),
        Shape::Money => sizes.fold(100.into(), Number::max),
        _ => sizes.fold(Number::ONE, Number::max),
    }
}

fn change(ir: &mut Builder, part: &Part, value: Var, span: Span) -> Var {
    let own = ir.constant(part.value.clone(), part.shape.clone());
    let [kept, changed] = [0, 1].map(|it| ir.constant(Datum::integer(it), Shape::Integer));
    let (test, operands, sides) = match part.value {
        Datum::Number(_) => {
            let sides =
                [[own, value], [value, own]].map(|it| ir.apply(Primitive::Subtract, &it, span));
            (Primitive::Less, &[value, own][..], sides)
        }
        Datum::Variant(case, _) => (Primitive::IsCase(case), &[value][..], [kept, changed]),
        _ => (Primitive::Equal, &[value, own][..], [kept, changed]),
    };
    let condition = ir.apply(test, operands, span);
    ir.select(condition, sides, span)
}
