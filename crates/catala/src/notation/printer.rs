//! Writes values as Catala expressions.

use std::cell::RefCell;
use std::collections::VecDeque;

use casuist_core::{Datum, FunctionShape, FunctionTable, Number, Shape, calendar};

use super::{FUNCTION, TABLE, given};
use crate::dialect::{Builtin, Dialect, Keyword as K};
use crate::model::{ModuleId, Role, TypeId, World};

/// A decimal with more places is written as a quotient.
const MAX_PLACES: i64 = 20;

/// The result of a context function for arguments at which it is not overridden.
const LEFT_TO_SCOPE: &str = "<not overridden>";

pub struct Printer<'a> {
    pub(super) world: &'a World,
    /// The module whose names are in sight.
    root: ModuleId,
    pub(super) dialect: Dialect,
    /// If the text goes in another file, which uses the root under this name.
    pub(super) through: Option<&'a str>,
    /// If functions are to be declared, their declarations so far.
    pub(super) declarations: Option<RefCell<Vec<String>>>,
}

impl<'a> Printer<'a> {
    pub fn new(world: &'a World, root: ModuleId) -> Printer<'a> {
        Printer { world, root, dialect: world[root].dialect, through: None, declarations: None }
    }

    pub(super) fn word(&self, keyword: K) -> &'static str {
        keyword.spelt(self.dialect)
    }

    pub fn value(&self, shape: &Shape, value: &Datum) -> String {
        let each = |shapes: &mut dyn Iterator<Item = &Shape>, values: &[Datum]| -> Vec<String> {
            shapes.zip(values).map(|(shape, value)| self.value(shape, value)).collect()
        };
        match (shape, value) {
            (_, Datum::Bool(truth)) => self.word(if *truth { K::True } else { K::False }).into(),
            (Shape::Money, Datum::Number(cents)) => self.amount(cents),
            (Shape::Decimal, Datum::Number(number)) => self.decimal(number),
            (Shape::Date, Datum::Number(day)) => self.date(day),
            (Shape::Opaque(name), Datum::Number(number)) => {
                format!("#[json = \"{number}\"] {name}")
            }
            (_, Datum::Number(number)) => number.to_string(),
            (_, Datum::Duration(parts)) => self.duration(parts),
            (Shape::Record(record), Datum::Record(values)) => {
                let shown = each(&mut record.fields.iter().map(|field| &field.shape), values);
                let fields =
                    record.fields.iter().zip(shown).map(|(f, v)| format!(" -- {}: {v}", f.name));
                format!("{} {{{} }}", self.shape_name(shape), fields.collect::<String>())
            }
            (Shape::Tuple(shapes), Datum::Record(values)) => {
                format!("({})", each(&mut shapes.iter(), values).join(", "))
            }
            (Shape::List(element), Datum::List(values)) => {
                format!("[{}]", each(&mut std::iter::repeat(&**element), values).join("; "))
            }
            (_, Datum::Record(values) | Datum::List(values)) => {
                format!("({})", each(&mut std::iter::repeat(&Shape::Any), values).join(", "))
            }
            (_, Datum::Variant(case, None)) => self.constructor(shape, *case),
            (_, Datum::Variant(case, Some(payload))) => {
                let content = shape.payloads().get(*case as usize).copied().flatten();
                let payload = self.operand(content.unwrap_or(&Shape::Any), payload);
                format!("{} {} {payload}", self.constructor(shape, *case), self.word(K::Content))
            }
            (Shape::Function(function), Datum::Table(table)) => self.function(function, table),
            (_, Datum::Table(_) | Datum::Function) => FUNCTION.into(),
            (Shape::Opaque(name), Datum::Opaque(json)) if **name != *World::LOCATION => {
                format!("#[json = {}] {name}", serde_json::Value::from(json.as_str()))
            }
            (_, Datum::Opaque(json)) => json.clone(),
            (_, Datum::Dynamic(_)) => "_".into(),
        }
    }

    /// Safe after any operator.
    pub(super) fn operand(&self, shape: &Shape, value: &Datum) -> String {
        let text = self.value(shape, value);
        let is_arithmetic = matches!(value, Datum::Number(_) | Datum::Duration(_))
            && [" + ", " / "].iter().any(|operator| text.contains(operator));
        match is_arithmetic || matches!(value, Datum::Variant(_, Some(_))) {
            true => format!("({text})"),
            false => text,
        }
    }

    fn amount(&self, cents: &Number) -> String {
        let numerals = self.dialect.numerals();
        let plain = fixed_point(&cents.abs(), 2);
        let (units, hundredths) = plain.split_once('.').unwrap_or((&plain, ""));
        let mut digits = String::new();
        for (index, digit) in units.char_indices() {
            if index > 0 && (units.len() - index) % 3 == 0 {
                digits.push(numerals.thousands);
            }
            digits.push(digit);
        }
        let (sign, point) = (if cents.is_negative() { "-" } else { "" }, numerals.point);
        match numerals.currency_leads {
            true => format!("{sign}{}{digits}{point}{hundredths}", numerals.currency),
            false => format!("{sign}{digits}{point}{hundredths} {}", numerals.currency),
        }
    }

    fn decimal(&self, number: &Number) -> String {
        let scaled = |places| Some((number * &Number::power_of_ten(places)?, places as usize));
        match (1..=MAX_PLACES).filter_map(scaled).find(|(digits, _)| digits.is_integer()) {
            Some((digits, places)) => fixed_point(&digits, places)
                .replace('.', &self.dialect.numerals().point.to_string()),
            None => format!("{} / {}", number.numerator(), number.denominator()),
        }
    }

    /// A literal has a year of four digits.
    fn date(&self, day: &Number) -> String {
        let nearest = day.clone().clamp(Number::ZERO, calendar::LAST_INPUT_DAY.into());
        let literal = format!("|{}|", calendar::show_day(&nearest));
        match day - &nearest {
            Number::ZERO => literal,
            beyond => format!("{literal} + {beyond} {}", self.word(K::Day)),
        }
    }

    fn duration(&self, parts: &[Number; 3]) -> String {
        let counted = parts.iter().zip([K::Year, K::Month, K::Day]).filter(|(n, _)| !n.is_zero());
        let terms: Vec<String> =
            counted.map(|(n, unit)| format!("{n} {}", self.word(unit))).collect();
        if terms.is_empty() { format!("0 {}", self.word(K::Day)) } else { terms.join(" + ") }
    }

    /// Its declared name, or else the expression that gives its result from `x1`, `x2` and so on.
    fn function(&self, shape: &FunctionShape, table: &FunctionTable) -> String {
        let names: Vec<String> = (1..=shape.parameters.len()).map(|n| format!("x{n}")).collect();
        let body = self.table(shape, table, &names);
        let Some(declarations) = &self.declarations else { return body };
        let [declare, content, depends, equals] =
            [K::Declaration, K::Content, K::DependsOn, K::Equals].map(|k| self.word(k));
        let typed = |(n, shape)| format!("x{n} {content} {}", self.shape_name(shape));
        let parameters = (1..).zip(&shape.parameters).map(typed).collect::<Vec<_>>().join(", ");
        let name = format!("{TABLE}{}", declarations.borrow().len() + 1);
        let result = self.shape_name(&shape.result);
        let declaration = format!("{declare} {name} {content} {result} {depends} {parameters}");
        declarations.borrow_mut().push(format!("{declaration}\n  {equals} {body}\n"));
        name
    }

    /// The expression that gives a function's result from parameters of these names.
    pub(super) fn table(
        &self,
        shape: &FunctionShape,
        table: &FunctionTable,
        names: &[String],
    ) -> String {
        let [when, then, otherwise] = [K::If, K::Then, K::Else].map(|k| self.word(k));
        let result = |value| {
            given(shape, value).map_or(LEFT_TO_SCOPE.into(), |(shape, it)| self.value(shape, it))
        };
        let rows = table.rows.iter().map(|(arguments, value)| {
            let test = self.are_arguments(shape, arguments, names);
            format!("{when} {test} {then} {} {otherwise} ", result(value))
        });
        rows.collect::<String>() + &result(&table.default)
    }

    pub(super) fn are_arguments(
        &self,
        shape: &FunctionShape,
        arguments: &[Datum],
        names: &[String],
    ) -> String {
        let pairs = names.iter().zip(shape.parameters.iter().zip(arguments));
        let tests =
            pairs.map(|(name, (shape, it))| format!("{name} = {}", self.operand(shape, it)));
        tests.collect::<Vec<_>>().join(&format!(" {} ", self.word(K::And)))
    }

    /// Bare where that can mean nothing else.
    pub(super) fn constructor(&self, shape: &Shape, case: u32) -> String {
        let Shape::Variant(variant) = shape else {
            return (if case == 0 { Builtin::Absent } else { Builtin::Present })
                .spelt(self.dialect)
                .into();
        };
        let name = &variant.cases[case as usize].name;
        let meanings = self.world.constructors_named(self.root, name);
        let is_clear = matches!(meanings[..], [(id, _)] if self.declares(id, shape));
        match is_clear && self.through.is_none() && self.dialect.builtin(name).is_none() {
            true => name.clone(),
            false => format!("{}.{name}", self.shape_name(shape)),
        }
    }

    fn declares(&self, id: TypeId, shape: &Shape) -> bool {
        match (&self.world[id].shape, shape) {
            (Shape::Record(a), Shape::Record(b)) => (&a.name, &a.module) == (&b.name, &b.module),
            (Shape::Variant(a), Shape::Variant(b)) => (&a.name, &a.module) == (&b.name, &b.module),
            (Shape::Opaque(a), Shape::Opaque(b)) => a == b,
            _ => false,
        }
    }

    fn shape_name(&self, shape: &Shape) -> String {
        self.world.show_shape(shape, self.dialect, &|named| {
            let mut all = (0..self.world.types.len()).map(TypeId);
            all.find(|&id| self.declares(id, named))
                .map_or_else(|| "_".into(), |id| self.type_name(id))
        })
    }

    /// Through the fewest imports.
    pub(super) fn type_name(&self, id: TypeId) -> String {
        let (world, ty) = (self.world, &self.world[id]);
        let mut seen = vec![self.root];
        let mut waiting = VecDeque::from([(self.root, String::new())]);
        while let Some((module, path)) = waiting.pop_front() {
            // A stand-in is imported in place of the module that it is named after.
            let is_home = module == ty.module
                || world[module].name.is_some() && world[module].name == world[ty.module].name;
            // Catala 1.2.1 finds a type by the name of its module, but not a scope.
            if is_home || ty.scope.is_none() && world.type_named(module, &ty.name.text) == Some(id)
            {
                // Every file sees its own language's library.
                let is_seen = world[ty.module].role == Role::Library
                    && self.dialect == world[self.root].dialect
                    && path.matches('.').count() == usize::from(module == ty.module);
                let start = self.through.filter(|_| !is_seen).map(|root| format!("{root}."));
                return format!("{}{path}{}", start.unwrap_or_default(), ty.name);
            }
            for (alias, import) in &world[module].imports {
                if !seen.contains(import) {
                    seen.push(*import);
                    waiting.push_back((*import, format!("{path}{alias}.")));
                }
            }
        }
        ty.name.to_string()
    }
}

/// A whole number, with a point before its last digits.
pub fn fixed_point(digits: &Number, places: usize) -> String {
    let sign = if digits.is_negative() { "-" } else { "" };
    let padded = format!("{:0>1$}", digits.abs().to_string(), places + 1);
    let (whole, fraction) = padded.split_at(padded.len() - places);
    format!("{sign}{whole}.{fraction}")
}
