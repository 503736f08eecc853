//! The core language: call by value, in A-normal form, with variables resolved to slots.
//!
//! A *ruling* is the value of a default term: either empty, or a value with the rule that gave it.

mod builder;
mod data;
mod dynamic;
mod primitive;
mod walk;

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

pub use builder::{Builder, Included, Var};
pub use data::{Constructor, Kinds, Origin, Tag};
pub use dynamic::{Dynamic, FloatFunction, SolverAided};
pub use primitive::{DateRounding, Primitive, Requirement};

use crate::{
    Datum, Diagnostic, FailureKind, Field, FunctionShape, Shape, SourceKind, Sources, Span,
};

macro_rules! ids {
    ($($id:ident indexes $table:ident of $item:ty;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl std::ops::Index<$id> for Program {
            type Output = $item;
            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }
    )*};
}

ids! {
    FunctionId indexes functions of Function;
    BlockId indexes blocks of Block;
    PointId indexes points of Point;
    ConstantId indexes constants of Constant;
    RuleId indexes rules of Rule;
    VariableId indexes variables of Variable;
    AssumptionId indexes assumptions of Assumption;
    ExternalId indexes externals of External;
}

/// One entry with all that it reaches.
#[derive(Clone, Debug)]
pub struct Program {
    pub kind: ProgramKind,
    pub sources: Sources,
    pub signature: Signature,
    /// Takes the inputs in the signature's order, and returns a record of the outputs.
    pub main: FunctionId,
    /// Functions of no argument, run in order before `main`. Each gives one [`Atom::Global`].
    pub globals: Vec<FunctionId>,
    pub functions: Vec<Function>,
    pub blocks: Vec<Block>,
    pub points: Vec<Point>,
    pub constants: Vec<Constant>,
    pub rules: Vec<Rule>,
    pub variables: Vec<Variable>,
    pub assumptions: Vec<Assumption>,
    pub premises: Vec<Premise>,
    pub externals: Vec<External>,
    pub landmarks: Vec<Landmark>,
    /// The numbers, dates and durations that are written in the source. No two share a constant.
    pub literals: BTreeMap<ConstantId, Span>,
    /// By the span of an assertion, or of a case that is marked as impossible.
    pub annotations: BTreeMap<Span, Annotation>,
    /// Empty unless the program is dynamic.
    pub constructors: Vec<Constructor>,
    /// Is given `callee, list of arguments` when what is called is no function.
    pub call_other: Option<FunctionId>,
    /// Is given no argument and chooses a function, when an unknown value is found to be one.
    pub function_maker: Option<FunctionId>,
    /// For an entry that makes up its own client: writes and runs the witnesses.
    pub stage: Option<Arc<dyn Stage>>,
}

/// Decides which primitives a program uses, and which searches can take it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramKind {
    /// Every input has a [`Shape`], and every run ends.
    Typed,
    /// Values are checked as they are used, and functions may recurse.
    Dynamic,
    /// A dynamic program that makes symbolic values of its own, and queries the solver.
    SolverAided,
}

impl ProgramKind {
    #[inline]
    pub fn is_dynamic(self) -> bool {
        self != ProgramKind::Typed
    }

    pub fn is_solver_aided(self) -> bool {
        self == ProgramKind::SolverAided
    }
}

impl std::ops::Index<Tag> for Program {
    type Output = Constructor;
    #[inline]
    fn index(&self, tag: Tag) -> &Constructor {
        &self.constructors[tag.0 as usize]
    }
}

/// Turns what a search noted into an input, and an input into a program that needs no search.
pub trait Stage: Debug + Send + Sync {
    /// The inputs that may do what the operands of [`Dynamic::Note`] describe, the plainest first.
    fn inputs(&self, program: &Program, notes: &[Datum]) -> Vec<Vec<Datum>>;

    /// A program of no inputs, whose sources begin with those of the user's files.
    fn program(&self, inputs: &[Datum]) -> Result<Program, Diagnostic>;
}

impl Program {
    /// A point's span; for the caller of the entry, which is no point, the entry's.
    pub fn span_of(&self, point: PointId) -> Span {
        self.points.get(point.0 as usize).map_or(self.signature.span, |point| point.span)
    }

    pub fn uses(&self, is_it: impl Fn(Dynamic) -> bool) -> bool {
        let mut operations = self.points.iter().map(|point| &point.op);
        operations.any(|op| matches!(*op, Op::Primitive(Primitive::Dynamic(it), _) if is_it(it)))
    }

    /// Whether instances of `tag` are instances of `ancestor`.
    #[inline]
    pub fn descends(&self, tag: Tag, ancestor: Tag) -> bool {
        std::iter::successors(Some(tag), |&tag| self[tag].parent).any(|tag| tag == ancestor)
    }

    /// The constructor itself, and all that inherit from it.
    pub fn descendants(&self, ancestor: Tag) -> impl Iterator<Item = Tag> {
        // Nothing inherits from lists, which are by far the most looked at.
        let end =
            if ancestor <= Tag::VOID { ancestor.0 + 1 } else { self.constructors.len() as u32 };
        (ancestor.0..end).map(Tag).filter(move |&tag| self.descends(tag, ancestor))
    }

    /// Whether a span lies outside every library: in a file or on the command line.
    pub fn is_callers(&self, span: Span) -> bool {
        self.sources.get(span.source).kind != SourceKind::Library
    }

    /// Whether a span lies in one of the user's own files.
    pub fn is_users(&self, span: Span) -> bool {
        self.sources.get(span.source).kind == SourceKind::File
    }
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub name: String,
    pub span: Span,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// Its key in JSON.
    pub name: String,
    /// For an omissible input, a [`Shape::Optional`] that is absent when the input is left out.
    pub shape: Shape,
    pub omissible: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// Parameters take the first slots.
    pub arity: u32,
    pub slots: u32,
    pub body: BlockId,
    /// If set, the last parameter takes the list of the arguments that the others leave, and bit
    /// `n` says whether `n` arguments are accepted in all.
    pub variadic: Option<i64>,
    pub name: Option<Arc<str>>,
}

/// The points `first..end`, then a result. Slots bound in a block are dead after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    pub first: PointId,
    pub end: PointId,
    pub result: Atom,
}

/// One binding: what coverage and findings name.
#[derive(Clone, Debug)]
pub struct Point {
    pub slot: Slot,
    pub op: Op,
    pub span: Span,
    /// False for plumbing that the front end added, which is neither covered nor mutated.
    pub written: bool,
}

/// Where in a block a piece of source begins to run, even one that needs no point, such as a constant.
#[derive(Clone, Debug)]
pub struct Landmark {
    pub span: Span,
    /// If set, this is instead where that name has been given its value.
    pub name: Option<Arc<str>>,
    pub block: BlockId,
    /// How many of the block's points come before it.
    pub position: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    Local(Slot),
    /// An index into the running closure's captures.
    Captured(u32),
    Global(u32),
    Constant(ConstantId),
    /// A function that captures nothing.
    Function(FunctionId),
    /// A function of the running closure's group, with the same captures.
    Sibling(FunctionId),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// Runs a block, so that its slots are freed afterwards.
    Block(BlockId),
    Primitive(Primitive, Box<[Atom]>),
    Closure {
        function: FunctionId,
        captures: Box<[Atom]>,
    },
    Call {
        callee: Atom,
        arguments: Box<[Atom]>,
    },
    /// The closure of another function in the group of the closure `of`.
    Sibling {
        of: Atom,
        function: FunctionId,
    },
    /// A call with the elements of a list as its arguments.
    Apply {
        callee: Atom,
        list: Atom,
    },
    /// Runs `body`, and if that fails, `handler` with the fault in the slot `fault`.
    Catch {
        body: BlockId,
        fault: Slot,
        handler: BlockId,
    },
    /// What the program does here is not known, for this reason.
    Unsupported(Arc<str>),
    CallExternal {
        external: ExternalId,
        arguments: Box<[Atom]>,
    },
    /// Every value but false counts as true.
    If {
        condition: Atom,
        then: BlockId,
        otherwise: BlockId,
    },
    /// Every case of the scrutinee is in exactly one arm.
    Match {
        scrutinee: Atom,
        arms: Box<[Arm]>,
    },
    /// Runs `body` for the elements of `list`, in order, with each in the slot `element`.
    Loop {
        kind: LoopKind,
        list: Atom,
        element: Slot,
        body: BlockId,
    },

    /// The empty ruling.
    Empty,
    /// A ruling that holds a value which no written rule gave. It never competes.
    Given(Atom),
    /// The ruling of `consequence` if `condition` holds, and otherwise empty.
    Rule {
        rule: RuleId,
        condition: Atom,
        consequence: BlockId,
    },
    /// Runs every block for its ruling. Two that are not empty are a conflict.
    Compete(Box<[BlockId]>),
    /// The ruling `first`, or if that is empty, the ruling of `fallback`.
    Otherwise {
        first: Atom,
        fallback: BlockId,
    },
    /// Shows a trace that `rule` applies where `earlier`, the ruling of rules with the same
    /// consequence, keeps it from being tried. It cannot fail, and a run without a trace skips it.
    Repeat {
        rule: RuleId,
        twins: Box<[RuleId]>,
        earlier: Atom,
        condition: BlockId,
    },
    /// The value of a ruling. An empty one is a gap in `variable`.
    Require {
        ruling: Atom,
        variable: VariableId,
    },

    /// Fails with [`FailureKind::Assertion`] unless the condition holds.
    Assert(Atom),
    Fail(FailureKind),
    /// Excludes from a search the inputs for which `condition` gives false. If it fails instead,
    /// the input stays in. A plain run skips it.
    Assume {
        assumption: AssumptionId,
        condition: BlockId,
    },
}

#[derive(Clone, Debug)]
pub struct Arm {
    /// More than one where arms with equal bodies were folded, or for a wildcard.
    pub cases: Box<[u32]>,
    /// Receives the payload. Only for an arm of one case.
    pub binder: Option<Slot>,
    pub body: BlockId,
    pub span: Span,
}

/// Where an arm is written does not change what it does.
impl PartialEq for Arm {
    fn eq(&self, other: &Arm) -> bool {
        (&self.cases, self.binder, self.body) == (&other.cases, other.binder, other.body)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum LoopKind {
    /// The list of the body's results.
    Map,
    /// The elements for which the body is true.
    Filter,
    /// Whether the body is true for some element. Stops at the first.
    Any,
    /// The first element for which the body is true, as an optional. Stops there.
    Find,
    /// The body's last result. It finds the one before in `accumulator`, whose values have `shape`.
    Fold { initial: Atom, accumulator: Slot, shape: Shape },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub value: Datum,
    pub shape: Shape,
}

/// One written definition of a variable.
#[derive(Clone, Debug)]
pub struct Rule {
    pub variable: VariableId,
    /// All of the definition.
    pub span: Span,
    /// Where a conflict is placed.
    pub consequence: Span,
    pub is_exception: bool,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Stable between versions of a program, such as `Scope.variable`.
    pub name: String,
    /// Its declaration.
    pub span: Span,
    /// For a function, that of its result.
    pub shape: Shape,
}

impl Variable {
    /// The name of the one through which [`crate::frontend::Framing::watched`] shows its calls. Each
    /// value is a record of the inputs; then, if an output is applied, of its index and arguments.
    pub const WATCHED: &str = "<call>";
}

/// What helps to explain a failure.
#[derive(Clone, Debug, Default)]
pub struct Annotation {
    /// In the author's words.
    pub message: Option<String>,
    /// Those within an assertion, each with the shape of its operands.
    pub comparisons: Vec<(Span, Shape)>,
    /// Whether it is one of the entry's own assertions, on which nothing is computed afterwards.
    pub is_entrys: bool,
}

#[derive(Clone, Debug)]
pub struct Assumption {
    /// The assertion, or the whole of an expression from the command line.
    pub span: Span,
    /// True for an expression from the command line, where a failure is the user's error.
    pub must_not_fail: bool,
    /// How to list it, where the text of its span is not all of it.
    pub text: Option<String>,
}

/// Something that every claim about the program takes for granted, and that no run tests.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Premise {
    /// The first code that makes it matter.
    pub span: Span,
    /// A clause in lower case, such as "no duration overflows".
    pub text: String,
}

/// A function with no source.
#[derive(Clone, Debug)]
pub struct External {
    /// With its module.
    pub name: String,
    pub shape: Arc<FunctionShape>,
    /// Declared never to fail.
    pub total: bool,
    pub answerer: Option<Arc<dyn Answerer>>,
}

/// Answers concrete calls of one external function.
pub trait Answerer: Debug + Send + Sync {
    fn call(&self, arguments: &[Datum]) -> Result<Datum, CallError>;

    /// From now on, a call waits for no answer once `must_stop` holds.
    fn stop_when(&self, must_stop: Arc<dyn Fn() -> bool + Send + Sync>);
}

#[derive(Clone, Debug)]
pub enum CallError {
    /// The function failed, as it would in the real program.
    Failed(FailureKind, String),
    /// No answer could be had.
    Broken(String),
}
