//! A program means the same to the interpreter, as a formula, and to the solver.

use std::time::{Duration, Instant};

use casuist_core::ir::{DateRounding, Op, Primitive, Program};
use casuist_core::{Datum, Number};
use casuist_machine::{Decoder, Hazard, Interpreter, ListBounds, Scalar, Stop, TermContext, Value};
use casuist_search::merge::{Formula, Prover};
use casuist_search::{Monitor, Problem, Unknowns};
use casuist_smt::{Answer, Domain, Effort, Evaluator, Term};
use fastrand::Rng;

use crate::expressions::{RISKY, USUAL};
use crate::harness::{Loaded, SOLVERS, Tally, for_each_law};
use crate::laws;
use crate::values::awkward;

const LONGEST: usize = 3;
const INPUTS_PER_LAW: usize = 30;

/// All that the Catala front end emits.
const PRIMITIVES: &[Primitive] = {
    use DateRounding::*;
    use Primitive::*;
    &[
        Not,
        And,
        Or,
        Xor,
        Add,
        Subtract,
        Multiply,
        Divide,
        Negate,
        Round,
        Truncate,
        Floor,
        PowerOfTen,
        Equal,
        NotEqual,
        Less,
        LessOrEqual,
        Greater,
        GreaterOrEqual,
        Record,
        Field(0),
        Field(1),
        Variant(1),
        IsCase(1),
        Duration,
        AddDurations,
        NegateDuration,
        ScaleDuration,
        DivideDurations,
        AddToDate(Down),
        AddToDate(Up),
        AddToDate(Ambiguous),
        DateFromParts,
        DateParts,
        List,
        Length,
        Append,
        Zip,
        Reverse,
        Nth,
        RemoveNth,
        Range,
        Maximum,
        Minimum,
        Sort { descending: false },
        Sort { descending: true },
    ]
};

#[test]
fn every_primitive_has_one_meaning() {
    let forms = [USUAL, RISKY].concat();
    let draft = |seed: u64| laws::of_one_form(seed, forms[seed as usize % forms.len()]);
    let tally = for_each_law(forms.len() as u64, draft, compare_meanings);
    PRIMITIVES.iter().for_each(|primitive| tally.expect(&format!("{primitive:?}"), 0));
    tally.expect("value", 2000);
    tally.expect("failure", 100);
    tally.expect("refuted by the solver's process", 50);
    tally.expect("met by the solver's process", 5);
}

#[test]
fn whole_laws_have_one_meaning() {
    let tally = for_each_law(40, laws::wide, compare_meanings);
    tally.expect("value", 1000);
    tally.expect("failure", 300);
    tally.expect("refuted by the solver's process", 50);
}

fn compare_meanings(seed: u64, Loaded { program, .. }: &Loaded, tally: &mut Tally) {
    let (mut rng, monitor) = (Rng::with_seed(seed), Monitor::default());
    let deadline = Instant::now() + Duration::from_secs(60);
    let problem = Problem {
        program,
        fixed: &[],
        start: &[],
        calls_outputs: false,
        solvers: &SOLVERS,
        deadline,
        jobs: 1,
        monitor: &monitor,
    };
    let bounds = ListBounds::at_most(LONGEST as u32);
    let mut cx = TermContext::new(bounds);
    let unknowns = Unknowns::new(&mut cx, &problem, false);
    let formula = Formula::new(&mut cx, &problem, &unknowns).unwrap();
    for round in 1..=INPUTS_PER_LAW {
        let inputs = program.signature.inputs.iter();
        let start: Vec<_> = inputs.map(|input| awkward(&mut rng, &input.shape, LONGEST)).collect();
        let mut prover = Prover::new(cx, &Problem { start: &start, ..problem }, &unknowns);
        let (terms, mut evaluator) = (&prover.cx.terms, Evaluator::new(prover.base().clone()));
        let inputs =
            unknowns.candidate(&problem, terms, &mut evaluator, &formula.applications).inputs;
        assert!(
            inputs.iter().zip(&start).all(|(read, set)| set.as_ref().is_none_or(|set| set == read))
        );
        let mut decoder =
            Decoder { terms, evaluator: &mut evaluator, applications: &formula.applications };
        tally.note(compare_with_a_run(program, &formula, &mut decoder, &inputs));
        if round == INPUTS_PER_LAW {
            compare_with_the_solver(&formula, &mut prover, &mut evaluator, tally);
        }
        cx = prover.cx;
    }
    for point in &program.points {
        if let Op::Primitive(primitive, _) = &point.op {
            tally.note(&format!("{primitive:?}"));
        }
    }
}

fn compare_with_a_run(
    program: &Program,
    formula: &Formula,
    decoder: &mut Decoder,
    inputs: &[Datum],
) -> &'static str {
    let concrete = Interpreter::with_assumptions(program).run(inputs);
    let mut holds = |term| decoder.evaluator.holds(decoder.terms, term);
    let is_accepted = formula.accepted.iter().all(|&term| holds(term));
    let first_hazard = formula.hazards.iter().find(|guarded| holds(guarded.condition));
    match (first_hazard.map(|guarded| &guarded.hazard), concrete) {
        (_, Err(Stop::Excluded)) if !is_accepted => "excluded",
        (Some(Hazard::Fails(site)), Err(Stop::Failed(failure))) if is_accepted => {
            assert_eq!(site.failure(holds), failure, "for {inputs:?}");
            "failure"
        }
        (None, Ok(outputs)) if is_accepted => {
            assert_eq!(decoder.datum(&formula.results[0]), outputs, "for {inputs:?}");
            "value"
        }
        (Some(Hazard::TooLong(_) | Hazard::Unknown(_)), _) => "not followed",
        (hazard, concrete) => {
            panic!("{hazard:?} against {concrete:?}, accepted: {is_accepted}, for {inputs:?}")
        }
    }
}

/// With its unknowns pinned, the formula can have the values just compared with a run, and no others.
fn compare_with_the_solver(
    formula: &Formula,
    prover: &mut Prover,
    evaluator: &mut Evaluator,
    tally: &mut Tally,
) {
    let mut parts: Vec<Term> = formula.hazards.iter().map(|guarded| guarded.condition).collect();
    formula.results.iter().for_each(|result| collect_terms(result, &mut parts));
    let cx = &mut prover.cx;
    let facts: Vec<Term> = parts.iter().map(|&part| has_its_value(cx, evaluator, part)).collect();
    let expected = cx.terms.all(&facts);
    let unknowns = cx.terms.support(expected);
    let pins: Vec<Term> =
        unknowns.iter().flat_map(|&unknown| pin(cx, evaluator, unknown)).collect();
    for (goal, can_hold, what) in [(!expected, false, "refuted"), (expected, true, "met")] {
        let (goals, calls) = ([&pins[..], &[goal]].concat(), prover.stats().process_calls);
        match prover.roughly(Effort::Low, |prover| prover.find(&goals)) {
            Answer::Undecided(_) => tally.note("undecided"),
            answer => {
                assert_eq!(
                    matches!(answer, Answer::Possible(_)),
                    can_hold,
                    "for {:?}",
                    evaluator.model()
                );
                if prover.stats().process_calls > calls {
                    tally.note(&format!("{what} by the solver's process"));
                }
            }
        }
    }
}

fn has_its_value(cx: &mut TermContext, evaluator: &mut Evaluator, term: Term) -> Term {
    let terms = &mut cx.terms;
    if term.as_bool().is_some() || terms.node(term).is_boolean() {
        return term.signed(evaluator.holds(terms, term));
    }
    let value = evaluator.number(terms, term);
    let value = terms.number(value);
    terms.equal(term, value)
}

/// Two equations, with a second unknown, that neither simplifying nor nudging a model solves.
fn pin(cx: &mut TermContext, evaluator: &mut Evaluator, unknown: Term) -> Vec<Term> {
    if cx.terms.node(unknown).is_boolean() {
        return vec![has_its_value(cx, evaluator, unknown)];
    }
    let helper = cx.fresh(Domain::Integer);
    evaluator.set(cx.terms.as_unknown(helper).unwrap(), 1009.into());
    let equation = |(a, b): (i64, i64)| {
        let sum = cx.terms.sum(&[(a.into(), unknown), (b.into(), helper)], Number::ZERO);
        has_its_value(cx, evaluator, sum)
    };
    [(2, 7), (3, 11)].map(equation).into()
}

fn collect_terms(value: &Value, terms: &mut Vec<Term>) {
    let term = |scalar: &Scalar| if let Scalar::Term(term) = scalar { Some(*term) } else { None };
    let parts: Vec<&Value> = match value {
        Value::Bool(holds) => return terms.push(*holds),
        Value::Number(number) => return terms.extend(term(number)),
        Value::Duration(parts) => return terms.extend(parts.iter().filter_map(term)),
        Value::Record(fields) => fields.iter().collect(),
        Value::Variant(variant) => {
            terms.extend(term(&variant.case));
            variant.payloads.iter().map(|(_, payload)| payload).collect()
        }
        Value::List(list) => {
            terms.extend(list.items.iter().map(|item| item.present).chain(term(&list.length)));
            list.items.iter().map(|item| &item.value).collect()
        }
        _ => return,
    };
    parts.into_iter().for_each(|part| collect_terms(part, terms));
}
