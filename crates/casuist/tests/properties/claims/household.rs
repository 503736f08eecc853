//! The claims about one household: its schedule, and the nearest solution.

use std::time::Instant;

use casuist_analysis::{
    Axis, Part, PieceResult, Standing, Strategy, nearest, parts_named, with_values,
};
use casuist_core::frontend::Framing;
use casuist_core::ir::Program;
use casuist_core::{Datum, Number, Shape};
use casuist_machine::{Interpreter, Stop};

use super::oracle::Oracle;
use crate::harness::Tally;

/// How far each way every value is tried.
const REACH: i64 = 160;

/// A household, with an amount or integer of it.
fn household(oracle: &Oracle) -> Option<(&[Datum], Part, i64)> {
    let mut rng = fastrand::Rng::with_seed(oracle.seed);
    let inputs = &rng.choice(oracle.runs.iter().step_by(2).collect::<Vec<_>>())?.inputs;
    let mut parts = parts_named(&oracle.program.signature, inputs, None).unwrap();
    parts.retain(|part| matches!(part.shape, Shape::Integer | Shape::Money));
    let part = rng.choice(parts)?;
    let Datum::Number(own) = &part.value else { return None };
    Some((inputs, part.clone(), own.to_i64()?))
}

fn runner<'a>(
    program: &'a Program,
    inputs: &'a [Datum],
    part: &'a Part,
) -> impl FnMut(i64) -> Result<Datum, Stop> {
    let mut interpreter = Interpreter::with_assumptions(program);
    move |x| interpreter.run(&with_values(inputs, std::slice::from_ref(part), &[Datum::integer(x)]))
}

pub fn test_schedule(oracle: &Oracle, tally: &mut Tally) {
    let Some(((name, _), (inputs, part, own))) = oracle.law.numbers.last().zip(household(oracle))
    else {
        return;
    };
    let [program, real] =
        oracle.framed(Framing { objective: Some(name.clone()), ..Framing::default() });
    let (last, options) = (program.signature.outputs.len() - 1, oracle.options(Strategy::Auto));
    let axis = Axis { program: &program, inputs, part: &part, output: &[last] };
    let range = [own - REACH, own + REACH].map(Number::integer);
    let schedule =
        axis.schedule(&range, Instant::now() + options.timeout, &options.monitor).unwrap();
    let mut run = runner(&real, inputs, &part);
    let number = |ending: Result<Datum, Stop>| match ending {
        Ok(Datum::Record(outputs)) => outputs[last].clone(),
        other => panic!("{other:?} is no result, along {part:?} of {inputs:?}"),
    };
    let mut next = own - REACH;
    for piece in &schedule.pieces {
        let [from, to] = piece.range.each_ref().map(|it| it.to_i64().unwrap());
        assert!(from == next && from <= to, "{schedule:?}");
        next = to + 1;
        let is_settled = !matches!(piece.result, PieceResult::Unsettled(_));
        tally.note(if is_settled { "schedule: piece" } else { "schedule: unknown" });
        for x in (from..=to).filter(|_| is_settled) {
            let is_right = match (&piece.result, run(x)) {
                (PieceResult::Values(it), ending) => {
                    let Datum::Number(value) = number(ending) else { panic!("a number") };
                    let line = &it.start + &(&it.slope * &(x - from).into());
                    (&value - &line).abs() <= it.error
                        && (x > from || value == it.start)
                        && (x < to || value == it.end)
                }
                (PieceResult::Fails(fault), Err(Stop::Failed(failure))) => {
                    fault.kind == failure.kind
                }
                (PieceResult::Excluded, Err(Stop::Excluded)) => true,
                _ => false,
            };
            assert!(is_right, "{piece:?} is wrong at {x}, along {part:?} of {inputs:?}");
        }
    }
    assert_eq!(next, own + REACH + 1);
    for jump in &schedule.jumps {
        tally.note("schedule: jump");
        let at = jump.at.to_i64().unwrap();
        assert_eq!(
            [at - 1, at].map(|x| number(run(x))),
            [&jump.before, &jump.after].map(|it| Datum::Number(it.clone()))
        );
    }
}

pub fn test_nearest(oracle: &Oracle, tally: &mut Tally) {
    let Some(((name, ty), (inputs, part, own))) = oracle.law.numbers.last().zip(household(oracle))
    else {
        return;
    };
    let relation = ["=", "<", ">="][oracle.seed as usize / 3 % 3];
    let wanted = format!("{name} {relation} {}", if ty == "money" { "$1.50" } else { "2" });
    let [program, real] = oracle.framed(Framing {
        ensure: vec![wanted.clone()],
        is_inverted: true,
        ..Framing::default()
    });
    let options = oracle.options(Strategy::Auto);
    let mut run = runner(&real, inputs, &part);
    let Ok((report, _)) = nearest(&program, (inputs, std::slice::from_ref(&part)), 1, &options)
    else {
        assert!((own - REACH..own + REACH).all(|x| matches!(run(x), Err(Stop::Excluded))));
        return tally.note("nearest: no input");
    };
    for solution in &report.solutions {
        assert!(
            Interpreter::with_assumptions(&real).run(&solution.case.inputs).is_ok(),
            "`{wanted}` does not replay"
        );
    }
    let least = match report.optimum.as_ref().map(|it| (&it.standing, &it.value)) {
        Some((Standing::Proved(proof), Datum::Number(least))) if !proof.is_bounded() => {
            tally.note("nearest: least");
            let least = least.to_i64().unwrap();
            assert!(
                run(own - least).is_ok() || run(own + least).is_ok(),
                "`{wanted}` is not {least} away"
            );
            least.min(REACH)
        }
        None if report.outcome.is_complete() && report.outcome.conditions().bounds.is_empty() => {
            tally.note("nearest: none");
            REACH
        }
        _ => return tally.note("nearest: unknown"),
    };
    for x in own - least + 1..own + least {
        assert!(run(x).is_err(), "{x} meets `{wanted}`, for {part:?} of {inputs:?}");
    }
}
