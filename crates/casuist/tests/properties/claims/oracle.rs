//! A law as the searches see it, and as brute force runs it: with one behaviour of its externals.

use std::collections::BTreeSet;

use casuist_analysis::{Assumed, Bound, Case, Conditions, Options, Runner, Strategy, When};
use casuist_catala::Catala;
use casuist_core::frontend::{
    AssertionPolicy, ExternalModule, Framing, Implementation, Language, LoadOptions, Totality, Unit,
};
use casuist_core::ir::{Input, Op, Program};
use casuist_core::{Datum, FailureKind, FunctionTable, Location, Number, Shape};
use casuist_machine::{Interpreter, Observation, OutputCall, Stop, Value};
use casuist_search::function_outputs;
use fastrand::Rng;

use super::laws::{self, Law};
use crate::brute_force::{Side, side_taken, sites};
use crate::harness::{LONGEST, options};

/// A law's inputs are sampled, since a list alone has thousands of values.
const SAMPLE: usize = 160;
const NEIGHBOURS: usize = 24;
const LONGEST_TRIED: usize = LONGEST + 6;
const ARGUMENTS: [i64; 4] = [-1, 0, 1, 3];

pub type Calls = Vec<(String, Vec<Datum>)>;
pub type Ending = Result<Datum, FailureKind>;

pub struct Oracle {
    pub seed: u64,
    pub law: Law,
    /// For the searches.
    pub program: Program,
    /// With the stand-in.
    pub real: Program,
    pub fixed: Vec<Option<Datum>>,
    pub runs: Vec<Run>,
    units: [Box<dyn Unit>; 2],
}

/// One input, with each function output applied to a few arguments.
pub struct Run {
    pub inputs: Vec<Datum>,
    pub is_accepted: bool,
    pub outcome: Result<Vec<Datum>, FailureKind>,
    pub calls: Vec<Ending>,
    /// Where the entry or a call fails.
    pub sites: BTreeSet<String>,
    /// A rule that a twin keeps from being tried is taken to apply too.
    pub sides: BTreeSet<Side>,
}

impl Oracle {
    pub fn new(seed: u64, amendment: Option<u32>) -> Oracle {
        Oracle::of(seed, laws::draft(seed, amendment))
    }

    pub fn of(seed: u64, law: Law) -> Oracle {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            std::fs::write(folder.path().join(name), text).unwrap();
            folder.path().join(name)
        };
        std::fs::create_dir(folder.path().join("real")).unwrap();
        write("reg.catala_en", laws::EXTERNAL);
        let stand_in = Implementation::StandIn(write("real/reg.catala_en", &laws::stand_in(seed)));
        let path = write("law.catala_en", &law.text);
        let units = [None, Some(stand_in)].map(|implementation| {
            let module = ExternalModule { implementation, total: Totality::All };
            let externals = law.text.contains("Using Reg").then(|| ("Reg".to_owned(), module));
            let options = LoadOptions {
                externals: externals.into_iter().collect(),
                ..LoadOptions::default()
            };
            Catala.load(&path, &options).expect("the law is well typed")
        });
        let framing = Framing { assume: law.assume.clone(), ..Framing::default() };
        let [program, real] = units.each_ref().map(|unit| lower(&**unit, &framing));
        let mut rng = Rng::with_seed(seed);
        let inputs = &program.signature.inputs;
        let value = |(index, input): (usize, &Input)| {
            (law.fixed == Some(index)).then(|| any_value(&mut rng, &input.shape, LONGEST))
        };
        let fixed: Vec<Option<Datum>> = inputs.iter().enumerate().map(value).collect();
        let mut sample: Vec<Vec<Datum>> = Vec::new();
        for round in 0..SAMPLE {
            let longest = if round % 2 == 0 { LONGEST } else { LONGEST_TRIED };
            let values = inputs.iter().zip(&fixed).map(|(input, fixed)| {
                let fixed = fixed.clone().filter(|_| round % 4 != 3);
                fixed.unwrap_or_else(|| any_value(&mut rng, &input.shape, longest))
            });
            sample.push(values.collect());
        }
        let runs = run_all(&real, &sample);
        Oracle { seed, law, program, real, fixed, runs, units }
    }

    pub fn options(&self, strategy: Strategy) -> Options {
        // Without a bound of the user's, lists are tried to five elements.
        let max_list = (!self.seed.is_multiple_of(7)).then_some(LONGEST as u32);
        // Few laws need longer, and each that does is counted as `unknown`.
        let (fixed, timeout) = (self.fixed.clone(), std::time::Duration::from_secs(2));
        Options { fixed, timeout, max_list, seed: self.seed, ..options(strategy, 1) }
    }

    /// For the searches, and with the stand-in.
    pub fn framed(&self, framing: Framing) -> [Program; 2] {
        let framing =
            Framing { assume: [&self.law.assume[..], &framing.assume].concat(), ..framing };
        self.units.each_ref().map(|unit| lower(&**unit, &framing))
    }

    /// For the searches: two runs, with `inputs` a program of `pairing`.
    pub fn paired(&self, inputs: &Program, framing: &Framing) -> Program {
        let unit = &self.units[0];
        unit.lower_pair(unit.entries().len() - 1, inputs, [&self.program; 2], framing).unwrap()
    }

    /// Whether a claim with these conditions speaks of the input.
    pub fn is_within(&self, conditions: &Conditions, inputs: &[Datum]) -> bool {
        let index =
            |name: &String| self.program.signature.inputs.iter().position(|it| it.name == *name);
        let keeps_to = |assumed: &Assumed| match assumed {
            Assumed::FixedInput(name) => {
                index(name).is_some_and(|at| self.fixed[at].as_ref() == Some(&inputs[at]))
            }
            _ => true,
        };
        let fits = |bound: &Bound| match bound {
            Bound::List { name, length } => index(name).is_some_and(
                |at| matches!(&inputs[at], Datum::List(it) if it.len() <= *length as usize),
            ),
            Bound::ExactNumbers => false,
        };
        conditions.assumed.iter().all(keeps_to) && conditions.bounds.iter().all(fits)
    }

    pub fn runs_within(&self, conditions: &Conditions) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(|run| run.is_accepted && self.is_within(conditions, &run.inputs))
    }

    /// The sample and the case's neighbours that meet the preconditions, each with whether it
    /// meets the condition as the user would pass it on. A `when` has no bounds.
    pub fn sort_by(
        &self,
        when: &When,
        conditions: &Conditions,
        case: &Case,
    ) -> Vec<(Vec<Datum>, bool)> {
        let text = self.units[0].show_condition(&self.program.signature, when.condition());
        let narrowed = lower(
            &*self.units[1],
            &Framing {
                assume: vec![text.clone()],
                assertions: AssertionPolicy::Check,
                ..Framing::default()
            },
        );
        let (mut wide, mut narrow) =
            (Interpreter::with_assumptions(&self.real), Interpreter::with_assumptions(&narrowed));
        let conditions = Conditions { bounds: BTreeSet::new(), ..conditions.clone() };
        let mut rng = Rng::with_seed(self.seed);
        let neighbours = (0..NEIGHBOURS).map(|_| {
            let index = rng.usize(..case.inputs.len());
            self.varied(&mut rng, &case.inputs, |it| it == index)
        });
        let all = self.runs.iter().map(|run| run.inputs.clone()).chain(neighbours);
        let all = [case.inputs.clone()].into_iter().chain(all);
        all.filter(|inputs| {
            self.is_within(&conditions, inputs) && !matches!(wide.run(inputs), Err(Stop::Excluded))
        })
        .map(|inputs| {
            let meets = !matches!(narrow.run(&inputs), Err(Stop::Excluded));
            (inputs, meets)
        })
        .collect()
    }

    /// As [`Oracle::sort_by`], for a case that must meet the condition.
    pub fn sorted_by(
        &self,
        when: &When,
        conditions: &Conditions,
        case: &Case,
    ) -> Vec<(Vec<Datum>, bool)> {
        let sorted = self.sort_by(when, conditions, case);
        assert_eq!(sorted[0], (case.inputs.clone(), true), "{when:?} excludes its own case");
        sorted
    }

    /// The inputs with other values for all that are said not to matter. None if all matter.
    pub fn variations(&self, inputs: &[Datum], matter: &[usize]) -> Vec<Vec<Datum>> {
        let mut rng = Rng::with_seed(self.seed);
        let count = if matter.len() == inputs.len() { 0 } else { NEIGHBOURS };
        (0..count)
            .map(|_| self.varied(&mut rng, inputs, |index| !matter.contains(&index)))
            .collect()
    }

    fn varied(
        &self,
        rng: &mut Rng,
        inputs: &[Datum],
        is_varied: impl Fn(usize) -> bool,
    ) -> Vec<Datum> {
        let shapes = self.program.signature.inputs.iter().map(|input| &input.shape);
        let value = |(index, (shape, value)): (usize, (&Shape, &Datum))| {
            if is_varied(index) { any_value(rng, shape, LONGEST_TRIED) } else { value.clone() }
        };
        shapes.zip(inputs).enumerate().map(value).collect()
    }
}

fn lower(unit: &dyn Unit, framing: &Framing) -> Program {
    unit.lower(unit.entries().len() - 1, framing).expect("the expressions are well typed")
}

pub fn calls_of(case: &Case) -> Calls {
    case.calls.iter().map(|call| (call.function.clone(), call.arguments.clone())).collect()
}

pub fn applies(rule: &Location) -> Side {
    (rule.start, rule.end, "the rule applies".into())
}

pub fn run_all(program: &Program, sample: &[Vec<Datum>]) -> Vec<Run> {
    let outputs = function_outputs(&program.signature);
    let each =
        outputs.iter().flat_map(|it| ARGUMENTS.map(|z| (it.name.clone(), vec![Datum::integer(z)])));
    run_with(program, sample, &each.collect())
}

pub fn run_with(program: &Program, sample: &[Vec<Datum>], calls: &Calls) -> Vec<Run> {
    let (mut runner, mut tracer) = (Runner::new(program), Interpreter::new(program));
    let (mut screen, outputs) =
        (Interpreter::with_assumptions(program), function_outputs(&program.signature));
    tracer.keep_trace();
    let run = |inputs: &Vec<Datum>| {
        let case = runner.run(inputs, calls).unwrap();
        let of_calls = case.calls.iter().filter_map(|call| call.result.as_ref().err());
        let mut sides = BTreeSet::new();
        for call in calls.iter().map(Some).chain([None]) {
            let call = call.map(|(name, arguments)| OutputCall {
                fields: outputs.iter().find(|it| it.name == *name).unwrap().fields.clone(),
                arguments: arguments.iter().map(Value::from).collect(),
                guard: true.into(),
            });
            tracer.run_with_calls(inputs, call.into_iter().collect());
            sides.extend(tracer.trace().iter().filter_map(|seen| match seen {
                Observation::Took { point, .. }
                    if matches!(program[*point].op, Op::Repeat { .. }) =>
                {
                    Some(applies(&program.sources.locate(program[*point].span)))
                }
                _ => side_taken(program, seen),
            }));
        }
        Run {
            inputs: inputs.clone(),
            is_accepted: !matches!(screen.run(inputs), Err(Stop::Excluded)),
            outcome: case.outcome.clone().map_err(|fault| fault.kind),
            calls: case
                .calls
                .iter()
                .map(|call| call.result.clone().map_err(|fault| fault.kind))
                .collect(),
            sites: case
                .outcome
                .as_ref()
                .err()
                .into_iter()
                .chain(of_calls)
                .flat_map(sites)
                .collect(),
            sides,
        }
    };
    sample.iter().map(run).collect()
}

/// Often one of the constants that the laws compare with, or next to one.
fn any_value(rng: &mut Rng, shape: &Shape, longest: usize) -> Datum {
    match shape {
        Shape::Bool => Datum::Bool(rng.bool()),
        Shape::Integer => {
            Datum::integer(rng.choice([-3, -1, 0, 0, 1, 1, 2, 2, 3, 4, 12, 13]).unwrap())
        }
        Shape::Money => Datum::integer(
            rng.choice([-250, -1, 0, 0, 1, 25, 150, 10_000, 100_000, 300_001]).unwrap(),
        ),
        Shape::Decimal => Datum::Number(Number::fraction(rng.i64(-3..=5), 4)),
        Shape::List(element) => {
            // Lists of one value pass the tests that most lists fail.
            let usual = rng.bool().then(|| any_value(rng, element, longest));
            let positions = 0..rng.usize(..=longest);
            let value = |_| usual.clone().unwrap_or_else(|| any_value(rng, element, longest));
            Datum::List(positions.map(value).collect())
        }
        Shape::Record(_) => Datum::Record(
            shape.fields().iter().map(|it| any_value(rng, &it.shape, longest)).collect(),
        ),
        Shape::Optional(_) | Shape::Variant(_) => {
            let (case, payload) =
                rng.choice((0..).zip(shape.payloads()).collect::<Vec<_>>()).unwrap();
            Datum::Variant(case, payload.map(|shape| any_value(rng, shape, longest).into()))
        }
        Shape::Function(function) => {
            let rows = (0..=2)
                .map(|z| (vec![Datum::integer(z)], any_value(rng, &function.result, longest)))
                .collect();
            Datum::Table(
                FunctionTable { rows, default: any_value(rng, &function.result, longest) }.into(),
            )
        }
        _ => panic!("no input of these laws has the shape {shape:?}"),
    }
}
