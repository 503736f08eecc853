//! The changes that can be planted in a program.

mod footprint;
mod links;
mod planting;

use std::collections::{BTreeMap, BTreeSet};

use casuist_core::ir::{Atom, BlockId, Constant, ConstantId, DateRounding, FunctionId};
use casuist_core::ir::{Op, PointId, Primitive, Program};
use casuist_core::{Datum, Number, Shape, Span};
pub(crate) use footprint::Footprint;
pub(crate) use links::links;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    DropException,
    DuplicateException,
    NegateCondition,
    RaiseThreshold,
    LowerThreshold,
    ShiftComparison,
    ChangeConstant,
    RoundOtherWay,
    RoundToEven,
    /// This and the next are no likely slips. They show whether a result depends on some code.
    ChangeConsequence,
    NegateComparison,
}

/// A written `if`, rule or `match`, and one of its sides.
pub(crate) type Side = (PointId, u32);

pub(crate) struct Mutation {
    pub span: Span,
    pub kind: Kind,
    /// Every copy of the code that was written there.
    pub points: Vec<PointId>,
    constants: Vec<ConstantId>,
    /// A run that it changes takes one of these sides. `None` stands for any run.
    pub within: Vec<Option<Side>>,
}

impl Kind {
    pub(crate) fn is_slip(self) -> bool {
        self < Kind::ChangeConsequence
    }

    /// Whether it changes a number, and no decision.
    pub(crate) fn is_of_value(self) -> bool {
        self == Kind::ChangeConstant || self.is_of_rounding()
    }

    pub(crate) fn is_of_rounding(self) -> bool {
        matches!(self, Kind::RoundOtherWay | Kind::RoundToEven)
    }

    /// Whether it changes only comparisons of numbers that are equal or next to each other.
    pub(crate) fn is_at_threshold(self) -> bool {
        matches!(self, Kind::RaiseThreshold | Kind::LowerThreshold | Kind::ShiftComparison)
    }
}

/// In the order of the source.
pub(crate) fn mutations(program: &Program) -> Vec<Mutation> {
    let mut found: BTreeMap<(Span, Kind), Mutation> = BTreeMap::new();
    let mut uses: BTreeMap<ConstantId, Vec<Option<Side>>> = BTreeMap::new();
    // The literals that are not only thresholds.
    let mut values = BTreeSet::new();
    let mut add = |span,
                   kind,
                   point: Option<PointId>,
                   constant: Option<ConstantId>,
                   within: &[Option<Side>]| {
        let (points, constants) = Default::default();
        let new = || Mutation { span, kind, points, constants, within: Vec::new() };
        let mutation = found.entry((span, kind)).or_insert_with(new);
        mutation.points.extend(point);
        mutation.constants.extend(constant);
        mutation.within.extend(within);
    };
    for (block, within) in blocks(program) {
        let mut note = |atoms: &[Atom], is_value: bool| {
            for atom in atoms {
                let Atom::Constant(id) = *atom else { continue };
                uses.entry(id).or_default().push(within);
                values.extend(is_value.then_some(id));
            }
        };
        note(&[program[block].result], true);
        for id in program.points_of(block) {
            let (point, kinds) = (&program[id], kinds_at(program, id));
            note(&point.op.atoms(), !kinds.contains(&Kind::RaiseThreshold));
            for kind in kinds {
                let is_of_rule =
                    matches!(point.op, Op::Rule { .. }) && kind != Kind::NegateCondition;
                add(
                    point.span,
                    kind,
                    Some(id),
                    None,
                    &[if is_of_rule { Some((id, 0)) } else { within }],
                );
            }
        }
    }
    let twins = twin_literals(program);
    for id in values {
        if let Some(span) = program.literals.get(&id).filter(|span| program.is_users(**span)) {
            add(*twins.get(span).unwrap_or(span), Kind::ChangeConstant, None, Some(id), &uses[&id]);
        }
    }
    found.into_values().collect()
}

fn kinds_at(program: &Program, id: PointId) -> Vec<Kind> {
    let point = &program[id];
    let mut kinds = Vec::new();
    match &point.op {
        _ if !program.is_users(point.span) => {}
        // An amount is rounded to the cent wherever it is multiplied, with no word for that.
        Op::Primitive(Primitive::Round, _) => {
            kinds.extend([Kind::RoundOtherWay, Kind::RoundToEven])
        }
        Op::Primitive(primitive, _) if rounded_otherwise(*primitive).is_some() => {
            kinds.push(Kind::RoundOtherWay)
        }
        _ if !point.written => {}
        Op::Rule { rule, condition, .. } => {
            kinds.push(Kind::ChangeConsequence);
            if program[*rule].is_exception {
                kinds.extend([Kind::DropException, Kind::DuplicateException]);
            }
            kinds
                .extend((!matches!(condition, Atom::Constant(_))).then_some(Kind::NegateCondition));
        }
        Op::If { .. } => kinds.push(Kind::NegateCondition),
        Op::Primitive(primitive, operands) if primitive.is_comparison() => {
            kinds.push(Kind::NegateComparison);
            if threshold(program, operands).is_some() {
                kinds.extend([Kind::RaiseThreshold, Kind::LowerThreshold]);
            }
            kinds.extend(shifted(*primitive).map(|_| Kind::ShiftComparison));
        }
        _ => {}
    }
    kinds
}

/// Each block that the entry may run, with the innermost side of its function that it lies in.
fn blocks(program: &Program) -> Vec<(BlockId, Option<Side>)> {
    let (mut pending, mut found) = (vec![(program[program.main].body, None)], Vec::new());
    let mut seen: BTreeSet<FunctionId> = [program.main].into();
    while let Some((block, within)) = pending.pop() {
        found.push((block, within));
        let mut atoms = vec![program[block].result];
        for id in program.points_of(block) {
            let point = &program[id];
            let is_observed = match point.op {
                Op::Assume { .. } | Op::Repeat { .. } => continue,
                Op::If { .. } | Op::Match { .. } | Op::Rule { .. } => point.written,
                _ => false,
            };
            for (side, inner) in (0..).zip(point.op.blocks()) {
                pending.push((inner, if is_observed { Some((id, side)) } else { within }));
            }
            atoms.extend(point.op.atoms());
            if let Op::Closure { function, .. } = point.op {
                atoms.push(Atom::Function(function));
            }
        }
        let named = atoms.into_iter().filter_map(|atom| match atom {
            Atom::Function(function) => Some(function),
            Atom::Global(index) => Some(program.globals[index as usize]),
            _ => None,
        });
        pending.extend(named.filter(|&it| seen.insert(it)).map(|it| (program[it].body, None)));
    }
    found
}

/// Rules with the same consequence do not conflict, and stay so only if they change together. This
/// leads from each literal in one to the same literal in the first of its twins.
fn twin_literals(program: &Program) -> BTreeMap<Span, Span> {
    let literals: BTreeSet<Span> = program.literals.values().copied().collect();
    let within = |outer: Span| {
        let later = literals.range(Span { end: outer.start, ..outer }..);
        later.copied().take_while(move |it| outer.contains(*it))
    };
    let pairs = program.points.iter().filter_map(|point| match &point.op {
        Op::Repeat { rule, twins, .. } => Some([*rule, twins[0]].map(|it| program[it].consequence)),
        _ => None,
    });
    pairs.flat_map(|[own, first]| within(own).zip(within(first))).collect()
}

/// The operand that is a constant number, with its value.
fn threshold<'p>(
    program: &'p Program,
    operands: &[Atom],
) -> Option<(usize, &'p Number, &'p Shape)> {
    operands.iter().enumerate().find_map(|(index, atom)| {
        let Atom::Constant(id) = atom else { return None };
        let Constant { value: Datum::Number(number), shape } = &program[*id] else { return None };
        Some((index, number, shape))
    })
}

fn shifted(comparison: Primitive) -> Option<(Primitive, &'static str)> {
    Some(match comparison {
        Primitive::Less => (Primitive::LessOrEqual, "write `<=` for `<`"),
        Primitive::LessOrEqual => (Primitive::Less, "write `<` for `<=`"),
        Primitive::Greater => (Primitive::GreaterOrEqual, "write `>=` for `>`"),
        Primitive::GreaterOrEqual => (Primitive::Greater, "write `>` for `>=`"),
        _ => return None,
    })
}

fn rounded_otherwise(rounding: Primitive) -> Option<(Primitive, &'static str)> {
    use DateRounding::{Down, Up};
    Some(match rounding {
        Primitive::Round => (Primitive::Truncate, "round toward zero"),
        Primitive::Truncate => (Primitive::Round, "round to the nearest"),
        Primitive::AddToDate(Down) => (Primitive::AddToDate(Up), "round the date up"),
        Primitive::AddToDate(Up) => (Primitive::AddToDate(Down), "round the date down"),
        _ => return None,
    })
}

/// How far a threshold moves, and the words for up and for down.
fn step(shape: &Shape) -> (Number, [&'static str; 2]) {
    match shape {
        Shape::Decimal => (
            Number::fraction(1, 100),
            ["raise the threshold by 0.01", "lower the threshold by 0.01"],
        ),
        Shape::Money => {
            (Number::ONE, ["raise the threshold by a cent", "lower the threshold by a cent"])
        }
        Shape::Date => (Number::ONE, ["move the date a day later", "move the date a day earlier"]),
        _ => (Number::ONE, ["raise the threshold by one", "lower the threshold by one"]),
    }
}

/// The change is small, since a case that notices it will as a rule notice a larger one.
fn changed(Constant { value, shape }: &Constant) -> (Datum, &'static str) {
    let (number, (by, words)) = match (value, shape) {
        (Datum::Duration(parts), _) => {
            let (mut parts, unit) =
                (parts.clone(), parts.iter().position(|it| !it.is_zero()).unwrap_or(2));
            let longer = &parts[unit] + &Number::ONE;
            parts[unit] = longer;
            return (Datum::Duration(parts), ["add a year", "add a month", "add a day"][unit]);
        }
        (Datum::Number(number), Shape::Decimal) if !number.is_zero() => (
            number,
            (&number.abs() * &Number::fraction(1, 100), "raise the rate by a hundredth of itself"),
        ),
        (Datum::Number(number), _) => (number, unit(shape)),
        _ => unreachable!("a literal is a number, a date or a duration"),
    };
    (Datum::Number(number + &by), words)
}

fn unit(shape: &Shape) -> (Number, &'static str) {
    match shape {
        Shape::Decimal => (Number::fraction(1, 100), "raise the rate by 0.01"),
        Shape::Money => (100.into(), "raise the amount by 1.00"),
        Shape::Date => (Number::ONE, "move the date a day later"),
        _ => (Number::ONE, "raise the number by one"),
    }
}

impl Mutation {
    pub(crate) fn describe(&self, program: &Program) -> &'static str {
        let words = match (self.kind, self.points.first().map(|&id| &program[id].op)) {
            (Kind::DropException, _) => Some("drop the exception"),
            (Kind::DuplicateException, _) => Some("repeat the exception under another label"),
            (Kind::ChangeConsequence, _) => Some("change the consequence"),
            (Kind::ChangeConstant, _) => Some(changed(&program[self.constants[0]]).1),
            (Kind::RoundToEven, _) => Some("round halves to even"),
            (Kind::RaiseThreshold | Kind::LowerThreshold, Some(Op::Primitive(_, operands))) => {
                let is_down = usize::from(self.kind == Kind::LowerThreshold);
                threshold(program, operands).map(|(.., shape)| step(shape).1[is_down])
            }
            (Kind::ShiftComparison, Some(Op::Primitive(it, _))) => shifted(*it).map(|it| it.1),
            (Kind::RoundOtherWay, Some(Op::Primitive(it, _))) => {
                rounded_otherwise(*it).map(|it| it.1)
            }
            _ => None,
        };
        words.unwrap_or("negate the condition")
    }
}
