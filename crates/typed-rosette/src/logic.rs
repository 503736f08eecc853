//! Occurrence typing: what a test says of the values that it looked at.

use std::rc::Rc;

use crate::subtype::{is_member_subtype, is_same, is_shape_subtype, is_subtype};
use crate::types::{BOOLEANS, Base, Container, INTEGERS, Member, Mode, Shape, Type};

/// A larger proposition is forgotten, which loses precision only.
const MAX_SIZE: u32 = 60;
/// Only this many disjunctions are used, the latest, since each is tested against all the facts.
const MAX_CHOICES: usize = 8;

/// A value that a proposition can speak of: a variable that never changes, or an immutable part.
#[derive(Clone, PartialEq, Eq)]
pub struct Object {
    pub root: Root,
    pub path: Vec<Selector>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Root {
    Variable(usize),
    /// In a function's type.
    Argument(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selector {
    Car,
    Cdr,
    /// By the variable of its accessor.
    Field(usize),
}

#[derive(Clone)]
pub enum Test {
    Is(Type),
    Not(Type),
    NoTerm,
    NoUnion,
}

#[derive(Clone, Default)]
pub enum Proposition {
    #[default]
    True,
    False,
    Atom(Object, Test),
    /// With its size, as is `Or`.
    And(Rc<[Proposition; 2]>, u32),
    Or(Rc<[Proposition; 2]>, u32),
}

/// What holds if a value is true, what holds if it is false, and which object it is.
#[derive(Clone, Default)]
pub struct Latent {
    pub if_true: Proposition,
    pub if_false: Proposition,
    pub object: Option<Object>,
}

impl Object {
    pub fn of(root: Root) -> Object {
        Object { root, path: Vec::new() }
    }

    fn rerooted(&self, replace: &impl Fn(Root) -> Option<Object>) -> Option<Object> {
        let mut object = replace(self.root)?;
        object.path.extend(&self.path);
        Some(object)
    }
}

impl Proposition {
    fn size(&self) -> u32 {
        if let Proposition::And(_, size) | Proposition::Or(_, size) = self { *size } else { 1 }
    }

    pub fn and(self, other: Proposition) -> Proposition {
        let size = self.size() + other.size();
        match (self, other) {
            (Proposition::False, _) | (_, Proposition::False) => Proposition::False,
            (Proposition::True, only) | (only, Proposition::True) => only,
            (first, _) if size > MAX_SIZE => first,
            (first, second) => Proposition::And(Rc::new([first, second]), size),
        }
    }

    pub fn or(self, other: Proposition) -> Proposition {
        let size = self.size() + other.size();
        match (self, other) {
            (Proposition::False, only) | (only, Proposition::False) => only,
            (Proposition::True, _) | (_, Proposition::True) => Proposition::True,
            _ if size > MAX_SIZE => Proposition::True,
            (first, second) => Proposition::Or(Rc::new([first, second]), size),
        }
    }

    /// What is said of a root that has no replacement is dropped.
    fn rerooted(&self, replace: &impl Fn(Root) -> Option<Object>) -> Proposition {
        match self {
            Proposition::True | Proposition::False => self.clone(),
            Proposition::Atom(object, test) => match object.rerooted(replace) {
                Some(object) => Proposition::Atom(object, test.clone()),
                None => Proposition::True,
            },
            Proposition::And(both, _) => both[0].rerooted(replace).and(both[1].rerooted(replace)),
            Proposition::Or(both, _) => both[0].rerooted(replace).or(both[1].rerooted(replace)),
        }
    }

    pub fn for_each_object(&self, visit: &mut impl FnMut(&Object)) {
        match self {
            Proposition::True | Proposition::False => {}
            Proposition::Atom(object, _) => visit(object),
            Proposition::And(both, _) | Proposition::Or(both, _) => {
                both.iter().for_each(|part| part.for_each_object(visit));
            }
        }
    }

    /// By their form alone.
    pub fn implies(&self, goal: &Proposition) -> bool {
        match (self, goal) {
            (_, Proposition::True) | (Proposition::False, _) => true,
            (_, Proposition::And(goals, _)) => goals.iter().all(|goal| self.implies(goal)),
            (Proposition::Or(cases, _), _) => cases.iter().all(|case| case.implies(goal)),
            (Proposition::And(facts, _), _) => facts.iter().any(|fact| fact.implies(goal)),
            (_, Proposition::Or(goals, _)) => goals.iter().any(|goal| self.implies(goal)),
            (Proposition::Atom(this, fact), Proposition::Atom(that, goal)) if this == that => {
                match (fact, goal) {
                    (Test::Is(known), Test::Is(wanted)) => is_subtype(known, wanted),
                    (Test::Not(known), Test::Not(wanted)) => is_subtype(wanted, known),
                    _ => false,
                }
            }
            _ => false,
        }
    }
}

impl Latent {
    /// Of a function that tells whether its first argument has this type.
    pub fn testing(ty: &Type) -> Latent {
        let atom = |test| Proposition::Atom(Object::of(Root::Argument(0)), test);
        let (if_true, if_false) = (atom(Test::Is(ty.clone())), atom(Test::Not(ty.clone())));
        Latent { if_true, if_false, object: None }
    }

    /// Of a function that gives a part of its first argument.
    pub fn selecting(step: Selector) -> Latent {
        let object = Some(Object { root: Root::Argument(0), path: vec![step] });
        Latent { object, ..Latent::default() }
    }

    pub fn rerooted(&self, replace: impl Fn(Root) -> Option<Object>) -> Latent {
        Latent {
            if_true: self.if_true.rerooted(&replace),
            if_false: self.if_false.rerooted(&replace),
            object: self.object.as_ref().and_then(|object| object.rerooted(&replace)),
        }
    }

    pub fn implies(&self, goal: &Latent) -> bool {
        self.if_true.implies(&goal.if_true)
            && self.if_false.implies(&goal.if_false)
            && (goal.object.is_none() || goal.object == self.object)
    }

    /// Adds what follows where a function's result tells whether its first argument is false.
    pub fn passing_on(self, function: &Latent, argument: &Latent) -> Latent {
        let falsity = Latent::testing(&Type::base(Base::False).symbolic());
        let consequence = |fact: &Proposition| match fact {
            _ if fact.implies(&falsity.if_true) => argument.if_false.clone(),
            _ if fact.implies(&falsity.if_false) => argument.if_true.clone(),
            _ => Proposition::True,
        };
        Latent {
            if_true: self.if_true.and(consequence(&function.if_true)),
            if_false: self.if_false.and(consequence(&function.if_false)),
            object: self.object,
        }
    }

    /// Adds what the value's being true or false says of the value itself.
    pub fn of_value(mut self, ty: &Type) -> Latent {
        if let Some(object) = &self.object {
            let falsity = Type::base(Base::False).symbolic();
            let atom = |test| Proposition::Atom(object.clone(), test);
            self.if_true = atom(Test::Not(falsity.clone())).and(self.if_true);
            self.if_false = atom(Test::Is(falsity)).and(self.if_false);
        }
        if !ty.is_symbolic_test() {
            if !ty.may_be(Base::False) {
                self.if_false = Proposition::False;
            }
            if ty.members.iter().all(|member| member.base() == Some(Base::False)) {
                self.if_true = Proposition::False;
            }
        }
        self
    }
}

/// All that is known at a place in the program.
pub struct Facts<'f> {
    pub known: &'f [Proposition],
    /// The declared type of a variable.
    pub declared: &'f dyn Fn(usize) -> Option<Type>,
}

impl Facts<'_> {
    /// The type of an object here, given its type everywhere.
    pub fn narrow(&self, object: &Object, ty: &Type) -> Type {
        self.relevant().fold(ty.clone(), |ty, fact| self.apply(fact, object, ty, true))
    }

    fn relevant(&self) -> impl Iterator<Item = &Proposition> {
        let is_choice = |fact: &&Proposition| matches!(fact, Proposition::Or(..));
        let choices = self.known.iter().rev().filter(is_choice).take(MAX_CHOICES);
        self.known.iter().filter(move |fact| !is_choice(fact)).chain(choices)
    }

    fn apply(&self, fact: &Proposition, object: &Object, ty: Type, prunes: bool) -> Type {
        match fact {
            Proposition::Atom(subject, test) if subject == object => narrow(&ty, test),
            Proposition::And(both, _) => {
                both.iter().fold(ty, |ty, fact| self.apply(fact, object, ty, prunes))
            }
            Proposition::Or(both, _) if mentions(fact, object) => {
                let possible = both.iter().filter(|case| !(prunes && self.refutes(case)));
                let cases = possible.map(|case| self.apply(case, object, ty.clone(), prunes));
                let joined = cases.reduce(|a, b| a.join(&b));
                joined.unwrap_or_else(Type::nothing)
            }
            _ => ty,
        }
    }

    /// Whether this would leave some variable with no possible value.
    pub fn refutes(&self, proposition: &Proposition) -> bool {
        let mut is_refuted = false;
        proposition.for_each_object(&mut |object| {
            if let (Root::Variable(variable), [], false) =
                (object.root, &object.path[..], is_refuted)
                && let Some(ty) = (self.declared)(variable)
            {
                let all = self.relevant().chain([proposition]);
                is_refuted =
                    all.fold(ty, |ty, fact| self.apply(fact, object, ty, false)).is_impossible();
            }
        });
        is_refuted
    }

    pub fn proves(&self, goal: &Proposition) -> bool {
        if self.known.iter().any(|fact| fact.implies(goal)) {
            return true;
        }
        match goal {
            Proposition::True => true,
            Proposition::And(goals, _) => goals.iter().all(|goal| self.proves(goal)),
            Proposition::Or(goals, _) => goals.iter().any(|goal| self.proves(goal)),
            Proposition::Atom(object @ Object { root: Root::Variable(variable), path }, test) => {
                let declared = (self.declared)(*variable).filter(|_| path.is_empty());
                declared.map(|ty| self.narrow(object, &ty)).is_some_and(|ty| match test {
                    Test::Is(wanted) => is_subtype(&ty, wanted),
                    Test::Not(excluded) => restrict(&ty, excluded).members.is_empty(),
                    Test::NoTerm | Test::NoUnion => ty.is_concrete(),
                })
            }
            _ => false,
        }
    }
}

fn mentions(proposition: &Proposition, object: &Object) -> bool {
    let mut is_found = false;
    proposition.for_each_object(&mut |other| is_found |= other == object);
    is_found
}

pub fn narrow(ty: &Type, test: &Test) -> Type {
    let (narrowed, filter) = match test {
        Test::NoUnion => return ty.opened(),
        Test::NoTerm if ty.is_union => return ty.clone(),
        Test::NoTerm => return restrict(ty, &Type::of(Shape::Any)),
        Test::Is(filter) => (restrict(ty, filter), filter),
        Test::Not(filter) => (remove(ty, filter), filter),
    };
    // A test of a term's sign or truth does not decide which branches are run. On a branch that no
    // such term can take, the term is still there, and must not pass for a concrete value.
    let splits = |sort: &[Base]| {
        let is_term =
            |m: &Member| m.mode != Mode::Concrete && m.base().is_some_and(|b| sort.contains(&b));
        let taken = sort.iter().filter(|&&base| filter.may_be(base)).count();
        (1..sort.len()).contains(&taken)
            && !filter.is_concrete()
            && ty.members.iter().any(is_term)
            && !narrowed.members.iter().any(is_term)
    };
    let is_union = splits(INTEGERS) || splits(BOOLEANS);
    narrowed.with_union(is_union || (narrowed.is_union && !narrowed.members.is_empty()))
}

/// Those values of `ty` that are also of `filter`, or a few more.
pub fn restrict(ty: &Type, filter: &Type) -> Type {
    let is_union = ty.is_union && filter.is_union;
    let ty = if is_union { ty.clone() } else { ty.opened() };
    let members =
        ty.members.iter().flat_map(|a| filter.members.iter().filter_map(|b| common(a, b)));
    let both = ty.with_members(members);
    if is_union { both } else { both.opened() }
}

fn common(member: &Member, filter: &Member) -> Option<Member> {
    let mode = match (member.mode, filter.mode) {
        // A structure whose fields were merged is no term, and no test tells it from another.
        (mode, _) if matches!(member.shape, Shape::Structure(_)) => mode,
        (mode, Mode::Term) | (Mode::Term, mode) => mode,
        (a, b) => (a == b).then_some(a)?,
    };
    let is_list = |member: &Member| {
        matches!(member.shape, Shape::Container(Container::Pair | Container::List, _))
    };
    let is_function = |member: &Member| {
        matches!(member.shape, Shape::Function(_) | Shape::Rule(_) | Shape::Solvable(_))
    };
    let kept = match (&member.shape, &filter.shape) {
        _ if is_shape_subtype(member, filter) => member,
        // What may be stored in it is unknown.
        (Shape::Any | Shape::Deep, Shape::Container(kind, _)) if kind.is_mutable() => member,
        (Shape::Any, Shape::Structure(structure)) if structure.merges => {
            return Type::of(filter.shape.clone()).merged().opened().members.first().cloned();
        }
        (Shape::Any | Shape::Deep, _) => filter,
        _ if is_shape_subtype(filter, member) => filter,
        (_, Shape::Deep) => member,
        (Shape::Container(a, _), Shape::Container(b, _)) if a == b => member,
        (Shape::Structure(a), Shape::Structure(b)) if a.is_interface || b.is_interface => member,
        _ if is_list(member) && is_list(filter) => member,
        _ if is_function(member) && is_function(filter) => member,
        _ => return None,
    };
    let is_container = matches!(kept.shape, Shape::Container(..));
    Some(kept.in_mode(if is_container { Mode::Concrete } else { mode }))
}

fn remove(ty: &Type, filter: &Type) -> Type {
    if ty.is_union && !filter.is_union {
        return ty.clone();
    }
    let covers = |wide: &Member, member: &Member| match (&member.shape, &wide.shape) {
        (Shape::Container(a, _), Shape::Container(b, contents)) if a == b && a.is_mutable() => {
            contents.iter().all(|content| is_same(content, &Type::any()))
        }
        _ => is_member_subtype(member, wide),
    };
    let stays = |member: &&Member| !filter.members.iter().any(|wide| covers(wide, member));
    ty.with_members(ty.members.iter().filter(stays).cloned())
}
