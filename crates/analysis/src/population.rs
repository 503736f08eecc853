//! Running many inputs through one program.
//!
//! The merged formula is the machine specialised to that program, so it is compiled and run in
//! the machine's place. A row that fails, overflows a word or has a longer list goes to the
//! machine, which also checks a sample of the others.

mod layout;

use std::time::{Duration, Instant};

use casuist_core::Datum;
use casuist_core::ir::Program;
use casuist_machine::{ListBounds, TermContext};
use casuist_search::merge::Formula;
use casuist_search::{Monitor, Problem, Unknowns};
use casuist_smt::{Batch, Compiled, Compiler, Rows, Slot, Solvers};

use crate::{Error, Fault, Runner};
use layout::{Builder, Layout};

/// The machine runs one in so many of the compiled rows too.
const SAMPLE: u64 = 8192;
/// A program that takes longer to merge is left to the machine.
const MERGE_TIME: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub enum Ending {
    Outputs(Vec<Datum>),
    Fails(Box<Fault>),
    /// As when it needs an external function that has no implementation.
    Stuck(String),
}

/// A program, compiled for lists up to some length.
pub struct Specialised {
    compiled: Compiled,
    inputs: Vec<Layout>,
    succeeds: Slot,
    outputs: Layout,
}

pub struct RowRunner<'p> {
    machine: Runner<'p>,
    specialised: Option<(&'p Specialised, Batch<'p>)>,
    /// How many rows the compiled formula has answered.
    pub compiled_rows: u64,
}

/// The length of the longest list within.
pub fn longest_list(data: &[Datum]) -> usize {
    let within = |datum: &Datum| match datum {
        Datum::List(items) => items.len().max(longest_list(items)),
        Datum::Record(fields) => longest_list(fields),
        Datum::Variant(_, Some(payload)) => longest_list(std::slice::from_ref(payload)),
        _ => 0,
    };
    data.iter().map(within).max().unwrap_or(0)
}

impl Specialised {
    /// `None` if the program cannot be merged.
    pub fn new(program: &Program, longest_list: u32, monitor: &Monitor) -> Option<Specialised> {
        // No query is made.
        let (solvers, deadline) =
            (Solvers::new(Vec::new(), None).into(), Instant::now() + MERGE_TIME);
        let problem = Problem {
            program,
            fixed: &[],
            start: &[],
            calls_outputs: false,
            solvers: &solvers,
            deadline,
            jobs: 1,
            monitor,
        };
        let mut cx = TermContext::new(ListBounds::at_most(longest_list));
        let unknowns = Unknowns::new(&mut cx, &problem, true);
        let formula = Formula::new(&mut cx, &problem, &unknowns).ok()?;
        let mut compiler = Compiler::default();
        let mut builder = Builder { cx: &mut cx, compiler: &mut compiler, is_input: true };
        let inputs = unknowns.inputs.iter().map(|input| builder.layout(input)).collect();
        builder.is_input = false;
        let outputs = builder.layout(formula.results.first()?);
        let fails = formula.any_hazard(&mut cx.terms, formula.hazards.len(), |_| true);
        let succeeds = cx.terms.all(&[&formula.accepted[..], &[!fails]].concat());
        let succeeds = compiler.compile(&mut cx.terms, succeeds);
        Some(Specialised { compiled: compiler.finish(), inputs, succeeds, outputs })
    }

    /// Gives the rows whose outputs can be read from the batch.
    fn run(&self, batch: &mut Batch, rows: &[&[Datum]]) -> Rows {
        batch.clear();
        let mut given = 0;
        for (row, inputs) in rows.iter().enumerate() {
            let fits =
                self.inputs.iter().zip(*inputs).all(|(layout, it)| layout.set(batch, row, it));
            given |= Rows::from(fits) << row;
        }
        let succeeding = batch.truth(self.succeeds, given);
        self.outputs.compute(batch, succeeding);
        succeeding & !batch.unfit()
    }
}

impl<'p> RowRunner<'p> {
    /// Rows go best in groups of so many.
    pub const GROUP: usize = Batch::ROWS;

    pub fn new(program: &'p Program, specialised: Option<&'p Specialised>) -> RowRunner<'p> {
        let specialised = specialised.map(|it| (it, Batch::new(&it.compiled)));
        RowRunner { machine: Runner::new(program), specialised, compiled_rows: 0 }
    }

    pub fn run(&mut self, rows: &[&[Datum]]) -> Vec<Ending> {
        let mut endings = Vec::with_capacity(rows.len());
        for group in rows.chunks(RowRunner::GROUP) {
            let done = self.specialised.as_mut().map_or(0, |(it, batch)| it.run(batch, group));
            for (row, inputs) in group.iter().enumerate() {
                let compiled = self.specialised.as_mut().filter(|_| done >> row & 1 == 1);
                let Some(Datum::Record(outputs)) =
                    compiled.and_then(|(it, batch)| it.outputs.get(batch, row))
                else {
                    endings.push(self.on_the_machine(inputs));
                    continue;
                };
                if self.compiled_rows.is_multiple_of(SAMPLE) {
                    let own = self.on_the_machine(inputs);
                    let agrees = matches!(&own, Ending::Outputs(own) if *own == outputs);
                    assert!(
                        agrees,
                        "the compiled formula gives {outputs:?} for {inputs:?}, and the machine {own:?}"
                    );
                }
                self.compiled_rows += 1;
                endings.push(Ending::Outputs(outputs));
            }
        }
        endings
    }

    fn on_the_machine(&mut self, inputs: &[Datum]) -> Ending {
        match self.machine.run(inputs, &[]).map(|case| case.outcome.clone()) {
            Ok(Ok(outputs)) => Ending::Outputs(outputs),
            Ok(Err(fault)) => Ending::Fails(fault.into()),
            Err(Error::Undecided(why)) => Ending::Stuck(why.message),
            Err(other) => Ending::Stuck(other.to_string()),
        }
    }
}
