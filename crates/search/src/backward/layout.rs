//! The program as lookup sees it: each variable resolved to the one step that defines it.
//!
//! The paper walks back clause by clause to find a definition. Where it lies is known from the
//! text, so here that walk is a jump.

use casuist_core::ir::{
    Atom, BlockId, Dynamic, FunctionId, Kinds, Op, PointId, Primitive, Program, Tag,
};
use casuist_core::{Datum, FailureKind};
use casuist_machine::Limit;
use rustc_hash::FxHashMap;

use super::value::{Home, Value};

/// A variable of one function. The first names are those of the points, with the same numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Name(pub u32);

impl From<PointId> for Name {
    fn from(point: PointId) -> Name {
        Name(point.0)
    }
}

#[derive(Clone, Debug)]
pub(super) enum Instruction {
    Known(Value),
    Parameter(u32),
    /// The closure that is running.
    Own,
    Captured {
        own: Name,
        index: u32,
    },
    /// Another function of the group of the closure `of`.
    Member {
        of: Name,
        function: FunctionId,
    },
    /// The result of a block.
    End(Name),

    Closure {
        function: FunctionId,
        captures: Box<[Name]>,
    },
    Call {
        callee: Name,
        arguments: Box<[Name]>,
    },
    If {
        condition: Name,
        sides: [BlockId; 2],
    },
    Block(BlockId),
    /// Of one or two booleans or integers.
    Scalar(Primitive, Box<[Name]>),
    Is(Kinds, Name),
    IsData(Tag, Name),
    Construct(Tag, Box<[Name]>),
    /// `fits` is whether `of` has the tag; `is_guarded`, whether an enclosing `if` has tested that.
    Part {
        tag: Tag,
        index: u32,
        of: Name,
        fits: Name,
        is_guarded: bool,
    },
    Input,
    Assert(Name),
    Fail(FailureKind),
    /// Ends a run without failing.
    Abandon,
}

/// What holds a block.
#[derive(Clone, Copy, Debug)]
pub(super) enum Holder {
    Function,
    Point(PointId),
}

#[derive(Clone, Default)]
pub(super) struct Header {
    pub own: Name,
    pub parameters: Vec<Name>,
    /// The names that depend only on the running closure.
    pub derived: Vec<Name>,
}

pub(super) struct Layout<'p> {
    pub program: &'p Program,
    steps: Vec<Instruction>,
    ends: Vec<Name>,
    /// By point.
    places: Vec<(FunctionId, BlockId)>,
    holders: Vec<Holder>,
    headers: Vec<Header>,
}

impl<'p> Layout<'p> {
    /// Fails with what is left to forward search.
    pub(super) fn new(program: &'p Program) -> Result<Layout<'p>, Limit> {
        if let Some(limit) = super::scope::unhandled(program) {
            return Err(limit);
        }
        let mut layout = Layout {
            program,
            steps: vec![Instruction::Abandon; program.points.len()],
            ends: vec![Name(0); program.blocks.len()],
            places: vec![(program.main, BlockId(0)); program.points.len()],
            holders: vec![Holder::Function; program.blocks.len()],
            headers: vec![Header::default(); program.functions.len()],
        };
        for function in (0..program.functions.len() as u32).map(FunctionId) {
            Resolver::resolve(&mut layout, function);
        }
        Ok(layout)
    }

    pub(super) fn count(&self) -> usize {
        self.steps.len()
    }

    #[inline]
    pub(super) fn step(&self, name: impl Into<Name>) -> &Instruction {
        &self.steps[name.into().0 as usize]
    }

    /// The point that a name is that of, if any.
    pub(super) fn point(&self, name: Name) -> Option<PointId> {
        ((name.0 as usize) < self.places.len()).then_some(PointId(name.0))
    }

    /// Names a block's result, for the runs that get to its end.
    pub(super) fn end(&self, block: BlockId) -> Name {
        self.ends[block.0 as usize]
    }

    pub(super) fn result(&self, function: FunctionId) -> Name {
        self.end(self.program[function].body)
    }

    pub(super) fn header(&self, function: FunctionId) -> &Header {
        &self.headers[function.0 as usize]
    }

    pub(super) fn function_of(&self, point: PointId) -> FunctionId {
        self.places[point.0 as usize].0
    }

    pub(super) fn block_of(&self, point: PointId) -> BlockId {
        self.places[point.0 as usize].1
    }

    pub(super) fn holder_of(&self, point: PointId) -> Holder {
        self.holders[self.block_of(point).0 as usize]
    }

    /// A point, and those of its function that hold it, from the inside out.
    pub(super) fn around(&self, point: PointId) -> impl Iterator<Item = PointId> {
        std::iter::successors(Some(point), |&point| match self.holder_of(point) {
            Holder::Point(holder) => Some(holder),
            Holder::Function => None,
        })
    }

    /// The conditions of the `if`s around a point, from the inside out, each with its side.
    pub(super) fn guards(&self, point: PointId) -> impl Iterator<Item = (Name, bool)> {
        self.around(point).filter_map(|point| match self.holder_of(point) {
            Holder::Point(holder) => match self.step(holder) {
                Instruction::If { condition, sides } => {
                    Some((*condition, sides[0] == self.block_of(point)))
                }
                _ => None,
            },
            Holder::Function => None,
        })
    }

    /// The points of its function that have run to their end when a point starts, in order.
    pub(super) fn before(&self, point: PointId) -> Vec<PointId> {
        let earlier = |at: PointId| (self.program[self.block_of(at)].first.0..at.0).rev();
        let mut points: Vec<PointId> = self.around(point).flat_map(earlier).map(PointId).collect();
        points.reverse();
        points
    }

    /// The name of an argument, a field or a captured variable, at the point that supplies it.
    pub(super) fn operand(&self, of: impl Into<Name>, index: u32) -> Option<Name> {
        match self.step(of) {
            Instruction::Closure { captures: names, .. }
            | Instruction::Call { arguments: names, .. }
            | Instruction::Construct(_, names) => names.get(index as usize).copied(),
            _ => None,
        }
    }

    pub(super) fn callee(&self, site: PointId) -> Name {
        match self.step(site) {
            Instruction::Call { callee, .. } => *callee,
            _ => unreachable!("a call site is a call"),
        }
    }

    fn add(&mut self, step: Instruction) -> Name {
        self.steps.push(step);
        Name(self.steps.len() as u32 - 1)
    }
}

struct Resolver<'a, 'p> {
    layout: &'a mut Layout<'p>,
    function: FunctionId,
    own: Name,
    slots: Vec<Name>,
    derived: FxHashMap<Atom, Name>,
    /// The conditions that hold here.
    guards: Vec<Name>,
}

impl<'p> Resolver<'_, 'p> {
    fn resolve(layout: &mut Layout<'p>, function: FunctionId) {
        let code = &layout.program[function];
        let own = layout.add(Instruction::Own);
        let parameters: Vec<_> =
            (0..code.arity).map(|at| layout.add(Instruction::Parameter(at))).collect();
        let mut slots = parameters.clone();
        slots.resize(code.slots as usize, own);
        let (derived, guards) = (FxHashMap::default(), Vec::new());
        let mut resolver = Resolver { layout, function, own, slots, derived, guards };
        resolver.block(code.body, Holder::Function);
        let mut derived: Vec<Name> = resolver.derived.into_values().collect();
        derived.sort_unstable();
        layout.headers[function.0 as usize] = Header { own, parameters, derived };
    }

    fn block(&mut self, block: BlockId, holder: Holder) {
        let program = self.layout.program;
        self.layout.holders[block.0 as usize] = holder;
        for point in program.points_of(block) {
            self.layout.places[point.0 as usize] = (self.function, block);
            self.layout.steps[point.0 as usize] = self.step(point);
            self.slots[program[point].slot.0 as usize] = point.into();
        }
        let result = self.name(program[block].result);
        self.layout.ends[block.0 as usize] = self.layout.add(Instruction::End(result));
    }

    fn step(&mut self, point: PointId) -> Instruction {
        match &self.layout.program[point].op {
            Op::Primitive(primitive, operands) => self.primitive(*primitive, operands),
            Op::Closure { function, captures } => {
                Instruction::Closure { function: *function, captures: self.names(captures) }
            }
            Op::Sibling { of, function } => {
                Instruction::Member { of: self.name(*of), function: *function }
            }
            Op::Call { callee, arguments } => {
                Instruction::Call { callee: self.name(*callee), arguments: self.names(arguments) }
            }
            &Op::If { condition, then, otherwise } => {
                let condition = self.name(condition);
                self.guards.push(condition);
                self.block(then, Holder::Point(point));
                self.guards.pop();
                self.block(otherwise, Holder::Point(point));
                Instruction::If { condition, sides: [then, otherwise] }
            }
            &Op::Block(block) => {
                self.block(block, Holder::Point(point));
                Instruction::Block(block)
            }
            Op::Assert(condition) => Instruction::Assert(self.name(*condition)),
            Op::Fail(kind) => Instruction::Fail(*kind),
            // Only in code that the entry does not name.
            _ => Instruction::Abandon,
        }
    }

    fn primitive(&mut self, primitive: Primitive, operands: &[Atom]) -> Instruction {
        let Primitive::Dynamic(dynamic) = primitive else {
            return match primitive {
                // The entry's outputs, which nothing looks into.
                Primitive::Record => Instruction::Construct(Tag::VOID, Box::default()),
                _ => Instruction::Scalar(primitive, self.names(operands)),
            };
        };
        match (dynamic, operands) {
            (Dynamic::Input, _) => Instruction::Input,
            (Dynamic::Throw(kind), _) => Instruction::Fail(kind),
            (Dynamic::Abandon, _) => Instruction::Abandon,
            (Dynamic::Construct(tag), _) => Instruction::Construct(tag, self.names(operands)),
            (Dynamic::Is(kinds), &[of]) => Instruction::Is(kinds, self.name(of)),
            (Dynamic::IsData(tag), &[of]) => Instruction::IsData(tag, self.name(of)),
            (Dynamic::Part(tag, index), &[of]) => {
                let of = self.name(of);
                let tests_it = |guard: &Name| matches!(self.layout.step(*guard), Instruction::IsData(a, b) if (*a, *b) == (tag, of));
                let guard = self.guards.iter().copied().rfind(tests_it);
                let fits = guard.unwrap_or_else(|| self.layout.add(Instruction::IsData(tag, of)));
                Instruction::Part { tag, index, of, fits, is_guarded: guard.is_some() }
            }
            _ => Instruction::Scalar(primitive, self.names(operands)),
        }
    }

    fn names(&mut self, atoms: &[Atom]) -> Box<[Name]> {
        atoms.iter().map(|&atom| self.name(atom)).collect()
    }

    fn name(&mut self, atom: Atom) -> Name {
        let step = match atom {
            Atom::Local(slot) => return self.slots[slot.0 as usize],
            Atom::Captured(index) => Instruction::Captured { own: self.own, index },
            Atom::Sibling(function) => Instruction::Member { of: self.own, function },
            Atom::Function(function) => Instruction::Known(Value::Closure(function, Home::Nowhere)),
            Atom::Constant(id) => match &self.layout.program[id].value {
                Datum::Bool(holds) => Instruction::Known(Value::Bool((*holds).into())),
                Datum::Number(number) => Instruction::Known(Value::Number(number.clone().into())),
                _ => Instruction::Abandon,
            },
            Atom::Global(_) => Instruction::Abandon,
        };
        *self.derived.entry(atom).or_insert_with(|| self.layout.add(step))
    }
}
