//! A flow analysis (0-CFA with intervals): what each variable may hold in any call, which points
//! can run, and who may call whom.

use std::collections::BTreeSet;

use casuist_core::Number;
use casuist_core::ir::{BlockId, FunctionId, Kinds, PointId, Primitive, Tag};
use casuist_smt::Range;

use super::abstract_value::AbstractValue;
use super::layout::{Instruction, Layout, Name};
use super::value::Value;
use crate::Problem;

/// An interval that has grown so often is widened.
const EXACT_GROWTHS: u8 = 3;

#[derive(Clone, Default, PartialEq)]
struct Fact {
    value: AbstractValue,
    /// Each with the point that made it, if it captures anything.
    closures: BTreeSet<(FunctionId, Option<Name>)>,
    /// Each with the point that made it.
    data: BTreeSet<(Tag, Name)>,
}

impl From<AbstractValue> for Fact {
    fn from(value: AbstractValue) -> Fact {
        Fact { value, ..Fact::default() }
    }
}

impl Fact {
    fn of_closures(closures: impl IntoIterator<Item = (FunctionId, Option<Name>)>) -> Fact {
        let closures = BTreeSet::from_iter(closures);
        let kinds = if closures.is_empty() { Kinds::NONE } else { Kinds::FUNCTION };
        Fact { value: kinds.into(), closures, data: BTreeSet::new() }
    }

    fn absorb(&mut self, other: &Fact) {
        self.value = self.value.join(&other.value);
        self.closures.extend(&other.closures);
        self.data.extend(&other.data);
    }

    fn size(&self) -> (AbstractValue, usize) {
        (self.value.clone(), self.closures.len() + self.data.len())
    }
}

pub(super) struct Flow {
    /// By name. Empty for a step that never gives a value.
    facts: Vec<Fact>,
    /// By point.
    can_start: Vec<bool>,
    /// By function.
    callers: Vec<BTreeSet<PointId>>,
}

impl Flow {
    /// `None` if the search must stop first.
    pub(super) fn new(layout: &Layout, problem: &Problem) -> Option<Flow> {
        let program = layout.program;
        let mut analysis = Analysis {
            layout,
            flow: Flow {
                facts: vec![Fact::default(); layout.count()],
                can_start: vec![false; program.points.len()],
                callers: vec![BTreeSet::new(); program.functions.len()],
            },
            growths: vec![0; layout.count()],
            readers: vec![BTreeSet::new(); layout.count()],
            pending: [program.main].into(),
            current: program.main,
        };
        // Callees tend to come later than their callers, and had better settle first.
        while let Some(function) = analysis.pending.pop_last() {
            if problem.must_stop() {
                return None;
            }
            analysis.function(function);
        }
        Some(analysis.flow)
    }

    #[inline]
    pub(super) fn abstract_value_of(&self, name: impl Into<Name>) -> &AbstractValue {
        &self.facts[name.into().0 as usize].value
    }

    pub(super) fn can_start(&self, point: PointId) -> bool {
        self.can_start[point.0 as usize]
    }

    pub(super) fn callers(&self, function: FunctionId) -> impl Iterator<Item = PointId> {
        self.callers[function.0 as usize].iter().copied()
    }

    /// The functions that a variable may hold, some perhaps more than once.
    pub(super) fn functions(&self, name: Name) -> impl Iterator<Item = FunctionId> {
        self.facts[name.0 as usize].closures.iter().map(|(function, _)| *function)
    }
}

struct Analysis<'a> {
    layout: &'a Layout<'a>,
    flow: Flow,
    growths: Vec<u8>,
    /// By name: the other functions that must be gone through again when its fact grows.
    readers: Vec<BTreeSet<FunctionId>>,
    pending: BTreeSet<FunctionId>,
    current: FunctionId,
}

impl Analysis<'_> {
    fn function(&mut self, function: FunctionId) {
        self.current = function;
        for &name in &self.layout.header(function).derived {
            self.update(name);
        }
        self.block(self.layout.program[function].body);
    }

    fn block(&mut self, block: BlockId) -> &Fact {
        let end = self.layout.end(block);
        let gets_through = self.layout.program.points_of(block).all(|point| {
            self.flow.can_start[point.0 as usize] = true;
            self.update(point.into());
            !self.flow.abstract_value_of(point).is_empty()
        });
        if gets_through {
            self.update(end);
        }
        self.fact(end)
    }

    fn update(&mut self, name: Name) {
        let fact = self.transfer(name);
        self.grow(name, &fact);
    }

    fn transfer(&mut self, name: Name) -> Fact {
        let (layout, program) = (self.layout, self.layout.program);
        match *layout.step(name) {
            Instruction::Known(Value::Closure(function, _)) => {
                Fact::of_closures([(function, None)])
            }
            Instruction::Known(Value::Number(ref number)) => {
                AbstractValue::integers(number.known().map(Range::point).unwrap_or_default()).into()
            }
            Instruction::Known(ref value) => {
                let holds = value.truth().as_bool();
                AbstractValue::booleans(holds != Some(false), holds != Some(true)).into()
            }
            Instruction::Captured { own, index } => {
                let homes = self.fact(own).closures.iter().filter_map(|(_, home)| *home);
                self.read_all(homes.filter_map(|home| layout.operand(home, index)).collect())
            }
            Instruction::Member { of, function } => {
                Fact::of_closures(self.fact(of).closures.iter().map(|(_, home)| (function, *home)))
            }
            Instruction::End(result) => self.fact(result).clone(),
            Instruction::Closure { function, .. } => Fact::of_closures([(function, Some(name))]),
            Instruction::Call { callee, ref arguments } => {
                self.call(PointId(name.0), callee, arguments)
            }
            Instruction::If { condition, sides } => {
                let mut fact = Fact::default();
                for (side, holds) in sides.into_iter().zip([true, false]) {
                    if self
                        .flow
                        .abstract_value_of(condition)
                        .intersects(&AbstractValue::side(holds))
                    {
                        fact.absorb(self.block(side));
                    }
                }
                fact
            }
            Instruction::Block(block) => self.block(block).clone(),
            Instruction::Scalar(primitive, ref operands) => {
                let operands: Vec<_> =
                    operands.iter().map(|&it| self.flow.abstract_value_of(it)).collect();
                AbstractValue::of(primitive, &operands).into()
            }
            Instruction::Is(kinds, of) => {
                let (held, _) = self.tested(name, of);
                AbstractValue::booleans(held.intersects(kinds), !held.is_within(kinds)).into()
            }
            Instruction::IsData(tag, of) => {
                let (kinds, tags) = self.tested(name, of);
                let fitting = tags.iter().filter(|&&own| program.descends(own, tag)).count();
                let may_differ = fitting < tags.len() || !kinds.is_within(Kinds::DATA);
                AbstractValue::booleans(fitting > 0, may_differ).into()
            }
            Instruction::Construct(tag, _) => {
                Fact { data: [(tag, name)].into(), ..AbstractValue::from(Kinds::DATA).into() }
            }
            Instruction::Part { tag, index, of, fits, .. } => {
                self.update(fits);
                let makers =
                    self.fact(of).data.iter().filter(|(own, _)| program.descends(*own, tag));
                self.read_all(
                    makers.filter_map(|(_, maker)| layout.operand(*maker, index)).collect(),
                )
            }
            Instruction::Input => AbstractValue::from(Kinds::INTEGER).into(),
            // Front ends do not use an assertion's own value.
            Instruction::Assert(condition)
                if self
                    .flow
                    .abstract_value_of(condition)
                    .intersects(&AbstractValue::side(true)) =>
            {
                AbstractValue::from(Kinds::INTERNAL).into()
            }
            Instruction::Assert(_)
            | Instruction::Fail(_)
            | Instruction::Abandon
            | Instruction::Parameter(_)
            | Instruction::Own => Fact::default(),
        }
    }

    /// The kinds and constructors that a variable may have at a step, past the tests of it that
    /// enclose the step. So the last arm of an exhaustive match is seen to fit.
    fn tested(&self, at: Name, of: Name) -> (Kinds, Vec<Tag>) {
        let (layout, Fact { value, data, .. }) = (self.layout, self.fact(of));
        let (mut kinds, mut tags) = (value.kinds, Vec::from_iter(data.iter().map(|it| it.0)));
        let mut tests: Vec<_> =
            layout.point(at).into_iter().flat_map(|it| layout.guards(it)).collect();
        while let Some((test, holds)) = tests.pop() {
            match *layout.step(test) {
                Instruction::Is(wanted, it) if it == of => {
                    kinds &= if holds { wanted } else { !wanted }
                }
                Instruction::IsData(tag, it) if it == of => {
                    tags.retain(|&own| layout.program.descends(own, tag) == holds);
                    kinds = if holds { kinds & Kinds::DATA } else { kinds };
                }
                Instruction::Scalar(Primitive::Or, ref either) if !holds => {
                    tests.extend(either.iter().map(|&it| (it, false)));
                }
                _ => {}
            }
        }
        tags.retain(|_| kinds.intersects(Kinds::DATA));
        (if tags.is_empty() { kinds & !Kinds::DATA } else { kinds }, tags)
    }

    fn call(&mut self, site: PointId, callee: Name, arguments: &[Name]) -> Fact {
        let (layout, mut results) = (self.layout, Vec::new());
        for (function, home) in self.fact(callee).closures.clone() {
            let header = layout.header(function);
            if header.parameters.len() != arguments.len() {
                continue;
            }
            self.flow.callers[function.0 as usize].insert(site);
            let mut has_grown = self.grow(header.own, &Fact::of_closures([(function, home)]));
            for (&parameter, &argument) in header.parameters.iter().zip(arguments) {
                has_grown |= self.grow(parameter, &self.fact(argument).clone());
            }
            self.pending.extend(has_grown.then_some(function));
            results.push(layout.result(function));
        }
        self.read_all(results)
    }

    fn fact(&self, name: Name) -> &Fact {
        &self.flow.facts[name.0 as usize]
    }

    /// The union of facts that may grow later.
    fn read_all(&mut self, names: Vec<Name>) -> Fact {
        let mut union = Fact::default();
        for name in names {
            self.readers[name.0 as usize].insert(self.current);
            union.absorb(self.fact(name));
        }
        union
    }

    fn grow(&mut self, name: Name, more: &Fact) -> bool {
        let at = name.0 as usize;
        let fact = &mut self.flow.facts[at];
        let before = fact.size();
        fact.absorb(more);
        if fact.size() == before {
            return false;
        }
        if before.0.kinds.intersects(Kinds::INTEGER) && fact.value.range != before.0.range {
            match self.growths[at] {
                EXACT_GROWTHS => widen(&mut fact.value.range, &before.0.range),
                _ => self.growths[at] += 1,
            }
        }
        self.pending.extend(&self.readers[at]);
        true
    }
}

/// Takes each end that has moved on to zero, or else to no end at all.
fn widen(range: &mut Range, before: &Range) {
    if range.low != before.low {
        range.low = range.low.take().filter(|low| *low >= Number::ZERO).map(|_| Number::ZERO);
    }
    if range.high != before.high {
        range.high = range.high.take().filter(|high| *high <= Number::ZERO).map(|_| Number::ZERO);
    }
}
