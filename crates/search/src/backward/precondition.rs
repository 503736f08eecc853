//! A first look at a context, which never forks and always ends.
//!
//! It looks values up as far as is cheap, merges the sides of each `if`, and takes the rest as
//! unknown: what callers not yet chosen pass, and recursion that depends on the input. So its
//! constraints are necessary, and if they cannot hold, nor can they for any way of going on.

use casuist_core::Number;
use casuist_core::ir::{BlockId, Kinds, PointId, Primitive};
use casuist_machine::Scalar;
use casuist_smt::{Comparison, Node, Range, Term};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::abstract_value::AbstractValue;
use super::layout::{Instruction, Name};
use super::stacks::{Context, Key, StackId};
use super::value::{Applied, Home, Value, apply, operand_kinds};
use super::world::{Aspect, Condition, INPUT, StaticFacts, Target, World};

const MAX_DEPTH: u32 = 2000;
const MAX_CALLS: u32 = 1000;

#[derive(Clone, PartialEq)]
enum Guess {
    /// No run gets a value here.
    Never,
    Is(Value),
    /// Whatever this variable holds.
    Opaque(Key),
}

pub(super) struct Precondition {
    pub constraints: Vec<Term>,
    guesses: FxHashMap<Key, Guess>,
    /// The variables that unknown numbers stand for.
    numbers: FxHashMap<Term, Key>,
}

/// What a sketch passes down to the exact lookups of the same context.
#[derive(Default)]
pub(super) struct Findings {
    /// The constraints that speak of inputs alone.
    pub certain: Vec<Term>,
    pub values: FxHashMap<Key, Value>,
    /// Where variables must lie, if they are integers.
    pub ranges: FxHashMap<Key, Range>,
}

impl Precondition {
    pub(super) fn new(
        facts: &StaticFacts,
        world: &mut World,
        target: &Target,
        context: &Context,
    ) -> Precondition {
        let sketch = Precondition {
            constraints: Vec::new(),
            guesses: FxHashMap::default(),
            numbers: FxHashMap::default(),
        };
        let mut sketcher = Sketcher { facts, world, context, sketch, depth: 0, calls: 0 };
        let mut conditions = facts.conditions(target, context);
        for (frame, point) in facts.before(context) {
            let passed = passing(facts, point);
            conditions.extend(passed.map(|(name, holds)| {
                Condition::Among(Key(frame, name), AbstractValue::side(holds))
            }));
        }
        for condition in conditions {
            let holds = sketcher.condition(&condition);
            sketcher.sketch.constraints.extend((holds != Term::TRUE).then_some(holds));
            if holds == Term::FALSE {
                break;
            }
        }
        sketcher.sketch
    }

    pub(super) fn into_findings(self, world: &mut World) -> Findings {
        let terms = &mut world.cx.terms;
        let values = self.guesses.into_iter().filter_map(|(key, guess)| match guess {
            Guess::Is(Value::Closure(_, Home::Hidden(_))) | Guess::Never | Guess::Opaque(_) => None,
            Guess::Is(value) => Some((key, value)),
        });
        let mut values: FxHashMap<Key, Value> = values.collect();
        let term_of = |value: &Value| match value {
            Value::Bool(term) | Value::Number(Scalar::Term(term)) => Some(*term),
            _ => None,
        };
        let mut certain: Vec<Term> =
            self.constraints.iter().flat_map(|&it| terms.conjuncts(it)).collect();
        let roots: Vec<Term> = values.values().filter_map(term_of).chain(certain.clone()).collect();
        let mut loose = FxHashSet::default();
        for term in terms.cone(&roots, |_| false) {
            if terms.as_unknown(term).is_some_and(|unknown| unknown.domain != INPUT)
                || terms.node(term).operands().iter().any(|it| loose.contains(&it.positive()))
            {
                loose.insert(term);
            }
        }
        let mut ranges = FxHashMap::<Key, Range>::default();
        for &literal in &certain {
            let Node::Compare(comparison, subject, bound) = terms.node(literal) else { continue };
            let Some(key) = self.numbers.get(subject) else { continue };
            let (low, high) = match (comparison, literal.is_negated()) {
                (Comparison::Equal, false) => (Some(bound.clone()), Some(bound.clone())),
                (Comparison::AtMost, false) => (None, Some(bound.floor())),
                (Comparison::AtMost, true) => (Some(&bound.floor() + &Number::ONE), None),
                _ => continue,
            };
            let range = ranges.entry(*key).or_default();
            *range = AbstractValue::integers(Range { low, high }).within(range).range;
        }
        let is_exact = |term: Term| !loose.contains(&term.positive());
        values.retain(|_, value| term_of(value).is_none_or(is_exact));
        certain.retain(|&term| is_exact(term));
        Findings { certain, values, ranges }
    }
}

/// The side of a condition that a run must take to get past a point.
fn passing(facts: &StaticFacts, point: PointId) -> Option<(Name, bool)> {
    match *facts.layout.step(point) {
        Instruction::Assert(condition) => Some((condition, true)),
        Instruction::If { condition, sides } => {
            let ends =
                sides.map(|side| !facts.flow.abstract_value_of(facts.layout.end(side)).is_empty());
            (ends[0] != ends[1]).then_some((condition, ends[0]))
        }
        _ => None,
    }
}

struct Sketcher<'a> {
    facts: &'a StaticFacts<'a>,
    world: &'a mut World,
    context: &'a Context,
    sketch: Precondition,
    depth: u32,
    calls: u32,
}

impl Sketcher<'_> {
    fn condition(&mut self, condition: &Condition) -> Term {
        let (Condition::Among(key, _) | Condition::Calls(key, _)) = condition;
        let guess = self.look(*key);
        match (condition, guess) {
            (_, Guess::Never) => Term::FALSE,
            (Condition::Calls(..), Guess::Opaque(_)) => Term::TRUE,
            (Condition::Calls(_, wanted), Guess::Is(value)) => {
                matches!(value, Value::Closure(function, _) if function == *wanted).into()
            }
            (Condition::Among(_, wanted), Guess::Is(value)) => {
                wanted.holds(&mut self.world.cx, &value)
            }
            (Condition::Among(_, wanted), Guess::Opaque(key)) if wanted.kinds == Kinds::INTEGER => {
                let number = self.scalar(Guess::Opaque(key), Kinds::INTEGER);
                number.map_or(Term::FALSE, |number| wanted.holds(&mut self.world.cx, &number))
            }
            (Condition::Among(_, wanted), Guess::Opaque(key)) => self.is(key, wanted.kinds),
        }
    }

    fn look(&mut self, key: Key) -> Guess {
        let possible = self.facts.flow.abstract_value_of(key.1);
        if possible.is_empty() {
            return Guess::Never;
        } else if let Some(value) = possible.only_value() {
            return Guess::Is(value);
        } else if let Some(guess) = self.sketch.guesses.get(&key) {
            return guess.clone();
        }
        self.world.steps += 1;
        self.depth += 1;
        let guess = if self.depth < MAX_DEPTH { self.define(key) } else { Guess::Opaque(key) };
        self.depth -= 1;
        self.sketch.guesses.insert(key, guess.clone());
        guess
    }

    fn define(&mut self, key: Key) -> Guess {
        let (Key(frame, name), layout) = (key, &self.facts.layout);
        let caller = self.world.stacks.caller(frame, self.context);
        match *layout.step(name) {
            Instruction::Known(ref value) => Guess::Is(value.clone()),
            Instruction::Parameter(index) => match caller {
                Some((caller, site)) => self.operand(Key(caller, site.into()), index),
                None => Guess::Opaque(key),
            },
            Instruction::Own => {
                match caller.map(|(caller, site)| self.look(Key(caller, layout.callee(site)))) {
                    Some(known @ (Guess::Is(_) | Guess::Never)) => known,
                    _ => Guess::Is(Value::Closure(
                        self.world.stacks.function(frame),
                        Home::Hidden(frame),
                    )),
                }
            }
            Instruction::Captured { own, index } => match self.look(Key(frame, own)) {
                Guess::Is(Value::Closure(_, Home::At(home))) => self.operand(home, index),
                Guess::Is(Value::Closure(_, Home::Hidden(owner))) => {
                    Guess::Opaque(Key(owner, name))
                }
                _ => Guess::Opaque(key),
            },
            Instruction::Member { of, function } => match self.look(Key(frame, of)) {
                Guess::Is(Value::Closure(_, home)) => Guess::Is(Value::Closure(function, home)),
                _ => Guess::Opaque(key),
            },
            Instruction::End(result) => self.look(Key(frame, result)),
            Instruction::Block(block) => self.look(Key(frame, layout.end(block))),
            Instruction::Closure { function, .. } => {
                Guess::Is(Value::Closure(function, Home::At(key)))
            }
            Instruction::Construct(tag, _) => Guess::Is(Value::Data(tag, key)),
            Instruction::Input => {
                Guess::Is(Value::Number(Scalar::Term(self.world.unknown(key, Aspect::Input))))
            }
            Instruction::Call { callee, ref arguments } => self.call(key, callee, arguments.len()),
            Instruction::If { condition, sides } => self.branch(key, condition, sides),
            Instruction::Scalar(primitive, ref operands) => {
                self.primitive(key, primitive, operands)
            }
            Instruction::Is(kinds, of) => match self.look(Key(frame, of)) {
                Guess::Is(value) => Guess::Is(Value::Bool(value.is(kinds))),
                Guess::Opaque(of) => Guess::Is(Value::Bool(self.is(of, kinds))),
                Guess::Never => Guess::Never,
            },
            Instruction::IsData(tag, of) => match self.look(Key(frame, of)) {
                Guess::Is(value) => {
                    Guess::Is(Value::Bool(value.is_data(layout.program, tag).into()))
                }
                Guess::Opaque(of) => {
                    Guess::Is(Value::Bool(self.world.unknown(of, Aspect::IsData(tag))))
                }
                Guess::Never => Guess::Never,
            },
            Instruction::Part { tag, index, of, .. } => match self.look(Key(frame, of)) {
                Guess::Is(Value::Data(own, home)) if layout.program.descends(own, tag) => {
                    self.operand(home, index)
                }
                Guess::Opaque(_) => Guess::Opaque(key),
                _ => Guess::Never,
            },
            Instruction::Assert(_) => Guess::Opaque(key),
            Instruction::Fail(_) | Instruction::Abandon => Guess::Never,
        }
    }

    fn operand(&mut self, Key(frame, point): Key, index: u32) -> Guess {
        let name = self.facts.layout.operand(point, index);
        name.map_or(Guess::Never, |name| self.look(Key(frame, name)))
    }

    fn call(&mut self, key: Key, callee: Name, count: usize) -> Guess {
        let (Key(frame, name), layout) = (key, &self.facts.layout);
        let function = match self.look(Key(frame, callee)) {
            Guess::Is(Value::Closure(function, _))
                if layout.header(function).parameters.len() == count =>
            {
                function
            }
            Guess::Opaque(_) => return Guess::Opaque(key),
            _ => return Guess::Never,
        };
        let (site, stacks) = (PointId(name.0), &self.world.stacks);
        let is_recursive = stacks.entered(frame).any(|it| stacks.function(it) == function);
        if self.calls == MAX_CALLS || (is_recursive && self.is_uncertain(frame, site)) {
            return Guess::Opaque(key);
        }
        self.calls += 1;
        let inner = self.world.stacks.push(frame, site, function);
        self.look(Key(inner, layout.result(function)))
    }

    /// Whether it depends on something unknown that a frame gets to a point.
    fn is_uncertain(&mut self, frame: StackId, point: PointId) -> bool {
        let facts = self.facts;
        facts.layout.guards(point).any(|(condition, _)| {
            self.truth(Key(frame, condition)).is_some_and(|truth| truth.as_bool().is_none())
        })
    }

    fn truth(&mut self, key: Key) -> Option<Term> {
        match self.look(key) {
            Guess::Is(value) => Some(value.truth()),
            Guess::Opaque(key) => Some(!self.is(key, Kinds::FALSE)),
            Guess::Never => None,
        }
    }

    fn branch(&mut self, key: Key, condition: Name, sides: [BlockId; 2]) -> Guess {
        let Some(holds) = self.truth(Key(key.0, condition)) else { return Guess::Never };
        let [then, otherwise] =
            [(sides[0], holds), (sides[1], !holds)].map(|(side, taken)| match taken {
                Term::FALSE => Guess::Never,
                _ => self.look(Key(key.0, self.facts.layout.end(side))),
            });
        let (then, otherwise) = match (then, otherwise) {
            (Guess::Never, only) | (only, Guess::Never) => return only,
            (then, otherwise) if then == otherwise => return then,
            both => both,
        };
        let kinds = self.kinds(&then) | self.kinds(&otherwise);
        let kinds = if kinds.is_within(Kinds::BOOLEAN) { Kinds::BOOLEAN } else { kinds };
        let (then, otherwise) = (self.scalar(then, kinds), self.scalar(otherwise, kinds));
        let cx = &mut self.world.cx;
        match (then, otherwise) {
            (Some(Value::Bool(a)), Some(Value::Bool(b))) => {
                Guess::Is(Value::Bool(cx.terms.choose(holds, a, b)))
            }
            (Some(Value::Number(a)), Some(Value::Number(b))) => {
                let (a, b) = (cx.term(&a), cx.term(&b));
                let either = cx.terms.choose(holds, a, b);
                Guess::Is(Value::number(&cx.terms, either))
            }
            _ => Guess::Opaque(key),
        }
    }

    fn primitive(&mut self, key: Key, primitive: Primitive, operands: &[Name]) -> Guess {
        let mut values = SmallVec::<[Value; 2]>::new();
        for &operand in operands {
            let guess = self.look(Key(key.0, operand));
            let Some(value) = self.scalar(guess, operand_kinds(primitive)) else {
                return Guess::Never;
            };
            values.push(value);
        }
        match apply(&mut self.world.cx, self.facts.layout.program, primitive, &values) {
            Applied::Gives(value, _) => Guess::Is(value),
            Applied::Fails => Guess::Never,
            Applied::Unknown => Guess::Opaque(key),
        }
    }

    fn kinds(&self, guess: &Guess) -> Kinds {
        match guess {
            Guess::Is(Value::Bool(_)) => Kinds::BOOLEAN,
            Guess::Is(Value::Number(_)) => Kinds::INTEGER,
            Guess::Opaque(key) => self.facts.flow.abstract_value_of(key.1).kinds,
            _ => Kinds::ANY,
        }
    }

    /// The value, supposing that it is a boolean or that it is an integer. `None` if it cannot be.
    fn scalar(&mut self, guess: Guess, kinds: Kinds) -> Option<Value> {
        match (guess, kinds) {
            (Guess::Is(value), _) => Some(value),
            (Guess::Opaque(key), _)
                if !self.facts.flow.abstract_value_of(key.1).kinds.intersects(kinds) =>
            {
                None
            }
            (Guess::Opaque(key), Kinds::BOOLEAN) => Some(Value::Bool(!self.is(key, Kinds::FALSE))),
            (Guess::Opaque(key), Kinds::INTEGER) => {
                let term = self.world.unknown(key, Aspect::Number);
                let number = Value::Number(Scalar::Term(term));
                if self.sketch.numbers.insert(term, key).is_none() {
                    let is_within =
                        self.facts.flow.abstract_value_of(key.1).holds(&mut self.world.cx, &number);
                    self.sketch.constraints.extend((is_within != Term::TRUE).then_some(is_within));
                }
                Some(number)
            }
            _ => None,
        }
    }

    /// Whether an opaque value is of these kinds.
    fn is(&mut self, key: Key, kinds: Kinds) -> Term {
        let held = self.facts.flow.abstract_value_of(key.1).kinds;
        let (inside, outside) = (held & kinds, held & !kinds);
        match (inside, outside) {
            (Kinds::NONE, _) => Term::FALSE,
            (_, Kinds::NONE) => Term::TRUE,
            (Kinds::FALSE, _) => !self.world.unknown(key, Aspect::Truth),
            (_, Kinds::FALSE) => self.world.unknown(key, Aspect::Truth),
            // A set and its complement share one unknown.
            _ if inside.bits() < outside.bits() => self.world.unknown(key, Aspect::Is(inside)),
            _ => !self.world.unknown(key, Aspect::Is(outside)),
        }
    }
}
