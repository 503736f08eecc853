//! Types, in a normal form: a set of members, and whether the value may be a guarded union of them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use casuist_core::Span;

use crate::rules::Rule;
pub use crate::signature::{Effect, Keyword, Signature};
use crate::subtype::is_member_subtype;
use casuist_racket_syntax::syntax::Name;

/// No list is typed element by element past this length.
pub const MAX_TUPLE: usize = 40;
/// The most members, nested ones included, that a type may have.
pub const MAX_WEIGHT: u32 = 2_000;

#[derive(Clone)]
pub struct Type {
    /// None is a subtype of another.
    pub members: Rc<[Member]>,
    pub is_union: bool,
    /// For messages only.
    pub origin: Option<Origin>,
    pub weight: u32,
}

/// Where a value came to be possibly symbolic.
#[derive(Clone, Copy)]
pub struct Origin {
    pub span: Span,
    pub cause: Cause,
}

#[derive(Clone, Copy)]
pub enum Cause {
    Constant,
    Merge,
    Annotation,
    Call,
}

#[derive(Clone)]
pub struct Member {
    pub shape: Shape,
    pub mode: Mode,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Concrete,
    /// A symbolic constant, and never a concrete value.
    Constant,
    /// Concrete or a term. Of a structure: its fields may have been merged.
    Term,
}

#[derive(Clone)]
pub enum Shape {
    /// Anything, whatever it holds.
    Any,
    /// Anything that holds nothing symbolic at any depth.
    Deep,
    Base(Base),
    Container(Container, Rc<[Type]>),
    Structure(Rc<Structure>),
    /// An ordered intersection.
    Function(Rc<[Signature]>),
    /// A primitive whose type no signature can express.
    Rule(Rule),
    /// A solvable type as a value, such as `integer?`, with the concrete type of its instances.
    Solvable(Type),
    /// Only in the table of primitives, as is `Operator`.
    Variable(usize),
    Operator(Operator, Type),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Base {
    Negative,
    Zero,
    Positive,
    /// A real number that is no integer.
    Float,
    True,
    False,
    Bitvector,
    String,
    Symbol,
    Char,
    Unit,
    Null,
    Solution,
    Solver,
    Picture,
}

pub const INTEGERS: &[Base] = &[Base::Negative, Base::Zero, Base::Positive];
pub const NUMBERS: &[Base] = &[Base::Negative, Base::Zero, Base::Positive, Base::Float];
pub const BOOLEANS: &[Base] = &[Base::True, Base::False];

/// The names of sets of base types, without their `C`. Larger sets come first.
pub const BASE_NAMES: &[(&str, &[Base])] = &[
    ("Num", NUMBERS),
    ("Int", INTEGERS),
    ("Nat", &[Base::Zero, Base::Positive]),
    ("NegInt", &[Base::Negative]),
    ("Zero", &[Base::Zero]),
    ("PosInt", &[Base::Positive]),
    ("Float", &[Base::Float]),
    ("Bool", BOOLEANS),
    ("True", &[Base::True]),
    ("False", &[Base::False]),
    ("BV", &[Base::Bitvector]),
    ("String", &[Base::String]),
    ("Symbol", &[Base::Symbol]),
    ("Char", &[Base::Char]),
    ("Unit", &[Base::Unit]),
    ("Null", &[Base::Null]),
    ("Solution", &[Base::Solution]),
    ("Solver", &[Base::Solver]),
    ("Pict", &[Base::Picture]),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Container {
    Pair,
    List,
    Sequence,
    Vector(Access),
    Box(Access),
    Hash(Access),
    Set(Access),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Immutable,
    Mutable,
}

/// Each is explained at the top of `library/typed.txt`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Key,
    Into,
    Plain,
    Tested,
    Merged,
    Stored,
    Fresh,
    Evaluated,
}

/// A structure type, or a generic interface.
pub struct Structure {
    /// Of its type, without the `C`.
    pub name: String,
    /// Its parent and the interfaces that it implements.
    pub supertypes: RefCell<Vec<Rc<Structure>>>,
    /// Inherited ones first.
    pub fields: RefCell<Vec<Type>>,
    pub is_interface: bool,
    /// Whether an instance may be of another type, with further fields.
    pub is_extended: Cell<bool>,
    /// Whether two instances are merged field by field, and not into a union.
    pub merges: bool,
    /// As the erased program names it.
    pub predicate: Name,
}

impl Base {
    pub fn is_solvable(self) -> bool {
        self <= Base::Bitvector
    }
}

impl Container {
    pub fn is_mutable(self) -> bool {
        use Container::{Box, Hash, Set, Vector};
        let (Vector(access) | Box(access) | Hash(access) | Set(access)) = self else {
            return false;
        };
        access == Access::Mutable
    }
}

impl Structure {
    pub fn descends_from(&self, other: &Structure) -> bool {
        std::ptr::eq(self, other) || self.supertypes.borrow().iter().any(|s| s.descends_from(other))
    }
}

impl Member {
    pub fn concrete(shape: Shape) -> Member {
        Member { shape, mode: Mode::Concrete }
    }

    pub fn in_mode(&self, mode: Mode) -> Member {
        Member { shape: self.shape.clone(), mode }
    }

    pub fn base(&self) -> Option<Base> {
        if let Shape::Base(base) = self.shape { Some(base) } else { None }
    }

    pub fn contents(&self) -> &[Type] {
        if let Shape::Container(_, contents) = &self.shape { contents } else { &[] }
    }

    /// The elements, if this is a list of one length.
    pub fn tuple(&self) -> Option<Vec<Type>> {
        let (mut elements, mut member) = (Vec::new(), self);
        while let Shape::Container(Container::Pair, parts) = &member.shape {
            elements.push(parts[0].clone());
            member = parts[1].sole()?;
        }
        (member.base() == Some(Base::Null)).then_some(elements)
    }

    /// The type of every element, if this is a list.
    pub fn element(&self) -> Option<Type> {
        match &self.shape {
            Shape::Base(Base::Null) => Some(Type::nothing()),
            Shape::Container(Container::List, contents) => Some(contents[0].clone()),
            Shape::Container(Container::Pair, parts) if !parts[1].is_union => {
                Some(parts[0].join(&parts[1].element()?))
            }
            _ => None,
        }
    }

    fn weight(&self) -> u32 {
        let sum = |types: &mut dyn Iterator<Item = &Type>| {
            types.fold(1, |sum: u32, ty| sum.saturating_add(ty.weight))
        };
        match &self.shape {
            Shape::Function(cases) => {
                sum(&mut cases.iter().flat_map(|case| case.parameters().chain([&case.result])))
            }
            _ => sum(&mut self.contents().iter()),
        }
    }
}

impl Type {
    pub fn new(members: impl IntoIterator<Item = Member>, is_union: bool) -> Type {
        let mut kept: Vec<Member> = Vec::new();
        for member in members {
            if !kept.iter().any(|wider| is_member_subtype(&member, wider)) {
                kept.retain(|narrower| !is_member_subtype(narrower, &member));
                kept.push(member);
            }
        }
        let weight = kept.iter().map(Member::weight).fold(0, u32::saturating_add);
        Type { members: kept.into(), is_union, origin: None, weight }
    }

    pub fn of(shape: Shape) -> Type {
        Type::new([Member::concrete(shape)], false)
    }

    pub fn nothing() -> Type {
        Type::new([], false)
    }

    pub fn any() -> Type {
        Type::new([Member { shape: Shape::Any, mode: Mode::Term }], true)
    }

    pub fn base(base: Base) -> Type {
        Type::of(Shape::Base(base))
    }

    pub fn bases(bases: &[Base]) -> Type {
        Type::new(bases.iter().map(|&base| Member::concrete(Shape::Base(base))), false)
    }

    pub fn container(container: Container, contents: impl Into<Rc<[Type]>>) -> Type {
        Type::of(Shape::Container(container, contents.into()))
    }

    pub fn list_of(element: Type) -> Type {
        Type::container(Container::List, [element])
    }

    pub fn tuple(elements: &[Type]) -> Type {
        let weight = elements.iter().map(|element| element.weight).fold(0, u32::saturating_add);
        if elements.len() > MAX_TUPLE || weight > MAX_WEIGHT {
            return Type::list_of(Type::join_all(elements).bounded());
        }
        let pair = |tail, head: &Type| Type::container(Container::Pair, [head.clone(), tail]);
        elements.iter().rfold(Type::base(Base::Null), pair)
    }

    pub fn function(signature: Signature) -> Type {
        Type::of(Shape::Function([signature].into()))
    }

    /// Itself, or `Any` if it has grown too large to compare quickly.
    pub fn bounded(self) -> Type {
        if self.weight > MAX_WEIGHT { Type::any() } else { self }
    }

    /// The only member of a type that is no union.
    pub fn sole(&self) -> Option<&Member> {
        if let ([member], false) = (&*self.members, self.is_union) { Some(member) } else { None }
    }

    /// The type of every element, if all members are lists.
    pub fn element(&self) -> Option<Type> {
        let elements: Option<Vec<Type>> = self.members.iter().map(Member::element).collect();
        Some(Type::join_all(&elements?))
    }

    /// One value or the other, as after a concrete test.
    pub fn join(&self, other: &Type) -> Type {
        let members = self.members.iter().chain(&*other.members).cloned();
        let origin = self.origin.or(other.origin);
        Type { origin, ..Type::new(members, self.is_union || other.is_union) }
    }

    pub fn join_all<'t>(types: impl IntoIterator<Item = &'t Type>) -> Type {
        types.into_iter().fold(Type::nothing(), |all, ty| all.join(ty).bounded())
    }

    pub fn with_members(&self, members: impl IntoIterator<Item = Member>) -> Type {
        Type { origin: self.origin, ..Type::new(members, self.is_union) }
    }

    pub fn with_union(&self, is_union: bool) -> Type {
        Type { is_union, ..self.clone() }
    }

    /// Whether no value has it, not even on a path that is infeasible but still run.
    pub fn is_impossible(&self) -> bool {
        self.members.is_empty() && !self.is_union
    }

    /// Whether it is of a term on a branch that the term cannot take.
    pub fn is_infeasible(&self) -> bool {
        self.members.is_empty() && self.is_union
    }

    /// The value itself, whatever it holds.
    pub fn is_concrete(&self) -> bool {
        !self.is_union && self.members.iter().all(|member| member.mode == Mode::Concrete)
    }

    pub fn may_be(&self, base: Base) -> bool {
        let may = |member: &Member| matches!(member.shape, Shape::Any | Shape::Deep);
        self.members.iter().any(|member| may(member) || member.base() == Some(base))
    }

    /// Whether both branches of an `if` that tests it may be run.
    pub fn is_symbolic_test(&self) -> bool {
        self.is_infeasible()
            || self.members.iter().any(|member| match member.shape {
                Shape::Any | Shape::Deep | Shape::Base(Base::False) => {
                    self.is_union || member.mode != Mode::Concrete
                }
                Shape::Base(Base::True) => member.mode != Mode::Concrete,
                _ => false,
            })
    }

    /// Of the value, or else of something that it holds.
    pub fn find_origin(&self) -> Option<Origin> {
        let within = || self.members.iter().flat_map(Member::contents).find_map(Type::find_origin);
        self.origin.filter(|_| !self.is_concrete()).or_else(within)
    }

    /// Gives this origin to each symbolic part that has none.
    pub fn originating(&self, origin: Origin) -> Type {
        let members = self.members.iter().map(|member| match &member.shape {
            Shape::Container(container, contents) => {
                let contents = contents.iter().map(|ty| ty.originating(origin)).collect();
                Member { shape: Shape::Container(*container, contents), mode: member.mode }
            }
            _ => member.clone(),
        });
        let origin = self.origin.or(Some(origin)).filter(|_| !self.is_concrete());
        Type { members: members.collect(), origin, ..*self }
    }
}
