//! Assembles a [`Program`], allocating slots and finding what closures capture.

mod include;

use std::collections::HashMap;

use super::*;
pub use include::Included;

/// A value that the code being built can name, from its own function or an enclosing one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Var {
    atom: Atom,
    /// For a local, how many functions were open when it was bound.
    depth: u32,
}

impl Var {
    fn anywhere(atom: Atom) -> Var {
        Var { atom, depth: 0 }
    }
}

impl From<FunctionId> for Var {
    fn from(function: FunctionId) -> Var {
        Var::anywhere(Atom::Function(function))
    }
}

/// Functions and blocks nest: each `begin_` is matched by an `end_`.
#[derive(Default)]
pub struct Builder {
    functions: Vec<Option<Function>>,
    blocks: Vec<Block>,
    points: Vec<Point>,
    constants: Vec<Constant>,
    constant_ids: HashMap<(Datum, Shape), ConstantId>,
    literals: HashMap<Span, ConstantId>,
    annotations: BTreeMap<Span, Annotation>,
    globals: Vec<FunctionId>,
    rules: Vec<Rule>,
    variables: Vec<Variable>,
    assumptions: Vec<Assumption>,
    premises: Vec<Premise>,
    externals: Vec<External>,
    constructors: Vec<Constructor>,
    landmarks: Vec<Landmark>,
    open: Vec<OpenFunction>,
    /// For each open group, what its functions capture so far.
    groups: Vec<Vec<Var>>,
}

struct OpenFunction {
    id: FunctionId,
    arity: u32,
    live_slots: u32,
    most_slots: u32,
    name: Option<Arc<str>>,
    variadic: Option<i64>,
    captures: Vec<Var>,
    blocks: Vec<OpenBlock>,
}

#[derive(Default)]
struct OpenBlock {
    /// How many slots were live before it.
    outer_slots: u32,
    points: Vec<Point>,
    /// Each with its name and position.
    landmarks: Vec<(Span, Option<Arc<str>>, u32)>,
}

fn push<T>(table: &mut Vec<T>, item: T) -> u32 {
    table.push(item);
    table.len() as u32 - 1
}

impl Builder {
    pub fn constant(&mut self, value: Datum, shape: Shape) -> Var {
        let id = self.constant_ids.entry((value, shape)).or_insert_with_key(|(value, shape)| {
            let constant = Constant { value: value.clone(), shape: shape.clone() };
            ConstantId(push(&mut self.constants, constant))
        });
        Var::anywhere(Atom::Constant(*id))
    }

    /// A constant that is written at `span`, and that a mutation may change by itself.
    pub fn literal(&mut self, value: Datum, shape: Shape, span: Span) -> Var {
        let new = || ConstantId(push(&mut self.constants, Constant { value, shape }));
        Var::anywhere(Atom::Constant(*self.literals.entry(span).or_insert_with(new)))
    }

    pub fn annotate(&mut self, span: Span, annotation: Annotation) {
        self.annotations.insert(span, annotation);
    }

    /// A value that `initialiser` computes before the entry runs, after the globals added so far.
    pub fn global(&mut self, initialiser: FunctionId) -> Var {
        Var::anywhere(Atom::Global(push(&mut self.globals, initialiser)))
    }

    pub fn rule(&mut self, rule: Rule) -> RuleId {
        RuleId(push(&mut self.rules, rule))
    }

    pub fn variable(&mut self, variable: Variable) -> VariableId {
        VariableId(push(&mut self.variables, variable))
    }

    /// Each text is kept once, with its first span.
    pub fn premise(&mut self, span: Span, text: &str) {
        if self.premises.iter().all(|premise| premise.text != text) {
            self.premises.push(Premise { span, text: text.into() });
        }
    }

    pub fn assumption(&mut self, assumption: Assumption) -> AssumptionId {
        AssumptionId(push(&mut self.assumptions, assumption))
    }

    pub fn external(&mut self, external: External) -> ExternalId {
        ExternalId(push(&mut self.externals, external))
    }

    /// Makes the program dynamic, with the three constructors that [`Tag`] names.
    pub fn dynamic() -> Builder {
        let plain = [("null", 0), ("pair", 2), ("void", 0)];
        let constructors = plain.map(|(name, fields)| Constructor::plain(name, fields)).into();
        Builder { constructors, ..Builder::default() }
    }

    pub fn constructor(&mut self, constructor: Constructor) -> Tag {
        Tag(push(&mut self.constructors, constructor))
    }

    /// Opens a group of functions that may call each other, and gives their names within it. Begin
    /// each with [`Builder::begin_member`] and end it with [`Builder::end_member`].
    pub fn begin_group(&mut self, members: &[FunctionId]) -> Vec<Var> {
        self.groups.push(Vec::new());
        let depth = self.open.len() as u32 + 1;
        members.iter().map(|&member| Var { atom: Atom::Sibling(member), depth }).collect()
    }

    pub fn begin_member(&mut self, id: FunctionId, arity: usize) -> Vec<Var> {
        let parameters = self.begin_function(id, arity);
        self.function().captures = self.groups.pop().expect("an open group");
        parameters
    }

    pub fn end_member(&mut self, result: Var) {
        let open = self.close_function(result);
        self.groups.push(open.captures);
    }

    /// Gives the values of the group's functions, outside it.
    pub fn end_group(&mut self, members: &[FunctionId], span: Span) -> Vec<Var> {
        let captures = self.groups.pop().expect("an open group");
        let Some((&function, others)) = members.split_first().filter(|_| !captures.is_empty())
        else {
            return members.iter().map(|&member| member.into()).collect();
        };
        let captures = self.atoms(&captures);
        let first = self.emit_plumbing(Op::Closure { function, captures }, span);
        let of = self.atom(first);
        let sibling = |&function| self.emit_plumbing(Op::Sibling { of, function }, span);
        std::iter::once(first).chain(others.iter().map(sibling)).collect()
    }

    /// Sets [`Function::name`] and [`Function::variadic`] of the innermost open function.
    pub fn describe_function(&mut self, name: Option<Arc<str>>, variadic: Option<i64>) {
        let function = self.function();
        (function.name, function.variadic) = (name, variadic);
    }

    /// Names a function, which must be defined before [`Builder::finish`].
    pub fn declare_function(&mut self) -> FunctionId {
        FunctionId(push(&mut self.functions, None))
    }

    /// Opens a function, within another or not, and gives its parameters.
    pub fn begin_function(&mut self, id: FunctionId, arity: usize) -> Vec<Var> {
        self.open.push(OpenFunction {
            id,
            arity: arity as u32,
            live_slots: 0,
            most_slots: 0,
            name: None,
            variadic: None,
            captures: Vec::new(),
            blocks: vec![OpenBlock::default()],
        });
        (0..arity).map(|_| self.binder().1).collect()
    }

    /// Closes a function and gives its value: a closure, if it named locals of enclosing functions.
    pub fn end_function(&mut self, result: Var, span: Span) -> Var {
        let open = self.close_function(result);
        if open.captures.is_empty() {
            return open.id.into();
        }
        let captures = self.atoms(&open.captures);
        self.emit_plumbing(Op::Closure { function: open.id, captures }, span)
    }

    pub fn begin_block(&mut self) {
        let function = self.function();
        function
            .blocks
            .push(OpenBlock { outer_slots: function.live_slots, ..OpenBlock::default() });
    }

    pub fn end_block(&mut self, result: Var) -> BlockId {
        let result = self.atom(result);
        let function = self.function();
        let OpenBlock { outer_slots, points, landmarks } =
            function.blocks.pop().expect("an open block");
        function.live_slots = outer_slots;
        let first = PointId(self.points.len() as u32);
        self.points.extend(points);
        let end = PointId(self.points.len() as u32);
        let block = BlockId(push(&mut self.blocks, Block { first, end, result }));
        let placed = |(span, name, position)| Landmark { span, name, block, position };
        self.landmarks.extend(landmarks.into_iter().map(placed));
        block
    }

    /// Notes that the source at `span` begins to run here; or, with a name, that this is now bound.
    pub fn landmark(&mut self, span: Span, name: Option<Arc<str>>) {
        let block = self.function().blocks.last_mut().expect("an open block");
        block.landmarks.push((span, name, block.points.len() as u32));
    }

    /// A slot that a loop or an arm fills. Ask for it just after beginning the body's block.
    pub fn binder(&mut self) -> (Slot, Var) {
        let function = self.function();
        let slot = Slot(function.live_slots);
        function.live_slots += 1;
        function.most_slots = function.most_slots.max(function.live_slots);
        (slot, Var { atom: Atom::Local(slot), depth: self.open.len() as u32 })
    }

    /// How the innermost open function names `var`.
    pub fn atom(&mut self, var: Var) -> Atom {
        if var.depth == 0 || var.depth == self.open.len() as u32 {
            return var.atom;
        }
        let captures = &mut self.function().captures;
        let known = captures.iter().position(|&captured| captured == var);
        Atom::Captured(known.map_or_else(|| push(captures, var), |index| index as u32))
    }

    pub fn atoms(&mut self, vars: &[Var]) -> Box<[Atom]> {
        vars.iter().map(|&var| self.atom(var)).collect()
    }

    /// Binds an operation that the user wrote.
    pub fn emit(&mut self, op: Op, span: Span) -> Var {
        self.bind(op, span, true)
    }

    /// Binds an operation that stands for no choice of the user's.
    pub fn emit_plumbing(&mut self, op: Op, span: Span) -> Var {
        self.bind(op, span, false)
    }

    pub fn finish(
        self,
        kind: ProgramKind,
        sources: Sources,
        signature: Signature,
        main: FunctionId,
    ) -> Program {
        let defined = |function: Option<Function>| function.expect("every function is defined");
        Program {
            kind,
            sources,
            signature,
            main,
            globals: self.globals,
            functions: self.functions.into_iter().map(defined).collect(),
            blocks: self.blocks,
            points: self.points,
            constants: self.constants,
            rules: self.rules,
            variables: self.variables,
            assumptions: self.assumptions,
            premises: self.premises,
            externals: self.externals,
            landmarks: self.landmarks,
            literals: self.literals.into_iter().map(|(span, id)| (id, span)).collect(),
            annotations: self.annotations,
            constructors: self.constructors,
            call_other: None,
            function_maker: None,
            stage: None,
        }
    }

    fn close_function(&mut self, result: Var) -> OpenFunction {
        let body = self.end_block(result);
        let mut open = self.open.pop().expect("an open function");
        let (name, variadic) = (open.name.take(), open.variadic);
        let function = Function { arity: open.arity, slots: open.most_slots, body, name, variadic };
        self.functions[open.id.0 as usize] = Some(function);
        open
    }

    fn bind(&mut self, op: Op, span: Span, written: bool) -> Var {
        let (slot, var) = self.binder();
        let block = self.function().blocks.last_mut().expect("an open block");
        block.points.push(Point { slot, op, span, written });
        var
    }

    fn function(&mut self) -> &mut OpenFunction {
        self.open.last_mut().expect("an open function")
    }
}
