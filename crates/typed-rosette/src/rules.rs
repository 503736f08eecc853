//! The few primitives whose types no signature can express.

use crate::call::{Arguments, Mismatch, Outcome, call};
use crate::subtype::is_deeply_concrete;
use crate::types::{
    Access, BOOLEANS, Base, Container, Effect, Member, NUMBERS, Shape, Signature, Type,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    List,
    Cons,
    Apply,
    Hash,
    Arrow,
}

impl Rule {
    pub const ALL: [Rule; 5] = [Rule::List, Rule::Cons, Rule::Apply, Rule::Hash, Rule::Arrow];

    pub fn name(self) -> &'static str {
        match self {
            Rule::List => "list",
            Rule::Cons => "cons",
            Rule::Apply => "apply",
            Rule::Hash => "hash",
            Rule::Arrow => "~>",
        }
    }

    pub fn call(self, arguments: Arguments) -> Result<Outcome, Mismatch> {
        if let Some((keyword, _)) = arguments.keywords.first() {
            return Err(Mismatch::UnknownKeyword(keyword.clone()));
        }
        match (self, arguments.positional) {
            (Rule::List, elements) => Ok(Outcome::pure(Type::tuple(elements))),
            (Rule::Cons, [head, tail]) => Ok(Outcome::pure(cons(head, tail))),
            (Rule::Apply, [function, leading @ .., list]) => {
                apply(function, leading, list, arguments)
            }
            (Rule::Hash, all) if all.len() % 2 == 0 => hash(all),
            (Rule::Arrow, all @ [_, _, ..]) => arrow(all),
            _ => Err(Mismatch::Count),
        }
    }
}

pub fn cons(head: &Type, tail: &Type) -> Type {
    let pair = |tail: Type| Type::container(Container::Pair, [head.clone(), tail]).bounded();
    let may_be_list =
        |member: &Member| member.element().is_some() || matches!(member.shape, Shape::Any);
    if !tail.is_union || !tail.members.iter().any(may_be_list) {
        return pair(tail.clone());
    }
    // The head is put before each list of a union.
    let all = if tail.element().is_some() { pair(tail.opened()) } else { pair(tail.clone()) };
    Type { origin: tail.origin, ..all.union() }
}

fn apply(
    function: &Type,
    leading: &[Type],
    list: &Type,
    arguments: Arguments,
) -> Result<Outcome, Mismatch> {
    let last = leading.len() + 1;
    let no_list = || Mismatch::Argument(last, Type::list_of(Type::any()).union());
    let element = list.element().ok_or_else(no_list)?;
    let on_concrete_path = arguments.on_concrete_path && !list.is_union;
    let attempt = |spread: &[Type]| {
        let positional = [leading, spread].concat();
        call(function, Arguments { on_concrete_path, ..Arguments::of(&positional) }).map_err(
            |mismatch| match mismatch {
                Mismatch::Argument(index, wanted) if index < leading.len() => {
                    Mismatch::Argument(index + 1, wanted)
                }
                Mismatch::Argument(_, wanted) => Mismatch::Argument(last, Type::list_of(wanted)),
                Mismatch::Path(_) if list.is_union => Mismatch::Path(Some(last)),
                Mismatch::Path(index) => Mismatch::Path(index.map(|index| last.min(index + 1))),
                other => other,
            },
        )
    };
    let outcome = match list.sole().and_then(Member::tuple) {
        Some(elements) => attempt(&elements)?,
        None => {
            // The length is unknown: every count that the function takes must do. A wrong count
            // is an error for the run to find. Past its longest signature, nothing changes.
            let longest = function.members.iter().map(longest_signature).max().unwrap_or(0);
            let outcomes = (0..=longest + 2).map(|count| attempt(&vec![element.clone(); count]));
            let outcomes = outcomes.filter(|outcome| !matches!(outcome, Err(Mismatch::Count)));
            let all = outcomes.reduce(|a, b| Ok(a?.join(b?))).ok_or(Mismatch::Count)??;
            let is_rule =
                function.members.iter().any(|member| matches!(member.shape, Shape::Rule(_)));
            Outcome {
                result: if is_rule { all.result.without_lengths() } else { all.result },
                ..all
            }
        }
    };
    let result = if list.is_union { outcome.result.symbolic() } else { outcome.result };
    // What it changes is no longer the first argument.
    let effect = match outcome.effect {
        Effect::None => outcome.effect,
        _ => Effect::Concrete,
    };
    Ok(Outcome { effect, ..Outcome::pure(result) })
}

fn longest_signature(function: &Member) -> usize {
    let Shape::Function(cases) = &function.shape else { return 0 };
    cases.iter().map(|case| case.required.len() + case.optional.len()).max().unwrap_or(0)
}

fn hash(keys_and_values: &[Type]) -> Result<Outcome, Mismatch> {
    let column = |start| keys_and_values.iter().skip(start).step_by(2);
    if let Some(row) = column(0).position(|key| !is_deeply_concrete(key)) {
        return Err(Mismatch::Argument(2 * row, Type::of(Shape::Deep)));
    }
    let contents = [Type::join_all(column(0)), Type::join_all(column(1))];
    Ok(Outcome::pure(Type::container(Container::Hash(Access::Immutable), contents)))
}

/// The concrete type of the instances, if this is certainly one solvable type.
pub fn instances(solvable: &Type) -> Option<&Type> {
    if let Shape::Solvable(instances) = &solvable.sole()?.shape { Some(instances) } else { None }
}

/// Like [`instances`], but not for the type of an uninterpreted function.
pub fn scalar_instances(solvable: &Type) -> Option<&Type> {
    instances(solvable).filter(|ty| ty.members.iter().all(|member| member.base().is_some()))
}

fn arrow(solvables: &[Type]) -> Result<Outcome, Mismatch> {
    let mut types = Vec::new();
    for (index, solvable) in solvables.iter().enumerate() {
        let wanted = || {
            let sorts = [BOOLEANS, NUMBERS, &[Base::Bitvector]]
                .map(|sort| Shape::Solvable(Type::bases(sort)));
            Mismatch::Argument(index, Type::new(sorts.map(Member::concrete), false))
        };
        types.push(scalar_instances(solvable).ok_or_else(wanted)?.symbolic());
    }
    let result = types.pop().ok_or(Mismatch::Count)?;
    Ok(Outcome::pure(Type::of(Shape::Solvable(Type::function(Signature::plain(types, result))))))
}
