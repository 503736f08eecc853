//! Classes of values, as a grammar of trees that only grows.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use casuist_core::ir::{FunctionId, Kinds, Tag};
use casuist_core::{FailureKind, Number, Span};
use casuist_machine::{Instance, Open};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) type ClassId = u32;

/// A class this far below its root shares the classes of its parts with an ancestor.
const MAX_DEPTH: u32 = 8;
/// How many constants a class takes before it takes all of their kind or sign.
const MAX_NUMBERS: usize = 1;
const MAX_TEXTS: usize = 24;

/// The top of a value, with holes for what lies below.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Skeleton {
    Hole,
    /// An instance that every path of the proof has.
    Original(Original),
    Bool(bool),
    Number(Number),
    Signed {
        sign: std::cmp::Ordering,
        is_whole: bool,
    },
    Float(u64),
    Text(Kinds, Rc<str>),
    Open(Open),
    Complex,
    Data(Tag, Vec<Skeleton>),
    Closure(FunctionId, Option<Vec<Skeleton>>),
    Delayed(Box<Skeleton>, Option<Tag>),
    /// A cell that every path has, by its index.
    OriginalCell(u32),
    Cell(ClassId),
    Place(Span),
    /// With a hole for the payload, if it has one.
    Fault(FailureKind, Span, bool),
}

#[derive(Clone, Debug)]
pub(super) struct Original(pub Rc<Instance>);

impl PartialEq for Original {
    fn eq(&self, other: &Original) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Original {}

impl Hash for Original {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Rc::as_ptr(&self.0).hash(state);
    }
}

/// All values with this top, and in each hole a value of that class.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Member {
    pub skeleton: Rc<Skeleton>,
    pub holes: Rc<[ClassId]>,
}

#[derive(Default)]
struct Class {
    members: Vec<Member>,
    known: FxHashSet<Member>,
    /// The kinds of which it has every value.
    whole_kinds: Kinds,
    supersets: Vec<ClassId>,
    /// The classes for the holes of the values that are added to this very class.
    parts: FxHashMap<Rc<Skeleton>, Rc<[ClassId]>>,
    parent: Option<ClassId>,
    depth: u32,
    numbers: usize,
    texts: usize,
}

#[derive(Default)]
pub(super) struct Classes {
    all: Vec<Class>,
    /// The classes that have grown since this was last emptied.
    pub grown: Vec<ClassId>,
    pub additions: u64,
}

impl Classes {
    pub(super) fn fresh(&mut self) -> ClassId {
        self.all.push(Class::default());
        self.all.len() as ClassId - 1
    }

    pub(super) fn members(&self, class: ClassId) -> &[Member] {
        &self.all[class as usize].members
    }

    /// Adds the values with this top, and gives the classes to which their parts must be added.
    pub(super) fn add(
        &mut self,
        class: ClassId,
        skeleton: Skeleton,
        holes: usize,
    ) -> Rc<[ClassId]> {
        let skeleton = Rc::new(skeleton);
        let holes = if holes == 0 { Rc::default() } else { self.parts(class, &skeleton, holes) };
        self.spread(class, Member { skeleton, holes: holes.clone() });
        holes
    }

    /// Adds a constant, unless the class has too many already.
    pub(super) fn add_constant(&mut self, id: ClassId, skeleton: Skeleton) -> bool {
        let member = Member { skeleton: Rc::new(skeleton), holes: Rc::default() };
        let class = &mut self.all[id as usize];
        if class.known.contains(&member) {
            return true;
        }
        let (count, most) = match *member.skeleton {
            Skeleton::Text(..) => (&mut class.texts, MAX_TEXTS),
            _ => (&mut class.numbers, MAX_NUMBERS),
        };
        *count += 1;
        let has_room = *count <= most;
        if has_room {
            self.spread(id, member);
        }
        has_room
    }

    /// Makes a class hold, now and later, all that another does.
    pub(super) fn include(&mut self, class: ClassId, subset: ClassId) {
        if class != subset && !self.all[subset as usize].supersets.contains(&class) {
            self.all[subset as usize].supersets.push(class);
            for member in self.members(subset).to_vec() {
                self.spread(class, member);
            }
        }
    }

    fn parts(&mut self, class: ClassId, skeleton: &Rc<Skeleton>, count: usize) -> Rc<[ClassId]> {
        let depth = self.all[class as usize].depth;
        let lineage = std::iter::successors(Some(class), |&it| self.all[it as usize].parent);
        let mut sharers = lineage.take(if depth < MAX_DEPTH { 1 } else { usize::MAX });
        if let Some(parts) = sharers.find_map(|it| self.all[it as usize].parts.get(skeleton)) {
            return parts.clone();
        }
        let part = |_| {
            self.all.push(Class { parent: Some(class), depth: depth + 1, ..Class::default() });
            self.all.len() as ClassId - 1
        };
        let parts: Rc<[ClassId]> = (0..count).map(part).collect();
        self.all[class as usize].parts.insert(skeleton.clone(), parts.clone());
        parts
    }

    fn spread(&mut self, first: ClassId, member: Member) {
        // Only values with nothing of the program's inside them are all alike within their kind.
        let (kinds, is_all_of_them) = match &*member.skeleton {
            Skeleton::Open(open) => (open.kinds, open.not_tags.is_empty()),
            Skeleton::Bool(_) => (Kinds::BOOLEAN, false),
            Skeleton::Signed { is_whole: true, .. } => (Kinds::INTEGER, false),
            Skeleton::Number(number) if number.is_integer() => (Kinds::INTEGER, false),
            Skeleton::Number(_) | Skeleton::Signed { .. } => (Kinds::RATIONAL, false),
            Skeleton::Text(kind, _) => (*kind, false),
            _ => (Kinds::INTERNAL, false),
        };
        let mut pending = vec![first];
        while let Some(id) = pending.pop() {
            self.additions += 1;
            let class = &mut self.all[id as usize];
            if kinds.is_within(class.whole_kinds) || !class.known.insert(member.clone()) {
                continue;
            }
            if is_all_of_them {
                class.whole_kinds |= kinds;
            }
            class.members.push(member.clone());
            pending.extend(&class.supersets);
            self.grown.push(id);
        }
    }
}
