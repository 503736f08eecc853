//! Types as a program would write them.

use std::fmt::{self, Display, Formatter};
use std::mem::discriminant;

use crate::subtype::is_same;
use crate::types::{
    Access, BASE_NAMES, Base, Container, Effect, Member, Mode, Shape, Signature, Type,
};

fn listed(head: &str, parts: impl IntoIterator<Item = impl Display>) -> String {
    parts.into_iter().fold(format!("({head}"), |text, part| format!("{text} {part}")) + ")"
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // Each part, and whether its name already says that it may be a union.
        let mut parts: Vec<(String, bool)> = Vec::new();
        for mode in [Mode::Term, Mode::Constant, Mode::Concrete] {
            let of_mode = self.members.iter().filter(|member| member.mode == mode);
            let mut left: Vec<Base> = of_mode.filter_map(Member::base).collect();
            for (name, bases) in BASE_NAMES {
                if bases.iter().all(|base| left.contains(base)) {
                    left.retain(|base| !bases.contains(base));
                    let is_twin = mode == Mode::Term || !bases[0].is_solvable();
                    parts.push(match self.is_union && is_twin {
                        true => (name.to_string(), true),
                        false => (in_mode(format!("C{name}"), mode), false),
                    });
                }
            }
        }
        let is_twinned =
            |member: &Member| self.members.iter().any(|other| are_twins(member, other));
        for member in self.members.iter().filter(|member| member.base().is_none()) {
            parts.push(match &member.shape {
                Shape::Container(kind, _) if is_twinned(member) && kind.is_mutable() => continue,
                _ if is_twinned(member) => (shape(member).replacen("(CI", "(C", 1), false),
                Shape::Any if self.is_union => ("Any".into(), true),
                Shape::Structure(structure) if self.is_union => (structure.name.clone(), true),
                Shape::Container(Container::List, contents) if self.is_union => {
                    (listed("Listof", &**contents), true)
                }
                _ => (in_mode(shape(member), member.mode), false),
            });
        }
        match (&parts[..], self.is_union) {
            ([], is_union) => f.write_str(if is_union { "Nothing" } else { "CNothing" }),
            ([(only, true)], _) | ([(only, _)], false) => f.write_str(only),
            (_, is_union) => {
                f.write_str(&listed(if is_union { "U" } else { "CU" }, parts.iter().map(|p| &p.0)))
            }
        }
    }
}

/// Whether they are the mutable and the immutable form of one container, which have one name.
fn are_twins(a: &Member, b: &Member) -> bool {
    let (Shape::Container(this, these), Shape::Container(that, those)) = (&a.shape, &b.shape)
    else {
        return false;
    };
    this != that
        && discriminant(this) == discriminant(that)
        && these.iter().zip(&**those).all(|(a, b)| is_same(a, b))
}

fn in_mode(concrete: String, mode: Mode) -> String {
    match mode {
        Mode::Concrete => concrete,
        Mode::Term => format!("(Term {concrete})"),
        Mode::Constant => format!("(Constant (Term {concrete}))"),
    }
}

fn shape(member: &Member) -> String {
    if let Some(elements) = member.tuple() {
        return listed("CList", elements);
    }
    let prefix = |access: &Access| if *access == Access::Mutable { "CM" } else { "CI" };
    match &member.shape {
        Shape::Any | Shape::Base(_) => "CAny".into(),
        Shape::Deep => "CAnyDeep".into(),
        Shape::Container(container, contents) => {
            let name = match container {
                Container::Pair => "CPair".into(),
                Container::List => "CListof".into(),
                Container::Sequence => "CSequenceof".into(),
                Container::Vector(access) => format!("{}Vectorof", prefix(access)),
                Container::Box(access) => format!("{}Boxof", prefix(access)),
                Container::Hash(access) => format!("{}HashTable", prefix(access)),
                Container::Set(access) => format!("{}Setof", prefix(access)),
            };
            listed(&name, &**contents)
        }
        Shape::Structure(structure) => format!("C{}", structure.name),
        Shape::Function(cases) if cases.len() == 1 => cases[0].to_string(),
        Shape::Function(cases) => listed("Ccase->", &**cases),
        Shape::Rule(rule) => format!("(Primitive {})", rule.name()),
        Shape::Solvable(ty) if ty.may_be(Base::Bitvector) => "CBVPred".into(),
        Shape::Solvable(ty) => listed("CSolvable", [ty]),
        Shape::Variable(index) => char::from(b'a' + *index as u8).into(),
        Shape::Operator(_, inner) => inner.to_string(),
    }
}

impl Display for Signature {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let path = if self.effect == Effect::None { "" } else { "/conc" };
        if self.optional.is_empty() && self.keywords.is_empty() && self.rest.is_none() {
            let types = self.required.iter().chain([&self.result]);
            return f.write_str(&listed(&format!("C→{path}"), types));
        }
        let required: Vec<_> = self.required.iter().map(Type::to_string).collect();
        let keywords = self.keywords.iter().map(|k| format!("[#:{} {}]", k.name, k.ty));
        let optional: Vec<_> = self.optional.iter().map(Type::to_string).chain(keywords).collect();
        write!(f, "(C→*{path} [{}] [{}] ", required.join(" "), optional.join(" "))?;
        if let Some(rest) = &self.rest {
            write!(f, "#:rest (CListof {rest}) ")?;
        }
        write!(f, "{})", self.result)
    }
}
