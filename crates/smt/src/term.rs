//! The store of terms. Its constructors, in the submodules, simplify as they build.

mod arithmetic;
mod bits;
mod compare;
mod float;
mod literals;
mod logic;
mod range;
mod rewrite;
mod theory;
mod units;

use std::ops::Not;
use std::rc::Rc;

use casuist_core::Number;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use crate::Domain;
pub(crate) use bits::two_to;
pub use float::{FloatOperation, float_bits, float_from_bits};
pub use range::Range;
pub use theory::{Application, SYMBOL, Sort};

/// A node of a store. The lowest bit negates a boolean, so negation is free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

impl Term {
    pub const TRUE: Term = Term(0);
    pub const FALSE: Term = Term(1);

    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        (self.0 < 2).then_some(self == Term::TRUE)
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn positive(self) -> Term {
        Term(self.0 & !1)
    }

    /// Itself if `holds`, and otherwise its negation.
    #[inline]
    pub fn signed(self, holds: bool) -> Term {
        Term(self.0 ^ u32::from(!holds))
    }

    /// Operands have lower indices than the terms built on them.
    pub fn index(self) -> usize {
        (self.0 >> 1) as usize
    }
}

impl Not for Term {
    type Output = Term;
    fn not(self) -> Term {
        self.signed(false)
    }
}

impl From<bool> for Term {
    #[inline]
    fn from(holds: bool) -> Term {
        Term::TRUE.signed(holds)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Unknown {
    pub index: u32,
    pub domain: Domain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    AtMost,
    /// Only for a subject with no grain.
    Below,
    Equal,
}

impl Comparison {
    pub fn holds(self, value: &Number, bound: &Number) -> bool {
        match self {
            Comparison::AtMost => value <= bound,
            Comparison::Below => value < bound,
            Comparison::Equal => value == bound,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    True,
    Number(Number),
    Unknown(Unknown),
    /// Sorted.
    All(Box<[Term]>),
    /// A subject against a bound. A subject that is a sum has no constant and starts with 1.
    Compare(Comparison, Term, Number),
    /// An unknown of at most 128 cases is one of those whose bit is set. Bit 0 never is.
    Among(Term, u128),
    /// Between numbers, on a condition that is not negated.
    Choose(Term, Term, Term),
    /// Coefficients of sorted terms, and a constant.
    Sum(Box<[(Number, Term)]>, Number),
    Product(Term, Term),
    /// Zero where the divisor is zero.
    Quotient(Term, Term),
    Floor(Term),
    /// Halves away from zero.
    Round(Term),
    MonthStart(Term),
    MonthLength(Term),
    MonthOf(Term),
    /// Its bits.
    FloatConstant(Number),
    Float(FloatOperation, Term, Term),
    Theory(Box<Application>),
}

impl Node {
    pub fn operands(&self) -> SmallVec<[Term; 4]> {
        match *self {
            Node::True | Node::Number(_) | Node::FloatConstant(_) | Node::Unknown(_) => smallvec![],
            Node::All(ref parts) => parts.iter().copied().collect(),
            Node::Theory(ref application) => application.operands.iter().copied().collect(),
            Node::Sum(ref parts, _) => parts.iter().map(|(_, part)| *part).collect(),
            Node::Choose(condition, a, b) => smallvec![condition, a, b],
            Node::Product(a, b) | Node::Quotient(a, b) | Node::Float(_, a, b) => smallvec![a, b],
            Node::Compare(_, a, _)
            | Node::Among(a, _)
            | Node::Floor(a)
            | Node::Round(a)
            | Node::MonthStart(a)
            | Node::MonthLength(a)
            | Node::MonthOf(a) => smallvec![a],
        }
    }

    pub fn is_boolean(&self) -> bool {
        matches!(
            self,
            Node::True
                | Node::All(_)
                | Node::Compare(..)
                | Node::Among(..)
                | Node::Unknown(Unknown { domain: Domain::Bool, .. })
        ) || matches!(self, Node::Theory(application) if application.sort == Sort::Bool)
            || matches!(self, Node::Float(operation, ..) if operation.is_test())
    }

    /// Whether the solver first sees this as an unknown, with only loose facts about it.
    pub(crate) fn is_hard(&self) -> bool {
        matches!(
            self,
            Node::Product(..)
                | Node::Quotient(..)
                | Node::MonthStart(_)
                | Node::MonthLength(_)
                | Node::MonthOf(_)
        )
    }
}

/// What holds of a number whatever its unknowns are.
#[derive(Clone, Debug, Default)]
struct Traits {
    /// The number is always a whole multiple of this.
    grain: Option<Number>,
    range: Range,
    /// For a tree of choices among constants, how many leaves it has. Otherwise zero.
    leaves: u32,
}

/// A tree of choices with more leaves is left whole, not computed leaf by leaf.
const MAX_LEAVES: u32 = 96;

pub struct Terms {
    nodes: IndexSet<Node, FxBuildHasher>,
    traits: Vec<Traits>,
    supports: FxHashMap<Term, Rc<[Term]>>,
    /// What each quotient was compared with, since the comparison no longer names it.
    quotient_bounds: FxHashMap<Term, Vec<Number>>,
    /// Whether any unknown is a float, so that other programs pay nothing for them.
    pub(crate) has_floats: bool,
    /// For traversals: the last one that saw each node.
    seen: Vec<u32>,
    traversal: u32,
}

impl Default for Terms {
    fn default() -> Terms {
        let mut terms = Terms {
            nodes: IndexSet::default(),
            traits: Vec::new(),
            supports: FxHashMap::default(),
            quotient_bounds: FxHashMap::default(),
            has_floats: false,
            seen: Vec::new(),
            traversal: 0,
        };
        terms.intern(Node::True);
        terms
    }
}

impl Terms {
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The node, whether or not the term negates it.
    #[inline]
    pub fn node(&self, term: Term) -> &Node {
        &self.nodes[term.index()]
    }

    pub fn number(&mut self, value: Number) -> Term {
        self.intern(Node::Number(value))
    }

    pub fn as_number(&self, term: Term) -> Option<&Number> {
        match self.node(term) {
            Node::Number(value) => Some(value),
            _ => None,
        }
    }

    pub fn unknown(&mut self, unknown: Unknown) -> Term {
        self.has_floats |= unknown.domain == Domain::Float;
        match unknown.domain {
            Domain::Cases(0 | 1) | Domain::Length(Some(0)) => self.number(Number::ZERO),
            _ => self.intern(Node::Unknown(unknown)),
        }
    }

    pub fn as_unknown(&self, term: Term) -> Option<Unknown> {
        match self.node(term) {
            Node::Unknown(unknown) => Some(*unknown),
            _ => None,
        }
    }

    /// Every unknown of the store.
    pub fn unknowns(&self) -> impl Iterator<Item = Unknown> {
        (0..self.size() as u32).filter_map(|index| self.as_unknown(Term(index << 1)))
    }

    /// Bounds that a number always lies within.
    pub fn range(&self, term: Term) -> &Range {
        &self.traits[term.index()].range
    }

    /// What a number is always a whole multiple of, if anything.
    pub fn grain(&self, term: Term) -> Option<&Number> {
        self.traits[term.index()].grain.as_ref()
    }

    /// Every node under `roots`, operands first, without looking into those that `skip` accepts.
    pub fn cone(&mut self, roots: &[Term], skip: impl Fn(Term) -> bool) -> Vec<Term> {
        self.traversal += 1;
        self.seen.resize(self.nodes.len(), 0);
        let mut cone = Vec::new();
        let mut pending = roots.to_vec();
        while let Some(term) = pending.pop().map(Term::positive) {
            let seen = std::mem::replace(&mut self.seen[term.index()], self.traversal);
            if seen != self.traversal && !skip(term) {
                cone.push(term);
                pending.extend(self.node(term).operands());
            }
        }
        cone.sort_unstable();
        cone
    }

    /// The unknowns that a term depends on, sorted.
    pub fn support(&mut self, term: Term) -> Rc<[Term]> {
        if let Some(support) = self.supports.get(&term.positive()) {
            return support.clone();
        }
        let cone = self.cone(&[term], |_| false);
        let support: Rc<[Term]> =
            cone.into_iter().filter(|&t| self.as_unknown(t).is_some()).collect();
        self.supports.insert(term.positive(), support.clone());
        support
    }

    pub(crate) fn bounds_of(&self, quotient: Term) -> &[Number] {
        self.quotient_bounds.get(&quotient).map_or(&[], Vec::as_slice)
    }

    fn leaves(&self, term: Term) -> u32 {
        self.traits[term.index()].leaves
    }

    fn is_integer(&self, term: Term) -> bool {
        self.grain(term).is_some_and(Number::is_integer)
    }

    fn intern(&mut self, node: Node) -> Term {
        let (index, is_new) = self.nodes.insert_full(node);
        if is_new {
            self.traits.push(self.traits_of(&self.nodes[index]));
        }
        Term((index as u32) << 1)
    }

    fn traits_of(&self, node: &Node) -> Traits {
        let whole = |range| Traits { grain: Some(Number::ONE), range, leaves: 0 };
        let grains = |a, b| self.grain(a).zip(self.grain(b));
        match *node {
            Node::True
            | Node::All(_)
            | Node::Compare(..)
            | Node::Among(..)
            | Node::FloatConstant(_)
            | Node::Float(..)
            | Node::Theory(_) => Traits::default(),
            Node::Number(ref value) => {
                Traits { grain: Some(value.abs()), range: Range::point(value), leaves: 1 }
            }
            Node::Unknown(Unknown { domain: Domain::Decimal | Domain::Float, .. }) => {
                Traits::default()
            }
            Node::Unknown(unknown) => whole(unknown.domain.range()),
            Node::Choose(_, a, b) => {
                let leaves = self.leaves(a) + self.leaves(b);
                let is_tree = self.leaves(a) > 0 && self.leaves(b) > 0 && leaves <= MAX_LEAVES;
                Traits {
                    grain: grains(a, b).map(|(a, b)| a.gcd(b)),
                    range: self.range(a).hull(self.range(b)),
                    leaves: if is_tree { leaves } else { 0 },
                }
            }
            Node::Sum(ref parts, ref constant) => {
                let (mut grain, mut range) = (Some(constant.abs()), Range::point(constant));
                for (factor, part) in parts {
                    grain = grain.zip(self.grain(*part)).map(|(a, b)| a.gcd(&(b * factor)));
                    range = range.plus(&self.range(*part).scaled(factor));
                }
                Traits { grain, range, leaves: 0 }
            }
            Node::Product(a, b) => Traits {
                grain: grains(a, b).map(|(a, b)| a * b),
                range: self.range(a).times(self.range(b)),
                leaves: 0,
            },
            Node::Quotient(..) => Traits::default(),
            Node::Floor(a) => whole(self.range(a).map(Number::floor)),
            Node::Round(a) => whole(self.range(a).map(Number::round)),
            Node::MonthStart(a) => whole(self.range(a).map(casuist_core::calendar::month_start)),
            Node::MonthLength(_) => whole(Range { low: Some(28.into()), high: Some(31.into()) }),
            Node::MonthOf(a) => whole(self.range(a).map(casuist_core::calendar::month_of)),
        }
    }
}
