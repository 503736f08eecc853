//! The rules that tell two runs apart.

use std::collections::BTreeSet;

use casuist_core::ir::{Op, Primitive, Program};
use casuist_core::{Location, Span};
use casuist_machine::{Observation, Value};

use crate::{Case, Runner};

/// What one run did in the user's files.
#[derive(Default)]
struct Doings {
    /// The rules that applied.
    rules: BTreeSet<Span>,
    /// Each branch and comparison, with how it came out.
    choices: BTreeSet<(Span, u32)>,
}

/// For each run, the rules that apply only there, or in which a test comes out otherwise. The
/// rules of two programs are matched by their text.
pub fn contrast(programs: [&Program; 2], cases: [&Case; 2]) -> [Vec<Location>; 2] {
    let doings = [0, 1].map(|side| Doings::of(programs[side], cases[side]));
    let text = |side: usize, span: Span| {
        programs[side].sources.locate(span).text().split_whitespace().collect::<String>()
    };
    [0, 1].map(|side| {
        let (ours, theirs) = (&doings[side], &doings[1 - side]);
        let mut rules = BTreeSet::new();
        if std::ptr::eq(programs[0], programs[1]) {
            rules.extend(ours.rules.difference(&theirs.rules));
            for &(span, _) in ours.choices.difference(&theirs.choices) {
                let is_shared = theirs.choices.range((span, 0)..=(span, u32::MAX)).next().is_some();
                let is_in_a_rule = programs[0].rules.iter().any(|rule| rule.span.contains(span));
                let holder = ours.rules.iter().find(|rule| rule.contains(span)).copied();
                rules.extend(holder.or((!is_in_a_rule).then_some(span)).filter(|_| is_shared));
            }
        } else {
            let known: BTreeSet<String> =
                theirs.rules.iter().map(|&it| text(1 - side, it)).collect();
            rules.extend(ours.rules.iter().filter(|&&it| !known.contains(&text(side, it))));
        }
        rules.into_iter().map(|span| programs[side].sources.locate(span)).collect()
    })
}

impl Doings {
    fn of(program: &Program, case: &Case) -> Doings {
        let (mut runner, mut doings) = (Runner::tracing(program), Doings::default());
        let _ = runner.rerun(case, &case.inputs);
        for observation in runner.trace() {
            let (point, outcome) = match observation {
                Observation::Took { point, side, .. } => (&program[*point], *side),
                Observation::Operands {
                    point,
                    left: Value::Number(a),
                    right: Value::Number(b),
                    guard,
                } if guard.as_bool() == Some(true) => {
                    let (point, order) = (&program[*point], a.known().cmp(&b.known()));
                    let holds = match point.op {
                        Op::Primitive(Primitive::Less | Primitive::GreaterOrEqual, _) => {
                            order.is_lt()
                        }
                        Op::Primitive(Primitive::Greater | Primitive::LessOrEqual, _) => {
                            order.is_gt()
                        }
                        _ => order.is_eq(),
                    };
                    (point, u32::from(holds))
                }
                _ => continue,
            };
            match point.op {
                _ if !program.is_users(point.span) => {}
                Op::Rule { rule, .. } => {
                    doings.rules.extend((outcome == 0).then_some(program[rule].span))
                }
                Op::Repeat { .. } => {}
                _ => _ = doings.choices.insert((point.span, outcome)),
            }
        }
        doings
    }
}
