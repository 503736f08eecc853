//! How each output of one run came about.

use std::collections::{BTreeMap, BTreeSet};

use casuist_core::ir::{Atom, BlockId, FunctionId, LoopKind, Op, PointId, Primitive};
use casuist_core::ir::{Program, RuleId, Slot, VariableId};
use casuist_core::{Datum, Location, Shape};
use casuist_machine::{Interpreter, Observation};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rules::{Rank, outcomes_of_rules, ranks_by_variable};
use crate::{Case, Runner};

/// A variable that is computed for each member of a long list shows no more.
const MOST_VALUES: usize = 20;

#[derive(Clone, Debug)]
pub struct Derivation {
    /// One for each variable whose rules the run tried, in the order of evaluation.
    pub steps: Vec<Step>,
    /// For each output, the steps that it comes from directly. Empty if the run failed.
    pub outputs: Vec<Vec<usize>>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub variable: String,
    pub shape: Shape,
    /// The first distinct values that it took. For a function, its results.
    pub values: Vec<Datum>,
    /// More than one in a conflict, or where the variable was computed several times.
    pub applied: Vec<Applied>,
    /// The rules whose condition was false every time.
    pub not_applicable: Vec<Location>,
    /// The steps that its rules read.
    pub uses: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Applied {
    pub rule: Location,
    /// The rules that it is an exception to, nearest first.
    pub overrides: Vec<Location>,
}

pub fn derive(program: &Program, case: &Case) -> Derivation {
    let mut interpreter = Interpreter::new(program);
    interpreter.keep_trace();
    interpreter.run_with_calls(&case.inputs, Runner::new(program).calls_of(case).into());
    let mut values = BTreeMap::<VariableId, Vec<Datum>>::new();
    for observation in interpreter.trace() {
        let Observation::Read { variable, value } = observation else { continue };
        let known = values.entry(*variable).or_default();
        if known.len() < MOST_VALUES {
            let value = value.to_datum();
            known.extend((!known.contains(&value)).then_some(value));
        }
    }
    let (mut order, mut tried) = (Vec::new(), BTreeMap::<_, BTreeMap<RuleId, bool>>::new());
    for (rule, applies) in outcomes_of_rules(program, interpreter.trace()) {
        let variable = program[rule].variable;
        if program.is_users(program[rule].span) {
            order.extend((!tried.contains_key(&variable)).then_some(variable));
            *tried.entry(variable).or_default().entry(rule).or_default() |= applies;
        }
    }
    let mut flow = Flow::new(program, interpreter.trace());
    let outputs = flow.outputs();
    let steps_of = |variables: &Reads| -> Vec<usize> {
        (0..order.len()).filter(|&step| variables.contains(&order[step])).collect()
    };
    let ranks = ranks_by_variable(program);
    let locate = |rule: RuleId| program.sources.locate(program[rule].span);
    let step = |variable: &VariableId| {
        let mut rules: Vec<_> = tried[variable].iter().map(|(&rule, &did)| (rule, did)).collect();
        rules.sort_by_key(|&(rule, _)| program[rule].span);
        let applied = |&(rule, _): &(RuleId, bool)| {
            let above = ranks.get(variable).and_then(|ranks| overridden(ranks, rule));
            let overrides = above.into_iter().flatten().map(locate).collect();
            Applied { rule: locate(rule), overrides }
        };
        let mut uses = flow.uses.get(variable).cloned().unwrap_or_default();
        uses.remove(variable);
        Step {
            variable: program[*variable].name.clone(),
            shape: program[*variable].shape.clone(),
            values: values.get(variable).cloned().unwrap_or_default(),
            applied: rules.iter().filter(|(_, did)| *did).map(applied).collect(),
            not_applicable: rules.iter().filter(|(_, did)| !did).map(|r| locate(r.0)).collect(),
            uses: steps_of(&uses),
        }
    };
    let outputs = outputs.iter().filter(|_| case.outcome.is_ok()).map(steps_of).collect();
    Derivation { steps: order.iter().map(step).collect(), outputs }
}

fn overridden(ranks: &[Rank<RuleId>], rule: RuleId) -> Option<Vec<RuleId>> {
    ranks.iter().find_map(|rank| match rank.rules.contains(&rule) {
        true => Some(Vec::new()),
        false => Some([overridden(&rank.exceptions, rule)?, rank.rules.clone()].concat()),
    })
}

type Reads = BTreeSet<VariableId>;

/// Which variables each value is made from, along the sides that a run took.
struct Flow<'p> {
    program: &'p Program,
    taken: FxHashSet<(PointId, u32)>,
    results: FxHashMap<FunctionId, Reads>,
    uses: BTreeMap<VariableId, Reads>,
}

#[derive(Default)]
struct Environment {
    slots: FxHashMap<Slot, Reads>,
    captures: Vec<Reads>,
}

impl<'p> Flow<'p> {
    fn new(program: &'p Program, trace: &[Observation]) -> Flow<'p> {
        let taken = trace.iter().filter_map(|observation| match observation {
            Observation::Took { point, side, .. } => Some((*point, *side)),
            _ => None,
        });
        let (results, uses) = Default::default();
        Flow { program, taken: taken.collect(), results, uses }
    }

    fn outputs(&mut self) -> Vec<Reads> {
        let (program, mut frame) = (self.program, Environment::default());
        let body = program[program.main].body;
        let all = self.block(body, &mut frame);
        let gives_result = |&id: &PointId| Atom::Local(program[id].slot) == program[body].result;
        match program.points_of(body).rfind(gives_result).map(|id| &program[id].op) {
            Some(Op::Primitive(Primitive::Record, parts)) => {
                parts.iter().map(|&part| self.atom(part, &frame)).collect()
            }
            _ => vec![all; program.signature.outputs.len()],
        }
    }

    fn function(&mut self, function: FunctionId, captures: Vec<Reads>) -> Reads {
        if let Some(known) = self.results.get(&function) {
            return known.clone();
        }
        // A recursive call adds nothing.
        self.results.insert(function, Reads::new());
        let mut frame = Environment { captures, ..Environment::default() };
        let result = self.block(self.program[function].body, &mut frame);
        self.results.insert(function, result.clone());
        result
    }

    fn atom(&mut self, atom: Atom, frame: &Environment) -> Reads {
        match atom {
            Atom::Local(slot) => frame.slots.get(&slot).cloned().unwrap_or_default(),
            Atom::Captured(at) => frame.captures.get(at as usize).cloned().unwrap_or_default(),
            Atom::Function(function) => self.function(function, Vec::new()),
            _ => Reads::new(),
        }
    }

    fn block(&mut self, block: BlockId, frame: &mut Environment) -> Reads {
        for point in self.program.points_of(block) {
            let reads = self.point(point, frame);
            frame.slots.insert(self.program[point].slot, reads);
        }
        self.atom(self.program[block].result, frame)
    }

    fn point(&mut self, id: PointId, frame: &mut Environment) -> Reads {
        let point = &self.program[id];
        let operands: Vec<Reads> = point.op.atoms().iter().map(|&a| self.atom(a, frame)).collect();
        let binders = match &point.op {
            Op::Assume { .. } | Op::Repeat { .. } => return Reads::new(),
            Op::Closure { function, .. } => return self.function(*function, operands),
            Op::Match { arms, .. } => arms.iter().filter_map(|arm| arm.binder).collect(),
            Op::Loop { element, kind: LoopKind::Fold { accumulator, .. }, .. } => {
                vec![*element, *accumulator]
            }
            Op::Loop { element, .. } => vec![*element],
            _ => Vec::new(),
        };
        let mut reads: Reads = operands.into_iter().flatten().collect();
        frame.slots.extend(binders.into_iter().map(|slot| (slot, reads.clone())));
        let is_observed = matches!(point.op, Op::If { .. } | Op::Match { .. } | Op::Rule { .. });
        for (side, block) in (0..).zip(point.op.blocks()) {
            if !(point.written && is_observed) || self.taken.contains(&(id, side)) {
                reads.extend(self.block(block, frame));
            }
        }
        let Op::Rule { rule, .. } = point.op else { return reads };
        let variable = self.program[rule].variable;
        if self.taken.contains(&(id, 0)) || self.taken.contains(&(id, 1)) {
            self.uses.entry(variable).or_default().extend(reads);
        }
        Reads::from([variable])
    }
}
