//! What becomes of types when the two sides of a symbolic branch are joined.
//!
//! Solvable values of one sort become a term. Lists of one length, pairs, immutable vectors and
//! boxes, and immutable transparent structures are merged part by part. The rest make a union.

use std::rc::Rc;

use crate::subtype::is_subtype;
use crate::types::{
    Access, BOOLEANS, Base, Container, INTEGERS, Member, Mode, NUMBERS, Shape, Structure, Type,
};

/// Members that may be merged with each other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Boolean,
    Number,
    Bitvector,
    Unit,
    Tuple(usize),
    Parts(Container),
    Structure,
    Apart,
}

fn family(member: &Member, keeps_lengths: bool) -> Family {
    use Container::{Box, List, Pair, Vector};
    match &member.shape {
        Shape::Base(base) if BOOLEANS.contains(base) => Family::Boolean,
        Shape::Base(base) if NUMBERS.contains(base) => Family::Number,
        Shape::Base(Base::Bitvector) => Family::Bitvector,
        Shape::Base(Base::Unit) => Family::Unit,
        Shape::Structure(_) => Family::Structure,
        _ if member.element().is_some() => match member.tuple() {
            Some(elements) if keeps_lengths => Family::Tuple(elements.len()),
            _ => Family::Parts(List),
        },
        Shape::Container(kind @ (Pair | Vector(Access::Immutable) | Box(Access::Immutable)), _) => {
            Family::Parts(*kind)
        }
        _ => Family::Apart,
    }
}

pub fn merge(a: &Type, b: &Type) -> Type {
    if a.members.is_empty() || b.members.is_empty() {
        let both = a.join(b);
        let hides_term = (a.is_infeasible() || b.is_infeasible()) && !both.members.is_empty();
        return if hides_term { both.symbolic() } else { both };
    }
    let origin = a.origin.or(b.origin);
    let all = || a.members.iter().chain(&*b.members);
    if all().any(|member| matches!(member.shape, Shape::Any | Shape::Deep)) {
        return Type { origin, ..Type::any() };
    }
    let keeps_lengths = all().all(|member| member.element().is_none() || member.tuple().is_some());
    let mut families: Vec<(Family, [Vec<&Member>; 2])> = Vec::new();
    for (side, ty) in [a, b].into_iter().enumerate() {
        for member in &*ty.members {
            let family = family(member, keeps_lengths);
            let index = families.iter().position(|known| known.0 == family).unwrap_or_else(|| {
                families.push((family, Default::default()));
                families.len() - 1
            });
            families[index].1[side].push(member);
        }
    }
    let is_one_value = match families[..] {
        [(Family::Boolean | Family::Unit | Family::Tuple(_), _)] => true,
        // An integer and a real make a union, as do bitvectors of two widths.
        [(Family::Number, _)] => all().all(|member| member.base() != Some(Base::Float)),
        _ => false,
    };
    let members = families.iter().flat_map(|(family, [left, right])| merged(*family, left, right));
    Type { origin, ..Type::new(members, a.is_union || b.is_union || !is_one_value) }
}

fn merged(family: Family, left: &[&Member], right: &[&Member]) -> Vec<Member> {
    let all = || left.iter().chain(right).copied();
    let unchanged = || all().cloned().collect();
    if left.is_empty() || right.is_empty() {
        return unchanged();
    }
    let by_parts = |parts_of: fn(&Member) -> Vec<Type>| -> Vec<Type> {
        let [left, right] = [left, right].map(|side| {
            let join =
                |a: Vec<Type>, b: Vec<Type>| a.iter().zip(&b).map(|p| p.0.join(p.1)).collect();
            side.iter().map(|member| parts_of(member)).reduce(join).unwrap_or_default()
        });
        left.iter().zip(&right).map(|(left, right)| merge(left, right)).collect()
    };
    let is_first =
        |member: &Member| member.mode == Mode::Concrete && member.base() == left[0].base();
    let whole = match family {
        Family::Boolean if all().all(is_first) => return unchanged(),
        Family::Boolean | Family::Number | Family::Bitvector => {
            return all().map(|member| member.in_mode(Mode::Term)).collect();
        }
        Family::Structure => {
            let mode = |member: &Member| match &member.shape {
                Shape::Structure(structure) if structure.merges => Mode::Term,
                _ => member.mode,
            };
            return all().map(|member| member.in_mode(mode(member))).collect();
        }
        Family::Unit | Family::Apart => return unchanged(),
        Family::Tuple(_) => Type::tuple(&by_parts(|member| member.tuple().unwrap_or_default())),
        Family::Parts(Container::List) => {
            Type::container(Container::List, by_parts(|m| m.element().into_iter().collect()))
        }
        Family::Parts(kind) => Type::container(kind, by_parts(|member| member.contents().to_vec())),
    };
    whole.members.to_vec()
}

impl Type {
    /// What any number of values of this type become when they are merged.
    pub fn merged(&self) -> Type {
        merge(self, self)
    }

    /// Whether a place of this type can be assigned on a symbolic path.
    pub fn survives_merging(&self) -> bool {
        is_subtype(&self.merged(), self)
    }

    /// The possibly symbolic twin, as `Int` is of `CInt`.
    pub fn symbolic(&self) -> Type {
        let terms = self.members.iter().map(|member| match member.base() {
            Some(base) if base.is_solvable() => member.in_mode(Mode::Term),
            _ => member.clone(),
        });
        self.with_members(terms).merged().with_union(true)
    }

    /// `(U ...)`. What its containers hold may have been merged, whatever was written.
    pub fn union(&self) -> Type {
        let is_flat = |m: &Member| matches!(m.shape, Shape::Base(_) | Shape::Any);
        let (flat, nested): (Vec<_>, Vec<_>) = self.members.iter().cloned().partition(is_flat);
        self.with_members(flat).join(&self.with_members(nested).merged()).with_union(true)
    }

    /// One member of a union at a time, as `for/all` sees it.
    pub fn opened(&self) -> Type {
        let members = self.members.iter().map(|member| match &member.shape {
            Shape::Structure(structure) if !has_concrete_field(structure) => {
                member.in_mode(Mode::Concrete)
            }
            _ => member.clone(),
        });
        self.with_members(members).with_union(false)
    }

    /// The same shapes, taken to be concrete.
    pub fn concretised(&self) -> Type {
        Type::new(self.members.iter().map(|member| member.in_mode(Mode::Concrete)), false)
    }

    /// After a model has been applied, a constant may be any value.
    pub fn evaluated(&self) -> Type {
        self.with_members(self.members.iter().map(|member| match &member.shape {
            Shape::Container(kind, contents) if !kind.is_mutable() => Member::concrete(
                Shape::Container(*kind, contents.iter().map(Type::evaluated).collect()),
            ),
            _ if member.mode == Mode::Constant => member.in_mode(Mode::Term),
            _ => member.clone(),
        }))
    }

    /// For a mutable place: room for any symbolic value of its sort, if it starts with one.
    pub fn stored(&self) -> Type {
        if self.is_concrete() { self.clone() } else { self.evaluated().union() }
    }

    /// Forgets signs, truth values and the lengths of lists, but not what is concrete.
    pub fn widened(&self) -> Type {
        let members = self.members.iter().flat_map(|member| match member.base() {
            Some(base) if base.is_solvable() => {
                let sort = [INTEGERS, BOOLEANS, NUMBERS].into_iter().find(|s| s.contains(&base));
                let bases = sort.map_or(vec![base], <[_]>::to_vec).into_iter();
                bases.map(|base| Member { shape: Shape::Base(base), mode: member.mode }).collect()
            }
            _ => vec![member.clone()],
        });
        self.with_members(members).without_lengths().stored()
    }

    /// All its lists as one `CListof`, so that a growing accumulator has a fixed type.
    pub fn without_lengths(&self) -> Type {
        let elements: Vec<Type> = self.members.iter().filter_map(Member::element).collect();
        match elements.is_empty() {
            true => self.clone(),
            false => self.join(&Type::list_of(Type::join_all(&elements))),
        }
    }
}

fn has_concrete_field(structure: &Rc<Structure>) -> bool {
    structure.is_extended.get() || !structure.fields.borrow().iter().all(Type::survives_merging)
}
