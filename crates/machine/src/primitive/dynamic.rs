//! The rest of the one table of primitives: those of dynamic programs, which check their operands.
//!
//! One that must know more of an operand halts with the alternatives, and is tried again in each.

mod equality;
mod kinds;
mod numbers;
mod reals;
mod shallow;
mod texts;

use std::rc::Rc;

use casuist_core::Number;
use casuist_core::ir::{Dynamic, Kinds, Program, Tag};
use casuist_smt::Term;

use crate::choice::{Halt, refuse};
use crate::heap::Cell;
use crate::map::{Map, hash_code};
use crate::{Alternative, Heap, Instance, Knowledge, Purpose, Scalar, TermContext, Value};

pub use kinds::kinds_of;
pub(crate) use shallow::is_symbolic;

pub(crate) struct Inspection<'a> {
    pub program: &'a Program,
    pub purpose: Purpose,
    pub cx: &'a mut TermContext,
    pub heap: &'a mut Heap,
    /// What was decided in earlier tries of this point.
    pub pins: &'a [(Term, Number)],
    /// The values of [`Tag::NIL`] and [`Tag::VOID`].
    pub units: &'a [Value; 2],
}

impl Inspection<'_> {
    #[inline]
    pub(crate) fn apply(&mut self, primitive: Dynamic, operands: &[Value]) -> Result<Value, Halt> {
        use Dynamic as D;
        use Value::Bool;
        Ok(match (primitive, operands) {
            (D::Is(kinds), [value]) => Bool(self.is(value, kinds)?),
            (D::IsData(tag), [value]) => Bool(self.instance_of(value, tag)?.is_some().into()),
            (D::Construct(Tag::NIL), []) => self.units[0].clone(),
            (D::Construct(Tag::VOID), []) => self.void(),
            (D::Construct(tag), fields) => {
                Value::data(tag, self.heap.epoch, fields.iter().cloned().collect())
            }
            (D::ConstructFrom(tag), [list]) => {
                Value::data(tag, self.heap.epoch, self.elements(list)?.into())
            }
            (D::ConstructAt, [tag, list]) => {
                let tag = Tag(self.small_integer(tag)? as u32);
                Value::data(tag, self.heap.epoch, self.elements(list)?.into())
            }
            (D::Part(tag, index), [value]) => {
                let instance = self.instance_of(value, tag)?;
                match instance.as_ref().and_then(|it| it.fields.get(index as usize)) {
                    Some(field) => field.clone(),
                    None if tag == Tag::PAIR => return refuse("a pair is needed here"),
                    None => return refuse("a value of another structure is needed here"),
                }
            }
            (D::PartAt, [value, index]) => self.part_at(value, index)?,
            (D::WithPart, [value, index, part]) => {
                let (instance, index) =
                    (self.instance(value)?, self.small_integer(index)? as usize);
                let mut fields = instance.fields.clone();
                match std::mem::replace(&mut fields[index], part.clone()).is_same(part) {
                    true => value.clone(),
                    false => Value::data(instance.tag, self.heap.epoch, fields),
                }
            }
            (D::ChainEnd, [value]) => self.chain_end(value).clone(),
            (D::IsUsers, [value]) => {
                let is_data = self.is(value, Kinds::DATA)? == Term::TRUE;
                Bool((is_data && self.program[self.instance(value)?.tag].is_users).into())
            }
            (D::PartCount, [value]) => integer(self.instance(value)?.fields.len() as i64),
            (D::TagOf, [value]) => integer(self.instance(value)?.tag.0.into()),
            (D::ConstructorName, [value]) => {
                Value::string(&self.program[self.instance(value)?.tag].name)
            }
            (D::IsTransparent, [value]) => {
                Bool(self.program[self.instance(value)?.tag].is_transparent.into())
            }
            (D::Identical, [a, b]) => self.same(a, b, false)?,
            (D::Equal, [a, b]) => self.same(a, b, true)?,

            (D::ReadCell, [cell]) => match self.heap.cells.get(self.cell(cell)?) {
                Cell::Holds(value, ..) => value.clone(),
                Cell::Shared(class) => self.heap.unknown(Knowledge::Abstract(*class)),
            },
            (D::WriteCell, [cell, value]) => {
                let cell = self.cell(cell)?;
                let Cell::Holds(held, ..) = self.heap.cells.get_mut(cell) else {
                    return Err(Halt::Control);
                };
                *held = value.clone();
                self.void()
            }

            (D::HashCode, [value, depth]) => {
                integer(hash_code(self.program, value, self.small_integer(depth)?))
            }
            (D::MapRef, [Value::Map(map), code]) => {
                map.get(self.small_integer(code)?).unwrap_or(&self.units[0]).clone()
            }
            (D::MapSet, [map, code, list]) => self.map_set(map, code, list)?,
            (D::MapCount, [Value::Map(map)]) => integer(map.count as i64),
            (D::MapElements, [Value::Map(map)]) => self.list(map.elements().into_iter()),

            (D::Add | D::Subtract | D::Multiply | D::Divide, [a, b]) => {
                self.arithmetic(primitive, a, b)?
            }
            (D::Quotient | D::Remainder | D::Modulo, [a, b]) => {
                self.whole_division(primitive, a, b)?
            }
            (D::Less | D::AtMost, [a, b]) => Bool(self.order(primitive, a, b)?),
            (D::NumberEqual, [a, b]) => Bool(self.number_equal(a, b)?),
            (D::Floor, [a]) => self.floor(a)?,
            (D::ToExact, [a]) => self.exact_of(a)?,
            (D::ToFloat, [a]) => self.float_function(None, std::slice::from_ref(a))?,
            (D::Float(function), _) => self.float_function(Some(function), operands)?,
            (D::Denominator, [a]) => self.denominator(a)?,
            (D::IntegerRoot, [a]) => self.integer_root(a)?,
            (D::BitAnd, [a, b]) => self.bit_and(a, b)?,
            (D::MakeComplex, [real, imaginary]) => self.make_complex(real, imaginary)?,
            (D::RealPart, [a]) => self.complex_part(a, 0)?,
            (D::ImaginaryPart, [a]) => self.complex_part(a, 1)?,

            (D::TextLength, [text]) => Value::Number(self.text_length(text)?),
            (D::TextAppend, [a, b]) => self.text_append(a, b)?,
            (D::TextSlice, [text, start, end]) => self.text_slice(text, start, end)?,
            (D::TextPoints, [text]) => self.text_points(text)?,
            (D::TextFromPoints(kind), [list]) => self.text_from_points(kind, list)?,
            (D::TextAs(kind), [text]) => self.text_as(kind, text)?,
            (D::TextCase(is_upper), [text]) => self.text_case(is_upper, text)?,
            (D::TextLess, [a, b]) => Bool(self.text_less(a, b)?),
            (D::TextFind, [text, part]) => self.text_find(text, part)?,
            (D::TextSplit, [Value::Text(_, text), separator]) => self.text_split(text, separator),
            (D::TextJoin, [list]) => self.text_join(list)?,
            (D::SortExact, [list]) => self.sort_exact(list)?,
            (D::NumberToText, [a]) => self.number_to_text(a)?,
            (D::TextToNumber, [text]) => self.text_to_number(text)?,

            (D::Arity | D::FunctionName, [callee]) => {
                let Value::Closure(function, _) = self.callee(callee)? else {
                    return refuse("a function is needed here");
                };
                let function = &self.program[function];
                match (primitive, &function.name) {
                    (D::Arity, _) => {
                        integer(function.variadic.unwrap_or(1 << function.arity.min(62)))
                    }
                    (_, Some(name)) => Value::string(name),
                    (_, None) => Bool(Term::FALSE),
                }
            }
            (D::IsClosure, [value]) => {
                Bool(matches!(self.callee(value)?, Value::Closure(..)).into())
            }
            (D::IsBuiltIn, [value]) => Bool(self.is_built_in(self.look(value)?).into()),
            (D::PlaceText, [place]) => match self.look(place)? {
                Value::Place(span) => {
                    Value::string(&self.program.sources.locate(*span).to_string())
                }
                _ => return refuse("a place is needed here"),
            },
            (D::Payload, [fault, default]) => {
                self.fault(fault)?.payload.clone().unwrap_or_else(|| default.clone())
            }
            (D::FaultMessage, [fault]) => match self.fault(fault)?.message.clone() {
                Some(message) if !self.purpose.is_proof() => Value::Text(Kinds::STRING, message),
                _ => self.heap.any(Kinds::STRING),
            },
            (D::FaultKind, [fault]) => {
                Value::Text(Kinds::SYMBOL, self.fault(fault)?.kind.name().into())
            }

            (D::Purpose, []) => integer(match self.purpose {
                Purpose::Run => 0,
                Purpose::Witness => 1,
                Purpose::Proof { .. } => 2,
            }),
            (D::Any(_) | D::Choose | D::Delay, _) if self.purpose == Purpose::Run => {
                return Err(Halt::Stuck("a plain run met an unknown value"));
            }
            (D::Any(kinds), []) => self.any_input(kinds)?,
            (D::Choose, [count]) => {
                let count = self.small_integer(count)?;
                let each = |at: i64| Alternative::new(at.min(1) as u32).giving(integer(at));
                return Err(Halt::Choice((0..count).map(each).collect()));
            }
            (D::Delay, [thunk]) => self.heap.unknown(Knowledge::Delayed(thunk.clone(), None)),
            (D::Become, [value, thunk]) => {
                if let Some((id, _)) = self.open(self.look(value)?) {
                    *self.heap.unknowns.get_mut(id) = Knowledge::Delayed(thunk.clone(), None);
                }
                self.void()
            }
            (D::Pending, [value]) => self.pending(value)?,
            (D::IsInert, [value]) => Bool(self.is_inert(value).into()),
            (D::IsConcrete, [value]) => Bool(self.is_concrete(value).into()),
            (D::IsSymbolic, [value]) => Bool(self.is_symbolic(value).into()),
            _ => return Err(Halt::Control),
        })
    }

    pub(crate) fn void(&self) -> Value {
        self.units[1].clone()
    }

    /// Whether a condition holds, which is a choice unless it is constant.
    pub(crate) fn decide(&mut self, condition: Term) -> Result<bool, Halt> {
        if let Some(holds) = condition.as_bool() {
            return Ok(holds);
        }
        let side = |holds: bool| {
            let value = Number::integer(holds.into());
            Alternative::pinning(condition, value, condition.signed(holds), 0)
        };
        match self.pinned(condition) {
            Some(value) => Ok(!value.is_zero()),
            None => Err(Halt::Choice(vec![side(false), side(true)])),
        }
    }

    /// Either answer, with no condition. Once for each point.
    fn perhaps(&mut self) -> Result<bool, Halt> {
        let side = |value| Alternative::pinning(Term::TRUE, value, Term::TRUE, 0);
        match self.pinned(Term::TRUE) {
            Some(value) => Ok(!value.is_zero()),
            None => Err(Halt::Choice(vec![side(Number::ZERO), side(Number::ONE)])),
        }
    }

    fn pinned(&self, term: Term) -> Option<&Number> {
        self.pins.iter().find(|(pinned, _)| *pinned == term).map(|(_, value)| value)
    }

    /// The number's value, for an unlifted operation. A proof has none.
    fn concrete(&mut self, scalar: &Scalar) -> Result<Option<Number>, Halt> {
        match scalar {
            Scalar::Known(number) => Ok(Some(number.clone())),
            Scalar::Term(term) => match self.pinned(*term) {
                Some(value) => Ok(Some(value.clone())),
                None if self.purpose.is_proof() => Ok(None),
                None => Err(Halt::Pin(*term)),
            },
        }
    }

    pub(crate) fn small_integer(&mut self, value: &Value) -> Result<i64, Halt> {
        let scalar = self.exact_integer(value)?;
        let known = self.concrete(&scalar)?.and_then(|number| number.to_i64());
        known.ok_or(Halt::Stuck("a count is unknown or very large"))
    }

    fn any_input(&mut self, kinds: Kinds) -> Result<Value, Halt> {
        match self.purpose {
            Purpose::Proof { is_exact: true } if kinds.is_within(Kinds::INEXACT) => {
                Err(Halt::Choice(Vec::new()))
            }
            Purpose::Proof { is_exact: true } => Ok(self.heap.any(kinds & !Kinds::INEXACT)),
            _ => Ok(self.heap.any(kinds)),
        }
    }

    fn part_at(&mut self, value: &Value, index: &Value) -> Result<Value, Halt> {
        let (instance, index) = (self.instance(value)?, self.exact_integer(index)?);
        let last = Scalar::from(instance.fields.len() as i64 - 1);
        let is_within = self.cx.between(&Scalar::ZERO, &index, &last);
        if !self.decide(is_within)? {
            return refuse("the index is out of range");
        }
        if let Some(at) = index.known().and_then(Number::to_i64) {
            return Ok(instance.fields[at as usize].clone());
        }
        let each = |(at, field): (i64, &Value)| {
            let is_it = self.cx.equal(&index, &at.into());
            Alternative::new(at.min(1) as u32).provided(is_it).giving(field.clone())
        };
        Err(Halt::Choice((0..).zip(&instance.fields).map(each).collect()))
    }

    fn sort_exact(&mut self, list: &Value) -> Result<Value, Halt> {
        let exact = |value| {
            if let Value::Number(Scalar::Known(number)) = value { Some(number) } else { None }
        };
        let Some(mut numbers) =
            self.elements(list)?.into_iter().map(exact).collect::<Option<Vec<_>>>()
        else {
            return Ok(Value::Bool(Term::FALSE));
        };
        numbers.sort_unstable();
        Ok(self.list(numbers.into_iter().map(|it| Value::Number(it.into()))))
    }

    fn map_set(&mut self, map: &Value, code: &Value, list: &Value) -> Result<Value, Halt> {
        let code = self.small_integer(code)?;
        let mut copy = match map {
            Value::Map(map) => Map::clone(map),
            Value::Cell(cell) => {
                let Cell::Holds(Value::Map(map), ..) = self.heap.cells.get_mut(*cell) else {
                    return refuse("a map is needed here");
                };
                Rc::make_mut(map).set(code, list.clone());
                return Ok(self.void());
            }
            _ => Map::default(),
        };
        copy.set(code, list.clone());
        Ok(Value::Map(copy.into()))
    }

    pub(crate) fn cell(&self, value: &Value) -> Result<u32, Halt> {
        match self.look(value)? {
            Value::Cell(cell) => Ok(*cell),
            _ => refuse("a cell is needed here"),
        }
    }

    pub(crate) fn fault(&self, value: &Value) -> Result<Rc<crate::Fault>, Halt> {
        match self.look(value)? {
            Value::Fault(fault) => Ok(fault.clone()),
            _ => refuse("a fault is needed here"),
        }
    }

    /// The first `most` elements of a list, or all if there are fewer, and the rest of it.
    pub(crate) fn take(&mut self, list: &Value, most: usize) -> Result<(Vec<Value>, Value), Halt> {
        const MOST_UNKNOWN_LINKS: usize = 16;
        let (mut elements, mut rest, mut unknown_links) = (Vec::new(), list.clone(), 0);
        while elements.len() < most && self.instance_of(&rest, Tag::NIL)?.is_none() {
            unknown_links += usize::from(matches!(rest, Value::Unknown(_)));
            if self.purpose.is_proof() && unknown_links > MOST_UNKNOWN_LINKS {
                return Err(Halt::Stuck("all of a list of unknown length is needed at once"));
            }
            let Some(pair) = self.instance_of(&rest, Tag::PAIR)? else {
                return refuse("a list is needed here");
            };
            elements.push(pair.fields[0].clone());
            rest = pair.fields[1].clone();
        }
        Ok((elements, rest))
    }

    pub(crate) fn elements(&mut self, list: &Value) -> Result<Vec<Value>, Halt> {
        Ok(self.take(list, usize::MAX)?.0)
    }

    fn list(&self, elements: impl DoubleEndedIterator<Item = Value>) -> Value {
        Value::chain(elements, self.units[0].clone(), self.heap.epoch)
    }

    fn instance(&mut self, value: &Value) -> Result<Rc<Instance>, Halt> {
        if self.is(value, Kinds::DATA)? != Term::TRUE {
            return refuse("a structure is needed here");
        }
        for tag in (0..self.program.constructors.len() as u32).map(Tag) {
            if let Value::Data(instance) = self.look(value)? {
                return Ok(instance.clone());
            }
            self.instance_of(value, tag)?;
        }
        Err(Halt::Stuck("a structure of the client's own is looked into"))
    }
}

fn integer(value: i64) -> Value {
    Value::Number(value.into())
}
