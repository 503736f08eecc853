//! Finds the code where Catala's machine integers may overflow, and ours do not.
//!
//! Catala holds the parts of a date or a duration, a position in a list, the length of a sequence and
//! a count of digits in 63 bits. This bounds the bits of each value, one scope or function at a time.
//! A date or duration that comes from elsewhere in the program is taken to be small, since the code
//! that made it large is reported.

use std::rc::Rc;

use casuist_core::ir::{Builder, Primitive as P};
use casuist_core::{Datum, Number, Shape, Span};
use rustc_hash::FxHashMap;

use crate::model::*;

const DURATION: &str = "no duration or date overflows Catala's 63-bit integers";
const YEAR: &str = "no year overflows Catala's 63-bit integers";
const POSITION: &str = "no position in a list overflows Catala's 63-bit integers";
const SEQUENCE: &str = "no sequence is too long for Catala's 63-bit integers";
const DIGITS: &str = "no count of digits overflows Catala's 63-bit integers";

const UNBOUNDED: u32 = u32::MAX;
/// The days of the years 0 to 9999, which is also taken to bound the length of a list.
const DATE_BITS: u32 = 22;
/// The most that a literal or a product may give a duration or a year.
const SMALL_BITS: u32 = 40;
/// The most that sums of those may reach. Years are still to be multiplied by 12 or 366.
const SAFE_BITS: u32 = 53;

/// Bounds on a value. A list, a variant and a function have those of what they hold or give.
#[derive(Clone, PartialEq)]
enum Size {
    /// The bits of any number within, and of any part of a duration within.
    Bits {
        number: u32,
        duration: u32,
    },
    Fields(Rc<[Size]>),
}

impl Size {
    const NOTHING: Size = Size::number(0);

    const fn number(number: u32) -> Size {
        Size::Bits { number, duration: 0 }
    }

    fn duration(duration: u32) -> Size {
        Size::Bits { number: 0, duration }
    }

    fn bits(&self) -> (u32, u32) {
        match self {
            Size::Bits { number, duration } => (*number, *duration),
            Size::Fields(all) => {
                all.iter().map(Size::bits).fold((0, 0), |a, b| (a.0.max(b.0), a.1.max(b.1)))
            }
        }
    }

    fn field(&self, index: usize) -> Size {
        match self {
            Size::Fields(all) => all.get(index).cloned().unwrap_or(Size::NOTHING),
            _ => self.clone(),
        }
    }

    /// Combines the bounds at each place.
    fn zip(&self, other: &Size, combine: fn(u32, u32) -> u32) -> Size {
        let width = |size: &Size| if let Size::Fields(all) = size { all.len() } else { 0 };
        match width(self).max(width(other)) {
            0 => {
                let (a, b) = (self.bits(), other.bits());
                Size::Bits { number: combine(a.0, b.0), duration: combine(a.1, b.1) }
            }
            width => Size::Fields(
                (0..width).map(|at| self.field(at).zip(&other.field(at), combine)).collect(),
            ),
        }
    }

    fn join(self, other: &Size) -> Size {
        self.zip(other, u32::max)
    }
}

fn bits_of(number: &Number) -> u32 {
    let whole = number.numerator().to_i64();
    whole.map_or(UNBOUNDED, |whole| u64::BITS - whole.unsigned_abs().leading_zeros())
}

pub struct Overflows<'a> {
    world: &'a World,
    ir: &'a mut Builder,
    /// Of a duration that comes from elsewhere.
    foreign_bits: u32,
    constants: FxHashMap<GlobalId, Size>,
    variables: Vec<Size>,
    parameters: Vec<Size>,
    locals: Vec<Size>,
    /// Within the library, the call that the user wrote.
    call: Option<Span>,
}

impl<'a> Overflows<'a> {
    /// `given` has the shapes of all that the program takes from outside.
    pub fn new(world: &'a World, given: &[Shape], ir: &'a mut Builder) -> Overflows<'a> {
        let takes_duration = given.iter().any(|shape| shape.holds(&|it| *it == Shape::Duration));
        let foreign_bits = if takes_duration { UNBOUNDED } else { SMALL_BITS };
        let (constants, variables, parameters, locals) = Default::default();
        Overflows { world, ir, foreign_bits, constants, variables, parameters, locals, call: None }
    }

    /// Constants come first, each after those that it needs.
    pub fn global(&mut self, id: GlobalId) {
        let global = &self.world[id];
        if let Body::Written(body) = &global.body
            && !self.is_library(id)
        {
            let size = self.applied(&global.ty, [body]);
            if global.ty.parameters().is_empty() {
                self.constants.insert(id, size);
            }
        }
    }

    /// With the expressions that the user added to it.
    pub fn scope<'e>(&mut self, id: ScopeId, added: impl IntoIterator<Item = &'e Expr>) {
        let world = self.world;
        let scope = &world[id];
        self.variables = vec![Size::NOTHING; scope.variables.len()];
        let limits = asserted_bits(scope);
        for &index in &scope.order {
            let variable = &scope.variables[index];
            let mut size = match &variable.origin {
                Origin::Rules(groups) => self.rules(&variable.ty, groups),
                Origin::SubScope(callee, rules) => {
                    for (input, groups) in world[*callee].inputs().zip(rules) {
                        self.rules(&input.ty, groups);
                    }
                    self.any_of(&variable.ty)
                }
            };
            if variable.supply != crate::syntax::Supply::Internal {
                size = size.join(&self.any_of(&variable.ty));
            }
            if let Some(&limit) = limits.get(&index) {
                size = size.zip(&Size::Bits { number: limit, duration: limit }, u32::min);
            }
            self.variables[index] = size;
        }
        for expr in scope.assertions.iter().flat_map(Assertion::expressions) {
            self.size(expr);
        }
        for expr in added {
            self.size(expr);
        }
    }

    fn rules(&mut self, ty: &Type, groups: &[Group]) -> Size {
        let mut all = Vec::new();
        for group in groups {
            group.for_each_rule(&mut |rule| all.extend(rule.expressions()));
        }
        self.applied(ty, all)
    }

    fn applied<'e>(&mut self, ty: &Type, bodies: impl IntoIterator<Item = &'e Expr>) -> Size {
        self.parameters = ty.parameters().iter().map(|ty| self.any_of(ty)).collect();
        bodies.into_iter().fold(Size::NOTHING, |all, body| all.join(&self.size(body)))
    }

    fn is_library(&self, id: GlobalId) -> bool {
        self.world[self.world[id].module].role == Role::Library
    }

    fn any_of(&self, ty: &Type) -> Size {
        self.any(&self.world.shape(ty))
    }

    fn any(&self, shape: &Shape) -> Size {
        match shape {
            Shape::Bool | Shape::Opaque(_) => Size::NOTHING,
            Shape::Integer | Shape::Decimal | Shape::Money => Size::number(UNBOUNDED),
            Shape::Date => Size::number(DATE_BITS),
            Shape::Duration => Size::duration(self.foreign_bits),
            Shape::Any => Size::Bits { number: UNBOUNDED, duration: self.foreign_bits },
            Shape::List(part) | Shape::Optional(part) => self.any(part),
            Shape::Function(function) => self.any(&function.result),
            Shape::Tuple(_) | Shape::Record(_) => {
                Size::Fields(shape.fields().iter().map(|field| self.any(&field.shape)).collect())
            }
            Shape::Variant(_) => {
                let payloads = shape.payloads().into_iter().flatten();
                payloads.fold(Size::NOTHING, |all, payload| all.join(&self.any(payload)))
            }
        }
    }

    fn require(&mut self, bits: u32, most: u32, premise: &str, span: Span) -> u32 {
        if bits > most {
            self.ir.premise(self.call.unwrap_or(span), premise);
        }
        bits.min(most)
    }

    fn binding(&mut self, bound: &[Size], body: &Expr) -> Size {
        let depth = self.locals.len();
        self.locals.extend_from_slice(bound);
        let size = self.size(body);
        self.locals.truncate(depth);
        size
    }

    fn sizes(&mut self, all: &[Expr]) -> Vec<Size> {
        all.iter().map(|expr| self.size(expr)).collect()
    }

    fn size(&mut self, expr: &Expr) -> Size {
        let (parts, span) = (&expr.parts[..], expr.span());
        match &expr.form {
            Form::Constant(Datum::Number(number), _) => Size::number(bits_of(number)),
            Form::Constant(Datum::Duration(parts), _) => {
                let bits = parts.iter().map(bits_of).max().unwrap_or(0);
                Size::duration(self.require(bits, SMALL_BITS, DURATION, span))
            }
            Form::Constant(Datum::Record(_) | Datum::Variant(_, Some(_)), ty) => self.any_of(ty),
            Form::Constant(..) | Form::Impossible => Size::NOTHING,
            Form::Parameter(index) => self.parameters[*index].clone(),
            Form::Local(level) => self.locals[*level].clone(),
            Form::Variable(index) => self.variables[*index].clone(),
            Form::Global(id) => match self.constants.get(id) {
                Some(size) => size.clone(),
                None => {
                    let types = self.world[*id].ty.parameters().iter();
                    self.called(*id, types.map(|ty| self.any_of(ty)).collect(), span)
                }
            },
            Form::Primitive(primitive) | Form::Implied(primitive) => {
                let operands = self.sizes(parts);
                match primitive {
                    P::Divide if self.is_at_least_one(&parts[1]) => operands[0].clone(),
                    _ => self.primitive(*primitive, &operands, span),
                }
            }
            Form::Cast | Form::Assert | Form::If { .. } => {
                self.sizes(parts).iter().fold(Size::NOTHING, Size::join)
            }
            Form::Let => {
                let value = self.size(&parts[0]);
                self.binding(&[value], &parts[1])
            }
            Form::Match(arms) => {
                let payload = [self.size(&parts[0])];
                arms.iter().zip(&parts[1..]).fold(Size::NOTHING, |all, (arm, body)| {
                    all.join(&self.binding(&payload[..usize::from(arm.binds)], body))
                })
            }
            Form::Visit(visit) => {
                let element = self.size(&parts[0]);
                let result = self.binding(std::slice::from_ref(&element), &parts[1]);
                if matches!(visit, Visit::Map | Visit::Any) { result } else { element }
            }
            Form::Fold(ty) => self.fold(ty, parts),
            Form::Call { spread, implicit } => {
                let mut arguments = self.sizes(&parts[1..]);
                if let Some(count) = spread {
                    arguments = (0..*count).map(|index| arguments[0].field(index)).collect();
                }
                for (position, _) in implicit {
                    arguments.insert(*position, Size::NOTHING);
                }
                match parts[0].form {
                    // The library reads its own tables only at positions that it has checked.
                    Form::Global(id)
                        if matches!(self.world[id].body, Body::Primitive(P::Nth))
                            && matches!(parts[1].form, Form::Local(_)) =>
                    {
                        arguments.swap_remove(0)
                    }
                    Form::Global(id) => self.called(id, arguments, span),
                    _ => self.size(&parts[0]),
                }
            }
            Form::CallScope { scope, .. } => {
                self.sizes(parts);
                self.any(&self.world[self.world[*scope].output].shape)
            }
        }
    }

    /// The library divides only by whole numbers.
    fn is_at_least_one(&self, divisor: &Expr) -> bool {
        self.call.is_some()
            || matches!(&divisor.form, Form::Constant(Datum::Number(n), _) if n.abs() >= Number::ONE)
    }

    /// The step is read once, so that nested folds take linear time.
    fn fold(&mut self, ty: &Type, parts: &[Expr]) -> Size {
        let (initial, element) = (self.size(&parts[0]), self.size(&parts[1]));
        let accumulator = Form::Local(self.locals.len());
        let is_sum = matches!(
            parts[2].form,
            Form::Primitive(P::Add | P::AddDurations) | Form::Implied(P::Add | P::AddDurations)
        ) && parts[2].parts.iter().any(|operand| operand.form == accumulator)
            && parts[2].all().filter(|expr| expr.form == accumulator).count() == 1;
        if is_sum {
            let term = self.binding(&[initial, element], &parts[2]);
            let grown = |bits: u32, _| if bits == 0 { 0 } else { bits.saturating_add(DATE_BITS) };
            let sum = term.zip(&term, grown);
            self.require(sum.bits().1, SAFE_BITS, DURATION, parts[2].span());
            return sum;
        }
        let outer = std::mem::replace(&mut self.foreign_bits, UNBOUNDED);
        let any = self.any_of(ty);
        self.foreign_bits = outer;
        initial.join(&self.binding(&[any, element], &parts[2]))
    }

    fn called(&mut self, id: GlobalId, arguments: Vec<Size>, span: Span) -> Size {
        let global = &self.world[id];
        match &global.body {
            Body::Primitive(primitive) => self.primitive(*primitive, &arguments, span),
            Body::Written(body) if self.is_library(id) => {
                let outer = (
                    std::mem::replace(&mut self.parameters, arguments),
                    std::mem::take(&mut self.locals),
                    self.call,
                );
                self.call = self.call.or(Some(span));
                let size = self.size(body);
                (self.parameters, self.locals, self.call) = outer;
                size
            }
            _ => self.any_of(&global.ty),
        }
    }

    fn primitive(&mut self, primitive: P, operands: &[Size], span: Span) -> Size {
        let number = |index: usize| operands[index].bits().0;
        let all = || operands.iter().fold(Size::NOTHING, Size::join);
        let durations = operands.iter().map(|operand| operand.bits().1).max().unwrap_or(0);
        match primitive {
            P::Add | P::Subtract => Size::number(all().bits().0.saturating_add(1)),
            P::Multiply => Size::number(number(0).saturating_add(number(1))),
            // A divisor may be as close to zero as it likes.
            P::Divide => Size::number(UNBOUNDED),
            P::Round | P::Floor => Size::number(number(0).saturating_add(1)),
            P::PowerOfTen => {
                self.require(number(0), DATE_BITS, DIGITS, span);
                Size::number(UNBOUNDED)
            }
            P::Record | P::Zip => Size::Fields(operands.into()),
            P::Field(index) => operands[0].field(index as usize),
            P::Duration => Size::duration(all().bits().0.min(SMALL_BITS)),
            P::AddDurations => {
                Size::duration(self.require(durations.saturating_add(1), SAFE_BITS, DURATION, span))
            }
            P::ScaleDuration => {
                let bits = durations.saturating_add(number(1));
                Size::duration(self.require(bits, SMALL_BITS, DURATION, span))
            }
            P::DivideDurations => Size::number(durations),
            P::AddToDate(_) => {
                let bits = self.require(durations, SAFE_BITS, DURATION, span);
                Size::number(number(0).max(bits + 9).saturating_add(1))
            }
            P::DateFromParts => Size::number(self.require(number(0), SMALL_BITS, YEAR, span) + 9),
            P::DateParts => {
                let year = number(0).min(SMALL_BITS).saturating_sub(8);
                Size::Fields([year, 4, 5].map(Size::number).into())
            }
            P::Length => Size::number(DATE_BITS),
            P::Nth | P::RemoveNth => {
                self.require(number(1), SAFE_BITS, POSITION, span);
                operands[0].clone()
            }
            P::Range => Size::number(self.require(all().bits().0, SMALL_BITS, SEQUENCE, span)),
            P::Maximum | P::Minimum | P::Sort { .. } => {
                self.require(operands[0].field(0).bits().1, SAFE_BITS, DURATION, span);
                operands[0].field(1)
            }
            _ if primitive.is_comparison() => {
                self.require(durations, SAFE_BITS, DURATION, span);
                Size::NOTHING
            }
            P::IsCase(_) => Size::NOTHING,
            _ => all(),
        }
    }
}

/// The variables that assertions hold between two constants, with the bits of those.
fn asserted_bits(scope: &Scope) -> FxHashMap<usize, u32> {
    let unguarded = scope.assertions.iter().filter(|it| it.block_condition.is_none());
    let mut waiting: Vec<&Expr> = unguarded.map(|assertion| &assertion.condition).collect();
    let (mut below, mut above) = (FxHashMap::default(), FxHashMap::default());
    while let Some(expr) = waiting.pop() {
        let (lesser, greater) = match (&expr.form, &expr.parts[..]) {
            (Form::Primitive(P::And), parts) => {
                waiting.extend(parts);
                continue;
            }
            (Form::Primitive(P::Less | P::LessOrEqual), [a, b])
            | (Form::Primitive(P::Greater | P::GreaterOrEqual), [b, a]) => (&a.form, &b.form),
            _ => continue,
        };
        match (lesser, greater) {
            (Form::Variable(index), Form::Constant(Datum::Number(limit), _)) => {
                below.insert(*index, bits_of(limit));
            }
            (Form::Constant(Datum::Number(limit), _), Form::Variable(index)) => {
                above.insert(*index, bits_of(limit));
            }
            _ => {}
        }
    }
    below.into_iter().filter_map(|(at, bits)| Some((at, bits.max(*above.get(&at)?)))).collect()
}
